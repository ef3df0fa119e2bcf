//! Which lights can reach each part of the picture.
//!
//! The view is cut into slices along its width, its height and its depth, and each slice has a bit for each ranged light
//! that touches it. A fragment shades with the lights that are in all three of its slices. Lights are numbered by depth,
//! so that a depth slice has bits in only a few words.

use firepack::Projection;
use glam::{Vec2, Vec3, Vec4, Vec4Swizzles};

use crate::camera;
use crate::constants::LIGHT_BINS;

const BINS: usize = LIGHT_BINS as usize;

/// A number's bits grow as its logarithm does, closely enough for slicing, and cost nothing to work out.
#[inline]
fn depth_code(depth: f32) -> f32 {
    depth.max(1e-20).to_bits().cast_signed() as f32
}

#[derive(Default)]
pub struct LightBins {
    /// `Bins` in `punctual.glsl`.
    pub words: Vec<u32>,
    pub words_per_bin: u32,
    pub depth_to_bin: [f32; 2],
}

impl LightBins {
    /// `spheres` are in the camera's own space, roughly from near to far.
    pub fn new(spheres: &[Vec4], projection: Projection, aspect: f32) -> Self {
        let (Projection::Perspective { near, .. } | Projection::Orthographic { near, .. }) = projection;
        let clip_from_view = camera::clip_from_view(projection, aspect);
        let lens = Vec2::new(clip_from_view.x_axis.x, clip_from_view.y_axis.y);
        let lens_at = |depth: f32| lens / (clip_from_view.w_axis.w - clip_from_view.z_axis.w * depth);
        let furthest = spheres.iter().map(|sphere| sphere.w - sphere.z).fold(1e-6, f32::max);
        let nearest = spheres.iter().map(|sphere| -sphere.z - sphere.w).fold(furthest / 2.0, f32::min);
        let nearest = nearest.max(furthest / 256.0);
        let (scale, words) = (BINS as f32 / (depth_code(furthest) - depth_code(nearest)), spheres.len().div_ceil(32));
        let mut bins = Self {
            depth_to_bin: [scale, -depth_code(nearest) * scale],
            words_per_bin: words as u32,
            words: Vec::new(),
        };

        // A light's bit is flipped where its slices start and end, and one sweep then fills in those between.
        let mut all = vec![0; BINS * 2 + BINS * 3 * words];
        let (ranges, slices) = all.split_at_mut(BINS * 2);
        for (index, sphere) in spheres.iter().enumerate() {
            let (front, back) = (-sphere.z - sphere.w, sphere.w - sphere.z);
            let sides = sphere.xyxy() + Vec4::new(-1.0, -1.0, 1.0, 1.0) * sphere.w;
            let [close, distant] =
                [front, back].map(|depth| lens_at(depth.max(near))).map(|lens| sides * Vec4::from((lens, lens)));
            let (low, high) = (close.min(distant), close.max(distant));
            let (first, last) =
                (bins.bin_of(low.xy().min(low.zw()), front), bins.bin_of(high.xy().max(high.zw()), back));
            for axis in 0..3 {
                for bin in [first[axis], last[axis] + 1].into_iter().filter(|&bin| bin < BINS) {
                    slices[(axis * BINS + bin) * words + index / 32] ^= 1 << (index % 32);
                }
            }
        }
        for bin in (0..BINS * 3).filter(|bin| bin % BINS != 0) {
            let (earlier, own) = slices[(bin - 1) * words..][..words * 2].split_at_mut(words);
            own.iter_mut().zip(earlier).for_each(|(own, earlier)| *own ^= *earlier);
        }
        for (bin, range) in ranges.as_chunks_mut::<2>().0.iter_mut().enumerate() {
            let (slice, has_light) = (&slices[(BINS * 2 + bin) * words..][..words], |word: &u32| *word != 0);
            let used = slice.iter().position(has_light).zip(slice.iter().rposition(has_light));
            *range = used.map_or([0; 2], |(first, last)| [first as u32, last as u32 + 1]);
        }
        bins.words = all;
        bins
    }

    /// As `punctual.glsl` works it out.
    #[inline]
    fn bin_of(&self, clip: Vec2, depth: f32) -> [usize; 3] {
        let depth_bin = depth_code(depth) * self.depth_to_bin[0] + self.depth_to_bin[1];
        let bins = ((clip * 0.5 + 0.5) * BINS as f32).extend(depth_bin);
        bins.min(Vec3::splat(BINS as f32 - 1.0)).to_array().map(|bin| (bin as u8).into())
    }

    #[cfg(test)]
    pub fn lists(&self, light: usize, clip: Vec2, depth: f32) -> bool {
        let bin = self.bin_of(clip, depth);
        let word =
            |axis: usize| self.words[BINS * 2 + (axis * BINS + bin[axis]) * self.words_per_bin as usize + light / 32];
        let words = self.words[bin[2] * 2]..self.words[bin[2] * 2 + 1];
        words.contains(&(light as u32 / 32)) && (word(0) & word(1) & word(2)) >> (light % 32) & 1 == 1
    }
}
