//! `fbx MODEL.fbx` prints the seconds that ufbx alone takes to load the file and triangulate its meshes.

use std::hint::black_box;
use std::time::Instant;

fn main() -> Result<(), String> {
    let path = std::env::args().nth(1).ok_or("usage: fbx MODEL.fbx")?;
    let started = Instant::now();
    let scene = ufbx::load_file(&path, ufbx::LoadOpts::default()).map_err(|error| format!("{error:?}"))?;
    for mesh in &scene.meshes {
        let (mut corners, mut indices) = (vec![0; mesh.max_face_triangles * 3], Vec::new());
        for &face in &mesh.faces {
            let count = ufbx::triangulate_face(&mut corners, mesh, face) as usize;
            indices.extend_from_slice(&corners[..count * 3]);
        }
        black_box(indices);
    }
    drop(scene);
    println!("{}", started.elapsed().as_secs_f64());
    Ok(())
}
