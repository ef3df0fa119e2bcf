//! The ways in which a frame uses memory, for barriers and attachments.

use ash::vk::{self, AccessFlags2 as Access, PipelineStageFlags2 as Stage};

/// One side of a barrier: what touches the memory, and the layout that an image needs for it.
#[derive(Clone, Copy)]
pub struct Usage(pub(super) Stage, pub(super) Access, pub(super) vk::ImageLayout);

impl Usage {
    /// Whatever came before; an image's contents are not kept.
    pub const ANY: Self = Self(Stage::ALL_COMMANDS, Access::MEMORY_WRITE, vk::ImageLayout::UNDEFINED);
    pub const COPY_FROM: Self = Self(Stage::ALL_TRANSFER, Access::TRANSFER_READ, vk::ImageLayout::TRANSFER_SRC_OPTIMAL);
    pub const COPY_TO: Self = Self(Stage::ALL_TRANSFER, Access::TRANSFER_WRITE, vk::ImageLayout::TRANSFER_DST_OPTIMAL);
    pub const SAMPLED: Self = Self(
        Stage::from_raw(Stage::FRAGMENT_SHADER.as_raw() | Stage::COMPUTE_SHADER.as_raw()),
        Access::SHADER_READ,
        vk::ImageLayout::SHADER_READ_ONLY_OPTIMAL,
    );
    /// Sampled in later submissions. A transfer queue cannot name the stage.
    pub const UPLOADED: Self =
        Self(Stage::ALL_COMMANDS, Access::MEMORY_READ, vk::ImageLayout::SHADER_READ_ONLY_OPTIMAL);
    pub const PRESENT: Self = Self(Stage::ALL_COMMANDS, Access::NONE, vk::ImageLayout::PRESENT_SRC_KHR);
    pub const HOST_READ: Self = Self(Stage::HOST, Access::HOST_READ, vk::ImageLayout::GENERAL);
    /// Anything at all, on the device.
    pub const ALL: Self =
        Self(Stage::ALL_COMMANDS, both(Access::MEMORY_READ, Access::MEMORY_WRITE), vk::ImageLayout::GENERAL);
    pub const COMPUTE: Self =
        Self(Stage::COMPUTE_SHADER, both(Access::SHADER_READ, Access::SHADER_WRITE), vk::ImageLayout::GENERAL);
    pub const COLOR_TARGET: Self = Self(
        Stage::COLOR_ATTACHMENT_OUTPUT,
        both(Access::COLOR_ATTACHMENT_READ, Access::COLOR_ATTACHMENT_WRITE),
        vk::ImageLayout::COLOR_ATTACHMENT_OPTIMAL,
    );
    pub const DEPTH_TARGET: Self = Self(
        Stage::from_raw(Stage::EARLY_FRAGMENT_TESTS.as_raw() | Stage::LATE_FRAGMENT_TESTS.as_raw()),
        both(Access::DEPTH_STENCIL_ATTACHMENT_READ, Access::DEPTH_STENCIL_ATTACHMENT_WRITE),
        vk::ImageLayout::DEPTH_STENCIL_ATTACHMENT_OPTIMAL,
    );
}

const fn both(first: Access, second: Access) -> Access {
    Access::from_raw(first.as_raw() | second.as_raw())
}

/// What an attachment holds when a pass begins.
#[derive(Clone, Copy, Default)]
pub enum Load {
    #[default]
    Clear,
    Keep,
    Anything,
}

/// What a pass draws to. Depth is cleared to 0.
#[derive(Clone, Copy, Default)]
pub struct Attachments {
    /// Of the part that is drawn to, which starts at `corner`.
    pub size: [u32; 2],
    pub corner: [u32; 2],
    pub color: Option<vk::ImageView>,
    pub clear_color: [f32; 4],
    /// With this, `color` is multisampled and is not kept.
    pub resolve: Option<vk::ImageView>,
    pub depth: Option<vk::ImageView>,
    pub color_load: Load,
    pub depth_load: Load,
    pub keeps_depth: bool,
}
