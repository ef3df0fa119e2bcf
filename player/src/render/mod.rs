//! The renderer: frames in flight, and where a finished picture goes.

mod context;
mod cull_view;
mod device;
mod forward;
mod frame;
mod frame_sets;
#[cfg(feature = "shader-reload")]
mod glsl;
#[cfg(test)]
mod layout_check;
mod lighting;
mod marks;
mod pipelines;
mod plan;
mod queries;
mod recording;
mod scene;
mod sequence;
mod shaders;
mod studio;
mod targets;
mod timer;
mod ui;
mod visibility;

use std::sync::Arc;
use std::time::Instant;

use ash::vk;

pub use context::Context;
pub use device::assets::Assets;
pub use frame::FRAMES_IN_FLIGHT;
use frame::{Frame, Retired, Submitted};
pub use marks::{Line, Marks};
pub use pipelines::PipelineStore;
use pipelines::{Key, Pipelines};
pub use queries::Hit;
use scene::Scene;

use crate::gpu::{Acquired, Attachments, Buffer, Image, Memory, Swapchain, Usage};
use crate::{Error, FrameStats, PackId, PassTime, Picture, Result, View, World};

/// Records more draws over the window's picture, given the command buffer and the size.
pub type Overlay<'a> = &'a mut dyn FnMut(vk::CommandBuffer, [u32; 2]) -> Result<()>;

/// Where a frame goes.
enum Output<'a, 'overlay> {
    #[cfg(feature = "viewer")]
    Nowhere,
    Memory(&'a Buffer),
    Window(&'a mut Swapchain, Overlay<'overlay>),
}

pub struct Renderer {
    // Dropping a frame waits for it, so these go first.
    frames: Vec<Frame>,
    retired: Retired,
    scene: Scene,
    pipelines: Pipelines,
    pub context: Arc<Context>,
    /// Of the last frame that was seen to finish.
    pub stats: FrameStats,
    pub passes: Vec<PassTime>,
    /// Whether that frame found its lists full, and the next will do better.
    pub was_short: bool,
    /// What would have suited that frame, if it had the studio look and showed something.
    pub metered_exposure: Option<f32>,
    pub marks: Marks,
}

impl Renderer {
    pub fn new(context: Arc<Context>) -> Result<Self> {
        Ok(Self {
            frames: (0..FRAMES_IN_FLIGHT).map(|_| Frame::new(&context.gpu)).collect::<Result<_>>()?,
            retired: Retired::default(),
            scene: Scene::new(&context),
            pipelines: Pipelines::new(&context)?,
            context,
            stats: FrameStats::default(),
            passes: Vec::new(),
            was_short: false,
            metered_exposure: None,
            marks: Marks::default(),
        })
    }

    pub fn pipeline_store(&self) -> Arc<PipelineStore> {
        Arc::clone(&self.pipelines.store)
    }

    pub fn add(&mut self, pack: PackId, assets: Assets) {
        self.scene.add(pack, assets);
    }

    pub fn remove(&mut self, pack: PackId) {
        self.scene.remove(pack, &mut self.retired);
        if self.frames.iter().all(|frame| frame.submitted.is_none()) {
            self.retired.free_up_to(u64::MAX);
        }
    }

    /// Waits for every frame in flight, and frees what only they still needed.
    pub fn finish(&mut self) -> Result<()> {
        (0..FRAMES_IN_FLIGHT).try_for_each(|later| self.finish_frame(self.slot(later)))?;
        self.retired.free_up_to(u64::MAX);
        Ok(())
    }

    /// Of the next frame, or of one that many `later`. The next one's slot holds the oldest in flight.
    fn slot(&self, later: usize) -> usize {
        (self.retired.submitted as usize + later) % FRAMES_IN_FLIGHT
    }

    fn finish_frame(&mut self, slot: usize) -> Result<()> {
        if let Some(finished) = self.frames[slot].finish()? {
            self.retired.free_up_to(finished.number);
            (self.stats, self.passes) = (finished.stats, finished.passes);
            self.metered_exposure = finished.metered_exposure;
            self.was_short = finished.demand.is_some_and(|(had, demand)| self.scene.budget.learn(had, demand));
            self.was_short |=
                finished.layer_demand.is_some_and(|(had, demand)| self.scene.layer_budget.learn(had, demand));
        }
        Ok(())
    }

    /// Starts a frame that no one will look at.
    #[cfg(feature = "viewer")]
    pub fn draw_unseen(&mut self, world: &mut World, view: &View, size: [u32; 2]) -> Result<()> {
        self.draw(world, view, size, Output::Nowhere).map(drop)
    }

    pub fn picture(&mut self, world: &mut World, view: &View, size: [u32; 2]) -> Result<Picture> {
        self.check(view, size)?;
        let pixel_count = size[0] as usize * size[1] as usize;
        let copy = Buffer::new(&self.context.gpu, pixel_count as u64 * 4, Memory::Host)?;
        loop {
            self.draw(world, view, size, Output::Memory(&copy))?;
            self.finish()?;
            if !self.was_short {
                break;
            }
        }
        let drawn = &copy.bytes().as_chunks().0[..pixel_count];
        Ok(match view.transparent {
            true => Picture::unmultiplied(size, drawn, !view.mode.shows_data()),
            false => Picture::opaque(size, drawn.iter().map(|&[red, green, blue, _]| [red, green, blue]).collect()),
        })
    }

    /// Returns false if the window changed meanwhile, so that the frame was not shown.
    pub fn present(
        &mut self,
        world: &mut World,
        view: &View,
        swapchain: &mut Swapchain,
        size: [u32; 2],
        overlay: Overlay<'_>,
    ) -> Result<bool> {
        let Some(size) = swapchain.fit(size)? else { return Ok(true) };
        match self.draw(world, view, size, Output::Window(swapchain, overlay)) {
            Ok(Some(acquired)) => swapchain.present(&acquired),
            other => {
                swapchain.invalidate();
                other.map(|_| false)
            }
        }
    }

    #[cfg(feature = "shader-reload")]
    pub fn reload_shaders(&mut self, folder: &std::path::Path) -> Result<()> {
        let shaders = shaders::Shaders::compile(&self.context.gpu, folder)?;
        self.finish()?;
        self.pipelines.replace_shaders(shaders)
    }

    fn check(&self, view: &View, [width, height]: [u32; 2]) -> Result<()> {
        let (adapter, limits) = (&self.context.gpu.adapter, self.context.gpu.limits());
        let most = limits.max_framebuffer_width.min(limits.max_framebuffer_height);
        if width == 0 || height == 0 {
            Err(Error::Argument(format!("a picture cannot be {width} x {height}")))
        } else if width.max(height) > most {
            Err(Error::Limit(format!("the picture is {width} x {height}, and {} allows {most} a side", adapter.name)))
        } else if view.mode.is_wireframe() && adapter.features.fill_mode_non_solid == 0 {
            Err(Error::Limit(format!("{} cannot draw wireframes", adapter.name)))
        } else {
            view.check()
        }
    }

    fn draw(
        &mut self,
        world: &mut World,
        view: &View,
        size: [u32; 2],
        output: Output<'_, '_>,
    ) -> Result<Option<Acquired>> {
        self.check(view, size)?;
        self.marks.ui.iter().enumerate().try_for_each(|(number, mesh)| mesh.check(number))?;
        self.finish_frame(self.slot(0))?;
        // The uploads of a frame that was never submitted are lost, so everything has to be sent again.
        self.record_and_submit(world, view, size, output)
            .inspect_err(|_| self.scene.retire_groups(|_| true, &mut self.retired))
    }

    fn record_and_submit(
        &mut self,
        world: &mut World,
        view: &View,
        size: [u32; 2],
        output: Output<'_, '_>,
    ) -> Result<Option<Acquired>> {
        let (mut started, slot) = (Instant::now(), self.slot(0));
        let frame = &mut self.frames[slot];
        frame.begin()?;
        frame.time("upload");
        self.scene.update(world, frame, &mut self.retired)?;
        let plan = self.scene.plan(world, view, size)?;
        let mut recorded =
            self.scene.record(world, (view, &plan, &self.marks), &mut self.pipelines, frame, &mut self.retired)?;
        frame.stop_timing();

        let mut acquired = None;
        match output {
            #[cfg(feature = "viewer")]
            Output::Nowhere => {}
            Output::Memory(buffer) => {
                frame.commands().transition(recorded.picture, Usage::COLOR_TARGET, Usage::COPY_FROM);
                frame.commands().copy_from_image(recorded.picture, buffer.at(0));
            }
            Output::Window(swapchain, overlay) => {
                self.pipelines.prepare(vec![Key::Present(swapchain.format())])?;
                let waiting = Instant::now();
                acquired = swapchain.acquire(frame.image_ready.raw())?;
                started += waiting.elapsed();
                if let Some(window) = &acquired {
                    let encodings = [!view.mode.shows_data(), swapchain.encodes()].map(u32::from);
                    begin_window_pass(&self.context, &self.pipelines, frame, recorded.picture, window, encodings)?;
                    // The image has been acquired, so the frame is submitted with or without its overlay.
                    if let Err(error) = overlay(frame.commands().raw, size) {
                        tracing::error!("the panel was not drawn: {error}");
                    }
                    frame.commands().end_pass();
                    frame.commands().transition_range(
                        window.image,
                        window.spec.whole(),
                        Usage::COLOR_TARGET,
                        Usage::PRESENT,
                    );
                }
            }
        }
        frame.commands().barrier(Usage::ALL, Usage::HOST_READ);
        frame.recorder.submit(acquired.as_ref().map(|window| [frame.image_ready.raw(), window.drawn]))?;

        self.retired.submitted += 1;
        recorded.stats.cpu_ms = started.elapsed().as_secs_f64() * 1e3;
        frame.submitted = Some(Submitted {
            number: self.retired.submitted,
            stats: recorded.stats,
            totals: recorded.totals,
            counters: recorded.counters,
            layer_counts: recorded.layer_counts,
            histogram: recorded.histogram.map(|slice| (slice, view.exposure)),
        });
        Ok(acquired)
    }
}

/// Copies `picture` to the window, and leaves the pass open. `encodings` is `Formats` in `present.frag`.
fn begin_window_pass(
    context: &Context,
    pipelines: &Pipelines,
    frame: &mut Frame,
    picture: &Image,
    window: &Acquired,
    encodings: [u32; 2],
) -> Result<()> {
    let set = frame.image_set(context, picture, &context.plain_sampler)?;
    let commands = frame.commands();
    commands.transition(picture, Usage::COLOR_TARGET, Usage::SAMPLED);
    commands.transition_range(window.image, window.spec.whole(), Usage::ANY, Usage::COLOR_TARGET);
    commands.begin_pass(&Attachments { size: window.spec.size, color: Some(window.view), ..Attachments::default() });
    commands.bind_graphics(pipelines.get(Key::Present(window.spec.format)));
    commands.bind_sets(pipelines.layouts.present, 0, &[set], &[]);
    commands.push(pipelines.layouts.present, &encodings);
    commands.draw_cover();
    Ok(())
}
