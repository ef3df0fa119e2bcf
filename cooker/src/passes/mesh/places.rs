//! Which of a mesh's vertices have one position. The two sides of a seam are in one place.

use meshopt::VertexDataAdapter;

const END: u32 = u32::MAX;

pub fn adapter(positions: &[[f32; 3]]) -> VertexDataAdapter<'_> {
    VertexDataAdapter::new(bytemuck::cast_slice(positions), 12, 0).expect("the bytes are whole positions")
}

/// For each vertex, the first one that has its position.
pub fn first_at_each(positions: &[[f32; 3]]) -> Vec<u32> {
    meshopt::generate_position_remap(&adapter(positions))
}

/// The vertices of each place, as lists in rising order.
pub struct PlaceLists(Vec<u32>);

impl PlaceLists {
    /// `places` is from [`first_at_each`].
    pub fn new(places: &[u32]) -> Self {
        let mut next = vec![END; places.len()];
        for (vertex, &place) in places.iter().enumerate().rev().filter(|(vertex, place)| *vertex != **place as usize) {
            next[vertex] = std::mem::replace(&mut next[place as usize], vertex as u32);
        }
        Self(next)
    }

    /// Yields `first`, and then the later vertices of its place.
    #[inline]
    pub fn starting_at(&self, first: u32) -> impl Iterator<Item = u32> {
        std::iter::successors(Some(first), |&vertex| Some(self.0[vertex as usize]).filter(|&next| next != END))
    }
}
