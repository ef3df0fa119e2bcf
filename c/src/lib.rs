//! The C API of [`firepack`]. `include/firepack.h` is generated from this crate, and `docs/c-api.md` is its manual.
//!
//! Items have the names that C knows them by, and their comments are the header's. This crate parses and checks
//! nothing: it only describes what `firepack` has verified.
//!
//! # The rules for pointers
//!
//! A pointer is null, or valid for its type and for the size or count that is passed with it. A handle has not been
//! closed, a string with no length ends in a zero byte, and what a call writes overlaps none of its other arguments.
//!
//! # Changing it
//!
//! Functions and codes can be added. A struct that is passed with its size can gain fields at its end, if they leave no
//! padding and if zero in them means what was meant before. Nothing else may change, and `tests/programs/abi.txt` lists it.

#![allow(non_camel_case_types, reason = "a type has one name in Rust and in C, so that one search finds both")]

#[cfg(panic = "abort")]
compile_error!("the C API reports a panic as an error, for which it must unwind");

mod call;
mod codes;
mod pointers;
mod threads;

// The header has the functions in the order of these modules.
mod status;

mod open;

mod handle;
mod shared;

mod info;

mod find;
mod first_sizes;

mod records;
mod scene;

mod mesh;
mod unpack;

mod material;
mod parameters;
mod texture;

mod image;
mod lighting;

mod collision;
mod custom;

mod animation;
mod sample;

mod pose;

pub use self::{
    animation::*, collision::*, custom::*, find::*, handle::*, image::*, info::*, lighting::*, material::*, mesh::*,
    open::*, parameters::*, pose::*, records::*, sample::*, scene::*, shared::*, status::*, texture::*, unpack::*,
};
