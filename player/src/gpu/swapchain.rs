//! The images of a window.

use std::sync::Arc;

use ash::{khr, vk};

use super::{Gpu, ImageSpec, Owned};
use crate::{Error, Result};

struct WindowImage {
    raw: vk::Image,
    view: Owned<vk::ImageView>,
    /// One for each image, since only acquiring that image again shows that presenting has finished with it.
    drawn: Owned<vk::Semaphore>,
}

pub struct Swapchain {
    gpu: Arc<Gpu>,
    functions: khr::swapchain::Device,
    raw: vk::SwapchainKHR,
    format: vk::SurfaceFormatKHR,
    images: Vec<WindowImage>,
    size: [u32; 2],
    /// The window size that the images were made for; `None` once they no longer suit it.
    made_for: Option<[u32; 2]>,
}

/// An image to draw to and present.
pub struct Acquired {
    index: u32,
    pub image: vk::Image,
    pub view: vk::ImageView,
    pub spec: ImageSpec,
    pub drawn: vk::Semaphore,
}

impl Swapchain {
    /// `None` for a device without a window. The images are made when they are first needed.
    pub fn new(gpu: &Arc<Gpu>) -> Result<Option<Self>> {
        let Some((surfaces, surface)) = &gpu.instance.surface else { return Ok(None) };
        // SAFETY: the adapter was chosen because it can present to this surface.
        let formats = unsafe { surfaces.get_physical_device_surface_formats(gpu.adapter.raw, *surface) }?;
        Ok(Some(Self {
            gpu: Arc::clone(gpu),
            functions: khr::swapchain::Device::new(&gpu.instance.raw, &gpu.raw),
            raw: vk::SwapchainKHR::null(),
            format: choose_format(&formats)
                .ok_or_else(|| Error::NoDevice("the window offers no sRGB colour space".into()))?,
            images: Vec::new(),
            size: [0; 2],
            made_for: None,
        }))
    }

    pub fn format(&self) -> vk::Format {
        self.format.format
    }

    /// Whether writing to its images applies the sRGB curve.
    pub fn encodes(&self) -> bool {
        SRGB_FORMATS.contains(&self.format.format)
    }

    /// The size of its images once they suit a window of `window_size`, or `None` while the window has no area.
    pub fn fit(&mut self, window_size: [u32; 2]) -> Result<Option<[u32; 2]>> {
        if self.made_for == Some(window_size) {
            return Ok(Some(self.size));
        }
        let Some((surfaces, surface)) = &self.gpu.instance.surface else { return Err(Error::SurfaceLost) };
        // SAFETY: as in `new`.
        let limits = unsafe { surfaces.get_physical_device_surface_capabilities(self.gpu.adapter.raw, *surface) }?;
        let Some(extent) = choose_extent(&limits, window_size) else { return Ok(None) };
        let alpha = limits.supported_composite_alpha.as_raw();
        let most_images = if limits.max_image_count == 0 { u32::MAX } else { limits.max_image_count };
        let info = vk::SwapchainCreateInfoKHR::default()
            .surface(*surface)
            .min_image_count((limits.min_image_count + 1).min(most_images))
            .image_format(self.format.format)
            .image_color_space(self.format.color_space)
            .image_extent(extent)
            .image_array_layers(1)
            .image_usage(vk::ImageUsageFlags::COLOR_ATTACHMENT)
            .pre_transform(limits.current_transform)
            // The lowest bit, which is "opaque" where that is offered.
            .composite_alpha(vk::CompositeAlphaFlagsKHR::from_raw(alpha & alpha.wrapping_neg()))
            .present_mode(vk::PresentModeKHR::FIFO)
            .clipped(true)
            .old_swapchain(self.raw);

        self.gpu.wait_for_graphics()?;
        // SAFETY: the settings are within the limits just read.
        let made = unsafe { self.functions.create_swapchain(&info, None) };
        self.destroy();
        self.raw = made?;
        self.size = [extent.width, extent.height];
        let spec = self.spec();
        // SAFETY: the swapchain was just made.
        for raw in unsafe { self.functions.get_swapchain_images(self.raw) }? {
            let view = super::memory::view(&self.gpu, raw, &spec, spec.whole())?;
            self.images.push(WindowImage { raw, view, drawn: Owned::new(&self.gpu, &Default::default())? });
        }
        self.made_for = Some(window_size);
        Ok(Some(self.size))
    }

    fn spec(&self) -> ImageSpec {
        ImageSpec::new(self.size, self.format.format, vk::ImageUsageFlags::COLOR_ATTACHMENT)
    }

    /// After a successful [`Self::fit`]. `None` if the window has changed since; then `ready` is not signalled.
    pub fn acquire(&mut self, ready: vk::Semaphore) -> Result<Option<Acquired>> {
        // SAFETY: the swapchain is current, and the caller has waited for the last submission that used `ready`.
        let result = unsafe { self.functions.acquire_next_image(self.raw, u64::MAX, ready, vk::Fence::null()) };
        Ok(self.note_fit(result)?.map(|index| {
            let image = &self.images[index as usize];
            Acquired { index, image: image.raw, view: image.view.raw(), spec: self.spec(), drawn: image.drawn.raw() }
        }))
    }

    /// Returns whether the images still suit the window.
    pub fn present(&mut self, acquired: &Acquired) -> Result<bool> {
        let (waits, swapchains, indices) = ([acquired.drawn], [self.raw], [acquired.index]);
        let info =
            vk::PresentInfoKHR::default().wait_semaphores(&waits).swapchains(&swapchains).image_indices(&indices);
        // SAFETY: the image was acquired, a submission that signals `drawn` was made, and the guard holds the queue.
        let result = unsafe { self.functions.queue_present(*self.gpu.queue(self.gpu.adapter.graphics_family), &info) };
        Ok(self.note_fit(result.map(|suboptimal| ((), suboptimal)))?.is_some())
    }

    /// Makes the next [`Self::fit`] start afresh, which also gives back an image that was acquired and never presented.
    pub fn invalidate(&mut self) {
        self.made_for = None;
    }

    /// A suboptimal result is still a success.
    fn note_fit<T>(&mut self, result: ash::prelude::VkResult<(T, bool)>) -> Result<Option<T>> {
        if !matches!(result, Ok((_, false))) {
            self.invalidate();
        }
        match result {
            Err(vk::Result::ERROR_OUT_OF_DATE_KHR) => Ok(None),
            other => Ok(Some(other?.0)),
        }
    }

    fn destroy(&mut self) {
        self.images.clear();
        self.made_for = None;
        // SAFETY: both callers have waited for the queue, and the views are gone. A null handle is allowed.
        unsafe { self.functions.destroy_swapchain(std::mem::take(&mut self.raw), None) };
    }
}

impl Drop for Swapchain {
    fn drop(&mut self) {
        // The wait fails only on a lost device, whose work counts as finished.
        let _ = self.gpu.wait_for_graphics();
        self.destroy();
    }
}

const SRGB_FORMATS: [vk::Format; 3] =
    [vk::Format::B8G8R8A8_SRGB, vk::Format::R8G8B8A8_SRGB, vk::Format::A8B8G8R8_SRGB_PACK32];

/// Any format in the sRGB colour space will do, since the shader applies the curve where the format does not.
fn choose_format(offered: &[vk::SurfaceFormatKHR]) -> Option<vk::SurfaceFormatKHR> {
    let usable = offered.iter().filter(|format| format.color_space == vk::ColorSpaceKHR::SRGB_NONLINEAR);
    let plain = [vk::Format::B8G8R8A8_UNORM, vk::Format::R8G8B8A8_UNORM, vk::Format::A2B10G10R10_UNORM_PACK32];
    usable.min_by_key(|format| (!SRGB_FORMATS.contains(&format.format), !plain.contains(&format.format))).copied()
}

fn choose_extent(limits: &vk::SurfaceCapabilitiesKHR, [width, height]: [u32; 2]) -> Option<vk::Extent2D> {
    let (least, most) = (limits.min_image_extent, limits.max_image_extent);
    // On Wayland the surface takes its size from us.
    let extent = match limits.current_extent.width {
        u32::MAX => vk::Extent2D {
            width: width.max(least.width).min(most.width),
            height: height.max(least.height).min(most.height),
        },
        _ => limits.current_extent,
    };
    (![width, height, extent.width, extent.height].contains(&0)).then_some(extent)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_srgb_format_comes_before_the_fallback() {
        let chosen = |formats: &[vk::Format]| {
            let offered: Vec<_> =
                formats.iter().map(|&format| vk::SurfaceFormatKHR::default().format(format)).collect();
            choose_format(&offered).map(|chosen| chosen.format)
        };
        let (deep, plain) = (vk::Format::R16G16B16A16_UNORM, vk::Format::B8G8R8A8_UNORM);
        for srgb in SRGB_FORMATS {
            assert_eq!(chosen(&[deep, plain, srgb]), Some(srgb));
        }
        assert_eq!([chosen(&[deep, plain]), chosen(&[deep]), chosen(&[])], [Some(plain), Some(deep), None]);
    }

    #[test]
    fn the_extent_follows_the_surface_or_else_the_window() {
        let side = |side| vk::Extent2D { width: side, height: side };
        let limits = |current| {
            vk::SurfaceCapabilitiesKHR::default()
                .current_extent(side(current))
                .min_image_extent(side(1))
                .max_image_extent(side(500))
        };
        assert_eq!(choose_extent(&limits(300), [100, 100]), Some(side(300)));
        assert_eq!(choose_extent(&limits(u32::MAX), [900, 900]), Some(side(500)));
        assert_eq!(choose_extent(&limits(0), [100, 100]), None);
        assert_eq!(choose_extent(&limits(u32::MAX), [0, 100]), None);
    }
}
