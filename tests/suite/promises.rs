//! The command lines, JSON fields, scene files and settings of release 1, which every later release must honour.

use std::collections::BTreeSet;
use std::fs;

use end_to_end::programs::{Workshop, project_path};
use firepack::{ClipId, ImageFormat, Pack, PackFile};
use serde_json::Value;

fn with_golden_files() -> Workshop {
    let shop = Workshop::default();
    fs::create_dir(shop.path("project")).unwrap();
    for folder in ["", "project"] {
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
            true => text.split([' ', ',', '.', '\n']).map(str::to_owned).collect(),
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
