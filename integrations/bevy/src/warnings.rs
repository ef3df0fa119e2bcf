//! What a load had to decode or leave out. Each kind is logged once, with the items that it concerns.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Mutex, PoisonError};

use bevy::asset::AssetPath;
use bevy::log::warn;

#[derive(Default)]
pub struct Warnings(Mutex<BTreeMap<&'static str, BTreeSet<String>>>);

impl Warnings {
    pub fn add(&self, message: &'static str, name: &str) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).entry(message).or_default().insert(name.into());
    }

    pub fn log(self, path: &AssetPath<'_>) {
        const SHOWN: usize = 3;
        for (message, names) in self.0.into_inner().unwrap_or_else(PoisonError::into_inner) {
            let mut list: Vec<String> = names.iter().take(SHOWN).map(|name| format!("{name:?}")).collect();
            list.extend((names.len() > SHOWN).then(|| format!("and {} more", names.len() - SHOWN)));
            warn!("{path}: {message} ({})", list.join(", "));
        }
    }
}
