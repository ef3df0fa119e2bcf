//! The pass that draws a game's UI over the finished picture.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use ash::vk::{self, ImageUsageFlags as Use};
use bytemuck::{Pod, Zeroable};
use firepack::{Filter, Sampler, Wrap};

use super::context::Context;
use super::frame::{Frame, Retired};
use super::pipelines::Key;
use super::recording::Recording;
use super::targets::Target;
use crate::gpu::{Descriptor, DescriptorPool, Image, ImageSpec, Usage};
use crate::ui::Texels;
use crate::{Error, Result, UiMesh, UiTexture};

/// `Push` in `marks/ui.glsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct UiConstants {
    vertices: u64,
    indices: u64,
    pixel_size: [f32; 2],
    picture_encodes: u32,
    padding: u32,
}

struct DeviceTexture {
    /// While this is held, no other texture can have the same address.
    source: Weak<Texels>,
    set: vk::DescriptorSet,
    _pool: DescriptorPool,
    _image: Image,
}

/// The textures that are on the device, by the addresses of their sources.
#[derive(Default)]
pub struct UiTextures {
    known: HashMap<usize, DeviceTexture>,
    /// For meshes that have none.
    white: Option<UiTexture>,
}

impl UiTextures {
    /// For when what was recorded may never have run.
    pub fn forget(&mut self, retired: &mut Retired) {
        retired.add(std::mem::take(&mut self.known));
    }

    /// The meshes have been checked. The picture is [`Usage::COLOR_TARGET`] before and after.
    pub fn draw(
        &mut self,
        meshes: &[UiMesh],
        (recording, target): (&Recording<'_>, &Target),
        frame: &mut Frame,
        retired: &mut Retired,
    ) -> Result<()> {
        self.known.extract_if(|_, texture| texture.source.strong_count() == 0).for_each(|gone| retired.add(gone));
        if meshes.is_empty() {
            return Ok(());
        }
        let Recording { context, plan, pipelines, .. } = *recording;
        let white = self.white.take().map_or_else(|| UiTexture::new([1; 2], vec![[255; 4]], Filter::Nearest), Ok)?;
        self.white = Some(white.clone());
        frame.time("ui");
        let mut draws = Vec::new();
        for mesh in meshes.iter().filter(|mesh| !mesh.indices.is_empty()) {
            let constants = UiConstants {
                vertices: frame.constants.push(&mesh.vertices)?.address,
                indices: frame.constants.push(&mesh.indices)?.address,
                pixel_size: plan.size.map(|side| 2.0 / side as f32),
                picture_encodes: (!plan.mode.shows_data()).into(),
                padding: 0,
            };
            draws.push((mesh, constants, self.set_of(mesh.texture.as_ref().unwrap_or(&white), context, frame)?));
        }

        let (commands, layout) = (frame.commands(), pipelines.layouts.present);
        target.begin_marking(commands);
        commands.bind_graphics(pipelines.get(Key::Ui(plan.format)));
        for (mesh, constants, set) in draws {
            let in_picture = |corner: [f32; 2]| [0, 1].map(|axis| (corner[axis].round() as u32).min(plan.size[axis]));
            let [corner, end] = mesh.clip.map_or([[0; 2], plan.size], |corners| corners.map(in_picture));
            commands.set_scissor(corner, [0, 1].map(|axis| end[axis].saturating_sub(corner[axis])));
            commands.bind_sets(layout, 0, &[set], &[]);
            commands.push(layout, &constants);
            commands.draw_unindexed(mesh.indices.len() as u32);
        }
        commands.end_pass();
        Ok(())
    }

    fn set_of(
        &mut self,
        UiTexture(source): &UiTexture,
        context: &Context,
        frame: &mut Frame,
    ) -> Result<vk::DescriptorSet> {
        let (key, gpu, [width, height]) = (Arc::as_ptr(source).addr(), &context.gpu, source.size);
        if let Some(known) = self.known.get(&key) {
            return Ok(known.set);
        }
        let (name, most) = (&gpu.adapter.name, gpu.limits().max_image_dimension2_d);
        if width.max(height) > most {
            return Err(Error::Limit(format!("a UI texture is {width} x {height}, and {name} allows {most} a side")));
        }
        let image =
            Image::new(gpu, ImageSpec::new(source.size, vk::Format::R8G8B8A8_SRGB, Use::SAMPLED | Use::TRANSFER_DST))?;
        let mut sampler = Sampler::default();
        (sampler.magnify, sampler.minify, sampler.mip, sampler.wrap) =
            (source.filter, source.filter, None, [Wrap::Clamp; 2]);
        let (mut pool, sampled) = (DescriptorPool::new(gpu, 1, 1)?, [(image.view(), context.sampler(sampler)?)]);
        let set = pool.make_set(&context.image_layout, &[Descriptor::Sampled(&sampled)])?;

        let (staged, commands) = (frame.staging.push(&source.texels)?, frame.commands());
        commands.transition(&image, Usage::ANY, Usage::COPY_TO);
        commands.copy_to_picture(staged, &image);
        commands.transition(&image, Usage::COPY_TO, Usage::SAMPLED);
        self.known.insert(key, DeviceTexture { source: Arc::downgrade(source), set, _pool: pool, _image: image });
        Ok(set)
    }
}

#[cfg(test)]
crate::render::layout_check::same_layouts! {
    UiConstants = "Push" in "marks/ui.vert" {
        vertices indices pixel_size picture_encodes
    }
}
