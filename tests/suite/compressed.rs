//! Reading sound and damaged compressed packs.

use std::io::Cursor;

use end_to_end::everything::everything;
use end_to_end::shapes::pack_bytes;
use end_to_end::tamper;
use firepack::*;

fn compressed(content: &SceneContent<'_>, effort: Effort) -> Vec<u8> {
    let plain = PackFile::from_bytes(&pack_bytes(content)).unwrap();
    compress(&plain.open().unwrap(), effort, Cursor::new(Vec::new())).unwrap().into_inner()
}

fn read(bytes: &[u8]) -> Result<(), ReadError> {
    PackFile::from_bytes(bytes).unwrap().open()?.verify().map(drop)
}

#[test]
fn any_content_comes_back_byte_for_byte() {
    // One image spans several chunks, and is so plain that they must be filled up.
    let (mut large, layout) = (everything(), ImageLayout::new(2048, 1500, ImageFormat::Rgba8));
    large.assets.add_image(Image::new("", layout, vec![7; layout.byte_len()]));
    large.custom_sections.push(CustomSection::new(*b"game", vec![1, 2, 3]));
    for (content, effort) in
        [(SceneContent::default(), Effort::Quick), (everything(), Effort::Thorough), (large, Effort::Quick)]
    {
        let file = PackFile::from_bytes(&compressed(&content, effort)).unwrap();
        assert!(file.plain_bytes().unwrap() == pack_bytes(&content));
        assert!(*file.open().unwrap().verify().unwrap() == content);
        assert!(matches!(Pack::open(file.bytes()), Err(ReadError::Compressed)));
    }
}

#[test]
fn every_changed_byte_and_every_truncation_is_found() {
    let pack = compressed(&everything(), Effort::Quick);
    for at in 0..pack.len() {
        let mut damaged = pack.clone();
        damaged[at] ^= 1 << (at % 8);
        assert!(read(&damaged).is_err() && read(&pack[..at]).is_err(), "byte {at}");
    }
}

#[test]
fn a_chunk_that_claims_a_huge_size_is_refused_by_its_claim() {
    let pack = compressed(&everything(), Effort::Quick);
    let chunk = tamper::entries(&pack).remove(0).bytes;
    for (field, claim) in [(0, u32::MAX), (0, chunk.len() as u32 * 1024 + 1), (4, u32::MAX)] {
        let mut boastful = pack.clone();
        boastful[chunk.start + field..][..4].copy_from_slice(&claim.to_le_bytes());
        tamper::reseal(&mut boastful);
        let message = read(&boastful).unwrap_err().to_string();
        assert!(message.contains(&format!("claims to hold {claim} bytes")), "{message}");
    }
}

#[test]
fn bad_chunks_under_good_checksums_never_pass_for_other_content() {
    let (pack, plain, mut random) =
        (compressed(&everything(), Effort::Quick), pack_bytes(&everything()), fastrand::Rng::with_seed(5));
    for _ in 0..3000 {
        let file = PackFile::from_bytes(&tamper::corrupted(&pack, &mut random)).unwrap();
        assert!(file.open().and_then(Pack::verify).is_err() || file.plain_bytes().unwrap() == plain);
    }
}

#[test]
fn an_engine_can_supply_shared_images_itself() {
    let (mut content, mut writer) = (everything(), PackWriter::new(Cursor::new(Vec::new())).unwrap());
    let images = std::mem::take(&mut content.assets.images);
    assert!(writer.add_shared_image(&images[0], "/etc").is_err());
    images.iter().for_each(|image| drop(writer.add_shared_image(image, "../shared").unwrap()));
    let file = PackFile::from_bytes(&writer.finish(&content).unwrap().into_inner()).unwrap();
    assert!(file.open().unwrap().verify().unwrap_err().to_string().contains("has not been supplied"));
    let mut pack = file.open().unwrap();
    assert!(images.iter().all(|image| pack.supply(image)));
    assert!(*pack.verify().unwrap() == everything());
}
