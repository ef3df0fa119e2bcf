//! Plays and draws [`firepack`] packs with Vulkan 1.3, in a window or to a picture.
//!
//! A [`Player`] loads each pack once. Its [`World`] then spawns any number of instances, which share the pack's GPU
//! data and each have their own place and animation.
//!
//! ```no_run
//! use fireplay::firepack::Transform;
//! use fireplay::{Camera, Clips, DeviceOptions, Player, View};
//!
//! let mut player = Player::new(&DeviceOptions::default())?;
//! let pack = player.load("fox.pack")?;
//! let world = player.world_mut();
//! let fox = world.spawn(pack, Transform::IDENTITY.to_affine())?;
//! let clips = world.model(pack)?.find_clip("Run").map_or(Clips::Default, Clips::One);
//! world.instance_mut(fox)?.play(clips)?;
//! world.advance(0.25);
//!
//! let view = View::new(Camera::framing(&world.bounds(), 16.0 / 9.0));
//! player.picture(&view, [1280, 720])?.save_png("fox.png")?;
//! # Ok::<(), fireplay::Error>(())
//! ```
//!
//! The default feature `viewer` is the `fireplay` program. A game turns it off with `default-features = false`, and then
//! compiles neither clap, egui nor winit.

#[cfg(feature = "viewer")]
mod app;
mod camera;
mod constants;
mod error;
mod gpu;
mod loader;
mod picture;
mod player;
mod render;
mod ui;
mod view;
mod world;

#[cfg(feature = "viewer")]
#[doc(hidden)]
pub use app::run_command_line;
pub use camera::Camera;
pub use error::{Error, Result};
pub use firepack;
pub use gpu::{DeviceOptions, device_names};
pub use loader::{Loader, Prepared};
pub use picture::Picture;
pub use player::Player;
pub use raw_window_handle;
pub use render::{Hit, Line};
pub use ui::{UiMesh, UiTexture, UiVertex};
pub use view::{EnvironmentChoice, FrameStats, PassTime, Rasterizer, View, ViewMode};
pub use world::{
    Clips, Instance, InstanceId, InstanceMut, JointPose, Layer, LayerMut, MarkerEvent, Model, PackId, Ray, RayHit,
    RayTarget, World,
};
