//! Says what a file holds from a later version of glTF, which firecook reads as 2.0.

use std::collections::BTreeMap;

use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use super::tables::Document;
use crate::diagnostic::{Kind, Warnings, quoted};

/// The tables that the drafts of 2.1 add. A node's `externalAsset` and `boundingVolume` refer to these, so a file that
/// says 2.0 and has none of them need not be searched.
const DRAFT_TABLES: [&str; 3] = ["externalAssets", "files", "shapes"];
const DRAFT_NODE_KEYS: [&str; 2] = ["externalAsset", "boundingVolume"];
const MAX_NAMED: usize = 20;

const COMMON_KEYS: &str = "name extensions extras";
const ROOT_KEYS: &str = "asset scene extensionsUsed extensionsRequired";
const ASSET_KEYS: &str = "copyright generator version minVersion";

/// Each table of glTF 2.0, with the keys that its items can have.
const ITEM_KEYS: [(&str, &str); 13] = [
    ("nodes", "camera children skin matrix mesh rotation scale translation weights"),
    ("scenes", "nodes"),
    ("meshes", "primitives weights"),
    (
        "materials",
        "pbrMetallicRoughness normalTexture occlusionTexture emissiveTexture emissiveFactor alphaMode alphaCutoff \
         doubleSided",
    ),
    ("textures", "sampler source"),
    ("images", "uri mimeType bufferView"),
    ("samplers", "magFilter minFilter wrapS wrapT"),
    ("cameras", "orthographic perspective type"),
    ("skins", "inverseBindMatrices skeleton joints"),
    ("animations", "channels samplers"),
    ("accessors", "bufferView byteOffset componentType normalized count type max min sparse"),
    ("bufferViews", "buffer byteOffset byteLength byteStride target"),
    ("buffers", "uri byteLength"),
];

pub fn check(document: &Document<'_>, warnings: &mut Warnings) {
    let is_later = document.later_version.is_some();
    if !is_later && !DRAFT_TABLES.iter().any(|table| document.properties.contains_key(*table)) {
        return;
    }
    // Exporters of 2.0 add keys of their own, which stand for nothing that a viewer should show.
    let is_draft = |key: &str| is_later || DRAFT_TABLES.contains(&key) || DRAFT_NODE_KEYS.contains(&key);
    let mut found: Vec<(String, String)> = Vec::new();
    let mut note = |key: &str, known: &str, place: &dyn Fn() -> String| {
        let is_known = known.split(' ').chain(COMMON_KEYS.split(' ')).any(|known| known == key);
        if !is_known && is_draft(key) && found.len() <= MAX_NAMED && found.iter().all(|(seen, _)| seen != key) {
            found.push((key.to_owned(), place()));
        }
    };
    for (table, known) in ITEM_KEYS {
        for (index, item) in document.table(table).items.iter().enumerate() {
            keys(item).for_each(|key| note(&key, known, &|| format!(" in {table}[{index}]")));
        }
    }
    let others = document.properties.keys().filter(|key| ITEM_KEYS.iter().all(|(table, _)| table != key));
    others.for_each(|key| note(key, ROOT_KEYS, &String::new));
    let in_asset = document.properties.get("asset").into_iter().flat_map(|asset| keys(asset));
    in_asset.for_each(|key| note(&key, ASSET_KEYS, &|| " in asset".to_owned()));

    let named: Vec<_> = found.iter().take(MAX_NAMED).map(|(key, place)| quoted(key) + place).collect();
    let left_out = named.join(", ") + if found.len() > MAX_NAMED { " and more" } else { "" };
    let (place, cause) = match &document.later_version {
        Some(version) => ("asset.version", format!("the file is glTF {}, and is read as 2.0", quoted(version))),
        None => ("", "the file has content from the drafts of glTF 2.1, and is read as 2.0".to_owned()),
    };
    let loss = if found.is_empty() {
        "so anything that only the later version has is left out".to_owned()
    } else {
        format!("which leaves out {left_out}")
    };
    let has_external_assets = found.iter().any(|(key, _)| key.starts_with("externalAsset"));
    let advice = if has_external_assets { "; a .scene file can place the external models" } else { "" };
    warnings.add(Kind::DraftContent, place, format_args!("{cause}, {loss}{advice}"));
}

fn keys(object: &RawValue) -> impl Iterator<Item = String> + use<> {
    serde_json::from_str::<BTreeMap<String, IgnoredAny>>(object.get()).unwrap_or_default().into_keys()
}
