//! A figure whose clips each move it along an axis of their own, so that a position tells how they were mixed.

use firepack::*;
use fireplay::{Error, InstanceId, InstanceMut, PackId, World};
use glam::{Affine3A, Vec3};

pub const HIPS: NodeId = NodeId(1);
pub const SPINE: NodeId = NodeId(2);
pub const HAND: NodeId = NodeId(3);
pub const LEG: NodeId = NodeId(4);
/// It is no part of the figure.
pub const ROCK: NodeId = NodeId(5);

/// Each takes 2 s, at a metre a second: the hips along x, the hips along y, and both the spine and the leg along z.
pub const EAST: ClipId = ClipId(0);
pub const UP: ClipId = ClipId(1);
pub const WAVE: ClipId = ClipId(2);

pub fn at(translation: [f32; 3]) -> Affine {
    Transform::from_translation(translation).to_affine()
}

pub fn ramp(content: &mut SceneContent<'_>, end: &[f32]) -> CurveId {
    let values = [&vec![0.0; end.len()], end].concat();
    content.animations.add_curve(Curve::new(Interpolation::Linear, end.len(), vec![0.0, 2.0], values))
}

/// All its nodes rest at the origin. The hand and the rock show a triangle whose box is the unit cube, and the hand has a light.
pub fn figure() -> SceneContent<'static> {
    let mut content = SceneContent::default();
    let mesh = content.assets.add_mesh(Mesh::new("", vec![[0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 1.0]], vec![0, 1, 2]));
    let material = content.assets.add_material(Material::new("skin"));
    let shown = [content.assets.add_render_object(RenderObject::new(mesh, material))];
    let mut hand = Node::named("hand").under(SPINE).showing(&shown);
    hand.light = Some(content.assets.add_light(Light::new("ring", LightKind::Point, 5.0)));
    let (hips, spine) = (Node::named("hips").under(NodeId(0)), Node::named("spine").under(HIPS));
    for node in [Node::named("figure"), hips, spine, hand, Node::named("leg").under(HIPS)] {
        content.scene.add_node(&node);
    }
    content.scene.add_node(&Node::named("rock").showing(&shown));
    for (nodes, end) in [(&[HIPS][..], [2.0, 0.0, 0.0]), (&[HIPS], [0.0, 2.0, 0.0]), (&[SPINE, LEG], [0.0, 0.0, 2.0])] {
        let curve = ramp(&mut content, &end);
        let bindings =
            nodes.iter().map(|&node| Binding { curve, target: Target::Node(node, NodeProperty::Translation) });
        content.animations.add_clip("", bindings.collect());
    }
    content
}

pub struct Stage {
    pub world: World,
    pub pack: PackId,
    pub id: InstanceId,
}

impl Stage {
    pub fn new(content: SceneContent<'_>) -> Self {
        let mut world = World::new();
        let pack = world.prepare(&content.validate().unwrap()).unwrap();
        Self { id: world.spawn(pack, at([0.0; 3])).unwrap(), world, pack }
    }

    pub fn steer(&mut self) -> InstanceMut<'_> {
        self.world.instance_mut(self.id).unwrap()
    }

    pub fn matrix(&self, node: NodeId) -> Affine3A {
        Affine3A::from_cols_array_2d(&self.world.instance(self.id).unwrap().node_transform(node).unwrap())
    }

    pub fn place(&self, node: NodeId) -> Vec3 {
        self.matrix(node).translation.into()
    }

    /// Where the node is once `seconds` have passed.
    pub fn after(&mut self, seconds: f64, node: NodeId) -> Vec3 {
        self.world.advance(seconds);
        self.place(node)
    }
}

#[track_caller]
pub fn assert_near(found: impl Into<Vec3>, wanted: [f32; 3]) {
    let found = found.into();
    assert!(found.abs_diff_eq(wanted.into(), 1e-4), "{found} is not {wanted:?}");
}

#[track_caller]
pub fn assert_refused<T>(result: fireplay::Result<T>, words: &str) {
    match result {
        Err(Error::Argument(message)) => assert!(message.contains(words), "{message}"),
        other => panic!("{:?} does not say {words:?}", other.err()),
    }
}
