//! Waits until the whole scene is drawn, times the frames that follow, and prints the report.
use crate::args::Args;
use crate::progress::*;
use crate::stage::{BACKGROUND, Stage};
use bevy::core_pipeline::core_3d::{AlphaMask3d, Opaque3d};
use bevy::prelude::*;
use bevy::render::render_resource::*;
use bevy::render::renderer::{RenderAdapterInfo, RenderDevice, RenderQueue};
use bevy::render::{render_asset::RenderAssets, render_phase::ViewBinnedRenderPhases, texture::GpuImage};
use bevy::shader::ShaderCacheError;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

#[derive(Default)]
pub struct Meter {
    previous: Option<PollType>,
    loaded_ms: Option<f64>,
    first: Option<(f64, Vec<u8>)>,
    blank: u32,
    /// How many pictures have been drawn, how many in a row have matched `first`, and when the latest was.
    pictures: u32,
    matches: u32,
    picture_ms: f64,
    settled: bool,
    compiling_frames: u32,
    ends: Vec<(Instant, f64, f64)>,
}

fn read_back(device: &RenderDevice, queue: &RenderQueue, image: &GpuImage) -> Vec<u8> {
    let size = image.texture.size();
    let row = size.width as usize * 4;
    let stride = RenderDevice::align_copy_bytes_per_row(row);
    let usage = BufferUsages::COPY_DST | BufferUsages::MAP_READ;
    let buffer = device.create_buffer(&BufferDescriptor {
        label: None,
        size: stride as u64 * size.height as u64,
        usage,
        mapped_at_creation: false,
    });
    let mut encoder = device.create_command_encoder(&default());
    let layout = TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(stride as u32), rows_per_image: None };
    encoder.copy_texture_to_buffer(
        image.texture.as_image_copy(),
        TexelCopyBufferInfo { buffer: &buffer, layout },
        size,
    );
    queue.submit([encoder.finish()]);
    buffer.slice(..).map_async(MapMode::Read, |r| r.unwrap());
    device.poll(PollType::wait_indefinitely()).unwrap();
    buffer.slice(..).get_mapped_range().chunks(stride).map(|padded| &padded[..row]).collect::<Vec<_>>().concat()
}

fn differing(a: &[u8], b: &[u8]) -> usize {
    a.chunks(4).zip(b.chunks(4)).filter(|(a, b)| a != b).count()
}

fn covered(args: &Args, picture: &[u8]) -> usize {
    let drawn = |pixel: &&[u8]| match args.camera {
        true => pixel.iter().zip(BACKGROUND).any(|(a, b)| a.abs_diff(b) > 1),
        false => *pixel != &picture[..4],
    };
    picture.chunks(4).filter(drawn).count()
}

fn is_compiling(cache: &PipelineCache) -> bool {
    use ShaderCacheError::{CreateShaderModule, ProcessShaderError};
    cache.pipelines().any(|pipeline| match &pipeline.state {
        CachedPipelineState::Ok(_) => false,
        CachedPipelineState::Err(why @ (ProcessShaderError(_) | CreateShaderModule(_))) => fail(&why.to_string()),
        _ => true,
    })
}

/// Takes a picture drawn with the camera at rest and no pipeline missing, and starts the clock if it is the whole
/// scene. Meshlets, shadows and light lists can come in over some frames, so there it must have stopped changing.
fn settle(m: &mut Meter, args: &Args, ms: f64, picture: Vec<u8>) {
    if covered(args, &picture) == 0 {
        m.blank += 1;
        if m.blank > 200 {
            fail("the picture stays blank")
        }
        return;
    }
    let frame_s = (ms - std::mem::replace(&mut m.picture_ms, ms)) / 1e3;
    m.pictures += 1;
    // Triangles at equal depth may win in turn, so one pixel in 1,000 may differ.
    if m.first.as_ref().is_some_and(|(_, first)| differing(first, &picture) <= picture.len() / 4000) {
        m.matches += 1
    } else {
        (m.first, m.matches) = (Some((ms, picture)), 0)
    }
    let gradual = (args.camera || args.meshlets || args.shadows || args.occlusion) && !args.animate;
    let slow = frame_s > args.seconds / 10.0;
    m.settled = !gradual || m.matches >= if slow { 1 } else { 4 };
    if m.settled || m.pictures >= if slow { 5 } else { 60 } {
        enter("timing");
        let affordable = if m.pictures > 1 { (args.seconds / 5.0 / frame_s) as usize } else { usize::MAX };
        WARM_UP.get_or_init(|| affordable.min(args.frames / 5));
    }
}

/// Runs after each frame's submission. Waits for the frame before, so at most two are in flight.
pub fn measure(
    mut m: Local<Meter>,
    args: Res<Args>,
    stage: Res<Stage>,
    device: Res<RenderDevice>,
    queue: Res<RenderQueue>,
    cache: Res<PipelineCache>,
    opaque: Res<ViewBinnedRenderPhases<Opaque3d>>,
    masked: Res<ViewBinnedRenderPhases<AlphaMask3d>>,
    images: Res<RenderAssets<GpuImage>>,
    info: Res<RenderAdapterInfo>,
) {
    let this = PollType::Wait { submission_index: Some(queue.submit([])), timeout: None };
    let wait = Instant::now();
    if let Some(before) = m.previous.replace(this) {
        device.poll(before).unwrap();
    }
    let waited_ms = wait.elapsed().as_secs_f64() * 1e3;
    let compiling = is_compiling(&cache);
    COMPILING.store(compiling, Relaxed);
    if !stage.ready || DONE.load(Relaxed) {
        return;
    }
    let since_start = || args.t0.elapsed().unwrap().as_secs_f64() * 1e3;
    let loaded_ms = *m.loaded_ms.get_or_insert_with(since_start);
    let pixels = || read_back(&device, &queue, images.get(&stage.target).unwrap());
    let Some(&warm_up) = WARM_UP.get() else {
        let queued = opaque.values().any(|phase| !phase.is_empty()) || masked.values().any(|phase| !phase.is_empty());
        if compiling || !(queued || stage.conversion.instances > 0) {
            m.first = None;
            return;
        }
        device.poll(PollType::wait_indefinitely()).unwrap();
        return settle(&mut m, &args, since_start(), pixels());
    };
    let Some(tick) = stage.tick else { return };
    m.ends.push((Instant::now(), usage().0, waited_ms));
    if tick <= warm_up {
        return;
    }
    m.compiling_frames += compiling as u32;
    let (ends, n) = (&m.ends[warm_up..], tick - warm_up);
    if n < args.frames && (n < 3 || ends[0].0.elapsed().as_secs_f64() < args.seconds) {
        return;
    }
    let rss = usage().1;
    let mut times: Vec<f64> = ends.windows(2).map(|w| (w[1].0 - w[0].0).as_secs_f64() * 1e3).collect();
    times.sort_by(f64::total_cmp);
    let ((first_ms, first), last) = (m.first.as_ref().unwrap(), pixels());
    let report = format!(
        "{{\"adapter\":{:?},\"first_frame_ms\":{first_ms:.1},\"assets_loaded_ms\":{loaded_ms:.1},\"frame_ms_median\":{:.3},\"frame_ms_p95\":{:.3},\
        \"frame_ms_mean\":{:.3},\"cpu_ms_per_frame\":{:.3},\"peak_rss_mib\":{rss:.0},\"frames\":{n},\"covered_pixels\":{},\"first_vs_last_pixels\":{},\"blank_candidates\":{},\
        \"startup_ms\":{:.1},\"gpu_wait_ms\":{:.3},\"width\":{},\"height\":{},\"msaa\":{},\"instances\":{},\"lights\":{},\"shadow_far\":{:.1},\
        \"convert_s\":{:.3},\"convert_cpu_s\":{:.3},\"meshlet_meshes\":{},\"meshlet_instances\":{},\"world_scale\":{},\
        \"settled\":{},\"compiling_frames\":{},\"last_clip_s\":{:.4}}}",
        info.name,
        times[n / 2],
        times[n * 95 / 100],
        times.iter().sum::<f64>() / n as f64,
        (ends[n].1 - ends[0].1) / n as f64,
        covered(&args, &last),
        differing(first, &last),
        m.blank,
        stage.startup_ms,
        ends[1..].iter().map(|e| e.2).sum::<f64>() / n as f64,
        args.size.x,
        args.size.y,
        args.msaa,
        stage.instances,
        stage.lights,
        stage.shadow_far,
        stage.conversion.wall_s,
        stage.conversion.cpu_s,
        stage.conversion.meshes,
        stage.conversion.instances,
        stage.conversion.scale(),
        m.settled,
        m.compiling_frames,
        if args.camera { stage.clip_s } else { 0.0 }
    );
    for (name, data) in [("first", first.clone()), ("last", last)] {
        let Some(prefix) = &args.png else { break };
        let size = Extent3d { width: args.size.x, height: args.size.y, depth_or_array_layers: 1 };
        let image = Image::new(size, TextureDimension::D2, data, TextureFormat::Rgba8UnormSrgb, default());
        if let Err(why) = image.try_into_dynamic().unwrap().to_rgb8().save(format!("{prefix}-{name}.png")) {
            eprintln!("{prefix}-{name}.png: {why}");
        }
    }
    println!("{report}");
    DONE.store(true, Relaxed);
}
