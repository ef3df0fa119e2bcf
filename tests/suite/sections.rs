//! An engine's own sections, and reading a pack one section at a time.

use end_to_end::everything::everything;
use end_to_end::shapes::pack_bytes;
use end_to_end::tamper;
use firepack::*;

use crate::pack_bytes::assert_reads_as;

fn with_custom_sections() -> SceneContent<'static> {
    let mut content = everything();
    let mut second = CustomSection::new(*b"navm", vec![4, 5]);
    (second.index, second.version) = (7, 3);
    content.custom_sections = vec![CustomSection::new(*b"navm", vec![1, 2, 3]), second];
    content
}

#[test]
fn custom_sections_survive_writing_and_reading_and_are_optional() {
    let (content, pack) = (with_custom_sections(), pack_bytes(&with_custom_sections()));
    assert_reads_as(&pack, &content);

    let file = PackFile::from_bytes(&pack).unwrap();
    let sections = Pack::open(file.bytes()).unwrap().sections();
    let optional = sections.iter().filter(|section| !section.required);
    let found: Vec<_> =
        optional.map(|it| (&*it.name, it.tag, it.index, it.version, it.offset % 64, it.byte_len)).collect();
    assert_eq!(found, [("navm", *b"navm", 0, 1, 0, 3), ("navm[7]", *b"navm", 7, 3, 0, 2)]);
}

#[test]
fn a_custom_section_that_another_writer_added_is_read() {
    let pack = pack_bytes(&everything());
    let mut content = everything();
    content.custom_sections.push(CustomSection::new(*b"game", vec![7; 64]));
    assert_reads_as(&tamper::with_section(&pack, (b"game", 0, 1), false), &content);

    let required = PackFile::from_bytes(&tamper::with_section(&pack, (b"game", 0, 1), true)).unwrap();
    assert!(matches!(Pack::open(required.bytes()), Err(ReadError::UnknownSection { .. })));
}

#[test]
fn reserved_tags_and_repeats_are_not_written() {
    let cases = [
        (b"MESH", FaultKind::Value),
        (b"9abc", FaultKind::Value),
        (b"a b\0", FaultKind::Value),
        (b"navm", FaultKind::Order),
    ];
    for (tag, kind) in cases {
        let mut content = with_custom_sections();
        content.custom_sections.push(CustomSection::new(*tag, vec![1]));
        let written = PackWriter::new(std::io::Cursor::new(Vec::new())).unwrap().finish(&content);
        let Err(WriteError::Invalid(faults)) = written else { panic!("{tag:?} was written") };
        assert!(faults[0].kind == kind && faults[0].place.starts_with("custom section 2"), "{faults:?}");
    }
}

#[test]
fn one_section_is_read_whatever_the_others_hold() {
    let mut pack = tamper::with_section(&pack_bytes(&with_custom_sections()), (b"WIND", 0, 1), true);
    let vertices = tamper::entries(&pack).into_iter().find(|entry| entry.tag == "VERT").unwrap();
    pack[vertices.bytes.start] ^= 1;
    let file = PackFile::from_bytes(&pack).unwrap();
    let table = SectionTable::open(file.bytes()).unwrap();

    assert_eq!(table.read(*b"navm", 7, 3).unwrap(), [4, 5]);
    assert_eq!(table.read(*b"TEXL", 2, 1).unwrap(), &*everything().assets.images[2].texels);
    assert_eq!(table.read(*b"navm", 7, 1).unwrap(), [0_u8; 0]);
    let Err(ReadError::Invalid(faults)) = table.read(*b"VERT", 0, 1) else { panic!("the damage went unnoticed") };
    assert_eq!((faults[0].kind, &*faults[0].place), (FaultKind::Damaged, "section VERT"));
}

#[test]
fn opening_touches_no_bulk_data() {
    let mut pack = pack_bytes(&with_custom_sections());
    let bulk = ["TEXL", "VERT", "INDX", "JNTS", "KTIM", "KVAL", "NODE", "NOBJ", "NWGT", "navm"];
    let entries: Vec<_> = tamper::entries(&pack).into_iter().filter(|entry| bulk.contains(&&*entry.tag)).collect();
    entries.iter().for_each(|entry| pack[entry.bytes.start] ^= 1);
    let file = PackFile::from_bytes(&pack).unwrap();
    let Err(ReadError::Invalid(faults)) = Pack::open(file.bytes()).unwrap().verify() else { panic!("it verified") };
    assert_eq!(faults.len(), entries.len());
}

#[test]
fn a_code_that_version_1_lacks_is_malformed() {
    let mut pack = pack_bytes(&everything());
    let images = tamper::entries(&pack).into_iter().find(|entry| entry.tag == "IMGS").unwrap();
    // The list's count, the name "rgba8" with its length, and three sizes come before the first image's format.
    pack[images.bytes.start + 8 + 8 + 5 + 12] = 7;
    tamper::reseal(&mut pack);
    let Err(ReadError::Invalid(faults)) = Pack::open(PackFile::from_bytes(&pack).unwrap().bytes()).map(drop) else {
        panic!("it opened")
    };
    assert_eq!((faults[0].kind, &*faults[0].cause), (FaultKind::Malformed, "record 0: 7 is not a known image format"));
}
