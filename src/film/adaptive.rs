//! An adaptive film: one whose pixels hold different numbers of samples, and know their error.

use super::buffer::PixelBuffer;
use super::{Film, Look, MAX_SAMPLES, PixelTally, Plan, Rows, Window};
use crate::error::Result;
use crate::progress::Progress;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use std::ops::Range;

/// The pixels along the side of the squares that reach a [`Threshold`] together.
pub const TILE: u32 = 16;

/// What an adaptive film has beside its sums.
#[derive(Clone, Debug, PartialEq)]
pub struct Adaptive {
    /// Row by row over the window.
    pub tallies: PixelBuffer<PixelTally>,
    pub state: AdaptiveState,
}

impl Adaptive {
    pub(super) fn copy(&self, progress: &dyn Progress) -> Result<Self> {
        Ok(Self { tallies: self.tallies.copy(progress)?, ..*self })
    }
}

/// How far an adaptive render has got.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct AdaptiveState {
    /// The noise threshold of its last pass, or `None` if that pass shared out time by error.
    pub threshold: Option<Threshold>,
    /// Each pixel has the samples before this one, or is under the threshold. It is [`MAX_SAMPLES`]
    /// once none needs more.
    pub reached: u32,
    /// The first sample index whose photons no pass has used yet.
    pub photons_used: u32,
}

/// The error at which sampling stops.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Threshold {
    /// As a share of white.
    pub noise: f32,
    /// How the error is displayed.
    #[serde(flatten)]
    pub look: Look,
}

impl Threshold {
    /// That of uniform sampling, which never stops.
    pub fn zero() -> Self {
        Self { noise: 0.0, look: Look::default() }
    }
}

/// The samples that a film holds, as a file's label gives them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Holdings {
    pub samples: Range<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub adaptive: Option<AdaptiveHoldings>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct AdaptiveHoldings {
    /// The samples of all pixels together.
    pub paths: u64,
    #[serde(flatten)]
    pub state: AdaptiveState,
}

impl Holdings {
    /// The samples of all pixels together, in a film with this many pixels.
    pub fn paths(&self, pixels: usize) -> u64 {
        self.adaptive.map_or(pixels as u64 * self.samples.len() as u64, |adaptive| adaptive.paths)
    }

    /// Each pixel has the samples before this one, or needs no more.
    pub fn reached(&self) -> u32 {
        self.adaptive.map_or(self.samples.end, |adaptive| adaptive.state.reached)
    }

    pub fn threshold(&self) -> Option<Threshold> {
        self.adaptive.map_or(Some(Threshold::zero()), |adaptive| adaptive.state.threshold)
    }

    pub fn photons_used(&self) -> u32 {
        self.adaptive.map_or(self.samples.end, |adaptive| adaptive.state.photons_used)
    }

    /// Whether each pixel is known to be under a threshold, or to have the samples before `end`.
    pub fn meet(&self, wanted: Threshold, end: u32) -> bool {
        let is_as_strict = |held: Threshold| {
            held.noise == 0.0 || (held.look == wanted.look && held.noise <= wanted.noise)
        };
        self.threshold().is_some_and(is_as_strict) && self.reached() >= end
    }
}

impl Film {
    /// The number of samples in each pixel, row by row from the top of the window.
    pub fn sample_counts(&self) -> Vec<u32> {
        (0..self.window.area()).map(|pixel| self.count(pixel)).collect()
    }

    /// The mean of [`Self::sample_counts`].
    pub fn mean_spp(&self) -> f64 {
        self.holdings().paths(self.window.area()) as f64 / self.window.area() as f64
    }

    /// The standard error of each pixel's brightness, which is the mean of its linear red, green
    /// and blue. Only adaptive sampling measures it.
    pub fn errors(&self) -> Option<Vec<f32>> {
        self.adaptive.is_some().then(|| self.gather(1, |y, row| self.read_errors(y, row)))
    }

    /// The root mean square of the pixels' errors as displayed, as a share of white. It is known
    /// once adaptive sampling has measured a few samples of each pixel.
    pub fn noise(&self, look: Look) -> Option<f32> {
        let (tallies, displayed) = (self.tallies()?, look.displayed_error());
        let square = |tally: &PixelTally| {
            let error = displayed(tally.brightness(), tally.standard_error(tally.count)?);
            Some(f64::from(error * error))
        };
        let rows = tallies.par_chunks(self.window.width as usize);
        let rows: Option<Vec<f64>> = rows.map(|row| row.iter().map(square).sum()).collect();
        Some((rows?.iter().sum::<f64>() / tallies.len() as f64).sqrt() as f32)
    }

    /// Fills `row` with row `y` of [`Self::errors`]. A pixel with too few samples to tell is given
    /// its own brightness as its error.
    pub(crate) fn read_errors(&self, y: usize, row: &mut [f32]) {
        let mut colours = vec![[0.0; 3]; row.len()];
        self.read_row(y, &mut colours);
        let tallies = self.tallies().unwrap_or_default().iter().skip(y * row.len());
        for ((error, tally), colour) in row.iter_mut().zip(tallies).zip(colours) {
            *error = tally.standard_error(tally.count).unwrap_or(colour.iter().sum::<f32>() / 3.0);
        }
    }

    pub(crate) fn tallies(&self) -> Option<&[PixelTally]> {
        self.adaptive.as_ref().map(|adaptive| &*adaptive.tallies)
    }

    /// The samples in one pixel's sums.
    pub(super) fn count(&self, pixel: usize) -> u32 {
        self.tallies().map_or(self.samples.len() as u32, |tallies| tallies[pixel].count)
    }

    /// The index of one pixel's next sample.
    pub(crate) fn next_sample(&self, pixel: usize) -> u32 {
        self.tallies().map_or(self.samples.end, |tallies| tallies[pixel].next(self.samples.start))
    }

    pub(crate) fn holdings(&self) -> Holdings {
        let adaptive = self.adaptive.as_ref().map(|Adaptive { tallies, state }| {
            let paths = tallies.par_iter().map(|tally| u64::from(tally.count)).sum();
            AdaptiveHoldings { paths, state: *state }
        });
        Holdings { samples: self.samples(), adaptive }
    }

    /// Gives each pixel a tally, if it has none. Fails if memory is short.
    pub(crate) fn make_adaptive(&mut self) -> Result<&mut Adaptive> {
        if self.adaptive.is_none() {
            let bytes = Self::adaptive_bytes(self.window);
            Self::check_room(self.window, &self.aov_channels(), bytes)?;
        }
        let (Range { start, end }, area) = (self.samples(), self.window.area());
        Ok(self.adaptive.get_or_insert_with(|| {
            let mut tallies = PixelBuffer::zeroed(area);
            tallies.fill(PixelTally::of(end - start));
            let reached = if end > start { end } else { 0 };
            let threshold = Some(Threshold::zero());
            Adaptive { tallies, state: AdaptiveState { threshold, reached, photons_used: end } }
        }))
    }

    /// What adaptive sampling adds to [`Self::working_bytes`]: two sets of tallies, a plan, and
    /// the three images from which that is made.
    pub(crate) fn adaptive_bytes(window: Window) -> u64 {
        window.area() as u64 * (2 * size_of::<PixelTally>() + (4 + 3 * 4) * size_of::<f32>()) as u64
    }

    /// The plan that brings every pixel up to sample `end`.
    pub(crate) fn plan_up_to(&self, end: u32) -> Plan {
        let least =
            |tallies: &[PixelTally]| tallies.iter().map(|it| it.next(self.samples.start)).min();
        Plan::uniform(self.tallies().and_then(least).unwrap_or(self.samples.end)..end)
    }

    /// The paths that a plan takes.
    pub(crate) fn paths_of(&self, plan: &Plan) -> u64 {
        let paths = |pixel| plan.samples_of(pixel, self.next_sample(pixel), &plan.steps).len();
        match self.adaptive {
            Some(_) => (0..self.window.area()).into_par_iter().map(|at| paths(at) as u64).sum(),
            None => self.window.area() as u64 * plan.steps.len() as u64,
        }
    }

    /// Records that a plan has been rendered.
    pub(crate) fn note_rendered(&mut self, plan: &Plan) {
        let Some(last) = plan.steps.clone().last() else { return };
        let Some(Adaptive { state, .. }) = &mut self.adaptive else {
            return self.samples.end = plan.steps.end;
        };
        state.photons_used = state.photons_used.max(plan.photons_of(last) + 1);
        if plan.ends.is_empty() {
            (state.threshold, state.reached) = (Some(Threshold::zero()), plan.steps.end);
        }
        self.fit_samples_to_tallies();
    }

    /// Makes `samples` end with the pixel that has the most. A part whose pixels all met the
    /// threshold before its first sample holds none, but claims one, so that it counts as finished
    /// and not as empty.
    pub(crate) fn fit_samples_to_tallies(&mut self) {
        let Some(Adaptive { tallies, state }) = &self.adaptive else { return };
        let most = tallies.par_iter().map(|tally| tally.count).max().unwrap_or(0);
        let is_finished = state.threshold.is_some() && state.reached == MAX_SAMPLES;
        self.samples.end = self.samples.start + most.max(is_finished.into());
    }
}
