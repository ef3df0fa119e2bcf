//! What a group adds to the still scene, whose bounced light is worked out anew whenever it changes.

use firepack::Aabb;

use super::handles::InstanceKey;

#[derive(Clone, Copy, Debug)]
pub struct State {
    /// No two states of a group have the same one. It is 0 while the group has had no still copy.
    pub revision: u64,
    /// Holds the parts that no clip moves, wherever the still copies have been since the last refit.
    pub bounds: Aabb,
}

#[derive(Debug)]
pub struct StillScene {
    pub now: State,
    /// If the last change was the coming of a copy, that copy and the state before it.
    pub(super) before_spawn: Option<(InstanceKey, State)>,
    changes: u64,
}

impl Default for StillScene {
    fn default() -> Self {
        Self { now: State { revision: 0, bounds: Aabb::EMPTY }, before_spawn: None, changes: 0 }
    }
}

impl StillScene {
    pub fn change(&mut self) {
        self.changes += 1;
        (self.now.revision, self.before_spawn) = (self.changes, None);
    }

    /// A copy that is taken out as soon as it has come leaves no trace, so that firing a bullet relights nothing.
    pub(super) fn take_out(&mut self, copy: InstanceKey) {
        match self.before_spawn.take().filter(|(spawned, _)| *spawned == copy) {
            Some((_, before)) => self.now = before,
            None => self.change(),
        }
    }
}
