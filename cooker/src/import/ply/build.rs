//! Turns a PLY file's geometry into meshes, materials and a node.

use std::collections::BTreeMap;
use std::path::Path;

use firepack::{Node, PackedNormal, RenderObject, Texture, TextureSlot, TextureUse, Topology, Transform};
use meshopt::VertexDataAdapter;

use super::body::Body;
use super::faces::{NO_TEXTURE, Primitives};
use super::vertices::NO_NORMAL;
use crate::diagnostic::{Errors, Kind, Line, Result, Warnings, quoted};
use crate::import::files::{self, Files};
use crate::import::imported::{ImageBytes, Imported, SourceImage, file_stem};
use crate::import::scan::surface::Surface;
use crate::import::scan::{self, creases};

/// The noise of a scan must not show as facets, and the edges of a box must stay sharp.
const CREASE_DEGREES: f64 = 75.0;
/// Alpha above this is taken for opaque, since some programs write 254 for it.
const LEAST_OPAQUE: u16 = 253 * 257;

/// What becomes one mesh.
struct Part {
    surface: Surface,
    topology: Topology,
    /// Its place among the file's textures, or [`NO_TEXTURE`].
    texture: u32,
}

pub fn build(
    path: &Path,
    textures: &[(String, Line)],
    body: Body,
    files: &mut Files<'_>,
    warnings: &mut Warnings,
) -> Result<Imported, Errors> {
    let Body { vertices, triangles, lines, is_point_cloud } = body;
    let mut points = Vec::new();
    if is_point_cloud {
        points.extend((0..vertices.count() as u32).filter(|&index| vertices.is_finite(index)));
        let holes = vertices.count() - points.len();
        warnings.add_many(Kind::IgnoredStatement, holes, "", "a point that is NaN or infinite is left out");
    }
    let used = triangles.indices.iter().chain(&lines.indices).chain(&points).map(|&index| index as usize);
    let (mut positions, placement) = vertices.points.settle(used);
    if vertices.has_holes {
        // Nothing uses these. NaN equals nothing, so welding would compare each of them with all the others.
        positions.iter_mut().flatten().filter(|value| !value.is_finite()).for_each(|value| *value = 0.0);
    }
    let surface = Surface {
        positions,
        normals: vertices.normals,
        colors: vertices.colors,
        uvs: vertices.uvs,
        indices: Vec::new(),
    };

    let line_part = (!lines.indices.is_empty()).then(|| line_part(&surface, lines));
    let mut parts = match (triangles.indices.is_empty(), points.is_empty()) {
        (false, _) => triangle_parts(surface, triangles, textures.len(), warnings),
        (true, false) => vec![point_part(surface, points, warnings)],
        (true, true) => Vec::new(),
    };
    parts.extend(line_part);
    note_unused_textures(textures, &parts, warnings);

    let (name, mut imported, mut shown, mut errors) = (file_stem(path), Imported::default(), Vec::new(), Vec::new());
    for Part { mut surface, topology, texture } in parts {
        let texture = textures.get(texture as usize);
        // A scan's texture and its vertex colours are the same photographs, so their product would be too dark.
        if texture.is_some() && !std::mem::take(&mut surface.colors).is_empty() {
            warnings.add(Kind::IgnoredStatement, "", "its colours are left out where it has a texture");
        }
        let is_blended = surface.colors.iter().any(|color| color[3] < LEAST_OPAQUE);
        let material_name = texture.map_or("default", |(file, _)| files::stem(file));
        let mut material = scan::material(material_name, texture.is_some() || !surface.colors.is_empty(), is_blended);
        if let Some((file, line)) = texture {
            let bytes = find_texture(path, file, *line, files, warnings).unwrap_or_else(|error| {
                errors.push(error);
                ImageBytes::Placeholder
            });
            let named_in = (path.to_owned(), line.to_string());
            let image = imported.add_image(SourceImage::new(material_name.to_owned(), named_in, bytes));
            let texture = imported.content.assets.add_texture(Texture::new(image));
            material.set_texture(TextureSlot::BaseColor, Some(TextureUse::new(texture)));
        }
        let (mesh, assets) = (surface.into_mesh(&name, topology), &mut imported.content.assets);
        placement.check(&mesh, warnings);
        let mut object = RenderObject::new(assets.add_mesh(mesh), assets.add_material(material));
        object.name.clone_from(&name);
        shown.push(assets.add_render_object(object));
    }
    if shown.is_empty() {
        warnings.add(Kind::NothingToDraw, "", "it has no faces, edges or points, so there is nothing to draw");
    } else {
        let place = Transform::from_translation(placement.origin.into());
        imported.content.scene.add_node(&Node::named(&name).showing(&shown).at(place));
    }
    if errors.is_empty() { Ok(imported) } else { Err(errors) }
}

fn triangle_parts(
    mut surface: Surface,
    triangles: Primitives,
    texture_count: usize,
    warnings: &mut Warnings,
) -> Vec<Part> {
    let Primitives { indices, colors, uvs, textures } = triangles;
    surface.indices = indices;
    // The normals are made before the surface is divided, so that no seam shows between textures.
    complete_normals(&mut surface, warnings);
    if !colors.is_empty() {
        surface.colors = surface.split(|corner| colors[corner / 3]);
    }
    if !uvs.is_empty() && textures.iter().any(|&number| number != NO_TEXTURE) {
        surface.uvs = bytemuck::cast_vec(surface.split(|corner| uvs[corner].map(f32::to_bits)));
    }
    drop((colors, uvs));

    let indices = std::mem::take(&mut surface.indices);
    let mut lists = BTreeMap::<u32, Vec<u32>>::new();
    if surface.uvs.is_empty() || texture_count == 0 {
        lists.insert(NO_TEXTURE, indices);
    } else if textures.is_empty() {
        lists.insert(0, indices);
    } else {
        for (triangle, mut number) in indices.as_chunks::<3>().0.iter().zip(textures) {
            if number != NO_TEXTURE && number as usize >= texture_count {
                let message =
                    format_args!("a face has texture {number}, and the header names {texture_count}, so it has none");
                warnings.add(Kind::NoTexture, "", message);
                number = NO_TEXTURE;
            }
            lists.entry(number).or_default().extend(triangle);
        }
    }
    let (numbers, lists): (Vec<_>, Vec<_>) = lists.into_iter().unzip();
    let parts = surface.into_parts(lists).into_iter().zip(numbers);
    parts.map(|(surface, texture)| Part { surface, topology: Topology::Triangles, texture }).collect()
}

/// Gives the surface's own normals to the corners that lack them.
fn complete_normals(surface: &mut Surface, warnings: &mut Warnings) {
    let given = |vertex: u32| surface.normals.get(vertex as usize).copied().filter(|&normal| normal != NO_NORMAL);
    if surface.indices.iter().all(|&vertex| given(vertex).is_some()) {
        return;
    }
    // Many files repeat a vertex along the seams of a texture, or for each face.
    let positions = VertexDataAdapter::new(bytemuck::cast_slice(&surface.positions), 12, 0);
    let places = meshopt::generate_position_remap(&positions.expect("the bytes are whole positions"));
    let has_repeats = (0..).zip(&places).any(|(vertex, &place)| vertex != place);
    let welded = has_repeats.then(|| surface.indices.iter().map(|&vertex| places[vertex as usize]).collect::<Vec<_>>());
    let triangles = welded.as_ref().unwrap_or(&surface.indices);
    let mut normals = creases::corner_normals(&surface.positions, triangles, CREASE_DEGREES);

    // A file whose normals are all zero has only kept room for them.
    if surface.indices.iter().any(|&vertex| given(vertex).is_some()) {
        warnings.add(Kind::ZeroNormal, "", "a normal that is zero or NaN is replaced by the surface's own");
        for (normal, &vertex) in normals.iter_mut().zip(&surface.indices) {
            *normal = given(vertex).unwrap_or(*normal);
        }
    }
    surface.normals = surface.split(|corner| normals[corner]);
}

/// Lines have no normals, so that they are unlit.
fn line_part(whole: &Surface, lines: Primitives) -> Part {
    let mut surface = Surface { positions: whole.positions.clone(), indices: lines.indices, ..Surface::default() };
    surface.colors =
        if lines.colors.is_empty() { whole.colors.clone() } else { surface.split(|end| lines.colors[end / 2]) };
    let indices = std::mem::take(&mut surface.indices);
    Part { surface: surface.into_parts(vec![indices]).remove(0), topology: Topology::Lines, texture: NO_TEXTURE }
}

fn point_part(whole: Surface, points: Vec<u32>, warnings: &mut Warnings) -> Part {
    let mut surface = whole.into_parts(vec![points]).remove(0);
    if surface.normals.iter().all(|&normal| normal == NO_NORMAL) {
        surface.normals = Vec::new();
    }
    for normal in surface.normals.iter_mut().filter(|normal| **normal == NO_NORMAL) {
        warnings.add(Kind::ZeroNormal, "", "a point whose normal is zero or NaN is made to face up");
        *normal = PackedNormal::new([0.0, 1.0, 0.0]);
    }
    let texture = if surface.uvs.is_empty() { NO_TEXTURE } else { 0 };
    Part { surface, topology: Topology::Points, texture }
}

fn note_unused_textures(textures: &[(String, Line)], parts: &[Part], warnings: &mut Warnings) {
    let mut is_used = vec![false; textures.len()];
    for part in parts.iter().filter(|part| (part.texture as usize) < textures.len()) {
        is_used[part.texture as usize] = true;
    }
    for ((file, line), _) in textures.iter().zip(is_used).filter(|(_, is_used)| !is_used) {
        let message = format_args!("the texture {} is left out, since no face has coordinates in it", quoted(file));
        warnings.add(Kind::IgnoredStatement, line, message);
    }
}

/// These files often name a path on the machine that made them, and are handed over with everything in one folder.
fn find_texture(
    ply: &Path,
    file: &str,
    line: Line,
    files: &mut Files<'_>,
    warnings: &mut Warnings,
) -> Result<ImageBytes> {
    let found = files.find_or_beside(ply, file, line, warnings);
    found.map(ImageBytes::File).or_else(|error| files.missing_image(error, warnings))
}
