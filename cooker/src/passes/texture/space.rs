//! What stored bytes stand for, so that they are averaged as that.

use std::array::from_fn;
use std::sync::LazyLock;

use glam::Vec4;

pub trait Space<const N: usize>: Sync {
    /// Turns a texel into numbers that can be averaged.
    fn decode(&self, texel: [u8; N]) -> Vec4;

    fn encode(&self, mean: Vec4) -> [u8; N];

    /// This gives what decoding, averaging and encoding would, up to rounding.
    fn mean_of_four(&self, four: [[u8; N]; 4]) -> [u8; N];
}

/// Ties go to the even number, or each level would be a little brighter than the one before.
#[inline(always)]
fn mean_of_channel<const N: usize>([a, b, c, d]: [[u8; N]; 4], channel: usize) -> u8 {
    let sum = u16::from(a[channel]) + u16::from(b[channel]) + u16::from(c[channel]) + u16::from(d[channel]);
    ((sum + 1 + (sum >> 2 & 1)) >> 2) as u8
}

pub struct Linear;

impl<const N: usize> Space<N> for Linear {
    #[inline]
    fn decode(&self, texel: [u8; N]) -> Vec4 {
        Vec4::from_array(from_fn(|channel| texel.get(channel).copied().map_or(0.0, f32::from)))
    }

    #[inline]
    fn encode(&self, mean: Vec4) -> [u8; N] {
        from_fn(|channel| (mean[channel] + 0.5) as u8)
    }

    #[inline(always)]
    fn mean_of_four(&self, four: [[u8; N]; 4]) -> [u8; N] {
        let mut mean = [0; N];
        for (channel, value) in mean.iter_mut().enumerate() {
            *value = mean_of_channel(four, channel);
        }
        mean
    }
}

/// sRGB colour with linear alpha. Alpha does not weight the colour, which is so kept where alpha is 0.
pub struct Srgb {
    /// Light from 0 to 65535.
    light: [u16; 256],
    /// This is indexed by the light's top 14 bits, which give the darkest step five entries.
    code: [u8; 1 << 14],
}

pub static SRGB: LazyLock<Srgb> = LazyLock::new(|| {
    let light_of = |code: f64| {
        let value = code / 255.0;
        65535.0 * if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) }
    };
    let mut code = [0; 1 << 14];
    for above in 1..=255 {
        let [start, end] = [-0.5, 0.5].map(|half| (light_of(f64::from(above) + half) / 4.0).round() as usize);
        code[start..end.min(1 << 14)].fill(above);
    }
    Srgb { light: from_fn(|code| light_of(code as f64).round() as u16), code }
});

impl Space<4> for Srgb {
    #[inline]
    fn decode(&self, texel: [u8; 4]) -> Vec4 {
        let light = |channel: usize| f32::from(self.light[usize::from(texel[channel])]);
        Vec4::new(light(0), light(1), light(2), texel[3].into())
    }

    #[inline]
    fn encode(&self, mean: Vec4) -> [u8; 4] {
        let code = |light: f32| self.code[usize::from((light + 0.5) as u16 >> 2)];
        [code(mean.x), code(mean.y), code(mean.z), (mean.w + 0.5) as u8]
    }

    #[inline(always)]
    fn mean_of_four(&self, four: [[u8; 4]; 4]) -> [u8; 4] {
        let mut mean = [0, 0, 0, mean_of_channel(four, 3)];
        for channel in 0..3 {
            let mut sum = 0;
            for texel in &four {
                sum += usize::from(self.light[usize::from(texel[channel])]);
            }
            mean[channel] = self.code[sum >> 4];
        }
        mean
    }
}

/// sRGB colour whose alpha is opacity. Each texel counts for as much as can be seen of it.
pub struct OpacityWeighted<'a>(pub &'a Srgb);

impl OpacityWeighted<'_> {
    /// Every texel has this much more weight than its alpha, so that clear ones alone have their plain mean.
    const LEAST_WEIGHT: f32 = 1.0 / 1024.0;
}

impl Space<4> for OpacityWeighted<'_> {
    #[inline]
    fn decode(&self, texel: [u8; 4]) -> Vec4 {
        self.0.decode(texel).with_w(1.0) * (f32::from(texel[3]) + Self::LEAST_WEIGHT)
    }

    #[inline]
    fn encode(&self, mean: Vec4) -> [u8; 4] {
        self.0.encode((mean / mean.w).with_w(mean.w - Self::LEAST_WEIGHT))
    }

    #[inline(always)]
    fn mean_of_four(&self, four @ [a, b, c, d]: [[u8; 4]; 4]) -> [u8; 4] {
        if a[3] == b[3] && a[3] == c[3] && a[3] == d[3] {
            return self.0.mean_of_four(four);
        }
        let [red, green, blue, _] = self.encode(self.decode(a) + self.decode(b) + self.decode(c) + self.decode(d));
        [red, green, blue, mean_of_channel(four, 3)]
    }
}

/// The x and y of a unit vector that does not point into the surface.
pub struct UnitNormal;

impl UnitNormal {
    /// Shaders work z out from x and y, which is right only for a vector of length 1.
    #[inline(always)]
    pub fn from_rgb([red, green, blue, _]: [u8; 4]) -> [u8; 2] {
        let [x, y] = normalized(signed(red), signed(green), signed(blue.max(128)));
        // No normal points straight in: a blue of 0 is a map that was saved with two channels.
        [if blue == 0 { red } else { x }, if blue == 0 { green } else { y }]
    }
}

#[inline(always)]
fn signed(byte: u8) -> f32 {
    f32::from(byte) * (1.0 / 127.5) - 1.0
}

#[inline(always)]
fn unpacked([x, y]: [u8; 2]) -> [f32; 3] {
    let (x, y) = (signed(x), signed(y));
    let z_squared = 1.0 - x * x - y * y;
    [x, y, (if z_squared > 0.0 { z_squared } else { 0.0 }).sqrt()]
}

#[inline(always)]
fn normalized(x: f32, y: f32, z: f32) -> [u8; 2] {
    /// Adding it rounds to a whole number in the low bits, which unlike a cast compiles to vector code.
    const ROUNDER: f32 = (1 << 23) as f32;
    let scale = 127.5 / (x * x + y * y + z * z + 1e-12).sqrt();
    [(x * scale + 127.5 + ROUNDER).to_bits() as u8, (y * scale + 127.5 + ROUNDER).to_bits() as u8]
}

impl Space<2> for UnitNormal {
    #[inline]
    fn decode(&self, texel: [u8; 2]) -> Vec4 {
        let [x, y, z] = unpacked(texel);
        Vec4::new(x, y, z, 0.0)
    }

    #[inline]
    fn encode(&self, mean: Vec4) -> [u8; 2] {
        normalized(mean.x, mean.y, mean.z)
    }

    #[inline(always)]
    fn mean_of_four(&self, [a, b, c, d]: [[u8; 2]; 4]) -> [u8; 2] {
        let (a, b, c, d) = (unpacked(a), unpacked(b), unpacked(c), unpacked(d));
        normalized(a[0] + b[0] + c[0] + d[0], a[1] + b[1] + c[1] + d[1], a[2] + b[2] + c[2] + d[2])
    }
}
