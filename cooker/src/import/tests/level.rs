//! Scene files.

use firepack::{ClipId, MaterialId, NodeId, NodeProperty, Parameter, Target, TextureSlot};

use super::gltf_animation::{path, pointer};
use super::*;

const DECLARATIONS: &str = "\nModel Crate \"my models/crate.obj\"\nModel Fox fox.gltf\nTexture Wood wood.png\n";

/// The fox is textured and skinned, and has the clips `Run` and `Glow`.
fn studio() -> Folder {
    let mut fox = Gltf::triangle().textured(json!({ "uri": "data:,fur" })).with("/asset/copyright", "Fox maker");
    fox.attribute("JOINTS_0", &[[0.0; 4]; 3]).attribute("WEIGHTS_0", &[[1.0, 0.0, 0.0, 0.0]; 3]);
    fox.set("/skins", [json!({ "joints": [0] })]).set("/nodes/0/skin", 0);
    fox.clip(path("scale"), &[1.0], &[[2.0; 3]]).clip(pointer("/materials/0/emissiveFactor"), &[1.0], &[[1.0; 3]]);
    fox.set("/animations/0/name", "Run").set("/animations/1/name", "Glow");
    let folder = Folder::new();
    folder.write("fox.gltf", fox.text()).write("wood.png", "wood").write("sky.hdr", "sky");
    folder.write("my models/crate.obj", format!("{}f 1 2 3", obj::CORNERS));
    folder
}

fn level(entities: &str) -> Outcome {
    studio().import("level.scene", format!("{entities}{DECLARATIONS}"))
}

/// Where a point of the last node ends up.
fn placed(content: &SceneContent<'_>, point: Vec3) -> Vec3 {
    Affine3A::from_cols_array_2d(content.scene.rest_transforms().last().unwrap()).transform_point3(point)
}

#[test]
fn each_model_and_texture_is_stored_once() {
    let folder = studio();
    let entities = "Entity a model Crate texture Wood\nEntity b model Again texture Wood\nEntity c model Crate\n\
                    Entity d model Fox texture Wood\nModel Again \"./my models/crate.obj\"\nEnvironment sky.hdr";
    let outcome = folder.import("level.scene", format!("{entities}{DECLARATIONS}"));
    assert_eq!(outcome.log.files_read.len(), 5);
    let imported = outcome.imported(&[]);
    assert_eq!((image_words(&imported), &*imported.skies[0].name), (vec!["wood".into()], "sky"));
    let assets = &imported.content.assets;
    assert_eq!((assets.meshes.len(), assets.textures.len(), assets.render_objects.len()), (2, 1, 3));
    assert!(assets.materials[0].texture(TextureSlot::BaseColor).is_some());
    assert_eq!(assets.materials[0].get(Parameter::BaseColor), [1.0; 4]);
    assert!(assets.materials[1].texture(TextureSlot::BaseColor).is_none());
    assert_eq!(imported.content.metadata.copyright, "Fox maker");
}

#[test]
fn entities_scale_then_turn_about_x_first_then_move() {
    let content = level("Entity child parent base model Crate rz 90 rx 90 scale 2 x 1\nEntity base y 10").clean();
    assert_eq!(tree(&content), [("base", None), ("child", Some(0)), ("crate", Some(1))]);
    assert_near(placed(&content, Vec3::Y), [1.0, 10.0, 2.0]);
    assert_near(placed(&content, Vec3::X), [1.0, 12.0, 0.0]);
}

#[test]
fn up_z_turns_positions_angles_and_obj_models_but_not_gltf_ones() {
    let with = |model: &str| level(&format!("Entity a model {model} x 1 y 2 z 3 rz 90 scale 1 1 5\nUp z")).clean();
    assert_near(placed(&with("Crate"), Vec3::Z), [1.0, 8.0, -2.0]);
    assert_near(placed(&with("Fox"), Vec3::Y), [1.0, 8.0, -2.0]);
    for model in ["Crate", "Fox"] {
        assert_near(placed(&with(model), Vec3::X), [1.0, 3.0, -3.0]);
    }
}

#[test]
fn each_entity_has_its_own_skin_and_clips_over_shared_curves() {
    let content = level("Entity a model Fox\nEntity b model Fox animation Run\nEntity c model Fox animation 1").clean();
    let animations = &content.animations;
    let names: Vec<_> = animations.clips.iter().map(|clip| &*clip.name).collect();
    assert_eq!(names, ["a/Run", "a/Glow", "b/Run", "b/Glow", "c/Run", "c/Glow"]);
    assert_eq!((animations.default_clips(), animations.curves.len()), (vec![ClipId(2), ClipId(5)], 2));
    assert_eq!(animations.clips[2].bindings[0].target, Target::Node(NodeId(3), NodeProperty::Scale));
    // The glow must not reach the other two.
    assert_eq!(animations.clips[5].bindings[0].target, Target::Material(MaterialId(1), Parameter::Emissive));
    assert_eq!((content.assets.materials.len(), content.assets.images.len()), (2, 1));
    let joint_of = |node: Node<'_>| Some(content.assets.skins[node.skin?.index()].joints[0].0);
    assert_eq!(content.scene.nodes().filter_map(joint_of).collect::<Vec<_>>(), [1, 3, 5]);
}

#[test]
fn shadow_reaches_the_model_and_not_child_entities() {
    let content = level("Entity a model Crate shadow no visible off\nEntity b model Crate parent a shadow").clean();
    let flags: Vec<_> = content.scene.nodes().map(|node| (node.visible, node.casts_shadow)).collect();
    assert_eq!(flags, [(false, false), (true, false), (true, true), (true, true)]);
}

#[test]
fn the_way_it_is_saved_makes_no_difference() {
    let folder = studio();
    let text = format!("# level\nEntity a model Crate x -0.5 y 1.25 # here{DECLARATIONS}");
    let wanted = folder.import("level.scene", &text).clean();
    let texts = [
        format!("\u{feff}{}", text.replace('\n', "\r\n")),
        text.replace("Entity a model", "ENTITY\ta\u{a0}Model").replace("Model Fox", "  model   Fox"),
        text.replace("-0.5", "\u{2212}0,500").replace("1.25", "1,25"),
        text.replace("\"my models/crate.obj\"", "“my models\\crate.obj”"),
    ];
    let wide = [utf16(&format!("\u{feff}{text}"), u16::to_be_bytes), utf16(&text, u16::to_le_bytes)];
    for bytes in texts.map(String::into_bytes).into_iter().chain(wide) {
        assert_eq!(folder.import("level.scene", &bytes).clean(), wanted, "{}", bytes.escape_ascii());
    }
    assert_eq!(folder.import("level.scene", text.replace('"', "")).warned(&["unquoted-path"]), wanted);
    let outcome = folder.import("level.scene", format!("{text}Entiy b model Crate"));
    assert!(outcome.warnings[0].message.ends_with("did you mean \"Entity\"?"));
    assert_eq!(outcome.warned(&["unknown-word"]), wanted);
}

#[test]
fn every_mistake_is_reported_in_one_run() {
    let lines = [
        ("Entity a model crate", "did you mean \"Crate\"?"),
        ("Entity b model Fox animation Rnu", "did you mean \"Run\"?"),
        ("Entity c scael 2 x 1", "did you mean \"scale\"?"),
        ("Entity k q 2", "\"q\" is not a key; the choices are"),
        ("Entity d x 1,500", "write 1.500 or 1500"),
        ("Entity e x y 2", "x needs a number"),
        ("Entity f z 1 z 2", "given twice"),
        ("Entity g visible maybe", "yes or no"),
        ("Entity h parent h", "its own ancestor"),
        ("Entity i texture Wood", "needs a model"),
        ("Entity j rx inf", "finite"),
        ("Entity a", "line 1 already defines"),
        ("Model Gone gone.glb", "not found"),
        ("Model Open \"fox.gltf", "quote is not closed"),
        ("Texture Bare", "lacks its path"),
        ("Up x", "Up y"),
    ];
    let places: Vec<_> = (1..=lines.len()).map(|line| format!("line {line}")).collect();
    let wanted: Vec<_> = places.iter().zip(lines).map(|(place, (_, words))| (&**place, words)).collect();
    level(&lines.map(|(line, _)| line).join("\n")).refused_with(&wanted);
}

#[test]
fn a_faulty_model_is_reported_with_its_own_errors() {
    let folder = studio();
    let text = "Model Bad bad.obj\nModel Self level.scene\nEntity a model Bad\nEntity b model Self";
    let outcome = folder.write("bad.obj", "v 1").import("level.scene", text);
    assert_eq!(outcome.result.as_ref().unwrap_err()[2].file, folder.path("bad.obj"));
    outcome.refused_with(&[("line 1", "cannot be cooked"), ("line 2", "other scene files"), ("line 1", "needs 3")]);
}

#[test]
fn entities_cannot_multiply_a_model_without_bound() {
    let mut grass = Gltf::triangle();
    let blades = grass.add("accessors", json!({ "componentType": FLOAT, "type": "VEC3", "count": 99_998 }));
    grass.set("/nodes/0/extensions/EXT_mesh_gpu_instancing/attributes/TRANSLATION", blades);
    let entities: String = (0..20_000).map(|entity| format!("Entity e{entity} model Grass\n")).collect();
    let folder = Folder::new();
    folder
        .write("grass.gltf", grass.text())
        .import("level.scene", entities + "Model Grass grass.gltf")
        .refused("line 168", "over the limit");
}

#[test]
fn a_model_may_bring_only_a_light() {
    let lamp = Gltf::triangle().with("/nodes/0", json!({ "extensions": { "KHR_lights_punctual": { "light": 0 } } }));
    let lamp = lamp.with("/extensions/KHR_lights_punctual/lights", [json!({ "type": "point" })]);
    let text = "Model Lamp lamp.gltf\nEntity a model Lamp\nEntity b model Lamp";
    let content = Folder::new().write("lamp.gltf", lamp.text()).import("level.scene", text).clean();
    assert_eq!((content.assets.lights.len(), content.scene.nodes().filter_map(|node| node.light).count()), (1, 2));
}

#[test]
fn a_model_that_multiplies_is_measured_before_it_is_decoded() {
    let field = |blades: u32| {
        let mut grass = Gltf::triangle();
        let blades = grass.add("accessors", json!({ "componentType": FLOAT, "type": "VEC3", "count": blades }));
        grass.with("/nodes/0/extensions/EXT_mesh_gpu_instancing/attributes/TRANSLATION", blades)
    };
    let mut folder = Folder::new();
    let mut text = String::new();
    for model in 0..200 {
        folder.write(&format!("{model}.gltf"), field(0).text());
        text += &format!("Model M{model} {model}.gltf\nEntity e{model} model M{model}\n");
    }
    // Among so many models, this is more than its share of what is decoded unchecked.
    let content = folder.write("0.gltf", field(20_000).text()).import("level.scene", &text).clean();
    assert_eq!(content.scene.node_count(), 20_400);

    // Decoding would find that its positions are not numbers.
    folder.write("0.gltf", field(1_000_000).positions(&[[f32::NAN; 3]; 3]).text());
    let with_copies =
        |count| (0..count).map(|copy| format!("Entity copy{copy} model M0\n")).collect::<String>() + &text;
    folder.import("level.scene", with_copies(17)).refused("line 17", "over the limit of 16777216");
    folder.options.flatten = true;
    folder.import("level.scene", with_copies(3)).refused("line 3", "over the limit of 2097152 for --flatten");
}

#[test]
fn another_engines_scene_is_refused() {
    let import = |text: &str| Folder::new().import("level.scene", text);
    import("# exported\n<scene>\n</scene>").refused("line 2", "not a firecook scene file");
    import("# nothing yet").warned(&["nothing-to-draw"]);
}
