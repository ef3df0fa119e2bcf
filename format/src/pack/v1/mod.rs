//! Version 1 of the sections of release 1. What these files write and accept is frozen.

mod codes;
pub mod decode;
pub mod encode;
mod records;
