//! A real window on a virtual X server, driven with xdotool.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use end_to_end::programs::Workshop;
use image::RgbImage;

/// Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_secs(90);

pub struct Running(pub Child);

impl Drop for Running {
    fn drop(&mut self) {
        self.stop();
    }
}

impl Running {
    pub fn stop(&mut self) {
        // Asked politely, a server removes its socket.
        if matches!(self.0.try_wait(), Ok(None)) {
            Command::new("kill").arg(self.0.id().to_string()).status().unwrap();
            self.0.wait().unwrap();
        }
    }
}

#[track_caller]
pub fn wait_for<T>(mut attempt: impl FnMut() -> Option<T>, explain: impl FnOnce() -> String) -> T {
    let started = Instant::now();
    while started.elapsed() < PATIENCE {
        if let Some(found) = attempt() {
            return found;
        }
        std::thread::sleep(Duration::from_millis(50));
    }
    panic!("gave up waiting: {}", explain());
}

/// An X server whose screen is a file in the workshop, and its `DISPLAY`.
pub fn start_server(shop: &Workshop) -> (Running, String) {
    let mut server = Command::new("Xvfb");
    server
        .args("-displayfd 1 -screen 0 800x900x24 -nocursor -noreset -nolisten tcp -fbdir".split(' '))
        .arg(shop.path(""));
    let mut server =
        Running(server.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().expect("./dev test installs Xvfb"));
    let number = BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    (server, format!(":{number}"))
}

/// A Wayland compositor with no screen, and the environment that leads `player` to it.
pub fn start_compositor(shop: &Workshop, player: &mut Command) -> Running {
    let mut weston = Command::new("weston");
    weston
        .args(["--backend=headless-backend.so", "--socket=compositor", "--idle-time=0", "--no-config"])
        .env("XDG_RUNTIME_DIR", shop.path(""));
    let compositor = Running(weston.stderr(Stdio::null()).spawn().expect("./dev test installs weston"));
    wait_for(|| shop.path("compositor").exists().then_some(()), String::new);
    player.env("XDG_RUNTIME_DIR", shop.path("")).env("WAYLAND_DISPLAY", "compositor");
    compositor
}

/// With no window manager, the window is at the top left of the screen.
pub struct Desktop<'a> {
    player: Running,
    pub server: Running,
    shop: &'a Workshop,
    display: String,
    window: String,
    pub size: [u32; 2],
}

impl<'a> Desktop<'a> {
    /// Returns once the first frame has been drawn.
    pub fn open(shop: &'a Workshop, arguments: &str, size: [u32; 2]) -> Self {
        Self::open_with(shop, shop.command(&format!("fireplay {arguments}")), size)
    }

    pub fn open_with(shop: &'a Workshop, mut player: Command, size: [u32; 2]) -> Self {
        let (server, display) = start_server(shop);
        player.args(["--size", &format!("{}x{}", size[0], size[1]), "--validation", "-v"]);
        player.env("DISPLAY", &display);
        if player.get_envs().all(|(name, _)| name != "WINIT_X11_SCALE_FACTOR") {
            player.env("WINIT_X11_SCALE_FACTOR", "1");
        }
        player.envs(Some(shop.path("shaders")).filter(|own| own.exists()).map(|own| ("FIREPLAY_SHADERS", own)));
        let player = Running(player.stderr(fs::File::create(shop.path("log")).unwrap()).spawn().unwrap());
        let mut desktop = Self { player, server, shop, display, window: String::new(), size };
        desktop.wait_for_log("debug: frame 1\n", 1);
        desktop.window = desktop.xdotool("search --name fireplay").trim().to_owned();
        desktop.xdotool("windowfocus --sync WINDOW");
        desktop
    }

    /// `WINDOW` stands for the player's.
    pub fn xdotool(&self, line: &str) -> String {
        let output = Command::new("xdotool")
            .args(line.replace("WINDOW", &self.window).split(' '))
            .env("DISPLAY", &self.display)
            .output()
            .unwrap();
        assert!(output.status.success(), "xdotool {line}: {}\n{}", String::from_utf8_lossy(&output.stderr), self.log());
        String::from_utf8(output.stdout).unwrap()
    }

    /// Returns once a frame has been laid out after these events, however slow frames are.
    fn send(&self, line: &str) {
        self.xdotool(line);
        let frames = self.frames();
        // A window with nothing left to draw needs a reason to draw again.
        let nudge = || self.xdotool("mousemove_relative 0 1 mousemove_relative -- 0 -1");
        wait_for(|| Some(nudge()).filter(|_| self.frames() >= frames + 3), || self.log());
    }

    pub fn click(&self, x: u32, y: u32) {
        self.send(&format!("mousemove {x} {y}"));
        self.send("click 1");
    }

    pub fn drag(&self, from: [u32; 2], to: [u32; 2]) {
        let [from, to] = [from, to].map(|[x, y]| format!("mousemove {x} {y}"));
        [&from, "mousedown 1", &to, "mouseup 1"].into_iter().for_each(|line| self.send(line));
    }

    pub fn log(&self) -> String {
        fs::read_to_string(self.shop.path("log")).unwrap()
    }

    #[track_caller]
    pub fn wait_for_log(&self, words: &str, times: usize) {
        wait_for(|| (self.log().matches(words).count() >= times).then_some(()), || self.log());
    }

    pub fn frames(&self) -> usize {
        self.log().matches("debug: frame ").count()
    }

    /// What the screen shows of the window, from the server's XWD file.
    pub fn look(&self) -> RgbImage {
        let screen = fs::read(self.shop.path("Xvfb_screen0")).unwrap();
        let field = |index: usize| u32::from_be_bytes(screen[index * 4..][..4].try_into().unwrap());
        let (start, row_bytes) = (field(0) + field(19) * 12, field(12));
        RgbImage::from_fn(self.size[0], self.size[1], |x, y| {
            image::Rgb([2, 1, 0].map(|byte| screen[(start + y * row_bytes + x * 4 + byte) as usize]))
        })
    }

    #[track_caller]
    pub fn wait_to_see(&self, is_wanted: impl Fn(&RgbImage) -> bool) -> RgbImage {
        wait_for(|| Some(self.look()).filter(&is_wanted), || self.log())
    }

    /// The picture once the player has stopped drawing.
    #[track_caller]
    pub fn settled(&self) -> RgbImage {
        let is_quiet = || {
            let before = (self.frames(), self.look());
            // Other tests compile pipelines meanwhile, and can keep the player waiting for a good part of this.
            std::thread::sleep(Duration::from_millis(2000));
            (before == (self.frames(), self.look())).then_some(before.1)
        };
        wait_for(is_quiet, || self.log())
    }

    #[track_caller]
    pub fn wait_for_exit(&mut self) -> ExitStatus {
        wait_for(|| self.player.0.try_wait().unwrap(), || "the player is still running".into())
    }

    /// Also shows that the validation layer had nothing to say.
    #[track_caller]
    pub fn quit(mut self) {
        self.xdotool("key Escape");
        assert!(self.wait_for_exit().success(), "{}", self.log());
    }
}
