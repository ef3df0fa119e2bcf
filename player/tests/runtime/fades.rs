//! Fades, and clips that do not loop.

use fireplay::{Clips, Result};

use crate::figure::*;

#[test]
fn a_clip_that_plays_once_disturbs_neither_the_one_before_nor_the_one_after() -> Result<()> {
    for asks_first in [true, false] {
        let mut stage = Stage::new(figure());
        stage.steer().play(EAST)?;
        assert_near(stage.after(7.75, HIPS), [1.75, 0.0, 0.0]);
        match asks_first {
            true => _ = stage.steer().set_looping(false)?.cross_fade(UP, 1.0)?,
            false => _ = stage.steer().cross_fade(UP, 1.0)?.set_looping(false)?,
        }
        assert_near(stage.place(HIPS), [1.75, 0.0, 0.0]);
        // The old clip has looped again.
        assert_near(stage.after(0.5, HIPS), [0.25 / 2.0, 0.5 / 2.0, 0.0]);
        assert!(!stage.world.instance(stage.id)?.layer(0)?.has_ended);
        assert_near(stage.after(5.0, HIPS), [0.0, 2.0, 0.0]);
        assert!(stage.world.instance(stage.id)?.layer(0)?.has_ended && !stage.world.is_moving());

        stage.steer().cross_fade(EAST, 0.25)?;
        stage.world.advance(2.5);
        assert_near(stage.after(2.0, HIPS), [0.5, 0.0, 0.0]);
    }
    Ok(())
}

#[test]
fn a_clip_that_stops_looping_finishes_its_loop() -> Result<()> {
    for (speed, there, end) in [(1.0, 0.5, 2.0), (-1.0, 1.5, 0.0)] {
        let mut stage = Stage::new(figure());
        stage.steer().play(EAST)?.set_speed(speed)?;
        stage.world.advance(6.5);
        stage.steer().set_looping(false)?;
        assert_near(stage.place(HIPS), [there, 0.0, 0.0]);
        assert_near(stage.after(0.5, HIPS), [1.0, 0.0, 0.0]);
        assert_near(stage.after(3.0, HIPS), [end, 0.0, 0.0]);
        assert!(!stage.world.is_moving());
    }
    Ok(())
}

#[test]
fn play_and_seek_treat_looping_as_release_1_did() -> Result<()> {
    let mut stage = Stage::new(figure());
    stage.steer().play(EAST)?.seek(6.5).set_looping(false)?;
    assert_near(stage.after(1.0, HIPS), [2.0, 0.0, 0.0]);
    for _ in 0..2 {
        stage.steer().play(UP)?;
        assert_near(stage.after(2.5, HIPS), [0.0, 2.0, 0.0]);
    }
    Ok(())
}

#[test]
fn no_number_of_fades_in_quick_succession_makes_the_pose_jump() -> Result<()> {
    for (seconds, step, most) in [(1.0, 0.1, 1e-5), (0.5, 1.0 / 60.0, 1e-5), (1.0, 0.0, 1e-5), (4.0, 1.0 / 60.0, 0.02)]
    {
        let mut stage = Stage::new(figure());
        stage.steer().play(EAST)?.seek(1.0);
        for turn in 0..1000 {
            let before = stage.after(step, HAND);
            stage.steer().cross_fade([UP, WAVE, EAST][turn % 3], seconds)?.seek(1.0);
            assert!(stage.place(HAND).distance(before) < most, "fade {turn} of {seconds} s");
        }
        stage.steer().cross_fade(Clips::None, seconds)?;
        assert_near(stage.after(seconds.into(), HAND), [0.0; 3]);
        assert!(!stage.world.is_moving());
    }
    Ok(())
}

#[test]
fn a_clip_that_was_asked_to_play_once_leaves_the_next_one_looping() -> Result<()> {
    let starts: [fn(&mut fireplay::World, fireplay::InstanceId) -> Result<()>; 3] = [
        |world, id| world.instance_mut(id)?.cross_fade_once(UP, 0.5).map(drop),
        |world, id| {
            world.instance_mut(id)?.play(UP)?.set_looping(false)?.seek(2.0);
            world.advance(0.1);
            Ok(())
        },
        |world, id| {
            world.instance_mut(id)?.play(UP)?.set_looping(false)?.set_paused(true)?;
            world.advance(0.1);
            world.instance_mut(id)?.set_paused(false).map(drop)
        },
    ];
    for start in starts {
        let mut stage = Stage::new(figure());
        start(&mut stage.world, stage.id)?;
        stage.steer().cross_fade(EAST, 0.25)?;
        assert_near(stage.after(4.5, HIPS), [0.5, 0.0, 0.0]);
        stage.steer().cross_fade_once(UP, 0.25)?;
        assert_near(stage.after(4.5, HIPS), [0.0, 2.0, 0.0]);
    }
    Ok(())
}

#[test]
fn a_clip_with_a_phase_plays_back_to_its_start() -> Result<()> {
    let mut content = figure();
    content.animations.clips[EAST.index()].phase = 0.25;
    let mut stage = Stage::new(content);
    stage.steer().cross_fade_once(EAST, 0.0)?.set_speed(-1.0)?;
    assert_near(stage.after(0.25, HIPS), [0.25, 0.0, 0.0]);
    assert_near(stage.after(1.0, HIPS), [0.0; 3]);
    assert!(stage.world.instance(stage.id)?.layer(0)?.has_ended && !stage.world.is_moving());
    Ok(())
}
