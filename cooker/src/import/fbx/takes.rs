//! Takes become clips that start at 0. ufbx bakes pivots, Euler angles and layers into keys that blend linearly.

use std::collections::HashSet;

use firepack::{
    Animations, Binding, CameraProperty, Clip, Curve, Interpolation, LightProperty, NodeProperty, Parameter, Target,
};
use glam::{DQuat, DVec4};
use rayon::prelude::*;
use ufbx::{BakeOpts, BakedAnimRoot, BakedProp, SceneRoot};

use super::lighting::{amount, intensity_factor};
use super::nodes::Layout;
use super::omissions::Omissions;
use super::space::{Space, vector};
use super::{load, shapes, surface};
use crate::diagnostic::{Result, refuse};
use crate::import::limits::DecodeBudget;

/// A key's time, and as much of its value as its property has.
type Key = (f64, DVec4);

pub fn bake_all(
    scene: &SceneRoot,
    space: Space,
    layout: &Layout,
    budget: &mut DecodeBudget,
    omissions: &mut Omissions,
) -> Result<Animations<'static>> {
    /// The takes that are baked at once. It is fixed, so that what is refused does not depend on the number of cores.
    const BATCH: usize = 8;
    let mut animations = Animations::default();
    for first in (0..scene.anim_stacks.len()).step_by(BATCH) {
        let (batch, left) = (first..scene.anim_stacks.len().min(first + BATCH), budget.left());
        let share = left / batch.len() as u64;
        let baked: Vec<_> = batch.clone().into_par_iter().map(|take| bake(scene, take, share)).collect();
        for (take, baked) in batch.zip(baked) {
            let (stack, baked) = (&scene.anim_stacks[take], baked.or_else(|_| bake(scene, take, budget.left()))?);
            let range = match stack.time_end > stack.time_begin {
                true => [stack.time_begin, stack.time_end],
                false => [baked.key_time_min, baked.key_time_max],
            };
            let place = super::place("take", &stack.element);
            // ufbx's own time grows with the nodes, whether or not the take moves them.
            budget.spend(scene.nodes.len() as u64, &place)?;
            let (animations, bindings, targets) = (&mut animations, Vec::new(), HashSet::new());
            let mut take = Take { animations, bindings, targets, range, place, budget, space, layout, omissions };
            take.add_all(scene, &baked)?;
            let Take { animations, bindings, .. } = take;
            if !bindings.is_empty() {
                animations.clips.push(Clip::new(&*stack.element.name, amount(range[1] - range[0]), bindings));
            }
        }
    }
    keep_borrowed_actions_from_playing(&mut animations);
    for stack in &scene.anim_stacks {
        let mut curves =
            stack.layers.into_iter().flat_map(|it| &it.anim_values).flat_map(|it| it.curves.iter().flatten());
        let goes_on = |it: &ufbx::AnimCurve| {
            it.post_extrapolation.mode != ufbx::ExtrapolationMode::Constant && it.max_time < stack.time_end - 1e-3
        };
        if curves.any(|curve| goes_on(curve)) {
            omissions.add("curves that cycle or go on past their last key hold it instead", &stack.element);
        }
    }
    Ok(animations)
}

/// Blender writes a take of every action on every object, and `Door|LidAction` would move the door as the lid moves.
fn keep_borrowed_actions_from_playing(animations: &mut Animations<'_>) {
    let names: HashSet<String> = animations.clips.iter().map(|clip| clip.name.clone()).collect();
    for clip in &mut animations.clips {
        let Some((object, action)) = clip.name.split_once('|') else { continue };
        let Some((owner, _)) = action.rsplit_once("Action") else { continue };
        clip.autoplay = owner == object || !names.contains(&format!("{owner}|{action}"));
    }
}

fn bake(scene: &SceneRoot, take: usize, memory_limit: u64) -> Result<BakedAnimRoot> {
    let (stack, rate) = (&scene.anim_stacks[take], scene.settings.frames_per_second);
    let options = BakeOpts {
        temp_allocator: load::limited(memory_limit),
        result_allocator: load::limited(memory_limit),
        resample_rate: if (1.0..=240.0).contains(&rate) { rate } else { 30.0 },
        max_keyframe_segments: 1024,
        step_handling: ufbx::BakeStepHandling::IdenticalTime,
        ..BakeOpts::default()
    };
    let baked = ufbx::bake_anim(scene, &stack.anim, options);
    baked.map_err(|error| load::describe(&error, &super::place("take", &stack.element), memory_limit))
}

fn keys_of(keys: &[ufbx::BakedVec3]) -> Vec<Key> {
    keys.iter().map(|key| (key.time, vector(&key.value).extend(0.0))).collect()
}

/// One clip in the making.
struct Take<'a> {
    animations: &'a mut Animations<'static>,
    bindings: Vec<Binding>,
    targets: HashSet<Target>,
    /// The part of the timeline that it shows.
    range: [f64; 2],
    place: String,
    budget: &'a mut DecodeBudget,
    space: Space,
    layout: &'a Layout,
    omissions: &'a mut Omissions,
}

impl Take<'_> {
    fn add_all(&mut self, scene: &ufbx::Scene, baked: &ufbx::BakedAnim) -> Result<()> {
        for own in baked.nodes.iter().filter(|own| !scene.nodes[own.typed_id as usize].is_root) {
            let space = self.space.for_node(&scene.nodes[own.typed_id as usize]);
            let target = |property| Target::Node(self.layout.ids[own.typed_id as usize], property);
            let [translation, rotation, scale] =
                [NodeProperty::Translation, NodeProperty::Rotation, NodeProperty::Scale].map(target);
            let triple = |DVec4 { x, y, z, .. }| ufbx::Vec3 { x, y, z };
            self.bind(translation, keys_of(&own.translation_keys), |it| {
                space.translation(&triple(it)).as_vec3().to_array()
            })?;
            self.bind(scale, keys_of(&own.scale_keys), |it| space.scale(&triple(it)))?;
            let keys = own
                .rotation_keys
                .iter()
                .map(|it| (it.time, DVec4::new(it.value.x, it.value.y, it.value.z, it.value.w)));
            self.bind(rotation, keys.collect(), |DVec4 { x, y, z, w }| space.rotation(&ufbx::Quat { x, y, z, w }))?;
        }
        for own in &baked.elements {
            let element = &scene.elements[own.element_id as usize];
            for prop in &own.props {
                let is_known = self.add_property(element, prop)?;
                // Maya and Blender also key a blend shape's weight on the mesh, and ufbx has applied a layer's weight.
                let is_a_copy = matches!(element.type_, ufbx::ElementType::Mesh | ufbx::ElementType::AnimLayer);
                if !(is_known || prop.constant_value || is_a_copy) {
                    let name = format!("{}.{}", super::name_of(element), prop.name);
                    self.omissions.add_named("the animation of these properties is left out", &name);
                }
            }
        }
        Ok(())
    }

    /// Returns false for a property that a pack cannot animate.
    fn add_property(&mut self, element: &ufbx::Element, prop: &BakedProp) -> Result<bool> {
        let (keys, layout, space) = (|| keys_of(&prop.keys), self.layout, self.space);
        let owners = || element.instances.into_iter().map(|node| (node, node.element.typed_id));
        let lights = || owners().filter_map(|(node, id)| Some((node, *layout.lights.get(&id)?)));
        if let (Some(node), "Visibility") = (ufbx::as_node(element).filter(|it| !it.is_root), &*prop.name) {
            // Exporters key this in every take, and a clip that binds it costs a player more.
            if !prop.constant_value || prop.keys.first().is_some_and(|key| (key.value.x != 0.0) != node.visible) {
                let target = Target::Node(layout.ids[element.typed_id as usize], NodeProperty::Visible);
                self.bind(target, keys(), |value| [f32::from(value.x != 0.0)])?;
            }
        } else if let (Some(channel), "DeformPercent") = (ufbx::as_blend_channel(element), &*prop.name) {
            self.add_channel(channel, keys())?;
        } else if let (Some(light), "Intensity") = (ufbx::as_light(element), &*prop.name) {
            for (node, id) in lights() {
                let factor = intensity_factor(light, node, space);
                self.bind(Target::Light(id, LightProperty::Intensity), keys(), |value| [amount(value.x * factor)])?;
            }
        } else if let (Some(_), "Color") = (ufbx::as_light(element), &*prop.name) {
            for (_, id) in lights() {
                self.bind(Target::Light(id, LightProperty::Color), keys(), |it| it.truncate().to_array().map(amount))?;
            }
        } else if let (Some(camera), "FocalLength" | "FieldOfView") = (ufbx::as_camera(element), &*prop.name) {
            let slope = |it: f64| if prop.name == "FocalLength" { it.recip() } else { (it.to_radians() / 2.0).tan() };
            let at_rest = ufbx::find_prop(&element.props, &prop.name).map_or(0.0, |it| slope(it.value_vec4.x));
            let y_fov = |it: DVec4| [amount(2.0 * (camera.field_of_view_tan.y * slope(it.x) / at_rest).atan())];
            for &id in owners().filter_map(|(_, id)| layout.cameras.get(&id)).filter(|_| !prop.constant_value) {
                self.bind(Target::Camera(id, CameraProperty::YFov), keys(), y_fov)?;
            }
        } else if let (Some(material), "DiffuseColor") = (ufbx::as_material(element), &*prop.name)
            && !prop.constant_value
            && material.pbr.base_color.texture.is_none()
        {
            let alpha = surface::alpha(material).unwrap_or(1.0);
            for &id in layout.materials.get(&element.typed_id).into_iter().flatten() {
                self.bind(Target::Material(id, Parameter::BaseColor), keys(), |value| {
                    let [red, green, blue] = surface::base_color(material, value.truncate().into(), false);
                    [red, green, blue, alpha]
                })?;
            }
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    fn add_channel(&mut self, channel: &ufbx::BlendChannel, percents: Vec<Key>) -> Result<()> {
        let shape_count = channel.keyframes.len();
        self.budget
            .spend((percents.len() as u64 + 2).saturating_mul((shape_count as u64 + 1).pow(2) * 4), &self.place)?;
        // The weights of in-betweens bend wherever the channel passes one, so each such moment needs a key.
        let stops =
            channel.keyframes.iter().map(|it| it.target_weight * 100.0).chain([0.0]).filter(|_| shape_count > 1);
        let mut keys = percents.clone();
        for pair in percents.windows(2) {
            let [(start, from), (end, to)] = [pair[0], pair[1]];
            let shares =
                stops.clone().map(|stop| (stop - from.x) / (to.x - from.x)).filter(|it| 0.0 < *it && *it < 1.0);
            keys.extend(
                shares
                    .filter(|_| start < end)
                    .map(|share| (start.midpoint(end) + (end - start) * (share - 0.5), from.lerp(to, share))),
            );
        }
        keys.sort_by(|a, b| a.0.total_cmp(&b.0));

        for mesh in owners(&channel.element).filter(|it| it.type_ == ufbx::ElementType::BlendDeformer).flat_map(owners)
        {
            let Some(mesh) = ufbx::as_mesh(mesh) else { continue };
            let is_other = |other: &&ufbx::BlendChannel| other.element.element_id != channel.element.element_id;
            if shapes::channels(mesh).all(|it| is_other(&it)) {
                continue;
            }
            let first: usize = shapes::channels(mesh).take_while(is_other).map(|it| it.keyframes.len()).sum();
            let is_its_node =
                |node: &&ufbx::Node| !node.is_root && node.mesh.as_deref().is_some_and(|it| std::ptr::eq(it, mesh));
            for (node, shape) in mesh
                .element
                .instances
                .into_iter()
                .filter(is_its_node)
                .flat_map(|node| (0..shape_count).map(move |it| (node, it)))
            {
                let property = NodeProperty::MorphWeight((first + shape) as u32);
                let target = Target::Node(self.layout.ids[node.element.typed_id as usize], property);
                self.bind(target, keys.clone(), |percent| [shapes::shape_weights(channel, percent.x / 100.0)[shape]])?;
            }
        }
        Ok(())
    }

    /// Cuts the keys to the take's range, and binds what `convert` makes of their values.
    fn bind<const N: usize>(
        &mut self,
        target: Target,
        keys: Vec<Key>,
        convert: impl Fn(DVec4) -> [f32; N],
    ) -> Result<()> {
        self.budget.spend(keys.len() as u64 * 32 + 128, &self.place)?;
        if keys.is_empty() || !self.targets.insert(target) {
            return Ok(());
        }
        let is_rotation = matches!(target, Target::Node(_, NodeProperty::Rotation));
        let is_switch = matches!(target, Target::Node(_, NodeProperty::Visible));
        let at = |time: f64| {
            let next = keys.partition_point(|key| key.0 <= time);
            let [(start, from), (end, to)] = [keys[next.saturating_sub(1)], keys[next.min(keys.len() - 1)]];
            let share = if end > start && !is_switch { (time - start) / (end - start) } else { 0.0 };
            match is_rotation && share > 0.0 {
                true => (time, DQuat::from_vec4(from).slerp(DQuat::from_vec4(to), share).into()),
                false => (time, from.lerp(to, share)),
            }
        };
        let [begin, end] = self.range;
        let mut kept = vec![at(begin)];
        kept.extend(keys.iter().filter(|key| begin < key.0 && key.0 <= end));
        kept.extend((kept[kept.len() - 1].0 < end && keys[keys.len() - 1].0 > end).then(|| at(end)));
        if kept.iter().all(|key| key.1 == kept[0].1) {
            kept.truncate(1);
        }

        let times: Vec<f32> = kept.iter().map(|key| (key.0 - begin) as f32).collect();
        let values: Vec<f32> = kept.iter().flat_map(|key| convert(key.1)).collect();
        if !times.iter().chain(&values).all(|it| it.is_finite()) || !times.is_sorted() {
            refuse!(Invalid, &self.place, "a key's time or value is not finite; export it again");
        }
        let curve = match is_rotation {
            true => Curve::rotation(Interpolation::Linear, times, values.as_chunks().0.to_vec()),
            false => Curve::new(if is_switch { Interpolation::Step } else { Interpolation::Linear }, N, times, values),
        };
        self.bindings.push(Binding { curve: self.animations.add_curve(curve), target });
        Ok(())
    }
}

/// The elements that this one is connected to as a part.
fn owners(element: &ufbx::Element) -> impl Iterator<Item = &ufbx::Element> {
    element.connections_src.iter().map(|connection| &*connection.dst)
}
