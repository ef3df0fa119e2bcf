//! `clod MODEL.glb` prints JSON: the time that meshoptimizer's `clod_build` takes over the first mesh, when it keeps
//! normals and UVs as the cooker does.

use std::error::Error;
use std::time::Instant;

use meshopt::{ClodMesh, VertexDataAdapter};

fn main() -> Result<(), Box<dyn Error>> {
    let (document, buffers, _) = gltf::import(std::env::args().nth(1).ok_or("usage: clod MODEL.glb")?)?;
    let primitive = document.meshes().flat_map(|mesh| mesh.primitives()).next().ok_or("no mesh")?;
    let reader = primitive.reader(|buffer| Some(&buffers[buffer.index()]));
    let indices: Vec<u32> = reader.read_indices().ok_or("no indices")?.into_u32().collect();
    let positions: Vec<[f32; 3]> = reader.read_positions().ok_or("no positions")?.collect();
    let (normals, uvs) = (reader.read_normals().ok_or("no normals")?, reader.read_tex_coords(0).ok_or("no UVs")?);
    let attributes: Vec<f32> = normals.zip(uvs.into_f32()).flat_map(|([x, y, z], [u, v])| [x, y, z, u, v]).collect();

    let vertices = VertexDataAdapter::new(meshopt::typed_to_bytes(&positions), 12, 0)?;
    let mut mesh = ClodMesh::new(&indices, &vertices);
    (mesh.vertex_attributes, mesh.vertex_attributes_stride) = (&attributes, 20);
    (mesh.attribute_weights, mesh.attribute_protect_mask) = (&[0.5, 0.5, 0.5, 1.0, 1.0], 0b11000);
    let (started, mut groups, mut clusters) = (Instant::now(), 0, 0);
    meshopt::clod_build(meshopt::clod_default_config(128), &mesh, |_, members| {
        (groups, clusters) = (groups + 1, clusters + members.len());
        groups - 1
    });
    println!(r#"{{"seconds": {}, "clusters": {clusters}}}"#, started.elapsed().as_secs_f64());
    Ok(())
}
