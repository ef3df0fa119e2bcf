//! Layers, with their clocks, weights and masks.

use firepack::*;
use fireplay::{Clips, Layer, Result};

use crate::figure::*;

#[test]
fn each_layer_has_its_own_clock_and_weight() -> Result<()> {
    let mut stage = Stage::new(figure());
    stage.steer().play(EAST)?.layer(3)?.play(UP)?.set_speed(2.0)?.set_weight(0.25)?;
    assert_near(stage.after(0.5, HIPS), [0.5 * 0.75, 1.0 * 0.25, 0.0]);
    let layer = stage.world.instance(stage.id)?.layer(3)?;
    assert_eq!((layer.clips, layer.time, layer.weight), (Clips::One(UP), 1.0, 0.25));

    stage.steer().set_speed(0.0)?.layer(0)?.set_weight(0.5)?;
    assert_near(stage.after(0.25, HIPS), [0.25 * 0.75, 1.5 * 0.25, 0.0]);
    assert!(stage.world.is_moving());
    stage.steer().set_paused(true)?;
    assert_near(stage.after(0.125, HIPS), [0.25 * 0.75, 1.5 * 0.25, 0.0]);
    assert!(!stage.world.is_moving());
    Ok(())
}

#[test]
fn a_mask_limits_a_layer_and_its_nearest_entry_wins() -> Result<()> {
    let mut stage = Stage::new(figure());
    stage.steer().play(EAST)?.seek(1.0).layer(1)?.play(WAVE)?.seek(1.0)?;
    for (mask, hand, leg) in [
        (&[][..], [1.0, 0.0, 1.0], [1.0, 0.0, 1.0]),
        (&[(SPINE, 1.0)], [1.0, 0.0, 1.0], [1.0, 0.0, 0.0]),
        (&[(LEG, 0.5), (SPINE, 0.25)], [1.0, 0.0, 0.25], [1.0, 0.0, 0.5]),
        // The clip does not move the hips, so the mask brings them to rest.
        (&[(HIPS, 1.0), (LEG, 0.0)], [0.0, 0.0, 1.0], [0.0; 3]),
    ] {
        stage.steer().layer(1)?.set_mask(mask)?;
        assert_near(stage.place(HAND), hand);
        assert_near(stage.place(LEG), leg);
    }
    Ok(())
}

#[test]
fn a_layer_fades_in_from_and_out_to_those_below() -> Result<()> {
    let mut stage = Stage::new(figure());
    stage.steer().play(EAST)?.seek(2.0).set_speed(0.0)?;
    stage.steer().layer(1)?.set_mask(&[(HIPS, 1.0)])?.cross_fade(UP, 1.0)?;
    assert_near(stage.after(0.5, HIPS), [1.0, 0.25, 0.0]);
    assert_near(stage.after(0.5, HIPS), [0.0, 1.0, 0.0]);
    stage.steer().layer(1)?.cross_fade(Clips::None, 1.0)?;
    assert_near(stage.after(0.5, HIPS), [1.0, 0.75, 0.0]);
    assert_near(stage.after(0.5, HIPS), [2.0, 0.0, 0.0]);
    Ok(())
}

#[test]
fn layers_blend_the_values_that_their_clips_move() -> Result<()> {
    let mut content = figure();
    let targets =
        [Target::Light(LightId(0), LightProperty::Intensity), Target::Material(MaterialId(0), Parameter::Roughness)];
    let curve = ramp(&mut content, &[1.0]);
    let [dim, polish] = targets.map(|target| content.animations.add_clip("", vec![Binding { curve, target }]));
    let mut stage = Stage::new(content);
    stage.steer().play(dim)?.layer(1)?.play(polish)?.set_weight(0.5)?;
    stage.world.advance(1.0);
    let instance = stage.world.instance(stage.id)?;
    assert_eq!(
        (instance.light(HAND)?.intensity, instance.material(MaterialId(0))?.get(Parameter::Roughness)[0]),
        (0.5, 0.75)
    );
    Ok(())
}

#[test]
fn copies_with_layers_leave_their_neighbours_alone() -> Result<()> {
    let mut stage = Stage::new(figure());
    let crowd: Vec<_> = (0..13).map(|_| stage.world.spawn(stage.pack, at([0.0; 3]))).collect::<Result<_>>()?;
    for (index, &id) in crowd.iter().enumerate() {
        stage.world.instance_mut(id)?.play(EAST)?;
        if index % 5 == 1 {
            stage.world.instance_mut(id)?.layer(1)?.play(WAVE)?;
        }
    }
    stage.world.advance(1.0);
    for (index, &id) in crowd.iter().enumerate() {
        assert_near(stage.world.instance(id)?.node_transform(HAND)?[3], [1.0, 0.0, f32::from(index % 5 == 1)]);
    }
    Ok(())
}

#[test]
fn bad_layers_weights_and_masks_are_errors() -> Result<()> {
    let mut stage = Stage::new(figure());
    assert_refused(stage.steer().layer(Layer::COUNT), "no layer 16");
    assert_refused(stage.world.instance(stage.id)?.layer(usize::MAX), "the last is 15");
    for weight in [f32::NAN, -0.1, 1.5] {
        assert_refused(stage.steer().layer(1)?.set_weight(weight), "from 0 to 1");
        assert_refused(stage.steer().layer(1)?.set_mask(&[(HIPS, weight)]), "from 0 to 1");
    }
    assert_refused(stage.steer().layer(1)?.set_mask(&[(NodeId(9), 1.0)]), "no node 9");
    assert_refused(stage.steer().layer(1)?.play(ClipId(9)), "no clip 9");
    Ok(())
}

#[test]
fn a_mask_takes_the_nodes_in_and_above_a_subtree_and_no_other() -> Result<()> {
    let mut stage = Stage::new(figure());
    stage.id = stage.world.spawn_subtree(stage.pack, SPINE, at([0.0; 3]))?;
    stage.steer().layer(1)?.set_mask(&[(HIPS, 1.0), (HAND, 0.5)])?;
    assert_refused(stage.steer().layer(1)?.set_mask(&[(ROCK, 1.0)]), "outside the subtree");
    Ok(())
}
