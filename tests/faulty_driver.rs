//! A Vulkan driver that hands everything to lavapipe, and misbehaves as the environment tells it to.
//!
//! - `FAULT="N RESULT FUNCTION..."`: from the Nth call to any of these functions on, they return that `VkResult`.
//! - `FAULT="N RESULT once FUNCTION..."`: only the Nth call does.
//! - `FAULT=metal`: like MoltenVK, the device has 16 samplers in a shader, and the portability subset.
//! - `FAULT=no-stores`: fragment shaders cannot write to buffers.
//! - `FAULT=small`: images have at most 256 texels a side, and allocations at most 4 MiB.
//! - `FAULT=no-atomics`: the device has no 64-bit atomics.
//! - `FAULT=unorm`: a window offers no sRGB format.
//! - `FAULT=close`: another program destroys the window while the first image is being made.

use std::ffi::{CStr, c_char};
use std::mem::transmute;
use std::process::Command;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{LazyLock, OnceLock};

use ash::vk;
use libloading::Library;

// SAFETY: lavapipe's initialisers are as sound here as under the Vulkan loader.
static LAVAPIPE: LazyLock<Library> = LazyLock::new(|| unsafe { Library::new("libvulkan_lvp.so") }.unwrap());
static FAULT: LazyLock<String> = LazyLock::new(|| std::env::var("FAULT").unwrap());

type Subset<'a> = vk::PhysicalDevicePortabilitySubsetFeaturesKHR<'a>;
const SPARE_EXTENSION: &CStr = vk::KHR_PUSH_DESCRIPTOR_NAME;

fn failure_of(function: &str) -> Option<vk::Result> {
    static CALLS: AtomicU32 = AtomicU32::new(0);
    if *FAULT == "close" && function == "vkCreateImage" && CALLS.fetch_add(1, Ordering::Relaxed) == 0 {
        Command::new("xdotool").args(["search", "--sync", "--name", "fireplay", "windowclose"]).status().unwrap();
    }
    let words: Vec<&str> = FAULT.split(' ').collect();
    words.iter().find(|&&word| word == function)?;
    let (call, first) = (CALLS.fetch_add(1, Ordering::Relaxed) + 1, words[0].parse().unwrap());
    if call < first || (call > first && words.contains(&"once")) {
        return None;
    }
    eprintln!("faulty driver: {function} fails");
    Some(vk::Result::from_raw(words[1].parse().unwrap()))
}

/// Keeps lavapipe's `$found` function, and gives one of the same signature whose `$body` can call it as `$real()`.
macro_rules! wrapped {
    ($found:ident, ($($argument:ident: $type:ty),*) -> $result:ty, |$real:ident| $body:expr) => {{
        type Function = unsafe extern "system" fn($($type),*) -> $result;
        static REAL: OnceLock<Function> = OnceLock::new();
        unsafe extern "system" fn wrapper($($argument: $type),*) -> $result {
            // SAFETY: the caller keeps Vulkan's rules for this function.
            let $real = || unsafe { REAL.get().unwrap()($($argument),*) };
            $body
        }
        // SAFETY: the signature is the one that Vulkan gives the name, and the caller casts ours back to it.
        unsafe {
            REAL.get_or_init(|| transmute::<unsafe extern "system" fn(), Function>($found));
            Some(transmute::<Function, unsafe extern "system" fn()>(wrapper))
        }
    }};
}

/// Handles, pointers and 64-bit numbers are all passed as a `u64` is.
fn intercept(name: &CStr, found: vk::PFN_vkVoidFunction) -> vk::PFN_vkVoidFunction {
    let (name, found) = (name.to_str().unwrap(), found?);
    macro_rules! fallible {
        ($($function:literal ($($argument:ident: $type:ty),*);)+) => {$(
            if name == $function {
                return wrapped!(found, ($($argument: $type),*) -> vk::Result, |real| {
                    // A lost device has stopped working, so a wait that fails must still let the work end.
                    let waited = $function.contains("Wait").then(real);
                    failure_of($function).or(waited).unwrap_or_else(real)
                });
            }
        )+};
    }
    fallible! {
        "vkAllocateMemory" (device: u64, info: u64, allocator: u64, memory: u64);
        "vkCreateBuffer" (device: u64, info: u64, allocator: u64, buffer: u64);
        "vkCreateImage" (device: u64, info: u64, allocator: u64, image: u64);
        "vkQueueSubmit" (queue: u64, count: u32, submits: u64, fence: u64);
        "vkQueueSubmit2" (queue: u64, count: u32, submits: u64, fence: u64);
        "vkQueueWaitIdle" (queue: u64);
        "vkWaitForFences" (device: u64, count: u32, fences: u64, all: u32, timeout: u64);
        "vkGetPhysicalDeviceSurfaceCapabilitiesKHR" (adapter: u64, surface: u64, capabilities: u64);
        "vkCreateSwapchainKHR" (device: u64, info: u64, allocator: u64, swapchain: u64);
        "vkAcquireNextImageKHR" (device: u64, swapchain: u64, timeout: u64, semaphore: u64, fence: u64, index: u64);
        "vkQueuePresentKHR" (queue: u64, info: u64);
    }
    match (name, FAULT.as_str()) {
        ("vkGetDeviceProcAddr", _) => {
            wrapped!(found, (device: u64, name: *const c_char) -> vk::PFN_vkVoidFunction, |real| {
                // SAFETY: Vulkan's names end in a zero.
                intercept(unsafe { CStr::from_ptr(name) }, real())
            })
        }
        ("vkGetPhysicalDeviceProperties", "small") => {
            wrapped!(found, (adapter: u64, properties: *mut vk::PhysicalDeviceProperties) -> (), |real| {
                real();
                // SAFETY: lavapipe has just filled it.
                unsafe { (*properties).limits.max_image_dimension2_d = 256 }
            })
        }
        ("vkGetPhysicalDeviceProperties2", "small") => {
            wrapped!(found, (adapter: u64, properties: *mut vk::BaseOutStructure<'_>) -> (), |real| {
                real();
                // SAFETY: lavapipe has just filled the chain.
                let limits = unsafe { find_link::<vk::PhysicalDeviceMaintenance3Properties<'_>>(properties) };
                limits.into_iter().for_each(|limits| limits.max_memory_allocation_size = 4 << 20);
            })
        }
        ("vkGetPhysicalDeviceFeatures2", "no-atomics") => {
            wrapped!(found, (adapter: u64, features: *mut vk::BaseOutStructure<'_>) -> (), |real| {
                real();
                // SAFETY: lavapipe has just filled the chain.
                let features = unsafe { find_link::<vk::PhysicalDeviceVulkan12Features<'_>>(features) };
                features.into_iter().for_each(|features| features.shader_buffer_int64_atomics = vk::FALSE);
            })
        }
        ("vkGetPhysicalDeviceFeatures", "no-stores" | "metal") => {
            wrapped!(found, (adapter: u64, features: *mut vk::PhysicalDeviceFeatures) -> (), |real| {
                real();
                // SAFETY: lavapipe has just filled it.
                change_features(unsafe { &mut *features });
            })
        }
        ("vkGetPhysicalDeviceFeatures2", "no-stores" | "metal") => {
            wrapped!(found, (adapter: u64, features: *mut vk::PhysicalDeviceFeatures2<'_>) -> (), |real| {
                real();
                // SAFETY: lavapipe has just filled the chain.
                let (core, subset) = unsafe { (&mut (*features).features, find_link::<Subset<'_>>(features.cast())) };
                change_features(core);
                if let Some(subset) = subset {
                    *subset = (subset.image_view_format_swizzle(true).mutable_comparison_samplers(true))
                        .vertex_attribute_access_beyond_stride(true);
                }
            })
        }
        ("vkGetPhysicalDeviceProperties", "metal") => {
            wrapped!(found, (adapter: u64, properties: *mut vk::PhysicalDeviceProperties) -> (), |real| {
                real();
                // SAFETY: lavapipe has just filled it.
                unsafe { (*properties).limits.max_per_stage_descriptor_samplers = 16 }
            })
        }
        ("vkGetPhysicalDeviceProperties2", "metal") => {
            wrapped!(found, (adapter: u64, properties: *mut vk::BaseOutStructure<'_>) -> (), |real| {
                real();
                // SAFETY: lavapipe has just filled the chain.
                let subset = unsafe { find_link::<vk::PhysicalDevicePortabilitySubsetPropertiesKHR<'_>>(properties) };
                subset.into_iter().for_each(|subset| subset.min_vertex_input_binding_stride_alignment = 4);
            })
        }
        ("vkEnumerateDeviceExtensionProperties", "metal") => {
            wrapped!(found, (adapter: u64, layer: u64, count: *mut u32, list: *mut vk::ExtensionProperties) -> vk::Result, |real| {
                let result = real();
                // The subset takes the place of an extension that the player does not use.
                if !list.is_null() {
                    // SAFETY: lavapipe has just filled that many.
                    let list = unsafe { std::slice::from_raw_parts_mut(list, *count as usize) };
                    let spare = list.iter_mut().filter(|each| each.extension_name_as_c_str() == Ok(SPARE_EXTENSION));
                    spare.for_each(|each| *each = each.extension_name(vk::KHR_PORTABILITY_SUBSET_NAME).unwrap());
                }
                result
            })
        }
        ("vkCreateDevice", "metal") => {
            wrapped!(found, (adapter: u64, info: *mut vk::DeviceCreateInfo<'_>, allocator: u64, device: u64) -> vk::Result, |real| {
                // SAFETY: the loader hands a driver its own copy of the structure and of the list of names.
                let (names, core) = unsafe {
                    let list = (*info).pp_enabled_extension_names.cast_mut();
                    let names = std::slice::from_raw_parts_mut(list, (*info).enabled_extension_count as usize);
                    (names, *(*info).p_enabled_features)
                };
                // SAFETY: Vulkan's names end in a zero.
                let subset = names.iter_mut().find(|name| unsafe { CStr::from_ptr(**name) } == vk::KHR_PORTABILITY_SUBSET_NAME);
                *subset.expect("the portability subset must be enabled") = SPARE_EXTENSION.as_ptr();
                // Mesa 22 indexes arrays of samplers without saying so, and would refuse to be asked.
                let core = core.shader_sampled_image_array_dynamic_indexing(false);
                // SAFETY: as above, and `core` outlives the call.
                unsafe { info.write(vk::DeviceCreateInfo { p_enabled_features: &core, ..*info }) };
                real()
            })
        }
        ("vkGetPhysicalDeviceSurfaceFormatsKHR", "unorm") => {
            wrapped!(found, (adapter: u64, surface: u64, count: *mut u32, formats: *mut vk::SurfaceFormatKHR) -> vk::Result, |real| {
                let result = real();
                if !formats.is_null() {
                    // SAFETY: lavapipe has just filled that many.
                    let formats = unsafe { std::slice::from_raw_parts_mut(formats, *count as usize) };
                    formats.iter_mut().for_each(|offered| offered.format = vk::Format::B8G8R8A8_UNORM);
                }
                result
            })
        }
        _ => Some(found),
    }
}

fn change_features(features: &mut vk::PhysicalDeviceFeatures) {
    match FAULT.as_str() {
        "metal" => features.shader_sampled_image_array_dynamic_indexing = vk::TRUE,
        _ => features.fragment_stores_and_atomics = vk::FALSE,
    }
}

/// # Safety
/// `link` starts a valid chain of Vulkan structures.
unsafe fn find_link<'a, T: vk::TaggedStructure>(mut link: *mut vk::BaseOutStructure<'_>) -> Option<&'a mut T> {
    // SAFETY: every link of such a chain starts as this structure does, and is of the type that it states.
    unsafe {
        while !link.is_null() && (*link).s_type != T::STRUCTURE_TYPE {
            link = (*link).p_next;
        }
        link.cast::<T>().as_mut()
    }
}

#[unsafe(no_mangle)]
unsafe extern "system" fn vk_icdNegotiateLoaderICDInterfaceVersion(version: *mut u32) -> vk::Result {
    type Negotiate = unsafe extern "system" fn(*mut u32) -> vk::Result;
    // SAFETY: every driver exports this name with this signature.
    unsafe { LAVAPIPE.get::<Negotiate>(b"vk_icdNegotiateLoaderICDInterfaceVersion").unwrap()(version) }
}

#[unsafe(no_mangle)]
unsafe extern "system" fn vk_icdGetInstanceProcAddr(
    instance: vk::Instance,
    name: *const c_char,
) -> vk::PFN_vkVoidFunction {
    // SAFETY: likewise, and Vulkan's names end in a zero.
    unsafe {
        let find = LAVAPIPE.get::<vk::PFN_vkGetInstanceProcAddr>(b"vk_icdGetInstanceProcAddr").unwrap();
        intercept(CStr::from_ptr(name), find(instance, name))
    }
}
