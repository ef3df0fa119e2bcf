//! Reading the nodes' transforms out of one clip.

use std::collections::HashMap;

use firepack::{Clip, Curve, Interpolation, Node, NodeId, NodeProperty, Scene, SceneContent, Target, Transform};
use glam::{Affine3A, Mat3, Quat, Vec3};

pub const PARTS: [NodeProperty; 3] = [NodeProperty::Translation, NodeProperty::Rotation, NodeProperty::Scale];
/// Curves that do not blend linearly are sampled this many times a second.
const SAMPLE_RATE: f32 = 60.0;
/// A longer clip is sampled more coarsely, so that a damaged duration cannot ask for endless work.
const MAX_SAMPLES: f32 = 65_536.0;

pub fn node<'s>(scene: &'s Scene<'_>, id: NodeId) -> Node<'s> {
    scene.node(id).expect("imported content is valid")
}

/// A node's parent, its grandparent and so on.
pub fn ancestors<'s>(scene: &'s Scene<'_>, id: NodeId) -> impl Iterator<Item = NodeId> + 's {
    std::iter::successors(node(scene, id).parent, |&id| node(scene, id).parent)
}

/// Whether its keys differ by more than an exporter's rounding.
pub fn varies(curve: &Curve<'_>) -> bool {
    let (values, stride) = (curve.values.to_floats(), curve.interpolation.values_per_key());
    let mut keys = values.chunks(curve.components).skip(stride / 2).step_by(stride);
    let first = keys.next().unwrap_or_default();
    let tolerance = 1e-4 * first.iter().fold(1.0, |most, value| value.abs().max(most));
    keys.any(|key| key.iter().zip(first).any(|(value, first)| (value - first).abs() > tolerance))
}

pub struct Poser<'c> {
    scene: &'c Scene<'static>,
    curves: HashMap<Target, &'c Curve<'static>>,
    duration: f32,
}

impl<'c> Poser<'c> {
    pub fn new(content: &'c SceneContent<'static>, clip: &Clip) -> Self {
        let curves = clip.bindings.iter().map(|it| (it.target, &content.animations.curves[it.curve.index()]));
        Self { scene: &content.scene, curves: curves.collect(), duration: clip.duration }
    }

    pub fn curve(&self, id: NodeId, property: NodeProperty) -> Option<&'c Curve<'static>> {
        self.curves.get(&Target::Node(id, property)).copied()
    }

    pub fn moves(&self, id: NodeId) -> bool {
        PARTS.into_iter().filter_map(|part| self.curve(id, part)).any(varies)
    }

    pub fn local(&self, id: NodeId, time: f32) -> Transform {
        let mut local = node(self.scene, id).transform;
        let [translation, rotation, scale] = PARTS.map(|part| self.curve(id, part));
        translation.inspect(|curve| curve.sample(time, &mut local.translation));
        rotation.inspect(|curve| local.rotation = curve.sample_rotation(time));
        scale.inspect(|curve| curve.sample(time, &mut local.scale));
        local
    }

    /// The product of the transforms of `chain`, which lists children before their parents.
    pub fn product(&self, chain: &[NodeId], time: f32) -> Affine3A {
        product(chain.iter().map(|&id| self.local(id, time)))
    }

    /// Times between which the product of `chain` is close to linear. They are evenly spaced too if it `is_bent` anyway.
    pub fn key_times(&self, chain: &[NodeId], is_bent: bool) -> Vec<f32> {
        let curves = || chain.iter().flat_map(|&id| PARTS.map(|part| self.curve(id, part))).flatten();
        let is_bent = is_bent || curves().any(|curve| curve.interpolation != Interpolation::Linear && varies(curve));
        let steps = if is_bent { (self.duration * SAMPLE_RATE).clamp(1.0, MAX_SAMPLES).ceil() } else { 1.0 };
        let even = (0..=steps as u32).map(|step| self.duration * (step as f32 / steps));
        let keys =
            curves().flat_map(|curve| curve.times.iter().copied()).filter(|it| (0.0..self.duration).contains(it));
        let mut times: Vec<f32> = even.chain(keys).collect();
        times.sort_by(f32::total_cmp);
        times.dedup();
        times
    }
}

/// Children come before their parents.
fn product(transforms: impl Iterator<Item = Transform>) -> Affine3A {
    transforms.fold(Affine3A::IDENTITY, |inner, outer| Affine3A::from_cols_array_2d(&outer.to_affine()) * inner)
}

/// Like [`Poser::product`], with no clip.
pub fn rest_product(scene: &Scene<'_>, chain: &[NodeId]) -> Affine3A {
    product(chain.iter().map(|&id| node(scene, id).transform))
}

/// A matrix without its shear and the unevenness of its scale. A flat one counts as neither scaled nor turned.
#[derive(Clone, Copy)]
pub struct Similarity {
    /// It is negative for a mirror.
    pub scale: f32,
    pub rotation: Quat,
    pub translation: Vec3,
}

impl Similarity {
    pub fn of(matrix: Affine3A) -> Self {
        let (linear, translation) = (Mat3::from(matrix.matrix3), matrix.translation.into());
        let scale = linear.as_dmat3().determinant().cbrt() as f32;
        if !scale.is_normal() {
            return Self { scale: 1.0, rotation: Quat::IDENTITY, translation };
        }
        let [x, y, z] = [linear.x_axis, linear.y_axis, linear.z_axis].map(|axis| (axis / scale).to_array());
        let rotation = Quat::from_array(Transform::from_affine(&[x, y, z, [0.0; 3]]).rotation);
        Self { scale, rotation, translation }
    }

    pub fn matrix(self) -> Affine3A {
        Affine3A::from_scale_rotation_translation(Vec3::splat(self.scale), self.rotation, self.translation)
    }
}
