//! What a game draws over the frame: triangles in the picture's pixels, as any UI toolkit hands them over.

use std::fmt;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use firepack::Filter;

use crate::{Error, Result};

/// A corner of a [`UiMesh`].
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct UiVertex {
    /// In pixels from the picture's top left corner.
    pub position: [f32; 2],
    /// From 0 to 1 across the texture, from its top left corner.
    pub uv: [f32; 2],
    /// In sRGB, with an alpha that the colour is not multiplied by. It multiplies the texture.
    pub color: [u8; 4],
}

/// Triangles that are blended over the finished picture, in their order and in linear light. See
/// [`Player::ui_mut`](crate::Player::ui_mut).
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct UiMesh {
    /// The corners.
    pub vertices: Vec<UiVertex>,
    /// Three for each triangle, which shows from either side.
    pub indices: Vec<u32>,
    /// Without one, the vertices' colours are drawn as they are.
    pub texture: Option<UiTexture>,
    /// The top left and the bottom right corner of the only part of the picture that it may cover.
    pub clip: Option<[[f32; 2]; 2]>,
}

impl UiMesh {
    /// Adds a rectangle between two corners, which shows the part of the texture between two others.
    pub fn add_rectangle(&mut self, corners: [[f32; 2]; 2], uvs: [[f32; 2]; 2], color: [u8; 4]) -> &mut Self {
        let first = self.vertices.len() as u32;
        let vertex = |[x, y]: [usize; 2]| UiVertex {
            position: [corners[x][0], corners[y][1]],
            uv: [uvs[x][0], uvs[y][1]],
            color,
        };
        self.vertices.extend([[0, 0], [1, 0], [0, 1], [1, 1]].map(vertex));
        self.indices.extend([0, 1, 2, 2, 1, 3].map(|corner| first + corner));
        self
    }

    pub(crate) fn check(&self, number: usize) -> Result<()> {
        let (indices, vertices) = (self.indices.len(), self.vertices.len());
        let cause = match self.indices.iter().find(|index| **index as usize >= vertices) {
            Some(index) => format!("index {index} is outside its {vertices} vertices"),
            None if !indices.is_multiple_of(3) => format!("its {indices} indices are not whole triangles"),
            None => return Ok(()),
        };
        Err(Error::Argument(format!("UI mesh {number}: {cause}")))
    }
}

/// An image for [`UiMesh`]es, such as a font's atlas. Clones share it.
///
/// It goes to the device with the first frame that shows it, and leaves when the last clone is dropped. To change it, make
/// another.
#[derive(Clone)]
pub struct UiTexture(pub(crate) Arc<Texels>);

pub(crate) struct Texels {
    pub size: [u32; 2],
    pub texels: Vec<[u8; 4]>,
    pub filter: Filter,
}

impl UiTexture {
    /// `texels` go row by row from the top, in sRGB, with an alpha that the colour is not multiplied by.
    pub fn new(size @ [width, height]: [u32; 2], texels: Vec<[u8; 4]>, filter: Filter) -> Result<Self> {
        if texels.is_empty() || texels.len() as u64 != u64::from(width) * u64::from(height) {
            return Err(Error::Argument(format!(
                "{} texels do not make a texture of {width} x {height}",
                texels.len()
            )));
        }
        Ok(Self(Arc::new(Texels { size, texels, filter })))
    }
}

impl fmt::Debug for UiTexture {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("UiTexture").field("size", &self.0.size).finish_non_exhaustive()
    }
}
