//! Which extensions are supported, and what is said of the others.

use super::tables::Document;
use crate::diagnostic::{Kind, Result, Warnings, quoted, refuse};

const SUPPORTED: [&str; 27] = [
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    "KHR_animation_pointer",
    "KHR_draco_mesh_compression",
    "KHR_lights_punctual",
    "KHR_materials_anisotropy",
    "KHR_materials_clearcoat",
    "KHR_materials_diffuse_transmission",
    "KHR_materials_dispersion",
    "KHR_materials_emissive_strength",
    "KHR_materials_ior",
    "KHR_materials_iridescence",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_sheen",
    "KHR_materials_specular",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_materials_variants",
    "KHR_materials_volume",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_node_visibility",
    "KHR_texture_basisu",
    "KHR_texture_transform",
    "KHR_xmp_json_ld",
    // It only promises that the scene has one root.
    "GODOT_single_root",
];

/// Extensions whose names start with one of these leave the picture as it is. They are for physics, sound or metadata, or
/// give another form of something that the file also holds in a form that we read.
const INVISIBLE_PREFIXES: [&str; 20] = [
    "AGI_",
    "EXT_instance_features",
    "EXT_mesh_features",
    "EXT_mesh_manifold",
    "EXT_structural_metadata",
    "EXT_texture_astc",
    "EXT_texture_avif",
    "FB_ngon_encoding",
    "KHR_audio",
    "KHR_collision_shapes",
    "KHR_implicit_shapes",
    "KHR_node_hoverability",
    "KHR_node_selectability",
    "KHR_physics",
    "KHR_xmp",
    "MSFT_audio",
    "MSFT_lod",
    "MSFT_packing",
    "MSFT_texture_dds",
    "OMI_",
];

pub fn check(document: &Document<'_>, warnings: &mut Warnings) -> Result<()> {
    let unsupported = |list: &str, is_harmless: fn(&str) -> bool| -> Result<String> {
        let mut names = document.property::<Vec<String>>(list)?.unwrap_or_default();
        names.retain(|name| !SUPPORTED.contains(&name.as_str()) && !is_harmless(name));
        names.sort();
        names.dedup();
        Ok(names.iter().take(20).map(|name| quoted(name)).collect::<Vec<_>>().join(", "))
    };
    let required = unsupported("extensionsRequired", |_| false)?;
    if !required.is_empty() {
        refuse!(
            Unsupported,
            "extensionsRequired",
            "the file needs {required}, which firecook does not support; export it without"
        );
    }
    let used = unsupported("extensionsUsed", |name| INVISIBLE_PREFIXES.iter().any(|start| name.starts_with(start)))?;
    if !used.is_empty() {
        let message = format_args!("firecook ignores {used}, so the model may not look as it was meant to");
        warnings.add(Kind::IgnoredExtension, "extensionsUsed", message);
    }
    Ok(())
}
