//! The command lines, JSON fields, scene files and settings of each release, which every later one must honour.

use std::collections::BTreeSet;
use std::fs;

use end_to_end::programs::{Workshop, project_path};
use firepack::*;
use serde_json::Value;

fn with_golden_files() -> Workshop {
    let shop = Workshop::default();
    for folder in ["", "project", "project-2", "shipping", "shipping/props", "shipping/shared"] {
        fs::create_dir_all(shop.path(folder)).unwrap();
        let entries = fs::read_dir(project_path("tests/golden").join(folder)).unwrap().map(Result::unwrap);
        for file in entries.filter(|entry| entry.path().is_file()) {
            fs::copy(file.path(), shop.path(folder).join(file.file_name())).unwrap();
        }
    }
    shop
}

/// Each as `packs[].ok=bool`.
fn fields(value: &Value, path: &str) -> BTreeSet<String> {
    let kind = match value {
        Value::Object(object) => {
            return object.iter().flat_map(|(key, item)| fields(item, &format!("{path}.{key}"))).collect();
        }
        Value::Array(_) => "list",
        Value::Null => "null",
        Value::Bool(_) => "bool",
        Value::Number(_) => "number",
        Value::String(_) => "text",
    };
    let items = value.as_array().into_iter().flatten().flat_map(|item| fields(item, &format!("{path}[]")));
    items.chain([format!("{}={kind}", &path[1..])]).collect()
}

#[test]
fn every_flag_exit_status_and_field_is_still_there() {
    let shop = with_golden_files();
    let promises = fs::read_to_string(shop.path("interface.txt")).unwrap();
    let blocks: Vec<&str> = promises.split("\n\n").skip(1).collect();
    assert!(blocks.len() > 20);
    for block in blocks {
        let [command, status, promised] = block.splitn(3, '\n').collect::<Vec<_>>()[..] else { panic!("{block}") };
        let output = shop.run(command);
        assert_eq!(output.status.code(), status.parse().ok(), "{command}");
        let text = String::from_utf8(output.stdout).unwrap();
        let found = match command.ends_with("--help") {
            true => text.split([' ', ',', '.', '[', '\n']).map(str::to_owned).collect(),
            false => fields(&serde_json::from_str(&text).unwrap(), ""),
        };
        let gone: Vec<&str> = promised.split_whitespace().filter(|word| !found.contains(*word)).collect();
        assert!(gone.is_empty(), "{command}: {gone:?}");
    }
}

#[test]
fn a_stored_scene_file_and_its_settings_mean_what_they_meant() {
    let shop = with_golden_files();
    assert_eq!(shop.json("firecook project -o packs")["cooked"], 1);
    let file = PackFile::read(shop.path("packs/every-key.pack")).unwrap();
    let content = Pack::open(file.bytes()).unwrap().verify().unwrap();
    let [base, rider] = ["base", "rider"].map(|name| content.scene.find(name).unwrap());

    // With z up, the rider's own scale of (1, 2, 3) is (1, 3, 2). The base doubles it, and turns y to z.
    let wanted = [[2.0, 0.0, 0.0], [0.0, 0.0, 6.0], [0.0, -4.0, 0.0], [1.0, 3.0, -2.0]];
    let found = content.scene.rest_transforms()[rider.index()];
    assert!(found.as_flattened().iter().zip(wanted.as_flattened()).all(|(a, b)| (a - b).abs() < 1e-5), "{found:?}");
    assert_eq!([base, rider].map(|node| content.scene.node(node).unwrap().visible), [true, false]);
    let shown = content.scene.nodes().filter(|node| !node.render_objects.is_empty());
    assert_eq!(
        shown.map(|node| (node.parent, node.casts_shadow)).collect::<BTreeSet<_>>(),
        [(Some(base), false), (Some(rider), true)].into()
    );
    assert_eq!(
        (content.animations.default_clips(), &*content.animations.clips[0].name),
        (vec![ClipId(0)], "rider/Rise")
    );

    let assets = &content.assets;
    let red = &assets.images[assets.textures[0].image.index()];
    assert_eq!((red.layout.format, &*red.texels), (ImageFormat::Rgba8Srgb, &[255, 0, 0, 255][..]));
    assert_eq!(assets.images[assets.environments[0].specular.index()].layout.width, 4);
}

fn cooked_from_project_2<const N: usize>(names: [&str; N]) -> [Validated<'static>; N] {
    let shop = with_golden_files();
    assert_eq!(shop.json("firecook project-2 -o packs")["cooked"], 4);
    names.map(|name| {
        let file = PackFile::read(shop.path(&format!("packs/{name}.pack"))).unwrap();
        assert!(file.plain_bytes().unwrap() != file.bytes(), "{name} is compressed");
        file.open().unwrap().verify().unwrap().to_static()
    })
}

#[test]
fn the_scene_lines_of_release_2_mean_what_they_meant() {
    let [level] = cooked_from_project_2(["every-key"]);
    let (scene, assets, look) = (&level.scene, &level.assets, &level.look);
    let node = |name| scene.node(scene.find(name).unwrap()).unwrap();
    assert_eq!((look.style, look.exposure, look.sky), (Some(LookStyle::Studio), Some(Exposure::Auto), Some(true)));
    assert_eq!((look.sky_rotation, look.sky_intensity), (Some(90_f32.to_radians()), Some(0.5)));

    let [sun, lamp] = ["noon", "lamp"].map(|name| &assets.lights[node(name).light.unwrap().index()]);
    assert_eq!((sun.kind, sun.color, sun.intensity), (LightKind::Directional, [1.0, 0.0, 0.0], 3.0));
    assert!(!sun.casts_shadows);
    let cone = LightKind::Spot { inner_angle: 20_f32.to_radians(), outer_angle: 40_f32.to_radians() };
    assert_eq!((lamp.kind, lamp.intensity, lamp.range), (cone, 7.0, Some(4.0)));
    let lens = Projection::Perspective { y_fov: 60_f32.to_radians(), aspect: None, near: 0.5, far: Some(50.0) };
    assert_eq!(assets.cameras[node("close").camera.unwrap().index()].projection, lens);

    // The lamp is in the hand, the sun shines straight down, and the camera looks along x.
    let placed = |name| scene.rest_transforms()[scene.find(name).unwrap().index()];
    let found = [placed("lamp")[3], placed("noon")[2], placed("close")[2]];
    let wanted = [[1.0, 1.0, 0.0], [0.0, 1.0, 0.0], [-1.0, 0.0, 0.0]];
    assert!(found.as_flattened().iter().zip(wanted.as_flattened()).all(|(a, b)| (a - b).abs() < 1e-5), "{found:?}");

    assert_eq!((node("hero").extras.replace(' ', ""), node("Shield").visible), (r#"{"loot":3}"#.into(), false));
    let paint = assets.render_objects[node("Shield").render_objects[0].index()].material;
    assert_eq!(assets.materials[paint.index()].get(Parameter::BaseColor), [0.0, 1.0, 0.0, 1.0]);
    let [stride] = &level.animations.clips[..] else { panic!("the unused clip is dropped") };
    assert_eq!((&*stride.name, stride.speed, stride.phase), ("hero/Stride", 2.0, 0.25));
}

#[test]
fn the_settings_of_release_2_mean_what_they_meant() {
    let [runner, sign] = cooked_from_project_2(["runner", "sign"]);
    let (assets, animations) = (&runner.assets, &runner.animations);
    assert_eq!(assets.colliders.len(), 1);
    assert_eq!(assets.collision_meshes[0].shape, CollisionShape::Convex);
    assert!(assets.meshes.iter().any(|mesh| mesh.triangle_count() == 2 && mesh.lods.len() == 1));

    let stride = animations.clips.iter().find(|clip| clip.name == "Stride").unwrap();
    assert_eq!(stride.markers, [Marker::new("left", 0.5), Marker::new("right", 1.0), Marker::new("right", 1.5)]);
    let (motion, mut travel) = (stride.root_motion.unwrap(), [0.0; 3]);
    animations.curves[motion.translation.index()].sample(2.0, &mut travel);
    assert_eq!((motion.node, travel), (None, [0.0, 0.0, 3.0]));

    let layout = sign.assets.images[0].layout;
    assert_eq!((layout.format.name(), layout.width, layout.mip_count), ("astc-8x8", 16, 1));
}
