//! Characters that are put together from several files: a rig, other files' clips, root motion and markers.

mod fit;
mod library;
pub mod names;
pub mod pose;
mod retarget;
mod root_motion;
mod rules;
mod stance;

pub use self::library::add_clips;
pub use self::rules::follow_rules;
