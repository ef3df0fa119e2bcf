//! egui, between winit and the window's last pass.

use std::sync::Arc;
use std::time::Duration;

use ash::vk;
use egui_ash_renderer::allocator::GpuAllocator;
use egui_ash_renderer::{DynamicRendering, Options, RenderMode, Renderer, RendererError};
use winit::event::WindowEvent;
use winit::window::Window;

use crate::gpu::{Gpu, Owned, allocation_error};
use crate::render::FRAMES_IN_FLIGHT;
use crate::{Error, Player, Result};

pub struct Overlay {
    input: egui_winit::State,
    renderer: Renderer<GpuAllocator>,
    shapes: Vec<egui::ClippedPrimitive>,
    pub pixels_per_point: f32,
    // These keep the device alive for the renderer, so they come after it.
    upload_pool: Owned<vk::CommandPool>,
    gpu: Arc<Gpu>,
}

fn failed(error: RendererError) -> Error {
    match error {
        RendererError::Vulkan(result) => result.into(),
        RendererError::GpuAllocator(error) => allocation_error(error),
        other => Error::Driver(other.to_string()),
    }
}

impl Overlay {
    pub fn new(window: &Window, player: &Player) -> Result<Self> {
        let (gpu, swapchain) =
            (Arc::clone(&player.renderer.context.gpu), player.swapchain.as_ref().ok_or(Error::SurfaceLost)?);
        let formats = DynamicRendering {
            color_attachment_format: swapchain.format(),
            depth_attachment_format: None,
            stencil_attachment_format: None,
        };
        // A frame that is not shown skips its turn, so there is one to spare.
        let options = Options {
            in_flight_frames: FRAMES_IN_FLIGHT + 1,
            srgb_framebuffer: swapchain.encodes(),
            ..Options::default()
        };
        let renderer = Renderer::with_gpu_allocator(
            Arc::clone(&gpu.allocator),
            gpu.raw.clone(),
            RenderMode::DynamicRendering(formats),
            options,
        );

        let context = egui::Context::default();
        context.set_theme(egui::Theme::Dark);
        context.global_style_mut(|style| {
            style.visuals.widgets.noninteractive.fg_stroke.color = egui::Color32::from_gray(190)
        });
        let scale = window.scale_factor() as f32;
        Ok(Self {
            input: egui_winit::State::new(context, egui::ViewportId::ROOT, window, Some(scale), None, Some(4096)),
            renderer: renderer.map_err(failed)?,
            shapes: Vec::new(),
            pixels_per_point: scale,
            upload_pool: Owned::new(
                &gpu,
                &vk::CommandPoolCreateInfo::default().queue_family_index(gpu.adapter.graphics_family),
            )?,
            gpu,
        })
    }

    pub fn handle(&mut self, window: &Window, event: &WindowEvent) -> egui_winit::EventResponse {
        self.input.on_window_event(window, event)
    }

    pub fn has_keyboard(&self) -> bool {
        self.input.egui_ctx().egui_wants_keyboard_input()
    }

    /// Whether this pixel is in `free`, and under no list or window that floats there. It asks about the pixel and not about
    /// the pointer, of which egui hears only once in a frame.
    pub fn leaves_free(&self, pixel: glam::Vec2, free: egui::Rect) -> bool {
        let point = egui::pos2(pixel.x, pixel.y) / self.pixels_per_point;
        let layer = self.input.egui_ctx().layer_id_at(point);
        free.contains(point) && layer.is_none_or(|layer| layer.order == egui::Order::Background)
    }

    /// Lays out what `show` adds, for the next [`Self::record`]. Returns how soon it wants to be laid out again.
    pub fn lay_out(&mut self, window: &Window, show: impl FnMut(&mut egui::Ui)) -> Result<Option<Duration>> {
        let context = self.input.egui_ctx().clone();
        let mut output = context.run_ui(self.input.take_egui_input(window), show);
        self.input.handle_platform_output(window, output.platform_output);
        self.shapes = context.tessellate(output.shapes, output.pixels_per_point);
        self.pixels_per_point = output.pixels_per_point;

        let (set, freed) =
            (std::mem::take(&mut output.textures_delta.set), std::mem::take(&mut output.textures_delta.free));
        if !set.is_empty() || !freed.is_empty() {
            // The renderer changes its textures in place, so no frame may be reading them. Only new glyphs and the
            // texture viewer cause this wait.
            self.gpu.wait_for_graphics()?;
            let queue = self.gpu.queue(self.gpu.adapter.graphics_family);
            for (id, change) in set.iter().flat_map(|(id, changes)| changes.iter().map(move |change| (*id, change))) {
                self.renderer.set_texture(*queue, self.upload_pool.raw(), id, change).map_err(failed)?;
            }
            freed.into_iter().try_for_each(|id| self.renderer.free_texture(id)).map_err(failed)?;
        }
        let delay = output.viewport_output.get(&egui::ViewportId::ROOT).map(|viewport| viewport.repaint_delay);
        Ok(delay.filter(|delay| *delay < Duration::from_secs(3600)))
    }

    pub fn record(&mut self, commands: vk::CommandBuffer, [width, height]: [u32; 2]) -> Result<()> {
        self.renderer
            .cmd_draw(commands, vk::Extent2D { width, height }, self.pixels_per_point, &self.shapes)
            .map_err(failed)
    }
}

impl Drop for Overlay {
    fn drop(&mut self) {
        // The wait fails only on a lost device, whose work counts as finished.
        let _ = self.gpu.wait_for_graphics();
    }
}
