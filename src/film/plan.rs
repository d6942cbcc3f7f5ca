//! Which samples a pass adds to each pixel, and whose photons they see.
//!
//! A pass is a range of *steps*, which are rendered in runs that share their photons. In a uniform
//! render a step is one sample of every pixel.

use super::STRIP_SAMPLES;
use std::ops::Range;

/// The most samples that a pixel takes for each step of a [`Pacing::Spread`] plan.
pub const MAX_SAMPLES_PER_STEP: u32 = 32;

/// Under [`Pacing::Thinning`], from sample `THIN_FROM` on, each `THINNING` steps share the photons
/// of one sample.
const THIN_FROM: u32 = 128;
const THINNING: u32 = 4;

/// How the steps of a pass map to samples and to photons.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Pacing {
    /// Step n is sample n of each pixel that takes it.
    Uniform,
    /// The same, but late steps share photons: few pixels take them, so fresh photons for each
    /// would cost more than the camera paths.
    Thinning,
    /// Step n has the photons of sample n. Each pixel's samples are spread evenly over the steps,
    /// however many they are, so they cost no more photons.
    Spread,
}

/// The samples of one pass.
#[derive(Clone, Debug)]
pub struct Plan {
    pub steps: Range<u32>,
    pub pacing: Pacing,
    /// Row by row, the sample before which each pixel stops. If it is empty, all take every step.
    pub ends: Vec<u32>,
    /// The step at which the time is expected to run out. Only a [`Pacing::Spread`] plan has one,
    /// since the bits of any other must not depend on the clock.
    pub expected_end: Option<u32>,
}

impl Plan {
    pub fn uniform(steps: Range<u32>) -> Self {
        Self { steps, pacing: Pacing::Uniform, ends: Vec::new(), expected_end: None }
    }

    /// The sample of a uniform render whose photons a step sees.
    pub fn photons_of(&self, step: u32) -> u32 {
        match step.checked_sub(THIN_FROM) {
            Some(late) if self.pacing == Pacing::Thinning => THIN_FROM + late / THINNING,
            _ => step,
        }
    }

    /// The run of steps that starts at `step`, given the first sample that has other photons.
    pub fn run_from(&self, step: u32, other_photons: u32) -> Range<u32> {
        let end = match other_photons.checked_sub(THIN_FROM) {
            Some(late) if self.pacing == Pacing::Thinning => {
                late.saturating_mul(THINNING).saturating_add(THIN_FROM)
            }
            _ => other_photons,
        };
        let most_per_step = if self.pacing == Pacing::Spread { MAX_SAMPLES_PER_STEP } else { 1 };
        step..end.min(self.steps.end).min(step + STRIP_SAMPLES as u32 / most_per_step)
    }

    /// The samples that a pixel takes in a run, if its next is `next`.
    pub fn samples_of(&self, pixel: usize, next: u32, run: &Range<u32>) -> Range<u32> {
        let end = self.ends.get(pixel).copied().unwrap_or(self.steps.end).max(next);
        if self.pacing != Pacing::Spread {
            return next..end.min(run.end).max(next);
        }
        let share = u64::from(end - next) * run.len() as u64;
        next..next + share.div_ceil(u64::from(self.steps.end - run.start)) as u32
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_thinning_run_ends_at_the_first_step_that_has_other_photons() {
        let plan = Plan { pacing: Pacing::Thinning, ..Plan::uniform(0..1000) };
        for other_photons in [8, 128, 129, 200] {
            let end = plan.run_from(0, other_photons).end;
            assert_eq!(
                [end - 1, end].map(|step| plan.photons_of(step)),
                [other_photons - 1, other_photons]
            );
        }
        assert_eq!(plan.run_from(0, u32::MAX), 0..1000);
    }

    #[test]
    fn spread_samples_are_shared_evenly_among_the_runs() {
        let plan = Plan { pacing: Pacing::Spread, ends: vec![310], ..Plan::uniform(16..40) };
        let runs = [(10, 16..24), (110, 24..32), (210, 32..40)];
        assert_eq!(runs.map(|(next, run)| plan.samples_of(0, next, &run).end), [110, 210, 310]);
    }
}
