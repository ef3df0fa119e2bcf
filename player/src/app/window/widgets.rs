//! The layout that the panels share.

use egui::{CollapsingHeader, ComboBox, Grid, RichText, Ui};

pub fn section(ui: &mut Ui, title: &str, is_open: bool, contents: impl FnOnce(&mut Ui)) {
    CollapsingHeader::new(RichText::new(title).strong()).default_open(is_open).show_unindented(ui, contents);
    ui.separator();
}

pub fn rows(ui: &mut Ui, id: &str, contents: impl FnOnce(&mut Ui)) {
    Grid::new(id).num_columns(2).min_col_width(70.0).show(ui, contents);
}

pub fn row<T>(ui: &mut Ui, name: &str, value: impl FnOnce(&mut Ui) -> T) -> T {
    ui.label(name);
    let result = value(ui);
    ui.end_row();
    result
}

/// A row with a short list to choose from. Returns whether the choice changed.
pub fn choice<T: PartialEq + Clone>(ui: &mut Ui, name: &str, chosen: &mut T, options: &[(String, T)]) -> bool {
    let before = chosen.clone();
    let current = options.iter().find(|(_, value)| *value == before).or(options.first()).map_or("", |(text, _)| text);
    row(ui, name, |ui| {
        ComboBox::from_id_salt(name).truncate().selected_text(current).show_ui(ui, |ui| {
            options.iter().for_each(|(text, value)| drop(ui.selectable_value(chosen, value.clone(), text)));
        })
    });
    *chosen != before
}

/// Four significant digits or a whole number, with no zeros after the point.
pub fn number(value: f32) -> String {
    let decimals = if value.is_normal() { (3.0 - value.abs().log10().floor()).clamp(0.0, 6.0) as usize } else { 0 };
    let rounded: f64 = format!("{value:.decimals$}").parse().unwrap_or_default();
    // Adding zero takes the sign off a zero.
    (rounded + 0.0).to_string()
}

pub fn numbers(values: &[f32], separator: &str) -> String {
    values.iter().map(|value| number(*value)).collect::<Vec<_>>().join(separator)
}

#[cfg(test)]
mod tests {
    #[test]
    fn numbers_are_as_short_as_they_can_be() {
        let values = [0.1, -1e-9, 2.0, 1234.567, 0.001_234_6, 250_000.4];
        assert_eq!(super::numbers(&values, " "), "0.1 0 2 1235 0.001235 250000");
    }
}
