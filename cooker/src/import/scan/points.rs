//! Positions that are read in 64 bits, and kept about an origin of their own if they are surveyed.

use firepack::{FAR_DISTANCE, Mesh};
use glam::{DVec3, Vec3};

use crate::diagnostic::{Kind, Warnings, quoted};
use crate::import::survey;

#[derive(Default)]
pub struct Points {
    pub rounded: Vec<[f32; 3]>,
    /// What rounding took off each, up to the last that is far enough away for that to matter.
    remainders: Vec<Vec3>,
}

/// Where the positions were moved to, and what could not be kept of them.
#[derive(Clone, Copy, Default)]
pub struct Placement {
    /// The translation of their node.
    pub origin: Vec3,
    /// The most that rounding has moved one.
    error: f64,
    /// Whether it was the file's writer that rounded them.
    is_rounded_in_file: bool,
}

impl Points {
    /// Positions that the file holds in 32 bits.
    pub fn from_rounded(rounded: Vec<[f32; 3]>) -> Self {
        Self { rounded, remainders: Vec::new() }
    }

    #[inline]
    pub fn push(&mut self, exact: DVec3) {
        let rounded = exact.as_vec3();
        // A model whose middle is far away starts somewhat nearer.
        if rounded.abs().max_element() >= FAR_DISTANCE / 2.0 && rounded.is_finite() && rounded.as_dvec3() != exact {
            self.remainders.resize(self.rounded.len(), Vec3::ZERO);
            self.remainders.push((exact - rounded.as_dvec3()).as_vec3());
        }
        self.rounded.push(rounded.into());
    }

    #[inline]
    pub fn exact(&self, index: usize) -> DVec3 {
        let remainder = self.remainders.get(index).copied().unwrap_or_default();
        Vec3::from(self.rounded[index]).as_dvec3() + remainder.as_dvec3()
    }

    /// The positions to store. Only those that are `used` count, since exporters leave spare ones at zero.
    pub fn settle(mut self, used: impl Iterator<Item = usize> + Clone) -> (Vec<[f32; 3]>, Placement) {
        if !self.rounded.as_flattened().iter().any(|coordinate| coordinate.abs() >= FAR_DISTANCE) {
            return (self.rounded, Placement::default());
        }
        let points = used.map(|index| self.exact(index));
        let join = |[low, high]: [DVec3; 2], point| [low.min(point), high.max(point)];
        let [low, high] = points.clone().fold([DVec3::MAX, DVec3::MIN], join);
        let origin = survey::origin_for([low, high], FAR_DISTANCE.into()).unwrap_or_default();
        let stored = |point: DVec3| (point - origin.as_dvec3()).as_vec3();

        // A large model about the origin loses nothing that 32 bits could have kept, so only a far one counts as rounded.
        let is_rounded_in_file = self.remainders.is_empty() && origin != Vec3::ZERO;
        let error = if is_rounded_in_file {
            survey::rounding_error(survey::distance(low).max(survey::distance(high)) as f32)
        } else {
            let error_at = |point: DVec3| survey::distance(point - origin.as_dvec3() - stored(point).as_dvec3());
            points.map(error_at).fold(0.0, f64::max)
        };
        for index in 0..self.rounded.len() {
            self.rounded[index] = stored(self.exact(index)).into();
        }
        (self.rounded, Placement { origin, error, is_rounded_in_file })
    }
}

impl Placement {
    /// Warns if rounding spoils the shape of a mesh that was made of the positions.
    pub fn check(&self, mesh: &Mesh<'_>, warnings: &mut Warnings) {
        if self.error == 0.0 || !survey::spoils(self.error, mesh) {
            return;
        }
        let (name, error) = (quoted(&mesh.name), self.error);
        let message = if self.is_rounded_in_file {
            format!(
                "{name} is far from the origin in 32-bit numbers, which have moved its vertices by up to {error:.3}; \
                 export it nearer the origin, or as PLY with doubles"
            )
        } else {
            format!(
                "{name} spans too much for 32-bit numbers, which move its vertices by up to {error:.3}; split it into \
                 smaller files"
            )
        };
        warnings.add(Kind::LostPrecision, "", message);
    }
}
