//! The filter for records of numbers, such as vertices and keys. It has three steps, of which the first two can be left out.
//!
//! 1. A record that is the same as a recent one becomes its distance from that one.
//! 2. Each number becomes its rank among the different ones in its column. Numbers on a grid, as after Draco or rounding,
//!    then differ by small whole steps, whatever the grid is.
//! 3. Each number becomes its difference from a prediction, and each byte of each column goes to a stream of its own.

use std::collections::HashMap;

use super::streams::{Stream, unzigzag, zigzag};
use crate::pack::payload::Decoded;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Word {
    U16,
    I16,
    U32,
    F32,
}

impl Word {
    pub const ALL: [Self; 4] = [Self::U16, Self::I16, Self::U32, Self::F32];

    pub fn byte_len(self) -> usize {
        if matches!(self, Self::U16 | Self::I16) { 2 } else { 4 }
    }

    /// An unsigned number that is in the same order as the words are.
    #[inline]
    fn key(self, bytes: &[u8]) -> u32 {
        let short = || u32::from(u16::from_le_bytes([bytes[0], bytes[1]]));
        let long = || u32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]);
        match self {
            Self::U16 => short(),
            Self::I16 => short() ^ 0x8000,
            Self::U32 => long(),
            Self::F32 if long() >> 31 == 0 => long() | 1 << 31,
            Self::F32 => !long(),
        }
    }

    #[inline]
    fn store(self, key: u32, bytes: &mut [u8]) {
        match self {
            Self::U16 => bytes[..2].copy_from_slice(&(key as u16).to_le_bytes()),
            Self::I16 => bytes[..2].copy_from_slice(&(key as u16 ^ 0x8000).to_le_bytes()),
            Self::U32 => bytes[..4].copy_from_slice(&key.to_le_bytes()),
            Self::F32 => bytes[..4].copy_from_slice(&(if key >> 31 == 0 { !key } else { key ^ 1 << 31 }).to_le_bytes()),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ranks {
    None,
    InGroup,
    InRun,
}

impl Ranks {
    pub const ALL: [Self; 3] = [Self::None, Self::InGroup, Self::InRun];
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Words {
    pub word: Word,
    pub columns: u8,
    pub has_repeats: bool,
    pub ranks: Ranks,
    /// How many times differences are taken: 0, 1 or 2.
    pub order: u8,
}

impl Words {
    pub fn element_bytes(self) -> usize {
        self.word.byte_len() * usize::from(self.columns)
    }

    /// How many records that are no repeats each table of ranks serves. `counts` has the records of each run.
    fn parts(self, counts: &[usize], mut repeats: &[u8]) -> Vec<usize> {
        let novel = |&count: &usize| match repeats.split_off(..count) {
            Some(own) => own.iter().filter(|distance| **distance == 0).count(),
            None => count,
        };
        let of_runs = counts.iter().map(novel);
        if self.ranks == Ranks::InRun { of_runs.collect() } else { vec![of_runs.sum()] }
    }

    pub fn apply(self, bytes: &[u8], counts: &[usize]) -> Vec<Vec<u8>> {
        let (records, width) = (bytes.chunks_exact(self.element_bytes()), self.word.byte_len());
        let repeats = if self.has_repeats { distances(records.clone()) } else { Vec::new() };
        let is_novel = |(index, _): &(usize, &[u8])| repeats.get(*index).is_none_or(|distance| *distance == 0);
        let novel: Vec<&[u8]> = records.enumerate().filter(is_novel).map(|(_, record)| record).collect();
        let (parts, mut tables, mut residuals) = (self.parts(counts, &repeats), Vec::new(), Vec::new());
        for column in 0..usize::from(self.columns) {
            let mut keys: Vec<u32> = novel.iter().map(|record| self.word.key(&record[column * width..])).collect();
            let mut left = &mut keys[..];
            for &len in parts.iter().filter(|_| self.ranks != Ranks::None) {
                rank(left.split_off_mut(..len).unwrap_or_default(), &mut tables);
            }
            for _ in 0..self.order {
                keys.iter_mut().fold(0, |before, key| std::mem::replace(key, key.wrapping_sub(before)));
            }
            keys.iter_mut().for_each(|key| *key = zigzag(*key, 8 * width as u32));
            residuals.extend(planes(&keys, width));
        }
        std::iter::once(repeats).chain(planes(&tables, 4)).chain(residuals).collect()
    }

    pub fn undo(self, from: &mut Stream<'_>, counts: &[usize], bytes: &mut [u8]) -> Decoded<()> {
        let (element, width) = (self.element_bytes(), self.word.byte_len());
        let repeats = from.stream_of(if self.has_repeats { bytes.len() / element } else { 0 })?;
        let parts = self.parts(counts, repeats);
        let (tables, novel_count) = (join_planes(from, 4)?, parts.iter().sum::<usize>());
        let (mut tables, mask) = (&tables[..], u32::MAX >> (32 - 8 * width));
        // The novel records are decoded at the end of `bytes`, from where they move forward to their places.
        let first_novel = bytes.len() - novel_count * element;
        for column in 0..usize::from(self.columns) {
            let mut keys = join_planes(from, width)?;
            if keys.len() != novel_count {
                return Err("a column has the wrong length".into());
            }
            keys.iter_mut().for_each(|key| *key = unzigzag(*key));
            (0..self.order).for_each(|_| add_up(&mut keys));
            let mut left = &mut keys[..];
            for &len in parts.iter().filter(|_| self.ranks != Ranks::None) {
                let count = tables.split_off_first().ok_or("a table of ranks is missing")?;
                let mut table = tables.split_off(..*count as usize).ok_or("a table of ranks ends early")?.to_vec();
                add_up(&mut table);
                for key in left.split_off_mut(..len).unwrap_or_default() {
                    *key = *table.get((*key & mask) as usize).ok_or("a rank is outside its table")?;
                }
            }
            for (record, key) in bytes[first_novel..].chunks_exact_mut(element).zip(keys) {
                self.word.store(key, &mut record[column * width..]);
            }
        }
        if !tables.is_empty() {
            return Err("tables of ranks are left over".into());
        }
        let mut next_novel = first_novel;
        for (index, &distance) in repeats.iter().enumerate() {
            let repeated = index.checked_sub(distance.into()).ok_or("a record repeats one before the first")?;
            let source = if distance == 0 { next_novel } else { repeated * element };
            next_novel += usize::from(distance == 0) * element;
            bytes.copy_within(source..source + element, index * element);
        }
        Ok(())
    }
}

/// For each record, how far back the last one with the same bytes is, or 0 if that does not fit a byte.
fn distances<'a>(records: impl Iterator<Item = &'a [u8]>) -> Vec<u8> {
    /// Forgetting old records keeps the table in the processor's cache.
    const MOST_KEPT: usize = 4096;
    let mut last_seen = HashMap::new();
    let distance = |(index, record): (usize, &'a [u8])| {
        if last_seen.len() > MOST_KEPT {
            last_seen.retain(|_, seen| index - *seen <= u8::MAX.into());
        }
        last_seen.insert(record, index).and_then(|seen| u8::try_from(index - seen).ok()).unwrap_or(0)
    };
    records.enumerate().map(distance).collect()
}

/// Replaces each key by its rank. Appends the number of different keys to `tables`, and then the steps between them.
fn rank(keys: &mut [u32], tables: &mut Vec<u32>) {
    let mut sorted: Vec<u64> = keys.iter().zip(0..).map(|(&key, index)| u64::from(key) << 32 | index).collect();
    sorted.sort_unstable();
    let (count_at, mut before) = (tables.len(), 0);
    tables.push(0);
    for (rank, equal) in (0..).zip(sorted.chunk_by(|a, b| a >> 32 == b >> 32)) {
        let key = (equal[0] >> 32) as u32;
        tables.push(key - std::mem::replace(&mut before, key));
        tables[count_at] += 1;
        equal.iter().for_each(|entry| keys[*entry as u32 as usize] = rank);
    }
}

fn add_up(numbers: &mut [u32]) {
    let mut sum = 0_u32;
    for number in numbers {
        sum = sum.wrapping_add(*number);
        *number = sum;
    }
}

/// The lowest byte of each number, then the next of each, and so on.
fn planes(numbers: &[u32], width: usize) -> impl Iterator<Item = Vec<u8>> {
    (0..width).map(|byte| numbers.iter().map(|number| (number >> (8 * byte)) as u8).collect())
}

fn join_planes(from: &mut Stream<'_>, width: usize) -> Decoded<Vec<u32>> {
    let mut numbers: Vec<u32> = from.stream()?.0.iter().map(|&byte| byte.into()).collect();
    for byte in 1..width {
        let plane = from.stream_of(numbers.len())?;
        numbers.iter_mut().zip(plane).for_each(|(number, &part)| *number |= u32::from(part) << (8 * byte));
    }
    Ok(numbers)
}
