//! A tentacle, which creeps towards the warden and strikes when it is near.

use fireplay::firepack::ClipId;
use fireplay::{InstanceId, PackId, World};
use glam::Vec3;

use crate::{Result, heading_of, need, standing};

/// In metres a second.
const PACE: f32 = 0.55;
const REACH: f32 = 1.3;

pub struct Tentacle {
    pub id: InstanceId,
    place: Vec3,
    sway: ClipId,
    curl: ClipId,
}

impl Tentacle {
    pub fn spawn(world: &mut World, cast: PackId, place: Vec3) -> Result<Self> {
        let model = world.model(cast)?;
        let [sway, curl] = ["tentacle/Sway", "tentacle/Curl"].map(|name| need(model.find_clip(name), name));
        let (sway, root) = (sway?, need(model.find_node("tentacle"), "tentacle")?);
        let id = world.spawn_subtree(cast, root, standing(place, 0.0))?;
        world.instance_mut(id)?.set_dynamic(true).play(sway)?.seek(place.x.abs().into());
        Ok(Self { id, place, sway, curl: curl? })
    }

    pub fn reaches(&self, place: Vec3) -> bool {
        self.place.distance(place) < REACH
    }

    /// Without prey it only sways.
    pub fn hunt(&mut self, world: &mut World, prey: Option<Vec3>, seconds: f32) -> Result {
        let playing = world.instance(self.id)?.layer(0)?;
        let mut controls = world.instance_mut(self.id)?;
        match prey.filter(|_| playing.clips == self.sway.into()) {
            Some(prey) if self.place.distance(prey) < REACH * 0.75 => {
                controls.set_looping(false)?.cross_fade(self.curl, 0.2)?;
            }
            Some(prey) => {
                self.place = self.place.move_towards(prey, PACE * seconds);
                controls.set_transform(standing(self.place, heading_of(prey - self.place)))?;
            }
            None if playing.has_ended => _ = controls.cross_fade(self.sway, 0.4)?,
            None => {}
        }
        Ok(())
    }
}
