//! Blurring a cube with a lobe.
//!
//! Sampling a lobe at random hits a sun in some texels and misses it in their neighbours. So every texel here sums the
//! whole sky instead, from a quadtree of patches that are small where the lobe changes fast and large elsewhere. A patch
//! shines from the centre of its light, so that a sun stays in its place however large the patch.

use glam::{Vec3, Vec4};
use rayon::prelude::*;

use super::cube::{Cube, point_on_face};

/// How light from an angle to the axis is weighted. For reflections the eye is taken to look along the normal.
#[derive(Clone, Copy)]
pub enum Lobe {
    Cosine,
    Ggx { roughness: f32 },
}

impl Lobe {
    /// What is added to every cosine, so that the lobe reaches a little past its horizon. The Khronos Sample Renderer
    /// filters its roughest level from a sky of a few texels, which widens it by about this much, and assets are signed
    /// off against that renderer.
    fn spill(self) -> f32 {
        if matches!(self, Self::Ggx { roughness } if roughness == 1.0) { 0.1 } else { 0.0 }
    }

    /// The widest patch, in radians, over which the lobe is nearly linear at this angle from its axis.
    #[inline]
    fn patch_limit(self, angle: f32) -> f32 {
        match self {
            Self::Cosine => 0.13,
            Self::Ggx { roughness } => (0.25 * (angle * angle + 4.0 * roughness.powi(4)).sqrt()).min(0.2),
        }
    }
}

#[derive(Clone, Copy, Default)]
struct Patch {
    /// Radiance times solid angle.
    energy: Vec3,
    solid_angle: f32,
    /// The mean direction, a little shorter than 1.
    center: Vec3,
    /// The mean direction, weighted by energy.
    light_center: Vec3,
}

impl Patch {
    fn join(parts: [Self; 4]) -> Self {
        let energy: Vec3 = parts.iter().map(|part| part.energy).sum();
        let solid_angle: f32 = parts.iter().map(|part| part.solid_angle).sum();
        let center = parts.iter().map(|part| part.center * (part.solid_angle / solid_angle)).sum();
        let brightness = energy.element_sum();
        let lit = parts.iter().map(|part| part.light_center * (part.energy.element_sum() / brightness));
        Self { energy, solid_angle, center, light_center: if brightness > 1e-30 { lit.sum() } else { center } }
    }
}

pub struct SkyTree {
    /// Level `n` has faces of `2^n` patches a side.
    levels: Vec<Vec<Patch>>,
}

/// Texels along each side of the tiles that share one choice of patches.
const TILE: usize = 4;

impl SkyTree {
    /// The cube's side is a power of two.
    pub fn new(cube: &Cube) -> Self {
        let mut side = cube.side;
        let leaf = |(index, radiance): (usize, &Vec3)| {
            let (center, solid_angle) = cube.footprint(index);
            Patch { energy: *radiance * solid_angle, solid_angle, center, light_center: center }
        };
        let mut levels: Vec<Vec<Patch>> = vec![cube.texels.iter().enumerate().map(leaf).collect()];
        while side > 1 {
            side /= 2;
            let join = |index| Patch::join(children(index, side).map(|child| levels[0][child]));
            levels.insert(0, (0..6 * side * side).map(join).collect());
        }
        Self { levels }
    }

    /// `side` is a power of two.
    pub fn convolve(&self, lobe: Lobe, side: usize) -> Cube {
        let tile = TILE.min(side);
        let mut texels = vec![Vec3::ZERO; 6 * side * side];
        texels.par_chunks_mut(side * tile).enumerate().for_each_init(Vec::new, |patches, (strip, texels)| {
            let (face, top) = (strip * tile / side, strip * tile % side);
            for left in (0..side).step_by(tile) {
                let place = |lane: usize| (left + lane % tile, lane / tile % tile);
                let axes: [Vec3; TILE * TILE] = std::array::from_fn(|lane| {
                    let (x, y) = place(lane);
                    point_on_face(face, x as f32 + 0.5, (top + y) as f32 + 0.5, side).normalize()
                });
                let middle = axes.iter().sum::<Vec3>().normalize();
                let radius = axes.iter().map(|axis| axis.distance(middle)).fold(0.0, f32::max);
                patches.clear();
                (0..6).for_each(|face| self.choose(0, face, lobe, (middle, radius), patches));
                for (lane, mean) in weighted_means(lobe, &axes, patches).into_iter().enumerate() {
                    let (x, y) = place(lane);
                    texels[y * side + x] = mean;
                }
            }
        });
        Cube { side, texels }
    }

    /// Gathers the patches for axes that are within `radius` of `middle`.
    fn choose(&self, level: usize, index: usize, lobe: Lobe, (middle, radius): (Vec3, f32), chosen: &mut Vec<Patch>) {
        let patch = &self.levels[level][index];
        let width = patch.solid_angle.sqrt();
        if level + 1 == self.levels.len() || width <= lobe.patch_limit(0.0) {
            return chosen.push(*patch);
        }
        // The chord stands in for the angle; that of a right angle is the root of 2.
        let nearest = patch.center.distance(middle) - radius - width;
        if nearest > (2.0 + 2.0 * lobe.spill()).sqrt() {
            return;
        }
        if width <= lobe.patch_limit(nearest.max(0.0)) {
            return chosen.push(*patch);
        }
        for child in children(index, 1 << level) {
            self.choose(level + 1, child, lobe, (middle, radius), chosen);
        }
    }
}

/// The places, in the next level, of the quarters of a patch on faces of this `side`.
#[inline]
fn children(index: usize, side: usize) -> [usize; 4] {
    let column = index & (side - 1);
    let first = (index - column) * 4 + column * 2;
    [first, first + 1, first + side * 2, first + side * 2 + 1]
}

/// The weights are each distribution of half vectors, up to a scale, times the cosine `c` between light and axis.
/// The half vector's squared cosine is `(1 + c) / 2`, and alpha is the roughness squared.
fn weighted_means(lobe: Lobe, axes: &[Vec3; TILE * TILE], patches: &[Patch]) -> [Vec3; TILE * TILE] {
    let spill = lobe.spill();
    match lobe {
        Lobe::Cosine => sum(axes, patches, spill, |c| c),
        Lobe::Ggx { roughness } => {
            let alpha_squared = roughness.powi(4);
            sum(axes, patches, spill, |c| {
                let root = (1.0 + alpha_squared) - c * (1.0 - alpha_squared);
                c / (root * root)
            })
        }
    }
}

/// `weigh` is given the cosines to four axes at a time.
fn sum(axes: &[Vec3; TILE * TILE], patches: &[Patch], spill: f32, weigh: impl Fn(Vec4) -> Vec4) -> [Vec3; TILE * TILE] {
    let mut means = [Vec3::ZERO; TILE * TILE];
    for (axes, means) in axes.as_chunks::<4>().0.iter().zip(means.as_chunks_mut::<4>().0) {
        let [x, y, z] = [0, 1, 2].map(|component| Vec4::from_array(axes.map(|axis| axis[component])));
        let [mut red, mut green, mut blue, mut total] = [Vec4::ZERO; 4];
        for Patch { energy, solid_angle, center, light_center: light } in patches {
            let weight = weigh((x * light.x + y * light.y + z * light.z + spill).max(Vec4::ZERO));
            red += weight * energy.x;
            green += weight * energy.y;
            blue += weight * energy.z;
            total += weigh((x * center.x + y * center.y + z * center.z + spill).max(Vec4::ZERO)) * *solid_angle;
        }
        *means = std::array::from_fn(|lane| Vec3::new(red[lane], green[lane], blue[lane]) / total[lane]);
    }
    means
}
