//! Reading a pack in place.

use std::borrow::Cow;
use std::collections::HashMap;

use bincode::error::DecodeError;
use bytemuck::Pod;
use rayon::prelude::*;
use serde::Deserialize;

use super::container::{self, Entry, SECTION_VERSION, Tag};
use super::decode::{self, Decoded, Stream};
use super::records::{self, AboutRecord};
use crate::{Animations, Assets, Fault, Faults, Metadata, ReadError, Scene, SceneContent, Validated};

/// A pack whose header and tables have been read, and whose bulk data has not been touched.
#[derive(Debug)]
pub struct Pack<'a> {
    file: &'a [u8],
    format_version: u32,
    sections: &'a [Entry],
    content: SceneContent<'a>,
}

/// One part of a pack's file, for reports on where its bytes go.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Section {
    /// As faults name it, such as `VERT` or `TEXL[3]`.
    pub name: String,
    /// Its length.
    pub byte_len: u64,
}

impl<'a> Pack<'a> {
    /// Checks and reads the header and the tables. `file` must be aligned to 8, as a [`PackFile`](crate::PackFile) is.
    pub fn open(file: &'a [u8]) -> Result<Self, ReadError> {
        let (format_version, sections) = container::read_table(file)?;
        let damaged = checksum_faults(file, sections.iter().filter(|section| is_read_on_open(section)));
        Faults::check(damaged)?;
        let content = Sections::index(file, sections)?.content().map_err(Faults::from)?;
        Ok(Self { file, format_version, sections, content })
    }

    /// Checks every remaining byte, and all that the content means.
    pub fn verify(self) -> Result<Validated<'a>, ReadError> {
        let mut damaged = checksum_faults(self.file, self.sections.iter().filter(|section| !is_read_on_open(section)));
        damaged.extend(container::padding_faults(self.file, self.sections));
        Faults::check(damaged)?;
        Ok(self.content.validate()?)
    }

    /// The content as the file states it: good for names, counts and sizes, but ids may be out of range.
    pub fn unverified(&self) -> &SceneContent<'a> {
        &self.content
    }

    /// The version of the format that it was written in.
    pub fn format_version(&self) -> u32 {
        self.format_version
    }

    /// All sections, known to this release or not, in the file's order.
    pub fn sections(&self) -> Vec<Section> {
        self.sections.iter().map(|entry| Section { name: entry.to_string(), byte_len: entry.byte_len }).collect()
    }
}

fn is_read_on_open(section: &Entry) -> bool {
    records::READ_ON_OPEN.contains(&section.tag)
}

fn checksum_faults<'a>(file: &[u8], sections: impl Iterator<Item = &'a Entry>) -> Vec<Fault> {
    let sections: Vec<&Entry> = sections.collect();
    if sections.iter().map(|section| section.byte_len).sum::<u64>() < crate::validate::PARALLEL_BYTES {
        sections.iter().filter_map(|section| section.check_sum(file).err()).collect()
    } else {
        sections.par_iter().with_max_len(1).filter_map(|section| section.check_sum(file).err()).collect()
    }
}

/// The sections that this release knows, by tag and index.
struct Sections<'a>(HashMap<(Tag, u32), &'a [u8]>);

impl<'a> Sections<'a> {
    fn index(file: &'a [u8], sections: &[Entry]) -> Result<Self, ReadError> {
        let mut known = HashMap::new();
        for section in sections {
            let has_known_tag = is_read_on_open(section) || records::PAYLOADS.contains(&section.tag);
            let has_known_index = section.index == 0 || section.tag == records::TEXELS;
            if has_known_tag && has_known_index && section.version == SECTION_VERSION {
                known.insert((section.tag, section.index), &file[section.range()]);
            } else if section.is_required() {
                return Err(ReadError::UnknownSection { name: section.to_string(), version: section.version });
            }
        }
        Ok(Self(known))
    }

    fn content(&self) -> Result<SceneContent<'a>, Fault> {
        let mut abouts = self.table(records::ABOUT, |about: AboutRecord<'_>| Ok(about))?;
        let about = abouts.pop().unwrap_or_default();
        if !abouts.is_empty() {
            return Err(fault(records::ABOUT, "it has more than one record".into()));
        }
        let text = str::from_utf8(self.bytes(records::NODE_TEXT, 0));
        let scene = Scene {
            name: about.scene_name.into(),
            extras: about.scene_extras.into(),
            records: self.array(records::NODES)?,
            text: text.map_err(|error| fault(records::NODE_TEXT, error.to_string()))?.into(),
            render_objects: self.array(records::NODE_OBJECTS)?,
            morph_weights: self.array(records::NODE_WEIGHTS)?,
        };
        let [times, mut values] = [records::KEY_TIMES, records::KEY_VALUES].map(|tag| Stream::new(self.bytes(tag, 0)));
        let animations = Animations {
            curves: self.table(records::CURVES, |record| decode::curve(record, &times, &mut values))?,
            clips: self.table(records::CLIPS, decode::clip)?,
        };
        let metadata = Metadata { copyright: about.copyright.into(), xmp: about.xmp.into() };
        Ok(SceneContent { assets: self.assets()?, scene, animations, metadata })
    }

    fn assets(&self) -> Result<Assets<'a>, Fault> {
        let [mut vertices, mut indices, mut joints] =
            [records::VERTICES, records::INDICES, records::JOINTS].map(|tag| Stream::new(self.bytes(tag, 0)));
        let mut texels = (0..=u32::MAX).map(|image| self.bytes(records::TEXELS, image));
        Ok(Assets {
            images: self.table(records::IMAGES, |record| decode::image(record, texels.next().unwrap_or_default()))?,
            textures: self.table(records::TEXTURES, decode::texture)?,
            materials: self.table(records::MATERIALS, decode::material)?,
            meshes: self.table(records::MESHES, |record| decode::mesh(record, &mut vertices, &mut indices))?,
            render_objects: self.table(records::RENDER_OBJECTS, decode::render_object)?,
            skins: self.table(records::SKINS, |record| decode::skin(record, &mut joints))?,
            lights: self.table(records::LIGHTS, decode::light)?,
            cameras: self.table(records::CAMERAS, decode::camera)?,
            environments: self.table(records::ENVIRONMENTS, decode::environment)?,
            variants: self.table(records::VARIANTS, |name: &str| Ok(name.to_owned()))?,
        })
    }

    /// An absent section is an empty one.
    fn bytes(&self, tag: Tag, index: u32) -> &'a [u8] {
        self.0.get(&(tag, index)).copied().unwrap_or_default()
    }

    fn array<T: Pod>(&self, tag: Tag) -> Result<Cow<'a, [T]>, Fault> {
        decode::array(self.bytes(tag, 0)).map_err(|cause| fault(tag, cause))
    }

    /// Strings are borrowed and serde caps what a list reserves, so no count in the file can ask for more memory than
    /// the section's own length justifies.
    fn table<Record: Deserialize<'a>, Item>(
        &self,
        tag: Tag,
        mut convert: impl FnMut(Record) -> Decoded<Item>,
    ) -> Result<Vec<Item>, Fault> {
        let bytes = self.bytes(tag, 0);
        if bytes.is_empty() {
            return Ok(Vec::new());
        }
        let rows: Vec<Record> = match bincode::serde::borrow_decode_from_slice(bytes, records::table_config()) {
            Ok((rows, used)) if used == bytes.len() => rows,
            Ok(_) => return Err(fault(tag, "bytes follow its last record".into())),
            Err(DecodeError::UnexpectedEnd { .. }) => return Err(fault(tag, "it ends inside a record".into())),
            Err(error) => return Err(fault(tag, format!("a record is malformed: {error}"))),
        };
        let items = rows.into_iter().enumerate();
        items
            .map(|(row, record)| convert(record).map_err(|cause| fault(tag, format!("record {row}: {cause}"))))
            .collect()
    }
}

fn fault(tag: Tag, cause: String) -> Fault {
    Fault::new(format!("section {}", tag.escape_ascii()), cause)
}
