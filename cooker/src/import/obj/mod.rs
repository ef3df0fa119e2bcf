//! Wavefront OBJ with its MTL libraries. Each object becomes a root node, with a render object for each material.

mod geometry;
mod maps;
mod materials;
mod mtl;
mod origins;
mod parse;
mod polypaint;
mod remarks;
mod skipped;
mod statements;
mod textures;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use firepack::{Node, RenderObject, TextureSlot, Transform};
use rayon::prelude::*;

use self::geometry::Geometry;
use self::materials::Libraries;
use self::mtl::MtlMaterial;
use self::parse::ObjFile;
use self::textures::Textures;
use super::files::Files;
use super::imported::{Imported, file_stem};
use super::importer::{Plan, Request};
use super::limits::DecodeBudget;
use super::normals::is_direction;
use crate::diagnostic::{Errors, Kind, Result, Warnings, quoted, refuse};
use crate::text;

/// The parsed text. Decoding triangulates it, and reads its materials.
struct ObjPlan {
    path: PathBuf,
    file: ObjFile,
    warnings: Warnings,
}

pub fn plan(request: &Request<'_>, files: &mut Files<'_>) -> Result<Box<dyn Plan>, Errors> {
    let (path, mut warnings) = (request.path.to_owned(), Warnings::default());
    let file = read(&path, files, &mut warnings).map_err(|error| error.in_file(&path))?;
    Ok(Box::new(ObjPlan { path, file, warnings }))
}

impl Plan for ObjPlan {
    fn decode(mut self: Box<Self>, files: &mut Files<'_>) -> Result<Imported, Errors> {
        let imported = build(&self.path, &self.file, files, &mut self.warnings);
        files.log.warnings.merge_from(&self.path, self.warnings);
        imported
    }
}

fn read(path: &Path, files: &Files<'_>, warnings: &mut Warnings) -> Result<ObjFile> {
    let bytes = files.read(path, "")?;
    let text = text::decode(&bytes).text;
    if text.chars().all(text::is_blank) {
        refuse!(Damaged, "", "it is empty; export it again");
    }
    let file = parse::parse(&text, warnings)?;
    if file.positions.is_empty() && file.statement_count < file.unknown_count {
        refuse!(
            Unsupported,
            "",
            "it is not a Wavefront OBJ file: it has no vertices, and most of its lines are something else"
        );
    }
    let mut budget = DecodeBudget::new(bytes.len(), false);
    for part in &file.parts {
        let (name, line) = &file.objects.list[part.object];
        budget.spend(name.len() as u64 * 2, line)?;
    }
    let bad_normals = file.normals.iter().filter(|&&normal| !is_direction(normal)).count();
    warnings.add_many(
        Kind::ZeroNormal,
        bad_normals,
        "",
        "a normal that is zero or NaN is replaced by the surface's own",
    );
    Ok(file)
}

fn build(path: &Path, file: &ObjFile, files: &mut Files<'_>, warnings: &mut Warnings) -> Result<Imported, Errors> {
    let stem = file_stem(path);
    let name_of = |object: usize| if object == 0 { &stem } else { &file.objects.list[object].0 };
    let geometry = Geometry::new(file);
    let meshes: Vec<_> = file.parts.par_iter().map(|part| geometry.mesh(part, name_of(part.object))).collect();

    let libraries = Libraries::load(path, &file.libraries, files, warnings)?;
    let (mut imported, mut textures) = (Imported::default(), Textures::default());
    let (mut material_ids, mut shown) = (HashMap::new(), vec![Vec::new(); file.objects.list.len()]);
    for (part, mesh) in file.parts.iter().zip(meshes) {
        let Some(mut mesh) = mesh.map_err(|error| error.in_file(path))? else { continue };
        if let Some(error) = geometry.visible_error(part, &mesh) {
            let message = format_args!(
                "{} spans too much for 32-bit numbers, which move its vertices by up to {error:.3}; split it into \
                 smaller objects",
                quoted(name_of(part.object))
            );
            warnings.add(Kind::LostPrecision, part.elements[0].line, message);
        }
        let material = *material_ids.entry(part.material).or_insert_with(|| {
            let (name, line) = &file.materials.list[part.material];
            let (known, unknown) = (libraries.get(name), MtlMaterial::default());
            let source = known.map_or(&unknown, |(_, source)| source);
            let mut material =
                materials::untextured(name, source, !file.colors.is_empty() || !file.polypaint.is_empty());
            match known {
                Some(known) => textures.apply(known, &mut material, &mut imported, files),
                // Blender writes the last two for faces without a material.
                None if libraries.is_any_missing || ["", "None", "(null)"].contains(&&**name) => {}
                None => warnings.add(
                    Kind::NoMaterial,
                    line,
                    format_args!("no library defines {}, so it is grey", quoted(name)),
                ),
            }
            imported.content.assets.add_material(material)
        });
        let assets = &mut imported.content.assets;
        // ZBrush bakes a model's texture from its polypaint and exports both, so their product would be too dark.
        if file.colors.is_empty() && assets.materials[material.index()].texture(TextureSlot::BaseColor).is_some() {
            mesh.colors = Vec::new().into();
        }
        let mut object = RenderObject::new(assets.add_mesh(mesh), material);
        object.name.clone_from(name_of(part.object));
        shown[part.object].push(assets.add_render_object(object));
    }
    textures.finish(&mut imported, files)?;

    for (object, shown) in shown.iter().enumerate().filter(|(_, shown)| !shown.is_empty()) {
        let place = Transform::from_translation(geometry.origin(object).into());
        imported.content.scene.add_node(&Node::named(name_of(object)).showing(shown).at(place));
    }
    if imported.content.scene.node_count() == 0 {
        warnings.add(Kind::NothingToDraw, "", "it has no faces, lines or points, so there is nothing to draw");
    }
    Ok(imported)
}
