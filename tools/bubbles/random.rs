//! Streams of random numbers, keyed by the piece of work that draws from each.

use rand_xoshiro::rand_core::{Rng, SeedableRng};
use rand_xoshiro::{SplitMix64, Xoshiro256PlusPlus};
use ultraviolet::DVec3;

/// The seed of a stream. The keys of its sub-tasks are derived from it.
#[derive(Clone, Copy, Debug)]
pub struct StreamKey(pub u64);

impl StreamKey {
    #[inline]
    fn seeder(self) -> SplitMix64 {
        SplitMix64::from_seed(self.0.to_le_bytes())
    }

    #[inline]
    pub fn part(self, number: usize) -> Self {
        Self(self.seeder().next_u64().wrapping_add(number as u64))
    }

    #[inline]
    pub fn stream(self) -> Random {
        // The same as `seed_from_u64`, which is not inlined and would be most of a stream's cost.
        let mut seeder = self.seeder();
        let words: [_; 4] = std::array::from_fn(|_| seeder.next_u64().to_le_bytes());
        Random(Xoshiro256PlusPlus::from_seed(bytemuck::cast(words)))
    }

    /// The first [`Random::unit`] of its stream, without the cost of starting one. The first output
    /// of xoshiro256++ depends on two words of its state alone (Blackman and Vigna 2021).
    #[inline]
    pub fn first_unit(self) -> f64 {
        let mut seeder = self.seeder();
        let first = seeder.next_u64();
        let (_, _, last) = (seeder.next_u64(), seeder.next_u64(), seeder.next_u64());
        to_unit(first.wrapping_add(last).rotate_left(23).wrapping_add(first))
    }
}

fn to_unit(bits: u64) -> f64 {
    (bits >> 11) as i64 as f64 / (1u64 << 53) as f64
}

pub struct Random(Xoshiro256PlusPlus);

impl Random {
    /// From 0 to just under 1.
    #[inline]
    pub fn unit(&mut self) -> f64 {
        to_unit(self.0.next_u64())
    }

    pub fn between(&mut self, [low, high]: [f64; 2]) -> f64 {
        low + (high - low) * self.unit()
    }

    pub fn below(&mut self, count: usize) -> usize {
        (self.unit() * count as f64) as usize
    }

    #[inline]
    pub fn in_unit_cube(&mut self) -> DVec3 {
        DVec3::new(self.unit(), self.unit(), self.unit())
    }

    /// A uniform point of a triangle, relative to `origin`.
    pub fn in_triangle(&mut self, [a, b, c]: [DVec3; 3], origin: DVec3) -> DVec3 {
        let (u, v) = (self.unit(), self.unit());
        a - origin + (b - a) * u.max(v) + (c - b) * u.min(v)
    }

    pub fn direction(&mut self) -> DVec3 {
        loop {
            let point = self.in_unit_cube() * 2.0 - DVec3::one();
            if (1e-6..1.0).contains(&point.mag_sq()) {
                return point.normalized();
            }
        }
    }
}
