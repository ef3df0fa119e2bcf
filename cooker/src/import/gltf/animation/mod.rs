//! Animations, from their channels to clips.

pub mod channels;
pub mod clips;
pub mod targets;
