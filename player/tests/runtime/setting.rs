//! Joints, materials, lights and visibility that the game sets, and asking about nodes.

use std::f32::consts::FRAC_PI_2;

use firepack::*;
use fireplay::{Error, JointPose, Result, World};
use glam::Quat;

use crate::figure::*;

#[test]
fn a_joint_is_set_turned_and_given_back_while_the_clip_plays_on() -> Result<()> {
    let mut stage = Stage::new(figure());
    let other = stage.world.spawn(stage.pack, at([0.0; 3]))?;
    stage.world.instance_mut(other)?.play(WAVE)?;
    stage.steer().play(WAVE)?.set_node_visible(ROCK, false)?;
    // Clips move the hips, and none moves the hand or the root.
    stage.steer().set_joint(HIPS, JointPose::Turned(Quat::from_rotation_y(FRAC_PI_2).to_array().map(|it| it * 3.0)))?;
    assert_near(stage.after(0.5, HAND), [0.5, 0.0, 0.0]);
    let set = |place| JointPose::Set(Transform::from_translation(place));
    stage.steer().set_joints(&[(HAND, set([0.0, 0.0, 2.0])), (NodeId(0), set([0.0, 5.0, 0.0]))])?;
    assert_near(stage.after(0.5, HAND), [3.0, 5.0, 0.0]);
    assert_near(stage.world.instance(stage.id)?.bounds().min, [3.0, 5.0, -1.0]);
    assert_near(stage.world.instance(other)?.node_transform(HAND)?[3], [0.0, 0.0, 1.0]);
    stage.steer().set_joints(&[NodeId(0), HIPS, HAND].map(|node| (node, JointPose::Animated)))?;
    assert_near(stage.place(HAND), [0.0, 0.0, 1.0]);

    assert_refused(stage.steer().set_joint(HAND, JointPose::Turned([0.0; 4])), "rotation is zero");
    assert_refused(stage.steer().set_joint(HAND, set([f32::NAN; 3])), "not finite");
    assert_refused(stage.steer().set_joint(NodeId(6), JointPose::Animated), "no node 6");
    Ok(())
}

#[test]
fn values_and_variants_belong_to_one_instance() -> Result<()> {
    let (mut content, skin) = (figure(), MaterialId(0));
    content.assets.variants = vec!["red".into(), "blue".into()];
    let mut stage = Stage::new(content);
    let other = stage.world.spawn(stage.pack, at([0.0; 3]))?;
    let state = |world: &World, id| {
        let instance = world.instance(id).unwrap();
        let roughness = instance.material(skin).unwrap().get(Parameter::Roughness)[0];
        (roughness, instance.light(HAND).unwrap().intensity, instance.variant().map(|variant| variant.0))
    };
    stage.steer().play(EAST)?.set_material_value(skin, Parameter::Roughness, &[0.25])?;
    stage.steer().set_light_value(HAND, LightProperty::Intensity, &[9.0])?.set_variant(Some(VariantId(1)))?;
    stage.world.set_variant(stage.pack, Some(VariantId(0)))?;
    assert_near(stage.after(1.0, HIPS), [1.0, 0.0, 0.0]);
    assert_eq!([stage.id, other].map(|id| state(&stage.world, id)), [(0.25, 9.0, Some(1)), (1.0, 5.0, Some(0))]);
    stage.steer().reset_material(skin)?.reset_light(HAND)?.set_variant(None)?;
    assert_eq!(state(&stage.world, stage.id), (1.0, 5.0, Some(0)));
    assert_near(stage.after(0.5, HIPS), [1.5, 0.0, 0.0]);

    assert_refused(stage.steer().set_material_value(skin, Parameter::BaseColor, &[1.0; 3]), "base-color takes 4");
    assert_refused(stage.steer().set_material_value(MaterialId(1), Parameter::Ior, &[1.0]), "no material 1");
    assert_refused(stage.steer().set_light_value(HAND, LightProperty::Range, &[f32::NAN]), "finite");
    assert_refused(stage.steer().set_light_value(LEG, LightProperty::Range, &[1.0]), "no light");
    assert_refused(stage.steer().set_variant(Some(VariantId(2))), "no variant 2");
    assert_refused(stage.steer().set_tint([1.0, -1.0, 1.0]), "from 0 to 4");
    Ok(())
}

#[test]
fn a_subtree_answers_only_for_its_own_nodes() -> Result<()> {
    let mut content = figure();
    let twin = content.scene.add_node(&Node::named("hand").under(ROCK));
    let mut stage = Stage::new(content);
    let [arm, rock] = [SPINE, ROCK].map(|root| stage.world.spawn_subtree(stage.pack, root, at([5.0; 3])).unwrap());
    assert_eq!([arm, rock].map(|id| stage.world.instance(id).unwrap().find_node("hand")), [Some(HAND), Some(twin)]);
    stage.world.instance_mut(arm)?.set_node_visible(HIPS, false)?;
    let arm = stage.world.instance(arm)?;
    assert_eq!((arm.node_transform(HAND)?, arm.find_node("leg")), (at([5.0; 3]), None));
    for outside in [HIPS, LEG, ROCK] {
        assert_refused(arm.node_transform(outside), "outside the subtree");
    }
    assert_eq!((arm.node_bounds(ROCK)?, arm.node_bounds(HIPS)?.min), (Aabb::EMPTY, [5.0; 3]));
    Ok(())
}

#[test]
fn hiding_nodes_in_any_order_leaves_the_right_parts_in_each_box() -> Result<()> {
    let (mut random, mut content) = (fastrand::Rng::with_seed(1), figure());
    content.animations.clips.clear();
    content.scene = Scene::default();
    for index in 0..80 {
        let mut node = Node::named("").at(Transform::from_translation([(); 3].map(|()| random.u8(..9).into())));
        node.parent = (index > 2).then(|| NodeId(random.u32(..index)));
        (node.visible, node.render_objects) = (random.u8(..8) > 0, &[RenderObjectId(0); 2][..random.usize(..3)]);
        content.scene.add_node(&node);
    }
    let (scene, places) = (content.scene.clone(), content.scene.rest_transforms());
    let (mut stage, mut shown) = (Stage::new(content), Vec::from_iter(scene.nodes().map(|node| node.visible)));
    let ancestry = |node| std::iter::successors(Some(NodeId::new(node)), |id| scene.node(*id)?.parent);
    for _ in 0..500 {
        let (switched, asked) = (random.usize(..80), NodeId(random.u32(..12)));
        shown[switched] = random.u8(..4) > 0;
        stage.steer().set_node_visible(NodeId::new(switched), shown[switched])?;
        let counts = |&node: &usize| ancestry(node).any(|id| id == asked) && ancestry(node).all(|id| shown[id.index()]);
        let parts = (0..80).filter(counts).filter(|&node| !scene.nodes().nth(node).unwrap().render_objects.is_empty());
        let corners = parts.flat_map(|node| [places[node][3], places[node][3].map(|low| low + 1.0)]);
        assert_eq!(stage.world.instance(stage.id)?.node_bounds(asked)?, Aabb::around(corners));
    }
    Ok(())
}

#[test]
fn a_world_loads_and_unloads_packs_by_itself() -> Result<()> {
    let (folder, mut world) = (tempfile::tempdir().unwrap(), World::default());
    let path = folder.path().join("figure.pack");
    assert!(matches!(world.load(&path), Err(Error::Io { .. })));
    write_file(&figure(), &path).unwrap();
    let pack = world.load(&path)?;
    let id = world.spawn(pack, at([0.0; 3]))?;
    assert_eq!(world.instance(id)?.find_node("rock"), Some(ROCK));
    world.unload(pack)?;
    assert!(matches!((world.instance(id), world.model(pack)), (Err(Error::StaleHandle), Err(Error::StaleHandle))));
    std::fs::write(&path, "text").unwrap();
    assert!(matches!(world.load(&path), Err(Error::Pack { .. })));
    Ok(())
}
