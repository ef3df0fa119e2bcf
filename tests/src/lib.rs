//! What the tests share: content built in code, ways to damage packs, and ways to run the programs.

#![allow(missing_docs, reason = "nothing here is published")]

pub mod everything;
pub mod programs;
pub mod shapes;
pub mod tamper;
