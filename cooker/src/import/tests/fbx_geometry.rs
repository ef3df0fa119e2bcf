//! The nodes and meshes of FBX files.

use firepack::{LightKind, MorphAttribute, NodeId, Projection};

use super::fbx_file::*;
use super::*;

pub const BLENDER: &str = "Blender (stable FBX IO) - 4.0.0 - 5.0.0";
const Z_UP: &str = "UpAxis=2;UpAxisSign=1;FrontAxis=1;FrontAxisSign=-1;CoordAxis=0;CoordAxisSign=1";

#[test]
fn centimetres_and_z_up_become_metres_and_y_up_with_no_scale() {
    let mut fbx = Fbx::new();
    fbx.settings = format!("UnitScaleFactor=1;{Z_UP}");
    let base = fbx.node("base", 0, "Lcl Translation=0,0,300");
    let top = fbx.node("top", base, "Lcl Translation=0,200,0");
    fbx.square(top, "");
    let content = fbx.import().clean();
    assert_near(first_mesh(&content).bounds.max, [0.01, 0.01, 0.0]);
    assert_near(matrix_of(&content, "top", None).transform_point3(Vec3::Y), [0.0, 3.0, -3.0]);
    content.scene.nodes().for_each(|node| assert_near(node.transform.scale, [1.0; 3]));
}

#[test]
fn blenders_scale_of_a_hundred_cancels_its_unit() {
    let mut fbx = Fbx::new();
    (fbx.creator, fbx.settings) = (BLENDER, "UnitScaleFactor=1".into());
    let top = fbx.node("top", 0, "Lcl Translation=50,0,0;Lcl Scaling=100,100,100");
    fbx.square(top, "");
    let content = fbx.import().clean();
    assert_eq!(first_mesh(&content).bounds.max, [1.0, 1.0, 0.0]);
    assert_near(matrix_of(&content, "top", None).transform_point3(Vec3::X), [1.5, 0.0, 0.0]);
}

#[test]
fn a_blender_scene_is_the_same_in_metres_and_in_centimetres() {
    let import = |units_per_metre: f32| {
        let mut fbx = Fbx::new();
        (fbx.creator, fbx.settings) = (BLENDER, "UnitScaleFactor=1".into());
        let top = fbx.node("top", 0, &format!("Lcl Scaling={0},{0},{0}", 100.0 / units_per_metre));
        let (watts, zoom) = (100.0 * units_per_metre.powi(2), 8.0 * units_per_metre);
        let camera = format!("CameraProjectionType=1;OrthoZoom={zoom};NearPlane=10;FarPlane=900");
        for (kind, items) in [("Light", format!("DecayType=2;Intensity={watts}")), ("Camera", camera)] {
            let node = fbx.node(kind, top, "");
            fbx.part(node, ["NodeAttribute", "", kind], &properties(&items));
        }
        let content = fbx.import().clean();
        let Projection::Orthographic { half_width, .. } = content.assets.cameras[0].projection else { panic!() };
        [node(&content, "top").transform.scale[0], content.assets.lights[0].intensity, half_width]
    };
    assert_near(import(100.0), import(1.0));
}

#[test]
fn pivots_turn_a_node_about_their_point_and_instances_share_their_mesh() {
    let mut fbx = Fbx::new();
    let (door, copy) =
        (fbx.node("door", 0, "RotationPivot=1,0,0;Lcl Rotation=0,0,90"), fbx.node("copy", 0, "Visibility=0"));
    let mesh = fbx.square(door, "");
    fbx.link(mesh, copy, "");
    let content = fbx.import().clean();
    assert_near(matrix_of(&content, "door", None).translation, [1.0, -1.0, 0.0]);
    assert_eq!(node(&content, "door").render_objects, node(&content, "copy").render_objects);
    assert_eq!((content.assets.meshes.len(), node(&content, "copy").visible), (1, false));
}

#[test]
fn colours_are_srgb_and_v_is_flipped() {
    let mut fbx = Fbx::new();
    let node = fbx.node("a", 0, "");
    let uvs = layer("UV", "ByPolygonVertex", "UV", "0,0.25,1,0,1,1,0,1");
    fbx.square(node, &(uvs + &layer("Color", "AllSame", "Colors", "0.5,1,0,0.5")));
    let content = fbx.import().clean();
    let mesh = first_mesh(&content);
    assert_eq!((mesh.colors[0], mesh.uv_sets[0].to_floats()[0]), ([14027, 65535, 0, 32768], [0.0, 0.75]));
    assert_eq!((mesh.vertex_count(), mesh.normals[0].unpack()), (4, [0.0, 0.0, 1.0]));
}

#[test]
fn a_surveys_offset_moves_to_a_node() {
    let mut fbx = Fbx::new();
    let node = fbx.node("site", 0, "");
    let vertices = array("Vertices", "5000000,0,0,5000000.125,0,0,5000000,0.125,0");
    fbx.part(node, ["Geometry", "", "Mesh"], &(vertices + &array("PolygonVertexIndex", "0,1,-3")));
    let content = fbx.import().clean();
    assert_eq!(first_mesh(&content).positions[1], [0.125, 0.0, 0.0]);
    assert_eq!(content.scene.node(NodeId(1)).unwrap().transform.translation, [5e6, 0.0, 0.0]);
}

#[test]
fn a_vertex_without_weights_stays_with_its_meshs_node() {
    let mut fbx = Fbx::new();
    let (bone, body) = (fbx.node("bone", 0, "Lcl Translation=0,1,0"), fbx.node("body", 0, ""));
    let mesh = fbx.square(body, "");
    let skin = fbx.part(mesh, ["Deformer", "", "Skin"], "");
    let [to_bone, at] = ["-1", "1"].map(|y| format!("1,0,0,0,0,1,0,0,0,0,1,0,0,{y},0,1"));
    let arrays = [("Indexes", "2,3"), ("Weights", "0.5,1"), ("Transform", &to_bone), ("TransformLink", &at)];
    let cluster = fbx.part(skin, ["Deformer", "", "Cluster"], &arrays.map(|(name, items)| array(name, items)).concat());
    fbx.link(bone, cluster, "");
    let content = fbx.import().clean();
    let skin = &content.assets.skins[0];
    assert_eq!((&*skin.joints, skin.joint_from_mesh[0][3]), (&[NodeId(0), NodeId(1)][..], [0.0, -1.0, 0.0]));
    let found: Vec<_> = first_mesh(&content).influences.iter().map(|it| (it.joints[0], it.weights[0])).collect();
    assert_eq!(found, [(1, 65535), (1, 65535), (0, 65535), (0, 65535)]);
}

/// A square whose top edge comes forward by 1 at half of the channel's weight, and by 3 at all of it. Returns the channel.
pub fn add_flap(fbx: &mut Fbx, percent: f32) -> u32 {
    let node = fbx.node("flap", 0, "");
    let mesh = fbx.square(node, "");
    let deformer = fbx.part(mesh, ["Deformer", "", "BlendShape"], "");
    let body = properties(&format!("DeformPercent={percent}")) + &array("FullWeights", "50,100");
    let channel = fbx.part(deformer, ["Deformer", "open", "BlendShapeChannel"], &body);
    for (name, z) in [("half", 1), ("whole", 3)] {
        let offsets = array("Indexes", "2,3") + &array("Vertices", &format!("0,0,{z},0,0,{z}"));
        fbx.part(channel, ["Geometry", name, "Shape"], &offsets);
    }
    channel
}

#[test]
fn in_betweens_are_targets_whose_normals_follow_the_faces() {
    for (percent, weights) in [(25.0, [0.5, 0.0]), (75.0, [0.5, 0.5]), (150.0, [-1.0, 2.0]), (-50.0, [-1.0, 0.0])] {
        let mut fbx = Fbx::new();
        add_flap(&mut fbx, percent);
        let content = fbx.import().clean();
        assert_eq!(node(&content, "flap").morph_weights, weights);
        let morphs = &first_mesh(&content).morphs;
        let turn = morphs.of_vertex(0)[0];
        assert_eq!((&*morphs.targets[0].name, turn.attribute()), ("half", Some(MorphAttribute::Normal)));
        assert_near(Vec3::Z + Vec3::from(turn.offset), (Vec3::new(0.0, -1.0, 1.0).normalize()).into());
    }
}

#[test]
fn lights_and_cameras_point_along_minus_z_in_our_units() {
    let mut fbx = Fbx::new();
    fbx.settings = "UnitScaleFactor=1".into();
    let (lamp, eye) = (fbx.node("lamp", 0, ""), fbx.node("eye", 0, ""));
    let spot = "LightType=2;DecayType=2;Intensity=1000000;InnerAngle=30;OuterAngle=60;Color=1,0.5,0;CastShadows=1";
    fbx.part(lamp, ["NodeAttribute", "", "Light"], &properties(spot));
    fbx.part(
        eye,
        ["NodeAttribute", "", "Camera"],
        &properties("ApertureMode=2;FieldOfView=40;NearPlane=10;FarPlane=5000"),
    );
    let content = fbx.import().clean();
    let ways: Vec<_> = content.scene.rest_transforms()[2..].iter().map(|matrix| -Vec3::from(matrix[2])).collect();
    assert_near(ways[0], [0.0, -1.0, 0.0]);
    assert_near(ways[1], [1.0, 0.0, 0.0]);
    // It makes white a surface 100 cm away.
    let light = &content.assets.lights[0];
    let LightKind::Spot { inner_angle, outer_angle } = light.kind else { panic!("{light:?}") };
    assert_near(
        [inner_angle, outer_angle, light.intensity],
        [15_f32.to_radians(), 30_f32.to_radians(), 180_f32.to_radians()],
    );
    let Projection::Perspective { y_fov, near, far: Some(far), .. } = content.assets.cameras[0].projection else {
        panic!()
    };
    assert_near([y_fov, near, far], [40_f32.to_radians(), 0.1, 50.0]);
}

#[test]
fn user_properties_become_extras() {
    let mut fbx = Fbx::new();
    let items = [
        r#""hp", "int", "Integer", "A+U", 40"#,
        r#""boss", "Bool", "", "A+U", 1"#,
        r#""say", "KString", "", "U", "a &quot;b&quot; \ c""#,
        r#""currentUVSet", "KString", "", "U", "map1""#,
        r#""UDP3DSMAX", "KString", "", "U", "mass = 2.5&cr;&lf;kind = oak door&cr;&lf;""#,
    ];
    let id = fbx.part(0, ["Model", "a", "Null"], &format!("Properties70: {{\nP: {}\n}}\n", items.join("\nP: ")));
    fbx.square(id, "");
    let extras: Value = serde_json::from_str(node(&fbx.import().clean(), "a").extras).unwrap();
    assert_eq!(extras, json!({ "hp": 40, "boss": true, "say": "a \"b\" \\ c", "mass": 2.5, "kind": "oak door" }));
}
