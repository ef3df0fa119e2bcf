//! The `firecook` program, driven as a pipeline owner would.

mod build_systems;
mod builds;
mod cache;
mod characters;
mod compression;
mod cooking;
mod diagnostics;
mod flatten;
mod folders;
mod kits;
mod library;
#[cfg(target_os = "linux")]
mod limits;
mod lost_work;
mod maps;
mod mobile;
mod overrides;
mod recooking;
mod reports;
mod settings;
mod sharing;
mod studio;
mod textures;
mod watch;
