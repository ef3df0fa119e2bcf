//! Where an entity's node is, in the pack's axes.

use firepack::Transform;
use glam::{DVec3, EulerRot, Mat3, Quat, Vec3, Vec3Swizzles};

use super::entity::Entity;
use super::model::Y_UP_FROM_Z_UP;

/// Returns the transform, and its translation in 64 bits. `socket_scale` is undone, so that a sword keeps its size in the
/// hand of a rig that was made in centimetres.
///
/// With Z up, the same movement is written in our axes, so that glTF models below it stay upright.
pub fn transform(entity: &Entity<'_>, is_z_up: bool, socket_scale: f32) -> (Transform, DVec3) {
    let radians = entity.degrees.map(|degrees| (degrees % 360.0).to_radians());
    let turn = Quat::from_euler(EulerRot::ZYX, radians.z, radians.y, radians.x);
    let ours = |vector: Vec3| if is_z_up { Vec3::new(vector.x, vector.z, 0.0 - vector.y) } else { vector };
    let exact = |at: DVec3| if is_z_up { DVec3::new(at.x, at.z, 0.0 - at.y) } else { at };
    let rotation = match entity.optics.as_ref().and_then(|optics| optics.target) {
        Some(target) => {
            let lens = if is_z_up { Quat::from_array(Y_UP_FROM_Z_UP) } else { Quat::IDENTITY };
            (upright(exact(entity.exact_position - target)) * lens.inverse()).into()
        }
        None => ours(turn.xyz()).extend(turn.w).into(),
    };
    let unscaled = |vector: Vec3| (vector / socket_scale).clamp(Vec3::MIN, Vec3::MAX).to_array();
    let scale = unscaled(if is_z_up { entity.scale.xzy() } else { entity.scale });
    let transform = Transform { translation: unscaled(ours(entity.position)), rotation, scale, ..Transform::IDENTITY };
    (transform, exact(entity.exact_position) / f64::from(socket_scale))
}

/// The rotation that takes +Z along `back`, and keeps +X level.
fn upright(back: DVec3) -> Quat {
    let back = back.normalize_or(DVec3::Z).as_vec3();
    let right = Vec3::Y.cross(back).normalize_or(Vec3::X);
    Quat::from_mat3(&Mat3::from_cols(right, back.cross(right), back)).normalize()
}
