//! The lines that make a node: `Entity`, `Sun`, `Light` and `Camera`.

use std::f32::consts::PI;

use firepack::{Camera, Light, LightKind, Projection};
use glam::{DVec3, Vec3};

use super::line_errors::LineErrors;
use super::words::{self, JsonObject, Keys, is_key, number, number_that, switch, without_degree_sign};
use crate::diagnostic::{Kind, Line, quoted};
use crate::text;

const PLACE_KEYS: [&str; 11] = ["parent", "socket", "x", "y", "z", "rx", "ry", "rz", "scale", "visible", "extras"];
/// Each keyword with the keys that it has beside those of a place.
pub const KINDS: [(&str, &[&str]); 4] = [
    ("Entity", &["model", "texture", "animation", "shadow", "speed", "phase", "hide", "tint"]),
    ("Sun", &["target", "color", "intensity", "shadow"]),
    ("Light", &["target", "color", "intensity", "shadow", "range", "angle", "inner-angle"]),
    ("Camera", &["target", "fov", "near", "far"]),
];
/// Each key, and another that it makes no sense without.
const NEEDS: [(&str, &str); 6] = [
    ("socket", "parent"),
    ("hide", "model"),
    ("tint", "model"),
    ("speed", "animation"),
    ("phase", "animation"),
    ("inner-angle", "angle"),
];
/// This share of a spot's angle is at full brightness, unless the line says otherwise.
const INNER_SHARE: f32 = 0.75;

#[derive(Default)]
pub struct Entity<'a> {
    pub line: Line,
    /// A position in [`KINDS`].
    kind: usize,
    pub name: &'a str,
    pub model: Option<&'a str>,
    pub texture: Option<&'a str>,
    pub parent: Option<&'a str>,
    pub socket: Option<&'a str>,
    pub animation: Option<&'a str>,
    pub position: Vec3,
    /// The same in 64 bits, which a surveyed position needs.
    pub exact_position: DVec3,
    pub degrees: Vec3,
    pub scale: Vec3,
    pub visible: bool,
    pub casts_shadow: bool,
    pub speed: f32,
    pub phase: f32,
    pub hidden: Vec<&'a str>,
    /// Linear.
    pub tint: Option<Vec3>,
    pub extras: Option<Box<JsonObject>>,
    /// A level may have a million entities, and few of them have this.
    pub optics: Option<Box<Optics>>,
}

/// The keys of a light or a camera. Angles are in radians.
#[derive(Default)]
pub struct Optics {
    pub target: Option<DVec3>,
    color: Option<Vec3>,
    intensity: Option<f32>,
    range: Option<f32>,
    angle: Option<f32>,
    inner_angle: Option<f32>,
    fov: Option<f32>,
    near: Option<f32>,
    far: Option<f32>,
}

impl Optics {
    fn near(&self) -> f32 {
        self.near.unwrap_or(0.05)
    }
}

/// The keywords of the lines that take `word` as a key.
pub fn lines_with_key(word: &str) -> Vec<&'static str> {
    let has_it = |own: &[&str]| PLACE_KEYS.iter().chain(own).any(|key| is_key(word, key));
    KINDS.into_iter().filter(|(_, own)| has_it(own)).map(|(keyword, _)| keyword).collect()
}

impl<'a> Entity<'a> {
    pub fn parse(line: Line, kind: usize, name: &'a str, words: &[&'a str], errors: &mut LineErrors) -> Self {
        let (scale, optics) = (Vec3::ONE, (kind > 0).then(Box::default));
        let mut entity =
            Self { line, kind, name, scale, optics, visible: true, casts_shadow: true, speed: 1.0, ..Self::default() };
        let given = words::read_keys(&mut entity, line, words, errors);
        let mut refuse = |message: String| errors.add(Kind::Invalid, line, message);
        for (key, needed) in NEEDS.into_iter().filter(|(key, needed)| given.contains(key) && !given.contains(needed)) {
            refuse(format!("`{key}` needs `{needed}`; add that, or remove this"));
        }
        let Some(optics) = &entity.optics else { return entity };
        if optics.target.is_some() && ["rx", "ry", "rz"].iter().any(|key| given.contains(key)) {
            refuse("`target` and the angles both say where it points; remove one".into());
        }
        if optics.target == Some(entity.exact_position) {
            refuse("its target is its own position, so it points nowhere; move one of them".into());
        }
        if optics.inner_angle.zip(optics.angle).is_some_and(|(inner, outer)| inner > outer) {
            refuse("`inner-angle` is wider than `angle`; make it narrower".into());
        }
        if optics.far.is_some_and(|far| far <= optics.near()) {
            refuse(format!("`far` must be more than `near`, which is {}", optics.near()));
        }
        entity
    }

    pub fn light(&self) -> Option<Light> {
        let optics = self.optics.as_ref()?;
        let (kind, usual_intensity) = match (KINDS[self.kind].0, optics.angle) {
            ("Sun", _) => (LightKind::Directional, PI),
            ("Light", None) => (LightKind::Point, 10.0),
            ("Light", Some(outer_angle)) => {
                let inner_angle = optics.inner_angle.unwrap_or(outer_angle * INNER_SHARE);
                (LightKind::Spot { inner_angle, outer_angle }, 10.0)
            }
            _ => return None,
        };
        let mut light = Light::new(self.name, kind, optics.intensity.unwrap_or(usual_intensity));
        light.color = optics.color.unwrap_or(Vec3::ONE).into();
        (light.range, light.casts_shadows) = (optics.range, self.casts_shadow);
        Some(light)
    }

    pub fn camera(&self) -> Option<Camera> {
        let optics = self.optics.as_ref().filter(|_| KINDS[self.kind].0 == "Camera")?;
        let y_fov = optics.fov.unwrap_or(PI / 4.0);
        Some(Camera::new(
            self.name,
            Projection::Perspective { y_fov, aspect: None, near: optics.near(), far: optics.far },
        ))
    }

    fn set_optics(&mut self, key: &str, word: &str) -> Result<(), String> {
        let (optics, degrees) = (self.optics.get_or_insert_default(), without_degree_sign(word));
        let metres = || number_that(word, |it| it.is_normal() && it > 0.0, "a distance above 0").map(Some);
        let angle = |least: f32, most: f32, wanted| {
            number_that(degrees, |it| (least..=most).contains(&it), wanted).map(|it| Some(it.to_radians()))
        };
        const FROM_THE_AXIS: &str = "the degrees from the middle of the beam to its edge, up to 90";
        match key {
            "color" => optics.color = Some(words::color(word)?),
            "intensity" => optics.intensity = Some(number_that(word, |it| it >= 0.0, "0 or more")?),
            "angle" => optics.angle = angle(0.001, 90.0, FROM_THE_AXIS)?,
            "inner-angle" => optics.inner_angle = angle(0.0, 90.0, FROM_THE_AXIS)?,
            "fov" => optics.fov = angle(0.001, 179.9, "a number of degrees between 0 and 180")?,
            "range" => optics.range = metres()?,
            "near" => optics.near = metres()?,
            _ => optics.far = metres()?,
        }
        Ok(())
    }
}

impl<'a> Keys<'a> for Entity<'a> {
    fn keys(&self) -> impl Iterator<Item = &'static str> + Clone + use<'a> {
        KINDS[self.kind].1.iter().copied().chain(PLACE_KEYS)
    }

    fn set(&mut self, key: &'static str, rest: &[&'a str], values: &[&'a str]) -> Result<usize, String> {
        let name = || rest.first().copied().map(Some).ok_or("needs a name after it");
        let axis = usize::from(key.ends_with('y')) + 2 * usize::from(key.ends_with('z'));
        let exact = |word: &str| number(word).map(|_| text::exact_number(word).unwrap_or_default());
        match (key, values) {
            ("model", _) => self.model = name()?,
            ("texture", _) => self.texture = name()?,
            ("parent", _) => self.parent = name()?,
            ("socket", _) => self.socket = name()?,
            ("animation", _) => self.animation = name()?,
            ("hide", _) => self.hidden.extend(name()?),
            ("visible" | "shadow", []) => return Ok(0),
            ("visible", [value, ..]) => self.visible = switch(value)?,
            ("shadow", [value, ..]) => self.casts_shadow = switch(value)?,
            ("tint" | "color", []) => return Err("needs a colour after it, such as ff9040".to_owned()),
            ("tint", [value, ..]) => self.tint = Some(words::color(value)?),
            ("extras", _) => self.extras = Some(words::json_object(values.first().unwrap_or(&""))?.into()),
            ("target", &[x, y, z]) => {
                self.optics.get_or_insert_default().target = Some(DVec3::new(exact(x)?, exact(y)?, exact(z)?));
                return Ok(3);
            }
            ("target", _) => return Err("needs three numbers after it".to_owned()),
            (_, []) => return Err("needs a number after it".to_owned()),
            ("scale", [x, y, z]) if text::number(y).is_some() => {
                self.scale = Vec3::new(number(x)?, number(y)?, number(z)?);
                return Ok(3);
            }
            ("scale", [value, ..]) => self.scale = Vec3::splat(number(value)?),
            ("x" | "y" | "z", [value, ..]) => {
                (self.position[axis], self.exact_position[axis]) = (number(value)?, exact(value)?)
            }
            ("rx" | "ry" | "rz", [value, ..]) => self.degrees[axis] = number(without_degree_sign(value))?,
            ("speed", [value, ..]) => self.speed = number(value)?,
            ("phase", [value, ..]) => {
                self.phase = number_that(value, |it| (0.0..=1.0).contains(&it), "a share of the clip, from 0 to 1")?;
            }
            (_, [value, ..]) => self.set_optics(key, value)?,
        }
        Ok(1)
    }

    fn advice(&self, word: &str, is_first: bool) -> Option<String> {
        let (keyword, others) = (KINDS[self.kind].0, lines_with_key(word));
        if is_first && self.keys().any(|key| is_key(self.name, key)) {
            return Some(format!("; the {}'s name, here {}, comes first", keyword.to_lowercase(), quoted(self.name)));
        }
        let instead = if keyword == "Entity" && is_key(word, "color") { ", and `tint` colours a model" } else { "" };
        (!others.is_empty())
            .then(|| format!(" of `{keyword}`; it belongs on `{}` lines{instead}", others.join("` and `")))
    }
}
