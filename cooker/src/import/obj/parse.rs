//! Reads an OBJ file's statements into lists.

use std::collections::HashMap;
use std::ops::Range;

use firepack::{FAR_DISTANCE, Topology};
use glam::{DVec3, Vec3};

use super::polypaint::Polypaint;
use super::skipped::Skipped;
use super::statements::{self, numbers, unquoted, words};
use crate::diagnostic::{Kind, Line, Result, Warnings, quoted, refuse};
use crate::text;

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
    /// What rounding took off each position, up to the last that is far enough away for that to matter.
    pub remainders: Vec<Vec3>,
    /// The vertex colours as the file has them, up to the last position that has one.
    pub colors: Vec<Option<[f32; 3]>>,
    /// ZBrush's colours out of 255, up to the last position that has one.
    pub polypaint: Vec<Option<[u8; 3]>>,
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
    /// Whether a statement has shown that the vertices are meant to be joined, so that they are no point cloud.
    has_surfaces: bool,
    /// Until then, each run of vertices: its object and material, and its first line and position.
    runs: Vec<((usize, usize), Line, usize)>,
    polypaint: Polypaint,
    ignored: Skipped,
    free_form: Skipped,
    unknown: Skipped,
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
    statements::for_each_with_comments(text, |line, keyword, rest| parser.statement(line, keyword, rest, warnings))?;
    if !parser.has_surfaces && parser.file.uvs.is_empty() {
        parser.add_point_cloud();
    }
    let Parser { mut file, polypaint, ignored, free_form, unknown, .. } = parser;
    free_form.report(Kind::FreeForm, "free-form curves and surfaces are left out; export them as polygons", warnings);
    unknown.report(Kind::UnknownWord, "lines that are not OBJ are skipped", warnings);
    ignored.report(Kind::IgnoredStatement, "statements that a pack has no place for are ignored", warnings);
    file.polypaint = polypaint.finish(file.positions.len(), warnings);
    file.unknown_count = unknown.line_count;
    file.check_corners(warnings)?;
    Ok(file)
}

impl Parser {
    fn statement(&mut self, line: Line, keyword: &str, rest: &str, warnings: &mut Warnings) -> Result<()> {
        let file = &mut self.file;
        match keyword {
            "v" => self.vertex(line, rest)?,
            "#" => {
                self.polypaint.comment(line, rest);
                return Ok(());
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
            "g" => {}
            "mg" | "vp" | "lod" | "bevel" | "c_interp" | "d_interp" | "usemap" | "maplib" => {
                self.ignored.add(keyword, line)
            }
            "cstype" | "deg" | "bmat" | "step" | "curv" | "curv2" | "surf" | "parm" | "trim" | "hole" | "scrv"
            | "sp" | "end" | "con" | "ctech" | "stech" => {
                self.has_surfaces = true;
                self.free_form.add(keyword, line);
            }
            _ => {
                self.unknown.add(keyword, line);
                return Ok(());
            }
        }
        self.file.statement_count += 1;
        Ok(())
    }

    fn vertex(&mut self, line: Line, rest: &str) -> Result<()> {
        let (index, file) = (self.file.positions.len(), &mut self.file);
        let ([x, y, z, red, green, blue], count) = numbers(rest, 3, line)?;
        file.positions.push([x, y, z]);
        if count == 6 {
            file.colors.resize(index, None);
            file.colors.push(Some([red, green, blue]));
        }
        // A model whose middle is far away starts somewhat nearer. Other files are spared the second reading.
        let rounded = Vec3::new(x, y, z);
        if rounded.abs().max_element() >= FAR_DISTANCE / 2.0 {
            let mut exact = words(rest).filter_map(|word| text::exact_number(word.trim_end_matches(',')));
            let exact = DVec3::from([(); 3].map(|()| exact.next().unwrap_or_default()));
            file.remainders.resize(index, Vec3::ZERO);
            file.remainders.push((exact - rounded.as_dvec3()).as_vec3());
        }
        self.polypaint.close(index);
        let owners = (self.object, self.material);
        if !self.has_surfaces && self.runs.last().is_none_or(|(last, ..)| *last != owners) {
            self.runs.push((owners, line, index));
        }
        Ok(())
    }

    fn element(&mut self, topology: Topology, line: Line, rest: &str, warnings: &mut Warnings) -> Result<()> {
        self.has_surfaces = true;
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

        self.add_element(
            topology,
            Element { line, corners: start..self.file.corners.len(), smoothing_group: self.smoothing_group },
        );
        Ok(())
    }

    /// Scanners write their points as `v` lines alone, with no `p`.
    fn add_point_cloud(&mut self) {
        let count = self.file.positions.len();
        self.file.corners.extend((0..count as u32).map(|position| Corner { position, uv: None, normal: None }));
        let runs = std::mem::take(&mut self.runs);
        let ends = runs.iter().skip(1).map(|&(.., first)| first).chain([count]);
        for (&(owners, line, first), end) in runs.iter().zip(ends) {
            (self.object, self.material) = owners;
            self.add_element(Topology::Points, Element { line, corners: first..end, smoothing_group: 0 });
        }
    }

    fn add_element(&mut self, topology: Topology, element: Element) {
        let file = &mut self.file;
        let key @ (object, material, _) = (self.object, self.material, topology);
        if file.parts.get(self.last_part).is_none_or(|part| (part.object, part.material, part.topology) != key) {
            self.last_part = *self.parts.entry(key).or_insert_with(|| {
                file.parts.push(Part { object, material, topology, elements: Vec::new() });
                file.parts.len() - 1
            });
        }
        file.parts[self.last_part].elements.push(element);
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
    /// A position as the file has it, if it is far away.
    pub fn exact_position(&self, index: u32) -> DVec3 {
        let remainder = self.remainders.get(index as usize).copied().unwrap_or_default();
        Vec3::from(self.positions[index as usize]).as_dvec3() + remainder.as_dvec3()
    }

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
