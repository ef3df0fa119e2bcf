//! Loads the scene, lights it, and moves the camera as our player does.
use crate::args::Args;
use crate::flight::FLIGHT;
use crate::meshlets::{Conversion, Extent};
use crate::progress::*;
use bevy::asset::{RecursiveDependencyLoadState, RenderAssetUsages};
use bevy::camera::visibility::NoCpuCulling;
use bevy::camera::{Exposure, RenderTarget, primitives::Aabb};
use bevy::core_pipeline::{prepass::DepthPrepass, tonemapping::Tonemapping};
use bevy::gltf::GltfLoaderSettings;
use bevy::light::{CascadeShadowConfig, CascadeShadowConfigBuilder};
use bevy::pbr::experimental::meshlet::{MeshletMesh3d, MeshletPlugin};
use bevy::prelude::*;
use bevy::render::occlusion_culling::OcclusionCulling;
use bevy::render::render_resource::{TextureFormat, TextureUsages};
use bevy::render::renderer::RenderDevice;
use std::sync::atomic::Ordering::Relaxed;

/// Our player's background, used with `--camera`.
pub const BACKGROUND: [u8; 3] = [0x20, 0x24, 0x28];
/// Our player's benchmark has advanced the clip by this many frames before the first that it times.
const LEAD_IN: f32 = 4.0;

type Drawn = Or<(With<Mesh3d>, With<MeshletMesh3d>)>;

#[derive(Resource, Clone, Default)]
pub struct Stage {
    pub scene: Handle<WorldAsset>,
    pub target: Handle<Image>,
    pub spawned: bool,
    pub dressed: bool,
    pub ready: bool,
    pub startup_ms: f64,
    pub bounds: Aabb,
    pub instances: usize,
    pub lights: usize,
    pub conversion: Conversion,
    /// The depth that the cascades reach, or 0 with no shadows.
    pub shadow_far: f32,
    /// The frame's number, from the first that warms up.
    pub tick: Option<usize>,
    pub clip_s: f32,
}

fn peer_light(illuminance: f32) -> impl Bundle {
    (DirectionalLight { illuminance, ..default() }, Transform::from_xyz(1.0, 2.0, 3.0).looking_at(Vec3::ZERO, Vec3::Y))
}

pub fn setup(
    mut commands: Commands,
    args: Res<Args>,
    server: Res<AssetServer>,
    device: Res<RenderDevice>,
    mut images: ResMut<Assets<Image>>,
) {
    let meshlets = args.meshlets;
    if meshlets && !device.features().contains(MeshletPlugin::required_wgpu_features()) {
        fail("the device lacks features that meshlets need")
    }
    enter("loading");
    let scene: Handle<WorldAsset> = server
        .load_builder()
        .with_settings(move |settings: &mut GltfLoaderSettings| {
            settings.load_cameras = false;
            if meshlets {
                settings.load_meshes = RenderAssetUsages::MAIN_WORLD;
            }
        })
        .load(format!("{}#Scene0", args.model));
    let mut image = Image::new_target_texture(args.size.x, args.size.y, TextureFormat::Rgba8UnormSrgb, None);
    image.texture_descriptor.usage |= TextureUsages::COPY_SRC;
    let target = images.add(image);
    let mut camera = commands.spawn((
        Camera3d::default(),
        RenderTarget::Image(target.clone().into()),
        Msaa::from_samples(args.msaa),
        Tonemapping::KhronosPbrNeutral,
    ));
    if args.occlusion {
        camera.insert((DepthPrepass, OcclusionCulling));
    }
    if args.camera {
        // Bevy multiplies light by 2^-ev100 / 1.2, and our player by 1.
        camera.insert((Exposure { ev100: -1.2f32.log2() }, AmbientLight { brightness: 1.0, ..default() }));
    } else {
        commands.spawn(peer_light(4000.0));
    }
    let spawned = args.copies == 0 && !meshlets;
    if spawned {
        commands.spawn(WorldAssetRoot(scene.clone()));
    }
    let startup_ms = args.t0.elapsed().unwrap().as_secs_f64() * 1e3;
    commands.insert_resource(Stage { scene, target, spawned, startup_ms, ..default() });
}

pub fn spawn_scene(
    mut commands: Commands,
    args: Res<Args>,
    mut stage: ResMut<Stage>,
    server: Res<AssetServer>,
    scenes: Res<Assets<WorldAsset>>,
) {
    if let RecursiveDependencyLoadState::Failed(why) = server.recursive_dependency_load_state(&stage.scene) {
        fail(&why.to_string())
    }
    // Compiling would count towards the conversion's CPU time.
    let wait = args.meshlets && COMPILING.load(Relaxed);
    if stage.spawned || wait || !server.is_loaded_with_dependencies(&stage.scene) {
        return;
    }
    stage.spawned = true;
    if args.copies == 0 {
        commands.spawn(WorldAssetRoot(stage.scene.clone()));
        return;
    }
    let world = &scenes.get(&stage.scene).unwrap().world;
    let mut query = world.try_query::<(&Mesh3d, &MeshMaterial3d<StandardMaterial>, &Aabb)>().unwrap();
    let (mesh, material, aabb) = query.iter(world).next().map(|(a, b, c)| (a.clone(), b.clone(), *c)).unwrap();
    let (side, pitch) = ((args.copies as f64).sqrt().ceil() as usize, 2.0 * aabb.half_extents.length());
    let copies = (0..args.copies).map(move |i| {
        (
            mesh.clone(),
            material.clone(),
            aabb,
            Transform::from_xyz((i % side) as f32 * pitch, (i / side) as f32 * pitch, 0.0),
        )
    });
    if args.gpu_cull { commands.spawn_batch(copies.map(|c| (c, NoCpuCulling))) } else { commands.spawn_batch(copies) }
}

/// Runs once, when the meshes have been spawned and before Bevy has looked at them.
pub fn dress(
    mut commands: Commands,
    args: Res<Args>,
    mut stage: ResMut<Stage>,
    culled: Query<Entity, (Drawn, Without<NoCpuCulling>)>,
    mut suns: Query<(Entity, &mut DirectionalLight)>,
    mut points: Query<&mut PointLight>,
    mut spots: Query<&mut SpotLight>,
) {
    enter("drawing the first frame");
    if args.gpu_cull {
        commands.insert_batch(culled.iter().map(|entity| (entity, NoCpuCulling)).collect::<Vec<_>>());
    }
    let scale = stage.conversion.scale();
    for mut lamp in &mut points {
        (lamp.range, lamp.intensity) = (lamp.range * scale, lamp.intensity * scale * scale);
    }
    for mut lamp in &mut spots {
        (lamp.range, lamp.intensity) = (lamp.range * scale, lamp.intensity * scale * scale);
    }
    stage.lights = suns.count() + points.count() + spots.count();
    if stage.lights == 0 {
        // Stands in for our player's built-in environment, so it casts no shadows.
        commands.spawn(peer_light(2.5));
    }
    let brightest = suns.iter_mut().max_by(|a, b| a.1.illuminance.total_cmp(&b.1.illuminance));
    if let Some((entity, mut sun)) = brightest.filter(|_| args.shadows) {
        sun.shadow_maps_enabled = true;
        sun.shadow_depth_bias *= scale;
        if args.occlusion {
            commands.entity(entity).insert(OcclusionCulling);
        }
    }
    stage.dressed = true;
}

/// Counts frames, and moves the camera so that the timed ones are those that our player times.
pub fn advance(mut stage: ResMut<Stage>, camera: Single<(&mut Transform, &mut Projection), With<Camera3d>>) {
    if let Some(&warm_up) = WARM_UP.get() {
        let tick = stage.tick.map_or(0, |tick| tick + 1);
        (stage.tick, stage.clip_s) = (Some(tick), (tick as f32 - warm_up as f32 + LEAD_IN) / 60.0);
    }
    let (Some(flight), (mut transform, mut projection)) = (FLIGHT.get(), camera.into_inner()) else { return };
    let (pose, lens, scale) = (flight.pose(stage.clip_s), &flight.lens, stage.conversion.scale());
    *transform = pose.with_translation(pose.translation * scale);
    if !stage.ready {
        *projection =
            Projection::Perspective(PerspectiveProjection { near: lens.near * scale, far: lens.far * scale, ..*lens });
    }
}

pub fn spin(mut copies: Query<&mut Transform, Drawn>, mut angle: Local<f32>) {
    *angle += 0.02;
    let rotation = Quat::from_rotation_y(*angle);
    copies.par_iter_mut().for_each(|mut t| t.rotation = rotation);
}

pub fn frame_camera(
    args: Res<Args>,
    mut stage: ResMut<Stage>,
    server: Res<AssetServer>,
    meshes: Query<(AnyOf<(&Aabb, &Extent)>, &GlobalTransform), (Drawn, Without<Camera3d>)>,
    mut camera: Query<(&mut Transform, &mut GlobalTransform, &mut Projection), With<Camera3d>>,
) {
    if stage.ready || !stage.dressed || !server.is_loaded_with_dependencies(&stage.scene) {
        return;
    }
    let (mut low, mut high) = (Vec3A::MAX, Vec3A::MIN);
    for ((aabb, extent), at) in &meshes {
        let aabb = aabb.or(extent.map(|extent| &extent.0)).unwrap();
        let (centre, half) =
            (at.affine().transform_point3a(aabb.center), at.affine().matrix3.abs() * aabb.half_extents);
        (low, high) = (low.min(centre - half), high.max(centre + half));
    }
    (stage.bounds, stage.instances) = (Aabb::from_min_max(low.into(), high.into()), meshes.count());
    stage.ready = true;
    if args.camera {
        return;
    }
    let (mut transform, mut global, mut projection) = camera.single_mut().unwrap();
    let Projection::Perspective(lens) = &mut *projection else { unreachable!() };
    let half = (high - low) / 2.0;
    let distance =
        1.02 * half.y.max(half.x * args.size.y as f32 / args.size.x as f32) / (lens.fov / 2.0).tan() + half.z;
    lens.far = lens.far.max(distance * 4.0);
    transform.translation = Vec3::from(low + half) + Vec3::Z * distance;
    *global = (*transform).into();
}

/// Splits the depth of the scene's box in view as our player does.
pub fn fit_cascades(
    mut stage: ResMut<Stage>,
    camera: Single<(&GlobalTransform, &Projection), With<Camera3d>>,
    mut suns: Query<(&DirectionalLight, &mut CascadeShadowConfig)>,
) {
    let (eye, Projection::Perspective(lens)) = *camera else { unreachable!() };
    let ahead = Vec3A::from(*eye.forward());
    let middle = (stage.bounds.center - eye.translation_vec3a()).dot(ahead);
    let reach = stage.bounds.half_extents.dot(ahead.abs());
    let near = lens.near.max(middle - reach);
    let far = (middle + reach).max(near * 1.01);
    for (_, mut cascades) in suns.iter_mut().filter(|(sun, _)| sun.shadow_maps_enabled) {
        *cascades = CascadeShadowConfigBuilder {
            num_cascades: 4,
            minimum_distance: near,
            first_cascade_far_bound: far * (far / near).min(500.0).powf(-0.75),
            maximum_distance: far,
            ..default()
        }
        .build();
        stage.shadow_far = far / stage.conversion.scale();
    }
}

pub fn finish(meshes: Query<&ViewVisibility, Drawn>, mut exit: MessageWriter<AppExit>) {
    if !DONE.load(Relaxed) {
        return;
    }
    VISIBLE.store(meshes.iter().filter(|v| v.get()).count(), Relaxed);
    exit.write(AppExit::Success);
}
