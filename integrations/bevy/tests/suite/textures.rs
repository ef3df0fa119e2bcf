//! Which texels pass through, which are decoded, and how they are sampled.

use bevy::image::{CompressedImageFormats as Formats, ImageAddressMode, ImageFilterMode, ImageSampler};
use bevy::prelude::*;
use bevy::render::render_resource::{AstcBlock, AstcChannel, TextureFormat};
use firepack::Channel::{Alpha, Blue, Green, One, Red, Zero};
use firepack::{Channel, Filter, ImageFormat, SceneContent, TextureSlot, Wrap};

use crate::game::{Game, warnings};
use crate::samples::{bc5, solid, textured};

/// A block of ASTC whose every texel is 10, 20, 30, 40.
const ASTC: [u8; 16] = [0xfc, 0xfd, 255, 255, 255, 255, 255, 255, 10, 10, 20, 20, 30, 30, 40, 40];

/// A block of ASTC whose every texel is the normal (0.6, 0, 0.8).
const ASTC_NORMAL: [u8; 16] = [0xfc, 0xfd, 255, 255, 255, 255, 255, 255, 204, 204, 128, 128, 230, 230, 255, 255];

fn swizzled(mut image: firepack::Image<'static>, swizzle: [Channel; 4]) -> firepack::Image<'static> {
    image.layout.swizzle = swizzle;
    image
}

fn first_texture(name: &str, formats: Formats, content: &SceneContent<'_>) -> Image {
    let mut game = Game::with(formats, default());
    game.write(name, content);
    let handle = game.load(&format!("{name}#Texture0"));
    Image::clone(game.asset(&handle))
}

#[test]
fn what_wgpu_reads_rightly_passes_through() {
    let astc = TextureFormat::Astc { block: AstcBlock::B6x6, channel: AstcChannel::UnormSrgb };
    let grey = swizzled(solid(8, ImageFormat::Bc4, &[9; 8]), [Red, Red, Red, One]);
    let normals = swizzled(solid(8, ImageFormat::Bc5, &bc5(1, 2)), [Red, Green, One, One]);
    // This one is longer than the end of the file that is read first.
    let mut large = solid(512, ImageFormat::Bc7Srgb, &[0; 16]);
    large.texels = (0..large.texels.len()).map(|at| (at % 251) as u8).collect();
    for (image, slot, format) in [
        (large, TextureSlot::BaseColor, TextureFormat::Bc7RgbaUnormSrgb),
        (grey, TextureSlot::Occlusion, TextureFormat::Bc4RUnorm),
        (normals, TextureSlot::Normal, TextureFormat::Bc5RgUnorm),
        (solid(12, ImageFormat::Astc6x6Srgb, &ASTC), TextureSlot::BaseColor, astc),
        (solid(120, ImageFormat::Astc6x6, &ASTC_NORMAL), TextureSlot::Normal, astc.remove_srgb_suffix()),
    ] {
        let found = first_texture("portable.pack", Formats::all(), &textured(image.clone(), slot));
        let descriptor = &found.texture_descriptor;
        assert_eq!((descriptor.format, descriptor.mip_level_count), (format, image.layout.mip_count));
        assert!(found.data.as_deref() == Some(&*image.texels));
    }
    assert_eq!(warnings("portable.pack"), [""; 0]);
}

#[test]
fn a_swizzle_of_alpha_counts_only_where_alpha_is_read() {
    let image = swizzled(solid(8, ImageFormat::Bc7Srgb, &[0x40; 16]), [Red, Green, Blue, One]);
    let mut content = textured(image, TextureSlot::BaseColor);
    for (mode, is_in_blocks) in [(firepack::AlphaMode::Opaque, true), (firepack::AlphaMode::Blend, false)] {
        content.assets.materials[0].alpha_mode = mode;
        assert_eq!(first_texture("alpha.pack", Formats::all(), &content).is_compressed(), is_in_blocks);
    }
}

#[test]
fn what_it_would_refuse_or_misread_is_decoded_with_a_warning_that_says_why() {
    use TextureSlot::*;
    let (pair, astc) = (|side| solid(side, ImageFormat::Bc5, &bc5(50, 200)), solid(4, ImageFormat::Astc4x4, &ASTC));
    let metal = swizzled(pair(4), [Zero, Red, Green, One]);
    let astc_normals = swizzled(astc.clone(), [Red, Alpha, One, One]);
    let cases: [(_, _, _, _, &[u8], _); 6] = [
        ("swizzle.pack", Formats::all(), metal, MetallicRoughness, &[0, 50, 200, 255], "--portable-textures"),
        ("sides.pack", Formats::all(), pair(6), Normal, &[50, 200], "--portable-textures"),
        ("phone.pack", Formats::ASTC_LDR, pair(4), Occlusion, &[50], "no BC"),
        ("desktop.pack", Formats::BC, astc.clone(), BaseColor, &[10, 20, 30, 40], "no ASTC"),
        ("normals.pack", Formats::all(), astc_normals, Normal, &[10, 40], "--portable-textures"),
        ("no-z.pack", Formats::all(), astc, Normal, &[10, 20], "works out z"),
    ];
    for (name, formats, image, slot, texel, cause) in cases {
        let texel_count: u32 = image.layout.levels().map(|level| level.width * level.height).sum();
        let found = first_texture(name, formats, &textured(image, slot));
        assert_eq!(found.texture_descriptor.format.components() as usize, texel.len(), "{name}");
        assert_eq!(found.data, Some(texel.repeat(texel_count as usize)), "{name}");
        assert!(matches!(&warnings(name)[..], [only] if only.contains(cause)), "{name}");
    }
}

#[test]
#[cfg(feature = "pbr_multi_layer_material_textures")]
fn a_clear_coats_normal_map_lies_over_one_of_two_channels() {
    let mut content = textured(solid(4, ImageFormat::Bc5, &bc5(1, 2)), TextureSlot::ClearcoatNormal);
    let image = content.assets.add_image(solid(4, ImageFormat::Astc4x4, &ASTC_NORMAL));
    let main = firepack::TextureUse::new(content.assets.add_texture(firepack::Texture::new(image)));
    for (main, texel) in [(None, [128, 128]), (Some(main), [204, 128])] {
        content.assets.materials[0].set_texture(TextureSlot::Normal, main);
        let mut game = Game::with(Formats::all(), default());
        game.show("coat.pack", &content);
        let found = game.asset(game.material("square").normal_map_texture.as_ref().unwrap());
        assert_eq!(found.texture_descriptor.format, TextureFormat::Rg8Unorm);
        assert_eq!(found.data.as_ref().unwrap()[..2], texel);
    }
}

#[test]
fn a_swizzle_keeps_the_values_of_srgb_and_bright_texels() {
    let image = swizzled(solid(1, ImageFormat::Rgba8Srgb, &[188, 7, 9, 128]), [Alpha, Blue, Green, Red]);
    let found = first_texture("srgb.pack", Formats::NONE, &textured(image, TextureSlot::BaseColor));
    assert_eq!(found.data.unwrap(), [188, 9, 7, 128]);

    let bright = (3_u32 | 100 << 9 | 24 << 27).to_le_bytes();
    let image = swizzled(solid(1, ImageFormat::Rgb9e5, &bright), [Green, Red, Blue, One]);
    let found = first_texture("bright.pack", Formats::NONE, &textured(image, TextureSlot::Emissive));
    assert_eq!(found.get_color_at(0, 0).unwrap(), Color::linear_rgb(100.0, 3.0, 0.0));
}

#[test]
fn a_texture_has_its_sampler() {
    let mut content = textured(solid(2, ImageFormat::Rgba8, &[0; 4]), TextureSlot::BaseColor);
    let sampler = &mut content.assets.textures[0].sampler;
    (sampler.magnify, sampler.mip, sampler.wrap) = (Filter::Nearest, None, [Wrap::Mirror, Wrap::Clamp]);
    let ImageSampler::Descriptor(found) = first_texture("sampler.pack", Formats::NONE, &content).sampler else {
        panic!("it has the default sampler");
    };
    assert_eq!(
        [found.address_mode_u, found.address_mode_v],
        [ImageAddressMode::MirrorRepeat, ImageAddressMode::ClampToEdge]
    );
    assert_eq!([found.mag_filter, found.min_filter], [ImageFilterMode::Nearest, ImageFilterMode::Linear]);
    assert!(found.lod_max_clamp < 0.5);
}

#[test]
fn a_pack_of_one_image_loads_as_that_image() {
    let (mut content, mut game) = (SceneContent::default(), Game::new());
    content.assets.add_image(solid(8, ImageFormat::Bc5, &bc5(1, 2)));
    game.write("one.pack", &content);
    let image: Handle<Image> = game.load("one.pack");
    assert_eq!(game.asset(&image).size(), UVec2::splat(8));

    content.assets.add_image(solid(4, ImageFormat::Bc5, &bc5(1, 2)));
    game.write("two.pack", &content);
    assert!(game.try_load::<Image>("two.pack").unwrap_err().contains("holds 2 images"));
}
