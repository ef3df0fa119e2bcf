//! The clock of one instance.

use firepack::ClipId;

/// What an instance plays.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Clips {
    /// Nothing: the rest pose.
    #[default]
    None,
    /// The pack's [default clips](firepack::Animations::default_clips) together, each looping on its own length.
    Default,
    /// One clip.
    One(ClipId),
}

impl From<ClipId> for Clips {
    fn from(clip: ClipId) -> Self {
        Self::One(clip)
    }
}

/// Fading again during a fade keeps the earlier ones going, up to this many.
const MAX_FADES: usize = 4;

#[derive(Clone, Debug)]
pub(crate) struct Playback {
    pub clips: Clips,
    /// The clock has double precision, so that motion is as smooth after a week as at the start.
    pub time: f64,
    pub looping: bool,
    pub fade: Option<Box<Fade>>,
}

#[derive(Clone, Debug)]
pub(crate) struct Fade {
    pub from: Playback,
    /// How far the fade has come, from 0 to 1.
    pub progress: f32,
    seconds: f32,
}

impl Default for Playback {
    fn default() -> Self {
        Self { clips: Clips::None, time: 0.0, looping: true, fade: None }
    }
}

impl Playback {
    pub fn start(&mut self, clips: Clips, fade_seconds: f32) {
        let mut from = std::mem::replace(self, Self { clips, looping: self.looping, ..Self::default() });
        if fade_seconds > 0.0 {
            from.keep_fades(MAX_FADES - 1);
            self.fade = Some(Box::new(Fade { from, progress: 0.0, seconds: fade_seconds }));
        }
    }

    fn keep_fades(&mut self, count: usize) {
        match (&mut self.fade, count.checked_sub(1)) {
            (Some(fade), Some(fewer)) => fade.from.keep_fades(fewer),
            _ => self.fade = None,
        }
    }

    /// Fades take their own time, whatever the clips' `speed`.
    #[inline]
    pub fn advance(&mut self, seconds: f64, speed: f32) {
        self.time += seconds * f64::from(speed);
        if let Some(fade) = &mut self.fade {
            fade.from.advance(seconds, speed);
            fade.progress += seconds.abs() as f32 / fade.seconds;
            if fade.progress >= 1.0 {
                self.fade = None;
            }
        }
    }

    /// Where the clock stands in a clip of this length. At the very end it shows the last key, not the first.
    #[inline]
    pub fn time_in(&self, duration: f32) -> f32 {
        let duration = f64::from(duration);
        if !self.looping || duration <= 0.0 || (0.0..=duration).contains(&self.time) {
            return self.time.max(0.0).min(duration) as f32;
        }
        // A cast is several times faster than `rem_euclid`, which calls into the C library.
        let past = self.time - (self.time / duration) as i64 as f64 * duration;
        (if past < 0.0 { past + duration } else { past }) as f32
    }
}
