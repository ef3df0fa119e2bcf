//! What one layer of an instance plays: a clip on its clock, and the clips that are fading out below it.

use firepack::{Clip, ClipId};

/// What an instance plays.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Clips {
    /// Nothing: the rest pose, or in a higher [layer](crate::Layer) whatever the lower ones show.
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

/// Fading again during a fade keeps the earlier clips going, up to this many. A game that starts a fade of half a second in
/// each of 60 frames a second stays below it.
const MAX_FADING: usize = 32;

/// Clips on a clock.
#[derive(Clone, Copy, Debug)]
pub struct Cue {
    pub clips: Clips,
    /// The clock has double precision, so that motion is as smooth after a week as at the start.
    pub time: f64,
    pub looping: bool,
    /// A clip that does not loop finishes the loop that it was in at this time. At 0 it plays from its start to its end.
    pub last_loop: f64,
}

/// A cue, and how far it has taken over from those before it.
#[derive(Clone, Copy, Debug)]
pub struct Fade {
    pub cue: Cue,
    /// From 0 to 1.
    pub progress: f32,
    seconds: f32,
}

impl Fade {
    /// Its mean progress over the next `seconds`.
    pub fn mean_progress(&self, seconds: f64) -> f32 {
        let step = seconds.abs() as f32 / self.seconds;
        let rising = (1.0 - self.progress).min(step);
        if step > 0.0 {
            (self.progress + rising / 2.0) * (rising / step) + (1.0 - rising / step)
        } else {
            self.progress
        }
    }
}

#[derive(Clone, Debug)]
struct Fading {
    /// The oldest comes first, and its fade is complete.
    earlier: Vec<Fade>,
    progress: f32,
    seconds: f32,
}

#[derive(Clone, Debug)]
pub struct Playback {
    pub cue: Cue,
    pub speed: f32,
    fading: Option<Box<Fading>>,
    /// Whether the clock has run since it was started or set.
    has_run: bool,
    /// If looping was chosen since time last passed, whether the cue looped before.
    looped_before: Option<bool>,
}

impl Default for Playback {
    fn default() -> Self {
        let cue = Cue { clips: Clips::None, time: 0.0, looping: true, last_loop: 0.0 };
        Self { cue, speed: 1.0, fading: None, has_run: false, looped_before: None }
    }
}

impl Playback {
    pub fn is_fading(&self) -> bool {
        self.fading.is_some()
    }

    /// All its cues, the oldest first.
    pub fn fades(&self) -> impl DoubleEndedIterator<Item = Fade> {
        let (earlier, progress, seconds) = match &self.fading {
            Some(fading) => (&fading.earlier[..], fading.progress, fading.seconds),
            None => (&[][..], 1.0, 1.0),
        };
        earlier.iter().copied().chain([Fade { cue: self.cue, progress, seconds }])
    }

    /// Samples each cue, and mixes each into those before it by its progress.
    pub fn blend<T>(&self, mut sample: impl FnMut(&Cue) -> T, mix: impl Fn(T, T, f32) -> T) -> T {
        let Some(fading) = &self.fading else { return sample(&self.cue) };
        let oldest = sample(&fading.earlier[0].cue);
        self.fades().skip(1).fold(oldest, |before, fade| mix(before, sample(&fade.cue), fade.progress))
    }

    pub fn play(&mut self, clips: Clips) {
        let cue = Cue { clips, time: 0.0, last_loop: 0.0, ..self.cue };
        *self = Self { cue, speed: self.speed, ..Self::default() };
    }

    pub fn cross_fade(&mut self, clips: Clips, seconds: f32) {
        // A choice that was made just now is meant for the clip that starts, and the one that fades out goes on as it was.
        self.fade_to(clips, seconds, self.cue.looping || self.looped_before.is_none());
    }

    pub fn fade_to(&mut self, clips: Clips, seconds: f32, looping: bool) {
        self.cue.looping = self.looped_before.unwrap_or(self.cue.looping);
        let mut earlier: Vec<Fade> = self.fades().filter(|fade| fade.progress > 0.0).collect();
        self.play(clips);
        self.cue.looping = looping;
        if seconds > 0.0 {
            if earlier.len() > MAX_FADING {
                earlier.remove(faintest(&earlier));
                earlier[0].progress = 1.0;
            }
            self.fading = Some(Box::new(Fading { earlier, progress: 0.0, seconds }));
        }
    }

    pub fn seek(&mut self, seconds: f64) {
        (self.cue.time, self.cue.last_loop, self.has_run) =
            (if seconds.is_finite() { seconds } else { 0.0 }, 0.0, false);
    }

    pub fn set_speed(&mut self, speed: f32) {
        self.speed = if speed.is_finite() { speed } else { 0.0 };
    }

    pub fn set_looping(&mut self, looping: bool) {
        self.looped_before.get_or_insert(self.cue.looping);
        if self.cue.looping && self.has_run {
            self.cue.last_loop = self.cue.time;
        }
        self.cue.looping = looping;
    }

    /// Fades take their own time, whatever the speed.
    #[inline(always)]
    pub fn advance(&mut self, seconds: f64) {
        self.cue.time = self.cue.after(seconds, self.speed);
        (self.has_run, self.looped_before) = (true, None);
        if self.fading.is_some() {
            self.advance_fades(seconds);
        }
    }

    /// Time passes, though not on this clock.
    #[inline(always)]
    pub fn wait(&mut self) {
        if self.looped_before.is_some() {
            self.looped_before = None;
        }
    }

    #[cold]
    fn advance_fades(&mut self, seconds: f64) {
        let Some(fading) = &mut self.fading else { return };
        let further = |progress: f32, length: f32| (progress + seconds.abs() as f32 / length).min(1.0);
        for fade in &mut fading.earlier {
            (fade.cue.time, fade.progress) =
                (fade.cue.after(seconds, self.speed), further(fade.progress, fade.seconds));
        }
        fading.earlier.drain(..fading.earlier.iter().rposition(|fade| fade.progress >= 1.0).unwrap_or(0));
        fading.progress = further(fading.progress, fading.seconds);
        self.fading.take_if(|fading| fading.progress >= 1.0);
    }
}

/// The position of the cue that has the least share in the pose.
fn faintest(fades: &[Fade]) -> usize {
    let shares = fades.iter().enumerate().rev().scan(1.0, |left, (index, fade)| {
        Some((index, fade.progress * std::mem::replace(left, *left * (1.0 - fade.progress))))
    });
    shares.min_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(index, _)| index)
}

impl Cue {
    /// What the clock will stand at.
    #[inline(always)]
    pub fn after(&self, seconds: f64, speed: f32) -> f64 {
        self.time + seconds * f64::from(speed)
    }

    /// Where the clock stands in a clip. At the very end it shows the last key, not the first.
    #[inline(always)]
    pub fn time_in(&self, pace: Pace) -> f32 {
        time_in(self.time, self.looping, self.rebased(pace))
    }

    /// The clip's own time at `clock`, counted on through its loops, and held at the ends of one that does not loop.
    pub fn unwound(&self, clock: f64, pace: Pace) -> f64 {
        let Pace { duration, speed, start } = self.rebased(pace);
        if self.looping { clock * speed + start } else { (clock * speed + start).clamp(0.0, duration) }
    }

    /// Whether a clip has come to its end, for a clock that runs at `speed`.
    pub fn has_ended(&self, pace: Pace, speed: f32) -> bool {
        let end = if (speed < 0.0) != (pace.speed < 0.0) { 0.0 } else { pace.duration };
        !self.looping && self.unwound(self.time, pace) == end
    }

    /// Leaves out the loops that came before the last.
    #[inline(always)]
    fn rebased(&self, pace: Pace) -> Pace {
        if self.looping || self.last_loop == 0.0 {
            return pace;
        }
        let then = self.last_loop * pace.speed + pace.start;
        let is_in_first = (0.0..=pace.duration).contains(&then) || pace.duration == 0.0;
        Pace { start: pace.start - if is_in_first { 0.0 } else { then - then.rem_euclid(pace.duration) }, ..pace }
    }
}

/// How a clip follows the clock.
#[derive(Clone, Copy, Debug)]
pub struct Pace {
    duration: f64,
    speed: f64,
    start: f64,
}

impl Pace {
    pub fn of(clip: &Clip) -> Self {
        Self { duration: clip.duration.into(), speed: clip.speed.into(), start: clip.time_at(0.0) }
    }

    /// Whether the clip starts at its start, and runs forwards.
    pub fn is_plain(self) -> bool {
        self.start == 0.0 && self.speed >= 0.0
    }

    /// The seconds on the clock that one loop takes, or 0 for a clip that stands still.
    pub fn period(self) -> f64 {
        if self.speed == 0.0 { 0.0 } else { self.duration / self.speed.abs() }
    }
}

/// [`Cue::time_in`] for a cue with no last loop. It has no branch and no call, so that a loop over it compiles to vector code.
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
