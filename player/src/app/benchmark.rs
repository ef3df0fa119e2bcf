//! `--benchmark`: frames as fast as they come, with no window.

use std::time::{Duration, Instant};

use serde_json::json;

use super::args::Arguments;
use super::stage::{self, Opened};
use super::{Outcome, look, overlays, terminal};
use crate::Result;
use crate::render::FRAMES_IN_FLIGHT;

/// The clock's step, so that every run draws the same frames.
const FRAME_SECONDS: f64 = 1.0 / 60.0;

fn ms(duration: Duration) -> f64 {
    duration.as_secs_f64() * 1e3
}

pub fn run(arguments: &Arguments, frames: u32, started: Instant) -> Result<Outcome> {
    let size = arguments.output.size_or(None);
    let Opened { mut player, mut stage, device_time, load_time } = stage::open_headless(arguments)?;
    let cameras = stage.cameras(player.world(), arguments, size)?;
    let camera = cameras.camera(&stage, player.world())?;
    let mut view = look::view(arguments, &stage, &mut player, camera, size)?;
    player.draw_unseen(&view, size)?;
    player.finish()?;
    let first_frame_time = started.elapsed();

    // A frame's figures arrive only when its slot is used again, so the first frames in flight report nothing.
    let warm_up = 2 * FRAMES_IN_FLIGHT;
    let (mut animating, mut cpu, mut gpu, mut whole) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    let mut passes: Vec<(&str, Vec<f64>)> = Vec::new();
    for frame in 0..frames as usize + warm_up {
        let frame_started = Instant::now();
        stage.advance(player.world_mut(), FRAME_SECONDS);
        view.camera = cameras.camera(&stage, player.world())?;
        overlays::show(&arguments.look.overlay, &view.camera, &mut player);
        animating.push(ms(frame_started.elapsed()));
        player.draw_unseen(&view, size)?;
        if frame >= warm_up {
            whole.push(ms(frame_started.elapsed()));
            cpu.push(animating[frame - FRAMES_IN_FLIGHT] + player.stats().cpu_ms);
            gpu.push(player.stats().gpu_ms);
            for pass in player.pass_times() {
                match passes.iter_mut().find(|(name, _)| *name == pass.name) {
                    Some((_, times)) => times.push(pass.gpu_ms),
                    None => passes.push((pass.name, vec![pass.gpu_ms])),
                }
            }
        }
    }

    let (device, stats, gpu_bytes) = (player.device_name().to_owned(), player.stats(), player.gpu_bytes());
    player.close()?;
    let mut fields = json!({
        "device": device, "width": size[0], "height": size[1], "frames": frames,
        "device_ms": ms(device_time), "load_ms": ms(load_time), "first_frame_ms": ms(first_frame_time),
        "instances": stats.parts, "instances_drawn": stats.parts_drawn, "triangles_drawn": stats.triangles_drawn,
        "draw_calls": stats.draw_calls, "gpu_bytes": gpu_bytes,
    });
    let mut text = format!(
        "{}, {} x {}\n{} instances, {} in view, {} triangles, {} draw calls\ndevice {:.1} ms, load {:.1} ms, first frame {:.1} ms\n\n\
         {frames:>6} frames   median ms     p95 ms\n",
        terminal::printable(&device),
        size[0],
        size[1],
        stats.parts,
        stats.parts_drawn,
        stats.triangles_drawn,
        stats.draw_calls,
        ms(device_time),
        ms(load_time),
        ms(first_frame_time),
    );
    let mut summarize = |name: &str, mut samples: Vec<f64>| {
        // A frame that lacked a pass spent no time on it.
        samples.resize(frames as usize, 0.0);
        samples.sort_by(f64::total_cmp);
        let [median, p95] = [50, 95].map(|percent| samples[samples.len() * percent / 100]);
        text += &format!("{name:>13} {median:>11.3} {p95:>10.3}\n");
        (median, p95)
    };
    for (name, samples) in [("cpu", cpu), ("gpu", gpu), ("frame", whole)] {
        let (median, p95) = summarize(name, samples);
        fields[format!("{name}_ms")] = json!({"median": median, "p95": p95});
    }
    fields["passes"] =
        passes.into_iter().map(|(name, times)| json!({"name": name, "gpu_ms": summarize(name, times).0})).collect();
    Ok(Outcome { fields, text, failure: None })
}
