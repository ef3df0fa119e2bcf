//! Times a load from its path to the moment that the scene and all that it needs are in their `Assets`.

use std::fmt;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use bevy::asset::{AssetPath, RecursiveDependencyLoadState, handle_internal_asset_events};
use bevy::image::{CompressedImageFormatSupport, CompressedImageFormats};
use bevy::prelude::*;
use bevy::render::settings::WgpuSettings;
use bevy::tasks::{IoTaskPool, TaskPool};
use cpu_time::ProcessTime;

use crate::{Outcome, headless};

/// In seconds. CPU time is that of all threads.
pub struct Times {
    pub wall: f64,
    pub cpu: f64,
}

impl fmt::Display for Times {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{:8.1}{:8.1}", self.wall * 1e3, self.cpu * 1e3)
    }
}

/// The files take turns, so that other work on the machine slows all alike. Each load has a process of its own, since in one
/// process the later loads would find their memory already paged in.
pub fn medians<const N: usize>(files: [&Path; N], runs: u16) -> Outcome<[Times; N]> {
    let mut samples = [const { [Vec::new(), Vec::new()] }; N];
    for _ in 0..runs {
        for (file, [walls, cpus]) in files.iter().zip(&mut samples) {
            let output = Command::new(std::env::current_exe()?).arg("--time-once").arg(file).output()?;
            let text = String::from_utf8(output.stdout)?;
            let (wall, cpu) = text.trim().split_once(' ').ok_or_else(|| String::from_utf8_lossy(&output.stderr))?;
            walls.push(wall.parse()?);
            cpus.push(cpu.parse()?);
        }
    }
    let median = |mut seconds: Vec<f64>| {
        seconds.sort_by(f64::total_cmp);
        seconds[seconds.len() / 2]
    };
    Ok(samples.map(|[walls, cpus]| Times { wall: median(walls), cpu: median(cpus) }))
}

pub fn print_one(file: &Path) -> Outcome<()> {
    // Bevy's loader decodes its images on this pool, which by default would have only a quarter of the cores.
    IoTaskPool::get_or_init(TaskPool::new);
    let mut app = App::new();
    app.add_plugins(headless::plugins(WgpuSettings { backends: None, ..default() }));
    app.insert_resource(CompressedImageFormatSupport(CompressedImageFormats::BC));
    app.finish();
    let server = app.world().resource::<AssetServer>().clone();
    // The plugins' own assets are still loading on the same threads.
    std::thread::sleep(Duration::from_millis(100));
    handle_internal_asset_events(app.world_mut());

    let (start, cpu_start) = (Instant::now(), ProcessTime::now());
    let scene: Handle<WorldAsset> = server.load(AssetPath::from_path(file).into_owned().with_label("Scene0"));
    loop {
        // Whole frames would only add the time of systems that have nothing to do with loading.
        handle_internal_asset_events(app.world_mut());
        match server.recursive_dependency_load_state(&scene) {
            RecursiveDependencyLoadState::Loaded => break,
            RecursiveDependencyLoadState::Failed(error) => return Err(error.into()),
            // Asking ever less often keeps its own cost out of a long load.
            _ => std::thread::sleep(start.elapsed() / 100),
        }
    }
    println!("{} {}", start.elapsed().as_secs_f64(), cpu_start.elapsed().as_secs_f64());
    Ok(())
}
