//! The filtered form of one chunk: its groups, each with its streams, and then the bytes that are in no group.

use std::ops::Range;

use super::streams::{Stream, push_number};
use super::words::{Ranks, Word, Words};
use super::{blocks, triangles};
use crate::pack::payload::Decoded;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Filter {
    /// The bytes stay as they are.
    None,
    Words(Words),
    Triangles {
        index_bytes: u8,
    },
    /// One channel is BC4, and two are BC5.
    Bc4 {
        channels: u8,
    },
    Bc7,
}

/// Runs of bytes that go through one filter together. Each run has a whole number of the filter's elements.
pub struct Group {
    pub filter: Filter,
    pub runs: Vec<Range<usize>>,
}

impl Filter {
    pub fn element_bytes(self) -> usize {
        match self {
            Self::None => 1,
            Self::Words(words) => words.element_bytes(),
            Self::Triangles { index_bytes } => 3 * usize::from(index_bytes),
            Self::Bc4 { channels } => 8 * usize::from(channels),
            Self::Bc7 => 16,
        }
    }

    fn write(self, out: &mut Vec<u8>) {
        match self {
            Self::None => out.push(0),
            Self::Words(Words { word, columns, has_repeats, ranks, order }) => {
                out.extend([1, word as u8, columns, has_repeats.into(), ranks as u8, order]);
            }
            Self::Triangles { index_bytes } => out.extend([2, index_bytes]),
            Self::Bc4 { channels } => out.extend([3, channels]),
            Self::Bc7 => out.push(4),
        }
    }

    fn read(from: &mut Stream<'_>) -> Decoded<Self> {
        let unknown = || Err("a filter is not a known one".into());
        Ok(match from.byte()? {
            0 => Self::None,
            1 => match *from.take(5)? {
                [word @ ..4, columns @ 1..=255, has_repeats @ ..2, ranks @ ..3, order @ ..3] => Self::Words(Words {
                    word: Word::ALL[usize::from(word)],
                    columns,
                    has_repeats: has_repeats == 1,
                    ranks: Ranks::ALL[usize::from(ranks)],
                    order,
                }),
                _ => return unknown(),
            },
            kind @ (2 | 3) => match (kind, from.byte()?) {
                (2, index_bytes @ (2 | 4)) => Self::Triangles { index_bytes },
                (3, channels @ (1 | 2)) => Self::Bc4 { channels },
                _ => return unknown(),
            },
            4 => Self::Bc7,
            _ => return unknown(),
        })
    }
}

impl Group {
    fn counts(&self) -> Vec<usize> {
        self.runs.iter().map(|run| run.len() / self.filter.element_bytes()).collect()
    }

    /// Returns the filter's streams.
    pub fn apply(&self, plain: &[u8]) -> Vec<Vec<u8>> {
        let bytes = gather(plain, &self.runs);
        match self.filter {
            Filter::None => vec![bytes],
            Filter::Words(words) => words.apply(&bytes, &self.counts()),
            Filter::Triangles { index_bytes } => triangles::apply(&bytes, index_bytes.into(), &self.counts()),
            Filter::Bc4 { channels } => blocks::apply_bc4(&bytes, channels.into()),
            Filter::Bc7 => blocks::apply_bc7(&bytes),
        }
    }

    fn undo(&self, from: &mut Stream<'_>, bytes: &mut [u8]) -> Decoded<()> {
        match self.filter {
            Filter::None => from.stream_of(bytes.len()).map(|stored| bytes.copy_from_slice(stored)),
            Filter::Words(words) => words.undo(from, &self.counts(), bytes),
            Filter::Triangles { index_bytes } => triangles::undo(from, index_bytes.into(), &self.counts(), bytes),
            Filter::Bc4 { channels } => blocks::undo_bc4(from, channels.into(), bytes),
            Filter::Bc7 => blocks::undo_bc7(from, bytes),
        }
    }
}

fn gather(plain: &[u8], runs: &[Range<usize>]) -> Vec<u8> {
    runs.iter().map(|run| &plain[run.clone()]).collect::<Vec<_>>().concat()
}

fn scatter(mut bytes: &[u8], runs: &[Range<usize>], plain: &mut [u8]) {
    for run in runs {
        plain[run.clone()].copy_from_slice(&bytes[..run.len()]);
        bytes = &bytes[run.len()..];
    }
}

/// Returns the streams of a chunk, given each group with its own. No two runs may overlap.
pub fn filtered(plain: &[u8], groups: Vec<(Group, Vec<Vec<u8>>)>) -> Vec<Vec<u8>> {
    let (mut filters, mut runs) = (Vec::new(), Vec::new());
    for (index, (group, _)) in groups.iter().enumerate() {
        group.filter.write(&mut filters);
        runs.extend(group.runs.iter().map(|run| (run.clone(), index, group.filter.element_bytes())));
    }
    runs.sort_by_key(|(run, ..)| run.start);
    let (mut list, mut rest, mut end) = (Vec::new(), Vec::new(), 0);
    for (run, group, element_bytes) in runs {
        [run.start - end, group, run.len() / element_bytes]
            .into_iter()
            .for_each(|it| push_number(&mut list, it as u32));
        rest.extend_from_slice(&plain[end..run.start]);
        end = run.end;
    }
    rest.extend_from_slice(&plain[end..]);
    [filters, list, rest].into_iter().chain(groups.into_iter().flat_map(|(_, streams)| streams)).collect()
}

/// Fills `plain` from the streams of a chunk, each of which follows its length.
pub fn unfilter(filtered: &[u8], plain: &mut [u8]) -> Decoded<()> {
    const MAX_GROUPS: usize = 255;
    let mut from = Stream(filtered);
    let (mut filters, mut list, mut rest) = (from.stream()?, from.stream()?, from.stream()?);
    let mut groups = Vec::new();
    while !filters.0.is_empty() && groups.len() < MAX_GROUPS {
        groups.push(Group { filter: Filter::read(&mut filters)?, runs: Vec::new() });
    }
    let mut end = 0;
    while !list.0.is_empty() {
        let (gap, group, count) = (rest.take(list.number()? as usize)?, list.number()?, list.number()?);
        let group = groups.get_mut(group as usize).ok_or("a run has no filter")?;
        let start = end + gap.len();
        let len = (count as usize).saturating_mul(group.filter.element_bytes());
        if count == 0 || start.saturating_add(len) > plain.len() {
            return Err("a run is empty, or passes the end of its chunk".into());
        }
        plain[end..start].copy_from_slice(gap);
        end = start + len;
        group.runs.push(start..end);
    }
    let last_gap = rest.take(plain.len() - end)?;
    plain[end..].copy_from_slice(last_gap);
    for group in &groups {
        if let [only] = &group.runs[..] {
            group.undo(&mut from, &mut plain[only.clone()])?;
        } else {
            let mut bytes = vec![0; group.runs.iter().map(Range::len).sum()];
            group.undo(&mut from, &mut bytes)?;
            scatter(&bytes, &group.runs, plain);
        }
    }
    if [from, filters, rest].iter().all(|left| left.0.is_empty()) { Ok(()) } else { Err("bytes are left over".into()) }
}
