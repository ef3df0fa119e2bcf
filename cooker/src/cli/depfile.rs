//! The files that packs were made from, as Make and Ninja read them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::diagnostic::{Diagnostic, Kind};

/// A rule for each pack, then an empty one for each file, so that deleting a texture is no error to Make.
pub fn render(rules: &[(&Path, Vec<&PathBuf>)]) -> Result<Vec<u8>, Diagnostic> {
    let mut text = Vec::new();
    for (pack, inputs) in rules {
        text.extend(escaped(pack, true)?);
        text.push(b':');
        for input in inputs {
            text.extend(b" \\\n  ");
            text.extend(escaped(input, false)?);
        }
        text.push(b'\n');
    }
    for input in rules.iter().flat_map(|(_, inputs)| inputs).collect::<BTreeSet<_>>() {
        let name = escaped(input, false)?;
        // As a target it would be a pattern, and Ninja knows no escape for that.
        if !name.contains(&b'%') {
            text.extend(name);
            text.extend(b":\n");
        }
    }
    Ok(text)
}

fn escaped(path: &Path, is_target: bool) -> Result<Vec<u8>, Diagnostic> {
    let bytes = path.as_os_str().as_encoded_bytes();
    if bytes.iter().any(u8::is_ascii_control) || bytes.ends_with(b"\\") {
        return Err(Diagnostic::about(
            Kind::Unsupported,
            path,
            "a depfile cannot hold a name with a control character or a final backslash; rename it",
        ));
    }
    // These would start a recipe, an assignment or a list, and no escape is safe in every Make. A wildcard matches them.
    let needs_wildcards = bytes.iter().any(|byte| b";=|".contains(byte));
    let mut name: Vec<u8> = Vec::new();
    for (index, &byte) in bytes.iter().enumerate() {
        match byte {
            b'\\' if cfg!(windows) => name.push(b'/'),
            b':' if cfg!(windows) && index == 1 => name.push(byte),
            b'$' => name.extend(b"$$"),
            b'%' if !is_target => name.push(byte),
            b';' | b'=' | b'|' | b'[' if needs_wildcards => name.push(b'?'),
            b' ' | b'#' | b':' | b'%' => {
                // The backslashes in front of an escape are escaped themselves.
                let backslashes = name.iter().rev().take_while(|&&byte| byte == b'\\').count();
                name.extend(std::iter::repeat_n(b'\\', backslashes + 1).chain([byte]));
            }
            _ => name.push(byte),
        }
    }
    Ok(name)
}
