//! Which threads do the work that `firepack` spreads over cores.

use std::num::NonZero;
use std::thread::available_parallelism;

use rayon::{ThreadBuilder, ThreadPoolBuilder};

use crate::firepack_status::FIREPACK_ERROR_OUT_OF_MEMORY;
use crate::status::Result;

/// The caller's `max_threads`.
#[derive(Clone, Copy)]
pub struct Threads(pub u32);

impl Threads {
    /// Runs `work` with the shared workers, or on threads that have been joined by the time that this returns.
    pub fn run<T: Send>(self, work: impl FnOnce() -> T + Send) -> Result<T> {
        if self.0 == 0 {
            return Ok(work());
        }
        let count = available_parallelism().map_or(1, NonZero::get).min(self.0 as usize);
        // rayon's own scoped pool waits for its threads' closures, and not for the threads to end.
        let mut threads = Vec::new();
        let spawn = |thread: ThreadBuilder| {
            threads.push(std::thread::Builder::new().name("firepack".into()).spawn(|| thread.run())?);
            Ok(())
        };
        let done =
            ThreadPoolBuilder::new().num_threads(count).spawn_handler(spawn).build().map(|pool| pool.install(work));
        // A worker hands any panic to `install`, so joining it has nothing to report.
        threads.into_iter().for_each(|thread| drop(thread.join()));
        done.map_err(|error| FIREPACK_ERROR_OUT_OF_MEMORY.because(format!("a thread cannot be started: {error}")))
    }
}
