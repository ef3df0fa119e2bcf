//! The clock of one instance.

use firepack::{Clip, ClipId};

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
    #[inline(always)]
    pub fn advance(&mut self, seconds: f64, speed: f32) {
        self.time += seconds * f64::from(speed);
        if self.fade.is_some() {
            self.advance_fade(seconds, speed);
        }
    }

    #[cold]
    fn advance_fade(&mut self, seconds: f64, speed: f32) {
        if let Some(fade) = &mut self.fade {
            fade.from.advance(seconds, speed);
            fade.progress += seconds.abs() as f32 / fade.seconds;
            if fade.progress >= 1.0 {
                self.fade = None;
            }
        }
    }

    /// Where the clock stands in a clip. At the very end it shows the last key, not the first.
    #[inline(always)]
    pub fn time_in(&self, pace: Pace) -> f32 {
        time_in(self.time, self.looping, pace)
    }
}

/// How a clip follows the clock.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Pace {
    duration: f64,
    speed: f64,
    start: f64,
}

impl Pace {
    pub fn of(clip: &Clip) -> Self {
        Self { duration: clip.duration.into(), speed: clip.speed.into(), start: clip.time_at(0.0) }
    }

    /// The seconds on the clock that one loop takes, or 0 for a clip that stands still.
    pub fn period(self) -> f64 {
        if self.speed == 0.0 { 0.0 } else { self.duration / self.speed.abs() }
    }
}

/// [`Playback::time_in`], with no branch and no call, so that a loop over it compiles to vector code.
#[inline(always)]
pub fn time_in(clock: f64, looping: bool, Pace { duration, speed, start }: Pace) -> f32 {
    /// Adding this and taking it away again rounds to a whole number.
    const ROUNDER: f64 = (3_u64 << 51) as f64;
    let time = clock * speed + start;
    let from_nearest_start = time - (time / duration + ROUNDER - ROUNDER) * duration;
    let looped = from_nearest_start + if from_nearest_start < 0.0 { duration } else { 0.0 };
    let time = if looping & ((time < 0.0) | (time > duration)) { looped } else { time };
    // A clip of no length gives NaN, which fails the first comparison.
    let time = if time > 0.0 { time } else { 0.0 };
    (if time < duration { time } else { duration }) as f32
}
