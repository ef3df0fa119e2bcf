//! Lists that can be searched. They are searched only when the text changes, and only the rows in sight are laid out.

use egui::{Key, ScrollArea, TextEdit, Ui};

/// Returns whether Enter was pressed in it.
pub fn field(ui: &mut Ui, query: &mut String, hint: &str, takes_focus: bool) -> bool {
    let id = egui::Id::new(hint);
    if takes_focus {
        query.clear();
        ui.memory_mut(|memory| memory.request_focus(id));
    }
    let response = ui.add(TextEdit::singleline(query).id(id).hint_text(hint).desired_width(f32::INFINITY));
    if takes_focus {
        response.scroll_to_me(Some(egui::Align::Center));
    }
    response.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter))
}

#[derive(Default)]
pub struct Index {
    /// In lower case. They are gathered for the first search.
    names: Option<Vec<String>>,
    query: Option<String>,
    found: Vec<usize>,
}

impl Index {
    /// The positions of the names that hold every word of `query`, in any case. Those that are the query itself come first.
    pub fn find(&mut self, query: &str, names: impl Iterator<Item = impl AsRef<str>>) -> &[usize] {
        if self.query.as_deref() != Some(query) {
            let names = self.names.get_or_insert_with(|| names.map(|name| name.as_ref().to_lowercase()).collect());
            let wanted = query.trim().to_lowercase();
            let words: Vec<&str> = wanted.split_whitespace().collect();
            self.found = (0..names.len()).filter(|&at| words.iter().all(|word| names[at].contains(word))).collect();
            self.found.sort_by_key(|&at| names[at] != wanted);
            self.query = Some(query.to_owned());
        }
        &self.found
    }
}

/// Names to choose from, each with what it stands for.
pub struct List<T> {
    entries: Vec<(String, T)>,
    query: String,
    index: Index,
}

impl<T> List<T> {
    /// A longer list scrolls, and has a search field.
    const ROWS: usize = 5;

    pub fn new(entries: Vec<(String, T)>) -> Self {
        Self { entries, query: String::new(), index: Index::default() }
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// Returns what was chosen just now, by a click or by Enter in the search field.
    pub fn show(&mut self, ui: &mut Ui, hint: &str, is_chosen: impl Fn(&T) -> bool) -> Option<&T> {
        let takes_first = self.entries.len() > Self::ROWS && field(ui, &mut self.query, hint, false);
        let found = self.index.find(&self.query, self.entries.iter().map(|(name, _)| name));
        let mut chosen = found.first().filter(|_| takes_first);
        let height = ui.spacing().interact_size.y;
        scroll_area(ui, Self::ROWS).id_salt(hint).show_rows(ui, height, found.len(), |ui, in_sight| {
            ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Truncate);
            ui.with_layout(egui::Layout::top_down_justified(egui::Align::LEFT), |ui| {
                for at in &found[in_sight] {
                    let (name, value) = &self.entries[*at];
                    if ui.selectable_label(is_chosen(value), name).clicked() {
                        chosen = Some(at);
                    }
                }
            });
        });
        if found.is_empty() {
            ui.weak("Nothing has that name");
        }
        chosen.map(|&at| &self.entries[at].1)
    }
}

/// From one row to the next.
pub fn row_pitch(ui: &Ui) -> f32 {
    ui.spacing().interact_size.y + ui.spacing().item_spacing.y
}

/// It is at most this many rows high.
pub fn scroll_area(ui: &Ui, rows: usize) -> ScrollArea {
    let height = row_pitch(ui) * rows as f32;
    ScrollArea::vertical().max_height(height).min_scrolled_height(height).auto_shrink([false, true])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_word_must_be_there_and_the_very_name_comes_first() {
        let (mut index, names) = (Index::default(), ["Walk_Back", "Run", "walk", "Tür links", "back walk"]);
        assert_eq!(index.find("WALK ", names.iter()), [2, 0, 4]);
        assert_eq!(index.find("walk back", names.iter()), [0, 4]);
        assert_eq!(index.find("TÜR", names.iter()), [3]);
        assert_eq!(index.find("", names.iter()), [0, 1, 2, 3, 4]);
        assert!(index.find("fly", names.iter()).is_empty());
    }
}
