//! Reads a pack with firepack alone, as another engine would, and lists what it would upload and draw.
//!
//!     cargo run --release --example read_pack -- model.pack

use std::error::Error;

use firepack::{Pack, PackFile, Parameter};

fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args_os().nth(1).ok_or("usage: read_pack PACK")?;
    let file = PackFile::map(path)?;
    // From here on every id and index is in range, and the bulk data is still in the map.
    let content = Pack::open(file.bytes())?.verify()?;
    let assets = &content.assets;

    for image in &assets.images {
        for level in image.layout.levels() {
            let texels = &image.texels[level.bytes];
            println!(
                "upload {:?}, {} x {} {}: {} bytes",
                image.name,
                level.width,
                level.height,
                image.layout.format.name(),
                texels.len()
            );
        }
    }
    for (node, [.., position]) in content.scene.nodes().zip(content.scene.rest_transforms()) {
        for object in node.render_objects.iter().map(|id| &assets.render_objects[id.index()]) {
            let (mesh, material) = (&assets.meshes[object.mesh.index()], &assets.materials[object.material.index()]);
            let color = material.get(Parameter::BaseColor);
            println!(
                "draw {:?} at {position:?}: {} vertices, {} indices, colour {color:?}",
                node.name,
                mesh.vertex_count(),
                mesh.indices.len()
            );
        }
    }
    for clip in &content.animations.clips {
        println!("clip {:?}: {} channels, {} s", clip.name, clip.bindings.len(), clip.duration);
    }
    Ok(())
}
