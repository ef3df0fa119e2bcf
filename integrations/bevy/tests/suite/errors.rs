//! Packs that cannot be loaded.

use bevy::prelude::*;
use firepack::{ImageFormat, Material, PackFile, SceneContent, TextureSlot};

use crate::game::Game;
use crate::meshes::morphing;
use crate::samples::{add_shown, golden, solid, textured};

/// Returns the error for each of `files`, which is checked to name its file and to be no panic.
fn refusals(files: impl Iterator<Item = Vec<u8>>) -> Vec<String> {
    let mut game = Game::new();
    let start = |(index, bytes)| {
        let name = format!("broken-{index}.pack");
        std::fs::write(game.path(&name), bytes).unwrap();
        (game.server().load::<WorldAsset>(format!("{name}#Scene0")), name)
    };
    let loads: Vec<_> = files.enumerate().map(start).collect();
    let finish = |(handle, name): (_, String)| {
        let error = game.wait_for(handle).expect_err(&name);
        assert!(error.contains(&name) && !error.contains("panic"), "{error}");
        error
    };
    loads.into_iter().map(finish).collect()
}

fn damaged(bytes: &[u8], place: usize) -> Vec<u8> {
    let mut damaged = bytes.to_vec();
    damaged[place] ^= 4;
    damaged
}

#[test]
fn every_damaged_byte_is_refused() {
    let bytes = std::fs::read(golden("shipping/cube.pack")).unwrap();
    let errors = refusals((0..bytes.len()).map(|place| damaged(&bytes, place)));
    assert!(errors[8..].iter().all(|error| error.contains("the file is damaged")));
}

#[test]
fn damage_is_found_in_and_around_texels_that_are_read_apart() {
    let game = Game::new();
    game.write("large.pack", &textured(solid(511, ImageFormat::Bc4, &[1; 8]), TextureSlot::Occlusion));
    let file = PackFile::read(game.path("large.pack")).unwrap();
    let (bytes, sections) = (file.bytes(), file.open().unwrap().sections());
    let edges = sections.iter().flat_map(|it| [it.offset, it.offset + it.byte_len - 1, it.offset + it.byte_len]);
    let errors = refusals(edges.chain([20, bytes.len() as u64 - 1]).map(|place| damaged(bytes, place as usize)));
    assert!(errors.iter().all(|error| error.contains("the file is damaged")));
    assert!(errors.iter().any(|error| error.contains("section TEXL[0]: its checksum is wrong")));
}

#[test]
fn cut_compressed_and_foreign_files_are_refused_with_their_causes() {
    let [level, bundle] = ["level.pack", "shipping/bundle.pack"].map(|name| std::fs::read(golden(name)).unwrap());
    let cases = [
        (Vec::new(), "truncated"),
        (level[..level.len() / 2].to_vec(), "truncated"),
        (damaged(&bundle, 100), "section ZSTD[0]"),
        (b"version https://git-lfs.github.com/spec/v1".to_vec(), "git lfs pull"),
        (b"glTF".repeat(40_000), "not a pack"),
    ];
    for (error, (_, cause)) in refusals(cases.iter().map(|case| case.0.clone())).iter().zip(&cases) {
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn more_morph_targets_than_bevy_takes_are_refused() {
    let (mut content, mut game) = (SceneContent::default(), Game::new());
    add_shown(&mut content, "face", morphing(257), Material::new(""));
    game.write("face.pack", &content);
    assert!(game.try_load::<Gltf>("face.pack").unwrap_err().contains("257 morph targets"));
}
