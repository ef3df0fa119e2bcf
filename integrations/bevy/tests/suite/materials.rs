//! Factors and texture coordinates.

use bevy::mesh::{UvChannel, VertexAttributeValues as Values};
use bevy::prelude::*;
use firepack::{ImageFormat, Material, Parameter, SceneContent, Shading, TextureId, TextureSlot, TextureUse};

use crate::game::{Game, warnings};
use crate::samples::{add_shown, solid, square, textured};

#[test]
fn factors_and_modes_reach_the_standard_material() {
    let (mut content, mut game) = (SceneContent::default(), Game::new());
    let [mut glass, mut leaf, mut sign, mut old] = [(); 4].map(|()| Material::new(""));
    glass.alpha_mode = firepack::AlphaMode::Blend;
    glass.set(Parameter::BaseColor, &[0.1, 0.2, 0.3, 0.4]).set(Parameter::Metallic, &[7.0]).set(Parameter::Ior, &[1.3]);
    glass.set(Parameter::Emissive, &[1.0, 0.5, 0.0]).set(Parameter::EmissiveStrength, &[4.0]);
    glass.set(Parameter::Transmission, &[0.9]).set(Parameter::Clearcoat, &[0.8]).set(Parameter::Specular, &[0.5]);
    (leaf.alpha_mode, leaf.double_sided) = (firepack::AlphaMode::Mask, true);
    leaf.set(Parameter::AlphaCutoff, &[0.25]).set(Parameter::DiffuseTransmission, &[0.6]);
    (sign.shading, old.shading) = (Shading::Unlit, Shading::SpecularGlossiness);
    old.set(Parameter::Glossiness, &[0.75]);
    for (name, material) in [("glass", glass), ("leaf", leaf), ("sign", sign), ("old", old)] {
        add_shown(&mut content, name, square(), material);
    }
    game.show("factors.pack", &content);

    let [glass, leaf, sign, old] = ["glass", "leaf", "sign", "old"].map(|name| game.material(name));
    assert_eq!((glass.base_color, glass.alpha_mode), (Color::linear_rgba(0.1, 0.2, 0.3, 0.4), AlphaMode::Blend));
    assert_eq!((glass.emissive, glass.attenuation_distance), (LinearRgba::rgb(4.0, 2.0, 0.0), f32::INFINITY));
    let numbers = [glass.metallic, glass.ior, glass.specular_transmission, glass.clearcoat, glass.reflectance];
    assert_eq!(numbers, [1.0, 1.3, 0.9, 0.8, 0.25]);
    assert_eq!((leaf.alpha_mode, leaf.double_sided, leaf.cull_mode), (AlphaMode::Mask(0.25), true, None));
    assert_eq!((leaf.diffuse_transmission, sign.unlit, old.metallic, old.perceptual_roughness), (0.6, true, 0.0, 0.25));
    assert!(matches!(&warnings("factors.pack")[..], [only] if only.contains("specular-glossiness")));
}

/// Shows a square with three UV sets. Each use is a slot, a set and an offset along u.
fn with_uses(name: &str, uses: &[(TextureSlot, u8, f32)]) -> Game {
    let mut content = textured(solid(1, ImageFormat::Rgba8, &[255; 4]), TextureSlot::BaseColor);
    content.assets.meshes[0].uv_sets =
        [0.0, 1.0, 2.0].map(|set| firepack::UvSet::Float(vec![[0.0, set]; 4].into())).into();
    for &(slot, uv_set, offset) in uses {
        let mut used = TextureUse::new(TextureId(0));
        (used.uv_set, used.transform.offset) = (uv_set, [offset, 0.0]);
        content.assets.materials[0].set_texture(slot, Some(used));
    }
    let mut game = Game::new();
    game.show(name, &content);
    game
}

/// Where Bevy's shader samples for a texture on `channel`.
fn sampled_at(game: &Game, channel: &UvChannel) -> [f32; 2] {
    let attribute = if *channel == UvChannel::Uv0 { Mesh::ATTRIBUTE_UV_0 } else { Mesh::ATTRIBUTE_UV_1 };
    let Some(Values::Float32x2(uvs)) = game.mesh("square").attribute(attribute) else { panic!("no UVs") };
    game.material("square").uv_transform.transform_point2(uvs[0].into()).into()
}

#[test]
fn each_texture_is_sampled_at_its_own_set_and_transform() {
    for uses in
        [[(0, 0.5), (1, 0.5)], [(1, 0.0), (1, 0.0)], [(0, 0.5), (1, 0.0)], [(0, 0.5), (0, 0.25)], [(2, 0.5), (0, 0.5)]]
    {
        let [base, occlusion] = uses;
        let game = with_uses(
            "uvs.pack",
            &[(TextureSlot::BaseColor, base.0, base.1), (TextureSlot::Occlusion, occlusion.0, occlusion.1)],
        );
        let material = game.material("square");
        let found =
            [&material.base_color_channel, &material.occlusion_channel].map(|channel| sampled_at(&game, channel));
        assert_eq!(found, uses.map(|(set, offset)| [offset, set.into()]));
    }
    assert_eq!(warnings("uvs.pack"), [""; 0]);
}

#[test]
fn a_texture_that_needs_a_third_channel_is_left_out_with_a_warning() {
    let game = with_uses("three.pack", &[(TextureSlot::Occlusion, 1, 0.0), (TextureSlot::Emissive, 2, 0.0)]);
    assert!(game.material("square").occlusion_texture.is_some() && game.material("square").emissive_texture.is_none());
    assert!(matches!(&warnings("three.pack")[..], [only] if only.contains("two UV channels")));
}

#[test]
fn a_normal_map_gets_the_tangents_that_bevy_needs() {
    let game = with_uses("bumps.pack", &[(TextureSlot::Normal, 0, 0.0)]);
    assert!(game.mesh("square").contains_attribute(Mesh::ATTRIBUTE_TANGENT));
    // One texture is both a colour and a normal map here, and those need different formats.
    assert_ne!(game.material("square").normal_map_texture, game.material("square").base_color_texture);
}
