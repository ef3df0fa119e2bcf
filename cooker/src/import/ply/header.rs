//! The text at the start of a PLY file, which lists its elements and their properties.

use crate::diagnostic::{Kind, Line, Result, Warnings, quoted, refuse};
use crate::text::{self, split_word};

#[derive(Clone, Copy)]
pub enum Format {
    Text,
    LittleEndian,
    BigEndian,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scalar {
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    I64,
    U64,
    F16,
    F32,
    F64,
}

pub struct Property {
    pub name: String,
    pub scalar: Scalar,
    /// The type of its length, if it is a list.
    pub length: Option<Scalar>,
}

/// A table of `count` records.
pub struct Element {
    pub name: String,
    pub count: usize,
    pub properties: Vec<Property>,
    pub line: Line,
}

pub struct Header {
    pub format: Format,
    pub elements: Vec<Element>,
    /// The paths in `TextureFile` comments.
    pub textures: Vec<(String, Line)>,
    pub line_count: usize,
}

impl Scalar {
    fn parse(word: &str, line: Line) -> Result<Self> {
        Ok(match &*word.to_ascii_lowercase() {
            "char" | "int8" => Self::I8,
            "uchar" | "uint8" => Self::U8,
            "short" | "int16" => Self::I16,
            "ushort" | "uint16" => Self::U16,
            "int" | "int32" => Self::I32,
            "uint" | "uint32" => Self::U32,
            "int64" => Self::I64,
            "uint64" => Self::U64,
            "half" | "float16" => Self::F16,
            "float" | "float32" => Self::F32,
            "double" | "float64" => Self::F64,
            _ => refuse!(Syntax, line, "{} is not a type of PLY, such as uchar, int or float", quoted(word)),
        })
    }

    pub fn byte_len(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 | Self::F16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
            Self::I64 | Self::U64 | Self::F64 => 8,
        }
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::F16 | Self::F32 | Self::F64)
    }
}

impl Property {
    fn parse(text: &str, line: Line) -> Result<Self> {
        let (mut scalar, mut name) = split_word(text);
        let mut length = None;
        if scalar.eq_ignore_ascii_case("list") {
            let (word, rest) = split_word(name);
            (length, (scalar, name)) = (Some(Scalar::parse(word, line)?), split_word(rest));
        }
        let scalar = Scalar::parse(scalar, line)?;
        if name.is_empty() {
            refuse!(Syntax, line, "the property has no name");
        }
        Ok(Self { name: name.to_owned(), scalar, length })
    }
}

impl Element {
    pub fn is(&self, name: &str) -> bool {
        self.name.eq_ignore_ascii_case(name)
    }

    /// The place of a property that is one number, under the first of `names` that it has.
    pub fn scalar(&self, names: &[&str]) -> Option<usize> {
        self.find(names, false)
    }

    /// The same for a list.
    pub fn list(&self, names: &[&str]) -> Option<usize> {
        self.find(names, true)
    }

    /// The places of the first of these `sets` of numbers that it has all of.
    pub fn scalars<const N: usize>(&self, sets: &[[&str; N]]) -> Option<[usize; N]> {
        sets.iter()
            .find_map(|set| set.iter().map(|name| self.scalar(&[name])).collect::<Option<Vec<_>>>()?.try_into().ok())
    }

    fn find(&self, names: &[&str], is_list: bool) -> Option<usize> {
        names.iter().find_map(|name| {
            self.properties.iter().position(|it| it.length.is_some() == is_list && it.name.eq_ignore_ascii_case(name))
        })
    }
}

impl Header {
    /// Returns the bytes that follow it too.
    pub fn parse<'a>(bytes: &'a [u8], warnings: &mut Warnings) -> Result<(Self, &'a [u8])> {
        let (mut lines, mut has_magic) = (Lines { rest: bytes, count: 0, ends_in_cr: None }, false);
        let (mut format, mut elements, mut textures) = (None, Vec::<Element>::new(), Vec::new());
        while let Some(text) = lines.next() {
            let (text, line) = (text::utf8_or_windows(text), Line(lines.count));
            let (keyword, rest) = split_word(&text);
            match &*keyword.to_ascii_lowercase() {
                "" => {}
                "ply" => has_magic = true,
                _ if !has_magic => refuse!(Unsupported, "", "it is not a PLY file: it does not start with \"ply\""),
                "end_header" => {
                    let Some(format) = format else { refuse!(Syntax, line, "the header has no \"format\" line") };
                    return Ok((Self { format, elements, textures, line_count: lines.count }, lines.rest));
                }
                // The line may have been cut short, so what is wrong with it would be misleading.
                _ if lines.rest.is_empty() => {}
                "format" => format = Some(parse_format(rest, line)?),
                "comment" | "obj_info" => {
                    let (word, path) = split_word(rest);
                    if word.trim_end_matches(':').eq_ignore_ascii_case("TextureFile") && !path.is_empty() {
                        textures.push((path.trim_matches('"').to_owned(), line));
                    }
                }
                "element" => {
                    let (name, count) = split_word(rest);
                    let Ok(count) = count.parse() else {
                        refuse!(Syntax, line, "the count of {} is {}, which is not one", quoted(name), quoted(count));
                    };
                    elements.push(Element { name: name.to_owned(), count, properties: Vec::new(), line });
                }
                "property" => match elements.last_mut() {
                    Some(element) => element.properties.push(Property::parse(rest, line)?),
                    None => refuse!(Syntax, line, "a property comes before any element"),
                },
                _ if text::number(keyword).is_some() || keyword.contains(char::is_control) => {
                    refuse!(Syntax, line, "the data starts before \"end_header\"")
                }
                _ => {
                    let message =
                        format_args!("{} is not a word of a PLY header, so its line is skipped", quoted(keyword));
                    warnings.add(Kind::UnknownWord, line, message);
                }
            }
        }
        if !has_magic {
            refuse!(Damaged, "", "it is empty; export it again");
        }
        refuse!(Damaged, Line(lines.count), "it is truncated in its header; copy or export it again")
    }

    /// Whether it is a cloud of 3D Gaussians, plain or in the compressed form of PlayCanvas.
    pub fn is_of_splats(&self) -> bool {
        let has_faces = self.elements.iter().any(|element| element.is("face") && element.count > 0);
        let signs = [["scale_0", "rot_0"], ["packed_scale", "packed_rotation"]];
        !has_faces && self.elements.iter().any(|element| element.scalars(&signs).is_some())
    }
}

fn parse_format(text: &str, line: Line) -> Result<Format> {
    Ok(match &*split_word(text).0.to_ascii_lowercase() {
        "ascii" => Format::Text,
        "binary_little_endian" => Format::LittleEndian,
        "binary_big_endian" => Format::BigEndian,
        _ => refuse!(
            Unsupported,
            line,
            "the format {} is none of ascii, binary_little_endian and binary_big_endian",
            quoted(text)
        ),
    })
}

/// Lines that end in LF, CRLF or CR.
struct Lines<'a> {
    rest: &'a [u8],
    count: usize,
    /// Whether the first ends in CR alone. If so, an LF after the last is the first byte of the data.
    ends_in_cr: Option<bool>,
}

impl<'a> Lines<'a> {
    fn next(&mut self) -> Option<&'a [u8]> {
        if self.rest.is_empty() {
            return None;
        }
        let end = self.rest.iter().position(|byte| matches!(byte, b'\n' | b'\r')).unwrap_or(self.rest.len());
        let (line, rest) = self.rest.split_at(end);
        // A second conversion to Windows' line ends doubles the CR.
        let end_len = [&b"\n"[..], b"\r\n", b"\r\r\n"].into_iter().find(|end| rest.starts_with(end)).map(<[u8]>::len);
        let ends_in_cr = *self.ends_in_cr.get_or_insert(end_len.is_none());
        self.rest = rest.get(end_len.filter(|_| !ends_in_cr).unwrap_or(1)..).unwrap_or_default();
        self.count += 1;
        Some(line)
    }
}
