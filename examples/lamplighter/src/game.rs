//! The rules.

use std::collections::VecDeque;

use fireplay::{EnvironmentChoice, InstanceId, Line, PackId, RayTarget, View, World};
use glam::Vec3;

use crate::lamp::Lamp;
use crate::tentacle::Tentacle;
use crate::warden::Warden;
use crate::{Result, node_of, standing};

/// How near a lamp's post the torch must be waved.
const KINDLING_DISTANCE: f32 = 1.4;
const MOST_FOOTPRINTS: usize = 24;

/// What the player does in one step.
#[derive(Clone, Copy, Debug, Default)]
pub struct Input {
    /// To the right, and towards the camera.
    pub way: [f32; 2],
    /// The size of the picture, and a point in it to walk to.
    pub click: Option<([u32; 2], [f32; 2])>,
    /// Whether to wave the torch.
    pub waves: bool,
}

/// How a game ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// Every lamp is lit.
    Won,
    /// No heart is left.
    Lost,
}

/// One round.
pub struct Game {
    /// The hits that the warden can still take.
    pub hearts: u32,
    level: InstanceId,
    warden: Warden,
    tentacles: Vec<Tentacle>,
    lamps: Vec<Lamp>,
    goal: Option<Vec3>,
    footprints: VecDeque<Vec3>,
    time: f32,
}

impl Game {
    /// Spawns a round from the two packs of [`art::cook`](crate::art::cook).
    pub fn start(world: &mut World, [yard, cast]: [PackId; 2]) -> Result<Self> {
        let level = world.spawn(yard, standing(Vec3::ZERO, 0.0))?;
        let place_of = |name| -> Result<Vec3> {
            Ok(world.instance(level)?.node_transform(node_of(world, level, name)?)?[3].into())
        };
        let (start, lairs) = (place_of("start")?, [place_of("lair1")?, place_of("lair2")?]);
        let posts: Vec<_> = world.instance(level)?.colliders().collect();
        Ok(Self {
            hearts: 3,
            level,
            warden: Warden::spawn(world, cast, start)?,
            tentacles: lairs.into_iter().map(|lair| Tentacle::spawn(world, cast, lair)).collect::<Result<_>>()?,
            lamps: posts.into_iter().map(|post| Lamp::spawn(world, cast, level, post.node)).collect::<Result<_>>()?,
            goal: None,
            footprints: VecDeque::new(),
            time: 0.0,
        })
    }

    /// Takes the round out of the world.
    pub fn end(self, world: &mut World) -> Result {
        let cast = self.lamps.iter().flat_map(Lamp::instances).chain(self.warden.instances());
        let all = cast.chain(self.tentacles.iter().map(|tentacle| tentacle.id)).chain([self.level]);
        Ok(all.into_iter().try_for_each(|instance| world.despawn(instance))?)
    }

    /// Plays for `seconds`.
    pub fn step(&mut self, world: &mut World, input: Input, seconds: f32) -> Result {
        let is_over = self.outcome().is_some();
        let (input, here) = (if is_over { Input::default() } else { input }, self.warden.place);
        let way = self.choose_way(world, input)?;
        let dark = self.lamps.iter().filter(|lamp| !lamp.is_lit).map(|lamp| lamp.place);
        let nearest_dark = dark.min_by(|a, b| a.distance(here).total_cmp(&b.distance(here)));
        self.warden.steer(world, way, input.waves, nearest_dark, seconds)?;
        self.tentacles.iter_mut().try_for_each(|tentacle| tentacle.hunt(world, (!is_over).then_some(here), seconds))?;

        world.advance(seconds.into());
        self.time += seconds;
        self.warden.walk(world, self.level)?;
        self.lamps.iter().try_for_each(|lamp| lamp.flicker(world, self.time))?;
        let events: Vec<_> = world.events().iter().filter(|event| event.weight > 0.5 && !is_over).cloned().collect();
        events.iter().try_for_each(|event| self.on_marker(world, &event.name, event.instance))
    }

    fn choose_way(&mut self, world: &World, input: Input) -> Result<Vec3> {
        if let Some((size, point)) = input.click {
            let ray = self.view(world)?.camera.ray(size, point)?;
            let hit = world.cast_ray(&ray, RayTarget::Boxes, |instance, _| instance == self.level)?;
            self.goal = hit.map(|hit| Vec3::from(hit.position).with_y(0.0));
        }
        let (keys, here) = (Vec3::new(input.way[0], 0.0, input.way[1]), self.warden.place);
        let is_over = self.outcome().is_some();
        self.goal.take_if(|goal| is_over || keys != Vec3::ZERO || goal.distance(here) < 0.5);
        Ok(self.goal.map_or(keys, |goal| goal - here))
    }

    fn on_marker(&mut self, world: &mut World, name: &str, instance: InstanceId) -> Result {
        let here = self.warden.place;
        match name {
            "step" => {
                self.footprints.push_front(here);
                self.footprints.truncate(MOST_FOOTPRINTS);
            }
            "kindle" => {
                let mut near = self.lamps.iter_mut().filter(|lamp| lamp.place.distance(here) < KINDLING_DISTANCE);
                near.try_for_each(|lamp| lamp.set_lit(world, true))?;
            }
            "strike"
                if self.warden.hurt == 0.0 && self.tentacles.iter().any(|it| it.id == instance && it.reaches(here)) =>
            {
                (self.hearts, self.warden.hurt) = (self.hearts - 1, 1.0);
            }
            _ => {}
        }
        Ok(())
    }

    /// There is none while it goes on.
    pub fn outcome(&self) -> Option<Outcome> {
        match self.hearts {
            0 => Some(Outcome::Lost),
            _ => self.lamps.iter().all(|lamp| lamp.is_lit).then_some(Outcome::Won),
        }
    }

    /// Where the warden stands.
    pub fn place(&self) -> [f32; 3] {
        self.warden.place.into()
    }

    /// Where each lamp is, and whether it is lit.
    pub fn lamps(&self) -> impl Iterator<Item = ([f32; 3], bool)> {
        self.lamps.iter().map(|lamp| (lamp.place.into(), lamp.is_lit))
    }

    /// The level's own camera, look and sky.
    pub fn view(&self, world: &World) -> Result<View> {
        let level = world.instance(self.level)?;
        let mut view = View::new(level.camera(node_of(world, self.level, "eye")?)?).with_look(level.model().look());
        (view.environment, view.background) = (EnvironmentChoice::Of(level.pack()), [6, 8, 16]);
        Ok(view)
    }

    /// Crosses on the ground, where the warden has trodden and where it is going.
    pub fn lines(&self) -> Vec<Line> {
        let fading = (0..).zip(&self.footprints).map(|(age, place)| (*place, 0.08, [255, 230, 180, 200 - 8 * age]));
        let crosses = fading.chain(self.goal.map(|goal| (goal, 0.3, [120, 255, 140, 255])));
        let cross = |(place, size, color): (Vec3, f32, _)| {
            [Vec3::X, Vec3::Z].map(|axis| Line::new((place - axis * size).into(), (place + axis * size).into(), color))
        };
        crosses.flat_map(cross).collect()
    }
}
