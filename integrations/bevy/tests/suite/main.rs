//! Loads packs through Bevy's asset server, as a game would. Those in `drawing` need a Vulkan driver.

mod animation;
mod drawing;
mod errors;
mod game;
#[path = "../../examples/compare/headless.rs"]
mod headless;
mod materials;
mod meshes;
mod samples;
mod scenes;
mod shipping;
mod textures;

type Outcome<T> = Result<T, Box<dyn std::error::Error>>;
