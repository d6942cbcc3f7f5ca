//! Owen-scrambled Sobol points, shuffled anew for each decision (Burley 2020).

use crate::simd::{Float, Int, Lanes, kernel, record};

/// The most bounces that a path has random numbers for.
pub const MAX_BOUNCES: u32 = 1_000_000;

/// The random decisions of one bounce. Each has a sequence of its own.
#[derive(Clone, Copy)]
pub enum Dimension {
    /// The place in the pixel, or on the light that a photon leaves.
    Origin,
    /// The place on the lens, or a photon's first direction.
    Heading,
    Lobe,
    Direction,
    Light,
    LightPosition,
    Roulette,
    /// Where a photon is steered after a diffuse bounce.
    Target,
    /// Whether a ray goes straight through a surface.
    NullScattering,
    /// Which of the photons near a vertex it merges with.
    Merge,
    /// How far a read of the radiance cache is moved, and which of its beams is taken.
    CachePosition,
    CacheBeam,
    /// Whether a path goes on after the radiance cache has given it most of its light, or a caustic
    /// photon after a rough surface.
    Survival,
    /// How far a ray goes in a cloudy medium, and for which colour that is drawn.
    Flight,
    /// The wavelength that a path takes at its first dispersive surface.
    Wavelength,
}

impl Dimension {
    /// The dimensions of a bounce come in banks of eight. A sequence's number has the place in the
    /// bank in bits 0 to 2, the bounce in bits 3 to 27, and the bank above them.
    const BANKS: u32 = 16;

    #[inline(always)]
    fn sequence<L: Lanes>(self, bounce: Int<L>) -> Int<L> {
        const { assert!((Self::Wavelength as u32) < 8 * Self::BANKS && MAX_BOUNCES < 1 << 25) };
        (bounce << 3) + (((self as u32 / 8) << 28) | (self as u32 % 8))
    }
}

record! {
    /// The random numbers of one path.
    pub struct Sampler<L> {
        key: Int<L>,
        reversed_index: Int<L>,
    }
}

record! {
    /// Independent numbers, for the many steps of a random walk, where stratification gains
    /// nothing.
    pub struct WhiteNoise<L> {
        state: Int<L>,
    }
}

impl<L: Lanes> WhiteNoise<L> {
    /// A number from 0 to under 1.
    #[inline(always)]
    pub fn number(&mut self) -> Float<L> {
        self.state = self.state + 0x9e37_79b9;
        (hash(self.state) >> 8).to_float() * (1.0 / (1 << 24) as f32)
    }
}

/// Mixes the bits of a word (Wellons's `lowbias32` constants).
#[inline(always)]
pub fn hash<L: Lanes>(x: Int<L>) -> Int<L> {
    let x = (x ^ x >> 16) * 0x7feb_352d;
    let x = (x ^ x >> 15) * 0x846c_a68b;
    x ^ x >> 16
}

/// A permutation in which each bit depends on the seed and the lower bits alone: Owen's
/// scrambling, for a fraction whose bits are reversed.
#[inline(always)]
fn scramble<L: Lanes>(x: Int<L>, seed: Int<L>) -> Int<L> {
    let x = (x ^ (x * 0x3d20_adea)) + seed;
    let x = x * (seed >> 16 | 1);
    let x = x ^ (x * 0x0552_6c56);
    x ^ (x * 0x53a2_2864)
}

/// Sobol's second dimension, reversed: Pascal's triangle modulo 2, applied in five doublings.
#[inline(always)]
fn second_dimension<L: Lanes>(index: Int<L>) -> Int<L> {
    let x = index ^ index >> 16;
    let x = x ^ (x >> 8 & 0x00ff_00ff);
    let x = x ^ (x >> 4 & 0x0f0f_0f0f);
    let x = x ^ (x >> 2 & 0x3333_3333);
    x ^ (x >> 1 & 0x5555_5555)
}

/// Sobol's third dimension, reversed. Its polynomial is x^2 + x + 1.
#[inline(always)]
fn third_dimension<L: Lanes>(index: Int<L>) -> Int<L> {
    let (mut sum, mut columns) = (Int::splat(0), [0b1_u32, 0b11]);
    for bit in 0..32 {
        sum = index.has(1_u32 << bit).select(sum ^ columns[0], sum);
        columns = [columns[1], columns[1] ^ columns[0] ^ columns[0] << 2];
    }
    sum
}

#[inline(always)]
fn fraction<L: Lanes>(reversed: Int<L>) -> Float<L> {
    (reversed.reverse_bits() >> 8).to_float() * (1.0 / (1 << 24) as f32)
}

impl<L: Lanes> Sampler<L> {
    /// Sample `index` of one `sequence`, such as a pixel's.
    #[inline(always)]
    pub fn new(seed: u64, sequence: Int<L>, index: Int<L>) -> Self {
        let seed = xxhash_rust::xxh3::xxh3_64(&seed.to_le_bytes());
        let key = hash(hash(sequence ^ seed as u32) + (seed >> 32) as u32);
        Self { key, reversed_index: index.reverse_bits() }
    }

    /// Numbers that are independent of these, for one of several like decisions in a bounce.
    #[inline(always)]
    pub fn branch(&self, which: Int<L>) -> Self {
        Self { key: hash(self.key ^ hash(which)), ..*self }
    }

    #[inline(always)]
    pub fn white_noise(&self, bounce: Int<L>) -> WhiteNoise<L> {
        WhiteNoise { state: hash(hash(self.key + bounce) ^ self.reversed_index) }
    }

    /// Fresh numbers, for a path that has drawn on `noise` and is still in the same bounce.
    #[inline(always)]
    pub fn after(&self, noise: WhiteNoise<L>) -> Self {
        self.branch(noise.state)
    }

    /// A seed for one decision, and this path's place in that decision's sequence.
    #[inline(always)]
    fn shuffled(&self, bounce: Int<L>, dimension: Dimension) -> (Int<L>, Int<L>) {
        let seed = hash(self.key + dimension.sequence(bounce) * 0x9e37_79b9);
        (hash(seed), scramble(self.reversed_index, seed).reverse_bits())
    }

    /// A number from 0 to under 1.
    #[inline(always)]
    pub fn number(&self, bounce: Int<L>, dimension: Dimension) -> Float<L> {
        let (seed, index) = self.shuffled(bounce, dimension);
        fraction(scramble(index, seed))
    }

    /// A number that is stratified together with the [`Self::pair`] of the same decision.
    pub fn third(&self, bounce: Int<L>, dimension: Dimension) -> Float<L> {
        kernel!(L, {
            let (seed, index) = self.shuffled(bounce, dimension);
            fraction(scramble(third_dimension(index), hash(seed ^ 1)))
        })
    }

    /// A point of the unit square.
    pub fn pair(&self, bounce: Int<L>, dimension: Dimension) -> [Float<L>; 2] {
        kernel!(L, {
            let (seed, index) = self.shuffled(bounce, dimension);
            [
                fraction(scramble(index, seed)),
                fraction(scramble(second_dimension(index), hash(seed))),
            ]
        })
    }
}
