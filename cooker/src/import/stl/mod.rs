//! STL, from CAD and 3D printing. Each solid becomes a root node with one mesh.
//!
//! The facets' own normals are not read. Many files have them zero or wrong, and the winding says the same.
//!
//! The `stl_io` crate is not used, since it takes any file that starts with `solid ` for text, and reads no colours.

mod ascii;
mod binary;
mod weld;

use std::path::PathBuf;

use firepack::{Node, RenderObject, Topology, Transform};
use rayon::prelude::*;

use super::files::Files;
use super::imported::{Imported, file_stem};
use super::importer::{Plan, Request};
use super::limits::SceneSize;
use super::scan::points::Placement;
use super::scan::surface::Surface;
use super::scan::{self, creases};
use crate::diagnostic::{Errors, Kind, Result, Warnings, refuse};
use crate::text;

/// CAD programs turn a curve by up to 30 degrees a facet, and a chamfer turns by 45.
const CREASE_DEGREES: f64 = 35.0;

struct Solid {
    name: String,
    /// The positions and the triangles.
    surface: Surface,
    /// The colour of each triangle, or none.
    colors: Vec<[u16; 4]>,
}

/// The welded solids. Decoding gives them normals.
struct StlPlan {
    path: PathBuf,
    solids: Vec<Solid>,
    placement: Placement,
    warnings: Warnings,
}

pub fn plan(request: &Request<'_>, files: &mut Files<'_>) -> Result<Box<dyn Plan>, Errors> {
    let (path, mut warnings) = (request.path.to_owned(), Warnings::default());
    let read = files.read(&path, "").and_then(|bytes| read(&bytes, &mut warnings));
    let (mut solids, placement) = read.map_err(|error| error.in_file(&path))?;
    solids.retain(|solid| !solid.surface.indices.is_empty());
    let size = SceneSize { nodes: solids.len() as u64, bytes: 0 };
    SceneSize::default().add(size, request.options.flatten, "").map_err(|error| error.in_file(&path))?;
    Ok(Box::new(StlPlan { path, solids, placement, warnings }))
}

fn read(bytes: &[u8], warnings: &mut Warnings) -> Result<(Vec<Solid>, Placement)> {
    if bytes.is_empty() {
        refuse!(Damaged, "", "it is empty; export it again");
    }
    if is_text(bytes) {
        ascii::read(text::decode(bytes).text.as_bytes(), warnings)
    } else {
        binary::read(bytes, warnings)
    }
}

/// The first word does not tell, since many binary files start with `solid` too.
fn is_text(bytes: &[u8]) -> bool {
    const HEAD_BYTES: usize = 1024;
    if binary::has_exact_length(bytes) {
        return false;
    }
    let head = text::decode(&bytes[..bytes.len().min(HEAD_BYTES)]).text;
    let is_binary = |letter: char| letter.is_ascii_control() && !letter.is_whitespace();
    head.contains("outer loop") || !head.trim_end_matches(text::is_blank).contains(is_binary)
}

impl Plan for StlPlan {
    fn decode(self: Box<Self>, files: &mut Files<'_>) -> Result<Imported, Errors> {
        let Self { path, solids, placement, mut warnings } = *self;
        // A lone solid is usually named after the program that wrote it.
        let (stem, is_alone) = (file_stem(&path), solids.len() == 1);
        let to_mesh = |Solid { name, mut surface, colors }| {
            let normals = creases::corner_normals(&surface.positions, &surface.indices, CREASE_DEGREES);
            surface.normals = surface.split(|corner| normals[corner]);
            if !colors.is_empty() {
                surface.colors = surface.split(|corner| colors[corner / 3]);
            }
            surface.into_mesh(if is_alone || name.is_empty() { &stem } else { &name }, Topology::Triangles)
        };
        let meshes: Vec<_> = solids.into_par_iter().map(to_mesh).collect();

        let (mut imported, mut material) = (Imported::default(), None);
        for mesh in meshes {
            placement.check(&mesh, &mut warnings);
            let (assets, name) = (&mut imported.content.assets, mesh.name.clone());
            let material = *material
                .get_or_insert_with(|| assets.add_material(scan::material("default", !mesh.colors.is_empty(), false)));
            let mut object = RenderObject::new(assets.add_mesh(mesh), material);
            object.name.clone_from(&name);
            let (shown, place) =
                ([assets.add_render_object(object)], Transform::from_translation(placement.origin.into()));
            imported.content.scene.add_node(&Node::named(&name).showing(&shown).at(place));
        }
        if material.is_none() {
            warnings.add(Kind::NothingToDraw, "", "it has no facets, so there is nothing to draw");
        }
        files.log.warnings.merge_from(&path, warnings);
        Ok(imported)
    }
}
