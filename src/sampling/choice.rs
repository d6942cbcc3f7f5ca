//! Picking from weighted lists.

use crate::simd::{Float, Int, Lanes, kernel, record};

/// Any number of weighted lists, as running shares from 0 to 1.
#[derive(Clone, Debug, Default)]
pub struct Choices {
    shares: Vec<f32>,
    longest: u32,
}

record! {
    /// One of the lists.
    pub struct Menu<L> {
        pub first: Int<L>,
        pub count: Int<L>,
    }
}

pub struct Picked<L: Lanes> {
    pub index: Int<L>,
    pub probability: Float<L>,
    /// What is left of the random number, again from 0 to under 1.
    pub rest: Float<L>,
}

impl Choices {
    /// Adds a list that is not empty. If all its weights are zero, they count as equal.
    pub fn add<L: Lanes>(&mut self, weights: &[f64]) -> Menu<L> {
        let (first, total) = (self.shares.len() as u32, weights.iter().sum::<f64>());
        let mut sum = 0.0;
        self.shares.push(0.0);
        self.shares.extend(weights.iter().map(|weight| {
            sum += if total > 0.0 { weight / total } else { 1.0 / weights.len() as f64 };
            sum as f32
        }));
        self.longest = self.longest.max(weights.len() as u32);
        Menu { first: first.into(), count: (weights.len() as u32).into() }
    }

    #[inline(always)]
    fn share_before<L: Lanes>(&self, place: Int<L>) -> Float<L> {
        place.look_up(bytemuck::cast_slice(&self.shares)).as_float()
    }

    #[inline(always)]
    pub fn probability<L: Lanes>(&self, menu: Menu<L>, index: Int<L>) -> Float<L> {
        self.share_before(menu.first + index + 1) - self.share_before(menu.first + index)
    }

    pub fn pick<L: Lanes>(&self, menu: Menu<L>, number: Float<L>) -> Picked<L> {
        kernel!(L, {
            if self.longest == 1 {
                return Picked { index: 0.into(), probability: 1.0.into(), rest: number };
            }
            let (mut index, mut stride) = (Int::splat(0), self.longest.next_power_of_two() / 2);
            while stride > 0 {
                let later = index + stride;
                let reached =
                    later.lt(menu.count) & self.share_before(menu.first + later).le(number);
                (index, stride) = (reached.select(later, index), stride / 2);
            }
            let probability = self.probability(menu, index);
            let rest = (number - self.share_before(menu.first + index)) / probability;
            Picked { index, probability, rest: rest.clamp(0.0, 1f32.next_down()) }
        })
    }
}
