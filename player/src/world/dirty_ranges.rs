//! Which items of an array the GPU has not seen yet.

use std::ops::Range;

#[derive(Debug, Default)]
pub struct DirtyRanges(Vec<Range<usize>>);

impl DirtyRanges {
    #[inline]
    pub fn mark(&mut self, index: usize) {
        self.mark_all(index..index + 1);
    }

    #[inline]
    pub fn mark_all(&mut self, items: Range<usize>) {
        match self.0.last_mut() {
            _ if items.is_empty() => {}
            Some(last) if (last.start..=last.end).contains(&items.start) => last.end = last.end.max(items.end),
            _ => {
                // Merging before each growth bounds the list even if no one ever draws.
                if self.0.len() == self.0.capacity() {
                    self.merge();
                    self.0.reserve(self.0.len());
                }
                self.0.push(items);
            }
        }
    }

    pub fn append(&mut self, other: Self) {
        other.0.into_iter().for_each(|items| self.mark_all(items));
    }

    /// Returns and forgets the changed ranges of an array that now has `len` items. They are sorted and do not touch.
    pub fn take(&mut self, len: usize) -> Vec<Range<usize>> {
        self.merge();
        self.0.drain(..).map(|range| range.start..range.end.min(len)).filter(|range| !range.is_empty()).collect()
    }

    fn merge(&mut self) {
        self.0.sort_unstable_by_key(|range| range.start);
        self.0.dedup_by(|next, kept| {
            let touches = next.start <= kept.end;
            if touches {
                kept.end = kept.end.max(next.end);
            }
            touches
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn marks_merge_and_stay_within_the_array() {
        let mut changes = DirtyRanges::default();
        for _ in 0..1000 {
            [7, 1, 2, 9, 6, 3, 20].into_iter().for_each(|index| changes.mark(index));
        }
        assert!(changes.0.len() < 32);
        assert_eq!(changes.take(10), [1..4, 6..8, 9..10]);
        assert!(changes.take(10).is_empty());
    }
}
