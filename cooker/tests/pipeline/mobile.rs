//! `--target mobile`.

use serde_json::json;

use crate::studio::{Studio, photo, psnr};

#[test]
fn each_role_gets_its_blocks_and_its_channels_back() {
    let (studio, source) = (Studio::new(), photo(250, 1));
    studio.edited_model("a", 1, |document| {
        document["images"] = json!(
            ["color", "normal", "rough", "shade"].map(|name| json!({ "name": name, "uri": format!("{name}.png") }))
        );
        document["textures"] = json!([0, 1, 2, 3].map(|source| json!({ "source": source })));
        document["materials"][0]["pbrMetallicRoughness"]["metallicRoughnessTexture"] = json!({ "index": 2 });
        document["materials"][0]["occlusionTexture"] = json!({ "index": 3 });
    });
    let normals = image::RgbImage::from_fn(250, 250, |x, y| {
        let direction = glam::vec3((x as f32 / 15.0).sin(), (y as f32 / 11.0).sin(), 2.0).normalize();
        image::Rgb((direction * 127.5 + 128.0).as_u8vec3().into())
    });
    let sources = [
        ("color", source, 0..3),
        ("rough", photo(250, 2), 1..3),
        ("normal", normals, 0..2),
        ("shade", photo(250, 3), 0..1),
    ];
    sources.iter().for_each(|(name, source, _)| source.save(studio.path(&format!("{name}.png"))).unwrap());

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
