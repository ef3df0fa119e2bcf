//! The player's character. Its legs' root motion moves it, and its arm waves a torch on a layer of its own.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use fireplay::firepack::{ClipId, NodeId};
use fireplay::{Clips, InstanceId, JointPose, PackId, Ray, RayTarget, World};
use glam::{Affine3A, Quat, Vec3};

use crate::{Result, heading_of, need, node_of, standing};

const ARM_LAYER: usize = 1;
/// In radians a second.
const TURN_RATE: f32 = 10.0;
const RADIUS: f32 = 0.3;

pub struct Warden {
    pub id: InstanceId,
    pub place: Vec3,
    heading: f32,
    /// How far the head is turned from the body's heading.
    gaze: f32,
    /// It is 1 when the warden has just been hit, and falls to 0.
    pub hurt: f32,
    torch: InstanceId,
    head: NodeId,
    march: ClipId,
    signal: ClipId,
}

impl Warden {
    pub fn spawn(world: &mut World, cast: PackId, place: Vec3) -> Result<Self> {
        let model = world.model(cast)?;
        let [march, signal] = ["warden/March", "warden/Signal"].map(|name| need(model.find_clip(name), name));
        let [body, torch] = ["warden", "torch"].map(|name| need(model.find_node(name), name));
        let id = world.spawn_subtree(cast, body?, standing(place, PI))?;
        let [spine, head, hand] = ["Spine", "Head", "Hand.R"].map(|name| node_of(world, id, name));
        world
            .instance_mut(id)?
            .set_dynamic(true)
            .set_speed(1.8)?
            .layer(ARM_LAYER)?
            .set_mask(&[(spine?, 1.0)])?
            .set_speed(1.5)?;

        let torch = world.spawn_subtree(cast, torch?, standing(place, 0.0))?;
        world.attach(torch, id, hand?, Affine3A::from_rotation_x(FRAC_PI_2).to_cols_array_2d())?;
        Ok(Self { id, place, heading: PI, gaze: 0.0, hurt: 0.0, torch, head: head?, march: march?, signal: signal? })
    }

    pub fn instances(&self) -> [InstanceId; 2] {
        [self.id, self.torch]
    }

    /// Chooses its clips and its pose, before time passes.
    pub fn steer(&mut self, world: &mut World, way: Vec3, waves: bool, sight: Option<Vec3>, seconds: f32) -> Result {
        let (legs, arm) = (world.instance(self.id)?.clips(), world.instance(self.id)?.layer(ARM_LAYER)?);
        let mut controls = world.instance_mut(self.id)?;
        let wanted = if way == Vec3::ZERO { Clips::None } else { self.march.into() };
        if wanted != legs {
            controls.cross_fade(wanted, 0.15)?;
        }
        if arm.has_ended {
            controls.layer(ARM_LAYER)?.cross_fade(Clips::None, 0.25)?;
        } else if waves && arm.clips == Clips::None {
            controls.layer(ARM_LAYER)?.cross_fade_once(self.signal, 0.2)?;
        }

        let turn_to = |way: Vec3, from: f32| (heading_of(way) - from + PI).rem_euclid(TAU) - PI;
        if way != Vec3::ZERO {
            self.heading += turn_to(way, self.heading).clamp(-TURN_RATE * seconds, TURN_RATE * seconds);
        }
        let gaze = sight.map_or(0.0, |sight| turn_to(sight - self.place, self.heading).clamp(-1.1, 1.1));
        self.gaze += (gaze - self.gaze) * (seconds * 6.0).min(1.0);
        self.hurt = (self.hurt - seconds).max(0.0);
        controls.set_joint(self.head, JointPose::Turned(Quat::from_rotation_y(self.gaze).into()))?;
        controls.set_tint(Vec3::ONE.lerp(Vec3::new(3.0, 0.1, 0.1), self.hurt).into())?;
        Ok(())
    }

    /// Takes the step that its clips have made, as far as the level lets it.
    pub fn walk(&mut self, world: &mut World, level: InstanceId) -> Result {
        let mut step = Quat::from_rotation_y(self.heading) * Vec3::from(world.instance(self.id)?.root_motion()[3]);
        let (knee, in_level) = (self.place + Vec3::Y * 0.5, |instance, _| instance == level);
        if step != Vec3::ZERO {
            let ahead = Ray::new(knee.into(), step.into()).within(step.length() + RADIUS);
            if let Some(wall) = world.cast_ray(&ahead, RayTarget::Colliders, in_level)? {
                step = step.reject_from(wall.normal.into()).with_y(0.0);
            }
            let below = Ray::new((knee + step + step.normalize_or_zero() * RADIUS).into(), Vec3::NEG_Y.into());
            if world.cast_ray(&below, RayTarget::Boxes, in_level)?.is_some() {
                self.place += step;
            }
        }
        world.instance_mut(self.id)?.set_transform(standing(self.place, self.heading))?;
        Ok(())
    }
}
