//! Buffers, the views and accessors that cut them up, and the codecs that compress them.

pub mod accessor;
pub mod buffers;
pub mod draco;
pub mod elements;
mod meshopt;
pub mod uri;
