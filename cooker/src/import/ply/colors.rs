//! The colours of vertices, faces and edges, in whatever type and range the file has them.

use half::f16;
use rayon::prelude::*;

use super::header::{Element, Scalar};
use super::values::Record;
use crate::import::scan::color;

const NAMES: [[&str; 3]; 3] =
    [["red", "green", "blue"], ["diffuse_red", "diffuse_green", "diffuse_blue"], ["r", "g", "b"]];

/// Colours whose range is not known until all are read.
pub struct Colors {
    /// The place and the type of red, green, blue and perhaps alpha.
    channels: Vec<(usize, Scalar)>,
    /// An integer is here as it is, and a float as the bits of a half.
    stored: Vec<[u16; 4]>,
    greatest: [f64; 4],
}

impl Colors {
    pub fn of(element: &Element) -> Option<Self> {
        let places = element.scalars(&NAMES)?.into_iter().chain(element.scalar(&["alpha", "diffuse_alpha", "a"]));
        let channels = places.map(|place| (place, element.properties[place].scalar)).collect();
        Some(Self { channels, stored: Vec::new(), greatest: [0.0; 4] })
    }

    pub fn places(&self) -> impl Iterator<Item = usize> {
        self.channels.iter().map(|&(place, _)| place)
    }

    pub fn reserve(&mut self, count: usize) {
        self.stored.reserve_exact(count);
    }

    /// Adds the record's colour `count` times.
    #[inline]
    pub fn push(&mut self, record: &Record<'_>, count: usize) {
        let mut stored = [0; 4];
        for ((&(place, scalar), stored), greatest) in self.channels.iter().zip(&mut stored).zip(&mut self.greatest) {
            let value = record.scalars[place];
            *stored = match scalar {
                _ if scalar.is_float() => f16::from_f32(value as f32).to_bits(),
                // Some programs declare their bytes as `char`.
                Scalar::I8 => (value as i16).cast_unsigned() & 0xff,
                _ => value as u16,
            };
            if value > *greatest && value.is_finite() {
                *greatest = value;
            }
        }
        self.stored.extend(std::iter::repeat_n(stored, count));
    }

    /// Linear RGBA. Scanners write an alpha of zero throughout where they mean none.
    pub fn finish(mut self) -> Vec<[u16; 4]> {
        let [red, green, blue, alpha] = self.greatest;
        let has_alpha = self.stored.iter().any(|stored| stored[3] != 0);
        let scales: Vec<(bool, f32)> = (self.channels.iter().enumerate())
            .map(|(index, &(_, scalar))| {
                let greatest = if index == 3 { alpha } else { red.max(green).max(blue) };
                (scalar.is_float(), full_scale(scalar, greatest))
            })
            .collect();
        self.stored.par_iter_mut().with_min_len(1 << 16).for_each(|stored| {
            let value = |index: usize| match scales[index] {
                (true, full) => f16::from_bits(stored[index]).to_f32() / full,
                (false, full) => f32::from(stored[index]) / full,
            };
            let [red, green, blue] = [0, 1, 2].map(|index| color::linear(value(index)));
            *stored = [red, green, blue, if has_alpha { color::unorm(value(3)) } else { u16::MAX }];
        });
        self.stored
    }
}

/// The value that stands for 1. Wide types often hold bytes, so the values tell more than the type does.
fn full_scale(scalar: Scalar, greatest: f64) -> f32 {
    match scalar {
        _ if scalar.is_float() && greatest < 2.0 => 1.0,
        _ if scalar.byte_len() == 1 || greatest < 256.0 => 255.0,
        _ => 65535.0,
    }
}
