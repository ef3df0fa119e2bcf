//! The values of the command line's options.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use firepack::{Exposure, LookStyle};

fn number(text: &str, is_allowed: impl Fn(f32) -> bool, wanted: &str) -> Result<f32, String> {
    text.trim()
        .parse()
        .ok()
        .filter(|&number: &f32| number.is_finite() && is_allowed(number))
        .ok_or_else(|| format!("expected {wanted}"))
}

pub fn finite(text: &str) -> Result<f32, String> {
    number(text, |_| true, "a number")
}

pub fn positive(text: &str) -> Result<f32, String> {
    number(text, |number| number > 0.0, "a number above 0")
}

pub fn exposure(text: &str) -> Result<Exposure, String> {
    match text {
        "auto" => Ok(Exposure::Auto),
        _ => number(text, |number| number > 0.0, "a number above 0, or auto").map(Exposure::Fixed),
    }
}

pub fn not_negative(text: &str) -> Result<f32, String> {
    number(text, |number| number >= 0.0, "a number from 0 up")
}

pub fn angle(text: &str) -> Result<f32, String> {
    number(text, |degrees| degrees > 0.0 && degrees < 180.0, "degrees between 0 and 180")
}

/// A point in a survey needs 64 bits until the stage's origin has been taken off it.
pub fn point(text: &str) -> Result<[f64; 3], String> {
    let numbers: Option<Vec<f64>> =
        text.split(',').map(|part| finite(part).ok().and(part.trim().parse().ok())).collect();
    numbers.and_then(|numbers| numbers.try_into().ok()).ok_or_else(|| "expected three numbers, such as 0,1.5,-4".into())
}

pub fn size(text: &str) -> Result<[u32; 2], String> {
    let side = |text: &str| text.trim().parse().ok().filter(|&side: &u32| side > 0);
    let sides = text.split_once(['x', 'X']).and_then(|(width, height)| Some([side(width)?, side(height)?]));
    sides.ok_or_else(|| "expected a width and a height, such as 1920x1080".into())
}

/// It is `None` for a transparent one.
pub fn background(text: &str) -> Result<Option<[u8; 3]>, String> {
    if text.eq_ignore_ascii_case("transparent") {
        return Ok(None);
    }
    let digits = Some(text.trim_start_matches('#')).filter(|digits| digits.len() == 6 && !digits.starts_with('+'));
    let value = digits.and_then(|digits| u32::from_str_radix(digits, 16).ok());
    let [_, color @ ..] = value.ok_or("expected six hexadecimal digits, such as 202428, or transparent")?.to_be_bytes();
    Ok(Some(color))
}

pub fn samples(text: &str) -> Result<u32, String> {
    text.parse()
        .ok()
        .filter(|count: &u32| count.is_power_of_two() && *count <= 64)
        .ok_or_else(|| "expected 1, 2, 4, 8, 16, 32 or 64".into())
}

pub fn pixel(text: &str) -> Result<[u32; 2], String> {
    let place = text.split_once(',').and_then(|(x, y)| Some([x.trim().parse().ok()?, y.trim().parse().ok()?]));
    place.ok_or_else(|| "expected a column and a row, such as 640,360".into())
}

pub fn style() -> impl TypedValueParser<Value = LookStyle> {
    let named = |name: String| LookStyle::ALL.iter().copied().find(|style| style.name() == name).ok_or("it is no look");
    PossibleValuesParser::new(LookStyle::ALL.iter().map(|style| style.name())).try_map(named)
}
