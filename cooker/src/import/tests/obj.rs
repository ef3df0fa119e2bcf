//! Wavefront OBJ and MTL.

use firepack::{AlphaMode, Parameter, TextureSlot, Topology, Wrap};

use super::*;

pub(super) const CORNERS: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\n";

fn import_obj(text: impl AsRef<[u8]>) -> Outcome {
    Folder::new().import("model.obj", text)
}

pub(super) fn with_material(folder: &Folder, mtl: &str) -> Outcome {
    folder.write("my paints.mtl", format!("newmtl Old #1 paint\n{mtl}"));
    folder.import("model.obj", format!("mtllib my paints.mtl\nusemtl Old #1 paint\n{CORNERS}vt 0 0\nf 1/1 2/1 3/1"))
}

#[test]
fn every_way_of_writing_a_triangle_gives_the_same_content() {
    let plain = format!("{CORNERS}f 1 2 3\n");
    let wanted = import_obj(&plain).clean();
    assert_eq!(*first_mesh(&wanted).positions, TRIANGLE);
    assert_eq!(tree(&wanted), [("model", None)]);
    let texts = [
        format!("{CORNERS}f -3 -2 -1 # back"),
        format!("f 1 2 3\n{CORNERS}"),
        format!("# a comment \\\n{CORNERS}f 1/ 2// \\\n 3"),
        format!("\u{feff}{}", plain.replace(' ', "\t").replace('\n', " \r\n").to_uppercase()),
        plain.replace('\n', "\r"),
        plain.replace("v 1 0 0", "v 1,0 0.0 0e0 1"),
    ];
    let others = [utf16(&format!("\u{feff}{plain}"), u16::to_le_bytes), [b"# caf\xe9\n", plain.as_bytes()].concat()];
    for bytes in texts.map(String::into_bytes).into_iter().chain(others) {
        assert_eq!(import_obj(&bytes).clean(), wanted, "{}", bytes.escape_ascii());
    }
}

#[test]
fn a_concave_polygon_is_covered_once_whichever_way_it_faces() {
    const ARROW: &str = "v 0 0 0\nv 0 2 1\nv 0 4 0\nv 0 2 3\n";
    for (face, facing) in [("f 1 2 3 4", 1.0), ("f 3 2 1 4", -1.0)] {
        let content = import_obj(format!("{ARROW}{face}")).clean();
        let (mesh, indices) = (first_mesh(&content), first_mesh(&content).indices.to_vec());
        let area = |corners: &[u32; 3]| {
            let [a, b, c] = corners.map(|corner| Vec3::from(mesh.positions[corner as usize]));
            (b - a).cross(c - a).x * facing / 2.0
        };
        assert_eq!(indices.as_chunks().0.iter().map(area).collect::<Vec<_>>(), [2.0, 2.0]);
    }
}

#[test]
fn smoothing_groups_share_normals_and_other_faces_stay_flat() {
    let folded = |first: &str, second: &str| {
        import_obj(format!("{CORNERS}v 0 0 1\n{first}\nf 1 2 3\n{second}\nf 1 3 4")).clean()
    };
    assert!(first_mesh(&folded("s off", "")).normals.is_empty());
    for (content, vertex_count, at_the_fold) in [
        (folded("s 1", ""), 4, [0.7072, 0.0, 0.7072]),
        (folded("s 1", "g other"), 3, [0.7072, 0.0, 0.7072]),
        (folded("s 1", "s 2"), 6, [0.0, 0.0, 1.0]),
        (folded("s 0", "s 2"), 6, [0.0, 0.0, 1.0]),
    ] {
        assert_eq!(first_mesh(&content).vertex_count(), vertex_count);
        assert_near(first_mesh(&content).normals[0].unpack(), at_the_fold);
    }
}

#[test]
fn uvs_count_from_the_top_and_colours_become_linear() {
    for colour in ["1 0.5 0", "255 127.5 0"] {
        let text = format!("v 0 0 0\nv 1 0 0 {colour}\nv 0 1 0\nvt 0.25 0.125\nvn 0 2 0\nf 1/1/1 2/1/1 3/1/1");
        let content = import_obj(text).clean();
        let mesh = first_mesh(&content);
        assert_eq!(mesh.uv_sets[0].to_floats()[0], [0.25, 0.875]);
        assert_eq!(*mesh.colors, [[65535; 4], [65535, 14027, 0, 65535], [65535; 4]]);
        assert_near(mesh.normals[0].unpack(), [0.0, 1.0, 0.0]);
    }
}

#[test]
fn objects_are_nodes_with_a_part_for_each_material_and_topology() {
    let text = format!("{CORNERS}o big hull\ng a\nf 1 2 3\nl 1 2 3\ng b\nf 3 2 1\nusemtl rust\nf 1 2 3\no dots\np 1 2");
    let content = import_obj(text).warned(&["no-material"]);
    assert_eq!(tree(&content), [("big hull", None), ("dots", None)]);
    let parts: Vec<_> = content.assets.meshes.iter().map(|mesh| (mesh.topology, mesh.indices.len())).collect();
    assert_eq!(
        parts,
        [(Topology::Triangles, 6), (Topology::Lines, 4), (Topology::Triangles, 3), (Topology::Points, 2)]
    );
    assert!(content.assets.materials.iter().all(|material| material.double_sided));
}

#[test]
fn faults_have_their_line() {
    let after_corners = |text: &str| import_obj(format!("{CORNERS}{text}"));
    after_corners("f 1 2 4").refused("line 4", "vertex 4 is out of range");
    after_corners("f 1 2 -4").refused("line 4", "out of range");
    after_corners("f 0 1 2").refused("line 4", "count from 1");
    after_corners("vt 0 0\nf 1/2 2/2 3/2").refused("line 5", "texture coordinate 2");
    after_corners("v 1 nan 0").refused("line 4", "not a finite number");
    after_corners("v 1 2").refused("line 4", "needs 3");
    import_obj(b"\x64\x86\x03\x01compiled code").refused("", "not a Wavefront OBJ");
    import_obj("").refused("", "empty");
    after_corners("f 1//1 2//1 3//1").warned(&["absent-list"]);
    after_corners("f 1 2\nsurf 0 1\nwhat").warned(&["few-corners", "free-form", "unknown-word", "nothing-to-draw"]);
    after_corners("mtllib absent.mtl\nusemtl a\nf 1 2 3").warned(&["no-mtl"]);
}

#[test]
fn materials_have_their_colour_finish_and_transparency() {
    for transparency in ["d 0.25", "Tr 0.75", "Tr 0\nd 0.25"] {
        let content = with_material(&Folder::new(), &format!("Kd 1 0.5 0\nNs 250\nKe 2\n{transparency}")).clean();
        let material = &content.assets.materials[0];
        assert_eq!((&*material.name, material.alpha_mode), ("Old #1 paint", AlphaMode::Blend));
        let values = [Parameter::BaseColor, Parameter::Roughness, Parameter::Metallic, Parameter::Emissive]
            .map(|it| material.get(it));
        assert_eq!(values.concat(), [1.0, 0.5, 0.0, 0.25, 0.5, 0.0, 2.0, 2.0, 2.0]);
    }
}

#[test]
fn maps_have_options_and_paths_from_any_system() {
    let mut folder = Folder::new();
    folder.write("old wood.png", "wood");
    let imported =
        with_material(&folder, "Kd 0 0 0\nmap_Kd -s 2 4 -o 0.5 0.25 0 -clamp on .\\old wood.png").imported(&[]);
    let assets = &imported.content.assets;
    let transform = assets.materials[0].texture(TextureSlot::BaseColor).unwrap().transform;
    assert_eq!(
        (transform.scale, transform.offset, assets.textures[0].sampler.wrap),
        ([2.0, 4.0], [0.5, -3.25], [Wrap::Clamp; 2])
    );
    assert_eq!(
        (image_words(&imported), assets.materials[0].get(Parameter::BaseColor)),
        (vec!["wood".into()], &[1.0; 4][..])
    );
    assert_eq!(
        image_words(&with_material(&folder, r"map_Kd C:\art\old wood.png").imported(&["path-beside"])),
        ["wood"]
    );

    with_material(&folder, "map_Kd a.png\nnorm b.png").refused_with(&[("line 2", "a.png"), ("line 3", "b.png")]);
    folder.options.placeholders = true;
    assert_eq!(image_words(&with_material(&folder, "map_Kd a.png").imported(&["missing-image"])), ["placeholder"]);
}
