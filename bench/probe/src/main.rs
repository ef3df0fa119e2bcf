//! `probe MODEL.gltf MODEL.pack ROUNDS` prints JSON: the median times to import the one and to open and verify the other,
//! and the PSNR of the first material's colour and normal textures.

use std::error::Error;
use std::hint::black_box;
use std::time::Instant;

use firepack::{Image, ImageFormat, Pack, PackFile, TextureSlot};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn milliseconds(work: impl FnOnce() -> Result<()>) -> Result<f64> {
    let started = Instant::now();
    work()?;
    Ok(started.elapsed().as_secs_f64() * 1000.0)
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// Of the largest level, against what `wanted` makes of each RGB texel of the source.
fn psnr(cooked: &Image<'_>, source: &gltf::image::Data, wanted: impl Fn([f64; 3]) -> [f64; 3]) -> f64 {
    assert_eq!(source.format, gltf::image::Format::R8G8B8);
    let (width, texel_count) = (source.width as usize, source.pixels.len() / 3);
    let (stride, channels) = if cooked.layout.format == ImageFormat::Bc5 { (2, 2) } else { (4, 3) };
    let mut squares = 0.0;
    for (index, block) in cooked.texels.chunks(16).take(texel_count / 16).enumerate() {
        let mut texels = [0; 64];
        if stride == 2 {
            bcdec_rs::bc5(block, &mut texels, 8, false)
        } else {
            bcdec_rs::bc7(block, &mut texels, 16)
        }
        for texel in 0..16 {
            let (x, y) = (index % (width / 4) * 4 + texel % 4, index / (width / 4) * 4 + texel / 4);
            let wanted = wanted(source.pixels.as_chunks().0[y * width + x].map(f64::from));
            squares += (0..channels).map(|n| (wanted[n] - f64::from(texels[texel * stride + n])).powi(2)).sum::<f64>();
        }
    }
    10.0 * (255.0 * 255.0 * (texel_count * channels) as f64 / squares).log10()
}

/// The texel of the same direction at length 1, which is what a shader makes of it.
fn unit_length(texel: [f64; 3]) -> [f64; 3] {
    let length = texel.iter().map(|byte| (byte - 127.5).powi(2)).sum::<f64>().sqrt();
    texel.map(|byte| ((byte - 127.5) / length * 127.5 + 127.5).round())
}

fn main() -> Result<()> {
    let [_, model, pack, rounds] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: probe MODEL.gltf MODEL.pack ROUNDS".into());
    };
    let (mut imports, mut opens) = (Vec::new(), Vec::new());
    for _ in 0..rounds.parse()? {
        imports.push(milliseconds(|| {
            black_box(gltf::import(model)?);
            Ok(())
        })?);
        opens.push(milliseconds(|| {
            black_box(Pack::open(PackFile::map(pack)?.bytes())?.verify()?);
            Ok(())
        })?);
    }

    let (document, _, sources) = gltf::import(model)?;
    let material = document.materials().next().ok_or("no material")?;
    let albedo = material.pbr_metallic_roughness().base_color_texture().ok_or("no base colour")?.texture();
    let normal = material.normal_texture().ok_or("no normal map")?.texture();
    let [albedo, normal] = [albedo, normal].map(|texture| &sources[texture.source().index()]);
    let file = PackFile::map(pack)?;
    let assets = Pack::open(file.bytes())?.verify()?.into_inner().assets;
    let cooked = |slot| {
        let used = assets.materials[0].texture(slot).ok_or("the pack lacks a texture")?;
        Result::Ok(&assets.images[assets.textures[used.texture.index()].image.index()])
    };
    println!(
        r#"{{"import_ms": {}, "open_ms": {}, "albedo_db": {}, "normal_db": {}, "unit_normal_db": {}}}"#,
        median(imports),
        median(opens),
        psnr(cooked(TextureSlot::BaseColor)?, albedo, |texel| texel),
        psnr(cooked(TextureSlot::Normal)?, normal, |texel| texel),
        psnr(cooked(TextureSlot::Normal)?, normal, unit_length),
    );
    Ok(())
}
