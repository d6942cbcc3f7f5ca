//! A session's next pass, under each kind of sampling.

use super::{allocation, tiles};
use crate::error::Result;
use crate::film::{Film, MAX_SAMPLES, Plan, Threshold};
use crate::progress::Progress;
use crate::render::Photons;
use crate::session::{Limit, Sampling, Session};

/// A pass, and where it lies in the render. Work is counted in samples for each pixel of the film.
pub struct PlannedPass {
    pub plan: Plan,
    /// The work of this pass.
    pub work: f64,
    /// The work of this pass and of all that are expected after it.
    pub work_left: f64,
}

impl Session<'_> {
    /// The next pass toward a limit that is not yet reached, unless it turns out that none is
    /// needed.
    pub(in crate::session) fn plan_pass(&mut self, limit: Limit) -> Result<Option<PlannedPass>> {
        let sampling = self.sampling(limit);
        if let Sampling::Noise(noise) = sampling {
            return self.toward_threshold(noise, limit);
        }
        self.padded = None;
        self.pace.set_share(1.0);
        let plan = if sampling == Sampling::Uniform {
            let start = self.film.plan_up_to(limit.end).steps.start;
            let end = self.pace.next_end(start, limit.seconds_left());
            Plan::uniform(start..end.min(limit.end))
        } else {
            let start = self.film.make_adaptive()?.state.photons_used;
            let end = self.pace.next_end(start, limit.seconds_left());
            let end = end.min(start + allocation::most_steps(&self.film)).min(limit.end);
            let unbiased = self.options.photons == Photons::Off;
            let fitting = self.pace.seconds_per_sample().map(|each| limit.seconds_left() / each);
            Plan {
                expected_end: fitting
                    .map(|steps| start.saturating_add(steps as u32).min(limit.end)),
                ..allocation::plan(&self.film, self.look, start..end, unbiased)
            }
        };
        let (work, work_left) =
            (plan.steps.len() as f64, f64::from(limit.end.saturating_sub(plan.steps.start)));
        Ok((work > 0.0).then_some(PlannedPass { plan, work, work_left }))
    }

    /// Renders a pass that [`Self::plan_pass`] has planned.
    pub(in crate::session) fn render_planned(
        &mut self,
        plan: &Plan,
        limit: Limit,
        progress: &dyn Progress,
    ) -> Result<()> {
        self.renderer.add_planned(
            self.padded.as_mut().unwrap_or(&mut self.film),
            plan,
            progress,
        )?;
        if let Some(padded) = &self.padded {
            self.film.paste(padded);
        }
        match self.sampling(limit) {
            Sampling::Uniform => Ok(()),
            Sampling::Adaptive => self.set_adaptive_state(None, MAX_SAMPLES),
            Sampling::Noise(noise) => self.survey(noise).map(drop),
        }
    }

    /// The limit's sampling, except that a part which starts after sample 0 is not sampled
    /// adaptively for a time: its samples must follow on from those of the other parts in every
    /// pixel.
    pub(in crate::session) fn sampling(&self, limit: Limit) -> Sampling {
        match limit.sampling {
            Sampling::Adaptive if self.film.samples.start > 0 => Sampling::Uniform,
            sampling => sampling,
        }
    }

    fn toward_threshold(&mut self, noise: f32, limit: Limit) -> Result<Option<PlannedPass>> {
        let unfinished = self.survey(noise)?;
        let start = unfinished.iter().map(|tile| tile.wanted.start).min();
        let Some(start) = start.filter(|&start| start < limit.end) else { return Ok(None) };
        let film = self.padded.as_ref().unwrap_or(&self.film);
        let (area, checkpoint) = (film.window.area() as f64, tiles::next_checkpoint(start));
        let sampled = unfinished.iter().filter(|tile| tile.wanted.start < checkpoint);
        self.pace.set_share(sampled.map(|tile| tile.pixels() as f64).sum::<f64>() / area);
        let end = self.pace.next_end(start, limit.seconds_left()).min(checkpoint).min(limit.end);
        let plan = tiles::plan(film, &unfinished, start..end);
        let work = film.paths_of(&plan) as f64 / area;
        let paths_left: f64 = unfinished.iter().map(|tile| tile.paths_left(limit.end)).sum();
        Ok(Some(PlannedPass { plan, work, work_left: work.max(paths_left / area) }))
    }

    /// Finds the tiles that are not under a threshold, and notes on the film how far they have got.
    fn survey(&mut self, noise: f32) -> Result<Vec<tiles::Unfinished>> {
        let threshold = Threshold { noise, look: self.look };
        self.film.make_adaptive()?;
        let Film { size, window: crop, .. } = self.film;
        let window = tiles::padded(crop, size);
        if window != crop && self.padded.is_none() {
            let padded = Film::new(size, window, self.film.samples.start)?;
            let mut padded = padded.with_channels(&self.film.channels());
            padded.make_adaptive()?;
            padded.paste(&self.film);
            self.padded = Some(padded);
        }
        let unfinished =
            tiles::unfinished(self.padded.as_ref().unwrap_or(&self.film), crop, threshold);
        let reached = unfinished.iter().map(|tile| tile.level).min();
        self.set_adaptive_state(Some(threshold), reached.unwrap_or(MAX_SAMPLES))?;
        Ok(unfinished)
    }

    fn set_adaptive_state(&mut self, threshold: Option<Threshold>, reached: u32) -> Result<()> {
        let state = &mut self.film.make_adaptive()?.state;
        (state.threshold, state.reached) = (threshold, reached);
        self.film.fit_samples_to_tallies();
        Ok(())
    }
}
