//! Version 2 of the table of images, which adds the ASTC formats.

use super::payload::{Payload, StoredSections, Unwritten};
use super::sections;
use super::v1::{decode, encode};
use crate::{Fault, ImageFormat, SceneContent};

/// The formats of this version are the first so many of [`ImageFormat::ALL`], and their codes are their positions.
const FORMATS: usize = 19;

pub fn encode<'a>(unwritten: &Unwritten<'a>) -> Option<Vec<Payload<'a>>> {
    encode::images_as(sections::IMAGES_WITH_ASTC, &ImageFormat::ALL[..FORMATS], unwritten)
}

pub fn decode<'a>(stored: &StoredSections<'a>, content: &mut SceneContent<'a>) -> Result<(), Fault> {
    decode::images_as(sections::IMAGES_WITH_ASTC, &ImageFormat::ALL[..FORMATS], stored, content)
}
