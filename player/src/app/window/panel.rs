//! The panel, and the messages shown over the scene.

use std::collections::{HashMap, HashSet};
use std::time::{Duration, Instant};

use egui::{CollapsingHeader, Color32, RichText, Slider, Ui};
use firepack::{ImageId, ImageShape, NodeId};

use super::controls::HELP;
use super::search::{self, List};
use super::state::ViewState;
use super::texture_viewer::TextureViewer;
use super::tree::Tree;
use super::widgets::{row, rows, section};
use super::{inspector, look_section};
use crate::app::picked;
use crate::{PackId, Result};

/// The panel's width, in egui's points.
pub const WIDTH: f32 = 270.0;
const NOTICE_TIME: Duration = Duration::from_secs(3);

/// What is made once for the packs that are shown, since it can be long.
struct Lists {
    packs: Vec<PackId>,
    /// Each has what `--animation` would take for it.
    clips: List<Option<String>>,
    images: List<(PackId, ImageId)>,
}

impl Lists {
    fn new(packs: Vec<PackId>, state: &ViewState) -> Self {
        let (mut clips, mut images) = (Vec::new(), Vec::new());
        for (&pack, model) in packs.iter().zip(state.stage.models(state.player.world())) {
            let mut taken = HashSet::from(["", "none"]);
            clips.extend(model.animations().clips.iter().enumerate().map(|(index, clip)| {
                // A name is what finds the clip again after a reload, if no earlier clip has it.
                match taken.insert(&clip.name) {
                    true => (clip.name.clone(), Some(clip.name.clone())),
                    false => (format!("{index} {}", clip.name), Some(index.to_string())),
                }
            }));
            let flat = model.details.images.iter().enumerate().filter(|(_, layout)| layout.shape == ImageShape::Flat);
            images.extend(
                flat.map(|(at, _)| (picked::label(&model.image_names[at], "image", at), (pack, ImageId::new(at)))),
            );
        }
        if !clips.is_empty() {
            clips.splice(..0, [("Default".to_owned(), None), ("None".to_owned(), Some("none".to_owned()))]);
        }
        Self { packs, clips: List::new(clips), images: List::new(images) }
    }
}

#[derive(Default)]
pub struct Panel {
    pub is_hidden: bool,
    /// This error stays on the screen until something loads.
    pub error: Option<String>,
    /// This error stays on the screen until the shaders compile.
    pub shader_error: Option<String>,
    notice: Option<(String, Instant)>,
    /// The search for nodes takes the keyboard in the next frame.
    pub starts_search: bool,
    /// What the panels left of the window in the last frame.
    pub free: Option<egui::Rect>,
    query: String,
    trees: HashMap<PackId, Tree>,
    lists: Option<Lists>,
    texture_viewer: TextureViewer,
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
        if !self.is_hidden {
            let panel = egui::Panel::left("panel").exact_size(WIDTH).resizable(false).show(ui, |ui| {
                egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| self.sections(ui, state)).inner
            });
            panel.inner?;
            inspector::show(ui, state)?;
            self.texture_viewer.show(ui, state)?;
        }
        self.free = Some(ui.available_rect_before_wrap());
        self.messages(ui);
        Ok(())
    }

    fn sections(&mut self, ui: &mut Ui, state: &mut ViewState) -> Result<()> {
        let packs: Vec<PackId> = state.stage.shown.iter().map(|shown| shown.pack).collect();
        let mut lists =
            self.lists.take().filter(|lists| lists.packs == packs).unwrap_or_else(|| Lists::new(packs, state));
        ui.spacing_mut().slider_width = 105.0;
        ui.spacing_mut().combo_width = 165.0;
        ui.add_space(4.0);
        let mut results = Vec::new();
        section(ui, "Frame", true, |ui| figures(ui, state));
        if !lists.clips.is_empty() {
            section(ui, "Animation", true, |ui| results.push(animation(ui, &mut lists.clips, state)));
        }
        section(ui, "Look", true, |ui| results.push(look_section::show(ui, state)));
        let nodes = CollapsingHeader::new(RichText::new("Nodes").strong()).default_open(true);
        nodes.open(self.starts_search.then_some(true)).show_unindented(ui, |ui| results.push(self.nodes(ui, state)));
        ui.separator();
        if !lists.images.is_empty() {
            section(ui, "Textures", true, |ui| {
                let chosen = lists.images.show(ui, "Search textures", |image| state.viewed_image == Some(*image));
                state.viewed_image = chosen.copied().or(state.viewed_image);
            });
        }
        section(ui, "Keys", true, |ui| {
            rows(ui, "keys", |ui| HELP.iter().for_each(|(keys, effect)| _ = row(ui, keys, |ui| ui.label(*effect))))
        });
        self.lists = Some(lists);
        results.into_iter().collect()
    }

    fn nodes(&mut self, ui: &mut Ui, state: &mut ViewState) -> Result<()> {
        let ViewState { player, stage, selection, .. } = state;
        self.trees.retain(|pack, _| stage.shown.iter().any(|shown| shown.pack == *pack));
        let takes_first = search::field(ui, &mut self.query, "Search nodes", std::mem::take(&mut self.starts_search));
        let mut chosen = None;
        for shown in stage.shown.iter().filter(|shown| !shown.instances.is_empty()) {
            if stage.shown.len() > 1 {
                ui.weak(shown.path.file_name().unwrap_or_default().to_string_lossy());
            }
            let scene = player.world().model(shown.pack)?.scene();
            let tree = self.trees.entry(shown.pack).or_insert_with(|| Tree::new(scene));
            let is_asked = takes_first && !self.query.trim().is_empty();
            let first = is_asked.then(|| tree.find(scene, &self.query).first().copied().map(NodeId::new)).flatten();
            let own = selection.as_ref().filter(|selection| shown.instances.contains(&selection.instance));
            let clicked = tree.show(ui, player.world_mut(), shown, (&self.query, own.map(|own| own.node)))?;
            // Of several copies, the one that was selected last stays so.
            let instance = own.map_or(shown.instances[0], |own| own.instance);
            chosen = chosen.or(clicked.or(first).map(|node| (instance, node)));
        }
        chosen.map_or(Ok(()), |(instance, node)| state.select(instance, node, None))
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
    CollapsingHeader::new("Passes").show_unindented(ui, |ui| {
        rows(ui, "passes", |ui| {
            for pass in state.player.pass_times() {
                row(ui, pass.name, |ui| ui.label(format!("{:.2} ms", pass.gpu_ms)));
            }
        });
    });
}

fn animation(ui: &mut Ui, clips: &mut List<Option<String>>, state: &mut ViewState) -> Result<()> {
    let ViewState { player, stage, is_paused, speed, .. } = state;
    let mut has_changed = false;
    rows(ui, "animation", |ui| {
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
    if let Some(clip) = clips.show(ui, "Search clips", |clip| *clip == stage.choices.animation) {
        (stage.choices.animation, stage.clock, has_changed) = (clip.clone(), 0.0, true);
    }
    if has_changed { stage.apply_choices(player.world_mut()) } else { Ok(()) }
}
