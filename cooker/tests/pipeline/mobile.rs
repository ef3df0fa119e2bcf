//! `--target mobile` and `--portable-textures`.

use std::ops::Range;

use firepack::ImageLayout;
use serde_json::json;

use crate::studio::{Studio, photo, psnr};

/// Writes `a.gltf` with an image in each of four roles, and returns them with the channels that are read.
fn model_with_four_roles(studio: &Studio, side: u32) -> [(&'static str, image::RgbImage, Range<usize>); 4] {
    studio.edited_model("a", 1, |document| {
        document["images"] = json!(
            ["color", "normal", "rough", "shade"].map(|name| json!({ "name": name, "uri": format!("{name}.png") }))
        );
        document["textures"] = json!([0, 1, 2, 3].map(|source| json!({ "source": source })));
        document["materials"][0]["pbrMetallicRoughness"]["metallicRoughnessTexture"] = json!({ "index": 2 });
        document["materials"][0]["occlusionTexture"] = json!({ "index": 3 });
    });
    let normals = image::RgbImage::from_fn(side, side, |x, y| {
        let direction = glam::vec3((x as f32 / 15.0).sin(), (y as f32 / 11.0).sin(), 2.0).normalize();
        image::Rgb((direction * 127.5 + 128.0).as_u8vec3().into())
    });
    let sources = [
        ("color", photo(side, 1), 0..3),
        ("rough", photo(side, 2), 1..3),
        ("normal", normals, 0..2),
        ("shade", photo(side, 3), 0..1),
    ];
    sources.iter().for_each(|(name, source, _)| source.save(studio.path(&format!("{name}.png"))).unwrap());
    sources
}

#[test]
fn each_role_gets_its_blocks_and_its_channels_back() {
    let studio = Studio::new();
    let sources = model_with_four_roles(&studio, 250);
    let cook = |flags: &str, wanted: [&str; 4]| {
        studio.run(&format!("a.gltf --target mobile --strict {flags}")).exits(0);
        studio.with_pack("a.pack", |content| {
            let images = &content.assets.images;
            assert_eq!(images.iter().map(|image| image.layout.format.name()).collect::<Vec<_>>(), wanted);
            images
                .iter()
                .zip(&sources)
                .map(|(image, (_, source, channels))| psnr(image, source, channels.clone()))
                .collect::<Vec<_>>()
        })
    };
    let fast = cook("", ["astc-6x6-srgb", "astc-6x6", "astc-5x5", "astc-8x8"]);
    let bytes = studio.read("a.pack");
    cook("--no-cache -j 1", ["astc-6x6-srgb", "astc-6x6", "astc-5x5", "astc-8x8"]);
    assert!(studio.read("a.pack") == bytes);
    let best = cook("--textures best", ["astc-4x4-srgb", "astc-5x5", "astc-4x4", "astc-6x6"]);
    assert!(fast.iter().zip(&best).all(|(fast, best)| *fast > 38.0 && best > fast), "{fast:?} {best:?}");

    studio.write("firecook.toml", "[defaults]\nastc-block = '12x12'\n[[texture]]\nmatch = 'normal'\nastc-block = 4");
    cook("--compress small", ["astc-12x12-srgb", "astc-12x12", "astc-4x4", "astc-12x12"]);
    cook("--astc-block 10x10", ["astc-10x10-srgb", "astc-10x10", "astc-10x10", "astc-10x10"]);
    studio.run("export a.pack -o cooked.glb").exits(0);
}

#[test]
fn a_palette_keeps_its_exact_colours() {
    let studio = Studio::new();
    let palette = image::RgbImage::from_fn(32, 32, |x, y| image::Rgb([(x / 4 * 31) as u8, (y / 4 * 29) as u8, 77]));
    palette.save(studio.path("palette.png")).unwrap();
    studio.run("palette.png --target mobile").exits(0);
    studio.with_pack("palette.pack", |content| {
        let image = &content.assets.images[0];
        assert_eq!((image.layout.format.name(), psnr(image, &palette, 0..3)), ("astc-4x4-srgb", f64::INFINITY));
    });
}

fn is_portable(layout: ImageLayout) -> bool {
    let is_whole = [layout.width, layout.height].iter().all(|side| side.is_multiple_of(layout.format.block_side()));
    is_whole && layout.swizzle == ImageLayout::new(1, 1, layout.format).swizzle
}

#[test]
fn portable_textures_keep_their_channels_in_place() {
    let studio = Studio::new();
    let sources = model_with_four_roles(&studio, 240);
    for (flags, formats) in [
        ("", ["bc7-srgb", "bc7", "bc5", "bc4"]),
        ("--target mobile", ["astc-6x6-srgb", "astc-6x6", "astc-5x5", "astc-8x8"]),
        ("--textures raw", ["rgba8-srgb", "rgba8", "rgba8", "rgba8"]),
    ] {
        studio.run(&format!("a.gltf --portable-textures --strict {flags}")).exits(0);
        studio.with_pack("a.pack", |content| {
            for ((image, (name, source, channels)), format) in content.assets.images.iter().zip(&sources).zip(formats) {
                let quality = psnr(image, source, channels.clone());
                assert_eq!(image.layout.format.name(), format);
                assert!(is_portable(image.layout) && quality > 36.0, "{name} {flags}: {quality} {:?}", image.layout);
            }
        });
    }
}

#[test]
fn portable_textures_shrink_a_little_to_whole_blocks_or_are_not_compressed() {
    let studio = Studio::new();
    studio.write("firecook.toml", "[defaults]\nportable-textures = true");
    let part = |width, height| image::imageops::crop_imm(&photo(300, 1), 0, 0, width, height).to_image();
    let palette = image::RgbImage::from_fn(66, 66, |x, y| image::Rgb([(x / 32 * 90) as u8, (y / 32 * 90) as u8, 77]));
    for (source, flags, wanted) in [
        (part(250, 131), "", (248, 128, "bc7-srgb")),
        (part(300, 300), "--max-texture-size 130", (128, 128, "bc7-srgb")),
        (part(256, 256), "--target mobile", (252, 252, "astc-6x6-srgb")),
        (part(300, 23), "", (300, 23, "rgba8-srgb")),
        (part(1, 1), "", (1, 1, "rgba8-srgb")),
        (palette, "", (66, 66, "rgba8-srgb")),
    ] {
        source.save(studio.path("a.png")).unwrap();
        studio.run(&format!("a.png {flags}")).exits(0);
        let layout = studio.with_pack("a.pack", |content| content.assets.images[0].layout);
        assert_eq!((layout.width, layout.height, layout.format.name()), wanted);
        assert!(is_portable(layout));
    }
}
