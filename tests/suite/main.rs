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
mod inspecting;
mod instances;
mod large;
mod lighting;
mod pack_bytes;
#[cfg(target_os = "linux")]
mod panels;
mod promises;
mod random_play;
mod sections;
mod shipping;
mod studio;
mod studio_look;
mod survey;
mod thumbnails;
mod validation;
mod visibility;
#[cfg(target_os = "linux")]
mod window;
#[cfg(target_os = "linux")]
mod xvfb;
