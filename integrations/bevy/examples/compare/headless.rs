//! Bevy with no window, and a way to get pictures out of it. The tests use this too.

use std::sync::mpsc;

use bevy::app::{PluginGroupBuilder, TerminalCtrlCHandlerPlugin};
use bevy::asset::UnapprovedPathMode;
use bevy::log::{Level, LogPlugin};
use bevy::prelude::*;
use bevy::render::RenderPlugin;
use bevy::render::pipelined_rendering::PipelinedRenderingPlugin;
use bevy::render::settings::WgpuSettings;
use bevy::render::view::screenshot::{Screenshot, ScreenshotCaptured};
use bevy::window::ExitCondition;
use bevy_firepack::FirepackPlugin;
use image::RgbaImage;

use crate::Outcome;

/// With these, the asset server takes absolute paths.
pub fn plugins(settings: WgpuSettings) -> PluginGroupBuilder {
    let assets = AssetPlugin {
        unapproved_path_mode: UnapprovedPathMode::Allow,
        watch_for_changes_override: Some(false),
        ..default()
    };
    DefaultPlugins
        .set(assets)
        .set(LogPlugin { level: Level::ERROR, ..default() })
        .set(WindowPlugin { primary_window: None, exit_condition: ExitCondition::DontExit, ..default() })
        .set(RenderPlugin { render_creation: settings.into(), synchronous_pipeline_compilation: true, ..default() })
        .disable::<TerminalCtrlCHandlerPlugin>()
        .disable::<PipelinedRenderingPlugin>()
        .add(FirepackPlugin::default())
}

/// Runs one frame. Bevy asks to exit when wgpu refuses anything.
pub fn update(app: &mut App) -> Outcome<()> {
    app.update();
    app.should_exit().map_or(Ok(()), |_| Err("the renderer failed".into()))
}

/// Meshes, pipelines and light lists arrive over some frames, so a picture counts once it has stopped changing.
pub fn settled_picture(app: &mut App, target: &Handle<Image>) -> Outcome<RgbaImage> {
    let mut last = picture(app, target)?;
    for _ in 0..10 {
        let before = std::mem::replace(&mut last, picture(app, target)?);
        if before == last {
            return Ok(last);
        }
    }
    Err("the picture keeps changing".into())
}

fn picture(app: &mut App, target: &Handle<Image>) -> Outcome<RgbaImage> {
    let (sender, receiver) = mpsc::channel();
    let observer = move |captured: On<ScreenshotCaptured>| drop(sender.send(captured.image.clone()));
    app.world_mut().spawn(Screenshot::image(target.clone())).observe(observer);
    loop {
        update(app)?;
        if let Ok(image) = receiver.try_recv() {
            return Ok(image.try_into_dynamic()?.into_rgba8());
        }
    }
}
