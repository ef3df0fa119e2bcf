//! `--compress`.

use firepack::PackFile;
use glam::Vec3;

use crate::studio::{FIRECOOK, Run, Studio, in_repository, photo, psnr};

#[test]
fn lossless_decodes_to_the_plain_pack_whatever_the_threads() {
    let studio = Studio::new();
    for sample in ["Level/level.scene", "Showcase/Showcase.gltf"] {
        let cook = |flags: &str| {
            let output = studio
                .program(FIRECOOK, &format!("--max-texture-size 128 {flags}"))
                .arg(in_repository("assets").join(sample))
                .output();
            Run::from(output.unwrap()).exits(0)
        };
        cook("-o plain.pack");
        cook("-o a.pack --compress lossless -j 1");
        cook("-o b.pack --compress lossless -j 5");
        let (plain, compressed) = (studio.read("plain.pack"), studio.read("a.pack"));
        assert!(compressed == studio.read("b.pack") && compressed.len() * 3 < plain.len() * 2, "{sample}");
        assert!(PackFile::from_bytes(&compressed).unwrap().plain_bytes().unwrap() == plain, "{sample}");
        let info = studio.json("info a.pack");
        assert!(
            info["compressed"] == true && info["plain_bytes"] == plain.len() && info["file_bytes"] == compressed.len()
        );
        studio.run("diff plain.pack a.pack").exits(1).says(&["the same items"]);
        assert!(studio.files(".").iter().all(|name| !name.contains(".tmp")));
    }
}

#[test]
fn small_trades_the_stated_texel_error_for_size() {
    let (studio, source) = (Studio::new(), photo(512, 1));
    source.save(studio.path("wall.png")).unwrap();
    let cook = |flags: &str| {
        studio.run(&format!("wall.png --compress {flags}")).exits(0);
        let quality = studio.with_pack("wall.pack", |content| psnr(&content.assets.images[0], &source, 0..3));
        (studio.read("wall.pack").len(), 65025.0 / 10_f64.powf(quality / 10.0))
    };
    let (mut size_before, plain_error) = cook("lossless");
    assert_eq!(cook("small --texel-error 0").1, plain_error);
    for (flags, stated) in [("small --texel-error 2", 2.0), ("small", 4.0), ("small --texel-error 10", 10.0)] {
        let (size, error) = cook(flags);
        assert!(
            size * 10 < size_before * 9 && error <= plain_error + stated * stated,
            "{flags}: {size} bytes, {error}"
        );
        size_before = size;
    }
    let bytes = studio.read("wall.pack");
    assert_eq!(studio.json("wall.png --compress small --texel-error 10")["packs"][0]["images_cooked"], 0);
    cook("small --texel-error 10 --no-cache -j 1");
    assert!(studio.read("wall.pack") == bytes);
}

/// An OBJ of a hilly tile that starts at the column `left` of one landscape.
fn tile(left: u32, side: u32) -> String {
    let vertex = |at: u32| {
        let (x, z) = ((left + at % side) as f32, (at / side) as f32);
        format!("v {} {} {}\n", x * 0.0731, (x * 0.31).sin() * (z * 0.17).cos() * 0.3, z * 0.0731)
    };
    let face = |at: u32| format!("f {} {} {} {}\n", at + 1, at + side + 1, at + side + 2, at + 2);
    (0..side * side).map(vertex).chain((0..side * (side - 1)).filter(|at| at % side < side - 1).map(face)).collect()
}

#[test]
fn small_keeps_positions_within_their_error_and_tiles_meeting() {
    let studio = Studio::new();
    let positions = |name: &str, flags: &str| {
        studio.run(&format!("{name}.obj {flags}")).exits(0);
        studio.with_pack(&format!("{name}.pack"), |content| {
            let mesh = &content.assets.meshes[0];
            let mut used: Vec<Vec3> =
                mesh.indices.to_vec().iter().map(|&vertex| mesh.positions[vertex as usize].into()).collect();
            used.sort_by_key(|at| [at.x, at.z].map(|value| (value / 0.0731).round() as u32));
            used.dedup();
            used
        })
    };
    studio.write("west.obj", tile(0, 30));
    studio.write("east.obj", tile(29, 70));
    let (exact, lossless_size) = (positions("east", "--compress lossless"), studio.read("east.pack").len());
    for error in [0.0001, 0.001] {
        let [west, east] =
            ["west", "east"].map(|name| positions(name, &format!("--compress small --position-error {error}")));
        assert!(east != exact && east.iter().zip(&exact).all(|(a, b)| a.distance(*b) <= error * 69.0 * 0.0731));
        assert_eq!(west[29 * 30..], east[..30]);
        assert!(studio.read("east.pack").len() < lossless_size);
    }
    assert!(positions("east", "--compress small --position-error 0") == exact);
}

#[test]
fn small_keeps_every_channel_within_the_key_error() {
    let studio = Studio::new();
    for (pack, flags) in [("exact", "--no-optimize"), ("small", "--compress small --key-error 0.01")] {
        let mut cook = studio.program(FIRECOOK, &format!("-o {pack}.pack {flags}"));
        Run::from(cook.arg(in_repository("assets/Tentacle/Tentacle.gltf")).output().unwrap()).exits(0);
    }
    let [exact, small] =
        ["exact.pack", "small.pack"].map(|pack| studio.with_pack(pack, |content| content.to_static().animations));
    let mut worst = 0.0_f32;
    for (clip, other) in exact.clips.iter().zip(&small.clips) {
        for (a, b) in clip.bindings.iter().zip(&other.bindings) {
            let curves = [&exact.curves[a.curve.index()], &small.curves[b.curve.index()]];
            for time in (0..100).map(|step| clip.duration * step as f32 / 99.0) {
                let [ours, theirs] = curves.map(|curve| {
                    let mut value = vec![0.0; curve.components];
                    curve.sample(time, &mut value);
                    value
                });
                worst = worst.max(match a.target {
                    firepack::Target::Node(_, firepack::NodeProperty::Rotation) => {
                        let [ours, theirs] = curves.map(|curve| glam::Vec4::from(curve.sample_rotation(time)));
                        2.0 * ours.distance(theirs)
                    }
                    _ => ours.iter().zip(theirs).map(|(a, b)| (a - b).abs()).fold(0.0, f32::max),
                });
            }
        }
    }
    assert!((0.0005..=0.01).contains(&worst), "{worst}");
}
