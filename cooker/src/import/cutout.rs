//! What the alpha of a colour map means where its material does not say. Many exporters leave a leaf's outline to it alone.

use std::path::Path;
use std::sync::Mutex;

use super::picture::derived::Layer;
use super::picture::{self, file};
use crate::diagnostic::Result;

/// Alpha this near to either end is taken for that end, since compression and resizing blur it.
const MARGIN: u8 = 16;

#[derive(Clone, Copy)]
pub enum Alpha {
    Solid,
    /// It has an inside and an outside.
    Outline,
    /// It has both, and more of it is partly clear than solid.
    SoftOutline,
    /// It is something else, such as glass, gloss or an unused channel.
    Other,
}

/// An image that cannot be read counts as solid, and is reported when it is cooked.
pub fn of_file(color_map: &Path) -> Alpha {
    file::inspect(color_map, picture::measure, of_bytes).unwrap_or(Alpha::Solid)
}

pub fn of_layer(color_map: &Layer) -> Alpha {
    color_map.inspect(picture::measure, of_bytes).unwrap_or(Alpha::Solid)
}

fn of_bytes(bytes: &[u8]) -> Result<Alpha> {
    static TURN: Mutex<()> = Mutex::new(());
    if !picture::may_have_alpha(bytes)? {
        return Ok(Alpha::Solid);
    }
    let [width, height] = picture::measure(bytes)?.map(u64::from);
    file::in_turn_if_large(&TURN, width * height * 4, || {
        picture::decode(bytes, true).map(|image| judge(image.alphas()))
    })
}

fn judge(alphas: impl Iterator<Item = u8>) -> Alpha {
    let (mut clear, mut solid, mut all) = (0_u32, 0_u32, 0_u32);
    for alpha in alphas {
        clear += u32::from(alpha < MARGIN);
        solid += u32::from(alpha > u8::MAX - MARGIN);
        all += 1;
    }
    match all - clear - solid {
        _ if solid == all => Alpha::Solid,
        _ if clear == 0 || solid == 0 => Alpha::Other,
        partial if partial > solid => Alpha::SoftOutline,
        _ => Alpha::Outline,
    }
}
