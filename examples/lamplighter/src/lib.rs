//! Lamplighter: light the yard's four lamps before the tentacles get you.
//!
//! The [`Game`] knows only a [`World`], so it runs the same in a window, on a server and in a test.

pub mod art;
mod game;
pub mod hud;
mod lamp;
mod tentacle;
mod warden;

pub use game::{Game, Input, Outcome};

use fireplay::firepack::{Affine, NodeId};
use fireplay::{InstanceId, World};
use glam::{Affine3A, Quat, Vec3};

/// Any error ends the game.
pub type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

fn need<T>(found: Option<T>, name: &str) -> Result<T> {
    Ok(found.ok_or_else(|| format!("the art has no {name}"))?)
}

fn node_of(world: &World, instance: InstanceId, name: &str) -> Result<NodeId> {
    need(world.instance(instance)?.find_node(name), name)
}

/// Stands at `place`, and faces `heading` radians from +Z.
fn standing(place: Vec3, heading: f32) -> Affine {
    Affine3A::from_rotation_translation(Quat::from_rotation_y(heading), place).to_cols_array_2d()
}

fn heading_of(way: Vec3) -> f32 {
    way.x.atan2(way.z)
}
