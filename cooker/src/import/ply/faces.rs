//! The elements that join vertices: `face`, `tristrips` and `edge`.
//!
//! Each reader also returns the places of the properties that it used.

use super::colors::Colors;
use super::header::Element;
use super::values::{Source, capacity, for_each_record};
use super::vertices::{Vertices, flipped_uv};
use crate::diagnostic::{Kind, Result, Warnings, quoted, refuse};
use crate::import::polygon;

const INDEX_NAMES: [&str; 2] = ["vertex_indices", "vertex_index"];
/// The texture number of a face that has none.
pub const NO_TEXTURE: u32 = u32::MAX;

/// Triangles or lines. The lists beside `indices` are empty if the file lacks them.
#[derive(Default)]
pub struct Primitives {
    pub indices: Vec<u32>,
    /// One for each primitive.
    pub colors: Vec<[u16; 4]>,
    /// One for each index.
    pub uvs: Vec<[f32; 2]>,
    /// One for each primitive: its place among the file's textures.
    pub textures: Vec<u32>,
}

fn index_list(element: &Element) -> Result<usize> {
    let Some(place) = element.list(&INDEX_NAMES) else {
        refuse!(Unsupported, element.line, "{} has no list called vertex_indices", quoted(&element.name));
    };
    Ok(place)
}

pub fn read_faces<'a>(
    element: &Element,
    vertices: &Vertices,
    source: &mut impl Source<'a>,
    warnings: &mut Warnings,
) -> Result<(Primitives, Vec<usize>)> {
    let (list, uv_list, texture) = (index_list(element)?, element.list(&["texcoord"]), element.scalar(&["texnumber"]));
    // Programs that write both kinds of colour work out those of the faces from those of the vertices.
    let mut colors = Colors::of(element).filter(|_| vertices.colors.is_empty());
    let mut used: Vec<usize> = [Some(list), uv_list, texture].into_iter().flatten().collect();
    let mut faces = Primitives::default();
    // A triangle takes four values, and the capacity counts one.
    faces.indices.reserve_exact(capacity(element, source).min(source.bytes_left() / 4) * 3);

    let (mut corners, mut outline, mut polygon_order) = (Vec::new(), Vec::new(), Vec::new());
    for_each_record(element, &used, source, warnings, |record, warnings| {
        corners.clear();
        for &value in &record.lists[list] {
            corners.push(vertices.index(value, record.place)?);
        }
        let order: &[u32] = match corners.len() {
            ..3 => {
                warnings.add(Kind::FewCorners, record.place, "it has too few corners, and is left out");
                return Ok(());
            }
            3 => &[0, 1, 2],
            _ => {
                outline.clear();
                outline.extend(corners.iter().map(|&vertex| vertices.points.exact(vertex as usize)));
                polygon::triangulate(&outline, record.place, &mut polygon_order)?;
                &polygon_order
            }
        };
        faces.indices.extend(order.iter().map(|&corner| corners[corner as usize]));
        if let Some(colors) = &mut colors {
            colors.push(record, order.len() / 3);
        }

        let mut has_uvs = true;
        if let Some(values) = uv_list.map(|place| &record.lists[place]) {
            has_uvs = values.len() == corners.len() * 2;
            if !has_uvs && !values.is_empty() {
                let (found, count) = (values.len(), corners.len());
                let message =
                    format_args!("its {found} texture coordinates do not fit its {count} corners, and are ignored");
                warnings.add(Kind::AttributeCount, record.place, message);
            }
            faces.uvs.extend(order.iter().map(|&corner| match has_uvs {
                true => flipped_uv(values.as_chunks().0[corner as usize], record.place, warnings),
                false => vertices.uvs.get(corners[corner as usize] as usize).copied().unwrap_or_default(),
            }));
            has_uvs |= !vertices.uvs.is_empty();
        }
        if uv_list.or(texture).is_some() {
            let number = texture.map_or(0.0, |place| record.scalars[place]);
            let number = if has_uvs && number >= 0.0 { number as u32 } else { NO_TEXTURE };
            faces.textures.extend(std::iter::repeat_n(number, order.len() / 3));
        }
        Ok(())
    })?;
    used.extend(colors.iter().flat_map(Colors::places));
    faces.colors = colors.map(Colors::finish).unwrap_or_default();
    Ok((faces, used))
}

/// An index of -1 starts a new strip.
pub fn read_strips<'a>(
    element: &Element,
    vertices: &Vertices,
    source: &mut impl Source<'a>,
    warnings: &mut Warnings,
) -> Result<(Primitives, Vec<usize>)> {
    let (list, mut strips) = (index_list(element)?, Primitives::default());
    for_each_record(element, &[list], source, warnings, |record, _| {
        for strip in record.lists[list].split(|&value| value == -1.0 || value == f64::from(u32::MAX)) {
            for (nth, window) in strip.windows(3).enumerate() {
                // Every second triangle of a strip is wound the other way, and those without area only join strips.
                let [a, b, c] = [nth % 2, 1 - nth % 2, 2].map(|corner| vertices.index(window[corner], record.place));
                let [a, b, c] = [a?, b?, c?];
                if a != b && b != c && a != c {
                    strips.indices.extend([a, b, c]);
                }
            }
        }
        Ok(())
    })?;
    Ok((strips, vec![list]))
}

/// The places of the two ends of an edge.
fn edge_ends(element: &Element) -> Option<[usize; 2]> {
    element.scalars(&[["vertex1", "vertex2"], ["v0", "v1"], ["v1", "v2"]])
}

/// An edge has two ends, or a list of vertices that it runs through.
pub fn read_edges<'a>(
    element: &Element,
    vertices: &Vertices,
    source: &mut impl Source<'a>,
    warnings: &mut Warnings,
) -> Result<(Primitives, Vec<usize>)> {
    let (ends, mut colors, mut edges) = (edge_ends(element), Colors::of(element), Primitives::default());
    let mut used = match ends {
        Some(ends) => ends.to_vec(),
        None => vec![index_list(element)?],
    };
    for_each_record(element, &used, source, warnings, |record, _| {
        let pair = ends.map(|ends| ends.map(|place| record.scalars[place]));
        let path = pair.as_ref().map_or(&record.lists[used[0]][..], |pair| pair);
        for &value in path.windows(2).flatten() {
            edges.indices.push(vertices.index(value, record.place)?);
        }
        if let Some(colors) = &mut colors {
            colors.push(record, path.len().saturating_sub(1));
        }
        Ok(())
    })?;
    used.extend(colors.iter().flat_map(Colors::places));
    edges.colors = colors.map(Colors::finish).unwrap_or_default();
    Ok((edges, used))
}

/// Whether an `edge` element says which vertices it joins.
pub fn has_ends(element: &Element) -> bool {
    edge_ends(element).is_some() || element.list(&INDEX_NAMES).is_some()
}
