//! One pass over JSON text before it is parsed: it bounds the depth, and repairs the slips that can mean only one thing.

use std::borrow::Cow;
use std::ops::Range;

use crate::diagnostic::{Kind, Result, Warnings, refuse};
use crate::import::limits::MAX_JSON_DEPTH;

struct Repairer<'t, 'w> {
    text: &'t str,
    warnings: &'w mut Warnings,
    /// The repaired form of `text[..copied]`.
    repaired: String,
    copied: usize,
}

/// Formats as the line of an offset, which is only counted if the message is kept.
struct LineAt<'a>(&'a str, usize);

impl std::fmt::Display for LineAt<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "line {}", 1 + self.0.as_bytes()[..self.1].iter().filter(|&&byte| byte == b'\n').count())
    }
}

pub fn repair<'t>(text: &'t str, warnings: &mut Warnings) -> Result<Cow<'t, str>> {
    let unpadded = text.trim_end_matches(['\0', '\x1a', ' ', '\t', '\r', '\n']);
    if text[unpadded.len()..].contains('\0') {
        warnings.add(Kind::JsonPadding, "", "the JSON is padded with zero bytes, and should be with spaces");
    }
    let mut repairer = Repairer { text: unpadded, warnings, repaired: String::new(), copied: 0 };
    repairer.scan()?;
    Ok(if repairer.copied == 0 { unpadded.into() } else { (repairer.repaired + &unpadded[repairer.copied..]).into() })
}

impl Repairer<'_, '_> {
    fn scan(&mut self) -> Result<()> {
        let (text, bytes) = (self.text, self.text.as_bytes());
        let (mut at, mut depth) = (0, 0_usize);
        // Nulls inside `extras` are the game's business. While the scan is there, this is the depth of their owner.
        let mut extras_depth = None;
        while let Some(&byte) = bytes.get(at) {
            let rest = &bytes[at..];
            at += match byte {
                b'"' => {
                    if rest.starts_with(b"\"extras\"") {
                        extras_depth = extras_depth.or(Some(depth));
                    }
                    let end = self.string(at);
                    (if extras_depth.is_none() { self.absent_reference(at..end) } else { end }) - at
                }
                b'{' | b'[' => {
                    depth += 1;
                    if depth > MAX_JSON_DEPTH {
                        refuse!(
                            Limit,
                            LineAt(text, at),
                            "the JSON is nested deeper than the limit of {MAX_JSON_DEPTH}"
                        );
                    }
                    1
                }
                b'}' | b']' | b',' => {
                    extras_depth = extras_depth.filter(|&outer| outer < depth);
                    if byte != b',' {
                        depth = depth.saturating_sub(1);
                    } else if rest[1..].trim_ascii_start().starts_with(b"}") {
                        // Before `]` it may as well be a number that was left blank.
                        self.replace(at..at + 1, " ", Kind::JsonComma, "a comma before a closing brace is ignored");
                    }
                    1
                }
                b'n' if rest.starts_with(b"null") => {
                    if extras_depth.is_none() {
                        self.warnings.add(Kind::JsonNull, LineAt(text, at), "a property that is null counts as absent");
                    }
                    4
                }
                b'N' | b'I' | b'n' | b'i' | b'-' if !rest.get(1).is_some_and(u8::is_ascii_digit) => {
                    let words: [&[u8]; 8] =
                        [b"NaN", b"nan", b"-NaN", b"-nan", b"Infinity", b"-Infinity", b"inf", b"-inf"];
                    words.into_iter().find(|word| rest.starts_with(word)).map_or(1, |word| {
                        self.replace(at..at + word.len(), "null", Kind::JsonNan, "NaN or infinity is read as null");
                        word.len()
                    })
                }
                b'/' => match comment_len(&text[at..]) {
                    Some(len) => {
                        let breaks: String = text[at..at + len].matches('\n').collect();
                        self.replace(at..at + len, &format!(" {breaks}"), Kind::JsonComment, "a comment is ignored");
                        len
                    }
                    None => 1,
                },
                _ => 1,
            };
        }
        Ok(())
    }

    /// Repairs the string that opens at `start`, and returns where it ends.
    fn string(&mut self, start: usize) -> usize {
        let bytes = self.text.as_bytes();
        let mut at = start + 1;
        while let Some(plain) = bytes[at..].iter().position(|&byte| matches!(byte, b'"' | b'\\' | ..b' ')) {
            at += plain;
            at += match (bytes[at], bytes.get(at + 1)) {
                // A line break means that a quote is missing, which the parser will report.
                (b'"' | b'\n' | b'\r', _) => return at + 1,
                (b'\\', Some(b'"' | b'\\' | b'/' | b'b' | b'f' | b'n' | b'r' | b't')) => 2,
                (b'\\', _) => match (self.escaped_unit(at), self.escaped_unit(at + 6)) {
                    (Some(0xd800..0xdc00), Some(0xdc00..0xe000)) => 12,
                    (Some(0xd800..0xe000), _) => {
                        self.replace(at..at + 6, "\\ufffd", Kind::JsonSurrogate, "half of a character is replaced");
                        6
                    }
                    (Some(_), _) => 6,
                    (None, _) => {
                        self.replace(at..at + 1, "\\\\", Kind::JsonEscape, "a backslash that escapes nothing is kept");
                        1
                    }
                },
                (control, _) => {
                    let escaped = format!("\\u{control:04x}");
                    self.replace(at..at + 1, &escaped, Kind::JsonControl, "a control character is not escaped");
                    1
                }
            };
        }
        bytes.len()
    }

    /// Exporters whose languages have no optional integers write -1 for no index. Returns where to go on after `key`.
    fn absent_reference(&mut self, key: Range<usize>) -> usize {
        const REFERENCES: [&[u8]; 13] = [
            b"bufferView",
            b"camera",
            b"index",
            b"indices",
            b"inverseBindMatrices",
            b"material",
            b"mesh",
            b"node",
            b"sampler",
            b"scene",
            b"skeleton",
            b"skin",
            b"source",
        ];
        let bytes = self.text.as_bytes();
        let value = bytes[key.end..].trim_ascii_start().strip_prefix(b":").map(<[u8]>::trim_ascii_start);
        let Some(after) = value.and_then(|value| value.strip_prefix(b"-1")) else { return key.end };
        let name = bytes.get(key.start + 1..key.end - 1).unwrap_or_default();
        let is_attribute = name.first().is_some_and(u8::is_ascii_uppercase);
        if !(is_attribute || REFERENCES.contains(&name)) || !matches!(after.trim_ascii_start(), [b',' | b'}', ..]) {
            return key.end;
        }
        let end = bytes.len() - after.len();
        self.replace(end - 2..end, "null", Kind::NegativeIndex, "an index of -1 counts as absent");
        end
    }

    fn escaped_unit(&self, at: usize) -> Option<u16> {
        let digits = self.text.get(at..at + 6)?.strip_prefix("\\u")?;
        u16::from_str_radix(digits, 16).ok().filter(|_| !digits.starts_with('+'))
    }

    fn replace(&mut self, range: Range<usize>, with: &str, kind: Kind, message: &str) {
        self.warnings.add(kind, LineAt(self.text, range.start), message);
        self.repaired.push_str(&self.text[self.copied..range.start]);
        self.repaired.push_str(with);
        self.copied = range.end;
    }
}

/// A comment that is never closed runs to the end.
fn comment_len(rest: &str) -> Option<usize> {
    match rest.as_bytes().get(1)? {
        b'/' => Some(rest.find(['\n', '\r']).unwrap_or(rest.len())),
        b'*' => Some(rest[2..].find("*/").map_or(rest.len(), |end| end + 4)),
        _ => None,
    }
}

/// Removes the white space from valid JSON. Numbers and keys stay as they were written, so that 64-bit ids survive.
pub fn minify(json: &str) -> String {
    let (mut in_string, mut escaped) = (false, false);
    let is_kept = |letter: &char| {
        in_string ^= *letter == '"' && !escaped;
        escaped = *letter == '\\' && !escaped;
        in_string || !letter.is_ascii_whitespace()
    };
    json.chars().filter(is_kept).collect()
}
