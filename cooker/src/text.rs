//! Text in the encodings that editors and exporters save, and on its way to a terminal.

use std::borrow::Cow;
use std::str::FromStr;

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE, WINDOWS_1252};

pub struct Decoded<'a> {
    pub text: Cow<'a, str>,
    /// How the bytes differ from plain UTF-8, if they do.
    pub oddity: Option<&'static str>,
}

/// Reads UTF-8, UTF-16 or UTF-32, with or without a byte order mark.
///
/// encoding_rs has no UTF-32 and knows UTF-16 only by its mark. Release 1 read both, so they are told apart here.
pub fn decode(bytes: &[u8]) -> Decoded<'_> {
    let wide = |text: String, oddity| Decoded {
        text: Cow::Owned(text.trim_start_matches('\u{feff}').to_owned()),
        oddity: Some(oddity),
    };
    // Without a mark, the zeros of the first characters tell: each of our formats starts with ASCII.
    match bytes {
        [0xff, 0xfe, 0, 0, ..] | [1..=127, 0, 0, 0, ..] => wide(utf32(bytes, u32::from_le_bytes), "is UTF-32"),
        [0, 0, 0xfe, 0xff, ..] | [0, 0, 0, 1..=127, ..] => wide(utf32(bytes, u32::from_be_bytes), "is UTF-32"),
        [0xff, 0xfe, ..] | [1..=127, 0, ..] => wide(utf16(bytes, UTF_16LE), "is UTF-16"),
        [0xfe, 0xff, ..] | [0, 1..=127, ..] => wide(utf16(bytes, UTF_16BE), "is UTF-16"),
        _ => {
            let mut rest = bytes;
            while let Some(unmarked) = rest.strip_prefix("\u{feff}".as_bytes()) {
                rest = unmarked;
            }
            let text = utf8_or_windows(rest);
            let oddity = match text {
                Cow::Owned(_) => Some("has bytes that are not UTF-8, which are read as Windows-1252"),
                Cow::Borrowed(_) => (rest.len() < bytes.len()).then_some("starts with a byte order mark"),
            };
            Decoded { text, oddity }
        }
    }
}

/// An odd byte at the end is dropped. It is what a tool that works on bytes leaves when it appends a line end.
fn utf16(bytes: &[u8], encoding: &'static Encoding) -> String {
    encoding.decode_without_bom_handling(&bytes[..bytes.len() & !1]).0.into_owned()
}

fn utf32(bytes: &[u8], unit: fn([u8; 4]) -> u32) -> String {
    let units = bytes.as_chunks().0.iter().copied().map(unit);
    units.map(|code| char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER)).collect()
}

/// Bytes that are not UTF-8 are read as Windows-1252, which keeps different names different whatever they really were.
/// The valid runs stay UTF-8, since a file that two programs have written to can have both.
pub fn utf8_or_windows(bytes: &[u8]) -> Cow<'_, str> {
    if let Ok(text) = str::from_utf8(bytes) {
        return Cow::Borrowed(text);
    }
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        text.push_str(&WINDOWS_1252.decode_without_bom_handling(chunk.invalid()).0);
    }
    Cow::Owned(text)
}

/// Lines that end in LF, CRLF or CR, numbered from 1.
pub fn numbered_lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    (1..).zip(text.split('\n').flat_map(|line| line.trim_end_matches('\r').split('\r')))
}

/// A finite number, whose decimal mark may be a comma and whose minus may be typographic.
pub fn number(word: &str) -> Option<f32> {
    parse_as_typed(word).filter(|number: &f32| number.is_finite())
}

/// A word that [`number`] has read, in 64 bits.
pub fn exact_number(word: &str) -> Option<f64> {
    parse_as_typed(word)
}

fn parse_as_typed<T: FromStr>(word: &str) -> Option<T> {
    let typed = || word.replacen(',', ".", 1).replace(['\u{2212}', '\u{2013}'], "-").parse();
    word.parse().or_else(|_| typed()).ok()
}

/// A line's first word and the rest, both trimmed.
pub fn split_word(line: &str) -> (&str, &str) {
    let line = line.trim_matches(is_blank);
    line.split_once(is_blank).map_or((line, ""), |(word, rest)| (word, rest.trim_start_matches(is_blank)))
}

/// White space, and the invisible marks that pasting and joining files leave behind.
pub fn is_blank(letter: char) -> bool {
    letter.is_whitespace() || matches!(letter, '\0' | '\x1a' | '\u{200b}' | '\u{feff}')
}

/// Escapes what a terminal would obey rather than show: control characters, and those that reorder text.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        if character.is_control()
            || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
        {
            shown.extend(character.escape_default());
        } else {
            shown.push(character);
        }
    }
    shown
}
