//! The lines of OBJ and MTL files.

use std::borrow::Cow;

use crate::diagnostic::{Line, Result, quoted, refuse};
use crate::text::{self, numbered_lines, split_word};

/// Calls `handle` with each statement's line, its keyword in lower case and the rest. A backslash continues a line.
pub fn for_each(text: &str, mut handle: impl FnMut(Line, &str, &str) -> Result<()>) -> Result<()> {
    for_each_with_comments(
        text,
        |line, keyword, rest| if keyword == "#" { Ok(()) } else { handle(line, keyword, rest) },
    )
}

/// Like [`for_each`], and passes each comment line on with the keyword `#`.
pub fn for_each_with_comments(text: &str, mut handle: impl FnMut(Line, &str, &str) -> Result<()>) -> Result<()> {
    let mut lines = numbered_lines(text);
    while let Some((number, line)) = lines.next() {
        if let Some(comment) = line.trim_start_matches(text::is_blank).strip_prefix('#') {
            handle(Line(number), "#", comment)?;
            continue;
        }
        let mut line = Cow::Borrowed(line.trim_end());
        while line.ends_with('\\') {
            let joined = line.to_mut();
            joined.pop();
            joined.push(' ');
            joined.push_str(lines.next().map_or("", |(_, next)| next.trim_end()));
        }
        match split_word(&line) {
            ("", _) => {}
            (keyword, rest) if keyword.bytes().any(|byte| byte.is_ascii_uppercase()) => {
                handle(Line(number), &keyword.to_ascii_lowercase(), rest)?;
            }
            (keyword, rest) => handle(Line(number), keyword, rest)?,
        }
    }
    Ok(())
}

/// The words before any comment. Names are not read this way, since they can hold a `#`.
pub fn words(rest: &str) -> impl Iterator<Item = &str> {
    rest.split_once('#').map_or(rest, |(before, _)| before).split_whitespace()
}

/// The first `N` numbers and how many there were, which must be `least` or more.
pub fn numbers<const N: usize>(rest: &str, least: usize, line: Line) -> Result<([f32; N], usize)> {
    let (mut numbers, mut count) = ([0.0; N], 0);
    for (number, word) in numbers.iter_mut().zip(words(rest)) {
        let Some(parsed) = text::number(word.trim_end_matches(',')) else {
            refuse!(Syntax, line, "{} is not a finite number", quoted(word));
        };
        (*number, count) = (parsed, count + 1);
    }
    if count < least {
        refuse!(Syntax, line, "it needs {least} numbers, and has {count}");
    }
    Ok((numbers, count))
}

pub fn unquoted(name: &str) -> &str {
    name.strip_prefix('"').and_then(|name| name.strip_suffix('"')).unwrap_or(name)
}
