//! Works out poses, for up to four copies at once. `rig` describes their layout.

use std::array::from_fn;

use glam::Vec4;

use super::animator::Animator;
use super::lanes::{self, LANES, Matrices};
use super::pose::Rows;
use super::rig::{MATRIX_LEN, MatrixSource, Part, Rig};
use super::tracks::{ClipTimes, Sampler, Selection};

/// Room to work in, reused from pose to pose.
#[derive(Debug, Default)]
pub struct Scratch {
    times: ClipTimes,
    /// The moving nodes, and then the joints.
    matrices: Vec<Matrices>,
}

/// One copy that is to be posed.
#[derive(Clone, Copy)]
pub struct Job<'a> {
    pub animator: &'a Animator,
    /// That of its first layer.
    pub selection: &'a Selection,
    /// Where its pose starts.
    pub at: usize,
}

impl<'a> Job<'a> {
    #[inline(always)]
    pub fn new(rig: &'a Rig, animator: &'a Animator, at: usize) -> Self {
        Self { animator, selection: rig.selection(animator.playback.cue.clips), at }
    }
}

/// Fills all of each job's pose but the hidden bits. `N` is at most [`LANES`].
#[inline(always)]
pub fn evaluate<const N: usize>(rig: &Rig, jobs: &[Job<'_>; N], poses: &mut [f32], scratch: &mut Scratch) {
    let Scratch { times, matrices } = scratch;
    if rig.hidden_at > rig.values_at {
        for job in jobs {
            rig.values.sample(&rig.model, job.animator, &mut poses[job.at..][rig.values_at..rig.hidden_at]);
        }
    }
    let (animators, selections) = (from_fn(|lane| jobs[lane].animator), from_fn(|lane| jobs[lane].selection));
    let sampler = Sampler::<N>::new(rig, animators, selections, times);
    matrices.resize(rig.moving.len() + rig.joints.len(), Matrices::default());
    for (slot, moving) in rig.moving.iter().enumerate() {
        match &moving.local {
            MatrixSource::Fixed(matrix) => matrices[slot] = Matrices::splat(matrix),
            MatrixSource::Indexed(index) => sampler.write_local(*index, &mut matrices[slot]),
        }
        if let Some(parent) = &moving.parent {
            matrices[slot] = placed(parent, &matrices[slot], matrices);
        }
        store_matrix(jobs, poses, slot, &matrices[slot]);
    }
    for (slot, joint) in (rig.moving.len()..).zip(&rig.joints) {
        matrices[slot] = placed(&joint.scene_from_joint, &Matrices::splat(&joint.joint_from_mesh), matrices);
        store_matrix(jobs, poses, slot, &matrices[slot]);
    }
    for part in rig.deformed.iter().map(|&index| &rig.parts[index]) {
        let mut reach = [0.0; LANES];
        for (reach, job) in reach.iter_mut().zip(jobs) {
            let weights = part.weights_at.map_or(&[][..], |at| &poses[job.at + at..]);
            let targets = rig.model.meshes[part.mesh.index()].morph_reach.iter().zip(weights);
            *reach = targets.map(|(reach, weight)| reach * weight.abs()).sum();
        }
        if let Some(at) = part.bounds_at {
            let [center, half_size] = deformed_bounds(rig, part, reach.into(), matrices);
            store(jobs, poses, at, center);
            store(jobs, poses, at + 4, half_size);
        }
    }
}

/// Writes four numbers at `at` in each job's pose.
#[inline(always)]
fn store<const N: usize>(jobs: &[Job<'_>; N], poses: &mut [f32], at: usize, numbers: [Vec4; 4]) {
    let vectors = lanes::transpose(numbers);
    for lane in 0..N {
        vectors[lane].write_to_slice(&mut poses[jobs[lane].at + at..]);
    }
}

#[inline(always)]
fn store_matrix<const N: usize>(jobs: &[Job<'_>; N], poses: &mut [f32], slot: usize, matrix: &Matrices) {
    let [x, y, z] = matrix.rows;
    let rows = [lanes::transpose(x), lanes::transpose(y), lanes::transpose(z)];
    for lane in 0..N {
        let own: Rows = bytemuck::cast([rows[0][lane], rows[1][lane], rows[2][lane]]);
        poses[jobs[lane].at + slot * MATRIX_LEN..][..MATRIX_LEN].copy_from_slice(&own);
    }
}

#[inline(always)]
fn placed(outer: &MatrixSource, inner: &Matrices, matrices: &[Matrices]) -> Matrices {
    match outer {
        MatrixSource::Fixed(matrix) => &Matrices::splat(matrix) * inner,
        MatrixSource::Indexed(slot) => &matrices[*slot] * inner,
    }
}

/// A skinned vertex is a weighted mean of where each of its joints would put it, so it lies within the box around all
/// the joints' own boxes. Morphing first grows each of those by `reach`, which is as far as a vertex can have gone.
fn deformed_bounds(rig: &Rig, part: &Part, reach: Vec4, matrices: &[Matrices]) -> [[Vec4; 4]; 2] {
    let mesh = &rig.model.meshes[part.mesh.index()];
    let (mut min, mut max) = (mesh.bounds.min.map(|low| low - reach), mesh.bounds.max.map(|high| high + reach));
    let mut signed_stretch = Vec4::ONE;
    if let Some(at) = part.joints_at {
        (min, max) = ([Vec4::MAX; 3], [Vec4::MIN; 3]);
        let (mut squared_stretch, mut handedness) = (Vec4::ZERO, Vec4::ZERO);
        let joints = mesh.joint_bounds.iter().zip(&matrices[at / MATRIX_LEN..]);
        for (bounds, joint) in joints.filter(|(bounds, _)| !bounds.is_empty()) {
            let ([x, y, z], [wide, high, deep]) = (bounds.center(), bounds.half_size().map(|half| half + reach));
            for (axis, [a, b, c, moved]) in joint.rows.iter().enumerate() {
                let center = a * x + b * y + c * z + moved;
                let half_size = a.abs() * wide + b.abs() * high + c.abs() * deep;
                (min[axis], max[axis]) = (min[axis].min(center - half_size), max[axis].max(center + half_size));
            }
            squared_stretch = joint.squared_stretch().max(squared_stretch);
            handedness += joint.determinant();
        }
        let stretch = squared_stretch.map(f32::sqrt);
        signed_stretch = Vec4::select(handedness.cmplt(Vec4::ZERO), -stretch, stretch);
    }
    let [center, half_size]: [[Vec4; 3]; 2] =
        [from_fn(|axis| (min[axis] + max[axis]) * 0.5), from_fn(|axis| (max[axis] - min[axis]) * 0.5)];
    [[center[0], center[1], center[2], signed_stretch], [half_size[0], half_size[1], half_size[2], Vec4::ZERO]]
}
