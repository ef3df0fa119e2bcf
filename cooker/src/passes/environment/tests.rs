use std::f32::consts::{PI, TAU};

use firepack::ImageId;

use super::cube::point_on_face;
use super::*;

fn direction_of(index: usize, width: usize) -> Vec3 {
    let around = (((index % width) as f32 + 0.5) / width as f32 - 0.5) * TAU;
    let down = ((index / width) as f32 + 0.5) / (width / 2) as f32 * PI;
    Vec3::new(around.cos() * down.sin(), down.cos(), around.sin() * down.sin())
}

fn panorama(width: usize, radiance: impl Fn(Vec3) -> Vec3) -> Panorama {
    let texels = (0..width * width / 2).map(|index| radiance(direction_of(index, width))).collect();
    Panorama { width, height: width / 2, texels }
}

/// The direction and the radiance of each texel of one level.
fn texels(content: &SceneContent<'_>, id: ImageId, level: usize) -> Vec<(Vec3, Vec3)> {
    let image = &content.assets.images[id.index()];
    let level = image.layout.levels().nth(level).unwrap();
    let side = level.width as usize;
    let read = |(index, bytes): (usize, &[u8; 4])| {
        let word = u32::from_le_bytes(*bytes);
        let mantissas = Vec3::from([0, 9, 18].map(|shift| (word >> shift & 511) as f32));
        let point =
            point_on_face(index / (side * side), (index % side) as f32 + 0.5, (index / side % side) as f32 + 0.5, side);
        (point.normalize(), mantissas * 2_f32.powi((word >> 27) as i32 - 24) * content.assets.environments[0].intensity)
    };
    image.texels[level.bytes].as_chunks().0.iter().enumerate().map(read).collect()
}

#[test]
fn an_even_sky_stays_even_in_every_cube() {
    let color = Vec3::new(0.5, 2.0, 1.25);
    let content = prefilter(panorama(16, |_| color), 32);
    assert_eq!(content.assets.images.iter().map(|image| image.layout.mip_count).collect::<Vec<_>>(), [1, 5]);
    for (index, image) in content.assets.images.iter().enumerate() {
        for level in 0..image.layout.mip_count as usize {
            assert!(
                texels(&content, ImageId::new(index), level).iter().all(|(_, found)| found.abs_diff_eq(color, 0.005))
            );
        }
    }
}

#[test]
fn faces_are_vulkans_and_irradiance_is_the_cosine_mean() {
    // The top left corner of each face, from the specification's table of cube map face selection.
    let corners = [[1, 1, 1], [-1, 1, -1], [-1, 1, -1], [-1, -1, 1], [-1, 1, 1], [1, 1, -1]];
    for (face, corner) in corners.into_iter().enumerate() {
        assert_eq!(point_on_face(face, 0.0, 0.0, 2).as_ivec3().to_array(), corner);
    }
    let content = prefilter(panorama(256, |direction| direction + 1.0), 16);
    let sky = &content.assets.environments[0];
    assert!(texels(&content, sky.specular, 0).iter().all(|(axis, found)| found.abs_diff_eq(axis + 1.0, 0.01)));
    assert!(
        texels(&content, sky.diffuse, 0).iter().all(|(axis, found)| found.abs_diff_eq(axis * 2.0 / 3.0 + 1.0, 0.01))
    );
}

#[test]
fn a_sun_beyond_the_format_is_spread_without_speckles() {
    let (width, sun) = (1024, Vec3::new(0.6, 0.64, -0.48));
    let source = panorama(width, |direction| Vec3::splat(if direction.distance(sun) < 0.01 { 200_000.0 } else { 0.5 }));
    let lit =
        (0..source.texels.len()).filter(|&index| source.texels[index].x > 1.0).map(|index| direction_of(index, width));
    let solid_angle = |direction: Vec3| (TAU / width as f32).powi(2) * (1.0 - direction.y * direction.y).sqrt();
    let beams: Vec<(Vec3, f32)> = lit.map(|direction| (direction, 200_000.0 * solid_angle(direction))).collect();
    let content = prefilter(source, 4096);
    let sky = &content.assets.environments[0];
    assert_eq!((sky.intensity, sky.sky), (4.0, None));

    let check = |id, level, weight: &dyn Fn(f32) -> f32| {
        let steps = 20_000;
        // The roughest level reaches past the horizon.
        let spill = if level == 4 { 0.1 } else { 0.0 };
        let step_size = (1.0 + spill) / steps as f32;
        let total: f32 = (0..steps).map(|step| weight((step as f32 + 0.5) * step_size) * TAU * step_size).sum();
        let found = texels(&content, id, level);
        let wanted = |axis: Vec3| {
            0.5 + beams.iter().map(|(to, energy)| weight((to.dot(axis) + spill).max(0.0)) * energy).sum::<f32>() / total
        };
        for (axis, found) in found.into_iter().step_by(7) {
            assert!(
                (found.x / wanted(axis) - 1.0).abs() < 0.08,
                "level {level} at {axis}: {found} for {}",
                wanted(axis)
            );
        }
    };
    check(sky.diffuse, 0, &|cosine| cosine);
    for level in 1..5 {
        let alpha = (level as f32 / 4.0).powi(2);
        check(sky.specular, level, &|cosine| cosine / ((1.0 + cosine) / 2.0 * (alpha * alpha - 1.0) + 1.0).powi(2));
    }
}

#[test]
fn a_detailed_panorama_keeps_a_sharper_sky() {
    let content = prefilter(Panorama { width: 2048, height: 2, texels: vec![Vec3::ONE; 4096] }, 4096);
    let side = |id: ImageId| content.assets.images[id.index()].layout.width;
    let sky = &content.assets.environments[0];
    assert_eq!((side(sky.specular), sky.sky.map(side)), (256, Some(512)));
}

#[test]
fn radiance_files_are_read_or_refused() {
    let file = |size: &str| {
        [format!("#?RGBE\nFORMAT=32-bit_rle_rgbe\n\n{size}\n").as_bytes(), &[128, 64, 32, 130, 128, 64, 32, 130]]
            .concat()
    };
    let content = cook(&file("-Y 1 +X 2"), 1).unwrap();
    assert_eq!(texels(&content, content.assets.environments[0].specular, 0)[0].1, Vec3::new(2.0, 1.0, 0.5));
    assert!(cook(&file("-Y 2 +X 2"), 1).unwrap_err().message.contains("truncated"));
    assert!(measure(&file("-Y 60000 +X 60000")).unwrap_err().message.contains("60000"));
}

#[test]
fn an_openexr_sky_cooks_like_a_radiance_one_within_the_same_limits() {
    use exr::prelude::{Image, IntegerBounds, SpecificChannels, Vec2, WritableImage};
    let openexr = |display: (usize, usize)| {
        let texel = |Vec2(x, _)| if x == 0 { (2.0_f32, 1.0_f32, 0.5_f32) } else { (0.0, 0.0, 8.0) };
        let (mut image, mut bytes) = (Image::from_channels((2, 1), SpecificChannels::rgb(texel)), Vec::new());
        image.attributes.display_window = IntegerBounds::from_dimensions(display);
        image.write().to_buffered(std::io::Cursor::new(&mut bytes)).unwrap();
        bytes
    };
    let radiance = [&b"#?RGBE\n\n-Y 1 +X 2\n"[..], &[128, 64, 32, 130, 0, 0, 128, 132]].concat();
    assert_eq!(cook(&openexr((2, 1)), 4).unwrap().assets.images, cook(&radiance, 4).unwrap().assets.images);
    assert!(measure(&openexr((16384, 8193))).unwrap_err().message.contains("16384 x 8193"));
}

fn sun_of(radiance: impl Fn(Vec3) -> f32) -> Option<(sun::Disc, Cube)> {
    sun::split(panorama(1024, |direction| Vec3::new(1.0, 0.8, 0.5) * radiance(direction)).to_cube(256))
}

#[test]
fn a_disc_of_any_size_leaves_the_sky_as_a_light_of_its_own_strength() {
    // The last lies where three faces of the cube meet.
    let discs = [([0.6, 0.64, -0.48], 0.02, 5000.0), ([0.0, 1.0, 0.0], 0.3, 12.0), ([1.0; 3], 0.05, 400.0)];
    for (towards, radius, radiance) in discs {
        let towards = Vec3::from(towards).normalize();
        let (disc, rest) =
            sun_of(|way| 0.5 + if way.angle_between(towards) < radius { radiance } else { 0.0 }).unwrap();
        let wanted = Vec3::new(1.0, 0.8, 0.5) * radiance * PI * radius.sin().powi(2);
        assert!(disc.direction.distance(towards) < 0.003, "{} for {towards}", disc.direction);
        assert!((disc.radius / radius - 1.0).abs() < 0.06, "{} for {radius}", disc.radius);
        assert!((disc.irradiance / wanted).abs_diff_eq(Vec3::ONE, 0.05), "{} for {wanted}", disc.irradiance);
        assert!(rest.texels.iter().all(|texel| texel.abs_diff_eq(Vec3::new(0.5, 0.4, 0.25), 1e-3)));
    }
}

#[test]
fn only_the_strongest_light_is_taken_and_a_dull_sky_has_none() {
    let lamp = |way: Vec3, towards: Vec3, radiance| if way.distance(towards) < 0.04 { radiance } else { 0.0 };
    let beside = Vec3::new(0.9, 0.0, 0.44).normalize();
    let (disc, rest) = sun_of(|way| 0.5 + lamp(way, Vec3::X, 900.0) + lamp(way, beside, 500.0)).unwrap();
    assert!(disc.direction.distance(Vec3::X) < 0.003 && disc.radius < 0.045, "{} {}", disc.direction, disc.radius);
    assert!(rest.texels.iter().any(|texel| texel.x > 499.0) && rest.texels.iter().all(|texel| texel.x < 501.0));

    assert!(sun_of(|way| 1.0 + 2.0 * way.y.max(0.0)).is_none());
    assert!(sun_of(|way| 0.5 + lamp(way, Vec3::X, 20.0)).is_none());
    assert!(sun_of(|_| 0.0).is_none());
}

#[test]
fn the_sun_and_the_sky_without_it_light_a_surface_as_the_whole_sky_does() {
    let towards = Vec3::new(0.6, 0.64, -0.48);
    let radiance = |way: Vec3| Vec3::splat(if way.distance(towards) < 0.015 { 3e6 } else { 200.0 + 100.0 * way.y });
    let mut content = prefilter(panorama(1024, radiance), 16);
    let Environment { diffuse, intensity, sun, .. } = content.assets.environments[0].clone();
    let sun = sun.unwrap();
    let sunless = content.assets.add_image(sun.diffuse);
    assert!(intensity > 1.0);
    for ((normal, whole), (_, rest)) in texels(&content, diffuse, 0).into_iter().zip(texels(&content, sunless, 0)) {
        let direct = sun.irradiance[0] * intensity * normal.dot(sun.direction.into()).max(0.0) / PI;
        assert!(((rest.x + direct) / whole.x - 1.0).abs() < 0.02, "{rest} + {direct} is not {whole}");
    }
}
