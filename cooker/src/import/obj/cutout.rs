//! What the alpha of a colour map means where no `map_d` says so. Many exporters leave a leaf's outline to it alone.

use std::path::Path;
use std::sync::Mutex;

use firepack::AlphaMode;

use crate::import::picture::{self, file};

/// Alpha this near to either end is taken for that end, since compression and resizing blur it.
const MARGIN: u8 = 16;

/// An image that cannot be read counts as opaque, and is reported when it is cooked.
pub fn alpha_mode_for(color_map: &Path) -> AlphaMode {
    static TURN: Mutex<()> = Mutex::new(());
    let judged = file::inspect(color_map, picture::measure, |bytes| {
        if !picture::may_have_alpha(bytes)? {
            return Ok(AlphaMode::Opaque);
        }
        let [width, height] = picture::measure(bytes)?.map(u64::from);
        file::in_turn_if_large(&TURN, width * height * 4, || {
            picture::decode(bytes, true).map(|image| judge(image.alphas()))
        })
    });
    judged.unwrap_or(AlphaMode::Opaque)
}

/// An outline has an inside and an outside. Alpha without both is something else, such as gloss or an unused channel.
fn judge(alphas: impl Iterator<Item = u8>) -> AlphaMode {
    let (mut clear, mut solid, mut all) = (0_u32, 0_u32, 0_u32);
    for alpha in alphas {
        clear += u32::from(alpha < MARGIN);
        solid += u32::from(alpha > u8::MAX - MARGIN);
        all += 1;
    }
    match all - clear - solid {
        _ if clear == 0 || solid == 0 => AlphaMode::Opaque,
        partial if partial > solid => AlphaMode::Blend,
        _ => AlphaMode::Mask,
    }
}
