//! Rules for curves and clips.

use std::collections::HashSet;

use super::rule::{Checked, all_finite, in_range, is_unit, require};
use crate::{Binding, Clip, Curve, CurveValues, Interpolation, NodeProperty, RootMotion, SceneContent, Target};

pub fn curve(curve: &Curve<'_>) -> Checked {
    let (keys, components, numbers) = (curve.times.len(), curve.components, curve.values.len());
    require!(
        Count,
        keys > 0 && components > 0 && u32::try_from(components).is_ok(),
        "it has {keys} keys of {components} components"
    );
    let needed = keys.saturating_mul(components).saturating_mul(curve.interpolation.values_per_key());
    require!(Count, numbers == needed, "it has {numbers} numbers, and its {keys} keys need {needed}");
    require!(Value, all_finite(&curve.times), "a key's time is NaN or infinite");
    require!(Order, curve.times.is_sorted(), "its key times go backwards");
    if let CurveValues::Float(values) = &curve.values {
        require!(Value, all_finite(values), "a key's value is NaN or infinite");
    }
    Ok(())
}

/// Checks clips whose curves are sound.
pub struct Clips<'c, 'a> {
    content: &'c SceneContent<'a>,
    /// Many bindings can share a curve, whose keys are looked at once.
    rotations: Vec<Option<Checked>>,
}

impl<'c, 'a> Clips<'c, 'a> {
    pub fn new(content: &'c SceneContent<'a>) -> Self {
        Self { content, rotations: vec![None; content.animations.curves.len()] }
    }

    pub fn check(&mut self, clip: &Clip) -> Checked {
        require!(Value, (0.0..=f32::MAX).contains(&clip.duration), "its duration is {}", clip.duration);
        let mut bindings = clip.bindings.iter().enumerate();
        bindings.try_for_each(|(index, binding)| {
            self.binding(binding).map_err(|fault| fault.in_part(format_args!("binding {index}")))
        })?;
        require!(Value, clip.speed.is_finite(), "its speed is {}", clip.speed);
        require!(Value, (0.0..=1.0).contains(&clip.phase), "its phase is {}", clip.phase);
        let times = clip.markers.iter().map(|marker| marker.time);
        require!(Value, times.clone().all(|time| (0.0..=clip.duration).contains(&time)), "a marker lies outside it");
        require!(Order, times.is_sorted(), "its markers' times go backwards");
        if let Some(motion) = &clip.root_motion {
            self.root_motion(motion).map_err(|fault| fault.in_part(format_args!("root motion")))?;
        }
        each_target_once(&clip.bindings)
    }

    fn root_motion(&self, motion: &RootMotion) -> Checked {
        let SceneContent { scene, animations, .. } = self.content;
        motion.node.map_or(Ok(()), |node| in_range("node", node.index(), scene.node_count()))?;
        for (id, needed) in [(motion.translation, 3), (motion.heading, 1)] {
            in_range("curve", id.index(), animations.curves.len())?;
            let found = animations.curves[id.index()].components;
            require!(Count, found == needed, "curve {} has {found} components, and must have {needed}", id.0);
        }
        Ok(())
    }

    fn binding(&mut self, &Binding { curve: id, target }: &Binding) -> Checked {
        let SceneContent { assets, scene, animations, .. } = self.content;
        in_range("curve", id.index(), animations.curves.len())?;
        let curve = &animations.curves[id.index()];

        let mut morph_weights = 0;
        match target {
            Target::Node(node, property) => {
                in_range("node", node.index(), scene.node_count())?;
                morph_weights = scene.rows[node.index()].morph_weights.len as usize;
                if let NodeProperty::MorphWeight(weight) = property {
                    in_range("morph weight", weight as usize, morph_weights)?;
                }
            }
            Target::Material(material, _) => in_range("material", material.index(), assets.materials.len())?,
            Target::UvTransform(material, slot, _) => {
                in_range("material", material.index(), assets.materials.len())?;
                let is_filled = assets.materials[material.index()].texture(slot).is_some();
                require!(Reference, is_filled, "material {} has no {} texture", material.0, slot.name());
            }
            Target::Light(light, _) => in_range("light", light.index(), assets.lights.len())?,
            Target::Camera(camera, _) => in_range("camera", camera.index(), assets.cameras.len())?,
        }

        let (found, needed) = (curve.components, target.components().unwrap_or(morph_weights));
        require!(Count, found == needed, "curve {} has {found} components, and its target has {needed}", id.0);
        if matches!(target, Target::Node(_, NodeProperty::Rotation)) {
            let checked = self.rotations[id.index()].get_or_insert_with(|| rotation(curve));
            return checked.clone().map_err(|fault| fault.in_part(format_args!("curve {}", id.0)));
        }
        Ok(())
    }
}

/// With this rule, no player has to decide which of two bindings wins.
fn each_target_once(bindings: &[Binding]) -> Checked {
    let mut targets = HashSet::with_capacity(bindings.len());
    for (index, binding) in bindings.iter().enumerate() {
        require!(Order, targets.insert(binding.target), "binding {index}: an earlier binding has the same target");
    }
    for (index, binding) in bindings.iter().enumerate() {
        if let Target::Node(node, NodeProperty::MorphWeight(_)) = binding.target {
            let are_all_bound = targets.contains(&Target::Node(node, NodeProperty::MorphWeights));
            require!(
                Order,
                !are_all_bound,
                "binding {index}: another binding moves all the morph weights of node {}",
                node.0
            );
        }
    }
    Ok(())
}

fn rotation(curve: &Curve<'_>) -> Checked {
    let stride = curve.interpolation.values_per_key();
    let mut previous = glam::Vec4::ZERO;
    for key in 0..curve.times.len() {
        let value = curve.values.quaternion(key * stride + stride / 2);
        require!(Value, is_unit(value), "key {key}, {value}, is not a unit quaternion");
        // Keys half a turn apart may round to just beyond the hemisphere.
        let takes_short_way = curve.interpolation != Interpolation::Linear || value.dot(previous) > -1e-3;
        require!(Value, takes_short_way, "key {key} is not in the hemisphere of the key before it");
        previous = value;
    }
    Ok(())
}
