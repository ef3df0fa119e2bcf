//! bevy-peer MODEL [--copies N] [--animate] [--frames F] [--gpu-cull] [--png PREFIX]
//! Times Bevy drawing a glTF file headless. PEER_T0 (Unix ns), if set, is the moment of launch.
use bevy::app::ScheduleRunnerPlugin;
use bevy::camera::visibility::{NoCpuCulling, VisibilitySystems};
use bevy::camera::{RenderTarget, primitives::Aabb};
use bevy::core_pipeline::{core_3d::Opaque3d, tonemapping::Tonemapping};
use bevy::prelude::*;
use bevy::render::renderer::{RenderAdapterInfo, RenderDevice, RenderQueue};
use bevy::render::settings::{Backends, WgpuSettings};
use bevy::render::{Extract, Render, RenderApp, RenderPlugin, RenderSystems, render_resource::*};
use bevy::render::{render_asset::RenderAssets, render_phase::ViewBinnedRenderPhases, texture::GpuImage};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

const W: u32 = 1920;
const H: u32 = 1080;
static DONE: AtomicBool = AtomicBool::new(false);
static VISIBLE: AtomicUsize = AtomicUsize::new(0);

#[derive(Resource, Clone)]
struct Args {
    model: String,
    copies: usize,
    animate: bool,
    gpu_cull: bool,
    frames: usize,
    png: Option<String>,
    t0: SystemTime,
}
#[derive(Resource, Clone, Default)]
struct Stage {
    scene: Handle<WorldAsset>,
    target: Handle<Image>,
    spawned: bool,
    ready: bool,
    startup_ms: f64,
}
#[derive(Default)]
struct Meter {
    previous: Option<PollType>,
    loaded_ms: Option<f64>,
    first: Option<(f64, Vec<u8>)>,
    blank: u32,
    ends: Vec<(Instant, f64, f64)>,
}

fn main() -> AppExit {
    let t0 =
        std::env::var("PEER_T0").map_or(SystemTime::now(), |t| UNIX_EPOCH + Duration::from_nanos(t.parse().unwrap()));
    let argv: Vec<String> = std::env::args().collect();
    let flag = |name: &str| argv.iter().position(|a| a == name);
    let value = |name: &str| flag(name).map(|i| argv[i + 1].clone());
    let number = |name: &str, default| value(name).map_or(default, |v| v.parse::<usize>().unwrap());
    let path = std::fs::canonicalize(argv.get(1).expect("MODEL")).unwrap();
    let args = Args {
        model: path.file_name().unwrap().to_str().unwrap().into(),
        copies: number("--copies", 0),
        frames: number("--frames", 300).max(1),
        png: value("--png"),
        animate: flag("--animate").is_some(),
        gpu_cull: flag("--gpu-cull").is_some(),
        t0,
    };
    let mut app = App::new();
    app.add_plugins(
        DefaultPlugins
            .set(WindowPlugin {
                primary_window: None,
                exit_condition: bevy::window::ExitCondition::DontExit,
                ..default()
            })
            .set(AssetPlugin { file_path: path.parent().unwrap().to_str().unwrap().into(), ..default() })
            .set(RenderPlugin {
                render_creation: WgpuSettings { backends: Some(Backends::VULKAN), ..default() }.into(),
                ..default()
            }),
    )
    .add_plugins(ScheduleRunnerPlugin::run_loop(Duration::ZERO))
    .insert_resource(args.clone())
    .insert_resource(ClearColor(Color::srgb(0.1, 0.1, 0.2)))
    .add_systems(Startup, setup)
    .add_systems(Update, (spawn_copies, spin.run_if(|a: Res<Args>| a.animate)))
    .add_systems(PostUpdate, frame_camera.after(TransformSystems::Propagate).before(VisibilitySystems::UpdateFrusta))
    .add_systems(Last, finish);
    app.sub_app_mut(RenderApp)
        .insert_resource(args)
        .init_resource::<Stage>()
        .add_systems(ExtractSchedule, |from: Extract<Res<Stage>>, mut to: ResMut<Stage>| *to = (**from).clone())
        .add_systems(Render, measure.in_set(RenderSystems::Cleanup));
    let exit = app.run();
    eprintln!("visible_meshes {}", VISIBLE.load(Relaxed));
    exit
}

fn setup(mut commands: Commands, args: Res<Args>, server: Res<AssetServer>, mut images: ResMut<Assets<Image>>) {
    let scene: Handle<WorldAsset> = server.load(format!("{}#Scene0", args.model));
    let mut image = Image::new_target_texture(W, H, TextureFormat::Rgba8UnormSrgb, None);
    image.texture_descriptor.usage |= TextureUsages::COPY_SRC;
    let target = images.add(image);
    commands.spawn((
        Camera3d::default(),
        RenderTarget::Image(target.clone().into()),
        Msaa::Sample4,
        Tonemapping::KhronosPbrNeutral,
    ));
    commands.spawn((
        DirectionalLight { illuminance: 4000.0, ..default() },
        Transform::from_xyz(1.0, 2.0, 3.0).looking_at(Vec3::ZERO, Vec3::Y),
    ));
    if args.copies == 0 {
        commands.spawn(WorldAssetRoot(scene.clone()));
    }
    commands.insert_resource(Stage {
        scene,
        target,
        spawned: args.copies == 0,
        ready: false,
        startup_ms: args.t0.elapsed().unwrap().as_secs_f64() * 1e3,
    });
}

fn spawn_copies(
    mut commands: Commands,
    args: Res<Args>,
    mut stage: ResMut<Stage>,
    server: Res<AssetServer>,
    scenes: Res<Assets<WorldAsset>>,
) {
    if stage.spawned || !server.is_loaded_with_dependencies(&stage.scene) {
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
    if args.gpu_cull {
        commands.spawn_batch(copies.map(|c| (c, NoCpuCulling)))
    } else {
        commands.spawn_batch(copies)
    }
    stage.spawned = true;
}

fn spin(mut copies: Query<&mut Transform, With<Mesh3d>>, mut angle: Local<f32>) {
    *angle += 0.02;
    let rotation = Quat::from_rotation_y(*angle);
    copies.par_iter_mut().for_each(|mut t| t.rotation = rotation);
}

fn frame_camera(
    mut stage: ResMut<Stage>,
    server: Res<AssetServer>,
    meshes: Query<(&Aabb, &GlobalTransform), With<Mesh3d>>,
    mut camera: Query<(&mut Transform, &mut GlobalTransform, &mut Projection), (With<Camera3d>, Without<Mesh3d>)>,
) {
    if stage.ready || meshes.is_empty() || !server.is_loaded_with_dependencies(&stage.scene) {
        return;
    }
    let (mut low, mut high) = (Vec3A::MAX, Vec3A::MIN);
    for (aabb, at) in &meshes {
        let (centre, half) =
            (at.affine().transform_point3a(aabb.center), at.affine().matrix3.abs() * aabb.half_extents);
        (low, high) = (low.min(centre - half), high.max(centre + half));
    }
    let (mut transform, mut global, mut projection) = camera.single_mut().unwrap();
    let Projection::Perspective(lens) = &mut *projection else { unreachable!() };
    let half = (high - low) / 2.0;
    let distance = 1.02 * half.y.max(half.x * H as f32 / W as f32) / (lens.fov / 2.0).tan() + half.z;
    lens.far = lens.far.max(distance * 4.0);
    transform.translation = Vec3::from(low + half) + Vec3::Z * distance;
    *global = (*transform).into();
    stage.ready = true;
}

fn finish(meshes: Query<&ViewVisibility, With<Mesh3d>>, mut exit: MessageWriter<AppExit>) {
    if !DONE.load(Relaxed) {
        return;
    }
    VISIBLE.store(meshes.iter().filter(|v| v.get()).count(), Relaxed);
    exit.write(AppExit::Success);
}

/// Process CPU milliseconds (user + system, all threads) and peak RSS in MiB.
fn usage() -> (f64, f64) {
    let u = unsafe {
        let mut u: libc::rusage = std::mem::zeroed();
        libc::getrusage(libc::RUSAGE_SELF, &mut u);
        u
    };
    let ms = |t: libc::timeval| t.tv_sec as f64 * 1e3 + t.tv_usec as f64 / 1e3;
    (ms(u.ru_utime) + ms(u.ru_stime), u.ru_maxrss as f64 / 1024.0)
}

fn read_back(device: &RenderDevice, queue: &RenderQueue, image: &GpuImage) -> Vec<u8> {
    let usage = BufferUsages::COPY_DST | BufferUsages::MAP_READ;
    let buffer = device.create_buffer(&BufferDescriptor {
        label: None,
        size: (W * H * 4) as u64,
        usage,
        mapped_at_creation: false,
    });
    let mut encoder = device.create_command_encoder(&default());
    let layout = TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(W * 4), rows_per_image: None };
    encoder.copy_texture_to_buffer(
        image.texture.as_image_copy(),
        TexelCopyBufferInfo { buffer: &buffer, layout },
        image.texture.size(),
    );
    queue.submit([encoder.finish()]);
    buffer.slice(..).map_async(MapMode::Read, |r| r.unwrap());
    device.poll(PollType::wait_indefinitely()).unwrap();
    buffer.slice(..).get_mapped_range().to_vec()
}

/// Runs after each frame's submission. Waits for the frame before, so at most two are in flight.
fn measure(
    mut m: Local<Meter>,
    args: Res<Args>,
    stage: Res<Stage>,
    device: Res<RenderDevice>,
    queue: Res<RenderQueue>,
    cache: Res<PipelineCache>,
    opaque: Res<ViewBinnedRenderPhases<Opaque3d>>,
    images: Res<RenderAssets<GpuImage>>,
    info: Res<RenderAdapterInfo>,
) {
    let this = PollType::Wait { submission_index: Some(queue.submit([])), timeout: None };
    let wait = Instant::now();
    if let Some(before) = m.previous.replace(this) {
        device.poll(before).unwrap();
    }
    if !stage.ready || DONE.load(Relaxed) {
        return;
    }
    let since_start = || args.t0.elapsed().unwrap().as_secs_f64() * 1e3;
    let loaded_ms = *m.loaded_ms.get_or_insert_with(since_start);
    let pixels = || read_back(&device, &queue, images.get(&stage.target).unwrap());
    let covered = |p: &[u8]| p.chunks(4).filter(|c| *c != &p[..4]).count();
    if m.first.is_none() {
        let compiling = cache.pipelines().any(|p| !matches!(p.state, CachedPipelineState::Ok(_)));
        if compiling || opaque.values().all(|phase| phase.is_empty()) {
            return;
        }
        device.poll(PollType::wait_indefinitely()).unwrap();
        let (ms, picture) = (since_start(), pixels());
        if covered(&picture) == 0 {
            m.blank += 1
        } else {
            m.first = Some((ms, picture))
        }
        return;
    }
    m.ends.push((Instant::now(), usage().0, wait.elapsed().as_secs_f64() * 1e3));
    let warm_up = args.frames / 5;
    if m.ends.len() <= warm_up + args.frames {
        return;
    }
    let (ends, n, rss) = (&m.ends[warm_up..], args.frames, usage().1);
    let mut times: Vec<f64> = ends.windows(2).map(|w| (w[1].0 - w[0].0).as_secs_f64() * 1e3).collect();
    times.sort_by(f64::total_cmp);
    let ((first_ms, first), last) = (m.first.as_ref().unwrap(), pixels());
    let differing = first.chunks(4).zip(last.chunks(4)).filter(|(a, b)| a != b).count();
    println!(
        "{{\"adapter\":{:?},\"first_frame_ms\":{first_ms:.1},\"assets_loaded_ms\":{loaded_ms:.1},\"frame_ms_median\":{:.3},\"frame_ms_p95\":{:.3},\
        \"frame_ms_mean\":{:.3},\"cpu_ms_per_frame\":{:.3},\"peak_rss_mib\":{rss:.0},\"frames\":{n},\"covered_pixels\":{},\"first_vs_last_pixels\":{differing},\"blank_candidates\":{},\
        \"startup_ms\":{:.1},\"gpu_wait_ms\":{:.3}}}",
        info.name,
        times[n / 2],
        times[n * 95 / 100],
        times.iter().sum::<f64>() / n as f64,
        (ends[n].1 - ends[0].1) / n as f64,
        covered(&last),
        m.blank,
        stage.startup_ms,
        ends[1..].iter().map(|e| e.2).sum::<f64>() / n as f64
    );
    for (name, data) in [("first", first.clone()), ("last", last)] {
        let Some(prefix) = &args.png else { break };
        let size = Extent3d { width: W, height: H, depth_or_array_layers: 1 };
        let image = Image::new(size, TextureDimension::D2, data, TextureFormat::Rgba8UnormSrgb, default());
        image.try_into_dynamic().unwrap().to_rgb8().save(format!("{prefix}-{name}.png")).unwrap();
    }
    DONE.store(true, Relaxed);
}
