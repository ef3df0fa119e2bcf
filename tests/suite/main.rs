//! The tests that need more than one crate, a device or a display. Without a Vulkan driver they fail; none is skipped.

mod clusters;
mod copying;
mod drawing;
mod export;
#[cfg(target_os = "linux")]
mod faults;
mod golden;
mod headless;
mod large;
mod lighting;
mod pack_bytes;
mod promises;
mod sections;
mod studio;
mod validation;
#[cfg(target_os = "linux")]
mod visibility;
mod window;
#[cfg(target_os = "linux")]
mod xvfb;
