//! Questions that the device answers between frames: what is at a pixel, and what a texture holds.

use ash::vk::{self, ImageUsageFlags as Use};
use firepack::{MaterialId, MeshId, NodeId, RenderObjectId};
use glam::{Mat4, Vec2, Vec3};

use super::Renderer;
use super::forward::passes::ForwardPasses;
use super::forward::sorted::{SortedList, Source};
use super::frame::Frame;
use super::frame_sets::FrameSets;
use super::pipelines::{PICK_FORMAT, Pass};
use crate::gpu::{Attachments, Image, ImageSpec, Usage};
use crate::{Error, InstanceId, Result, View, ViewMode, World};

/// What [`Player::pick`](crate::Player::pick) found.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// The copy that it belongs to.
    pub instance: InstanceId,
    /// The node that shows it.
    pub node: NodeId,
    /// Which of that node's render objects it is.
    pub object: RenderObjectId,
    /// That object's mesh.
    pub mesh: MeshId,
    /// The material that it is drawn in, which a variant may have chosen.
    pub material: MaterialId,
    /// The point in the world, at the pixel's centre.
    pub position: [f32; 3],
}

/// Submits what has been recorded outside a frame, and waits for it.
fn run(frame: &mut Frame) -> Result<()> {
    frame.commands().barrier(Usage::ALL, Usage::HOST_READ);
    frame.recorder.submit(None)?;
    frame.recorder.wait()
}

impl Renderer {
    pub fn pick(&mut self, world: &mut World, view: &View, size: [u32; 2], pixel: [u32; 2]) -> Result<Option<Hit>> {
        self.check(view, size)?;
        if pixel[0] >= size[0] || pixel[1] >= size[1] {
            let ([x, y], [width, height]) = (pixel, size);
            return Err(Error::Argument(format!(
                "the pixel {x},{y} is outside the picture, which is {width} x {height}"
            )));
        }
        self.finish()?;
        // The uploads that were never submitted are lost, so everything has to be sent again.
        self.draw_pixel(world, view, size, pixel).inspect_err(|_| self.scene.retire_groups(|_| true, &mut self.retired))
    }

    /// Draws the few parts whose boxes lie on the pixel's ray, each with a number of its own, to a picture of one pixel.
    fn draw_pixel(&mut self, world: &mut World, view: &View, size: [u32; 2], pixel: [u32; 2]) -> Result<Option<Hit>> {
        let slot = self.slot(0);
        let (frame, context) = (&mut self.frames[slot], &self.context);
        frame.begin()?;
        self.scene.update(world, frame, &mut self.retired)?;
        let plan = self.scene.plan(world, &View { mode: ViewMode::BaseColor, ..*view }, size)?;
        let [size, pixel] = [size, pixel].map(|pair| Vec2::from(pair.map(|count| count as f32)));
        let zoom = Mat4::from_translation((size - 1.0 - pixel * 2.0).extend(0.0)) * Mat4::from_scale(size.extend(1.0));
        let mut record = plan.record;
        record.clip_from_eye = zoom * record.clip_from_eye;

        // The position is to be that of the mesh, more than that of the level that happens to be drawn.
        let (groups, cull_view) =
            (self.scene.drawn(world), plan.cull_view.narrowed(&record.clip_from_eye).coarsened(0.1));
        let (list, sources) = SortedList::numbered(&groups, &cull_view);
        self.pipelines.prepare(list.keys(&groups, Pass::Pick))?;
        let set = FrameSets::new(context, &plan, None, frame)?.make(record, None, frame)?;
        let (list, answer) = (list.upload(context, frame)?, frame.staging.reserve(16)?.0);
        let image = |format, usage| Image::new(&context.gpu, ImageSpec::new([1; 2], format, usage));
        let hits = image(PICK_FORMAT, Use::COLOR_ATTACHMENT | Use::TRANSFER_SRC)?;
        let depths = image(vk::Format::D32_SFLOAT, Use::DEPTH_STENCIL_ATTACHMENT)?;

        let commands = frame.commands();
        commands.barrier(Usage::COPY_TO, Usage::ALL);
        commands.transition(&hits, Usage::ANY, Usage::COLOR_TARGET);
        commands.transition(&depths, Usage::ANY, Usage::DEPTH_TARGET);
        let (color, depth) = (Some(hits.view()), Some(depths.view()));
        commands.begin_pass(&Attachments { size: [1; 2], color, depth, ..Attachments::default() });
        let mut passes = ForwardPasses::new(commands, &self.pipelines, &groups, &[], true);
        passes.use_frame_set(set);
        passes.listed(Pass::Pick, &list);
        commands.end_pass();
        commands.transition(&hits, Usage::COLOR_TARGET, Usage::COPY_FROM);
        commands.copy_from_image(&hits, answer);
        run(frame)?;

        let [position @ .., number]: [u32; 4] = bytemuck::pod_read_unaligned(frame.staging.read(answer));
        Ok(number.checked_sub(1).and_then(|number| sources.get(number as usize)).map(
            |&Source { group, copy, part }| {
                let (drawn, batches) = (&groups[group], &groups[group].device.batches);
                let (material, part) =
                    (batches.batches[batches.of_part[part] as usize].material, &drawn.group.rig.parts[part]);
                let position = (Vec3::from(position.map(f32::from_bits)) + view.camera.eye()).into();
                let instance = world.instance_id(drawn.group, copy);
                Hit { instance, node: part.node, object: part.object, mesh: part.mesh, material, position }
            },
        ))
    }

    /// One level of a pack's flat image as materials read it, and its size. Texels are skipped until no side is over `max_side`.
    #[cfg(feature = "viewer")]
    pub fn read_level(
        &mut self,
        (pack, image): (crate::PackId, firepack::ImageId),
        (level, is_srgb): (u32, bool),
        max_side: u32,
    ) -> Result<([u32; 2], Vec<[u8; 4]>)> {
        use super::pipelines::Key;
        use crate::gpu::{Buffer, Memory};

        self.finish()?;
        self.pipelines.prepare(vec![Key::Texels])?;
        let (slot, context) = (self.slot(0), &self.context);
        let (frame, image) = (&mut self.frames[slot], self.scene.assets(pack).ok_or(Error::StaleHandle)?.image(image));
        let level = level.min(image.spec.mip_count - 1);
        let size = image.spec.size.map(|side| (side >> level).max(1));
        let stride = size[0].max(size[1]).div_ceil(max_side);
        let size @ [width, height] = size.map(|side| side.div_ceil(stride));
        let texels = Buffer::new(&context.gpu, u64::from(width * height) * 4, Memory::Host)?;
        let [low, high]: [u32; 2] = bytemuck::cast(texels.address);

        frame.begin()?;
        let set = frame.image_set(context, image, &context.nearest_sampler)?;
        let (commands, layout) = (frame.commands(), self.pipelines.layouts.screen);
        commands.bind_compute(self.pipelines.get(Key::Texels));
        commands.bind_compute_sets(layout, 1, &[set]);
        commands.push(layout, &[low, high, width, height, level, stride, is_srgb.into()]);
        commands.dispatch((width * height).div_ceil(crate::constants::WORK_GROUP_SIZE));
        run(frame)?;
        Ok((size, texels.bytes().as_chunks().0[..(width * height) as usize].to_vec()))
    }
}
