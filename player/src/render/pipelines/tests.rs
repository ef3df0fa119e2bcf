use firepack::*;

use crate::gpu::lock;
use crate::{Camera, DeviceOptions, Player, Rasterizer, View};

/// A triangle and a spot light, far down the x axis.
fn stall(alpha_mode: AlphaMode) -> Validated<'static> {
    let (mut content, mut material) = (SceneContent::default(), Material::new(""));
    material.alpha_mode = alpha_mode;
    let mesh = Mesh::new("", vec![[0.0, 0.0, -1.0], [1.0, 0.0, -1.0], [0.0, 1.0, -1.0]], vec![0, 1, 2]);
    let object = RenderObject::new(content.assets.add_mesh(mesh), content.assets.add_material(material));
    let shown = [content.assets.add_render_object(object)];
    let mut light = Light::new("", LightKind::Spot { inner_angle: 0.0, outer_angle: 0.7 }, 1.0);
    light.range = Some(3.0);
    let mut node = Node::named("").showing(&shown).at(Transform::from_translation([100.0, 0.0, 0.0]));
    node.light = Some(content.assets.add_light(light));
    content.scene.add_node(&node);
    content.validate().unwrap()
}

#[test]
fn no_frame_after_the_first_builds_a_pipeline() {
    for rasterizer in [Rasterizer::Hardware, Rasterizer::Compute] {
        let mut player = Player::new(&DeviceOptions::default()).unwrap();
        let store = player.loader().pipelines;
        let built = || lock(&store.built).len();
        let add = |player: &mut Player, alpha_mode| {
            let pack = player.prepare(&stall(alpha_mode)).unwrap();
            player.world_mut().spawn(pack, Transform::IDENTITY.to_affine()).unwrap();
        };
        let parts_seen_from = |player: &mut Player, x: f32| {
            let mut view = View::new(Camera::look_at([x, 0.0, 3.0], [x, 0.0, 0.0], 0.8));
            view.rasterizer = rasterizer;
            player.picture(&view, [16; 2]).unwrap();
            player.stats().parts_drawn
        };
        add(&mut player, AlphaMode::Opaque);
        assert_eq!(parts_seen_from(&mut player, 0.0), 0);
        let at_first = built();
        assert_eq!((parts_seen_from(&mut player, 100.0), built()), (1, at_first));

        add(&mut player, AlphaMode::Blend);
        let once_loaded = built();
        assert!(once_loaded > at_first);
        assert_eq!((parts_seen_from(&mut player, 100.0), built()), (2, once_loaded));
    }
}
