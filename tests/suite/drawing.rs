//! Geometry, textures, culling and instances, through the library.

use end_to_end::everything::everything;
use end_to_end::shapes::*;
use end_to_end::tamper;
use firepack::*;
use fireplay::{Clips, Error, ViewMode};

use crate::studio::{SIDE, Shot, Studio, assert_near};

const RED: [u8; 4] = [255, 0, 0, 255];
const GREEN: [u8; 4] = [0, 255, 0, 255];
const BLUE: [u8; 4] = [0, 0, 255, 255];

fn alone(mesh: Mesh<'static>, material: Material, transform: Transform) -> SceneContent<'static> {
    let mut content = SceneContent::default();
    add_shown(&mut content, mesh, material, transform);
    content
}

fn normal_at(shot: &Shot, x: f32) -> [f32; 3] {
    shot.at(x, 0.0).map(|level| f32::from(level) / 127.5 - 1.0)
}

#[test]
fn faces_follow_mirrors_and_sidedness() {
    let mut studio = Studio::new(ViewMode::Normal);
    let (front, nothing) = ([0.0, 0.0, 1.0], [-1.0; 3]);
    for (scale, double_sided, wanted) in [
        ([1.0, 1.0, 1.0], false, front),
        ([-1.0, 1.0, 1.0], false, front),
        ([-1.0, 1.0, -1.0], false, nothing),
        ([1.0, 1.0, -1.0], false, nothing),
        ([-1.0, 1.0, -1.0], true, front),
        ([1.0, 1.0, -1.0], true, front),
    ] {
        // Blended parts are placed on the CPU, and the others on the GPU.
        for alpha_mode in [AlphaMode::Opaque, AlphaMode::Blend] {
            let mut material = chalk();
            (material.double_sided, material.alpha_mode) = (double_sided, alpha_mode);
            assert_near(normal_at(&studio.shoot_once(alone(square(), material, placed([0.0; 3], scale))), 0.0), wanted);
        }
    }
    let instance = studio.add(alone(square(), chalk(), Transform::IDENTITY));
    studio
        .player()
        .world_mut()
        .instance_mut(instance)
        .unwrap()
        .set_transform(placed([0.0; 3], [1.0, -1.0, 1.0]).to_affine())
        .unwrap();
    assert_near(normal_at(&studio.shoot(), 0.0), front);
}

#[test]
fn a_normal_map_is_mirrored_with_its_node() {
    let mut studio = Studio::new(ViewMode::Normal);
    for (scale, wanted) in [
        ([1.0, 1.0, 1.0], [0.48, 0.6, 0.64]),
        ([-1.0, 1.0, 1.0], [-0.48, 0.6, 0.64]),
        ([1.0, -1.0, 1.0], [0.48, -0.6, 0.64]),
    ] {
        // Without tangents or normals the shader finds them itself.
        for attributes_kept in 0..3 {
            let (mut content, mut mesh, mut material) = (SceneContent::default(), square(), chalk());
            material.set_texture(TextureSlot::Normal, add_row_texture(&mut content, &[[189, 204, 0, 0]]));
            mesh.tangents.to_mut().truncate(if attributes_kept < 2 { 0 } else { 4 });
            mesh.normals.to_mut().truncate(if attributes_kept < 1 { 0 } else { 4 });
            add_shown(&mut content, mesh, material, placed([0.0; 3], scale));
            assert_near(normal_at(&studio.shoot_once(content), 0.0), wanted);
        }
    }
}

fn textured(image: Image<'static>, sampler: Sampler, transform: UvTransform) -> SceneContent<'static> {
    let (mut content, mut material) = (SceneContent::default(), chalk());
    let mut texture = Texture::new(content.assets.add_image(image));
    texture.sampler = sampler;
    let mut used = TextureUse::new(content.assets.add_texture(texture));
    used.transform = transform;
    material.set_texture(TextureSlot::BaseColor, Some(used));
    add_shown(&mut content, square(), material, Transform::IDENTITY);
    content
}

#[test]
fn each_wrap_mode_and_magnifying_filter_is_obeyed() {
    let mut studio = Studio::new(ViewMode::BaseColor);
    let image = Image::new("", ImageLayout::new(2, 1, ImageFormat::Rgba8), [RED, GREEN].concat());
    let mut reds = |magnify, wrap, across: f32, places: [f32; 2]| {
        let mut sampler = Sampler::default();
        (sampler.magnify, sampler.wrap, sampler.mip) = (magnify, [wrap, Wrap::Clamp], None);
        let shot = studio.shoot_once(textured(
            image.clone(),
            sampler,
            UvTransform { scale: [across, 1.0], ..UvTransform::default() },
        ));
        places.map(|x| shot.linear(x, 0.0)[0])
    };
    // The right half of the picture has u from 1 to 2.
    for (wrap, wanted) in [(Wrap::Repeat, [1.0, 0.0]), (Wrap::Mirror, [0.0, 1.0]), (Wrap::Clamp, [0.0, 0.0])] {
        assert_near(reds(Filter::Nearest, wrap, 2.0, [0.25, 0.75]), wanted);
    }
    let places = [-15.0 / 64.0, 17.0 / 64.0];
    assert_near(reds(Filter::Nearest, Wrap::Clamp, 1.0, places), [1.0, 0.0]);
    assert_near(reds(Filter::Linear, Wrap::Clamp, 1.0, places), places.map(|x| 0.5 - x));
}

#[test]
fn each_minifying_filter_is_obeyed() {
    let mut studio = Studio::new(ViewMode::BaseColor);
    // The largest level has red and black columns, the next is green, and the last blue.
    let mut layout = ImageLayout::new(4, 4, ImageFormat::Rgba8);
    layout.mip_count = 3;
    let image = Image::new("", layout, [[RED, [0; 4]].repeat(8), vec![GREEN; 4], vec![BLUE]].concat().concat());
    let mut color = |minify, mip, texels_a_pixel: f32| {
        let mut sampler = Sampler::default();
        (sampler.magnify, sampler.minify, sampler.mip) = (Filter::Nearest, minify, mip);
        // The first column of pixels looks three quarters of the way into the first texel.
        let offset = [(0.75 - texels_a_pixel / 2.0) / 4.0, 0.0];
        let transform = UvTransform { offset, rotation: 0.0, scale: [texels_a_pixel * SIDE as f32 / 4.0; 2] };
        studio.shoot_once(textured(image.clone(), sampler, transform)).linear(-1.0, 0.0)
    };
    assert_near(color(Filter::Nearest, None, 4.0), [1.0, 0.0, 0.0]);
    assert_near(color(Filter::Linear, None, 4.0), [0.75, 0.0, 0.0]);
    assert_near(color(Filter::Linear, Some(Filter::Nearest), 2.3), [0.0, 1.0, 0.0]);
    assert_near(color(Filter::Linear, Some(Filter::Nearest), 3.5), [0.0, 0.0, 1.0]);
    // Vulkan lets a driver approximate the level.
    let [red, green, blue] = color(Filter::Linear, Some(Filter::Linear), 8_f32.sqrt());
    assert!(red == 0.0 && (0.35..0.65).contains(&green) && (green + blue - 1.0).abs() < 0.02, "{red} {green} {blue}");
}

#[test]
fn each_inspection_view_shows_its_own_value() {
    let (mut content, mut material) = (SceneContent::default(), colored([0.2, 0.4, 0.6, 0.0]));
    let texture = add_row_texture(&mut content, &[[51, 102, 204, 255]]);
    material.set_texture(TextureSlot::MetallicRoughness, texture).set_texture(TextureSlot::Occlusion, texture);
    material.set(Parameter::Metallic, &[0.75]).set(Parameter::Emissive, &[0.1, 0.0, 0.3]);
    add_shown(&mut content, square(), material, Transform::IDENTITY);
    let mut studio = Studio::new(ViewMode::Lit);
    studio.add(content);
    let mut shoot = |mode| {
        studio.view.mode = mode;
        studio.shoot()
    };
    assert_near(shoot(ViewMode::BaseColor).linear(0.0, 0.0), [0.2, 0.4, 0.6]);
    assert_near(shoot(ViewMode::Emissive).linear(0.0, 0.0), [0.1, 0.0, 0.3]);
    let greys = [ViewMode::Metallic, ViewMode::Roughness, ViewMode::Occlusion].map(|mode| shoot(mode).at(0.0, 0.0));
    assert_eq!(greys, [[153; 3], [102; 3], [51; 3]]);
    assert_eq!(shoot(ViewMode::Uv).at(0.5, 0.5), [193, 66, 0]);
    let wires = shoot(ViewMode::Wireframe);
    assert!(wires.at(0.5, -0.5) == [0; 3] && wires.at(0.01, 0.01) != [0; 3]);
}

#[test]
fn a_level_of_detail_is_used_once_its_error_is_under_a_pixel() {
    let mut studio = Studio::new(ViewMode::Lod);
    // A pixel is 1/32 m wide, and the node halves the error.
    for (error, is_coarse) in [(0.066, false), (0.06, true)] {
        for alpha_mode in [AlphaMode::Opaque, AlphaMode::Blend] {
            let (mut mesh, mut material) = (square(), chalk());
            mesh.lods = vec![Lod::new(Indices::U16(vec![0, 1, 2].into()), error)];
            material.alpha_mode = alpha_mode;
            let shot = studio.shoot_once(alone(mesh, material, placed([0.0; 3], [0.5; 3])));
            assert_eq!(studio.player().stats().triangles_drawn, if is_coarse { 1 } else { 2 });
            assert_near(shot.linear(0.3, -0.3), if is_coarse { [0.1, 0.8, 0.1] } else { [1.0; 3] });
        }
    }
}

#[test]
fn culling_leaves_a_moving_crowd_as_it_was() {
    let mut studio = Studio::new(ViewMode::Normal);
    studio.view.camera = fireplay::Camera::look_at([1.0, 2.0, 9.0], [0.0; 3], 0.7);
    let pack = studio.player().prepare(&everything().validate().unwrap()).unwrap();
    let (world, mut random) = (studio.player().world_mut(), fastrand::Rng::with_seed(5));
    for _ in 0..150 {
        let transform =
            placed([(); 3].map(|()| random.f32() * 24.0 - 12.0), [(); 3].map(|()| random.f32() * 2.0 - 1.0));
        let instance = world.spawn(pack, transform.to_affine()).unwrap();
        world.instance_mut(instance).unwrap().play(Clips::Default).unwrap().seek(random.f64() * 2.0);
    }
    for _ in 0..6 {
        studio.player().world_mut().advance(0.37);
        let [(all, all_drawn), (culled, drawn)] = [false, true].map(|culling| {
            studio.view.culling = culling;
            (studio.shoot(), studio.player().stats().parts_drawn)
        });
        assert!(all == culled && all.0.pixels.iter().any(|pixel| *pixel != [0; 3]));
        assert!(all_drawn == 600 && (10..200).contains(&drawn), "{drawn}");
    }
}

#[test]
fn the_picture_follows_spawning_moving_hiding_and_despawning() {
    let mut studio = Studio::new(ViewMode::BaseColor);
    let content = alone(square(), chalk(), placed([0.0; 3], [0.1; 3])).validate().unwrap();
    // The same content twice is two packs that share nothing.
    let [pack, twin] = [(); 2].map(|()| studio.player().prepare(&content).unwrap());
    let place = |slot: usize| Transform::from_translation([slot as f32 * 0.4 - 0.8, 0.0, 0.0]).to_affine();
    let [first, second, third] = [0, 1, 2].map(|slot| studio.player().world_mut().spawn(pack, place(slot)).unwrap());
    let filled = |studio: &mut Studio| {
        let shot = studio.shoot();
        (0..5).filter(|&slot| shot.at(place(slot)[3][0], 0.0) == [255; 3]).collect::<Vec<_>>()
    };
    assert_eq!(filled(&mut studio), [0, 1, 2]);

    let world = studio.player().world_mut();
    world.despawn(first).unwrap();
    world.instance_mut(third).unwrap().set_transform(place(3)).unwrap();
    world.spawn(twin, place(4)).unwrap();
    assert_eq!(filled(&mut studio), [1, 3, 4]);

    let world = studio.player().world_mut();
    world.instance_mut(second).unwrap().set_visible(false);
    world.instance_mut(third).unwrap().set_node_visible(NodeId(0), false).unwrap();
    assert_eq!(filled(&mut studio), [4]);

    studio.player().world_mut().instance_mut(second).unwrap().set_visible(true);
    studio.player().unload(twin).unwrap();
    assert_eq!(filled(&mut studio), [1]);
    assert!(matches!(studio.player().unload(twin), Err(Error::StaleHandle)));
}

#[test]
fn each_copy_has_its_own_animated_material_and_a_pack_its_variant() {
    let mut content = alone(square(), chalk(), placed([0.0; 3], [0.4; 3]));
    let curve = content.animations.add_curve(Curve::new(
        Interpolation::Linear,
        4,
        vec![0.0, 1.0],
        vec![1.0, 0.0, 0.0, 1.0, 0.0, 1.0, 0.0, 1.0],
    ));
    content
        .animations
        .add_clip("", vec![Binding { curve, target: Target::Material(MaterialId(0), Parameter::BaseColor) }]);
    let blue = (content.assets.add_variant("blue".into()), content.assets.add_material(colored([0.0, 0.0, 1.0, 1.0])));
    content.assets.render_objects[0].variants.push(blue);

    let mut studio = Studio::new(ViewMode::BaseColor);
    let pack = studio.player().prepare(&content.validate().unwrap()).unwrap();
    for (x, time) in [(-0.5, 0.25), (0.5, 0.75)] {
        let world = studio.player().world_mut();
        let instance = world.spawn(pack, Transform::from_translation([x, 0.0, 0.0]).to_affine()).unwrap();
        world.instance_mut(instance).unwrap().play(Clips::Default).unwrap().seek(time);
    }
    let shot = studio.shoot();
    assert_near([shot.linear(-0.5, 0.0), shot.linear(0.5, 0.0)].concat(), [0.75, 0.25, 0.0, 0.25, 0.75, 0.0]);
    studio.player().world_mut().set_variant(pack, Some(blue.0)).unwrap();
    assert_eq!(studio.shoot().at(0.5, 0.0), [0, 0, 255]);
}

#[test]
fn a_pack_loads_on_another_thread_while_frames_are_drawn() {
    let mut studio = Studio::new(ViewMode::BaseColor);
    let loader = studio.player().loader();
    let loading = std::thread::spawn(move || {
        [(); 2].map(|()| loader.prepare(&alone(square(), chalk(), Transform::IDENTITY).validate().unwrap()))
    });
    while !loading.is_finished() {
        assert_eq!(studio.shoot().at(0.0, 0.0), [0; 3]);
    }
    let [ours, stray] = loading.join().unwrap().map(Result::unwrap);
    assert!(matches!(Studio::new(ViewMode::Lit).player().insert(stray), Err(Error::StaleHandle)));
    let pack = studio.player().insert(ours).unwrap();
    studio.player().world_mut().spawn(pack, Transform::IDENTITY.to_affine()).unwrap();
    assert_eq!(studio.shoot().at(0.0, 0.0), [255; 3]);
}

#[test]
fn whatever_passes_verification_is_drawn_without_harm() {
    let (pack, mut random, mut drawn) = (pack_bytes(&everything()), fastrand::Rng::with_seed(6), 0);
    let mut studio = Studio::new(ViewMode::Normal);
    while drawn < 150 {
        let file = PackFile::from_bytes(&tamper::corrupted(&pack, &mut random)).unwrap();
        let Ok(content) = Pack::open(file.bytes()).and_then(Pack::verify) else { continue };
        let instance = studio.add(content.into_inner());
        let world = studio.player().world_mut();
        world.instance_mut(instance).unwrap().play(Clips::Default).unwrap().seek(random.f64() * 3.0);
        let (bounds, pack) = (world.bounds(), world.instance(instance).unwrap().pack());
        studio.view.camera = fireplay::Camera::framing(&bounds, 1.0);
        studio.shoot();
        assert!(studio.player().stats().parts_drawn <= studio.player().stats().parts);
        studio.player().unload(pack).unwrap();
        drawn += 1;
    }
}

#[test]
fn what_the_device_cannot_take_is_an_error_that_leaves_the_player_usable() {
    let mut studio = Studio::new(ViewMode::BaseColor);
    studio.add(alone(square(), chalk(), Transform::IDENTITY));
    let view = studio.view;
    assert!(
        matches!(studio.player().picture(&view, [1 << 20, 1]), Err(Error::Limit(message)) if message.contains("allows"))
    );
    assert!(matches!(studio.player().picture(&view, [0, 1]), Err(Error::Argument(_))));
    assert!(matches!(studio.player().draw(&view, [8, 8]), Err(Error::Argument(_))));
    assert_eq!(studio.shoot().at(0.0, 0.0), [255; 3]);
}

#[test]
fn a_player_refuses_to_draw_another_players_world() {
    let mut studios = [(); 2].map(|()| Studio::new(ViewMode::Uv));
    let mut content = SceneContent::default();
    add_shown(&mut content, square(), chalk(), Transform::IDENTITY);
    let [first, second] = &mut studios;
    first.add(content);
    std::mem::swap(first.player().world_mut(), second.player().world_mut());
    let view = second.view;
    assert!(second.player().picture(&view, [8; 2]).unwrap_err().to_string().contains("another player's world"));
}
