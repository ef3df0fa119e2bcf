//! The words of a text file. It works on bytes, since a text scan can have hundreds of millions of numbers.

use crate::diagnostic::{Line, quoted};
use crate::text;

#[derive(Clone)]
pub struct Words<'a> {
    rest: &'a [u8],
    line: usize,
}

impl<'a> Words<'a> {
    pub fn new(text: &'a [u8], first_line: Line) -> Self {
        Self { rest: text, line: first_line.0 }
    }

    /// The line of the word that was read last.
    pub fn line(&self) -> Line {
        Line(self.line)
    }

    pub fn bytes_left(&self) -> usize {
        self.rest.len()
    }

    /// The next word on this line or a later one. Lines end in LF, CRLF or CR, and other control characters are blanks.
    #[inline]
    pub fn next_word(&mut self) -> Option<&'a [u8]> {
        let (mut rest, mut line) = (self.rest, self.line);
        while let [blank @ ..=b' ', after @ ..] = rest {
            line += usize::from(*blank == b'\n' || (*blank == b'\r' && !matches!(after, [b'\n' | b'\r', ..])));
            rest = after;
        }
        if rest.is_empty() {
            return None;
        }
        let (word, rest) = rest.split_at(rest.iter().position(|&byte| byte <= b' ').unwrap_or(rest.len()));
        (self.rest, self.line) = (rest, line);
        Some(word)
    }

    /// Takes what is left of this line. It is empty if that is only blanks.
    #[inline]
    pub fn rest_of_line(&mut self) -> &'a [u8] {
        let end = self.rest.iter().position(|byte| matches!(byte, b'\n' | b'\r')).unwrap_or(self.rest.len());
        let (line, rest) = self.rest.split_at(end);
        self.rest = rest;
        let last = line.iter().rposition(|&byte| byte > b' ');
        last.map_or(&[], |last| line[..=last].trim_ascii_start())
    }
}

/// Any number, NaN and infinity too.
#[inline]
pub fn number(word: &[u8]) -> Option<f64> {
    // Most words of a mesh are indices.
    if word.len() <= 15 && word.iter().all(u8::is_ascii_digit) {
        return Some(word.iter().fold(0, |sum, digit| sum * 10 + i64::from(digit - b'0')) as f64);
    }
    let word = str::from_utf8(word).ok()?;
    // Microsoft's C library prints NaN as `-1.#IND00`, `1.#QNAN` or `-nan(ind)`.
    let is_nan = || word.contains("1.#") || word.contains("nan(");
    text::exact_number(word.trim_end_matches(',')).or_else(|| is_nan().then_some(f64::NAN))
}

/// The user's bytes, for a message.
pub fn shown(word: &[u8]) -> String {
    quoted(&text::utf8_or_windows(word))
}
