//! What keeps a small file from asking for endless memory or time. `docs/gltf-support.md` states each figure.

use super::problem::{Result, refuse};

pub const MAX_JSON_DEPTH: usize = 100;
pub const MAX_NODES: u64 = 1 << 24;
pub const MAX_LEVEL_TABLE_BYTES: u64 = 4 << 30;
/// About what a node takes in memory, without its lists.
pub const BYTES_PER_NODE: u64 = 112;
pub const BYTES_PER_BINDING: u64 = 24;

const FREE_BYTES: u64 = 128 << 20;
const DECODED_BYTES_PER_INPUT_BYTE: u64 = 1000;

/// The bytes that a model may decode to. Each stage spends for all its work before it does any.
#[derive(Debug)]
pub struct Allowance {
    input_bytes: u64,
    spent: u64,
    image_bytes: u64,
}

impl Allowance {
    pub fn new(input_bytes: usize) -> Self {
        Self { input_bytes: input_bytes as u64, spent: 0, image_bytes: 0 }
    }

    pub fn add_input(&mut self, bytes: usize) {
        self.input_bytes += bytes as u64;
    }

    /// Images are copied out of their buffer as they are, so only overlapping views can outgrow the input.
    pub fn spend_on_image(&mut self, bytes: u64, place: impl ToString) -> Result<()> {
        self.image_bytes = self.image_bytes.saturating_add(bytes);
        if self.image_bytes > FREE_BYTES + self.input_bytes {
            refuse!(
                place,
                "the images' views overlap, and are over the limit of the input's size plus {} MiB",
                FREE_BYTES >> 20
            );
        }
        Ok(())
    }

    pub fn spend(&mut self, bytes: u64, place: impl ToString) -> Result<()> {
        self.spent = self.spent.saturating_add(bytes);
        if self.spent > FREE_BYTES + self.input_bytes * DECODED_BYTES_PER_INPUT_BYTE {
            refuse!(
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

pub fn check_node_count(count: u64, place: impl ToString) -> Result<()> {
    if count > MAX_NODES {
        refuse!(place, "with every instance counted there are {count} nodes or more, over the limit of {MAX_NODES}");
    }
    Ok(())
}
