//! Builds a scene in code, with no file, and draws it: a spiral of pyramids that one clip turns.
//!
//!     cargo run --release --example procedural -- spiral.png

use std::error::Error;

use fireplay::firepack::{
    Binding, Curve, Interpolation, Material, Mesh, Node, NodeProperty, Parameter, RenderObject, SceneContent, Target,
    Transform,
};
use fireplay::{Camera, Clips, DeviceOptions, Player, View};

fn spiral() -> SceneContent<'static> {
    let mut content = SceneContent::default();
    // With no normals, each face is shaded flat.
    let corners = vec![[0.0, 1.0, 0.0], [-0.4, 0.0, 0.4], [0.4, 0.0, 0.4], [0.4, 0.0, -0.4], [-0.4, 0.0, -0.4]];
    let mesh = content.assets.add_mesh(Mesh::new("pyramid", corners, vec![0, 1, 2, 0, 2, 3, 0, 3, 4, 0, 4, 1]));

    let hub = content.scene.add_node(&Node::named("hub"));
    for step in 0..200 {
        let (share, angle, radius) = (step as f32 / 200.0, step as f32 * 2.4, (step as f32).sqrt() * 0.6);
        let mut material = Material::new(format!("paint {step}"));
        material.set(Parameter::BaseColor, &[1.0 - share, 0.3, share]).set(Parameter::Metallic, &[0.0]);
        let material = content.assets.add_material(material);
        let shown = [content.assets.add_render_object(RenderObject::new(mesh, material))];
        let place = Transform::from_translation([radius * angle.cos(), -3.0 * share, radius * angle.sin()]);
        content.scene.add_node(&Node::named("pyramid").under(hub).at(place).showing(&shown));
    }

    let half_turns = vec![[0.0, 0.0, 0.0, 1.0], [0.0, 1.0, 0.0, 0.0], [0.0, 0.0, 0.0, -1.0]];
    let curve = content.animations.add_curve(Curve::rotation(Interpolation::Linear, vec![0.0, 4.0, 8.0], half_turns));
    content.animations.add_clip("turn", vec![Binding { curve, target: Target::Node(hub, NodeProperty::Rotation) }]);
    content
}

fn main() -> Result<(), Box<dyn Error>> {
    let output = std::env::args_os().nth(1).ok_or("usage: procedural OUT.png")?;
    let mut player = Player::new(&DeviceOptions::default())?;
    let pack = player.prepare(&spiral().validate()?)?;

    let world = player.world_mut();
    let instance = world.spawn(pack, Transform::IDENTITY.to_affine())?;
    world.instance_mut(instance)?.play(Clips::Default)?;
    world.advance(1.0);

    let view = View::new(Camera::framing(&world.bounds(), 4.0 / 3.0));
    Ok(player.picture(&view, [640, 480])?.save_png(output)?)
}
