//! Clips, each of which keeps its id as its index. What plain channels cannot move goes through KHR_animation_pointer.

use std::collections::HashMap;

use firepack::{
    CameraProperty, Clip, Curve, CurveId, Interpolation, LightKind, LightProperty, NodeProperty, Projection,
    SceneContent, Target,
};
use gltf::json::accessor::Type;
use gltf::json::animation::{self, Sampler};
use gltf::json::validation::Checked::Valid;
use gltf::json::{self, Accessor, Index};

use super::builder::{Builder, Place};
use super::keys::Keys;
use super::materials::{parameter_pointer, slot_pointer};
use super::nodes::WrittenNode;
use crate::schema::{Animation, Channel, ChannelTarget};

/// What glTF expects of a sampler's output.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Output {
    Floats,
    Rotations,
    /// This many morph weights for each key.
    Weights(usize),
    Booleans,
}

struct Writer<'w, 'a> {
    content: &'w SceneContent<'a>,
    nodes: &'w [WrittenNode],
    builder: &'w mut Builder,
    /// The key is the curve, its output, and the bits of the time that it is held until.
    samplers: HashMap<(CurveId, Output, Option<u32>), Sampler>,
    /// The key is the bits of the times.
    inputs: HashMap<Vec<u32>, Index<Accessor>>,
    /// The node that clips move if they move nothing else.
    idle_node: Option<Index<json::Node>>,
}

pub fn write(content: &SceneContent<'_>, nodes: &[WrittenNode], builder: &mut Builder) {
    let mut writer =
        Writer { content, nodes, builder, samplers: HashMap::new(), inputs: HashMap::new(), idle_node: None };
    for (index, clip) in content.animations.clips.iter().enumerate() {
        writer.write_clip(clip, Place("clip", index, &clip.name));
    }
}

fn on_node(node: usize, path: &str) -> ChannelTarget {
    ChannelTarget { node: Some(node), path: path.to_owned(), extensions: None }
}

impl Writer<'_, '_> {
    fn write_clip(&mut self, clip: &Clip, place: Place<'_>) {
        let mut channels = Vec::new();
        for binding in &clip.bindings {
            let targets = self.targets(binding.target, place);
            channels.extend(targets.into_iter().map(|(target, output)| (target, binding.curve, output)));
        }
        let curves = &self.content.animations.curves;
        let last_keys = channels.iter().filter_map(|(_, curve, _)| curves[curve.index()].times.last());
        let last_key = last_keys.copied().fold(0.0, f32::max);
        if last_key > clip.duration {
            self.builder.note(place, "a glTF animation lasts until its last key, so it becomes longer");
        }

        let mut animation = Animation { name: clip.name.clone(), channels: Vec::new(), samplers: Vec::new() };
        let mut add = |target, sampler| {
            let sampler = Index::push(&mut animation.samplers, sampler);
            animation.channels.push(Channel { sampler, target });
        };
        if channels.is_empty() {
            // glTF has no empty animation, and leaving this one out would renumber the others.
            let still = Curve::new(Interpolation::Step, 3, vec![clip.duration], vec![0.0; 3]);
            add(on_node(self.idle_node().value(), "translation"), self.sampler(&still, Output::Floats, None));
        }
        for (nth, (target, curve, output)) in channels.into_iter().enumerate() {
            // The cooker drops keys that change nothing, and one of them may have given the clip its length.
            let hold_until = (nth == 0 && last_key < clip.duration).then_some(clip.duration);
            let key = (curve, output, hold_until.map(f32::to_bits));
            let known = self.samplers.get(&key).cloned();
            let sampler = known.unwrap_or_else(|| self.sampler(&curves[curve.index()], output, hold_until));
            add(target, self.samplers.entry(key).or_insert(sampler).clone());
        }
        self.builder.animations.push(animation);
    }

    fn idle_node(&mut self) -> Index<json::Node> {
        *self.idle_node.get_or_insert_with(|| {
            let node = self.builder.root.push(json::Node::default());
            self.builder.root.scenes[0].nodes.push(node);
            node
        })
    }

    /// The channels that move one target. There are none if moving it has no effect.
    fn targets(&mut self, target: Target, place: Place<'_>) -> Vec<(ChannelTarget, Output)> {
        let Target::Node(node, property) = target else {
            return Vec::from_iter(
                self.asset_pointer(target, place).map(|path| (self.by_pointer(path), Output::Floats)),
            );
        };
        let (morphed, node) = (&self.nodes[node.index()].morphed, node.index());
        match property {
            NodeProperty::Translation => vec![(on_node(node, "translation"), Output::Floats)],
            NodeProperty::Rotation => vec![(on_node(node, "rotation"), Output::Rotations)],
            NodeProperty::Scale => vec![(on_node(node, "scale"), Output::Floats)],
            NodeProperty::MorphWeights => morphed
                .iter()
                .map(|&(holder, count)| (on_node(holder.value(), "weights"), Output::Weights(count)))
                .collect(),
            NodeProperty::MorphWeight(weight) => {
                let holders = morphed.iter().filter(|(_, count)| (weight as usize) < *count);
                holders
                    .map(|(holder, _)| (self.by_pointer(format!("/nodes/{holder}/weights/{weight}")), Output::Floats))
                    .collect()
            }
            NodeProperty::Visible => {
                vec![(
                    self.by_pointer(format!("/nodes/{node}/extensions/KHR_node_visibility/visible")),
                    Output::Booleans,
                )]
            }
            _ => Vec::from_iter(self.unsupported(place)),
        }
    }

    fn by_pointer(&mut self, pointer: String) -> ChannelTarget {
        let extension =
            (self.builder.use_extension("KHR_animation_pointer"), serde_json::json!({ "pointer": pointer }));
        ChannelTarget { node: None, path: "pointer".into(), extensions: Some([extension].into_iter().collect()) }
    }

    fn asset_pointer(&mut self, target: Target, place: Place<'_>) -> Option<String> {
        let assets = &self.content.assets;
        Some(match target {
            Target::Material(id, parameter) => {
                format!("/materials/{}{}", id.0, parameter_pointer(&assets.materials[id.index()], parameter)?)
            }
            Target::UvTransform(id, slot, part) => {
                let slot = slot_pointer(&assets.materials[id.index()], slot)?;
                format!("/materials/{}{slot}/extensions/KHR_texture_transform/{}", id.0, part.name())
            }
            Target::Light(id, property) => {
                let path = match (property, assets.lights[id.index()].kind) {
                    (LightProperty::Color, _) => "color",
                    (LightProperty::Intensity, _) => "intensity",
                    (LightProperty::Range, LightKind::Point | LightKind::Spot { .. }) => "range",
                    (LightProperty::InnerAngle, LightKind::Spot { .. }) => "spot/innerConeAngle",
                    (LightProperty::OuterAngle, LightKind::Spot { .. }) => "spot/outerConeAngle",
                    _ => return None,
                };
                format!("/extensions/KHR_lights_punctual/lights/{}/{path}", id.0)
            }
            Target::Camera(id, property) => {
                use {CameraProperty::*, Projection::*};
                let path = match (property, assets.cameras[id.index()].projection) {
                    (Aspect, Perspective { aspect: None, .. }) | (Far, Perspective { far: None, .. }) => {
                        return self.unsupported(place);
                    }
                    (YFov, Perspective { .. }) => "perspective/yfov",
                    (Aspect, Perspective { .. }) => "perspective/aspectRatio",
                    (Near, Perspective { .. }) => "perspective/znear",
                    (Far, Perspective { .. }) => "perspective/zfar",
                    (Near, Orthographic { .. }) => "orthographic/znear",
                    (Far, Orthographic { .. }) => "orthographic/zfar",
                    (HalfWidth, Orthographic { .. }) => "orthographic/xmag",
                    (HalfHeight, Orthographic { .. }) => "orthographic/ymag",
                    _ => return None,
                };
                format!("/cameras/{}/{path}", id.0)
            }
            _ => return self.unsupported(place),
        })
    }

    fn unsupported<T>(&mut self, place: Place<'_>) -> Option<T> {
        self.builder.note(place, "it moves a property that glTF cannot animate, so that channel is left out");
        None
    }

    fn sampler(&mut self, curve: &Curve<'_>, output: Output, hold_until: Option<f32>) -> Sampler {
        let mut keys = Keys::new(curve, output == Output::Rotations);
        if let Some(time) = hold_until {
            keys.hold_until(time);
        }
        let values = match output {
            Output::Booleans => {
                let switches: Vec<u8> = keys.key_values().map(|value| u8::from(value[0] != 0.0)).collect();
                keys.interpolation = Interpolation::Step;
                self.builder.dense(&switches, Type::Scalar, None)
            }
            Output::Weights(count) => {
                keys.resize(count);
                self.builder.dense(&keys.values, Type::Scalar, None)
            }
            Output::Floats | Output::Rotations => {
                let shape = [Type::Scalar, Type::Vec2, Type::Vec3, Type::Vec4][curve.components - 1];
                self.builder.dense(&keys.values, shape, None)
            }
        };
        let input = *self.inputs.entry(bytemuck::cast_slice(&keys.times).to_vec()).or_insert_with(|| {
            let mut times = self.builder.dense(&keys.times, Type::Scalar, None);
            [times.min, times.max] = [keys.times.first(), keys.times.last()].map(|time| Some([*time?].into()));
            self.builder.root.push(times)
        });
        let interpolation = Valid(match keys.interpolation {
            Interpolation::Step => animation::Interpolation::Step,
            Interpolation::CubicSpline => animation::Interpolation::CubicSpline,
            _ => animation::Interpolation::Linear,
        });
        Sampler { input, interpolation, output: self.builder.root.push(values), extensions: None, extras: None }
    }
}
