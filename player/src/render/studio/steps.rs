//! The compute pipelines of the studio look, and how they are run.

use bytemuck::Pod;

use crate::constants::WORK_GROUP_SIZE;
use crate::gpu::{Commands, Usage};
use crate::render::pipelines::{Key, Style};
use crate::render::recording::Recording;

/// Each but the last has the number of a step of its shader.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum StudioStep {
    Surfaces(u32),
    Border(u32),
    Sweep(u32),
    Settle(u32),
    Bloom(u32),
    Contact { step: u32, lighting: u32, background: u32 },
    Develop { reads_target: bool, lighting: u32, background: u32, samples: u32 },
}

impl StudioStep {
    pub fn contact(style: &Style, step: u32) -> Self {
        let (lighting, background) =
            (if step == 1 { style.lighting } else { 0 }, if step == 0 { style.background } else { 0 });
        Self::Contact { step, lighting, background }
    }

    pub fn develop(style: &Style, reads_target: bool) -> Self {
        let Style { lighting, background, surface, .. } = *style;
        Self::Develop { reads_target, lighting, background, samples: surface.samples }
    }

    /// `draws_forward` says that some frames may have a forward pass.
    pub fn all(style: &Style, draws_forward: bool) -> impl Iterator<Item = Self> {
        let of_field =
            [Self::Surfaces, Self::Border, Self::Sweep, Self::Settle].into_iter().flat_map(|step| [0, 1].map(step));
        let of_screen = (0..3).flat_map(|step| [Self::Bloom(step), Self::contact(style, step)]);
        let sources = [draws_forward.then_some(true), style.takes_visibility.then_some(false)];
        of_field
            .chain(of_screen)
            .chain(sources.into_iter().flatten().map(|reads_target| Self::develop(style, reads_target)))
    }

    /// Its shader, and its `LIGHTING`, `SHOW`, `SAMPLES` and `STEP`.
    pub fn shader(self) -> (&'static str, [u32; 4]) {
        match self {
            Self::Surfaces(step) => ("studio/surfaces.comp", [0, 0, 1, step]),
            Self::Border(step) => ("studio/border.comp", [0, 0, 1, step]),
            Self::Sweep(step) => ("studio/sweep.comp", [0, 0, 1, step]),
            Self::Settle(step) => ("studio/settle.comp", [0, 0, 1, step]),
            Self::Bloom(step) => ("studio/bloom.comp", [0, 0, 1, step]),
            Self::Contact { step, lighting, background } => ("studio/contact.comp", [lighting, background, 1, step]),
            Self::Develop { reads_target, lighting, background, samples } => {
                let shader = if reads_target && samples > 1 {
                    "studio/develop.comp+MULTISAMPLED"
                } else {
                    "studio/develop.comp"
                };
                (shader, [lighting, background, samples, (!reads_target).into()])
            }
        }
    }

    /// Binds it, once all that came before has been written.
    pub fn bind<T: Pod>(self, recording: &Recording<'_>, commands: Commands<'_>, constants: &T) {
        commands.barrier(Usage::ALL, Usage::ALL);
        commands.bind_compute(recording.pipelines.get(Key::Studio(self)));
        commands.push(recording.pipelines.layouts.screen, constants);
    }

    pub fn run<T: Pod>(self, recording: &Recording<'_>, commands: Commands<'_>, constants: &T, threads: u64) {
        self.bind(recording, commands, constants);
        commands.dispatch(threads.div_ceil(WORK_GROUP_SIZE.into()).max(1) as u32);
    }
}
