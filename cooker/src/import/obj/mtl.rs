//! Reads the statements of an MTL file.

use firepack::UvTransform;

use super::statements::{self, numbers, unquoted, words};
use crate::diagnostic::{Kind, Line, Result, Warnings};
use crate::text::{self, split_word};

#[derive(Default)]
pub struct MtlMaterial {
    pub name: String,
    pub diffuse: Option<[f32; 3]>,
    pub specular: Option<[f32; 3]>,
    pub emissive: Option<[f32; 3]>,
    pub shininess: Option<f32>,
    pub opacity: Option<f32>,
    pub transparency: Option<f32>,
    pub roughness: Option<f32>,
    pub metallic: Option<f32>,
    pub diffuse_map: Option<Map>,
    pub opacity_map: Option<Map>,
    pub emissive_map: Option<Map>,
    pub normal_map: Option<Map>,
    /// The first map that would change the picture and has no place in a pack.
    pub ignored_map: Option<(String, Line)>,
}

pub struct Map {
    pub line: Line,
    pub path: String,
    pub transform: UvTransform,
    pub clamps: bool,
}

/// A value that cannot be read keeps its default, with a warning.
pub fn parse(text: &str, warnings: &mut Warnings) -> Result<Vec<MtlMaterial>> {
    let mut materials: Vec<MtlMaterial> = Vec::new();
    statements::for_each(text, |line, keyword, rest| {
        if keyword == "newmtl" {
            materials.push(MtlMaterial { name: unquoted(rest).to_owned(), ..MtlMaterial::default() });
        } else if let Some(Err(error)) = materials.last_mut().map(|material| material.set(line, keyword, rest)) {
            warnings.add(Kind::MtlValue, line, format_args!("{}, so the line is skipped", error.message));
        }
        Ok(())
    })?;
    Ok(materials)
}

impl MtlMaterial {
    fn set(&mut self, line: Line, keyword: &str, rest: &str) -> Result<()> {
        let color = || numbers(rest, 1, line).map(|(rgb, count)| Some(if count < 3 { [rgb[0]; 3] } else { rgb }));
        let scalar = || numbers(rest.trim_start_matches("-halo"), 1, line).map(|([number], _)| Some(number));
        match keyword {
            "kd" => self.diffuse = color()?,
            "ks" => self.specular = color()?,
            "ke" => self.emissive = color()?,
            "ns" => self.shininess = scalar()?,
            "d" => self.opacity = scalar()?,
            "tr" => self.transparency = scalar()?,
            "pr" => self.roughness = scalar()?,
            "pm" => self.metallic = scalar()?,
            "map_kd" => self.diffuse_map = Map::parse(rest, line),
            "map_d" => self.opacity_map = Map::parse(rest, line),
            "map_ke" => self.emissive_map = Map::parse(rest, line),
            "norm" | "map_kn" => self.normal_map = Map::parse(rest, line),
            "bump" | "map_bump" | "disp" | "map_ks" | "map_ns" | "map_pr" | "map_pm"
                if words(rest).next().is_some() =>
            {
                self.ignored_map.get_or_insert((keyword.to_owned(), line));
            }
            _ => {}
        }
        Ok(())
    }
}

impl Map {
    /// Options come first. All that follows them is the path, spaces and all.
    fn parse(mut rest: &str, line: Line) -> Option<Self> {
        let (mut offset, mut scale, mut clamps) = ([0.0; 3], [1.0; 3], false);
        loop {
            let (option, after) = split_word(rest);
            rest = match &*option.to_ascii_lowercase() {
                "-o" => take_numbers(after, &mut offset),
                "-s" => take_numbers(after, &mut scale),
                "-t" | "-mm" | "-bm" | "-boost" | "-texres" => take_numbers(after, &mut [0.0; 3]),
                "-blendu" | "-blendv" | "-cc" | "-imfchan" | "-type" | "-colorspace" => split_word(after).1,
                "-clamp" => {
                    let (switch, after) = split_word(after);
                    clamps = switch.eq_ignore_ascii_case("on");
                    after
                }
                _ => break,
            };
        }
        // The mesh's v has been turned to count from the top.
        let offset = [offset[0], (1.0 - offset[1] - scale[1]).clamp(f32::MIN, f32::MAX)];
        let transform = UvTransform { offset, rotation: 0.0, scale: [scale[0], scale[1]] };
        Some(Self { line, path: unquoted(rest).to_owned(), transform, clamps }).filter(|map| !map.path.is_empty())
    }
}

/// Fills as many of `numbers` as the text starts with, and returns the rest.
fn take_numbers<'a>(mut rest: &'a str, numbers: &mut [f32]) -> &'a str {
    for number in numbers {
        let (word, after) = split_word(rest);
        let Some(parsed) = text::number(word) else { break };
        (*number, rest) = (parsed, after);
    }
    rest
}
