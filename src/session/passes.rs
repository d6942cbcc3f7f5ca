//! Progressive rendering: passes of growing length, until the samples or the time run out.

use super::outputs::is_slow_to_save;
use super::{Observer, Outputs, Session, Status};
use crate::error::{Error, Result};
use crate::film::MAX_SAMPLES;
use crate::progress::Progress;
use std::ops::Range;
use std::time::{Duration, Instant};

/// How far past the deadline a pass may run before it is given up.
const GRACE: Duration = Duration::from_millis(500);

/// The task under which the renderer counts camera paths.
const RENDERING: &str = "rendering";

/// When a render stops: at a sample or at a deadline, whichever comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limit {
    /// One past the index of the last sample.
    pub end: u32,
    /// Even a render that is already late takes one sample, so that there is an image.
    pub deadline: Option<Instant>,
}

impl Limit {
    /// Stops when the film has reached sample `end`.
    pub fn samples(end: u32) -> Self {
        Self { end, deadline: None }
    }

    /// Stops this long from now.
    pub fn time(time: Duration) -> Self {
        Self { end: MAX_SAMPLES, deadline: Instant::now().checked_add(time) }
    }

    fn seconds_left(self) -> f64 {
        let left = |deadline: Instant| deadline.saturating_duration_since(Instant::now());
        self.deadline.map_or(f64::INFINITY, |deadline| left(deadline).as_secs_f64())
    }
}

impl Session<'_> {
    /// Renders one pass, unless the limit is reached, and says whether the film has grown. The
    /// first pass is one sample, and later ones take a second or two where that is efficient.
    /// After an error, such as [`Error::Cancelled`], the film is as it was before the pass.
    pub fn pass(&mut self, limit: Limit, observer: &dyn Observer) -> Result<bool> {
        if self.has_reached(limit) {
            return Ok(false);
        }
        let start = self.film.samples.end;
        let end = self.pace.next_end(start, limit.seconds_left()).min(limit.end);
        let (started, rays_before) = (Instant::now(), self.counters().rays);
        let watch = PassProgress {
            observer,
            limit,
            first: start - self.pace.samples,
            samples: start..end,
            spp: self.film.samples.len() as u32,
            rays_per_second: self.pace.rays_per_second(),
            seconds_per_sample: self.pace.seconds_per_sample(),
            earlier_seconds: self.pace.worked,
            started,
        };
        watch.show(RENDERING, 0.0);
        let outcome = self.renderer.add_samples(&mut self.film, end, &watch);
        let (took, rays) = (started.elapsed().as_secs_f64(), self.counters().rays - rays_before);
        self.pace.rays += rays;
        match outcome {
            Ok(()) => self.pace.passed(end - start, took),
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
        self.pace.saves_every_pass = is_slow_to_save(&self.film);
        let rendered = self.render_and_save(outputs, limit, observer);
        if self.film.samples.is_empty() {
            return rendered;
        }
        if self.film.samples.end < limit.end || outputs.is_worth_resuming() {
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

    fn has_reached(&self, limit: Limit) -> bool {
        let samples = &self.film.samples;
        samples.end >= limit.end || (limit.seconds_left() == 0.0 && !samples.is_empty())
    }
}

/// Turns the renderer's progress through one pass into the status of the whole render, and cancels
/// a pass that overruns the deadline.
struct PassProgress<'a> {
    observer: &'a dyn Observer,
    limit: Limit,
    /// The sample at which these passes began.
    first: u32,
    samples: Range<u32>,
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
        let Self { limit, first, ref samples, spp, rays_per_second, .. } = *self;
        let share_of_pass = if task == RENDERING { share_of_task } else { 0.0 };
        let done = f64::from(samples.start - first) + share_of_pass * samples.len() as f64;
        let (total, to_deadline) = (f64::from(limit.end - first), limit.seconds_left());
        let elapsed = self.earlier_seconds + self.started.elapsed().as_secs_f64();
        let share = match samples.start == first {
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
