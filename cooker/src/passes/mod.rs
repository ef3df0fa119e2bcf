//! What is done to content between importing and writing it. Each pass is a pure function of its input.

mod admission;
pub mod animation;
pub mod context;
mod environment;
pub mod flatten;
pub mod images;
pub mod mesh;
mod probe;
pub mod shelf;
mod stream;
mod texture;
