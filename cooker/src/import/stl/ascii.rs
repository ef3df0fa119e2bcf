//! Text STL: solids of facets, each of which is a loop of vertices.

use glam::DVec3;
use rayon::prelude::*;

use super::Solid;
use super::weld::weld;
use crate::diagnostic::{Kind, Line, Result, Warnings, refuse};
use crate::import::polygon;
use crate::import::scan::points::{Placement, Points};
use crate::import::scan::words::{self, Words, shown};
use crate::text;

struct Parser<'a> {
    words: Words<'a>,
    /// Three for each triangle of every solid.
    corners: Points,
    /// Each solid's name and its first corner.
    solids: Vec<(String, usize)>,
    is_in_solid: bool,
    /// The line on which the facet that is being read starts, and its vertices so far.
    facet: Option<Line>,
    outline: Vec<DVec3>,
    triangles: Vec<u32>,
}

pub fn read(text: &[u8], warnings: &mut Warnings) -> Result<(Vec<Solid>, Placement)> {
    let mut parser = Parser {
        words: Words::new(text, Line(1)),
        corners: Points::default(),
        solids: Vec::new(),
        is_in_solid: false,
        facet: None,
        outline: Vec::new(),
        triangles: Vec::new(),
    };
    if parser.words.clone().next_word().is_none() {
        refuse!(Damaged, "", "it is empty; export it again");
    }
    while let Some(word) = parser.words.next_word() {
        parser.statement(word, warnings)?;
    }
    let Parser { words, corners, solids, is_in_solid, .. } = parser;
    if solids.is_empty() {
        refuse!(Unsupported, "", "it is not an STL file: it is text, and has no \"solid\"");
    }
    if is_in_solid {
        refuse!(Damaged, words.line(), "it is truncated: it ends before \"endsolid\"; copy or export it again");
    }

    // One origin for all rounds a shared vertex alike in each solid.
    let all = 0..corners.rounded.len();
    let (corners, placement) = corners.settle(all);
    let welded = solids.par_iter().enumerate().map(|(index, (name, start))| {
        let end = solids.get(index + 1).map_or(corners.len(), |(_, next)| *next);
        let surface = weld(corners[*start..end].as_chunks().0, |facet| *facet)?;
        Ok(Solid { name: name.clone(), surface, colors: Vec::new() })
    });
    Ok((welded.collect::<Result<_>>()?, placement))
}

impl Parser<'_> {
    fn statement(&mut self, word: &[u8], warnings: &mut Warnings) -> Result<()> {
        // Joining files leaves a byte order mark at the start of each.
        let word = word.strip_prefix("\u{feff}".as_bytes()).unwrap_or(word);
        let is = |keyword: &str| word.eq_ignore_ascii_case(keyword.as_bytes());
        if is("vertex") {
            self.vertex()?;
        } else if is("facet") {
            self.end_facet(warnings)?;
            self.start_facet();
        } else if is("normal") {
            self.skip_normal();
        } else if is("endloop") || is("endfacet") {
            self.end_facet(warnings)?;
        } else if is("outer") || is("loop") || is("outerloop") {
        } else if is("solid") {
            self.end_facet(warnings)?;
            let name = text::utf8_or_windows(self.words.rest_of_line());
            self.solids
                .push((name.trim_matches(text::is_blank).trim_matches('"').to_owned(), self.corners.rounded.len()));
            self.is_in_solid = true;
        } else if is("endsolid") || is("end") {
            // Some programs write `end facet` and `end solid`.
            self.end_facet(warnings)?;
            let rest = self.words.rest_of_line();
            self.is_in_solid &= is("end") && !rest.get(..5).is_some_and(|word| word.eq_ignore_ascii_case(b"solid"));
        } else {
            let message = format_args!("{} is not a word of STL, so the rest of its line is skipped", shown(word));
            warnings.add(Kind::UnknownWord, self.words.line(), message);
            self.words.rest_of_line();
        }
        Ok(())
    }

    fn start_facet(&mut self) {
        if !std::mem::replace(&mut self.is_in_solid, true) {
            self.solids.push((String::new(), self.corners.rounded.len()));
        }
        self.facet = Some(self.words.line());
    }

    /// A normal can be anything that a program prints for NaN, or can be missing.
    fn skip_normal(&mut self) {
        for _ in 0..3 {
            let mut ahead = self.words.clone();
            match ahead.next_word() {
                Some([b'o' | b'O' | b'v' | b'V' | b'e' | b'E', ..]) | None => return,
                Some(_) => self.words = ahead,
            }
        }
    }

    fn vertex(&mut self) -> Result<()> {
        let (line, mut point) = (self.words.line(), DVec3::ZERO);
        if self.facet.is_none() {
            self.start_facet();
        }
        for axis in 0..3 {
            let Some(word) = self.words.next_word() else {
                refuse!(Damaged, line, "it is truncated in a vertex; copy or export it again");
            };
            let Some(number) = words::number(word).filter(|&number| (number as f32).is_finite()) else {
                refuse!(Syntax, line, "a vertex needs three finite numbers, and has {}", shown(word));
            };
            point[axis] = number;
        }
        self.outline.push(point);
        Ok(())
    }

    fn end_facet(&mut self, warnings: &mut Warnings) -> Result<()> {
        let Some(line) = self.facet.take() else { return Ok(()) };
        match self.outline.len() {
            ..3 => warnings.add(Kind::FewCorners, line, "it has too few corners, and is left out"),
            3 => self.outline.iter().for_each(|&point| self.corners.push(point)),
            _ => {
                polygon::triangulate(&self.outline, line, &mut self.triangles)?;
                self.triangles.iter().for_each(|&corner| self.corners.push(self.outline[corner as usize]));
            }
        }
        self.outline.clear();
        Ok(())
    }
}
