//! One memory budget for the images of all the cooks in a process, and one cook for each image that several want.
//!
//! A cook is admitted with room for its largest image, and with a claim on every image that it has to make. It gets all of
//! that at once or nothing, and never waits again, so no two cooks can wait for each other. Room for more images at a time
//! is taken only when it is free.

use std::collections::BTreeMap;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

use super::stream::Cost;
use crate::cache::Key;

/// The budget lets 16 cores each work on a 2K texture while as many results wait their turn.
pub static GATE: Gate = Gate::new(700 << 20);

pub struct Gate {
    budget: u64,
    state: Mutex<State>,
    released: Condvar,
}

struct State {
    next_ticket: u64,
    /// The bytes that each ticket holds.
    holdings: BTreeMap<u64, u64>,
    /// The ticket that is going to make each image.
    claims: BTreeMap<Key, u64>,
}

/// One image that a cook wants.
#[derive(Clone, Copy)]
pub struct Need {
    /// What it has to be made under. This is `None` once it is known to exist, or if it is not to be shared.
    pub key: Option<Key>,
    pub cost: Cost,
}

/// A share of the budget and some claims, all of which end when it is dropped.
pub struct Ticket<'a> {
    gate: &'a Gate,
    id: u64,
    /// The cost of each need. An image that exists costs only its own size.
    pub costs: Vec<Cost>,
}

impl Gate {
    const fn new(budget: u64) -> Self {
        let state = State { next_ticket: 0, holdings: BTreeMap::new(), claims: BTreeMap::new() };
        Self { budget, state: Mutex::new(state), released: Condvar::new() }
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Waits until the largest of `needs` fits, or nothing else is held, and until no other cook has claimed any of them.
    ///
    /// A worker of a thread pool is admitted at once, even over the budget: the cook that it would wait for may lie lower on
    /// its own stack, or need the worker to finish.
    pub fn admit(&self, mut needs: Vec<Need>, exists: impl Fn(Key) -> bool) -> Ticket<'_> {
        let may_wait = rayon::current_thread_index().is_none();
        loop {
            for need in needs.iter_mut().filter(|need| need.key.is_some_and(&exists)) {
                (need.key, need.cost.while_running) = (None, need.cost.while_waiting);
            }
            let largest = needs.iter().map(|need| need.cost.while_running).max().unwrap_or(0);
            let keys = || needs.iter().filter_map(|need| need.key);
            let must_wait = |state: &mut State| {
                let held: u64 = state.holdings.values().sum();
                (held > 0 && largest > 0 && held + largest > self.budget)
                    || keys().any(|key| state.claims.contains_key(&key))
            };
            let mut state = self.lock();
            if may_wait && must_wait(&mut state) {
                // Whoever was in the way may have made some of the images, so they are looked for again.
                drop(self.released.wait_while(state, must_wait));
                continue;
            }
            let id = state.next_ticket;
            state.next_ticket += 1;
            state.holdings.insert(id, largest);
            for key in keys() {
                state.claims.entry(key).or_insert(id);
            }
            return Ticket { gate: self, id, costs: needs.iter().map(|need| need.cost).collect() };
        }
    }
}

impl Ticket<'_> {
    /// Holds `bytes` in place of what it held. Returns false, and changes nothing, if that is more and does not fit.
    pub fn resize(&self, bytes: u64) -> bool {
        let mut state = self.gate.lock();
        let (own, all) = (state.holdings[&self.id], state.holdings.values().sum::<u64>());
        if bytes > own && all - own + bytes > self.gate.budget {
            return false;
        }
        state.holdings.insert(self.id, bytes);
        if bytes < own {
            self.gate.released.notify_all();
        }
        true
    }

    /// Ends the claim on an image, which has been made or has failed.
    pub fn release(&self, key: Key) {
        let mut state = self.gate.lock();
        if state.claims.get(&key) == Some(&self.id) {
            state.claims.remove(&key);
            self.gate.released.notify_all();
        }
    }
}

impl Drop for Ticket<'_> {
    fn drop(&mut self) {
        let mut state = self.gate.lock();
        state.holdings.remove(&self.id);
        state.claims.retain(|_, owner| *owner != self.id);
        self.gate.released.notify_all();
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::SeqCst};
    use std::thread;

    use super::*;

    fn need(name: impl std::hash::Hash, bytes: u64) -> Need {
        Need { key: Some(Key::of(name)), cost: Cost { while_running: bytes, while_waiting: 1 } }
    }

    #[test]
    fn cooks_together_stay_within_the_budget_and_a_larger_one_is_alone() {
        let (gate, in_use) = (&Gate::new(100), &AtomicU64::new(0));
        thread::scope(|scope| {
            for (index, bytes) in [40, 40, 40, 70, 10, 250].into_iter().enumerate() {
                scope.spawn(move || {
                    for _ in 0..200 {
                        let _ticket = gate.admit(vec![need(index, bytes)], |_| false);
                        let others = in_use.fetch_add(bytes, SeqCst);
                        assert!(others == 0 || others + bytes <= 100, "{bytes} beside {others}");
                        thread::yield_now();
                        in_use.fetch_sub(bytes, SeqCst);
                    }
                });
            }
        });
    }

    #[test]
    fn more_room_is_given_only_when_it_is_free() {
        let gate = Gate::new(100);
        let [first, second] = [0, 1].map(|name| gate.admit(vec![need(name, 40)], |_| false));
        assert_eq!([first.resize(61), first.resize(60), second.resize(41)], [false, true, false]);
        drop(first);
        assert!(second.resize(100));
    }

    #[test]
    fn an_image_that_many_want_is_made_by_one() {
        let (gate, exists, makers) = (Gate::new(1000), AtomicBool::new(false), AtomicU64::new(0));
        thread::scope(|scope| {
            for _ in 0..16 {
                scope.spawn(|| {
                    let ticket = gate.admit(vec![need("wood", 10)], |_| exists.load(SeqCst));
                    if !exists.load(SeqCst) {
                        makers.fetch_add(1, SeqCst);
                        (0..100).for_each(|_| thread::yield_now());
                        exists.store(true, SeqCst);
                    }
                    ticket.release(Key::of("wood"));
                });
            }
        });
        assert_eq!(makers.into_inner(), 1);
        assert_eq!(gate.admit(vec![need("wood", 10)], |_| true).costs[0].while_running, 1);
    }

    #[test]
    fn a_worker_of_a_pool_does_not_wait_and_leaves_the_claim_to_its_owner() {
        let gate = Gate::new(100);
        let _first = gate.admit(vec![need("wood", 100)], |_| false);
        rayon::scope(|_| gate.admit(vec![need("wood", 100)], |_| false).release(Key::of("wood")));
        let state = gate.lock();
        assert_eq!((state.claims.len(), state.holdings.len()), (1, 1));
    }
}
