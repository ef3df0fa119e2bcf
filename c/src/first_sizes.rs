//! The size that each growing struct had when it was released. No header has a smaller one, so that is a mistake, such as
//! the `sizeof` of a pointer.

use std::mem::offset_of;

use crate::*;

pub(crate) trait Growing {
    const FIRST_SIZE: usize;
}

const fn size_of_field<Whole, Field>(_: fn(&Whole) -> &Field) -> usize {
    size_of::<Field>()
}

macro_rules! first_ended_with {
    ($($name:ident.$field:ident)+) => {$(
        impl Growing for $name {
            const FIRST_SIZE: usize = offset_of!($name, $field) + size_of_field(|whole: &$name| &whole.$field);
        }
    )+};
}

// These stay as they are when a struct gains fields.
first_ended_with! {
    firepack_binding.slot
    firepack_camera.reserved
    firepack_clip.reserved
    firepack_collider.collision_mesh
    firepack_collision_mesh.reserved
    firepack_curve.reserved
    firepack_custom_section.version
    firepack_environment.sun_radius
    firepack_image.swizzle
    firepack_info.far_origin
    firepack_level.height
    firepack_light.casts_shadows
    firepack_lod.error
    firepack_look.sky_intensity
    firepack_marker.reserved
    firepack_material.uv_sets
    firepack_mesh.index_size
    firepack_morph_target.reserved
    firepack_node.reserved
    firepack_options.max_threads
    firepack_pose.visible_count
    firepack_render_object.material
    firepack_replacement.material
    firepack_skin.joint_count
    firepack_texture.reserved
    firepack_texture_use.reserved
    firepack_uv_set.scale
    firepack_value.is_default
    firepack_variant.name
}
