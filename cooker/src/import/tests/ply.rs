//! PLY files that are read.

use firepack::{AlphaMode, TextureSlot, Topology};

use super::*;

pub const XYZ: &str = "property float x\nproperty float y\nproperty float z\n";
pub const INDICES: &str = "property list uchar int vertex_indices\n";
/// The corners of a unit square that faces +Z, anticlockwise.
pub const SQUARE: &str = "0 0 0\n1 0 0\n1 1 0\n0 1 0\n";
/// The linear value of the sRGB code 128.
pub const MID: u16 = 14146;

pub fn text(header: &str, body: &str) -> String {
    format!("ply\nformat ascii 1.0\n{header}end_header\n{body}")
}

/// [`SQUARE`] with more elements, whose lines in the header start at the seventh.
pub fn square(header: &str, body: &str) -> String {
    text(&format!("element vertex 4\n{XYZ}{header}"), &format!("{SQUARE}{body}"))
}

pub fn ply(bytes: impl AsRef<[u8]>) -> Outcome {
    Folder::new().import("scan.ply", bytes)
}

/// A triangle whose properties are of many types, and out of order.
pub fn mixed(format: &str) -> Vec<u8> {
    let header = format!(
        "ply\nformat {format} 1.0\nelement vertex 3\nproperty short z\nproperty uchar red\nproperty uint8 green\n\
         property uchar blue\nproperty double y\nproperty float32 x\nelement face 1\n\
         property list ushort uint vertex_index\nend_header\n"
    );
    if format == "ascii" {
        return (header + "-246 255 128 0 0 0\n-246 255 128 0 0 1.5\n-246 255 128 0 2.5 0\n3 0 1 2\n").into();
    }
    let mut bytes = header.into_bytes();
    let mut put = |little: &[u8]| match format {
        "binary_big_endian" => bytes.extend(little.iter().rev()),
        _ => bytes.extend(little),
    };
    for (x, y) in [(0.0_f32, 0.0_f64), (1.5, 0.0), (0.0, 2.5)] {
        // The low byte of -246 is a line feed, which a reader must not take for part of the header.
        for value in [&(-246_i16).to_le_bytes()[..], &[255], &[128], &[0], &y.to_le_bytes(), &x.to_le_bytes()] {
            put(value);
        }
    }
    put(&3_u16.to_le_bytes());
    (0..3_u32).for_each(|index| put(&index.to_le_bytes()));
    bytes
}

/// The normal at each corner.
pub fn corner_normals(mesh: &Mesh<'_>) -> Vec<[f32; 3]> {
    mesh.indices.to_vec().iter().map(|&index| mesh.normals[index as usize].unpack()).collect()
}

#[test]
fn the_three_formats_give_one_mesh_whatever_the_line_ends() {
    let wanted = ply(mixed("ascii")).clean();
    let mesh = first_mesh(&wanted);
    assert_eq!(*mesh.positions, [[0.0, 0.0, -246.0], [1.5, 0.0, -246.0], [0.0, 2.5, -246.0]]);
    assert_eq!((mesh.indices.to_vec(), &*mesh.colors), (vec![0, 1, 2], &[[65535, MID, 0, 65535]; 3][..]));
    assert_eq!(tree(&wanted), [("scan", None)]);

    for format in ["ascii", "binary_little_endian", "binary_big_endian"] {
        let bytes = mixed(format);
        let header_len = bytes.windows(11).position(|word| word == b"end_header\n").unwrap() + 11;
        let (text, binary) = bytes.split_at(if format == "ascii" { bytes.len() } else { header_len });
        for (mark, end) in [("", "\n"), ("\u{feff}", "\r\n"), ("", "\r"), ("\n", " \n")] {
            let text = str::from_utf8(text).unwrap().replace('\n', end);
            let content = ply([mark.as_bytes(), text.as_bytes(), binary].concat()).clean();
            assert_eq!(first_mesh(&content), mesh, "{format} {end:?}");
        }
    }
    let wide = utf16(&format!("\u{feff}{}", String::from_utf8(mixed("ascii")).unwrap()), u16::to_le_bytes);
    assert_eq!(first_mesh(&ply(wide).clean()), mesh);
}

#[test]
fn polygons_strips_edges_and_points_are_read() {
    let indices =
        |content: SceneContent<'static>| (first_mesh(&content).topology, first_mesh(&content).indices.to_vec());
    let quad = ply(square(&format!("element face 1\n{INDICES}"), "4 0 1\n2 3\n")).clean();
    assert_eq!(indices(quad), (Topology::Triangles, vec![0, 1, 2, 0, 2, 3]));
    let strips = square("element tristrips 1\nproperty list int int vertex_indices\n", "9 0 1 3 2 -1 0 1 2 2\n");
    assert_eq!(indices(ply(strips).clean()), (Topology::Triangles, vec![0, 1, 3, 3, 1, 2, 0, 1, 2]));
    let edges = square("element edge 2\nproperty int vertex1\nproperty int vertex2\n", "0 1\n1 3\n");
    assert_eq!(indices(ply(edges).clean()), (Topology::Lines, vec![0, 1, 1, 2]));
    let cloud = square(&format!("element face 0\n{INDICES}"), "");
    assert_eq!(indices(ply(cloud).clean()), (Topology::Points, vec![0, 1, 2, 3]));

    let holes = text(&format!("element vertex 3\n{XYZ}"), "nan nan nan\n1 2 3\n-1.#IND 0 0\n");
    assert_eq!(*first_mesh(&ply(holes).warned(&["ignored-statement"])).positions, [[1.0, 2.0, 3.0]]);
    let faces_first = text(&format!("element face 1\n{INDICES}element vertex 4\n{XYZ}"), &format!("3 1 2 3\n{SQUARE}"));
    assert_eq!(*first_mesh(&ply(faces_first).clean()).positions, [[1.0, 0.0, 0.0], [1.0, 1.0, 0.0], [0.0, 1.0, 0.0]]);
}

#[test]
fn a_depth_image_can_be_mostly_holes() {
    let body = format!("{}0 0 0\n1 0 0\n0 1 0\n3 300000 300001 300002\n", "nan nan nan\n".repeat(300_000));
    let content = ply(text(&format!("element vertex 300003\n{XYZ}element face 1\n{INDICES}"), &body)).clean();
    assert_eq!(*first_mesh(&content).positions, TRIANGLE);
}

#[test]
fn what_is_left_out_is_named() {
    let header = format!(
        "element camera 1\nproperty list uchar float k\nelement marks 99999999999\n\
         element face 1\nproperty int flags\n{INDICES}"
    );
    let outcome = ply(square(&header, "2 0.5 0.5\n7 3 0 1 2\n"));
    assert!(outcome.warnings[0].message.ends_with(r#"the element "camera", the element "marks", "face.flags""#));
    assert_eq!(first_mesh(&outcome.warned(&["unused-attribute"])).triangle_count(), 1);
}

#[test]
fn missing_normals_are_smooth_except_across_a_sharp_edge() {
    // A roof whose slopes have vertices of their own along the ridge.
    let roof = |drop: f32| {
        let body = format!("0 0 0\n0 0 1\n1 -{drop} 0\n0 0 1\n0 0 0\n-1 -{drop} 0\n3 0 1 2\n3 3 4 5\n");
        corner_normals(first_mesh(
            &ply(text(&format!("element vertex 6\n{XYZ}element face 2\n{INDICES}"), &body)).clean(),
        ))
    };
    // The slopes are 53 degrees apart, and then 106.
    [0, 1, 3, 4].into_iter().for_each(|corner| assert_near(roof(0.5)[corner], [0.0, 1.0, 0.0]));
    assert_near(roof(4.0 / 3.0)[0], [0.8, 0.6, 0.0]);
    assert_near(roof(4.0 / 3.0)[3], [-0.8, 0.6, 0.0]);
}

#[test]
fn given_normals_are_kept_and_zero_ones_mended() {
    let with_first = |normal: &str| {
        let header = format!("element vertex 3\n{XYZ}property float nx\nproperty float ny\nproperty float nz\n");
        let body = format!("0 0 0 {normal}\n1 0 0 0 0 0\n0 1 0 nan 0 0\n3 0 1 2\n");
        ply(text(&format!("{header}element face 1\n{INDICES}"), &body))
    };
    let normals = corner_normals(first_mesh(&with_first("2 0 0").warned(&["zero-normal"])));
    assert_eq!(normals, [[1.0, 0.0, 0.0], [0.0, 0.0, 1.0], [0.0, 0.0, 1.0]]);
    assert_eq!(corner_normals(first_mesh(&with_first("0 0 0").clean())), [[0.0, 0.0, 1.0]; 3]);
}

#[test]
fn colours_of_any_type_become_linear() {
    let color = |scalar: &str, values: &str| {
        let channels = ["red", "green", "blue", "alpha"].map(|name| format!("property {scalar} {name}\n")).concat();
        let content = ply(text(&format!("element vertex 1\n{XYZ}{channels}"), &format!("0 0 0 {values}\n"))).clean();
        (first_mesh(&content).colors[0], content.assets.materials[0].alpha_mode)
    };
    let orange = ([65535, MID, 0, 65535], AlphaMode::Opaque);
    assert_eq!(color("uchar", "255 128 0 255"), orange);
    assert_eq!(color("uchar", "255 128 0 0"), orange);
    assert_eq!(color("char", "-1 -128 0 -1"), orange);
    assert_eq!(color("ushort", "65535 32896 0 65535"), orange);
    assert_eq!(color("int", "255 128 0 255"), orange);
    assert_eq!(color("float", "255 128 0 1"), orange);
    assert_eq!(color("float", "1 0.5 -1 0.25"), ([65535, 14028, 0, 16384], AlphaMode::Blend));
}

#[test]
fn faces_of_different_colours_get_vertices_of_their_own() {
    let header = format!("element face 2\n{INDICES}property uchar red\nproperty uchar green\nproperty uchar blue\n");
    let content = ply(square(&header, "3 0 1 2 255 0 0\n3 0 2 3 0 0 255\n")).clean();
    let (mesh, red, blue) = (first_mesh(&content), [65535, 0, 0, 65535], [0, 0, 65535, 65535]);
    assert_eq!(
        (mesh.indices.to_vec(), &*mesh.colors),
        (vec![0, 1, 2, 4, 5, 3], &[red, red, red, blue, blue, blue][..])
    );
}

#[test]
fn each_texture_gets_a_mesh() {
    let header = format!(
        "comment TextureFile north wall.png\ncomment TextureFile C:\\scans\\south.png\nelement face 3\n{INDICES}\
         property list uchar float texcoord\nproperty int texnumber\n"
    );
    let file = square(&header, "3 0 1 2 6 0 0 1 0 1 0.75 1\n3 0 2 3 6 0.5 0.5 1 1 0 1 0\n3 1 2 3 0 0\n");
    let folder = Folder::new();
    folder.write("south.png", "south").import("scan.ply", &file).refused("line 7", "north wall.png");

    let imported = folder.write("north wall.png", "north").import("scan.ply", &file).imported(&["path-beside"]);
    assert_eq!(image_words(&imported), ["north", "south"]);
    let assets = &imported.content.assets;
    let uvs = |mesh: &Mesh<'_>| -> Vec<_> {
        mesh.indices.to_vec().iter().map(|&index| mesh.uv_sets[0].to_floats()[index as usize]).collect()
    };
    assert_eq!(uvs(&assets.meshes[0]), [[0.5, 0.5], [1.0, 0.0], [0.0, 0.0]]);
    assert_eq!(uvs(&assets.meshes[1]), [[0.0, 1.0], [1.0, 1.0], [1.0, 0.25]]);
    let is_textured: Vec<_> = assets.materials.iter().map(|it| it.texture(TextureSlot::BaseColor).is_some()).collect();
    assert_eq!(is_textured, [true, true, false]);
}

#[test]
fn vertices_can_hold_the_coordinates_and_a_texture_needs_them() {
    let folder = Folder::new();
    folder.write("skin.png", "skin");
    for [u, v] in [["s", "t"], ["u", "v"], ["texture_u", "texture_v"]] {
        let header =
            format!("comment TextureFile skin.png\nelement vertex 1\n{XYZ}property float {u}\nproperty float {v}\n");
        let imported = folder.import("scan.ply", text(&header, "0 0 0 0.5 0.25\n")).imported(&[]);
        assert_eq!(*first_mesh(&imported.content).uv_sets[0].to_floats(), [[0.5, 0.75]]);
        assert_eq!(image_words(&imported), ["skin"]);
    }
    assert!(ply(square("comment TextureFile absent.png\n", "")).imported(&["ignored-statement"]).images.is_empty());
}

#[test]
fn surveyed_coordinates_keep_their_shape() {
    let with_type = |scalar: &str, body: &str| {
        ply(text(&format!("element vertex 4\n{}element face 1\n{INDICES}", XYZ.replace("float", scalar)), body))
    };
    let body = "512345.1 7 5412345.3\n512345.37 7 5412345.3\n512345.1 7 5412345.61\n0 0 0\n3 0 1 2\n";
    let content = with_type("double", body).clean();
    assert_eq!(node(&content, "scan").transform.translation, [512_345.0, 7.0, 5_412_345.0]);
    assert_near(first_mesh(&content).positions[1], [0.37, 0.0, 0.3]);
    assert_near(first_mesh(&content).positions[2], [0.1, 0.0, 0.61]);

    let rounded = "512345 7 5412345\n512345.5 7 5412345\n512345 7 5412345.5\n0 0 0\n3 0 1 2\n";
    with_type("float", rounded).warned(&["lost-precision"]);
}
