//! Cooking a folder again.

use std::fs::{self, File};

use serde_json::Value;

use crate::studio::{Studio, png};

/// A temporary file that came and went shows in its folder's time.
fn times(studio: &Studio) -> Vec<std::time::SystemTime> {
    let files = [studio.files("out"), studio.files("cache")].concat();
    files.iter().flat_map(|file| [studio.modified(file), studio.modified(file.rsplit_once('/').unwrap().0)]).collect()
}

fn statuses(report: &Value) -> Vec<&str> {
    report["packs"].as_array().unwrap().iter().map(|pack| pack["status"].as_str().unwrap()).collect()
}

#[test]
fn an_unchanged_folder_writes_nothing_and_reports_the_same() {
    for command in ["kit -o out", "kit -o out --share --prune --compress small", "kit -o out/all.pack --bundle"] {
        let studio = Studio::new();
        studio.kit(&["a", "sub/b"]);
        studio.edited_model("kit/c", 3, |document| document["images"][0]["uri"] = "ATLAS.png".into());
        let (first, before) = (studio.json(command), times(&studio));
        let second = studio.run(&format!("{command} --json -v")).exits(0).says(&["differs in letter case"]);
        assert!(!second.err.contains("imported") && times(&studio) == before, "{command}");
        for field in ["warnings", "notes", "files_read", "file_bytes", "images", "meshes", "triangles", "shared_packs"]
        {
            let last = |report: &Value| report["packs"].as_array().unwrap().last().unwrap()[field].clone();
            assert_eq!(last(&first), last(&second.json()), "{command}");
        }
        assert_eq!(second.json()["cooked"], 0);
    }
}

#[test]
fn every_kind_of_change_is_seen() {
    let studio = Studio::new();
    studio.kit(&["a", "b"]);
    studio.edited_model("kit/c", 3, |document| document["images"][0]["uri"] = "late.png".into());
    let cook = |flags: &str, wanted: [&str; 3]| {
        assert_eq!(statuses(&studio.json(&format!("kit -o out --placeholders {flags}"))), wanted, "{flags}");
    };
    let (cooked, same) = ("cooked", "unchanged");
    cook("", [cooked; 3]);

    // A tool that restores files may give a changed one its old size and time.
    if cfg!(unix) {
        let (time, text) = (studio.modified("kit/a.gltf"), String::from_utf8(studio.read("kit/a.gltf")).unwrap());
        studio.write("kit/a.gltf", text.replace("paint", "stain"));
        File::options().write(true).open(studio.path("kit/a.gltf")).unwrap().set_modified(time).unwrap();
        cook("", [cooked, same, same]);
    }
    let mut damaged = studio.read("out/b.pack");
    damaged[100] ^= 1;
    studio.write("out/b.pack", damaged);
    cook("", [same, cooked, same]);
    fs::remove_file(studio.path("out/a.pack")).unwrap();
    cook("", [cooked, same, same]);
    studio.write("kit/LATE.png", png(16, 1));
    cook("", [same, same, cooked]);
    studio.write("kit/late.png", png(16, 2));
    cook("", [same, same, cooked]);
    studio.write("firecook.toml", "[[texture]]\nmatch = 'b_normal.png'\nmips = false");
    cook("", [same, cooked, same]);
    cook("--no-lods", [cooked; 3]);
    cook("--no-lods --share", [cooked, cooked, same]);
    studio.edited_model("kit/b", 2, |_| {});
    cook("--no-lods --share", [cooked, cooked, same]);
}
