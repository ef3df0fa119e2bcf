//! Reports what firepack makes of some packs, in words that are the same on every platform.

#[cfg(target_family = "wasm")]
mod exports;

use std::error::Error;
use std::io::Cursor;

use firepack::{CustomSection, Pack, PackFile, PackWriter, SceneContent};

type Outcome<T> = Result<T, Box<dyn Error>>;

/// Describes the first of `files`. The others are the packs in which its shared images may be.
pub fn report(files: &[Vec<u8>]) -> Outcome<String> {
    let opened = files.iter().map(|bytes| PackFile::from_bytes(bytes)).collect::<Result<Vec<_>, _>>()?;
    let (file, shared) = opened.split_first().ok_or("no pack was given")?;
    let mut pack = file.open()?;
    for file in shared {
        for image in &file.open()?.verify()?.assets.images {
            pack.supply(image);
        }
    }
    let content = pack.verify()?.into_inner();

    let images = &content.assets.images;
    let texels = images.iter().flat_map(|image| image.layout.levels().flat_map(|level| image.decode_level(&level)));
    let texel_digest = digest(texels.flatten());
    let (nodes, image_count) = (content.scene.node_count(), images.len());
    let packing = if file.plain_bytes()? == file.bytes() { "plain" } else { "compressed" };
    Ok(format!(
        "{packing}, {nodes} nodes, {image_count} images, texels {texel_digest:016x}, written again {:016x}, refusals {:016x}",
        written_again(content)?,
        refusals(file.bytes())?,
    ))
}

/// Everything that was read goes into the bytes that are written, so their digest stands for the whole content.
fn written_again(mut content: SceneContent<'_>) -> Outcome<u64> {
    // At this size `verify` hands its work to a thread pool, which has to do without threads in WebAssembly.
    content.custom_sections.push(CustomSection::new(*b"bulk", vec![7; 5 << 20]));
    let bytes = PackWriter::new(Cursor::new(Vec::new()))?.finish(&content)?.into_inner();
    PackFile::from_bytes(&bytes)?.open()?.verify()?;
    Ok(digest(bytes))
}

/// Cuts and damages the pack at places all through it, and returns a digest of the errors.
fn refusals(bytes: &[u8]) -> Outcome<u64> {
    let mut errors = String::new();
    for place in (0..bytes.len()).step_by(bytes.len().div_ceil(40)) {
        let mut damaged = bytes.to_vec();
        damaged[place] ^= 0x10;
        for broken in [&damaged, &bytes[..place]] {
            let error = PackFile::from_bytes(broken)?.open().and_then(Pack::verify).err();
            errors += &error.ok_or_else(|| format!("a pack that is broken at byte {place} was accepted"))?.to_string();
        }
    }
    Ok(digest(errors.into_bytes()))
}

/// This is FNV-1a. The standard library's hashers do not promise one result for all platforms.
fn digest(bytes: impl IntoIterator<Item = u8>) -> u64 {
    bytes.into_iter().fold(0xcbf2_9ce4_8422_2325, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
}
