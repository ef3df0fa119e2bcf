//! Writing packs, and reading sound and damaged ones.

use end_to_end::everything::everything;
use end_to_end::shapes::{add_shown, pack_bytes, placed};
use end_to_end::tamper;
use firepack::*;

fn read(bytes: &[u8]) -> Result<(), ReadError> {
    Pack::open(PackFile::from_bytes(bytes).unwrap().bytes())?.verify().map(drop)
}

#[track_caller]
pub fn assert_reads_as(bytes: &[u8], content: &SceneContent<'_>) {
    let file = PackFile::from_bytes(bytes).unwrap();
    assert_eq!(&*Pack::open(file.bytes()).unwrap().verify().unwrap(), content);
}

#[test]
fn content_survives_writing_and_reading() {
    let mut random = fastrand::Rng::with_seed(3);
    for mut content in [SceneContent::default(), everything()] {
        for _ in 0..40 {
            assert_reads_as(&pack_bytes(&content), &content);
            // Odd counts leave every stream at every alignment.
            let positions: Vec<_> = (0..random.usize(1..20)).map(|_| [(); 3].map(|()| random.f32() - 0.5)).collect();
            let indices = (0..3 * random.usize(1..6)).map(|_| random.u32(..positions.len() as u32)).collect();
            let name: String = (0..random.usize(..9)).map(|_| random.char(..)).collect();
            add_shown(
                &mut content,
                Mesh::new(name, positions, indices),
                Material::new(""),
                placed([random.f32(); 3], [1.0; 3]),
            );
        }
    }
}

#[test]
fn reading_copies_no_bulk_data() {
    let file = PackFile::from_bytes(&pack_bytes(&everything())).unwrap();
    let content = Pack::open(file.bytes()).unwrap().verify().unwrap();
    let (assets, curve) = (&content.assets, &content.animations.curves[0]);
    let starts = [
        assets.images[0].texels.as_ptr(),
        assets.meshes[0].positions.as_ptr().cast(),
        assets.meshes[0].indices.as_bytes().as_ptr(),
        curve.values.as_bytes().as_ptr(),
        content.scene.node(NodeId(0)).unwrap().name.as_ptr(),
    ];
    assert!(starts.iter().all(|start| file.bytes().as_ptr_range().contains(start)));
}

#[test]
fn every_changed_byte_is_found_and_its_section_named() {
    let pack = pack_bytes(&everything());
    let entries = tamper::entries(&pack);
    for at in 0..pack.len() {
        let mut damaged = pack.clone();
        damaged[at] ^= 1 << (at % 8);
        let message = read(&damaged).expect_err("a changed byte went unnoticed").to_string();
        // Padding counts with the section before it.
        let place = match entries.iter().rfind(|entry| entry.bytes.start <= at) {
            None => "header",
            Some(_) if at >= entries[0].at => "section table",
            Some(entry) => &entry.tag,
        };
        assert!(message.contains(place), "byte {at} of {place}: {message}");
    }
}

#[test]
fn every_truncation_and_any_tail_is_refused() {
    let pack = pack_bytes(&everything());
    assert!((0..pack.len()).all(|len| matches!(read(&pack[..len]), Err(ReadError::Truncated { .. }))));
    assert!(read(&[&pack[..], &[0]].concat()).unwrap_err().to_string().contains("follow the end"));
    assert!(matches!(read(b"version https://git-lfs.github.com/spec/v1\n"), Err(ReadError::LfsPointer)));
}

#[test]
fn what_later_releases_add_is_skipped_or_refused_with_advice() {
    let (content, advice) = (everything(), "update this program");
    let pack = pack_bytes(&content);
    for (section, name) in [((b"WIND", 0, 1), "WIND"), ((b"MESH", 0, 2), "MESH"), ((b"VERT", 1, 1), "VERT[1]")] {
        assert_reads_as(&tamper::with_section(&pack, section, false), &content);
        let message = read(&tamper::with_section(&pack, section, true)).unwrap_err().to_string();
        assert!(message.contains(name) && message.contains(advice), "{message}");
    }
    let mut later = pack;
    later[8] = 2;
    tamper::reseal(&mut later);
    let message = read(&later).unwrap_err().to_string();
    assert!(message.contains("format version 2") && message.contains(advice), "{message}");
}

#[test]
fn even_sections_that_are_skipped_keep_the_rules() {
    let pack = tamper::with_section(&pack_bytes(&everything()), (b"game", 0, 1), false);
    for (tag, cause) in [(b"game", "more than one"), (b"MESH", "more than one"), (b"g\x1b[J", "four letters or digits")]
    {
        let message = read(&tamper::with_section(&pack, (tag, 0, 1), false)).unwrap_err().to_string();
        assert!(message.contains(cause) && !message.contains('\x1b'), "{message}");
    }
    let mut damaged = pack.clone();
    damaged[tamper::entries(&pack).last().unwrap().bytes.start] ^= 1;
    assert!(read(&damaged).unwrap_err().to_string().starts_with("section game: its checksum"));
}

#[test]
fn bad_contents_under_good_checksums_never_panic() {
    let (pack, mut random) = (pack_bytes(&everything()), fastrand::Rng::with_seed(4));
    let refused = (0..20_000).filter(|_| read(&tamper::corrupted(&pack, &mut random)).is_err()).count();
    assert!((5_000..19_000).contains(&refused), "{refused}");
}

#[test]
fn a_writer_whose_destination_failed_once_finishes_no_pack() {
    let mut room = [0; 100_000];
    let mut writer = PackWriter::new(std::io::Cursor::new(&mut room[..])).unwrap();
    let layout = ImageLayout::new(256, 256, ImageFormat::Rgba8);
    assert!(matches!(writer.add_image(&Image::new("", layout, vec![0; 1 << 18])), Err(WriteError::Io(_))));
    assert!(writer.finish(&SceneContent::default()).unwrap_err().to_string().contains("an earlier write"));
}

#[test]
fn invalid_content_is_not_written() {
    let folder = tempfile::tempdir().unwrap();
    let (path, mut content) = (folder.path().join("a.pack"), everything());
    write_file(&content, &path).unwrap();
    content.assets.render_objects[0].mesh = MeshId(9);
    assert!(matches!(write_file(&content, &path), Err(WriteError::Invalid(_))));
    assert_reads_as(&std::fs::read(&path).unwrap(), &everything());
}
