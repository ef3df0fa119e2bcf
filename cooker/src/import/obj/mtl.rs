//! Reads the statements of an MTL file.

use firepack::UvTransform;

use super::remarks::Remarks;
use super::statements::{self, numbers, unquoted, words};
use crate::diagnostic::{Kind, Line, Result, Warnings, quoted};
use crate::import::picture::derived::Pick;
use crate::text::{self, split_word};

/// Release 1 warned of these maps, and of values that it could not read after these keywords. It passed over all others,
/// so a fault there is only a note: what passed `--strict` must go on passing it.
const MAPS_THAT_WARN: [&str; 7] = ["bump", "map_bump", "disp", "map_ks", "map_ns", "map_pr", "map_pm"];
const VALUES_THAT_WARN: [&str; 8] = ["kd", "ks", "ke", "ns", "d", "tr", "pr", "pm"];

#[derive(Default)]
pub struct MtlMaterial {
    pub name: String,
    /// Whether the library opens with a comment, and that does not name Blender.
    pub is_from_another_tool: bool,
    pub diffuse: Option<[f32; 3]>,
    pub specular: Option<[f32; 3]>,
    pub emissive: Option<[f32; 3]>,
    pub shininess: Option<f32>,
    opacity: Option<(f32, Line)>,
    transparency: Option<(f32, Line)>,
    pub roughness: Option<f32>,
    pub metallic: Option<f32>,
    pub sheen: [f32; 3],
    pub clearcoat: f32,
    pub clearcoat_roughness: f32,
    pub anisotropy: f32,
    pub anisotropy_turns: f32,
    pub diffuse_map: Option<Map>,
    pub opacity_map: Option<Map>,
    pub emissive_map: Option<Map>,
    pub normal_map: Option<Map>,
    pub bump_map: Option<Map>,
    /// From `map_Pr`, else `map_Ns`.
    pub roughness_map: Option<Map>,
    /// From `map_Pm`, else `map_refl`.
    pub metallic_map: Option<Map>,
    pub specular_map: Option<Map>,
    /// What to say about the material if it is used.
    pub remarks: Vec<(Kind, Line, String)>,
}

pub struct Map {
    pub line: Line,
    /// In lower case.
    pub keyword: String,
    pub path: String,
    pub transform: UvTransform,
    pub clamps: bool,
    pub bump_scale: f32,
    /// The channel that `-imfchan` names.
    pub channel: Option<Pick>,
    /// Whether `-type` makes it a picture of the surroundings.
    is_environment: bool,
}

/// A value that cannot be read keeps its default, with a warning.
pub fn parse(text: &str, warnings: &mut Warnings) -> Result<Vec<MtlMaterial>> {
    let (mut materials, mut remarks, mut strays) = (Vec::<MtlMaterial>::new(), Remarks::default(), Vec::new());
    let is_from_another_tool = is_from_another_tool(text);
    statements::for_each(text, |line, keyword, rest| {
        match materials.last_mut() {
            _ if keyword == "newmtl" => {
                // What came before any material is told with the first one, so that one note names everything.
                let (name, remarks) = (unquoted(rest).to_owned(), std::mem::take(&mut strays));
                materials.push(MtlMaterial { name, is_from_another_tool, remarks, ..MtlMaterial::default() });
            }
            None => {
                strays.push((Kind::IgnoredStatement, line, format!("{} is ignored before any newmtl", quoted(keyword))))
            }
            Some(material) => {
                if let Err(error) = material.set(line, keyword, rest) {
                    let finding = format!("{}, so the line is skipped", error.message);
                    match VALUES_THAT_WARN.contains(&keyword) {
                        true => remarks.add(Kind::MtlValue, line, finding),
                        false => material.remarks.push((Kind::IgnoredStatement, line, finding)),
                    }
                }
            }
        }
        Ok(())
    })?;
    remarks.report(warnings);
    Ok(materials)
}

fn is_from_another_tool(text: &str) -> bool {
    let lines =
        text::numbered_lines(text).map(|(_, line)| line.trim_matches(text::is_blank)).filter(|line| !line.is_empty());
    let mut comments = lines.take_while(|line| line.starts_with('#')).peekable();
    comments.peek().is_some() && !comments.any(|comment| comment.to_ascii_lowercase().contains("blender"))
}

impl MtlMaterial {
    fn stated_alpha(&self) -> Option<(f32, Line)> {
        self.opacity.or(self.transparency.map(|(clear, line)| (1.0 - clear, line)))
    }

    /// Tools disagree on which way `Tr` and `d` run, and nobody exports what can never be seen. So no alpha means opaque.
    pub fn alpha(&self) -> f32 {
        self.stated_alpha().map(|(alpha, _)| alpha).filter(|alpha| *alpha > 0.0).unwrap_or(1.0)
    }

    /// The line that would make the material wholly clear.
    pub fn invisible_at(&self) -> Option<Line> {
        self.stated_alpha().filter(|(alpha, _)| *alpha <= 0.0).map(|(_, line)| line)
    }

    fn set(&mut self, line: Line, keyword: &str, rest: &str) -> Result<()> {
        let color = || numbers(rest, 1, line).map(|(rgb, count)| if count < 3 { [rgb[0]; 3] } else { rgb });
        let scalar = || numbers(rest.trim_start_matches("-halo"), 1, line).map(|([number], _)| number);
        let is_grey = || color().is_ok_and(|[red, green, blue]| red == green && green == blue);
        match keyword {
            "kd" => self.diffuse = Some(color()?),
            "ks" => {
                self.specular = Some(color()?);
                if !is_grey() {
                    self.remarks.push((Kind::IgnoredStatement, line, "the colour of \"ks\" is ignored".into()));
                }
            }
            "ke" => self.emissive = Some(color()?),
            "ns" => self.shininess = Some(scalar()?),
            "d" => self.opacity = Some((scalar()?, line)),
            "tr" => self.transparency = Some((scalar()?, line)),
            "pr" => self.roughness = Some(scalar()?),
            "pm" => self.metallic = Some(scalar()?),
            "ps" => self.sheen = color()?,
            "pc" => self.clearcoat = scalar()?,
            "pcr" => self.clearcoat_roughness = scalar()?,
            "aniso" => self.anisotropy = scalar()?,
            "anisor" => self.anisotropy_turns = scalar()?,
            // Exporters write these for every material, with values that ask for nothing.
            "ka" | "tf" if is_grey() => {}
            "ni" if scalar().is_ok_and(|index| index <= 1.5) => {}
            "illum" if scalar().is_ok_and(|model| model <= 2.0) => {}
            "map_kd" => self.diffuse_map = Map::parse(line, keyword, rest),
            "map_d" => self.opacity_map = Map::parse(line, keyword, rest),
            "map_ke" => self.emissive_map = Map::parse(line, keyword, rest),
            "norm" | "map_kn" => self.normal_map = Map::parse(line, keyword, rest),
            _ if words(rest).next().is_none() && (keyword.starts_with("map_") || MAPS_THAT_WARN.contains(&keyword)) => {
            }
            _ => self.set_optional_map(line, keyword, rest),
        }
        // Exporters often name one file in both ways.
        if let (Some(normal), Some(bump)) = (&self.normal_map, self.bump_map.take_if(|_| self.normal_map.is_some()))
            && normal.path != bump.path
        {
            self.remarks.push((
                Kind::IgnoredStatement,
                bump.line,
                format!("{} is ignored beside a normal map", quoted(&bump.keyword)),
            ));
        }
        Ok(())
    }

    fn set_optional_map(&mut self, line: Line, keyword: &str, rest: &str) {
        let map = Map::parse(line, keyword, rest).filter(|map| !map.is_environment);
        let (place, map) = match (keyword, map) {
            ("bump" | "map_bump", Some(map)) => (&mut self.bump_map, map),
            ("map_ks", Some(map)) => (&mut self.specular_map, map),
            ("map_pr" | "map_ns", Some(map)) => (&mut self.roughness_map, map),
            // Blender writes its metallic map as a reflection, and before version 3 did so as `refl`.
            ("map_pm" | "map_refl", Some(map)) => (&mut self.metallic_map, map),
            ("refl", Some(map)) if !self.is_from_another_tool => (&mut self.metallic_map, map),
            _ => return self.remarks.push((kind_if_lost(keyword), line, format!("{} is ignored", quoted(keyword)))),
        };
        // The statements of the PBR extension win over the older ones, and otherwise the last does.
        let is_pbr = |map: &Map| map.keyword.starts_with("map_p");
        let loser = if place.as_ref().is_some_and(is_pbr) && !is_pbr(&map) { Some(map) } else { place.replace(map) };
        if let (Some(loser), Some(winner)) = (loser, place)
            && loser.path != winner.path
        {
            let finding = format!("{} is ignored beside {}", quoted(&loser.keyword), quoted(&winner.keyword));
            self.remarks.push((Kind::IgnoredStatement, loser.line, finding));
        }
    }
}

fn kind_if_lost(keyword: &str) -> Kind {
    if MAPS_THAT_WARN.contains(&keyword) { Kind::MtlMap } else { Kind::IgnoredStatement }
}

impl Map {
    /// The kind of warning or note to give if the map has to be left out.
    pub fn kind_if_lost(&self) -> Kind {
        kind_if_lost(&self.keyword)
    }

    /// Options come first. All that follows them is the path, spaces and all.
    fn parse(line: Line, keyword: &str, mut rest: &str) -> Option<Self> {
        let (mut offset, mut scale, mut clamps) = ([0.0; 3], [1.0; 3], false);
        let (mut bump_scale, mut channel, mut is_environment) = ([1.0], None, false);
        loop {
            let (option, after) = split_word(rest);
            rest = match &*option.to_ascii_lowercase() {
                "-o" => take_numbers(after, &mut offset),
                "-s" => take_numbers(after, &mut scale),
                "-bm" => take_numbers(after, &mut bump_scale),
                "-t" | "-mm" | "-boost" | "-texres" => take_numbers(after, &mut [0.0; 3]),
                "-blendu" | "-blendv" | "-cc" | "-colorspace" => split_word(after).1,
                "-imfchan" => {
                    let (letter, after) = split_word(after);
                    channel = channel_named(letter);
                    after
                }
                "-type" => {
                    is_environment = true;
                    split_word(after).1
                }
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
        let (keyword, path, [bump_scale]) = (keyword.to_owned(), unquoted(rest).to_owned(), bump_scale);
        Some(Self { line, keyword, path, transform, clamps, bump_scale, channel, is_environment })
            .filter(|map| !map.path.is_empty())
    }
}

fn channel_named(letter: &str) -> Option<Pick> {
    match &*letter.to_ascii_lowercase() {
        "r" => Some(Pick::Red),
        "g" => Some(Pick::Green),
        "b" => Some(Pick::Blue),
        "m" | "a" => Some(Pick::Matte),
        "l" => Some(Pick::Luma),
        _ => None,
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
