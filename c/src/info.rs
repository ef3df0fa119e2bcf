//! What a pack says of itself as a whole.

use firepack::{Exposure, SceneContent};

use crate::call::Getter;
use crate::codes::{Coded, coded};
use crate::pointers::view;
use crate::status::Error;
use crate::{firepack_bool, firepack_error, firepack_pack, firepack_status, firepack_string};

/// A pack as a whole. The ids of each table go from 0 to one below its count.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct firepack_info {
    /// The scene's name.
    pub name: firepack_string,
    /// The game's own data about the scene, as JSON text, or empty.
    pub extras: firepack_string,
    /// The copyright notice, or empty.
    pub copyright: firepack_string,
    /// XMP metadata, as the JSON text of an array of JSON-LD packets, or empty.
    pub xmp: firepack_string,
    /// For `firepack_get_node`.
    pub node_count: usize,
    /// For `firepack_get_render_object`.
    pub render_object_count: usize,
    /// For `firepack_get_variant`.
    pub variant_count: usize,
    /// For `firepack_get_skin`.
    pub skin_count: usize,
    /// For `firepack_get_mesh`.
    pub mesh_count: usize,
    /// For `firepack_get_material`.
    pub material_count: usize,
    /// For `firepack_get_texture`.
    pub texture_count: usize,
    /// For `firepack_get_image`.
    pub image_count: usize,
    /// For `firepack_get_light`.
    pub light_count: usize,
    /// For `firepack_get_camera`.
    pub camera_count: usize,
    /// For `firepack_get_environment`. The first one lights the scene.
    pub environment_count: usize,
    /// For `firepack_get_collider`.
    pub collider_count: usize,
    /// For `firepack_get_collision_mesh`.
    pub collision_mesh_count: usize,
    /// For `firepack_get_custom_section`.
    pub custom_section_count: usize,
    /// For `firepack_get_curve`.
    pub curve_count: usize,
    /// For `firepack_get_clip`.
    pub clip_count: usize,
    /// The morph weights of all nodes together, as a pose holds them.
    pub morph_weight_count: usize,
    /// The ids of the clips to loop when no one has chosen: each that may autoplay and moves nothing that an earlier such
    /// clip moves.
    pub default_clips: *const u32,
    /// The length of `default_clips`.
    pub default_clip_count: usize,
    /// The bytes of texels, vertices and indices that a renderer uploads.
    pub gpu_bytes: usize,
    /// The version of the format that it was written in.
    pub format_version: u32,
    /// Whether each root node stands for one source of a folder, and is named by its path without the extension.
    pub is_bundle: firepack_bool,
    /// Whether the scene lies so far from its origin that floats cannot place its parts, as a survey does.
    pub is_far: firepack_bool,
    /// A point amid a far scene, or else zero. Pass it as the `origin` of `firepack_rest_matrices`.
    pub far_origin: [f32; 3],
}

/// Describes a pack as a whole.
///
/// # Safety
/// See [the rules for pointers](crate#the-rules-for-pointers).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn firepack_get_info(
    pack: *const firepack_pack,
    out: *mut firepack_info,
    size: usize,
    error: *mut firepack_error,
) -> firepack_status {
    // SAFETY: the caller keeps the rules for pointers.
    unsafe { Getter::new(pack, out, size, error) }.fill(|pack| {
        let content @ SceneContent { assets, scene, animations, metadata, custom_sections, .. } = pack.content();
        Ok(firepack_info {
            name: firepack_string::of(&scene.name),
            extras: firepack_string::of(&scene.extras),
            copyright: firepack_string::of(&metadata.copyright),
            xmp: firepack_string::of(&metadata.xmp),
            node_count: scene.node_count(),
            render_object_count: assets.render_objects.len(),
            variant_count: assets.variants.len(),
            skin_count: assets.skins.len(),
            mesh_count: assets.meshes.len(),
            material_count: assets.materials.len(),
            texture_count: assets.textures.len(),
            image_count: assets.images.len(),
            light_count: assets.lights.len(),
            camera_count: assets.cameras.len(),
            environment_count: assets.environments.len(),
            collider_count: assets.colliders.len(),
            collision_mesh_count: assets.collision_meshes.len(),
            custom_section_count: custom_sections.len(),
            curve_count: animations.curves.len(),
            clip_count: animations.clips.len(),
            morph_weight_count: pack.weight_count(),
            default_clips: view(pack.default_clips()),
            default_clip_count: pack.default_clips().len(),
            gpu_bytes: content.gpu_bytes().try_into().unwrap_or(usize::MAX),
            format_version: pack.opened().format_version,
            is_bundle: metadata.is_bundle.into(),
            is_far: pack.far_origin().is_some().into(),
            far_origin: pack.far_origin().unwrap_or_default(),
        })
    })
}

/// A way of lighting and finishing the picture.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum firepack_style {
    /// As glTF's reference renderer draws, for checking an asset.
    Reference = 0,
    /// With soft shadows, ambient occlusion and bloom, for showing a level.
    Studio = 1,
}
coded!(LookStyle => firepack_style: Reference Studio);

/// How a scene asks to be exposed.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum firepack_exposure {
    /// It is left to the viewer.
    Unset = 0,
    /// By a factor that the scene gives.
    Fixed = 1,
    /// By a factor that is metered from the picture.
    Auto = 2,
}

/// How a scene asks to be shown. A choice whose `has_` field is false is left to the viewer.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct firepack_look {
    /// Whether `style` was chosen.
    pub has_style: firepack_bool,
    /// The lighting and the finish.
    pub style: firepack_style,
    /// How the exposure is found.
    pub exposure: firepack_exposure,
    /// What a fixed exposure multiplies all light by, or else 1.
    pub exposure_factor: f32,
    /// Whether `sky` was chosen.
    pub has_sky: firepack_bool,
    /// Whether the environment shows behind the scene.
    pub sky: firepack_bool,
    /// Whether `sky_rotation` was chosen.
    pub has_sky_rotation: firepack_bool,
    /// How far the environment is turned about +Y, in radians, counter-clockwise from above, or else 0.
    pub sky_rotation: f32,
    /// Whether `sky_intensity` was chosen.
    pub has_sky_intensity: firepack_bool,
    /// What the environment's light is multiplied by, or else 1.
    pub sky_intensity: f32,
}

/// Describes how the scene asks to be shown.
///
/// # Safety
/// See [the rules for pointers](crate#the-rules-for-pointers).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn firepack_get_look(
    pack: *const firepack_pack,
    out: *mut firepack_look,
    size: usize,
    error: *mut firepack_error,
) -> firepack_status {
    // SAFETY: the caller keeps the rules for pointers.
    unsafe { Getter::new(pack, out, size, error) }.fill(|pack| {
        let look = pack.content().look;
        let (exposure, exposure_factor) = match look.exposure {
            None => (firepack_exposure::Unset, 1.0),
            Some(Exposure::Fixed(factor)) => (firepack_exposure::Fixed, factor),
            Some(Exposure::Auto) => (firepack_exposure::Auto, 1.0),
            Some(other) => return Err(Error::no_code(other)),
        };
        Ok(firepack_look {
            has_style: look.style.is_some().into(),
            style: look.style.map_or(Ok(firepack_style::Reference), Coded::code)?,
            exposure,
            exposure_factor,
            has_sky: look.sky.is_some().into(),
            sky: look.sky.unwrap_or(false).into(),
            has_sky_rotation: look.sky_rotation.is_some().into(),
            sky_rotation: look.sky_rotation.unwrap_or(0.0),
            has_sky_intensity: look.sky_intensity.is_some().into(),
            sky_intensity: look.sky_intensity.unwrap_or(1.0),
        })
    })
}
