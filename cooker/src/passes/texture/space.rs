//! What stored bytes stand for, so that they are averaged as that.

use std::array::from_fn;
use std::sync::LazyLock;

use glam::Vec4;

pub trait Space<const N: usize>: Sync {
    /// Into numbers that can be averaged.
    fn decode(&self, texel: [u8; N]) -> Vec4;

    fn encode(&self, mean: Vec4) -> [u8; N];

    #[inline]
    fn mean_of_four(&self, [a, b, c, d]: [[u8; N]; 4]) -> [u8; N] {
        self.encode((self.decode(a) + self.decode(b) + self.decode(c) + self.decode(d)) * 0.25)
    }
}

/// Ties go to the even number, or each level would be a little brighter than the one before.
#[inline]
fn mean_of_bytes(bytes: [u8; 4]) -> u8 {
    let sum: u16 = bytes.map(u16::from).iter().sum();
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

    #[inline]
    fn mean_of_four(&self, four: [[u8; N]; 4]) -> [u8; N] {
        from_fn(|channel| mean_of_bytes(four.map(|texel| texel[channel])))
    }
}

/// sRGB colour with linear alpha. Alpha does not weight the colour, which is so kept where alpha is 0.
pub struct Srgb {
    /// Light from 0 to 65535.
    light: [u16; 256],
    /// By the light's top 14 bits, which give the darkest step five entries.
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

    #[inline]
    fn mean_of_four(&self, four: [[u8; 4]; 4]) -> [u8; 4] {
        let code = |channel: usize| {
            let sum: usize = four.iter().map(|texel| usize::from(self.light[usize::from(texel[channel])])).sum();
            self.code[sum >> 4]
        };
        [code(0), code(1), code(2), mean_of_bytes(four.map(|texel| texel[3]))]
    }
}

/// The x and y of a unit vector that does not point into the surface.
pub struct UnitNormal;

impl UnitNormal {
    /// Shaders work z out from x and y, which is right only for a vector of length 1.
    #[inline]
    pub fn from_rgb([red, green, blue, _]: [u8; 4]) -> [u8; 2] {
        let [x, y, z] = [red, green, blue].map(signed);
        // No normal points straight in: a blue of 0 is a map that was saved with two channels.
        if blue == 0 { [red, green] } else { normalized(x, y, z.max(0.0)) }
    }
}

#[inline]
fn signed(byte: u8) -> f32 {
    f32::from(byte) * (1.0 / 127.5) - 1.0
}

#[inline]
fn normalized(x: f32, y: f32, z: f32) -> [u8; 2] {
    /// Adding it rounds to a whole number in the low bits, which unlike a cast compiles to vector code.
    const ROUNDER: f32 = (1 << 23) as f32;
    let scale = 127.5 / (x * x + y * y + z * z + 1e-12).sqrt();
    [x, y].map(|value| (value * scale + 127.5 + ROUNDER).to_bits() as u8)
}

impl Space<2> for UnitNormal {
    #[inline]
    fn decode(&self, texel: [u8; 2]) -> Vec4 {
        let [x, y] = texel.map(signed);
        Vec4::new(x, y, (1.0 - x * x - y * y).max(0.0).sqrt(), 0.0)
    }

    #[inline]
    fn encode(&self, mean: Vec4) -> [u8; 2] {
        normalized(mean.x, mean.y, mean.z)
    }

    #[inline]
    fn mean_of_four(&self, four: [[u8; 2]; 4]) -> [u8; 2] {
        let [x, y] = [0, 1].map(|axis| four.map(|texel| signed(texel[axis])));
        let z: [f32; 4] = from_fn(|texel| (1.0 - x[texel] * x[texel] - y[texel] * y[texel]).max(0.0).sqrt());
        let [x, y, z] = [x, y, z].map(|[a, b, c, d]| (a + b) + (c + d));
        normalized(x, y, z)
    }
}
