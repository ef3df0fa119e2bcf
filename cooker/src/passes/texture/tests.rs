use firepack::{AlphaMode, ImageId, Material, SceneContent, Texture, TextureSlot, TextureUse};

use super::*;

const QUALITIES: [TextureQuality; 3] = [TextureQuality::Fast, TextureQuality::Best, TextureQuality::Raw];
const RGB: Channels = Channels::all().difference(Channels::ALPHA);
const OPAQUE: Role = Role::Color(Alpha::Unread);

fn painted(size: [u32; 2], mut texel: impl FnMut(u32, u32) -> [u8; 4]) -> Decoded {
    let bytes = (0..size[0] * size[1]).flat_map(|index| texel(index % size[0], index / size[0])).collect();
    Decoded { size, channels: 4, bytes }
}

fn cooked(image: Decoded, role: Role, quality: TextureQuality) -> Image<'static> {
    let size = image.size;
    cook_decoded(image, Usage { role, pixelated: false }, quality, size)
}

/// Each level as a GPU would sample it, by an independent decoder.
fn sampled(image: &Image<'_>) -> Vec<Vec<[u8; 4]>> {
    let format = image.layout.format;
    let (side, block_bytes) = (format.block_side() as usize, format.block_bytes() as usize);
    let read_level = |level: firepack::Level| {
        let (width, bytes) = (level.width as usize, &image.texels[level.bytes]);
        let texel = |index: usize| {
            let (x, y) = (index % width, index / width);
            let block = &bytes[(y / side * width.div_ceil(side) + x / side) * block_bytes..][..block_bytes];
            let mut all = [0; 64];
            let channels = match format {
                ImageFormat::Bc4 => (bcdec_rs::bc4(block, &mut all, 4, false), 1).1,
                ImageFormat::Bc5 => (bcdec_rs::bc5(block, &mut all, 8, false), 2).1,
                ImageFormat::Bc7 | ImageFormat::Bc7Srgb => (bcdec_rs::bc7(block, &mut all, 16), 4).1,
                _ => (all[..4].copy_from_slice(block), 4).1,
            };
            let stored = &all[(y % side * 4 + x % side) * channels..][..channels];
            image.layout.swizzle.map(|from| if from == Channel::One { 255 } else { stored[from as usize] })
        };
        (0..width * level.height as usize).map(texel).collect()
    };
    image.layout.levels().map(read_level).collect()
}

fn waves(x: u32, y: u32) -> [u8; 4] {
    [0.0, 1.0, 2.0, 3.0]
        .map(|phase: f32| (128.0 + 100.0 * (x as f32 * 0.03 + y as f32 * 0.02 * phase + phase).sin()) as u8)
}

#[test]
fn every_role_reads_back_its_channels_at_every_size() {
    let mut random = fastrand::Rng::with_seed(1);
    let roles = [
        (OPAQUE, RGB, ImageFormat::Bc7Srgb),
        (Role::Color(Alpha::Plain), Channels::all(), ImageFormat::Bc7Srgb),
        (Role::Data(Channels::RED), Channels::RED, ImageFormat::Bc4),
        (Role::Data(Channels::ALPHA), Channels::ALPHA, ImageFormat::Bc4),
        (Role::Data(Channels::GREEN | Channels::BLUE), Channels::GREEN | Channels::BLUE, ImageFormat::Bc5),
        (Role::Data(RGB), RGB, ImageFormat::Bc7),
    ];
    for ((role, channels, format), quality) in
        roles.into_iter().flat_map(|role| QUALITIES.map(|quality| (role, quality)))
    {
        let size = [random.u32(70..300), random.u32(70..300)];
        let image = cooked(painted(size, waves), role, quality);
        assert_eq!(image.layout.format == format, quality != TextureQuality::Raw);
        assert_eq!(image.layout.mip_count, size[0].max(size[1]).ilog2() + 1);
        for (index, texel) in (0..).zip(&sampled(&image)[0]) {
            let wanted = waves(index % size[0], index / size[0]);
            let error = (0..4)
                .filter(|&c| channels.contains(Channels::ALL_FOUR[c]))
                .map(|c| texel[c].abs_diff(wanted[c]))
                .max()
                .unwrap();
            assert!(
                error <= if quality == TextureQuality::Raw { 0 } else { 12 },
                "{role:?} {size:?}: {texel:?} for {wanted:?}"
            );
        }
    }
}

#[test]
fn a_smooth_normal_map_stays_within_two_degrees() {
    let mut random = fastrand::Rng::with_seed(3);
    for quality in QUALITIES.into_iter().cycle().take(30) {
        let [across, down, steepness] = [0.1, 0.1, 1.0].map(|most| random.f32() * most);
        let normal = |x: u32, y: u32| {
            let phase = x as f32 * across + y as f32 * down;
            glam::Vec3::new(phase.sin() * steepness, (phase * 0.7).cos() * steepness, 1.0).normalize()
        };
        let size = [random.u32(70..150), random.u32(70..150)];
        let image = painted(size, |x, y| (normal(x, y).extend(1.0) * 127.5 + 128.0).as_u8vec4().to_array());
        for (index, &[red, green, ..]) in (0..).zip(&sampled(&cooked(image, Role::Normal, quality))[0]) {
            let found = UnitNormal.decode([red, green]).truncate();
            let degrees = found.angle_between(normal(index % size[0], index / size[0])).to_degrees();
            assert!(degrees <= 2.0, "{quality:?}: {degrees} degrees off");
        }
    }
}

#[test]
fn bc4_is_within_half_a_step_and_its_search_never_loses() {
    let (mut random, mut totals) = (fastrand::Rng::with_seed(2), [0, 0]);
    for _ in 0..5000 {
        let low = random.u8(..);
        let high = random.u8(low..);
        let values = [(); 16].map(|()| random.u8(low..=high));
        let mut read = [0; 16];
        for (search, total) in [false, true].into_iter().zip(&mut totals).rev() {
            let mut block = [[0; 8]];
            bc4::RowEncoder::default().encode::<1>([0, 4, 8, 12].map(|at| &values[at..at + 4]), search, &mut block);
            bcdec_rs::bc4(&block[0], &mut read, 4, false);
            *total += read.iter().zip(values).map(|(a, b)| u64::from(a.abs_diff(b)).pow(2)).sum::<u64>();
        }
        assert!(read.iter().zip(values).all(|(a, b)| a.abs_diff(b) <= (high - low) / 14 + 1), "{values:?} {read:?}");
    }
    assert!(totals[1] * 10 < totals[0] * 9, "{totals:?}");
}

#[test]
fn mips_average_light_for_colour_and_numbers_for_data() {
    for size in [[64, 64], [61, 36], [36, 61], [1, 50], [4098, 18]] {
        let checker = || painted(size, |x, y| if (x + y) % 2 == 0 { [255; 4] } else { [0, 0, 0, 255] });
        for (role, grey) in [(OPAQUE, 188), (Role::Data(Channels::RED), 128)] {
            let levels = sampled(&cooked(checker(), role, TextureQuality::Raw));
            assert!(levels.last().unwrap()[0][0].abs_diff(grey) <= 1, "{size:?} {role:?}: {:?}", levels.last());
        }
    }
}

#[test]
fn odd_sizes_and_shrinking_shift_nothing() {
    let ramp = |x: u32, _| [((x as f32 + 0.5) / 61.0 * 244.0) as u8; 4];
    for limit in [61, 20] {
        let usage = Usage { role: Role::Data(Channels::RED), pixelated: false };
        let image = cook_decoded(painted([61, 35], ramp), usage, TextureQuality::Raw, fit([61, 35], limit));
        assert_eq!([image.layout.width, image.layout.height], if limit == 20 { [20, 11] } else { [61, 35] });
        for (level, texels) in image.layout.levels().zip(sampled(&image)) {
            for x in 0..level.width {
                let wanted = (x as f32 + 0.5) / level.width as f32 * 244.0;
                assert!(
                    (f32::from(texels[x as usize][0]) - wanted).abs() < 1.0 + 0.05 * 244.0 / level.width as f32,
                    "texel {x} of {}",
                    level.width
                );
            }
        }
    }
}

#[test]
fn solid_colours_are_exact_in_every_level() {
    for value in 0..=255 {
        let color = [value, 255 - value, value / 3, 255];
        let levels = sampled(&cooked(painted([6, 6], |_, _| color), Role::Color(Alpha::Plain), TextureQuality::Best));
        assert!(levels.concat().iter().all(|texel| *texel == color), "{color:?}");
    }
}

#[test]
fn normals_have_unit_length_before_z_is_dropped() {
    // (0.3, 0, 0.4) is (0.6, 0, 0.8), and its mean with (0, 0, 1) is (0.316, 0, 0.949).
    let image = painted([2, 2], |x, _| if x == 0 { [166, 128, 179, 255] } else { [128, 128, 255, 255] });
    let levels = sampled(&cooked(image, Role::Normal, TextureQuality::Fast));
    assert_eq!([levels[0][0][0], levels[0][1][0], levels[0][1][1], levels[1][0][0]], [204, 128, 128, 168]);
}

#[test]
fn an_alpha_test_covers_as_much_in_the_distance() {
    let mut random = fastrand::Rng::with_seed(3);
    let noise: Vec<u8> = (0..128 * 128).map(|_| random.u8(..)).collect();
    let leaves = || painted([128; 2], |x, y| [40, 160, 20, noise[(y * 128 + x) as usize]]);
    let share = |texels: &[[u8; 4]]| texels.iter().filter(|texel| texel[3] >= 192).count() as f32 / texels.len() as f32;
    let kept = sampled(&cooked(leaves(), Role::Color(Alpha::Tested(192)), TextureQuality::Fast));
    assert!(kept[..5].iter().all(|level| (share(level) - 0.25).abs() < 0.06));
    assert!(share(&sampled(&cooked(leaves(), Role::Color(Alpha::Plain), TextureQuality::Fast))[3]) < 0.01);
}

#[test]
fn colour_under_plain_alpha_is_kept_and_opaque_alpha_stays_opaque() {
    for quality in QUALITIES {
        let hidden = painted([128; 2], |x, _| [200, 100, 50, if x < 64 { 0 } else { 255 }]);
        for texel in sampled(&cooked(hidden, Role::Color(Alpha::Plain), quality)).concat() {
            assert!(texel.iter().zip([200, 100, 50]).all(|(a, b)| a.abs_diff(b) <= 2), "{texel:?}");
        }
        let solid = painted([128; 2], |x, y| [waves(x * 9, y)[0], waves(x, y * 7)[1], waves(x, y)[2], 255]);
        assert!(
            sampled(&cooked(solid, Role::Color(Alpha::Plain), quality)).concat().iter().all(|texel| texel[3] == 255)
        );
    }
}

#[test]
fn palettes_and_pixel_art_are_exact() {
    let mut random = fastrand::Rng::with_seed(4);
    let palette: Vec<[u8; 4]> = (0..200).map(|_| [random.u8(..), random.u8(..), random.u8(..), 255]).collect();
    for (side, colors, pixelated) in [(16, 200, false), (128, 32, false), (512, 200, true)] {
        let source = painted([side; 2], |_, _| palette[random.usize(..colors)]);
        let wanted = source.bytes.clone();
        let image = cook_decoded(source, Usage { role: OPAQUE, pixelated }, TextureQuality::Fast, [side; 2]);
        assert_eq!(sampled(&image)[0].as_flattened(), wanted);
    }
}

#[test]
fn roles_share_an_image_where_they_can() {
    let roles_of = |uses: &[(TextureSlot, AlphaMode)]| {
        let mut content = SceneContent::default();
        let texture = content.assets.add_texture(Texture::new(ImageId(0)));
        for &(slot, alpha_mode) in uses {
            let mut material = Material::new("");
            material.set_texture(slot, Some(TextureUse::new(texture))).alpha_mode = alpha_mode;
            content.assets.add_material(material);
        }
        let images = split_by_role(&mut content, &[0]);
        assert_eq!(content.assets.textures.len(), images.len());
        let used = content.assets.materials.iter().flat_map(Material::textures);
        used.map(|(_, used)| images[content.assets.textures[used.texture.index()].image.index()].1.role)
            .collect::<Vec<_>>()
    };
    use {AlphaMode::*, TextureSlot::*};
    assert_eq!(roles_of(&[(Occlusion, Opaque), (MetallicRoughness, Opaque)]), [Role::Data(RGB); 2]);
    assert_eq!(roles_of(&[(Normal, Opaque), (BaseColor, Opaque)]), [Role::Normal, OPAQUE]);
    assert_eq!(roles_of(&[(SheenColor, Opaque), (SheenRoughness, Opaque)]), [Role::Color(Alpha::Plain); 2]);
    assert_eq!(roles_of(&[(Emissive, Opaque), (BaseColor, Mask)]), [OPAQUE, Role::Color(Alpha::Tested(128))]);
    assert_eq!(roles_of(&[(BaseColor, Opaque), (BaseColor, Blend)]), [OPAQUE, Role::Color(Alpha::Blended)]);
    assert_eq!(
        roles_of(&[(BaseColor, Blend), (BaseColor, Mask)]),
        [Alpha::Blended, Alpha::Tested(128)].map(Role::Color)
    );
}

#[test]
fn a_glow_shares_the_base_colour_that_it_lies_on() {
    let image_count = |glow_uv_set: u8| {
        let mut content = SceneContent::default();
        let base = TextureUse::new(content.assets.add_texture(Texture::new(ImageId(0))));
        let (mut material, mut glow) = (Material::new(""), base);
        (material.alpha_mode, glow.uv_set) = (AlphaMode::Blend, glow_uv_set);
        material.set_texture(TextureSlot::BaseColor, Some(base)).set_texture(TextureSlot::Emissive, Some(glow));
        content.assets.add_material(material);
        split_by_role(&mut content, &[0]).len()
    };
    assert_eq!([image_count(0), image_count(1)], [1, 2]);
}

#[test]
fn the_colour_under_no_opacity_is_in_no_level() {
    for (size, limit) in [([128, 128], 128), ([301, 333], 333), ([301, 333], 50), ([1, 70], 70), ([2000, 70], 2000)] {
        for alpha in [Alpha::Blended, Alpha::Tested(128)] {
            let is_hair = |x: u32, y: u32| x.is_multiple_of(9) && (31..40).contains(&y);
            let hair = painted(size, |x, y| if is_hair(x, y) { [30, 20, 10, 255] } else { [255, 255, 255, 0] });
            let usage = Usage { role: Role::Color(alpha), pixelated: false };
            let levels = sampled(&cook_decoded(hair, usage, TextureQuality::Raw, fit(size, limit)));
            assert!(levels.concat().iter().all(|texel| texel[..3] == [30, 20, 10]), "{size:?} {alpha:?}");
            if limit >= size[0].max(size[1]) {
                assert!(
                    (0..).zip(&levels[0]).all(|(at, texel)| (texel[3] == 255) == is_hair(at % size[0], at / size[0]))
                );
            }
        }
    }
}

#[test]
fn a_clear_texel_takes_its_neighbours_colour_even_across_strips() {
    // A strip of this image has 32 rows.
    let stripes = painted([1024, 64], |_, y| match y {
        0..29 => [0, 0, 200, 255],
        32 => [200, 0, 0, 255],
        34 => [0, 200, 0, 85],
        _ => [255, 255, 255, 0],
    });
    let top = &sampled(&cooked(stripes, Role::Color(Alpha::Blended), TextureQuality::Raw))[0];
    let wanted = [[0, 0, 200, 0], [200, 0, 0, 0], [150, 50, 0, 0], [0, 200, 0, 0]];
    assert_eq!([29, 31, 33, 35].map(|y| top[y * 1024 + 500]), wanted);

    let grey = Decoded { size: [2, 1], channels: 2, bytes: vec![255, 0, 40, 9] };
    assert_eq!(
        sampled(&cooked(grey, Role::Color(Alpha::Blended), TextureQuality::Raw))[0],
        [[40, 40, 40, 0], [40, 40, 40, 9]]
    );
}

#[test]
fn mips_weight_colour_by_opacity() {
    // A fifth of the weight is white, and 0.2 of the light is 124 in sRGB. Without weights it is half, which is 188.
    for size in [[2, 2], [2, 3]] {
        let smallest = |alpha| {
            let image = painted(size, |x, _| if x == 0 { [255, 255, 255, 50] } else { [0, 0, 0, 200] });
            sampled(&cooked(image, Role::Color(alpha), TextureQuality::Raw))[1][0]
        };
        assert_eq!([Alpha::Blended, Alpha::Plain].map(smallest), [[124, 124, 124, 125], [188, 188, 188, 125]]);
    }
}

#[test]
fn an_opaque_image_is_the_same_in_any_alpha_mode() {
    let solid =
        |alpha| cooked(painted([128; 2], |x, y| [x as u8, y as u8, 0, 255]), Role::Color(alpha), TextureQuality::Fast);
    assert!(
        [Alpha::Plain, Alpha::Blended, Alpha::Tested(9)].into_iter().all(|alpha| solid(alpha) == solid(Alpha::Unread))
    );
}
