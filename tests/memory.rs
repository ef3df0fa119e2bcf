//! Loading, drawing and unloading give back all that they took.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use end_to_end::everything::everything;
use end_to_end::shapes::*;
use firepack::*;
use fireplay::{Camera, Clips, DeviceOptions, Player, View, ViewMode};

/// Counts the bytes that Rust code holds, which unlike the resident size are free of the driver's and malloc's noise.
struct Counting;

static HEAP_BYTES: AtomicUsize = AtomicUsize::new(0);

// SAFETY: every call is passed on to the system's allocator as it came.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        HEAP_BYTES.fetch_add(layout.size(), Ordering::Relaxed);
        // SAFETY: as above.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        HEAP_BYTES.fetch_sub(layout.size(), Ordering::Relaxed);
        // SAFETY: as above.
        unsafe { System.dealloc(block, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// Each test measures the whole process.
static ALONE: Mutex<()> = Mutex::new(());

fn resident_kib() -> u64 {
    let listing =
        std::process::Command::new("ps").args(["-o", "rss=", "-p", &std::process::id().to_string()]).output().unwrap();
    String::from_utf8(listing.stdout).unwrap().trim().parse().unwrap()
}

#[test]
fn two_hundred_rounds_leave_memory_level() {
    let _alone = ALONE.lock();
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
            levels.push((player.gpu_bytes(), HEAP_BYTES.load(Ordering::Relaxed), resident_kib()));
        }
    }
    player.close().unwrap();
    let [(early_gpu, early_heap, early_kib), (late_gpu, late_heap, late_kib)] = levels[..] else { unreachable!() };
    assert_eq!(late_gpu, early_gpu);
    assert!(late_heap < early_heap + 8192, "the heap grew from {early_heap} to {late_heap} bytes");
    assert!(late_kib < early_kib + 32 * 1024, "the process grew from {early_kib} to {late_kib} KiB");
}

#[test]
fn drawing_glass_again_and_again_leaves_memory_level() {
    let _alone = ALONE.lock();
    let mut content = SceneContent::default();
    let texture = add_row_texture(&mut content, &[[200; 4]]);
    let mut lamp = Node::named("sun");
    lamp.light = Some(content.assets.add_light(Light::new("sun", LightKind::Directional, 1.0)));
    content.scene.add_node(&lamp);
    // Every layer is on, so that the shader is as large as it gets and has all its branches.
    for index in 0..40 {
        let mut glass = Material::new("glass");
        for &parameter in Parameter::ALL {
            let value = if parameter == Parameter::Ior { 1.5 } else { 0.3 } + index as f32 / 100.0;
            let len = glass.get(parameter).len();
            glass.set(parameter, &[value; 4][..len]);
        }
        glass.alpha_mode = [AlphaMode::Opaque, AlphaMode::Mask, AlphaMode::Blend][index % 3];
        glass.set_texture(TextureSlot::BaseColor, texture);
        add_shown(&mut content, square(), glass, placed([0.0, 0.0, index as f32 * -0.1], [1.0; 3]));
    }
    let mut player = Player::new(&DeviceOptions::default()).unwrap();
    let pack = player.prepare(&content.validate().unwrap()).unwrap();
    player.world_mut().spawn(pack, Transform::IDENTITY.to_affine()).unwrap();
    let mut view = View::new(Camera::look_at([0.0, 0.0, 20.0], [0.0; 3], 1.0));
    view.shadows = false;
    let [early, late] = [2, 10].map(|frames| {
        (0..frames).for_each(|_| drop(player.picture(&view, [16, 16]).unwrap()));
        resident_kib()
    });
    assert_eq!(player.stats().parts_drawn, 40);
    // A shader that is built for each of these 400 draws takes 280 MiB.
    assert!(late < early + 16 * 1024, "the process grew from {early} to {late} KiB");
}
