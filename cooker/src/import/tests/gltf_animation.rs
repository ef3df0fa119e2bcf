//! Channels, samplers and pointers.

use firepack::{
    CameraId, CameraProperty, Interpolation, LightId, LightProperty, MaterialId, NodeId, NodeProperty, Parameter,
    Target, TextureSlot, UvTransformPart,
};

use super::*;

pub(super) fn path(path: &str) -> Value {
    json!({ "node": 0, "path": path })
}

pub(super) fn pointer(pointer: &str) -> Value {
    json!({ "path": "pointer", "extensions": { "KHR_animation_pointer": { "pointer": pointer } } })
}

impl Gltf {
    /// Adds a clip of one channel.
    pub(super) fn clip<const N: usize>(&mut self, target: Value, times: &[f32], values: &[[f32; N]]) -> &mut Self {
        let sampler = json!({ "input": self.floats::<1>(times.as_chunks().0), "output": self.floats(values) });
        self.add("animations", json!({ "samplers": [sampler], "channels": [{ "sampler": 0, "target": target }] }));
        self
    }
}

fn targets(content: &SceneContent<'_>) -> Vec<Target> {
    content.animations.clips.iter().flat_map(|clip| &clip.bindings).map(|binding| binding.target).collect()
}

#[test]
fn keys_may_be_one_or_share_a_time() {
    let mut gltf = Gltf::triangle();
    gltf.clip(path("scale"), &[0.0], &[[2.0; 3]]).clip(
        path("translation"),
        &[0.0, 1.0, 1.0, 2.0],
        &[[0.0; 3], [1.0; 3], [5.0; 3], [7.0; 3]],
    );
    let animations = gltf.import().clean().animations;
    assert_eq!((animations.clips[0].duration, animations.clips[1].duration), (0.0, 2.0));
    let mut value = [0.0; 3];
    animations.curves[1].sample(1.5, &mut value);
    assert_eq!(value, [6.0; 3]);
}

#[test]
fn rotations_are_normalised_and_turn_the_short_way() {
    let content = Gltf::triangle()
        .clip(path("rotation"), &[0.0, 1.0], &[[0.0, 0.0, 0.0, 2.0], [0.0, -3.0, 0.0, -4.0]])
        .import()
        .clean();
    let values = content.animations.curves[0].values.to_floats();
    assert!(glam::Vec4::from_slice(&values[4..]).abs_diff_eq(glam::vec4(0.0, 0.6, 0.0, 0.8), 1e-6));
}

#[test]
fn a_shared_sampler_is_one_curve_and_every_channel_counts_towards_the_length() {
    let mut gltf = Gltf::triangle();
    gltf.add("nodes", json!({ "name": "outside the scene" }));
    gltf.clip(path("scale"), &[1.0], &[[0.0; 3]; 3]).set("/animations/0/samplers/0/interpolation", "CUBICSPLINE");
    let (sampler, late) = (gltf.json["animations"][0]["samplers"][0].clone(), gltf.floats(&[[4.0]]));
    let channels = json!([
        { "sampler": 0, "target": path("scale") },
        { "sampler": 0, "target": path("translation") },
        { "sampler": 1, "target": { "node": 1, "path": "scale" } },
    ]);
    gltf.add(
        "animations",
        json!({ "name": "Go", "samplers": [sampler, { "input": late, "output": 0 }], "channels": channels }),
    );
    let content = gltf.import().clean();
    let animations = &content.animations;
    assert_eq!((animations.curves.len(), animations.curves[0].interpolation), (1, Interpolation::CubicSpline));
    assert_eq!((&*animations.clips[1].name, animations.clips[1].duration, targets(&content).len()), ("Go", 4.0, 3));
}

#[test]
fn samplers_that_make_no_sense_are_refused() {
    let with = |times: &[f32], values: &[[f32; 3]]| Gltf::triangle().clip(path("scale"), times, values).import();
    with(&[1.0, 0.5], &[[1.0; 3]; 2]).refused("animations[0].samplers[0].input", "backwards");
    with(&[0.0, 1.0], &[[1.0; 3]; 3]).refused("animations[0].samplers[0]", "9 numbers");
    with(&[0.0], &[[f32::NAN; 3]]).refused("animations[0].samplers[0].output", "NaN");
    with(&[], &[]).warned(&["no-keys"]);
}

#[test]
fn weights_move_the_instances_that_show_the_mesh() {
    let mut gltf = Gltf::triangle();
    gltf.clip(path("weights"), &[0.0], &[[0.5], [1.0]]).import().warned(&["channel-morphs"]);
    gltf.primitive("targets", json!([{ "POSITION": 0 }, { "POSITION": 0 }]));
    assert_eq!(gltf.import().clean().animations.curves[0].components, 2);
    gltf.set("/nodes/0/extensions/EXT_mesh_gpu_instancing/attributes/TRANSLATION", 0);
    assert_eq!(
        targets(&gltf.import().clean()),
        [1, 2, 3].map(|id| Target::Node(NodeId(id), NodeProperty::MorphWeights))
    );
}

#[test]
fn pointers_reach_nodes_materials_lights_and_cameras() {
    let mut gltf = Gltf::triangle().textured(json!({ "uri": "data:," })).with("/nodes/0/camera", 0);
    gltf.set("/cameras", [json!({ "perspective": { "yfov": 1, "znear": 1 } })]).primitive("targets", json!([{}]));
    gltf.set("/nodes/0/extensions/KHR_lights_punctual/light", 0)
        .set("/extensions/KHR_lights_punctual/lights", [json!({ "type": "spot" })]);
    let (node, material) = (NodeId(0), MaterialId(0));
    let scalars = [
        ("/nodes/0/extensions/KHR_node_visibility/visible", Target::Node(node, NodeProperty::Visible)),
        ("/nodes/0/weights/0", Target::Node(node, NodeProperty::MorphWeight(0))),
        ("/meshes/0/weights", Target::Node(node, NodeProperty::MorphWeights)),
        ("/materials/0/normalTexture/scale", Target::Material(material, Parameter::NormalScale)),
        ("/materials/0/extensions/KHR_materials_ior/ior", Target::Material(material, Parameter::Ior)),
        (
            "/materials/0/pbrMetallicRoughness/baseColorTexture/extensions/KHR_texture_transform/rotation",
            Target::UvTransform(material, TextureSlot::BaseColor, UvTransformPart::Rotation),
        ),
        (
            "/extensions/KHR_lights_punctual/lights/0/spot/outerConeAngle",
            Target::Light(LightId(0), LightProperty::OuterAngle),
        ),
        ("/cameras/0/perspective/yfov", Target::Camera(CameraId(0), CameraProperty::YFov)),
    ];
    scalars.iter().for_each(|(text, _)| _ = gltf.clip(pointer(text), &[0.0], &[[1.0]]));
    let content = gltf.import().clean();
    assert_eq!(targets(&content), scalars.map(|(_, target)| target));
    assert_eq!(content.animations.curves[0].interpolation, Interpolation::Step);

    for (text, kind) in [
        ("/nodes/0/extras/hp", "channel-target"),
        ("/nodes/9/scale", "channel-range"),
        ("/nodes/0/scale", "pointer-type"),
    ] {
        let content = Gltf::triangle().clip(pointer(text), &[0.0], &[[1.0]]).import().warned(&[kind]);
        assert_eq!((content.animations.clips.len(), targets(&content)), (1, Vec::new()));
    }
}

/// Applies the channels one after another, as a player of the source would, and compares that with the clip.
#[test]
fn the_last_channel_to_set_a_weight_stands_and_each_weight_has_one_curve() {
    let (mut random, folder) = (fastrand::Rng::with_seed(1), Folder::new());
    for _ in 0..200 {
        let mut gltf = Gltf::triangle();
        gltf.primitive("targets", json!([{}, {}, {}]));
        let (mut samplers, mut channels, mut wanted) = (Vec::new(), Vec::new(), [None; 3]);
        let (mut is_any_overridden, mut duration) = (false, 0.0_f32);
        for sampler in 0..random.usize(1..5) {
            let (target, weights) = match random.usize(0..5) {
                3 => (path("weights"), 0..3),
                4 => (pointer("/meshes/0/weights"), 0..3),
                weight => (pointer(&format!("/nodes/0/weights/{weight}")), weight..weight + 1),
            };
            let (interpolation, name) =
                [(Interpolation::Linear, "LINEAR"), (Interpolation::CubicSpline, "CUBICSPLINE")][random.usize(0..2)];
            let times = [0.0, f32::from(random.u8(1..9))];
            let values: Vec<f32> =
                (0..2 * weights.len() * interpolation.values_per_key()).map(|_| random.f32()).collect();
            let (input, output) = (gltf.floats::<1>(times.as_chunks().0), gltf.floats::<1>(values.as_chunks().0));
            samplers.push(json!({ "input": input, "output": output, "interpolation": name }));
            channels.push(json!({ "sampler": sampler, "target": target }));

            let mut sampled = [0.0; 3];
            firepack::Curve::new(interpolation, weights.len(), &times[..], &values[..]).sample(0.7, &mut sampled);
            weights
                .zip(sampled)
                .for_each(|(weight, value)| is_any_overridden |= wanted[weight].replace(value).is_some());
            duration = duration.max(times[1]);
        }
        gltf.add("animations", json!({ "samplers": samplers, "channels": channels }));
        let warnings: &[&str] = if is_any_overridden { &["repeated-channel"] } else { &[] };
        let animations = gltf.import_in(&folder).warned(warnings).animations;

        let mut found = [None; 3];
        for binding in &animations.clips[0].bindings {
            let weights = match binding.target {
                Target::Node(_, NodeProperty::MorphWeight(weight)) => weight as usize..weight as usize + 1,
                _ => 0..3,
            };
            let mut sampled = [0.0; 3];
            animations.curves[binding.curve.index()].sample(0.7, &mut sampled);
            weights.zip(sampled).for_each(|(weight, value)| assert_eq!(found[weight].replace(value), None));
        }
        assert_eq!((found, animations.clips[0].duration), (wanted, duration));
        assert_eq!(animations.curves.len(), animations.clips[0].bindings.len());
    }
}

#[test]
fn two_pointers_to_one_property_make_one_binding() {
    let mut gltf = Gltf::triangle().with("/nodes/0/camera", 0);
    gltf.set("/cameras", [json!({ "perspective": { "yfov": 1, "znear": 1 } })]);
    gltf.clip(pointer("/cameras/0/perspective/znear"), &[0.0], &[[1.0]]);
    gltf.clip(pointer("/cameras/00/orthographic/znear"), &[0.0], &[[2.0]]);
    let [first, mut second] = [0, 1].map(|index| gltf.json["animations"][index].clone());
    second["channels"][0]["sampler"] = 1.into();
    let both = |key: &str| json!([first[key][0], second[key][0]]);
    gltf.set("/animations", [json!({ "samplers": both("samplers"), "channels": both("channels") })]);
    let content = gltf.import().warned(&["repeated-channel"]);
    assert_eq!(targets(&content), [Target::Camera(CameraId(0), CameraProperty::Near)]);
    assert_eq!(*content.animations.curves[0].values.to_floats(), [2.0]);
}
