//! ZBrush's vertex colours. They follow their vertices in `#MRGB` comments, as eight hexadecimal digits for each: a
//! sculpting mask, then red, green and blue.

use crate::diagnostic::{Kind, Line, Warnings};

#[derive(Default)]
pub struct Polypaint {
    /// Each whole block, with the first position that it colours.
    blocks: Vec<(usize, Vec<[u8; 3]>)>,
    /// The block that is being read, and its first line.
    open: Option<(Line, Vec<[u8; 3]>)>,
    /// The first line that cannot be read, after which no colour can be matched to its vertex.
    damaged: Option<Line>,
}

impl Polypaint {
    /// Reads a comment, without its `#`.
    pub fn comment(&mut self, line: Line, text: &str) {
        let Some(digits) = text.strip_prefix("MRGB").filter(|rest| rest.starts_with([' ', '\t'])) else { return };
        let (_, colors) = self.open.get_or_insert((line, Vec::new()));
        for entry in digits.split_whitespace().flat_map(|run| run.as_bytes().chunks(8)) {
            let value = entry.iter().try_fold(0, |value, &digit| Some(value << 4 | char::from(digit).to_digit(16)?));
            match value.filter(|_| entry.len() == 8).map(u32::to_be_bytes) {
                Some([_mask, color @ ..]) => colors.push(color),
                None => _ = self.damaged.get_or_insert(line),
            }
        }
    }

    /// Ends the open block, which belongs to the last of the `position_count` positions so far. A block that comes before
    /// its vertices stays open until there are enough.
    pub fn close(&mut self, position_count: usize) {
        if let Some((_, colors)) = self.open.take_if(|(_, colors)| colors.len() <= position_count) {
            self.blocks.push((position_count - colors.len(), colors));
        }
    }

    /// Returns the colours out of 255, up to the last position that has one.
    pub fn finish(mut self, position_count: usize, warnings: &mut Warnings) -> Vec<Option<[u8; 3]>> {
        self.close(position_count);
        let fault = match (self.damaged, self.open) {
            (Some(line), _) => Some((line, "should be eight hexadecimal digits for each vertex".to_owned())),
            (_, Some((line, colors))) => Some((line, format!("are {} for {position_count} vertices", colors.len()))),
            _ => None,
        };
        if let Some((line, cause)) = fault {
            warnings.add(Kind::IgnoredStatement, line, format_args!("the #MRGB colours {cause}, and are ignored"));
            return Vec::new();
        }
        // ZBrush writes white for a model that was only masked.
        self.blocks.retain(|(_, colors)| colors.iter().any(|color| *color != [u8::MAX; 3]));
        let mut all = Vec::new();
        for (first, colors) in self.blocks {
            all.resize(all.len().max(first + colors.len()), None);
            all[first..].iter_mut().zip(colors).for_each(|(slot, color)| *slot = Some(color));
        }
        all
    }
}
