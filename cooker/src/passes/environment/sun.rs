//! Finding a sky's main light, and taking it out.
//!
//! The light is the brightest place that stands out from the sky, be it the sun or a studio's soft box. All that it has above
//! the sky around it goes into one disc, so the disc and what is left add up to the sky. Distances between directions are
//! chords, which need no trigonometry and so are the same on every machine.

use glam::Vec3;

use super::cube::Cube;

/// A light is looked for among texels of about 6 degrees, in which one hot pixel cannot outshine a window.
const SEARCH_SIDE: usize = 16;
/// A light reaches no further than 35 degrees from its middle.
const MAX_EXTENT: f32 = 0.6;
/// Its texels are at least this many times as bright as the sky's mean, and this share of its own peak.
const MIN_CONTRAST: f32 = 3.0;
const MIN_SHARE_OF_PEAK: f32 = 0.01;
/// With a smaller share of all the sky's light, its shadows would hardly show.
const MIN_SHARE_OF_SKY: f32 = 0.06;

pub struct Disc {
    pub direction: Vec3,
    pub irradiance: Vec3,
    /// In radians.
    pub radius: f32,
}

#[derive(Clone, Copy)]
struct Texel {
    direction: Vec3,
    solid_angle: f32,
    brightness: f32,
}

impl Texel {
    fn flux(&self) -> f32 {
        self.brightness * self.solid_angle
    }
}

fn texels_of(cube: &Cube) -> Vec<Texel> {
    let texel = |(index, radiance): (usize, &Vec3)| {
        let (direction, solid_angle) = cube.footprint(index);
        Texel { direction, solid_angle, brightness: radiance.element_sum() / 3.0 }
    };
    cube.texels.iter().enumerate().map(texel).collect()
}

/// Returns the light and the sky without it, or nothing for a sky such as an overcast one.
pub fn split(mut sky: Cube) -> Option<(Disc, Cube)> {
    let texels = texels_of(&sky);
    let all_flux = texels.iter().map(|texel| f64::from(texel.flux())).sum::<f64>() as f32;
    let core = core(&sky, &texels, all_flux / (4.0 * std::f32::consts::PI))?;
    let core_flux: f32 = core.iter().map(Texel::flux).sum();
    let middle = middle_of(&core)?;
    let furthest = core.iter().map(|texel| texel.direction.distance(middle)).fold(0.0, f32::max);
    // A disc's mean squared distance from its middle is half its radius squared.
    let spread: f32 = core.iter().map(|texel| texel.direction.distance_squared(middle) * texel.flux()).sum();
    let radius = (2.0 * spread / core_flux).sqrt();

    // The glare around the core belongs to the light too, and the sky is read in a ring beyond it.
    let extent = furthest * 1.2 + 0.03;
    let is_between = |index: &usize, near, far| (near..far).contains(&texels[*index].direction.distance(middle));
    let ring = (0..texels.len()).filter(|index| is_between(index, extent, extent + 0.03));
    let mut ring: Vec<Vec3> = ring.map(|index| sky.texels[index]).collect();
    ring.sort_by(|a, b| a.element_sum().total_cmp(&b.element_sum()));
    let behind = *ring.get(ring.len() / 2)?;

    let mut irradiance = Vec3::ZERO;
    for index in (0..texels.len()).filter(|index| is_between(index, 0.0, extent)) {
        let (Texel { direction, solid_angle, .. }, left) = (texels[index], sky.texels[index].min(behind));
        irradiance += (sky.texels[index] - left) * solid_angle * direction.dot(middle);
        sky.texels[index] = left;
    }
    let disc = Disc { direction: middle, irradiance, radius };
    (irradiance.element_sum() / 3.0 >= all_flux * MIN_SHARE_OF_SKY).then_some((disc, sky))
}

/// The texels of the light itself.
fn core(sky: &Cube, texels: &[Texel], mean: f32) -> Option<Vec<Texel>> {
    let coarse = texels_of(&sky.shrunk(SEARCH_SIDE));
    let mut middle = coarse.iter().max_by(|a, b| a.brightness.total_cmp(&b.brightness))?.direction;
    let near = texels.iter().filter(|texel| texel.direction.distance(middle) < 2.0 / SEARCH_SIDE as f32);
    let peak = near.map(|texel| texel.brightness).fold(0.0, f32::max);
    let least = (mean * MIN_CONTRAST).max(peak * MIN_SHARE_OF_PEAK);
    let bright: Vec<Texel> = texels.iter().copied().filter(|texel| texel.brightness > least).collect();

    // It grows from there for as long as it finds more, so that a glint on water or a second lamp stays in the sky.
    let (mut core, mut extent) = (Vec::new(), 2.0 / SEARCH_SIDE as f32);
    loop {
        let within = bright.iter().copied().filter(|texel| texel.direction.distance(middle) < extent);
        let within: Vec<Texel> = within.collect();
        if within.len() <= core.len() {
            return (!core.is_empty()).then_some(core);
        }
        (middle, extent, core) = (middle_of(&within)?, (extent + 0.05).min(MAX_EXTENT), within);
    }
}

fn middle_of(texels: &[Texel]) -> Option<Vec3> {
    texels.iter().map(|texel| texel.direction * texel.flux()).sum::<Vec3>().try_normalize()
}
