//! Valid content that breaks as many of glTF's rules as it can, for testing the export.

use std::f32::consts::FRAC_PI_2;

use firepack::*;

use crate::shapes::{add_object, add_row_texture, colored, square};

pub fn awkward() -> SceneContent<'static> {
    let mut content = SceneContent::default();
    add_surfaces(&mut content);
    add_rig(&mut content);
    add_sheared(&mut content);
    add_lights_and_cameras(&mut content);
    add_clips(&mut content);
    content.custom_sections.push(CustomSection::new(*b"navm", vec![1]));
    content
}

/// One node shows a mesh with no UVs, normals or tangents, in materials that need them all.
fn add_surfaces(content: &mut SceneContent<'static>) {
    let mut glowing = Material::new("glowing");
    glowing.extras = "not JSON".into();
    glowing.set(Parameter::Emissive, &[4.0, 2.0, 0.0]).set(Parameter::Roughness, &[1.5]).set(Parameter::Ior, &[0.5]);
    glowing.set(Parameter::AnisotropyStrength, &[0.5]).set(Parameter::NormalScale, &[2.0]);
    let mut texture = add_row_texture(content, &[[200, 100, 50, 255]]);
    texture.iter_mut().for_each(|used| used.uv_set = 2);
    glowing.set_texture(TextureSlot::BaseColor, texture).set_texture(TextureSlot::Occlusion, texture);
    let bright = Image::new("bright", ImageLayout::new(1, 1, ImageFormat::Rgb9e5), vec![0, 1, 0, 17 << 3]);
    let bright = Texture::new(content.assets.add_image(bright));
    glowing.set_texture(TextureSlot::SheenColor, Some(TextureUse::new(content.assets.add_texture(bright))));
    content.assets.add_image(Image::new("unread", ImageLayout::new(1, 1, ImageFormat::Rgba8), vec![0; 4]));

    let corners = vec![[-3.0, 0.0, 0.0], [-2.0, 0.0, 0.0], [-3.0, 1.0, 0.0]];
    let shown = add_object(content, Mesh::new("bare", corners.clone(), vec![0, 1, 2]), glowing);
    let (winter, other) = (content.assets.add_variant("winter".into()), content.assets.add_material(colored([1.0; 4])));
    content.assets.render_objects[0].variants = vec![(winter, other), (winter, MaterialId(0))];
    content.scene.add_node(&Node::named("bare").showing(&shown));
    content.assets.add_mesh(Mesh::new("orphan", corners, vec![0, 1, 2]));
    add_object(content, square(), colored([0.0, 0.0, 0.0, 1.0]));
}

/// The skin names one joint twice and spans two roots. Its node also shows a rigid mesh, and has too many weights.
fn add_rig(content: &mut SceneContent<'static>) {
    let left = content.scene.add_node(&Node::named("left"));
    let right = content.scene.add_node(&Node::named("right").at(Transform::from_translation([0.0, 0.5, 0.0])));
    let skin =
        content.assets.add_skin(Skin::new("", vec![left, right, right], vec![Transform::IDENTITY.to_affine(); 3]));
    content.assets.add_skin(Skin::new("no joints", Vec::new(), Vec::new()));

    let morphed = |names: &[&str], is_skinned: bool| {
        let mut mesh = square();
        let lift = |vertex| (vertex == 2).then(|| MorphDelta::new(0, MorphAttribute::Position, [0.0, 0.5, 0.0]));
        mesh.morphs = Morphs::new(names.iter().copied().map(MorphTarget::new).collect(), (0..4).map(lift));
        if is_skinned {
            mesh.influences = vec![Influences { joints: [1, 2, 1, 2], weights: [30000, 20000, 15535, 0] }; 4].into();
        }
        mesh.update_bounds();
        mesh
    };
    let meshes = [morphed(&["smile", "idle"], true), morphed(&["smile"], true), morphed(&["smile"], false)];
    let shown = meshes.map(|mesh| add_object(content, mesh, colored([0.0, 1.0, 0.0, 1.0]))[0]);
    let mut body = Node::named("body").showing(&shown).at(Transform::from_translation([0.0, -3.0, 0.0]));
    (body.skin, body.morph_weights) = (Some(skin), &[0.25, 0.0, 1.0]);
    content.scene.add_node(&body);
}

fn add_sheared(content: &mut SceneContent<'static>) {
    let shown = add_object(content, square(), colored([1.0, 0.0, 0.0, 1.0]));
    let leaning = Transform {
        translation: [3.0, 0.0, 0.5],
        rotation: [0.0, 0.0, 0.6, 0.8],
        scale: [-1.0, 0.5, 1.0],
        shear: [0.5, 0.25, 0.0],
    };
    let parent = content.scene.add_node(&Node::named("leaning").showing(&shown).at(leaning));
    content
        .scene
        .add_node(&Node::named("rider").under(parent).showing(&shown).at(Transform::from_translation([0.0, 3.0, 0.0])));
    content.scene.add_node(&Node::named("stretching").at(leaning));
}

fn add_lights_and_cameras(content: &mut SceneContent<'static>) {
    let mut wide = Light::new("wide", LightKind::Spot { inner_angle: FRAC_PI_2, outer_angle: FRAC_PI_2 }, 3.0);
    wide.color = [2.0, 1.0, 0.0];
    let mut sun = Light::new("sun", LightKind::Directional, 1.0);
    sun.range = Some(5.0);
    let lenses = [
        Projection::Orthographic { half_width: -2.0, half_height: 2.0, near: -1.0, far: 9.0 },
        Projection::Perspective { y_fov: 1.0, aspect: None, near: 0.1, far: None },
    ];
    for (light, lens) in [wide, sun].into_iter().zip(lenses) {
        let mut node = Node::named("lamp").at(Transform::from_translation([0.0, 0.0, 4.0]));
        (node.light, node.camera) =
            (Some(content.assets.add_light(light)), Some(content.assets.add_camera(Camera::new("", lens))));
        content.scene.add_node(&node);
    }
}

fn add_clips(content: &mut SceneContent<'static>) {
    use Interpolation::*;
    let node = |name, property| Target::Node(content.scene.find(name).unwrap(), property);
    let number = || Curve::new(Linear, 1, vec![0.0, 1.0], vec![1.0, 2.0]);
    let half_turn = Curve::rotation(Linear, vec![0.0, 1.0], vec![[0.0, 0.0, 0.0, 1.0], [0.0, 0.0, 1.0, 0.0]]);
    let weights = Curve::new(Linear, 3, vec![-1.0, 0.5, 0.5, 1.0], [[0.0; 3], [1.0; 3], [0.25; 3], [2.0; 3]].concat());
    let moves = [
        (half_turn, node("leaning", NodeProperty::Rotation)),
        (weights, node("body", NodeProperty::MorphWeights)),
        (Curve::new(CubicSpline, 3, vec![0.5], vec![2.0; 9]), node("stretching", NodeProperty::Scale)),
        (number(), node("rider", NodeProperty::Visible)),
        (number(), Target::Material(MaterialId(0), Parameter::AttenuationDistance)),
        (number(), Target::Material(MaterialId(1), Parameter::NormalScale)),
        (number(), Target::Light(LightId(0), LightProperty::Range)),
        (number(), Target::Camera(CameraId(1), CameraProperty::Aspect)),
    ];
    let animations = &mut content.animations;
    let bindings = moves.map(|(curve, target)| Binding { curve: animations.add_curve(curve), target });
    animations.add_clip("long", bindings.to_vec());
    animations.add_clip("empty", Vec::new());
    animations.add_clip("short", bindings[..1].to_vec());
    animations.clips.iter_mut().zip([3.0, 2.0, 0.5]).for_each(|(clip, duration)| clip.duration = duration);
}
