//! Making things in parallel and using them in order, within a memory budget.
//!
//! No thread ever waits here: a rayon worker that did might hold, lower on its stack, the very job that it waits for.
//! Whoever finishes a job hands on the results whose turn has come, and starts the jobs that now fit.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use rayon::Scope;

/// The memory that one job needs.
#[derive(Clone, Copy)]
pub struct Cost {
    pub while_running: u64,
    /// From its end until its result is consumed. It is no more than the other.
    pub while_waiting: u64,
}

/// Calls `consume` with `produce(0)`, `produce(1)` and so on, one for each of `costs`, until it fails.
///
/// The caller holds the memory for the largest job. `resize` is asked to hold another amount in its place, and may refuse
/// more. It is never asked for less than the largest job that is left, so the next one can always run alone.
pub fn in_order<Item: Send, Error: Send>(
    costs: &[Cost],
    resize: impl Fn(u64) -> bool + Sync,
    produce: impl Fn(usize) -> Item + Sync,
    consume: impl FnMut(usize, Item) -> Result<(), Error> + Send,
) -> Result<(), Error> {
    let state = State {
        started: 0,
        running: 0,
        consumed: 0,
        held: 0,
        ready: HashMap::new(),
        consume: Some(consume),
        error: None,
    };
    let mut largest_from = vec![0; costs.len() + 1];
    for (job, cost) in costs.iter().enumerate().rev() {
        largest_from[job] = cost.while_running.max(largest_from[job + 1]);
    }
    let stream = Stream { costs, largest_from, resize: &resize, produce, state: Mutex::new(state) };
    rayon::scope(|scope| stream.start_jobs(&mut stream.lock(), scope));
    stream.lock().error.take().map_or(Ok(()), Err)
}

struct Stream<'a, Produce, Consume, Item, Error> {
    costs: &'a [Cost],
    /// For each job, the most that it or a later one needs.
    largest_from: Vec<u64>,
    resize: &'a (dyn Fn(u64) -> bool + Sync),
    produce: Produce,
    state: Mutex<State<Consume, Item, Error>>,
}

struct State<Consume, Item, Error> {
    started: usize,
    running: usize,
    consumed: usize,
    held: u64,
    ready: HashMap<usize, Item>,
    /// Taken by the thread that is calling it.
    consume: Option<Consume>,
    error: Option<Error>,
}

impl<Produce, Consume, Item: Send, Error: Send> Stream<'_, Produce, Consume, Item, Error>
where
    Produce: Fn(usize) -> Item + Sync,
    Consume: FnMut(usize, Item) -> Result<(), Error> + Send,
{
    fn lock(&self) -> MutexGuard<'_, State<Consume, Item, Error>> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn start_jobs<'s>(&'s self, state: &mut State<Consume, Item, Error>, scope: &Scope<'s>) {
        while let Some(cost) = self.costs.get(state.started)
            && state.error.is_none()
            && state.running < rayon::current_num_threads()
            // Behind one slow job, results would otherwise pile up to the whole budget even on two cores.
            && state.started - state.consumed < rayon::current_num_threads() * 2 + 2
            && (self.hold(state.held + cost.while_running, state.started + 1) || state.started == state.consumed)
        {
            let job = state.started;
            state.started += 1;
            state.running += 1;
            state.held += cost.while_running;
            scope.spawn(move |scope| self.run(job, scope));
        }
        // What the finished jobs held is given back.
        self.hold(state.held, state.started);
    }

    fn hold(&self, in_flight: u64, next_job: usize) -> bool {
        (self.resize)(in_flight.max(self.largest_from[next_job]))
    }

    fn run<'s>(&'s self, job: usize, scope: &Scope<'s>) {
        let item = (self.produce)(job);
        let mut state = self.lock();
        state.running -= 1;
        state.held = state.held - self.costs[job].while_running + self.costs[job].while_waiting;
        state.ready.insert(job, item);
        loop {
            self.start_jobs(&mut state, scope);
            let turn = state.consumed;
            if state.error.is_some() || state.consume.is_none() {
                return;
            }
            let Some(item) = state.ready.remove(&turn) else { return };
            let Some(mut consume) = state.consume.take() else { return };
            drop(state);
            let result = consume(turn, item);
            state = self.lock();
            state.consume = Some(consume);
            state.error = result.err();
            state.consumed += 1;
            state.held -= self.costs[turn].while_waiting;
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

    use super::*;

    const UNIT: Cost = Cost { while_running: 1, while_waiting: 1 };

    #[test]
    fn results_come_in_order_and_within_the_budget() {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(8).build().unwrap();
        for budget in [0, 3, 100] {
            let (alive, most, mut seen) = (AtomicUsize::new(0), AtomicUsize::new(0), Vec::new());
            let produce = |job: usize| {
                most.fetch_max(alive.fetch_add(1, SeqCst) + 1, SeqCst);
                std::thread::sleep(std::time::Duration::from_micros(job as u64 * 7919 % 300));
                job
            };
            let consume = |_, item| {
                seen.push(item);
                alive.fetch_sub(1, SeqCst);
                Ok::<(), ()>(())
            };
            pool.install(|| in_order(&[UNIT; 200], |bytes| bytes <= budget, produce, consume)).unwrap();
            assert_eq!(seen, (0..200).collect::<Vec<_>>());
            assert!(most.into_inner() as u64 <= budget.clamp(1, 18));
        }
    }

    #[test]
    fn room_for_the_largest_job_is_kept_until_it_is_done() {
        let costs = [1, 9, 3].map(|while_running| Cost { while_running, while_waiting: 1 });
        let (held, pool) = (Mutex::new(vec![9]), rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap());
        let resize = |bytes| (bytes <= 9).then(|| held.lock().unwrap().push(bytes)).is_some();
        pool.install(|| in_order(&costs, resize, |_| (), |_, ()| Ok::<(), ()>(()))).unwrap();
        let mut held = held.into_inner().unwrap();
        held.dedup();
        // The last job runs beside the result of the one before it.
        assert_eq!(held, [9, 4, 3, 1, 0]);
    }

    #[test]
    fn a_failure_stops_the_work() {
        let made = AtomicUsize::new(0);
        let consume = |job, _| if job == 5 { Err(job) } else { Ok(()) };
        assert_eq!(in_order(&[UNIT; 200], |bytes| bytes <= 4, |_| made.fetch_add(1, SeqCst), consume), Err(5));
        assert!(made.into_inner() < 12);
    }
}
