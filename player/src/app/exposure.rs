//! Meters a picture, and tells when lights in physical units have burnt one white.

use firepack::LookStyle;

use crate::{Picture, Player, Result, View, ViewMode};

/// Tone mapping gives this level to light that is several times as bright as white.
const BURNT_LEVEL: u8 = 253;
const PROBE_HEIGHT: u32 = 64;

/// The pixels that show something. The colour of one that is all but clear is mostly rounding.
fn shown<'a>(picture: &'a Picture, view: &View) -> impl Iterator<Item = &'a [u8; 3]> + Clone + use<'a> {
    let background = view.background;
    let is_shown =
        move |at: usize| picture.alpha.as_ref().map_or(picture.pixels[at] != background, |alpha| alpha[at] >= 32);
    (0..picture.pixels.len()).filter(move |&at| is_shown(at)).map(|at| &picture.pixels[at])
}

/// The brightest channel of each of them, from dark to bright.
fn levels(picture: &Picture, view: &View) -> Vec<u8> {
    let mut levels: Vec<u8> = shown(picture, view).map(|&[red, green, blue]| red.max(green).max(blue)).collect();
    levels.sort_unstable();
    levels
}

/// Highlights and lamps may burn, but not a fifth of all that is shown.
fn is_burnt(picture: &Picture, view: &View) -> bool {
    let shown = shown(picture, view);
    let burnt = shown.clone().filter(|pixel| pixel.iter().any(|&level| level >= BURNT_LEVEL));
    view.mode == ViewMode::Lit && burnt.count() * 5 > shown.count()
}

/// A small picture of the same shape as one of `size`, with nothing over the background but the scene.
pub fn probe(player: &mut Player, view: &View, [width, height]: [u32; 2]) -> Result<Picture> {
    let size = [(width * PROBE_HEIGHT / height.max(1)).clamp(1, 4 * PROBE_HEIGHT), PROBE_HEIGHT];
    let lines = std::mem::take(player.lines_mut());
    let picture = player.picture(&View { bloom: 0.0, ground: None, ..*view }, size);
    *player.lines_mut() = lines;
    picture
}

/// The exposure that brings the median of what is shown to a middle grey, unless that would burn a tenth of it.
pub fn meter(player: &mut Player, view: &View, size: [u32; 2]) -> Result<f32> {
    let mut trial = View { exposure: 1.0, sky: false, transparent: false, mode: ViewMode::Lit, ..*view };
    if view.look != LookStyle::Studio {
        return meter_levels(player, trial, size);
    }
    // The target's range is wide but not endless, so a picture that was far off is metered again.
    for _ in 0..4 {
        probe(player, &trial, size)?;
        let before = trial.exposure;
        trial.exposure = player.metered_exposure().unwrap_or(before);
        if (trial.exposure / before).log2().abs() < 8.0 {
            break;
        }
    }
    Ok(trial.exposure)
}

/// Lets the exposure follow the last frame's meter for this long, as an eye does. Returns whether it has further to go.
pub fn adapt(player: &Player, view: &mut View, seconds: f64) -> bool {
    /// It goes about two thirds of the way in this time.
    const SECONDS: f64 = 0.4;
    let stops = player.metered_exposure().map_or(0.0, |wanted| (wanted / view.exposure).log2());
    let is_off = stops.is_finite() && stops.abs() > 0.05;
    if is_off {
        view.exposure *= (stops * (1.0 - (-seconds / SECONDS).exp()) as f32).exp2();
    }
    is_off
}

/// The reference look has only its tone-mapped levels to go by.
fn meter_levels(player: &mut Player, view: View, size: [u32; 2]) -> Result<f32> {
    const MIDDLE_LEVEL: f32 = 128.0;
    const BRIGHT_LEVEL: f32 = 235.0;
    /// Black and white do not tell how far off they are, so the search goes in steps of at most this factor.
    const MAX_STEP: f32 = 16.0;
    // The sky is left out as a camera's meter would discount it, and edges and veils have only their own colour.
    let mut trial = View { transparent: true, ..view };
    for _ in 0..12 {
        let levels = levels(&probe(player, &trial, size)?, &trial);
        let at = |tenths: usize| levels.get(levels.len() * tenths / 10).copied();
        let (Some(median), Some(bright)) = (at(5), at(9)) else { break };
        let gain = |wanted: f32, level: u8| match level {
            BURNT_LEVEL.. => 1.0 / 4.0,
            _ => (wanted / f32::from(level.max(1))).powf(2.2),
        };
        let step = gain(MIDDLE_LEVEL, median).min(gain(BRIGHT_LEVEL, bright)).clamp(1.0 / MAX_STEP, MAX_STEP);
        if (step - 1.0).abs() < 0.03 {
            break;
        }
        trial.exposure *= step;
    }
    Ok(trial.exposure)
}

/// Warns if `picture`, which was drawn with `view`, is burnt. Also returns the warning.
pub fn check(player: &mut Player, view: &View, picture: &Picture) -> Result<Option<String>> {
    Ok(advice(player, view, picture)?.inspect(|warning| tracing::warn!("{warning}")))
}

pub fn advice(player: &mut Player, view: &View, picture: &Picture) -> Result<Option<String>> {
    // Bloom and the ground's shadows would pass for things that are not burnt.
    let hides_it = view.look == LookStyle::Studio && picture.pixels.as_flattened().iter().any(|&it| it >= BURNT_LEVEL);
    let plain = hides_it.then(|| probe(player, view, picture.size)).transpose()?;
    if !is_burnt(plain.as_ref().unwrap_or(picture), view) {
        return Ok(None);
    }
    let mut dimmer = *view;
    // Tone mapping is linear up to about this level, so the right exposure follows from one picture that stays below it.
    const KNEE_LEVEL: u8 = 225;
    for _ in 0..16 {
        dimmer.exposure /= 8.0;
        let levels = levels(&probe(player, &dimmer, picture.size)?, view);
        let bright = levels.get(levels.len() * 9 / 10).copied().unwrap_or(KNEE_LEVEL / 2);
        if bright < KNEE_LEVEL {
            let light = (f32::from(bright) / 255.0).powf(2.2) + 0.04;
            dimmer.exposure *= 0.7 / light;
            break;
        }
    }
    let rounded: f64 = format!("{:.0e}", dimmer.exposure).parse().unwrap_or(1.0);
    Ok(Some(format!(
        "much of the picture is burnt white, as happens with lights in lux or candela; try --exposure {rounded}"
    )))
}
