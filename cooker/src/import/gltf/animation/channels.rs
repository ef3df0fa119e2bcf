//! Plans the animations: every reference is checked and every cost is known before a key is read.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};

use firepack::{Curve, Interpolation, NodeProperty};
use gltf::json::animation::{self, Sampler};
use gltf::json::validation::Checked::{Invalid, Valid};
use serde::Deserialize;

use super::targets::{AnimatedProperty, Resolved, Targets, Unresolved};
use crate::diagnostic::{Kind, Result, Warnings, quoted, refuse};
use crate::import::gltf::data::accessor::{Accessor, Accessors};
use crate::import::gltf::data::buffers::Buffers;
use crate::import::gltf::document::items::extension;
use crate::import::gltf::document::repairs::Item;
use crate::import::gltf::document::tables::check_finite;
use crate::import::limits::{BYTES_PER_BINDING, DecodeBudget};
use crate::schema::{Animation, ChannelTarget};

#[derive(Deserialize)]
struct Pointer {
    pointer: String,
}

impl Item for Pointer {}

/// Samplers that are alike in all this share a curve, across clips too.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct CurveKey {
    input: usize,
    output: usize,
    interpolation: Interpolation,
    components: usize,
    is_rotation: bool,
}

pub struct PlannedCurve {
    place: String,
    key: CurveKey,
    pub times: Accessor,
    values: Accessor,
}

pub struct PlannedClip {
    pub name: String,
    /// Each channel with the position of its curve among the planned ones.
    pub channels: Vec<(Resolved, usize)>,
    /// The key times of the channels that move nothing, which still count towards the clip's length.
    pub idle_inputs: Vec<Accessor>,
}

/// Every animation is kept, even if it moves nothing in this scene, so that indices stay the file's.
pub struct PlannedAnimations {
    pub clips: Vec<PlannedClip>,
    pub curves: Vec<PlannedCurve>,
}

struct Planner<'p, 'a> {
    targets: &'p Targets<'p>,
    accessors: &'p mut Accessors<'a>,
    budget: &'p mut DecodeBudget,
    warnings: &'p mut Warnings,
    curve_places: HashMap<CurveKey, usize>,
    curves: Vec<PlannedCurve>,
}

pub fn plan(
    targets: &Targets<'_>,
    accessors: &mut Accessors<'_>,
    budget: &mut DecodeBudget,
    warnings: &mut Warnings,
) -> Result<PlannedAnimations> {
    let table = targets.document.table("animations");
    let mut planner =
        Planner { targets, accessors, budget, warnings, curve_places: HashMap::new(), curves: Vec::new() };
    let clips = (0..table.len()).map(|index| planner.clip(table.get(index)?, index)).collect::<Result<_>>()?;
    Ok(PlannedAnimations { clips, curves: planner.curves })
}

impl Planner<'_, '_> {
    fn clip(&mut self, source: Animation, index: usize) -> Result<PlannedClip> {
        let mut clip = PlannedClip { name: source.name, channels: Vec::new(), idle_inputs: Vec::new() };
        for (nth, channel) in source.channels.iter().enumerate() {
            let place = format!("animations[{index}].channels[{nth}]");
            let Some(sampler) = source.samplers.get(channel.sampler.value()) else {
                refuse!(
                    OutOfRange,
                    place,
                    "sampler {} is out of range: there are {}",
                    channel.sampler,
                    source.samplers.len()
                );
            };
            let sampler_place = format!("animations[{index}].samplers[{}]", channel.sampler);
            if let Some(resolved) = self.resolve(&channel.target, &place)?
                && let Some(curve) = self.curve(sampler, resolved, channel.target.node.is_none(), sampler_place)?
            {
                self.budget.spend_on_scene(0, resolved.count * BYTES_PER_BINDING, &place)?;
                clip.channels.push((resolved, curve));
            } else {
                // A fault in these times is passed over, since nothing else reads them.
                clip.idle_inputs.extend(self.accessors.get(sampler.input.value(), &[1], "", &mut Warnings::default()));
            }
        }
        self.spend_on_splitting(&clip, index)?;
        Ok(clip)
    }

    /// Beside a channel for one weight, a channel for all of them may become one for each.
    fn spend_on_splitting(&mut self, clip: &PlannedClip, index: usize) -> Result<()> {
        let is_single = |resolved: &Resolved| {
            matches!(resolved.animated, AnimatedProperty::Weights(_, NodeProperty::MorphWeight(_)))
        };
        let singles = clip.channels.iter().filter(|(resolved, _)| is_single(resolved));
        let meshes: HashSet<u32> = singles.filter_map(|(resolved, _)| resolved.mesh).collect();
        for (resolved, curve) in &clip.channels {
            if !is_single(resolved) && resolved.mesh.is_some_and(|mesh| meshes.contains(&mesh)) {
                let (parts, place) = (resolved.components as u64, format_args!("animations[{index}]"));
                let values = self.curves[*curve].values;
                self.budget.spend_on_scene(0, resolved.count * parts * BYTES_PER_BINDING, place)?;
                self.budget.spend(values.cost(values.count) * 2 + parts * size_of::<Curve<'_>>() as u64, place)?;
            }
        }
        Ok(())
    }

    fn resolve(&mut self, target: &ChannelTarget, channel_place: &str) -> Result<Option<Resolved>> {
        let place = format_args!("{channel_place}.target");
        let pointer =
            match (extension::<Pointer>(target.extensions.as_ref(), "KHR_animation_pointer", place)?, target.node) {
                (Some(Pointer { pointer }), _) => pointer,
                (None, Some(node)) => format!("/nodes/{node}/{}", target.path.trim().to_ascii_lowercase()),
                // glTF leaves such channels to extensions.
                (None, None) => return Ok(None),
            };
        let (kind, cause) = match self.targets.resolve(&pointer) {
            Ok(resolved) => return Ok(resolved),
            Err(Unresolved::OutOfRange) => (Kind::ChannelRange, "is out of range"),
            Err(Unresolved::Unsupported) => (Kind::ChannelTarget, "is not a property that can be animated"),
            Err(Unresolved::NoMorphs) => (Kind::ChannelMorphs, "has no such morph targets"),
        };
        self.warnings.add(kind, place, format_args!("{} {cause}, so the channel is left out", quoted(&pointer)));
        Ok(None)
    }

    fn curve(
        &mut self,
        sampler: &Sampler,
        resolved: Resolved,
        is_pointer: bool,
        place: String,
    ) -> Result<Option<usize>> {
        let Resolved { animated, components, .. } = resolved;
        let interpolation = match sampler.interpolation {
            Valid(animation::Interpolation::Step) => Interpolation::Step,
            Valid(animation::Interpolation::Linear)
                if matches!(animated, AnimatedProperty::Node(_, NodeProperty::Visible)) =>
            {
                Interpolation::Step
            }
            Valid(animation::Interpolation::Linear) => Interpolation::Linear,
            Valid(animation::Interpolation::CubicSpline) => Interpolation::CubicSpline,
            Invalid => refuse!(Invalid, format_args!("{place}.interpolation"), "it is not LINEAR, STEP or CUBICSPLINE"),
        };
        let (input, output) = (sampler.input.value(), sampler.output.value());
        let times = self.accessors.get(input, &[1], format_args!("{place}.input"), self.warnings)?;
        let values = self.accessors.get(output, &[], format_args!("{place}.output"), self.warnings)?;
        if times.count == 0 {
            self.warnings.add(Kind::NoKeys, place, "it has no keys, so its channel is left out");
            return Ok(None);
        }
        let needed = times.count as u64 * (components * interpolation.values_per_key()) as u64;
        let found = values.count as u64 * values.format.width as u64;
        if found != needed {
            let cause = format!("its output has {found} numbers, and its {} keys need {needed}", times.count);
            if !is_pointer {
                refuse!(Invalid, place, "{cause}");
            }
            self.warnings.add(Kind::PointerType, place, format_args!("{cause}, so its channel is left out"));
            return Ok(None);
        }

        let is_rotation = matches!(animated, AnimatedProperty::Node(_, NodeProperty::Rotation));
        let key = CurveKey { input, output, interpolation, components, is_rotation };
        Ok(Some(match self.curve_places.entry(key) {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(unknown) => {
                self.budget.spend(times.cost(times.count) + values.cost(values.count), &place)?;
                self.curves.push(PlannedCurve { place, key, times, values });
                *unknown.insert(self.curves.len() - 1)
            }
        }))
    }
}

impl PlannedCurve {
    pub fn decode(&self, buffers: &Buffers) -> Result<Curve<'static>> {
        let (times, values) = (self.times.open(buffers)?.flat(), self.values.open(buffers)?.flat());
        let input_place = format_args!("{}.input", self.place);
        check_finite(&times, input_place)?;
        check_finite(&values, format_args!("{}.output", self.place))?;
        if let Some(key) = times.windows(2).position(|pair| pair[1] < pair[0]) {
            refuse!(
                Invalid,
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
