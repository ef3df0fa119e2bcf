//! The tests that need more than one crate, a device or a display. Without a Vulkan driver they fail; none is skipped.

mod assembly;
mod blending;
mod clusters;
mod compressed;
mod copying;
mod drawing;
mod export;
#[cfg(target_os = "linux")]
mod faults;
mod filtering;
mod golden;
mod headless;
mod large;
mod lighting;
mod pack_bytes;
mod promises;
mod sections;
mod shipping;
mod studio;
mod survey;
mod validation;
mod visibility;
#[cfg(target_os = "linux")]
mod window;
#[cfg(target_os = "linux")]
mod xvfb;
