//! Spending time where the error is, by Neyman allocation (Neyman 1934): the squared error of the
//! whole image is least when each pixel's sample count is proportional to its standard deviation
//! over the square root of its cost.
//!
//! A count that follows a pixel's own luck biases it dark, since a bright sample calls for more
//! samples, which dilute it. So does one that follows its close neighbours, whose counts follow its
//! own. The estimate of its deviation therefore narrows as the picture there converges: from a wide
//! region, to its neighbours, and last to itself, which finds the single pixels that hold a glint.
//! An unbiased plan looks only at the pixels before it in the image, which never look back at it.

use crate::film::{BATCH, Film, Look, MAX_SAMPLES, MAX_SAMPLES_PER_STEP, Pacing, PixelTally, Plan};
use rayon::prelude::*;
use std::ops::Range;
use ultraviolet::Vec4;

/// Until each pixel has measured this many samples, all are sampled alike.
const WARM_UP: u32 = 2 * BATCH;
/// The cost of generating a sample and adding it to the film, in rays.
const SAMPLE_OVERHEAD: f32 = 1.0;
/// However clean it looks, a pixel gets this share of the mean number of samples.
const LEAST_SHARE: f32 = 0.1;
/// The weight of a pixel by its distance along each axis, among the neighbours and in the region.
const NEIGHBOURS: [f32; 4] = [1.0, 0.5, 0.1, 0.02];
const REGION: [f32; 8] = [1.0; 8];
/// The weight of the pixel itself beside its neighbours.
const OWN_WEIGHT: f32 = 3.0;
/// The relative errors in the region at which the neighbours and the pixel itself are half trusted.
const HALF_TRUSTED_AT: [f32; 2] = [0.4, 0.2];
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
/// rounding them to higher powers of two, for the Sobol points' sake, gained nothing. In an
/// `unbiased` plan no pixel's count depends on its own samples.
pub fn plan(film: &Film, look: Look, steps: Range<u32>, unbiased: bool) -> Plan {
    let (tallies, length) = (film.tallies().unwrap_or_default(), steps.len() as u32);
    let ends = match steps_to_warm_up(film) {
        0 => allot(tallies, &weights(film, look, unbiased), length),
        _ => tallies.iter().map(|tally| (tally.count + length).min(MAX_SAMPLES)).collect(),
    };
    Plan { pacing: Pacing::Spread, ends, ..Plan::uniform(steps) }
}

fn cost(tally: &PixelTally) -> f32 {
    SAMPLE_OVERHEAD + tally.rays_per_sample()
}

/// What each pixel's number of samples should be in proportion to. Their mean is about 1.
fn weights(film: &Film, look: Look, unbiased: bool) -> Vec<f32> {
    let (tallies, displayed) = (film.tallies().unwrap_or_default(), look.displayed_error());
    // Displayed variance, cost, squared error and squared brightness.
    let measures = |tally: &PixelTally| {
        let (error, brightness) =
            (tally.standard_error(tally.count).unwrap_or(0.0), tally.brightness());
        let variance = displayed(brightness, error).powi(2) * tally.count as f32;
        Vec4::new(variance, cost(tally), error * error, brightness * brightness)
    };
    let own: Vec<Vec4> = tallies.par_iter().map(measures).collect();
    let width = film.window.width as usize;
    let [near, wide] =
        [&NEIGHBOURS[..], &REGION].map(|kernel| sums_around(&own, width, kernel, unbiased));
    let weight = |((&own, near), wide): ((&Vec4, Vec4), Vec4)| {
        // Noise adds its square to that of the brightness.
        let squared_error = wide.z / (wide.w - wide.z).max(f32::MIN_POSITIVE);
        let [in_neighbours, in_itself] =
            HALF_TRUSTED_AT.map(|half| 1.0 / (1.0 + (squared_error / (half * half)).powi(2)));
        let near = near + own * if unbiased { 0.0 } else { OWN_WEIGHT * in_itself };
        let [near, wide] = [near, wide].map(|sum| sum.x / sum.y.max(f32::MIN_POSITIVE));
        libm::powf(wide + (near - wide) * in_neighbours, EXPONENT)
    };
    let mut weights: Vec<f32> = own.par_iter().zip(near).zip(wide).map(weight).collect();
    let mean = weights.iter().map(|&weight| f64::from(weight)).sum::<f64>() / own.len() as f64;
    for weight in &mut weights {
        *weight = if mean > 0.0 { (*weight / mean as f32).max(LEAST_SHARE) } else { 1.0 };
    }
    weights
}

/// The sums of an image around each pixel under a separable kernel, without the pixel itself, and
/// with `only_earlier` without the pixels that come after it.
fn sums_around(
    image: &[Vec4],
    width: usize,
    kernel: &[f32],
    only_earlier: bool,
) -> impl IndexedParallelIterator<Item = Vec4> {
    // Over the pixels before it along an axis, which is `side` pixels of `stride` long, and perhaps
    // those after it.
    let beside = move |image: &[Vec4], pixel: usize, [stride, side]: [usize; 2], after: bool| {
        let (at, mut sum) = (pixel / stride % side, Vec4::zero());
        for (distance, &weight) in kernel.iter().enumerate().skip(1) {
            if distance <= at {
                sum += image[pixel - distance * stride] * weight;
            }
            if after && at + distance < side {
                sum += image[pixel + distance * stride] * weight;
            }
        }
        sum
    };
    let pixels = || (0..image.len()).into_par_iter();
    let (across, down) = ([1, width], [width, image.len() / width]);
    let rows: Vec<Vec4> = pixels().map(|at| image[at] + beside(image, at, across, true)).collect();
    pixels().map(move |at| {
        beside(image, at, across, !only_earlier) + beside(&rows, at, down, !only_earlier)
    })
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn in_an_unbiased_plan_no_pixel_is_looked_at_by_one_that_it_looks_at() {
        for bright in 0..35 {
            let image: Vec<Vec4> =
                (0..35).map(|at| Vec4::broadcast(f32::from(at == bright))).collect();
            let sees: Vec<bool> =
                sums_around(&image, 7, &REGION, true).map(|sum| sum.x > 0.0).collect();
            assert_eq!(sees, (0..35).map(|at| at > bright).collect::<Vec<_>>());
        }
    }
}
