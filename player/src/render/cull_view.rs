//! What one pass can see, and in how much detail. `parts.glsl` makes the same choices for the batched parts.

use bytemuck::{Pod, Zeroable};
use firepack::{Aabb, Projection};
use glam::{Mat4, Vec3A, Vec4};

use super::device::geometry::Level;
use super::lighting::shadows::ShadowMap;
use crate::View;
use crate::constants::{CASTS_SHADOW, VISIBLE};

/// `CullView` in `parts.glsl`. The planes are in eye space, and face inwards.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct CullView {
    planes: [Vec4; 6],
    pub eye: [f32; 3],
    /// The flag that a part and its copy must have.
    wanted: u32,
    tolerance: [f32; 2],
    padding: [u32; 2],
    /// Distances for the tolerance are measured from here.
    viewpoint: Vec4,
    /// A part that is around this point, and reaches no further than `w` from its middle, is left out.
    fixture: Vec4,
}

/// A bulb, a flame or a lantern that is around a point light is no larger than this, in metres from its middle. Most are
/// modelled for renderers in which point lights cast no shadows, and would put the light out.
const FIXTURE_REACH: f32 = 0.4;

/// The four sides, the far plane, then the near one.
fn planes(clip_from_eye: &Mat4) -> [Vec4; 6] {
    let [x, y, z, w] = [0, 1, 2, 3].map(|row| clip_from_eye.row(row));
    // A point or a line just outside the picture can still touch its edge.
    let sides = w * 1.02;
    [sides + x, sides - x, sides + y, sides - y, z, w - z]
}

impl CullView {
    pub fn of_camera(view: &View, clip_from_eye: &Mat4, picture_height: u32) -> Self {
        let allowed = 2.0 * view.lod_error / picture_height as f32;
        Self {
            planes: if view.culling { planes(clip_from_eye) } else { [Vec4::ZERO; 6] },
            eye: view.camera.eye().into(),
            wanted: VISIBLE,
            tolerance: match view.camera.projection {
                Projection::Perspective { y_fov, .. } => [0.0, allowed * (y_fov / 2.0).tan()],
                Projection::Orthographic { half_height, .. } => [allowed * half_height.abs(), 0.0],
            },
            padding: [0; 2],
            viewpoint: Vec4::ZERO,
            fixture: Vec4::ZERO,
        }
    }

    /// Casters keep the camera's levels of detail, or a surface would be shadowed by another version of itself. There is
    /// no near plane, since what lies before it is clamped onto it.
    pub fn of_shadow(&self, map: &ShadowMap) -> Self {
        let mut planes = planes(&map.map_from_eye);
        planes[5] = Vec4::ZERO;
        let fixture = if map.is_cube_face() { map.light_position().extend(FIXTURE_REACH) } else { Vec4::ZERO };
        Self { planes, wanted: CASTS_SHADOW, fixture, ..*self }
    }

    /// Sees only what this matrix does, in the same detail.
    pub fn narrowed(self, clip_from_eye: &Mat4) -> Self {
        Self { planes: planes(clip_from_eye), ..self }
    }

    /// Lets a shadow map have its own detail, with an error of this many of its texels.
    pub fn by_texels(self, map: &ShadowMap, error: f32) -> Self {
        // The texels of a directional light have one size everywhere.
        let viewpoint = if map.texel.y > 0.0 { map.light_position().extend(1.0) } else { Vec4::ZERO };
        Self { tolerance: [map.texel.x * error, map.texel.y * error], viewpoint, ..self }
    }

    pub fn coarsened(self, factor: f32) -> Self {
        Self { tolerance: self.tolerance.map(|error| error * factor), ..self }
    }

    pub fn wanting(self, wanted: u32) -> Self {
        Self { wanted, ..self }
    }

    pub fn frustum(&self) -> Frustum {
        let [a, b, c, d, e, f] = self.planes;
        Frustum([Mat4::from_cols(a, b, c, d), Mat4::from_cols(e, f, e, f)].map(|planes| planes.transpose()))
    }

    /// The coarsest level whose error, enlarged by `stretch`, is small enough at the nearest point of `bounds`.
    pub fn level(&self, bounds: &Aabb, stretch: f32, levels: &[Level]) -> usize {
        let distance = Vec3A::ZERO.max(bounds.min.into()).min(bounds.max.into()).length();
        let allowed = self.tolerance[0] + self.tolerance[1] * distance;
        levels[1..].iter().take_while(|level| level.error * stretch < allowed).count()
    }
}

/// A view's planes, as the rows of two matrices, so that a box is tested against four at a time.
pub struct Frustum([Mat4; 2]);

impl Frustum {
    /// For a box in eye space.
    #[inline]
    pub fn touches(&self, middle: Vec3A, half_size: Vec3A) -> bool {
        let inside = |planes: &Mat4| planes * middle.extend(1.0) + planes.abs() * half_size.extend(0.0);
        !(inside(&self.0[0]).cmplt(Vec4::ZERO) | inside(&self.0[1]).cmplt(Vec4::ZERO)).any()
    }
}

#[cfg(test)]
crate::render::layout_check::same_layouts! {
    CullView = "CullView" in "visibility/select.comp" {
        planes eye wanted tolerance viewpoint fixture
    }
}
