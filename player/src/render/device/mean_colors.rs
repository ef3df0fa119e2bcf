//! One colour for each material, for the light that it bounces.

use std::rc::Rc;

use firepack::{AlphaMode, Assets, Channel, Image, ImageLayout, Material, Parameter, Shading, TextureSlot};
use glam::{Vec3, Vec4};

use crate::picture::decode_srgb;

/// A few blocks of a small level tell enough, and cost next to nothing while a pack loads.
const MAX_BLOCKS: usize = 16;
const LEVEL_SIDE: u32 = 16;

/// Each is linear, and its alpha is the share of the surface that stops light. The lowest bit of its blue is set for a mirror.
pub fn of_materials(assets: &Assets<'_>) -> Vec<[u8; 4]> {
    let mut samples = vec![None; assets.images.len()];
    let mut texels_of = |material: &Material, slot| match material.texture(slot) {
        Some(used) => {
            let image = assets.textures[used.texture.index()].image.index();
            Rc::clone(samples[image].get_or_insert_with(|| sample(&assets.images[image]).into()))
        }
        None => Rc::<[Vec4]>::from([Vec4::ONE]),
    };
    let of_material = |material: &Material| {
        let [red, green, blue, alpha] = mean_color(material, &texels_of(material, TextureSlot::BaseColor));
        let is_mirror = is_mirror(material, &texels_of(material, TextureSlot::MetallicRoughness));
        [red, green, blue & !1 | u8::from(is_mirror), alpha]
    };
    assets.materials.iter().map(of_material).collect()
}

/// Polished metal sends a lamp's light on as one highlight. If it were spread all around, the metal would seem to glow.
fn is_mirror(material: &Material, texels: &[Vec4]) -> bool {
    let [metallic, roughness] = [Parameter::Metallic, Parameter::Roughness].map(|parameter| material.get(parameter)[0]);
    let polished = texels.iter().filter(|texel| metallic * texel.z > 0.5 && roughness * texel.y < 0.5);
    material.shading == Shading::MetallicRoughness && polished.count() * 2 > texels.len()
}

fn sample(image: &Image<'_>) -> Vec<Vec4> {
    let ImageLayout { format, swizzle, .. } = image.layout;
    let small = image.layout.levels().find(|level| level.width.max(level.height) <= LEVEL_SIDE);
    let level = small.or(image.layout.levels().last()).expect("a valid image has a level");
    let blocks = image.texels[level.bytes].chunks(format.block_bytes() as usize);
    let wanted = MAX_BLOCKS * if format.block_side() == 1 { 16 } else { 1 };
    // An odd step does not keep to one column.
    let blocks: Vec<&[u8]> = blocks.clone().step_by((blocks.len() / wanted) | 1).collect();
    let row = ImageLayout::new(blocks.len() as u32 * format.block_side(), format.block_side(), format);
    let texels = row.levels().flat_map(|level| Image::new("", row, blocks.concat()).decode_level(&level));
    let colors: [f32; 256] = std::array::from_fn(|level| level as f32 / 255.0);
    let colors = if format.is_srgb() { colors.map(decode_srgb) } else { colors };
    let read = |texel: [u8; 4]| {
        Vec4::from_array(swizzle.map(|channel| match channel {
            Channel::Red => colors[usize::from(texel[0])],
            Channel::Green => colors[usize::from(texel[1])],
            Channel::Blue => colors[usize::from(texel[2])],
            Channel::Alpha => f32::from(texel[3]) / 255.0,
            Channel::Zero => 0.0,
            Channel::One => 1.0,
        }))
    };
    texels.map(read).collect()
}

fn mean_color(material: &Material, texels: &[Vec4]) -> [u8; 4] {
    let (factor, number) = (Vec4::from_slice(material.get(Parameter::BaseColor)), |of| material.get(of)[0]);
    // A blended surface stops light where it casts a full shadow.
    let least_alpha = match material.alpha_mode {
        AlphaMode::Mask => number(Parameter::AlphaCutoff),
        AlphaMode::Blend => 0.5,
        _ => f32::MIN,
    };
    let solid = texels.iter().map(|texel| *texel * factor).filter(|color| color.w >= least_alpha);
    let sum: Vec4 = solid.map(|color| color.with_w(1.0)).sum();
    let glare = 0.04 * number(Parameter::Specular) * (1.0 - number(Parameter::Metallic));
    let color = (sum.truncate() / sum.w.max(1.0)).lerp(Vec3::ONE, glare);
    // The unused part of an atlas is often clear, and must not let the sky in through a wall.
    let share = sum.w / texels.len() as f32;
    color.extend(if share > 0.7 { 1.0 } else { share }).to_array().map(|part| (part * 255.0).round() as u8)
}

#[cfg(test)]
mod tests {
    use firepack::ImageFormat;

    use super::*;

    #[test]
    fn only_the_texels_that_pass_the_alpha_test_count() {
        let texels = [[188, 255, 0, 255], [0, 0, 255, 0], [0, 0, 255, 0], [0, 0, 255, 0]];
        let leaf = sample(&Image::new("", ImageLayout::new(4, 1, ImageFormat::Rgba8Srgb), texels.concat()));
        let mut material = Material::new("");
        material.set(Parameter::BaseColor, &[1.0, 0.4, 1.0, 1.0]);
        assert_eq!(mean_color(&material, &leaf), [32, 26, 191, 255]);
        material.alpha_mode = AlphaMode::Mask;
        assert_eq!(mean_color(&material, &leaf), [128, 102, 0, 64]);
    }

    #[test]
    fn a_mirror_is_mostly_smooth_metal() {
        let [gold, rust, paint] =
            [(0.2, 1.0), (0.9, 1.0), (0.2, 0.0)].map(|(rough, metal)| Vec4::new(1.0, rough, metal, 1.0));
        let mixes = [[gold, gold, rust], [gold, rust, rust], [gold, paint, paint]];
        assert_eq!(mixes.map(|texels| is_mirror(&Material::new(""), &texels)), [true, false, false]);
    }
}
