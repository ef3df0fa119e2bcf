//! Ties the names in a scene file to what they name, and orders the entities.

use std::collections::HashMap;

use super::line_errors::LineErrors;
use super::parse::SceneFile;
use crate::diagnostic::{Kind, Line, quoted};

/// What one entity refers to, as positions in the file's lists.
#[derive(Clone, Copy)]
pub struct Links {
    pub model: Option<usize>,
    pub texture: Option<usize>,
    pub parent: Option<usize>,
}

struct Names<'a> {
    keyword: &'static str,
    in_order: Vec<(&'a str, Line)>,
    positions: HashMap<&'a str, usize>,
}

impl<'a> Names<'a> {
    fn new(keyword: &'static str, names: impl Iterator<Item = (&'a str, Line)>, line_errors: &mut LineErrors) -> Self {
        let (in_order, mut positions) = (names.collect::<Vec<_>>(), HashMap::new());
        for (position, &(name, line)) in in_order.iter().enumerate() {
            let first = *positions.entry(name).or_insert(position);
            if first != position {
                let earlier = in_order[first].1;
                line_errors.add(
                    Kind::Invalid,
                    line,
                    format!("{earlier} already defines {keyword} {}; rename one", quoted(name)),
                );
            }
        }
        Self { keyword, in_order, positions }
    }

    fn find(&self, name: Option<&str>, line: Line, line_errors: &mut LineErrors) -> Option<usize> {
        let (name, keyword) = (name?, self.keyword);
        let position = self.positions.get(name).copied();
        if position.is_none() {
            let hint = match self.in_order.len() {
                0 => format!("; add a line that starts with `{keyword}`"),
                _ => line_errors.suggest(name, self.in_order.iter().map(|(name, _)| *name)),
            };
            line_errors.add(Kind::NotFound, line, format!("{keyword} {} is not defined{hint}", quoted(name)));
        }
        position
    }
}

/// Returns the links of each entity, and the model of each `Clips` line.
pub fn link(file: &SceneFile<'_>, line_errors: &mut LineErrors) -> (Vec<Links>, Vec<Option<usize>>) {
    let models = Names::new("Model", file.models.iter().map(|model| (model.name, model.line)), line_errors);
    let textures = Names::new("Texture", file.textures.iter().map(|texture| (texture.name, texture.line)), line_errors);
    let entities = Names::new("Entity", file.entities.iter().map(|entity| (entity.name, entity.line)), line_errors);
    let mut links = Vec::new();
    for entity in &file.entities {
        if entity.model.is_none() && (entity.texture.is_some() || entity.animation.is_some()) {
            line_errors.add(
                Kind::Invalid,
                entity.line,
                "a texture or an animation needs a model; add `model` and its name",
            );
        }
        links.push(Links {
            model: models.find(entity.model, entity.line, line_errors),
            texture: textures.find(entity.texture, entity.line, line_errors),
            parent: entities.find(entity.parent, entity.line, line_errors),
        });
    }
    // A line without its path has had its message, and its one word is more likely that path than a name.
    let clips = file.clips.iter().map(|it| models.find(it.path.as_ref().map(|_| it.name), it.line, line_errors));
    (links, clips.collect())
}

/// The entities in the file's order, but each after its parent.
pub fn parents_first(file: &SceneFile<'_>, links: &[Links], line_errors: &mut LineErrors) -> Vec<usize> {
    let (mut order, mut reached_from) = (Vec::new(), vec![None; links.len()]);
    for start in 0..links.len() {
        let (first_new, mut next) = (order.len(), Some(start));
        while let Some(entity) = next.filter(|&entity| reached_from[entity].is_none()) {
            reached_from[entity] = Some(start);
            order.push(entity);
            next = links[entity].parent;
        }
        if let Some(looped) = next.filter(|&entity| reached_from[entity] == Some(start)) {
            let entity = &file.entities[looped];
            let name = quoted(entity.name);
            line_errors.add(
                Kind::Invalid,
                entity.line,
                format!("{name} is its own ancestor; remove a `parent` to break the cycle"),
            );
        }
        order[first_new..].reverse();
    }
    order
}
