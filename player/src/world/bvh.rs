//! A bounding volume hierarchy, which finds the few boxes among many that a ray meets.

use firepack::Aabb;
use glam::Vec3A;

const LEAF_LEN: usize = 4;

/// A binary tree that halves `order` at each step, and so needs no links: the children of node `n` are `2n + 1` and `2n + 2`.
#[derive(Debug)]
pub struct Bvh {
    order: Vec<u32>,
    nodes: Vec<Aabb>,
}

/// The points `origin + direction * t`.
#[derive(Clone, Copy)]
pub struct Line {
    pub origin: Vec3A,
    pub direction: Vec3A,
}

impl Line {
    /// For each axis, the `t` at which it enters the box's slab, and the least `t` at which it leaves one.
    pub fn slabs(&self, bounds: &Aabb) -> (Vec3A, f32) {
        let [low, high] = [bounds.min, bounds.max].map(|corner| Vec3A::from(corner) - self.origin);
        let (first, second) = (low / self.direction, high / self.direction);
        // Along an axis on which it does not move, it is in the slab always or never.
        let (is_level, is_within) =
            (self.direction.cmpeq(Vec3A::ZERO), low.cmple(Vec3A::ZERO) & high.cmpge(Vec3A::ZERO));
        let level = Vec3A::select(is_within, Vec3A::INFINITY, Vec3A::NEG_INFINITY);
        let enters = Vec3A::select(is_level, -level, first.min(second));
        (enters, Vec3A::select(is_level, level, first.max(second)).min_element())
    }

    /// Whether it is in the box anywhere from 0 to `reach`. Rounding errs towards yes.
    pub fn meets(&self, bounds: &Aabb, reach: f32) -> bool {
        let (enters, leaves) = self.slabs(bounds);
        !bounds.is_empty() && enters.max_element().max(0.0) <= leaves.min(reach) * (1.0 + 1e-5)
    }
}

impl Bvh {
    pub fn new(boxes: &[Aabb]) -> Self {
        let leaves = boxes.len().div_ceil(LEAF_LEN).next_power_of_two();
        let mut bvh = Self { order: (0..boxes.len() as u32).collect(), nodes: vec![Aabb::EMPTY; leaves * 2 - 1] };
        split(&mut bvh.nodes, 0, &mut bvh.order, boxes);
        bvh
    }

    pub fn bounds(&self) -> Aabb {
        self.nodes[0]
    }

    /// Calls `test` with the position of each box that `line` may meet within `reach`, which `test` may shorten.
    pub fn visit(&self, line: &Line, reach: &mut f32, test: &mut impl FnMut(usize, &mut f32)) {
        self.visit_node(0, &self.order, line, reach, test);
    }

    fn visit_node(
        &self,
        node: usize,
        items: &[u32],
        line: &Line,
        reach: &mut f32,
        test: &mut impl FnMut(usize, &mut f32),
    ) {
        if !line.meets(&self.nodes[node], *reach) {
            return;
        }
        if items.len() <= LEAF_LEN {
            return items.iter().for_each(|&item| test(item as usize, reach));
        }
        let (low, high) = items.split_at(items.len() / 2);
        let mut halves = [(node * 2 + 1, low), (node * 2 + 2, high)];
        // A hit in the nearer half may spare the other.
        halves.sort_by(|a, b| {
            let [a, b] = [a.0, b.0].map(|half| Vec3A::from(self.nodes[half].center()).dot(line.direction));
            a.total_cmp(&b)
        });
        halves.into_iter().for_each(|(half, items)| self.visit_node(half, items, line, reach, test));
    }
}

fn split(nodes: &mut [Aabb], node: usize, items: &mut [u32], boxes: &[Aabb]) {
    nodes[node] = items.iter().fold(Aabb::EMPTY, |all, &item| all.union(&boxes[item as usize]));
    if items.len() > LEAF_LEN {
        let (axis, middle) = (Vec3A::from(nodes[node].half_size()).max_position(), items.len() / 2);
        let place = |item: &u32| boxes[*item as usize].center()[axis];
        items.select_nth_unstable_by(middle, |a, b| place(a).total_cmp(&place(b)));
        let (low, high) = items.split_at_mut(middle);
        split(nodes, node * 2 + 1, low, boxes);
        split(nodes, node * 2 + 2, high, boxes);
    }
}
