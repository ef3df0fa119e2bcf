//! What the tests share: content built in code, ways to damage packs, and ways to run the programs.

#![allow(missing_docs, reason = "nothing here is published")]

pub mod assembled;
pub mod awkward;
pub mod everything;
pub mod programs;
pub mod shapes;
pub mod tamper;

/// The manual's page on the libraries, so that its code is compiled and run with the tests.
#[cfg(doctest)]
#[doc = include_str!("../../docs/library.md")]
struct LibraryPage;

#[cfg(doctest)]
#[doc = include_str!("../../docs/characters.md")]
struct CharactersPage;

#[cfg(doctest)]
#[doc = include_str!("../../docs/games.md")]
struct GamesPage;
