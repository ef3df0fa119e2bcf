//! Cooked images that no cache took, kept in memory for the other cooks of the process.

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use firepack::SceneContent;

use crate::cache::Key;

pub static SHELF: Shelf = Shelf::new(256 << 20);

pub struct Shelf {
    max_bytes: u64,
    state: Mutex<State>,
}

struct State {
    users: usize,
    items: BTreeMap<Key, Arc<SceneContent<'static>>>,
    /// The key and the size of each item, oldest first.
    order: VecDeque<(Key, u64)>,
    bytes: u64,
}

/// The use of a shelf by a cook, or by a batch on behalf of the cooks that it has yet to start. The shelf is emptied when
/// its last user leaves.
pub struct ShelfUser<'a>(&'a Shelf);

impl State {
    const EMPTY: Self = Self { users: 0, items: BTreeMap::new(), order: VecDeque::new(), bytes: 0 };
}

impl Shelf {
    const fn new(max_bytes: u64) -> Self {
        Self { max_bytes, state: Mutex::new(State::EMPTY) }
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn join(&self) -> ShelfUser<'_> {
        self.lock().users += 1;
        ShelfUser(self)
    }
}

impl ShelfUser<'_> {
    pub fn find(&self, key: Key) -> Option<Arc<SceneContent<'static>>> {
        self.0.lock().items.get(&key).cloned()
    }

    /// Keeps `content` if there is anyone else to use it, in place of the oldest items if need be.
    pub fn offer(&self, key: Key, content: &Arc<SceneContent<'static>>) {
        let (mut state, bytes) = (self.0.lock(), content.gpu_bytes());
        if state.users < 2 || bytes > self.0.max_bytes || state.items.insert(key, content.clone()).is_some() {
            return;
        }
        state.order.push_back((key, bytes));
        state.bytes += bytes;
        while state.bytes > self.0.max_bytes
            && let Some((oldest, its_bytes)) = state.order.pop_front()
        {
            state.items.remove(&oldest);
            state.bytes -= its_bytes;
        }
    }
}

impl Drop for ShelfUser<'_> {
    fn drop(&mut self) {
        let mut state = self.0.lock();
        state.users -= 1;
        if state.users == 0 {
            *state = State::EMPTY;
        }
    }
}

#[cfg(test)]
mod tests {
    use firepack::{Image, ImageFormat, ImageLayout};

    use super::*;

    #[test]
    fn the_newest_images_are_kept_while_someone_else_could_want_them() {
        let mut content = SceneContent::default();
        content.assets.add_image(Image::new("", ImageLayout::new(5, 2, ImageFormat::Rgba8), vec![0; 40]));
        let (shelf, content) = (Shelf::new(100), Arc::new(content));
        let kept = |user: &ShelfUser<'_>| [0, 1, 2].map(|name| user.find(Key::of(name)).is_some());

        let first = shelf.join();
        first.offer(Key::of(0), &content);
        assert_eq!(kept(&first), [false; 3]);
        let second = shelf.join();
        (0..3).for_each(|name| first.offer(Key::of(name), &content));
        drop(first);
        assert_eq!(kept(&second), [false, true, true]);
        drop(second);
        assert_eq!(kept(&shelf.join()), [false; 3]);
    }
}
