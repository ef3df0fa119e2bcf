//! PLY, from scanners and photogrammetry. The file becomes one node, with a mesh for each texture and one for its edges.
//!
//! The `ply-rs-bw` crate is not used, since it hands over each value under its property's name and holds every record as a
//! struct of its own, which is too slow and too large for tens of millions of them.

mod body;
mod build;
mod colors;
mod faces;
mod header;
mod values;
mod vertices;

use std::path::PathBuf;

use self::body::Body;
use self::header::{Format, Header};
use self::values::{Binary, Text};
use super::files::Files;
use super::imported::Imported;
use super::importer::{Plan, Request};
use crate::diagnostic::{Errors, Line, Result, Warnings, refuse};
use crate::text;

/// The file's records. Decoding makes meshes of them, and finds their textures.
struct PlyPlan {
    path: PathBuf,
    textures: Vec<(String, Line)>,
    body: Body,
    warnings: Warnings,
}

pub fn plan(request: &Request<'_>, files: &mut Files<'_>) -> Result<Box<dyn Plan>, Errors> {
    let (path, mut warnings) = (request.path.to_owned(), Warnings::default());
    let read = files.read(&path, "").and_then(|bytes| read(&bytes, &mut warnings));
    let (header, body) = read.map_err(|error| error.in_file(&path))?;
    Ok(Box::new(PlyPlan { path, textures: header.textures, body, warnings }))
}

impl Plan for PlyPlan {
    fn decode(self: Box<Self>, files: &mut Files<'_>) -> Result<Imported, Errors> {
        let Self { path, textures, body, warnings: earlier } = *self;
        files.reporting(&path, |files, warnings| {
            warnings.merge(earlier);
            build::build(&path, &textures, body, files, warnings)
        })
    }
}

fn read(bytes: &[u8], warnings: &mut Warnings) -> Result<(Header, Body)> {
    // A binary body must not be decoded as text, so only a file in a wide encoding is.
    let is_wide = bytes.iter().take(4).any(|&byte| byte == 0);
    let decoded = is_wide.then(|| text::decode(bytes).text);
    let bytes = decoded.as_ref().map_or(bytes, |text| text.as_bytes());

    let (header, rest) = Header::parse(bytes, warnings)?;
    if header.is_of_splats() {
        refuse!(
            Unsupported,
            "",
            "it holds 3D Gaussian splats, which are not a mesh and which a pack cannot hold; convert them to a mesh or to \
             coloured points"
        );
    }
    let body = match header.format {
        Format::Text => body::read(&header, Text::new(rest, Line(header.line_count + 1)), warnings),
        Format::LittleEndian => body::read(&header, Binary::<false>(rest), warnings),
        Format::BigEndian => body::read(&header, Binary::<true>(rest), warnings),
    }?;
    Ok((header, body))
}
