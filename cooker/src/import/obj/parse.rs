//! Reads an OBJ file's statements into lists.

use std::collections::HashMap;
use std::ops::Range;

use firepack::Topology;

use super::statements::{self, numbers, unquoted, words};
use crate::diagnostic::{Kind, Line, Result, Warnings, quoted, refuse};

/// Positions in the lists of an [`ObjFile`].
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Corner {
    pub position: u32,
    pub uv: Option<u32>,
    pub normal: Option<u32>,
}

/// A polygon, a polyline or some points.
pub struct Element {
    pub line: Line,
    pub corners: Range<usize>,
    /// The smoothing group, or 0 for none.
    pub smoothing_group: u32,
}

/// The elements of one object that share a material and a topology.
pub struct Part {
    pub object: usize,
    pub material: usize,
    pub topology: Topology,
    pub elements: Vec<Element>,
}

/// Names in the order of their first use, with the line of that. The first is the empty one.
pub struct Names {
    pub list: Vec<(String, Line)>,
    positions: HashMap<String, usize>,
}

/// A parsed file, in which every corner is in range.
#[derive(Default)]
pub struct ObjFile {
    pub positions: Vec<[f32; 3]>,
    /// The vertex colours as the file has them, up to the last position that has one.
    pub colors: Vec<Option<[f32; 3]>>,
    pub uvs: Vec<[f32; 2]>,
    pub normals: Vec<[f32; 3]>,
    pub corners: Vec<Corner>,
    pub parts: Vec<Part>,
    pub objects: Names,
    pub materials: Names,
    pub libraries: Vec<(String, Line)>,
    /// The lines that were understood, and those that were not.
    pub statement_count: usize,
    pub unknown_count: usize,
}

#[derive(Default)]
struct Parser {
    file: ObjFile,
    object: usize,
    material: usize,
    smoothing_group: u32,
    /// Groups only name the nodes until the first `o`.
    has_objects: bool,
    parts: HashMap<(usize, usize, Topology), usize>,
    last_part: usize,
}

impl Default for Names {
    fn default() -> Self {
        Self { list: vec![(String::new(), Line(0))], positions: HashMap::from([(String::new(), 0)]) }
    }
}

impl Names {
    fn position(&mut self, name: &str, line: Line) -> usize {
        *self.positions.entry(name.to_owned()).or_insert_with(|| {
            self.list.push((name.to_owned(), line));
            self.list.len() - 1
        })
    }
}

pub fn parse(text: &str, warnings: &mut Warnings) -> Result<ObjFile> {
    let mut parser = Parser::default();
    statements::for_each(text, |line, keyword, rest| parser.statement(line, keyword, rest, warnings))?;
    let mut file = parser.file;
    file.check_corners(warnings)?;
    Ok(file)
}

impl Parser {
    fn statement(&mut self, line: Line, keyword: &str, rest: &str, warnings: &mut Warnings) -> Result<()> {
        let file = &mut self.file;
        match keyword {
            "v" => {
                let ([x, y, z, red, green, blue], count) = numbers(rest, 3, line)?;
                if count == 6 {
                    file.colors.resize(file.positions.len(), None);
                    file.colors.push(Some([red, green, blue]));
                }
                file.positions.push([x, y, z]);
            }
            "vt" => file.uvs.push(numbers(rest, 1, line).map_or_else(
                |error| {
                    warnings.add(
                        Kind::NanUv,
                        line,
                        format_args!("{}, so the coordinates are read as 0", error.message),
                    );
                    [0.0; 2]
                },
                |(uv, _)| uv,
            )),
            // One that cannot be read is mended like one that is zero.
            "vn" => file.normals.push(numbers(rest, 3, line).map_or([0.0; 3], |(normal, _)| normal)),
            "f" | "fo" => self.element(Topology::Triangles, line, rest, warnings)?,
            "l" => self.element(Topology::Lines, line, rest, warnings)?,
            "p" => self.element(Topology::Points, line, rest, warnings)?,
            "o" => (self.object, self.has_objects) = (file.objects.position(unquoted(rest), line), true),
            "g" if !self.has_objects => self.object = file.objects.position(unquoted(rest), line),
            "s" => {
                let group = words(rest).next().unwrap_or("0");
                self.smoothing_group = group.parse().unwrap_or_else(|_| group.eq_ignore_ascii_case("on").into());
            }
            "usemtl" => self.material = file.materials.position(unquoted(rest), line),
            "mtllib" => file.libraries.push((rest.to_owned(), line)),
            "g" | "mg" | "vp" | "lod" | "bevel" | "c_interp" | "d_interp" | "usemap" | "maplib" => {}
            "cstype" | "deg" | "bmat" | "step" | "curv" | "curv2" | "surf" | "parm" | "trim" | "hole" | "scrv"
            | "sp" | "end" | "con" | "ctech" | "stech" => {
                warnings.add(
                    Kind::FreeForm,
                    line,
                    "free-form curves and surfaces are left out; export them as polygons",
                );
            }
            _ => {
                warnings.add(
                    Kind::UnknownWord,
                    line,
                    format_args!("{} is not OBJ, so the line is skipped", quoted(keyword)),
                );
                file.unknown_count += 1;
                return Ok(());
            }
        }
        self.file.statement_count += 1;
        Ok(())
    }

    fn element(&mut self, topology: Topology, line: Line, rest: &str, warnings: &mut Warnings) -> Result<()> {
        let file = &mut self.file;
        let start = file.corners.len();
        for word in words(rest) {
            let mut fields = word.split('/');
            let mut next = |count: usize| index(fields.next().unwrap_or(""), count, line);
            let (position, uv, normal) =
                (next(file.positions.len())?, next(file.uvs.len())?, next(file.normals.len())?);
            let Some(position) = position else {
                refuse!(OutOfRange, line, "{} names no vertex; they count from 1", quoted(word))
            };
            file.corners.push(Corner { position, uv, normal });
        }
        if file.corners.len() - start < topology.corners() {
            warnings.add(Kind::FewCorners, line, "it has too few corners, and is left out");
            file.corners.truncate(start);
            return Ok(());
        }

        let key @ (object, material, _) = (self.object, self.material, topology);
        if file.parts.get(self.last_part).is_none_or(|part| (part.object, part.material, part.topology) != key) {
            self.last_part = *self.parts.entry(key).or_insert_with(|| {
                file.parts.push(Part { object, material, topology, elements: Vec::new() });
                file.parts.len() - 1
            });
        }
        let element = Element { line, corners: start..file.corners.len(), smoothing_group: self.smoothing_group };
        file.parts[self.last_part].elements.push(element);
        Ok(())
    }
}

/// A negative index counts back from the `count` items so far. A positive one may name an item that is yet to come.
fn index(field: &str, count: usize, line: Line) -> Result<Option<u32>> {
    let index = match field.parse::<i64>() {
        Ok(0) => return Ok(None),
        Ok(index @ 1..) => index - 1,
        Ok(back) => count as i64 + back,
        Err(_) if field.is_empty() => return Ok(None),
        Err(_) => refuse!(Syntax, line, "{} is not an index", quoted(field)),
    };
    match u32::try_from(index) {
        Ok(index) => Ok(Some(index)),
        Err(_) => refuse!(OutOfRange, line, "index {field} is out of range: there are {count} so far"),
    }
}

impl ObjFile {
    fn check_corners(&mut self, warnings: &mut Warnings) -> Result<()> {
        for element in self.parts.iter().flat_map(|part| &part.elements) {
            for corner in &mut self.corners[element.corners.clone()] {
                let lists = [
                    (&mut Some(corner.position), self.positions.len(), "vertex"),
                    (&mut corner.uv, self.uvs.len(), "texture coordinate"),
                    (&mut corner.normal, self.normals.len(), "normal"),
                ];
                for (slot, count, kind) in lists {
                    let Some(index) = slot.filter(|&index| index as usize >= count) else { continue };
                    if count > 0 || kind == "vertex" {
                        refuse!(
                            OutOfRange,
                            element.line,
                            "{kind} {} is out of range: there are {count}",
                            u64::from(index) + 1
                        );
                    }
                    warnings.add(
                        Kind::AbsentList,
                        element.line,
                        format_args!("it names a {kind}, and the file has none"),
                    );
                    *slot = None;
                }
            }
        }
        Ok(())
    }
}
