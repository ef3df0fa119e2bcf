//! The packs named on the command line, spawned and playing as its options say.

use std::path::PathBuf;
use std::rc::Rc;
use std::time::{Duration, Instant};

use firepack::{Aabb, ClipId, FAR_DISTANCE, NodeId, SharedImageStore, Transform};
use glam::{DVec3, Vec3};

use super::args::{Arguments, CameraArguments, SceneArguments};
use super::framing;
use super::orbit::Orbit;
use crate::world::playback::Pace;
use crate::{
    Camera, Clips, EnvironmentChoice, Error, InstanceId, Loader, Model, PackId, Player, Prepared, Result, World,
    camera, loader,
};

/// It is higher than the default camera, since the tiles of a kit differ only on top.
const THUMBNAIL_SIDE: Vec3 = Vec3::new(0.55, 0.7, 1.0);

pub struct StagedPack {
    pub path: PathBuf,
    pub pack: PackId,
    /// There is one instance for each copy, and none for a pack that has no nodes.
    pub instances: Vec<InstanceId>,
}

/// A node with a camera.
pub struct SceneCamera {
    /// The name of its camera, or else of its node. Any number of nodes can share one camera.
    pub name: Rc<str>,
    node_name: String,
    pack: PackId,
    instance: InstanceId,
    node: NodeId,
}

impl SceneCamera {
    pub fn camera(&self, world: &World) -> Result<Camera> {
        world.instance(self.instance)?.camera(self.node)
    }
}

pub struct Stage {
    pub shown: Vec<StagedPack>,
    pub scene_cameras: Vec<SceneCamera>,
    /// The choices in force, which outlast a reload.
    pub choices: SceneArguments,
    pub clock: f64,
    /// The length of the longest clip that is playing.
    pub duration: f32,
    /// The point of the packs' space that is the world's origin. It is zero unless the first pack is far away.
    pub origin: Vec3,
    pub sky: EnvironmentChoice,
}

/// A player with the packs loaded and spawned.
pub struct Opened {
    pub player: Player,
    pub stage: Stage,
    pub device_time: Duration,
    /// The time spent on mapping, verifying and uploading, without the wait for the device.
    pub load_time: Duration,
}

fn timed<T>(work: impl FnOnce() -> T) -> (T, Duration) {
    let started = Instant::now();
    (work(), started.elapsed())
}

/// Verifies the packs while `make_player` creates the device. A fault in a pack is reported before a missing device.
pub fn open(arguments: &Arguments, make_player: impl FnOnce() -> Result<Player>) -> Result<Opened> {
    let paths = &arguments.packs;
    let (files, map_time) = timed(|| paths.iter().map(|path| loader::map(path)).collect::<Result<Vec<_>>>());
    let (files, store) = (files?, SharedImageStore::default());
    let ((contents, verify_time), (player, device_time)) = std::thread::scope(|scope| {
        let verify = || {
            paths.iter().zip(&files).map(|(path, file)| loader::verify(path, file, &store)).collect::<Result<Vec<_>>>()
        };
        let verifying = scope.spawn(move || timed(verify));
        let player = timed(make_player);
        (verifying.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), player)
    });
    let (contents, mut player) = (contents?, player?);
    let loader = loader_for(arguments, &player);
    let (prepared, upload_time) = timed(|| {
        paths
            .iter()
            .zip(&contents)
            .map(|(path, content)| loader.prepare_file(path, content))
            .collect::<Result<Vec<_>>>()
    });

    tracing::debug!(?map_time, ?verify_time, ?upload_time, "loaded the packs");

    let mut stage = Stage::new(arguments);
    stage.replace(&mut player, paths, prepared?)?;
    stage.check_choices(player.world())?;
    Ok(Opened { player, stage, device_time, load_time: map_time + verify_time + upload_time })
}

/// Opens the packs in a player that has no window.
pub fn open_headless(arguments: &Arguments) -> Result<Opened> {
    open(arguments, || Player::new(&arguments.device.options()))
}

pub fn loader_for(arguments: &Arguments, player: &Player) -> Loader {
    Loader { keeps_details: arguments.needs_details(), ..player.loader() }
}

impl Stage {
    /// It shows nothing yet.
    pub fn new(arguments: &Arguments) -> Self {
        let (choices, origin) = (arguments.scene.clone(), Vec3::ZERO);
        Self {
            shown: Vec::new(),
            scene_cameras: Vec::new(),
            clock: choices.time.into(),
            choices,
            duration: 0.0,
            origin,
            sky: EnvironmentChoice::Latest,
        }
    }

    /// Shows one node of the first pack with its descendants, in place of all that the pack showed.
    pub fn show_only(&mut self, world: &mut World, root: NodeId) -> Result<()> {
        let Some(shown) = self.shown.first_mut() else { return Ok(()) };
        shown.instances.drain(..).try_for_each(|instance| world.despawn(instance))?;
        shown.instances.push(world.spawn_subtree(shown.pack, root, Transform::IDENTITY.to_affine())?);
        self.scene_cameras.clear();
        self.apply_choices(world)
    }

    /// Shows these packs instead of the present ones, at the same time on the clock. On failure the present ones stay.
    pub fn replace(&mut self, player: &mut Player, paths: &[PathBuf], prepared: Vec<Prepared>) -> Result<()> {
        let mut other = Vec::new();
        for (path, prepared) in paths.iter().zip(prepared) {
            other.push(StagedPack { path: path.clone(), pack: player.insert(prepared)?, instances: Vec::new() });
        }
        let origin = self.origin_for(player.world(), &other);
        let spawned = spawn_copies(player.world_mut(), &mut other, self.choices.copies, origin);
        if spawned.is_ok() {
            self.origin = origin;
            std::mem::swap(&mut self.shown, &mut other);
        }
        other.iter().try_for_each(|gone| player.unload(gone.pack)).and(spawned)?;
        self.scene_cameras = scene_cameras(player.world(), &self.shown)?;
        self.apply_choices(player.world_mut())
    }

    /// A pack that is cooked again keeps the present origin, so that the camera stays where it is.
    fn origin_for(&self, world: &World, packs: &[StagedPack]) -> Vec3 {
        let mut models = packs.iter().filter_map(|shown| world.model(shown.pack).ok());
        let wanted = models.find(|model| !model.render_objects().is_empty()).map_or([0.0; 3], Model::origin).into();
        if self.origin.distance(wanted) < FAR_DISTANCE / 8.0 { self.origin } else { wanted }
    }

    /// The camera's arguments, with their points taken from the packs' space to the world's.
    pub fn camera_arguments(&self, arguments: &Arguments) -> CameraArguments {
        let in_world = |point: [f64; 3]| (DVec3::from(point) - self.origin.as_dvec3()).to_array();
        let given = arguments.camera.clone();
        CameraArguments { eye: given.eye.map(in_world), target: given.target.map(in_world), ..given }
    }

    /// Makes the world follow [`Self::choices`] and [`Self::clock`]. A pack that lacks what is chosen keeps its defaults.
    pub fn apply_choices(&mut self, world: &mut World) -> Result<()> {
        self.duration = 0.0;
        for shown in &self.shown {
            let model = world.model(shown.pack)?;
            let variant = self.choices.variant.as_deref().and_then(|name| model.find_variant(name));
            let clips =
                self.choices.animation.as_deref().and_then(|name| find_clips(model, name)).unwrap_or(Clips::Default);
            let playing = match clips {
                Clips::None => Vec::new(),
                Clips::Default => model.animations().default_clips(),
                Clips::One(clip) => vec![clip],
            };
            let periods = playing.iter().map(|clip| Pace::of(&model.animations().clips[clip.index()]).period());
            let duration = periods.fold(0.0, f64::max) as f32;
            self.duration = self.duration.max(duration);
            world.set_variant(shown.pack, variant)?;
            for (copy, &instance) in shown.instances.iter().enumerate() {
                // Phases that step by the golden ratio are spread evenly, however many copies there are.
                let phase = (copy as f64 * 0.618_033_988_749_895).fract() * f64::from(duration);
                let mut instance = world.instance_mut(instance)?;
                instance.play(clips).map_err(|error| in_pack(shown, error))?.seek(self.clock + phase);
            }
        }
        Ok(())
    }

    pub fn advance(&mut self, world: &mut World, seconds: f64) {
        self.clock += seconds;
        world.advance(seconds);
    }

    pub fn models<'a>(&'a self, world: &'a World) -> impl Iterator<Item = &'a Model> + Clone {
        self.shown.iter().filter_map(|shown| world.model(shown.pack).ok())
    }

    fn check_choices(&self, world: &World) -> Result<()> {
        let models = self.models(world);
        if let Some(name) = self.choices.animation.as_deref()
            && !models.clone().any(|model| find_clips(model, name).is_some())
        {
            let clips = models.flat_map(|model| model.animations().clips.iter().enumerate());
            return Err(self.lacks("clip", name, clips.map(|(index, clip)| format!("{index} {:?}", clip.name))));
        }
        for (shown, model) in self.shown.iter().zip(models.clone()) {
            if let Some(Clips::One(clip)) = self.choices.animation.as_deref().and_then(|name| find_clips(model, name))
                && !model.animations().unseen_clips(&[clip], model.scene(), &model.skins).is_empty()
            {
                let (path, name) = (shown.path.display(), &model.animations().clips[clip.index()].name);
                tracing::warn!("{path}: the clip {name:?} moves nothing that is drawn");
            }
        }
        if let Some(name) = self.choices.variant.as_deref()
            && !models.clone().any(|model| model.find_variant(name).is_some())
        {
            return Err(self.lacks("variant", name, models.flat_map(Model::variants).map(|name| format!("{name:?}"))));
        }
        Ok(())
    }

    fn lacks(&self, kind: &str, name: &str, known: impl Iterator<Item = String>) -> Error {
        let paths: Vec<_> = self.shown.iter().map(|shown| shown.path.display().to_string()).collect();
        let known: Vec<String> = known.take(30).collect();
        let advice =
            if known.is_empty() { "there are none".to_owned() } else { format!("choose from {}", known.join(", ")) };
        Error::Argument(format!("{}: there is no {kind} {name:?}; {advice}", paths.join(", ")))
    }

    /// The position in [`Self::scene_cameras`] of the camera that `--camera` names. An entity's name finds its model's camera.
    pub fn find_viewpoint(&self, world: &World, name: &str) -> Result<usize> {
        let named = self
            .scene_cameras
            .iter()
            .position(|scene_camera| &*scene_camera.name == name || scene_camera.node_name == name);
        let numbered = || name.parse().ok().filter(|&index| index < self.scene_cameras.len());
        let is_below = |scene_camera: &SceneCamera| {
            let Ok(scene) = world.model(scene_camera.pack).map(Model::scene) else { return false };
            let mut lineage = std::iter::successors(scene.node(scene_camera.node), |node| scene.node(node.parent?));
            lineage.any(|node| node.name == name)
        };
        named.or_else(numbered).or_else(|| self.scene_cameras.iter().position(is_below)).ok_or_else(|| {
            self.lacks(
                "camera",
                name,
                self.scene_cameras
                    .iter()
                    .enumerate()
                    .map(|(index, scene_camera)| format!("{index} {:?}", scene_camera.name)),
            )
        })
    }

    /// The direction from the scene towards the camera that frames it. A grid of copies is seen squarely.
    pub fn default_side(&self) -> Vec3 {
        if self.choices.copies > 1 { Vec3::Z } else { camera::DEFAULT_SIDE }
    }

    /// The cameras that the arguments ask for, in a picture of this size.
    pub fn cameras(&self, world: &World, arguments: &Arguments, [width, height]: [u32; 2]) -> Result<Cameras> {
        let scene_camera =
            arguments.camera.camera.as_deref().map(|name| self.find_viewpoint(world, name)).transpose()?;
        let aspect = width as f32 / height as f32;
        let side = if arguments.draws_each_pack() { THUMBNAIL_SIDE } else { self.default_side() };
        let mut orbit = Orbit::new(&self.camera_arguments(arguments), || world.bounds(), side, aspect)?;
        if arguments.frames_shape() {
            orbit.frame(&framing::of_world(world), aspect, [0.0; 2]);
        }
        Ok(Cameras { orbit, scene_camera })
    }
}

/// The free camera, and the packs' camera that stands in for it if one is chosen.
pub struct Cameras {
    pub orbit: Orbit,
    pub scene_camera: Option<usize>,
}

impl Cameras {
    pub fn camera(&self, stage: &Stage, world: &World) -> Result<Camera> {
        let scene_camera = self.scene_camera.and_then(|index| stage.scene_cameras.get(index));
        scene_camera.map_or_else(|| Ok(self.orbit.camera()), |scene_camera| scene_camera.camera(world))
    }
}

/// A name comes before an index, since clips can be called "2".
pub fn find_clips(model: &Model, name: &str) -> Option<Clips> {
    let clips = &model.animations().clips;
    let numbered = || name.parse().ok().filter(|&index| index < clips.len());
    let found =
        model.find_clip(name).or_else(|| numbered().map(ClipId::new)).or_else(|| model.animations().find_take(name));
    if name == "none" { Some(Clips::None) } else { found.map(Clips::One) }
}

fn spawn_copies(world: &mut World, all: &mut [StagedPack], copies: u32, origin: Vec3) -> Result<()> {
    let at = |x: f32, y: f32| Transform::from_translation((Vec3::new(x, y, 0.0) - origin).into()).to_affine();
    let mut bounds = Aabb::EMPTY;
    for shown in all.iter_mut() {
        if world.model(shown.pack)?.scene().node_count() > 0 {
            let first = world.spawn(shown.pack, at(0.0, 0.0)).map_err(|error| in_pack(shown, error))?;
            shown.instances.push(first);
            if copies > 1 {
                bounds = bounds.union(&world.instance(first)?.bounds());
            }
        }
    }
    // The copies stand far enough apart to turn about their middles without touching.
    let pitch = if bounds.is_empty() { 1.0 } else { 2.0 * Vec3::from(bounds.half_size()).length() };
    // Taking a far origin off a copy's place rounds it, by less than this much.
    let pitch = pitch + origin.truncate().abs().max_element() * f32::EPSILON;
    let side = f64::from(copies).sqrt().ceil() as u32;
    for shown in all.iter_mut().filter(|shown| !shown.instances.is_empty()) {
        for copy in 1..copies {
            let place = at((copy % side) as f32 * pitch, (copy / side) as f32 * pitch);
            let instance = world.spawn(shown.pack, place).map_err(|error| in_pack(shown, error))?;
            shown.instances.push(instance);
        }
    }
    Ok(())
}

fn in_pack(shown: &StagedPack, error: Error) -> Error {
    Error::Limit(format!("{}: {error}", shown.path.display()))
}

/// Lists the nodes with cameras, in the order of the packs and of each one's cameras.
fn scene_cameras(world: &World, all: &[StagedPack]) -> Result<Vec<SceneCamera>> {
    let mut found = Vec::new();
    for (shown, &instance) in all.iter().filter_map(|shown| Some((shown, shown.instances.first()?))) {
        let model = world.model(shown.pack)?;
        let mut nodes: Vec<_> = model
            .scene()
            .nodes()
            .enumerate()
            .filter_map(|(index, node)| Some((node.camera?, index, node.name)))
            .collect();
        nodes.sort_unstable();
        let names: Vec<Rc<str>> = model.cameras().iter().map(|camera| camera.name.as_str().into()).collect();
        found.extend(nodes.into_iter().map(|(camera, index, node_name)| {
            let own_name = &names[camera.index()];
            let name = if own_name.is_empty() { node_name.into() } else { Rc::clone(own_name) };
            SceneCamera { name, node_name: node_name.to_owned(), pack: shown.pack, instance, node: NodeId::new(index) }
        }));
    }
    Ok(found)
}
