//! A headless Bevy that loads a file, poses its scene and takes a picture of it.

use std::path::Path;
use std::sync::mpsc;
use std::time::Duration;

use bevy::asset::{AssetPath, RecursiveDependencyLoadState, UnapprovedPathMode};
use bevy::camera::primitives::Aabb;
use bevy::camera::{Exposure, RenderTarget};
use bevy::core_pipeline::tonemapping::{DebandDither, Tonemapping};
use bevy::gltf::GltfLoaderSettings;
use bevy::log::{Level, LogPlugin};
use bevy::math::bounding::{Aabb3d, BoundingVolume};
use bevy::prelude::*;
use bevy::render::RenderPlugin;
use bevy::render::pipelined_rendering::PipelinedRenderingPlugin;
use bevy::render::render_resource::TextureFormat;
use bevy::render::settings::WgpuSettings;
use bevy::render::view::screenshot::{Screenshot, ScreenshotCaptured};
use bevy::window::ExitCondition;
use bevy_firepack::FirepackPlugin;
use image::RgbaImage;

use crate::Outcome;

const SIDE: u32 = 768;
/// Every clip stands at this share of its length, which is on no usual key.
const CLIP_SHARE: f32 = 0.37;

/// Returns an app that has yet to be finished. It takes absolute paths.
pub fn app(settings: WgpuSettings) -> App {
    let assets = AssetPlugin {
        unapproved_path_mode: UnapprovedPathMode::Allow,
        watch_for_changes_override: Some(false),
        ..default()
    };
    let plugins = DefaultPlugins
        .set(assets)
        .set(LogPlugin { level: Level::ERROR, ..default() })
        .set(WindowPlugin { primary_window: None, exit_condition: ExitCondition::DontExit, ..default() })
        .set(RenderPlugin { render_creation: settings.into(), synchronous_pipeline_compilation: true, ..default() })
        .disable::<bevy::app::TerminalCtrlCHandlerPlugin>()
        .disable::<PipelinedRenderingPlugin>();
    let mut app = App::new();
    app.add_plugins((plugins, FirepackPlugin::default()));
    app
}

pub struct Stage {
    app: App,
    camera: Entity,
    target: Handle<Image>,
}

impl Stage {
    pub fn new() -> Self {
        let mut app = app(default());
        app.finish();
        app.cleanup();
        let world = app.world_mut();
        let mut images = world.resource_mut::<Assets<Image>>();
        let target = images.add(Image::new_target_texture(SIDE, SIDE, TextureFormat::Rgba8UnormSrgb, None));
        let [top, middle, bottom] =
            [Color::srgb(0.8, 0.9, 1.0), Color::srgb(0.7, 0.7, 0.7), Color::srgb(0.4, 0.3, 0.2)];
        let sky = EnvironmentMapLight::hemispherical_gradient(&mut images, top, middle, bottom);
        let camera = world.spawn((
            Camera3d::default(),
            RenderTarget::Image(target.clone().into()),
            (Tonemapping::KhronosPbrNeutral, DebandDither::Disabled),
            // This exposure multiplies light by 1, which suits the lights that models bring.
            Exposure { ev100: -1.2_f32.log2() },
            (EnvironmentMapLight { intensity: 0.6, ..sky }, AmbientLight { brightness: 0.0, ..default() }),
        ));
        let camera = camera.id();
        let sun = Transform::from_xyz(-1.0, 2.0, 3.0).looking_at(Vec3::ZERO, Vec3::Y);
        world.spawn((DirectionalLight { illuminance: 2.0, ..default() }, sun));
        Self { app, camera, target }
    }

    /// Draws the reference, and leaves the camera where the model's packs are to be seen from.
    pub fn draw_gltf(&mut self, file: &Path) -> Outcome<RgbaImage> {
        let scene = self.spawn(file)?;
        self.mend_lights();
        self.frame_meshes();
        self.picture_and_despawn(scene)
    }

    pub fn draw_pack(&mut self, file: &Path) -> Outcome<RgbaImage> {
        let scene = self.spawn(file)?;
        self.picture_and_despawn(scene)
    }

    fn update(&mut self) -> Outcome<()> {
        self.app.update();
        self.app.should_exit().map_or(Ok(()), |_| Err("the renderer failed".into()))
    }

    fn spawn(&mut self, file: &Path) -> Outcome<Entity> {
        let server = self.app.world().resource::<AssetServer>().clone();
        let builder =
            server.load_builder().with_settings(|settings: &mut GltfLoaderSettings| settings.load_cameras = false);
        let handle: Handle<Gltf> = builder.load(AssetPath::from_path(file).into_owned());
        // Drawing empty frames would take the cores from the loader.
        while !server.is_loaded_with_dependencies(&handle) {
            if let RecursiveDependencyLoadState::Failed(error) = server.recursive_dependency_load_state(&handle) {
                return Err(error.into());
            }
            std::thread::sleep(Duration::from_millis(5));
            bevy::asset::handle_internal_asset_events(self.app.world_mut());
        }
        let world = self.app.world_mut();
        let root = world.resource::<Assets<Gltf>>().get(&handle).ok_or("the file was unloaded")?;
        let scene = root.default_scene.as_ref().or(root.scenes.first()).ok_or("the file has no scene")?.clone();
        let clips = root.animations.clone();
        let scene = world.spawn(WorldAssetRoot(scene)).id();
        self.update()?;
        self.pose(clips);
        // The graph is ready a frame after it is added, and the bounds of skins follow the pose a frame later.
        (0..3).try_for_each(|_| self.update())?;
        Ok(scene)
    }

    /// All clips play at once, so that every curve has a part in the picture.
    fn pose(&mut self, clips: Vec<Handle<AnimationClip>>) {
        let world = self.app.world_mut();
        let durations =
            clips.iter().map(|clip| world.resource::<Assets<AnimationClip>>().get(clip).map(|it| it.duration()));
        let durations: Vec<f32> = durations.flatten().collect();
        let (graph, nodes) = AnimationGraph::from_clips(clips);
        let graph = AnimationGraphHandle(world.resource_mut::<Assets<AnimationGraph>>().add(graph));
        let mut player = AnimationPlayer::default();
        for (node, duration) in nodes.into_iter().zip(durations) {
            player.play(node).set_seek_time(duration * CLIP_SHARE).pause();
        }
        let players: Vec<Entity> = world.query_filtered::<Entity, With<AnimationPlayer>>().iter(world).collect();
        for entity in players {
            world.entity_mut(entity).insert((player.clone(), graph.clone()));
        }
    }

    /// Bevy's loader takes a light's linear colour for sRGB, and a spot's range for its radius. We follow the specification.
    fn mend_lights(&mut self) {
        let as_linear = |color: &mut Color| {
            if let Color::Srgba(misread) = *color {
                *color = LinearRgba::from_vec4(misread.to_vec4()).into();
            }
        };
        let world = self.app.world_mut();
        world.query::<&mut DirectionalLight>().iter_mut(world).for_each(|mut light| as_linear(&mut light.color));
        world.query::<&mut PointLight>().iter_mut(world).for_each(|mut light| as_linear(&mut light.color));
        for mut light in world.query::<&mut SpotLight>().iter_mut(world) {
            as_linear(&mut light.color);
            light.radius = 0.0;
        }
    }

    fn frame_meshes(&mut self) {
        let world = self.app.world_mut();
        let placed = |(aabb, at): (&Aabb, &GlobalTransform)| {
            Aabb3d::new(at.affine().transform_point3a(aabb.center), at.affine().matrix3.abs() * aabb.half_extents)
        };
        let mut meshes = world.query_filtered::<(&Aabb, &GlobalTransform), With<Mesh3d>>();
        let Some(bounds) = meshes.iter(world).map(placed).reduce(|all, one| all.merge(&one)) else { return };
        let (centre, radius) = (Vec3::from(bounds.center()), bounds.half_size().length());
        let lens = PerspectiveProjection { near: radius / 10.0, far: radius * 10.0, ..default() };
        let eye = centre + Vec3::new(0.4, 0.3, 1.0).normalize() * radius / (lens.fov / 2.0).sin();
        let placement = Transform::from_translation(eye).looking_at(centre, Vec3::Y);
        world.entity_mut(self.camera).insert((placement, Projection::Perspective(lens)));
    }

    /// Meshes, pipelines and light lists arrive over some frames, so the picture counts once it has stopped changing.
    fn picture_and_despawn(&mut self, scene: Entity) -> Outcome<RgbaImage> {
        let mut settle = || {
            let mut last = self.picture()?;
            for _ in 0..10 {
                let before = std::mem::replace(&mut last, self.picture()?);
                if before == last {
                    return Ok(last);
                }
            }
            Err("the picture keeps changing".into())
        };
        let picture = settle();
        self.app.world_mut().despawn(scene);
        picture
    }

    fn picture(&mut self) -> Outcome<RgbaImage> {
        let (sender, receiver) = mpsc::channel();
        let observer = move |captured: On<ScreenshotCaptured>| drop(sender.send(captured.image.data.clone()));
        self.app.world_mut().spawn(Screenshot::image(self.target.clone())).observe(observer);
        loop {
            self.update()?;
            if let Ok(bytes) = receiver.try_recv() {
                return Ok(bytes
                    .and_then(|bytes| RgbaImage::from_raw(SIDE, SIDE, bytes))
                    .ok_or("the picture is empty")?);
            }
        }
    }
}
