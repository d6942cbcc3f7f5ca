//! Geometric means, confidence intervals by Student's t, Welch's test and Holm's correction.
//!
//! Noise multiplies a time rather than adding to it, so everything here works on logarithms: means
//! are geometric, and the interval of a / b is the reciprocal of that of b / a.

use serde::{Deserialize, Serialize};
use statrs::distribution::{ContinuousCDF, StudentsT};

/// The chance that an interval misses, or that noise alone is called significant.
pub const ALPHA: f64 = 0.05;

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

    fn around(log: f64, error: f64, freedom: f64) -> Self {
        let reach = students_t(freedom).inverse_cdf(1.0 - ALPHA / 2.0) * error;
        Self { value: log.exp(), low: (log - reach).exp(), high: (log + reach).exp() }
    }
}

/// The mean and variance of the logarithms of two or more positive samples.
#[derive(Clone, Copy)]
pub struct LogMoments {
    count: usize,
    mean: f64,
    variance: f64,
}

impl LogMoments {
    pub fn of(samples: impl IntoIterator<Item = f64>) -> Self {
        let logs: Vec<f64> = samples.into_iter().map(f64::ln).collect();
        let count = logs.len();
        let mean = logs.iter().sum::<f64>() / count as f64;
        let squares: f64 = logs.iter().map(|log| (log - mean).powi(2)).sum();
        Self { count, mean, variance: squares / (count - 1) as f64 }
    }

    pub fn estimate(self) -> Estimate {
        Estimate::around(self.mean, self.squared_error().sqrt(), (self.count - 1) as f64)
    }

    /// The standard deviation, as a share of the mean.
    pub fn scatter(self) -> f64 {
        self.variance.sqrt()
    }

    /// Welch's test on independent samples: the ratio of the means, and its two-tailed p-value.
    pub fn over(self, other: Self) -> (Estimate, f64) {
        let (gap, squared) = (self.mean - other.mean, self.squared_error() + other.squared_error());
        let term = |side: Self| side.squared_error().powi(2) / (side.count - 1) as f64;
        let freedom = (squared.powi(2) / (term(self) + term(other)) + 1e-9).max(1.0).floor();
        let t = if gap == 0.0 { 0.0 } else { gap.abs() / squared.sqrt() };
        (Estimate::around(gap, squared.sqrt(), freedom), 2.0 * students_t(freedom).sf(t))
    }

    fn squared_error(self) -> f64 {
        self.variance / self.count as f64
    }
}

/// Which of many tests are significant, at a family-wise error rate of [`ALPHA`] (Holm 1979).
pub fn significant(p_values: &[f64]) -> Vec<bool> {
    let mut sorted = p_values.to_vec();
    sorted.sort_by(f64::total_cmp);
    let fails = |&(rank, p): &(usize, f64)| p * (p_values.len() - rank) as f64 > ALPHA;
    let first_failure = sorted.into_iter().enumerate().find(fails);
    p_values.iter().map(|&p| first_failure.is_none_or(|(_, bar)| p < bar)).collect()
}

fn students_t(freedom: f64) -> StudentsT {
    StudentsT::new(0.0, 1.0, freedom).expect("at least one degree of freedom")
}
