//! What adaptive sampling knows of one pixel: how many samples it has, how they vary, and their
//! cost.
//!
//! The variance is taken between the means of short batches of samples, by Welford's method. That
//! between single samples would not show what their stratification gains.

use bytemuck::{Pod, Zeroable};

/// The consecutive samples of one batch. Longer ones see more of the stratification, but take
/// longer to tell a variance, and left no less error on four scenes of ice.
pub const BATCH: u32 = 8;
/// A sample is measured as no brighter than this, so that its square is finite.
const BRIGHTEST: f32 = 1e12;

/// One pixel's running statistics. A file stores them exactly, so a resumed render decides as an
/// unbroken one does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct PixelTally {
    /// The samples in the film's sums.
    pub count: u32,
    /// The samples behind the fields below. They include those before the film's first sample, and
    /// leave out any that were taken before the film became adaptive.
    pub measured: u32,
    /// The mean brightness of the finished batches, and the sum of their squared deviations from
    /// it.
    mean: f32,
    squares: f32,
    /// The sum of the batch under way.
    open: f32,
    rays: f32,
}

impl PixelTally {
    /// The name of each of [`Self::to_floats`] in an EXR file.
    pub const NAMES: [&str; 6] =
        ["samples", "tally.measured", "tally.mean", "tally.squares", "tally.open", "tally.rays"];

    /// For samples that were not measured.
    pub fn of(count: u32) -> Self {
        Self { count, ..Self::default() }
    }

    /// Counts are exact as floats, up to the limit on samples.
    pub fn to_floats(self) -> [f32; 6] {
        [self.count as f32, self.measured as f32, self.mean, self.squares, self.open, self.rays]
    }

    pub fn from_floats([count, measured, mean, squares, open, rays]: [f32; 6]) -> Self {
        Self { count: count as u32, measured: measured as u32, mean, squares, open, rays }
    }

    /// The index of its next sample, in a film whose samples count from `first`.
    pub fn next(&self, first: u32) -> u32 {
        if self.count > 0 { first + self.count } else { self.measured }
    }

    /// A sample that is not finite counts as black.
    pub fn measure(&mut self, [red, green, blue]: [f32; 3], rays: u32) {
        let brightness = (red + green + blue) / 3.0;
        self.open += if brightness.is_finite() { brightness.clamp(0.0, BRIGHTEST) } else { 0.0 };
        self.rays += rays as f32;
        self.measured += 1;
        if self.measured.is_multiple_of(BATCH) {
            let batch = std::mem::take(&mut self.open) / BATCH as f32;
            let deviation = batch - self.mean;
            self.mean += deviation / (self.measured / BATCH) as f32;
            self.squares += deviation * (batch - self.mean);
        }
    }

    /// Adds the same pixel of another part. Every part measures from sample 0, so the statistics of
    /// the one that has measured more include those of the other.
    pub fn join(&mut self, other: Self) {
        let longer = if other.measured > self.measured { other } else { *self };
        *self = Self { count: self.count + other.count, ..longer };
    }

    /// The mean of red, green and blue.
    pub fn brightness(&self) -> f32 {
        self.mean
    }

    /// The variance of one sample's brightness, once there are two batches to tell it from.
    pub fn variance(&self) -> Option<f32> {
        let batches = self.measured / BATCH;
        (batches > 1).then(|| self.squares * BATCH as f32 / (batches - 1) as f32)
    }

    /// The standard error of the mean of this many samples.
    pub fn standard_error(&self, samples: u32) -> Option<f32> {
        self.variance().map(|variance| (variance / samples.max(1) as f32).sqrt())
    }

    pub fn rays_per_sample(&self) -> f32 {
        self.rays / self.measured.max(1) as f32
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tally_of(samples: impl Iterator<Item = f32>) -> PixelTally {
        let mut tally = PixelTally::default();
        samples.for_each(|sample| tally.measure([sample; 3], 2));
        tally
    }

    #[test]
    fn independent_coin_flips_have_a_variance_of_a_quarter() {
        let flip = |n: u32| (xxhash_rust::xxh3::xxh3_64(&n.to_le_bytes()) & 1) as f32;
        let tally = tally_of((0..400_000).map(flip));
        assert!((tally.variance().unwrap() - 0.25).abs() < 0.01);
        assert!((tally.brightness() - 0.5).abs() < 0.01 && tally.rays_per_sample() == 2.0);
    }

    #[test]
    fn perfectly_stratified_coin_flips_have_none() {
        assert_eq!(tally_of((0..64).map(|n| (n % 2) as f32)).variance(), Some(0.0));
    }
}
