//! Instances that hang from others.

use firepack::*;
use fireplay::{Error, JointPose, Result};

use crate::figure::*;

#[test]
fn a_chain_follows_its_parent_s_clips_place_and_visibility_at_once() -> Result<()> {
    let mut stage = Stage::new(figure());
    // The last of the chain is the first to be spawned, and hangs from a copy that is itself animated.
    let (gem, sword) =
        (stage.world.spawn_subtree(stage.pack, ROCK, at([0.0; 3]))?, stage.world.spawn(stage.pack, at([7.0; 3]))?);
    stage.world.attach(gem, sword, HIPS, at([0.0; 3]))?;
    stage.world.attach(sword, stage.id, HAND, at([0.0, 0.0, 1.0]))?;
    stage.world.instance_mut(sword)?.play(UP)?;
    let place = |stage: &Stage| stage.world.instance(gem).unwrap().transform()[3];
    assert_near(place(&stage), [0.0, 0.0, 1.0]);
    assert_eq!(stage.world.instance(sword)?.parent(), Some((stage.id, HAND)));

    stage.steer().play(EAST)?;
    stage.world.advance(0.5);
    assert_near(place(&stage), [0.5, 0.5, 1.0]);
    stage.steer().seek(1.0).set_transform(at([10.0, 0.0, 0.0]))?;
    assert_near(place(&stage), [11.0, 0.5, 1.0]);
    stage.steer().set_joint(HAND, JointPose::Set(Transform::from_translation([0.0, 0.0, 3.0])))?;
    assert_near(place(&stage), [11.0, 0.5, 4.0]);

    stage.steer().set_visible(false);
    stage.world.instance_mut(sword)?.set_visible(true);
    assert!(stage.world.bounds().is_empty());
    stage.world.despawn(stage.id)?;
    assert_eq!((stage.world.instance(sword)?.parent(), stage.world.bounds().is_empty()), (None, false));
    stage.world.advance(0.5);
    assert_near(place(&stage), [11.0, 1.0, 4.0]);
    stage.world.detach(gem)?;
    stage.world.advance(0.5);
    assert_near(place(&stage), [11.0, 1.0, 4.0]);
    Ok(())
}

#[test]
fn a_socket_s_scale_in_its_pack_is_undone_and_the_game_s_is_not() -> Result<()> {
    let mut content = SceneContent::default();
    let hand = content.scene.add_node(&Node::named("").at(Transform { scale: [0.01; 3], ..Transform::IDENTITY }));
    let mut stage = Stage::new(content);
    let props = stage.world.prepare(&figure().validate().unwrap())?;
    let sword = stage.world.spawn(props, at([0.0; 3]))?;
    stage.world.attach(sword, stage.id, hand, at([1.0, 0.0, 0.0]))?;
    stage.steer().set_transform(Transform { scale: [2.0; 3], ..Transform::IDENTITY }.to_affine())?;
    assert_near(stage.world.instance(sword)?.bounds().max, [4.0, 2.0, 2.0]);

    stage.world.unload(stage.pack)?;
    stage.world.instance_mut(sword)?.set_transform(at([0.0; 3]))?;
    stage.world.advance(1.0);
    assert_near(stage.world.bounds().max, [1.0; 3]);
    Ok(())
}

#[test]
fn cycles_and_moving_what_hangs_are_errors() -> Result<()> {
    let mut stage = Stage::new(figure());
    let (other, here) = (stage.world.spawn_subtree(stage.pack, SPINE, at([0.0; 3]))?, at([0.0; 3]));
    assert_refused(stage.world.attach(stage.id, stage.id, HAND, here), "from itself");
    assert_refused(stage.world.attach(stage.id, other, LEG, here), "outside the subtree");
    assert_refused(stage.world.attach(stage.id, other, HAND, [[f32::NAN; 3]; 4]), "not finite");
    stage.world.attach(stage.id, other, HAND, here)?;
    assert_refused(stage.world.attach(other, stage.id, HAND, here), "from itself");
    assert_refused(stage.steer().set_transform(here), "detach it");
    stage.world.despawn(stage.id)?;
    assert!(matches!(stage.world.attach(other, stage.id, HAND, here), Err(Error::StaleHandle)));
    stage.world.advance(1.0);
    Ok(())
}
