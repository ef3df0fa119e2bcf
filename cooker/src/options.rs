//! What the caller chooses.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use crate::{Cache, ClipRule, TextureRule};

/// How textures are stored.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TextureQuality {
    /// Block compression: BC7, BC5 or BC4, or ASTC for [`TextureTarget::Mobile`].
    #[default]
    Fast,
    /// A slower and better search, and smaller blocks of ASTC.
    Best,
    /// RGBA8.
    Raw,
}

/// The kind of GPU that textures are compressed for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TextureTarget {
    /// BC formats.
    #[default]
    Desktop,
    /// ASTC, for phones and headsets.
    Mobile,
}

/// How a pack is made smaller for download. Release 1 cannot read a compressed pack.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Compression {
    /// It is not, and can be used in place.
    #[default]
    None,
    /// It decodes to the bytes of the plain pack.
    Lossless,
    /// Texels, positions and keys also give up a stated error.
    Small,
}

/// How to cook. Start from [`Default`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// How textures are stored.
    pub textures: TextureQuality,
    /// Larger images, and the faces of an environment, shrink until their longer side is at most this. 0 counts as 1.
    pub max_texture_size: Option<u32>,
    /// The kind of GPU that textures are compressed for.
    pub target: TextureTarget,
    /// The side of ASTC's blocks, if not the one that suits each texture: 4, 5, 6, 8, 10 or 12. Any other number counts as
    /// the next lower of those, or 4.
    pub astc_block: Option<u32>,
    /// Textures are stored as wgpu and Direct3D take them: their sides are whole blocks, and they need no swizzle.
    pub portable_textures: bool,
    /// Settings for single images. They win over those above, and later ones over earlier ones.
    pub texture_rules: Vec<TextureRule>,
    /// How the pack is made smaller for download.
    pub compress: Compression,
    /// Under [`Compression::Small`], the most error that a block of texels gains, as a root mean square in steps of 1/255.
    /// Normal maps gain half of it. It is 4 by default.
    pub texel_error: f32,
    /// Under [`Compression::Small`], how far a vertex may move, as a share of its mesh's longest side. It is 0.0001 by default.
    pub position_error: f32,
    /// Under [`Compression::Small`], how far a curve may stray: in radians for a rotation, and otherwise as a share of its
    /// largest value or of one unit, whichever is less. It is 0.002 by default.
    pub key_error: f32,
    /// If not, vertices, indices and keys stay as the source has them. On by default.
    pub optimize: bool,
    /// If not, meshes get no coarser levels of detail. On by default.
    pub lods: bool,
    /// The name or index of a glTF scene other than the default one. Other kinds of input ignore it.
    pub scene: Option<String>,
    /// Files whose clips are added to a model's nodes, by the nodes' names. A scene file has `Clips` lines instead.
    pub clips: Vec<PathBuf>,
    /// Root motion and markers for single clips. Later ones win.
    pub clip_rules: Vec<ClipRule>,
    /// In a level, an entity keeps only the clip that it plays.
    pub drop_unused_clips: bool,
    /// Nodes named `_LOD0`, `_LOD1` and so on, FBX's level-of-detail groups and `MSFT_lod` become one thing with those levels.
    pub artist_lods: bool,
    /// Meshes named `UCX_`, `-col`, `-colonly` and the like become colliders, and are not drawn.
    pub colliders: bool,
    /// Bakes static nodes' world transforms into their vertices, and merges them by material.
    pub flatten: bool,
    /// A missing or unreadable image becomes a checkerboard and a warning.
    pub placeholders: bool,
    /// Warnings are errors.
    pub strict: bool,
    /// A folder becomes one pack, with a root node for each source.
    pub bundle: bool,
    /// In [`cook_folder`](crate::cook_folder), an image that several packs use is stored once, below `shared/` in the output.
    pub share: bool,
    /// In [`cook_folder`](crate::cook_folder), the packs that an earlier cook made from sources that are now gone or skipped
    /// are removed.
    pub prune: bool,
    /// More kinds of source for a folder, by name: `fbx`, `ply`, `stl`, `exr` or `images`.
    pub include: Vec<String>,
    /// No source outside this folder is read, through `..` or a link.
    pub root: Option<PathBuf>,
    /// Where cooked images and meshes are kept for next time. None by default.
    pub cache: Option<Cache>,
    /// Keep a clone to follow or cancel the work from another thread.
    pub progress: Progress,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            textures: TextureQuality::default(),
            max_texture_size: None,
            target: TextureTarget::default(),
            astc_block: None,
            portable_textures: false,
            texture_rules: Vec::new(),
            compress: Compression::default(),
            texel_error: 4.0,
            position_error: 1e-4,
            key_error: 2e-3,
            optimize: true,
            lods: true,
            scene: None,
            clips: Vec::new(),
            clip_rules: Vec::new(),
            drop_unused_clips: false,
            artist_lods: false,
            colliders: false,
            flatten: false,
            placeholders: false,
            strict: false,
            bundle: false,
            share: false,
            prune: false,
            include: Vec::new(),
            root: None,
            cache: None,
            progress: Progress::default(),
        }
    }
}

impl Options {
    /// `error` if the pack is to be small, and otherwise 0.
    pub(crate) fn allowed(&self, error: f32) -> f32 {
        if self.compress == Compression::Small && error.is_finite() { error.max(0.0) } else { 0.0 }
    }

    /// A text that differs between any two options that can give different packs or messages.
    pub(crate) fn identity(&self) -> String {
        format!("{:?}", Self { cache: None, progress: Progress::default(), prune: false, ..self.clone() })
    }
}

/// Counts the images and meshes of every cook that is given a clone of it, and can cancel those cooks.
#[derive(Clone, Debug, Default)]
pub struct Progress(Arc<Counters>);

#[derive(Debug, Default)]
struct Counters {
    found: AtomicU64,
    done: AtomicU64,
    is_cancelled: AtomicBool,
}

impl Progress {
    /// How many are known so far.
    pub fn found(&self) -> u64 {
        self.0.found.load(Ordering::Relaxed)
    }

    /// How many are finished.
    pub fn done(&self) -> u64 {
        self.0.done.load(Ordering::Relaxed)
    }

    /// Makes the cooks stop soon, with an error of the kind [`Cancelled`](crate::DiagnosticKind::Cancelled). A source that is
    /// being read and the images that are being encoded are finished first. A pack that was not finished stays as it was,
    /// and the cache keeps what was.
    ///
    /// It cannot be undone, so give the next cook a new `Progress`.
    pub fn cancel(&self) {
        self.0.is_cancelled.store(true, Ordering::Relaxed);
    }

    /// Whether [`Self::cancel`] has been called on it or on a clone.
    pub fn is_cancelled(&self) -> bool {
        self.0.is_cancelled.load(Ordering::Relaxed)
    }

    pub(crate) fn add_found(&self, count: usize) {
        self.0.found.fetch_add(count as u64, Ordering::Relaxed);
    }

    pub(crate) fn add_done(&self) {
        self.0.done.fetch_add(1, Ordering::Relaxed);
    }
}
