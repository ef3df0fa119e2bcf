//! Holds the C API to the Rust one, and the header to the sources. `../programs` has the tests that are written in C.

mod client;
mod contents;
mod header;
mod helpers;
mod rebuild;
mod rebuild_assets;
