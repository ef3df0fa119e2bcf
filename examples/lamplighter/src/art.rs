//! Cooking the game's two packs.

use std::path::{Path, PathBuf};

use firecook::{Cache, ClipRule, Options, Pattern, Progress, RootMotionParts};
use fireplay::firepack::Marker;

use crate::Result;

/// Cooks the level and the cast into `folder`, and returns their packs in that order.
pub fn cook(folder: &Path, progress: &Progress) -> Result<[PathBuf; 2]> {
    let mut options = Options::default();
    (options.artist_lods, options.colliders, options.strict) = (true, true, true);
    (options.cache, options.progress) = (Some(Cache::new(folder.join("cache"))), progress.clone());
    options.clip_rules = vec![
        rule("March", &[("step", 0.25), ("step", 0.75)], Some(RootMotionParts::GROUND))?,
        rule("Signal", &[("kindle", 0.9)], None)?,
        rule("Curl", &[("strike", 0.8)], None)?,
    ];
    let cook = |name: &str| -> Result<PathBuf> {
        let pack = folder.join(name).with_extension("pack");
        firecook::cook(format!("{}/art/{name}.scene", env!("CARGO_MANIFEST_DIR")), &pack, &options)?;
        Ok(pack)
    };
    Ok([cook("yard")?, cook("cast")?])
}

fn rule(clip: &str, markers: &[(&str, f32)], root_motion: Option<RootMotionParts>) -> Result<ClipRule> {
    let mut rule = ClipRule::default();
    (rule.patterns, rule.root_motion) = (vec![Pattern::new(clip, "")?], root_motion);
    rule.markers = markers.iter().map(|&(name, time)| Marker::new(name, time)).collect();
    Ok(rule)
}
