//! The window: its event loop, and when it draws.

mod controls;
mod framer;
mod guard;
mod inspector;
mod look_section;
mod overlay;
mod panel;
mod reload;
mod search;
mod selection;
mod state;
mod texture_viewer;
mod tree;
mod viewer;
mod widgets;

use std::time::Instant;

use serde_json::json;
use winit::application::ApplicationHandler;
use winit::event::{StartCause, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop, EventLoopProxy};
use winit::window::WindowId;

use super::Outcome;
use super::args::Arguments;
use crate::{Error, Result, loader};
use viewer::{Viewer, no_display};

struct App<'a> {
    arguments: &'a Arguments,
    waker: EventLoopProxy<()>,
    viewer: Option<Viewer>,
    frames: u64,
    size: [u32; 2],
    result: Result<()>,
}

pub fn run(arguments: &Arguments) -> Result<Outcome> {
    // What is plainly not a pack is refused before any window flashes up.
    for path in &arguments.packs {
        loader::open(path, &loader::map(path)?)?;
    }
    check_keyboard_library()?;
    let events = EventLoop::new().map_err(no_display)?;
    let mut app =
        App { arguments, waker: events.create_proxy(), viewer: None, frames: 0, size: [0; 2], result: Ok(()) };
    let ran = guard::unless_window_is_lost(|| events.run_app(&mut app));
    app.result?;
    ran?.map_err(|_| Error::SurfaceLost)?;
    let fields = json!({"frames": app.frames, "width": app.size[0], "height": app.size[1]});
    Ok(Outcome { fields, ..Outcome::default() })
}

/// On X11 winit panics if this library is missing.
fn check_keyboard_library() -> Result<()> {
    #[cfg(all(unix, not(target_vendor = "apple"), not(target_os = "android")))]
    {
        let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
        let uses_x11 = is_set("DISPLAY") && !is_set("WAYLAND_DISPLAY") && !is_set("WAYLAND_SOCKET");
        if uses_x11 && xkbcommon_dl::x11::xkbcommon_x11_option().is_none() {
            return Err(Error::NoDevice(
                "a window needs libxkbcommon-x11; install it, or pass --screenshot OUT.png".into(),
            ));
        }
    }
    Ok(())
}

impl App<'_> {
    fn with_viewer(&mut self, events: &ActiveEventLoop, act: impl FnOnce(&mut Viewer) -> Result<()>) {
        let Some(viewer) = self.viewer.as_mut().filter(|_| !events.exiting()) else { return };
        self.result = act(viewer);
        (self.frames, self.size) = (viewer.frames, viewer.size);
        if self.result.is_err() || viewer.is_done {
            events.exit();
        }
    }
}

impl ApplicationHandler for App<'_> {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        if self.viewer.is_none() {
            match Viewer::open(events, self.arguments, self.waker.clone()) {
                Ok(viewer) => self.viewer = Some(viewer),
                Err(error) => {
                    self.result = Err(error);
                    events.exit();
                }
            }
        }
    }

    fn new_events(&mut self, events: &ActiveEventLoop, _: StartCause) {
        if let Some(viewer) = &mut self.viewer
            && viewer.next_frame.take_if(|due| *due <= Instant::now()).is_some()
        {
            self.with_viewer(events, Viewer::wake);
        }
    }

    fn user_event(&mut self, events: &ActiveEventLoop, (): ()) {
        self.with_viewer(events, Viewer::take_loaded);
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        self.with_viewer(events, |viewer| viewer.handle(&event));
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        let due = self.viewer.as_ref().and_then(|viewer| viewer.next_frame);
        events.set_control_flow(due.map_or(ControlFlow::Wait, ControlFlow::WaitUntil));
    }

    /// The surface must go while the display connection is still there.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        let closed = self.viewer.take().map_or(Ok(()), Viewer::close);
        self.result = std::mem::replace(&mut self.result, Ok(())).and(closed);
    }
}
