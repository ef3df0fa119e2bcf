//! The command line.
use crate::progress::fail;
use bevy::prelude::*;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

const USAGE: &str = "bevy-peer MODEL [OPTIONS]
  --copies N    draw the first mesh N times
  --animate     turn every mesh
  --frames F    time this many frames [300]
  --gpu-cull    cull on the GPU only
  --png PREFIX  write PREFIX-first.png and PREFIX-last.png
  --size WxH    [1920x1080]
  --msaa N      [4, or 1 with --meshlets]
  --camera      ride the node named view, under the file's lights
  --shadows     4 cascades of 2048 for the directional light
  --occlusion   depth prepass and GPU occlusion culling, for the cascades too
  --meshlets    convert opaque meshes, and draw them with the meshlet renderer
  --slots N     the meshlet renderer's cluster slots [16777216, at most twice that]
  --seconds S   time fewer frames, at least 3, if they take longer than this [30 with --camera]
  --timeout S   give up after this long [540]";

#[derive(Resource, Clone)]
pub struct Args {
    pub model: String,
    pub copies: usize,
    pub animate: bool,
    pub gpu_cull: bool,
    pub camera: bool,
    pub shadows: bool,
    pub occlusion: bool,
    pub meshlets: bool,
    pub size: UVec2,
    pub msaa: u32,
    pub frames: usize,
    pub seconds: f64,
    pub png: Option<String>,
    pub t0: SystemTime,
    pub folder: String,
    pub slots: u32,
    pub timeout: Duration,
}

pub fn parse() -> Args {
    let t0 =
        std::env::var("PEER_T0").map_or(SystemTime::now(), |t| UNIX_EPOCH + Duration::from_nanos(t.parse().unwrap()));
    let argv: Vec<String> = std::env::args().collect();
    let wrong = |what: &str| -> ! {
        eprintln!("{USAGE}");
        fail(&format!("wrong usage: {what}"))
    };
    let known = |name: &str| USAGE.lines().any(|line| line.split_whitespace().next() == Some(name));
    if let Some(unknown) = argv.iter().find(|a| a.starts_with("--") && !known(a)) {
        wrong(unknown)
    }
    let flag = |name: &str| argv.iter().position(|a| a == name);
    let value = |name: &str| flag(name).map(|i| argv.get(i + 1).unwrap_or_else(|| wrong(name)).clone());
    let number =
        |name: &str, default| value(name).map_or(default, |v| v.parse::<usize>().unwrap_or_else(|_| wrong(name)));
    let path = argv.get(1).and_then(|model| std::fs::canonicalize(model).ok()).unwrap_or_else(|| wrong("MODEL"));
    let size = value("--size").map_or(Some(UVec2::new(1920, 1080)), |size| {
        let (width, height) = size.split_once('x')?;
        Some(UVec2::new(width.parse().ok()?, height.parse().ok()?))
    });
    let (camera, meshlets) = (flag("--camera").is_some(), flag("--meshlets").is_some());
    Args {
        model: path.file_name().unwrap().to_str().unwrap().into(),
        copies: number("--copies", 0),
        frames: number("--frames", 300).max(1),
        seconds: number("--seconds", if camera { 30 } else { usize::MAX }) as f64,
        png: value("--png"),
        animate: flag("--animate").is_some(),
        gpu_cull: flag("--gpu-cull").is_some(),
        shadows: flag("--shadows").is_some(),
        occlusion: flag("--occlusion").is_some(),
        size: size.filter(|size| size.min_element() > 0).unwrap_or_else(|| wrong("--size")),
        msaa: match number("--msaa", if meshlets { 1 } else { 4 }) {
            samples @ (2 | 4 | 8) if !meshlets => samples as u32,
            1 => 1,
            _ => wrong("--msaa"),
        },
        camera,
        meshlets,
        t0,
        folder: path.parent().unwrap().to_str().unwrap().into(),
        slots: number("--slots", 1 << 24).clamp(1, 1 << 25) as u32,
        timeout: Duration::from_secs(number("--timeout", 540) as u64),
    }
}
