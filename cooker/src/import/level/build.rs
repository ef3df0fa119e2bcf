//! Places a level's entities and their models in one scene.

use firepack::{Metadata, Node, Texture, Transform};
use glam::{DVec3, EulerRot, Quat, Vec3, Vec3Swizzles};

use super::model::{Model, Placement, Playing};
use super::parse::Entity;
use super::resolve::Links;
use super::sources::Sources;
use crate::diagnostic::Errors;
use crate::import::files::Files;
use crate::import::imported::Imported;
use crate::import::importer::Plan;
use crate::import::survey;

pub struct LevelPlan {
    pub entities: Vec<PlannedEntity>,
    /// Positions in `entities`, with each parent before its children.
    pub order: Vec<usize>,
    pub sources: Sources,
    pub is_z_up: bool,
}

pub struct PlannedEntity {
    name: String,
    /// Its model is a position in [`Sources::models`].
    links: Links,
    clip: Option<usize>,
    transform: Transform,
    /// The translation in 64 bits, if it is too far away for 32.
    exact_translation: Option<DVec3>,
    visible: bool,
    casts_shadow: bool,
}

impl PlannedEntity {
    pub fn new(entity: &Entity<'_>, links: Links, clip: Option<usize>, is_z_up: bool) -> Self {
        let Entity { name, visible, casts_shadow, .. } = *entity;
        let (transform, at) = (transform(entity, is_z_up), entity.exact_position);
        let exact = if is_z_up { DVec3::new(at.x, at.z, 0.0 - at.y) } else { at };
        let exact_translation = survey::needs_offset(exact).then_some(exact);
        Self { name: name.to_owned(), links, clip, transform, exact_translation, visible, casts_shadow }
    }
}

impl Plan for LevelPlan {
    fn decode(self: Box<Self>, _: &mut Files<'_>) -> Result<Imported, Errors> {
        let Self { entities, order, sources, is_z_up } = *self;
        let mut level = Imported { skies: Vec::from_iter(sources.sky), ..Imported::default() };
        level.content.metadata = join_credits(sources.models.iter().map(|model| &model.imported.content.metadata));
        let adopt = |model| Model::new(model, is_z_up, &mut level);
        let mut models: Vec<_> = sources.models.into_iter().map(adopt).collect();

        let (mut node_ids, mut texture_ids) = (vec![None; entities.len()], vec![None; sources.textures.len()]);
        let mut far = Vec::new();
        for index in order {
            let PlannedEntity { ref name, links, clip, transform, exact_translation, visible, casts_shadow } =
                entities[index];
            let model = links.model.map(|model| &mut models[model]);
            let mut node = Node::named(name).at(transform);
            node.parent = links.parent.and_then(|parent| node_ids[parent]);
            (node.visible, node.casts_shadow) = (visible, casts_shadow);
            node.extras = model.as_deref().map_or("", Model::extras);
            let id = *node_ids[index].insert(level.content.scene.add_node(&node));
            far.extend(exact_translation.map(|exact| (id, exact)));

            let texture = links.texture.map(|line| {
                *texture_ids[line].get_or_insert_with(|| {
                    let source = &sources.textures[line];
                    let mut texture = Texture::new(level.add_image(source.clone()));
                    texture.name.clone_from(&source.name);
                    level.content.assets.add_texture(texture)
                })
            });
            if let Some(model) = model {
                let playing = Playing::Only(clip);
                model.place(&Placement { entity: id, entity_name: name, texture, playing, casts_shadow }, &mut level);
            }
        }
        // No clip moves an entity's own node, so none is left rounded.
        survey::split(&mut level.content, &far);
        Ok(level)
    }
}

/// With Z up, the same movement is written in our axes, so that glTF models below it stay upright.
fn transform(entity: &Entity<'_>, is_z_up: bool) -> Transform {
    let radians = entity.degrees.map(|degrees| (degrees % 360.0).to_radians());
    let rotation = Quat::from_euler(EulerRot::ZYX, radians.z, radians.y, radians.x);
    let ours = |vector: Vec3| if is_z_up { Vec3::new(vector.x, vector.z, 0.0 - vector.y) } else { vector };
    Transform {
        translation: ours(entity.position).into(),
        rotation: ours(rotation.xyz()).extend(rotation.w).into(),
        scale: if is_z_up { entity.scale.xzy() } else { entity.scale }.into(),
        ..Transform::IDENTITY
    }
}

/// Puts each different notice on a line of its own, and all XMP packets in one array.
pub fn join_credits<'a>(models: impl Iterator<Item = &'a Metadata>) -> Metadata {
    let (mut notices, mut packets) = (Vec::new(), Vec::new());
    for model in models {
        let inside_brackets = model.xmp.strip_prefix('[').and_then(|xmp| xmp.strip_suffix(']')).unwrap_or_default();
        for (list, text) in [(&mut notices, &*model.copyright), (&mut packets, inside_brackets)] {
            if !text.is_empty() && !list.contains(&text) {
                list.push(text);
            }
        }
    }
    let mut joined = Metadata::default();
    joined.copyright = notices.join("\n");
    if !packets.is_empty() {
        joined.xmp = format!("[{}]", packets.join(","));
    }
    joined
}
