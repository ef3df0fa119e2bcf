//! Planned animations become clips, in which each property has one curve.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};

use firepack::{Animations, Binding, Curve, CurveId, NodeId, NodeProperty, Target};

use super::channels::{PlannedAnimations, PlannedClip, PlannedCurve};
use super::targets::AnimatedProperty;
use crate::diagnostic::{Kind, Result, Warnings};
use crate::import::gltf::data::accessor::Accessor;
use crate::import::gltf::data::buffers::Buffers;
use crate::import::gltf::data::elements::Selection;
use crate::import::gltf::scene::hierarchy::OutputNode;
use crate::import::gltf::scene::nodes::Instances;
use crate::import::gltf::scene::source_node::SourceNode;

/// The pack's nodes by what they were made from. Each list has pairs of the document's index and an id, sorted.
pub struct NodeIds<'a> {
    by_source: Vec<(u32, u32)>,
    by_default_weights: Vec<(u32, u32)>,
    instances: &'a Instances,
}

impl<'a> NodeIds<'a> {
    pub fn new(nodes: &[SourceNode], outputs: &[OutputNode], instances: &'a Instances) -> Self {
        let sorted = |key: &dyn Fn(&OutputNode) -> Option<u32>| {
            let mut pairs: Vec<_> = (0..).zip(outputs).filter_map(|(id, node)| Some((key(node)?, id))).collect();
            pairs.sort_unstable();
            pairs
        };
        Self {
            by_source: sorted(&|node| Some(node.source)),
            by_default_weights: sorted(&|node| {
                nodes[node.source as usize].default_weights_from().filter(|_| node.is_shown)
            }),
            instances,
        }
    }

    fn targets(&self, animated: AnimatedProperty) -> Vec<Target> {
        let (pairs, key, property, reaches_instances) = match animated {
            AnimatedProperty::Asset(target) => return vec![target],
            AnimatedProperty::Node(node, property) => (&self.by_source, node, property, false),
            AnimatedProperty::Weights(node, property) => (&self.by_source, node, property, true),
            AnimatedProperty::DefaultWeights(mesh) => {
                (&self.by_default_weights, mesh, NodeProperty::MorphWeights, true)
            }
        };
        let found = pairs[pairs.partition_point(|pair| pair.0 < key)..].iter().take_while(|pair| pair.0 == key);
        let instances = |id: u32| self.instances.get(&id).filter(|_| reaches_instances).cloned();
        let ids = found.flat_map(|&(_, id)| instances(id).unwrap_or(id..id + 1));
        ids.map(|id| Target::Node(NodeId(id), property)).collect()
    }
}

/// A planned curve, or one component of it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Track {
    curve: usize,
    component: Option<usize>,
}

pub fn build(
    planned: PlannedAnimations,
    ids: &NodeIds<'_>,
    buffers: &Buffers,
    warnings: &mut Warnings,
) -> Result<Animations<'static>> {
    let mut animations = Animations::default();
    let mut curves = Curves { planned: &planned.curves, buffers, ids: HashMap::new(), decoded: HashMap::new() };
    for (index, mut clip) in planned.clips.into_iter().enumerate() {
        let (tracks, overridden) = resolve_overrides(&clip, ids);
        let message = "two channels move one property, and the later one stands";
        warnings.add_many(Kind::RepeatedChannel, overridden.len(), format_args!("animations[{index}]"), message);
        clip.idle_inputs.extend(overridden.iter().map(|&curve| planned.curves[curve].times));

        let bind = |(target, track)| Ok(Binding { curve: curves.id(track, &mut animations)?, target });
        let bindings = tracks.into_iter().map(bind).collect::<Result<_>>()?;
        let id = animations.add_clip(clip.name, bindings);
        let duration = &mut animations.clips[id.index()].duration;
        *duration = clip.idle_inputs.iter().filter_map(|times| last_time(times, buffers)).fold(*duration, f32::max);
    }
    Ok(animations)
}

/// What moves each target, and the curves of the channels that later ones override, wholly or in part.
///
/// Players apply channels in order, so the last to set a number stands. A channel for all of a node's weights so keeps
/// those that no later channel sets singly.
fn resolve_overrides(clip: &PlannedClip, ids: &NodeIds<'_>) -> (Vec<(Target, Track)>, Vec<usize>) {
    let (mut tracks, mut overridden) = (Vec::new(), Vec::new());
    let (mut taken, mut has_single_weights) = (HashSet::new(), HashSet::new());
    for &(resolved, curve) in clip.channels.iter().rev() {
        let mut is_overridden = false;
        for target in ids.targets(resolved.animated).into_iter().rev() {
            match target {
                _ if !taken.insert(target) => is_overridden = true,
                Target::Node(node, NodeProperty::MorphWeight(_))
                    if taken.contains(&Target::Node(node, NodeProperty::MorphWeights)) =>
                {
                    is_overridden = true;
                }
                Target::Node(node, NodeProperty::MorphWeights) if has_single_weights.contains(&node) => {
                    is_overridden = true;
                    for weight in (0..resolved.components).rev() {
                        let single = Target::Node(node, NodeProperty::MorphWeight(weight as u32));
                        if taken.insert(single) {
                            tracks.push((single, Track { curve, component: Some(weight) }));
                        }
                    }
                }
                _ => {
                    if let Target::Node(node, NodeProperty::MorphWeight(_)) = target {
                        has_single_weights.insert(node);
                    }
                    tracks.push((target, Track { curve, component: None }));
                }
            }
        }
        overridden.extend(is_overridden.then_some(curve));
    }
    tracks.reverse();
    (tracks, overridden)
}

/// Decodes each track once, when it is first bound.
struct Curves<'a> {
    planned: &'a [PlannedCurve],
    buffers: &'a Buffers,
    ids: HashMap<Track, CurveId>,
    /// The curves that components are taken from.
    decoded: HashMap<usize, Curve<'static>>,
}

impl Curves<'_> {
    fn id(&mut self, track: Track, animations: &mut Animations<'static>) -> Result<CurveId> {
        let unknown = match self.ids.entry(track) {
            Entry::Occupied(known) => return Ok(*known.get()),
            Entry::Vacant(unknown) => unknown,
        };
        let decode = || self.planned[track.curve].decode(self.buffers);
        let Some(component) = track.component else { return Ok(*unknown.insert(animations.add_curve(decode()?))) };
        let whole = match self.decoded.entry(track.curve) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(unknown) => unknown.insert(decode()?),
        };
        let values: Vec<f32> =
            whole.values.to_floats()[component..].iter().step_by(whole.components).copied().collect();
        Ok(*unknown.insert(animations.add_curve(Curve::new(whole.interpolation, 1, whole.times.clone(), values))))
    }
}

/// Faults are passed over, since nothing else reads these times.
fn last_time(times: &Accessor, buffers: &Buffers) -> Option<f32> {
    let last = Selection::These(vec![times.count.checked_sub(1).filter(|_| times.sparse_count() == 0)? as u32]);
    let [time] = times.open(buffers).ok()?.read(&last)[0];
    time.is_finite().then_some(time)
}
