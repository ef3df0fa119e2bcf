//! What a command has to say when it ends.

use serde_json::{Value, json};

use crate::Diagnostic;

/// How a command ended. Its warnings and errors are already on standard error.
pub struct Outcome {
    pub ok: bool,
    /// What goes to standard output without `--json`.
    pub text: String,
    /// The object that goes there with `--json`.
    pub json: Value,
}

impl Outcome {
    /// A command that `errors` stopped before it had anything else to say.
    pub fn failed(errors: &[Diagnostic]) -> Self {
        Self { ok: false, text: String::new(), json: json!({ "errors": to_json(errors) }) }
    }
}

pub fn to_json<'a>(diagnostics: impl IntoIterator<Item = &'a Diagnostic>) -> Value {
    let object = |Diagnostic { kind, file, place, message, count }: &Diagnostic| json!({ "file": file.to_string_lossy(), "place": place, "message": message, "count": count, "kind": kind.name() });
    diagnostics.into_iter().map(object).collect()
}
