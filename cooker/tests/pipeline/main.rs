//! The `firecook` program, driven as a pipeline owner would.

mod build_systems;
mod cache;
mod cooking;
mod flatten;
mod folders;
mod lost_work;
mod reports;
mod settings;
mod studio;
mod watch;
