//! What the cooker tells the user about their files.

mod kind;
mod log;
mod message;

pub use kind::DiagnosticKind;
pub(crate) use kind::DiagnosticKind as Kind;
pub(crate) use log::{Log, Warnings};
pub use message::Diagnostic;
pub(crate) use message::{Errors, Line, Result, pack_faults, quoted, quoted_list, refuse};
