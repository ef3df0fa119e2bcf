//! Changing a pack's bytes by the specification, without firepack.

use std::ops::Range;

use twox_hash::XxHash3_64;

const ENTRY_BYTES: usize = 40;

fn number(bytes: &[u8], at: usize) -> usize {
    u64::from_le_bytes(bytes[at..at + 8].try_into().unwrap()) as usize
}

fn put_checksum(bytes: &mut [u8], of: Range<usize>, at: usize) {
    let checksum = XxHash3_64::oneshot(&bytes[of]);
    bytes[at..at + 8].copy_from_slice(&checksum.to_le_bytes());
}

pub struct Entry {
    pub tag: String,
    /// Where the entry itself lies.
    pub at: usize,
    pub bytes: Range<usize>,
}

pub fn entries(pack: &[u8]) -> Vec<Entry> {
    let entry = |at: usize| {
        let (offset, len) = (number(pack, at + 16), number(pack, at + 24));
        Entry { tag: String::from_utf8_lossy(&pack[at..at + 4]).into_owned(), at, bytes: offset..offset + len }
    };
    (number(pack, 24)..pack.len()).step_by(ENTRY_BYTES).map(entry).collect()
}

/// Makes every checksum match whatever the pack now holds.
pub fn reseal(pack: &mut [u8]) {
    for entry in entries(pack) {
        put_checksum(pack, entry.bytes, entry.at + 32);
    }
    put_checksum(pack, number(pack, 24)..pack.len(), 32);
    put_checksum(pack, 0..56, 56);
}

/// With one more section, as a later release might write it.
pub fn with_section(pack: &[u8], (tag, index, version): (&[u8; 4], u32, u16), required: bool) -> Vec<u8> {
    let (front, table) = pack.split_at(number(pack, 24));
    let place = [front.len() as u64, 64, 0].map(u64::to_le_bytes).concat();
    let entry =
        [&tag[..], &index.to_le_bytes(), &version.to_le_bytes(), &u16::from(required).to_le_bytes(), &[0; 4], &place]
            .concat();
    let mut longer = [front, &[7; 64], table, &entry].concat();
    let (count, len) = ((table.len() / ENTRY_BYTES + 1) as u32, longer.len() as u64);
    longer[12..32].copy_from_slice(
        &[&count.to_le_bytes()[..], &len.to_le_bytes(), &(front.len() as u64 + 64).to_le_bytes()].concat(),
    );
    reseal(&mut longer);
    longer
}

/// With `bytes` in the section called `tag`, which moves to the end.
pub fn with_bytes(pack: &[u8], tag: &str, bytes: &[u8]) -> Vec<u8> {
    let (mut changed, mut moved, mut table) = (pack[..number(pack, 24)].to_vec(), Vec::new(), Vec::new());
    for entry in entries(pack) {
        if entry.tag == tag {
            changed[entry.bytes].fill(0);
            let place = [changed.len() as u64, bytes.len() as u64, 0].map(u64::to_le_bytes).concat();
            moved = [&pack[entry.at..][..16], &place].concat();
        } else {
            table.extend_from_slice(&pack[entry.at..][..ENTRY_BYTES]);
        }
    }
    changed.extend(bytes);
    let table_start = changed.len().next_multiple_of(64);
    changed.resize(table_start, 0);
    changed.extend(table.into_iter().chain(moved));
    let sizes = [changed.len() as u64, table_start as u64].map(u64::to_le_bytes).concat();
    changed[16..32].copy_from_slice(&sizes);
    reseal(&mut changed);
    changed
}

/// With a few bytes of its sections changed, often to the values that break things, and checksums to match.
pub fn corrupted(pack: &[u8], random: &mut fastrand::Rng) -> Vec<u8> {
    let (mut changed, entries) = (pack.to_vec(), entries(pack));
    for _ in 0..random.usize(1..=3) {
        let bytes = entries[random.usize(..entries.len())].bytes.clone();
        let at = random.usize(bytes.clone());
        let words = [
            [0; 4],
            [255; 4],
            1_u32.to_le_bytes(),
            f32::MAX.to_le_bytes(),
            f32::NAN.to_le_bytes(),
            (-1_f32).to_le_bytes(),
        ];
        match random.u8(..3) {
            0 => changed[at] = random.u8(..),
            1 => changed[at] = changed[at].wrapping_add(1),
            _ => changed[at..bytes.end]
                .iter_mut()
                .zip(words[random.usize(..words.len())])
                .for_each(|(to, from)| *to = from),
        }
    }
    reseal(&mut changed);
    changed
}
