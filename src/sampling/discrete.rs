//! Discrete distributions, sampled by a binary search of their cumulative sums.

use crate::simd::{Float, Int, Lanes, kernel, record};

/// Any number of distributions, each as a CDF from 0 to 1.
#[derive(Clone, Debug, Default)]
pub struct Distributions {
    cdf: Vec<f32>,
    longest: u32,
}

record! {
    /// Where one distribution lies in [`Distributions`].
    pub struct DistributionId<L> {
        pub first: Int<L>,
        pub count: Int<L>,
    }
}

pub struct DiscreteSample<L: Lanes> {
    pub index: Int<L>,
    /// What is left of the random number, again from 0 to under 1.
    pub rest: Float<L>,
}

impl Distributions {
    /// Makes room for so many entries. A list takes one more than it has weights.
    pub fn reserve(&mut self, entries: usize) {
        self.cdf.reserve_exact(entries);
    }

    /// Adds a list that is not empty. If all its weights are zero, they count as equal.
    pub fn add<L: Lanes>(&mut self, weights: &[f64]) -> DistributionId<L> {
        let (first, total) = (self.cdf.len() as u32, weights.iter().sum::<f64>());
        let mut sum = 0.0;
        self.cdf.push(0.0);
        self.cdf.extend(weights.iter().map(|weight| {
            sum += if total > 0.0 { weight / total } else { 1.0 / weights.len() as f64 };
            sum as f32
        }));
        self.longest = self.longest.max(weights.len() as u32);
        DistributionId { first: first.into(), count: (weights.len() as u32).into() }
    }

    #[inline(always)]
    fn cdf_at<L: Lanes>(&self, place: Int<L>) -> Float<L> {
        place.look_up(bytemuck::cast_slice(&self.cdf)).as_float()
    }

    #[inline(always)]
    pub fn probability<L: Lanes>(&self, list: DistributionId<L>, index: Int<L>) -> Float<L> {
        self.cdf_at(list.first + index + 1) - self.cdf_at(list.first + index)
    }

    pub fn pick<L: Lanes>(&self, list: DistributionId<L>, number: Float<L>) -> DiscreteSample<L> {
        kernel!(L, {
            if self.longest == 1 {
                return DiscreteSample { index: 0.into(), rest: number };
            }
            let (mut index, mut stride) = (Int::splat(0), self.longest.next_power_of_two() / 2);
            while stride > 0 {
                let later = index + stride;
                let reached = later.lt(list.count) & self.cdf_at(list.first + later).le(number);
                (index, stride) = (reached.select(later, index), stride / 2);
            }
            let probability = self.probability(list, index);
            let rest = (number - self.cdf_at(list.first + index)) / probability;
            DiscreteSample { index, rest: rest.clamp(0.0, 1f32.next_down()) }
        })
    }
}
