//! Clips, played through an `AnimationPlayer`.

use std::time::Duration;

use bevy::animation::{AnimatedBy, AnimationTargetId};
use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy_firepack::ClipMarker;
use firepack::Interpolation::{CubicSpline, Linear, Step};
use firepack::NodeProperty::{MorphWeight, MorphWeights as AllWeights, Rotation, Scale, Translation, Visible};
use firepack::{Binding, Curve, Marker, Material, Node, NodeId, NodeProperty, SceneContent, Target};

use crate::game::Game;
use crate::meshes::morphing;
use crate::samples::add_object;

/// The node `body` has the child `arm`, which has two morph weights and which `curves` move in the clip `wave`.
fn waving(curves: Vec<(NodeProperty, Curve<'static>)>) -> SceneContent<'static> {
    let mut content = SceneContent::default();
    let shown = add_object(&mut content, "sleeve", morphing(2), Material::new(""));
    let mut arm = Node::named("arm").under(content.scene.add_node(&Node::named("body"))).showing(&shown);
    arm.morph_weights = &[0.1, 0.2];
    let arm = content.scene.add_node(&arm);
    let bind =
        |(property, curve)| Binding { curve: content.animations.add_curve(curve), target: Target::Node(arm, property) };
    let bindings = curves.into_iter().map(bind).collect();
    content.animations.add_clip("wave", bindings);
    content
}

/// Starts the clip. Each frame is then a tenth of a second.
fn playing(content: &SceneContent<'_>) -> Game {
    let mut game = Game::new();
    let root = game.show("wave.pack", content);
    let clip = game.load("wave.pack#Animation0");
    assert_eq!(game.asset(&root).named_animations["wave"], clip);
    assert_eq!(game.asset(&clip).duration(), content.animations.clips[0].duration);

    let ((graph, node), body) = (AnimationGraph::from_clip(clip), game.named("body"));
    let world = game.app.world_mut();
    let graph = world.resource_mut::<Assets<AnimationGraph>>().add(graph);
    world.entity_mut(body).insert(AnimationGraphHandle(graph)).get_mut::<AnimationPlayer>().unwrap().play(node);
    world.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(100)));
    game
}

fn hold_at(game: &mut Game, time: f32) {
    let body = game.named("body");
    let mut player = game.app.world_mut().get_mut::<AnimationPlayer>(body).unwrap();
    player.playing_animations_mut().for_each(|(_, active)| _ = active.set_seek_time(time).pause());
    (0..3).for_each(|_| game.app.update());
}

#[test]
fn each_interpolation_moves_a_transform() {
    let turn = Quat::from_rotation_y(2.0);
    // The spline is t^3 from 1 to 3.
    let cubic = [0.0, 1.0, 3.0, 27.0, 27.0, 0.0].map(|number| [number; 3]).concat();
    let mut game = playing(&waving(vec![
        (Translation, Curve::new(CubicSpline, 3, vec![1.0, 3.0], cubic)),
        (Rotation, Curve::rotation(Linear, vec![0.0, 4.0], vec![Quat::IDENTITY.into(), turn.into()])),
        (Scale, Curve::new(Step, 3, vec![0.0, 2.0], [[2.0; 3], [5.0; 3]].concat())),
    ]));
    for (time, translation, scale) in [(0.5, 1.0, 2.0), (1.5, 3.375, 2.0), (2.0, 8.0, 5.0), (3.5, 27.0, 5.0)] {
        hold_at(&mut game, time);
        let found = game.get::<Transform>("arm");
        assert_eq!((found.translation, found.scale), (Vec3::splat(translation), Vec3::splat(scale)));
        assert!(found.rotation.abs_diff_eq(Quat::from_rotation_y(time / 2.0), 1e-5), "{time}");
    }
}

#[test]
fn weights_move_together_or_one_by_one() {
    let together = (AllWeights, Curve::new(Linear, 2, vec![0.0, 2.0], vec![0.0, 1.0, 1.0, 0.0]));
    let alone = (MorphWeight(1), Curve::new(Linear, 1, vec![0.0, 2.0], vec![0.0, 2.0]));
    for (curve, wanted) in [(together, [0.25, 0.75]), (alone, [0.1, 0.5])] {
        let mut game = playing(&waving(vec![curve]));
        hold_at(&mut game, 0.5);
        assert_eq!(game.get::<MorphWeights>("arm").weights(), wanted);
    }
}

#[test]
fn a_clip_hides_and_shows_a_node() {
    let mut game = playing(&waving(vec![(Visible, Curve::new(Step, 1, vec![0.0, 1.0, 2.0], vec![1.0, 0.0, 1.0]))]));
    for (time, wanted) in [(1.5, Visibility::Hidden), (0.5, Visibility::Inherited)] {
        hold_at(&mut game, time);
        assert_eq!(*game.get::<Visibility>("arm"), wanted);
    }
}

fn rising() -> SceneContent<'static> {
    waving(vec![(Translation, Curve::new(Linear, 3, vec![0.0, 2.0], vec![0.0, 0.0, 0.0, 0.0, 2.0, 0.0]))])
}

#[test]
fn targets_have_the_ids_of_gltf_and_a_namesake_stays_still() {
    let mut content = rising();
    content.scene.add_node(&Node::named("arm").under(NodeId(0)));
    let mut game = playing(&content);
    hold_at(&mut game, 1.0);
    let [moved, namesake] = [0, 1].map(|child| game.app.world().entity(game.get::<Children>("body")[child]));
    assert_eq!(moved.get(), Some(&AnimationTargetId::from_iter(["body", "arm"])));
    assert_eq!(moved.get::<AnimatedBy>().unwrap().0, game.named("body"));
    assert_eq!([moved, namesake].map(|arm| arm.get::<Transform>().unwrap().translation.y), [1.0, 0.0]);
}

#[test]
fn a_marker_is_an_event() {
    let mut content = rising();
    content.animations.clips[0].markers.push(Marker::new("step", 0.75));
    let mut game = playing(&content);
    game.app.add_observer(|marker: On<ClipMarker>, mut commands: Commands| {
        _ = commands.spawn(Name::new(marker.name.clone()))
    });
    game.run_until(|game| !game.all_named("step").is_empty());
    assert!((0.75..0.9).contains(&game.get::<Transform>("arm").translation.y));
}
