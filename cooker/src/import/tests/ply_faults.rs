//! PLY files that are faulty.

use super::ply::{INDICES, XYZ, mixed, ply, square, text};
use super::*;

/// Its face is on line 14.
fn with_face(face: &str) -> Outcome {
    ply(square(&format!("element face 1\n{INDICES}"), face))
}

#[test]
fn every_truncation_is_refused() {
    let folder = Folder::new();
    for format in ["ascii", "binary_little_endian", "binary_big_endian"] {
        let bytes = mixed(format);
        // Text needs no line end after its last number.
        for len in 0..bytes.len() - usize::from(format == "ascii") {
            assert!(folder.import("scan.ply", &bytes[..len]).result.is_err(), "{len} bytes of {format}");
        }
    }
    let bytes = mixed("binary_big_endian");
    ply(&bytes[..bytes.len() - 15]).refused("vertex 2", "truncated");
}

#[test]
fn no_change_of_a_byte_gives_a_panic_or_invalid_content() {
    let folder = Folder::new();
    for bytes in ["ascii", "binary_big_endian"].map(mixed) {
        for (at, value) in (0..bytes.len()).flat_map(|at| [0, b'9', 0x7f, 0xff].map(|value| (at, value))) {
            folder.import("scan.ply", [&bytes[..at], &[value], &bytes[at + 1..]].concat());
        }
    }
}

#[test]
fn counts_are_not_believed() {
    ply(text(&format!("element vertex 4000000000\n{XYZ}"), "0 0 0\n")).refused("line 8", "counts 4000000000");
    ply(text(&format!("element vertex 5000000000\n{XYZ}"), "0 0 0\n")).refused("line 3", "limit");
    ply(square(&format!("element face {}\n{INDICES}", u64::MAX), "3 0 1 2\n")).refused("line 14", "truncated");
    with_face("4000000000 0 1 2\n").refused("line 14", "truncated");
    with_face("3 0 1 2\n3 0 2 3\n").warned(&["invalid"]);
}

#[test]
fn a_bad_record_is_named() {
    with_face("3 0 1 4\n").refused("line 14", "vertex 4 is out of range: there are 4");
    with_face("3 0 1 -1\n").refused("line 14", "vertex -1 is out of range");
    with_face("3 0 one 2\n").refused("line 14", "\"one\" is not a number");
    with_face("-3 0 1 2\n").refused("line 14", "not the length of a list");
    with_face("2 0 1\n").warned(&["few-corners", "nothing-to-draw"]);
    with_face("3 0 1 2 255 0 0\n").warned(&["invalid"]);

    let triangle = |body: &str| ply(text(&format!("element vertex 3\n{XYZ}element face 1\n{INDICES}"), body));
    triangle("0 0 0\n1 0\n0 1 0\n3 0 1 2\n").refused("line 11", "fewer values");
    triangle("0 0 0\n1 0 1e39\n0 1 0\n3 0 1 2\n").refused("line 13", "vertex 1 is at [1.0, 0.0, inf]");
    let mut binary = mixed("binary_big_endian");
    *binary.last_mut().unwrap() = 3;
    ply(binary).refused("face 0", "vertex 3 is out of range");
}

#[test]
fn a_bad_header_is_refused_with_the_cause() {
    ply("").refused("", "empty");
    ply("solid cube\n").refused("", "not a PLY file");
    ply("ply\nformat binary 1.0\nend_header\n").refused("line 2", "\"binary 1.0\"");
    ply("ply\nend_header\n").refused("line 2", "no \"format\"");
    ply(text(XYZ, "")).refused("line 3", "before any element");
    ply(text("element vertex -1\n", "")).refused("line 3", "\"-1\"");
    ply(text("element vertex 1\nproperty real x\n", "")).refused("line 4", "\"real\" is not a type");
    ply(text("element vertex 1\nproperty float x\n", "0\n")).refused("line 3", "x, y and z");
    ply(square("element face 1\nproperty int a\n", "0\n")).refused("line 7", "vertex_indices");
    ply(square("", "").replace("end_header\n", "")).refused("line 7", "before \"end_header\"");
    ply(square("Created by a scanner\n", "")).warned(&["unknown-word"]);
    ply(text("", "")).warned(&["nothing-to-draw"]);
}

#[test]
fn gaussian_splats_are_called_what_they_are() {
    let header =
        format!("element vertex 1\n{XYZ}property float f_dc_0\nproperty float scale_0\nproperty float rot_0\n");
    ply(text(&header, "0 0 0 1 1 1\n")).refused("", "Gaussian splats");
    let compressed = "element vertex 1\nproperty uint packed_rotation\nproperty uint packed_scale\n";
    ply(text(compressed, "0 0\n")).refused("", "Gaussian splats");
}
