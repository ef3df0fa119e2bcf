//! Content with everything that the sections for characters, looks, colliders and suns can hold.

use firepack::*;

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
