//! Whether two renders that round differently differ by more than chance.
//!
//! Both draw the same random numbers, so a pixel differs only where a last bit sent a path another
//! way. If neither render is favoured, each such difference is as likely to have the other sign,
//! whatever the other pixels do. The sum of the differences then passes t times the root of the sum
//! of their squares with a chance of at most 2 exp(-t^2 / 2), by Hoeffding's inequality. That holds
//! for any number of samples and any fireflies, which a t-test does not.

use super::Variant;
use crate::film::Film;
use serde::Serialize;

/// The sums are over the whole image and over this many tiles a side, in each channel.
const TILES: usize = 4;
const FALSE_ALARM_RATE: f64 = 1e-6;
/// A pixel within this share of its twin has only been rounded differently, which may well favour
/// one side.
const ROUNDING: f64 = 1e-3;

/// A test of the portable instruction set against one that fuses multiplication and addition.
#[derive(Clone, Debug, Serialize)]
pub struct StatisticalTest {
    /// The two renders. They have no photons, which would tie pixels to one another.
    pub between: [Variant; 2],
    /// The mean radiance of each.
    pub means: [f64; 2],
    /// The largest difference of any region and channel, in standard errors.
    pub score: f64,
    /// The score above which the two differ.
    pub limit: f64,
    /// At most how often equally good renders pass the limit.
    pub false_alarm_rate: f64,
}

impl StatisticalTest {
    pub(super) fn of(between: [Variant; 2], films: &[Film; 2]) -> Self {
        let [width, height] = films[0].size.map(|side| side as usize);
        let mut regions = [[(0.0, 0.0); 3]; TILES * TILES + 1];
        for (at, (a, b)) in films[0].radiance.iter().zip(films[1].radiance.iter()).enumerate() {
            let tile = at / width * TILES / height * TILES + at % width * TILES / width;
            for channel in (0..3).filter(|&i| (a[i] - b[i]).abs() > ROUNDING * a[i].max(b[i])) {
                for region in [tile, TILES * TILES] {
                    let (sum, squares) = &mut regions[region][channel];
                    *sum += a[channel] - b[channel];
                    *squares += (a[channel] - b[channel]).powi(2);
                }
            }
        }
        let tests = regions.as_flattened();
        let scores = tests.iter().map(|&(sum, squares): &(f64, f64)| sum.abs() / squares.sqrt());
        let mean = |film: &Film| {
            film.radiance.as_flattened().iter().sum::<f64>()
                / (3 * width * height) as f64
                / film.weight()
        };
        Self {
            between,
            means: films.each_ref().map(mean),
            // A region with no difference scores NaN, which `max` passes over.
            score: scores.fold(0.0, f64::max),
            limit: (2.0 * libm::log(2.0 * tests.len() as f64 / FALSE_ALARM_RATE)).sqrt(),
            false_alarm_rate: FALSE_ALARM_RATE,
        }
    }

    /// Whether chance accounts for the difference.
    pub fn holds(&self) -> bool {
        self.score <= self.limit
    }
}
