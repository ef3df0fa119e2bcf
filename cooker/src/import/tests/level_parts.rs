//! Characters in scene files: clips, sockets, hidden parts and tints.

use firepack::{ClipId, Parameter};

use super::gltf_animation::path;
use super::*;

/// The knight is in centimetres, and has the clips `Rig|Hop`, which moves its hips, and `Idle`, which moves a spare node.
fn studio() -> Folder {
    let mut knight = character::rig(|_| 100.0).with("/scenes/0/extras", json!({ "team": 1, "hp": 5 }));
    knight.add("nodes", json!({ "name": "Root", "scale": [0.01, 0.01, 0.01], "children": [0] }));
    knight.add("nodes", json!({ "name": "Spare" }));
    knight.set("/scenes/0/nodes", [5, 6, 7]).set("/nodes/3/name", "rig:Hand.L");
    let folder = Folder::new();
    folder.write("bare.gltf", knight.text()).write("sword.obj", format!("{}f 1 2 3", obj::CORNERS));
    knight.clip(path("translation"), &[0.0, 1.0], &[[0.0, 100.0, 0.0], [0.0, 300.0, 0.0]]);
    knight.clip(json!({ "node": 7, "path": "scale" }), &[1.0], &[[2.0; 3]]);
    folder.write("knight.gltf", knight.set("/animations/0/name", "Rig|Hop").set("/animations/1/name", "Idle").text());
    folder
}

fn level_in(folder: &Folder, entities: &str) -> Outcome {
    folder.import(
        "level.scene",
        format!("{entities}\nModel Knight knight.gltf\nModel Sword sword.obj\nModel Bare bare.gltf"),
    )
}

fn level(entities: &str) -> Outcome {
    level_in(&studio(), entities)
}

#[test]
fn what_hangs_from_a_socket_follows_it_and_keeps_its_size() {
    let content =
        level("Entity blade model Sword parent hero socket Hand.L z 0.1\nEntity hero model Knight x 10 animation Hop")
            .clean();
    for (time, height) in [(0.0, 2.5), (1.0, 4.5)] {
        assert_near(matrix_of(&content, "blade", Some((0, time))).transform_point3(Vec3::Y), [10.75, height, 0.1]);
    }
}

#[test]
fn each_entity_has_its_own_hidden_parts_tint_pace_and_extras() {
    let entities = "Entity a model Knight hide Body hide Spare tint ff8000 extras '{\"hp\": 9}'\n\
                    Entity b model Knight animation Hop speed 1.5 phase 0.25";
    let content = level(entities).clean();
    let hidden: Vec<_> =
        content.scene.nodes().filter(|node| !node.visible).map(|node| (node.name, node.parent.unwrap().0)).collect();
    assert_eq!(hidden, [("Body", 0), ("Spare", 0)]);
    let colors: Vec<_> =
        content.assets.materials.iter().map(|it| Vec3::from_slice(it.get(Parameter::BaseColor))).collect();
    assert_near(colors[0], [1.0, 0.21586, 0.0]);
    assert_eq!((colors[1], node(&content, "a").extras), (Vec3::ONE, r#"{"team":1,"hp":9}"#));
    let clip = &content.animations.clips[2];
    assert_eq!((content.animations.default_clips(), clip.time_at(2.0)), (vec![ClipId(2)], 3.25));
}

#[test]
fn a_clips_line_reaches_only_its_own_model() {
    let entities =
        "Model Other bare.gltf\nClips Bare knight.gltf\nEntity a model Bare animation Hop\nEntity b model Other";
    let content = level(entities).clean();
    assert_eq!(content.animations.clips.iter().map(|it| &*it.name).collect::<Vec<_>>(), ["a/Rig|Hop", "a/Idle"]);
    assert_near(matrix_of(&content, "Hips", Some((0, 1.0))).translation, [0.0, 3.0, 0.0]);

    let mut folder = studio();
    folder.options.clips.push("run.fbx".into());
    level_in(&folder, "Entity a model Bare").warned(&["clip-setting"]);
}

#[test]
fn unused_clips_and_their_keys_are_dropped_on_request() {
    let mut folder = studio();
    folder.options.drop_unused_clips = true;
    let animations = level_in(
        &folder,
        "Entity a model Knight animation 0\nEntity b model Knight\nEntity c model Knight animation Hop",
    )
    .clean()
    .animations;
    assert_eq!(animations.clips.iter().map(|it| &*it.name).collect::<Vec<_>>(), ["a/Rig|Hop", "c/Rig|Hop"]);
    assert_eq!((animations.curves.len(), animations.default_clips().len()), (1, 2));
}

#[test]
fn a_clip_that_moves_nothing_that_is_drawn_gets_a_caution() {
    for entity in ["animation Idle", "animation Hop hide Body"] {
        let outcome = level(&format!("Entity first model Knight animation Hop\nEntity a model Knight {entity}"));
        assert_eq!((&*outcome.warnings[0].place, outcome.warnings[0].kind.is_caution()), ("line 2", true));
        outcome.warned(&["unseen-clip"]);
    }
    level("Entity a model Knight animation Idle\nEntity b model Sword parent a socket Spare").clean();
    level("Entity a model Knight animation Hop visible no").clean();
}

#[test]
fn each_mistake_gets_its_cause() {
    for (lines, words) in [
        ("Entity b parent a socket Hand.R\nEntity a model Knight", "no node \"Hand.R\"; did you mean \"Hand.L\""),
        ("Entity b parent a socket Hips\nEntity a", "\"a\" has no model"),
        ("Entity b socket Hips", "needs `parent`"),
        ("Entity a model Knight hide Bdoy", "did you mean \"Body\""),
        ("Entity a model Knight speed 2", "needs `animation`"),
        ("Entity a model Knight animation Hop phase 30", "from 0 to 1"),
        ("Clips Knihgt knight.gltf", "did you mean \"Knight\""),
        ("Clips knight.gltf", "`Clips Knight run.fbx`"),
        ("Clips Knight run.fbx", "not found"),
    ] {
        level(lines).refused("line 1", words);
    }
}

#[test]
fn a_tint_holds_while_a_clip_changes_the_colour() {
    let mut lamp = Gltf::triangle().with("/materials", [json!({})]).with("/meshes/0/primitives/0/material", 0);
    let color = gltf_animation::pointer("/materials/0/pbrMetallicRoughness/baseColorFactor");
    let folder = studio();
    folder.write("lamp.gltf", lamp.clip(color, &[1.0], &[[0.5; 4]]).text());
    let entities = "Model L lamp.gltf\nEntity a model L animation 0 tint ff0000\nEntity b model L animation 0";
    let animations = level_in(&folder, entities).clean().animations;
    let keys = |clip: usize| animations.curves[animations.clips[clip].bindings[0].curve.index()].values.to_floats();
    assert_eq!([&*keys(0), &*keys(1)], [[0.5, 0.0, 0.0, 0.5], [0.5; 4]]);
}

#[test]
fn a_name_that_is_spelt_like_a_key_can_have_a_comment_after_it() {
    let content = level("Model Color sword.obj\nEntity tint #facade\nEntity a model Color #facade of the keep").clean();
    assert_eq!(content.assets.materials.len(), 1);
}

#[test]
fn blenders_takes_of_one_action_on_every_object_are_told_apart() {
    let mut fbx = fbx_file::Fbx::new();
    let objects = ["Door", "Lid"].map(|name| (name, fbx.node(name, 0, "")));
    for (name, object) in objects {
        fbx.square(object, "");
        for action in ["LidAction", "DoorAction", "Open"] {
            let layer = fbx.take(&format!("{name}|{action}"), [0, 1]);
            fbx.animate(layer, (object, "Lcl Translation", "X"), &[(0, 0.0), (1, 1.0)]);
        }
    }
    assert_eq!(fbx.import().clean().animations.default_clips(), [ClipId(1), ClipId(3)]);
    let folder = studio();
    let level = |clip| {
        level_in(folder.write("box.fbx", fbx.text()), &format!("Entity a model B animation {clip}\nModel B box.fbx"))
    };
    assert_eq!(level("LidAction").clean().animations.default_clips(), [ClipId(3)]);
    level("Open").refused("line 1", "choose among \"Door|Open\"");
}
