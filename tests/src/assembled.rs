//! Content with everything that the sections for characters, looks, colliders and suns can hold.

use firepack::*;

use crate::everything::clustered;
use crate::shapes::{add_even_sky, add_shown, add_sunny_sky, chalk, placed, square};

/// It is kept as `tests/golden/assembled.pack`.
pub fn assembled() -> SceneContent<'static> {
    let mut content = SceneContent::default();
    add_shown(&mut content, square(), chalk(), placed([0.0; 3], [1.0; 3]));
    for (name, casts_shadows) in [("sun", true), ("fill", false)] {
        let mut light = Light::new(name, LightKind::Directional, 1.0);
        light.casts_shadows = casts_shadows;
        content.assets.add_light(light);
    }
    for (name, shape) in [("floor", CollisionShape::Triangles), ("hull", CollisionShape::Convex)] {
        let corners = vec![[0.0; 3], [1.0, 0.0, 0.0], [0.0, 2.0, 0.0]];
        let mesh = content.assets.add_collision_mesh(CollisionMesh::new(shape, corners, vec![[0, 1, 2]]));
        content.assets.colliders.push(Collider::new(content.scene.add_node(&Node::named(name)), mesh));
    }

    let animations = &mut content.animations;
    let travel =
        animations.add_curve(Curve::new(Interpolation::Linear, 3, vec![0.0, 2.0], vec![0.0, 0.0, 0.0, 0.0, 0.0, 3.0]));
    let heading = animations.add_curve(Curve::new(Interpolation::Linear, 1, vec![0.0, 2.0], vec![0.0, 7.0]));
    let bindings = vec![Binding { curve: travel, target: Target::Node(NodeId(0), NodeProperty::Translation) }];
    animations.add_clip("plain", bindings.clone());
    animations.add_clip("walk", bindings);
    let walk = &mut animations.clips[1];
    (walk.speed, walk.phase, walk.markers) = (1.5, 0.25, vec![Marker::new("left", 0.5), Marker::new("right", 1.5)]);
    walk.root_motion.insert(RootMotion::new(travel, heading)).node = Some(NodeId(0));

    let look = &mut content.look;
    (look.style, look.exposure, look.sky) = (Some(LookStyle::Studio), Some(Exposure::Fixed(2.0)), Some(true));
    (look.sky_rotation, look.sky_intensity) = (Some(1.5), Some(0.5));
    content
}

/// Two skies, of which the second has a sun. It is kept as `tests/golden/sunny.pack`.
pub fn sunny() -> SceneContent<'static> {
    let mut content = SceneContent::default();
    add_even_sky(&mut content, 1.0);
    add_sunny_sky(&mut content, 0.5, [0.0, 1.0, 0.0], 0.0, 0.25);
    content.assets.environments[1].sun.as_mut().unwrap().irradiance = [3.0, 2.0, 1.0];
    content
}

/// The cases that the other golden packs lack. It is kept as `tests/golden/variety.pack`.
pub fn variety() -> SceneContent<'static> {
    let mut content = clustered();
    let mesh = &mut content.assets.meshes[0];
    let hierarchy = mesh.hierarchy().unwrap().clone();
    let wide = |indices: &Indices<'_>| Indices::U32(indices.to_vec().into());
    (mesh.indices, mesh.lods[0].indices) = (wide(&mesh.indices), wide(&mesh.lods[0].indices));
    let further = hierarchy.further_lods.iter().map(|lod| Lod::new(wide(&lod.indices), lod.error));
    mesh.set_hierarchy(hierarchy.clusters.to_vec(), further.collect());
    content.assets.render_objects[0].model = Some("props/sail.glb".into());

    for format in ImageFormat::ALL.iter().take(19).filter(|format| format.name().starts_with("astc")) {
        // The block has one colour all over.
        let block = [0xfc, 0xfd, 255, 255, 255, 255, 255, 255, 0, 10, 0, 20, 0, 30, 255, 255];
        let layout = ImageLayout::new(13, 25, *format);
        content.assets.add_image(Image::new(format.name(), layout, block.repeat(layout.byte_len() / 16)));
    }

    add_sunny_sky(&mut content, 0.5, [0.6, 0.8, 0.0], 1.0, 0.25);
    let sun = content.assets.environments[0].sun.as_mut().unwrap();
    for (cube, side, mip_count) in [(&mut sun.diffuse, 2, 1), (&mut sun.specular, 4, 3)] {
        (cube.layout.width, cube.layout.height, cube.layout.mip_count) = (side, side, mip_count);
        cube.texels = (0..cube.layout.byte_len()).map(|at| (at * 7 / side as usize) as u8).collect();
    }

    let (animations, ends) = (&mut content.animations, || vec![0.0, 2.0]);
    let travel = animations.add_curve(Curve::new(Interpolation::Linear, 3, ends(), vec![0.0, 0.0, 0.0, 1.0, 2.0, 3.0]));
    let heading = animations.add_curve(Curve::new(Interpolation::Linear, 1, ends(), vec![0.0, 4.0]));
    for name in ["backwards", "roaming"] {
        let target = Target::Node(NodeId(0), NodeProperty::Translation);
        animations.add_clip(name, vec![Binding { curve: travel, target }]);
    }
    (animations.clips[0].speed, animations.clips[1].root_motion) = (-2.0, Some(RootMotion::new(travel, heading)));

    (content.look.style, content.look.exposure) = (Some(LookStyle::Reference), Some(Exposure::Auto));
    content.custom_sections.push(CustomSection::new(*b"navm", vec![1, 2, 3]));
    content
}
