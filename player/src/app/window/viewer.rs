//! One open window, and what it does with each event.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use firepack::{Exposure, Look, LookStyle};
use glam::Vec2;
use winit::dpi::{LogicalSize, PhysicalSize, Size};
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoopProxy};
use winit::window::Window;

use super::controls::{self, Action, Controls, Movement};
use super::framer::Framer;
use super::overlay::Overlay;
use super::panel::Panel;
use super::reload::{FileStamps, Loaded, Reloader};
use super::state::ViewState;
use crate::app::args::{Arguments, LookArguments, VIEW_MODES};
use crate::app::stage::{self, Opened};
use crate::app::{exposure, look, overlays};
use crate::{Error, Player, Result};

pub fn no_display(cause: impl std::fmt::Display) -> Error {
    tracing::debug!("{cause}");
    Error::NoDevice(
        "no window could be opened; set DISPLAY or WAYLAND_DISPLAY, or pass --screenshot OUT.png to draw without one"
            .into(),
    )
}

pub struct Viewer {
    overlay: Overlay,
    reloader: Reloader,
    state: ViewState,
    panel: Panel,
    controls: Controls,
    look_flags: LookArguments,
    /// The look that was last put into the view, which the user may have changed since.
    look: Look,
    /// Files dropped together arrive one by one, and are opened together at the next frame.
    dropped: Vec<PathBuf>,
    /// When the last frame started, if things were moving then.
    last_frame: Option<Instant>,
    /// The size is kept from events, since winit panics if it is asked about a window that someone has destroyed.
    pub size: [u32; 2],
    framer: Framer,
    is_covered: bool,
    frame_limit: Option<u64>,
    pub frames: u64,
    /// When a frame is next needed, if no event asks for one.
    pub next_frame: Option<Instant>,
    /// Whether the last frame was not shown. Wayland then sends no redraw, however often it is asked.
    is_stalled: bool,
    pub is_done: bool,
    pub window: Arc<Window>,
}

fn title(paths: &[PathBuf]) -> String {
    let names: Vec<_> = paths.iter().map(|path| path.file_name().unwrap_or_default().to_string_lossy()).collect();
    format!("{} - fireplay", names.join(", "))
}

impl Viewer {
    pub fn open(events: &ActiveEventLoop, arguments: &Arguments, waker: EventLoopProxy<()>) -> Result<Self> {
        let [width, height] = arguments.output.size_or(None);
        if width.max(height) > i16::MAX as u32 {
            return Err(Error::Limit(format!("a window cannot be {width} x {height}")));
        }
        // A size that was asked for is in pixels, and the default one grows with the screen's scale, as the panel does.
        let size: Size = match arguments.output.size {
            Some(_) => PhysicalSize::new(width, height).into(),
            None => LogicalSize::new(width, height).into(),
        };
        let attributes = Window::default_attributes().with_title(title(&arguments.packs)).with_inner_size(size);
        let window = Arc::new(events.create_window(attributes).map_err(no_display)?);
        let stamps = FileStamps::of(&arguments.packs);
        let Opened { player, stage, .. } =
            stage::open(arguments, || Player::for_window(Arc::clone(&window), &arguments.device.options()))?;
        let cameras = stage.cameras(player.world(), arguments, [width, height])?;
        let mut panel = Panel::default();
        panel.is_hidden = arguments.output.no_panel;
        window.request_redraw();
        let mut viewer = Self {
            overlay: Overlay::new(&window, &player)?,
            // The loop is gone only when the window is closing, and then no one needs waking.
            reloader: Reloader::start(
                stage::loader_for(arguments, &player),
                arguments.packs.clone(),
                stamps,
                move || _ = waker.send_event(()),
            ),
            state: ViewState {
                view: arguments.look.view(cameras.orbit.camera()),
                player,
                stage,
                cameras,
                is_paused: false,
                speed: 1.0,
                frame_time: None,
                overlays: arguments.look.overlay.clone(),
                given_ground: arguments.look.ground.flatten(),
                has_auto_exposure: false,
                selection: None,
                viewed_image: None,
            },
            panel,
            controls: Controls::default(),
            look_flags: arguments.look.clone(),
            look: Look::default(),
            dropped: Vec::new(),
            last_frame: None,
            size: window.inner_size().into(),
            framer: Framer::new(arguments.camera.framing),
            is_stalled: false,
            is_covered: false,
            frame_limit: arguments.output.frames,
            frames: 0,
            next_frame: None,
            is_done: false,
            window,
        };
        if arguments.camera.eye.is_none() && arguments.camera.target.is_none() {
            let chosen_camera = viewer.state.cameras.scene_camera;
            viewer.frame_scene()?;
            viewer.state.cameras.scene_camera = chosen_camera;
        }
        viewer.place_ground(arguments.look.ground.is_some());
        viewer.follow_look()?;
        viewer.check_exposure()?;
        Ok(viewer)
    }

    pub fn close(self) -> Result<()> {
        self.reloader.stop();
        drop(self.overlay);
        self.state.player.close()
    }

    pub fn handle(&mut self, event: &WindowEvent) -> Result<()> {
        match event {
            WindowEvent::RedrawRequested => return self.draw(),
            WindowEvent::CloseRequested | WindowEvent::Destroyed => self.is_done = true,
            WindowEvent::Resized(size) => self.size = (*size).into(),
            WindowEvent::Occluded(is_covered) => self.is_covered = *is_covered,
            WindowEvent::DroppedFile(path) => self.dropped.push(path.clone()),
            _ => {}
        }
        // What is typed after this key belongs to the search, however late the frame comes that gives it the keyboard.
        if controls::is_search_key(event) && !self.panel.starts_search && !self.overlay.has_keyboard() {
            (self.panel.starts_search, self.panel.is_hidden) = (true, false);
            self.window.request_redraw();
            return Ok(());
        }
        let response = self.overlay.handle(&self.window, event);
        let action = self.controls.interpret(event, response.consumed || self.panel.starts_search, self.size[1]);
        if response.repaint || action.is_some() {
            self.window.request_redraw();
        }
        action.map_or(Ok(()), |action| self.act(action))
    }

    /// Call it once [`Self::next_frame`] has come.
    pub fn wake(&mut self) -> Result<()> {
        self.window.request_redraw();
        if self.is_stalled { self.draw() } else { Ok(()) }
    }

    fn paths(&self) -> Vec<PathBuf> {
        self.state.stage.shown.iter().map(|shown| shown.path.clone()).collect()
    }

    fn act(&mut self, action: Action) -> Result<()> {
        let ViewState { stage, cameras, view, is_paused, .. } = &mut self.state;
        match action {
            Action::Move(movement) => {
                if cameras.scene_camera.take().is_some() {
                    cameras.orbit.continue_from(&view.camera);
                }
                self.framer.let_go();
                movement.apply(&mut cameras.orbit);
            }
            Action::Click(pixel) => self.select_at(pixel)?,
            Action::FrameSelection => self.framer.choose_selection(&mut self.state)?,
            Action::FrameScene => self.frame_scene()?,
            Action::NextCamera => {
                cameras.scene_camera = Some(cameras.scene_camera.map_or(0, |index| index + 1))
                    .filter(|&next| next < stage.scene_cameras.len())
            }
            Action::NextView => {
                let next = VIEW_MODES.iter().position(|(_, mode)| *mode == view.mode).map_or(0, |index| index + 1);
                view.mode = VIEW_MODES[next % VIEW_MODES.len()].1;
            }
            Action::TogglePause => *is_paused ^= true,
            Action::TogglePanel => self.panel.is_hidden ^= true,
            Action::Reload => {
                self.reloader.request(self.paths());
                #[cfg(feature = "shader-reload")]
                self.reload_shaders();
            }
            Action::Screenshot => match self.save_screenshot() {
                Ok(path) => self.panel.notify(format!("saved {}", path.display())),
                Err(error) => self.panel.complain(error.to_string()),
            },
            Action::Quit => self.is_done = true,
        }
        Ok(())
    }

    fn select_at(&mut self, pixel: Vec2) -> Result<()> {
        let is_inside = pixel.cmpge(Vec2::ZERO).all() && pixel.as_uvec2().cmplt(self.size.into()).all();
        if !is_inside || !self.panel.free.is_some_and(|free| self.overlay.leaves_free(pixel, free)) {
            return Ok(());
        }
        let state = &mut self.state;
        match state.player.pick(&state.view, self.size, pixel.as_uvec2().into())? {
            Some(hit) => state.select(hit.instance, hit.node, Some(hit.object)),
            None => state.deselect(),
        }
    }

    fn frame_scene(&mut self) -> Result<()> {
        self.framer.choose_scene(&mut self.state)?;
        self.keep_framed();
        Ok(())
    }

    fn keep_framed(&mut self) {
        let panel_scale = if self.panel.is_hidden { 0.0 } else { self.overlay.pixels_per_point };
        self.framer.keep_in_view(&mut self.state, self.size, panel_scale);
    }

    fn place_ground(&mut self, is_wanted: bool) {
        let ViewState { player, stage, view, given_ground, .. } = &mut self.state;
        view.ground = is_wanted.then(|| look::ground_height(*given_ground, stage, player.world()));
    }

    /// What the user has set in the panel stays, until a pack brings another look.
    fn follow_look(&mut self) -> Result<()> {
        let ViewState { player, stage, cameras, view, .. } = &mut self.state;
        let chosen = look::chosen(&self.look_flags, stage, player.world());
        if std::mem::replace(&mut self.look, chosen) != chosen {
            view.camera = cameras.camera(stage, player.world())?;
            look::apply(chosen, view, player, self.size)?;
            self.state.has_auto_exposure = chosen.exposure == Some(Exposure::Auto);
        }
        Ok(())
    }

    /// It costs a small frame, which only a scene with lights of its own has to pay for.
    fn check_exposure(&mut self) -> Result<()> {
        let ViewState { player, stage, cameras, view, .. } = &mut self.state;
        if stage.models(player.world()).any(|model| !model.lights.is_empty()) {
            view.camera = cameras.camera(stage, player.world())?;
            let picture = exposure::probe(player, view, self.size)?;
            exposure::check(player, view, &picture)?.into_iter().for_each(|warning| self.panel.notify(warning));
        }
        Ok(())
    }

    fn save_screenshot(&mut self) -> Result<PathBuf> {
        let first = self.paths().into_iter().next().unwrap_or_default();
        let names = (1..).map(|number: u32| {
            PathBuf::from(format!("{}-{number}.png", first.file_stem().unwrap_or_default().display()))
        });
        let path = { names }.find(|path| !path.exists()).unwrap_or_default();
        self.state.player.picture(&self.state.view, self.size)?.save_png(&path)?;
        Ok(path)
    }

    #[cfg(feature = "shader-reload")]
    fn reload_shaders(&mut self) {
        let folder = std::env::var_os("FIREPLAY_SHADERS")
            .map_or(concat!(env!("CARGO_MANIFEST_DIR"), "/shaders").into(), PathBuf::from);
        self.panel.shader_error =
            self.state.player.renderer.reload_shaders(&folder).err().map(|error| error.to_string());
        match &self.panel.shader_error {
            Some(error) => tracing::error!("{error}"),
            None => tracing::info!("recompiled the shaders"),
        }
    }

    /// Shows what the reloader has brought, or why it could not.
    pub fn take_loaded(&mut self) -> Result<()> {
        while let Some(Loaded { paths, packs }) = self.reloader.take() {
            let (is_other_scene, viewed_name) = (paths != self.paths(), self.state.viewed_name());
            match packs.and_then(|packs| self.state.stage.replace(&mut self.state.player, &paths, packs)) {
                Err(error @ Error::DeviceLost) => return Err(error),
                Err(error) => self.panel.complain(format!("{error}. The last good scene stays.")),
                Ok(()) => {
                    self.panel.error = None;
                    tracing::info!(
                        "loaded {}",
                        paths.iter().map(|path| path.display().to_string()).collect::<Vec<_>>().join(", ")
                    );
                    if is_other_scene {
                        self.window.set_title(&title(&paths));
                        self.state.deselect()?;
                        self.frame_scene()?;
                    }
                    self.state.find_again(viewed_name)?;
                    self.place_ground(self.state.view.ground.is_some());
                    self.follow_look()?;
                    if is_other_scene {
                        self.check_exposure()?;
                    }
                }
            }
            self.window.request_redraw();
        }
        Ok(())
    }

    /// A dropped sky replaces the sky and keeps the models; dropped models replace the models and keep the sky.
    fn open_dropped(&mut self) {
        let dropped = std::mem::take(&mut self.dropped);
        let is_sky = |path: &PathBuf| {
            let Ok(file) = crate::loader::map(path) else { return false };
            crate::loader::open(path, &file).is_ok_and(|pack| pack.unverified().scene.node_count() == 0)
        };
        let kinds: Vec<bool> = dropped.iter().map(is_sky).collect();
        let kept = self.state.stage.shown.iter().filter(|shown| !kinds.contains(&shown.instances.is_empty()));
        let (skies, models): (Vec<_>, Vec<_>) = kept.partition(|shown| shown.instances.is_empty());
        let [skies, models] = [skies, models].map(|all| all.into_iter().map(|shown| shown.path.clone()));
        self.reloader.request(models.chain(dropped).chain(skies).collect());
    }

    fn draw(&mut self) -> Result<()> {
        if !self.dropped.is_empty() {
            self.open_dropped();
        }
        let (now, size) = (Instant::now(), self.size);
        let elapsed = self.last_frame.take().map(|last| now - last);
        if size.contains(&0) || (self.is_covered && self.frame_limit.is_none()) {
            return Ok(());
        }
        let seconds = elapsed.unwrap_or_default().as_secs_f64();
        if let Some(velocity) = self.controls.flight() {
            self.act(Action::Move(Movement::Fly(velocity * seconds as f32)))?;
        }
        let state = &mut self.state;
        state.frame_time = elapsed;
        if !state.is_paused {
            state.stage.advance(state.player.world_mut(), seconds * f64::from(state.speed));
        }

        let mut shown = Vec::new();
        let panel_delay = self.overlay.lay_out(&self.window, |ui| shown.push(self.panel.show(ui, state)))?;
        shown.into_iter().collect::<Result<()>>()?;
        self.keep_framed();
        let state = &mut self.state;
        state.view.camera = state.cameras.camera(&state.stage, state.player.world())?;
        overlays::show(&state.overlays, &state.view.camera, &mut state.player);
        let adapts = state.has_auto_exposure && state.view.look == LookStyle::Studio;
        let is_adapting = adapts && exposure::adapt(&state.player, &mut state.view, seconds);
        let was_shown = state.player.draw_with_overlay(&state.view, size, &mut |commands, size| {
            // On Wayland no redraw comes after this until a frame is presented, so it waits for an image to be acquired.
            self.window.pre_present_notify();
            self.overlay.record(commands, size)
        })?;
        self.frames += u64::from(was_shown);
        tracing::debug!("frame {}", self.frames);
        self.is_done |= self.frame_limit.is_some_and(|limit| self.frames >= limit);

        let is_playing = !state.is_paused && state.speed != 0.0 && state.player.world().is_moving();
        self.next_frame = panel_delay.map(|delay| now + delay);
        self.is_stalled = !was_shown;
        if self.is_stalled {
            (self.last_frame, self.next_frame) = (Some(now), Some(now + Duration::from_millis(10)));
        } else if is_playing || is_adapting || self.controls.flight().is_some() || self.frame_limit.is_some() {
            self.last_frame = Some(now);
            self.window.request_redraw();
        } else {
            // No later frame will come to free what was unloaded, or to bring the panel's figures up to date.
            let counts =
                |player: &Player| (player.stats().parts, player.stats().parts_drawn, player.stats().triangles_drawn);
            let stale = counts(&state.player);
            state.player.finish()?;
            let is_panel_stale = !self.panel.is_hidden && (counts(&state.player) != stale || elapsed.is_some());
            let is_badly_exposed = adapts && exposure::adapt(&state.player, &mut state.view, 0.0);
            if is_panel_stale || is_badly_exposed || state.player.renderer.was_short {
                self.window.request_redraw();
            }
        }
        Ok(())
    }
}
