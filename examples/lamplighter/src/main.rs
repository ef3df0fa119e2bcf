//! The game in a window.

use std::collections::HashSet;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::Instant;

use firecook::Progress;
use fireplay::{Camera, DeviceOptions, PackId, Player, View};
use lamplighter::hud::Hud;
use lamplighter::{Game, Input, Result, art};
use winit::application::ApplicationHandler;
use winit::dpi::LogicalSize;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::keyboard::{KeyCode, PhysicalKey};
use winit::window::{Window, WindowId};

/// A longer frame slows the game down, so that no step carries the warden through a post.
const LONGEST_STEP: f32 = 0.1;

struct Screen {
    player: Player,
    window: Arc<Window>,
    hud: Hud,
    round: Option<(Game, [PackId; 2])>,
    keys: HashSet<KeyCode>,
    pointer: [f32; 2],
    /// What was pressed since the last frame.
    input: Input,
    last_frame: Instant,
}

struct App {
    cook: Option<JoinHandle<Result<[PathBuf; 2]>>>,
    progress: Progress,
    screen: Option<Screen>,
    result: Result,
}

fn main() -> ExitCode {
    run().map_or_else(
        |error| {
            eprintln!("lamplighter: {error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

fn run() -> Result {
    let (events, progress) = (EventLoop::new()?, Progress::default());
    let (folder, watched) = (std::env::current_exe()?.with_file_name("lamplighter-packs"), progress.clone());
    let cook = Some(std::thread::spawn(move || art::cook(&folder, &watched)));
    let mut app = App { cook, progress, screen: None, result: Ok(()) };
    events.run_app(&mut app)?;
    app.result
}

impl Screen {
    fn open(events: &ActiveEventLoop) -> Result<Self> {
        let attributes =
            Window::default_attributes().with_title("Lamplighter").with_inner_size(LogicalSize::new(960, 540));
        let window = Arc::new(events.create_window(attributes)?);
        Ok(Self {
            player: Player::for_window(Arc::clone(&window), &DeviceOptions::default())?,
            window,
            hud: Hud::new()?,
            round: None,
            keys: HashSet::new(),
            pointer: [0.0; 2],
            input: Input::default(),
            last_frame: Instant::now(),
        })
    }

    fn start(&mut self, packs: [PackId; 2]) -> Result {
        self.round = Some((Game::start(self.player.world_mut(), packs)?, packs));
        Ok(())
    }

    fn press(&mut self, key: KeyCode) -> Result {
        self.keys.insert(key);
        self.input.waves |= key == KeyCode::Space;
        match self.round.take_if(|_| key == KeyCode::KeyR) {
            Some((game, packs)) => game.end(self.player.world_mut()).and_then(|()| self.start(packs)),
            None => Ok(()),
        }
    }

    fn draw(&mut self, progress: &Progress) -> Result {
        let size = self.window.inner_size().into();
        let seconds = std::mem::replace(&mut self.last_frame, Instant::now()).elapsed().as_secs_f32().min(LONGEST_STEP);
        let is_held = |keys: [KeyCode; 2]| f32::from(keys.iter().any(|key| self.keys.contains(key)));
        let way = [
            is_held([KeyCode::KeyD, KeyCode::ArrowRight]) - is_held([KeyCode::KeyA, KeyCode::ArrowLeft]),
            is_held([KeyCode::KeyS, KeyCode::ArrowDown]) - is_held([KeyCode::KeyW, KeyCode::ArrowUp]),
        ];
        let (view, ui) = match &mut self.round {
            Some((game, _)) => {
                game.step(self.player.world_mut(), Input { way, ..std::mem::take(&mut self.input) }, seconds)?;
                *self.player.lines_mut() = game.lines();
                (game.view(self.player.world())?, self.hud.playing(game, size))
            }
            None => (View::new(Camera::framing(&self.player.world().bounds(), 1.0)), self.hud.loading(progress, size)),
        };
        *self.player.ui_mut() = ui;
        self.player.draw(&view, size)?;
        self.window.request_redraw();
        Ok(())
    }
}

impl App {
    fn handle(&mut self, events: &ActiveEventLoop, event: WindowEvent) -> Result {
        let Some(screen) = self.screen.as_mut().filter(|_| !events.exiting()) else { return Ok(()) };
        match event {
            WindowEvent::CloseRequested => events.exit(),
            WindowEvent::Focused(false) => screen.keys.clear(),
            WindowEvent::CursorMoved { position, .. } => screen.pointer = position.into(),
            WindowEvent::MouseInput { state, .. } if state.is_pressed() => {
                screen.input.click = Some((screen.window.inner_size().into(), screen.pointer));
            }
            WindowEvent::KeyboardInput { event, .. } => match event.physical_key {
                PhysicalKey::Code(KeyCode::Escape) => events.exit(),
                PhysicalKey::Code(key) if event.state.is_pressed() => screen.press(key)?,
                PhysicalKey::Code(key) => _ = screen.keys.remove(&key),
                PhysicalKey::Unidentified(_) => {}
            },
            WindowEvent::RedrawRequested => {
                if let Some(cook) = self.cook.take_if(|cook| cook.is_finished()) {
                    let [yard, cast] = cook.join().map_err(|_| "the cook panicked")??;
                    let packs = [screen.player.load(yard)?, screen.player.load(cast)?];
                    screen.start(packs)?;
                }
                screen.draw(&self.progress)?;
            }
            _ => {}
        }
        Ok(())
    }

    fn stop_on_error(&mut self, events: &ActiveEventLoop, result: Result) {
        if result.is_err() {
            self.result = result;
            events.exit();
        }
    }
}

impl ApplicationHandler for App {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        if self.screen.is_none() {
            let opened = Screen::open(events).map(|screen| self.screen = Some(screen));
            self.stop_on_error(events, opened);
        }
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let handled = self.handle(events, event);
        self.stop_on_error(events, handled);
    }

    /// The surface must go while the display connection is still there, and a cook that is stopped leaves no file half written.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.screen = None;
        self.progress.cancel();
        drop(self.cook.take().map(JoinHandle::join));
    }
}
