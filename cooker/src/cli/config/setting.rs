//! One choice that a flag or a key of `firecook.toml` makes.

use std::path::{Path, PathBuf};

use clap::ValueEnum;
use toml::de::DeValue;

use crate::cli::args::{Compress, CookArgs, Platform, Textures, parse_astc_block, parse_error};
use crate::import::IMPORTERS;
use crate::{Options, TextureRole, TextureRule};

pub const KEYS: [&str; 25] = [
    "textures",
    "max-texture-size",
    "target",
    "astc-block",
    "portable-textures",
    "optimize",
    "lods",
    "scene",
    "clips",
    "drop-unused-clips",
    "artist-lods",
    "colliders",
    "flatten",
    "placeholders",
    "strict",
    "compress",
    "texel-error",
    "position-error",
    "key-error",
    "bundle",
    "share",
    "prune",
    "include",
    "follow-overrides",
    "skip",
];

/// The keys of a `[[texture]]`. Two of them also go by the names that they have under `[defaults]`.
pub const TEXTURE_KEYS: [&str; 9] =
    ["match", "size", "quality", "role", "mips", "astc-block", "texel-error", "max-texture-size", "textures"];

#[derive(Clone, Debug)]
pub enum Setting {
    Textures(Textures),
    MaxTextureSize(u32),
    Target(Platform),
    AstcBlock(u32),
    PortableTextures(bool),
    Optimize(bool),
    Lods(bool),
    Scene(String),
    Clips(Vec<PathBuf>),
    DropUnusedClips(bool),
    ArtistLods(bool),
    Colliders(bool),
    Flatten(bool),
    Placeholders(bool),
    Strict(bool),
    Compress(Compress),
    TexelError(f32),
    PositionError(f32),
    KeyError(f32),
    Bundle(bool),
    Share(bool),
    Prune(bool),
    Include(Vec<String>),
    FollowOverrides(bool),
    Skip(bool),
}

/// What the settings come to for one source.
#[derive(Clone, Default)]
pub struct Choices {
    pub options: Options,
    pub follows_overrides: bool,
    pub is_skipped: bool,
}

impl Setting {
    pub fn apply(&self, Choices { options, follows_overrides, is_skipped }: &mut Choices) {
        match *self {
            Self::Textures(textures) => options.textures = textures.into(),
            Self::MaxTextureSize(side) => options.max_texture_size = Some(side),
            Self::Target(target) => options.target = target.into(),
            Self::AstcBlock(side) => options.astc_block = Some(side),
            Self::PortableTextures(on) => options.portable_textures = on,
            Self::Optimize(on) => options.optimize = on,
            Self::Lods(on) => options.lods = on,
            Self::Scene(ref scene) => options.scene = Some(scene.clone()),
            Self::Clips(ref files) => options.clips.clone_from(files),
            Self::DropUnusedClips(on) => options.drop_unused_clips = on,
            Self::ArtistLods(on) => options.artist_lods = on,
            Self::Colliders(on) => options.colliders = on,
            Self::Flatten(on) => options.flatten = on,
            Self::Placeholders(on) => options.placeholders = on,
            Self::Strict(on) => options.strict = on,
            Self::Compress(compress) => options.compress = compress.into(),
            Self::TexelError(error) => options.texel_error = error,
            Self::PositionError(error) => options.position_error = error,
            Self::KeyError(error) => options.key_error = error,
            // A folder is cooked in one of these two ways, so the later choice undoes the earlier.
            Self::Bundle(on) => (options.bundle, options.share) = (on, options.share && !on),
            Self::Share(on) => (options.share, options.bundle) = (on, options.bundle && !on),
            Self::Prune(on) => options.prune = on,
            Self::Include(ref kinds) => options.include.clone_from(kinds),
            Self::FollowOverrides(on) => *follows_overrides = on,
            Self::Skip(on) => *is_skipped = on,
        }
    }

    /// A flag wins over the rules for single textures too, though a size only caps theirs.
    pub fn apply_as_flag(&self, choices: &mut Choices) {
        self.apply(choices);
        for rule in &mut choices.options.texture_rules {
            match *self {
                Self::Textures(_) => rule.quality = None,
                Self::MaxTextureSize(side) => rule.size = rule.size.map(|own| own.min(side)),
                Self::AstcBlock(_) => rule.astc_block = None,
                Self::TexelError(_) => rule.texel_error = None,
                _ => {}
            }
        }
    }

    /// Whether it can differ between the models of one level.
    pub fn is_for_a_model(&self) -> bool {
        use Setting::*;
        !matches!(
            self,
            DropUnusedClips(_)
                | Strict(_)
                | Bundle(_)
                | Share(_)
                | Prune(_)
                | Include(_)
                | FollowOverrides(_)
                | Skip(_)
        )
    }

    pub fn from_flags(args: &CookArgs) -> Vec<Self> {
        let (assembly, kit, shipping) = (&args.assembly, &args.kit, &args.shipping);
        let flags = [
            args.textures.map(Self::Textures),
            args.max_texture_size.map(Self::MaxTextureSize),
            args.scene.clone().map(Self::Scene),
            args.no_optimize.then_some(Self::Optimize(false)),
            args.no_lods.then_some(Self::Lods(false)),
            args.flatten.then_some(Self::Flatten(true)),
            args.placeholders.then_some(Self::Placeholders(true)),
            args.strict.then_some(Self::Strict(true)),
            args.follow_overrides.then_some(Self::FollowOverrides(true)),
            (!assembly.clips.is_empty()).then(|| Self::Clips(assembly.clips.clone())),
            assembly.drop_unused_clips.then_some(Self::DropUnusedClips(true)),
            assembly.artist_lods.then_some(Self::ArtistLods(true)),
            assembly.colliders.then_some(Self::Colliders(true)),
            kit.bundle.then_some(Self::Bundle(true)),
            kit.share.then_some(Self::Share(true)),
            kit.prune.then_some(Self::Prune(true)),
            (!kit.include.is_empty()).then(|| Self::Include(kit.include.clone())),
            shipping.target.map(Self::Target),
            shipping.astc_block.map(Self::AstcBlock),
            shipping.portable_textures.then_some(Self::PortableTextures(true)),
            shipping.compress.map(Self::Compress),
            shipping.texel_error.map(Self::TexelError),
            shipping.position_error.map(Self::PositionError),
            shipping.key_error.map(Self::KeyError),
        ];
        flags.into_iter().flatten().collect()
    }

    /// `key` is one of [`KEYS`], and paths are relative to the file `config`. The error says what the value must be.
    pub fn read(key: &str, value: &DeValue<'_>, config: &Path) -> Result<Self, String> {
        Ok(match key {
            "textures" => Self::Textures(one_of(value)?),
            "max-texture-size" => Self::MaxTextureSize(side(value)?),
            "target" => Self::Target(one_of(value)?),
            "astc-block" => Self::AstcBlock(astc_block(value)?),
            "portable-textures" => Self::PortableTextures(switch(value)?),
            "optimize" => Self::Optimize(switch(value)?),
            "lods" => Self::Lods(switch(value)?),
            "scene" => Self::Scene(text_or_number(value).ok_or("a name or an index")?),
            "clips" => {
                let path = |item: &DeValue<'_>| Some(config.parent()?.join(item.as_str()?.replace('\\', "/")));
                Self::Clips(items(value).into_iter().map(path).collect::<Option<_>>().ok_or("a list of paths")?)
            }
            "drop-unused-clips" => Self::DropUnusedClips(switch(value)?),
            "artist-lods" => Self::ArtistLods(switch(value)?),
            "colliders" => Self::Colliders(switch(value)?),
            "flatten" => Self::Flatten(switch(value)?),
            "placeholders" => Self::Placeholders(switch(value)?),
            "strict" => Self::Strict(switch(value)?),
            "compress" if value.as_bool() == Some(false) => Self::Compress(Compress::None),
            "compress" => Self::Compress(one_of(value)?),
            "texel-error" => Self::TexelError(amount(value)?),
            "position-error" => Self::PositionError(amount(value)?),
            "key-error" => Self::KeyError(amount(value)?),
            "bundle" => Self::Bundle(switch(value)?),
            "share" => Self::Share(switch(value)?),
            "prune" => Self::Prune(switch(value)?),
            "include" => Self::Include(kinds(value)?),
            "follow-overrides" => Self::FollowOverrides(switch(value)?),
            _ => Self::Skip(switch(value)?),
        })
    }
}

/// `key` is one of [`TEXTURE_KEYS`], other than `match`. The error says what the value must be.
pub fn read_into_texture_rule(key: &str, value: &DeValue<'_>, rule: &mut TextureRule) -> Result<(), String> {
    #[derive(Clone, Copy, ValueEnum)]
    enum Role {
        #[value(alias = "colour")]
        Color,
        Normal,
        Data,
    }
    match key {
        "size" | "max-texture-size" => rule.size = Some(side(value)?),
        "quality" | "textures" => rule.quality = Some(one_of::<Textures>(value)?.into()),
        "role" => {
            rule.role = Some(match one_of(value)? {
                Role::Color => TextureRole::Color,
                Role::Normal => TextureRole::Normal,
                Role::Data => TextureRole::Data,
            });
        }
        "mips" => rule.mips = Some(switch(value)?),
        "astc-block" => rule.astc_block = Some(astc_block(value)?),
        _ => rule.texel_error = Some(amount(value)?),
    }
    Ok(())
}

pub fn whole_number(value: &DeValue<'_>) -> Option<u64> {
    match value {
        DeValue::Integer(number) => u64::from_str_radix(number.as_str(), number.radix()).ok(),
        // 50.000 may be fifty thousand.
        DeValue::Float(number) if !number.as_str().ends_with(".000") => {
            let number = number.as_str().parse::<f64>().ok();
            number.filter(|number| *number >= 0.0 && number.fract() == 0.0).map(|number| number as u64)
        }
        _ => None,
    }
}

fn text_or_number(value: &DeValue<'_>) -> Option<String> {
    value.as_str().map(str::to_owned).or_else(|| Some(whole_number(value)?.to_string()))
}

fn switch(value: &DeValue<'_>) -> Result<bool, &'static str> {
    value.as_bool().ok_or("true or false")
}

fn side(value: &DeValue<'_>) -> Result<u32, &'static str> {
    whole_number(value)
        .and_then(|side| u32::try_from(side).ok())
        .filter(|side| *side > 0)
        .ok_or("a positive whole number")
}

fn astc_block(value: &DeValue<'_>) -> Result<u32, &'static str> {
    parse_astc_block(&text_or_number(value).unwrap_or_default())
}

/// A number that is 0 or more.
pub fn amount(value: &DeValue<'_>) -> Result<f32, &'static str> {
    let whole = || whole_number(value).map(|number| number.to_string());
    parse_error(&value.as_float().map(|number| number.as_str().to_owned()).or_else(whole).unwrap_or_default())
}

fn alternatives<'a>(names: impl Iterator<Item = &'a str>) -> String {
    let mut quoted: Vec<String> = names.map(|name| format!("\"{name}\"")).collect();
    let last = quoted.pop().unwrap_or_default();
    if quoted.is_empty() { last } else { format!("{} or {last}", quoted.join(", ")) }
}

fn one_of<T: ValueEnum>(value: &DeValue<'_>) -> Result<T, String> {
    value.as_str().and_then(|name| T::from_str(name, true).ok()).ok_or_else(|| {
        let values: Vec<_> = T::value_variants().iter().filter_map(T::to_possible_value).collect();
        alternatives(values.iter().map(|value| value.get_name()))
    })
}

/// The items of a list, or a single value as a list of one.
pub fn items<'v, 'i>(value: &'v DeValue<'i>) -> Vec<&'v DeValue<'i>> {
    value.as_array().map_or_else(|| vec![value], |array| array.iter().map(|it| it.get_ref()).collect())
}

fn kinds(value: &DeValue<'_>) -> Result<Vec<String>, String> {
    let words = items(value).into_iter().flat_map(|item| item.as_str().unwrap_or_default().split(','));
    let known =
        |word: &str| IMPORTERS.optional_kinds().find(|kind| kind.eq_ignore_ascii_case(word.trim())).map(str::to_owned);
    words
        .map(known)
        .collect::<Option<_>>()
        .ok_or_else(|| format!("a list of {}", alternatives(IMPORTERS.optional_kinds())))
}
