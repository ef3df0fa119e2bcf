//! Wavefront OBJ with its MTL libraries. Each object becomes a root node, with a render object for each material.

mod cutout;
mod geometry;
mod materials;
mod mtl;
mod parse;
mod polygon;
mod statements;

use std::collections::HashMap;
use std::path::Path;

use firepack::{Node, RenderObject};
use rayon::prelude::*;

use self::geometry::Geometry;
use self::materials::{Libraries, Textures};
use self::mtl::MtlMaterial;
use self::parse::ObjFile;
use super::files::Files;
use super::limits::Allowance;
use super::normals::is_direction;
use super::problem::{Result, Warnings, quoted, refuse};
use super::{Imported, file_stem, text};
use crate::diagnostic::Refusal;

pub fn import(path: &Path, files: &mut Files<'_>) -> Result<Imported, Refusal> {
    let mut warnings = Warnings::default();
    let file = read(path, files, &mut warnings).map_err(|problem| problem.in_file(path))?;
    let imported = build(path, &file, files, &mut warnings);
    warnings.report(path, files.log);
    imported
}

fn read(path: &Path, files: &Files<'_>, warnings: &mut Warnings) -> Result<ObjFile> {
    let bytes = files.read(path, "")?;
    if bytes.is_empty() {
        refuse!("", "it is empty; export it again");
    }
    let text = text::decode(&bytes).text;
    let file = parse::parse(&text, warnings)?;
    if file.positions.is_empty() && file.statement_count < file.unknown_count {
        refuse!("", "it is not a Wavefront OBJ file: it has no vertices, and most of its lines are something else");
    }
    let mut allowance = Allowance::new(bytes.len(), false);
    for part in &file.parts {
        let (name, line) = &file.objects.list[part.object];
        allowance.spend(name.len() as u64 * 2, line)?;
    }
    let bad_normals = file.normals.iter().filter(|&&normal| !is_direction(normal)).count();
    warnings.add_many("zero-normal", bad_normals, "", "a normal that is zero or NaN is replaced by the surface's own");
    Ok(file)
}

fn build(path: &Path, file: &ObjFile, files: &mut Files<'_>, warnings: &mut Warnings) -> Result<Imported, Refusal> {
    let stem = file_stem(path);
    let name_of = |object: usize| if object == 0 { &stem } else { &file.objects.list[object].0 };
    let geometry = Geometry::new(file);
    let meshes: Vec<_> = file.parts.par_iter().map(|part| geometry.mesh(part, name_of(part.object))).collect();

    let libraries = Libraries::load(path, &file.libraries, files, warnings)?;
    let (mut imported, mut textures) = (Imported::default(), Textures::default());
    let (mut material_ids, mut shown) = (HashMap::new(), vec![Vec::new(); file.objects.list.len()]);
    for (part, mesh) in file.parts.iter().zip(meshes) {
        let Some(mesh) = mesh.map_err(|problem| problem.in_file(path))? else { continue };
        let material = *material_ids.entry(part.material).or_insert_with(|| {
            let (name, line) = &file.materials.list[part.material];
            let (known, unknown) = (libraries.get(name), MtlMaterial::default());
            let source = known.map_or(&unknown, |(_, source)| source);
            let mut material = materials::untextured(name, source, !file.colors.is_empty());
            match known {
                Some(known) => textures.apply(known, &mut material, &mut imported, files),
                // Blender writes the last two for faces without a material.
                None if libraries.is_any_missing || ["", "None", "(null)"].contains(&&**name) => {}
                None => warnings.add(
                    "no-material",
                    line,
                    format_args!("no library defines {}, so it is grey", quoted(name)),
                ),
            }
            imported.content.assets.add_material(material)
        });
        let assets = &mut imported.content.assets;
        let mut object = RenderObject::new(assets.add_mesh(mesh), material);
        object.name.clone_from(name_of(part.object));
        shown[part.object].push(assets.add_render_object(object));
    }
    if !textures.errors.is_empty() {
        return Err(Refusal(textures.errors));
    }

    for (object, shown) in shown.iter().enumerate().filter(|(_, shown)| !shown.is_empty()) {
        imported.content.scene.add_node(&Node::named(name_of(object)).showing(shown));
    }
    if imported.content.scene.node_count() == 0 {
        warnings.add("nothing-to-draw", "", "it has no faces, lines or points, so there is nothing to draw");
    }
    Ok(imported)
}
