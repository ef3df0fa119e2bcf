//! An open pack: verified content, together with the memory that it borrows from.

use std::sync::{Arc, OnceLock};

use firepack::{ClipId, PackFile, SceneContent, SharedImage, Validated};

use crate::call::Call;
use crate::status::Result;
use crate::threads::Threads;

/// An open pack, all of which has been verified. It never changes, so any number of threads may read it at once.
pub struct firepack_pack {
    cell: Cell,
    pub(crate) threads: Threads,
    /// For each node that has morph weights, in order: its id, and where its weights end in a pose.
    weight_ends: Vec<(usize, usize)>,
    default_clips: OnceLock<Vec<ClipId>>,
    far_origin: OnceLock<Option<[f32; 3]>>,
}

// C is promised this, and the compiler cannot see what C does with a pointer.
const _: () = {
    const fn is_thread_safe<T: Send + Sync>() {}
    is_thread_safe::<firepack_pack>();
};

pub(crate) enum Bytes {
    Owned(PackFile),
    /// The caller's memory. It stays only until the pack is closed, so this must never be handed on as `'static`.
    Borrowed(&'static [u8]),
}

pub(crate) struct Memory {
    pub bytes: Bytes,
    /// The packs that the caller's `open_shared` gave, whose texels this one uses.
    pub suppliers: OnceLock<Vec<Arc<firepack_pack>>>,
}

pub(crate) struct Opened<'a> {
    pub content: Validated<'a>,
    pub shared_images: Vec<SharedImage>,
    pub format_version: u32,
}

self_cell::self_cell! {
    struct Cell {
        owner: Memory,
        #[covariant]
        dependent: Opened,
    }
}

impl firepack_pack {
    pub(crate) fn new(
        bytes: Bytes,
        threads: Threads,
        open: impl FnOnce(&Memory) -> Result<Opened<'_>>,
    ) -> Result<Self> {
        let cell = Cell::try_new(Memory { bytes, suppliers: OnceLock::new() }, open)?;
        let (mut weight_ends, mut end) = (Vec::new(), 0);
        for (id, node) in cell.borrow_dependent().content.scene.nodes().enumerate() {
            if !node.morph_weights.is_empty() {
                end += node.morph_weights.len();
                weight_ends.push((id, end));
            }
        }
        Ok(Self { cell, threads, weight_ends, default_clips: OnceLock::new(), far_origin: OnceLock::new() })
    }

    pub(crate) fn opened(&self) -> &Opened<'_> {
        self.cell.borrow_dependent()
    }

    pub(crate) fn content(&self) -> &SceneContent<'_> {
        &self.opened().content
    }

    pub(crate) fn assets(&self) -> &firepack::Assets<'_> {
        &self.content().assets
    }

    /// Returns how many morph weights the nodes before `node` have.
    pub(crate) fn weights_before(&self, node: usize) -> usize {
        let earlier = self.weight_ends.partition_point(|&(id, _)| id < node);
        self.weight_ends[..earlier].last().map_or(0, |&(_, end)| end)
    }

    pub(crate) fn weight_count(&self) -> usize {
        self.weight_ends.last().map_or(0, |&(_, end)| end)
    }

    pub(crate) fn default_clips(&self) -> &[ClipId] {
        self.default_clips.get_or_init(|| self.content().animations.default_clips())
    }

    pub(crate) fn far_origin(&self) -> Option<[f32; 3]> {
        *self.far_origin.get_or_init(|| self.content().far_origin())
    }
}

/// Adds a reference to a pack, which then takes one more `firepack_close`. Returns `pack`, which may be null.
///
/// # Safety
/// See [the rules for pointers](crate#the-rules-for-pointers).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn firepack_retain(pack: *mut firepack_pack) -> *mut firepack_pack {
    if !pack.is_null() {
        // SAFETY: every handle comes from `Arc::into_raw`, and this one is still open.
        unsafe { Arc::increment_strong_count(pack) };
    }
    pack
}

/// Gives up a reference to a pack. With the last one go the pack and every pointer into it. Null is ignored.
///
/// # Safety
/// See [the rules for pointers](crate#the-rules-for-pointers).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn firepack_close(pack: *mut firepack_pack) {
    if !pack.is_null() {
        // SAFETY: every handle comes from `Arc::into_raw`, and the caller gives this reference up.
        let (pack, call) = unsafe { (Arc::from_raw(pack), Call::new(std::ptr::null_mut())) };
        call.run(|| {
            drop(pack);
            Ok(())
        });
    }
}
