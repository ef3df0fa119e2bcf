//! Draws one target in the forward passes: opaque surfaces, the sky, glass, and then what is blended.

use ash::vk;

use super::layers::Layers;
use super::passes::ForwardPasses;
use super::sorted::SortedDraws;
use crate::ViewMode;
use crate::gpu::{BufferSlice, Commands};
use crate::render::device::batches::Order;
use crate::render::pipelines::{Key, Pass, Style};
use crate::render::targets::Target;

/// The picture, or the backdrop that glass looks into.
pub struct Canvas<'a> {
    pub target: &'a Target,
    pub set: vk::DescriptorSet,
    pub shows_glass: bool,
    /// What is drawn wherever nothing opaque is.
    pub background: Option<Key>,
    /// If it has blended parts to list, the lists and where their count goes.
    pub layers: Option<(&'a Layers, BufferSlice)>,
}

pub struct Painter<'a> {
    pub commands: Commands<'a>,
    pub style: Style,
    pub sorted: &'a SortedDraws,
    pub clear_color: [f32; 4],
}

impl Painter<'_> {
    /// `underlay` draws what the visibility pipeline has shaded.
    pub fn paint(&self, passes: &mut ForwardPasses<'_>, canvas: &Canvas<'_>, underlay: impl FnOnce()) {
        let Self { commands, style, sorted, .. } = *self;
        let shown = |orders: &'static [Order]| {
            orders.iter().copied().filter(|order| canvas.shows_glass || !order.is_transmissive())
        };
        let blended = shown(&[Order::BlendedAndTransmissive, Order::Blended]);
        if let Some((layers, _)) = canvas.layers {
            layers.clear(commands, canvas.target.picture.spec.size);
        }
        canvas.target.begin_pass(commands, self.clear_color, canvas.layers.is_some());
        underlay();
        passes.use_frame_set(canvas.set);
        if style.mode == ViewMode::HiddenLine {
            passes.batches(Pass::Hiding(style.surface));
            passes.listed(Pass::Hiding(style.surface), sorted);
        }
        passes.batches(style.pass(Order::Batched));
        passes.sorted(style.pass(Order::Animated), sorted, Order::Animated);
        canvas.background.into_iter().for_each(|key| passes.cover(key));
        shown(&[Order::Transmissive]).for_each(|order| passes.sorted(style.pass(order), sorted, order));
        if let Some((layers, count)) = canvas.layers {
            blended.clone().for_each(|order| passes.sorted(Pass::Layers(style.surface), sorted, order));
            commands.end_pass();
            layers.close(commands, count);
            canvas.target.resume_pass(commands);
        }
        blended.for_each(|order| passes.sorted(style.pass(order), sorted, order));
        commands.end_pass();
    }
}
