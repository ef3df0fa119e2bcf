//! Meters a picture, and tells when lights in physical units have burnt one white.

use crate::{Picture, Player, Result, View, ViewMode};

/// Tone mapping gives this level to light that is several times as bright as white.
const BURNT_LEVEL: u8 = 253;
const PROBE_HEIGHT: u32 = 64;

/// The brightest channel of each pixel that shows something, from dark to bright.
fn levels(picture: &Picture, view: &View) -> Vec<u8> {
    let shown = picture.pixels.iter().filter(|&&pixel| pixel != view.background);
    let mut levels: Vec<u8> = shown.map(|&[red, green, blue]| red.max(green).max(blue)).collect();
    levels.sort_unstable();
    levels
}

/// Highlights and lamps may burn, but not a fifth of all that is shown.
fn is_burnt(picture: &Picture, view: &View) -> bool {
    let shown = picture.pixels.iter().filter(|&&pixel| pixel != view.background);
    let burnt = shown.clone().filter(|pixel| pixel.iter().any(|&level| level >= BURNT_LEVEL));
    view.mode == ViewMode::Lit && burnt.count() * 5 > shown.count()
}

/// A small picture of the same shape as one of `size`.
pub fn probe(player: &mut Player, view: &View, [width, height]: [u32; 2]) -> Result<Picture> {
    player.picture(view, [(width * PROBE_HEIGHT / height.max(1)).clamp(1, 4 * PROBE_HEIGHT), PROBE_HEIGHT])
}

/// The exposure that brings the median of what is shown to a middle grey, unless that would burn a tenth of it.
pub fn meter(player: &mut Player, view: &View, size: [u32; 2]) -> Result<f32> {
    const MIDDLE_LEVEL: f32 = 128.0;
    const BRIGHT_LEVEL: f32 = 235.0;
    /// Black and white do not tell how far off they are, so the search goes in steps of at most this factor.
    const MAX_STEP: f32 = 16.0;
    // No lit surface is pure magenta, so this background is told from a dark scene. The sky is left out as a camera's
    // meter would discount it.
    let mut trial = View { exposure: 1.0, sky: false, background: [255, 0, 255], mode: ViewMode::Lit, ..*view };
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
    if !is_burnt(picture, view) {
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
    let warning = format!(
        "much of the picture is burnt white, as happens with lights in lux or candela; try --exposure {rounded}"
    );
    tracing::warn!("{warning}");
    Ok(Some(warning))
}
