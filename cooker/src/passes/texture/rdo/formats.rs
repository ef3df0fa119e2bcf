//! The two kinds of block that are one line of colours, with a selector on it for each texel.

pub trait Format<const C: usize> {
    type Block: Copy;
    /// The selectors of a block of one colour.
    const FLAT: u64;
    /// Whether values may fall as weights rise.
    const CAN_FALL: bool;

    fn decode(block: &Self::Block) -> [[u8; C]; 16];
    /// A block's selectors, if others can reuse them.
    fn selectors(block: &Self::Block) -> Option<u64>;
    /// Each texel's place between the ends, from 0 to 1.
    fn weights(selectors: u64) -> [f32; 16];
    fn assemble(selectors: u64, ends: [[f32; C]; 2]) -> Self::Block;
}

/// BC4 with eight steps, which needs its first end to be the greater.
pub struct Bc4;

impl Format<1> for Bc4 {
    type Block = [u8; 8];
    /// Every index is 1, as the encoder has them.
    const FLAT: u64 = 0o1111_1111_1111_1111;
    const CAN_FALL: bool = false;

    fn decode(block: &[u8; 8]) -> [[u8; 1]; 16] {
        let mut values = [0; 16];
        bcdec_rs::bc4(block, &mut values, 4, false);
        values.map(|value| [value])
    }

    fn selectors(block: &[u8; 8]) -> Option<u64> {
        (block[0] > block[1]).then(|| u64::from_le_bytes(*block) >> 16)
    }

    fn weights(selectors: u64) -> [f32; 16] {
        const SEVENTHS: [u8; 8] = [7, 0, 6, 5, 4, 3, 2, 1];
        std::array::from_fn(|texel| f32::from(SEVENTHS[(selectors >> (3 * texel)) as usize & 7]) / 7.0)
    }

    fn assemble(selectors: u64, ends: [[f32; 1]; 2]) -> [u8; 8] {
        let [low, high] = ends.map(|[end]| u64::from((end + 0.5) as u8));
        (high | low << 8 | selectors << 16).to_le_bytes()
    }
}

/// Mode 6 of BC7. An end's channels share their lowest bit, which an alpha of 255 needs to be 1. The selectors here are the
/// block's upper half, which starts with that bit of the second end.
pub struct Bc7;

const MODE_6: u64 = 0x40;

impl Format<3> for Bc7 {
    type Block = [u8; 16];
    const FLAT: u64 = 1;
    const CAN_FALL: bool = true;

    fn decode(block: &[u8; 16]) -> [[u8; 3]; 16] {
        let mut texels = [[0; 4]; 16];
        bcdec_rs::bc7(block, texels.as_flattened_mut(), 16);
        texels.map(|[red, green, blue, _]| [red, green, blue])
    }

    fn selectors(block: &[u8; 16]) -> Option<u64> {
        let upper = (u128::from_le_bytes(*block) >> 64) as u64;
        (u64::from(block[0]) & 0x7f == MODE_6 && upper & 1 == 1).then_some(upper)
    }

    fn weights(selectors: u64) -> [f32; 16] {
        const SIXTY_FOURTHS: [u8; 16] = [0, 4, 9, 13, 17, 21, 26, 30, 34, 38, 43, 47, 51, 55, 60, 64];
        // The first texel's index has three bits, and the others' have four.
        let index = |texel: usize| if texel == 0 { selectors >> 1 & 7 } else { selectors >> (4 * texel) & 15 };
        std::array::from_fn(|texel| f32::from(SIXTY_FOURTHS[index(texel) as usize]) / 64.0)
    }

    fn assemble(selectors: u64, ends: [[f32; 3]; 2]) -> [u8; 16] {
        const OPAQUE_AND_FIRST_LOW_BIT: u64 = u64::MAX << 49;
        let end = |field: usize| u64::from(ends[field % 2][field / 2] as u8 >> 1) << (7 + 7 * field);
        let lower = (0..6).map(end).sum::<u64>() | MODE_6 | OPAQUE_AND_FIRST_LOW_BIT;
        (u128::from(lower) | u128::from(selectors) << 64).to_le_bytes()
    }
}
