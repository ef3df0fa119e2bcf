//! A window that shows one image of a pack as materials read it, channel by channel and level by level.

use egui::{Color32, ColorImage, Sense, Slider, TextureHandle, TextureOptions, Ui};
use firepack::{ImageId, ImageLayout};
use glam::{UVec2, UVec4, Vec2};

use super::state::ViewState;
use crate::app::picked;
use crate::{PackId, Result};

/// The side of the picture, in egui's points.
const SIDE: f32 = 320.0;
/// Of a larger level, only every second or fourth texel is read.
const MAX_READ_SIDE: u32 = 4096;
/// What each choice shows as red, green and blue, and whether it is laid over a chequer by its alpha.
const CHANNELS: [(&str, [usize; 3], bool); 6] = [
    ("RGBA", [0, 1, 2], true),
    ("RGB", [0, 1, 2], false),
    ("R", [0; 3], false),
    ("G", [1; 3], false),
    ("B", [2; 3], false),
    ("A", [3; 3], false),
];

#[derive(Clone, Copy, PartialEq)]
struct Settings {
    level: u32,
    channels: usize,
    /// The point in the picture's middle, where the image goes from 0 to 1.
    center: Vec2,
    zoom: f32,
}

impl Settings {
    const WHOLE: Self = Self { level: 0, channels: 0, center: Vec2::splat(0.5), zoom: 1.0 };
}

struct Texels {
    size: UVec2,
    values: Vec<[u8; 4]>,
}

impl Texels {
    fn at(&self, point: Vec2) -> Option<[u8; 4]> {
        let texel = (point * self.size.as_vec2()).as_uvec2().min(self.size - 1);
        let is_inside = point.cmpge(Vec2::ZERO).all() && point.cmplt(Vec2::ONE).all();
        is_inside.then(|| self.values[(texel.y * self.size.x + texel.x) as usize])
    }

    /// `span` is how much of the image the picture's side covers. Each pixel is the mean of up to 16 texels.
    fn picture(&self, settings: Settings, span: Vec2, side: usize) -> ColorImage {
        let (_, order, has_alpha) = CHANNELS[settings.channels];
        let taps = ((span * self.size.as_vec2()).max_element() / side as f32).ceil().clamp(1.0, 4.0) as u32;
        let pixels = (0..side * side).map(|index| {
            let pixel = UVec2::new((index % side) as u32, (index / side) as u32);
            let points = (0..taps * taps)
                .map(|tap| pixel.as_vec2() + (UVec2::new(tap % taps, tap / taps).as_vec2() + 0.5) / taps as f32);
            let texels = points.filter_map(|point| self.at(settings.center + (point / side as f32 - 0.5) * span));
            let (sum, count) =
                texels.fold((UVec4::ZERO, 0), |(sum, count), it| (sum + UVec4::from(it.map(u32::from)), count + 1));
            let mean = sum / count.max(1);
            let (alpha, chequer) = (if has_alpha { mean.w } else { 255 }, 90 + 50 * ((pixel / 8).element_sum() % 2));
            let [red, green, blue] =
                order.map(|channel| ((mean[channel] * alpha + chequer * (255 - alpha)) / 255) as u8);
            if count == 0 { Color32::from_gray(16) } else { Color32::from_rgb(red, green, blue) }
        });
        ColorImage::new([side; 2], pixels.collect())
    }
}

struct Viewed {
    image: (PackId, ImageId),
    kind: (String, ImageLayout),
    settings: Settings,
    /// With the number of their level.
    texels: Option<(u32, Texels)>,
    /// What the canvas was last painted for.
    painted: Option<(Settings, usize)>,
}

#[derive(Default)]
pub struct TextureViewer {
    viewed: Option<Viewed>,
    /// It is kept for good, since a frame that is being drawn may still show it.
    canvas: Option<TextureHandle>,
}

impl TextureViewer {
    pub fn show(&mut self, ui: &Ui, state: &mut ViewState) -> Result<()> {
        let found = state.viewed_image.and_then(|image| Some((image, state.player.world().model(image.0).ok()?)));
        let Some((image, model)) = found else {
            (self.viewed, state.viewed_image) = (None, None);
            return Ok(());
        };
        let index = image.1.index();
        let (name, layout) = (picked::label(&model.image_names[index], "image", index), model.details.images[index]);
        // An image that was painted and cooked again is still looked at in the same place.
        let repainted =
            self.viewed.take_if(|viewed| viewed.image != image).filter(|old| old.kind == (name.clone(), layout));
        let settings = repainted.map_or(Settings::WHOLE, |old| old.settings);
        let kind = (name.clone(), layout);
        let viewed = self.viewed.get_or_insert(Viewed { image, kind, settings, texels: None, painted: None });
        let canvas = self.canvas.get_or_insert_with(|| {
            ui.ctx().load_texture("texture viewer", ColorImage::filled([1; 2], Color32::BLACK), TextureOptions::NEAREST)
        });

        let (mut is_open, corner) = (true, ui.available_rect_before_wrap().left_top() + egui::Vec2::splat(10.0));
        let window =
            egui::Window::new("Texture").open(&mut is_open).default_pos(corner).default_width(SIDE).fade_in(false);
        let shown = window.resizable(false).collapsible(false).show(ui.ctx(), |ui| {
            ui.set_width(SIDE);
            ui.add(egui::Label::new(egui::RichText::new(name).strong()).truncate());
            controls(ui, &layout, &mut viewed.settings);
            viewed.show(ui, &layout, canvas, state)
        });
        state.viewed_image.take_if(|_| !is_open);
        shown.and_then(|shown| shown.inner).unwrap_or(Ok(()))
    }
}

fn controls(ui: &mut Ui, layout: &ImageLayout, settings: &mut Settings) {
    let (format, megabytes) = (layout.format.name(), layout.byte_len() as f64 / 1e6);
    let swizzle = layout.swizzle.map(|channel| channel.name()).concat();
    let swizzle = if swizzle == "rgba" { String::new() } else { format!(" read as {swizzle}") };
    ui.label(format!("{} × {}, {format}{swizzle}, {megabytes:.2} MB", layout.width, layout.height));
    ui.horizontal(|ui| {
        for (index, (name, ..)) in CHANNELS.iter().enumerate() {
            ui.selectable_value(&mut settings.channels, index, *name);
        }
    });
    ui.horizontal(|ui| {
        ui.label("Mip");
        ui.add_enabled(layout.mip_count > 1, Slider::new(&mut settings.level, 0..=layout.mip_count - 1));
        let [width, height] = [layout.width, layout.height].map(|side| (side >> settings.level).max(1));
        ui.label(format!("of {}: {width} × {height}", layout.mip_count));
    });
}

impl Viewed {
    fn show(
        &mut self,
        ui: &mut Ui,
        layout: &ImageLayout,
        canvas: &mut TextureHandle,
        state: &mut ViewState,
    ) -> Result<()> {
        let settings = &mut self.settings;
        let texels = match self.texels.take().filter(|(level, _)| *level == settings.level) {
            Some((_, texels)) => texels,
            None => {
                let level = (settings.level, layout.format.is_srgb());
                let (size, values) = state.player.renderer.read_level(self.image, level, MAX_READ_SIDE)?;
                Texels { size: size.into(), values }
            }
        };
        let size = UVec2::new(layout.width, layout.height).as_vec2();
        let span_at = |zoom: f32| size.max_element() / size / zoom;

        let (rect, response) = ui.allocate_exact_size(egui::Vec2::splat(SIDE), Sense::drag());
        let pointer = response.hover_pos().map(|at| Vec2::from(<[f32; 2]>::from(at - rect.center())) / SIDE);
        if let Some(pointer) = pointer {
            let (before, wheel) = (span_at(settings.zoom), ui.input(|input| input.smooth_scroll_delta.y));
            settings.zoom = (settings.zoom * (wheel / 120.0).exp2()).clamp(1.0, (size.max_element() / 8.0).max(1.0));
            settings.center += pointer * (before - span_at(settings.zoom));
        }
        let span = span_at(settings.zoom);
        settings.center -= Vec2::from(<[f32; 2]>::from(response.drag_delta())) / SIDE * span;
        let margin = span.min(Vec2::ONE) / 2.0;
        settings.center = settings.center.clamp(margin, 1.0 - margin);

        let side = (SIDE * ui.pixels_per_point()) as usize;
        if self.painted.replace((*settings, side)) != Some((*settings, side)) {
            canvas.set(texels.picture(*settings, span, side), TextureOptions::NEAREST);
        }
        egui::Image::new(&*canvas).paint_at(ui, rect);
        let point = pointer.map(|pointer| settings.center + pointer * span);
        match point.and_then(|point| Some((point, texels.at(point)?))) {
            Some((Vec2 { x, y }, [red, green, blue, alpha])) => {
                ui.label(format!("UV {x:.4}, {y:.4}: {red}, {green}, {blue}, {alpha}"))
            }
            None => ui.weak("The wheel zooms, and a drag pans"),
        };
        self.texels = Some((settings.level, texels));
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_picture_shows_the_chosen_channels_in_the_images_shape() {
        let texels = Texels { size: UVec2::new(2, 1), values: vec![[200, 100, 50, 255], [10, 20, 30, 0]] };
        let row = |channels, y: usize| {
            let picture = texels.picture(Settings { channels, ..Settings::WHOLE }, Vec2::new(1.0, 2.0), 4);
            [0, 3].map(|x| picture[(x, y)].to_array())
        };
        assert_eq!(row(0, 1), [[200, 100, 50, 255], [90, 90, 90, 255]]);
        assert_eq!(row(1, 2), [[200, 100, 50, 255], [10, 20, 30, 255]]);
        assert_eq!(row(3, 1), [[100, 100, 100, 255], [20, 20, 20, 255]]);
        assert_eq!(row(5, 1), [[255; 4], [0, 0, 0, 255]]);
        assert_eq!(row(1, 0), [[16, 16, 16, 255]; 2]);
    }
}
