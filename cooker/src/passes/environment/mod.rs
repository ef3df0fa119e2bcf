//! From a Radiance or OpenEXR panorama to the prefiltered cubes that light a scene.

mod convolve;
mod cube;
mod radiance;
mod sun;
#[cfg(test)]
mod tests;

use firepack::{Environment, Image, ImageFormat, ImageLayout, ImageShape, SceneContent, Sun};
use glam::Vec3;

use crate::diagnostic::{Diagnostic, Kind, Result};
use crate::import::picture::openexr;
use convolve::{Lobe, SkyTree};
use cube::{Cube, Panorama, RGB9E5_MAX};

/// This is as many as 16384 x 8192.
const MAX_TEXELS: u64 = 1 << 27;
/// This is about the sun, in candela a square metre. More would leave no bits for the rest of the sky.
const MAX_RADIANCE: f32 = 2e9;

const SPECULAR_SIDE: usize = 256;
const DIFFUSE_SIDE: usize = 32;
const MAX_SKY_SIDE: usize = 2048;
/// This is fine enough for the narrowest lobe.
const TREE_SIDE: usize = 128;
const ROUGHNESS_LEVELS: usize = 5;

/// The size that the header states, if it is within the limits.
pub fn measure(bytes: &[u8]) -> Result<[u32; 2]> {
    if openexr::is_openexr(bytes) {
        within_limits(openexr::Picture::open(bytes)?.size())
    } else {
        radiance::Picture::open(bytes).map(|picture| picture.size())
    }
}

/// Content with one environment, whose images are named by the endings to add to its name.
pub fn cook(bytes: &[u8], max_side: u32) -> Result<SceneContent<'static>> {
    Ok(prefilter(decode(bytes)?, max_side))
}

fn within_limits(size @ [width, height]: [u32; 2]) -> Result<[u32; 2]> {
    let texels = u64::from(width) * u64::from(height);
    if !(1..=MAX_TEXELS).contains(&texels) {
        let cause = format!("it is {width} x {height}, and a panorama has 1 to {MAX_TEXELS} texels (16384 x 8192)");
        return Err(Diagnostic::new(if texels > 0 { Kind::Limit } else { Kind::Invalid }, "", cause));
    }
    Ok(size)
}

fn decode(bytes: &[u8]) -> Result<Panorama> {
    if !openexr::is_openexr(bytes) {
        return radiance::Picture::open(bytes)?.decode();
    }
    let picture = openexr::Picture::open(bytes)?;
    let [width, height] = within_limits(picture.size())?.map(|side| side as usize);
    let mut texels = picture.decode()?;
    texels.iter_mut().for_each(|texel| *texel = texel.min(Vec3::splat(MAX_RADIANCE)));
    Ok(Panorama { width, height, texels })
}

fn prefilter(panorama: Panorama, max_side: u32) -> SceneContent<'static> {
    let capped = |side: usize| side.min(1 << max_side.ilog2());
    // The power of two nearest to a quarter of the way round.
    let detail = (1 << (panorama.width * 3 / 8).max(1).ilog2()).clamp(SPECULAR_SIDE, MAX_SKY_SIDE);
    let sharpest = panorama.to_cube(detail);
    drop(panorama);
    let sides = [DIFFUSE_SIDE, SPECULAR_SIDE].map(capped);
    let fine = sharpest.shrunk(SPECULAR_SIDE);
    let [diffuse, specular] = convolved(&fine, sides);
    let sun = sun::split(fine).map(|(disc, rest)| (disc, convolved(&rest, sides)));
    let sky_side = capped(detail);
    let top = (sky_side > SPECULAR_SIDE).then(|| if sky_side == detail { sharpest } else { sharpest.shrunk(sky_side) });
    let sky: Vec<Cube> =
        std::iter::successors(top, |cube| (cube.side > 1).then(|| cube.shrunk(cube.side / 2))).collect();

    let texels = [&specular[..], &diffuse, &sky].into_iter().flatten().flat_map(|cube| &cube.texels);
    let brightest = texels.fold(Vec3::ZERO, |most, texel| most.max(*texel)).max_element();
    let intensity = ((brightest / RGB9E5_MAX).ceil() as u32).next_power_of_two() as f32;

    let image = |name: &str, levels: &[Cube]| {
        let mut layout = ImageLayout::new(levels[0].side as u32, levels[0].side as u32, ImageFormat::Rgb9e5);
        (layout.shape, layout.mip_count) = (ImageShape::Cube, levels.len() as u32);
        let mut texels = Vec::with_capacity(layout.byte_len());
        levels.iter().for_each(|level| level.write_rgb9e5(1.0 / intensity, &mut texels));
        Image::new(name, layout, texels)
    };
    let mut content = SceneContent::default();
    let mut add = |name: &str, levels: &[Cube]| content.assets.add_image(image(name, levels));
    let mut environment = Environment::new("", add(" diffuse", &diffuse), add(" specular", &specular));
    environment.sky = (!sky.is_empty()).then(|| add(" sky", &sky));
    environment.intensity = intensity;
    environment.sun = sun.map(|(disc, [diffuse, specular])| {
        let irradiance = (disc.irradiance / intensity).into();
        let mut sun = Sun::new(disc.direction.into(), irradiance, image("", &diffuse), image("", &specular));
        sun.radius = disc.radius;
        sun
    });
    content.assets.environments.push(environment);
    content
}

/// The levels of the diffuse cube and of the specular one.
fn convolved(sky: &Cube, [diffuse_side, side]: [usize; 2]) -> [Vec<Cube>; 2] {
    let tree = SkyTree::new(&sky.shrunk(TREE_SIDE));
    let count = ROUGHNESS_LEVELS.min(side.ilog2() as usize + 1);
    let rough = (1..count)
        .map(|index| tree.convolve(Lobe::Ggx { roughness: index as f32 / (count - 1) as f32 }, side >> index));
    [vec![tree.convolve(Lobe::Cosine, diffuse_side)], std::iter::once(sky.shrunk(side)).chain(rough).collect()]
}
