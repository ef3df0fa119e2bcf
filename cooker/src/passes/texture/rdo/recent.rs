//! The selectors that blocks have lately had, and the search among them.

use glam::Vec4;

use super::{centred, dot};

const CAPACITY: usize = 1024;
/// The distances are brought up to date after this many blocks.
const REFRESH: u32 = 32;

/// Four patterns are searched at a time.
#[derive(Clone, Copy, Default)]
struct Four {
    /// For each texel, its weight in each pattern. A pattern has a mean of 0 and a length of 1.
    weights: [Vec4; 16],
    /// About how many bits the distance to each pattern's last use takes.
    distance_bits: Vec4,
}

#[derive(Default)]
pub struct Recent {
    fours: Vec<Four>,
    selectors: Vec<u64>,
    last_used: Vec<u32>,
    /// This counts the blocks that have been searched for.
    now: u32,
}

impl Recent {
    /// The place and the selectors of the pattern that explains most of `values`, less the price of its distance.
    pub fn best(&mut self, values: [f32; 16], can_fall: bool, price_of_a_bit: f32) -> Option<(usize, u64)> {
        self.now += 1;
        if self.now.is_multiple_of(REFRESH) {
            for (place, used) in self.last_used.iter().enumerate() {
                self.fours[place / 4].distance_bits[place % 4] = (self.now - used + REFRESH).ilog2() as f32;
            }
        }
        let (values, floor) = (values.map(Vec4::splat), if can_fall { Vec4::NEG_INFINITY } else { Vec4::ZERO });
        let (mut best_gain, mut best_place) = (f32::NEG_INFINITY, 0);
        for (index, four) in self.fours.iter().enumerate() {
            let likeness = four.weights.iter().zip(&values).map(|(a, b)| *a * *b).sum::<Vec4>().max(floor);
            let gains = likeness * likeness - four.distance_bits * price_of_a_bit;
            if gains.cmpgt(Vec4::splat(best_gain)).any() {
                (best_gain, best_place) = (gains.max_element(), index * 4 + gains.max_position());
            }
        }
        Some((best_place, *self.selectors.get(best_place)?))
    }

    pub fn reuse(&mut self, place: usize) {
        self.last_used[place] = self.now;
        self.fours[place / 4].distance_bits[place % 4] = REFRESH.ilog2() as f32;
    }

    /// When full, it forgets the pattern that was used longest ago.
    pub fn add(&mut self, selectors: u64, weights: [f32; 16]) {
        let (weights, _) = centred(weights);
        let length = dot(&weights, &weights).sqrt();
        if length < 0.01 {
            return;
        }
        let mut place = self.selectors.len();
        if place < CAPACITY {
            self.selectors.push(0);
            self.last_used.push(0);
            self.fours.resize(place / 4 + 1, Four { distance_bits: Vec4::INFINITY, ..Four::default() });
        } else {
            let oldest = self.last_used.iter().min();
            place = self.last_used.iter().position(|used| Some(used) == oldest).unwrap_or(0);
        }
        self.selectors[place] = selectors;
        for (lanes, weight) in self.fours[place / 4].weights.iter_mut().zip(weights) {
            lanes[place % 4] = weight / length;
        }
        self.reuse(place);
    }
}
