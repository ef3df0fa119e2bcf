//! Cooks glTF, OBJ, scene files and HDR skies into validated, GPU-ready packs.

mod diagnostic;
mod import;
