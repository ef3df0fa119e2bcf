//! The values of curves at a time.

use firepack::{NodeProperty, Target};

use crate::call::{PackCall, Query, finite, item};
use crate::pointers::Output;
use crate::{firepack_bool, firepack_error, firepack_pack, firepack_status};

/// Finds a clip's own time when a clock stands at `clock` seconds, as fireplay does. It applies the clip's speed and phase,
/// and then loops the time or holds it at the clip's ends.
///
/// # Safety
/// See [the rules for pointers](crate#the-rules-for-pointers).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn firepack_clip_time(
    pack: *const firepack_pack,
    clip: usize,
    clock: f64,
    looping: firepack_bool,
    out: *mut f32,
    error: *mut firepack_error,
) -> firepack_status {
    // SAFETY: the caller keeps the rules for pointers.
    unsafe { Query::new(pack, out, 0.0, error) }.answer(|pack| {
        let clip = item("clip", &pack.content().animations.clips, clip)?;
        let (time, duration) = (clip.time_at(finite("clock", clock)?), f64::from(clip.duration));
        // The very end shows the last key, and not the first.
        let time = if looping != 0 && !(0.0..=duration).contains(&time) { time.rem_euclid(duration) } else { time };
        // Looping a clip of no length gives NaN, for which `max` returns the other number.
        Ok(time.max(0.0).min(duration) as f32)
    })
}

/// Writes a curve's components at `time`. It holds its first and last values outside its keys. Each component is
/// interpolated alone, so for a rotation use `firepack_sample_binding`.
///
/// # Safety
/// See [the rules for pointers](crate#the-rules-for-pointers).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn firepack_sample_curve(
    pack: *const firepack_pack,
    curve: usize,
    time: f32,
    out: *mut f32,
    count: usize,
    error: *mut firepack_error,
) -> firepack_status {
    // SAFETY: the caller keeps the rules for pointers.
    let (call, mut out) = unsafe { (PackCall::new(pack, error), Output::new("out", out, count)) };
    call.run(|pack| {
        let curve = item("curve", &pack.content().animations.curves, curve)?;
        curve.sample(finite("time", time)?, out.zeroed(curve.components)?);
        Ok(())
    })
}

/// Writes the value that one of a clip's bindings has at the clip's own `time`. A rotation is interpolated spherically, and
/// is of unit length. A curve can take a property outside its range, so clamp what you must.
///
/// # Safety
/// See [the rules for pointers](crate#the-rules-for-pointers).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn firepack_sample_binding(
    pack: *const firepack_pack,
    clip: usize,
    index: usize,
    time: f32,
    out: *mut f32,
    count: usize,
    error: *mut firepack_error,
) -> firepack_status {
    // SAFETY: the caller keeps the rules for pointers.
    let (call, mut out) = unsafe { (PackCall::new(pack, error), Output::new("out", out, count)) };
    call.run(|pack| {
        let (animations, time) = (&pack.content().animations, finite("time", time)?);
        let binding = item("binding", &item("clip", &animations.clips, clip)?.bindings, index)?;
        let curve = &animations.curves[binding.curve.index()];
        match binding.target {
            Target::Node(_, NodeProperty::Rotation) => out.copy_from(&curve.sample_rotation(time)),
            _ => out.zeroed(curve.components).map(|value| curve.sample(time, value)),
        }
    })
}
