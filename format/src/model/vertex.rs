//! The packed parts of a vertex.
//!
//! Directions use the octahedral mapping (Cigolle et al., "A Survey of Efficient Representations for Independent Unit
//! Vectors", 2014), which at 16 bits a coordinate is within 0.01 degrees.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};

const SNORM_MAX: f32 = i16::MAX as f32;

/// A unit normal in four bytes. Every bit pattern is a direction.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Pod, Zeroable)]
pub struct PackedNormal(pub [i16; 2]);

impl PackedNormal {
    /// Packs a direction of any length. One with no direction becomes +Z.
    #[inline]
    pub fn new(direction: [f32; 3]) -> Self {
        let direction = Vec3::from(direction);
        let on_octahedron = direction / direction.abs().element_sum();
        if !on_octahedron.is_finite() {
            return Self::default();
        }
        let flat = if on_octahedron.z < 0.0 { fold(on_octahedron.truncate()) } else { on_octahedron.truncate() };
        let scaled = flat * SNORM_MAX + Vec2::splat(0.5).copysign(flat);
        Self([scaled.x as i16, scaled.y as i16])
    }

    /// The unit vector.
    #[inline]
    pub fn unpack(self) -> [f32; 3] {
        let flat = (Vec2::new(self.0[0].into(), self.0[1].into()) / SNORM_MAX).max(Vec2::NEG_ONE);
        let z = 1.0 - flat.abs().element_sum();
        (if z < 0.0 { fold(flat) } else { flat }).extend(z).normalize().to_array()
    }
}

/// Swaps the lower half of the octahedron with the corners of the square. It is its own inverse.
#[inline]
fn fold(point: Vec2) -> Vec2 {
    let sign = Vec2::select(point.cmpge(Vec2::ZERO), Vec2::ONE, Vec2::NEG_ONE);
    (1.0 - Vec2::new(point.y, point.x).abs()) * sign
}

/// A unit tangent like [`PackedNormal`], whose lowest bit is set where the bitangent is `-cross(normal, tangent)`.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Pod, Zeroable)]
pub struct PackedTangent(pub [i16; 2]);

impl PackedTangent {
    /// Packs a glTF tangent: a direction, and the bitangent's sign in `w`.
    #[inline]
    pub fn new([x, y, z, w]: [f32; 4]) -> Self {
        let PackedNormal([first, second]) = PackedNormal::new([x, y, z]);
        Self([first & !1 | i16::from(w < 0.0), second])
    }

    /// The unit vector, and 1 or -1.
    #[inline]
    pub fn unpack(self) -> [f32; 4] {
        let [x, y, z] = PackedNormal(self.0).unpack();
        [x, y, z, if self.0[0] & 1 == 0 { 1.0 } else { -1.0 }]
    }
}

/// Four of the joints that move a vertex.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Pod, Zeroable)]
pub struct Influences {
    /// Positions in [`Skin::joints`](crate::Skin::joints). An unused place holds joint 0 and weight 0.
    pub joints: [u16; 4],
    /// Over all of a vertex's sets, these add up to exactly [`Self::FULL_WEIGHT`].
    pub weights: [u16; 4],
}

impl Influences {
    /// The weight that stands for 1.
    pub const FULL_WEIGHT: u16 = u16::MAX;

    /// Fills one vertex's `sets` with the strongest of `weighted` joints, normalised, and reorders `weighted`.
    /// Where no weight is positive, the first joint gets it all.
    pub fn pack(weighted: &mut [(u16, f32)], sets: &mut [Self]) {
        sets.fill(Self::default());
        if sets.is_empty() {
            return;
        }
        for (_, weight) in weighted.iter_mut() {
            *weight = if weight.is_finite() { weight.max(0.0) } else { 0.0 };
        }
        weighted.sort_by(|a, b| b.1.total_cmp(&a.1));
        let kept = &weighted[..weighted.len().min(sets.len() * 4)];
        let total: f64 = kept.iter().map(|(_, weight)| f64::from(*weight)).sum();
        let mut left = Self::FULL_WEIGHT;
        for (place, &(joint, weight)) in kept.iter().enumerate().skip(1) {
            let share = ((f64::from(weight) / total * f64::from(Self::FULL_WEIGHT)).round() as u16).min(left);
            if share > 0 {
                sets[place / 4].joints[place % 4] = joint;
                sets[place / 4].weights[place % 4] = share;
                left -= share;
            }
        }
        // The strongest takes up the rounding, where it matters least.
        sets[0].joints[0] = kept.first().map_or(0, |(joint, _)| *joint);
        sets[0].weights[0] = left;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn directions_keep_within_a_hundredth_of_a_degree() {
        let mut random = fastrand::Rng::with_seed(2);
        let scattered = (0..50_000).map(|_| Vec3::from([(); 3].map(|()| random.f32() - 0.5)).normalize());
        for direction in Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]).chain(scattered) {
            let normal = Vec3::from(PackedNormal::new(direction.into()).unpack());
            assert!(normal.distance(direction).to_degrees() < 0.01, "{direction}");
            for sign in [1.0, -1.0] {
                let [x, y, z, w] = PackedTangent::new(direction.extend(sign).into()).unpack();
                assert!(Vec3::new(x, y, z).distance(direction).to_degrees() < 0.01, "{direction}");
                assert_eq!(w, sign);
            }
        }
    }

    #[test]
    fn the_strongest_influences_are_kept_and_normalised() {
        let mut set = [Influences::default()];
        Influences::pack(&mut [(1, 0.1), (2, 4.0), (3, 2.0), (4, 1.0), (5, 1.0)], &mut set);
        assert_eq!(set[0], Influences { joints: [2, 3, 4, 5], weights: [32767, 16384, 8192, 8192] });

        Influences::pack(&mut [(7, 0.0), (8, f32::NAN)], &mut set);
        assert_eq!(set[0], Influences { joints: [7, 0, 0, 0], weights: [65535, 0, 0, 0] });
    }
}
