//! Poses in the caller's own arrays, and the matrices that they come to.

use std::mem::MaybeUninit;

use bytemuck::{Pod, cast, cast_slice};
use firepack::{Curve, FAR_DISTANCE, NodeProperty, Scene, Target, Transform};
use glam::{Affine3A, DAffine3, Vec3};

use crate::call::{Call, PackCall, finite, item};
use crate::pointers::{self, Output};
use crate::status::{Error, Result};
use crate::{firepack_bool, firepack_error, firepack_matrix, firepack_pack, firepack_status, firepack_transform};

/// Your arrays for all that a clip can move in the nodes. Clear it, and then set those that you want: an array that is null
/// and has a count of 0 is left out.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct firepack_pose {
    /// Each node's place in its parent.
    pub transforms: *mut firepack_transform,
    /// At least the pack's `node_count`.
    pub transform_count: usize,
    /// The morph weights of all nodes. Those of each start at its `first_morph_weight`.
    pub morph_weights: *mut f32,
    /// At least the pack's `morph_weight_count`.
    pub morph_weight_count: usize,
    /// Whether each node itself is visible, whatever its ancestors are.
    pub visible: *mut firepack_bool,
    /// At least the pack's `node_count`.
    pub visible_count: usize,
}

/// A pose's arrays, each of which is empty if it is left out. They are only ever written.
struct Places<'a> {
    transforms: &'a mut [MaybeUninit<firepack_transform>],
    morph_weights: &'a mut [MaybeUninit<f32>],
    visible: &'a mut [MaybeUninit<firepack_bool>],
}

/// Checks all the arrays before `write` touches any.
///
/// # Safety
/// `pose`, and the pointers in it, keep the rules.
unsafe fn with_places(
    pack: &firepack_pack,
    pose: *const firepack_pose,
    size: usize,
    write: impl FnOnce(Places<'_>) -> Result<()>,
) -> Result<()> {
    fn wanted<T: Pod>(array: &mut Output<T>, needed: usize) -> Result<&mut [MaybeUninit<T>]> {
        array.places(if array.is_absent() { 0 } else { needed })
    }
    // SAFETY: our caller has promised it, and each field is a number or a pointer that may be null.
    let (mut transforms, mut morph_weights, mut visible) = unsafe {
        let pose = pointers::read_growable("pose", pose, size)?;
        (
            Output::new("transforms", pose.transforms, pose.transform_count),
            Output::new("morph_weights", pose.morph_weights, pose.morph_weight_count),
            Output::new("visible", pose.visible, pose.visible_count),
        )
    };
    let node_count = pack.content().scene.node_count();
    write(Places {
        transforms: wanted(&mut transforms, node_count)?,
        morph_weights: wanted(&mut morph_weights, pack.weight_count())?,
        visible: wanted(&mut visible, node_count)?,
    })
}

/// Fills a pose with the nodes as they are at rest.
///
/// # Safety
/// See [the rules for pointers](crate#the-rules-for-pointers).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn firepack_rest_pose(
    pack: *const firepack_pack,
    pose: *const firepack_pose,
    pose_size: usize,
    error: *mut firepack_error,
) -> firepack_status {
    // SAFETY: the caller keeps the rules for pointers.
    unsafe { PackCall::new(pack, error) }.run(|pack| {
        let scene = &pack.content().scene;
        let write = |places: Places<'_>| {
            pointers::fill(places.transforms, scene.nodes().map(|node| cast(node.transform)));
            pointers::fill(places.morph_weights, scene.nodes().flat_map(|node| node.morph_weights).copied());
            pointers::fill(places.visible, scene.nodes().map(|node| node.visible.into()));
            Ok(())
        };
        // SAFETY: the caller keeps the rules for pointers.
        unsafe { with_places(pack, pose, pose_size, write) }
    })
}

/// Writes into a pose what a clip moves in the nodes at its own `time`, and leaves the rest. So start from
/// `firepack_rest_pose`, and then sample any number of clips. For materials, lights and cameras, use
/// `firepack_sample_binding`. It allocates nothing.
///
/// # Safety
/// See [the rules for pointers](crate#the-rules-for-pointers).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn firepack_sample_clip(
    pack: *const firepack_pack,
    clip: usize,
    time: f32,
    pose: *const firepack_pose,
    pose_size: usize,
    error: *mut firepack_error,
) -> firepack_status {
    // SAFETY: the caller keeps the rules for pointers.
    unsafe { PackCall::new(pack, error) }.run(|pack| {
        let (animations, time) = (&pack.content().animations, finite("time", time)?);
        let clip = item("clip", &animations.clips, clip)?;
        let write = |mut places: Places<'_>| {
            clip.bindings.iter().try_for_each(|binding| match binding.target {
                Target::Node(node, property) => {
                    places.sample(pack, node.index(), property, &animations.curves[binding.curve.index()], time)
                }
                _ => Ok(()),
            })
        };
        // SAFETY: the caller keeps the rules for pointers.
        unsafe { with_places(pack, pose, pose_size, write) }
    })
}

impl Places<'_> {
    fn sample(
        &mut self,
        pack: &firepack_pack,
        node: usize,
        property: NodeProperty,
        curve: &Curve<'_>,
        time: f32,
    ) -> Result<()> {
        fn value<const N: usize>(curve: &Curve<'_>, time: f32) -> [f32; N] {
            let mut value = [0.0; N];
            curve.sample(time, &mut value);
            value
        }
        let mut sample_weights = |first: usize| {
            let start = pack.weights_before(node) + first;
            if let Some(weights) = self.morph_weights.get_mut(start..start + curve.components) {
                curve.sample(time, pointers::zeroed(weights));
            }
        };
        match (property, self.transforms.get_mut(node).map(MaybeUninit::as_mut_ptr)) {
            // SAFETY: the pointer comes from a mutable reference, and assigning to a field reads nothing.
            (NodeProperty::Translation, Some(to)) => unsafe { (*to).translation = value(curve, time) },
            // SAFETY: as above.
            (NodeProperty::Rotation, Some(to)) => unsafe { (*to).rotation = curve.sample_rotation(time) },
            // SAFETY: as above.
            (NodeProperty::Scale, Some(to)) => unsafe { (*to).scale = value(curve, time) },
            (NodeProperty::Translation | NodeProperty::Rotation | NodeProperty::Scale, None) => {}
            (NodeProperty::MorphWeights, _) => sample_weights(0),
            (NodeProperty::MorphWeight(weight), _) => sample_weights(weight as usize),
            (NodeProperty::Visible, _) => {
                if let Some(visible) = self.visible.get_mut(node) {
                    visible.write((value(curve, time) != [0.0]).into());
                }
            }
            (other, _) => return Err(Error::no_code(other)),
        }
        Ok(())
    }
}

/// Writes, for each node, the matrix from its space to the scene's, with no animation.
///
/// `origin` is null, or three floats that are taken off each translation before it is rounded. Pass the pack's
/// `far_origin`, and even a survey keeps its precision.
///
/// # Safety
/// See [the rules for pointers](crate#the-rules-for-pointers).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn firepack_rest_matrices(
    pack: *const firepack_pack,
    origin: *const f32,
    out: *mut firepack_matrix,
    count: usize,
    error: *mut firepack_error,
) -> firepack_status {
    // SAFETY: the caller keeps the rules for pointers.
    let (call, mut out) = unsafe { (PackCall::new(pack, error), Output::new("out", out, count)) };
    call.run(|pack| {
        let scene = &pack.content().scene;
        // SAFETY: the caller keeps the rules for pointers.
        let origin = unsafe { read_origin(origin) }?;
        place(scene, scene.nodes().map(|node| node.transform), origin, out.zeroed(scene.node_count())?);
        Ok(())
    })
}

/// Like `firepack_rest_matrices`, for the transforms of a pose, of which there is one for each node. Both allocate only for
/// a scene that is far from its origin.
///
/// # Safety
/// See [the rules for pointers](crate#the-rules-for-pointers).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn firepack_pose_matrices(
    pack: *const firepack_pack,
    transforms: *const firepack_transform,
    transform_count: usize,
    origin: *const f32,
    out: *mut firepack_matrix,
    count: usize,
    error: *mut firepack_error,
) -> firepack_status {
    // SAFETY: the caller keeps the rules for pointers.
    let (call, mut out) = unsafe { (PackCall::new(pack, error), Output::new("out", out, count)) };
    call.run(|pack| {
        let (scene, node_count) = (&pack.content().scene, pack.content().scene.node_count());
        // SAFETY: the caller keeps the rules for pointers.
        let (transforms, origin) =
            unsafe { (pointers::input("transforms", transforms, transform_count, node_count)?, read_origin(origin)?) };
        place(scene, cast_slice(transforms).iter().copied(), origin, out.zeroed(node_count)?);
        Ok(())
    })
}

/// # Safety
/// `origin` is null, or points to three floats.
unsafe fn read_origin(origin: *const f32) -> Result<Vec3> {
    if origin.is_null() {
        return Ok(Vec3::ZERO);
    }
    // SAFETY: our caller has promised it.
    let origin = unsafe { pointers::input("origin", origin, 3, 3) }?;
    origin.iter().try_for_each(|&coordinate| finite("origin", coordinate).map(drop))?;
    Ok(Vec3::from_slice(origin))
}

/// Does for any transforms what `Scene::rest_transforms` and `Scene::rest_transforms_about` do for those at rest.
fn place(scene: &Scene<'_>, transforms: impl Iterator<Item = Transform>, origin: Vec3, out: &mut [firepack_matrix]) {
    let mut is_far = origin != Vec3::ZERO;
    for (matrix, transform) in out.iter_mut().zip(transforms) {
        is_far |= Vec3::from(transform.translation).abs().max_element() >= FAR_DISTANCE;
        matrix.columns = transform.to_affine();
    }
    let parents = scene.nodes().map(|node| node.parent).enumerate();
    if !is_far {
        for (node, parent) in parents.filter_map(|(node, parent)| Some((node, parent?))) {
            out[node] = product(&out[parent.index()], &out[node]);
        }
        return;
    }
    // A far offset and the small ones below it must be added in 64 bits.
    let from_scene = DAffine3::from_translation(-origin.as_dvec3());
    let mut exact: Vec<DAffine3> = Vec::with_capacity(out.len());
    for (node, parent) in parents {
        let local = Affine3A::from_cols_array_2d(&out[node].columns).as_daffine3();
        exact.push(parent.map_or(from_scene, |parent| exact[parent.index()]) * local);
        out[node].columns = exact[node].to_cols_array_2d().map(|column| column.map(|number| number as f32));
    }
}

fn product(outer: &firepack_matrix, inner: &firepack_matrix) -> firepack_matrix {
    let [outer, inner] = [outer, inner].map(|matrix| Affine3A::from_cols_array_2d(&matrix.columns));
    firepack_matrix { columns: (outer * inner).to_cols_array_2d() }
}

/// Writes, for each joint of a skin, the matrix from the mesh's space to the scene's. `matrices` has one for each node, as
/// from `firepack_pose_matrices`. A skinned vertex goes to the weighted sum of these matrices times its position, and the
/// matrix of the node that shows it plays no part.
///
/// # Safety
/// See [the rules for pointers](crate#the-rules-for-pointers).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn firepack_joint_matrices(
    pack: *const firepack_pack,
    skin: usize,
    matrices: *const firepack_matrix,
    matrix_count: usize,
    out: *mut firepack_matrix,
    count: usize,
    error: *mut firepack_error,
) -> firepack_status {
    // SAFETY: the caller keeps the rules for pointers.
    let (call, mut out) = unsafe { (PackCall::new(pack, error), Output::new("out", out, count)) };
    call.run(|pack| {
        let skin = item("skin", &pack.assets().skins, skin)?;
        // SAFETY: the caller keeps the rules for pointers.
        let matrices =
            unsafe { pointers::input("matrices", matrices, matrix_count, pack.content().scene.node_count()) }?;
        let joints = skin.joints.iter().zip(cast_slice(&skin.joint_from_mesh));
        out.fill_from(joints.map(|(node, joint_from_mesh)| product(&matrices[node.index()], joint_from_mesh)))
    })
}

/// Finds the matrix that takes a node's space to its parent's.
///
/// # Safety
/// See [the rules for pointers](crate#the-rules-for-pointers).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn firepack_transform_matrix(
    transform: *const firepack_transform,
    matrix: *mut firepack_matrix,
    error: *mut firepack_error,
) -> firepack_status {
    // SAFETY: the caller keeps the rules for pointers.
    unsafe { Call::new(error) }.run(|| {
        // SAFETY: the caller keeps the rules for pointers.
        let (matrix, transform) = unsafe {
            (
                pointers::result("matrix", matrix, bytemuck::Zeroable::zeroed())?,
                pointers::reference("transform", transform)?,
            )
        };
        matrix.columns = cast::<_, Transform>(*transform).to_affine();
        Ok(())
    })
}
