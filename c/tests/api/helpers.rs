//! The functions that work something out must agree with `firepack`.

use std::ptr::null;

use bytemuck::{cast, cast_slice, cast_vec, zeroed_vec};
use firepack::{Affine, Clip, NodeProperty, SceneContent, Target, Transform};
use firepack_c::*;
use glam::Affine3A;

use crate::client::{Handle, call, filled, for_each_pack, get, golden};

const TIMES: [f32; 5] = [-1.0, 0.0, 0.3, 0.75, 99.0];

#[test]
fn streams_unpack_and_images_decode() {
    for_each_pack(|path, content| {
        let pack = Handle::open(path, &firepack_options { max_threads: 1, ..Default::default() });
        for (id, mesh) in content.assets.meshes.iter().enumerate() {
            let normals: Vec<f32> = mesh.normals.iter().flat_map(|normal| normal.unpack()).collect();
            assert!(normals.is_empty() || filled!(firepack_unpack_normals(pack, id), normals.len()) == normals);
            let tangents: Vec<f32> = mesh.tangents.iter().flat_map(|tangent| tangent.unpack()).collect();
            assert!(tangents.is_empty() || filled!(firepack_unpack_tangents(pack, id), tangents.len()) == tangents);
            for (set, uvs) in mesh.uv_sets.iter().enumerate() {
                assert_eq!(filled!(firepack_unpack_uvs(pack, id, set), uvs.len() * 2), uvs.to_floats().as_flattened());
            }
            for (lod, (indices, _)) in mesh.levels().enumerate() {
                assert_eq!(filled!(firepack_unpack_indices(pack, id, lod), indices.len()), indices.to_vec());
            }
        }
        for (id, image) in content.assets.images.iter().enumerate() {
            for (index, level) in image.layout.levels().enumerate() {
                let texels = image.decode_level(&level).into_flattened();
                assert!(filled!(firepack_decode_level(pack, id, index), texels.len()) == texels);
            }
        }
    });
}

/// Each node's transform, morph weights and visibility.
type Pose = Vec<(Transform, Vec<f32>, bool)>;

fn posed_in_rust(content: &SceneContent<'_>, clip: &Clip, time: f32) -> Pose {
    let mut pose: Pose = content.scene.nodes().map(|it| (it.transform, it.morph_weights.into(), it.visible)).collect();
    for binding in &clip.bindings {
        let Target::Node(node, property) = binding.target else { continue };
        let (curve, (transform, weights, visible)) =
            (&content.animations.curves[binding.curve.index()], &mut pose[node.index()]);
        match property {
            NodeProperty::Translation => curve.sample(time, &mut transform.translation),
            NodeProperty::Rotation => transform.rotation = curve.sample_rotation(time),
            NodeProperty::Scale => curve.sample(time, &mut transform.scale),
            NodeProperty::MorphWeights => curve.sample(time, weights),
            NodeProperty::MorphWeight(weight) => curve.sample(time, &mut weights[weight as usize..]),
            NodeProperty::Visible => {
                let mut value = [0.0];
                curve.sample(time, &mut value);
                *visible = value != [0.0];
            }
            other => panic!("this test does not know {other:?}"),
        }
    }
    pose
}

fn posed_in_c(pack: &Handle, clip: usize, time: f32) -> Pose {
    let firepack_info { node_count, morph_weight_count, .. } = get!(firepack_get_info(pack));
    let (mut transforms, mut visible) = (zeroed_vec(node_count), zeroed_vec(node_count));
    let mut weights = zeroed_vec(morph_weight_count);
    let pose = firepack_pose {
        transforms: transforms.as_mut_ptr(),
        transform_count: node_count,
        morph_weights: weights.as_mut_ptr(),
        morph_weight_count,
        visible: visible.as_mut_ptr(),
        visible_count: node_count,
    };
    call!(firepack_rest_pose(pack, &pose, size_of_val(&pose)));
    call!(firepack_sample_clip(pack, clip, time, &pose, size_of_val(&pose)));
    let of_node = |id: usize| {
        let node = get!(firepack_get_node(pack, id));
        (cast(transforms[id]), weights[node.first_morph_weight..][..node.morph_weight_count].into(), visible[id] == 1)
    };
    (0..node_count).map(of_node).collect()
}

#[test]
fn curves_bindings_and_clips_are_sampled() {
    for_each_pack(|path, content| {
        let (pack, curves) = (Handle::open(path, &Default::default()), &content.animations.curves);
        for (time, (id, clip)) in
            TIMES.into_iter().flat_map(|time| std::iter::repeat(time).zip(content.animations.clips.iter().enumerate()))
        {
            assert_eq!(posed_in_c(&pack, id, time), posed_in_rust(content, clip, time));
            for (index, binding) in clip.bindings.iter().enumerate() {
                let curve = &curves[binding.curve.index()];
                let mut value = vec![0.0; curve.components];
                curve.sample(time, &mut value);
                assert_eq!(filled!(firepack_sample_curve(pack, binding.curve.index(), time), value.len()), value);
                if let Target::Node(_, NodeProperty::Rotation) = binding.target {
                    value = curve.sample_rotation(time).into();
                }
                assert_eq!(filled!(firepack_sample_binding(pack, id, index, time), value.len()), value);
            }
        }
    });
}

#[test]
fn a_clock_loops_or_holds() {
    let time = |pack: &Handle, clip, clock, looping| {
        let mut time = f32::NAN;
        call!(firepack_clip_time(pack, clip, clock, looping, &mut time));
        time
    };
    // This clip lasts 2 seconds, at a speed of 1.5 and a phase of a quarter.
    let (pack, clocks) = (Handle::open(&golden("assembled.pack"), &Default::default()), [-1.0, 0.0, 1.0, 2.0]);
    assert_eq!(clocks.map(|clock| time(&pack, 1, clock, 1)), [1.0, 0.5, 2.0, 1.5]);
    assert_eq!(clocks.map(|clock| time(&pack, 1, clock, 0)), [0.0, 0.5, 2.0, 2.0]);

    for_each_pack(|path, content| {
        let pack = Handle::open(path, &Default::default());
        for (id, clip) in content.animations.clips.iter().enumerate() {
            for (clock, looping) in [(5.0, 1), (f64::MAX, 1), (f64::MIN, 0)] {
                assert!((0.0..=clip.duration).contains(&time(&pack, id, clock, looping)));
            }
        }
    });
}

#[test]
fn matrices_are_those_of_firepack() {
    for_each_pack(|path, content| {
        let (pack, scene) = (Handle::open(path, &Default::default()), &content.scene);
        let (count, far_origin) = (scene.node_count(), content.far_origin());
        let origin = far_origin.as_ref().map_or(null(), |origin| origin.as_ptr());
        let about = |scene: &firepack::Scene<'_>| {
            far_origin.map_or_else(|| scene.rest_transforms(), |at| scene.rest_transforms_about(at))
        };
        assert_eq!(
            cast_vec::<_, Affine>(filled!(firepack_rest_matrices(pack, null()), count)),
            scene.rest_transforms()
        );
        assert_eq!(cast_vec::<_, Affine>(filled!(firepack_rest_matrices(pack, origin), count)), about(scene));

        for clip in &content.animations.clips {
            let transforms: Vec<Transform> = posed_in_rust(content, clip, 0.3).into_iter().map(|node| node.0).collect();
            let mut posed = firepack::Scene::default();
            for (node, &transform) in scene.nodes().zip(&transforms) {
                posed.add_node(&node.at(transform));
            }
            let matrices = filled!(firepack_pose_matrices(pack, transforms.as_ptr().cast(), count, origin), count);
            assert_eq!(cast_slice::<_, Affine>(&matrices), about(&posed));

            for (id, skin) in content.assets.skins.iter().enumerate() {
                let joints = filled!(firepack_joint_matrices(pack, id, matrices.as_ptr(), count), skin.joints.len());
                for ((joint, node), bind) in joints.iter().zip(skin.joints.iter()).zip(skin.joint_from_mesh.iter()) {
                    let [node, bind] = [&matrices[node.index()].columns, bind].map(Affine3A::from_cols_array_2d);
                    assert_eq!(joint.columns, (node * bind).to_cols_array_2d());
                }
            }
        }
    });
}
