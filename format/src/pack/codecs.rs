//! Which functions store each part of the content, and which version of a section is written and read.

use super::payload::{Payload, StoredSections, Unwritten};
use super::sections::{self, SectionType};
use super::v1::{decode, encode};
use super::{astc, clusters, colliders, look, models, playback, suns};
use crate::{Fault, SceneContent};

/// One way to store one part of the content: a table, with the arrays that its records refer to.
#[derive(Clone, Copy)]
pub struct Codec {
    /// The section whose presence tells a reader that the writer used this codec.
    pub section: SectionType,
    /// Returns `None` if this version cannot hold the content.
    pub encode: for<'a> fn(&Unwritten<'a>) -> Option<Vec<Payload<'a>>>,
    pub decode: for<'a> fn(&StoredSections<'a>, &mut SceneContent<'a>) -> Result<(), Fault>,
}

/// The versions of one section stand side by side, oldest first.
pub const ALL: &[Codec] = &[
    Codec { section: sections::METADATA, encode: encode::metadata, decode: decode::metadata },
    Codec { section: sections::NODES, encode: encode::nodes, decode: decode::nodes },
    Codec { section: sections::CURVES, encode: encode::curves, decode: decode::curves },
    Codec { section: sections::CLIPS, encode: encode::clips, decode: decode::clips },
    Codec { section: sections::IMAGES, encode: encode::images, decode: decode::images },
    Codec { section: sections::IMAGES_WITH_ASTC, encode: astc::encode, decode: astc::decode },
    Codec { section: sections::TEXTURES, encode: encode::textures, decode: decode::textures },
    Codec { section: sections::MATERIALS, encode: encode::materials, decode: decode::materials },
    Codec { section: sections::MESHES, encode: encode::meshes, decode: decode::meshes },
    Codec { section: sections::HIERARCHIES, encode: clusters::encode, decode: clusters::decode },
    Codec { section: sections::RENDER_OBJECTS, encode: encode::render_objects, decode: decode::render_objects },
    Codec { section: sections::MODELS, encode: models::encode, decode: models::decode },
    Codec { section: sections::SKINS, encode: encode::skins, decode: decode::skins },
    Codec { section: sections::LIGHTS, encode: encode::lights, decode: decode::lights },
    Codec { section: sections::CAMERAS, encode: encode::cameras, decode: decode::cameras },
    Codec { section: sections::ENVIRONMENTS, encode: encode::environments, decode: decode::environments },
    Codec { section: sections::VARIANTS, encode: encode::variants, decode: decode::variants },
    Codec { section: sections::PLAYBACK, encode: playback::encode, decode: playback::decode },
    Codec { section: sections::LOOK, encode: look::encode, decode: look::decode },
    Codec { section: sections::UNSHADOWED, encode: look::encode_unshadowed, decode: look::decode_unshadowed },
    Codec { section: sections::COLLIDERS, encode: colliders::encode, decode: colliders::decode },
    Codec { section: sections::SUNS, encode: suns::encode, decode: suns::decode },
];

fn versions_of_each(codecs: &[Codec]) -> impl Iterator<Item = &[Codec]> {
    codecs.chunk_by(|a, b| a.section.tag == b.section.tag)
}

/// Stores each part in the lowest version that holds it, so that the pack opens in as many releases as it can.
pub fn encode_all<'a>(codecs: &[Codec], unwritten: &Unwritten<'a>) -> Vec<Payload<'a>> {
    let lowest = |versions: &[Codec]| {
        let payloads = versions.iter().find_map(|codec| (codec.encode)(unwritten));
        payloads.expect("the latest version of a section holds all that the model can")
    };
    versions_of_each(codecs).flat_map(lowest).collect()
}

/// Reads each part from the latest version of it that the pack has.
pub fn decode_all<'a>(codecs: &[Codec], stored: &StoredSections<'a>) -> Result<SceneContent<'a>, Fault> {
    let mut content = SceneContent::default();
    for versions in versions_of_each(codecs) {
        let latest = versions.iter().rfind(|codec| !stored.bytes(codec.section, 0).is_empty());
        (latest.unwrap_or(&versions[0]).decode)(stored, &mut content)?;
    }
    Ok(content)
}

#[cfg(test)]
mod tests {
    use super::*;

    const NAMES_1: SectionType = SectionType { tag: *b"TEST", ..sections::VARIANTS };
    const NAMES_2: SectionType = SectionType { version: 2, ..NAMES_1 };

    /// Version 1 holds the name of the scene only if that is ASCII. Version 2 holds any name, as characters.
    const GROWN: &[Codec] = &[
        Codec {
            section: NAMES_1,
            encode: |unwritten| {
                let name = &unwritten.content.scene.name;
                name.is_ascii().then(|| vec![Payload::table(NAMES_1, name.as_bytes())])
            },
            decode: |stored, content| {
                content.scene.name = stored.table(NAMES_1, |byte: u8| Ok(char::from(byte)))?.into_iter().collect();
                Ok(())
            },
        },
        Codec {
            section: NAMES_2,
            encode: |unwritten| {
                Some(vec![Payload::table(NAMES_2, &Vec::from_iter(unwritten.content.scene.name.chars()))])
            },
            decode: |stored, content| {
                content.scene.name = stored.table(NAMES_2, |letter: char| Ok(letter))?.into_iter().collect();
                Ok(())
            },
        },
    ];

    fn written(name: &str) -> (SectionType, Vec<u8>) {
        let mut content = SceneContent::default();
        content.scene.name = name.into();
        let payloads = encode_all(GROWN, &Unwritten { content: &content, images: &[] });
        assert_eq!(payloads.len(), 1);
        (payloads[0].section, payloads[0].parts.concat())
    }

    fn read(codecs: &[Codec], sections: &[(SectionType, Vec<u8>)]) -> String {
        let mut stored = StoredSections::default();
        sections.iter().for_each(|(section, bytes)| stored.insert(*section, 0, bytes));
        decode_all(codecs, &stored).unwrap().scene.name
    }

    #[test]
    fn the_writer_takes_the_lowest_version_that_holds_the_content() {
        for (name, version) in [("tower", 1), ("Türm", 2)] {
            assert_eq!(written(name).0.version, version);
            assert_eq!(read(GROWN, &[written(name)]), name);
        }
    }

    #[test]
    fn each_reader_takes_the_latest_version_that_it_knows() {
        let both = [written("Türm"), written("Turm")];
        assert_eq!([read(GROWN, &both), read(&GROWN[..1], &both)], ["Türm", "Turm"]);
    }

    #[test]
    fn the_versions_of_a_section_are_listed_together_and_in_order() {
        let tags: Vec<_> = versions_of_each(ALL).map(|versions| versions[0].section.tag).collect();
        assert_eq!(tags.len(), std::collections::HashSet::<_>::from_iter(&tags).len());
        assert!(
            versions_of_each(ALL).all(|versions| versions.is_sorted_by(|a, b| a.section.version < b.section.version))
        );
    }
}
