//! Shared images, compressed packs and bundles.

use std::fs::{self, File};
use std::path::PathBuf;

use bevy::image::{ImageAddressMode, ImageSampler};
use bevy::prelude::*;
use firepack::{ImageFormat, PackFile, PackWriter, SceneContent, SharedImage, TextureSlot, Wrap};

use crate::game::Game;
use crate::samples::{golden, solid, textured};

fn atlas(shade: u8) -> firepack::Image<'static> {
    solid(4, ImageFormat::Rgba8Srgb, &[shade; 4])
}

/// Writes `kit/models/NAME.pack`, whose image is in `folder`, and returns the place of that in the usual folder.
fn write_model(game: &Game, name: &str, shade: u8, wrap: Wrap, folder: &str) -> PathBuf {
    let mut content = textured(atlas(shade), TextureSlot::BaseColor);
    content.assets.textures[0].sampler.wrap = [wrap; 2];
    content.assets.render_objects[0].name = name.into();
    let mut writer = PackWriter::new(File::create(game.path(&format!("kit/models/{name}.pack"))).unwrap()).unwrap();
    let shared = writer.add_shared_image(&content.assets.images.remove(0), folder).unwrap();
    writer.finish(&content).unwrap();
    game.path(&format!("kit/shared/{}", SharedImage::file_name(shared.hash)))
}

fn write_atlas(path: &PathBuf, shade: u8) {
    let mut content = SceneContent::default();
    content.assets.add_image(atlas(shade));
    firepack::write_file(&content, path).unwrap();
}

fn show_model(game: &mut Game, name: &str, wrap: Wrap) -> Handle<Image> {
    write_atlas(&write_model(game, name, 7, wrap, "../shared"), 7);
    let scene = game.load(&format!("kit/models/{name}.pack#Scene0"));
    game.spawn(scene);
    game.material(name).base_color_texture.clone().unwrap()
}

#[test]
fn a_shared_image_is_one_asset_unless_its_samplers_differ() {
    let mut game = Game::new();
    let [hut, barn, sign] = [("hut", Wrap::Repeat), ("barn", Wrap::Repeat), ("sign", Wrap::Clamp)]
        .map(|it| show_model(&mut game, it.0, it.1));
    assert_eq!(hut, barn);
    for (image, wrap) in [(hut, ImageAddressMode::Repeat), (sign, ImageAddressMode::ClampToEdge)] {
        assert_eq!(game.asset(&image).data.as_deref(), Some(&*atlas(7).texels));
        assert!(matches!(&game.asset(&image).sampler, ImageSampler::Descriptor(it) if it.address_mode_u == wrap));
    }
}

#[test]
fn hot_reload_follows_a_model_to_its_new_shared_image() {
    let mut game = Game::new();
    show_model(&mut game, "hut", Wrap::Repeat);
    write_atlas(&write_model(&game, "hut", 9, Wrap::Repeat, "../shared"), 9);
    game.run_until(|game| {
        let image = game.material("hut").base_color_texture.as_ref().unwrap();
        let image = game.app.world().resource::<Assets<Image>>().get(image);
        image.is_some_and(|image| image.data.as_deref() == Some(&*atlas(9).texels))
    });
}

#[test]
fn a_missing_wrong_or_outlying_shared_image_is_an_error() {
    let mut game = Game::new();
    let missing = write_model(&game, "missing", 1, Wrap::Repeat, "../shared");
    write_atlas(&write_model(&game, "wrong", 2, Wrap::Repeat, "../shared"), 3);
    write_model(&game, "outlying", 4, Wrap::Repeat, "../../../shared");
    let missing = missing.file_name().unwrap().to_str().unwrap();
    for (name, cause) in [("missing", missing), ("wrong", "does not hold"), ("outlying", "outside the asset folder")] {
        let error = game.try_load::<WorldAsset>(&format!("kit/models/{name}.pack#Scene0")).unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn each_model_of_a_compressed_bundle_is_a_scene() {
    let mut game = Game::new();
    fs::copy(golden("shipping/bundle.pack"), game.path("kit.pack")).unwrap();
    let file = PackFile::read(game.path("kit.pack")).unwrap();
    let content = file.open().unwrap().verify().unwrap();
    let models: Vec<&str> = content.scene.nodes().filter(|node| node.parent.is_none()).map(|node| node.name).collect();
    assert!(models.len() > 1 && file.plain_bytes().unwrap() != file.bytes());

    let root: Handle<Gltf> = game.load("kit.pack");
    for model in models {
        assert!(game.all_named(model).is_empty());
        let scene = game.load(&format!("kit.pack#Scene/{model}"));
        assert_eq!(game.asset(&root).named_scenes[model], scene);
        game.spawn(scene);
        assert!(!game.all_named(model).is_empty());
    }
    let world = game.app.world_mut();
    let drawn: usize = content.scene.nodes().map(|node| node.render_objects.len()).sum();
    assert_eq!(world.query::<&Mesh3d>().iter(world).count(), drawn);
}
