//! The labels by which the items of one table are matched and shown. Items of one name, or of none, are told apart by
//! their order.

use std::borrow::Cow;

/// A label's text is only made when it is asked for, since a table can have millions of items.
#[derive(PartialEq)]
pub struct Labels<'a> {
    names: Vec<Cow<'a, str>>,
    /// For each item, how many earlier ones have its name.
    earlier: Vec<u32>,
    /// The items, in the order of their keys.
    sorted: Vec<u32>,
}

impl<'a> Labels<'a> {
    pub fn new(names: impl Iterator<Item = impl Into<Cow<'a, str>>>) -> Self {
        let names: Vec<Cow<'a, str>> = names.map(Into::into).collect();
        let mut sorted: Vec<u32> = (0..names.len() as u32).collect();
        sorted.sort_by_key(|&index| &names[index as usize]);
        let mut earlier = vec![0; names.len()];
        for namesakes in sorted.chunk_by(|&a, &b| names[a as usize] == names[b as usize]) {
            namesakes.iter().zip(0..).for_each(|(&index, count)| earlier[index as usize] = count);
        }
        Self { names, earlier, sorted }
    }

    pub fn len(&self) -> usize {
        self.names.len()
    }

    /// What an item is matched by. No two items of a table have the same.
    pub fn key(&self, index: usize) -> (&str, u32) {
        (&self.names[index], self.earlier[index])
    }

    pub fn text(&self, index: usize) -> String {
        match self.key(index) {
            (name, 0) if !name.is_empty() => name.to_owned(),
            (name, earlier) => format!("{name}#{earlier}"),
        }
    }

    /// The item here that matches item `index` of `other`.
    pub fn find(&self, other: &Labels<'_>, index: usize) -> Option<usize> {
        let key = other.key(index);
        if index < self.len() && self.key(index) == key {
            return Some(index);
        }
        let position = self.sorted.binary_search_by(|&own| self.key(own as usize).cmp(&key)).ok()?;
        Some(self.sorted[position] as usize)
    }
}
