//! Version 1 of the optional section that says which model of a level or a bundle each render object came from.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::payload::{Payload, StoredSections, Unwritten};
use super::sections;
use crate::{Fault, SceneContent};

#[derive(Serialize, Deserialize)]
struct ModelsRecord<'a> {
    is_bundle: bool,
    /// Each one's path and render objects.
    #[serde(borrow)]
    models: Vec<(&'a str, Vec<u32>)>,
}

pub fn encode<'a>(unwritten: &Unwritten<'a>) -> Option<Vec<Payload<'a>>> {
    let mut models: BTreeMap<&str, Vec<u32>> = BTreeMap::new();
    for (id, object) in (0..).zip(&unwritten.content.assets.render_objects) {
        if let Some(model) = &object.model {
            models.entry(model).or_default().push(id);
        }
    }
    let record = ModelsRecord { is_bundle: unwritten.content.metadata.is_bundle, models: models.into_iter().collect() };
    let says_something = record.is_bundle || !record.models.is_empty();
    Some(Vec::from_iter(says_something.then(|| Payload::table(sections::MODELS, &[record]))))
}

/// The metadata and the render objects must have been decoded.
pub fn decode<'a>(stored: &StoredSections<'a>, content: &mut SceneContent<'a>) -> Result<(), Fault> {
    let attach = |ModelsRecord { is_bundle, models }| {
        content.metadata.is_bundle = is_bundle;
        for (path, objects) in models {
            let path: Arc<str> = path.into();
            for id in objects {
                let object = content.assets.render_objects.get_mut(id as usize);
                let object = object.ok_or_else(|| format!("there is no render object {id}"))?;
                if object.model.replace(Arc::clone(&path)).is_some() {
                    return Err(format!("render object {id} is listed twice"));
                }
            }
        }
        Ok(())
    };
    stored.record(sections::MODELS, attach)
}
