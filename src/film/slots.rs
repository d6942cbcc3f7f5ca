//! Which pixel and sample each slot of a strip holds: the samples of its first pixel, then those of
//! its second, and so on.

use crate::simd::{Float, Int, Lanes};
use std::ops::Range;

/// Pixels and slots both count from the start of the strip.
pub enum StripSlots {
    /// Every pixel takes the same samples.
    Even { pixels: usize, samples: Range<u32> },
    /// Each pixel takes samples of its own, as in an adaptive film.
    Listed {
        /// The pixel and the sample index of each slot.
        pixels: Vec<u32>,
        samples: Vec<u32>,
        /// The slots that each pixel adds to its sums. Any others are only measured.
        kept: Vec<Range<usize>>,
    },
}

impl StripSlots {
    /// For these samples of each pixel, in a film that keeps those from `first_kept` on.
    pub(super) fn listed(each: impl Iterator<Item = Range<u32>>, first_kept: u32) -> Self {
        let (mut pixels, mut samples, mut kept) = (Vec::new(), Vec::new(), Vec::new());
        for (pixel, taken) in (0..).zip(each) {
            let count_kept = (taken.start.max(first_kept)..taken.end).len();
            samples.extend(taken);
            pixels.resize(samples.len(), pixel);
            kept.push(samples.len() - count_kept..samples.len());
        }
        Self::Listed { pixels, samples, kept }
    }

    pub fn count(&self) -> usize {
        match self {
            Self::Even { pixels, samples } => pixels * samples.len(),
            Self::Listed { samples, .. } => samples.len(),
        }
    }

    /// The pixel of each slot, and the index of its sample.
    #[inline(always)]
    pub fn contents<L: Lanes>(&self, slot: Int<L>) -> (Int<L>, Int<L>) {
        match self {
            Self::Even { samples, .. } => {
                let (pixel, sample) = divide(slot, samples.len() as u32);
                (pixel, sample + samples.start)
            }
            Self::Listed { pixels, samples, .. } => (slot.look_up(pixels), slot.look_up(samples)),
        }
    }

    /// The slots that a pixel adds to its sums.
    #[inline(always)]
    pub(super) fn kept_by(&self, pixel: usize) -> Range<usize> {
        match self {
            Self::Even { samples, .. } => pixel * samples.len()..(pixel + 1) * samples.len(),
            Self::Listed { kept, .. } => kept[pixel].clone(),
        }
    }
}

/// The quotient and remainder of numbers under a million, for which f32 arithmetic is exact enough.
#[inline(always)]
pub fn divide<L: Lanes>(number: Int<L>, by: u32) -> (Int<L>, Int<L>) {
    let quotient = ((number.to_float() + 0.5) * Float::splat(1.0 / by as f32)).truncate();
    (quotient, number - quotient * by)
}
