//! Characters, artists' conventions and a level's own look: in the pack's bytes, and in the picture.

use std::fs;

use end_to_end::assembled::{assembled, sunny, variety};
use end_to_end::programs::*;
use end_to_end::shapes::pack_bytes;
use end_to_end::tamper;
use firepack::*;

use crate::pack_bytes::assert_reads_as;

#[test]
fn the_golden_packs_mean_what_they_meant() {
    for (name, content) in [("assembled.pack", assembled()), ("sunny.pack", sunny()), ("variety.pack", variety())] {
        let golden = fs::read(project_path("tests/golden").join(name)).unwrap();
        assert_reads_as(&golden, &content);
        assert!(pack_bytes(&content) == golden);
    }
}

#[test]
fn info_says_what_colliders_and_suns_take_on_disk() {
    let shop = Workshop::default();
    for (content, name, bytes) in [(assembled(), "colliders", 2 * (3 * 12 + 12)), (sunny(), "environment", 2 * 6 * 4)] {
        fs::write(shop.path("a.pack"), pack_bytes(&content)).unwrap();
        let info = shop.json("firecook info a.pack --top 100");
        let parts = info["largest_on_disk"].as_array().unwrap();
        let part = parts.iter().find(|part| part["name"] == name || part["kind"] == name).unwrap();
        assert_eq!(part["bytes"], bytes);
        assert_eq!(info["file_bytes"], parts.iter().map(|part| part["bytes"].as_u64().unwrap()).sum::<u64>());
    }
}

#[test]
fn damage_that_keeps_the_checksums_is_refused_or_harmless() {
    for pack in [assembled(), sunny(), variety()].map(|content| pack_bytes(&content)) {
        let (mut random, mut refused) = (fastrand::Rng::with_seed(5), 0);
        for _ in 0..5000 {
            let file = PackFile::from_bytes(&tamper::corrupted(&pack, &mut random)).unwrap();
            match Pack::open(file.bytes()).and_then(Pack::verify) {
                // Clusters that no longer fit their mesh are left out by writing, and by validating again.
                Ok(content) => assert_reads_as(&pack_bytes(&content), &content.into_inner().validate().unwrap()),
                Err(_) => refused += 1,
            }
        }
        assert!((1000..5000).contains(&refused), "{refused}");
    }
}

#[test]
fn a_record_that_would_replace_another_is_refused() {
    for (content, tag, words) in [
        (assembled(), "LOOK", "more than one record"),
        (assembled(), "PLAY", "clip 1 is out of order"),
        (variety(), "MODL", "render object 0 is listed twice"),
    ] {
        let pack = pack_bytes(&content);
        let entry = tamper::entries(&pack).into_iter().find(|entry| entry.tag == tag).unwrap();
        let twice = pack[entry.bytes.clone()][8..].repeat(2);
        let table = [&2_u64.to_le_bytes(), &twice[..]].concat();
        let pack = tamper::with_bytes(&pack, tag, &table);
        let message = Pack::open(PackFile::from_bytes(&pack).unwrap().bytes()).unwrap_err().to_string();
        assert!(message.contains(words), "wanted {words:?} in {message:?}");
    }
}

#[test]
fn each_rule_of_a_sun_is_checked() {
    type Damage = fn(&mut Sun);
    let cases: [(Damage, &str); 6] = [
        (|sun| sun.direction = [0.0; 3], "not of unit length"),
        (|sun| sun.irradiance[1] = f32::NAN, "irradiance is [3.0, NaN"),
        (|sun| sun.radius = 1.5, "radius is 1.5"),
        (|sun| sun.diffuse.layout.shape = ImageShape::Flat, "must be RGB9E5 cubes"),
        (|sun| sun.specular.layout.mip_count = 2, "cannot have 2 levels"),
        (|sun| sun.specular.texels.to_mut().truncate(20), "20 bytes of texels"),
    ];
    for (damage, words) in cases {
        let mut content = sunny();
        damage(content.assets.environments[1].sun.as_mut().unwrap());
        let message = content.validate().expect_err(words).to_string();
        assert!(message.contains(words), "wanted {words:?} in {message:?}");
    }
}

#[test]
fn each_rule_is_checked() {
    type Damage = fn(&mut SceneContent<'static>);
    let cases: [(Damage, &str); 12] = [
        (|c| c.assets.colliders[0].node = NodeId(3), "refers to node 3"),
        (|c| c.assets.collision_meshes.truncate(1), "refers to collision mesh 1"),
        (|c| c.assets.collision_meshes[0].triangles.to_mut()[0][1] = 3, "refers to position 3"),
        (|c| c.assets.collision_meshes[0].positions.to_mut()[0][1] = f32::NAN, "NaN"),
        (|c| c.animations.clips[1].speed = f32::INFINITY, "its speed is inf"),
        (|c| c.animations.clips[1].phase = 1.5, "its phase is 1.5"),
        (|c| c.animations.clips[1].markers[1].time = 2.5, "a marker lies outside"),
        (|c| c.animations.clips[1].markers.reverse(), "go backwards"),
        (|c| c.animations.clips[1].root_motion = Some(RootMotion::new(CurveId(0), CurveId(0))), "must have 1"),
        (|c| c.animations.curves.truncate(1), "root motion: it refers to curve 1"),
        (|c| c.look.exposure = Some(Exposure::Fixed(0.0)), "its exposure is 0"),
        (|c| c.look.sky_intensity = Some(-1.0), "intensity is negative"),
    ];
    for (damage, words) in cases {
        let mut content = assembled();
        damage(&mut content);
        let message = content.validate().expect_err(words).to_string();
        assert!(message.contains(words), "wanted {words:?} in {message:?}");
    }
}

/// Cooks `lines` into `NAME.pack`, with the sample soldier as `Warden`, and a floor and a box.
fn cook_level(shop: &Workshop, name: &str, lines: &str) {
    let samples =
        ["Warden/Warden.gltf", "Warden/Warden.bin", "Warden/March.fbx", "Level/models/yard.obj", "Studio/studio.hdr"];
    for sample in samples.map(|sample| project_path("assets").join(sample)) {
        fs::copy(&sample, shop.path("").join(sample.file_name().unwrap())).unwrap();
    }
    let models = "Model Warden Warden.gltf\nClips Warden March.fbx\nModel Yard yard.obj";
    fs::write(shop.path(&format!("{name}.scene")), format!("{models}\n{lines}")).unwrap();
    shop.succeed(&format!("firecook {name}.scene --strict --max-texture-size 16"));
}

#[test]
fn speed_and_phase_say_where_a_clip_stands() {
    let shop = Workshop::default();
    cook_level(&shop, "plain", "Entity a model Warden animation March");
    cook_level(&shop, "paced", "Entity a model Warden animation March speed -2 phase 0.25");
    let at =
        |pack: &str, time: f32| shop.screenshot(&format!("{pack}.pack --eye 4,1,0.5 --target 0,1,0.5 --time {time}"));
    assert!(at("paced", 0.25) == at("plain", 0.75));
    assert!(share_differing(&at("paced", 0.25), &at("plain", 0.25)) > 0.01);
}

#[test]
fn a_levels_look_is_the_default_and_flags_win() {
    let (shop, things) = (Workshop::default(), "Environment studio.hdr\nEntity a model Warden");
    cook_level(&shop, "plain", things);
    cook_level(&shop, "own", &format!("{things}\nLook exposure 2 sky yes sky-rotation 90 sky-intensity 0.25"));
    assert!(
        shop.screenshot("own.pack")
            == shop.screenshot("plain.pack --exposure 2 --sky --sky-rotation 90 --environment-intensity 0.25")
    );
    assert!(
        shop.screenshot("plain.pack")
            == shop.screenshot("own.pack --exposure 1 --no-sky --sky-rotation 0 --environment-intensity 1")
    );

    // Turning the model and the camera with the sky changes nothing.
    cook_level(&shop, "turned", &format!("{things} ry 90\nLook sky-rotation 90"));
    let [plain, turned, unturned] =
        ["plain.pack --eye 0,1,3", "turned.pack --eye 3,1,0", "turned.pack --eye 3,1,0 --sky-rotation 0"]
            .map(|arguments| shop.screenshot(&format!("{arguments} --target 0,1,0 --sky")));
    assert!(share_differing(&plain, &turned) < 0.002 && share_differing(&plain, &unturned) > 0.02);
}

#[test]
fn automatic_exposure_gives_one_picture_however_bright_the_sun() {
    let shop = Workshop::default();
    let pictures = ["0.01", "100000"].map(|lux| {
        cook_level(
            &shop,
            "a",
            &format!("Entity a model Yard\nSun s rx -60 intensity {lux}\nLook exposure auto sky-intensity 0"),
        );
        shop.screenshot("a.pack --eye 0,3,0.1 --target 0,0,0")
    });
    assert!(pictures.iter().all(|picture| picture.get_pixel(80, 60)[1].abs_diff(128) < 5));
}

#[test]
fn a_light_can_go_without_shadows_and_a_camera_goes_by_its_entity() {
    let (shop, things) = (
        Workshop::default(),
        "Entity a model Warden y 0.3\nEntity b model Yard\nEntity crane y 3\nCamera c parent crane z 4 target 0 -2 0",
    );
    cook_level(&shop, "with", &format!("{things}\nSun s rx -40 ry 60"));
    cook_level(&shop, "without", &format!("{things}\nSun s rx -40 ry 60 shadow no"));
    let without = shop.screenshot("without.pack --camera c --exposure 0.4");
    assert!(without == shop.screenshot("with.pack --camera crane --exposure 0.4 --no-shadows"));
    assert!(share_differing(&without, &shop.screenshot("with.pack --camera c --exposure 0.4")) > 0.003);
}

#[test]
fn choosing_a_clip_that_moves_nothing_that_is_drawn_is_warned_of() {
    let shop = Workshop::default();
    cook_level(&shop, "a", "Entity seen model Warden\nEntity gone model Warden visible no");
    for (clip, warns) in [("seen/March", false), ("gone/March", true)] {
        let output = shop.run(&format!("fireplay a.pack --animation {clip} --screenshot a.png --size 8x8"));
        assert_eq!(
            (output.status.success(), String::from_utf8_lossy(&output.stderr).contains("moves nothing")),
            (true, warns)
        );
    }
}

#[test]
fn an_artists_levels_are_drawn_one_at_a_time_by_both_rasterisers() {
    let shop = Workshop::default();
    let obj = "mtllib a.mtl\nv -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nv 0 1 0\no A_LOD0\nusemtl Red\nf 1 2 3 4\n\
               o A_LOD1\nusemtl Green\nf 1 2 5\no UCX_A\nf 1 2 3 4\n";
    fs::write(shop.path("a.obj"), obj).unwrap();
    fs::write(shop.path("a.mtl"), "newmtl Red\nKd 1 0 0\nnewmtl Green\nKd 0 1 0\n").unwrap();
    for options in ["", "--flatten --compress small"] {
        shop.succeed(&format!("firecook a.obj --artist-lods --colliders --strict {options}"));
        assert_eq!(shop.json("firecook info a.pack")["colliders"][0]["name"], "UCX_A");
        for (rasterizer, (error, color)) in
            ["hardware", "compute"].into_iter().flat_map(|it| [(it, (1, [255, 0, 0])), (it, (200, [0, 255, 0]))])
        {
            let picture = shop.screenshot(&format!(
                "a.pack --eye 0,0,5 --view base-color --msaa 1 --rasterizer {rasterizer} --lod-error {error}"
            ));
            assert!(
                picture.get_pixel(80, 60).0 == color
                    && picture.pixels().all(|it| it.0 == color || it.0 == [0x20, 0x24, 0x28])
            );
        }
    }
}

#[test]
fn the_sample_level_has_root_motion_markers_levels_and_a_collider() {
    let shop = Workshop::default();
    shop.cook("Level/level.scene", "level.pack", "--strict --drop-unused-clips --compress small --max-texture-size 16");
    let info = shop.json("firecook info level.pack");
    let march = info["animations"].as_array().unwrap().iter().find(|clip| clip["name"] == "recruit/March").unwrap();
    assert!((march["root_motion"]["translation"][2].as_f64().unwrap() - 1.2).abs() < 0.003, "{march}");
    assert_eq!(
        (&march["markers"][1]["name"], &info["counts"]["animations"], &info["counts"]["colliders"]),
        (&"right".into(), &5.into(), &1.into())
    );
    assert!(share_covered(&shop.screenshot("level.pack --camera close")) > 0.3);
}
