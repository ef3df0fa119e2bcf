//! Keys, and the values between them.

use std::borrow::Cow;

use glam::Vec4;

named_enum! {
    /// How a curve gets from one key to the next.
    #[non_exhaustive]
    Interpolation {
        /// It jumps on reaching the next.
        Step = 0, "step";
        /// In a straight line; rotations at a steady rate.
        Linear = 1, "linear";
        /// Along a cubic Hermite spline. Each key holds its in-tangent, its value and its out-tangent, per second.
        CubicSpline = 2, "cubic-spline";
    }
}

impl Interpolation {
    /// How many values each key holds.
    pub const fn values_per_key(self) -> usize {
        if matches!(self, Self::CubicSpline) { 3 } else { 1 }
    }
}

/// The numbers of all keys, component after component.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum CurveValues<'a> {
    /// Exact.
    Float(Cow<'a, [f32]>),
    /// From -1 to 1, with 32767 for 1.
    Snorm16(Cow<'a, [i16]>),
}

impl CurveValues<'_> {
    /// How many numbers there are.
    pub fn len(&self) -> usize {
        match self {
            Self::Float(values) => values.len(),
            Self::Snorm16(values) => values.len(),
        }
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The numbers as floats.
    pub fn to_floats(&self) -> Cow<'_, [f32]> {
        match self {
            Self::Float(values) => Cow::Borrowed(values),
            Self::Snorm16(values) => values.iter().copied().map(from_snorm).collect(),
        }
    }

    /// As a pack stores them.
    pub fn as_bytes(&self) -> &[u8] {
        match self {
            Self::Float(values) => bytemuck::cast_slice(values),
            Self::Snorm16(values) => bytemuck::cast_slice(values),
        }
    }

    #[inline]
    fn number(&self, index: usize) -> f32 {
        match self {
            Self::Float(values) => values[index],
            Self::Snorm16(values) => from_snorm(values[index]),
        }
    }

    #[inline]
    pub(crate) fn quaternion(&self, index: usize) -> Vec4 {
        match self {
            Self::Float(values) => Vec4::from_array(values.as_chunks().0[index]),
            Self::Snorm16(values) => Vec4::from_array(values.as_chunks().0[index].map(from_snorm)),
        }
    }
}

#[inline]
fn from_snorm(value: i16) -> f32 {
    (f32::from(value) * (1.0 / 32767.0)).max(-1.0)
}

/// Values over time. The sampling methods may panic on a curve that fails validation.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Curve<'a> {
    /// How it gets from key to key.
    pub interpolation: Interpolation,
    /// The numbers in one value.
    pub components: usize,
    /// Of each key, in seconds, never decreasing. Where two are equal the curve jumps.
    pub times: Cow<'a, [f32]>,
    /// Of each key.
    pub values: CurveValues<'a>,
}

/// Where a time falls among the keys.
enum Segment {
    On(usize),
    After { key: usize, fraction: f32, seconds_to_next: f32 },
}

impl<'a> Curve<'a> {
    /// A curve of exact values. For rotations use [`Self::rotation`].
    pub fn new(
        interpolation: Interpolation,
        components: usize,
        times: impl Into<Cow<'a, [f32]>>,
        values: impl Into<Cow<'a, [f32]>>,
    ) -> Self {
        Self { interpolation, components, times: times.into(), values: CurveValues::Float(values.into()) }
    }

    /// A curve of quaternions, which it normalises; a zero one becomes no rotation.
    ///
    /// Linear keys are each put in the hemisphere of the one before. Sampling never flips a key, so that keys half a turn
    /// apart keep their direction however they are rounded afterwards.
    pub fn rotation(interpolation: Interpolation, times: impl Into<Cow<'a, [f32]>>, mut values: Vec<[f32; 4]>) -> Self {
        let stride = interpolation.values_per_key();
        let mut previous = Vec4::ZERO;
        for value in values.iter_mut().skip(stride / 2).step_by(stride) {
            // In an `f32` the squared length of a tiny or a huge quaternion is too coarse to divide by.
            let unit = Vec4::from_array(*value).as_dvec4().normalize_or(glam::DVec4::W).as_vec4();
            previous = if interpolation == Interpolation::Linear && unit.dot(previous) < 0.0 { -unit } else { unit };
            *value = previous.to_array();
        }
        Self::new(interpolation, 4, times, values.into_flattened())
    }

    /// Fills `value`, which has room for [`Self::components`], with the curve at `time`.
    #[inline]
    pub fn sample(&self, time: f32, value: &mut [f32]) {
        let segment = self.locate(time);
        for (component, number) in value.iter_mut().enumerate().take(self.components) {
            let read = |index: usize| self.values.number(index * self.components + component);
            *number = self.interpolate(&segment, read, |from, to, fraction| from + (to - from) * fraction);
        }
    }

    /// The unit quaternion at `time`, for a curve that a clip may bind to a rotation, such as one from
    /// [`Self::rotation`].
    #[inline]
    pub fn sample_rotation(&self, time: f32) -> [f32; 4] {
        let rotation = self.interpolate(&self.locate(time), |index| self.values.quaternion(index), slerp);
        if self.interpolation == Interpolation::CubicSpline {
            return rotation.normalize_or(Vec4::W).to_array();
        }
        // It is as nearly of unit length as its keys, so one step of Newton's method does for a root and a division.
        (rotation * (1.5 - 0.5 * rotation.dot_into_vec(rotation))).to_array()
    }

    #[inline]
    fn locate(&self, time: f32) -> Segment {
        let reached = self.times.partition_point(|&key_time| key_time <= time);
        if reached == 0 || reached == self.times.len() || self.interpolation == Interpolation::Step {
            return Segment::On(reached.saturating_sub(1));
        }
        let (start, end) = (self.times[reached - 1], self.times[reached]);
        Segment::After { key: reached - 1, fraction: (time - start) / (end - start), seconds_to_next: end - start }
    }

    #[inline]
    fn interpolate<Value>(
        &self,
        segment: &Segment,
        read: impl Fn(usize) -> Value,
        linear: impl Fn(Value, Value, f32) -> Value,
    ) -> Value
    where
        Value: std::ops::Add<Output = Value> + std::ops::Mul<f32, Output = Value>,
    {
        let cubic = self.interpolation == Interpolation::CubicSpline;
        match *segment {
            Segment::On(key) => read(if cubic { key * 3 + 1 } else { key }),
            Segment::After { key, fraction: t, seconds_to_next } if cubic => {
                let arrived = t * t * (3.0 - 2.0 * t);
                read(key * 3 + 1) * (1.0 - arrived)
                    + read(key * 3 + 2) * (seconds_to_next * t * (1.0 - t) * (1.0 - t))
                    + read(key * 3 + 3) * (seconds_to_next * t * t * (t - 1.0))
                    + read(key * 3 + 4) * arrived
            }
            Segment::After { key, fraction, .. } => linear(read(key), read(key + 1), fraction),
        }
    }
}

/// Spherical interpolation up to a scale, for quaternions at most a little over a right angle apart.
///
/// `sin(t a) / sin(a)` is a power series in `cos(a) - 1` (Eberly, "A Fast and Accurate Algorithm for Computing SLERP",
/// 2011), which costs far less than the trigonometry. Halving the arc first makes five terms enough for an `f32`.
#[inline]
fn slerp(from: Vec4, to: Vec4, fraction: f32) -> Vec4 {
    let middle = (from + to) / (from + to).length().max(1e-6);
    let (from, to, t) =
        if fraction < 0.5 { (from, middle, fraction * 2.0) } else { (middle, to, fraction * 2.0 - 1.0) };
    let versine = from.dot(to) - 1.0;
    let shares = glam::Vec2::new(1.0 - t, t);
    let series = [5.0_f32, 4.0, 3.0, 2.0, 1.0].into_iter().fold(glam::Vec2::ONE, |sum, term| {
        1.0 + (shares * shares - term * term) * (versine * (1.0 / (term * (2.0 * term + 1.0)))) * sum
    });
    from * (shares.x * series.x) + to * (shares.y * series.y)
}

#[cfg(test)]
mod tests {
    use glam::{Quat, Vec3};

    use super::*;

    fn at(curve: &Curve<'_>, time: f32) -> f32 {
        let mut value = [f32::NAN];
        curve.sample(time, &mut value);
        value[0]
    }

    #[test]
    fn ends_hold_and_equal_times_jump() {
        let curve = Curve::new(Interpolation::Linear, 1, vec![1.0, 2.0, 2.0, 4.0], vec![0.0, 10.0, 20.0, 40.0]);
        assert_eq!([0.0, 1.5, 2.0, 3.0, 9.0].map(|time| at(&curve, time)), [0.0, 5.0, 20.0, 30.0, 40.0]);
        let steps = Curve::new(Interpolation::Step, 1, vec![1.0, 2.0], vec![3.0, 4.0]);
        assert_eq!([0.0, 1.99, 2.0].map(|time| at(&steps, time)), [3.0, 3.0, 4.0]);
    }

    #[test]
    fn a_spline_reproduces_a_cubic() {
        // t^3 from 1 to 3; the outer tangents are never read.
        let curve = Curve::new(Interpolation::CubicSpline, 1, vec![1.0, 3.0], vec![99.0, 1.0, 3.0, 27.0, 27.0, 99.0]);
        assert_eq!([0.0, 1.5, 2.0, 3.0].map(|time| at(&curve, time)), [1.0, 3.375, 8.0, 27.0]);
    }

    #[test]
    fn rotation_is_steady_and_takes_the_short_way() {
        for degrees in [0.0_f32, 0.01, 10.0, 90.0, 179.0] {
            let end = -Quat::from_rotation_y(degrees.to_radians()) * 3.0;
            let curve = Curve::rotation(Interpolation::Linear, vec![0.0, 1.0], vec![[0.0, 0.0, 0.0, 1.0], end.into()]);
            for step in 0..=40 {
                let time = step as f32 / 40.0;
                let wanted = Quat::from_rotation_y((degrees * time).to_radians());
                assert!(Quat::from_array(curve.sample_rotation(time)).abs_diff_eq(wanted, 3e-6), "{degrees} at {time}");
            }
        }
    }

    #[test]
    fn quaternions_of_any_length_are_normalised() {
        for length in [1e-30, 1e-22, 1e30] {
            let curve = Curve::rotation(Interpolation::Step, vec![0.0], vec![[0.0, 0.6 * length, 0.0, 0.8 * length]]);
            assert!(curve.values.quaternion(0).abs_diff_eq(Vec4::new(0.0, 0.6, 0.0, 0.8), 1e-6), "{length}");
        }
    }

    #[test]
    fn half_turns_keep_their_direction_when_rounded() {
        let mut curve = Curve::new(Interpolation::Linear, 4, vec![0.0, 1.0, 2.0], Vec::new());
        curve.values = CurveValues::Snorm16(vec![0, 0, 0, 32767, 0, 32767, 0, -1, 0, 0, 0, -32767].into());
        let turned = |time| Quat::from_array(curve.sample_rotation(time)) * Vec3::Z;
        assert!(turned(0.5).abs_diff_eq(Vec3::X, 1e-3) && turned(1.5).abs_diff_eq(Vec3::NEG_X, 1e-3));
    }
}
