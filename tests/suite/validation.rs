//! Each rule of validation, broken once.

use end_to_end::everything::everything;
use firepack::*;

type Damage = fn(&mut SceneContent<'static>);

#[track_caller]
fn assert_each_is_refused(cases: &[(Damage, &str)]) {
    assert_eq!(everything().check(), Ok(()));
    for (damage, words) in cases {
        let mut content = everything();
        damage(&mut content);
        let message = content.validate().expect_err(words).to_string();
        assert!(message.contains(words), "wanted {words:?} in {message:?}");
    }
}

#[test]
fn images_and_materials() {
    assert_each_is_refused(&[
        (|c| c.assets.images[0].layout.width = 0, "image 0 \"rgba8\": 0 x 3"),
        (|c| c.assets.images[0].layout.mip_count = 4, "cannot have 4 levels"),
        (|c| _ = c.assets.images[2].texels.to_mut().pop(), "bytes of texels"),
        (|c| c.assets.images[6].layout.width = 1, "a cube's faces"),
        (|c| c.assets.textures[0].image = ImageId(7), "refers to image 7"),
        (|c| c.assets.textures[0].image = ImageId(6), "shape \"flat\""),
        (|c| c.assets.environments[0].sky = Some(ImageId(0)), "shape \"cube\""),
        (|c| _ = c.assets.materials[1].set(Parameter::Ior, &[f32::NAN]), "its ior is [NaN]"),
        (|c| c.assets.textures.truncate(5), "refers to texture 5"),
        (
            |c| c.assets.materials[0].textures_mut().for_each(|(slot, used)| used.uv_set = slot as u8),
            "20 different UV sets",
        ),
        (|c| c.assets.variants.clear(), "refers to variant 0"),
    ]);
}

#[test]
fn meshes() {
    assert_each_is_refused(&[
        (|c| c.assets.meshes[1].indices = Indices::U32(vec![0, 1, 4].into()), "index 4 is outside its 4 vertices"),
        (|c| c.assets.meshes[1].indices = Indices::U16(vec![0, 1].into()), "2 indices do not make"),
        (|c| c.assets.meshes[1].positions.to_mut()[2][0] = f32::NAN, "vertex 2 is at [NaN"),
        (|c| c.assets.meshes[1].positions.to_mut()[2][0] = 5.0, "outside the mesh's bounds"),
        (|c| _ = c.assets.meshes[0].normals.to_mut().pop(), "3 normals for 4 vertices"),
        (|c| c.assets.meshes[0].uv_sets[1] = UvSet::Float(vec![[f32::INFINITY; 2]; 4].into()), "UV set 1 holds"),
        (|c| c.assets.meshes[0].influences.to_mut()[3].joints[2] = 2, "vertex 1 names joint 2"),
        (|c| c.assets.meshes[0].influences.to_mut()[0].weights[0] = 1, "add up to 25536"),
        (|c| c.assets.meshes[0].morphs.starts.to_mut()[1] = 9, "not divided among its vertices"),
        (|c| c.assets.meshes[0].morphs.deltas.to_mut().swap(1, 2), "deltas of vertex 2 are repeated or out of order"),
        (|c| c.assets.meshes[0].morphs.deltas.to_mut().copy_within(1..2, 2), "deltas of vertex 2 are repeated"),
        (|c| c.assets.meshes[0].joint_bounds.to_mut().resize(65_537, Aabb::EMPTY), "more than 65536 joints"),
        (
            |c| {
                c.assets.meshes[3].positions.to_mut().resize(65_536, [0.0; 3]);
                c.assets.meshes[3].indices = Indices::U16(vec![65_535].into());
            },
            "index 65535 needs 32 bits",
        ),
        (
            |c| {
                c.assets.meshes[0].morphs.deltas.to_mut()[0] =
                    MorphDelta::new(1 << 24, MorphAttribute::Position, [1.0; 3])
            },
            "morph delta 0 names target",
        ),
        (|c| c.assets.meshes[0].morphs.targets.truncate(1), "names target 1"),
        (|c| c.assets.meshes[0].colors = Vec::new().into(), "an attribute that the mesh lacks"),
        (|c| c.assets.meshes[0].lods[0].indices = Indices::U16(vec![0, 1, 9].into()), "level 1: index 9"),
    ]);
}

#[test]
fn nodes_skins_lights_and_cameras() {
    assert_each_is_refused(&[
        (|c| _ = c.scene.add_node(&Node::named("loop").under(NodeId(7))), "node 7 \"loop\": its parent"),
        (
            |c| _ = c.scene.add_node(&Node::named("\x1b[2J").showing(&[RenderObjectId(4)])),
            r#""\u{1b}[2J": it refers to render object 4"#,
        ),
        (
            |c| _ = c.scene.add_node(&Node::named("").at(Transform { rotation: [0.0; 4], ..Transform::IDENTITY })),
            "unit quaternion",
        ),
        (|c| _ = c.scene.add_node(&Node::named("").at(Transform::from_translation([f32::NAN; 3]))), "NaN or infinity"),
        (|c| c.assets.skins[0] = Skin::new("", vec![NodeId(0)], vec![[[0.0; 3]; 4]]), "needs 2 joints"),
        (|c| c.assets.skins[0].joints.to_mut()[1] = NodeId(7), "refers to node 7"),
        (|c| c.assets.lights.truncate(2), "refers to light 2"),
        (|c| c.assets.lights[0].intensity = -1.0, "negative"),
        (
            |c| {
                c.assets.cameras[0].projection =
                    Projection::Perspective { y_fov: 4.0, aspect: None, near: 1.0, far: None }
            },
            "field of view",
        ),
    ]);
}

#[test]
fn curves_and_clips() {
    assert_each_is_refused(&[
        (|c| c.animations.curves[1].times = vec![2.0, 1.0].into(), "go backwards"),
        (|c| c.animations.curves[1].times = vec![1.0].into(), "its 1 keys need 1"),
        (|c| c.animations.curves[0].values = CurveValues::Float(vec![1.0; 8].into()), "not a unit quaternion"),
        (
            |c| c.animations.curves[0].values = CurveValues::Snorm16(vec![0, 0, 0, 32767, 0, 0, 0, -32767].into()),
            "hemisphere",
        ),
        (|c| c.animations.clips[0].bindings[0].curve = CurveId(3), "has 3 components, and its target has 4"),
        (
            |c| c.animations.clips[1].bindings[0].target = Target::Node(NodeId(2), NodeProperty::MorphWeight(2)),
            "morph weight 2",
        ),
        (|c| _ = c.assets.materials[0].set_texture(TextureSlot::BaseColor, None), "no base-color texture"),
        (|c| c.animations.clips[0].bindings.extend_from_within(1..2), "binding 9: an earlier binding has the same"),
        (
            |c| c.animations.clips[0].bindings[4].target = Target::Node(NodeId(2), NodeProperty::MorphWeight(0)),
            "binding 4: another binding moves all the morph weights of node 2",
        ),
        (|c| c.animations.clips[0].duration = f32::NAN, "its duration is NaN"),
    ]);
}

#[test]
fn the_builders_keep_the_rules_about_index_width_and_delta_order() {
    for (vertex_count, index_bytes) in [(65_535, 2), (65_536, 4)] {
        let mut content = SceneContent::default();
        let mut mesh = Mesh::new("", vec![[0.0; 3]; vertex_count], vec![0, 1, vertex_count as u32 - 1]);
        let backwards = [1, 0].map(|target| MorphDelta::new(target, MorphAttribute::Position, [1.0; 3]));
        mesh.morphs = Morphs::new(vec![MorphTarget::new(""); 2], vec![backwards; vertex_count]);
        assert_eq!(mesh.indices.as_bytes().len(), 3 * index_bytes);
        content.assets.add_mesh(mesh);
        assert_eq!(content.check(), Ok(()));
    }
}

#[test]
fn every_faulty_item_is_listed() {
    let mut content = everything();
    content.assets.materials.clear();
    content.animations.clips.clear();
    let places: Vec<String> = content.check().unwrap_err().iter().map(|fault| fault.place.clone()).collect();
    assert_eq!(places, ["render object 0", "render object 1 \"fin\"", "render object 2", "render object 3"]);
}

#[test]
fn a_fault_has_the_kind_of_its_rule() {
    let cases: [(Damage, FaultKind); 9] = [
        (|c| c.assets.textures[0].image = ImageId(7), FaultKind::Reference),
        (|c| c.assets.meshes[0].lods[0].indices = Indices::U16(vec![0, 1, 9].into()), FaultKind::Reference),
        (|c| _ = c.assets.meshes[0].normals.to_mut().pop(), FaultKind::Count),
        (|c| c.animations.clips[0].bindings[0].curve = CurveId(3), FaultKind::Count),
        (|c| c.animations.curves[1].times = vec![2.0, 1.0].into(), FaultKind::Order),
        (|c| _ = c.scene.add_node(&Node::named("loop").under(NodeId(7))), FaultKind::Order),
        (|c| c.assets.meshes[1].positions.to_mut()[2][0] = f32::NAN, FaultKind::Value),
        (|c| c.assets.lights[0].intensity = -1.0, FaultKind::Value),
        (|c| c.assets.meshes[0].joint_bounds.to_mut().resize(65_537, Aabb::EMPTY), FaultKind::Limit),
    ];
    for (damage, kind) in cases {
        let mut content = everything();
        damage(&mut content);
        let faults = content.check().unwrap_err();
        assert_eq!(faults[0].kind, kind, "{faults}");
    }
}
