//! Means, intervals and significance.
//!
//! Noise multiplies a time rather than adding to it, so everything here works on logarithms: means
//! are geometric, and the interval of a ratio is that of its inverse turned over.

use serde::{Deserialize, Serialize};
use std::f64::consts::FRAC_2_PI;

/// The chance that an interval misses, or that noise alone is called significant.
pub const RISK: f64 = 0.05;

/// A geometric mean and its 95% confidence interval.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Estimate {
    pub value: f64,
    pub low: f64,
    pub high: f64,
}

impl Estimate {
    /// Half the width of the interval.
    pub fn margin(self) -> f64 {
        (self.high - self.low) / 2.0
    }

    fn around(log: f64, error: f64, freedom: usize) -> Self {
        let reach = critical_t(freedom) * error;
        Self { value: log.exp(), low: (log - reach).exp(), high: (log + reach).exp() }
    }
}

/// The logarithms of two or more positive samples.
#[derive(Clone, Copy)]
pub struct Spread {
    count: usize,
    mean: f64,
    variance: f64,
}

impl Spread {
    pub fn of(samples: impl IntoIterator<Item = f64>) -> Self {
        let logs: Vec<f64> = samples.into_iter().map(f64::ln).collect();
        let count = logs.len();
        let mean = logs.iter().sum::<f64>() / count as f64;
        let squares: f64 = logs.iter().map(|log| (log - mean).powi(2)).sum();
        Self { count, mean, variance: squares / (count - 1) as f64 }
    }

    pub fn estimate(self) -> Estimate {
        Estimate::around(self.mean, self.squared_error().sqrt(), self.count - 1)
    }

    /// The standard deviation, as a share of the mean.
    pub fn scatter(self) -> f64 {
        self.variance.sqrt()
    }

    /// Welch's test on independent samples: the ratio of the means, and the chance of one as far
    /// from 1 if there were no difference.
    pub fn over(self, other: Self) -> (Estimate, f64) {
        let (gap, squared) = (self.mean - other.mean, self.squared_error() + other.squared_error());
        let doubt = |side: Self| side.squared_error().powi(2) / (side.count - 1) as f64;
        let freedom = (squared.powi(2) / (doubt(self) + doubt(other)) + 1e-9).max(1.0) as usize;
        let t = if gap == 0.0 { 0.0 } else { gap.abs() / squared.sqrt() };
        (Estimate::around(gap, squared.sqrt(), freedom), chance_beyond(t, freedom))
    }

    fn squared_error(self) -> f64 {
        self.variance / self.count as f64
    }
}

/// Holm's (1979) rule: which of many tests are significant, at a [`RISK`] for all together.
pub fn significant(chances: &[f64]) -> Vec<bool> {
    let mut sorted = chances.to_vec();
    sorted.sort_by(f64::total_cmp);
    let fails = |&(rank, chance): &(usize, f64)| chance * (chances.len() - rank) as f64 > RISK;
    let first_failure = sorted.into_iter().enumerate().find(fails);
    chances.iter().map(|&chance| first_failure.is_none_or(|(_, bar)| chance < bar)).collect()
}

/// Both tails of Student's distribution: Abramowitz and Stegun, 26.7.3 and 26.7.4.
fn chance_beyond(t: f64, freedom: usize) -> f64 {
    let angle = (t / (freedom as f64).sqrt()).atan();
    let (sine, cosine) = angle.sin_cos();
    let odd = freedom % 2 == 1;
    let (mut term, mut sum) = (if odd { cosine } else { 1.0 }, 0.0);
    for power in (freedom % 2..freedom - 1).step_by(2) {
        sum += term;
        term *= cosine * cosine * (power + 1) as f64 / (power + 2) as f64;
    }
    (1.0 - if odd { FRAC_2_PI * (angle + sine * sum) } else { sine * sum }).max(0.0)
}

fn critical_t(freedom: usize) -> f64 {
    let halve = |(low, high): (f64, f64), _| {
        let middle = (low + high) / 2.0;
        if chance_beyond(middle, freedom) > RISK { (middle, high) } else { (low, middle) }
    };
    (0..40).fold((0.0, 16.0), halve).1
}
