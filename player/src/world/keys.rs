//! The player's own form of a curve that moves a node, with all worked out that does not depend on the time.

use std::hint::select_unpredictable;
use std::sync::Arc;

use firepack::{Curve, Interpolation};
use glam::{DVec4, Vec4};

/// The stretch from one key to the next. A vector is `from + towards * x`, and a rotation is
/// `from * cos(x) + towards * sin(x)`, where `x` grows from 0 at a steady rate.
#[derive(Clone, Copy, Debug)]
struct Segment {
    from: Vec4,
    towards: Vec4,
    start: f32,
    rate: f32,
}

/// Where a time falls: the `from`, `towards` and `x` of its [`Segment`].
#[derive(Clone, Copy)]
pub struct Along {
    pub from: Vec4,
    pub towards: Vec4,
    pub x: f32,
}

impl Along {
    #[inline(always)]
    pub fn still(from: Vec4) -> Self {
        Self { from, towards: Vec4::ZERO, x: 0.0 }
    }

    #[inline(always)]
    pub fn vector(self) -> Vec4 {
        self.from + self.towards * self.x
    }

    pub fn rotation(self) -> Vec4 {
        self.from * self.x.cos() + self.towards * self.x.sin()
    }
}

/// Never empty.
#[derive(Clone, Debug)]
pub struct Keys(Arc<[Segment]>);

impl Keys {
    /// A curve of four components is a rotation. A spline has no such form.
    pub fn new(curve: &Curve<'_>) -> Option<Self> {
        if !matches!(curve.interpolation, Interpolation::Step | Interpolation::Linear) {
            return None;
        }
        let (floats, is_rotation) = (curve.values.to_floats(), curve.components == 4);
        let value = |key: usize| match floats[key * curve.components..][..curve.components] {
            [x, y, z, w] => Vec4::new(x, y, z, w).as_dvec4().normalize_or(DVec4::W),
            [x, y, z] => Vec4::new(x, y, z, 0.0).as_dvec4(),
            _ => DVec4::ZERO,
        };
        let segments = curve.times.iter().enumerate().map(|(key, &start)| {
            let (from, mut towards, mut rate) = (value(key), DVec4::ZERO, 0.0);
            if let Some(&end) = curve.times.get(key + 1).filter(|_| curve.interpolation == Interpolation::Linear) {
                let (to, seconds) = (value(key + 1), f64::from(end) - f64::from(start));
                let across = to - from * from.dot(to);
                // Half the difference between two finite numbers is finite.
                (towards, rate) = match is_rotation {
                    true => (across.normalize_or_zero(), across.length().atan2(from.dot(to)) / seconds),
                    false => ((to - from) / 2.0, 2.0 / seconds),
                };
            }
            Segment { from: from.as_vec4(), towards: towards.as_vec4(), start, rate: (rate as f32).min(f32::MAX) }
        });
        Some(Self(segments.collect()))
    }

    #[inline(always)]
    pub fn at(&self, time: f32) -> Along {
        let mut found = [Along::still(Vec4::ZERO)];
        self.at_each::<1>(&[time], &mut found);
        found[0]
    }

    /// Looks up `N` times. The searches take their steps together and have no branches, so none waits for another.
    #[inline(always)]
    pub fn at_each<const N: usize>(&self, times: &[f32], found: &mut [Along]) {
        let (mut reached, mut left) = ([0; N], self.0.len());
        while left > 1 {
            let half = left / 2;
            for (reached, &time) in reached.iter_mut().zip(times) {
                *reached = select_unpredictable(self.0[*reached + half].start <= time, *reached + half, *reached);
            }
            left -= half;
        }
        for lane in 0..N {
            let Segment { from, towards, start, rate } = self.0[reached[lane]];
            // Before the first key, this is 0.
            let elapsed = select_unpredictable(times[lane] > start, times[lane], start) - start;
            found[lane] = Along { from, towards, x: elapsed * rate };
        }
    }
}
