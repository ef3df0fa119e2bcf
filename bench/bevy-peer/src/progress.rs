//! How far the run has come, and how it ends if it gets stuck.
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{LazyLock, Mutex, OnceLock};
use std::time::{Duration, Instant};

pub static DONE: AtomicBool = AtomicBool::new(false);
pub static COMPILING: AtomicBool = AtomicBool::new(true);
pub static VISIBLE: AtomicUsize = AtomicUsize::new(0);
/// How many frames warm up. Set once the whole scene has been drawn, which starts the clock.
pub static WARM_UP: OnceLock<usize> = OnceLock::new();
pub static PHASE: Mutex<&str> = Mutex::new("starting");
pub static LAUNCH: LazyLock<Instant> = LazyLock::new(Instant::now);

pub fn enter(phase: &'static str) {
    *PHASE.lock().unwrap() = phase;
    eprintln!("{:.1} s: {phase}", LAUNCH.elapsed().as_secs_f64());
}

/// Leaves at once, since another thread may be stuck in the driver.
pub fn fail(why: &str) -> ! {
    let (phase, done) = (PHASE.lock().unwrap(), DONE.load(Relaxed));
    if !done {
        let why: String = why.chars().map(|c| if c.is_ascii_graphic() { c } else { ' ' }).collect();
        println!("{{\"error\":{why:?},\"phase\":{phase:?},\"after_s\":{:.1}}}", LAUNCH.elapsed().as_secs_f64());
    }
    unsafe { libc::_exit(!done as i32) }
}

pub fn guard(timeout: Duration) {
    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        report(panic);
        fail(&panic.to_string())
    }));
    std::thread::spawn(move || {
        while LAUNCH.elapsed() < timeout && !DONE.load(Relaxed) {
            std::thread::sleep(Duration::from_secs(1));
        }
        if DONE.load(Relaxed) {
            std::thread::sleep(Duration::from_secs(10));
        }
        fail("timed out")
    });
}

/// Process CPU milliseconds (user + system, all threads) and peak RSS in MiB.
pub fn usage() -> (f64, f64) {
    let u = unsafe {
        let mut u: libc::rusage = std::mem::zeroed();
        libc::getrusage(libc::RUSAGE_SELF, &mut u);
        u
    };
    let ms = |t: libc::timeval| t.tv_sec as f64 * 1e3 + t.tv_usec as f64 / 1e3;
    (ms(u.ru_utime) + ms(u.ru_stime), u.ru_maxrss as f64 / 1024.0)
}
