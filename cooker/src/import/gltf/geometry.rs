//! Decodes one primitive into a mesh.

use std::collections::BTreeMap;

use firepack::{Indices, Mesh, PackedNormal, PackedTangent, Topology, UvSet};
use glam::Vec3;

use super::buffers::Buffers;
use super::draco::DracoAttribute;
use super::elements::{Elements, Picked};
use super::primitive::{Primitive, Semantic};
use super::topology::{self, Mode};
use super::{influences, morphs};
use crate::import::normals;
use crate::import::problem::{Result, Warnings, refuse};

/// A primitive's attributes, each known to hold the picked vertices.
pub struct Vertices<'a> {
    pub streams: BTreeMap<Semantic, Elements<'a>>,
    pub picked: Picked,
}

impl Vertices<'_> {
    pub fn read<const N: usize>(&self, semantic: Semantic) -> Option<Vec<[f32; N]>> {
        Some(self.streams.get(&semantic)?.read(&self.picked))
    }

    fn width(&self, semantic: Semantic) -> usize {
        self.streams.get(&semantic).map_or(0, |stream| stream.format.width)
    }
}

/// `None` if it has too few indices to draw anything.
pub fn decode(
    primitive: &Primitive<'_>,
    buffers: &Buffers<'_>,
    warnings: &mut Warnings,
) -> Result<Option<Mesh<'static>>> {
    let place = &*primitive.place;
    let (draco_indices, draco_attributes) = decode_draco(primitive, buffers)?;
    let mut streams = BTreeMap::new();
    for (&semantic, attribute) in &primitive.attributes {
        let decoded = draco_attributes.get(&semantic).map(|decoded| Ok(decoded.elements()));
        streams.insert(semantic, decoded.unwrap_or_else(|| attribute.accessor.open(buffers))?);
    }

    let vertex_count = streams[&Semantic::Position].count;
    let (topology, mut indices) = index_list(primitive, draco_indices, vertex_count, buffers, warnings)?;
    if indices.is_empty() {
        warnings.add("empty-primitive", place, "it has nothing to draw, and is left out");
        return Ok(None);
    }
    let picked = topology::keep_used(&mut indices);
    if picked.end() > vertex_count {
        let highest = picked.end() - 1;
        refuse!(format_args!("{place}.indices"), "index {highest} is out of range: there are {vertex_count} vertices");
    }
    for (semantic, stream) in streams.iter().filter(|(_, stream)| stream.count != vertex_count) {
        let index = primitive.attributes[semantic].accessor.index;
        let cause = format!("accessors[{index}] has {} elements for {vertex_count} vertices", stream.count);
        if stream.count < picked.end() {
            refuse!(format_args!("{place}.attributes"), "{cause}");
        }
        warnings.add("attribute-count", format_args!("{place}.attributes"), cause);
    }
    let vertices = Vertices { streams, picked };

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
    mesh.morphs = morphs::read(primitive, &mesh, &vertices.picked, buffers, warnings)?;
    mesh.indices = Indices::compact(indices, mesh.vertex_count());
    mesh.update_bounds();
    check_declared_bounds(primitive, &mesh, warnings);
    Ok(Some(mesh))
}

type DracoParts = (Option<Vec<u32>>, BTreeMap<Semantic, DracoAttribute>);

fn decode_draco(primitive: &Primitive<'_>, buffers: &Buffers<'_>) -> Result<DracoParts> {
    let Some(source) = &primitive.draco else { return Ok(Default::default()) };
    let index_count = primitive.indices.map_or(0, |indices| indices.count);
    let corners = primitive.positions().count.max(index_count);
    let mesh = source.decode(buffers.bytes(source.buffer_view)?, corners, &primitive.place)?;
    let mut attributes = BTreeMap::new();
    for (&semantic, attribute) in &primitive.attributes {
        if let Some(id) = attribute.draco_id {
            attributes.insert(semantic, mesh.attribute(id, attribute.accessor.format, &primitive.place)?);
        }
    }
    Ok((Some(mesh.indices()).filter(|indices| !indices.is_empty()), attributes))
}

fn index_list(
    primitive: &Primitive<'_>,
    draco_triangles: Option<Vec<u32>>,
    vertex_count: usize,
    buffers: &Buffers<'_>,
    warnings: &mut Warnings,
) -> Result<(Topology, Vec<u32>)> {
    let (place, mut mode) = (&primitive.place, primitive.mode);
    let mut restart = None;
    let mut indices = match (draco_triangles, primitive.indices) {
        (Some(triangles), _) => {
            // Draco stores faces, whatever the mode says.
            mode = if mode.topology() == Topology::Triangles { Mode::Triangles } else { mode };
            triangles
        }
        (None, Some(accessor)) => {
            let all_ones = u32::MAX >> (32 - 8 * accessor.format.component.size());
            restart = Some(all_ones).filter(|&index| index as usize >= vertex_count);
            accessor.open(buffers)?.integers()
        }
        (None, None) => (0..vertex_count as u32).collect(),
    };

    let topology = mode.topology();
    if mode.is_list() {
        let spare = indices.len() % topology.corners();
        if spare > 0 {
            let message = format_args!("{} corners do not make whole {}", indices.len(), topology.name());
            warnings.add("spare-indices", place, format_args!("{message}, so the last {spare} are left out"));
            indices.truncate(indices.len() - spare);
        }
        return Ok((topology, indices));
    }
    let mut list = Vec::with_capacity(indices.len() * topology.corners());
    for (nth, run) in indices.split(|&index| Some(index) == restart).enumerate() {
        if nth == 1 {
            warnings.add("restart", place, "the largest index, which glTF forbids, is taken to start a new strip");
        }
        mode.append(run, &mut list);
    }
    Ok((topology, list))
}

fn positions(vertices: &Vertices<'_>, primitive: &Primitive<'_>) -> Result<Vec<[f32; 3]>> {
    let positions = vertices.read::<3>(Semantic::Position).unwrap_or_default();
    if let Some(bad) = positions.iter().position(|&position| !Vec3::from(position).is_finite()) {
        refuse!(
            format_args!("{}.attributes.POSITION", primitive.place),
            "vertex {} is at {:?}, which is NaN or not finite; mend the mesh and export it again",
            vertices.picked.element(bad),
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
    let Some(mut directions) = vertices.read::<3>(Semantic::Normal) else { return Vec::new() };
    let triangles = if mesh.topology == Topology::Triangles { indices } else { &[] };
    let mended = normals::mend(&mut directions, &mesh.positions, triangles);
    let place = format_args!("{place}.attributes.NORMAL");
    warnings.add_many("zero-normal", mended, place, "a normal that is zero or NaN is replaced by the surface's own");
    if mended == directions.len() { Vec::new() } else { directions.into_iter().map(PackedNormal::new).collect() }
}

fn tangents(vertices: &Vertices<'_>, place: &str, warnings: &mut Warnings) -> Vec<PackedTangent> {
    let Some(tangents) = vertices.read::<4>(Semantic::Tangent) else { return Vec::new() };
    let is_usable = |&[x, y, z, sign]: &[f32; 4]| normals::is_direction([x, y, z]) && sign.abs() > 0.0;
    if !tangents.iter().all(is_usable) {
        let message = "some tangents are zero or NaN, or have no sign, so all are made afresh";
        warnings.add("zero-tangent", format_args!("{place}.attributes.TANGENT"), message);
        return Vec::new();
    }
    tangents.into_iter().map(PackedTangent::new).collect()
}

fn uv_sets(vertices: &Vertices<'_>, place: &str, warnings: &mut Warnings) -> Vec<UvSet<'static>> {
    let last = vertices.streams.range(Semantic::Uv(0)..=Semantic::Uv(u8::MAX)).next_back();
    let Some((&Semantic::Uv(last), _)) = last else { return Vec::new() };
    let read = |set: u8| {
        let mut pairs = vertices.read(Semantic::Uv(set)).unwrap_or_else(|| vec![[0.0; 2]; vertices.picked.len()]);
        let bad = pairs.as_flattened_mut().iter_mut().filter(|number| !number.is_finite());
        let mended = bad.map(|number| *number = 0.0).count();
        let place = format_args!("{place}.attributes.TEXCOORD_{set}");
        warnings.add_many("nan-uv", mended, place, "a coordinate that is NaN or infinite is read as 0");
        UvSet::Float(pairs.into())
    };
    (0..=last).map(read).collect()
}

fn colors(vertices: &Vertices<'_>) -> Vec<[u16; 4]> {
    let has_alpha = vertices.width(Semantic::Color) == 4;
    let colors = vertices.read::<4>(Semantic::Color).unwrap_or_default().into_iter();
    // The cast clamps, and takes NaN to 0.
    let pack = |channel: f32| (channel * 65535.0 + 0.5) as u16;
    colors.map(|[red, green, blue, alpha]| [red, green, blue, if has_alpha { alpha } else { 1.0 }].map(pack)).collect()
}

/// The pack's bounds always come from the vertices; this only tells the user that other programs may be misled.
fn check_declared_bounds(primitive: &Primitive<'_>, mesh: &Mesh<'_>, warnings: &mut Warnings) {
    let accessor = primitive.positions();
    let place = format_args!("accessors[{}]", accessor.index);
    let Some(declared) = accessor.declared_bounds else {
        return warnings.add("bounds", place, "its min and max are absent, and are worked out from the positions");
    };
    if accessor.format.is_float() && !accessor.is_compressed && primitive.draco.is_none() {
        let [min, max] = declared.map(Vec3::from);
        let slack = min.abs().max(max.abs()).max_element() * 1e-3 + 1e-5;
        if (min - slack).cmpgt(mesh.bounds.min.into()).any() || (max + slack).cmplt(mesh.bounds.max.into()).any() {
            warnings.add("bounds", place, "its min and max do not hold its positions, and are worked out afresh");
        }
    }
}
