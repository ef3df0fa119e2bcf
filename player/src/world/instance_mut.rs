//! Steering one instance.

use firepack::{Affine, LightProperty, MaterialId, NodeId, Parameter, Target, Transform, VariantId};
use glam::{Affine3A, Vec4};

use super::World;
use super::animator::Animator;
use super::group::{Group, Kind};
use super::handles::{GroupKey, InstanceKey};
use super::layer::{self, LayerMut};
use super::placement::Tint;
use super::playback::Clips;
use super::steering::JointPose;
use crate::{Error, Result};

/// The controls of one instance, from [`World::instance_mut`].
///
/// Steering its clock, or setting a node, a material or a light of it, gives it a pose of its own, or [`Error::Limit`] if there
/// is no room for one. The controls of the clock are those of [layer](Self::layer) 0, but for [`Self::set_paused`].
#[derive(Debug)]
pub struct InstanceMut<'a> {
    pub(super) world: &'a mut World,
    pub(super) key: InstanceKey,
}

impl InstanceMut<'_> {
    /// Moves it. One that is [attached](World::attach) has to be detached first.
    pub fn set_transform(&mut self, transform: Affine) -> Result<&mut Self> {
        if self.world.attachments.parent_of(self.key).is_some() {
            return Err(Error::Argument(
                "the instance is attached; detach it, or attach it with another offset".into(),
            ));
        }
        let (group, copy) = self.group_mut();
        group.place(copy, finite_matrix(transform)?);
        self.world.carry_children(self.key);
        Ok(self)
    }

    /// Shows or hides all of it, lights included.
    pub fn set_visible(&mut self, visible: bool) -> &mut Self {
        let (group, copy) = self.group_mut();
        group.copies[copy].is_switched_on = visible;
        self.world.follow(self.key);
        self.world.carry_children(self.key);
        self
    }

    /// If off, none of it casts a shadow. If on, each node decides.
    pub fn set_casts_shadow(&mut self, casts_shadow: bool) -> &mut Self {
        let (group, copy) = self.group_mut();
        group.copy_mut(copy).casts_shadow = casts_shadow;
        self
    }

    /// Says that it will often move or change, as a bullet or a character does. Say so straight after spawning it.
    ///
    /// The studio look works out bounced light anew whenever the still scene changes. What is dynamic takes that light, but
    /// neither blocks nor bounces it.
    pub fn set_dynamic(&mut self, is_dynamic: bool) -> &mut Self {
        let (group, copy) = self.group_mut();
        group.set_dynamic(copy, is_dynamic);
        self
    }

    /// Multiplies the base colour of all its parts by linear red, green and blue, each from 0 to 4.
    pub fn set_tint(&mut self, tint: [f32; 3]) -> Result<&mut Self> {
        let tint = Tint::new(tint).ok_or_else(|| Error::Argument(format!("the tint {tint:?} is not from 0 to 4")))?;
        let (group, copy) = self.group_mut();
        if group.copies[copy].tint != tint {
            group.copy_mut(copy).tint = tint;
        }
        Ok(self)
    }

    /// Draws it in a material variant of its own. With `None`, it follows [its pack's](World::set_variant) again.
    pub fn set_variant(&mut self, variant: Option<VariantId>) -> Result<&mut Self> {
        self.group().rig.model.check_variant(variant)?;
        self.world.regroup(self.key, Kind { variant, ..self.group().kind.clone() })?;
        Ok(self)
    }

    /// Gives it its own value for a parameter of a material, whatever the pack and its clips say. `value` has as many
    /// components as the parameter.
    ///
    /// The parts in that material are then drawn one by one, so for a crowd prefer a [tint](Self::set_tint) or a
    /// [variant](Self::set_variant). Alpha shows only in a material that is blended or tested.
    pub fn set_material_value(
        &mut self,
        material: MaterialId,
        parameter: Parameter,
        value: &[f32],
    ) -> Result<&mut Self> {
        self.group().rig.model.material(material)?;
        check_value(Target::Material(material, parameter), parameter.name(), value)?;
        if !self.group().kind.set_materials.contains(&(material, parameter)) {
            let mut kind = self.group().kind.clone();
            kind.set_materials.insert((material, parameter));
            self.world.regroup(self.key, kind)?;
        }
        self.update_pose(|animator| _ = animator.steering_mut().materials.insert((material, parameter), value.to_vec()))
    }

    /// Gives a material back the values of the pack and its clips.
    pub fn reset_material(&mut self, material: MaterialId) -> Result<&mut Self> {
        self.group().rig.model.material(material)?;
        let mut kind = self.group().kind.clone();
        if kind.set_materials.extract_if(.., |(set, _)| *set == material).count() > 0 {
            self.world.regroup(self.key, kind)?;
            self.update_pose(|animator| animator.steering_mut().materials.retain(|(set, _), _| *set != material))?;
        }
        Ok(self)
    }

    /// Gives the light on a node its own value for a property, whatever the pack and its clips say. A colour has three
    /// components, and the others have one. As with a light that a clip changes, the studio look then does not bounce it,
    /// unless it is a sun, for which it works out the bounced light again.
    pub fn set_light_value(&mut self, node: NodeId, property: LightProperty, value: &[f32]) -> Result<&mut Self> {
        check_value(Target::Light(self.group().rig.light_on(node)?, property), property.name(), value)?;
        let (group, copy) = self.group_with_own_pose()?;
        let values = group.steering_mut(copy).lights.entry(node).or_default();
        let was_still = values.is_empty();
        values.insert(property, value.to_vec());
        if was_still {
            group.touch(copy);
        }
        Ok(self)
    }

    /// Gives the light on a node back the values of the pack and its clips.
    pub fn reset_light(&mut self, node: NodeId) -> Result<&mut Self> {
        self.group().rig.light_on(node)?;
        if self.has_own_pose() {
            let (group, copy) = self.group_mut();
            group.steering_mut(copy).lights.remove(&node).inspect(|_| group.touch(copy));
        }
        Ok(self)
    }

    /// Switches a node on or off, whatever the pack and its clips say. Off hides its descendants too.
    pub fn set_node_visible(&mut self, node: NodeId, visible: bool) -> Result<&mut Self> {
        self.group().rig.model.node(node)?;
        let (group, copy) = self.group_with_own_pose()?;
        group.set_node_visible(copy, node, visible);
        Ok(self)
    }

    /// Takes a joint, or any other node, out of the hands of the clips, or gives it back.
    ///
    /// The first call for a node that no clip moves takes time in proportion to the pack's nodes.
    pub fn set_joint(&mut self, node: NodeId, pose: JointPose) -> Result<&mut Self> {
        self.set_joints(&[(node, pose)])
    }

    /// Like [`Self::set_joint`] for each, as for a ragdoll, but works out the pose only once.
    pub fn set_joints(&mut self, joints: &[(NodeId, JointPose)]) -> Result<&mut Self> {
        let (rig, mut checked, mut fixed) = (&self.group().rig, Vec::new(), Vec::new());
        for &(node, pose) in joints {
            rig.check_node(node)?;
            if rig.root.is_some_and(|root| root != node && rig.model.tree().contains(node, root)) {
                return Err(Error::Argument(format!("node {} is above the subtree that was spawned", node.0)));
            }
            checked.push((node, normalized(pose)?));
            fixed.extend((pose != JointPose::Animated && !rig.tracks.has(node)).then_some(node));
        }
        if !fixed.is_empty() {
            let mut kind = self.group().kind.clone();
            kind.set_nodes.extend(fixed);
            self.world.regroup(self.key, kind)?;
        }
        // Taking a mirror away turns a part's triangles round, just as adding one does.
        let (group, is_mirror) = (self.group_mut().0, |it: &Transform| it.scale.iter().any(|factor| *factor <= 0.0));
        let was_mirror = |node: NodeId| group.rig.model.scene.node(node).is_some_and(|node| is_mirror(&node.transform));
        group.has_mirrored |= checked
            .iter()
            .any(|(node, pose)| matches!(pose, JointPose::Set(set) if is_mirror(set) || was_mirror(*node)));
        self.update_pose(|animator| {
            let set = &mut animator.steering_mut().joints;
            set.extend(checked);
            set.retain(|_, pose| *pose != JointPose::Animated);
        })
    }

    /// Gives the controls of one of its [layers](crate::Layer), from 0 to below [`Layer::COUNT`](crate::Layer::COUNT).
    pub fn layer(&mut self, number: usize) -> Result<LayerMut<'_>> {
        layer::check_number(number)?;
        Ok(LayerMut { instance: InstanceMut { world: self.world, key: self.key }, number })
    }

    /// Starts `clips` from time 0. They [loop](Self::set_looping) if what played before did.
    pub fn play(&mut self, clips: impl Into<Clips>) -> Result<&mut Self> {
        self.layer(0)?.play(clips)?;
        Ok(self)
    }

    /// Starts `clips` from time 0, and blends over to them in `seconds` while what played before runs on.
    ///
    /// They loop, unless [`Self::set_looping`] has turned that off since the last [`World::advance`], or does so later.
    pub fn cross_fade(&mut self, clips: impl Into<Clips>, seconds: f32) -> Result<&mut Self> {
        self.layer(0)?.cross_fade(clips, seconds)?;
        Ok(self)
    }

    /// Like [`Self::cross_fade`], for clips that play once and then hold their last keys, as an attack does. It changes
    /// neither the clips before nor those of the next cross-fade.
    pub fn cross_fade_once(&mut self, clips: impl Into<Clips>, seconds: f32) -> Result<&mut Self> {
        self.layer(0)?.cross_fade_once(clips, seconds)?;
        Ok(self)
    }

    /// Sets the clock, on the clip's own key times. A time that is not finite counts as 0. Call it after
    /// [`Self::play`], which starts from 0. It passes no markers, and brings no root motion.
    pub fn seek(&mut self, seconds: f64) -> &mut Self {
        if self.has_own_pose() {
            let (group, copy) = self.group_mut();
            group.update_animator(copy, |animator| animator.playback.seek(seconds));
            self.world.carry_children(self.key);
        }
        self
    }

    /// Stops the clocks of all its layers, or lets them run again.
    pub fn set_paused(&mut self, paused: bool) -> Result<&mut Self> {
        self.update_pose(|animator| animator.paused = paused)
    }

    /// How fast the clock runs; negative is backwards. A speed that is not finite counts as 0.
    pub fn set_speed(&mut self, speed: f32) -> Result<&mut Self> {
        self.update_pose(|animator| animator.playback.set_speed(speed))
    }

    /// Whether clips start again at their end, as they do at first, or hold their last key. A clip that is running finishes
    /// the loop that it is in.
    pub fn set_looping(&mut self, looping: bool) -> Result<&mut Self> {
        self.update_pose(|animator| animator.playback.set_looping(looping))
    }

    /// Whether [`World::advance`] moves it by its [root motion](crate::Instance::root_motion), which it does not at first, or
    /// while it is attached. One that follows it is [dynamic](Self::set_dynamic) from now on.
    pub fn set_follows_root_motion(&mut self, follows: bool) -> Result<&mut Self> {
        let (group, copy) = self.group_with_own_pose()?;
        group.steering_mut(copy).follows_root_motion = follows;
        Ok(if follows { self.set_dynamic(true) } else { self })
    }

    fn place(&self) -> (GroupKey, usize) {
        let (group, copy) = self.world.instances[self.key];
        (group, copy as usize)
    }

    pub(super) fn group(&self) -> &Group {
        &self.world.groups[self.place().0]
    }

    fn group_mut(&mut self) -> (&mut Group, usize) {
        let (group, copy) = self.place();
        (&mut self.world.groups[group], copy)
    }

    pub(super) fn has_own_pose(&self) -> bool {
        self.group().animator(self.place().1).is_some()
    }

    fn group_with_own_pose(&mut self) -> Result<(&mut Group, usize)> {
        let (group, copy) = self.group_mut();
        group.give_own_pose(copy).map(|()| (group, copy))
    }

    pub(super) fn update_pose(&mut self, change: impl FnOnce(&mut Animator)) -> Result<&mut Self> {
        let (group, copy) = self.group_with_own_pose()?;
        group.update_animator(copy, change);
        self.world.carry_children(self.key);
        Ok(self)
    }
}

fn check_value(target: Target, name: &str, value: &[f32]) -> Result<()> {
    let components = target.components().unwrap_or(0);
    match value.len() == components && value.iter().all(|number| number.is_finite()) {
        true => Ok(()),
        false => Err(Error::Argument(format!("{name} takes {components} finite number(s), and not {value:?}"))),
    }
}

fn normalized(pose: JointPose) -> Result<JointPose> {
    let unit = |rotation: [f32; 4]| Some(Vec4::from(rotation).try_normalize()?.to_array());
    let checked = match pose {
        JointPose::Animated => Some(pose),
        JointPose::Turned(rotation) => unit(rotation).map(JointPose::Turned),
        JointPose::Set(set) => unit(set.rotation)
            .filter(|_| set.translation.iter().chain(&set.scale).all(|number| number.is_finite()))
            .map(|rotation| JointPose::Set(Transform { rotation, ..set })),
    };
    checked.ok_or_else(|| Error::Argument(format!("{pose:?} is not finite, or its rotation is zero")))
}

pub(super) fn finite_matrix(transform: Affine) -> Result<Affine3A> {
    let matrix = Some(Affine3A::from_cols_array_2d(&transform)).filter(Affine3A::is_finite);
    matrix.ok_or_else(|| Error::Argument(format!("the transform {transform:?} is not finite")))
}
