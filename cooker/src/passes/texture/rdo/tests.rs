use std::collections::HashSet;

use firepack::{Image, ImageFormat, ImageLayout};

use super::super::store::{store_channels, store_rgba};
use super::*;
use crate::TextureQuality;

/// Waves with noise on them, and a stripe that is half clear.
fn picture<const N: usize>() -> Plane<N> {
    let (mut random, mut plane) = (fastrand::Rng::with_seed(1), Plane::zeroed(256, 128));
    for (index, texel) in plane.texels.iter_mut().enumerate() {
        let (x, y, noise) = ((index % 256) as f32, (index / 256) as f32, random.f32() * 9.0);
        let value = |channel: usize| (120.0 + 100.0 * (x / 9.0 + channel as f32).sin() * (y / 7.0).cos() + noise) as u8;
        *texel =
            std::array::from_fn(|channel| if channel < 3 { value(channel) } else { 255 - 127 * u8::from(y < 9.0) });
    }
    plane
}

fn check<const N: usize>(
    format: ImageFormat,
    store: fn(&Plane<N>, &mut [u8], TextureQuality),
    optimise: fn(&Plane<N>, &mut [u8], f32),
) {
    let (plane, layout) = (picture::<N>(), ImageLayout::new(256, 128, format));
    let decoded = |bytes: &[u8]| Plane {
        texels: Image::new("", layout, bytes).decode_level(&layout.levels().next().unwrap()),
        ..Plane::zeroed(256, 128)
    };
    let patterns = |bytes: &[u8]| {
        let (block_len, ends_len) = if N == 4 { (16, 8) } else { (8, 2) };
        bytes.chunks(block_len).map(|block| &block[ends_len..]).collect::<HashSet<_>>().len()
    };
    let mut plain = vec![0; layout.byte_len()];
    store(&plane, &mut plain, TextureQuality::Fast);
    let mut patterns_before = patterns(&plain);
    for max_error in [1.5, 4.0, 10.0] {
        let mut changed = plain.clone();
        optimise(&plane, &mut changed, max_error);
        let [before, after] = [&plain, &changed].map(|bytes| decoded(bytes));
        for block in 0..64 * 32 {
            let error = |decoded: &Plane<4>| {
                let pairs = block_of(decoded, block).into_iter().zip(block_of(&plane, block));
                pairs
                    .flat_map(|(a, b)| (0..N.min(3)).map(move |at| f32::from(a[at].abs_diff(b[at])).powi(2)))
                    .sum::<f32>()
            };
            let allowed = max_error * max_error * (16 * N.min(3)) as f32;
            assert!(error(&after) <= error(&before) + allowed, "block {block} at {max_error}");
        }
        assert!(before.texels.iter().zip(&after.texels).all(|(a, b)| a[3] == b[3]));
        assert!(patterns(&changed) < patterns_before, "{format:?} at {max_error}");
        patterns_before = patterns(&changed);
    }
    assert!(patterns_before * 3 < patterns(&plain), "{patterns_before} of {}", patterns(&plain));
}

#[test]
fn blocks_share_selectors_within_the_stated_error() {
    check::<4>(ImageFormat::Bc7, store_rgba, bc7);
    check::<1>(ImageFormat::Bc4, store_channels, bc4);
    check::<2>(ImageFormat::Bc5, store_channels, bc4);
}
