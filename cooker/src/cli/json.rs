//! Writing a command's JSON object. Its one long list is written item by item, and is never in memory as a whole.

use std::cell::RefCell;
use std::io::{self, Write};

use serde::ser::{Serialize, SerializeMap, Serializer};
use serde_json::Value;

pub struct Document<'a, I> {
    pub ok: bool,
    /// An object with the other fields.
    pub fields: &'a Value,
    pub list: Option<(&'a str, List<I>)>,
}

/// An array whose items are made as they are written, so it can be written only once.
pub struct List<I>(RefCell<I>);

impl<I> List<I> {
    pub fn new(items: I) -> Self {
        Self(RefCell::new(items))
    }
}

impl<I: Iterator<Item: Serialize>> Serialize for List<I> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(&mut *self.0.borrow_mut())
    }
}

impl<I: Iterator<Item: Serialize>> Serialize for Document<'_, I> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut object = serializer.serialize_map(None)?;
        object.serialize_entry("ok", &self.ok)?;
        for (name, value) in self.fields.as_object().into_iter().flatten() {
            object.serialize_entry(name, value)?;
        }
        if let Some((name, list)) = &self.list {
            object.serialize_entry(name, list)?;
        }
        if self.fields.get("errors").is_none() {
            object.serialize_entry("errors", &[(); 0])?;
        }
        object.end()
    }
}

/// Writes `document` and a line end.
pub fn write(out: &mut impl Write, document: &impl Serialize, is_one_line: bool) -> io::Result<()> {
    let escaping = Escaping(&mut *out);
    if is_one_line {
        serde_json::to_writer(escaping, document)
    } else {
        serde_json::to_writer_pretty(escaping, document)
    }?;
    out.write_all(b"\n")
}

/// JSON escapes only the control characters below the space. Terminals also obey those from U+007F to U+009F.
struct Escaping<W>(W);

impl<W: Write> Write for Escaping<W> {
    /// serde_json writes whole characters, so none is split between two calls.
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut rest = bytes;
        while let Some(at) = rest.iter().position(|byte| matches!(byte, 0x7f | 0xc2)) {
            self.0.write_all(&rest[..at])?;
            rest = match &rest[at..] {
                [code @ 0x7f, after @ ..] | [0xc2, code @ 0x80..=0x9f, after @ ..] => {
                    write!(self.0, "\\u{code:04x}")?;
                    after
                }
                other => {
                    self.0.write_all(&other[..1])?;
                    &other[1..]
                }
            };
        }
        self.0.write_all(rest).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
