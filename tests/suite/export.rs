//! Exporting packs, and cooking the exports again. `tests/export/check.py` adds the Khronos validator and the pictures.

use std::fs;

use end_to_end::awkward::awkward;
use end_to_end::everything::everything;
use end_to_end::programs::{Workshop, assert_fails};
use end_to_end::shapes::{add_shown, colored, square};
use firepack::*;
use glam::Affine3A;

/// The content after it has been exported and cooked again with nothing lossy, and the export's notes.
fn round_trip(content: &SceneContent<'_>) -> (SceneContent<'static>, Vec<String>) {
    let shop = Workshop::default();
    write_file(content, shop.path("first.pack")).unwrap();
    let exported = firecook::export(shop.path("first.pack"), shop.path("out.glb")).unwrap();
    let mut options = firecook::Options::default();
    (options.textures, options.optimize, options.strict) = (firecook::TextureQuality::Raw, false, true);
    firecook::cook(shop.path("out.glb"), shop.path("second.pack"), &options).unwrap();
    let file = PackFile::read(shop.path("second.pack")).unwrap();
    let notes = exported.notes.iter().map(|note| format!("{}: {}", note.place, note.message));
    (Pack::open(file.bytes()).unwrap().verify().unwrap().into_inner().to_static(), notes.collect())
}

fn material<'c>(content: &'c SceneContent<'_>, name: &str) -> &'c Material {
    content.assets.materials.iter().find(|material| material.name == name).unwrap()
}

fn node<'c>(content: &'c SceneContent<'_>, name: &str) -> Node<'c> {
    content.scene.node(content.scene.find(name).unwrap()).unwrap()
}

/// The first texel of the image in a slot.
fn texel(content: &SceneContent<'_>, material: &Material, slot: TextureSlot) -> [u8; 4] {
    let image = content.assets.textures[material.texture(slot).unwrap().texture.index()].image;
    *content.assets.images[image.index()].texels.first_chunk().unwrap()
}

#[test]
fn every_kind_of_record_comes_back() {
    let (before, (after, _)) = (everything(), round_trip(&everything()));
    assert_eq!(
        (&after.scene.name, &after.scene.extras, &after.metadata),
        (&before.scene.name, &before.scene.extras, &before.metadata)
    );
    assert_eq!((&after.assets.lights, &after.assets.cameras), (&before.assets.lights, &before.assets.cameras));
    assert_eq!(
        (&after.assets.variants, &after.assets.skins[0].joint_from_mesh),
        (&before.assets.variants, &before.assets.skins[0].joint_from_mesh)
    );

    for old in &before.assets.materials {
        let new = material(&after, &old.name);
        assert_eq!(
            (&new.extras, new.shading, new.alpha_mode, new.double_sided),
            (&old.extras, old.shading, old.alpha_mode, old.double_sided)
        );
        // These have no effect on the materials that set them.
        let is_read = |parameter: &Parameter| !matches!(parameter, Parameter::AlphaCutoff | Parameter::Glossiness);
        for &parameter in Parameter::ALL.iter().filter(|parameter| is_read(parameter)) {
            assert_eq!(new.get(parameter), old.get(parameter), "{} of {}", parameter.name(), old.name);
        }
        for (slot, used) in old.textures().filter(|(slot, _)| *slot != TextureSlot::SpecularGlossiness) {
            let again = new.texture(slot).unwrap();
            let [old_texture, new_texture] =
                [(&before, used), (&after, again)].map(|(all, used)| &all.assets.textures[used.texture.index()]);
            assert_eq!(
                (again.uv_set, again.transform, new_texture.sampler),
                (used.uv_set, used.transform, old_texture.sampler)
            );
        }
    }

    let (body, old) = (node(&after, "body"), &before.assets.meshes[0]);
    let new = &after.assets.meshes[after.assets.render_objects[body.render_objects[0].index()].mesh.index()];
    assert_eq!((body.extras, body.morph_weights, body.skin), (r#"{"health":3}"#, &[0.5, 1.0][..], Some(SkinId(0))));
    assert_eq!(
        (&new.positions, &new.normals, &new.colors, &new.morphs),
        (&old.positions, &old.normals, &old.colors, &old.morphs)
    );
    assert_eq!((new.uv_sets[0].to_floats(), new.tangents[0].unpack()[3]), (old.uv_sets[0].to_floats(), -1.0));
    assert_eq!(new.influences[0], Influences { joints: [0, 1, 0, 0], weights: [40000, 25535, 0, 0] });
    assert_eq!(after.assets.meshes.iter().map(|mesh| mesh.topology.corners()).collect::<Vec<_>>(), [3, 3, 2, 1]);
    assert_eq!(after.scene.nodes().filter(|node| !node.visible).count(), 1);

    // An orthographic camera has no aspect ratio for the second clip to move.
    let summary = |clip: &Clip| (clip.name.clone(), clip.duration, clip.bindings.len());
    assert_eq!(
        after.animations.clips.iter().map(summary).collect::<Vec<_>>(),
        [("all".into(), 2.0, 9), ("spare".into(), 2.0, 11)]
    );
}

#[test]
fn what_gltf_cannot_hold_is_named() {
    let wanted = [
        (r#"mesh 1 "orphan""#, "no render object"),
        (r#"custom section 0 "navm""#, "own section"),
        (r#"material 0 "glowing""#, "roughnessFactor"),
        (r#"material 0 "glowing""#, "ior"),
        ("camera 0", "negative near"),
        (r#"material 0 "glowing""#, "not JSON"),
        (r#"image 1 "bright""#, "dynamic range"),
        (r#"image 2 "unread""#, "no material reads"),
        (r#"node 6 "stretching""#, "shear"),
        (r#"clip 0 "long""#, "cannot animate"),
        (r#"clip 2 "short""#, "longer"),
    ];
    let (_, notes) = round_trip(&awkward());
    let is_match = |(note, (place, words)): (&String, (&str, &str))| note.starts_with(place) && note.contains(words);
    assert!(notes.len() == wanted.len() && notes.iter().zip(wanted).all(is_match), "{notes:#?}");

    let notes = round_trip(&everything()).1.concat();
    assert!(
        ["environments", "levels of detail", "casts no shadow", "waits to be chosen"]
            .iter()
            .all(|words| notes.contains(words))
    );
}

#[test]
fn what_gltf_holds_in_another_way_keeps_its_meaning() {
    let (before, (after, _)) = (awkward(), round_trip(&awkward()));
    let glowing = material(&after, "glowing");
    assert_eq!(
        (glowing.get(Parameter::Emissive), glowing.get(Parameter::EmissiveStrength)),
        (&[1.0, 0.5, 0.0][..], &[4.0][..])
    );
    assert_eq!((glowing.extras.as_str(), glowing.get(Parameter::NormalScale)), ("\"not JSON\"", &[0.0][..]));
    assert_eq!((after.assets.lights[0].color, after.assets.lights[0].intensity), ([1.0, 0.5, 0.0], 6.0));
    let object = &after.assets.render_objects[node(&after, "bare").render_objects[0].index()];
    assert_ne!(object.material_for(Some(VariantId(0))), object.material);

    let rider = |content: &SceneContent<'_>| {
        Affine3A::from_cols_array_2d(&content.scene.rest_transforms()[content.scene.find("rider").unwrap().index()])
    };
    assert!(rider(&after).abs_diff_eq(rider(&before), 1e-5), "{} is not {}", rider(&after), rider(&before));
    assert_eq!(after.animations.clips.iter().map(|clip| clip.duration).collect::<Vec<_>>(), [3.0, 2.0, 1.0]);
}

#[test]
fn texels_are_encoded_as_their_slot_expects() {
    let mut content = SceneContent::default();
    let mut add = |format, swizzle, texels: Vec<u8>| {
        let mut layout = ImageLayout::new(1, 1, format);
        layout.swizzle = swizzle;
        let image = content.assets.add_image(Image::new("", layout, texels));
        Some(TextureUse::new(content.assets.add_texture(Texture::new(image))))
    };
    use Channel::*;
    // A block of BC4 whose indices are all 0 has the value of its first byte.
    let bc5 = |first: u8, second: u8| [[first, 0, 0, 0, 0, 0, 0, 0], [second, 0, 0, 0, 0, 0, 0, 0]].concat();
    let mut paint = colored([1.0; 4]);
    paint.name = "paint".into();
    paint.set_texture(TextureSlot::BaseColor, add(ImageFormat::Rgba8, [Red, Green, Blue, Alpha], vec![128, 0, 255, 9]));
    paint.set_texture(TextureSlot::MetallicRoughness, add(ImageFormat::Bc5, [One, Red, Green, One], bc5(10, 20)));
    paint.set_texture(TextureSlot::Normal, add(ImageFormat::Bc5, [Red, Green, One, One], bc5(204, 128)));
    paint.set_texture(TextureSlot::Occlusion, add(ImageFormat::Rgba8Srgb, [Red, Zero, Zero, One], vec![188, 7, 7, 7]));
    add_shown(&mut content, square(), paint, Transform::IDENTITY);

    let (after, _) = round_trip(&content);
    let slots = [TextureSlot::BaseColor, TextureSlot::MetallicRoughness, TextureSlot::Normal, TextureSlot::Occlusion];
    // Half of the light is 188 in sRGB, and a unit normal with an x of 0.6 has a z of 0.8.
    let wanted = [[188, 0, 255, 9], [255, 10, 20, 255], [204, 128, 229, 255], [128, 0, 0, 255]];
    assert_eq!(slots.map(|slot| texel(&after, material(&after, "paint"), slot)), wanted);
}

#[test]
fn the_program_reports_and_replaces_only_its_own_exports() {
    let shop = Workshop::default();
    shop.cook("Level/level.scene", "level.pack", "--max-texture-size 16");
    shop.cook("AnimatedCube/AnimatedCube.gltf", "cube.pack", "--max-texture-size 16");
    let report = shop.json("firecook export level.pack -o out/a.glb");
    assert_eq!((&report["status"], &report["notes"][0]["kind"]), (&"exported".into(), &"not-exported".into()));
    assert_eq!(report["file_bytes"], fs::metadata(shop.path("out/a.glb")).unwrap().len());
    assert_eq!(shop.json("firecook export level.pack -o out/a.glb")["status"], "unchanged");
    assert_eq!(shop.json("firecook export cube.pack -o out/a.glb")["status"], "exported");

    let mut by_an_artist = fs::read(shop.path("out/a.glb")).unwrap();
    let generator = by_an_artist.windows(8).position(|word| word == b"firecook").unwrap();
    by_an_artist[generator..][..8].copy_from_slice(b"Blender ");
    fs::write(shop.path("cube.glb"), &by_an_artist).unwrap();
    for output in ["cube.glb", "new/../cube.glb", "cube.pack", "level.pack"] {
        let before = fs::read(shop.path(output.trim_start_matches("new/../"))).unwrap();
        assert_fails(&shop.run(&format!("firecook export cube.pack -o {output}")), 1, &[output, "would overwrite"]);
        assert_eq!(fs::read(shop.path(output)).unwrap(), before);
    }
    assert_fails(&shop.run("firecook export cube.pack -o a.gltf"), 1, &["ends in .glb"]);
    assert_fails(&shop.run("firecook export cube.pack"), 2, &["--output"]);
}

#[test]
fn a_damaged_pack_is_not_exported() {
    let shop = Workshop::default();
    shop.cook("AnimatedCube/AnimatedCube.gltf", "cube.pack", "--max-texture-size 16");
    let mut bytes = fs::read(shop.path("cube.pack")).unwrap();
    bytes[70] ^= 1;
    fs::write(shop.path("cube.pack"), bytes).unwrap();
    assert_fails(&shop.run("firecook export cube.pack -o a.glb"), 1, &["cube.pack", "section TEXL[0]"]);
    assert!(!shop.path("a.glb").exists());
}

#[test]
fn whatever_verifies_is_exported_without_a_panic() {
    let (shop, mut random) = (Workshop::default(), fastrand::Rng::with_seed(7));
    for pack in [everything(), awkward()].map(|content| end_to_end::shapes::pack_bytes(&content)) {
        let exported = (0..1500).filter(|_| {
            fs::write(shop.path("a.pack"), end_to_end::tamper::corrupted(&pack, &mut random)).unwrap();
            firecook::export(shop.path("a.pack"), shop.path("a.glb")).is_ok()
        });
        assert!(exported.count() > 100);
    }
}
