//! Dropping the keys that their neighbours imply, and storing rotations in 16 bits.

use std::collections::HashMap;

use firepack::{Animations, Curve, CurveId, CurveValues, Interpolation, NodeProperty, Target};
use glam::{DVec4, Vec4};
use rayon::prelude::*;

use super::power_of_two_below;
use crate::Options;
use crate::edit::curve_references;

/// What dropping keys may cost. Rounding to 16 bits adds up to 0.0035, so a rotation stays within 0.01 degrees.
const ROTATION_TOLERANCE_DEGREES: f64 = 0.005;
/// This is a share of the range of a curve's component, where a range counts as at most one unit.
const RELATIVE_TOLERANCE: f64 = 1e-4;

/// Dropping is judged at the keys, and the error between two of them can be a little more.
const MARGIN: f64 = 0.95;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Rotation,
    Numbers,
    /// The least change can switch something, or the curve is used in two ways.
    Exact,
}

/// `options_of` is given the number of a curve.
pub fn compress<'a>(animations: &mut Animations<'_>, options_of: impl Fn(usize) -> &'a Options) {
    let options: Vec<&Options> = (0..animations.curves.len()).map(options_of).collect();
    let error_of = |options: &Options| f64::from(options.allowed(options.key_error));
    let mut kinds: Vec<Option<Kind>> = vec![None; animations.curves.len()];
    for binding in animations.clips.iter().flat_map(|clip| &clip.bindings) {
        let kind = match binding.target {
            Target::Node(_, NodeProperty::Rotation) => Kind::Rotation,
            Target::Node(_, NodeProperty::Visible) => Kind::Exact,
            _ => Kind::Numbers,
        };
        let known = &mut kinds[binding.curve.index()];
        *known = Some(if known.is_none_or(|known| known == kind) { kind } else { Kind::Exact });
    }
    for motion in animations.clips.iter().filter_map(|clip| clip.root_motion) {
        [motion.translation, motion.heading].into_iter().for_each(|id| kinds[id.index()] = Some(Kind::Numbers));
    }
    animations.curves.par_iter_mut().zip(kinds).zip(&options).for_each(|((curve, kind), options)| match kind {
        // A spline's keys are the few that an artist set.
        _ if !options.optimize || curve.interpolation == Interpolation::CubicSpline => {}
        Some(Kind::Rotation) => compress_rotation(curve, error_of(options)),
        Some(Kind::Numbers) => compress_numbers(curve, error_of(options)),
        Some(Kind::Exact) | None => {}
    });
    if options.iter().any(|options| error_of(options) > 0.0) {
        keep_first_of_equal(animations);
    }
}

/// A character's clips repeat the curve of each joint that they leave at rest.
fn keep_first_of_equal(animations: &mut Animations<'_>) {
    let (mut kept, mut new_ids) = (HashMap::new(), Vec::<CurveId>::new());
    for curve in std::mem::take(&mut animations.curves) {
        let (times, values) = (bytemuck::cast_slice::<_, u8>(&curve.times).to_vec(), curve.values.as_bytes().to_vec());
        let identity = (curve.interpolation, curve.components, times, values);
        new_ids.push(*kept.entry(identity).or_insert_with(|| animations.add_curve(curve)));
    }
    animations.clips.iter_mut().flat_map(curve_references).for_each(|id| *id = new_ids[id.index()]);
}

/// `error` is in radians. Up to half of it goes to rounding, and the rest to dropping keys.
fn compress_rotation(curve: &mut Curve<'_>, error: f64) {
    /// With a longer step, a key would be too far from unit length.
    const MAX_STEP: f32 = 16.0;
    let values = curve.values.to_floats();
    let keys: Vec<DVec4> =
        values.as_chunks().0.iter().map(|key| Vec4::from_array(*key).as_dvec4().normalize()).collect();
    // Rounding could carry keys that are half a turn apart to the long way round.
    let has_half_turn = keys.windows(2).any(|pair| pair[0].dot(pair[1]) < 0.01);
    let step = power_of_two_below((error * 32767.0 / 4.0) as f32).filter(|_| !has_half_turn);
    let step = f64::from(step.unwrap_or(1.0).clamp(1.0, MAX_STEP));
    // Unit quaternions are half as far apart as their rotations.
    let tolerance = ROTATION_TOLERANCE_DEGREES.to_radians().max((error - 2.0 * step / 32767.0) * MARGIN) / 2.0;
    let kept = keys_to_keep(curve, |from, to, fraction, key| {
        let cosine = keys[from].dot(keys[to]);
        let angle = cosine.min(1.0).acos().max(1e-6);
        let between = keys[from] * (angle * (1.0 - fraction)).sin() + keys[to] * (angle * fraction).sin();
        // Within a quarter turn, the error between two keys is hardly more than at them.
        cosine > 0.7 && between.normalize().distance(keys[key]) <= tolerance
    });
    let round = |value: f64| ((value * 32767.0 / step).round() * step).clamp(-32767.0, 32767.0) as i16;
    let rounded = kept.iter().flat_map(|&key| keys[key].to_array()).map(round);
    curve.values = CurveValues::Snorm16(rounded.collect());
    curve.times = kept.iter().map(|&key| curve.times[key]).collect();
}

/// `error` is a share of the largest value, or of one unit if that is less. Half of it goes to rounding.
fn compress_numbers(curve: &mut Curve<'_>, error: f64) {
    let (values, width) = (curve.values.to_floats(), curve.components);
    let allowed = error * f64::from(values.iter().fold(0.0, |most, value| value.abs().max(most)).min(1.0));
    let step = power_of_two_below(allowed as f32);
    let for_dropping = allowed - f64::from(step.unwrap_or(0.0)) / 2.0;
    let tolerance_of = |component: usize| {
        let numbers = values.iter().skip(component).step_by(width).map(|&number| f64::from(number));
        let (min, max) = numbers.fold((f64::MAX, f64::MIN), |(min, max), number| (min.min(number), max.max(number)));
        let rounding = min.abs().max(max.abs()) * f64::from(f32::EPSILON) * 2.0;
        ((max - min).min(1.0) * RELATIVE_TOLERANCE).max(rounding).max(for_dropping)
    };
    let tolerances: Vec<f64> = (0..width).map(tolerance_of).collect();
    let kept = keys_to_keep(curve, |from, to, fraction, key| {
        tolerances.iter().enumerate().all(|(component, tolerance)| {
            let [from, to, wanted] = [from, to, key].map(|key| f64::from(values[key * width + component]));
            (from + (to - from) * fraction - wanted).abs() <= *tolerance
        })
    });
    // One key alone is often the rest pose, and gains nothing from a grid.
    let step = step.filter(|_| kept.len() > 1);
    let round = |value: f32| step.map(|step| (value / step).round() * step + 0.0).filter(|it| it.is_finite());
    let values = kept.iter().flat_map(|&key| &values[key * width..][..width]);
    let values = values.map(|&value| round(value).unwrap_or(value)).collect();
    curve.values = CurveValues::Float(values);
    curve.times = kept.iter().map(|&key| curve.times[key]).collect();
}

/// `is_near(from, to, fraction, key)` tells whether the value that far from one key to another can stand for `key`.
fn keys_to_keep(curve: &Curve<'_>, is_near: impl Fn(usize, usize, f64, usize) -> bool) -> Vec<usize> {
    let (times, last) = (&curve.times, curve.times.len() - 1);
    if (1..=last).all(|key| is_near(0, 0, 0.0, key)) {
        return vec![0];
    }
    let can_bridge = |from: usize, to: usize| {
        let seconds_to = |key: usize| f64::from(times[key]) - f64::from(times[from]);
        (from + 1..to).all(|key| match curve.interpolation {
            Interpolation::Step => is_near(from, from, 0.0, key),
            _ => seconds_to(to) > 0.0 && is_near(from, to, seconds_to(key) / seconds_to(to), key),
        })
    };
    let (mut kept, mut from) = (vec![0], 0);
    while from < last {
        // The stride doubles while it succeeds and then halves, so that a long run is not checked once for every key.
        let (mut to, mut stride, mut is_growing) = (from + 1, 1, true);
        while stride > 0 {
            let reaches = to + stride <= last && can_bridge(from, to + stride);
            to += if reaches { stride } else { 0 };
            is_growing &= reaches;
            stride = if is_growing { stride * 2 } else { stride / 2 };
        }
        kept.push(to);
        from = to;
    }
    kept
}

#[cfg(test)]
mod tests {
    use firepack::{Binding, NodeId};
    use glam::{Quat, Vec3};

    use super::*;

    fn compressed(curve: &Curve<'static>, property: NodeProperty) -> Curve<'static> {
        compressed_with(curve, property, &Options::default())
    }

    fn compressed_with(curve: &Curve<'static>, property: NodeProperty, options: &Options) -> Curve<'static> {
        let mut animations = Animations::default();
        let curve = animations.add_curve(curve.clone());
        animations.add_clip("", vec![Binding { curve, target: Target::Node(NodeId(0), property) }]);
        compress(&mut animations, |_| options);
        animations.curves.remove(0)
    }

    /// Times with some repeats, and a path that now and then changes its speed, speeds up steadily or rests.
    fn random_path(random: &mut fastrand::Rng, speed: f32) -> (Interpolation, Vec<f32>, Vec<Vec3>) {
        let vector = |random: &mut fastrand::Rng| Vec3::from([(); 3].map(|()| random.f32() - 0.5)) * speed;
        let (mut times, mut path) = (vec![random.f32()], vec![vector(random)]);
        let (mut velocity, mut acceleration) = (Vec3::ZERO, Vec3::ZERO);
        for key in 0..random.usize(0..300) {
            if random.u8(0..25) == 0 {
                velocity = vector(random) * f32::from(random.u8(0..3));
                acceleration = vector(random) * 0.01 * f32::from(random.u8(0..2));
            }
            velocity += acceleration / 30.0;
            times.push(times[key] + if random.u8(0..60) == 0 { 0.0 } else { 1.0 / 30.0 });
            path.push(path[key] + velocity / 30.0);
        }
        (if random.u8(0..4) == 0 { Interpolation::Step } else { Interpolation::Linear }, times, path)
    }

    fn sample_times(times: &[f32]) -> impl Iterator<Item = f32> {
        times.iter().flat_map(|time| [-0.02, -0.01, 0.0, 0.005].map(|offset| time + offset))
    }

    #[test]
    fn rotations_stay_within_a_hundredth_of_a_degree() {
        let (mut random, mut before, mut after) = (fastrand::Rng::with_seed(1), 0, 0);
        for round in 0..200 {
            let (interpolation, times, path) = random_path(&mut random, [0.02, 1.0, 30.0][round % 3]);
            let keys = path.iter().map(|turn| Quat::from_scaled_axis(*turn).into()).collect();
            let source = Curve::rotation(interpolation, times.clone(), keys);
            let cooked = compressed(&source, NodeProperty::Rotation);
            for time in sample_times(&times) {
                let [a, b] = [&source, &cooked].map(|curve| Vec4::from(curve.sample_rotation(time)));
                assert!((a.distance(b) * 2.0).to_degrees() <= 0.01, "round {round} at {time}: {a} became {b}");
            }
            (before, after) = (before + times.len(), after + cooked.times.len());
        }
        assert!(after * 4 < before * 3, "{after} of {before} keys are left");
    }

    #[test]
    fn numbers_stay_within_a_ten_thousandth_of_their_range_and_of_one_unit() {
        let (mut random, mut before, mut after) = (fastrand::Rng::with_seed(2), 0, 0);
        for round in 0..200 {
            let (interpolation, times, path) = random_path(&mut random, [0.001, 1.0, 20.0][round % 3]);
            let [min, max] = [Vec3::min, Vec3::max].map(|pick| path.iter().copied().reduce(pick).unwrap());
            let allowed = (max - min).min(Vec3::ONE) * 1e-4 + min.abs().max(max.abs()) * 5e-7;
            let source = Curve::new(interpolation, 3, times.clone(), bytemuck::cast_vec(path));
            let cooked = compressed(&source, NodeProperty::Translation);
            for time in sample_times(&times) {
                let [mut a, mut b] = [[0.0; 3]; 2];
                source.sample(time, &mut a);
                cooked.sample(time, &mut b);
                assert!(
                    (Vec3::from(a) - Vec3::from(b)).abs().cmple(allowed).all(),
                    "round {round}: {a:?} became {b:?}"
                );
            }
            (before, after) = (before + times.len(), after + cooked.times.len());
        }
        assert!(after * 2 < before, "{after} of {before} keys are left");
    }

    #[test]
    fn small_curves_stay_within_the_stated_error() {
        let (mut random, mut before, mut after) = (fastrand::Rng::with_seed(3), 0, 0);
        for round in 0..300 {
            let key_error = [0.0005, 0.002, 0.02][round / 100];
            let options = Options { compress: crate::Compression::Small, key_error, ..Options::default() };
            let (interpolation, times, path) = random_path(&mut random, [0.02, 1.0, 30.0][round % 3]);
            let keys = path.iter().map(|turn| Quat::from_scaled_axis(*turn).into()).collect();
            let turning = Curve::rotation(interpolation, times.clone(), keys);
            let largest = path.iter().map(|point| point.abs().max_element()).fold(0.0, f32::max);
            let moving = Curve::new(interpolation, 3, times.clone(), bytemuck::cast_vec(path));
            let turned = compressed_with(&turning, NodeProperty::Rotation, &options);
            let moved = compressed_with(&moving, NodeProperty::Translation, &options);
            for time in sample_times(&times) {
                let [a, b] = [&turning, &turned].map(|curve| Vec4::from(curve.sample_rotation(time)));
                assert!(a.distance(b) * 2.0 <= key_error, "round {round} at {time}: {a} became {b}");
                let [mut a, mut b] = [[0.0; 3]; 2];
                moving.sample(time, &mut a);
                moved.sample(time, &mut b);
                let allowed = key_error * largest.min(1.0) + largest * 5e-7;
                assert!(Vec3::from(a).abs_diff_eq(b.into(), allowed), "round {round}: {a:?} became {b:?}");
            }
            (before, after) =
                (before + compressed(&turning, NodeProperty::Rotation).times.len(), after + turned.times.len());
        }
        assert!(after * 4 < before * 3, "{after} of {before} keys are left");
    }

    #[test]
    fn a_whole_turn_is_not_taken_for_rest() {
        let keys = (0..=72).map(|key| Quat::from_rotation_y((key as f32 * 5.0).to_radians()).into()).collect();
        let times: Vec<f32> = (0..=72_u8).map(f32::from).collect();
        let cooked = compressed(&Curve::rotation(Interpolation::Linear, times, keys), NodeProperty::Rotation);
        assert_eq!(*cooked.times, [0.0, 18.0, 36.0, 54.0, 72.0]);
    }
}
