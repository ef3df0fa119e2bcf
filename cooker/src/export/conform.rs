//! Changes the assets that a pack allows and glTF does not into the nearest that it does, and names what has no place there.

use std::f32::consts::FRAC_PI_2;

use firepack::{
    Assets, Image, ImageFormat, ImageLayout, Light, LightId, LightKind, LightProperty, Material, MaterialId, Parameter,
    Projection, SceneContent, Shading, Target, Texture, TextureSlot, TextureUse, UvSet,
};

use super::builder::{Builder, Place};
use crate::passes::mesh::Animated;
use crate::schema::material_properties::groups;

pub fn conform(content: &mut SceneContent<'_>, animated: &Animated, builder: &mut Builder) {
    note_omissions(content, builder);
    let assets = &mut content.assets;
    for (index, material) in assets.materials.iter_mut().enumerate() {
        conform_material(material, MaterialId::new(index), animated, builder);
    }
    complete_tangent_spaces(assets, animated);
    complete_uv_sets(assets);
    for (index, light) in assets.lights.iter_mut().enumerate() {
        conform_light(light, LightId::new(index), animated, builder);
    }
    for (index, camera) in assets.cameras.iter_mut().enumerate() {
        if let Projection::Orthographic { half_width, half_height, near, far } = &mut camera.projection {
            (*half_width, *half_height) = (half_width.abs(), half_height.abs());
            if *near < 0.0 {
                builder
                    .note(Place("camera", index, &camera.name), "glTF has no negative near distance, so it becomes 0");
                (*near, *far) = (0.0, far.max(f32::MIN_POSITIVE));
            }
        }
    }
}

fn note_omissions(content: &SceneContent<'_>, builder: &mut Builder) {
    let assets = &content.assets;
    for (index, environment) in assets.environments.iter().enumerate() {
        builder.note(Place("environment", index, &environment.name), "glTF has no environments, so it is left out");
    }
    let mut has_object = vec![false; assets.meshes.len()];
    assets.render_objects.iter().for_each(|object| has_object[object.mesh.index()] = true);
    for (index, mesh) in assets.meshes.iter().enumerate() {
        let place = Place("mesh", index, &mesh.name);
        if !has_object[index] {
            builder.note(place, "no render object has it, so it is left out");
        } else if !mesh.lods.is_empty() {
            builder
                .note(place, "glTF has no levels of detail, so only the full one is written; cooking makes them again");
        }
    }
    for (index, node) in content.scene.nodes().enumerate() {
        if !node.casts_shadow && !node.render_objects.is_empty() {
            builder.note(
                Place("node", index, node.name),
                "glTF cannot say that a node casts no shadow, so it will cast one",
            );
        }
    }
    for (index, clip) in content.animations.clips.iter().enumerate().filter(|(_, clip)| !clip.autoplay) {
        builder.note(
            Place("clip", index, &clip.name),
            "glTF cannot say that a clip waits to be chosen, so a viewer may play it",
        );
    }
    for (index, clip) in content.animations.clips.iter().enumerate() {
        if (clip.speed, clip.phase) != (1.0, 0.0) || !clip.markers.is_empty() || clip.root_motion.is_some() {
            let message = "glTF has no speed, phase, markers or root motion for a clip, so those are left out";
            builder.note(Place("clip", index, &clip.name), message);
        }
    }
    for (index, light) in assets.lights.iter().enumerate().filter(|(_, light)| !light.casts_shadows) {
        builder.note(Place("light", index, &light.name), "glTF cannot say that a light casts no shadows");
    }
    for index in 0..assets.colliders.len() {
        builder.note(Place("collider", index, ""), "glTF has no colliders, so only its node is written");
    }
    if content.look != firepack::Look::default() {
        builder.note("look", "glTF has no look for a scene, so it is left out");
    }
    for (index, section) in content.custom_sections.iter().enumerate() {
        let tag = section.tag.escape_ascii().to_string();
        builder.note(
            Place("custom section", index, &tag),
            "glTF has no place for an engine's own section, so it is left out",
        );
    }
}

/// The least and the greatest value that glTF allows for each component of a parameter.
fn allowed_range(parameter: Parameter, material: &Material) -> (f32, f32) {
    use Parameter::*;
    match parameter {
        NormalScale | ClearcoatNormalScale | AnisotropyRotation => (f32::MIN, f32::MAX),
        // An index of 0 stands for an infinite one.
        Ior if material.get(Ior) == [0.0] => (0.0, 0.0),
        Ior | IridescenceIor => (1.0, f32::MAX),
        SpecularColor if material.shading != Shading::SpecularGlossiness => (0.0, f32::MAX),
        EmissiveStrength
        | AlphaCutoff
        | IridescenceThicknessMin
        | IridescenceThicknessMax
        | Thickness
        | AttenuationDistance
        | Dispersion => (0.0, f32::MAX),
        _ => (0.0, 1.0),
    }
}

fn conform_material(material: &mut Material, id: MaterialId, animated: &Animated, builder: &mut Builder) {
    let is_still = |parameter| !animated.moves(Target::Material(id, parameter));
    let (emissive, strength) =
        (material.get(Parameter::Emissive).to_vec(), material.get(Parameter::EmissiveStrength)[0]);
    let peak = emissive.iter().copied().fold(1.0, f32::max);
    if is_still(Parameter::Emissive) && is_still(Parameter::EmissiveStrength) {
        material.set(Parameter::Emissive, &emissive.iter().map(|channel| channel / peak).collect::<Vec<_>>());
        material.set(Parameter::EmissiveStrength, &[strength * peak]);
    }

    let read: Vec<_> = groups(material.shading).collect();
    for &slot in TextureSlot::ALL {
        if !read.iter().flat_map(|group| group.textures).any(|&(_, known)| known == slot) {
            material.set_texture(slot, None);
        }
    }
    for &(key, parameter) in read.iter().flat_map(|group| group.parameters) {
        let (least, greatest) = allowed_range(parameter, material);
        let clamped: Vec<f32> = material.get(parameter).iter().map(|value| value.clamp(least, greatest)).collect();
        if clamped != material.get(parameter) {
            let message = format!("its {key} is outside what glTF allows, so it is clamped");
            builder.note(Place("material", id.index(), &material.name), &message);
            material.set(parameter, &clamped);
        }
    }
}

fn materials_of(object: &firepack::RenderObject) -> impl Iterator<Item = MaterialId> {
    [object.material].into_iter().chain(object.variants.iter().map(|&(_, material)| material))
}

/// Anisotropy and a clear coat's normal map need tangents, which glTF works out for a mesh only if its material has a normal
/// map. Such a material gets a flat one, whose scale of 0 changes nothing.
fn complete_tangent_spaces(assets: &mut Assets<'_>, animated: &Animated) {
    let without_tangents =
        assets.render_objects.iter().filter(|object| assets.meshes[object.mesh.index()].tangents.is_empty());
    let mut flat = None;
    for id in without_tangents.flat_map(materials_of).collect::<Vec<_>>() {
        let material = &assets.materials[id.index()];
        let is_set = |parameter| animated.is_ever_set(id, material, parameter);
        let mapped =
            [TextureSlot::ClearcoatNormal, TextureSlot::Anisotropy].into_iter().find_map(|slot| material.texture(slot));
        let needs_tangents =
            mapped.is_some() || is_set(Parameter::AnisotropyStrength) || is_set(Parameter::AnisotropyRotation);
        if !needs_tangents
            || material.shading != Shading::MetallicRoughness
            || material.texture(TextureSlot::Normal).is_some()
        {
            continue;
        }
        let uv_set = mapped.map_or(0, |used| used.uv_set);
        let mut used = TextureUse::new(*flat.get_or_insert_with(|| {
            let image = Image::new("flat normal", ImageLayout::new(1, 1, ImageFormat::Rgba8), vec![128, 128, 255, 255]);
            let texture = Texture::new(assets.add_image(image));
            assets.add_texture(texture)
        }));
        used.uv_set = uv_set;
        assets.materials[id.index()].set_texture(TextureSlot::Normal, Some(used)).set(Parameter::NormalScale, &[0.0]);
    }
}

/// In a pack, a UV set that a material reads and its mesh lacks is zero. glTF needs it to be there.
fn complete_uv_sets(assets: &mut Assets<'_>) {
    for object in &assets.render_objects {
        let read = materials_of(object).flat_map(|id| assets.materials[id.index()].uv_sets());
        let (needed, mesh) =
            (read.max().map_or(0, |last| usize::from(last) + 1), &mut assets.meshes[object.mesh.index()]);
        while mesh.uv_sets.len() < needed {
            mesh.uv_sets.push(UvSet::Float(vec![[0.0; 2]; mesh.vertex_count()].into()));
        }
    }
}

fn conform_light(light: &mut Light, id: LightId, animated: &Animated, builder: &mut Builder) {
    let peak = light.color.into_iter().fold(1.0, f32::max);
    if [LightProperty::Color, LightProperty::Intensity]
        .iter()
        .all(|&property| !animated.moves(Target::Light(id, property)))
    {
        (light.color, light.intensity) =
            (light.color.map(|channel| channel / peak), (light.intensity * peak).min(f32::MAX));
    } else if peak > 1.0 {
        builder.note(
            Place("light", id.index(), &light.name),
            "its color is above 1, which glTF forbids, so it is clamped",
        );
        light.color = light.color.map(|channel| channel.min(1.0));
    }
    if let LightKind::Spot { inner_angle, outer_angle } = &mut light.kind {
        // The nearest float to a right angle is more than one, and glTF needs the inner angle to be the smaller.
        *outer_angle = outer_angle.clamp(1e-6, FRAC_PI_2.next_down());
        *inner_angle = inner_angle.min(outer_angle.next_down());
    }
}
