//! Meshes. A glTF mesh is the list of render objects that a node shows, and each of those is a primitive.

use std::collections::{BTreeMap, HashMap};

use bytemuck::cast_slice;
use firepack::{
    Aabb, Assets, Indices, Influences, Mesh, MeshId, MorphAttribute, RenderObject, RenderObjectId, Topology,
};
use gltf::json::accessor::{ComponentType, IndexComponentType, Type, sparse};
use gltf::json::buffer::Target;
use gltf::json::extensions::mesh::{KhrMaterialsVariants, Mapping};
use gltf::json::mesh::{Mode, Semantic};
use gltf::json::validation::Checked::Valid;
use gltf::json::{self, Accessor, Index};
use serde_json::Value;

use super::builder::{self, Builder, Component, Place, name};
use crate::diagnostic::Result;
use crate::schema::{AttributeMap, MeshWithTargets, PrimitiveWithTargets};

/// The accessors of one of the pack's meshes, which all the primitives that draw it share.
struct Geometry {
    attributes: AttributeMap,
    /// A primitive has these only where a skin deforms it.
    joints_and_weights: AttributeMap,
    indices: Index<Accessor>,
    targets: Vec<AttributeMap>,
}

pub struct Meshes<'w, 'a> {
    assets: &'w Assets<'a>,
    geometries: HashMap<MeshId, Geometry>,
    /// The key is the render objects, and whether they are skinned.
    written: HashMap<(Vec<RenderObjectId>, bool), Index<json::Mesh>>,
}

impl<'w, 'a> Meshes<'w, 'a> {
    pub fn new(assets: &'w Assets<'a>) -> Self {
        Self { assets, geometries: HashMap::new(), written: HashMap::new() }
    }

    pub fn mesh_of(&self, object: RenderObjectId) -> &'w Mesh<'a> {
        &self.assets.meshes[self.assets.render_objects[object.index()].mesh.index()]
    }

    /// All primitives of a glTF mesh have the same number of morph targets, which is the most that any of them has here.
    pub fn target_count(&self, objects: &[RenderObjectId]) -> usize {
        objects.iter().map(|&object| self.mesh_of(object).morphs.targets.len()).max().unwrap_or(0)
    }

    /// Returns the glTF mesh of one or more render objects, and writes it when it is first asked for.
    pub fn get(
        &mut self,
        objects: Vec<RenderObjectId>,
        is_skinned: bool,
        builder: &mut Builder,
    ) -> Result<Index<json::Mesh>> {
        let key = (objects, is_skinned);
        if let Some(&known) = self.written.get(&key) {
            return Ok(known);
        }
        let (objects, all) = (&key.0, &self.assets.render_objects);
        let (first, target_count) = (&all[objects[0].index()], self.target_count(objects));
        let place = Place("render object", objects[0].index(), &first.name);
        if objects
            .iter()
            .any(|other| (&all[other.index()].name, &all[other.index()].extras) != (&first.name, &first.extras))
        {
            builder
                .note(place, "glTF has one name and extras for all that a node shows, so the others take this one's");
        }
        let named =
            objects.iter().map(|&object| self.mesh_of(object)).find(|mesh| mesh.morphs.targets.len() == target_count);
        let extras = builder.extras(&with_target_names(&first.extras, named), place);
        let mesh_name = name(&first.name).or_else(|| name(&self.mesh_of(objects[0]).name));
        let primitives = objects.iter().map(|id| self.primitive(&all[id.index()], is_skinned, target_count, builder));
        let primitives = primitives.collect::<Result<_>>()?;
        builder.meshes.push(MeshWithTargets { name: mesh_name, extras, primitives });
        Ok(*self.written.entry(key).or_insert(Index::new(builder.meshes.len() as u32 - 1)))
    }

    /// Writes each render object that no node shows as a mesh of its own.
    pub fn write_unshown(mut self, builder: &mut Builder) -> Result<()> {
        let mut is_shown = vec![false; self.assets.render_objects.len()];
        self.written.keys().flat_map(|(objects, _)| objects).for_each(|object| is_shown[object.index()] = true);
        let mut unshown = (0..is_shown.len()).filter(|&index| !is_shown[index]);
        unshown.try_for_each(|index| self.get(vec![RenderObjectId::new(index)], false, builder).map(drop))
    }

    fn primitive(
        &mut self,
        object: &RenderObject,
        is_skinned: bool,
        target_count: usize,
        builder: &mut Builder,
    ) -> Result<PrimitiveWithTargets> {
        let mesh = &self.assets.meshes[object.mesh.index()];
        let geometry = self.geometries.entry(object.mesh).or_insert_with(|| write_geometry(mesh, builder));
        builder.check_size(0)?;
        if geometry.targets.len() < target_count {
            geometry.targets.resize(target_count, write_target(Deltas::new(), mesh.vertex_count(), builder));
        }
        let mut attributes = geometry.attributes.clone();
        if is_skinned {
            attributes.extend(geometry.joints_and_weights.clone());
        }
        let mode = match mesh.topology {
            Topology::Triangles => Mode::Triangles,
            Topology::Lines => Mode::Lines,
            Topology::Points => Mode::Points,
        };
        let primitive = json::mesh::Primitive {
            attributes,
            indices: Some(geometry.indices),
            material: Some(Index::new(object.material.0)),
            mode: Valid(mode),
            targets: None,
            extensions: variant_mappings(object),
            extras: None,
        };
        Ok(PrimitiveWithTargets { primitive, targets: geometry.targets[..target_count].to_vec() })
    }
}

/// By convention the names of morph targets are in the mesh's extras. They are added to the text as it stands, since parsing
/// and writing it would round the game's large numbers.
fn with_target_names(extras: &str, mesh: Option<&Mesh<'_>>) -> String {
    let names: Vec<&str> = mesh.into_iter().flat_map(|mesh| &mesh.morphs.targets).map(|target| &*target.name).collect();
    if names.iter().all(|name| name.is_empty()) {
        return extras.to_owned();
    }
    let member = format!("\"targetNames\":{}", Value::from(names));
    let object = if extras.is_empty() { "{}" } else { extras.trim() };
    match serde_json::from_str::<serde_json::Map<String, Value>>(object) {
        Ok(members) if members.is_empty() => format!("{{{member}}}"),
        Ok(members) if !members.contains_key("targetNames") => format!("{{{member},{}", &object[1..]),
        _ => extras.to_owned(),
    }
}

fn variant_mappings(object: &RenderObject) -> Option<json::extensions::mesh::Primitive> {
    // The pairs are reversed because the first one for a variant counts, and collecting keeps the last.
    let by_variant: BTreeMap<_, _> = object.variants.iter().rev().copied().collect();
    let mappings: Vec<_> = by_variant
        .into_iter()
        .map(|(variant, material)| Mapping { material: material.0, variants: vec![variant.0] })
        .collect();
    let khr_materials_variants = Some((!mappings.is_empty()).then_some(KhrMaterialsVariants { mappings })?);
    Some(json::extensions::mesh::Primitive { khr_materials_variants, ..Default::default() })
}

/// Joints are the one attribute whose integers are not normalized.
fn attribute<T: Component>(
    semantic: Semantic,
    components: &[T],
    shape: Type,
    into: &mut AttributeMap,
    builder: &mut Builder,
) {
    if !components.is_empty() {
        let mut accessor = builder.dense(components, shape, Some(Target::ArrayBuffer));
        accessor.normalized = T::TYPE != ComponentType::F32 && !matches!(semantic, Semantic::Joints(_));
        into.insert(Valid(semantic), builder.root.push(accessor));
    }
}

fn set_bounds(accessor: &mut Accessor, bounds: Aabb) {
    (accessor.min, accessor.max) = (Some(bounds.min.into()), Some(bounds.max.into()));
}

fn write_geometry(mesh: &Mesh<'_>, builder: &mut Builder) -> Geometry {
    // A pack's bounds may be loose, and glTF's must be exact.
    let mut positions = builder.dense(mesh.positions.as_flattened(), Type::Vec3, Some(Target::ArrayBuffer));
    set_bounds(&mut positions, Aabb::around(mesh.positions.iter().copied()));
    let mut attributes = AttributeMap::from([(Valid(Semantic::Positions), builder.root.push(positions))]);
    let normals: Vec<f32> = mesh.normals.iter().flat_map(|normal| normal.unpack()).collect();
    attribute(Semantic::Normals, &normals, Type::Vec3, &mut attributes, builder);
    let tangents: Vec<f32> = mesh.tangents.iter().flat_map(|tangent| tangent.unpack()).collect();
    attribute(Semantic::Tangents, &tangents, Type::Vec4, &mut attributes, builder);
    attribute(Semantic::Colors(0), mesh.colors.as_flattened(), Type::Vec4, &mut attributes, builder);
    for (set, uvs) in (0..).zip(&mesh.uv_sets) {
        attribute(Semantic::TexCoords(set), uvs.to_floats().as_flattened(), Type::Vec2, &mut attributes, builder);
    }

    let (mut joints_and_weights, set_count) = (AttributeMap::new(), mesh.influence_sets());
    let mut influences = mesh.influences.to_vec();
    influences.chunks_mut(set_count.max(1)).for_each(merge_repeated_joints);
    for set in 0..set_count {
        let (joints, weights): (Vec<_>, Vec<_>) =
            influences[set..].iter().step_by(set_count).map(|four| (four.joints, four.weights)).unzip();
        attribute(Semantic::Joints(set as u32), joints.as_flattened(), Type::Vec4, &mut joints_and_weights, builder);
        attribute(Semantic::Weights(set as u32), weights.as_flattened(), Type::Vec4, &mut joints_and_weights, builder);
    }

    let indices = match &mesh.indices {
        Indices::U16(values) => builder.dense(values, Type::Scalar, Some(Target::ElementArrayBuffer)),
        Indices::U32(values) => builder.dense(values, Type::Scalar, Some(Target::ElementArrayBuffer)),
    };
    let indices = builder.root.push(indices);
    let targets = deltas_by_target(mesh).into_iter().map(|deltas| write_target(deltas, mesh.vertex_count(), builder));
    Geometry { attributes, joints_and_weights, indices, targets: targets.collect() }
}

/// glTF lets one vertex name a joint only once, and wants joint 0 wherever the weight is 0.
fn merge_repeated_joints(sets: &mut [Influences]) {
    for place in (0..sets.len() * 4).rev() {
        let (joint, weight) = (sets[place / 4].joints[place % 4], sets[place / 4].weights[place % 4]);
        let earlier = (0..place).find(|at| sets[at / 4].joints[at % 4] == joint && sets[at / 4].weights[at % 4] > 0);
        if let Some(at) = earlier {
            sets[at / 4].weights[at % 4] += weight;
        }
        if earlier.is_some() || weight == 0 {
            (sets[place / 4].joints[place % 4], sets[place / 4].weights[place % 4]) = (0, 0);
        }
    }
}

/// For each attribute that one morph target moves, the vertices in rising order, and how far each one moves.
type Deltas = BTreeMap<Semantic, (Vec<u32>, Vec<[f32; 4]>)>;

fn deltas_by_target(mesh: &Mesh<'_>) -> Vec<Deltas> {
    let mut targets = vec![Deltas::new(); mesh.morphs.targets.len()];
    for vertex in 0..mesh.vertex_count() as u32 {
        for delta in mesh.morphs.of_vertex(vertex as usize) {
            let (semantic, components) = match delta.attribute() {
                Some(MorphAttribute::Position) => (Semantic::Positions, 0..3),
                Some(MorphAttribute::Normal) => (Semantic::Normals, 0..3),
                Some(MorphAttribute::Tangent) => (Semantic::Tangents, 0..3),
                Some(MorphAttribute::Color) => (Semantic::Colors(0), 0..3),
                Some(MorphAttribute::Alpha) => (Semantic::Colors(0), 3..4),
                Some(MorphAttribute::Uv(set)) => (Semantic::TexCoords(set.into()), 0..2),
                _ => continue,
            };
            let (vertices, offsets) = targets[delta.target()].entry(semantic).or_default();
            if vertices.last() != Some(&vertex) {
                vertices.push(vertex);
                offsets.push([0.0; 4]);
            }
            offsets[vertices.len() - 1][components.clone()].copy_from_slice(&delta.offset[..components.len()]);
        }
    }
    targets
}

/// Every attribute is a sparse accessor. A target always has positions, since some readers take it for granted.
fn write_target(mut deltas: Deltas, vertex_count: usize, builder: &mut Builder) -> AttributeMap {
    deltas.entry(Semantic::Positions).or_insert_with(|| (vec![0], vec![[0.0; 4]]));
    let write = |(semantic, (vertices, offsets)): (Semantic, (Vec<u32>, Vec<[f32; 4]>))| {
        let shape = match semantic {
            Semantic::Colors(_) => Type::Vec4,
            Semantic::TexCoords(_) => Type::Vec2,
            _ => Type::Vec3,
        };
        let components: Vec<f32> = offsets.iter().flat_map(|offset| &offset[..shape.multiplicity()]).copied().collect();
        let [indices, values] =
            [cast_slice(&vertices), cast_slice(&components)].map(|bytes| builder.add_view(bytes, None));
        let (byte_offset, component_type) = (0_u64.into(), Valid(IndexComponentType(ComponentType::U32)));
        let mut accessor = builder::accessor::<f32>(vertex_count, shape);
        accessor.sparse = Some(sparse::Sparse {
            count: vertices.len().into(),
            indices: sparse::Indices {
                buffer_view: indices,
                byte_offset,
                component_type,
                extensions: None,
                extras: None,
            },
            values: sparse::Values { buffer_view: values, byte_offset, extensions: None, extras: None },
            extensions: None,
            extras: None,
        });
        if semantic == Semantic::Positions {
            let unmoved = (vertices.len() < vertex_count).then_some([0.0; 3]);
            set_bounds(&mut accessor, Aabb::around(components.as_chunks().0.iter().copied().chain(unmoved)));
        }
        (Valid(semantic), builder.root.push(accessor))
    };
    deltas.into_iter().map(write).collect()
}
