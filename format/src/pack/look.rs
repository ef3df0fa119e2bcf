//! Version 1 of the optional sections that say how a scene is to be shown: its look, and its lights without shadows.

use serde::{Deserialize, Serialize};

use super::payload::{Payload, StoredSections, Unwritten};
use super::sections;
use crate::{Exposure, Fault, Look, LookStyle, SceneContent};

/// A style's position here is its code.
const STYLES: [LookStyle; 2] = [LookStyle::Reference, LookStyle::Studio];

#[derive(Serialize, Deserialize)]
struct LookRecord {
    style: Option<u8>,
    exposure: Option<ExposureRecord>,
    sky: Option<bool>,
    sky_rotation: Option<f32>,
    sky_intensity: Option<f32>,
}

#[derive(Serialize, Deserialize)]
enum ExposureRecord {
    Fixed(f32),
    Auto,
}

pub fn encode<'a>(unwritten: &Unwritten<'a>) -> Option<Vec<Payload<'a>>> {
    let look @ Look { style, exposure, sky, sky_rotation, sky_intensity } = unwritten.content.look;
    let style = match style {
        Some(style) => Some(STYLES.iter().position(|known| *known == style)? as u8),
        None => None,
    };
    let exposure = exposure.map(|exposure| match exposure {
        Exposure::Fixed(factor) => ExposureRecord::Fixed(factor),
        Exposure::Auto => ExposureRecord::Auto,
    });
    let record = LookRecord { style, exposure, sky, sky_rotation, sky_intensity };
    Some(Vec::from_iter((look != Look::default()).then(|| Payload::table(sections::LOOK, &[record]))))
}

pub fn decode<'a>(stored: &StoredSections<'a>, content: &mut SceneContent<'a>) -> Result<(), Fault> {
    let attach = |LookRecord { style, exposure, sky, sky_rotation, sky_intensity }| {
        let style = style.map(|code| STYLES.get(usize::from(code)).ok_or_else(|| format!("there is no style {code}")));
        let exposure = exposure.map(|exposure| match exposure {
            ExposureRecord::Fixed(factor) => Exposure::Fixed(factor),
            ExposureRecord::Auto => Exposure::Auto,
        });
        content.look = Look { style: style.transpose()?.copied(), exposure, sky, sky_rotation, sky_intensity };
        Ok(())
    };
    stored.record(sections::LOOK, attach)
}

pub fn encode_unshadowed<'a>(unwritten: &Unwritten<'a>) -> Option<Vec<Payload<'a>>> {
    let lights = (0_u32..).zip(&unwritten.content.assets.lights);
    let ids: Vec<u32> = lights.filter(|(_, light)| !light.casts_shadows).map(|(id, _)| id).collect();
    Some(vec![Payload::table(sections::UNSHADOWED, &ids)])
}

/// The lights must have been decoded.
pub fn decode_unshadowed<'a>(stored: &StoredSections<'a>, content: &mut SceneContent<'a>) -> Result<(), Fault> {
    let attach = |id: u32| {
        let light = content.assets.lights.get_mut(id as usize).ok_or_else(|| format!("there is no light {id}"))?;
        light.casts_shadows = false;
        Ok(())
    };
    stored.table(sections::UNSHADOWED, attach).map(drop)
}
