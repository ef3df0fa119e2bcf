//! What a buffer's or an image's `uri` stands for.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use percent_encoding::percent_decode_str;

use crate::diagnostic::{Diagnostic, Kind, Result, Warnings, refuse};
use crate::import::files::Files;
use crate::text;

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new()
        .with_decode_allow_trailing_bits(true)
        .with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

pub enum Resource {
    Embedded(Vec<u8>),
    File(PathBuf),
}

pub fn resolve(
    uri: &str,
    document: &Path,
    place: &str,
    files: &mut Files<'_>,
    warnings: &mut Warnings,
) -> Result<Resource> {
    if uri.get(..5).is_some_and(|scheme| scheme.eq_ignore_ascii_case("data:")) {
        return embedded(uri, place).map(Resource::Embedded);
    }
    // A name that was never escaped may hold a percent sign, and one from a web server may end in a query.
    let (unescaped, without_query) =
        (unescape(uri), unescape(uri.split(['?', '#']).next().filter(|path| !path.is_empty()).unwrap_or(uri)));
    let path = files.find(document, &[&unescaped, uri, &without_query], place, warnings)?;
    if unescaped.contains('\\') {
        warnings.add(Kind::PathBackslash, place, "a backslash is read as a slash");
    }
    Ok(Resource::File(path))
}

fn unescape(uri: &str) -> String {
    text::utf8_or_windows(&Cow::from(percent_decode_str(uri))).into_owned()
}

/// The media type is ignored: the bytes say what they are.
fn embedded(uri: &str, place: &str) -> Result<Vec<u8>> {
    let Some((header, payload)) = uri.split_once(',') else { refuse!(Syntax, place, "the data URI has no comma") };
    if !header.trim_end().to_ascii_lowercase().ends_with("base64") {
        return Ok(percent_decode_str(payload).collect());
    }
    BASE64.decode(payload).or_else(|_| {
        // Wrapped lines, escapes and the URL-safe alphabet can each mean only one thing.
        let letters = percent_decode_str(payload).filter(|byte| !byte.is_ascii_whitespace());
        let standard = letters.map(|byte| match byte {
            b'-' => b'+',
            b'_' => b'/',
            other => other,
        });
        let decoded = BASE64.decode(standard.collect::<Vec<_>>());
        decoded
            .map_err(|error| Diagnostic::new(Kind::Syntax, place, format!("the data URI is not valid base64: {error}")))
    })
}
