//! Images by themselves, and `[[texture]]`.

use crate::studio::{Studio, note_kinds, png};

/// Each image's format, width and number of levels.
fn layouts(studio: &Studio, pack: &str) -> Vec<(&'static str, u32, u32)> {
    let layout = |image: &firepack::Image<'_>| (image.layout.format.name(), image.layout.width, image.layout.mip_count);
    studio.with_pack(pack, |content| content.assets.images.iter().map(layout).collect())
}

#[test]
fn an_image_cooks_to_a_pack_with_its_alpha_and_its_shape() {
    let studio = Studio::new();
    let mut random = fastrand::Rng::with_seed(1);
    let spark = image::RgbaImage::from_fn(128, 64, |x, _| {
        image::Rgba([random.u8(..), random.u8(..), 9, if x < 64 { 0 } else { 255 }])
    });
    spark.save(studio.path("spark.png")).unwrap();
    studio.run("spark.png --strict").exits(0);
    assert_eq!(layouts(&studio, "spark.pack"), [("bc7-srgb", 128, 8)]);
    studio.with_pack("spark.pack", |content| {
        let (image, assets) = (&content.assets.images[0], &content.assets);
        let texels = image.decode_level(&image.layout.levels().next().unwrap());
        assert_eq!((&*image.name, texels[0][3], texels[127][3]), ("spark", 0, 255));
        assert_eq!(
            (assets.meshes[0].bounds.max, assets.materials[0].alpha_mode),
            ([0.5, 0.25, 0.0], firepack::AlphaMode::Blend)
        );
    });
    studio.write("spark.png", "not a picture");
    studio.run("spark.png").exits(1).says(&["spark.png: the image cannot be read"]);
}

#[test]
fn a_folder_takes_images_when_asked_and_counts_them_otherwise() {
    let studio = Studio::new();
    studio.edited_model("art/crate", 1, |document| document["images"][0]["uri"] = "crate.png".into());
    std::fs::rename(studio.path("art/crate_color.png"), studio.path("art/crate.png")).unwrap();
    studio.write("art/ui/ok.png", png(8, 1));
    let report =
        studio.run("art -o a --strict --json").exits(0).says(&["1 file, such as", "ok.png", "--include images"]).json();
    assert_eq!((note_kinds(&report), studio.packs("a")), (vec!["not-included"], vec!["a/crate.pack".into()]));

    studio.run("art -o b --include images").exits(0);
    assert_eq!(studio.packs("b"), ["b/crate.pack", "b/crate.png.pack", "b/crate_normal.pack", "b/ui/ok.pack"]);
    studio.write("firecook.toml", "[[override]]\nmatch = 'ui'\ninclude = ['images']");
    assert_eq!(note_kinds(&studio.json("art -o c")).len(), 0);
    assert_eq!(studio.packs("c"), ["c/crate.pack", "c/ui/ok.pack"]);
    studio.run("art --include pictures").exits(2);
}

#[test]
fn rules_reach_single_images_by_path_or_by_name() {
    let studio = Studio::new();
    studio.model("art/a", 1);
    let rules = "[defaults]\nmax-texture-size = 32\n\
        [[texture]]\nmatch = 'art/*_color.png'\nsize = 96\nquality = 'raw'\n\
        [[texture]]\nmatch = 'NORMAL'\nmips = false\n\
        [[texture]]\nmatch = 'bumps.png'\nrole = 'normal'\n\
        [[texture]]\nmatch = ['noise', 'bumps']\nsize = 16\n\
        [[texture]]\nmatch = 'noise'\nrole = 'data'";
    studio.write("firecook.toml", rules);
    studio.run("art/a.gltf").exits(0);
    assert_eq!(layouts(&studio, "art/a.pack"), [("rgba8-srgb", 96, 7), ("bc5", 32, 1)]);
    studio.run("art/a.gltf --textures fast --max-texture-size 48").exits(0);
    assert_eq!(layouts(&studio, "art/a.pack"), [("bc7-srgb", 48, 6), ("bc5", 48, 1)]);
    for (name, format) in [("bumps", "bc5"), ("noise", "bc7")] {
        studio.write(&format!("{name}.png"), png(64, 2));
        studio.run(&format!("{name}.png")).exits(0);
        assert_eq!(layouts(&studio, &format!("{name}.pack")), [(format, 16, 5)]);
    }
}

#[test]
fn every_mistake_in_the_newer_settings_has_its_line() {
    let studio = Studio::new();
    studio.model("a", 1);
    let text = "[defaults]\ncompress = 'tiny'\nastc-block = 7\nkey-error = -1\ninclude = ['fonts']\nmips = false\n\
        [[texture]]\nrole = 'bump'\n[budget.total]\njoints = 4";
    studio.write("firecook.toml", text);
    studio.run("a.gltf").exits(1).says(&[
        "line 2: `compress` is 'tiny', and must be \"none\", \"lossless\" or \"small\"",
        "line 3: `astc-block` is 7, and must be 4x4,",
        "line 4: `key-error` is -1, and must be a number that is 0 or more",
        "line 5: `include`",
        "line 6: unknown key `mips`; it belongs under [[texture]]",
        "line 7: a texture's settings need a glob",
        "line 8: `role` is 'bump', and must be \"color\", \"normal\" or \"data\"",
        "line 9: `joints` does not add up",
    ]);
}
