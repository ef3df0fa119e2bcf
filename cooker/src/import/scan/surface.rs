//! A mesh in the making, whose vertices are split where their corners need different values.

use std::hash::Hash;

use firepack::{Mesh, PackedNormal, Topology, UvSet};
use foldhash::HashMap;

/// Each list of attributes is empty, or as long as `positions`.
#[derive(Default)]
pub struct Surface {
    pub positions: Vec<[f32; 3]>,
    pub normals: Vec<PackedNormal>,
    pub colors: Vec<[u16; 4]>,
    pub uvs: Vec<[f32; 2]>,
    pub indices: Vec<u32>,
}

impl Surface {
    /// Copies each vertex whose corners differ in `value_at`, and returns the value of every vertex.
    pub fn split<T: Copy + Default + Eq + Hash>(&mut self, value_at: impl Fn(usize) -> T) -> Vec<T> {
        let count = self.positions.len();
        let (mut values, mut is_met) = (vec![T::default(); count], vec![false; count]);
        let (mut copies, mut originals) = (HashMap::default(), Vec::new());
        for (corner, index) in self.indices.iter_mut().enumerate() {
            let (vertex, value) = (*index as usize, value_at(corner));
            if !std::mem::replace(&mut is_met[vertex], true) {
                values[vertex] = value;
            } else if values[vertex] != value {
                *index = *copies.entry((*index, value)).or_insert_with(|| {
                    originals.push(vertex as u32);
                    values.push(value);
                    values.len() as u32 - 1
                });
            }
        }
        drop(copies);
        append_copies(&mut self.positions, &originals);
        append_copies(&mut self.normals, &originals);
        append_copies(&mut self.colors, &originals);
        append_copies(&mut self.uvs, &originals);
        values
    }

    /// One surface for each list of indices, with the vertices that it uses, in their order. Its own indices are dropped.
    pub fn into_parts(self, lists: Vec<Vec<u32>>) -> Vec<Self> {
        const UNUSED: u32 = u32::MAX;
        let (mut numbers, mut parts, list_count) = (vec![UNUSED; self.positions.len()], Vec::new(), lists.len());
        for mut indices in lists {
            let is_new = |&index: &u32| std::mem::replace(&mut numbers[index as usize], 0) == UNUSED;
            let mut used: Vec<u32> = indices.iter().copied().filter(is_new).collect();
            if list_count == 1 && used.len() == self.positions.len() {
                return vec![Self { indices, ..self }];
            }
            used.sort_unstable();
            (0..).zip(&used).for_each(|(number, &vertex)| numbers[vertex as usize] = number);
            indices.iter_mut().for_each(|index| *index = numbers[*index as usize]);
            used.iter().for_each(|&vertex| numbers[vertex as usize] = UNUSED);
            parts.push(Self {
                positions: gathered(&self.positions, &used),
                normals: gathered(&self.normals, &used),
                colors: gathered(&self.colors, &used),
                uvs: gathered(&self.uvs, &used),
                indices,
            });
        }
        parts
    }

    pub fn into_mesh(self, name: &str, topology: Topology) -> Mesh<'static> {
        let mut mesh = Mesh::new(name, self.positions, self.indices);
        (mesh.topology, mesh.normals, mesh.colors) = (topology, self.normals.into(), self.colors.into());
        if !self.uvs.is_empty() {
            mesh.uv_sets.push(UvSet::Float(self.uvs.into()));
        }
        mesh
    }
}

/// An attribute that is absent stays so.
fn gathered<T: Copy>(values: &[T], vertices: &[u32]) -> Vec<T> {
    if values.is_empty() { Vec::new() } else { vertices.iter().map(|&vertex| values[vertex as usize]).collect() }
}

fn append_copies<T: Copy>(values: &mut Vec<T>, originals: &[u32]) {
    let copies = gathered(values, originals);
    values.reserve_exact(copies.len());
    values.extend(copies);
}
