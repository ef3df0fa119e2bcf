//! Any sequence of a game's calls must leave a world that is sound, and that is drawn the same whenever it was last drawn.

use end_to_end::programs::project_path;
use fastrand::Rng;
use firepack::*;
use fireplay::{Camera, Clips, Error, InstanceId, InstanceMut, JointPose, PackId, Ray, RayTarget, ViewMode, World};
use glam::{Quat, Vec3};

use crate::studio::Studio;

const PACKS: [&str; 4] = ["everything.pack", "assembled.pack", "clusters.pack", "level.pack"];

/// It keeps the handles of what has gone, and now and then gives ids that are out of range.
struct Monkey {
    dice: Rng,
    packs: Vec<PackId>,
    instances: Vec<InstanceId>,
    accepted: usize,
}

impl Monkey {
    fn new(seed: u64, load: impl FnMut(std::path::PathBuf) -> fireplay::Result<PackId>) -> Self {
        let paths = PACKS.map(|name| project_path("tests/golden").join(name));
        let packs = paths.map(load).map(Result::unwrap).into();
        Self { dice: Rng::with_seed(seed), packs, instances: Vec::new(), accepted: 0 }
    }

    fn number(&mut self, largest: f32) -> f32 {
        (self.dice.f32() * 2.0 - 1.0) * largest
    }

    fn point(&mut self, reach: f32) -> [f32; 3] {
        [(); 3].map(|()| self.number(reach))
    }

    fn transform(&mut self) -> Transform {
        let rotation = Quat::from_scaled_axis(self.point(2.0).into()).to_array();
        let scale = [[1.0; 3], [0.5; 3], [-1.0, 1.0, 1.0], [0.3, 1.0, 0.6]][self.dice.usize(..4)];
        Transform { rotation, scale, ..Transform::from_translation(self.point(2.0)) }
    }

    fn id(&mut self, count: usize) -> u32 {
        self.dice.u32(..=count as u32)
    }

    fn instance(&mut self) -> Option<InstanceId> {
        self.dice.choice(self.instances.iter().rev().take(12).copied().collect::<Vec<_>>())
    }

    fn act(&mut self, world: &mut World) {
        match self.try_act(world) {
            Ok(()) => self.accepted += 1,
            Err(error) => assert!(matches!(error, Error::Argument(_) | Error::StaleHandle), "{error}"),
        }
    }

    fn try_act(&mut self, world: &mut World) -> fireplay::Result<()> {
        let (pack, place) = (self.packs[self.dice.usize(..self.packs.len())], self.transform().to_affine());
        let Some((one, other)) = self.instance().zip(self.instance()).filter(|_| self.dice.u8(..16) > 0) else {
            let root = NodeId(self.id(world.model(pack)?.scene().node_count()));
            let spawned =
                if self.dice.bool() { world.spawn(pack, place) } else { world.spawn_subtree(pack, root, place) };
            return spawned.map(|instance| self.instances.push(instance));
        };
        let model = world.instance(one)?.model();
        let counts = [
            model.scene().node_count(),
            model.animations().clips.len(),
            model.materials().len(),
            model.variants().len(),
        ];
        let node = NodeId(self.id(counts[0]));
        match self.dice.u8(..32) {
            0 => world.despawn(one),
            1 | 2 => world.attach(other, one, node, place),
            3 => world.detach(one),
            4 => world.set_variant(pack, self.dice.bool().then_some(VariantId(0))),
            5..9 => {
                world.advance([0.0, 0.016, 0.3, 7.0, -0.2][self.dice.usize(..5)]);
                Ok(())
            }
            9 | 10 => self.inspect(world, one, node),
            _ => self.steer(&mut world.instance_mut(one)?, node, counts),
        }
    }

    fn inspect(&mut self, world: &World, id: InstanceId, node: NodeId) -> fireplay::Result<()> {
        let origin = self.point(6.0);
        let ray = Ray::new(origin, (Vec3::from(self.point(1.0)) - Vec3::from(origin)).into());
        for target in [RayTarget::Boxes, RayTarget::Colliders] {
            let hit = world.cast_ray(&ray, target, |_, _| true)?;
            assert!(hit.is_none_or(|hit| Vec3::from(hit.position).is_finite() && world.instance(hit.instance).is_ok()));
        }
        let instance = world.instance(id)?;
        let (all, part) = (instance.bounds(), instance.node_bounds(node)?);
        assert_eq!(all.union(&part), all);
        let matrices = [instance.transform(), instance.root_motion(), instance.node_transform(node)?];
        assert!(matrices.as_flattened().as_flattened().iter().all(|number| number.is_finite()));
        instance.light(node).map(drop)
    }

    fn steer(&mut self, one: &mut InstanceMut<'_>, node: NodeId, counts: [usize; 4]) -> fireplay::Result<()> {
        let [_, clip, material, variant] = counts.map(|count| self.id(count));
        let clips = [Clips::None, Clips::Default, Clips::One(ClipId(clip))][self.dice.usize(..4).min(2)];
        let (is_on, share, layer) = (self.dice.u8(..4) > 0, self.dice.f32(), self.dice.usize(..3));
        let (material, transform) = (MaterialId(material), self.transform());
        let parameter = Parameter::ALL[self.dice.usize(..Parameter::ALL.len())];
        let value = vec![share; Target::Material(material, parameter).components().unwrap()];
        match self.dice.u8(..22) {
            0 => _ = one.set_transform(transform.to_affine())?,
            1 => _ = one.set_visible(is_on),
            2 => _ = one.set_casts_shadow(is_on).set_dynamic(layer == 0),
            3 => _ = one.set_tint([share, 1.0, 2.0 * share])?,
            4 => _ = one.set_variant(is_on.then_some(VariantId(variant)))?,
            5 => _ = one.set_material_value(material, parameter, &value)?,
            6 => _ = one.set_material_value(material, Parameter::Emissive, &[share; 3])?,
            7 => _ = one.reset_material(material)?,
            8 => _ = one.set_light_value(node, LightProperty::Intensity, &[share])?,
            9 => _ = one.reset_light(node)?,
            10 => _ = one.set_node_visible(node, is_on)?,
            11 => _ = one.set_joint(node, if is_on { JointPose::Set(transform) } else { JointPose::Animated })?,
            12 => _ = one.set_joint(node, JointPose::Turned(transform.rotation))?,
            13 => _ = one.layer(layer)?.play(clips)?,
            14..17 => _ = one.layer(layer)?.cross_fade(clips, share)?,
            17 => _ = one.layer(layer)?.seek(self.number(5.0).into())?.set_speed(self.number(2.0))?,
            18 => _ = one.layer(layer)?.set_looping(is_on)?.set_weight(share)?,
            19 => _ = one.layer(layer)?.set_mask(&[(node, share)])?,
            20 => _ = one.set_paused(!is_on)?,
            _ => _ = one.set_follows_root_motion(is_on)?,
        }
        Ok(())
    }
}

#[test]
fn no_calls_break_a_world() {
    for seed in 0..60 {
        let mut world = World::new();
        let mut monkey = Monkey::new(seed, |path| world.load(path));
        for step in 0..3000 {
            monkey.act(&mut world);
            if step == 2000 {
                world.unload(monkey.packs[seed as usize % PACKS.len()]).unwrap();
            }
        }
        assert!(monkey.accepted > 1000, "seed {seed}: {}", monkey.accepted);
        monkey.instances.iter().for_each(|instance| _ = world.despawn(*instance));
        assert!(world.bounds().is_empty() && !world.is_moving(), "seed {seed}");
    }
}

#[test]
fn a_picture_does_not_depend_on_the_frames_before_it() {
    let mut studios = [(); 2].map(|()| Studio::new(ViewMode::Lit));
    for seed in 0..4 {
        let [often, once] = [0, 1].map(|nth| {
            let studio = &mut studios[nth];
            studio.view.camera = Camera::look_at([2.0, 4.0, 9.0], [0.0; 3], 0.9);
            let (view, player) = (studio.view, studio.player());
            let mut monkey = Monkey::new(seed, |path| player.load(path));
            for step in 0..200 {
                monkey.act(player.world_mut());
                if nth == 0 && step % 10 == 0 {
                    player.picture(&view, [32; 2]).unwrap();
                }
            }
            let picture = player.picture(&view, [96; 2]).unwrap();
            monkey.packs.into_iter().for_each(|pack| player.unload(pack).unwrap());
            picture.pixels
        });
        let differing = often.iter().zip(&once).filter(|(a, b)| a.iter().zip(*b).any(|(a, b)| a.abs_diff(*b) > 4));
        assert_eq!(differing.count(), 0, "seed {seed}");
        assert!(once.iter().filter(|pixel| **pixel != [0; 3]).count() > 200, "seed {seed} shows next to nothing");
    }
}
