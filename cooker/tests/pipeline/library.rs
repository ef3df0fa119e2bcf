//! The crate, called as another program would.

use firecook::{Cache, Options, cook};

use crate::studio::Studio;

#[test]
fn a_cook_reports_its_work_and_matches_the_program() {
    let studio = Studio::new();
    studio.model("a", 1);
    let mut options = Options::default();
    options.cache = Some(Cache::new(studio.path("own cache")));
    let [first, second] = [(); 2].map(|()| cook(studio.path("a.gltf"), studio.path("own.pack"), &options).unwrap());
    assert_eq!((first.written, first.images_cooked, first.meshes_cooked, first.triangles), (true, 2, 1, 512));
    assert_eq!((second.written, second.cache_hits, second.trace.files_read.len()), (false, 3, 4));
    assert_eq!((options.progress.found(), options.progress.done()), (6, 6));
    studio.run("a.gltf").exits(0);
    assert!(studio.read("a.pack") == studio.read("own.pack"));
}

#[test]
fn an_error_keeps_the_users_text_and_prints_it_harmlessly() {
    let studio = Studio::new();
    studio.edited_model("a", 1, |document| document["materials"][0]["alphaMode"] = "\x1b[2J".into());
    let error = cook(studio.path("a.gltf"), studio.path("a.pack"), &Options::default()).unwrap_err();
    assert_eq!(error.errors[0].place, "materials[0].alphaMode");
    assert!(error.errors[0].message.contains("\x1b[2J") && error.to_string().contains(r"\u{1b}[2J"), "{error}");
    assert!(!studio.path("a.pack").exists());
}
