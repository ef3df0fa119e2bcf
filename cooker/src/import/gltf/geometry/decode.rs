//! Decodes one primitive into a mesh.

use std::collections::BTreeMap;

use firepack::{Indices, Mesh, PackedNormal, PackedTangent, Topology, UvSet};
use glam::Vec3;
use gltf::json::mesh::{Mode, Semantic};

use super::primitive::Primitive;
use super::vertices::Vertices;
use super::{influences, morphs, topology};
use crate::diagnostic::{Kind, Result, Warnings, refuse};
use crate::import::gltf::data::buffers::Buffers;
use crate::import::gltf::data::draco::DracoAttribute;
use crate::import::normals;

/// Returns `None` if it has too few indices to draw anything.
pub fn decode(primitive: &Primitive, buffers: &Buffers, warnings: &mut Warnings) -> Result<Option<Mesh<'static>>> {
    let place = &*primitive.place;
    let (draco_indices, draco_attributes) = decode_draco(primitive, buffers)?;
    let mut streams = BTreeMap::new();
    for (semantic, attribute) in &primitive.attributes {
        let decoded = draco_attributes.get(semantic).map(|decoded| Ok(decoded.elements()));
        streams.insert(semantic.clone(), decoded.unwrap_or_else(|| attribute.accessor.open(buffers))?);
    }

    let vertex_count = streams[&Semantic::Positions].count;
    let (topology, mut indices) = index_list(primitive, draco_indices, vertex_count, buffers, warnings)?;
    if indices.is_empty() {
        warnings.add(Kind::EmptyPrimitive, place, "it has nothing to draw, and is left out");
        return Ok(None);
    }
    let selection = topology::keep_used(&mut indices);
    if selection.end() > vertex_count {
        let highest = selection.end() - 1;
        refuse!(
            OutOfRange,
            format_args!("{place}.indices"),
            "index {highest} is out of range: there are {vertex_count} vertices"
        );
    }
    for (semantic, stream) in streams.iter().filter(|(_, stream)| stream.count != vertex_count) {
        let index = primitive.attributes[semantic].accessor.index;
        let cause = format!("accessors[{index}] has {} elements for {vertex_count} vertices", stream.count);
        if stream.count < selection.end() {
            refuse!(Invalid, format_args!("{place}.attributes"), "{cause}");
        }
        warnings.add(Kind::AttributeCount, format_args!("{place}.attributes"), cause);
    }
    let vertices = Vertices { streams, selection };

    let mut mesh = Mesh::new(primitive.mesh.name.clone(), Vec::new(), Vec::new());
    mesh.topology = topology;
    mesh.positions = positions(&vertices, primitive)?.into();
    mesh.normals = normals(&vertices, &mesh, &indices, place, warnings).into();
    if !mesh.normals.is_empty() {
        mesh.tangents = tangents(&vertices, place, warnings).into();
    }
    mesh.uv_sets = uv_sets(&vertices, place, warnings);
    mesh.colors = colors(&vertices).into();
    mesh.influences = influences::read(&vertices, primitive, warnings)?.into();
    mesh.morphs = morphs::read(primitive, &mesh, &vertices.selection, buffers, warnings)?;
    mesh.indices = Indices::compact(indices, mesh.vertex_count());
    mesh.update_bounds();
    check_declared_bounds(primitive, &mesh, warnings);
    Ok(Some(mesh))
}

type DracoParts = (Option<Vec<u32>>, BTreeMap<Semantic, DracoAttribute>);

fn decode_draco(primitive: &Primitive, buffers: &Buffers) -> Result<DracoParts> {
    let Some(source) = &primitive.draco else { return Ok(Default::default()) };
    let index_count = primitive.indices.map_or(0, |indices| indices.count);
    let corners = primitive.positions().count.max(index_count);
    let mesh = source.decode(buffers.bytes(source.buffer_view)?, corners, &primitive.place)?;
    let mut attributes = BTreeMap::new();
    for (semantic, attribute) in &primitive.attributes {
        if let Some(id) = attribute.draco_id {
            attributes.insert(semantic.clone(), mesh.attribute(id, attribute.accessor.format, &primitive.place)?);
        }
    }
    Ok((Some(mesh.indices()).filter(|indices| !indices.is_empty()), attributes))
}

fn index_list(
    primitive: &Primitive,
    draco_triangles: Option<Vec<u32>>,
    vertex_count: usize,
    buffers: &Buffers,
    warnings: &mut Warnings,
) -> Result<(Topology, Vec<u32>)> {
    let (place, mut mode) = (&primitive.place, primitive.mode);
    let mut restart = None;
    let mut indices = match (draco_triangles, primitive.indices) {
        (Some(triangles), _) => {
            // Draco stores faces, whatever the mode says.
            mode = if topology::of_mode(mode) == Topology::Triangles { Mode::Triangles } else { mode };
            triangles
        }
        (None, Some(accessor)) => {
            let all_ones = u32::MAX >> (32 - 8 * accessor.format.component.size());
            restart = Some(all_ones).filter(|&index| index as usize >= vertex_count);
            accessor.open(buffers)?.integers()
        }
        (None, None) => (0..vertex_count as u32).collect(),
    };

    let topology = topology::of_mode(mode);
    if topology::is_list(mode) {
        let spare = indices.len() % topology.corners();
        if spare > 0 {
            let message = format_args!("{} corners do not make whole {}", indices.len(), topology.name());
            warnings.add(Kind::SpareIndices, place, format_args!("{message}, so the last {spare} are left out"));
            indices.truncate(indices.len() - spare);
        }
        return Ok((topology, indices));
    }
    let mut list = Vec::with_capacity(indices.len() * topology.corners());
    for (nth, run) in indices.split(|&index| Some(index) == restart).enumerate() {
        if nth == 1 {
            warnings.add(
                Kind::PrimitiveRestart,
                place,
                "the largest index, which glTF forbids, is taken to start a new strip",
            );
        }
        topology::append(mode, run, &mut list);
    }
    Ok((topology, list))
}

fn positions(vertices: &Vertices<'_>, primitive: &Primitive) -> Result<Vec<[f32; 3]>> {
    let positions = vertices.read::<3>(&Semantic::Positions).unwrap_or_default();
    if let Some(bad) = positions.iter().position(|&position| !Vec3::from(position).is_finite()) {
        refuse!(
            Invalid,
            format_args!("{}.attributes.POSITION", primitive.place),
            "vertex {} is at {:?}, which is NaN or not finite; mend the mesh and export it again",
            vertices.selection.element(bad),
            positions[bad]
        );
    }
    Ok(positions)
}

fn normals(
    vertices: &Vertices<'_>,
    mesh: &Mesh<'_>,
    indices: &[u32],
    place: &str,
    warnings: &mut Warnings,
) -> Vec<PackedNormal> {
    let Some(mut directions) = vertices.read::<3>(&Semantic::Normals) else { return Vec::new() };
    let triangles = if mesh.topology == Topology::Triangles { indices } else { &[] };
    let repaired = normals::repair(&mut directions, &mesh.positions, triangles);
    let place = format_args!("{place}.attributes.NORMAL");
    warnings.add_many(
        Kind::ZeroNormal,
        repaired,
        place,
        "a normal that is zero or NaN is replaced by the surface's own",
    );
    if repaired == directions.len() { Vec::new() } else { directions.into_iter().map(PackedNormal::new).collect() }
}

fn tangents(vertices: &Vertices<'_>, place: &str, warnings: &mut Warnings) -> Vec<PackedTangent> {
    let Some(tangents) = vertices.read::<4>(&Semantic::Tangents) else { return Vec::new() };
    let is_usable = |&[x, y, z, sign]: &[f32; 4]| normals::is_direction([x, y, z]) && sign.abs() > 0.0;
    if !tangents.iter().all(is_usable) {
        let message = "some tangents are zero or NaN, or have no sign, so all are made afresh";
        warnings.add(Kind::ZeroTangent, format_args!("{place}.attributes.TANGENT"), message);
        return Vec::new();
    }
    tangents.into_iter().map(PackedTangent::new).collect()
}

fn uv_sets(vertices: &Vertices<'_>, place: &str, warnings: &mut Warnings) -> Vec<UvSet<'static>> {
    let last = vertices.streams.range(Semantic::TexCoords(0)..=Semantic::TexCoords(u32::MAX)).next_back();
    let Some((&Semantic::TexCoords(last), _)) = last else { return Vec::new() };
    let read = |set: u32| {
        let mut pairs =
            vertices.read(&Semantic::TexCoords(set)).unwrap_or_else(|| vec![[0.0; 2]; vertices.selection.len()]);
        let bad = pairs.as_flattened_mut().iter_mut().filter(|number| !number.is_finite());
        let repaired = bad.map(|number| *number = 0.0).count();
        let place = format_args!("{place}.attributes.TEXCOORD_{set}");
        warnings.add_many(Kind::NanUv, repaired, place, "a coordinate that is NaN or infinite is read as 0");
        UvSet::Float(pairs.into())
    };
    (0..=last).map(read).collect()
}

fn colors(vertices: &Vertices<'_>) -> Vec<[u16; 4]> {
    let has_alpha = vertices.width(&Semantic::Colors(0)) == 4;
    let colors = vertices.read::<4>(&Semantic::Colors(0)).unwrap_or_default().into_iter();
    // The cast clamps, and takes NaN to 0.
    let pack = |channel: f32| (channel * 65535.0 + 0.5) as u16;
    colors.map(|[red, green, blue, alpha]| [red, green, blue, if has_alpha { alpha } else { 1.0 }].map(pack)).collect()
}

/// The pack's bounds always come from the vertices; this only tells the user that other programs may be misled.
fn check_declared_bounds(primitive: &Primitive, mesh: &Mesh<'_>, warnings: &mut Warnings) {
    let accessor = primitive.positions();
    let place = format_args!("accessors[{}]", accessor.index);
    let Some(declared) = accessor.declared_bounds else {
        return warnings.add(Kind::Bounds, place, "its min and max are absent, and are worked out from the positions");
    };
    if accessor.format.is_float() && !accessor.is_compressed && primitive.draco.is_none() {
        let [min, max] = declared.map(Vec3::from);
        let slack = min.abs().max(max.abs()).max_element() * 1e-3 + 1e-5;
        if (min - slack).cmpgt(mesh.bounds.min.into()).any() || (max + slack).cmplt(mesh.bounds.max.into()).any() {
            warnings.add(Kind::Bounds, place, "its min and max do not hold its positions, and are worked out afresh");
        }
    }
}
