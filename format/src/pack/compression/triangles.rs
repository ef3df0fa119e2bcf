//! The filter for lists of triangles. Most triangles share an edge with a recent one, and their third corner is the next new
//! vertex or closes a fan, as in Rossignac's "Edgebreaker" (1999). Unlike such coders, it keeps each triangle's first corner.

use super::streams::{Stream, push_number, unzigzag, zigzag};
use crate::pack::payload::Decoded;

const EDGES: usize = 64;
const VERTICES: usize = 64;

// The codes of a corner. Those from `RECENT` on count back through the recent vertices.
const NEW: u8 = 0;
const LEFT: u8 = 1;
const RIGHT: u8 = 2;
/// These two are followed by a step from the latest corner, and from the one before it.
const FAR: [u8; 2] = [3, 4];
const RECENT: u8 = 5;

/// What the coder and the decoder both remember. In each list the newest comes last.
#[derive(Default)]
struct History {
    /// The edges that have one triangle so far, in the direction that the other would give them.
    open: Vec<[u32; 2]>,
    recent: Vec<u32>,
    /// One more than the highest vertex so far.
    next: u32,
    /// The latest two corners, counting those of a shared edge.
    latest: [u32; 2],
}

/// Lists are trimmed only now and then, so that adding to one seldom moves it.
#[inline]
fn newest<T>(list: &[T], most: usize) -> impl DoubleEndedIterator<Item = &T> + ExactSizeIterator {
    list[list.len().saturating_sub(most)..].iter().rev()
}

impl History {
    /// The corner that would close an open edge after `edge`, and the one that would close one before it.
    #[inline]
    fn closing(&self, [from, to]: [u32; 2], code: u8) -> Option<u32> {
        let mut open = newest(&self.open, EDGES);
        match code {
            LEFT => open.find(|edge| edge[0] == to).map(|edge| edge[1]),
            _ => open.find(|edge| edge[1] == from).map(|edge| edge[0]),
        }
    }

    #[inline]
    fn meet(&mut self, vertex: u32, code: u8) {
        if code == NEW || FAR.contains(&code) {
            self.recent.push(vertex);
            self.next = self.next.max(vertex.wrapping_add(1));
        }
        self.latest = [vertex, self.latest[0]];
    }

    #[inline]
    fn add(&mut self, [a, b, c]: [u32; 3]) {
        for [from, to] in [[a, b], [b, c], [c, a]] {
            let found = newest(&self.open, EDGES).position(|edge| *edge == [from, to]);
            match found {
                Some(age) => drop(self.open.remove(self.open.len() - 1 - age)),
                None => self.open.push([to, from]),
            }
        }
        if self.open.len() > 4 * EDGES {
            self.open.drain(..self.open.len() - EDGES);
        }
        if self.recent.len() > 4 * VERTICES {
            self.recent.drain(..self.recent.len() - VERTICES);
        }
    }
}

/// Returns a byte for each triangle's shared edge, a code for each other corner, and the steps to the far corners.
pub fn apply(bytes: &[u8], index_bytes: usize, counts: &[usize]) -> Vec<Vec<u8>> {
    let read = |index: &[u8]| index.iter().rfold(0, |number, &byte| number << 8 | u32::from(byte));
    let mut triangles = bytes.chunks_exact(3 * index_bytes);
    let (mut edges, mut corners, mut steps) = (Vec::new(), Vec::new(), Vec::new());
    for &count in counts {
        let mut history = History::default();
        for stored in triangles.by_ref().take(count) {
            let triangle = [0, 1, 2].map(|corner| read(&stored[corner * index_bytes..][..index_bytes]));
            let turned = |turn: usize| [0, 1, 2].map(|corner| triangle[(corner + turn) % 3]);
            let sides = [0, 1, 2].map(|turn| [triangle[turn], triangle[(turn + 1) % 3]]);
            let shared = newest(&history.open, EDGES)
                .enumerate()
                .find_map(|(age, edge)| Some((age, sides.iter().position(|side| side == edge)?)));
            edges.push(shared.map_or(0, |(age, turn)| (1 + age * 3 + turn) as u8));
            let [a, b, c] = turned(shared.map_or(0, |(_, turn)| turn));
            history.latest = shared.map_or(history.latest, |_| [b, a]);
            for vertex in [a, b, c].into_iter().skip(if shared.is_some() { 2 } else { 0 }) {
                let closes = |code: &u8| shared.is_some() && history.closing([a, b], *code) == Some(vertex);
                let age = || newest(&history.recent, VERTICES).position(|recent| *recent == vertex);
                let far_steps = history.latest.map(|from| zigzag(vertex.wrapping_sub(from), 32));
                let nearer = usize::from(far_steps[1] < far_steps[0]);
                let code = ((vertex == history.next).then_some(NEW))
                    .or_else(|| [LEFT, RIGHT].into_iter().find(closes))
                    .unwrap_or_else(|| age().map_or(FAR[nearer], |age| RECENT + age as u8));
                if FAR.contains(&code) {
                    push_number(&mut steps, far_steps[nearer]);
                }
                corners.push(code);
                history.meet(vertex, code);
            }
            history.add([a, b, c]);
        }
    }
    vec![edges, corners, steps]
}

pub fn undo(from: &mut Stream<'_>, index_bytes: usize, counts: &[usize], bytes: &mut [u8]) -> Decoded<()> {
    const UNKNOWN: &str = "a triangle refers to an edge or a vertex that is not there";
    let edges = from.stream_of(bytes.len() / (3 * index_bytes))?;
    let (mut corners, mut steps) = (from.stream()?, from.stream()?);
    let mut triangles = bytes.chunks_exact_mut(3 * index_bytes).zip(edges);
    for &count in counts {
        let mut history = History::default();
        for (stored, &code) in triangles.by_ref().take(count) {
            let shared = usize::from(code).checked_sub(1);
            let edge =
                shared.map(|code| newest(&history.open, EDGES).nth(code / 3).ok_or(UNKNOWN)).transpose()?.copied();
            let mut turned = edge.map_or([0; 3], |[a, b]| [a, b, 0]);
            history.latest = edge.map_or(history.latest, |[a, b]| [b, a]);
            for vertex in &mut turned[if edge.is_some() { 2 } else { 0 }..] {
                let code = corners.byte()?;
                *vertex = match code {
                    NEW => history.next,
                    LEFT | RIGHT => edge.and_then(|edge| history.closing(edge, code)).ok_or(UNKNOWN)?,
                    _ if FAR.contains(&code) => {
                        history.latest[usize::from(code - FAR[0])].wrapping_add(unzigzag(steps.number()?))
                    }
                    _ => *newest(&history.recent, VERTICES).nth((code - RECENT).into()).ok_or(UNKNOWN)?,
                };
                history.meet(*vertex, code);
            }
            history.add(turned);
            for (corner, vertex) in (shared.map_or(0, |code| code % 3)..).zip(turned) {
                match (&mut stored[corner % 3 * index_bytes..], index_bytes) {
                    (place, 2) => place[..2].copy_from_slice(&(vertex as u16).to_le_bytes()),
                    (place, _) => place[..4].copy_from_slice(&vertex.to_le_bytes()),
                }
            }
        }
    }
    if corners.0.is_empty() && steps.0.is_empty() { Ok(()) } else { Err("corners or steps are left over".into()) }
}
