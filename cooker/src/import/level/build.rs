//! Places a level's entities and their models in one scene.

use std::collections::HashSet;
use std::path::PathBuf;

use firepack::{Camera, ClipId, Light, Look, Metadata, Node, NodeId, SceneContent, Texture, Transform};
use glam::DVec3;

use super::entity::Entity;
use super::model::{Model, Placement, Playing, Y_UP_FROM_Z_UP};
use super::models::SourceModel;
use super::parts::Socket;
use super::place;
use super::resolve::Links;
use super::sources::Sources;
use super::words::JsonObject;
use crate::diagnostic::{Errors, Kind, Line, Warnings, quoted};
use crate::edit;
use crate::import::files::Files;
use crate::import::imported::Imported;
use crate::import::importer::Plan;
use crate::import::survey;

pub struct LevelPlan {
    pub path: PathBuf,
    pub entities: Vec<PlannedEntity>,
    /// Positions in `entities`, with each parent before its children.
    pub order: Vec<usize>,
    pub sources: Sources,
    pub look: Look,
    pub is_z_up: bool,
    pub keeps_unused_clips: bool,
}

/// What an entity names inside its own model and its parent's.
pub struct Parts {
    pub clip: Option<usize>,
    pub socket: Option<Socket>,
    pub hidden: Vec<NodeId>,
}

pub struct PlannedEntity {
    line: Line,
    name: String,
    /// Its model is a position in [`Sources::models`].
    links: Links,
    parts: Parts,
    transform: Transform,
    /// The translation in 64 bits, if it is too far away for 32.
    exact_translation: Option<DVec3>,
    visible: bool,
    casts_shadow: bool,
    speed: f32,
    phase: f32,
    tint: Option<[f32; 3]>,
    extras: Option<Box<JsonObject>>,
    light: Option<Box<Light>>,
    camera: Option<Box<Camera>>,
}

impl PlannedEntity {
    pub fn new(entity: &Entity<'_>, links: Links, parts: Parts, is_z_up: bool) -> Self {
        let Entity { line, visible, casts_shadow, speed, phase, .. } = *entity;
        let (transform, exact) = place::transform(entity, is_z_up, parts.socket.map_or(1.0, |socket| socket.scale));
        Self {
            line,
            name: entity.name.to_owned(),
            links,
            parts,
            transform,
            exact_translation: survey::needs_offset(exact).then_some(exact),
            visible,
            casts_shadow,
            speed,
            phase,
            tint: entity.tint.map(Into::into),
            extras: entity.extras.clone(),
            light: entity.light().map(Box::new),
            camera: entity.camera().map(Box::new),
        }
    }

    /// Adds its own node, with its light or its camera. Its extras go on top of those of its model's scene.
    fn add_node(
        &self,
        parent: Option<NodeId>,
        model_extras: &str,
        is_z_up: bool,
        content: &mut SceneContent<'_>,
    ) -> NodeId {
        let extras = self.extras.as_ref().map(|own| {
            let mut all: JsonObject = serde_json::from_str(model_extras).unwrap_or_default();
            all.extend(JsonObject::clone(own));
            serde_json::Value::Object(all).to_string()
        });
        let mut node = Node::named(&self.name).at(self.transform);
        (node.parent, node.extras) = (parent, extras.as_deref().unwrap_or(model_extras));
        (node.visible, node.casts_shadow) = (self.visible, self.casts_shadow);

        let light = self.light.as_deref().map(|light| content.assets.add_light(light.clone()));
        let camera = self.camera.as_deref().map(|camera| content.assets.add_camera(camera.clone()));
        if !is_z_up || (light, camera) == (None, None) {
            (node.light, node.camera) = (light, camera);
            return content.scene.add_node(&node);
        }
        // It points along the file's -Z and not ours. A child holds that turn, so that the entity's own children keep theirs.
        let id = content.scene.add_node(&node);
        let mut lens = Node::named("").under(id).at(Transform { rotation: Y_UP_FROM_Z_UP, ..Transform::IDENTITY });
        (lens.light, lens.camera) = (light, camera);
        content.scene.add_node(&lens);
        id
    }
}

impl Plan for LevelPlan {
    fn decode(self: Box<Self>, files: &mut Files<'_>) -> Result<Imported, Errors> {
        let Self { path, entities, order, mut sources, look, is_z_up, keeps_unused_clips: keeps_others } = *self;
        let mut level = Imported { skies: Vec::from_iter(sources.sky), ..Imported::default() };
        level.content.look = look;
        level.content.metadata = join_credits(sources.models.iter().map(|model| &model.imported.content.metadata));
        if !keeps_others {
            drop_unplayed_keys(&mut sources.models, &entities);
        }
        let adopt = |model| Model::new(model, is_z_up, &mut level);
        let mut models: Vec<_> = sources.models.into_iter().map(adopt).collect();

        // For each entity, these are its node, its model's first node, and whether it is in view.
        let mut placed = vec![(NodeId(0), 0, true); entities.len()];
        let (mut texture_ids, mut far, mut played) = (vec![None; sources.textures.len()], Vec::new(), Vec::new());
        for index in order {
            let entity @ &PlannedEntity { links, ref parts, speed, phase, tint, casts_shadow, .. } = &entities[index];
            let (model, above) = (links.model.map(|model| &mut models[model]), links.parent.map(|it| placed[it]));
            let parent = above.map(|(id, first, _)| parts.socket.map_or(id, |socket| NodeId(first + socket.node.0)));
            let id = entity.add_node(parent, model.as_deref().map_or("", Model::extras), is_z_up, &mut level.content);
            placed[index] = (id, 0, entity.visible && above.is_none_or(|(.., is_in_view)| is_in_view));
            far.extend(entity.exact_translation.map(|exact| (id, exact)));

            let texture = links.texture.map(|line| {
                *texture_ids[line].get_or_insert_with(|| {
                    let source = &sources.textures[line];
                    let mut texture = Texture::new(level.add_image(source.clone()));
                    texture.name.clone_from(&source.name);
                    level.content.assets.add_texture(texture)
                })
            });
            if let Some(model) = model {
                let own_clip =
                    |clip| ClipId::new(level.content.animations.clips.len() + if keeps_others { clip } else { 0 });
                played.extend(parts.clip.filter(|_| placed[index].2).map(|clip| (own_clip(clip), entity.line)));
                let (playing, hidden) = (Playing::Only { clip: parts.clip, speed, phase, keeps_others }, &parts.hidden);
                let placement =
                    Placement { entity: id, entity_name: &entity.name, texture, tint, hidden, playing, casts_shadow };
                placed[index].1 = model.place(&placement, &mut level);
            }
        }
        files.log.warnings.merge_from(&path, unseen_clips(&level.content, &played));
        // No clip moves an entity's own node, so none is left rounded.
        survey::split(&mut level, &far);
        Ok(level)
    }
}

/// The clips keep their places, since entities name them by those.
fn drop_unplayed_keys(models: &mut [SourceModel], entities: &[PlannedEntity]) {
    let played: HashSet<_> = entities.iter().filter_map(|entity| entity.links.model.zip(entity.parts.clip)).collect();
    for (model, SourceModel { imported, .. }) in models.iter_mut().enumerate() {
        let clips = imported.content.animations.clips.iter_mut().enumerate();
        for (_, clip) in clips.filter(|(clip, _)| !played.contains(&(model, *clip))) {
            (clip.bindings, clip.root_motion) = (Vec::new(), None);
        }
        edit::drop_unused_curves(&mut imported.content.animations);
    }
}

/// `played` is in the order of the clips.
fn unseen_clips(level: &SceneContent<'_>, played: &[(ClipId, Line)]) -> Warnings {
    let (mut warnings, clips) = (Warnings::default(), played.iter().map(|(clip, _)| *clip).collect::<Vec<_>>());
    if !clips.is_empty() {
        for id in level.animations.unseen_clips(&clips, &level.scene, &level.assets.skins) {
            let (line, name) =
                (played[clips.partition_point(|it| *it < id)].1, quoted(&level.animations.clips[id.index()].name));
            warnings.add(Kind::UnseenClip, line, format_args!("the clip {name} moves nothing that is drawn"));
        }
    }
    warnings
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
