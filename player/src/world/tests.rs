use firepack::*;

use super::*;

const HERE: Affine = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0], [0.0; 3]];
const CART: NodeId = NodeId(1);
const LOAD: NodeId = NodeId(2);
const EAST: ClipId = ClipId(0);
const UP: ClipId = ClipId(1);

fn at(translation: [f32; 3]) -> Transform {
    Transform::from_translation(translation)
}

/// A yard at z = 100 with a cart that carries a unit triangle 1 above it. In 2 s one clip drives the cart 8 along x, and
/// another lifts it by 4.
fn yard() -> SceneContent<'static> {
    let mut content = SceneContent::default();
    let mesh =
        content.assets.add_mesh(Mesh::new("wedge", vec![[0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 1.0]], vec![0, 1, 2]));
    let material = content.assets.add_material(Material::new("wood"));
    let shown = [content.assets.add_render_object(RenderObject::new(mesh, material))];
    let yard = content.scene.add_node(&Node::named("yard").at(at([0.0, 0.0, 100.0])).showing(&shown));
    content.scene.add_node(&Node::named("cart").under(yard));
    let mut load = Node::named("load").under(CART).at(at([0.0, 1.0, 0.0])).showing(&shown);
    load.extras = r#"{"kg":3}"#;
    content.scene.add_node(&load);
    for (name, end) in [("east", [8.0, 0.0, 0.0]), ("up", [0.0, 4.0, 0.0])] {
        let curve = content.animations.add_curve(Curve::new(
            Interpolation::Linear,
            3,
            vec![0.0, 2.0],
            [[0.0; 3], end].concat(),
        ));
        content
            .animations
            .add_clip(name, vec![Binding { curve, target: Target::Node(CART, NodeProperty::Translation) }]);
    }
    content
}

fn world_of(content: SceneContent<'_>) -> (World, PackId, InstanceId) {
    let mut world = World::new();
    let pack = world.add(Arc::new(Model::new(&content.validate().unwrap())));
    let instance = world.spawn(pack, HERE).unwrap();
    (world, pack, instance)
}

fn load_position(world: &World, instance: InstanceId) -> [f32; 3] {
    world.instance(instance).unwrap().node_transform(LOAD).unwrap()[3]
}

#[test]
fn things_are_found_by_name() {
    let (world, pack, instance) = world_of(yard());
    let model = world.model(pack).unwrap();
    assert_eq!(
        (model.find_node("load"), model.find_clip("up"), model.find_node("horse")),
        (Some(LOAD), Some(UP), None)
    );
    assert_eq!((model.find_mesh("wedge"), model.find_material("wood")), (Some(MeshId(0)), Some(MaterialId(0))));
    assert_eq!(world.instance(instance).unwrap().node(LOAD).unwrap().extras, r#"{"kg":3}"#);
}

#[test]
fn a_clip_plays_loops_pauses_and_holds() {
    let (mut world, _, cart) = world_of(yard());
    let mut x_after = |seconds, steer: fn(&mut InstanceMut<'_>)| {
        steer(&mut world.instance_mut(cart).unwrap());
        world.advance(seconds);
        (load_position(&world, cart)[0], world.is_moving())
    };
    assert_eq!(x_after(1.0, |_| {}), (0.0, false));
    assert_eq!(x_after(0.5, |cart| _ = cart.play(Clips::Default)), (2.0, true));
    assert_eq!(x_after(2.25, |_| {}), (3.0, true));
    assert_eq!(x_after(1.0, |cart| _ = cart.set_paused(true)), (3.0, false));
    assert_eq!(x_after(0.0, |cart| _ = cart.seek(2.0)), (8.0, false));
    assert_eq!(x_after(1.5, |cart| _ = cart.set_paused(false).unwrap().set_speed(-2.0)), (4.0, true));
    assert_eq!(x_after(9.0, |cart| _ = cart.set_speed(1.0).unwrap().set_looping(false)), (8.0, false));
    assert_eq!(x_after(1.0, |cart| _ = cart.play(Clips::None)), (0.0, false));
}

#[test]
fn a_clip_that_is_shorter_than_its_keys_stops_at_its_own_end() {
    let mut content = yard();
    content.animations.clips[0].duration = 1.0;
    let (mut world, _, cart) = world_of(content);
    world.instance_mut(cart).unwrap().play(EAST).unwrap().set_looping(false).unwrap();
    world.advance(1.5);
    assert_eq!(load_position(&world, cart)[0], 4.0);
}

#[test]
fn a_range_that_fades_to_nothing_does_not_become_endless() {
    let mut content = yard();
    let mut torch = Light::new("torch", LightKind::Point, 1.0);
    torch.range = Some(5.0);
    let lights = [torch, Light::new("bulb", LightKind::Point, 1.0)].map(|light| content.assets.add_light(light));
    let curve = content.animations.add_curve(Curve::new(Interpolation::Step, 1, vec![0.0], vec![0.0]));
    let bindings = lights.map(|light| Binding { curve, target: Target::Light(light, LightProperty::Range) });
    let fade = content.animations.add_clip("fade", bindings.to_vec());
    let (mut world, _, instance) = world_of(content);
    world.instance_mut(instance).unwrap().play(fade).unwrap();
    let group = world.groups.values().next().unwrap();
    assert_eq!(lights.map(|light| group.pose(&group.copies[0]).light(LOAD, light).range), [Some(1e-6), None]);
}

#[test]
fn a_cross_fade_blends_two_running_clips() {
    let (mut world, _, cart) = world_of(yard());
    world.instance_mut(cart).unwrap().play(EAST).unwrap().seek(0.75).cross_fade(UP, 1.0).unwrap();
    assert_eq!(load_position(&world, cart), [3.0, 1.0, 100.0]);
    world.advance(0.25);
    assert_eq!(load_position(&world, cart), [4.0 * 0.75, 1.0 + 0.5 * 0.25, 100.0]);
    world.advance(0.75);
    assert_eq!(load_position(&world, cart), [0.0, 3.0, 100.0]);
}

#[test]
fn a_subtree_is_placed_by_its_root_and_shows_nothing_else() {
    let (mut world, pack, _) = world_of(yard());
    let cart = world.spawn_subtree(pack, CART, at([0.0, 0.0, -5.0]).to_affine()).unwrap();
    world.instance_mut(cart).unwrap().play(EAST).unwrap().seek(1.0);
    let instance = world.instance(cart).unwrap();
    assert_eq!(instance.bounds(), Aabb { min: [4.0, 1.0, -5.0], max: [5.0, 2.0, -4.0] });
    assert_eq!(instance.transform()[3], [0.0, 0.0, -5.0]);
}

#[test]
fn a_hidden_node_takes_its_descendants_out_of_the_bounds() {
    let (mut world, _, yard) = world_of(yard());
    assert_eq!(world.instance(yard).unwrap().node_bounds(CART).unwrap().min, [0.0, 1.0, 100.0]);
    assert_eq!(world.bounds().max[1], 2.0);
    world.instance_mut(yard).unwrap().set_node_visible(CART, false).unwrap();
    assert_eq!(world.bounds().max[1], 1.0);
    assert_eq!([CART, LOAD].map(|node| world.instance(yard).unwrap().node_is_visible(node).unwrap()), [false, true]);
}

#[test]
fn skinned_and_morphed_bounds_follow_the_pose() {
    let mut content = yard();
    let mesh = &mut content.assets.meshes[0];
    mesh.influences =
        [0, 1, 0].map(|joint| Influences { joints: [joint, 0, 0, 0], weights: [65535, 0, 0, 0] }).to_vec().into();
    mesh.morphs = Morphs::new(
        vec![MorphTarget::new("")],
        [vec![], vec![MorphDelta::new(0, MorphAttribute::Position, [2.0, 0.0, 0.0])], vec![]],
    );
    mesh.update_bounds();
    let mut body = Node::named("body").showing(&[RenderObjectId(0)]).at(at([-50.0; 3]));
    (body.skin, body.morph_weights) =
        (Some(content.assets.add_skin(Skin::new("", vec![NodeId(0), CART], vec![HERE; 2]))), &[0.5]);
    let body = content.scene.add_node(&body);
    let (mut world, _, instance) = world_of(content);
    world.instance_mut(instance).unwrap().play(EAST).unwrap().seek(2.0);
    // The second vertex is at 1, morphs by 1, and rides 8 along.
    assert_eq!(
        world.instance(instance).unwrap().node_bounds(body).unwrap(),
        Aabb { min: [-1.0, -1.0, 99.0], max: [10.0, 2.0, 102.0] }
    );
}

#[test]
fn many_morph_targets_that_each_move_their_own_vertex_do_not_add_up() {
    const COUNT: u32 = 50;
    for is_skinned in [false, true] {
        let mut content = yard();
        let positions: Vec<_> = (0..=COUNT).map(|index| [index as f32 / COUNT as f32, 0.0, 0.0]).collect();
        let mesh = &mut content.assets.meshes[0];
        *mesh = Mesh::new("face", positions, vec![0, 1, 2]);
        let lift =
            |target| (target < COUNT).then(|| MorphDelta::new(target, MorphAttribute::Position, [0.0, 0.25, 0.0]));
        mesh.morphs = Morphs::new(vec![MorphTarget::new(""); COUNT as usize], (0..=COUNT).map(lift));
        mesh.influences = vec![Influences { joints: [0; 4], weights: [65535, 0, 0, 0] }; 51].into();
        mesh.update_bounds();
        let joint = content.scene.add_node(&Node::named("head"));
        let mut face = Node::named("face").showing(&[RenderObjectId(0)]);
        face.skin = is_skinned.then(|| content.assets.add_skin(Skin::new("", vec![joint], vec![HERE])));
        face.morph_weights = &[0.5; COUNT as usize];
        let face = content.scene.add_node(&face);
        let (world, _, instance) = world_of(content);
        let bounds = world.instance(instance).unwrap().node_bounds(face).unwrap();
        assert_eq!(bounds.half_size(), [0.5, 0.0625, 0.0]);
    }
}

#[test]
fn a_small_pack_cannot_ask_for_endless_posing() {
    let mut content = yard();
    let mesh = &mut content.assets.meshes[0];
    mesh.influences = vec![Influences { joints: [u16::MAX, 0, 0, 0], weights: [65535, 0, 0, 0] }; 3].into();
    mesh.update_bounds();
    let shown = [RenderObjectId(0); 2000];
    let mut crowd = Node::named("crowd").showing(&shown);
    crowd.skin = Some(content.assets.add_skin(Skin::new("", vec![CART; 1 << 16], vec![HERE; 1 << 16])));
    content.scene.add_node(&crowd);
    let mut world = World::new();
    let pack = world.add(Arc::new(Model::new(&content.validate().unwrap())));
    assert!(world.spawn(pack, HERE).unwrap_err().to_string().contains("131072000 joints and morph targets"));
}

#[test]
fn copies_keep_their_own_state_as_others_come_and_go() {
    let (mut world, pack, _) = world_of(yard());
    // Enough of them that posing is shared among threads.
    let mut carts: Vec<_> = (0..200_000)
        .map(|index| (world.spawn(pack, at([0.0, 0.0, index as f32]).to_affine()).unwrap(), index))
        .collect();
    for &(cart, index) in carts.iter().rev().filter(|(_, index)| index % 5 != 0) {
        world.instance_mut(cart).unwrap().play(EAST).unwrap().seek(f64::from(index % 4) / 4.0);
    }
    carts.retain(|&(cart, index)| index % 7 != 0 || world.despawn(cart).is_err());
    world.advance(0.5);
    for (cart, index) in carts {
        let x = if index % 5 == 0 { 0 } else { index % 4 + 2 };
        assert_eq!(load_position(&world, cart), [x as f32, 1.0, 100.0 + index as f32]);
    }
}

#[test]
fn stale_and_foreign_handles_and_bad_arguments_are_errors() {
    let ((mut world, pack, first), (other, ..)) = (world_of(yard()), world_of(yard()));
    assert!(matches!((other.instance(first), other.model(pack)), (Err(Error::StaleHandle), Err(Error::StaleHandle))));
    assert!(matches!(world.instance_mut(first).unwrap().play(ClipId(2)), Err(Error::Argument(_))));
    assert!(matches!(world.spawn_subtree(pack, NodeId(3), HERE), Err(Error::Argument(_))));
    assert!(matches!(world.spawn(pack, [[f32::NAN; 3]; 4]), Err(Error::Argument(_))));

    world.despawn(first).unwrap();
    let second = world.spawn(pack, HERE).unwrap();
    assert!(matches!(world.despawn(first), Err(Error::StaleHandle)));
    world.remove(pack).unwrap();
    assert!(matches!(
        (world.spawn(pack, HERE), world.instance(second)),
        (Err(Error::StaleHandle), Err(Error::StaleHandle))
    ));
}

/// A sheared chain of nodes, with two clips that move each in every way by curves of every kind.
fn random_chain(random: &mut fastrand::Rng) -> SceneContent<'static> {
    let (mut content, mut bindings) = (SceneContent::default(), [Vec::new(), Vec::new()]);
    for index in 0..6 {
        let node = Node::named("").at(Transform { shear: [0.2, -0.1, 0.3], ..at([0.0, 1.0, 0.0]) });
        let node = content.scene.add_node(&if index == 0 { node } else { node.under(NodeId(index - 1)) });
        for (clip, property) in (0..2).flat_map(|clip| {
            [NodeProperty::Translation, NodeProperty::Rotation, NodeProperty::Scale].map(|property| (clip, property))
        }) {
            let interpolation = random.choice(Interpolation::ALL).copied().unwrap();
            // Some keys share a time, and the first may be late.
            let mut times: Vec<f32> = (0..random.usize(1..9)).map(|_| f32::from(random.u8(0..8)) / 4.0).collect();
            times.sort_by(f32::total_cmp);
            let count = times.len() * interpolation.values_per_key();
            let curve = match property {
                NodeProperty::Rotation => {
                    let turns = (0..count).map(|_| [(); 4].map(|()| random.f32() - 0.5)).collect();
                    Curve::rotation(interpolation, times, turns)
                }
                _ => Curve::new(interpolation, 3, times, (0..count * 3).map(|_| random.f32()).collect::<Vec<_>>()),
            };
            if random.u8(0..4) > 0 {
                let curve = content.animations.add_curve(curve);
                bindings[clip].push(Binding { curve, target: Target::Node(node, property) });
            }
        }
    }
    bindings.into_iter().for_each(|bindings| _ = content.animations.add_clip("", bindings));
    content
}

/// The last node's matrix, by the format's own sampling.
fn end_of_chain(content: &SceneContent<'_>, clip: &Clip, time: f32) -> glam::Affine3A {
    let mut locals: Vec<Transform> = content.scene.nodes().map(|node| node.transform).collect();
    for binding in &clip.bindings {
        let (Target::Node(node, property), curve) = (binding.target, &content.animations.curves[binding.curve.index()])
        else {
            unreachable!()
        };
        match property {
            NodeProperty::Translation => curve.sample(time, &mut locals[node.index()].translation),
            NodeProperty::Scale => curve.sample(time, &mut locals[node.index()].scale),
            _ => locals[node.index()].rotation = curve.sample_rotation(time),
        }
    }
    let matrices = locals.iter().map(|local| glam::Affine3A::from_cols_array_2d(&local.to_affine()));
    matrices.fold(glam::Affine3A::IDENTITY, |outer, inner| outer * inner)
}

#[test]
fn a_copy_has_the_clip_s_own_pose_whatever_its_neighbours_play() {
    for seed in 0..20 {
        let mut random = fastrand::Rng::with_seed(seed);
        let content = random_chain(&mut random);
        let (mut world, pack, alone) = world_of(content.clone());
        // The first eight fill their lanes with one clip, and the rest mix the two.
        let crowd = (0..19).map(|index| {
            let (copy, clip) = (world.spawn(pack, HERE).unwrap(), ClipId(if index < 8 { 0 } else { random.u32(0..2) }));
            world
                .instance_mut(copy)
                .unwrap()
                .play(clip)
                .unwrap()
                .set_looping(false)
                .unwrap()
                .seek(f64::from(index) / 16.0);
            (copy, clip)
        });
        let crowd: Vec<_> = crowd.collect();
        world.advance(0.25);
        for (copy, clip) in crowd {
            let time = world.instance(copy).unwrap().time();
            world.instance_mut(alone).unwrap().play(clip).unwrap().set_looping(false).unwrap().seek(time);
            let [found, by_itself] =
                [copy, alone].map(|id| world.instance(id).unwrap().node_transform(NodeId(5)).unwrap());
            assert_eq!(found, by_itself);
            let wanted = end_of_chain(&content, &content.animations.clips[clip.index()], time as f32);
            assert!(glam::Affine3A::from_cols_array_2d(&found).abs_diff_eq(wanted, 1e-5), "{found:?} is not {wanted}");
        }
    }
}

#[test]
fn a_far_scene_stays_where_it_is_and_keeps_its_shape_when_it_is_brought_near() {
    const FAR: f32 = 5e6;
    let mut content = yard();
    let near = std::mem::take(&mut content.scene);
    for mut node in near.nodes() {
        node.transform.translation[0] = if node.parent.is_none() { FAR } else { 0.0625 };
        content.scene.add_node(&node);
    }
    let curve = Curve::new(Interpolation::Linear, 3, vec![0.0, 2.0], vec![FAR, 0.0, 100.0, FAR, 6.0, 100.0]);
    let binding = Binding {
        curve: content.animations.add_curve(curve),
        target: Target::Node(NodeId(0), NodeProperty::Translation),
    };
    let rise = content.animations.add_clip("rise", vec![binding]);

    let (mut world, pack, in_place) = world_of(content);
    assert_eq!(load_position(&world, in_place), [FAR, 1.0, 100.0]);
    assert_eq!(world.instance(in_place).unwrap().transform(), HERE);
    assert!((world.model(pack).unwrap().origin()[0] - FAR).abs() <= 1.0);

    let brought = world.spawn(pack, at([-FAR, 0.0, 0.0]).to_affine()).unwrap();
    assert_eq!(load_position(&world, brought), [0.125, 1.0, 100.0]);
    world.instance_mut(brought).unwrap().play(Clips::One(rise)).unwrap();
    world.advance(1.0);
    assert_eq!(load_position(&world, brought), [0.125, 4.0, 100.0]);
}

#[test]
fn a_copy_that_flew_far_leaves_no_trace_in_the_boxes_that_light_is_fitted_to() -> Result<()> {
    let (mut world, pack, _) = world_of(yard());
    let boxes = |world: &mut World| {
        let group = world.groups.values_mut().next().unwrap();
        group.refit();
        [group.loose_bounds(), group.still.now.bounds]
    };
    let (before, bullet) = (boxes(&mut world), world.spawn(pack, HERE)?);
    world.instance_mut(bullet)?.set_transform(at([2e4, 0.0, 0.0]).to_affine())?;
    assert!(boxes(&mut world).iter().all(|bounds| bounds.max[0] > 2e4));
    world.despawn(bullet)?;
    assert_eq!(boxes(&mut world), before);
    Ok(())
}

#[test]
fn emptied_groups_are_used_again_and_do_not_pile_up() -> Result<()> {
    let (mut world, _, id) = world_of(yard());
    let flash = |world: &mut World, parameter| -> Result<GroupKey> {
        let value = vec![0.5; Target::Material(MaterialId(0), parameter).components().unwrap()];
        world.instance_mut(id)?.set_material_value(MaterialId(0), parameter, &value)?;
        let group = world.locate(id)?.0;
        world.instance_mut(id)?.reset_material(MaterialId(0)).map(|_| group)
    };
    assert_eq!(flash(&mut world, Parameter::Emissive)?, flash(&mut world, Parameter::Emissive)?);
    Parameter::ALL.iter().try_for_each(|&parameter| flash(&mut world, parameter).map(drop))?;
    assert_eq!(world.groups.len(), 1 + MAX_EMPTIED_GROUPS);
    Ok(())
}
