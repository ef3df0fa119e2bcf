//! The `firecook` program, driven as a pipeline owner would.

mod build_systems;
mod cache;
mod cooking;
mod diagnostics;
mod flatten;
mod folders;
mod library;
#[cfg(target_os = "linux")]
mod limits;
mod lost_work;
mod maps;
mod reports;
mod settings;
mod sharing;
mod studio;
mod watch;
