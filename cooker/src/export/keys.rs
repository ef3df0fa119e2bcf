//! A curve's keys in the form that glTF needs: floats, at times that start from 0 or later and rise strictly.

use firepack::{Curve, Interpolation};
use glam::Vec4;

use super::nodes::unit_quaternion;

pub struct Keys {
    pub interpolation: Interpolation,
    pub times: Vec<f32>,
    /// The numbers of all keys, laid out as a curve has them.
    pub values: Vec<f32>,
    components: usize,
}

impl Keys {
    /// Keys that have the values of `curve` from time 0 on.
    pub fn new(curve: &Curve<'_>, is_rotation: bool) -> Self {
        let (times, values) = (curve.times.to_vec(), curve.values.to_floats().into_owned());
        let mut keys = Self { interpolation: curve.interpolation, times, values, components: curve.components };
        // A jump is two keys at one time. The earlier one moves back by the least step, so the later still counts at that time.
        for later in (1..keys.times.len()).rev() {
            keys.times[later - 1] = keys.times[later - 1].min(keys.times[later].next_down());
        }
        keys.start_at_zero(curve, is_rotation);
        if keys.times.len() == 1 {
            // glTF has no spline of one key.
            (keys.values, keys.interpolation) = (keys.value(0).to_vec(), Interpolation::Step);
        }
        if is_rotation {
            let per_key = keys.interpolation.values_per_key();
            let values = keys.values.as_chunks_mut().0.iter_mut().skip(per_key / 2).step_by(per_key);
            values.for_each(|value| *value = unit_quaternion(*value));
            keys.split_half_turns();
        }
        keys
    }

    /// Adds a key that repeats the last value at `time`, which is after the last key.
    pub fn hold_until(&mut self, time: f32) {
        let last = self.value(self.times.len() - 1).to_vec();
        if self.interpolation == Interpolation::CubicSpline {
            // The last key's out-tangent and both tangents of the new key are zero.
            let flat = vec![0.0; self.components];
            self.values.truncate(self.values.len() - self.components);
            self.values.extend([&flat[..], &flat, &last, &flat].concat());
        } else {
            self.values.extend(last);
        }
        self.times.push(time);
    }

    /// Cuts each value to `components` numbers, or pads it with zeros.
    pub fn resize(&mut self, components: usize) {
        let padded =
            self.values.chunks(self.components).map(|value| value.iter().copied().chain(std::iter::repeat(0.0)));
        self.values = padded.flat_map(|value| value.take(components)).collect();
        self.components = components;
    }

    /// The value of each key, without the tangents of a spline.
    pub fn key_values(&self) -> impl Iterator<Item = &[f32]> {
        (0..self.times.len()).map(|key| self.value(key))
    }

    fn value(&self, key: usize) -> &[f32] {
        let per_key = self.interpolation.values_per_key();
        &self.values[(key * per_key + per_key / 2) * self.components..][..self.components]
    }

    /// A clip never plays the time before 0, so the keys there give way to one at 0 that leaves the rest of the curve as it is.
    fn start_at_zero(&mut self, curve: &Curve<'_>, is_rotation: bool) {
        let Some(first_kept) = self.times.partition_point(|&time| time <= 0.0).checked_sub(1) else { return };
        let (count, per_key) = (self.components, self.interpolation.values_per_key());
        self.times.drain(..first_kept);
        self.values.drain(..first_kept * per_key * count);
        let start = std::mem::replace(&mut self.times[0], 0.0);
        if start == 0.0 {
            return;
        }
        if let (Interpolation::CubicSpline, Some(&end)) = (self.interpolation, self.times.get(1)) {
            let (span, t) = (end - start, -start / (end - start));
            for component in 0..count {
                let [from, out_tangent, in_tangent, to] = [1, 2, 3, 4].map(|nth| self.values[nth * count + component]);
                // This is the derivative of the cubic Hermite spline.
                self.values[2 * count + component] = 6.0 * t * (1.0 - t) * (to - from) / span
                    + (1.0 - t) * (1.0 - 3.0 * t) * out_tangent
                    + t * (3.0 * t - 2.0) * in_tangent;
            }
        }
        let value = &mut self.values[per_key / 2 * count..][..count];
        if is_rotation { value.copy_from_slice(&curve.sample_rotation(0.0)) } else { curve.sample(0.0, value) }
    }

    /// glTF turns the short way round. Between keys that are about half a turn apart, rounding would decide which way that
    /// is, so they get a key in the middle.
    fn split_half_turns(&mut self) {
        if self.interpolation != Interpolation::Linear {
            return;
        }
        let (old_times, old_values) = (std::mem::take(&mut self.times), std::mem::take(&mut self.values));
        let mut previous: Option<(f32, Vec4)> = None;
        for (time, value) in old_times.into_iter().zip(old_values.chunks(4).map(Vec4::from_slice)) {
            if let Some((start, from)) = previous.filter(|(_, from)| from.dot(value) < 0.01)
                && let middle = start.midpoint(time)
                && start < middle
                && middle < time
            {
                self.times.push(middle);
                self.values.extend(unit_quaternion((from + value).into()));
            }
            self.times.push(time);
            self.values.extend(value.to_array());
            previous = Some((time, value));
        }
    }
}

#[cfg(test)]
mod tests {
    use firepack::CurveValues;

    use super::*;

    fn at(curve: &Curve<'_>, time: f32) -> f32 {
        let mut value = [f32::NAN];
        curve.sample(time, &mut value);
        value[0]
    }

    #[test]
    fn keys_are_legal_and_give_the_values_of_their_curve() {
        let mut random = fastrand::Rng::with_seed(6);
        for _ in 0..2000 {
            let interpolation = random.choice(Interpolation::ALL).copied().unwrap();
            let mut times: Vec<f32> = (0..random.usize(1..6)).map(|_| random.i32(-3..4) as f32).collect();
            times.sort_by(f32::total_cmp);
            let values: Vec<f32> = (0..times.len() * interpolation.values_per_key()).map(|_| random.f32()).collect();
            let curve = Curve::new(interpolation, 1, times, values);

            let mut keys = Keys::new(&curve, false);
            keys.hold_until(5.0);
            assert!(keys.times[0] >= 0.0 && keys.times.is_sorted_by(|a, b| a < b), "{:?}", keys.times);
            let written = Curve::new(keys.interpolation, 1, keys.times, keys.values);
            for time in (0..24).map(|step| step as f32 / 4.0) {
                assert!(
                    (at(&written, time) - at(&curve, time)).abs() < 1e-4,
                    "at {time}: {curve:?} became {written:?}"
                );
            }
        }
    }

    #[test]
    fn a_half_turn_keeps_its_direction_for_a_reader_that_takes_the_short_way() {
        let mut curve = Curve::new(Interpolation::Linear, 4, vec![0.0, 1.0], Vec::new());
        curve.values = CurveValues::Snorm16(vec![0, 0, 0, 32767, 0, 32767, 0, -1].into());
        let keys = Keys::new(&curve, true);
        let reread = Curve::rotation(keys.interpolation, keys.times, keys.values.as_chunks().0.to_vec());
        let front = glam::Quat::from_array(reread.sample_rotation(0.5)) * glam::Vec3::Z;
        assert!(front.abs_diff_eq(glam::Vec3::X, 1e-3), "{front}");
    }
}
