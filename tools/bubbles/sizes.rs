//! Log-normal sizes, as factors on a median radius.

use super::random::Random;

/// The distribution is cut off this many standard deviations from its middle.
const CUT_OFF: f64 = 3.5;

/// A part of a log-normal distribution. A *rank* is the share of all sizes that are larger.
#[derive(Clone, Copy)]
pub struct Sizes {
    /// The standard deviation of the logarithm.
    spread: f64,
    ranks: [f64; 2],
}

impl Sizes {
    pub fn new(spread: f64) -> Self {
        Self { spread, ranks: [0.0, 1.0] }
    }

    pub fn vary(self) -> bool {
        self.spread > 0.0
    }

    /// Size classes about one standard deviation wide, the largest first, and how many of `count`
    /// are in each.
    pub fn classes(self, count: usize) -> Vec<(Self, usize)> {
        let edges: &[f64] =
            if self.vary() { &[0.0, 0.006, 0.05, 0.2, 0.5, 0.84, 1.0] } else { &[0.0, 1.0] };
        let larger = |rank: f64| (rank * count as f64).round() as usize;
        let class = |ends: &[f64]| {
            let ranks = [ends[0], ends[1]].map(|rank| larger(rank) as f64 / count as f64);
            (Self { ranks, ..self }, larger(ends[1]) - larger(ends[0]))
        };
        edges.windows(2).map(class).filter(|class| class.1 > 0).collect()
    }

    /// The size at a `share` of the way from the largest to the smallest.
    pub fn at(self, share: f64) -> f64 {
        if !self.vary() {
            return 1.0;
        }
        let rank = self.ranks[0] + (self.ranks[1] - self.ranks[0]) * share;
        libm::exp(self.spread * upper_quantile(rank))
    }

    pub fn largest(self) -> f64 {
        self.at(0.0)
    }

    /// Takes no random number unless the sizes vary.
    pub fn sample(self, random: &mut Random) -> f64 {
        if self.vary() { self.at(random.unit()) } else { 1.0 }
    }

    /// The mean of a power of the size.
    pub fn moment(self, power: f64) -> f64 {
        if !self.vary() {
            return 1.0;
        }
        const STEPS: u32 = 4096;
        let at = |step| libm::pow(self.at((f64::from(step) + 0.5) / f64::from(STEPS)), power);
        (0..STEPS).map(at).sum::<f64>() / f64::from(STEPS)
    }
}

/// The value that a standard normal variable exceeds with this probability, to within 0.0005
/// (Abramowitz and Stegun 1964, formula 26.2.23).
fn upper_quantile(probability: f64) -> f64 {
    let t = (-2.0 * libm::log(probability.min(1.0 - probability).max(1e-9))).sqrt();
    let above = 2.515517 + t * (0.802853 + t * 0.010328);
    let below = 1.0 + t * (1.432788 + t * (0.189269 + t * 0.001308));
    (t - above / below).min(CUT_OFF).copysign(0.5 - probability)
}
