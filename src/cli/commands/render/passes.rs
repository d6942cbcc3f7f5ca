//! The progressive loop: add some samples, show how far that is, and now and then save.

use super::pace::Pace;
use crate::cli::console::{Console, Status, units};
use crate::cli::images::is_slow_to_save;
use crate::error::{Error, Result};
use crate::film::Film;
use crate::progress::Progress;
use crate::render::Renderer;
use std::ops::Range;
use std::time::{Duration, Instant};

/// How far past the deadline a pass may run before it is given up.
const GRACE: Duration = Duration::from_millis(500);

/// When to stop.
#[derive(Clone, Copy)]
pub struct Goal {
    /// One past the last sample.
    pub end: u32,
    pub deadline: Option<Instant>,
}

pub struct Passes<'a> {
    goal: Goal,
    console: &'a Console,
    started: Instant,
    pace: Pace,
}

/// One call of the renderer, whose progress is a part of the whole.
struct Pass<'a> {
    of: &'a Passes<'a>,
    /// The first sample of this run.
    first: u32,
    samples: Range<u32>,
    /// With nothing on the film yet, a late image is better than none.
    may_time_out: bool,
    detail: String,
}

impl<'a> Passes<'a> {
    pub fn new(goal: Goal, console: &'a Console) -> Self {
        Self { goal, console, started: Instant::now(), pace: Pace::default() }
    }

    /// The time spent rendering, without that spent saving.
    pub fn seconds(&self) -> f64 {
        self.pace.worked
    }

    /// Fills the film up to the goal. After an error it holds every pass that was finished.
    pub fn run(
        &mut self,
        renderer: &mut Renderer,
        film: &mut Film,
        mut save: impl FnMut(&Film),
    ) -> Result<()> {
        let (first, rays_before) = (film.samples().end, renderer.counters().rays);
        self.pace.saves_every_pass = is_slow_to_save(film);
        while film.samples().end < self.goal.end && (self.left() > 0.0 || film.samples().is_empty())
        {
            if self.pace.save_is_due() {
                let saving = Instant::now();
                save(film);
                self.pace.saved(saving.elapsed().as_secs_f64());
            }
            let start = film.samples().end;
            let end = self.pace.next_end(start, self.left()).min(self.goal.end);
            let mut detail = format!("{} spp", film.samples().len());
            if start > first {
                let rays = renderer.counters().rays - rays_before;
                detail += &format!(", {}", units::ray_rate(rays, self.pace.worked));
            }
            let may_time_out = !film.samples().is_empty();
            let pass = Pass { of: self, first, samples: start..end, may_time_out, detail };
            pass.show(0.0);

            let passing = Instant::now();
            let outcome = renderer.add_samples(film, end, &pass);
            self.pace.passed(end - start, passing.elapsed().as_secs_f64());
            match outcome {
                Err(Error::Cancelled) if !self.console.cancelled() => break,
                outcome => outcome?,
            }
        }
        Ok(())
    }

    /// Seconds to the deadline.
    fn left(&self) -> f64 {
        let left = |deadline: Instant| deadline.saturating_duration_since(Instant::now());
        self.goal.deadline.map_or(f64::INFINITY, |deadline| left(deadline).as_secs_f64())
    }
}

impl Pass<'_> {
    /// Shows the nearer of the two goals.
    fn show(&self, share_of_pass: f64) {
        let Passes { goal, console, started, .. } = self.of;
        let done =
            f64::from(self.samples.start - self.first) + share_of_pass * self.samples.len() as f64;
        let elapsed = started.elapsed().as_secs_f64();
        let share =
            (done / f64::from(goal.end - self.first)).max(elapsed / (elapsed + self.of.left()));
        console.show(Status { task: "rendering", share, detail: &self.detail });
    }
}

impl Progress for Pass<'_> {
    fn report(&self, task: &str, done: u64, total: u64) {
        self.show(if task == "rendering" { done as f64 / total.max(1) as f64 } else { 0.0 });
    }

    fn cancelled(&self) -> bool {
        let overdue = |deadline: Instant| self.may_time_out && deadline.elapsed() > GRACE;
        self.of.console.cancelled() || self.of.goal.deadline.is_some_and(overdue)
    }
}
