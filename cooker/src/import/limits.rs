//! What keeps a small file from asking for endless memory or time. `docs/firecook.md` states each figure.

use std::fmt::Display;

use crate::diagnostic::{Result, refuse};

pub const MAX_JSON_DEPTH: usize = 100;
pub const MAX_NODES: u64 = 1 << 24;
/// What flattening would bake is only known once the nodes exist, and this many fit the memory that a refusal may take.
const MAX_FLATTENED_NODES: u64 = 1 << 21;
const MAX_TABLE_BYTES: u64 = 4 << 30;
/// About what a node takes in memory, without its lists.
pub const BYTES_PER_NODE: u64 = 112;
pub const BYTES_PER_BINDING: u64 = 24;

/// This is as many as 16384 x 16384.
const MAX_IMAGE_TEXELS: u64 = 1 << 28;
const MAX_IMAGE_SIDE: u32 = 1 << 16;

/// A model of any size may decode to this much.
pub const FREE_BYTES: u64 = 128 << 20;
const DECODED_BYTES_PER_INPUT_BYTE: u64 = 1000;
/// Only compressed or instanced models decode to more.
const USUAL_BYTES_PER_INPUT_BYTE: u64 = 8;

/// The size of a scene's nodes, skins and clips, without their keys. Instancing multiplies these.
#[derive(Clone, Copy, Debug, Default)]
pub struct SceneSize {
    pub nodes: u64,
    pub bytes: u64,
}

impl SceneSize {
    pub fn add(&mut self, more: Self, is_flattened: bool, place: impl ToString) -> Result<()> {
        *self = Self { nodes: self.nodes.saturating_add(more.nodes), bytes: self.bytes.saturating_add(more.bytes) };
        let (most, case) = if is_flattened { (MAX_FLATTENED_NODES, " for --flatten") } else { (MAX_NODES, "") };
        if self.nodes > most {
            let count = self.nodes;
            refuse!(
                Limit,
                place,
                "with every instance there are {count} nodes or more, over the limit of {most}{case}"
            );
        }
        if self.bytes > MAX_TABLE_BYTES {
            let limit = MAX_TABLE_BYTES >> 30;
            refuse!(Limit, place, "with every instance the nodes, skins and clips are over the limit of {limit} GiB");
        }
        Ok(())
    }
}

/// The bytes that a model may decode to. An importer spends for all its work before it does any.
#[derive(Debug, Default)]
pub struct DecodeBudget {
    input_bytes: u64,
    is_flattened: bool,
    spent: u64,
    image_bytes: u64,
    scene_size: SceneSize,
}

impl DecodeBudget {
    pub fn new(input_bytes: usize, is_flattened: bool) -> Self {
        Self { input_bytes: input_bytes as u64, is_flattened, ..Self::default() }
    }

    pub fn scene_size(&self) -> SceneSize {
        self.scene_size
    }

    /// What has been spent beyond what a plain model of this size needs.
    pub fn unusual_bytes(&self) -> u64 {
        self.spent.saturating_sub(self.input_bytes * USUAL_BYTES_PER_INPUT_BYTE)
    }

    /// What may still be spent.
    pub fn left(&self) -> u64 {
        (FREE_BYTES + self.input_bytes * DECODED_BYTES_PER_INPUT_BYTE).saturating_sub(self.spent)
    }

    pub fn add_input(&mut self, bytes: usize) {
        self.input_bytes += bytes as u64;
    }

    /// Images are copied out of their buffer as they are, so only overlapping views can outgrow the input.
    pub fn spend_on_image(&mut self, bytes: u64, place: impl ToString) -> Result<()> {
        self.image_bytes = self.image_bytes.saturating_add(bytes);
        if self.image_bytes > FREE_BYTES + self.input_bytes {
            refuse!(
                Limit,
                place,
                "the images' views overlap, and are over the limit of the input's size plus {} MiB",
                FREE_BYTES >> 20
            );
        }
        Ok(())
    }

    pub fn spend_on_scene(&mut self, nodes: u64, bytes: u64, place: impl Display) -> Result<()> {
        self.scene_size.add(SceneSize { nodes, bytes }, self.is_flattened, &place)?;
        self.spend(bytes, place)
    }

    pub fn spend(&mut self, bytes: u64, place: impl ToString) -> Result<()> {
        self.spent = self.spent.saturating_add(bytes);
        if self.spent > FREE_BYTES + self.input_bytes * DECODED_BYTES_PER_INPUT_BYTE {
            refuse!(
                Limit,
                place,
                "the model's {} bytes would decode to {} MiB or more, over the limit of {} MiB plus \
                 {DECODED_BYTES_PER_INPUT_BYTE} bytes for each byte of input; a count is probably damaged",
                self.input_bytes,
                self.spent >> 20,
                FREE_BYTES >> 20
            );
        }
        Ok(())
    }
}

/// The message follows the image's name in a sentence.
pub fn check_image_size([width, height]: [u32; 2]) -> Result<()> {
    if u64::from(width) * u64::from(height) > MAX_IMAGE_TEXELS || width.max(height) > MAX_IMAGE_SIDE {
        refuse!(
            Limit,
            "",
            "it is {width} x {height}, and the limit is {MAX_IMAGE_TEXELS} texels (16384 x 16384) and \
             {MAX_IMAGE_SIDE} a side; export it smaller"
        );
    }
    Ok(())
}

/// What a decoder may allocate for itself, apart from the texels that it is asked for.
pub fn decoder_limits(format: Option<image::ImageFormat>) -> image::Limits {
    let mut limits = image::Limits::no_limits();
    // A PNG's decoder keeps only a few rows, but inflates a colour profile as far as it is allowed to.
    limits.max_alloc = Some(if format == Some(image::ImageFormat::Png) { FREE_BYTES } else { MAX_IMAGE_TEXELS * 4 });
    limits
}
