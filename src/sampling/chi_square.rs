//! Pearson's chi-square test that directions are drawn with the pdf that is claimed for them.

use crate::math::Vector;
use crate::simd::{Float, One};
use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{Rng, SeedableRng};
use std::f64::consts::{PI, TAU};

const RINGS: usize = 16;
const SECTORS: usize = 24;
/// Density is summed over this many points a side in each bin.
const POINTS: usize = 16;
const SAMPLES: usize = 60_000;

/// Independent numbers from 0 to under 1.
pub fn numbers() -> impl Iterator<Item = [Float<One>; 3]> {
    let mut generator = Xoshiro256PlusPlus::seed_from_u64(1);
    let mut next = move || Float::splat((generator.next_u32() >> 8) as f32 / (1 << 24) as f32);
    std::iter::repeat_with(move || [next(), next(), next()])
}

/// How many standard deviations the chi-square statistic lies above its mean.
pub fn excess(
    draw: impl Fn([Float<One>; 3]) -> Vector<One>,
    pdf: impl Fn(Vector<One>) -> Float<One>,
) -> f64 {
    let mut seen = [0.0; RINGS * SECTORS];
    for [x, y, z] in numbers().take(SAMPLES).map(|numbers| draw(numbers).lane(0).map(f64::from)) {
        let ring = (z.clamp(-1.0, 1.0).acos() / PI * RINGS as f64) as usize;
        let sector = (y.atan2(x).rem_euclid(TAU) / TAU * SECTORS as f64) as usize;
        seen[ring.min(RINGS - 1) * SECTORS + sector % SECTORS] += 1.0;
    }
    let mut expected = [0.0; RINGS * SECTORS];
    let steps = [PI / (RINGS * POINTS) as f64, TAU / (SECTORS * POINTS) as f64];
    for (row, column) in
        (0..RINGS * POINTS).flat_map(|row| (0..SECTORS * POINTS).map(move |c| (row, c)))
    {
        let (polar, around) = ((row as f64 + 0.5) * steps[0], (column as f64 + 0.5) * steps[1]);
        let direction = [polar.sin() * around.cos(), polar.sin() * around.sin(), polar.cos()];
        let pdf = f64::from(pdf(direction.map(|x| x as f32).into()).get());
        expected[row / POINTS * SECTORS + column / POINTS] +=
            pdf * polar.sin() * steps[0] * steps[1] * SAMPLES as f64;
    }
    let (full, sparse): (Vec<_>, Vec<_>) =
        seen.into_iter().zip(expected).partition(|bin| bin.1 >= 8.0);
    let pooled = sparse.iter().fold((8.0, 8.0), |sum, bin| (sum.0 + bin.0, sum.1 + bin.1));
    let statistic: f64 =
        full.iter().chain([&pooled]).map(|(seen, due)| (seen - due).powi(2) / due).sum();
    (statistic - full.len() as f64) / (2.0 * full.len() as f64 + 2.0).sqrt()
}
