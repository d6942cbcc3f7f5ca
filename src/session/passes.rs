//! Progressive rendering: passes of growing length, until the samples or the time run out.

use super::adaptive::PlannedPass;
use super::outputs::is_slow_to_save;
use super::{Limit, Observer, Outputs, Sampling, Session, Status};
use crate::error::{Error, Result};
use crate::film::{Holdings, MAX_SAMPLES, Threshold};
use crate::progress::Progress;
use std::time::{Duration, Instant};

/// How far past the deadline a pass may run before it is given up.
const GRACE: Duration = Duration::from_millis(500);

/// The task under which the renderer counts camera paths.
const RENDERING: &str = "rendering";

impl Session<'_> {
    /// Renders one pass, unless the limit is reached, and says whether the film has grown. The
    /// first pass is one sample, and later ones take a second or two where that is efficient.
    /// After an error, such as [`Error::Cancelled`], the film is as it was before the pass.
    pub fn pass(&mut self, limit: Limit, observer: &dyn Observer) -> Result<bool> {
        limit.check()?;
        if self.has_reached(limit) {
            return Ok(false);
        }
        let Some(PlannedPass { plan, work, work_left }) = self.plan_pass(limit)? else {
            return Ok(false);
        };
        let (started, rays_before) = (Instant::now(), self.counters().rays);
        let watch = PassProgress {
            observer,
            limit,
            earlier_work: self.pace.work,
            work,
            work_left,
            spp: self.film.mean_spp().ceil() as u32,
            rays_per_second: self.pace.rays_per_second(),
            seconds_per_sample: self.pace.seconds_per_sample(),
            earlier_seconds: self.pace.worked,
            started,
        };
        watch.show(RENDERING, 0.0);
        let outcome = self.render_planned(&plan, limit, &watch);
        let (took, rays) = (started.elapsed().as_secs_f64(), self.counters().rays - rays_before);
        self.pace.rays += rays;
        match outcome {
            Ok(()) => self.pace.passed(plan.steps.len() as u32, took),
            Err(_) => self.pace.worked += took,
        }
        match outcome {
            Err(Error::Cancelled) if watch.is_overdue() && !observer.cancelled() => Ok(false),
            outcome => outcome.map(|()| true),
        }
    }

    /// Renders passes up to the limit. After an error the film holds every pass that was finished.
    pub fn render(&mut self, limit: Limit, observer: &dyn Observer) -> Result<()> {
        while self.pass(limit, observer)? {}
        Ok(())
    }

    /// As [`Self::render`], and saves the film to `outputs` now and then and at the end. The last
    /// save is made after an error too, and is denoised if the outputs have a denoiser.
    pub fn render_to(
        &mut self,
        outputs: &mut Outputs,
        limit: Limit,
        observer: &dyn Observer,
    ) -> Result<()> {
        outputs.forget_saves();
        self.look = outputs.look();
        self.pace.saves_every_pass = is_slow_to_save(&self.film);
        let rendered = self.render_and_save(outputs, limit, observer);
        if self.film.samples.is_empty() {
            return rendered;
        }
        if !self.is_finished(limit) || outputs.is_worth_resuming() {
            outputs.add_companion(observer);
        }
        outputs.conclude(&self.film, Some(&self.identity), observer).and(rendered)
    }

    fn render_and_save(
        &mut self,
        outputs: &mut Outputs,
        limit: Limit,
        observer: &dyn Observer,
    ) -> Result<()> {
        while self.pass(limit, observer)? && !self.has_reached(limit) {
            if self.pace.save_is_due() {
                let saving = Instant::now();
                if is_slow_to_save(&self.film) || outputs.is_worth_resuming() {
                    outputs.add_companion(observer);
                }
                outputs.checkpoint(&self.film, Some(&self.identity), observer);
                self.pace.saved(saving.elapsed().as_secs_f64());
            }
        }
        Ok(())
    }

    /// Whether the film has all the samples that the limit asks for, or the time is up.
    pub fn has_reached(&self, limit: Limit) -> bool {
        self.is_finished(limit) || (limit.seconds_left() == 0.0 && !self.film.samples.is_empty())
    }

    /// Whether it has all those samples, whatever the time.
    pub(crate) fn is_finished(&self, limit: Limit) -> bool {
        self.would_be_finished(&self.film.holdings(), limit)
    }

    /// Whether a film with these samples would need no more, whatever the time.
    pub(super) fn would_be_finished(&self, held: &Holdings, limit: Limit) -> bool {
        match self.sampling(limit) {
            Sampling::Uniform => held.meet(Threshold::zero(), limit.end),
            Sampling::Noise(noise) => held.meet(Threshold { noise, look: self.look }, limit.end),
            Sampling::Adaptive => held.photons_used() >= limit.end,
        }
    }
}

/// Turns the renderer's progress through one pass into the status of the whole render, and cancels
/// a pass that overruns the deadline.
struct PassProgress<'a> {
    observer: &'a dyn Observer,
    limit: Limit,
    /// Work in samples a pixel: of the earlier passes, of this one, and of this and all later ones.
    earlier_work: f64,
    work: f64,
    work_left: f64,
    /// What the film held before the pass.
    spp: u32,
    rays_per_second: Option<f64>,
    seconds_per_sample: Option<f64>,
    /// The time spent in earlier passes.
    earlier_seconds: f64,
    started: Instant,
}

impl PassProgress<'_> {
    fn show(&self, task: &str, share_of_task: f64) {
        let Self { limit, earlier_work, work, work_left, spp, rays_per_second, .. } = *self;
        let share_of_pass = if task == RENDERING { share_of_task } else { 0.0 };
        let done = earlier_work + share_of_pass * work;
        let (total, to_deadline) = (earlier_work + work_left, limit.seconds_left());
        let elapsed = self.earlier_seconds + self.started.elapsed().as_secs_f64();
        let share = match earlier_work == 0.0 {
            true if task != RENDERING || to_deadline == 0.0 => share_of_task,
            _ => (done / total).max(elapsed / (elapsed + to_deadline)),
        };
        let seconds_left = match self.seconds_per_sample {
            Some(each) => Some(to_deadline.min(each * (total - done))),
            None => Some(to_deadline).filter(|left| left.is_finite() && limit.end == MAX_SAMPLES),
        };
        self.observer.status(&Status { task, share, seconds_left, spp, rays_per_second });
    }

    /// With nothing on the film yet, a late image is better than none.
    fn is_overdue(&self) -> bool {
        self.spp > 0 && self.limit.deadline.is_some_and(|deadline| deadline.elapsed() > GRACE)
    }
}

impl Progress for PassProgress<'_> {
    fn report(&self, task: &str, done: u64, total: u64) {
        self.show(task, done as f64 / total.max(1) as f64);
    }

    fn cancelled(&self) -> bool {
        self.observer.cancelled() || self.is_overdue()
    }
}
