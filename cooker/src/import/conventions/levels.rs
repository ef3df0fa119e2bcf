//! Makes one thing of an artist's levels. Each material gets one mesh that holds all its levels, on the first level's node.

use std::collections::{HashMap, HashSet};

use firepack::{
    Aabb, Affine, Indices, Lod, Mesh, NodeId, NodeProperty, RenderObject, RenderObjectId, SceneContent, Skin, SkinId,
    Target, Topology,
};
use glam::{Affine3A, Vec3};

use super::Edits;
use super::groups::{Group, level_of};
use super::switches::{self, Surface};
use crate::cache::Key;
use crate::diagnostic::{Kind, Warnings, quoted};
use crate::import::imported::Switch;
use crate::merge;
use crate::passes::mesh::Bounds;

/// One mesh of one level.
#[derive(Debug)]
struct Piece {
    object: RenderObjectId,
    /// From its own space to that of the merged meshes.
    matrix: Affine3A,
    skin: Option<SkinId>,
}

/// A piece's level, mesh and matrix.
type Placed = (usize, Mesh<'static>, Affine);

/// What is the same for all of a model's groups.
struct Model {
    rest: Vec<Affine3A>,
    animated: HashSet<Target>,
}

/// Without `keeps_levels`, only full detail stays.
pub fn merge_all(
    content: &mut SceneContent<'static>,
    groups: &[Group],
    keeps_levels: bool,
    edits: &mut Edits,
    warnings: &mut Warnings,
) {
    let model = Model {
        rest: content.scene.rest_transforms().iter().map(Affine3A::from_cols_array_2d).collect(),
        animated: content.animations.clips.iter().flat_map(|clip| &clip.bindings).map(|it| it.target).collect(),
    };
    // The copies of one tree in a forest share their merged meshes.
    let mut known: HashMap<Key, (Vec<RenderObjectId>, Option<SkinId>)> = HashMap::new();
    for group in groups {
        let head = group.levels[0].node.index();
        let name = content.scene.node(group.levels[0].node).map_or("", |node| node.name).to_owned();
        let mut warn =
            |message: &str| warnings.add(Kind::BrokenConvention, format_args!("node {}", quoted(&name)), message);
        if group.levels.len() > Mesh::MAX_LODS + 1 {
            warn("a mesh holds eight of an artist's levels, and the rest are left out");
        }
        edits.names[head] = level_of(&name).map(|(_, base)| base).filter(|base| !base.is_empty());
        // An artist leaves on show the level that they last worked on.
        edits.visible[head] = group.levels.iter().any(|level| edits.visible[level.node.index()]);
        let levels = &group.levels[..group.levels.len().min(Mesh::MAX_LODS + 1)];
        let sources: Vec<Vec<NodeId>> = levels.iter().map(|it| model.drawn(content, it.node, &it.members)).collect();
        match model.pieces(content, &sources, group, edits) {
            _ if !keeps_levels => {}
            Err(cause) => warn(&format!("{cause}, so its coarser levels are left out and cooking makes its own")),
            Ok(pieces) => {
                let metres = model.rest[head].matrix3.determinant().abs().cbrt();
                let switches: Vec<_> = levels.iter().map(|level| level.switch).collect();
                let scale = switches.iter().any(Option::is_some).then_some(metres);
                let key = Key::of(format!("{:?}", (&pieces, &switches, scale)));
                let (objects, skin) = known.entry(key).or_insert_with(|| merge_one(content, pieces, &switches, metres));
                let assets = &content.assets;
                let is_triangles = |id: &RenderObjectId| {
                    assets.meshes[assets.render_objects[id.index()].mesh.index()].topology == Topology::Triangles
                };
                sources[0].iter().for_each(|id| edits.shown[id.index()].retain(|object| !is_triangles(object)));
                edits.shown[head].extend_from_slice(objects);
                edits.skins[head] = *skin;
            }
        }
        for id in group.levels[1..].iter().flat_map(|level| &level.members) {
            (edits.shown[id.index()], edits.may_go[id.index()]) = (Vec::new(), true);
        }
    }
}

impl Model {
    /// The members that are always shown with `head`. Artists hide the coarser levels themselves while they work.
    fn drawn(&self, content: &SceneContent<'_>, head: NodeId, members: &[NodeId]) -> Vec<NodeId> {
        let mut drawn = vec![head];
        for (&id, node) in members.iter().filter_map(|id| Some((id, content.scene.node(*id)?))) {
            let is_shown = node.visible && !self.animated.contains(&Target::Node(id, NodeProperty::Visible));
            if id != head && is_shown && node.parent.is_some_and(|parent| drawn.binary_search(&parent).is_ok()) {
                drawn.push(id);
            }
        }
        drawn
    }

    /// The triangle meshes of each level. The error says why they cannot be one thing.
    fn pieces(
        &self,
        content: &SceneContent<'_>,
        sources: &[Vec<NodeId>],
        group: &Group,
        edits: &Edits,
    ) -> Result<Vec<Vec<Piece>>, &'static str> {
        let (assets, head) = (&content.assets, group.levels[0].node);
        let mesh_of = |object: RenderObjectId| &assets.meshes[assets.render_objects[object.index()].mesh.index()];
        let mut levels: Vec<Vec<Piece>> = Vec::new();
        for (level, nodes) in sources.iter().enumerate() {
            let mut pieces = Vec::new();
            for (&id, &object) in nodes.iter().flat_map(|id| edits.shown[id.index()].iter().map(move |it| (id, it))) {
                let (mesh, skin) = (mesh_of(object), edits.skins[id.index()]);
                let skin = skin.filter(|_| !mesh.influences.is_empty());
                if level == 0
                    && id != head
                    && (!mesh.morphs.targets.is_empty() || (skin.is_none() && self.moves_below(content, id, head)))
                {
                    return Err("its parts move or morph by themselves");
                }
                // Rounding must not tell the copies of one thing apart.
                let matrix = self.rest[head.index()].inverse() * self.rest[id.index()];
                let matrix = if matrix.abs_diff_eq(Affine3A::IDENTITY, 1e-4) { Affine3A::IDENTITY } else { matrix };
                pieces.extend((mesh.topology == Topology::Triangles).then_some(Piece { object, matrix, skin }));
            }
            levels.push(pieces);
        }
        let first_skin = levels[0].first().ok_or("its first level has no triangles")?.skin;
        for piece in levels.iter_mut().flatten() {
            piece.matrix = match (first_skin, piece.skin) {
                (None, None) => piece.matrix,
                (Some(first), Some(own)) => between_skins(&assets.skins[own.index()], &assets.skins[first.index()]),
                _ => return Err("some of its meshes are skinned and some are not"),
            };
        }
        let bounds_of = |pieces: &[Piece]| {
            let each = pieces.iter().map(|it| mesh_of(it.object).bounds.transformed(&it.matrix.to_cols_array_2d()));
            each.fold(Aabb::EMPTY, |all, one| all.union(&one))
        };
        let full = bounds_of(&levels[0]);
        for (pieces, nodes) in levels.iter_mut().zip(sources).skip(1).filter(|_| first_skin.is_none()) {
            // Artists lay the levels side by side to compare them, each about an origin of its own.
            let shift = (self.rest[head.index()].inverse() * self.rest[nodes[0].index()]).translation;
            let apart = |shift: Vec3| (Vec3::from(bounds_of(pieces).center()) - shift).distance(full.center().into());
            if apart(shift.into()) * 4.0 < apart(Vec3::ZERO) {
                pieces.iter_mut().for_each(|piece| piece.matrix.translation -= shift);
            }
        }
        let is_sound = |pieces: &Vec<Piece>| {
            let bounds = bounds_of(pieces);
            pieces.iter().all(|it| it.matrix.matrix3.determinant().is_normal() && it.matrix.is_finite())
                && Vec3::from(bounds.min).is_finite()
                && Vec3::from(bounds.max).is_finite()
        };
        if levels.iter().all(is_sound) { Ok(levels) } else { Err("one of its levels is scaled to nothing") }
    }

    fn moves_below(&self, content: &SceneContent<'_>, id: NodeId, head: NodeId) -> bool {
        let lineage =
            std::iter::successors(Some(id), |&id| content.scene.node(id)?.parent).take_while(|&it| it != head);
        let parts = [NodeProperty::Translation, NodeProperty::Rotation, NodeProperty::Scale];
        lineage.flat_map(|id| parts.map(|part| Target::Node(id, part))).any(|target| self.animated.contains(&target))
    }
}

/// From the space of the meshes of one skin to that of another's, by a joint that they share.
fn between_skins(from: &Skin<'_>, to: &Skin<'_>) -> Affine3A {
    let bind = |skin: &Skin<'_>, at: usize| Affine3A::from_cols_array_2d(&skin.joint_from_mesh[at]);
    let shared =
        from.joints.iter().enumerate().find_map(|(at, id)| Some((at, to.joints.iter().position(|it| it == id)?)));
    shared.filter(|_| from != to).map_or(Affine3A::IDENTITY, |(own, other)| bind(to, other).inverse() * bind(from, own))
}

/// A copy of the piece's mesh whose influences name the joints of `merged`, which gains those that it lacks.
fn rebound(mesh: &Mesh<'static>, own: &Skin<'_>, matrix: Affine3A, merged: &mut Skin<'static>) -> Mesh<'static> {
    let new_joint = |(&node, bind): (&NodeId, &Affine)| {
        let bind = Affine3A::from_cols_array_2d(bind) * matrix.inverse();
        let tolerance = 1e-4 * bind.to_cols_array().into_iter().fold(0.0, |most, it| it.abs().max(most));
        let is_same = |(&id, known): (&NodeId, &Affine)| {
            id == node && bind.abs_diff_eq(Affine3A::from_cols_array_2d(known), tolerance)
        };
        merged.joints.iter().zip(merged.joint_from_mesh.iter()).position(is_same).unwrap_or_else(|| {
            merged.joints.to_mut().push(node);
            merged.joint_from_mesh.to_mut().push(bind.to_cols_array_2d());
            merged.joints.len() - 1
        }) as u16
    };
    let new_joints: Vec<u16> = own.joints.iter().zip(own.joint_from_mesh.iter()).map(new_joint).collect();
    let mut mesh = mesh.clone();
    for set in mesh.influences.to_mut() {
        set.joints =
            [0, 1, 2, 3].map(|at| if set.weights[at] > 0 { new_joints[usize::from(set.joints[at])] } else { 0 });
    }
    mesh
}

/// Returns the new render objects and their skin.
fn merge_one(
    content: &mut SceneContent<'static>,
    levels: Vec<Vec<Piece>>,
    switches: &[Option<Switch>],
    metres: f32,
) -> (Vec<RenderObjectId>, Option<SkinId>) {
    let assets = &mut content.assets;
    let mut skin = levels[0][0].skin.map(|id| assets.skins[id.index()].clone());
    // Each is the first render object that has its materials, and then its pieces.
    let mut parts: Vec<(RenderObject, Vec<Placed>)> = Vec::new();
    let mut surfaces: Vec<_> = switches.iter().map(|&switch| (Surface::default(), switch)).collect();
    for (level, piece) in levels.iter().enumerate().flat_map(|(level, pieces)| pieces.iter().map(move |it| (level, it)))
    {
        let object = &assets.render_objects[piece.object.index()];
        let (mesh, surface) = (&assets.meshes[object.mesh.index()], &mut surfaces[level].0);
        surface.indices.extend(mesh.indices.to_vec().into_iter().map(|index| index + surface.positions.len() as u32));
        surface.positions.extend(mesh.positions.iter().map(|&at| piece.matrix.transform_point3(at.into()).to_array()));
        let mesh = match (&mut skin, piece.skin) {
            (Some(merged), Some(own)) => rebound(mesh, &assets.skins[own.index()], piece.matrix, merged),
            _ => mesh.clone(),
        };
        let is_alike = |(it, _): &(RenderObject, _)| (it.material, &it.variants) == (object.material, &object.variants);
        let part = parts.iter().position(is_alike).unwrap_or(parts.len());
        parts.extend((part == parts.len()).then(|| (object.clone(), Vec::new())));
        parts[part].1.push((level, mesh, piece.matrix.to_cols_array_2d()));
    }

    let errors = switches::errors(&surfaces, metres);
    let mut meshes: Vec<Mesh<'static>> =
        parts.iter().map(|(object, pieces)| with_levels(&object.name, pieces, &errors)).collect();
    // A player chooses each mesh's level by its bounds, and all of one thing must switch at once.
    for (to, from) in (0..meshes.len()).map(|it| (0, it)).chain((0..meshes.len()).map(|it| (it, 0))) {
        let bounds = Bounds::of(&meshes[from]);
        bounds.widen(&mut meshes[to]);
    }
    let objects = parts.into_iter().zip(meshes).map(|((mut object, _), mesh)| {
        object.mesh = assets.add_mesh(mesh);
        assets.add_render_object(object)
    });
    let objects = objects.collect();
    let first = levels[0][0].skin;
    (
        objects,
        skin.map(|skin| first.filter(|id| assets.skins[id.index()] == skin).unwrap_or_else(|| assets.add_skin(skin))),
    )
}

fn with_levels(name: &str, pieces: &[Placed], errors: &[f32]) -> Mesh<'static> {
    let mut mesh = merge::meshes(name, &pieces.iter().map(|(_, mesh, matrix)| (mesh, *matrix)).collect::<Vec<_>>());
    let (all, vertex_count) = (mesh.indices.to_vec(), mesh.vertex_count());
    let mut left = &all[..];
    let mut take = |level: usize| {
        let count: usize = pieces.iter().filter(|piece| piece.0 == level).map(|piece| piece.1.indices.len()).sum();
        // A level that lacks this material draws one triangle with no area, since no list may be empty.
        let own = left.split_off(..count).filter(|own| !own.is_empty()).unwrap_or(&[0; 3]);
        Indices::compact(own.to_vec(), vertex_count)
    };
    mesh.indices = take(0);
    mesh.lods = (1..).zip(errors).map(|(level, &error)| Lod::new(take(level), error)).collect();
    mesh
}
