//! The panel, and the messages shown over the scene.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use egui::{CollapsingHeader, Color32, ComboBox, Grid, RichText, Slider, Ui};

use super::controls::HELP;
use super::tree::Tree;
use crate::app::args::VIEW_MODES;
use crate::app::stage::{Cameras, Stage};
use crate::{PackId, Player, Result, View};

/// The panel's width, in egui's points.
pub const WIDTH: f32 = 270.0;
const NOTICE_TIME: Duration = Duration::from_secs(3);

/// What the panel shows and changes.
pub struct ViewState {
    pub player: Player,
    pub stage: Stage,
    pub cameras: Cameras,
    pub view: View,
    pub is_paused: bool,
    pub speed: f32,
    /// The time between the last two frames, if they ran back to back.
    pub frame_time: Option<Duration>,
}

#[derive(Default)]
pub struct Panel {
    pub is_hidden: bool,
    /// This error stays on the screen until something loads.
    pub error: Option<String>,
    /// This error stays on the screen until the shaders compile.
    pub shader_error: Option<String>,
    notice: Option<(String, Instant)>,
    trees: HashMap<PackId, Tree>,
}

impl Panel {
    pub fn notify(&mut self, text: String) {
        tracing::info!("{text}");
        self.notice = Some((text, Instant::now() + NOTICE_TIME));
    }

    pub fn complain(&mut self, text: String) {
        tracing::error!("{text}");
        self.error = Some(text);
    }

    pub fn show(&mut self, ui: &mut Ui, state: &mut ViewState) -> Result<()> {
        let mut result = Ok(());
        if !self.is_hidden {
            egui::Panel::left("panel").exact_size(WIDTH).resizable(false).show(ui, |ui| {
                egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| result = self.sections(ui, state));
            });
        }
        self.messages(ui);
        result
    }

    fn sections(&mut self, ui: &mut Ui, state: &mut ViewState) -> Result<()> {
        ui.spacing_mut().slider_width = 110.0;
        ui.spacing_mut().combo_width = 165.0;
        ui.add_space(4.0);
        section(ui, "Frame", |ui| figures(ui, state));
        let mut has_changed = false;
        if state.stage.models(state.player.world()).any(|model| !model.animations().clips.is_empty()) {
            section(ui, "Animation", |ui| has_changed |= animation(ui, state));
        }
        section(ui, "Look", |ui| has_changed |= look(ui, state));
        if has_changed {
            state.stage.apply_choices(state.player.world_mut())?;
        }
        let mut result = Ok(());
        section(ui, "Nodes", |ui| result = self.nodes(ui, state));
        section(ui, "Keys", |ui| {
            rows(ui, "keys", |ui| HELP.iter().for_each(|(keys, effect)| row(ui, keys, |ui| ui.label(*effect))))
        });
        result
    }

    fn nodes(&mut self, ui: &mut Ui, state: &mut ViewState) -> Result<()> {
        let ViewState { player, stage, .. } = state;
        self.trees.retain(|pack, _| stage.shown.iter().any(|shown| shown.pack == *pack));
        for shown in stage.shown.iter().filter(|shown| !shown.instances.is_empty()) {
            if stage.shown.len() > 1 {
                ui.weak(shown.path.file_name().unwrap_or_default().to_string_lossy());
            }
            let scene = player.world().model(shown.pack)?.scene();
            self.trees.entry(shown.pack).or_insert_with(|| Tree::new(scene)).show(ui, player.world_mut(), shown)?;
        }
        Ok(())
    }

    fn messages(&mut self, ui: &Ui) {
        self.notice.take_if(|(_, until)| *until <= Instant::now());
        if let Some((_, until)) = &self.notice {
            ui.ctx().request_repaint_after(until.saturating_duration_since(Instant::now()));
        }
        let error =
            self.error.as_deref().or(self.shader_error.as_deref()).map(|text| (text, Color32::from_rgb(160, 20, 20)));
        let Some((text, fill)) =
            self.notice.as_ref().map(|(text, _)| (text.as_str(), Color32::from_gray(20))).or(error)
        else {
            return;
        };
        let left = if self.is_hidden { 0.0 } else { WIDTH } + 12.0;
        let area = egui::Area::new("message".into())
            .anchor(egui::Align2::LEFT_BOTTOM, [left, -12.0])
            .fade_in(false)
            .interactable(false);
        area.show(ui.ctx(), |ui| {
            egui::Frame::new().fill(fill).inner_margin(8).corner_radius(4).show(ui, |ui| {
                ui.set_max_width((ui.ctx().content_rect().width() - left - 28.0).max(50.0));
                ui.label(RichText::new(text).color(Color32::WHITE));
            });
        });
    }
}

fn section(ui: &mut Ui, title: &str, contents: impl FnOnce(&mut Ui)) {
    CollapsingHeader::new(RichText::new(title).strong()).default_open(true).show_unindented(ui, contents);
    ui.separator();
}

fn rows(ui: &mut Ui, id: &str, contents: impl FnOnce(&mut Ui)) {
    Grid::new(id).num_columns(2).min_col_width(70.0).show(ui, contents);
}

fn row<T>(ui: &mut Ui, name: &str, value: impl FnOnce(&mut Ui) -> T) {
    ui.label(name);
    value(ui);
    ui.end_row();
}

/// A row with a list to choose from. Returns whether the choice changed.
fn choice<T: PartialEq + Clone>(ui: &mut Ui, name: &str, chosen: &mut T, options: &[(String, T)]) -> bool {
    let before = chosen.clone();
    let current = options.iter().find(|(_, value)| *value == before).or(options.first()).map_or("", |(text, _)| text);
    row(ui, name, |ui| {
        ComboBox::from_id_salt(name).truncate().selected_text(current).show_ui(ui, |ui| {
            options.iter().for_each(|(text, value)| drop(ui.selectable_value(chosen, value.clone(), text)));
        })
    });
    *chosen != before
}

fn figures(ui: &mut Ui, state: &ViewState) {
    let stats = state.player.stats();
    ui.add(egui::Label::new(state.player.device_name()).truncate());
    rows(ui, "figures", |ui| {
        let pace = state.frame_time.map(|time| time.as_secs_f64());
        let pace = pace
            .map_or("still".to_owned(), |seconds| format!("{:.1} ms, {:.0} a second", seconds * 1e3, 1.0 / seconds));
        row(ui, "Frames", |ui| ui.label(pace));
        row(ui, "Work", |ui| ui.label(format!("CPU {:.2} ms, GPU {:.2} ms", stats.cpu_ms, stats.gpu_ms)));
        row(ui, "Instances", |ui| ui.label(format!("{} of {} in view", stats.parts_drawn, stats.parts)));
        row(ui, "Triangles", |ui| ui.label(format!("{} in {} draw calls", stats.triangles_drawn, stats.draw_calls)));
    });
}

/// Returns whether the stage's choices or its clock changed.
fn animation(ui: &mut Ui, state: &mut ViewState) -> bool {
    let ViewState { player, stage, is_paused, speed, .. } = state;
    let mut clips = vec![("Default".to_owned(), None), ("None".to_owned(), Some("none".to_owned()))];
    for model in stage.models(player.world()) {
        clips.extend(model.animations().clips.iter().enumerate().map(|(index, clip)| {
            // A name is what finds the clip again after a reload, if it is this clip's alone.
            let is_unique =
                !clip.name.is_empty() && model.find_clip(&clip.name).is_some_and(|first| first.index() == index);
            if is_unique {
                (clip.name.clone(), Some(clip.name.clone()))
            } else {
                (format!("{index} {}", clip.name), Some(index.to_string()))
            }
        }));
    }
    let mut has_changed = false;
    rows(ui, "animation", |ui| {
        if choice(ui, "Clip", &mut stage.choices.animation, &clips) {
            (stage.clock, has_changed) = (0.0, true);
        }
        *is_paused ^= ui.button(if *is_paused { "▶ Play" } else { "⏸ Pause" }).clicked();
        let duration = f64::from(stage.duration);
        let mut time = if duration > 0.0 && !(0.0..=duration).contains(&stage.clock) {
            stage.clock.rem_euclid(duration)
        } else {
            stage.clock
        };
        let timeline = Slider::new(&mut time, 0.0..=duration).clamping(egui::SliderClamping::Edits).suffix(" s");
        if ui.add_enabled(duration > 0.0, timeline.custom_formatter(|seconds, _| format!("{seconds:.2}"))).changed() {
            (stage.clock, *is_paused, has_changed) = (time, true, true);
        }
        ui.end_row();
        row(ui, "Speed", |ui| ui.add(Slider::new(speed, -2.0..=4.0).step_by(0.05).suffix(" x")));
    });
    has_changed
}

/// Returns whether the stage's choices changed.
fn look(ui: &mut Ui, state: &mut ViewState) -> bool {
    let ViewState { player, stage, cameras, view, .. } = state;
    let mut variants = vec![("Default".to_owned(), None)];
    variants.extend(
        stage.models(player.world()).flat_map(|model| model.variants()).map(|name| (name.clone(), Some(name.clone()))),
    );
    let mut camera_choices = vec![("Free".to_owned(), None)];
    camera_choices.extend(
        stage
            .scene_cameras
            .iter()
            .enumerate()
            .map(|(index, scene_camera)| (format!("{index} {}", scene_camera.name), Some(index))),
    );

    let mut has_changed = false;
    rows(ui, "look", |ui| {
        choice(ui, "View", &mut view.mode, &VIEW_MODES.map(|(name, mode)| (name.to_owned(), mode)));
        if variants.len() > 1 {
            has_changed = choice(ui, "Variant", &mut stage.choices.variant, &variants);
        }
        if camera_choices.len() > 1 {
            choice(ui, "Camera", &mut cameras.scene_camera, &camera_choices);
        }
        let unclamped = egui::SliderClamping::Edits;
        row(ui, "Exposure", |ui| {
            ui.add(Slider::new(&mut view.exposure, 0.001..=100.0).logarithmic(true).clamping(unclamped))
        });
        row(ui, "Environment", |ui| {
            ui.add(Slider::new(&mut view.environment_intensity, 0.0..=4.0).clamping(unclamped))
        });
        row(ui, "Show", |ui| {
            ui.horizontal(|ui| [ui.checkbox(&mut view.sky, "Sky"), ui.checkbox(&mut view.shadows, "Shadows")])
        });
    });
    has_changed
}
