//! A mesh's levels of detail cut into clusters, so that each part of one mesh can be drawn in the detail that it needs.

use std::borrow::Cow;
use std::hash::Hasher;

use bytemuck::{Pod, Zeroable, cast_slice};
use twox_hash::XxHash3_64;

use crate::{Indices, Lod, Mesh};

/// A run of neighbouring triangles in one level of detail. A sphere is a centre and a radius, in the mesh's space.
///
/// Draw a cluster if its `error` is small enough when seen at `error_sphere`, and its `coarser_error` is not when seen at
/// `coarser_sphere`. The clusters that pass cover the mesh once, with no cracks.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub struct Cluster {
    /// The sphere around its triangles, before morphing and skinning.
    pub bounds: [f32; 4],
    /// The sphere around all that was simplified together to make it.
    pub error_sphere: [f32; 4],
    /// The `error_sphere` of the clusters that replace it in the next level.
    pub coarser_sphere: [f32; 4],
    /// How far it strays from full detail, in the mesh's units.
    pub error: f32,
    /// The `error` of the clusters that replace it, or `f32::MAX` in the last level.
    pub coarser_error: f32,
    /// Its first triangle, counted through all of [`Mesh::levels`] end to end.
    pub first_triangle: u32,
    /// From 1 to [`Self::MAX_TRIANGLES`].
    pub triangle_count: u8,
    /// Its triangles also lie in a box about the centre of `bounds`. For each axis, this is by how many 256ths of the radius
    /// the box stops short of the sphere.
    pub insets: [u8; 3],
}

impl Cluster {
    /// The most triangles that a cluster can have.
    pub const MAX_TRIANGLES: usize = 128;
}

/// The clusters of a mesh, and the levels of detail that [`Mesh::lods`] has no room for.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ClusterHierarchy<'a> {
    /// They divide each of [`Mesh::levels`] in order, from full detail on.
    pub clusters: Cow<'a, [Cluster]>,
    /// The levels that follow those of [`Mesh::lods`].
    pub further_lods: Vec<Lod<'a>>,
    /// The checksum of the positions and indices that it was made for.
    pub(crate) fingerprint: u64,
}

impl ClusterHierarchy<'_> {
    /// The most further levels that a mesh can have.
    pub const MAX_FURTHER_LODS: usize = 56;
}

impl<'a> Mesh<'a> {
    /// The mesh's clusters, if it has any.
    ///
    /// They describe the positions and indices as they were. If you change those, then validating or writing the content
    /// leaves the clusters out.
    pub fn hierarchy(&self) -> Option<&ClusterHierarchy<'a>> {
        self.hierarchy.as_ref()
    }

    /// Gives the mesh clusters. Call it once the positions, the indices and [`Self::lods`] are final.
    pub fn set_hierarchy(&mut self, clusters: impl Into<Cow<'a, [Cluster]>>, further_lods: Vec<Lod<'a>>) {
        let fingerprint = self.fingerprint();
        self.hierarchy = Some(ClusterHierarchy { clusters: clusters.into(), further_lods, fingerprint });
    }

    /// The indices and the error of every level of detail, from full detail to the coarsest that the hierarchy adds.
    pub fn levels(&self) -> impl Iterator<Item = (&Indices<'a>, f32)> + Clone {
        let further = self.hierarchy.iter().flat_map(|hierarchy| &hierarchy.further_lods);
        std::iter::once((&self.indices, 0.0))
            .chain(self.lods.iter().chain(further).map(|lod| (&lod.indices, lod.error)))
    }

    /// Programs that know nothing of clusters may change a mesh, and must not be refused for it.
    pub(crate) fn has_stale_hierarchy(&self) -> bool {
        self.hierarchy.as_ref().is_some_and(|hierarchy| hierarchy.fingerprint != self.fingerprint())
    }

    fn fingerprint(&self) -> u64 {
        let mut hasher = XxHash3_64::new();
        hasher.write(&[self.topology as u8]);
        hasher.write(cast_slice(&self.positions));
        hasher.write(self.indices.as_bytes());
        for Lod { indices, error } in &self.lods {
            hasher.write(indices.as_bytes());
            hasher.write(&error.to_le_bytes());
        }
        hasher.finish()
    }
}
