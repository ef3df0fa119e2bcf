//! The input is a chunk's plain length and its filtered bytes. They are stored in a Zstandard frame without compression, so
//! that every change that the fuzzer makes reaches the filters.

#![no_main]

use firepack::PackFile;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    const LONGEST_BLOCK: usize = 128 << 10;
    let Some((plain_len, filtered)) = input.split_first_chunk::<4>().filter(|(_, rest)| rest.len() <= LONGEST_BLOCK)
    else {
        return;
    };
    let filtered_len = (filtered.len() as u32).to_le_bytes();
    // The frame is one segment with a length of four bytes, and its one block is raw and the last.
    let block_header = ((filtered.len() as u32) << 3 | 1).to_le_bytes();
    let frame = [&[0x28, 0xb5, 0x2f, 0xfd, 0xa0], &filtered_len[..], &block_header[..3], filtered].concat();
    let file = PackFile::from_bytes(&pack_of(&[plain_len, &filtered_len[..], &frame].concat())).unwrap();
    if let Ok(plain) = file.plain_bytes() {
        assert_eq!(plain.len(), u32::from_le_bytes(*plain_len) as usize);
    }
});

fn pack_of(chunk: &[u8]) -> Vec<u8> {
    let table_at = 64 + chunk.len().next_multiple_of(64);
    let mut file = b"\x89FPK\r\n\x1a\n\x01\0\0\0\x01\0\0\0".to_vec();
    file.extend([table_at as u64 + 40, table_at as u64, 0, 0, 0, 0].map(u64::to_le_bytes).as_flattened());
    file.extend(chunk);
    file.resize(table_at, 0);
    file.extend(b"ZSTD\0\0\0\0\x01\0\x01\0\0\0\0\0");
    file.extend([64, chunk.len() as u64, 0].map(u64::to_le_bytes).as_flattened());
    fire_fuzz::repair_checksums(&mut file);
    file
}
