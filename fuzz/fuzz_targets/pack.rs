//! The input is a pack, whose checksums are made to match so that the fuzzer reaches the rules behind them.

#![no_main]

use std::hint::black_box;
use std::io::Cursor;

use firepack::{NodeProperty, Pack, PackWriter, SceneContent, Target};
use twox_hash::XxHash3_64;

const HEADER_BYTES: usize = 64;
const ENTRY_BYTES: usize = 40;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let mut words = vec![0_u128; input.len().div_ceil(16)];
    let file = &mut bytemuck::cast_slice_mut(&mut words)[..input.len()];
    file.copy_from_slice(input);
    repair_checksums(file);

    let Ok(pack) = Pack::open(file) else { return };
    // `firecook info` does this much with a pack that is only opened.
    black_box((pack.unverified().gpu_bytes(), pack.unverified().scene.nodes().count()));
    if let Ok(content) = pack.verify() {
        use_as_a_player_would(&content);
        write_again(&content);
    }
});

fn repair_checksums(file: &mut [u8]) -> Option<()> {
    let get = |file: &[u8], at: usize| Some(u64::from_le_bytes(*file.get(at..)?.first_chunk()?) as usize);
    let put = |file: &mut [u8], at: usize, value: u64| file[at..at + 8].copy_from_slice(&value.to_le_bytes());
    file.get(..HEADER_BYTES)?;
    if let Some(table) = get(file, 24).filter(|table| (HEADER_BYTES..=file.len()).contains(table)) {
        for entry in (table..file.len() - (ENTRY_BYTES - 1)).step_by(ENTRY_BYTES) {
            let (offset, len) = (get(file, entry + 16)?, get(file, entry + 24)?);
            if let Some(section) = file.get(offset..).and_then(|rest| rest.get(..len)) {
                put(file, entry + 32, XxHash3_64::oneshot(section));
            }
        }
        put(file, 32, XxHash3_64::oneshot(&file[table..]));
    }
    put(file, 56, XxHash3_64::oneshot(&file[..56]));
    Some(())
}

/// Follows every reference with indexing that panics.
fn use_as_a_player_would(content: &SceneContent<'_>) {
    let SceneContent { assets, scene, animations, .. } = content;
    black_box((scene.rest_transforms(), animations.default_clips()));
    for node in scene.nodes() {
        black_box(node.light.map(|light| &assets.lights[light.index()]));
        black_box(node.camera.map(|camera| &assets.cameras[camera.index()]));
        for object in node.render_objects.iter().map(|object| &assets.render_objects[object.index()]) {
            for (_, used) in assets.materials[object.material.index()].textures() {
                let image = &assets.images[assets.textures[used.texture.index()].image.index()];
                image.layout.levels().for_each(|level| _ = black_box(&image.texels[level.bytes]));
            }
            if let Some(skin) = node.skin.map(|skin| &assets.skins[skin.index()]) {
                for joint in assets.meshes[object.mesh.index()].influences.iter().flat_map(|set| set.joints) {
                    black_box((skin.joint_from_mesh[joint as usize], scene.node(skin.joints[joint as usize]).unwrap()));
                }
            }
        }
    }
    for mesh in &assets.meshes {
        let indices: Vec<u32> = mesh.levels().flat_map(|(indices, _)| indices.to_vec()).collect();
        indices.iter().for_each(|&index| _ = black_box(mesh.positions[index as usize]));
        for cluster in mesh.hierarchy().iter().flat_map(|hierarchy| hierarchy.clusters.iter()) {
            black_box(&indices[cluster.first_triangle as usize * 3..][..cluster.triangle_count as usize * 3]);
        }
        mesh.morphs.deltas.iter().for_each(|delta| _ = black_box(&mesh.morphs.targets[delta.target()]));
    }
    for clip in &animations.clips {
        for binding in &clip.bindings {
            let (curve, time) = (&animations.curves[binding.curve.index()], clip.duration * 0.37);
            match binding.target {
                Target::Node(_, NodeProperty::Rotation) => _ = black_box(curve.sample_rotation(time)),
                _ => curve.sample(time, &mut vec![0.0; curve.components]),
            }
        }
    }
}

fn write_again(content: &SceneContent<'_>) {
    let writer = PackWriter::new(Cursor::new(Vec::new())).unwrap();
    writer.finish(content).expect("what verifies can be written");
}
