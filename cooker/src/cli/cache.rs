//! Where the cache is, and `firecook cache`.

use std::env;

use super::args::{CacheAction, CachePlace};
use super::outcome::Outcome;
use crate::Cache;
use crate::diagnostic::{Diagnostic, Errors, Kind};
use crate::text::printable;
use crate::units::{bytes, counted, parse_bytes};
use serde_json::json;

pub const NO_FOLDER: &str = "this user has no cache folder; name one with --cache or FIRECOOK_CACHE";

pub fn locate(place: &CachePlace) -> Result<Option<Cache>, Diagnostic> {
    let variable = |name| env::var_os(name).filter(|value| !value.is_empty());
    let max_bytes = match (place.max_bytes, variable("FIRECOOK_CACHE_SIZE")) {
        (Some(max_bytes), _) => max_bytes,
        (None, Some(size)) => parse_bytes(&size.to_string_lossy())
            .map_err(|cause| Diagnostic::new(Kind::Usage, "FIRECOOK_CACHE_SIZE", cause))?,
        (None, None) => Cache::DEFAULT_MAX_BYTES,
    };
    let folder = place.folder.clone().or_else(|| variable("FIRECOOK_CACHE").map(Into::into));
    let folder = folder.or_else(|| Some(dirs::cache_dir()?.join("firecook")));
    Ok(folder.map(|folder| Cache::new(folder).with_max_bytes(max_bytes)))
}

pub fn run(action: CacheAction, place: &CachePlace) -> Result<Outcome, Errors> {
    let cache = locate(place)?.ok_or_else(|| Diagnostic::new(Kind::Cache, "", NO_FOLDER))?;
    let (usage, cleared) = match action {
        CacheAction::Show => (cache.usage(), false),
        CacheAction::Clear => (cache.clear(), true),
    };
    let usage = usage
        .map_err(|error| Diagnostic::about(Kind::Cache, cache.folder(), format!("cannot use the cache: {error}")))?;
    let folder = cache.folder().display().to_string();
    let held = format!("{}, {}", counted(usage.entries, "entry"), bytes(usage.bytes));
    let state =
        if cleared { format!("removed {held}") } else { format!("{held} of at most {}", bytes(cache.max_bytes())) };
    Ok(Outcome {
        ok: true,
        text: format!("{}: {state}\n", printable(&folder)),
        json: json!({
            "folder": folder, "entries": usage.entries, "bytes": usage.bytes, "max_bytes": cache.max_bytes(), "cleared": cleared,
        }),
    })
}
