//! Spending time where the error is, by Neyman allocation (Neyman 1934): the squared error of the
//! whole image is least when each pixel's sample count is proportional to its standard deviation
//! over the square root of its cost.
//!
//! Choosing a pixel's count from its own samples biases it dark, since a bright sample calls for
//! more samples, which dilute it. So its deviation is estimated from its neighbours, and its own
//! samples count only as far as the neighbours have converged. That still finds a single pixel that
//! holds a glint, and the bias falls as one over the number of samples.

use crate::film::{BATCH, Film, Look, MAX_SAMPLES, MAX_SAMPLES_PER_STEP, Pacing, PixelTally, Plan};
use rayon::prelude::*;
use std::ops::Range;
use ultraviolet::Vec4;

/// Until each pixel has measured this many samples, all are sampled alike.
const WARM_UP: u32 = 2 * BATCH;
/// The cost of generating a sample and adding it to the film, in rays.
const SAMPLE_OVERHEAD: f32 = 1.0;
/// However clean it looks, a pixel gets this share of the mean number of samples.
const LEAST_SHARE: f32 = 0.08;
/// The weights of a neighbour by its distance along each axis.
const KERNEL: [f32; 4] = [1.0, 0.5, 0.1, 0.02];
/// The weight of the pixel itself, and the relative error around it at which that is halved.
const OWN_WEIGHT: f32 = 3.0;
const DOUBTFUL_ERROR: f32 = 0.25;
/// The power of variance over cost. It is under Neyman's 1/2, since the variances are only
/// estimates. All these constants were tuned on five scenes of ice.
const EXPONENT: f32 = 0.45;

/// The most steps that can be planned at once from what the film knows.
pub fn most_steps(film: &Film) -> u32 {
    let step = film.adaptive.as_ref().map_or(0, |adaptive| adaptive.state.photons_used);
    match steps_to_warm_up(film) {
        0 => (step / 2).max(1),
        steps => steps,
    }
}

fn steps_to_warm_up(film: &Film) -> u32 {
    let measured = film.tallies().unwrap_or_default().par_iter().map(|tally| tally.measured).min();
    WARM_UP.saturating_sub(measured.unwrap_or(0))
}

/// Shares out samples that cost as much as `steps` of a uniform render. Counts are whole batches;
/// rounding them to higher powers of two, for the Sobol points' sake, gained nothing. An `unbiased`
/// plan never looks at a pixel's own samples.
pub fn plan(film: &Film, look: Look, steps: Range<u32>, unbiased: bool) -> Plan {
    let (tallies, length) = (film.tallies().unwrap_or_default(), steps.len() as u32);
    let ends = match steps_to_warm_up(film) {
        0 => allot(tallies, &weights(film, look, unbiased), length),
        _ => tallies.iter().map(|tally| (tally.count + length).min(MAX_SAMPLES)).collect(),
    };
    Plan { steps, pacing: Pacing::Spread, ends }
}

fn cost(tally: &PixelTally) -> f32 {
    SAMPLE_OVERHEAD + tally.rays_per_sample()
}

/// What each pixel's number of samples should be in proportion to. Their mean is about 1.
fn weights(film: &Film, look: Look, unbiased: bool) -> Vec<f32> {
    let (tallies, displayed) = (film.tallies().unwrap_or_default(), look.displayed_error());
    // Displayed variance, cost, squared error in units of `DOUBTFUL_ERROR`, and brightness.
    let measures = |tally: &PixelTally| {
        let (error, brightness) =
            (tally.standard_error(tally.count).unwrap_or(0.0), tally.brightness());
        let variance = displayed(brightness, error).powi(2) * tally.count as f32;
        Vec4::new(variance, cost(tally), (error / DOUBTFUL_ERROR).powi(2), brightness)
    };
    let own: Vec<Vec4> = tallies.par_iter().map(measures).collect();
    let weight = |pixel| {
        let (around, total) = mean_around(&own, pixel, film.window.width as usize);
        let trust = (1.0 / (1.0 + around.z / around.w.powi(2))).max(0.0);
        let sum = around * total + own[pixel] * if unbiased { 0.0 } else { OWN_WEIGHT * trust };
        libm::powf(sum.x / sum.y.max(f32::MIN_POSITIVE), EXPONENT)
    };
    let mut weights: Vec<f32> = (0..own.len()).into_par_iter().map(weight).collect();
    let mean = weights.iter().map(|&weight| f64::from(weight)).sum::<f64>() / own.len() as f64;
    for weight in &mut weights {
        *weight = if mean > 0.0 { (*weight / mean as f32).max(LEAST_SHARE) } else { 1.0 };
    }
    weights
}

/// The mean of an image around a pixel under [`KERNEL`], without the pixel itself, and its whole
/// weight.
fn mean_around(image: &[Vec4], pixel: usize, width: usize) -> (Vec4, f32) {
    let (x, y, reach) = (pixel % width, pixel / width, KERNEL.len() - 1);
    let around = |at: usize, side: usize| at.saturating_sub(reach)..side.min(at + reach + 1);
    let (mut sum, mut total) = (Vec4::zero(), f32::MIN_POSITIVE);
    for row in around(y, image.len() / width) {
        for column in around(x, width).filter(|&column| (column, row) != (x, y)) {
            let weight = KERNEL[row.abs_diff(y)] * KERNEL[column.abs_diff(x)];
            (sum, total) = (sum + image[row * width + column] * weight, total + weight);
        }
    }
    (sum / total, total)
}

/// Each pixel's new count: its weight times a common factor, but never less than it has. Bisection
/// finds the factor that spends the cost of `steps` uniform samples.
fn allot(tallies: &[PixelTally], weights: &[f32], steps: u32) -> Vec<u32> {
    let more = |tally: &PixelTally, share: f32| {
        let most = (tally.count + MAX_SAMPLES_PER_STEP * steps).min(MAX_SAMPLES);
        (share as u32 / BATCH * BATCH).clamp(tally.count, most) - tally.count
    };
    let costs: Vec<f32> = tallies.par_iter().map(cost).collect();
    let spent = |level: f32| -> f64 {
        let pixels = tallies.par_iter().zip(weights).zip(&costs);
        pixels.map(|((it, weight), cost)| f64::from(more(it, weight * level) as f32 * cost)).sum()
    };
    let budget = f64::from(steps) * costs.iter().map(|&cost| f64::from(cost)).sum::<f64>();
    let (mut low, mut high) = (1.0, MAX_SAMPLES as f32 / LEAST_SHARE);
    for _ in 0..14 {
        let middle = f32::sqrt(low * high);
        if spent(middle) < budget { low = middle } else { high = middle }
    }
    tallies.par_iter().zip(weights).map(|(it, weight)| it.count + more(it, weight * high)).collect()
}
