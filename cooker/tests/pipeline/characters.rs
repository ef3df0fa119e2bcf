//! FBX and files of clips, in folders, settings and build systems.

use std::fs;

use crate::studio::*;

/// `art/` has the sample rig, and `art/moves/` its clips.
fn studio() -> Studio {
    let studio = Studio::new();
    for (name, folder) in
        [("Warden.gltf", "art"), ("Warden.bin", "art"), ("March.fbx", "art/moves"), ("Signal.fbx", "art/moves")]
    {
        studio.write(&format!("{folder}/{name}"), fs::read(in_repository("assets/Warden").join(name)).unwrap());
    }
    studio
}

fn clip_names(studio: &Studio, pack: &str) -> Vec<String> {
    studio.with_pack(pack, |content| content.animations.clips.iter().map(|clip| clip.name.clone()).collect())
}

#[test]
fn a_folder_cooks_fbx_when_it_is_included() {
    let studio = studio();
    studio.run("art -o plain").exits(0).says(&["--include fbx"]);
    assert_eq!(studio.packs("plain").len(), 1);
    studio.run("art -o all --include fbx --strict").exits(0);
    assert_eq!(clip_names(&studio, "all/moves/March.pack"), ["Take 001"]);
}

#[test]
fn a_file_of_clips_is_a_dependency_and_is_never_overwritten() {
    let (studio, cook) = (studio(), "art/Warden.gltf --clips art/moves/March.fbx --clips art/moves/Signal.fbx");
    studio.run(&format!("{cook} -o a.pack --depfile a.d --strict")).exits(0);
    assert_eq!(clip_names(&studio, "a.pack"), ["March", "Signal"]);
    assert!(String::from_utf8(studio.read("a.d")).unwrap().contains("art/moves/Signal.fbx"));
    studio.run(&format!("{cook} -o art/moves/March.fbx")).exits(1).says(&["overwrite"]);
    studio.run("art/Warden.gltf --clips gone.fbx").exits(1).says(&["gone.fbx", "not found"]);
}

#[test]
fn settings_give_clips_root_motion_and_markers_and_a_changed_clip_is_cooked_again() {
    let studio = studio();
    let settings = "[[override]]\nmatch = 'Warden.gltf'\nclips = ['moves\\March.fbx']\n\
                    [[clip]]\nmatch = 'mar*'\nmodel = 'Warden.*'\nroot-motion = ['z', 'heading']\nmarkers = { step = [0.75, 0.25] }\n\
                    [[clip]]\nmatch = 'Mrach'\nroot-motion = true\n";
    studio.write("art/firecook.toml", settings);
    studio.run("art -o out --strict").exits(0).says(&["line 9", "no clip"]);
    studio.with_pack("out/Warden.pack", |content| {
        let clip = &content.animations.clips[0];
        assert_eq!(
            (clip.markers.iter().map(|it| it.time).collect(), clip.root_motion.is_some()),
            (vec![0.25, 0.75], true)
        );
    });
    studio.write("art/moves/March.fbx", studio.read("art/moves/Signal.fbx"));
    assert_eq!(studio.json("art -o out")["cooked"], 1);

    studio.write(
        "art/firecook.toml",
        "[defaults]\nroot-motion = true\n[[clip]]\nroot-motion = 'up'\nmarkers = { step = -1 }\n",
    );
    studio.run("art -o out").exits(1).says(&["belongs under [[clip]]", "need a glob", "\"heading\"", "left = 0.2"]);
}
