//! From a plain pack to a compressed one.

use std::io::{self, BufWriter, Seek, Write};
use std::ops::Range;

use rayon::prelude::*;

use super::chunk::{self, Filter, Group};
use super::regions::{self, Region};
use super::streams::push_number;
use super::words::{Ranks, Words};
use super::{CHUNK_HEADER_BYTES, MAX_RATIO, max_filtered_bytes};
use crate::pack::container::ContainerWriter;
use crate::pack::payload::Payload;
use crate::pack::{Pack, sections};

/// How long [`compress`] searches. It makes little difference to the time that decoding takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Effort {
    /// Tens of megabytes a second on each core.
    Quick,
    /// A few megabytes a second, for a few percent less.
    Thorough,
}

/// Writes a compressed pack that decodes to exactly the bytes of `pack`, and gives the destination back.
///
/// With one version of this crate, the same pack and effort give the same bytes, whatever the number of threads.
pub fn compress<W: Write + Seek>(pack: &Pack<'_>, effort: Effort, out: W) -> io::Result<W> {
    let level = if effort == Effort::Quick { 9 } else { 19 };
    let regions = regions::regions(pack);
    let (mut container, mut index) = (ContainerWriter::new(BufWriter::new(out))?, 0);
    // Only a few chunks for each thread are in memory at a time.
    for some in regions::chunks(&pack.table, &regions).chunks(rayon::current_num_threads() * 8) {
        let compress =
            |range: &Range<usize>| compress_chunk(&pack.table.file[range.clone()], groups(&regions, range), level);
        for bytes in some.par_iter().with_max_len(1).map(compress).collect::<io::Result<Vec<_>>>()? {
            container.add(&Payload::array(sections::CHUNKS, index, &bytes))?;
            index += 1;
        }
    }
    container.finish()?.into_inner().map_err(io::IntoInnerError::into_error)
}

/// The parts of the regions that lie in a chunk, counted from its start.
fn groups(regions: &[Region], chunk: &Range<usize>) -> Vec<Group> {
    /// Only curves of many different widths could make more.
    const MAX_GROUPS: usize = 32;
    let first = regions.partition_point(|region| region.bytes.end <= chunk.start);
    let mut groups: Vec<(&str, Group)> = Vec::new();
    for Region { bytes, kind, filter } in regions[first..].iter().take_while(|region| region.bytes.start < chunk.end) {
        let run = bytes.start.max(chunk.start) - chunk.start..bytes.end.min(chunk.end) - chunk.start;
        match groups.iter().position(|(other, group)| (other, &group.filter) == (kind, filter)) {
            Some(known) => groups[known].1.runs.push(run),
            None if groups.len() < MAX_GROUPS => groups.push((kind, Group { filter: *filter, runs: vec![run] })),
            None => {}
        }
    }
    groups.into_iter().map(|(_, group)| group).collect()
}

/// A group with the best of the filters tried so far.
struct Search<'a> {
    plain: &'a [u8],
    best: Group,
    streams: Vec<Vec<u8>>,
    size: usize,
}

impl Search<'_> {
    /// A quick compression is the measure, since what a filter gains depends on what repeats.
    fn consider(&mut self, filter: Filter) -> io::Result<()> {
        let before = std::mem::replace(&mut self.best.filter, filter);
        let streams = self.best.apply(self.plain);
        let size = frame(&streams, 3)?.len();
        if size < self.size {
            (self.streams, self.size) = (streams, size);
        } else {
            self.best.filter = before;
        }
        Ok(())
    }

    fn vary(&mut self, change: impl Fn(Words) -> Words) -> io::Result<()> {
        if let Filter::Words(words) = self.best.filter { self.consider(Filter::Words(change(words))) } else { Ok(()) }
    }
}

fn with_best_filter(plain: &[u8], group: Group) -> io::Result<(Group, Vec<Vec<u8>>)> {
    let (first, has_several_runs) = (group.filter, group.runs.len() > 1);
    let mut search = Search { plain, best: group, streams: Vec::new(), size: usize::MAX };
    search.consider(first)?;
    search.vary(|words| Words { has_repeats: true, ..words })?;
    search.vary(|words| Words { ranks: Ranks::InGroup, ..words })?;
    if has_several_runs {
        search.vary(|words| Words { ranks: Ranks::InRun, ..words })?;
    }
    search.vary(|words| Words { order: 2, ..words })?;
    search.consider(Filter::None)?;
    Ok((search.best, search.streams))
}

fn compress_chunk(plain: &[u8], groups: Vec<Group>, level: i32) -> io::Result<Vec<u8>> {
    let groups = groups.into_par_iter().map(|group| with_best_filter(plain, group)).collect::<io::Result<_>>()?;
    let mut streams = chunk::filtered(plain, groups);
    if joined_len(&streams) > max_filtered_bytes(plain.len()) {
        streams = chunk::filtered(plain, Vec::new());
    }
    let header: [u8; CHUNK_HEADER_BYTES] = bytemuck::cast([plain.len() as u32, joined_len(&streams) as u32]);
    let mut bytes = [&header[..], &frame(&streams, level)?].concat();
    // What compresses further than readers allow is filled up with a frame that Zstandard skips.
    if let Some(lacking @ 1..) = plain.len().div_ceil(MAX_RATIO).checked_sub(bytes.len()) {
        const SKIPPABLE_FRAME: u32 = 0x184d_2a50;
        bytes.extend([SKIPPABLE_FRAME, lacking as u32].map(u32::to_le_bytes).as_flattened());
        bytes.resize(bytes.len() + lacking, 0);
    }
    Ok(bytes)
}

fn length_of(stream: &[u8]) -> Vec<u8> {
    let mut length = Vec::new();
    push_number(&mut length, stream.len() as u32);
    length
}

fn joined_len(streams: &[Vec<u8>]) -> usize {
    streams.iter().map(|stream| length_of(stream).len() + stream.len()).sum()
}

/// Compresses the streams end to end, each after its length.
pub(super) fn frame(streams: &[Vec<u8>], level: i32) -> io::Result<Vec<u8>> {
    /// A block of its own gives a stream its own Huffman codes, which a shorter one does not repay.
    const OWN_BLOCK_BYTES: usize = 1000;
    let mut encoder = zstd::Encoder::new(Vec::new(), level)?;
    encoder.set_pledged_src_size(Some(joined_len(streams) as u64))?;
    encoder.window_log(joined_len(streams).next_power_of_two().ilog2().max(10))?;
    for stream in streams {
        encoder.write_all(&length_of(stream))?;
        encoder.write_all(stream)?;
        if stream.len() >= OWN_BLOCK_BYTES {
            encoder.flush()?;
        }
    }
    encoder.finish()
}
