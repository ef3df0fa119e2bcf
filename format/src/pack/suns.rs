//! Version 1 of the optional sections that hold each sky's sun, and the sky without it.
//!
//! The cubes are not among the pack's images, so a reader that knows nothing of suns neither counts nor uploads them.

use serde::{Deserialize, Serialize};

use super::payload::{Decoded, Payload, Slice, SliceWriter, StoredSections, Unwritten};
use super::sections;
use crate::{Fault, Image, ImageFormat, ImageLayout, ImageShape, SceneContent, Sun};

#[derive(Serialize, Deserialize)]
struct SunRecord {
    environment: u32,
    direction: [f32; 3],
    irradiance: [f32; 3],
    radius: f32,
    /// The diffuse one, then the specular one.
    cubes: [CubeRecord; 2],
}

#[derive(Serialize, Deserialize)]
struct CubeRecord {
    side: u32,
    mip_count: u32,
    texels: Slice,
}

pub fn encode<'a>(unwritten: &Unwritten<'a>) -> Option<Vec<Payload<'a>>> {
    let (mut records, mut data) = (Vec::new(), SliceWriter::default());
    for (environment, sky) in (0..).zip(&unwritten.content.assets.environments) {
        let Some(Sun { direction, irradiance, radius, diffuse, specular }) = &sky.sun else { continue };
        let cubes = [diffuse, specular].map(|Image { layout, texels, .. }| CubeRecord {
            side: layout.width,
            mip_count: layout.mip_count,
            texels: data.add(texels),
        });
        records.push(SunRecord { environment, direction: *direction, irradiance: *irradiance, radius: *radius, cubes });
    }
    Some(vec![Payload::table(sections::SUNS, &records), data.finish(sections::SUNLESS_TEXELS)])
}

/// The environments must have been decoded.
pub fn decode<'a>(stored: &StoredSections<'a>, content: &mut SceneContent<'a>) -> Result<(), Fault> {
    let mut data = stored.slices(sections::SUNLESS_TEXELS);
    let attach = |SunRecord { environment, direction, irradiance, radius, cubes }| {
        let sky = content.assets.environments.get_mut(environment as usize);
        let sky = sky.ok_or_else(|| format!("there is no environment {environment}"))?;
        let [diffuse, specular] = cubes.map(|CubeRecord { side, mip_count, texels }| -> Decoded<_> {
            let flat = ImageLayout::new(side, side, ImageFormat::Rgb9e5);
            // An `Environment` has no lifetime, and giving it one would break its users, so the texels are copied.
            let texels = data.take::<u8>(texels)?.into_owned();
            Ok(Image::new("", ImageLayout { shape: ImageShape::Cube, mip_count, ..flat }, texels))
        });
        match sky.sun.replace(Sun { direction, irradiance, radius, diffuse: diffuse?, specular: specular? }) {
            Some(_) => Err(format!("environment {environment} has a sun already")),
            None => Ok(()),
        }
    };
    stored.table(sections::SUNS, attach).map(drop)
}
