//! Packs of format 1, kept as they were written. Every later release must open them and draw them as before.

use std::collections::BTreeSet;
use std::fs;

use end_to_end::everything::everything;
use end_to_end::programs::{Workshop, project_path};
use end_to_end::shapes::pack_bytes;
use end_to_end::tamper;
use firepack::{PackFile, Parameter, TextureSlot};
use twox_hash::XxHash3_64;

use crate::pack_bytes::assert_reads_as;

fn golden(name: &str) -> Vec<u8> {
    fs::read(project_path("tests/golden").join(name)).unwrap()
}

#[test]
fn they_have_not_been_made_again() {
    // The packs that use a shared pack hold its checksum.
    for (name, checksum) in [
        ("assembled.pack", 0x3865_5dc3_4ef1_ca6d),
        ("clusters.pack", 0x5e4c_cfd9_05ab_ff35),
        ("everything.pack", 0x3f80_ade6_308d_d299),
        ("filters.pack", 0x0e3f_ecdd_d98d_2526),
        ("level.pack", 0x9097_0069_352f_6a03),
        ("shipping/bundle.pack", 0xaabe_4479_4106_a84f),
        ("shipping/cube.pack", 0x1891_1a95_3b5c_73d2),
        ("shipping/props/crate.pack", 0x8423_e87b_53ff_2de5),
        ("sunny.pack", 0x4849_346d_8706_de83),
        ("variety.pack", 0x0911_c05d_6596_3213),
    ] {
        assert_eq!(XxHash3_64::oneshot(&golden(name)), checksum, "add a new golden pack, and leave {name} as it is");
    }
}

#[test]
fn each_parameter_and_slot_has_its_number() {
    let parameters = "base-color metallic roughness emissive emissive-strength normal-scale occlusion-strength \
        alpha-cutoff ior specular specular-color clearcoat clearcoat-roughness clearcoat-normal-scale sheen-color \
        sheen-roughness anisotropy-strength anisotropy-rotation iridescence iridescence-ior iridescence-thickness-min \
        iridescence-thickness-max transmission thickness attenuation-distance attenuation-color dispersion \
        diffuse-transmission diffuse-transmission-color glossiness";
    let slots = "base-color metallic-roughness normal occlusion emissive specular specular-color clearcoat \
        clearcoat-roughness clearcoat-normal sheen-color sheen-roughness anisotropy iridescence iridescence-thickness \
        transmission thickness diffuse-transmission diffuse-transmission-color specular-glossiness";
    for (number, name) in parameters.split(' ').enumerate() {
        assert_eq!((Parameter::ALL[number] as usize, Parameter::ALL[number].name()), (number, name));
    }
    for (number, name) in slots.split(' ').enumerate() {
        assert_eq!((TextureSlot::ALL[number] as usize, TextureSlot::ALL[number].name()), (number, name));
    }
}

#[test]
fn every_kind_of_record_means_what_it_meant() {
    assert_reads_as(&golden("everything.pack"), &everything());
    let files = ["everything", "clusters", "shipping/cube", "shipping/bundle", "assembled", "sunny"]
        .map(|name| golden(&format!("{name}.pack")));
    let inside = PackFile::from_bytes(&files[3]).unwrap().plain_bytes().unwrap().to_vec();
    let tags: BTreeSet<String> =
        files.iter().chain([&inside]).flat_map(|file| tamper::entries(file)).map(|entry| entry.tag).collect();
    let specification = fs::read_to_string(project_path("docs/pack-format.md")).unwrap();
    let rows =
        specification.lines().filter_map(|line| line.strip_prefix("| `")?.split_once("` |")).map(|(first, _)| first);
    let specified = rows.filter(|first| first.len() == 4 && first.bytes().all(|letter| letter.is_ascii_uppercase()));
    assert_eq!(tags, specified.map(str::to_owned).collect());
}

#[test]
fn the_writer_still_writes_format_1_byte_for_byte() {
    assert!(pack_bytes(&everything()) == golden("everything.pack"));
}

#[test]
fn they_validate_and_draw_as_before() {
    let shop = Workshop::default();
    for (name, options) in [("everything", "--camera lens --time 0.75"), ("level", "--time 0.5")] {
        for file in [format!("{name}.pack"), format!("{name}.png")] {
            fs::write(shop.path(&file), golden(&file)).unwrap();
        }
        shop.succeed(&format!("firecook validate {name}.pack"));
        shop.succeed(&format!(
            "fireplay {name}.pack {options} --validation --screenshot now.png --compare {name}.png --max-differing 0.5"
        ));
    }
}

#[test]
fn compressed_and_shared_packs_still_open() {
    let open = |name: &str| {
        let file = PackFile::map(project_path("tests/golden/shipping").join(name)).unwrap();
        file.open().unwrap().verify().unwrap().to_static()
    };
    let (bundle, cube) = (open("bundle.pack"), open("cube.pack"));
    assert!(bundle.metadata.is_bundle && bundle.scene.find("Tentacle/Tentacle").is_some());
    assert_eq!(cube.assets.images[0].layout.format.name(), "astc-6x6-srgb");
    // Its shared pack is compressed, and is in a folder beside its own.
    assert_eq!(open("props/crate.pack").assets.images[0].texels.len(), 5488);
    // Its first section has runs of every filter, and the checksums inside prove that each came back whole.
    let filters = open("../filters.pack");
    assert_eq!(filters.custom_sections.iter().map(|section| section.tag).collect::<Vec<_>>(), [*b"data", *b"zero"]);
}
