//! The cause of a TOML syntax error, where the parser's own words would mislead.

use std::ops::Range;

use toml::de::{DeTable, Error};

/// Returns the place of the error in `text`, and what to say of it.
pub fn explain(text: &str, error: &Error) -> (Range<usize>, String) {
    let span = error.span().unwrap_or_default();
    if let Some((at, letter, name)) = invisible_cause(text, span.start) {
        let code = u32::from(letter);
        let column = text[..at].rsplit('\n').next().unwrap_or_default().chars().count() + 1;
        let mend = if letter.is_whitespace() { "type a plain space in its place" } else { "delete it" };
        return (span, format!("column {column} has {name} (U+{code:04X}), as pasted text often does; {mend}"));
    }
    let is_escape = error.message().contains("escape") || error.message().contains("unicode");
    let hint = if is_escape { "; write paths with forward slashes" } else { "" };
    (span, format!("{}{hint}", error.message()))
}

fn invisible_name(letter: char) -> Option<&'static str> {
    match letter {
        '\u{a0}' | '\u{2007}' | '\u{202f}' => Some("a no-break space"),
        '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}' => Some("an invisible character"),
        _ => (letter.is_whitespace() && !letter.is_ascii()).then_some("an unusual space"),
    }
}

/// Finds the invisible character that breaks the line of `error_at`. One in a string or a comment does no harm, so the
/// culprit is the first that still breaks the line when all those after it are mended.
fn invisible_cause(text: &str, error_at: usize) -> Option<(usize, char, &'static str)> {
    /// Each candidate costs one parse of the file.
    const MAX_CANDIDATES: usize = 16;
    let start = text.get(..error_at)?.rfind('\n').map_or(0, |at| at + 1);
    let end = text[error_at..].find('\n').map_or(text.len(), |at| error_at + at);
    let is_sound_when_mended_from = |from: usize| {
        let mut mended = text[..from].to_owned();
        mended.extend(text[from..end].chars().filter_map(|letter| match invisible_name(letter) {
            Some(_) => letter.is_whitespace().then_some(' '),
            None => Some(letter),
        }));
        let line_end = mended.len();
        mended.push_str(&text[end..]);
        let (_, errors) = DeTable::parse_recoverable(&mended);
        !errors.iter().filter_map(Error::span).any(|span| (start..=line_end).contains(&span.start))
    };
    let candidates =
        text[start..end].char_indices().filter_map(|(at, letter)| Some((start + at, letter, invisible_name(letter)?)));
    let mut candidates = candidates.take(MAX_CANDIDATES).peekable();
    if candidates.peek().is_none() || !is_sound_when_mended_from(start) {
        return None;
    }
    candidates.find(|(at, letter, _)| !is_sound_when_mended_from(at + letter.len_utf8()))
}
