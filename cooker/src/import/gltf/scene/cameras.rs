//! Cameras. An impossible value in one never stops the model from cooking: it is replaced, or the camera is left out, with
//! a warning.

use std::f32::consts::PI;

use firepack::{Camera, Projection};
use gltf::json;
use gltf::json::camera::{Orthographic, Type};
use gltf::json::validation::Checked;

use super::lights::is_positive;
use crate::diagnostic::{Kind, Result, Warnings};
use crate::import::gltf::document::tables::Table;

pub fn read(table: Table<'_>, index: usize, warnings: &mut Warnings) -> Result<Option<Camera>> {
    const DEFAULT_NEAR: f32 = 0.01;
    let source: json::Camera = table.get(index)?;
    let place = format!("cameras[{index}]");
    let perspective = source.perspective.filter(|_| source.type_ != Checked::Valid(Type::Orthographic));
    let projection = match (perspective, source.orthographic) {
        (Some(lens), _) if lens.yfov > 0.0 && lens.yfov < PI => {
            let near = if is_positive(lens.znear) { lens.znear } else { DEFAULT_NEAR };
            let far = lens.zfar.filter(|far| is_positive(far - near));
            let aspect = lens.aspect_ratio.filter(|&aspect| is_positive(aspect));
            if (near, far, aspect) != (lens.znear, lens.zfar, lens.aspect_ratio) {
                warnings.add(
                    Kind::CameraValue,
                    place,
                    "a distance or aspect ratio that cannot be is left to the player",
                );
            }
            Projection::Perspective { y_fov: lens.yfov, aspect, near, far }
        }
        (None, Some(Orthographic { xmag, ymag, znear: near, zfar: far, .. }))
            if [xmag.abs(), ymag.abs(), far - near].into_iter().all(is_positive) =>
        {
            Projection::Orthographic { half_width: xmag, half_height: ymag, near, far }
        }
        _ => {
            let message = "its field of view, size or depth is absent or impossible, so it is left out";
            warnings.add(Kind::ImpossibleCamera, place, message);
            return Ok(None);
        }
    };
    Ok(Some(Camera::new(source.name.unwrap_or_default(), projection)))
}
