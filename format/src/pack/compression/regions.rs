//! Which bytes of a plain pack are of what type, and where its chunks end.

use std::ops::Range;

use bytemuck::{Pod, cast_slice};

use super::chunk::Filter;
use super::words::{Ranks, Word, Words};
use crate::pack::{Pack, SectionTable, sections};
use crate::{CurveValues, ImageFormat, Indices, Mesh, NodeProperty, SceneContent, Target, Topology, UvSet};

/// Bytes of one type. Regions with the same `kind` and `filter` have like numbers, and are filtered together.
#[derive(Clone)]
pub struct Region {
    pub bytes: Range<usize>,
    pub kind: &'static str,
    pub filter: Filter,
}

struct Finder<'a> {
    file: &'a [u8],
    regions: Vec<Region>,
}

fn words(word: Word, columns: usize) -> Filter {
    let columns = u8::try_from(columns).unwrap_or(1).max(1);
    Filter::Words(Words { word, columns, has_repeats: false, ranks: Ranks::None, order: 1 })
}

impl Finder<'_> {
    /// `items` are borrowed from the file.
    fn add<T: Pod>(&mut self, items: &[T], kind: &'static str, filter: Filter) {
        let bytes: &[u8] = cast_slice(items);
        let len = bytes.len() - bytes.len() % filter.element_bytes();
        if len > 0 && self.file.as_ptr_range().contains(&bytes.as_ptr()) {
            let start = bytes.as_ptr().addr() - self.file.as_ptr().addr();
            self.regions.push(Region { bytes: start..start + len, kind, filter });
        }
    }

    fn mesh(&mut self, mesh: &Mesh<'_>) {
        self.add(&mesh.positions, "positions", words(Word::F32, 3));
        self.add(&mesh.normals, "normals", words(Word::I16, 2));
        self.add(&mesh.tangents, "tangents", words(Word::I16, 2));
        self.add(&mesh.colors, "colours", words(Word::U16, 4));
        self.add(&mesh.influences, "influences", words(Word::U16, 8 * mesh.influence_sets()));
        self.add(&mesh.morphs.starts, "morph starts", words(Word::U32, 1));
        self.add(&mesh.morphs.deltas, "morph deltas", words(Word::F32, 4));
        for set in &mesh.uv_sets {
            self.add(set.as_bytes(), "UVs", words(if let UvSet::Float(_) = set { Word::F32 } else { Word::U16 }, 2));
        }
        for (indices, _) in mesh.levels() {
            let word = if let Indices::U16(_) = indices { Word::U16 } else { Word::U32 };
            let triangles = Filter::Triangles { index_bytes: word.byte_len() as u8 };
            let filter = if mesh.topology == Topology::Triangles { triangles } else { words(word, 1) };
            self.add(indices.as_bytes(), "indices", filter);
        }
        if let Some(hierarchy) = mesh.hierarchy() {
            self.add(&hierarchy.clusters, "clusters", words(Word::F32, 16));
        }
    }

    fn bulk(&mut self, content: &SceneContent<'_>) {
        for image in &content.assets.images {
            let filter = match image.layout.format {
                ImageFormat::Bc4 => Filter::Bc4 { channels: 1 },
                ImageFormat::Bc5 => Filter::Bc4 { channels: 2 },
                ImageFormat::Bc7 | ImageFormat::Bc7Srgb => Filter::Bc7,
                ImageFormat::Rgb9e5 => words(Word::U32, 1),
                ImageFormat::Rgba8 | ImageFormat::Rgba8Srgb => words(Word::U16, 2),
                _ => continue,
            };
            self.add(&image.texels, "texels", filter);
        }
        content.assets.meshes.iter().for_each(|mesh| self.mesh(mesh));
        for curve in &content.animations.curves {
            let word = if let CurveValues::Float(_) = curve.values { Word::F32 } else { Word::I16 };
            self.add(curve.values.as_bytes(), "keys", words(word, curve.components));
        }
        self.add(&content.scene.rows, "nodes", words(Word::F32, 26));
    }

    /// A character has thousands of curves and bindings, whose records have one length and count upwards.
    fn animation_tables(&mut self, content: &SceneContent<'_>, table: &SectionTable<'_>) {
        const COUNT_BYTES: usize = 8;
        const CURVE_BYTES: usize = 38;
        const BINDING_BYTES: usize = 12;
        let file = self.file;
        let records = |section| {
            let entry = table.entries.iter().find(|entry| entry.known_type() == Some(section));
            entry.and_then(|entry| file[entry.range()].get(COUNT_BYTES..)).unwrap_or_default()
        };
        self.add(records(sections::CURVES), "curves", words(Word::U16, CURVE_BYTES / 2));
        let has_usual_length =
            |target| matches!(target, Target::Node(_, property) if !matches!(property, NodeProperty::MorphWeight(_)));
        let (clips, mut left) = (content.animations.clips.iter(), records(sections::CLIPS));
        for clip in clips.take_while(|clip| clip.bindings.iter().all(|binding| has_usual_length(binding.target))) {
            let head = COUNT_BYTES + clip.name.len() + size_of::<f32>() + size_of::<bool>() + COUNT_BYTES;
            left = left.get(head..).unwrap_or_default();
            let bindings = left.split_off(..clip.bindings.len() * BINDING_BYTES).unwrap_or_default();
            self.add(bindings, "bindings", words(Word::U32, BINDING_BYTES / 4));
        }
    }
}

/// The regions of a pack, in order and apart.
pub fn regions(pack: &Pack<'_>) -> Vec<Region> {
    let mut finder = Finder { file: pack.table.file, regions: Vec::new() };
    finder.bulk(pack.unverified());
    for entry in pack.table.entries.iter().filter(|entry| entry.known_type() == Some(sections::SUNLESS_TEXELS)) {
        finder.add(&pack.table.file[entry.range()], "texels", words(Word::U32, 1));
    }
    finder.animation_tables(pack.unverified(), &pack.table);
    let (mut regions, mut end) = (finder.regions, 0);
    regions.sort_by_key(|region| region.bytes.start);
    regions.retain(|region| {
        let is_apart = region.bytes.start >= end;
        end = if is_apart { region.bytes.end } else { end };
        is_apart
    });
    regions
}

/// Cuts a pack into chunks. A large section has chunks of its own, and small ones in a row share one.
pub fn chunks(table: &SectionTable<'_>, regions: &[Region]) -> Vec<Range<usize>> {
    const SMALL_SECTION_BYTES: u64 = 16 << 10;
    // Texels and indices are cut finer, to decode on more cores. A kit's meshes repeat vertices from far apart.
    const LONGEST: usize = 8 << 20;
    let longest_in = |section| match section {
        Some(sections::TEXELS) => 2 << 20,
        Some(sections::INDICES) => 3 << 20,
        _ => LONGEST,
    };
    let (mut stretches, mut start) = (Vec::new(), 0);
    for entry in table.entries.iter().filter(|entry| entry.byte_len > SMALL_SECTION_BYTES) {
        // The padding before a section is not worth a chunk.
        if entry.range().start - start > 64 {
            stretches.push((std::mem::replace(&mut start, entry.range().start)..entry.range().start, LONGEST));
        }
        stretches.push((
            std::mem::replace(&mut start, entry.range().end)..entry.range().end,
            longest_in(entry.known_type()),
        ));
    }
    stretches.push((start..table.file.len(), LONGEST));

    let between_elements = |at: usize| {
        let around = regions.get(regions.partition_point(|region| region.bytes.end <= at));
        around.map_or(at, |region| at - at.saturating_sub(region.bytes.start) % region.filter.element_bytes())
    };
    let mut ends = vec![0];
    for (stretch, longest) in stretches {
        let count = stretch.len().div_ceil(longest);
        ends.extend((1..count).map(|part| between_elements(stretch.start + stretch.len() / count * part)));
        ends.push(stretch.end);
    }
    ends.windows(2).map(|pair| pair[0]..pair[1]).filter(|chunk| !chunk.is_empty()).collect()
}
