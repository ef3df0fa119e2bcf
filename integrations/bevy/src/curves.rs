//! A pack's curves as Bevy's. They keep their compact keys and firepack samples them, because Bevy's own keyframe curves
//! drop keys of equal times and may turn the other way between rotations half a turn apart.

use std::sync::Arc;

use bevy::math::curve::iterable::IterableCurve;
use bevy::prelude::*;
use firepack::CurveValues;

/// Any number of clips and targets can share one.
#[derive(Clone, Debug, Reflect)]
#[reflect(opaque)]
pub struct Keys(Arc<firepack::Curve<'static>>);

impl Keys {
    pub fn new(source: &firepack::Curve<'_>) -> Self {
        let mut curve =
            firepack::Curve::new(source.interpolation, source.components, source.times.to_vec(), Vec::new());
        curve.values = match &source.values {
            CurveValues::Snorm16(values) => CurveValues::Snorm16(values.to_vec().into()),
            values => CurveValues::Float(values.to_floats().into_owned().into()),
        };
        Self(Arc::new(curve))
    }

    fn numbers<const COUNT: usize>(&self, time: f32) -> [f32; COUNT] {
        let mut value = [0.0; COUNT];
        self.0.sample(time, &mut value);
        value
    }
}

/// A curve holds its first and last values outside its keys, so it is defined everywhere.
macro_rules! curve_of {
    ($value:ty, $sample:expr) => {
        impl Curve<$value> for Keys {
            fn domain(&self) -> Interval {
                Interval::EVERYWHERE
            }

            fn sample_unchecked(&self, time: f32) -> $value {
                $sample(self, time)
            }
        }
    };
}

curve_of!(f32, |keys: &Keys, time| keys.numbers::<1>(time)[0]);
curve_of!(Vec3, |keys: &Keys, time| Vec3::from_array(keys.numbers(time)));
curve_of!(Quat, |keys: &Keys, time| Quat::from_array(keys.0.sample_rotation(time)));

/// All the morph weights of a node. Bevy animates them together, and a pack may bind them one by one.
#[derive(Clone, Debug, Reflect)]
#[reflect(opaque)]
pub struct WeightKeys {
    /// The values of the weights that no curve moves.
    pub rest: Vec<f32>,
    /// Each curve, with the first weight that it moves.
    pub curves: Vec<(usize, Keys)>,
}

impl IterableCurve<f32> for WeightKeys {
    fn domain(&self) -> Interval {
        Interval::EVERYWHERE
    }

    fn sample_iter_unchecked(&self, time: f32) -> impl Iterator<Item = f32> {
        let mut weights = self.rest.clone();
        for (first, keys) in &self.curves {
            keys.0.sample(time, weights.get_mut(*first..).unwrap_or_default());
        }
        weights.into_iter()
    }
}
