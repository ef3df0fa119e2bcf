//! The input is a pack, whose checksums are made to match so that the fuzzer reaches the rules behind them.

#![no_main]

use std::hint::black_box;
use std::io::Cursor;

use firepack::{NodeProperty, PackFile, PackWriter, SceneContent, Target};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let mut bytes = input.to_vec();
    fire_fuzz::repair_checksums(&mut bytes);
    let file = PackFile::from_bytes(&bytes).unwrap();

    let Ok(pack) = file.open() else { return };
    // `firecook info` does this much with a pack that is only opened.
    black_box((pack.unverified().gpu_bytes(), pack.unverified().scene.rest_transforms()));
    if let Ok(content) = pack.verify() {
        use_as_a_player_would(&content);
        write_again(&content);
    }
});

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
    for image in &assets.images {
        black_box(image.layout.levels().last().map(|level| image.decode_level(&level)));
    }
    for mesh in &assets.meshes {
        let indices: Vec<u32> = mesh.levels().flat_map(|(indices, _)| indices.to_vec()).collect();
        indices.iter().for_each(|&index| _ = black_box(mesh.positions[index as usize]));
        for cluster in mesh.hierarchy().iter().flat_map(|hierarchy| hierarchy.clusters.iter()) {
            black_box(&indices[cluster.first_triangle as usize * 3..][..cluster.triangle_count as usize * 3]);
        }
        mesh.morphs.deltas.iter().for_each(|delta| _ = black_box(&mesh.morphs.targets[delta.target()]));
    }
    for collider in &assets.colliders {
        let mesh = &assets.collision_meshes[collider.mesh.index()];
        black_box(scene.node(collider.node).unwrap());
        mesh.triangles.as_flattened().iter().for_each(|&index| _ = black_box(mesh.positions[index as usize]));
    }
    for clip in &animations.clips {
        if let Some(motion) = clip.root_motion {
            animations.curves[motion.translation.index()].sample(clip.time_at(0.37) as f32, &mut [0.0; 3]);
            animations.curves[motion.heading.index()].sample(clip.duration, &mut [0.0]);
        }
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
