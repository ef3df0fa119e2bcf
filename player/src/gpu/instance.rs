//! The Vulkan instance, its validation messages and the window's surface.

use std::ffi::{CStr, c_void};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use ash::{ext, khr, vk};
use raw_window_handle::{HasDisplayHandle, HasWindowHandle};

use super::platform::{self, INSTALL_A_DRIVER};
use crate::{Error, Result};

const VALIDATION_LAYER: &CStr = c"VK_LAYER_KHRONOS_validation";

/// Anything that can be drawn to, such as a winit or an SDL window.
pub trait Window: HasWindowHandle + HasDisplayHandle + Send + Sync {}

impl<T: HasWindowHandle + HasDisplayHandle + Send + Sync> Window for T {}

pub struct Instance {
    pub raw: ash::Instance,
    pub surface: Option<(khr::surface::Instance, vk::SurfaceKHR)>,
    messenger: Option<(ext::debug_utils::Instance, vk::DebugUtilsMessengerEXT)>,
    pub validation_errors: Arc<AtomicUsize>,
    // The surface must go before its window, and the library last of all.
    _window: Option<Arc<dyn Window>>,
    entry: ash::Entry,
}

impl Instance {
    pub fn new(validation: bool, window: Option<Arc<dyn Window>>) -> Result<Self> {
        let entry = platform::load_vulkan()?;
        let mut extensions = Vec::new();
        if let Some(window) = &window {
            let display = window.display_handle().map_err(no_window)?;
            extensions.extend(ash_window::enumerate_required_extensions(display.as_raw())?);
        }
        // The loader itself has this one, which names the passes for a debugger.
        extensions.push(ext::debug_utils::NAME.as_ptr());
        let mut flags = vk::InstanceCreateFlags::empty();
        // Asking which extensions exist loads every driver a second time, so only where drivers need this one.
        if cfg!(target_vendor = "apple") {
            extensions.push(khr::portability_enumeration::NAME.as_ptr());
            flags |= vk::InstanceCreateFlags::ENUMERATE_PORTABILITY_KHR;
        }

        let validation_errors = Arc::new(AtomicUsize::new(0));
        let mut messages = message_settings(&validation_errors);
        let checks = [vk::ValidationFeatureEnableEXT::SYNCHRONIZATION_VALIDATION];
        let mut checks = vk::ValidationFeaturesEXT::default().enabled_validation_features(&checks);
        let layers = [VALIDATION_LAYER.as_ptr()];
        let application = vk::ApplicationInfo::default().engine_name(c"fireplay").api_version(vk::API_VERSION_1_3);
        let mut info = vk::InstanceCreateInfo::default().flags(flags).application_info(&application);
        if validation {
            extensions.push(ext::validation_features::NAME.as_ptr());
            info = info.enabled_layer_names(&layers).push_next(&mut messages).push_next(&mut checks);
        }
        // SAFETY: all that `info` points to outlives the call, and the error counter outlives the instance.
        let raw =
            unsafe { entry.create_instance(&info.enabled_extension_names(&extensions), None) }.map_err(|error| {
                Error::NoDevice(match error {
                    vk::Result::ERROR_LAYER_NOT_PRESENT => {
                        "the Vulkan validation layer is missing; install vulkan-validationlayers or the Vulkan SDK"
                            .into()
                    }
                    _ => format!("no Vulkan driver could be started ({error:?}); {INSTALL_A_DRIVER}"),
                })
            })?;

        let mut instance =
            Self { raw, surface: None, messenger: None, validation_errors, _window: window.clone(), entry };
        if validation {
            let functions = ext::debug_utils::Instance::new(&instance.entry, &instance.raw);
            // SAFETY: the extension is enabled, and the counter outlives the messenger.
            let messenger = unsafe {
                functions.create_debug_utils_messenger(&message_settings(&instance.validation_errors), None)
            }?;
            instance.messenger = Some((functions, messenger));
        }
        if let Some(window) = window {
            let (display, handle) =
                (window.display_handle().map_err(no_window)?, window.window_handle().map_err(no_window)?);
            // SAFETY: the extensions for this display are enabled, and `_window` keeps both handles alive.
            let surface = unsafe {
                ash_window::create_surface(&instance.entry, &instance.raw, display.as_raw(), handle.as_raw(), None)
            }?;
            instance.surface = Some((khr::surface::Instance::new(&instance.entry, &instance.raw), surface));
        }
        Ok(instance)
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        // SAFETY: the `Gpu` that owns this has destroyed its device, and with it every swapchain of the surface.
        unsafe {
            if let Some((functions, surface)) = &self.surface {
                functions.destroy_surface(*surface, None);
            }
            if let Some((functions, messenger)) = &self.messenger {
                functions.destroy_debug_utils_messenger(*messenger, None);
            }
            self.raw.destroy_instance(None);
        }
    }
}

fn no_window(error: raw_window_handle::HandleError) -> Error {
    Error::NoDevice(format!("the window cannot be drawn to: {error}"))
}

fn message_settings(errors: &Arc<AtomicUsize>) -> vk::DebugUtilsMessengerCreateInfoEXT<'static> {
    vk::DebugUtilsMessengerCreateInfoEXT::default()
        .message_severity(vk::DebugUtilsMessageSeverityFlagsEXT::ERROR | vk::DebugUtilsMessageSeverityFlagsEXT::WARNING)
        .message_type(vk::DebugUtilsMessageTypeFlagsEXT::VALIDATION)
        .pfn_user_callback(Some(report))
        .user_data(Arc::as_ptr(errors).cast_mut().cast())
}

unsafe extern "system" fn report(
    severity: vk::DebugUtilsMessageSeverityFlagsEXT,
    _kind: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT<'_>,
    errors: *mut c_void,
) -> vk::Bool32 {
    // SAFETY: Vulkan passes valid callback data, and the pointer that `message_settings` gave it.
    let (message, errors) = unsafe { ((*data).message_as_c_str(), &*errors.cast::<AtomicUsize>()) };
    let message = message.unwrap_or_default().to_string_lossy();
    if severity.contains(vk::DebugUtilsMessageSeverityFlagsEXT::ERROR) {
        errors.fetch_add(1, Ordering::Relaxed);
        tracing::error!("{message}");
    } else {
        tracing::warn!("{message}");
    }
    vk::FALSE
}
