//! `firecook info`. It verifies no bulk data, so ids may be out of range here.

mod build;
mod links;
mod playback;
mod tree;

use std::path::Path;

use firepack::{Collider, Exposure, Image, Look, Mesh, SceneContent};
use serde::Serialize;
use serde_json::{Value, json};

use self::links::{Links, bounds_json};
use super::budget;
use super::outcome::Outcome;
use super::terminal::Terminal;
use crate::diagnostic::Errors;
use crate::pack_file;
use crate::text::printable;
use crate::units::{bytes, counted, grouped};

/// Something that takes room.
#[derive(Clone, Serialize)]
struct Part {
    kind: &'static str,
    name: String,
    detail: String,
    bytes: u64,
}

pub fn run(path: &Path, with_tree: bool, top: usize, terminal: &Terminal) -> Result<bool, Errors> {
    if path.is_dir() {
        return build::run(path, top, terminal);
    }
    let file = pack_file::map(path)?;
    let pack = pack_file::open(path, &file)?;
    let (content, file_bytes) = (pack.unverified(), file.bytes().len() as u64);
    let (assets, gpu_bytes) = (&content.assets, content.gpu_bytes());
    let plain_bytes = file.plain_bytes().map_or(0, |bytes| bytes.len() as u64);
    let is_compressed = file.plain_bytes().is_ok_and(|plain| plain.as_ptr() != file.bytes().as_ptr());
    let (on_gpu, links, node_bounds) = (gpu_parts(content), Links::new(&pack), tree::subtree_bounds(content));
    let (on_disk, on_gpu) = (largest(disk_parts(&pack, &on_gpu, plain_bytes), top), largest(on_gpu, top));
    let bounds = node_bounds.iter().fold(firepack::Aabb::EMPTY, |all, one| all.union(one));
    let counts = counts(content);

    let mut text = format!("{}: format {}, ", printable(&path.to_string_lossy()), pack.format_version());
    text += &format!("{} on disk, {} on the GPU\n", bytes(file_bytes), bytes(gpu_bytes));
    if is_compressed {
        text += &format!("Compressed from {}\n", bytes(plain_bytes));
    }
    for shared in pack.shared_images() {
        let name = label(&assets.images[shared.image.index()].name, shared.image.index());
        text += &format!("Shared: {} is in {}\n", printable(&name), printable(&shared.path));
    }
    for (label, value) in [("Scene", &content.scene.name), ("Copyright", &content.metadata.copyright)] {
        if !value.is_empty() {
            text += &format!("{label}: {}\n", printable(value));
        }
    }
    text.push('\n');
    for (name, count) in counts.iter().filter(|(_, count)| *count > 0) {
        text += &format!("{:>13}  {}\n", grouped(*count), name.replace('_', " "));
    }
    text +=
        &ranking(if is_compressed { "Largest before compression" } else { "Largest on disk" }, &on_disk, plain_bytes);
    text += &ranking("Largest on the GPU", &on_gpu, gpu_bytes);
    let clips = &content.animations.clips;
    if !clips.is_empty() {
        text += "\nAnimations\n";
        for (index, clip) in clips.iter().enumerate() {
            let channels = counted(clip.bindings.len(), "channel") + &playback::describe(clip, &content.animations);
            text += &format!("  {}: {} s, {channels}\n", printable(&label(&clip.name, index)), clip.duration);
        }
    }

    let json = json!({
        "format_version": pack.format_version(),
        "file_bytes": file_bytes,
        "gpu_bytes": gpu_bytes,
        "compressed": is_compressed,
        "plain_bytes": plain_bytes,
        "bundle": content.metadata.is_bundle,
        "bounds": bounds_json(&bounds),
        "scene": content.scene.name,
        "copyright": content.metadata.copyright,
        "counts": counts.into_iter().collect::<Value>(),
        "images": assets.images.iter().enumerate().map(|(index, image)| image_json(image, index, &links)).collect::<Value>(),
        "meshes": assets.meshes.iter().enumerate().map(|(index, mesh)| mesh_json(mesh, index, &links)).collect::<Value>(),
        "materials": assets.materials.iter().map(|material| json!({
            "name": material.name, "shading": material.shading.name(), "alpha_mode": material.alpha_mode.name(),
            "textures": links::textures_json(material, assets),
        })).collect::<Value>(),
        "animations": clips.iter().map(|clip| playback::json(clip, &content.animations)).collect::<Value>(),
        "colliders": assets.colliders.iter().filter_map(|collider| collider_json(collider, content)).collect::<Value>(),
        "look": look_json(&content.look),
        "sun": content.assets.environments.first().map(sun_json),
        "variants": assets.variants,
        "models": links.models_json(),
        "sections": pack.sections().iter().map(|section| json!({
            "name": section.name, "bytes": section.byte_len,
        })).collect::<Value>(),
        "largest_on_disk": on_disk,
        "largest_on_gpu": on_gpu,
    });
    let nodes = with_tree.then(|| ("nodes", tree::json_nodes(content, &node_bounds)));
    let outcome = Outcome { ok: true, text, json };
    Ok(terminal.finish_long(outcome, nodes, |out| if with_tree { tree::write_text(content, out) } else { Ok(()) }))
}

/// The name, or the number of what has none.
pub fn label(name: &str, index: usize) -> String {
    if name.is_empty() { format!("#{index}") } else { name.to_owned() }
}

fn counts(content: &SceneContent<'_>) -> Vec<(&'static str, u64)> {
    let (assets, animations) = (&content.assets, &content.animations);
    let of_meshes = |count: fn(&Mesh<'_>) -> usize| assets.meshes.iter().map(count).sum();
    let counts = [
        ("meshes", assets.meshes.len()),
        ("vertices", of_meshes(|mesh| mesh.vertex_count())),
        ("indices", of_meshes(|mesh| mesh.indices.len())),
        ("triangles", of_meshes(|mesh| mesh.triangle_count())),
        ("triangles_drawn", budget::triangles_drawn(content) as usize),
        ("images", assets.images.len()),
        ("textures", assets.textures.len()),
        ("materials", assets.materials.len()),
        ("render_objects", assets.render_objects.len()),
        ("nodes", content.scene.node_count()),
        ("roots", content.scene.nodes().filter(|node| node.parent.is_none()).count()),
        ("skins", assets.skins.len()),
        ("lights", assets.lights.len()),
        ("cameras", assets.cameras.len()),
        ("colliders", assets.colliders.len()),
        ("environments", assets.environments.len()),
        ("variants", assets.variants.len()),
        ("animations", animations.clips.len()),
        ("channels", animations.clips.iter().map(|clip| clip.bindings.len()).sum()),
        ("keys", animations.curves.iter().map(|curve| curve.times.len()).sum()),
    ];
    counts.map(|(name, count)| (name, count as u64)).into()
}

fn image_json(Image { name, layout, .. }: &Image<'_>, index: usize, links: &Links<'_>) -> Value {
    json!({
        "name": name, "width": layout.width, "height": layout.height, "format": layout.format.name(),
        "shape": layout.shape.name(), "mips": layout.mip_count, "bytes": layout.byte_len(),
        "materials": links.materials_of_image[index], "shared": links.shared_path(index),
    })
}

fn mesh_json(mesh: &Mesh<'_>, index: usize, links: &Links<'_>) -> Value {
    let lods = mesh.levels().skip(1).map(|(indices, error)| json!({ "triangles": indices.len() / 3, "error": error }));
    json!({
        "name": mesh.name, "topology": mesh.topology.name(), "vertices": mesh.vertex_count(), "indices": mesh.indices.len(),
        "morph_targets": mesh.morphs.targets.len(), "lods": lods.collect::<Value>(), "bytes": mesh.byte_len(),
        "clusters": mesh.hierarchy().map_or(0, |hierarchy| hierarchy.clusters.len()),
        "bounds": bounds_json(&mesh.bounds), "materials": links.materials_of_mesh[index],
        "model": links.models_of_mesh[index].first(), "models": links.models_of_mesh[index],
    })
}

/// The content is not verified, so an id may lead nowhere.
fn collider_json(collider: &Collider, content: &SceneContent<'_>) -> Option<Value> {
    let (node, mesh) =
        (content.scene.node(collider.node)?, content.assets.collision_meshes.get(collider.mesh.index())?);
    Some(json!({ "name": node.name, "shape": mesh.shape.name(), "triangles": mesh.triangles.len() }))
}

pub fn look_json(look: &Look) -> Value {
    let exposure = look.exposure.map(|it| if let Exposure::Fixed(factor) = it { json!(factor) } else { json!("auto") });
    json!({
        "style": look.style.map(|style| style.name()), "exposure": exposure, "sky": look.sky,
        "sky_rotation": look.sky_rotation.map(f32::to_degrees), "sky_intensity": look.sky_intensity,
    })
}

fn gpu_parts(content: &SceneContent<'_>) -> Vec<Part> {
    let images = content.assets.images.iter().enumerate().map(|(index, Image { name, layout, .. })| Part {
        kind: "image",
        name: label(name, index),
        detail: format!(
            "{} x {} {}, {}",
            layout.width,
            layout.height,
            layout.format.name(),
            counted(layout.mip_count as usize, "level")
        ),
        bytes: layout.byte_len() as u64,
    });
    let meshes = content.assets.meshes.iter().enumerate().map(|(index, mesh)| {
        let counts =
            [(mesh.vertex_count(), "vertex"), (mesh.triangle_count(), "triangle"), (mesh.levels().count(), "level")];
        let detail = counts.map(|(count, noun)| counted(count, noun)).join(", ");
        Part { kind: "mesh", name: label(&mesh.name, index), detail, bytes: mesh.byte_len() }
    });
    images.chain(meshes).collect()
}

/// A curve counts towards the first clip that uses it, and shared key times once.
fn disk_parts(pack: &firepack::Pack<'_>, on_gpu: &[Part], file_bytes: u64) -> Vec<Part> {
    let (mut parts, mut counted_arrays) = (on_gpu.to_vec(), std::collections::HashSet::new());
    // The images come first, and the texels of a shared one are in another file.
    pack.shared_images().iter().for_each(|shared| parts[shared.image.index()].bytes = 0);
    let content = pack.unverified();
    for (index, clip) in content.animations.clips.iter().enumerate() {
        let curves = clip.bindings.iter().filter_map(|binding| content.animations.curves.get(binding.curve.index()));
        let arrays = curves.flat_map(|curve| [bytemuck::cast_slice(&curve.times), curve.values.as_bytes()]);
        let bytes = arrays.filter(|array| counted_arrays.insert(array.as_ptr())).map(|array| array.len() as u64).sum();
        parts.push(Part {
            kind: "animation",
            name: label(&clip.name, index),
            detail: counted(clip.bindings.len(), "channel"),
            bytes,
        });
    }
    let assets = &content.assets;
    for (index, sky) in assets.environments.iter().enumerate() {
        parts.extend(sky.sun.iter().map(|sun| Part {
            kind: "environment",
            name: label(&sky.name, index),
            detail: "its cubes without the sun".into(),
            bytes: (sun.diffuse.texels.len() + sun.specular.texels.len()) as u64,
        }));
    }
    if !assets.collision_meshes.is_empty() {
        let sizes = assets.collision_meshes.iter().map(|it| size_of_val(&*it.positions) + size_of_val(&*it.triangles));
        let (detail, bytes) = (counted(assets.collision_meshes.len(), "mesh"), sizes.sum::<usize>() as u64);
        parts.push(Part { kind: "other", name: "colliders".into(), detail, bytes });
    }
    let bytes = file_bytes.saturating_sub(parts.iter().map(|part| part.bytes).fold(0, u64::saturating_add));
    parts.push(Part {
        kind: "other",
        name: "nodes and tables".into(),
        detail: counted(content.scene.node_count(), "node"),
        bytes,
    });
    parts
}

fn largest(mut parts: Vec<Part>, top: usize) -> Vec<Part> {
    parts.sort_by_key(|part| std::cmp::Reverse(part.bytes));
    parts.truncate(top);
    parts
}

fn ranking(title: &str, parts: &[Part], total: u64) -> String {
    let row = |part: &Part| {
        let percent = part.bytes as f64 * 100.0 / total.max(1) as f64;
        format!(
            "{:>11} {percent:>5.1}%  {:<9} {} ({})\n",
            bytes(part.bytes),
            part.kind,
            printable(&part.name),
            part.detail
        )
    };
    if parts.is_empty() { String::new() } else { format!("\n{title}\n{}", parts.iter().map(row).collect::<String>()) }
}

pub fn sun_json(sky: &firepack::Environment) -> Value {
    json!(sky.sun.as_ref().map(|sun| json!({
        "direction": sun.direction, "irradiance": sun.irradiance.map(|channel| channel * sky.intensity),
        "radius": sun.radius.to_degrees(),
    })))
}
