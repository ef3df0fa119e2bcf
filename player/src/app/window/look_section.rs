//! The panel's controls of the picture.

use clap::ValueEnum;
use egui::{Slider, SliderClamping, Ui};
use firepack::LookStyle;

use super::state::ViewState;
use super::widgets::{choice, row, rows};
use crate::Result;
use crate::app::args::VIEW_MODES;
use crate::app::overlays::Overlay;
use crate::app::{exposure, look};

pub fn show(ui: &mut Ui, state: &mut ViewState) -> Result<()> {
    let before = (state.view.look, state.has_auto_exposure, state.stage.choices.variant.clone());
    rows(ui, "look", |ui| {
        choices(ui, state);
        sliders(ui, state);
    });
    switches(ui, state);
    if state.stage.choices.variant != before.2 {
        state.stage.apply_choices(state.player.world_mut())?;
    }
    if state.has_auto_exposure && (state.view.look, true) != (before.0, before.1) {
        let size = ui.ctx().content_rect().size();
        state.view.exposure =
            exposure::meter(&mut state.player, &state.view, [size.x, size.y].map(|side| side as u32))?;
    }
    Ok(())
}

fn choices(ui: &mut Ui, ViewState { player, stage, cameras, view, .. }: &mut ViewState) {
    row(ui, "Look", |ui| {
        ui.horizontal(|ui| {
            ui.selectable_value(&mut view.look, LookStyle::Reference, "Reference");
            ui.selectable_value(&mut view.look, LookStyle::Studio, "Studio");
        })
    });
    choice(ui, "View", &mut view.mode, &VIEW_MODES.map(|(name, mode)| (name.to_owned(), mode)));
    let mut variants = vec![("Default".to_owned(), None)];
    variants.extend(
        stage.models(player.world()).flat_map(|model| model.variants()).map(|name| (name.clone(), Some(name.clone()))),
    );
    if variants.len() > 1 {
        choice(ui, "Variant", &mut stage.choices.variant, &variants);
    }
    let mut viewpoints = vec![("Free".to_owned(), None)];
    viewpoints.extend(
        stage.scene_cameras.iter().enumerate().map(|(index, it)| (format!("{index} {}", it.name), Some(index))),
    );
    if viewpoints.len() > 1 {
        choice(ui, "Camera", &mut cameras.scene_camera, &viewpoints);
    }
}

/// What a flag has set may lie beyond a slider's ends.
fn slider(value: &mut f32, range: std::ops::RangeInclusive<f32>) -> Slider<'_> {
    Slider::new(value, range).clamping(SliderClamping::Edits)
}

fn sliders(ui: &mut Ui, ViewState { view, has_auto_exposure, .. }: &mut ViewState) {
    *has_auto_exposure &=
        !row(ui, "Exposure", |ui| ui.add(slider(&mut view.exposure, 0.001..=100.0).logarithmic(true)).changed());
    row(ui, "Environment", |ui| ui.add(slider(&mut view.environment_intensity, 0.0..=4.0)));
    let mut degrees = view.sky_rotation.to_degrees();
    if row(ui, "Sky rotation", |ui| {
        ui.add(slider(&mut degrees, -180.0..=180.0).fixed_decimals(0).suffix("°")).changed()
    }) {
        view.sky_rotation = degrees.to_radians();
    }
    row(ui, "Detail error", |ui| {
        ui.add(
            slider(&mut view.lod_error, 0.0..=32.0)
                .logarithmic(true)
                .smallest_positive(0.25)
                .max_decimals(2)
                .suffix(" px"),
        )
    });
}

fn switches(ui: &mut Ui, state: &mut ViewState) {
    let ViewState { player, stage, view, overlays, .. } = state;
    egui::Grid::new("switches").min_col_width(78.0).show(ui, |ui| {
        ui.checkbox(&mut view.sky, "Sky");
        ui.checkbox(&mut view.shadows, "Shadows");
        ui.checkbox(&mut state.has_auto_exposure, "Metered");
        ui.end_row();
        for (index, overlay) in Overlay::value_variants().iter().enumerate() {
            let mut is_on = overlays.contains(overlay);
            if ui.checkbox(&mut is_on, format!("{overlay:?}")).changed() {
                overlays.retain(|other| other != overlay);
                overlays.extend(is_on.then_some(overlay));
            }
            if index % 3 == 2 {
                ui.end_row();
            }
        }
        let mut has_ground = view.ground.is_some();
        if ui.add_enabled(view.look == LookStyle::Studio, egui::Checkbox::new(&mut has_ground, "Ground")).changed() {
            view.ground = has_ground.then(|| look::ground_height(state.given_ground, stage, player.world()));
        }
    });
}
