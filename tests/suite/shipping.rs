//! Playing what a game ships: compressed packs, shared images and ASTC.

use std::fs;

use end_to_end::programs::*;
use fireplay::{DeviceOptions, Player};

/// Cooks `out/a.pack` and `out/b.pack`, each the sample cube, and returns the path of their first shared pack.
pub fn kit(shop: &Workshop, options: &str) -> Option<String> {
    fs::create_dir_all(shop.path("kit")).unwrap();
    for file in fs::read_dir(project_path("assets/AnimatedCube")).unwrap().map(|entry| entry.unwrap().path()) {
        let names = if file.ends_with("AnimatedCube.gltf") {
            vec!["a.gltf".as_ref(), "b.gltf".as_ref()]
        } else {
            vec![file.file_name().unwrap()]
        };
        names.into_iter().for_each(|name| fs::write(shop.path("kit").join(name), fs::read(&file).unwrap()).unwrap());
    }
    shop.json(&format!("firecook kit -o out {options}"))["packs"][0]["shared_packs"][0].as_str().map(str::to_owned)
}

#[test]
fn every_way_of_shipping_draws_the_plain_picture() {
    let shop = Workshop::default();
    shop.cook("Showcase/Showcase.gltf", "plain.pack", "");
    // A mesh whose vertices are rounded is simplified in another way, so only full detail can be compared.
    let plain = shop.screenshot("plain.pack --lod-error 0");
    for (options, most) in [("--compress lossless", 0.0), ("--compress small", 0.005), ("--target mobile", 0.01)] {
        shop.cook("Showcase/Showcase.gltf", "other.pack", options);
        let differing = share_differing(&plain, &shop.screenshot("other.pack --lod-error 0"));
        assert!(differing <= most, "{options}: {differing}");
    }
}

#[test]
fn a_pack_that_is_read_gets_no_shared_image_that_another_has_mapped() {
    let (shop, store) = (Workshop::default(), firepack::SharedImageStore::default());
    kit(&shop, "--share");
    let (mapped, read) = (firepack::PackFile::map, firepack::PackFile::read);
    let files = [mapped(shop.path("out/a.pack")), mapped(shop.path("out/b.pack")), read(shop.path("out/b.pack"))];
    let texels = files
        .each_ref()
        .map(|file| file.as_ref().unwrap().open_among(&store).unwrap().unverified().assets.images[0].texels.as_ptr());
    assert!(texels[0] == texels[1] && texels[0] != texels[2]);
}

#[test]
fn a_pack_plays_by_its_own_path_and_names_a_shared_image_that_it_lacks() {
    let shop = Workshop::default();
    kit(&shop, "");
    let plain = shop.screenshot("out/a.pack");
    let shared = kit(&shop, "--share --compress lossless").unwrap();
    assert!(shop.screenshot("out/a.pack") == plain);
    let name = shared.strip_prefix("out/").unwrap();
    fs::copy(shop.path("out/b.pack"), shop.path(&shared)).unwrap();
    assert_fails(&shop.run("fireplay out/a.pack --screenshot a.png"), 1, &["a.pack", name, "cannot be used"]);
    fs::remove_file(shop.path(&shared)).unwrap();
    assert_fails(&shop.run("fireplay out/a.pack --screenshot a.png"), 1, &["a.pack", name, "is missing"]);
}

#[test]
fn equal_images_are_on_the_device_once_and_go_with_their_last_pack() {
    for options in ["", "--share"] {
        let shop = Workshop::default();
        kit(&shop, options);
        let mut player = Player::new(&DeviceOptions::default()).unwrap();
        let empty = player.gpu_bytes();
        let first = player.load(shop.path("out/a.pack")).unwrap();
        let one = player.gpu_bytes() - empty;
        let second = player.load(shop.path("out/b.pack")).unwrap();
        assert!(player.gpu_bytes() - empty < one + one / 20, "{one} and then {}", player.gpu_bytes() - empty);
        player.unload(first).and_then(|()| player.finish()).unwrap();
        assert!(player.gpu_bytes() - empty >= one);
        player.unload(second).and_then(|()| player.finish()).unwrap();
        assert!(player.gpu_bytes() - empty < one / 20);
    }
}
