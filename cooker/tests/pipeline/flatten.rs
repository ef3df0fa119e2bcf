//! `--flatten`.

use firepack::{SceneContent, Target};
use glam::{Affine3A, Vec3};
use serde_json::json;

use crate::studio::Studio;

/// For each triangle that is drawn: its middle, the way that its front faces, and its first frame, all in the world.
fn drawn(content: &SceneContent<'_>) -> Vec<[Vec3; 5]> {
    let mut triangles = Vec::new();
    for (node, matrix) in content.scene.nodes().zip(content.scene.rest_transforms()) {
        let matrix = Affine3A::from_cols_array_2d(&matrix);
        let for_normals = matrix.matrix3.inverse().transpose();
        for object in node.render_objects {
            let mesh = &content.assets.meshes[content.assets.render_objects[object.index()].mesh.index()];
            for triangle in mesh.indices.to_vec().as_chunks::<3>().0 {
                let [a, b, c] = triangle.map(|vertex| matrix.transform_point3(mesh.positions[vertex as usize].into()));
                let normal = Vec3::from(mesh.normals[triangle[0] as usize].unpack());
                let [x, y, z, w] = mesh.tangents[triangle[0] as usize].unpack();
                let [tangent, bitangent] = [Vec3::new(x, y, z), normal.cross(Vec3::new(x, y, z)) * w]
                    .map(|axis| matrix.transform_vector3(axis));
                let front = (b - a).cross(c - a).normalize() * matrix.matrix3.determinant().signum();
                triangles.push([
                    (a + b + c) / 3.0,
                    front,
                    (for_normals * normal).normalize(),
                    tangent.normalize(),
                    bitangent.normalize(),
                ]);
            }
        }
    }
    triangles
}

#[test]
fn static_nodes_merge_and_draw_the_same_while_the_others_stay() {
    let studio = Studio::new();
    studio.edited_model("a", 1, |document| {
        document["nodes"] = json!([
            { "name": "group", "children": [1, 2], "rotation": [0.6, 0.0, 0.0, 0.8], "translation": [0, 5, 0] },
            { "name": "mirrored", "mesh": 0, "scale": [-2, 1, 3] },
            { "name": "plain", "mesh": 0, "translation": [4, 0, 0] },
            { "name": "lift", "children": [4] },
            { "name": "rider", "mesh": 0 },
            { "name": "spawn point", "translation": [1, 2, 3] },
        ]);
        document["scenes"][0]["nodes"] = json!([0, 3, 5]);
        let accessors = document["accessors"].as_array_mut().unwrap();
        accessors.push(
            json!({ "bufferView": 2, "componentType": 5126, "type": "SCALAR", "count": 2, "min": [0], "max": [1] }),
        );
        accessors.push(json!({ "bufferView": 0, "componentType": 5126, "type": "VEC3", "count": 2 }));
        document["animations"] = json!([{
            "samplers": [{ "input": 4, "output": 5 }],
            "channels": [{ "sampler": 0, "target": { "node": 3, "path": "translation" } }],
        }]);
    });
    studio.run("a.gltf -o tree.pack").exits(0);
    studio.run("a.gltf -o flat.pack --flatten").exits(0);

    let [before, after] = ["tree.pack", "flat.pack"].map(|pack| studio.with_pack(pack, drawn));
    assert_eq!((before.len(), after.len()), (1536, 1536));
    for wanted in before {
        let found = after.iter().find(|found| found[0].abs_diff_eq(wanted[0], 1e-4)).unwrap();
        assert!(found.iter().zip(wanted).all(|(a, b)| a.abs_diff_eq(b, 2e-3)), "{found:?} for {wanted:?}");
    }
    studio.with_pack("flat.pack", |content| {
        let mut names: Vec<&str> = content.scene.nodes().map(|node| node.name).collect();
        names.sort_unstable();
        assert_eq!(names, ["lift", "paint", "rider", "spawn point"]);
        assert_eq!(content.assets.meshes.iter().map(|mesh| mesh.triangle_count()).collect::<Vec<_>>(), [512, 1024]);
        let target = content.animations.clips[0].bindings[0].target;
        assert!(matches!(target, Target::Node(node, _) if Some(node) == content.scene.find("lift")));
    });
}
