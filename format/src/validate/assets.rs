//! Rules for the small assets.

use std::collections::HashSet;
use std::f32::consts::{FRAC_PI_2, PI};

use super::rule::{Checked, all_finite, in_range, require};
use crate::{
    Assets, Camera, Collider, CollisionMesh, CustomSection, Environment, Exposure, Image, ImageFormat, ImageId,
    ImageLayout, ImageShape, Light, LightKind, Look, Material, Mesh, Projection, RenderObject, SceneContent, Skin, Sun,
    Texture,
};

pub fn image(image: &Image<'_>) -> Checked {
    let layout @ ImageLayout { width, height, mip_count, .. } = image.layout;
    let sides = 1..=ImageLayout::MAX_SIDE;
    require!(
        Limit,
        sides.contains(&width) && sides.contains(&height),
        "{width} x {height} is outside 1 to {}",
        sides.end()
    );
    require!(Value, layout.shape != ImageShape::Cube || width == height, "a cube's faces cannot be {width} x {height}");
    require!(
        Count,
        (1..=layout.full_mip_count()).contains(&mip_count),
        "{width} x {height} cannot have {mip_count} levels"
    );
    let (found, needed) = (image.texels.len(), layout.byte_len());
    require!(Count, found == needed, "it has {found} bytes of texels, and its levels take {needed}");
    Ok(())
}

fn image_of_shape(id: ImageId, shape: ImageShape, images: &[ImageLayout]) -> Checked {
    in_range("image", id.index(), images.len())?;
    require!(Reference, images[id.index()].shape == shape, "image {} should have the shape {:?}", id.0, shape.name());
    Ok(())
}

pub fn texture(texture: &Texture, images: &[ImageLayout]) -> Checked {
    image_of_shape(texture.image, ImageShape::Flat, images)
}

pub fn environment(environment: &Environment, images: &[ImageLayout]) -> Checked {
    require!(Value, (0.0..=f32::MAX).contains(&environment.intensity), "its intensity is {}", environment.intensity);
    let mut cubes = [environment.diffuse, environment.specular].into_iter().chain(environment.sky);
    cubes.try_for_each(|cube| image_of_shape(cube, ImageShape::Cube, images))?;
    environment.sun.iter().try_for_each(sun)
}

fn sun(Sun { direction, irradiance, radius, diffuse, specular }: &Sun) -> Checked {
    let squared_length = direction.iter().map(|part| part * part).sum::<f32>();
    require!(Value, (squared_length - 1.0).abs() < 1e-3, "its sun's direction {direction:?} is not of unit length");
    let is_light = irradiance.iter().all(|channel| (0.0..=f32::MAX).contains(channel));
    require!(Value, is_light, "its sun's irradiance is {irradiance:?}");
    require!(Value, (0.0..=1.0).contains(radius), "its sun's radius is {radius}");
    for cube in [diffuse, specular] {
        let flat = ImageLayout::new(cube.layout.width, cube.layout.width, ImageFormat::Rgb9e5);
        let wanted = ImageLayout { shape: ImageShape::Cube, mip_count: cube.layout.mip_count, ..flat };
        let is_plain = cube.layout == wanted && cube.name.is_empty();
        require!(Value, is_plain, "its sun's images must be RGB9E5 cubes, with no name or swizzle");
        image(cube)?;
    }
    Ok(())
}

pub fn material(material: &Material, assets: &Assets<'_>) -> Checked {
    for (parameter, value) in material.changed_parameters() {
        require!(Value, all_finite(value), "its {} is {value:?}", parameter.name());
    }
    for (slot, texture) in material.textures() {
        in_range("texture", texture.texture.index(), assets.textures.len())?;
        let (name, set) = (slot.name(), texture.uv_set);
        require!(
            Limit,
            usize::from(set) < Mesh::MAX_UV_SETS,
            "its {name} texture reads UV set {set}, which no mesh can have"
        );
        require!(
            Value,
            all_finite(texture.transform.rows().as_flattened()),
            "its {name} texture's transform is not finite"
        );
    }
    let (sets, most) = (material.uv_sets().len(), Material::MAX_UV_SETS);
    require!(Limit, sets <= most, "its textures read {sets} different UV sets, and the limit is {most}");
    Ok(())
}

pub fn render_object(object: &RenderObject, assets: &Assets<'_>) -> Checked {
    in_range("mesh", object.mesh.index(), assets.meshes.len())?;
    in_range("material", object.material.index(), assets.materials.len())?;
    object.variants.iter().try_for_each(|(variant, material)| {
        in_range("variant", variant.index(), assets.variants.len())?;
        in_range("material", material.index(), assets.materials.len())
    })
}

pub fn skin(skin: &Skin<'_>, node_count: usize) -> Checked {
    let (joints, matrices) = (skin.joints.len(), skin.joint_from_mesh.len());
    require!(Count, joints == matrices, "it has {joints} joints and {matrices} inverse bind matrices");
    require!(Value, all_finite(bytemuck::cast_slice(&skin.joint_from_mesh)), "an inverse bind matrix is not finite");
    skin.joints.iter().try_for_each(|joint| in_range("node", joint.index(), node_count))
}

fn is_positive(number: f32) -> bool {
    number > 0.0 && number.is_finite()
}

pub fn light(light: &Light) -> Checked {
    let amounts = light.color.iter().chain([&light.intensity]);
    require!(
        Value,
        amounts.into_iter().all(|amount| (0.0..=f32::MAX).contains(amount)),
        "its colour {:?} or its intensity {} is negative or not finite",
        light.color,
        light.intensity
    );
    require!(Value, light.range.is_none_or(is_positive), "its range is not a positive number");
    if let LightKind::Spot { inner_angle, outer_angle } = light.kind {
        require!(
            Value,
            0.0 <= inner_angle && inner_angle <= outer_angle && outer_angle <= FRAC_PI_2,
            "its angles {inner_angle} and {outer_angle} are not in order between 0 and a right angle"
        );
    }
    Ok(())
}

pub fn collision_mesh(mesh: &CollisionMesh<'_>) -> Checked {
    require!(Count, !mesh.triangles.is_empty(), "it has no triangles");
    require!(Value, all_finite(mesh.positions.as_flattened()), "a position is NaN or infinite");
    let last = mesh.triangles.as_flattened().iter().copied().max().unwrap_or_default();
    in_range("position", last as usize, mesh.positions.len())
}

pub fn collider(collider: &Collider, content: &SceneContent<'_>) -> Checked {
    in_range("node", collider.node.index(), content.scene.node_count())?;
    in_range("collision mesh", collider.mesh.index(), content.assets.collision_meshes.len())
}

pub fn look(look: &Look) -> Checked {
    if let Some(Exposure::Fixed(factor)) = look.exposure {
        require!(Value, is_positive(factor), "its exposure is {factor}");
    }
    require!(Value, look.sky_rotation.is_none_or(f32::is_finite), "its sky's rotation is not finite");
    let is_amount = |amount: f32| (0.0..=f32::MAX).contains(&amount);
    require!(Value, look.sky_intensity.is_none_or(is_amount), "its sky's intensity is negative or not finite");
    Ok(())
}

pub fn camera(camera: &Camera) -> Checked {
    match camera.projection {
        Projection::Perspective { y_fov, aspect, near, far } => {
            require!(Value, y_fov > 0.0 && y_fov < PI, "its field of view is {y_fov} radians");
            require!(Value, aspect.is_none_or(is_positive), "its aspect ratio is not a positive number");
            require!(Value, is_positive(near), "its near distance is {near}");
            require!(
                Value,
                far.is_none_or(|far| is_positive(far - near)),
                "its far distance is not beyond its near one"
            );
        }
        Projection::Orthographic { half_width, half_height, near, far } => {
            require!(
                Value,
                is_positive(half_width.abs()) && is_positive(half_height.abs()),
                "its size is zero or not finite"
            );
            require!(Value, is_positive(far - near), "its far distance is not beyond its near one");
        }
    }
    Ok(())
}

/// `seen` holds the tags, indices and versions of the sections before this one.
pub fn custom_section(section: &CustomSection<'_>, seen: &mut HashSet<([u8; 4], u32, u16)>) -> Checked {
    let &CustomSection { tag, index, version, .. } = section;
    require!(
        Value,
        CustomSection::is_allowed_tag(tag),
        "its tag is not a lower-case letter and three letters or digits; all other tags are reserved"
    );
    require!(
        Order,
        seen.insert((tag, index, version)),
        "an earlier one has its tag, index {index} and version {version}"
    );
    Ok(())
}
