//! The range of each kind of number in a scene. The builder and the JSON Schema both use them.

use super::error::{At, BuildError, Built};
use crate::geometry::MAX_COORDINATE;
use crate::tools::bubbles::MAX_SPREAD;
use ultraviolet::DVec3;

/// The numbers from `least` to `most`, with words that describe them.
#[derive(Clone, Copy)]
pub struct Range {
    pub least: f64,
    pub most: f64,
    pub wanted: &'static str,
}

const fn range(least: f64, most: f64, wanted: &'static str) -> Range {
    Range { least, most, wanted }
}

pub const REAL: Range = range(-MAX_COORDINATE, MAX_COORDINATE, "a number from -1e12 to 1e12");
pub const POSITIVE: Range = range(1e-12, MAX_COORDINATE, "a number above zero, from 1e-12 to 1e12");
pub const NON_NEGATIVE: Range = range(0.0, MAX_COORDINATE, "a number from 0 to 1e12");
pub const FINITE_NON_NEGATIVE: Range = range(0.0, f32::MAX as f64, "a finite number, 0 or more");
pub const FRACTION: Range = range(0.0, 1.0, "a number from 0 to 1");
pub const SPREAD: Range =
    range(0.0, MAX_SPREAD, "the standard deviation of the radii's logarithm, from 0 to 1.5");
pub const IOR: Range =
    range(0.1, 10.0, "an index of refraction from 0.1 to 10 (ice has 1.31, glass 1.5)");
pub const ABBE: Range =
    range(5.0, 1e4, "an Abbe number from 5 to 10,000 (water has 56, dense flint 26)");
pub const ANISOTROPY: Range = range(-0.99, 0.99, "a mean cosine from -0.99 to 0.99");
pub const NOISE: Range =
    range(1e-5, 0.5, "a share of white from 0.00001 to 0.5, such as 0.01 for 2.5 levels of 255");
pub const ANGLE: Range = range(0.0, 179.0, "an angle from 0 to 179 degrees");
pub const FOV: Range = range(1e-3, 179.0, "an angle from 0.001 to 179 degrees");

pub const MAX_IMAGE_SIDE: u64 = 32_768;
pub const MAX_SPP: u64 = 1 << 24;
pub const MAX_BOUNCES: u64 = 1_000_000;
pub const MAX_PRIORITY: u64 = 1_000_000_000;

impl Range {
    pub fn contains(self, value: f64) -> bool {
        (self.least..=self.most).contains(&value)
    }

    /// Refuses the first of a key's values that is out of range.
    pub fn check(self, key: &str, values: impl IntoIterator<Item = f64>) -> Built<()> {
        let wrong = values.into_iter().find(|&value| !self.contains(value));
        wrong.map_or(Ok(()), |value| Err(not_allowed(value, self.wanted).at(key)))
    }

    /// The same for values that have been rounded to f32, perhaps across an end of the range.
    pub fn check_f32(self, key: &str, values: impl IntoIterator<Item = f32>) -> Built<()> {
        let [least, most] = [self.least, self.most].map(|end| f64::from(end as f32));
        Self { least, most, ..self }.check(key, values.into_iter().map(f64::from))
    }

    pub fn check_vector(self, key: &str, vector: DVec3) -> Built<()> {
        self.check(key, <[f64; 3]>::from(vector))
    }
}

/// Refuses a whole number outside `least..=most`.
pub fn check_whole(key: &str, value: u32, least: u64, most: u64) -> Built<()> {
    if (least..=most).contains(&value.into()) {
        return Ok(());
    }
    Err(not_allowed(value.into(), &whole_numbers(least, most)).at(key))
}

/// Describes a range of whole numbers.
pub fn whole_numbers(least: u64, most: u64) -> String {
    format!("a whole number from {least} to {}", grouped(most))
}

pub fn not_allowed(value: f64, wanted: &str) -> BuildError {
    let shown = format!("{value:?}");
    let problem = format!("{} is not allowed here", shown.trim_end_matches(".0"));
    BuildError::new(problem, format!("write {wanted}"))
}

/// The number with commas between its thousands.
pub fn grouped(number: u64) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}
