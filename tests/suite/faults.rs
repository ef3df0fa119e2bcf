//! The player when its device, its surface or its display lets it down. `faulty_driver.rs` plays the device.

use std::fs;
use std::process::{Command, Stdio};

use ash::vk;
use end_to_end::programs::*;
use end_to_end::shapes::{add_row_texture, add_shown, chalk, colored, square};
use firepack::{Mesh, Parameter, SceneContent, TextureSlot, Transform, Wrap};

use crate::xvfb::{Desktop, Running, start_compositor, start_server, wait_for};

const DEVICE_CALLS: &str = "vkQueueSubmit vkQueueSubmit2 vkQueueWaitIdle vkWaitForFences";
const SURFACE_CALLS: &str =
    "vkGetPhysicalDeviceSurfaceCapabilitiesKHR vkCreateSwapchainKHR vkAcquireNextImageKHR vkQueuePresentKHR";

fn faulty_player(shop: &Workshop, arguments: &str, fault: &str) -> Command {
    let (library, manifest) = (built_path("examples/libfaulty_driver.so"), shop.path("driver.json"));
    let driver = serde_json::json!({"library_path": library, "api_version": "1.3.0"});
    fs::write(&manifest, serde_json::json!({"file_format_version": "1.0.0", "ICD": driver}).to_string()).unwrap();
    let mut player = shop.command(&format!("fireplay {arguments}"));
    player.env("VK_DRIVER_FILES", &manifest).env("VK_ICD_FILENAMES", &manifest).env("FAULT", fault);
    player
}

/// Lets `calls` fail from the first on, then from the second, and so on until a run ends before the fault comes.
/// Returns each run's message.
fn fail_at_each_call(player: impl Fn(&str) -> Command, calls: &str, result: vk::Result, words: &str) -> Vec<String> {
    let mut messages = Vec::new();
    loop {
        let output = player(&format!("{} {} {calls}", messages.len() + 1, result.as_raw())).output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr).into_owned();
        if !message.contains("faulty driver") {
            assert!(output.status.success() && messages.len() > 2, "after {} faults: {message}", messages.len());
            return messages;
        }
        // Only a failure to wait while closing loses nothing, and may pass without a word.
        if !(output.status.success() && message.lines().all(|line| line.contains("WaitIdle"))) {
            assert_fails(&output, 1, &[words]);
        }
        messages.push(message);
    }
}

fn with_card(color: [f32; 4]) -> Workshop {
    let (shop, mut content) = (Workshop::default(), SceneContent::default());
    add_shown(&mut content, square(), colored(color), Transform::IDENTITY);
    firepack::write_file(&content, shop.path("card.pack")).unwrap();
    shop
}

#[test]
fn a_device_that_is_lost_at_any_moment_ends_with_a_message() {
    let shop = with_card([1.0; 4]);
    let (_server, display) = start_server(&shop);
    for mode in ["--screenshot card.png", "--benchmark 2", "--frames 2"] {
        let player = |fault: &str| {
            let mut player = faulty_player(&shop, &format!("card.pack --size 64x64 --view uv {mode}"), fault);
            player.env("DISPLAY", &display);
            assert!(!shop.path("card.png").exists() || !mode.contains("card.png"), "a failed run left a picture");
            player
        };
        fail_at_each_call(player, DEVICE_CALLS, vk::Result::ERROR_DEVICE_LOST, "the Vulkan device was lost");
    }
}

#[test]
fn a_surface_that_is_lost_at_any_moment_ends_with_a_message() {
    let shop = with_card([1.0; 4]);
    let (_server, display) = start_server(&shop);
    let player = |fault: &str| {
        let mut player = faulty_player(&shop, "card.pack --size 64x64 --view uv --no-panel --frames 2", fault);
        player.env("DISPLAY", &display);
        player
    };
    fail_at_each_call(player, SURFACE_CALLS, vk::Result::ERROR_SURFACE_LOST_KHR, "surface was lost");
}

#[test]
fn memory_that_runs_out_at_any_moment_ends_with_a_message() {
    let shop = Workshop::default();
    shop.cook("AnimatedCube/AnimatedCube.gltf", "cube.pack", "--max-texture-size 16");
    let player = |fault: &str| faulty_player(&shop, "cube.pack --size 64x64 --view uv --screenshot cube.png", fault);
    let calls = "vkAllocateMemory vkCreateBuffer vkCreateImage";
    let messages = fail_at_each_call(player, calls, vk::Result::ERROR_OUT_OF_DEVICE_MEMORY, "out of memory");
    let names_the_pack = |message: &String| message.contains("cube.pack: ") && message.contains("needs at least 1 MiB");
    assert!(messages.iter().any(names_the_pack), "{messages:?}");
}

#[test]
fn a_pack_beyond_the_devices_limits_is_refused_with_both_figures() {
    let (shop, mut content) = (Workshop::default(), SceneContent::default());
    shop.cook("AnimatedCube/AnimatedCube.gltf", "image.pack", "");
    add_shown(&mut content, Mesh::new("", vec![[0.0; 3]; 400_000], vec![0, 1, 2]), chalk(), Transform::IDENTITY);
    firepack::write_file(&content, shop.path("mesh.pack")).unwrap();
    for words in [["image.pack", "512 x 512", "allows 256 a side"], ["mesh.pack", "needs 5 MiB", "allows 4 MiB"]] {
        let mut player = faulty_player(&shop, &format!("{} --size 64x64 --screenshot x.png", words[0]), "small");
        assert_fails(&player.output().unwrap(), 1, &words);
    }
}

#[test]
fn a_window_without_an_srgb_format_shows_the_same_colours() {
    let shop = with_card([0.2, 0.5, 0.05, 1.0]);
    let scene = "card.pack --view base-color --framing shape";
    let wanted = shop.screenshot(scene);
    let desktop = Desktop::open_with(&shop, faulty_player(&shop, &format!("{scene} --no-panel"), "unorm"), [160, 120]);
    desktop.wait_to_see(|picture| share_differing(picture, &wanted) < 0.002);
    desktop.quit();
}

#[test]
fn a_window_that_is_gone_when_winit_asks_about_it_is_no_panic() {
    let shop = with_card([1.0; 4]);
    let (_server, display) = start_server(&shop);
    let output = faulty_player(&shop, "card.pack --frames 1 -v", "close").env("DISPLAY", display).output().unwrap();
    assert_fails(&output, 1, &["the X server refused a request", "surface was lost"]);
}

#[test]
fn a_window_or_a_server_that_goes_during_a_frame_is_no_crash() {
    let shop = Workshop::default();
    shop.cook("AnimatedCube/AnimatedCube.gltf", "cube.pack", "--max-texture-size 16");
    // The moment at which it goes differs from round to round.
    for round in 0..4 {
        let mut desktop = Desktop::open(&shop, "cube.pack --view uv", [400, 300]);
        match round % 4 {
            0 => desktop.server.stop(),
            _ => _ = desktop.xdotool("windowclose WINDOW"),
        }
        let (status, log) = (desktop.wait_for_exit().code(), desktop.log());
        // Xlib has two messages of its own for a server that has gone.
        let has_message =
            log.lines().any(|line| ["error: ", "XIO: ", "X connection"].iter().any(|start| line.starts_with(start)));
        assert!(
            (status == Some(0) || (status == Some(1) && has_message)) && !log.contains("panicked"),
            "{status:?}: {log}"
        );
    }
}

#[test]
fn a_device_without_wide_atomics_draws_the_same_picture_forward() {
    let shop = Workshop::default();
    shop.cook("Showcase/Showcase.gltf", "showcase.pack", "--max-texture-size 64");
    let scene = "showcase.pack --size 96x64 --view base-color --rasterizer";
    assert!(shop.run(&format!("fireplay {scene} hardware --screenshot forward.png")).status.success());
    let same = format!("{scene} compute --validation --screenshot same.png --compare forward.png --tolerance 0");
    let output = faulty_player(&shop, &same, "no-atomics").output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let clusters = faulty_player(&shop, "showcase.pack --view clusters --screenshot x.png", "no-atomics").output();
    assert_fails(&clusters.unwrap(), 1, &["needs the compute rasteriser"]);
}

#[test]
fn a_wayland_window_goes_on_after_a_swapchain_that_is_out_of_date() {
    for call in ["vkAcquireNextImageKHR", "vkQueuePresentKHR"] {
        let shop = with_card([1.0; 4]);
        let fault = format!("3 {} once {call}", vk::Result::ERROR_OUT_OF_DATE_KHR.as_raw());
        let mut player = faulty_player(&shop, "card.pack --size 64x64 --view uv --frames 6", &fault);
        let _compositor = start_compositor(&shop, &mut player);
        let mut player = Running(player.stderr(Stdio::piped()).spawn().unwrap());
        let status = wait_for(|| player.0.try_wait().unwrap(), || format!("the window froze after {call}"));
        let log = std::io::read_to_string(player.0.stderr.take().unwrap()).unwrap();
        assert!(status.success() && log.contains("faulty driver"), "{log}");
    }
}

#[test]
fn a_device_with_metals_limits_gives_each_slot_its_own_sampler() {
    let (shop, mut content, mut material) = (Workshop::default(), SceneContent::default(), chalk());
    let mut beyond = |texels: &[[u8; 4]], wrap| {
        let mut used = add_row_texture(&mut content, texels).unwrap();
        used.transform.offset = [1.0, 0.0];
        content.assets.textures[used.texture.index()].sampler.wrap = [wrap; 2];
        Some(used)
    };
    material.set_texture(TextureSlot::BaseColor, beyond(&[[200, 0, 0, 255], [0, 200, 0, 128]], Wrap::Mirror));
    material.set_texture(TextureSlot::Emissive, beyond(&[[0, 0, 200, 255], [0, 0, 0, 255]], Wrap::Repeat));
    material.set_texture(TextureSlot::SpecularColor, beyond(&[[255; 4], [0; 4]], Wrap::Clamp));
    material.set_texture(TextureSlot::SheenColor, beyond(&[[255; 4], [0; 4]], Wrap::Repeat));
    material.set(Parameter::SheenColor, &[1.0; 3]).set(Parameter::SheenRoughness, &[0.8]);
    material.set(Parameter::Emissive, &[1.0; 3]).alpha_mode = firepack::AlphaMode::Blend;
    add_shown(&mut content, square(), material, Transform::IDENTITY);
    firepack::write_file(&content, shop.path("card.pack")).unwrap();
    shop.screenshot("card.pack");
    let same = "card.pack --validation --screenshot same.png --compare shot.png --tolerance 1";
    let output = faulty_player(&shop, same, "metal").output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

#[test]
fn a_device_whose_fragments_cannot_store_still_blends() {
    let shop = with_card([1.0, 0.0, 0.0, 1.0]);
    let mut content = SceneContent::default();
    for (color, z) in [([0.0, 1.0, 0.0, 0.5], 0.2), ([0.0, 0.0, 1.0, 0.5], 0.1)] {
        let mut material = colored(color);
        material.alpha_mode = firepack::AlphaMode::Blend;
        add_shown(&mut content, square(), material, Transform::from_translation([0.0, 0.0, z]));
    }
    firepack::write_file(&content, shop.path("veils.pack")).unwrap();
    shop.screenshot("card.pack veils.pack");
    let same = "card.pack veils.pack --validation --screenshot same.png --compare shot.png --tolerance 3";
    let output = faulty_player(&shop, same, "no-stores").output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}
