//! What only a picture can show.

use bevy::camera::{Exposure, RenderTarget};
use bevy::core_pipeline::tonemapping::{DebandDither, Tonemapping};
use bevy::prelude::*;
use bevy::render::render_resource::TextureFormat;
use bevy_firepack::PackEnvironment;
use firepack::{Environment, ImageFormat, ImageLayout, ImageShape, SceneContent, Shading, TextureSlot};

use crate::game::Game;
use crate::headless;
use crate::samples::{golden, solid, textured};

const SIDE: u32 = 9;

/// A game with a camera that shows light as it is.
struct Viewer {
    game: Game,
    camera: Entity,
    target: Handle<Image>,
}

impl Viewer {
    fn new() -> Self {
        let mut game = Game::with_renderer();
        let world = game.app.world_mut();
        let target = world.add_asset(Image::new_target_texture(SIDE, SIDE, TextureFormat::Rgba8UnormSrgb, None));
        let plain = (Tonemapping::None, DebandDither::Disabled, Exposure { ev100: -1.2_f32.log2() });
        let camera = world.spawn((Camera3d::default(), RenderTarget::Image(target.clone().into()), plain)).id();
        Self { game, camera, target }
    }

    /// The middle pixel in linear light, looking at the origin from `eye`.
    fn colour_from(&mut self, eye: Vec3) -> Vec3 {
        let placement = Transform::from_translation(eye).looking_at(Vec3::ZERO, Vec3::Y);
        self.game.app.world_mut().entity_mut(self.camera).insert(placement);
        (0..3).for_each(|_| self.game.app.update());
        let picture = headless::settled_picture(&mut self.game.app, &self.target).unwrap();
        LinearRgba::from(Srgba::from_u8_array(picture[(SIDE / 2, SIDE / 2)].0)).to_vec3()
    }
}

#[test]
fn hot_reload_replaces_every_level_of_a_texture() {
    let painted = |texel: [u8; 4]| {
        let mut content = textured(solid(256, ImageFormat::Rgba8, &texel), TextureSlot::BaseColor);
        content.assets.materials[0].shading = Shading::Unlit;
        content
    };
    let mut viewer = Viewer::new();
    viewer.game.show("sign.pack", &painted([255, 0, 0, 255]));
    assert_eq!(viewer.colour_from(Vec3::Z * 3.0), Vec3::X);

    let mut green = painted([0, 255, 0, 255]);
    green.scene.name = "green".into();
    viewer.game.write("sign.pack", &green);
    viewer.game.run_until(|game| !game.all_named("green").is_empty());
    assert_eq!(viewer.colour_from(Vec3::Z * 3.0), Vec3::Y);
}

/// A cube whose colour in each direction is that direction, moved into 0 to 1.
fn compass() -> firepack::Image<'static> {
    let mut layout = ImageLayout::new(16, 16, ImageFormat::Rgb9e5);
    layout.shape = ImageShape::Cube;
    let texel = |at: usize| {
        let [u, v] = [at % 16, at / 16 % 16].map(|place| (place as f32 + 0.5) / 8.0 - 1.0);
        let faces = [[1.0, -v, -u], [-1.0, -v, u], [u, 1.0, v], [u, -1.0, -v], [u, -v, 1.0], [-u, -v, -1.0]];
        let [red, green, blue] = ((Vec3::from(faces[at / 256]).normalize() + 1.0) * 128.0).as_uvec3().to_array();
        (red | green << 9 | blue << 18 | 16 << 27).to_le_bytes()
    };
    firepack::Image::new("compass", layout, (0..6 * 256).flat_map(texel).collect::<Vec<_>>())
}

#[test]
fn a_sky_lies_the_way_that_it_does_in_the_pack() {
    let (mut content, mut viewer) = (SceneContent::default(), Viewer::new());
    let cube = content.assets.add_image(compass());
    content.assets.add_environment(Environment::new("", cube, cube));
    content.look.sky_rotation = Some(0.3);
    viewer.game.write("sky.pack", &content);
    let sky: Handle<PackEnvironment> = viewer.game.load("sky.pack#Environment0");
    let components = (viewer.game.asset(&sky).skybox(), viewer.game.asset(&sky).light());
    viewer.game.app.world_mut().entity_mut(viewer.camera).insert(components);

    for axis in Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
        let direction = (axis * 3.0 + Vec3::new(0.5, 0.7, 0.9)).normalize();
        let found = viewer.colour_from(Quat::from_rotation_y(0.3) * -direction) * 2.0 - 1.0;
        assert!(found.abs_diff_eq(direction, 0.03), "{found} for {direction}");
    }
}

#[test]
fn wgpu_takes_all_that_is_in_the_golden_packs() {
    let mut viewer = Viewer::new();
    let eye = Vec3::new(0.5, 3.0, 6.0);
    let background = viewer.colour_from(eye);
    for name in ["everything.pack", "level.pack", "shipping/bundle.pack"] {
        let file = firepack::PackFile::read(golden(name)).unwrap();
        viewer.game.show_with(name, &file.open().unwrap().verify().unwrap(), |settings| settings.load_cameras = false);
    }
    assert_ne!(viewer.colour_from(eye), background);
}
