//! Vertices, skins and morph targets.

use bevy::mesh::morph::MeshMorphWeights;
use bevy::mesh::skinning::SkinnedMesh;
use bevy::mesh::{PrimitiveTopology, VertexAttributeValues as Values};
use bevy::prelude::*;
use firepack::{
    Influences, Material, MorphAttribute, MorphDelta, MorphTarget, Morphs, Node, NodeId, SceneContent, Skin,
};

use crate::game::Game;
use crate::samples::{add_object, add_shown, square};

/// Target `n` lifts the square's last corner by `n + 1`.
pub fn morphing(target_count: u32) -> firepack::Mesh<'static> {
    let mut mesh = square();
    let targets = (0..target_count).map(|target| MorphTarget::new(format!("lift {target}"))).collect();
    let lift = |target| MorphDelta::new(target, MorphAttribute::Position, [0.0, target as f32 + 1.0, 0.0]);
    mesh.morphs = Morphs::new(targets, [vec![], vec![], vec![], (0..target_count).map(lift).collect()]);
    mesh
}

#[test]
fn a_mesh_is_at_full_detail_with_its_colours() {
    let (mut content, mut game, mut mesh) = (SceneContent::default(), Game::new(), square());
    mesh.colors = vec![[65535, 0, 13107, 65535]; 4].into();
    mesh.lods.push(firepack::Lod::new(firepack::Indices::compact(vec![0, 1, 2], 4), 1.0));
    add_shown(&mut content, "square", mesh, Material::new(""));
    game.show("square.pack", &content);
    assert!(game.mesh("square").indices().unwrap().iter().eq([0, 1, 2, 0, 2, 3]));
    let colours = game.mesh("square").attribute(Mesh::ATTRIBUTE_COLOR);
    assert_eq!(colours, Some(&Values::Float32x4(vec![[1.0, 0.0, 0.2, 1.0]; 4])));
}

#[test]
fn without_normals_triangles_are_flat_and_lines_and_points_are_unlit() {
    let (mut content, mut game) = (SceneContent::default(), Game::new());
    for &topology in firepack::Topology::ALL {
        let mut mesh = morphing(1);
        (mesh.topology, mesh.normals) = (topology, default());
        add_shown(&mut content, topology.name(), mesh, Material::new(""));
    }
    game.show("bare.pack", &content);
    let flat = game.mesh("triangles");
    assert_eq!(flat.attribute(Mesh::ATTRIBUTE_NORMAL), Some(&Values::Float32x3(vec![[0.0, 0.0, 1.0]; 6])));
    assert!(flat.morph_targets().unwrap().iter().map(|it| it.position.y).eq([0.0, 0.0, 0.0, 0.0, 0.0, 1.0]));
    let found =
        ["triangles", "lines", "points"].map(|name| (game.mesh(name).primitive_topology(), game.material(name).unlit));
    use PrimitiveTopology::*;
    assert_eq!(found, [(TriangleList, false), (LineList, true), (PointList, true)]);
}

#[test]
fn a_skin_keeps_the_four_heaviest_joints_and_a_node_without_one_gets_none() {
    let (mut content, mut game, mut mesh) = (SceneContent::default(), Game::new(), square());
    let light = Influences { joints: [0, 1, 2, 3], weights: [5535, 10000, 10000, 10000] };
    mesh.influences = [light, Influences { joints: [4, 0, 0, 0], weights: [30000, 0, 0, 0] }].repeat(4).into();
    let shown = add_object(&mut content, "body", mesh, Material::new(""));
    let bind = firepack::Transform::from_translation([0.0, -1.0, 0.0]).to_affine();
    let mut node = Node::named("bent").showing(&shown);
    node.skin = Some(content.assets.add_skin(Skin::new("rig", (2..7).map(NodeId).collect::<Vec<_>>(), vec![bind; 5])));
    content.scene.add_node(&node);
    content.scene.add_node(&Node::named("statue").showing(&shown));
    let joints = ["a", "b", "c", "d", "e"];
    joints.iter().for_each(|name| _ = content.scene.add_node(&Node::named(name)));
    let root = game.show("skin.pack", &content);

    let [bent, statue] = ["bent", "statue"].map(|name| game.app.world().entity(game.get::<Children>(name)[0]));
    let (skin, mesh) = (bent.get::<SkinnedMesh>().unwrap(), game.asset(&bent.get::<Mesh3d>().unwrap().0));
    assert_eq!(skin.joints, joints.map(|name| game.named(name)));
    assert_eq!(game.asset(&skin.inverse_bindposes)[4], Mat4::from_translation(Vec3::NEG_Y));
    assert_eq!(game.asset(&game.asset(&root).named_skins["rig"]).inverse_bind_matrices, skin.inverse_bindposes);
    assert_eq!(mesh.attribute(Mesh::ATTRIBUTE_JOINT_INDEX), Some(&Values::Uint16x4(vec![[4, 1, 2, 3]; 4])));
    let Some(Values::Float32x4(weights)) = mesh.attribute(Mesh::ATTRIBUTE_JOINT_WEIGHT) else { panic!("no weights") };
    assert!(Vec4::from(weights[0]).abs_diff_eq(Vec4::new(3.0, 1.0, 1.0, 1.0) / 6.0, 1e-4));
    assert!(!statue.contains::<SkinnedMesh>());
    assert!(!game.asset(&statue.get::<Mesh3d>().unwrap().0).contains_attribute(Mesh::ATTRIBUTE_JOINT_INDEX));
}

#[test]
fn the_meshes_of_a_node_have_a_target_for_each_of_its_weights() {
    let (mut content, mut game) = (SceneContent::default(), Game::new());
    let shown = [("face", 2), ("teeth", 1)]
        .map(|(name, count)| add_object(&mut content, name, morphing(count), Material::new(""))[0]);
    let mut head = Node::named("head").showing(&shown);
    head.morph_weights = &[0.5];
    content.scene.add_node(&head);
    game.show("head.pack", &content);

    assert_eq!(game.get::<MorphWeights>("head").weights(), [0.5, 0.0]);
    assert!(matches!(game.get("teeth"), &MeshMorphWeights::Reference(node) if node == game.named("head")));
    let lifts = |name| game.mesh(name).morph_targets().unwrap().iter().map(|it| it.position.y).collect::<Vec<_>>();
    assert_eq!(lifts("face"), [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 2.0]);
    assert_eq!(lifts("teeth"), [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0]);
    assert_eq!(game.mesh("face").morph_target_names().unwrap(), ["lift 0", "lift 1"]);
}
