//! Reads the lines of a scene file.

use firepack::Look;

use super::entity::{self, Entity, KINDS};
use super::line_errors::LineErrors;
use super::{look, words};
use crate::diagnostic::{Kind, Line, Warnings, quoted};
use crate::text;

const KEYWORDS: [&str; 10] =
    ["Up", "Texture", "Model", "Clips", "Environment", "Entity", "Sun", "Light", "Camera", "Look"];

#[derive(Default)]
pub struct SceneFile<'a> {
    pub is_z_up: bool,
    pub textures: Vec<Declaration<'a>>,
    pub models: Vec<Declaration<'a>>,
    /// Each has the name of its model.
    pub clips: Vec<Declaration<'a>>,
    pub environment: Option<Declaration<'a>>,
    /// The lights and the cameras are among them.
    pub entities: Vec<Entity<'a>>,
    pub look: Look,
}

pub struct Declaration<'a> {
    pub line: Line,
    pub name: &'a str,
    /// `None` after a mistake. The name is still defined, so that its uses are not mistakes too.
    pub path: Option<String>,
    /// Whether the path is several words without quotes.
    pub is_unquoted: bool,
    /// What to say if there is no such file, where the path seems to end early and a key to follow it.
    pub stray_key: Option<String>,
}

/// The message for a key that follows a file's name.
fn stray_key(keyword: &str, name: &str, path: &[&str]) -> Option<String> {
    let message = |at: usize| {
        let (word, after) = (path[at], path[at + 1..].join(" "));
        let of_look = look::key_like(word).filter(|_| keyword == "Environment");
        let home = match (of_look, keyword) {
            (Some(key), _) => format!("on the `Look` line, as in `Look {key} {after}`"),
            (None, "Environment") if after.is_empty() => return None,
            (None, "Environment") => {
                "nowhere; a `Look` line has `sky-rotation`, `sky-intensity` and `exposure`".to_owned()
            }
            (None, _) if entity::lines_with_key(word).is_empty() => return None,
            (None, _) => {
                let link = if keyword == "Texture" { "texture" } else { "model" };
                format!("on the line of an entity, as in `Entity NAME {link} {name} {word} {after}`")
            }
        };
        Some(format!("`{keyword}` takes only a path, and {} belongs {home}", quoted(word)))
    };
    (1..path.len()).filter(|&at| path[at - 1].contains('.')).find_map(message)
}

pub fn parse<'a>(text: &'a str, line_errors: &mut LineErrors, warnings: &mut Warnings) -> SceneFile<'a> {
    let (mut file, mut up_line, mut look_line) = (SceneFile::default(), None, None);
    let (mut first_unknown, mut has_known) = (None, false);
    for (number, text) in text::numbered_lines(text) {
        let (line, (words, is_closed)) = (Line(number), words::split(text));
        let Some((&first, rest)) = words.split_first() else { continue };
        let Some(keyword) = KEYWORDS.into_iter().find(|keyword| keyword.eq_ignore_ascii_case(first)) else {
            let hint = line_errors.suggest(first, KEYWORDS.into_iter());
            warnings.add(
                Kind::UnknownWord,
                line,
                format_args!("{} is unknown, so the line is skipped{hint}", quoted(first)),
            );
            first_unknown.get_or_insert(line);
            continue;
        };
        has_known = true;
        if !is_closed {
            line_errors.add(Kind::Syntax, line, "a quote is not closed; add one after the path or name");
        }
        let mut declare = |name, path: &[&str], example: &str| {
            if path.is_empty() {
                line_errors.add(Kind::Syntax, line, format!("it lacks its path; write it like `{keyword} {example}`"));
            }
            let (is_unquoted, stray_key) = (path.len() > 1, stray_key(keyword, name, path));
            Declaration { line, name, path: (!path.is_empty()).then(|| path.join(" ")), is_unquoted, stray_key }
        };
        match (keyword, rest, KINDS.iter().position(|(own, _)| *own == keyword)) {
            (_, [name, keys @ ..], Some(kind)) => {
                file.entities.push(Entity::parse(line, kind, name, keys, line_errors))
            }
            ("Texture", [name, path @ ..], _) => file.textures.push(declare(*name, path, "Wood wood.png")),
            ("Model", [name, path @ ..], _) => file.models.push(declare(*name, path, "Crate crate.obj")),
            ("Clips", [name, path @ ..], _) => file.clips.push(declare(*name, path, "Knight run.fbx")),
            ("Environment", path, _) => {
                if let Some(earlier) = file.environment.replace(declare("", path, "garden.hdr")) {
                    line_errors.add(
                        Kind::Syntax,
                        line,
                        format!("{} already gives the environment; remove one", earlier.line),
                    );
                }
            }
            ("Look", keys, _) => {
                file.look = look::parse(line, keys, line_errors);
                if let Some(earlier) = look_line.replace(line) {
                    line_errors.add(
                        Kind::Syntax,
                        line,
                        format!("{earlier} already gives the look; make them one line"),
                    );
                }
            }
            ("Up", [axis], _) if matches!(*axis, "y" | "Y" | "z" | "Z") => {
                let is_z_up = axis.eq_ignore_ascii_case("z");
                if let Some(earlier) = up_line.filter(|_| is_z_up != file.is_z_up) {
                    line_errors.add(Kind::Syntax, line, format!("{earlier} gives another axis; remove one"));
                }
                (file.is_z_up, up_line) = (is_z_up, Some(line));
            }
            ("Up", ..) => line_errors.add(Kind::Syntax, line, "it should be `Up y` or `Up z`"),
            _ => line_errors.add(
                Kind::Syntax,
                line,
                format!("it lacks its name, which comes straight after `{keyword}`"),
            ),
        }
    }
    // Other engines name their own formats `.scene` too.
    if let Some(line) = first_unknown.filter(|_| !has_known) {
        line_errors.add(
            Kind::Unsupported,
            line,
            format!("it is not a firecook scene file: no line starts with {}", KEYWORDS.join(", ")),
        );
    }
    file
}
