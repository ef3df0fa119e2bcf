//! A headless Bevy that loads a file, poses its scene and takes a picture of it.

use std::path::Path;
use std::time::Duration;

use bevy::asset::{AssetPath, RecursiveDependencyLoadState};
use bevy::camera::primitives::Aabb;
use bevy::camera::{Exposure, RenderTarget};
use bevy::core_pipeline::tonemapping::{DebandDither, Tonemapping};
use bevy::gltf::GltfLoaderSettings;
use bevy::math::bounding::{Aabb3d, BoundingVolume};
use bevy::prelude::*;
use bevy::render::camera::MipBias;
use bevy::render::render_resource::TextureFormat;
use image::RgbaImage;

use crate::{Outcome, headless};

const SIDE: u32 = 768;
/// Every clip stands at this share of its length, which is on no usual key.
const CLIP_SHARE: f32 = 0.37;

/// Which levels of a texture are sampled. Bevy's glTF loader makes only the largest.
#[derive(PartialEq)]
pub enum Mips {
    All,
    LargestOnly,
}

pub struct Stage {
    app: App,
    camera: Entity,
    target: Handle<Image>,
    scene: Option<Entity>,
}

impl Stage {
    pub fn new() -> Self {
        let mut app = App::new();
        app.add_plugins(headless::plugins(default()));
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
        Self { app, camera, target, scene: None }
    }

    /// Draws the reference, and leaves the camera where the model's packs are to be seen from.
    pub fn draw_gltf(&mut self, file: &Path) -> Outcome<RgbaImage> {
        self.show(file)?;
        self.mend_lights();
        self.frame_meshes();
        self.draw(Mips::LargestOnly)
    }

    /// Replaces what is on the stage.
    pub fn show(&mut self, file: &Path) -> Outcome<()> {
        if let Some(scene) = self.scene.take() {
            self.app.world_mut().despawn(scene);
        }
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
        self.scene = Some(world.spawn(WorldAssetRoot(scene)).id());
        headless::update(&mut self.app)?;
        self.pose(clips);
        // The graph is ready a frame after it is added, and the bounds of skins follow the pose a frame later.
        (0..3).try_for_each(|_| headless::update(&mut self.app))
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
        let mut placement = Transform::from_xyz(0.4, 0.3, 1.0).looking_at(Vec3::ZERO, Vec3::Y);
        let distance_for = |corner: u8| {
            let signs = Vec3::from([1, 2, 4].map(|axis| if corner & axis == 0 { -1.0 } else { 1.0 }));
            let seen = placement.rotation.inverse() * (Vec3::from(bounds.half_size()) * signs);
            seen.z + 1.05 * seen.xy().abs().max_element() / (lens.fov / 2.0).tan()
        };
        placement.translation = centre + placement.back() * (0..8).map(distance_for).fold(1.2 * radius, f32::max);
        world.entity_mut(self.camera).insert((placement, Projection::Perspective(lens)));
    }

    pub fn draw(&mut self, mips: Mips) -> Outcome<RgbaImage> {
        self.app.world_mut().entity_mut(self.camera).insert(MipBias(if mips == Mips::All { 0.0 } else { -15.0 }));
        headless::settled_picture(&mut self.app, &self.target)
    }
}
