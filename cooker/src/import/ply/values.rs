//! Reads the records that follow the header, from text or from bytes of either order.

use std::fmt;

use half::f16;

use super::header::{Element, Scalar};
use crate::diagnostic::{Diagnostic, Kind, Line, Result, Warnings};
use crate::import::scan::words::{self, Words, shown};

/// Why a record cannot be read.
pub enum Fault<'a> {
    Ended,
    NotANumber(&'a [u8]),
    NotALength(f64),
    /// A line has too few values, so that the record ends in the middle of a later one.
    ShortLine,
}

pub trait Source<'a>: Clone {
    /// Every type of PLY fits a double, except integers of 64 bits that are too large to be indices.
    fn value(&mut self, scalar: Scalar) -> Result<f64, Fault<'a>>;

    /// The fewest bytes that a value takes.
    fn least_bytes(scalar: Scalar) -> usize;

    fn bytes_left(&self) -> usize;

    /// Whether all that is left is blank or zero.
    fn is_spent(&self) -> bool;

    /// The line on which the current record starts.
    fn line(&self) -> Option<Line> {
        None
    }

    /// Returns whether the record has more values, which are skipped.
    fn end_record(&mut self) -> Result<bool, Fault<'a>> {
        Ok(false)
    }
}

#[derive(Clone)]
pub struct Binary<'a, const IS_BIG_ENDIAN: bool>(pub &'a [u8]);

impl<'a, const IS_BIG_ENDIAN: bool> Binary<'a, IS_BIG_ENDIAN> {
    /// The next bytes, in little-endian order.
    #[inline]
    fn take<const N: usize>(&mut self) -> Result<[u8; N], Fault<'a>> {
        let (&(mut bytes), rest) = self.0.split_first_chunk().ok_or(Fault::Ended)?;
        self.0 = rest;
        if IS_BIG_ENDIAN {
            bytes.reverse();
        }
        Ok(bytes)
    }
}

impl<'a, const IS_BIG_ENDIAN: bool> Source<'a> for Binary<'a, IS_BIG_ENDIAN> {
    #[inline(always)]
    fn value(&mut self, scalar: Scalar) -> Result<f64, Fault<'a>> {
        Ok(match scalar {
            Scalar::I8 => i8::from_le_bytes(self.take()?).into(),
            Scalar::U8 => u8::from_le_bytes(self.take()?).into(),
            Scalar::I16 => i16::from_le_bytes(self.take()?).into(),
            Scalar::U16 => u16::from_le_bytes(self.take()?).into(),
            Scalar::I32 => i32::from_le_bytes(self.take()?).into(),
            Scalar::U32 => u32::from_le_bytes(self.take()?).into(),
            Scalar::I64 => i64::from_le_bytes(self.take()?) as f64,
            Scalar::U64 => u64::from_le_bytes(self.take()?) as f64,
            Scalar::F16 => f16::from_le_bytes(self.take()?).into(),
            Scalar::F32 => f32::from_le_bytes(self.take()?).into(),
            Scalar::F64 => f64::from_le_bytes(self.take()?),
        })
    }

    fn least_bytes(scalar: Scalar) -> usize {
        scalar.byte_len()
    }

    fn bytes_left(&self) -> usize {
        self.0.len()
    }

    fn is_spent(&self) -> bool {
        self.0.iter().all(|&byte| byte == 0 || byte.is_ascii_whitespace())
    }
}

/// A record starts a line, and may run on over several.
#[derive(Clone)]
pub struct Text<'a> {
    words: Words<'a>,
    record_line: Line,
    is_in_record: bool,
}

impl<'a> Text<'a> {
    pub fn new(text: &'a [u8], first_line: Line) -> Self {
        Self { words: Words::new(text, first_line), record_line: first_line, is_in_record: false }
    }
}

impl<'a> Source<'a> for Text<'a> {
    #[inline]
    fn value(&mut self, _: Scalar) -> Result<f64, Fault<'a>> {
        let word = self.words.next_word().ok_or(Fault::Ended)?;
        if !std::mem::replace(&mut self.is_in_record, true) {
            self.record_line = self.words.line();
        }
        words::number(word).ok_or(Fault::NotANumber(word))
    }

    fn least_bytes(_: Scalar) -> usize {
        2
    }

    fn bytes_left(&self) -> usize {
        self.words.bytes_left()
    }

    fn is_spent(&self) -> bool {
        self.words.clone().next_word().is_none()
    }

    fn line(&self) -> Option<Line> {
        Some(self.record_line)
    }

    #[inline]
    fn end_record(&mut self) -> Result<bool, Fault<'a>> {
        self.is_in_record = false;
        match self.words.rest_of_line() {
            [] => Ok(false),
            _ if self.words.line() == self.record_line => Ok(true),
            _ => Err(Fault::ShortLine),
        }
    }
}

/// The values of one record, by the places of their properties.
pub struct Record<'e> {
    pub place: Place<'e>,
    /// A list has its length here.
    pub scalars: Vec<f64>,
    /// Only the lists that were asked for are filled.
    pub lists: Vec<Vec<f64>>,
}

/// A record's line in a text file, or its element and its number from 0.
#[derive(Clone, Copy)]
pub struct Place<'e> {
    element: &'e str,
    number: usize,
    line: Option<Line>,
}

impl fmt::Display for Place<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            Some(line) => line.fmt(out),
            None => write!(out, "{} {}", self.element, self.number),
        }
    }
}

/// How many records to make room for: the header's count, or as many as the rest of the file could hold.
pub fn capacity<'a, S: Source<'a>>(element: &Element, source: &S) -> usize {
    let least_bytes: usize = element.properties.iter().map(|it| S::least_bytes(it.length.unwrap_or(it.scalar))).sum();
    element.count.min(source.bytes_left() / least_bytes.max(1))
}

/// Calls `handle` with each of the element's records. `lists` are the places of the lists that it reads.
#[inline]
pub fn for_each_record<'a>(
    element: &Element,
    lists: &[usize],
    source: &mut impl Source<'a>,
    warnings: &mut Warnings,
    mut handle: impl FnMut(&Record<'_>, &mut Warnings) -> Result<()>,
) -> Result<()> {
    let width = element.properties.len();
    let place = Place { element: &element.name, number: 0, line: None };
    let mut record = Record { place, scalars: vec![0.0; width], lists: vec![Vec::new(); width] };
    // Records without properties take no bytes, so the file's size does not bound their count.
    for number in 0..if width == 0 { 0 } else { element.count } {
        let outcome = read_record(element, lists, source, &mut record);
        record.place = Place { number, line: source.line(), ..place };
        if outcome.map_err(|fault| describe(fault, element, record.place))? {
            let message = "it has more values than the header lists, and the others are ignored";
            warnings.add(Kind::Invalid, record.place, message);
        }
        handle(&record, warnings)?;
    }
    Ok(())
}

#[inline]
fn read_record<'a>(
    element: &Element,
    lists: &[usize],
    source: &mut impl Source<'a>,
    record: &mut Record<'_>,
) -> Result<bool, Fault<'a>> {
    for (place, (property, value)) in element.properties.iter().zip(&mut record.scalars).enumerate() {
        *value = source.value(property.length.unwrap_or(property.scalar))?;
        if property.length.is_none() {
            continue;
        }
        let length = *value as u32;
        if f64::from(length) != *value {
            return Err(Fault::NotALength(*value));
        }
        let (list, is_kept) = (&mut record.lists[place], lists.contains(&place));
        list.clear();
        for _ in 0..length {
            let item = source.value(property.scalar)?;
            if is_kept {
                list.push(item);
            }
        }
    }
    source.end_record()
}

#[cold]
fn describe(fault: Fault<'_>, element: &Element, place: Place<'_>) -> Diagnostic {
    let name = shown(element.name.as_bytes());
    let (kind, message) = match fault {
        Fault::Ended => {
            let (found, count) = (place.number, element.count);
            let cause = format!("it is truncated: the header counts {count} of {name}, and there are {found}");
            (Kind::Damaged, format!("{cause}; copy or export it again"))
        }
        Fault::NotANumber(word) => (Kind::Syntax, format!("{} is not a number", shown(word))),
        Fault::NotALength(value) => (
            Kind::Invalid,
            format!("{value:?} is not the length of a list in {name}; the header may not match the data"),
        ),
        Fault::ShortLine => (Kind::Syntax, format!("it has fewer values than the header lists for {name}")),
    };
    Diagnostic::new(kind, place, message)
}
