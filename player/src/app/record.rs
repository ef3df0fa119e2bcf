//! `--record`: a sequence of frames at a fixed time step.

use std::f32::consts::TAU;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use firepack::{Aabb, AtomicFile, Exposure};
use glam::{Vec2, Vec3};
use image::codecs::gif::{GifEncoder, Repeat};
use serde_json::json;

use super::args::Arguments;
use super::orbit::Orbit;
use super::stage::{self, Opened, Stage};
use super::{Outcome, exposure, framing, look, overlays, prepare_output};
use crate::{Error, Picture, Result, World, camera};

const SECONDS_WITHOUT_CLIPS: f32 = 4.0;

pub fn run(arguments: &Arguments, path: &Path) -> Result<Outcome> {
    let (output, size) = (&arguments.output, arguments.output.size_or(None));
    let Opened { mut player, mut stage, .. } = stage::open_headless(arguments)?;
    prepare_output(arguments, path)?;
    let seconds = output.duration.unwrap_or(if stage.duration > 0.0 { stage.duration } else { SECONDS_WITHOUT_CLIPS });
    let count = ((seconds * f32::from(output.fps)).round() as u32).max(1);

    let mut cameras = stage.cameras(player.world(), arguments, size)?;
    let swept = swept_bounds(&mut stage, player.world_mut(), seconds, output.turntable)?;
    let aspect = size[0] as f32 / size[1] as f32;
    cameras.orbit = Orbit::new(&stage.camera_arguments(arguments), || swept, stage.default_side(), aspect)?;
    if arguments.frames_shape() {
        let points = framing::of_motion(&mut stage, player.world_mut(), seconds)?;
        cameras.orbit.frame(&if output.turntable { framing::turned(&points) } else { points }, aspect, [0.0; 2]);
    }
    let camera = cameras.camera(&stage, player.world())?;
    let adapts = look::chosen(&arguments.look, &stage, player.world()).exposure == Some(Exposure::Auto);
    let mut view = look::view(arguments, &stage, &mut player, camera, size)?;
    let has_alpha = view.transparent;
    let mut frames = (0..count).map(|frame| {
        view.camera = cameras.camera(&stage, player.world())?;
        overlays::show(&arguments.look.overlay, &view.camera, &mut player);
        let picture = player.picture(&view, size)?;
        if adapts {
            exposure::adapt(&player, &mut view, 1.0 / f64::from(output.fps));
        }
        if frame == 0 {
            exposure::check(&mut player, &view, &picture)?;
        }
        stage.advance(player.world_mut(), 1.0 / f64::from(output.fps));
        if output.turntable {
            cameras.orbit.turn(Vec2::new(-TAU / count as f32, 0.0));
        }
        Ok(picture)
    });

    let recording = Recording { path, size, count, fps: output.fps, has_alpha };
    let file = match path.extension().map(|extension| extension.to_string_lossy().to_lowercase()).as_deref() {
        Some("gif") => Some(recording.encode(Recording::write_gif, &mut frames)?),
        Some("png" | "apng") => Some(recording.encode(Recording::write_apng, &mut frames)?),
        Some(other @ ("mp4" | "webm" | "mov" | "avi" | "mkv" | "webp")) => {
            return Err(Error::Argument(format!(
                "{}: .{other} cannot be written; name a .png, a .gif or a folder",
                path.display()
            )));
        }
        _ => recording.write_folder(&mut frames).map(|()| None)?,
    };
    player.close()?;
    file.map(AtomicFile::commit).transpose().map_err(Error::io(path))?;
    tracing::info!("wrote {} ({count} frames of {} x {})", path.display(), size[0], size[1]);
    Ok(Outcome {
        fields: json!({"recording": path.to_string_lossy(), "frames": count, "fps": output.fps}),
        ..Outcome::default()
    })
}

/// A box that holds the scene all through the recording, and for a turntable from every side.
fn swept_bounds(stage: &mut Stage, world: &mut World, seconds: f32, turns: bool) -> Result<Aabb> {
    let mut bounds = Aabb::EMPTY;
    framing::through_time(stage, world, seconds, |world| bounds = bounds.union(&world.bounds()))?;
    if turns && !bounds.is_empty() {
        let center = Vec3::from(bounds.center());
        let quarter_turned =
            camera::corners(&bounds).map(|corner| corner - center).map(|at| center + Vec3::new(at.z, at.y, at.x));
        bounds = bounds.union(&Aabb::around(quarter_turned.map(Into::into)));
    }
    Ok(bounds)
}

type Frames<'a> = &'a mut dyn Iterator<Item = Result<Picture>>;

struct Recording<'a> {
    path: &'a Path,
    size: [u32; 2],
    count: u32,
    fps: u16,
    has_alpha: bool,
}

impl Recording<'_> {
    fn failed(&self, error: impl std::error::Error + Send + Sync + 'static) -> Error {
        Error::io(self.path)(io::Error::other(error))
    }

    /// The whole recording in a file that is not in place yet.
    fn encode(
        &self,
        write: fn(&Self, &mut dyn Write, Frames<'_>) -> Result<()>,
        frames: Frames<'_>,
    ) -> Result<AtomicFile> {
        let mut out = BufWriter::new(AtomicFile::create(self.path).map_err(Error::io(self.path))?);
        write(self, &mut out, frames)?;
        out.into_inner().map_err(|error| self.failed(error.into_error()))
    }

    fn write_gif(&self, out: &mut dyn Write, frames: Frames<'_>) -> Result<()> {
        let mut encoder = GifEncoder::new_with_speed(out, 10);
        encoder.set_repeat(Repeat::Infinite).map_err(|error| self.failed(error))?;
        // A GIF counts in hundredths of a second, so frames take turns to make up for the rounding.
        let hundredths = |frame: u32| (u64::from(frame) * 100 / u64::from(self.fps)) as u32;
        for (index, picture) in (0..).zip(frames) {
            let pixels = picture?.rgba();
            let rgba = image::RgbaImage::from_fn(self.size[0], self.size[1], |x, y| {
                // A GIF's pixel is either there or not.
                let pixel = pixels[y as usize * self.size[0] as usize + x as usize];
                image::Rgba(if pixel[3] < 128 { [0; 4] } else { [pixel[0], pixel[1], pixel[2], 255] })
            });
            let delay = image::Delay::from_numer_denom_ms((hundredths(index + 1) - hundredths(index)) * 10, 1);
            encoder.encode_frame(image::Frame::from_parts(rgba, 0, 0, delay)).map_err(|error| self.failed(error))?;
        }
        Ok(())
    }

    fn write_apng(&self, out: &mut dyn Write, frames: Frames<'_>) -> Result<()> {
        let mut encoder = png::Encoder::new(out, self.size[0], self.size[1]);
        encoder.set_color(if self.has_alpha { png::ColorType::Rgba } else { png::ColorType::Rgb });
        let timed = encoder.set_animated(self.count, 0).and_then(|()| encoder.set_frame_delay(1, self.fps));
        let mut writer = timed.and_then(|()| encoder.write_header()).map_err(|error| self.failed(error))?;
        for picture in frames {
            let picture = picture?;
            let bytes = if self.has_alpha { picture.rgba().into_flattened() } else { picture.pixels.into_flattened() };
            writer.write_image_data(&bytes).map_err(|error| self.failed(error))?;
        }
        writer.finish().map_err(|error| self.failed(error))
    }

    fn write_folder(&self, frames: Frames<'_>) -> Result<()> {
        std::fs::create_dir_all(self.path).map_err(Error::io(self.path))?;
        let numbered = |index: u32| self.path.join(format!("{index:05}.png"));
        (0..).zip(frames).try_for_each(|(index, picture)| picture?.save_png(numbered(index)))?;
        if numbered(self.count).exists() {
            tracing::warn!("{} and later frames are left from a longer recording", numbered(self.count).display());
        }
        Ok(())
    }
}
