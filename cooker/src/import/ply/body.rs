//! Reads each element that follows the header, and names what it passes over.

use super::faces::{self, Primitives};
use super::header::{Element, Header};
use super::values::{Source, for_each_record};
use super::vertices::Vertices;
use crate::diagnostic::{Kind, Result, Warnings, quoted, refuse};
use crate::import::scan::color;

/// A header of nonsense must not give a message as long as itself.
const MAX_NAMED: usize = 32;

/// The geometry, in which every index is of a vertex that is finite.
#[derive(Default)]
pub struct Body {
    pub vertices: Vertices,
    pub triangles: Primitives,
    pub lines: Primitives,
    /// Whether the file has no faces or edges, not even faulty ones.
    pub is_point_cloud: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Vertices,
    Faces,
    Strips,
    Edges,
}

pub fn read<'a, S: Source<'a>>(header: &Header, mut source: S, warnings: &mut Warnings) -> Result<Body> {
    let (mut body, mut left_out) = (Body { is_point_cloud: true, ..Body::default() }, Vec::new());
    let (mut taken, mut waiting) = (Vec::new(), Vec::new());
    for element in header.elements.iter().filter(|element| element.count > 0) {
        let role = role_of(element).filter(|role| !taken.contains(role));
        taken.extend(role);
        match role {
            Some(role) if taken.contains(&Role::Vertices) => {
                body.add(role, element, &mut source, &mut left_out, warnings)?;
                continue;
            }
            // Faces that come before their vertices are read last.
            Some(role) => waiting.push((role, element, source.clone())),
            None => left_out.push(format!("the element {}", quoted(&element.name))),
        }
        for_each_record(element, &[], &mut source, &mut Warnings::default(), |_, _| Ok(()))?;
    }
    for (role, element, mut source) in waiting {
        body.add(role, element, &mut source, &mut left_out, warnings)?;
    }

    if !source.is_spent() {
        let message = "there is more data than the header counts, and the rest is ignored; a count may be too low";
        warnings.add(Kind::Invalid, "", message);
    }
    if !left_out.is_empty() {
        let more = if left_out.len() > MAX_NAMED { " and more" } else { "" };
        left_out.truncate(MAX_NAMED);
        let message = format_args!("what a pack has no place for is left out: {}{more}", left_out.join(", "));
        warnings.add(Kind::UnusedAttribute, "", message);
    }
    // Splitting vertices can make as many as there are corners.
    let corner_count = body.triangles.indices.len() + body.lines.indices.len();
    if corner_count + body.vertices.count() >= u32::MAX as usize {
        refuse!(
            Limit,
            "",
            "its vertices and its {corner_count} corners are over the limit of {} together",
            u32::MAX - 1
        );
    }
    Ok(body)
}

fn role_of(element: &Element) -> Option<Role> {
    match &*element.name.to_ascii_lowercase() {
        "vertex" => Some(Role::Vertices),
        "face" => Some(Role::Faces),
        "tristrips" => Some(Role::Strips),
        "edge" if faces::has_ends(element) => Some(Role::Edges),
        _ => None,
    }
}

impl Body {
    fn add<'a>(
        &mut self,
        role: Role,
        element: &Element,
        source: &mut impl Source<'a>,
        left_out: &mut Vec<String>,
        warnings: &mut Warnings,
    ) -> Result<()> {
        let used;
        match role {
            Role::Vertices => (self.vertices, used) = Vertices::read(element, source, warnings)?,
            Role::Edges => (self.lines, used) = faces::read_edges(element, &self.vertices, source, warnings)?,
            Role::Faces => {
                let strips = std::mem::take(&mut self.triangles);
                (self.triangles, used) = faces::read_faces(element, &self.vertices, source, warnings)?;
                self.add_strips(strips);
            }
            Role::Strips => {
                let strips;
                (strips, used) = faces::read_strips(element, &self.vertices, source, warnings)?;
                self.add_strips(strips);
            }
        }
        self.is_point_cloud &= role == Role::Vertices;
        let unused = element.properties.iter().enumerate().filter(|(place, _)| !used.contains(place));
        left_out.extend(unused.map(|(_, property)| quoted(&format!("{}.{}", element.name, property.name))));
        Ok(())
    }

    /// Strips have no colours or coordinates of their own, so the faces' lists are padded for them.
    fn add_strips(&mut self, strips: Primitives) {
        let (Primitives { indices, colors, uvs, textures }, vertex_uvs) = (&mut self.triangles, &self.vertices.uvs);
        if !uvs.is_empty() {
            uvs.extend(
                strips.indices.iter().map(|&vertex| vertex_uvs.get(vertex as usize).copied().unwrap_or_default()),
            );
        }
        indices.extend(strips.indices);
        if !colors.is_empty() {
            colors.resize(indices.len() / 3, color::GREY);
        }
        if !textures.is_empty() {
            textures.resize(indices.len() / 3, if vertex_uvs.is_empty() { faces::NO_TEXTURE } else { 0 });
        }
    }
}
