//! Whether a frame takes the visibility pipeline, and how much room its work lists get. It is all decided from plain values.

use crate::constants::CLUSTER_TRIANGLES;
use crate::render::device::batches::Totals;
use crate::{Rasterizer, View, ViewMode};

/// A triangle's id has 32 bits.
pub const MAX_SLOTS: u64 = (1 << 32) / CLUSTER_TRIANGLES as u64;
/// The lists start with room for this many clusters beyond each part's last level, which takes about 100 MiB.
const FIRST_SPARE_SLOTS: u64 = 1 << 22;
/// Beyond this every part has its last level anyway.
const MAX_COARSENING: f32 = 65536.0;

/// A forward frame pays for each triangle and each batch, and a frame of the visibility pipeline more for each pixel.
pub fn is_worthwhile(view: &View, scene: &Totals, pixels: u64, is_software: bool) -> bool {
    let many_triangles = if is_software { (pixels * 2).max(100_000) } else { (pixels * 2).clamp(100_000, 500_000) };
    match view.rasterizer {
        _ if matches!(view.mode, ViewMode::Clusters | ViewMode::Overdraw) => true,
        _ if view.mode.is_wireframe() => false,
        Rasterizer::Compute => true,
        Rasterizer::Hardware => false,
        // Full detail was asked for, and a full list would give less.
        Rasterizer::Auto if view.lod_error == 0.0 && scene.first_level_slots > MAX_SLOTS => false,
        Rasterizer::Auto => scene.triangles > many_triangles || scene.batches > 256,
    }
}

/// What one frame has to work with.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Allowance {
    /// Room beyond the last level of every part.
    pub spare_slots: u64,
    /// Multiplies the error that is allowed.
    pub coarsening: f32,
    can_grow: bool,
}

/// Grows the lists when a frame fills them, and coarsens the detail once they can grow no more.
pub struct Budget {
    spare_slots: u64,
    coarsening: f32,
    has_warned: bool,
}

impl Default for Budget {
    fn default() -> Self {
        Self { spare_slots: FIRST_SPARE_SLOTS, coarsening: 1.0, has_warned: false }
    }
}

impl Budget {
    pub fn allowance(&self, view: &View, scene: &Totals) -> Allowance {
        let most =
            u64::from(view.max_clusters).min(MAX_SLOTS).min(scene.all_slots).saturating_sub(scene.last_level_slots);
        Allowance {
            spare_slots: self.spare_slots.min(most),
            coarsening: self.coarsening,
            can_grow: self.spare_slots < most,
        }
    }

    /// Takes in the most spare slots that a view of a finished frame wanted. Returns whether to draw that frame again.
    pub fn learn(&mut self, had: Allowance, demand: u64) -> bool {
        if demand <= had.spare_slots {
            // Half the error takes about four times the clusters.
            if demand * 8 < had.spare_slots {
                self.coarsening = self.coarsening.min((had.coarsening / 2.0).max(1.0));
            }
            return false;
        }
        if had.can_grow {
            self.spare_slots = had.spare_slots * 4;
            return true;
        }
        if !std::mem::replace(&mut self.has_warned, true) {
            tracing::warn!("the view needs more clusters than the work list holds, so it is drawn in coarser detail");
        }
        self.coarsening = (had.coarsening * 2.0).min(MAX_COARSENING);
        had.coarsening < MAX_COARSENING
    }
}
