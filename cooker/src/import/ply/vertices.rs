//! The `vertex` element.

use firepack::PackedNormal;
use glam::DVec3;

use super::colors::Colors;
use super::header::Element;
use super::values::{Place, Source, capacity, for_each_record};
use crate::diagnostic::{Kind, Result, Warnings, refuse};
use crate::import::normals::is_direction;
use crate::import::scan::points::Points;

/// This stands for a normal that is zero or NaN. No direction packs to it.
pub const NO_NORMAL: PackedNormal = PackedNormal([i16::MIN; 2]);

const NORMAL_NAMES: [[&str; 3]; 2] = [["nx", "ny", "nz"], ["normal_x", "normal_y", "normal_z"]];
const UV_NAMES: [[&str; 2]; 4] = [["s", "t"], ["u", "v"], ["texture_u", "texture_v"], ["texture_s", "texture_t"]];

/// Each list of attributes is empty, or as long as the points.
#[derive(Default)]
pub struct Vertices {
    /// They need not be finite: a depth camera writes NaN where it saw nothing.
    pub points: Points,
    pub has_holes: bool,
    pub normals: Vec<PackedNormal>,
    pub colors: Vec<[u16; 4]>,
    pub uvs: Vec<[f32; 2]>,
}

impl Vertices {
    /// Returns the places of the properties that it read too.
    pub fn read<'a>(
        element: &Element,
        source: &mut impl Source<'a>,
        warnings: &mut Warnings,
    ) -> Result<(Self, Vec<usize>)> {
        let Some(position) = element.scalars(&[["x", "y", "z"]]) else {
            refuse!(Unsupported, element.line, "its vertices do not have the properties x, y and z");
        };
        if element.count >= u32::MAX as usize {
            refuse!(Limit, element.line, "its {} vertices are over the limit of {}", element.count, u32::MAX - 1);
        }
        let (normal, uv, mut colors) =
            (element.scalars(&NORMAL_NAMES), element.scalars(&UV_NAMES), Colors::of(element));
        let (mut vertices, count) = (Self::default(), capacity(element, source));
        vertices.points.rounded.reserve_exact(count);
        vertices.normals.reserve_exact(normal.map_or(0, |_| count));
        vertices.uvs.reserve_exact(uv.map_or(0, |_| count));
        colors.iter_mut().for_each(|colors| colors.reserve(count));

        for_each_record(element, &[], source, warnings, |record, warnings| {
            let point = DVec3::from(position.map(|place| record.scalars[place]));
            vertices.has_holes |= !point.as_vec3().is_finite();
            vertices.points.push(point);
            if let Some(normal) = normal.map(|places| places.map(|place| record.scalars[place] as f32)) {
                vertices.normals.push(if is_direction(normal) { PackedNormal::new(normal) } else { NO_NORMAL });
            }
            if let Some(places) = uv {
                vertices.uvs.push(flipped_uv(places.map(|place| record.scalars[place]), record.place, warnings));
            }
            if let Some(colors) = &mut colors {
                colors.push(record, 1);
            }
            Ok(())
        })?;

        let mut used = position.to_vec();
        used.extend(normal.into_iter().flatten().chain(uv.into_iter().flatten()));
        used.extend(colors.iter().flat_map(Colors::places));
        vertices.colors = colors.map(Colors::finish).unwrap_or_default();
        Ok((vertices, used))
    }

    pub fn count(&self) -> usize {
        self.points.rounded.len()
    }

    pub fn is_finite(&self, index: u32) -> bool {
        !self.has_holes || self.points.rounded[index as usize].iter().all(|coordinate| coordinate.is_finite())
    }

    /// The vertex that a face or an edge names.
    #[inline]
    pub fn index(&self, value: f64, place: Place<'_>) -> Result<u32> {
        let (index, count) = (value as u32, self.count());
        if f64::from(index) != value || index as usize >= count {
            refuse!(OutOfRange, place, "vertex {value} is out of range: there are {count}, and they count from 0");
        }
        if !self.is_finite(index) {
            refuse!(
                Invalid,
                place,
                "vertex {index} is at {:?}, which is not finite",
                self.points.rounded[index as usize]
            );
        }
        Ok(index)
    }
}

/// PLY counts v from the bottom of the image.
#[inline]
pub fn flipped_uv([u, v]: [f64; 2], place: Place<'_>, warnings: &mut Warnings) -> [f32; 2] {
    let uv = [u as f32, 1.0 - v as f32];
    if uv.iter().all(|coordinate| coordinate.is_finite()) {
        return uv;
    }
    warnings.add(Kind::NanUv, place, "a texture coordinate is not finite, so the coordinates are read as 0");
    [0.0, 1.0]
}
