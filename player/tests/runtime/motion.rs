//! Root motion and markers.

use std::f32::consts::{FRAC_PI_2, PI};

use firepack::*;
use fireplay::{Clips, Result};
use glam::{Affine3A, Quat, Vec3};

use crate::figure::*;

/// [`UP`] now also goes 4 m along z in its 2 s, and turns by `heading`.
fn walker(heading: f32) -> SceneContent<'static> {
    let mut content = figure();
    let motion = RootMotion::new(ramp(&mut content, &[0.0, 0.0, 4.0]), ramp(&mut content, &[heading]));
    content.animations.clips[UP.index()].root_motion = Some(motion);
    content
}

fn transform(stage: &Stage) -> Affine3A {
    Affine3A::from_cols_array_2d(&stage.world.instance(stage.id).unwrap().transform())
}

#[test]
fn root_motion_adds_up_the_same_whatever_the_steps() -> Result<()> {
    for steps in [1, 3, 7, 5000] {
        let mut stage = Stage::new(walker(FRAC_PI_2));
        stage.steer().play(UP)?.set_follows_root_motion(true)?;
        // It walks two sides of a square, and half of the third.
        (0..steps).for_each(|_| stage.world.advance(5.0 / f64::from(steps)));
        assert_near(transform(&stage).translation, [4.0, 0.0, 2.0]);
        assert_near(transform(&stage).z_axis, (Quat::from_rotation_y(PI * 1.25) * Vec3::Z).into());
        stage.steer().set_speed(-1.0)?;
        (0..steps).for_each(|_| stage.world.advance(5.0 / f64::from(steps)));
        assert!(transform(&stage).abs_diff_eq(Affine3A::IDENTITY, 2e-4), "{}", transform(&stage));
    }
    Ok(())
}

#[test]
fn root_motion_is_only_reported_until_it_is_followed() -> Result<()> {
    let mut stage = Stage::new(walker(0.0));
    let mut motion_after = |seconds, steer: fn(&mut Stage) -> Result<()>| {
        steer(&mut stage).unwrap();
        stage.world.advance(seconds);
        assert_eq!(transform(&stage), Affine3A::IDENTITY);
        stage.world.instance(stage.id).unwrap().root_motion()[3][2]
    };
    assert_eq!(motion_after(0.5, |stage| stage.steer().play(UP).map(drop)), 1.0);
    assert_eq!(motion_after(0.5, |stage| stage.steer().set_paused(true).map(drop)), 0.0);
    assert_eq!(motion_after(9.0, |stage| stage.steer().set_paused(false)?.set_looping(false).map(drop)), 3.0);
    assert_eq!(motion_after(1.0, |_| Ok(())), 0.0);
    // A fade of a second from standing brings half a second's walk, and then the walk goes on.
    assert_eq!(motion_after(1.0, |stage| stage.steer().play(EAST)?.cross_fade(UP, 1.0).map(drop)), 1.0);
    assert_eq!(motion_after(1.0, |stage| stage.steer().layer(1)?.play(WAVE).map(drop)), 2.0);
    assert_eq!(
        motion_after(1.0, |stage| stage.steer().layer(1)?.play(UP)?.set_speed(3.0)?.set_weight(0.5).map(drop)),
        4.0
    );
    assert_eq!(motion_after(1.0, |stage| stage.steer().layer(1)?.set_mask(&[(SPINE, 1.0)]).map(drop)), 2.0);
    Ok(())
}

#[test]
fn a_character_of_a_level_walks_its_own_way_and_does_not_take_the_level_along() -> Result<()> {
    let mut content = walker(0.0);
    content.animations.clips[UP.index()].root_motion.as_mut().unwrap().node = Some(NodeId(0));
    let turned = Transform {
        rotation: Quat::from_rotation_y(FRAC_PI_2).into(),
        scale: [0.5; 3],
        ..Transform::from_translation([9.0; 3])
    };
    for (index, node) in std::mem::take(&mut content.scene).nodes().enumerate() {
        content.scene.add_node(&if index == 0 { node.at(turned) } else { node });
    }
    let mut stage = Stage::new(content);
    let alone = stage.world.spawn_subtree(stage.pack, NodeId(0), at([0.0, 3.0, 0.0]))?;
    for id in [stage.id, alone] {
        stage.world.instance_mut(id)?.play(UP)?.set_follows_root_motion(true)?;
    }
    stage.world.advance(1.0);
    assert_eq!(transform(&stage), Affine3A::IDENTITY);
    assert_near(stage.world.instance(alone)?.transform()[3], [1.0, 3.0, 0.0]);
    assert_near(stage.world.instance(alone)?.root_motion()[3], [1.0, 0.0, 0.0]);
    Ok(())
}

fn marked() -> Stage {
    let mut content = figure();
    let markers = [("start", 0.0), ("step", 0.5), ("end", 2.0)].map(|(name, time)| Marker::new(name, time));
    content.animations.clips[EAST.index()].markers = markers.to_vec();
    content.animations.clips[UP.index()].markers = vec![Marker::new("other", 0.25)];
    Stage::new(content)
}

/// The first letters of the markers that are passed.
fn letters(stage: &mut Stage, steps: u32, seconds: f64) -> String {
    let mut step = |_| {
        stage.world.advance(seconds / f64::from(steps));
        stage.world.events().iter().map(|event| event.name.replace("step", "t").remove(0)).collect::<String>()
    };
    (0..steps).map(&mut step).collect()
}

#[test]
fn each_marker_comes_once_in_each_loop_whatever_the_steps() -> Result<()> {
    for steps in [1, 2, 9, 18, 1001] {
        for (speed, looping, wanted) in [(1.0, true, "stestes"), (1.0, false, "ste"), (-1.0, true, "etsetse")] {
            let mut stage = marked();
            stage.steer().play(EAST)?.set_speed(speed)?.set_looping(looping)?;
            assert_eq!(letters(&mut stage, steps, 4.25), wanted, "{steps} steps at {speed}");
        }
        let mut stage = marked();
        stage.steer().play(EAST)?.set_looping(false)?.seek(2.0).set_speed(-1.0)?;
        assert_eq!(letters(&mut stage, steps, 4.5), "ets");
    }
    let mut stage = marked();
    stage.steer().play(EAST)?;
    assert_eq!(letters(&mut stage, 1, 1e12).len(), 3 * 64);
    Ok(())
}

#[test]
fn an_event_says_whose_it_is_and_how_much_its_clip_counts() -> Result<()> {
    let mut stage = marked();
    assert_eq!(stage.world.model(stage.pack)?.find_marker(EAST, "step").map(|marker| marker.time), Some(0.5));
    stage.steer().layer(2)?.play(EAST)?.seek(0.125)?.set_weight(0.5)?.cross_fade(UP, 2.0)?;
    stage.world.advance(1.0);
    let found: Vec<_> =
        stage.world.events().iter().map(|it| (it.instance, it.layer, it.clip, it.weight, it.at)).collect();
    assert_eq!(found, [(stage.id, 2, UP, 0.125, 0.25), (stage.id, 2, EAST, 0.375, 0.375)]);
    stage.steer().layer(2)?.play(Clips::None)?;
    assert_eq!(letters(&mut stage, 1, 9.0), "");
    Ok(())
}

#[test]
fn a_clip_with_markers_and_no_curves_runs() -> Result<()> {
    let mut content = figure();
    let mut timeline = Clip::new("", 1.0, Vec::new());
    (timeline.markers, timeline.speed, timeline.phase) = (vec![Marker::new("bell", 0.25)], 2.0, 0.5);
    content.animations.clips.push(timeline);
    let mut stage = Stage::new(content);
    stage.steer().play(ClipId(3))?;
    assert_eq!([0.25, 0.25, 1.0].map(|seconds| letters(&mut stage, 10, seconds)), ["", "b", "bb"]);
    Ok(())
}
