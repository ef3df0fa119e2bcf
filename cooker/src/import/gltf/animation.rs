//! Animations as the document describes them: every reference checked and every cost known before a key is read.

use std::collections::hash_map::Entry;
use std::collections::{BTreeSet, HashMap, HashSet};

use firepack::{Curve, Interpolation, NodeProperty};
use serde::Deserialize;

use super::accessor::{Accessor, Accessors};
use super::buffers::Buffers;
use super::document::{Extensions, check_finite};
use super::targets::{Moved, Resolved, Targets, Unresolved};
use crate::import::limits::{Allowance, BYTES_PER_BINDING};
use crate::import::problem::{Result, Warnings, quoted, refuse};

#[derive(Deserialize)]
struct SourceAnimation {
    #[serde(default)]
    name: String,
    #[serde(default)]
    channels: Vec<Channel>,
    #[serde(default)]
    samplers: Vec<Sampler>,
}

#[derive(Deserialize)]
struct Sampler {
    input: usize,
    output: usize,
    interpolation: Option<String>,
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

pub struct PlannedCurve {
    place: String,
    key: CurveKey,
    pub times: Accessor,
    values: Accessor,
}

pub struct PlannedClip {
    pub name: String,
    /// Each with its place among the planned curves.
    pub channels: Vec<(Resolved, usize)>,
    /// The key times of the channels that move nothing, which still count towards the clip's length.
    pub idle_inputs: BTreeSet<usize>,
}

/// Every animation is kept, even if it moves nothing in this scene, so that indices stay the file's.
pub struct PlannedAnimations {
    pub clips: Vec<PlannedClip>,
    pub curves: Vec<PlannedCurve>,
}

struct Planner<'p, 'a> {
    targets: &'p Targets<'p>,
    accessors: &'p mut Accessors<'a>,
    allowance: &'p mut Allowance,
    warnings: &'p mut Warnings,
    curve_places: HashMap<CurveKey, usize>,
    curves: Vec<PlannedCurve>,
}

pub fn plan(
    targets: &Targets<'_>,
    accessors: &mut Accessors<'_>,
    allowance: &mut Allowance,
    warnings: &mut Warnings,
) -> Result<PlannedAnimations> {
    let table = targets.document.table("animations");
    let mut planner =
        Planner { targets, accessors, allowance, warnings, curve_places: HashMap::new(), curves: Vec::new() };
    let clips = (0..table.len()).map(|index| planner.clip(table.get(index)?, index)).collect::<Result<_>>()?;
    Ok(PlannedAnimations { clips, curves: planner.curves })
}

impl Planner<'_, '_> {
    fn clip(&mut self, source: SourceAnimation, index: usize) -> Result<PlannedClip> {
        let mut clip = PlannedClip { name: source.name, channels: Vec::new(), idle_inputs: BTreeSet::new() };
        for (nth, channel) in source.channels.iter().enumerate() {
            let place = format!("animations[{index}].channels[{nth}]");
            let Some(sampler) = source.samplers.get(channel.sampler) else {
                refuse!(place, "sampler {} is out of range: there are {}", channel.sampler, source.samplers.len());
            };
            let sampler_place = format!("animations[{index}].samplers[{}]", channel.sampler);
            if let Some(resolved) = self.resolve(&channel.target, &place)?
                && let Some(curve) = self.curve(sampler, resolved, channel.target.node.is_none(), sampler_place)?
            {
                self.allowance.spend_on_tables(0, resolved.count * BYTES_PER_BINDING, &place)?;
                clip.channels.push((resolved, curve));
            } else {
                clip.idle_inputs.insert(sampler.input);
            }
        }
        self.spend_on_splitting(&clip, index)?;
        Ok(clip)
    }

    /// Beside a channel for one weight, a channel for all of them may become one for each.
    fn spend_on_splitting(&mut self, clip: &PlannedClip, index: usize) -> Result<()> {
        let is_single = |resolved: &Resolved| matches!(resolved.moved, Moved::Weights(_, NodeProperty::MorphWeight(_)));
        let singles = clip.channels.iter().filter(|(resolved, _)| is_single(resolved));
        let meshes: HashSet<u32> = singles.filter_map(|(resolved, _)| resolved.mesh).collect();
        for (resolved, curve) in &clip.channels {
            if !is_single(resolved) && resolved.mesh.is_some_and(|mesh| meshes.contains(&mesh)) {
                let (parts, place) = (resolved.components as u64, format_args!("animations[{index}]"));
                let values = self.curves[*curve].values;
                self.allowance.spend_on_tables(0, resolved.count * parts * BYTES_PER_BINDING, place)?;
                self.allowance.spend(values.cost(values.count) * 2 + parts * size_of::<Curve<'_>>() as u64, place)?;
            }
        }
        Ok(())
    }

    fn resolve(&mut self, target: &ChannelTarget, channel_place: &str) -> Result<Option<Resolved>> {
        let place = format_args!("{channel_place}.target");
        let pointer = match (target.extensions.get::<Pointer>("KHR_animation_pointer", place)?, target.node) {
            (Some(Pointer { pointer }), _) => pointer,
            (None, Some(node)) => format!("/nodes/{node}/{}", target.path.trim().to_ascii_lowercase()),
            // glTF leaves such channels to extensions.
            (None, None) => return Ok(None),
        };
        let (kind, cause) = match self.targets.resolve(&pointer) {
            Ok(resolved) => return Ok(resolved),
            Err(Unresolved::OutOfRange) => ("channel-range", "is out of range"),
            Err(Unresolved::Unsupported) => ("channel-target", "is not a property that can be animated"),
            Err(Unresolved::NoMorphs) => ("channel-morphs", "has no such morph targets"),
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
        let Resolved { moved, components, .. } = resolved;
        let interpolation = match sampler.interpolation.as_deref().unwrap_or("LINEAR") {
            "STEP" => Interpolation::Step,
            "LINEAR" if matches!(moved, Moved::Node(_, NodeProperty::Visible)) => Interpolation::Step,
            "LINEAR" => Interpolation::Linear,
            "CUBICSPLINE" => Interpolation::CubicSpline,
            _ => refuse!(format_args!("{place}.interpolation"), "it is not LINEAR, STEP or CUBICSPLINE"),
        };
        let Sampler { input, output, .. } = *sampler;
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

        let is_rotation = matches!(moved, Moved::Node(_, NodeProperty::Rotation));
        let key = CurveKey { input, output, interpolation, components, is_rotation };
        Ok(Some(match self.curve_places.entry(key) {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(unknown) => {
                self.allowance.spend(times.cost(times.count) + values.cost(values.count), &place)?;
                self.curves.push(PlannedCurve { place, key, times, values });
                *unknown.insert(self.curves.len() - 1)
            }
        }))
    }
}

impl PlannedCurve {
    pub fn decode(&self, buffers: &Buffers<'_>) -> Result<Curve<'static>> {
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
