//! Loading, spawning and unloading gives back all that it took.

use end_to_end::everything::everything;
use end_to_end::shapes::placed;
use firepack::{Image, ImageFormat, ImageLayout};
use fireplay::{Camera, Clips, DeviceOptions, Player, View, ViewMode};

fn resident_kib() -> u64 {
    let listing =
        std::process::Command::new("ps").args(["-o", "rss=", "-p", &std::process::id().to_string()]).output().unwrap();
    String::from_utf8(listing.stdout).unwrap().trim().parse().unwrap()
}

#[test]
fn two_hundred_rounds_leave_memory_level() {
    let mut content = everything();
    // A MiB a round, so that keeping any of them shows.
    content.assets.add_image(Image::new("ballast", ImageLayout::new(512, 512, ImageFormat::Rgba8), vec![9; 1 << 20]));
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("round.pack");
    firepack::write_file(&content, &path).unwrap();

    let mut options = DeviceOptions::default();
    options.validation = true;
    let mut player = Player::new(&options).unwrap();
    let mut view = View::new(Camera::look_at([0.0, 0.0, 20.0], [0.0; 3], 1.0));
    view.mode = ViewMode::BaseColor;
    let mut levels = Vec::new();
    for round in 1..=200 {
        let pack = player.load(&path).unwrap();
        for copy in 0..100 {
            let instance =
                player.world_mut().spawn(pack, placed([copy as f32 * 0.1, 0.0, 0.0], [1.0; 3]).to_affine()).unwrap();
            player.world_mut().instance_mut(instance).unwrap().play(Clips::Default).unwrap();
        }
        player.picture(&view, [16, 16]).unwrap();
        assert_eq!(player.stats().parts, 400);
        player.unload(pack).unwrap();
        if round == 20 || round == 200 {
            levels.push((player.gpu_bytes(), resident_kib()));
        }
    }
    player.close().unwrap();
    let [(early_gpu, early_kib), (late_gpu, late_kib)] = levels[..] else { unreachable!() };
    assert_eq!(late_gpu, early_gpu);
    assert!(late_kib < early_kib + 4096, "the process grew from {early_kib} to {late_kib} KiB");
}
