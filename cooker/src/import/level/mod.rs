//! Scene files: levels that place models and textures. `docs/scene-files.md` describes them.

mod mistakes;
mod model;
mod parse;
mod resolve;
mod size;
mod sources;

use std::f32::consts::FRAC_1_SQRT_2;
use std::path::Path;

use firepack::{Metadata, Node, Texture, Transform};
use glam::{EulerRot, Quat, Vec3, Vec3Swizzles};

use self::mistakes::Mistakes;
use self::model::{Model, Placement};
use self::parse::{Entity, SceneFile};
use self::resolve::Links;
use self::sources::Sources;
use super::files::Files;
use super::problem::{Warnings, quoted};
use super::{ImportOptions, Imported, SourceImage, text};
use crate::diagnostic::Refusal;

/// Takes +Z to +Y, and +Y to -Z.
const Y_UP_FROM_Z_UP: [f32; 4] = [-FRAC_1_SQRT_2, 0.0, 0.0, FRAC_1_SQRT_2];

pub fn import(path: &Path, options: &ImportOptions, files: &mut Files<'_>) -> Result<Imported, Refusal> {
    let bytes = files.read(path, "").map_err(|problem| problem.in_file(path))?;
    let text = text::decode(&bytes).text;
    let (mut mistakes, mut warnings) = (Mistakes::default(), Warnings::default());
    let file = parse::parse(&text, &mut mistakes, &mut warnings);
    let links = resolve::link(&file, &mut mistakes);
    let order = resolve::parents_first(&file, &links, &mut mistakes);
    let mut sources = sources::load(path, &file, &links, options, files, &mut mistakes, &mut warnings);
    let model_of = |links: &Links| sources.model_of[links.model?];
    let clips: Vec<_> = (file.entities.iter().zip(&links))
        .map(|(entity, links)| find_clip(entity, &sources.models[model_of(links)?].0, &mut mistakes))
        .collect();
    if sources.sky.is_none() && file.entities.iter().all(|entity| entity.model.is_none()) {
        warnings.add("nothing-to-draw", "", "no entity has a model, so there is nothing to draw");
    }
    warnings.report(path, files.log);

    let mut errors = mistakes.into_errors(path);
    errors.append(&mut sources.errors);
    if errors.is_empty() { Ok(build(path, &file, &links, &order, &clips, sources)) } else { Err(Refusal(errors)) }
}

/// By name, else by index.
fn find_clip(entity: &Entity<'_>, model: &Imported, mistakes: &mut Mistakes) -> Option<usize> {
    let (wanted, clips) = (entity.animation?, &model.content.animations.clips);
    let by_index = || wanted.parse().ok().filter(|&index: &usize| index < clips.len());
    let found = clips.iter().position(|clip| clip.name == wanted).or_else(by_index);
    if found.is_none() && !wanted.eq_ignore_ascii_case("none") {
        let names = clips.iter().map(|clip| &*clip.name).filter(|name| !name.is_empty());
        let hint = match clips.len() {
            0 => "; it has none at all".to_owned(),
            count if names.clone().next().is_none() => format!("; give an index from 0 to {}", count - 1),
            _ => mistakes.suggest(wanted, names),
        };
        let model = quoted(entity.model.unwrap_or_default());
        mistakes.add(entity.line, format!("Model {model} has no animation {}{hint}", quoted(wanted)));
    }
    found
}

fn build(
    path: &Path,
    file: &SceneFile<'_>,
    links: &[Links],
    order: &[usize],
    clips: &[Option<usize>],
    sources: Sources,
) -> Imported {
    let mut level = Imported { sky: sources.sky, ..Imported::default() };
    level.content.metadata = join_credits(sources.models.iter().map(|(model, _)| &model.content.metadata));
    let adopt = |(model, is_obj)| Model::new(model, (is_obj && file.is_z_up).then_some(Y_UP_FROM_Z_UP), &mut level);
    let mut models: Vec<_> = sources.models.into_iter().map(adopt).collect();

    let (mut node_ids, mut texture_ids) = (vec![None; links.len()], vec![None; file.textures.len()]);
    for &index in order {
        let (entity, links) = (&file.entities[index], links[index]);
        let model = links.model.and_then(|model| sources.model_of[model]).map(|model| &mut models[model]);
        let mut node = Node::named(entity.name).at(transform(entity, file.is_z_up));
        node.parent = links.parent.and_then(|parent| node_ids[parent]);
        (node.visible, node.casts_shadow) = (entity.visible, entity.casts_shadow);
        node.extras = model.as_deref().map_or("", Model::extras);
        let id = *node_ids[index].insert(level.content.scene.add_node(&node));

        let texture = links.texture.map(|texture| {
            *texture_ids[texture].get_or_insert_with(|| {
                let (declared, bytes) = (&file.textures[texture], sources.textures[texture].clone());
                let named_in = (path.to_owned(), declared.line.to_string());
                let mut texture =
                    Texture::new(level.add_image(SourceImage { name: declared.name.into(), named_in, bytes }));
                texture.name = declared.name.into();
                level.content.assets.add_texture(texture)
            })
        });
        if let Some(model) = model {
            let (entity_name, casts_shadow) = (entity.name, entity.casts_shadow);
            model.place(&Placement { entity: id, entity_name, texture, clip: clips[index], casts_shadow }, &mut level);
        }
    }
    level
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

/// Each different notice on a line of its own, and all XMP packets in one array.
fn join_credits<'a>(models: impl Iterator<Item = &'a Metadata>) -> Metadata {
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
