//! A device, a world and the means to draw one with the other.

use std::fmt;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use firepack::{NodeId, Validated};
use raw_window_handle::{HasDisplayHandle, HasWindowHandle};

use crate::gpu::{Gpu, Swapchain};
use crate::render::{Context, Overlay, Renderer};
use crate::{
    DeviceOptions, Error, FrameStats, Hit, InstanceId, Line, Loader, PackId, PassTime, Picture, Prepared, Result,
    UiMesh, View, World,
};

/// Loads packs and draws their instances, to a window or to pictures.
pub struct Player {
    pub(crate) renderer: Renderer,
    pub(crate) swapchain: Option<Swapchain>,
    world: World,
    /// The id of the world whose data the renderer holds.
    world_id: u32,
}

impl Player {
    /// A player that needs no display.
    pub fn new(options: &DeviceOptions) -> Result<Self> {
        Self::with_gpu(Gpu::new(options, None)?)
    }

    /// A player that can also [draw](Self::draw) to `window`, which it keeps alive. The traits are those of
    /// [`raw_window_handle`] 0.6, which winit's and other toolkits' windows have.
    pub fn for_window<W>(window: Arc<W>, options: &DeviceOptions) -> Result<Self>
    where
        W: HasWindowHandle + HasDisplayHandle + Send + Sync + 'static,
    {
        Self::with_gpu(Gpu::new(options, Some(window))?)
    }

    pub(crate) fn with_gpu(gpu: Arc<Gpu>) -> Result<Self> {
        let (swapchain, mut world) = (Swapchain::new(&gpu)?, World::new());
        world.is_drawn = true;
        Ok(Self { swapchain, renderer: Renderer::new(Context::new(gpu)?)?, world_id: world.id, world })
    }

    /// [`Self::world_mut`] lets two players swap worlds, and shaders would then read one's buffers by the other's counts.
    fn check_world(&self) -> Result<()> {
        if self.world.id != self.world_id {
            return Err(Error::Argument(
                "this player has been given another player's world, or a new one; put its own back".into(),
            ));
        }
        Ok(())
    }

    /// What the driver calls the device.
    pub fn device_name(&self) -> &str {
        &self.renderer.context.gpu.adapter.name
    }

    /// The instances.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// The instances, for spawning, moving and animating them.
    ///
    /// A player draws only the world that it was made with. To start afresh, [unload](Self::unload) its packs.
    pub fn world_mut(&mut self) -> &mut World {
        &mut self.world
    }

    /// [Loads](Loader::load) a pack and [inserts](Self::insert) it.
    ///
    /// The file is mapped until this returns, and changing it in place meanwhile can end the process. Where someone
    /// might, use [`Loader::read`].
    pub fn load(&mut self, path: impl AsRef<Path>) -> Result<PackId> {
        self.insert(self.loader().load(path)?)
    }

    /// [Prepares](Loader::prepare) content and [inserts](Self::insert) it.
    pub fn prepare(&mut self, content: &Validated<'_>) -> Result<PackId> {
        self.insert(self.loader().prepare(content)?)
    }

    /// A handle that loads packs on another thread.
    pub fn loader(&self) -> Loader {
        Loader {
            context: Arc::clone(&self.renderer.context),
            pipelines: self.renderer.pipeline_store(),
            #[cfg(feature = "viewer")]
            keeps_details: false,
        }
    }

    /// Takes a pack from this player's [`Loader`]. Nothing of it shows until it is [spawned](World::spawn), but if it has
    /// an environment, that now lights every view that has not [chosen one](View::environment).
    pub fn insert(&mut self, prepared: Prepared) -> Result<PackId> {
        self.check_world()?;
        if !Arc::ptr_eq(&prepared.assets.context, &self.renderer.context) {
            return Err(Error::StaleHandle);
        }
        let pack = self.world.add(prepared.model);
        self.renderer.add(pack, prepared.assets);
        Ok(pack)
    }

    /// Despawns a pack's instances, and frees all that it has on the device once no frame in flight needs it.
    pub fn unload(&mut self, pack: PackId) -> Result<()> {
        self.check_world()?;
        self.world.remove(pack)?;
        self.renderer.remove(pack);
        Ok(())
    }

    /// Draws a frame of `size` and waits for it.
    pub fn picture(&mut self, view: &View, size: [u32; 2]) -> Result<Picture> {
        self.check_world()?;
        self.renderer.picture(&mut self.world, view, size)
    }

    /// Finds what a picture of `size` would show at `pixel`, which is counted from its top left, and waits for the answer.
    ///
    /// It sees things as they are posed, and through the holes of alpha tests. Glass is hit, as is a blended surface that is
    /// not all but clear. It suits a click; [`World::cast_ray`] is less exact and does not wait.
    pub fn pick(&mut self, view: &View, size: [u32; 2], pixel: [u32; 2]) -> Result<Option<Hit>> {
        self.check_world()?;
        self.renderer.pick(&mut self.world, view, size, pixel)
    }

    /// The lines that every frame draws over its picture. They stay until they are taken out.
    pub fn lines_mut(&mut self) -> &mut Vec<Line> {
        &mut self.renderer.marks.lines
    }

    /// The UI that every frame draws over its picture and its lines, in this order. It stays until it is taken out.
    pub fn ui_mut(&mut self) -> &mut Vec<UiMesh> {
        &mut self.renderer.marks.ui
    }

    /// Has every frame outline what a node and its descendants show, also where other things hide it.
    pub fn set_outlined(&mut self, node: Option<(InstanceId, NodeId)>) -> Result<()> {
        self.renderer.marks.outline(&self.world, node)
    }

    /// Starts a frame for the window, whose size in pixels is now `size`. It waits only while two are in flight, and does
    /// nothing for a window with no area.
    ///
    /// Returns false if the window changed meanwhile, so that the frame was not shown and should be drawn again.
    pub fn draw(&mut self, view: &View, size: [u32; 2]) -> Result<bool> {
        self.draw_with_overlay(view, size, &mut |_, _| Ok(()))
    }

    pub(crate) fn draw_with_overlay(&mut self, view: &View, size: [u32; 2], overlay: Overlay<'_>) -> Result<bool> {
        self.check_world()?;
        let swapchain = self.swapchain.as_mut().ok_or_else(|| Error::Argument("this player has no window".into()))?;
        self.renderer.present(&mut self.world, view, swapchain, size, overlay)
    }

    #[cfg(feature = "viewer")]
    pub(crate) fn draw_unseen(&mut self, view: &View, size: [u32; 2]) -> Result<()> {
        self.renderer.draw_unseen(&mut self.world, view, size)
    }

    /// Waits for the frames in flight.
    pub fn finish(&mut self) -> Result<()> {
        self.renderer.finish()
    }

    /// The figures of the last frame that is known to have finished.
    pub fn stats(&self) -> FrameStats {
        self.renderer.stats
    }

    /// The passes of that frame, in the order in which they began. There are none on a device without timestamps.
    pub fn pass_times(&self) -> &[PassTime] {
        &self.renderer.passes
    }

    /// The exposure that would have suited that frame, if it had the studio look and showed something lit. It brings the
    /// median of what is shown to a middle grey, unless that would burn a tenth of it.
    pub fn metered_exposure(&self) -> Option<f32> {
        self.renderer.metered_exposure
    }

    /// The bytes of all its buffers and images, on the device and in staging memory.
    pub fn gpu_bytes(&self) -> u64 {
        self.renderer.context.gpu.allocated_bytes()
    }

    /// Drops the player, and then fails if the validation layer reported any error in its lifetime.
    pub fn close(mut self) -> Result<()> {
        let errors = Arc::clone(&self.renderer.context.gpu.instance.validation_errors);
        let finished = self.finish();
        drop(self);
        finished.and(match errors.load(Ordering::Relaxed) {
            0 => Ok(()),
            count => Err(Error::Validation(count)),
        })
    }
}

impl fmt::Debug for Player {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Player").field("device", &self.device_name()).finish_non_exhaustive()
    }
}
