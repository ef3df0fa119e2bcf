//! Loads packs into Bevy as Bevy loads glTF: with the same labels, components, settings and root asset.
//!
//! ```no_run
//! use bevy::prelude::*;
//! use bevy_firepack::FirepackPlugin;
//!
//! fn spawn_level(mut commands: Commands, asset_server: Res<AssetServer>) {
//!     commands.spawn(WorldAssetRoot(asset_server.load("level.pack#Scene0")));
//! }
//!
//! App::new().add_plugins((DefaultPlugins, FirepackPlugin::default())).add_systems(Startup, spawn_level).run();
//! ```
//!
//! Cook with `--portable-textures`. Without it, some textures have to be decoded each time they are loaded.

#![forbid(unsafe_code)]

mod animation;
mod curves;
mod error;
mod hierarchy;
mod image_loader;
mod job;
mod lighting;
mod loader;
mod material;
mod mesh;
mod parts;
mod read;
mod scene;
mod shear;
mod sky;
mod texels;
mod textures;
mod uv;
mod warnings;

use bevy::camera::visibility::VisibilitySystems;
use bevy::gltf::{DefaultGltfImageSampler, GltfPlugin};
use bevy::prelude::*;

pub use animation::{AnimatedVisibility, ClipMarker};
pub use error::PackError;
pub use image_loader::{PackImageLoader, PackImageSettings};
pub use loader::PackLoader;
pub use sky::PackEnvironment;

/// Lets the asset server load `.pack` files. Add it after `DefaultPlugins`; it follows the choices of their [`GltfPlugin`].
#[derive(Clone, Debug, Default)]
pub struct FirepackPlugin {
    /// Whether the lights that cast shadows in a pack get shadow maps. It is off by default, as it is for glTF.
    pub shadow_maps: bool,
}

const EXTENSIONS: &[&str] = &["pack"];

impl Plugin for FirepackPlugin {
    fn build(&self, app: &mut App) {
        let apply_visibility = animation::apply_visibility
            .after(bevy::app::AnimationSystems)
            .before(VisibilitySystems::VisibilityPropagate);
        app.init_asset::<PackEnvironment>()
            .register_type::<AnimatedVisibility>()
            .add_systems(PostUpdate, apply_visibility)
            // A path with a label goes to the last loader of its extension, so this order matters.
            .preregister_asset_loader::<PackImageLoader>(EXTENSIONS)
            .preregister_asset_loader::<PackLoader>(EXTENSIONS);
    }

    /// The device is known only once the other plugins have finished.
    fn finish(&self, app: &mut App) {
        let device = texels::Device::of(app.world());
        let plugins = app.get_added_plugins::<GltfPlugin>();
        let (Some(gltf), Some(sampler)) = (plugins.first(), app.world().get_resource::<DefaultGltfImageSampler>())
        else {
            panic!("FirepackPlugin must be added after GltfPlugin, which is one of the DefaultPlugins");
        };
        let loader = PackLoader {
            device,
            default_sampler: sampler.get_internal(),
            convert_coordinates: gltf.convert_coordinates,
            bounds_policy: gltf.skinned_mesh_bounds_policy,
            shadow_maps: self.shadow_maps,
            shared_images: default(),
        };
        app.register_asset_loader(PackImageLoader { device }).register_asset_loader(loader);
    }
}
