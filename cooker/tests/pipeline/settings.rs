//! `firecook.toml`.

use crate::studio::Studio;

const SETTINGS: &str = "\
# Größen
[defaults]
max-texture-size = 64

[[override]]
match = 'ui'
textures = 'raw'
max_texture_size = 32

[[override]]
match = ['*.wip.gltf', '/b.gltf']
skip = true
";

fn first_image(studio: &Studio, pack: &str) -> (u32, &'static str) {
    studio.with_pack(pack, |content| {
        (content.assets.images[0].layout.width, content.assets.images[0].layout.format.name())
    })
}

#[test]
fn flags_win_over_overrides_which_win_over_defaults() {
    let studio = Studio::new();
    studio.write("firecook.toml", SETTINGS);
    for name in ["art/b", "art/UI/icons/c", "art/d.wip", "art/own/e"] {
        studio.model(name, 1);
    }
    studio.write("art/own/firecook.toml", "[defaults]\nmax-texture-size = 8");
    studio.run("art -o packs").exits(0);
    assert_eq!(studio.files("packs"), ["packs/UI/icons/c.pack", "packs/b.pack", "packs/own/e.pack"]);
    assert_eq!(first_image(&studio, "packs/b.pack"), (64, "bc7-srgb"));
    assert_eq!(first_image(&studio, "packs/UI/icons/c.pack"), (32, "rgba8-srgb"));
    assert_eq!(first_image(&studio, "packs/own/e.pack"), (8, "bc7-srgb"));

    for (flags, wanted) in [
        ("--max-texture-size 16", (16, "rgba8-srgb")),
        ("--no-config", (128, "bc7-srgb")),
        ("--root art", (128, "bc7-srgb")),
        ("--config art/own/firecook.toml", (8, "bc7-srgb")),
    ] {
        studio.run(&format!("art/UI/icons/c.gltf -o c.pack {flags}")).exits(0);
        assert_eq!(first_image(&studio, "c.pack"), wanted, "{flags}");
    }
}

#[test]
fn the_file_reads_the_same_however_it_was_saved() {
    let studio = Studio::new();
    studio.model("ui/a", 1);
    let windows = format!("\u{feff}{}", SETTINGS.replace('\n', "\r\n").replace("'ui'", r"'ui\*.gltf'"));
    let latin_1 = SETTINGS.chars().map(|letter| letter as u8).collect();
    let [little, big] =
        [u16::to_le_bytes, u16::to_be_bytes].map(|order| windows.encode_utf16().flat_map(order).collect());
    for bytes in [windows.clone().into_bytes(), SETTINGS.replace('\n', "\r").into_bytes(), latin_1, little, big] {
        studio.write("firecook.toml", bytes);
        studio.run("ui/a.gltf").exits(0);
        assert_eq!(first_image(&studio, "ui/a.pack"), (32, "rgba8-srgb"));
    }
}

#[test]
fn every_mistake_is_named_once_with_its_line_and_a_suggestion() {
    let studio = Studio::new();
    studio.model("art/a", 1);
    studio.model("art/b", 1);
    let mistakes = "flatten = true\n[defaults]\nmax-textur-size = 8\ntextures = 'good'\n[budgets]\n\
                    [[override]]\nbudget = { triangle = 1, gpu-bytes = '3 furlongs' }\n";
    studio.write("firecook.toml", mistakes);
    let run = studio.run("art -o packs").exits(1).says(&[
        "line 1: unknown key `flatten`; it belongs under [defaults]",
        "line 3: unknown key `max-textur-size`; did you mean `max-texture-size`?",
        "line 4: `textures` is 'good'",
        "line 5: unknown key `budgets`; did you mean `budget`?",
        "line 6: an override needs a glob",
        "line 7: unknown key `triangle`; did you mean `triangles`?",
        "line 7: `gpu-bytes` is '3 furlongs'",
    ]);
    assert_eq!(run.err.matches("error:").count(), 7);
    studio.write("firecook.toml", "[defaults]\n\nstrict = yes");
    studio.run("art/a.gltf").exits(1).says(&["firecook.toml: line 3"]);
}

#[test]
fn an_invisible_character_is_named_only_where_it_is_the_cause() {
    let studio = Studio::new();
    studio.model("a", 1);
    let error_for = |line: &str| {
        studio.write("firecook.toml", format!("[defaults]\n{line}\nlods = true\n"));
        studio.run("a.gltf").exits(1).says(&["firecook.toml: line 2"])
    };
    error_for("strict\u{a0}= true").says(&["column 7 has a no-break space (U+00A0)"]);
    error_for("strict =\u{3000}true # a\u{a0}b").says(&["column 9 has an unusual space (U+3000)"]);
    error_for("str\u{200b}ict = true").says(&["column 4 has an invisible character (U+200B)", "delete it"]);
    error_for("scene = 'a\u{a0}b'\u{a0}").says(&["column 14 has a no-break space"]);
    assert!(!error_for("strict = yes # a\u{a0}b").err.contains("no-break"));
    assert!(!error_for("x = 1").says(&["the keys here are"]).err.contains("did you mean"));
}
