//! Cooks in one process share a memory budget, and the images that they have in common.

use rayon::prelude::*;

use crate::studio::{Studio, png};

/// Writes `art/0.obj` and so on. Each has the colour map that `image_of` names, and an emissive map of its own.
fn models(studio: &Studio, count: u64, image_of: impl Fn(u64) -> String) {
    for index in 0..count {
        let triangle = "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1";
        studio.write(&format!("art/{index}.obj"), format!("mtllib {index}.mtl\nusemtl m\n{triangle}"));
        studio.write(
            &format!("art/{index}.mtl"),
            format!("newmtl m\nmap_Kd {}\nmap_Ke glow{index}.png", image_of(index)),
        );
        studio.write(&format!("art/glow{index}.png"), png(8, index));
    }
}

#[test]
fn a_texture_that_sixteen_models_share_is_cooked_once() {
    let studio = Studio::new();
    models(&studio, 16, |_| "wood.png".into());
    studio.write("art/wood.png", png(256, 99));
    studio.run("art/7.obj -o alone.pack --no-cache").exits(0);
    for (flags, cache_hits) in [("-j 16", 15), ("-j 16 --no-cache", 0), ("-j 1 --no-cache", 0)] {
        let report = studio.json(&format!("art -o packs {flags}"));
        let total =
            |field| report["packs"].as_array().unwrap().iter().map(|pack| pack[field].as_u64().unwrap()).sum::<u64>();
        assert_eq!((total("images_cooked"), total("cache_hits")), (17, cache_hits), "{flags}");
        assert!(studio.read("packs/7.pack") == studio.read("alone.pack"), "{flags}");
    }
}

#[test]
fn a_shared_texture_that_is_damaged_fails_every_model_and_holds_up_none() {
    let studio = Studio::new();
    models(&studio, 8, |_| "wood.png".into());
    studio.write("art/wood.png", &png(256, 99)[..9000]);
    assert_eq!(studio.run("art -j 8 --json").exits(1).json()["failed"], 8);
}

#[test]
fn the_library_can_be_called_from_the_workers_of_a_pool() {
    let studio = Studio::new();
    models(&studio, 12, |_| "wood.png".into());
    studio.write("art/wood.png", png(256, 98));
    let cook = |index: u64| {
        let [source, pack] = ["obj", "pack"].map(|ending| studio.path(&format!("art/{index}.{ending}")));
        firecook::cook(source, pack, &firecook::Options::default()).unwrap().images
    };
    let pool = rayon::ThreadPoolBuilder::new().num_threads(2).build().unwrap();
    assert_eq!(pool.install(|| (0..12).into_par_iter().map(cook).collect::<Vec<_>>()), [2; 12]);
}

/// Each image decodes to 256 MiB, so the eight would take 2 GiB at once. Only Linux enforces `ulimit -d` on such memory.
#[cfg(target_os = "linux")]
#[test]
fn the_image_budget_is_for_the_whole_folder() {
    let studio = Studio::new();
    models(&studio, 8, |index| format!("{index}.tga"));
    for index in 0..8 {
        // The header of a run-length TGA of 8192 x 8192 with 32 bits a texel, and its runs of 128.
        let header = [0, 0, 10, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 32, 0, 32, 32, 0x28];
        studio.write(&format!("art/{index}.tga"), [&header[..], &[255, index, 0, 0, 255].repeat(1 << 19)].concat());
    }
    studio.run_after("ulimit -d 1100000", "art -j 8 --max-texture-size 64").exits(0);
}
