//! Images that are worked out from the maps of an MTL material.

use firepack::TextureSlot;

use crate::studio::{Studio, png};

fn with_maps(maps: &str) -> Studio {
    let studio = Studio::new();
    studio.write("m.obj", "mtllib m.mtl\nusemtl m\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n");
    studio.write("m.mtl", format!("newmtl m\n{maps}\n"));
    studio.write("whole.png", png(64, 1));
    studio.write("cut.png", &png(64, 2)[..2000]);
    studio
}

#[test]
fn a_layer_that_cannot_be_decoded_is_named_with_its_line() {
    let studio = with_maps("map_Kd whole.png\nmap_d cut.png");
    studio.run("m.obj").exits(1).says(&["m.mtl: line 3", "cut.png", "truncated"]);
    studio.run("m.obj --placeholders").exits(0).says(&["cut.png", "checkerboard"]);
}

#[test]
fn an_optional_map_that_cannot_be_decoded_leaves_the_materials_own_value() {
    let studio = with_maps("Pm 0.2\nmap_refl cut.png");
    studio.run("m.obj --strict").exits(0).says(&["note", "m.mtl: line 3", "cut.png", "the map is ignored"]);
    studio.with_pack("m.pack", |content| {
        let used = content.assets.materials[0].texture(TextureSlot::MetallicRoughness).unwrap();
        let image = content.assets.textures[used.texture.index()].image;
        assert_eq!(*content.assets.images[image.index()].texels, [255, 255, 51, 255]);
    });
    let studio = with_maps("map_Pm cut.png");
    assert_eq!(studio.json("m.obj")["packs"][0]["warnings"][0]["kind"], "mtl-map");
}

#[test]
fn a_derived_image_is_cooked_again_when_a_layer_or_its_use_changes() {
    let studio = with_maps("map_Pr whole.png\nmap_Pm other.png");
    let cooked = || studio.json("m.obj")["packs"][0]["images_cooked"].clone();
    studio.write("other.png", png(32, 3));
    assert_eq!([cooked(), cooked()], [1, 0]);
    studio.write("other.png", png(32, 4));
    assert_eq!(cooked(), 1);
    studio.write("m.mtl", "newmtl m\nmap_Pr whole.png\nmap_Pm -imfchan r other.png");
    assert_eq!(cooked(), 1);
}
