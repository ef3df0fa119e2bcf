//! STL files, in text and in binary.

use super::ply::{MID, corner_normals};
use super::*;

type Facet = [[f32; 3]; 3];

fn stl(bytes: impl AsRef<[u8]>) -> Outcome {
    Folder::new().import("part.stl", bytes)
}

/// Two slopes that meet along the z axis. Each falls by `drop` in a unit of x.
fn roof(drop: f32) -> [Facet; 2] {
    [[[0.0, 0.0, 0.0], [0.0, 0.0, 1.0], [1.0, -drop, 0.0]], [[-0.0, 0.0, 1.0], [0.0, 0.0, 0.0], [-1.0, -drop, 0.0]]]
}

/// Every normal is wrong.
fn text(name: &str, facets: &[Facet]) -> String {
    let facet = |corners: &Facet| {
        let vertices = corners.map(|[x, y, z]| format!("   vertex {x:e} {y} {z}\n")).concat();
        format!(" facet normal 0 -1.#IND 1\n  outer loop\n{vertices}  endloop\n endfacet\n")
    };
    format!("solid {name}\n{}endsolid {name}\n", facets.iter().map(facet).collect::<String>())
}

fn binary(header: &[u8], facets: &[Facet], attributes: &[u16]) -> Vec<u8> {
    let mut bytes = header.to_vec();
    bytes.resize(80, b' ');
    bytes.extend((facets.len() as u32).to_le_bytes());
    for (facet, word) in facets.iter().zip(attributes.iter().cycle()) {
        bytes.extend([0.0; 3].iter().chain(facet.as_flattened()).flat_map(|number: &f32| number.to_le_bytes()));
        bytes.extend(word.to_le_bytes());
    }
    bytes
}

#[test]
fn text_and_binary_give_one_mesh() {
    let (text, binary) = (text("roof", &roof(0.25)), binary(b"solid roof\n", &roof(0.25), &[0]));
    let wanted = stl(&text).clean();
    assert_eq!(*first_mesh(&wanted).positions, [[0.0; 3], [0.0, 0.0, 1.0], [1.0, -0.25, 0.0], [-1.0, -0.25, 0.0]]);
    assert_eq!((first_mesh(&wanted).indices.to_vec(), tree(&wanted)), (vec![0, 1, 2, 1, 0, 3], vec![("part", None)]));
    let variants = [
        binary.clone(),
        format!("\u{feff}{}", text.to_uppercase().replace('\n', "\r\n")).into(),
        text.replace("end", "end ").replace("0.25", "0,25").replace(" normal 0 -1.#IND 1", "").into(),
        utf16(&text, u16::to_be_bytes),
    ];
    for variant in variants {
        assert_eq!(first_mesh(&stl(variant).clean()), first_mesh(&wanted));
    }
    let trailing = stl([&binary[..], b"\r\n"].concat()).warned(&["ignored-statement"]);
    assert_eq!(first_mesh(&trailing), first_mesh(&wanted));
}

#[test]
fn shallow_edges_are_smooth_and_creases_sharp() {
    let normals = |facets: &[Facet]| corner_normals(first_mesh(&stl(binary(b"", facets, &[0])).clean()));
    // The slopes are 28 degrees apart, and then 74.
    [0, 1, 3, 4].into_iter().for_each(|corner| assert_near(normals(&roof(0.25))[corner], [0.0, 1.0, 0.0]));
    assert_near(normals(&roof(0.75))[0], [0.6, 0.8, 0.0]);
    assert_near(normals(&roof(0.75))[4], [-0.6, 0.8, 0.0]);

    // A wall below the ridge's end leaves the ridge smooth, and so do a facet without area and the noise of doubles.
    let [right, mut left] = roof(0.25);
    left[0][0] = 1e-16;
    let found = normals(&[right, left, [right[0], right[2], left[2]], [right[0], right[0], right[1]]]);
    [0, 1, 3, 4].into_iter().for_each(|corner| assert_near(found[corner], [0.0, 1.0, 0.0]));
    assert_near(found[6], [0.0, 0.0, -1.0]);
}

#[test]
fn a_large_face_stays_flat_beside_a_small_one() {
    let floor = [[0.0, 0.0, 0.0], [0.0, 0.0, 1.0], [10.0, 0.0, 0.0]];
    let fillet = [[0.0, 0.0, 1.0], [0.0, 0.0, 0.0], [-0.01, -0.005, 0.0]];
    assert_near(corner_normals(first_mesh(&stl(text("", &[floor, fillet])).clean()))[0], [0.0, 1.0, 0.0]);
}

#[test]
fn a_long_file_is_welded_from_end_to_end() {
    // A ribbon of 20,000 squares, and then its first facet again.
    let square = |x: f32| {
        [[[x, 0.0, 0.0], [x + 1.0, 0.0, 0.0], [x, 1.0, 0.0]], [[x, 1.0, 0.0], [x + 1.0, 0.0, 0.0], [x + 1.0, 1.0, 0.0]]]
    };
    let facets: Vec<Facet> = (0..20_000_u16).flat_map(|x| square(x.into())).chain([TRIANGLE]).collect();
    let content = stl(binary(b"", &facets, &[0])).clean();
    let mesh = first_mesh(&content);
    assert_eq!(mesh.vertex_count(), 40_002);
    assert!(mesh.indices.to_vec().iter().map(|&index| &mesh.positions[index as usize]).eq(facets.as_flattened()));
}

#[test]
fn each_solid_is_a_node() {
    let file = [text("left hinge", &[TRIANGLE]), text("empty", &[]), text("", &roof(1.0))].concat();
    let content = stl(file).clean();
    assert_eq!(tree(&content), [("left hinge", None), ("part", None)]);
    assert_eq!(content.assets.meshes.iter().map(Mesh::triangle_count).collect::<Vec<_>>(), [1, 2]);
    stl(text("empty", &[])).warned(&["nothing-to-draw"]);
    stl(binary(b"solid", &[], &[0])).warned(&["nothing-to-draw"]);
}

#[test]
fn both_conventions_for_colour_are_read() {
    let colors = |header: &[u8], attributes: &[u16]| {
        let content = stl(binary(header, &roof(0.25), attributes)).clean();
        let mesh = first_mesh(&content);
        [0, 3].map(|corner| mesh.colors.get(mesh.indices.to_vec()[corner] as usize).copied())
    };
    let [red, blue, orange, grey] =
        [[65535, 0, 0], [0, 0, 65535], [65535, MID, 0], [52428; 3]].map(|[r, g, b]| Some([r, g, b, 65535]));
    assert_eq!(colors(b"", &[0x2020]), [None; 2]);
    assert_eq!(colors(b"", &[0x801f, 0]), [blue, grey]);
    assert_eq!(colors(b"part COLOR=\xff\x80\0\xff", &[0x001f, 0x8000]), [red, orange]);
    assert_eq!(colors(b"COLOR=\xff\x80\0\xff", &[0]), [orange; 2]);
}

#[test]
fn surveyed_text_keeps_its_shape() {
    let vertices = "vertex 512345.1 7 5412345.3 vertex 512345.37 7 5412345.3 vertex 512345.1 7 5412345.61";
    let content = stl(format!("solid\nfacet outer loop {vertices} endloop endfacet\nendsolid")).clean();
    assert_eq!(node(&content, "part").transform.translation, [512_345.0, 7.0, 5_412_345.0]);
    assert_near(first_mesh(&content).positions[1], [0.37, 0.0, 0.3]);
}

#[test]
fn every_truncation_is_refused() {
    let (folder, text) = (Folder::new(), text("", &roof(1.0)));
    for bytes in [text.trim_end().as_bytes(), &binary(b"solid roof", &roof(1.0), &[0]), &binary(b"", &roof(1.0), &[0])]
    {
        for len in 0..bytes.len() {
            assert!(folder.import("part.stl", &bytes[..len]).result.is_err(), "{len} of {} bytes", bytes.len());
        }
        for (at, value) in (0..bytes.len()).flat_map(|at| [0, 0x7f, 0xff].map(|value| (at, value))) {
            folder.import("part.stl", [&bytes[..at], &[value], &bytes[at + 1..]].concat());
        }
    }
}

#[test]
fn faults_are_named() {
    let with_count = |count: u32| {
        let mut bytes = binary(b"", &roof(1.0), &[0]);
        bytes[80..84].copy_from_slice(&count.to_le_bytes());
        stl(bytes)
    };
    with_count(u32::MAX).refused("facet 2", "counts 4294967295 facets");
    assert_eq!(first_mesh(&with_count(0).warned(&["invalid"])).triangle_count(), 2);
    assert_eq!(first_mesh(&with_count(1).warned(&["invalid"])).triangle_count(), 1);
    stl(binary(b"", &[TRIANGLE, [[0.0; 3], [f32::NAN; 3], [1.0; 3]]], &[0])).refused("facet 1", "not finite");

    let file = text("", &[TRIANGLE]);
    stl(file.replace("1e0 0", "1e0 nan")).refused("line 5", "\"nan\"");
    stl(file.replace("1e0 0 0", "1e0 0")).refused("line 5", "\"vertex\"");
    stl(file.replace("endsolid", "")).refused("line 8", "truncated");
    stl(file.replace("vertex 1e0 0 0", "")).warned(&["few-corners", "nothing-to-draw"]);
    stl(file.replace(" facet", "color 1 0 0\nfacet")).warned(&["unknown-word"]);
    stl("<html>Not found</html>").refused("", "not an STL file");
    stl("").refused("", "empty");
}
