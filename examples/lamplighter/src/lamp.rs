//! A lamp: a torch on top of a post, and a vase at its foot whose glaze shows whether it burns.

use fireplay::firepack::{LightProperty, MaterialId, NodeId, Parameter};
use fireplay::{InstanceId, PackId, World};
use glam::Vec3;

use crate::{Result, need, node_of, standing};

pub struct Lamp {
    pub place: Vec3,
    pub is_lit: bool,
    torch: InstanceId,
    vase: InstanceId,
    light: NodeId,
    flame: MaterialId,
}

impl Lamp {
    /// `post` is the node of one of the level's colliders.
    pub fn spawn(world: &mut World, cast: PackId, level: InstanceId, post: NodeId) -> Result<Self> {
        let (model, place) = (world.model(cast)?, Vec3::from(world.instance(level)?.node_transform(post)?[3]));
        let [torch, vase] = ["torch", "Vase"].map(|name| need(model.find_node(name), name));
        let flame = need(model.find_material("Flame"), "Flame")?;
        let vase = world.spawn_subtree(cast, vase?, standing(place + Vec3::X * 0.9 * place.x.signum(), 0.0))?;
        let torch = world.spawn_subtree(cast, torch?, standing(place, 0.0))?;
        world.attach(torch, level, post, standing(Vec3::Y * 2.3, 0.0))?;
        let mut lamp = Self { place, is_lit: false, torch, vase, light: node_of(world, torch, "flame")?, flame };
        lamp.set_lit(world, false).map(|()| lamp)
    }

    pub fn instances(&self) -> [InstanceId; 2] {
        [self.torch, self.vase]
    }

    pub fn set_lit(&mut self, world: &mut World, is_lit: bool) -> Result {
        self.is_lit = is_lit;
        let glaze = if is_lit { "Ember" } else { "Ocean" };
        let glaze = need(world.instance(self.vase)?.model().find_variant(glaze), glaze)?;
        world.instance_mut(self.vase)?.set_variant(Some(glaze))?;
        let mut torch = world.instance_mut(self.torch)?;
        match is_lit {
            true => torch.reset_material(self.flame)?,
            false => torch.set_material_value(self.flame, Parameter::Emissive, &[0.0; 3])?,
        };
        self.flicker(world, 0.0)
    }

    pub fn flicker(&self, world: &mut World, time: f32) -> Result {
        let wave = (time * 11.0 + self.place.x).sin() * (time * 4.3 + self.place.z).sin();
        let intensity = if self.is_lit { 24.0 + 4.0 * wave } else { 0.0 };
        world.instance_mut(self.torch)?.set_light_value(self.light, LightProperty::Intensity, &[intensity])?;
        Ok(())
    }
}
