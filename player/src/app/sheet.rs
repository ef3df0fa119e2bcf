//! A contact sheet: pictures in rows, each over its name.

use std::collections::HashMap;
use std::path::PathBuf;

use egui::text::LayoutJob;
use egui::{Color32, FontId};

use super::terminal;
use crate::{Error, Picture, Result};

const GAP: usize = 4;
const PAPER: [u8; 3] = [14, 15, 17];
const INK: u8 = 225;
/// This takes a gigabyte.
const MAX_PIXELS: usize = 1 << 28;

/// There is at least one tile, and all have one size.
pub fn lay_out(tiles: &[(PathBuf, Picture)]) -> Result<Picture> {
    let [width, height] = tiles[0].1.size.map(|side| side as usize);
    let font_size = (width as f32 / 18.0).clamp(10.0, 28.0).round();
    let cell = [width + GAP, height + (font_size * 1.6) as usize + GAP];
    // The sheet comes out a little wider than it is high.
    let columns = ((1.3 * (tiles.len() * cell[1]) as f32 / cell[0] as f32).sqrt().ceil() as usize).min(tiles.len());
    let size = [columns * cell[0] + GAP, tiles.len().div_ceil(columns) * cell[1] + GAP];
    let area = size[0] * size[1];
    if area > MAX_PIXELS {
        return Err(Error::Limit(format!(
            "the sheet would be {} x {}; pass a smaller --size, or fewer packs",
            size[0], size[1]
        )));
    }
    let alpha = tiles[0].1.alpha.as_ref().map(|_| vec![255; area]);
    let mut sheet = Picture { size: size.map(|side| side as u32), pixels: vec![PAPER; area], alpha };

    let mut uses = HashMap::new();
    tiles.iter().for_each(|(name, _)| *uses.entry(name.file_name()).or_insert(0) += 1);
    let mut fonts = egui::epaint::text::Fonts::new(Default::default(), Default::default());
    for (index, (name, picture)) in tiles.iter().enumerate() {
        let corner = (index / columns * cell[1] + GAP) * size[0] + index % columns * cell[0] + GAP;
        for row in 0..height {
            let (to, from) = (corner + row * size[0], row * width..(row + 1) * width);
            sheet.pixels[to..][..width].copy_from_slice(&picture.pixels[from.clone()]);
            if let Some((sheet, own)) = sheet.alpha.as_mut().zip(picture.alpha.as_ref()) {
                sheet[to..][..width].copy_from_slice(&own[from]);
            }
        }
        // The folder is shown only where the name alone would not tell two apart.
        let label = name.file_name().filter(|own| uses[&Some(*own)] == 1).unwrap_or(name.as_os_str());
        let strip = [width, cell[1] - height - GAP];
        write(&mut fonts, &terminal::printable(&label.to_string_lossy()), font_size, strip, |x, y, coverage| {
            let pixel = &mut sheet.pixels[corner + (height + y) * size[0] + x];
            *pixel = pixel.map(|level| level + (u32::from(INK - level) * u32::from(coverage) / 255) as u8);
        });
    }
    Ok(sheet)
}

/// The middle goes first, since a kit's names mostly differ at their ends.
fn shortenings(text: &str) -> impl Iterator<Item = String> {
    let letters: Vec<char> = text.chars().collect();
    (0..letters.len().min(200)).rev().map(move |kept| {
        let (start, end) = (&letters[..kept / 3], &letters[letters.len() - (kept - kept / 3)..]);
        start.iter().chain(&['…']).chain(end).collect()
    })
}

/// Sets one line in the middle of a strip, smaller if it is long and cut short if it is longer still.
fn write(
    fonts: &mut egui::epaint::text::Fonts,
    text: &str,
    font_size: f32,
    strip: [usize; 2],
    mut plot: impl FnMut(usize, usize, u8),
) {
    let job = |text: &str, size: f32| {
        LayoutJob::simple_singleline(text.to_owned(), FontId::proportional(size), Color32::WHITE)
    };
    let full_width = fonts.with_pixels_per_point(1.0).layout_job(job(text, font_size)).size().x;
    let size = (font_size * strip[0] as f32 / (full_width + 4.0)).clamp((font_size * 0.7).max(9.0), font_size).floor();
    let mut lay_out = |text: &str| fonts.with_pixels_per_point(1.0).layout_job(job(text, size));
    let (mut galley, mut shorter) = (lay_out(text), shortenings(text));
    while let Some(text) = shorter.next().filter(|_| galley.size().x > strip[0] as f32) {
        galley = lay_out(&text);
    }
    let (atlas, start) =
        (fonts.texture_atlas().image(), (egui::vec2(strip[0] as f32, strip[1] as f32) - galley.size()) / 2.0);
    for (row, glyph) in galley.rows.iter().flat_map(|row| row.glyphs.iter().map(move |glyph| (row, glyph))) {
        let (corner, texels) = ((glyph.pos + row.pos.to_vec2() + glyph.uv_rect.offset + start).round(), glyph.uv_rect);
        for (u, v) in (texels.min[1]..texels.max[1]).flat_map(|v| (texels.min[0]..texels.max[0]).map(move |u| (u, v))) {
            let [x, y] = [corner.x + f32::from(u - texels.min[0]), corner.y + f32::from(v - texels.min[1])];
            if (0.0..strip[0] as f32).contains(&x) && (0.0..strip[1] as f32).contains(&y) {
                plot(x as usize, y as usize, atlas[(u.into(), v.into())].a());
            }
        }
    }
}
