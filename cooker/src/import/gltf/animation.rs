//! Animations become clips. Every one is kept, even if it moves nothing in this scene, so that indices stay the file's.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};

use firepack::{Animations, Binding, Curve, CurveId, Interpolation, NodeProperty, Target};
use gltf::json;
use gltf::json::validation::Checked;
use serde::Deserialize;

use super::accessor::{Accessor, Accessors};
use super::buffers::Buffers;
use super::document::{Extensions, check_finite};
use super::elements::Picked;
use super::targets::{Targets, Unresolved};
use crate::import::limits::{Allowance, BYTES_PER_BINDING};
use crate::import::problem::{Result, Warnings, quoted, refuse};

/// The gltf crate's own type insists on a target node, which a pointer does not have.
#[derive(Deserialize)]
struct SourceAnimation {
    #[serde(default)]
    name: String,
    #[serde(default)]
    channels: Vec<Channel>,
    #[serde(default)]
    samplers: Vec<json::animation::Sampler>,
}

#[derive(Deserialize)]
struct Channel {
    sampler: usize,
    target: ChannelTarget,
}

#[derive(Deserialize)]
struct ChannelTarget {
    node: Option<usize>,
    #[serde(default)]
    path: String,
    #[serde(default)]
    extensions: Extensions,
}

#[derive(Deserialize)]
struct Pointer {
    pointer: String,
}

/// Samplers that are alike in all this share a curve, across clips too.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct CurveKey {
    input: usize,
    output: usize,
    interpolation: Interpolation,
    components: usize,
    is_rotation: bool,
}

struct PlannedCurve {
    place: String,
    key: CurveKey,
    times: Accessor,
    values: Accessor,
}

struct Planner<'p, 'a> {
    targets: &'p Targets<'p>,
    accessors: &'p mut Accessors<'a>,
    allowance: &'p mut Allowance,
    warnings: &'p mut Warnings,
    curve_ids: HashMap<CurveKey, CurveId>,
    curves: Vec<PlannedCurve>,
}

pub fn import(
    targets: &Targets<'_>,
    accessors: &mut Accessors<'_>,
    allowance: &mut Allowance,
    warnings: &mut Warnings,
) -> Result<Animations<'static>> {
    let (table, buffers) = (targets.document.table("animations"), accessors.buffers);
    let mut planner =
        Planner { targets, accessors, allowance, warnings, curve_ids: HashMap::new(), curves: Vec::new() };
    let mut clips = Vec::new();
    for index in 0..table.len() {
        let source: SourceAnimation = table.get(index)?;
        let (bindings, idle_end) = planner.clip(&source, index)?;
        clips.push((source.name, bindings, idle_end));
    }

    let mut animations = Animations::default();
    for planned in &planner.curves {
        animations.add_curve(planned.decode(buffers)?);
    }
    for (name, bindings, idle_end) in clips {
        let id = animations.add_clip(name, bindings);
        let duration = &mut animations.clips[id.index()].duration;
        *duration = duration.max(idle_end);
    }
    Ok(animations)
}

impl Planner<'_, '_> {
    /// The bindings, and the last key of the channels that have none, which still counts towards the clip's length.
    fn clip(&mut self, source: &SourceAnimation, index: usize) -> Result<(Vec<Binding>, f32)> {
        let (mut bindings, mut idle_end) = (Vec::new(), 0.0_f32);
        for (nth, channel) in source.channels.iter().enumerate() {
            let place = format!("animations[{index}].channels[{nth}]");
            let Some(sampler) = source.samplers.get(channel.sampler) else {
                refuse!(place, "sampler {} is out of range: there are {}", channel.sampler, source.samplers.len());
            };
            let targets = self.resolve(&channel.target, &place)?;
            self.allowance.spend(targets.len() as u64 * BYTES_PER_BINDING, &place)?;
            let sampler_place = format!("animations[{index}].samplers[{}]", channel.sampler);
            let curve = match targets.first() {
                Some(&target) => self.curve(sampler, target, channel.target.node.is_none(), sampler_place)?,
                None => None,
            };
            match curve {
                Some(curve) => bindings.extend(targets.into_iter().map(|target| Binding { curve, target })),
                None => idle_end = idle_end.max(self.last_time(sampler).unwrap_or(0.0)),
            }
        }

        let (count, mut moved) = (bindings.len(), HashSet::new());
        bindings.reverse();
        bindings.retain(|binding| moved.insert(binding.target));
        bindings.reverse();
        let message = "two channels move one property, and the later one stands";
        self.warnings.add_many(
            "repeated-channel",
            count - bindings.len(),
            format_args!("animations[{index}]"),
            message,
        );
        Ok((bindings, idle_end))
    }

    fn resolve(&mut self, target: &ChannelTarget, channel_place: &str) -> Result<Vec<Target>> {
        let place = format_args!("{channel_place}.target");
        let pointer = match (target.extensions.get::<Pointer>("KHR_animation_pointer", place)?, target.node) {
            (Some(Pointer { pointer }), _) => pointer,
            (None, Some(node)) => format!("/nodes/{node}/{}", target.path.trim().to_ascii_lowercase()),
            // glTF leaves such channels to extensions.
            (None, None) => return Ok(Vec::new()),
        };
        let (kind, cause) = match self.targets.resolve(&pointer) {
            Ok(targets) => return Ok(targets),
            Err(Unresolved::OutOfRange) => ("channel-range", "is out of range"),
            Err(Unresolved::Unsupported) => ("channel-target", "is not a property that can be animated"),
            Err(Unresolved::NoMorphs) => ("channel-morphs", "has no such morph targets"),
        };
        self.warnings.add(kind, place, format_args!("{} {cause}, so the channel is left out", quoted(&pointer)));
        Ok(Vec::new())
    }

    fn curve(
        &mut self,
        sampler: &json::animation::Sampler,
        target: Target,
        is_pointer: bool,
        place: String,
    ) -> Result<Option<CurveId>> {
        let mut interpolation = match sampler.interpolation {
            Checked::Valid(json::animation::Interpolation::Step) => Interpolation::Step,
            Checked::Valid(json::animation::Interpolation::Linear) => Interpolation::Linear,
            Checked::Valid(json::animation::Interpolation::CubicSpline) => Interpolation::CubicSpline,
            Checked::Invalid => refuse!(format_args!("{place}.interpolation"), "it is not LINEAR, STEP or CUBICSPLINE"),
        };
        if matches!((target, interpolation), (Target::Node(_, NodeProperty::Visible), Interpolation::Linear)) {
            interpolation = Interpolation::Step;
        }
        let components = target.components().unwrap_or_else(|| match target {
            Target::Node(id, _) => self.targets.content.scene.node(id).map_or(0, |node| node.morph_weights.len()),
            _ => 0,
        });
        let (input, output) = (sampler.input.value(), sampler.output.value());
        let times = self.accessors.get(input, &[1], format_args!("{place}.input"), self.warnings)?;
        let values = self.accessors.get(output, &[], format_args!("{place}.output"), self.warnings)?;
        if times.count == 0 {
            self.warnings.add("no-keys", place, "it has no keys, so its channel is left out");
            return Ok(None);
        }
        let needed = times.count as u64 * (components * interpolation.values_per_key()) as u64;
        let found = values.count as u64 * values.format.width as u64;
        if found != needed {
            let cause = format!("its output has {found} numbers, and its {} keys need {needed}", times.count);
            if !is_pointer {
                refuse!(place, "{cause}");
            }
            self.warnings.add("pointer-type", place, format_args!("{cause}, so its channel is left out"));
            return Ok(None);
        }

        let is_rotation = matches!(target, Target::Node(_, NodeProperty::Rotation));
        let key = CurveKey { input, output, interpolation, components, is_rotation };
        Ok(Some(match self.curve_ids.entry(key) {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(unknown) => {
                self.allowance.spend(times.cost(times.count) + values.cost(values.count), &place)?;
                self.curves.push(PlannedCurve { place, key, times, values });
                *unknown.insert(CurveId::new(self.curves.len() - 1))
            }
        }))
    }

    /// Faults are passed over, since nothing else reads this sampler.
    fn last_time(&mut self, sampler: &json::animation::Sampler) -> Option<f32> {
        let times = self.accessors.get(sampler.input.value(), &[1], "", &mut Warnings::default()).ok()?;
        let last = Picked::These(vec![times.count.checked_sub(1).filter(|_| times.sparse_count() == 0)? as u32]);
        let [time] = times.open(self.accessors.buffers).ok()?.read(&last)[0];
        time.is_finite().then_some(time)
    }
}

impl PlannedCurve {
    fn decode(&self, buffers: &Buffers<'_>) -> Result<Curve<'static>> {
        let (times, values) = (self.times.open(buffers)?.flat(), self.values.open(buffers)?.flat());
        let input_place = format_args!("{}.input", self.place);
        check_finite(&times, input_place)?;
        check_finite(&values, format_args!("{}.output", self.place))?;
        if let Some(key) = times.windows(2).position(|pair| pair[1] < pair[0]) {
            refuse!(
                input_place,
                "its times go backwards, from {} to {} at key {}",
                times[key],
                times[key + 1],
                key + 1
            );
        }
        Ok(if self.key.is_rotation {
            Curve::rotation(self.key.interpolation, times, values.as_chunks().0.to_vec())
        } else {
            Curve::new(self.key.interpolation, self.key.components, times, values)
        })
    }
}
