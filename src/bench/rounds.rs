//! Interleaved timing: each round runs every job once, so that a slow spell of the machine falls
//! on all of them alike.

use crate::error::Result;
use crate::progress::Progress;
use std::time::Instant;

/// A source of time.
pub trait Clock: Sync {
    /// Seconds since some fixed moment.
    fn now(&self) -> f64;
}

/// The time that passes in the world.
pub struct WallClock(Instant);

impl WallClock {
    pub fn start() -> Self {
        Self(Instant::now())
    }
}

impl Clock for WallClock {
    fn now(&self) -> f64 {
        self.0.elapsed().as_secs_f64()
    }
}

#[derive(Clone, Copy)]
pub struct Rounds<'a> {
    pub count: usize,
    pub clock: &'a dyn Clock,
    pub progress: &'a dyn Progress,
}

impl Rounds<'_> {
    /// The seconds that `run` takes on each job in each round. The jobs should be warm.
    ///
    /// Each round starts one job further on. What `run` returns is dropped off the clock.
    pub fn take<J, T>(
        self,
        task: &str,
        jobs: &[J],
        mut run: impl FnMut(&J) -> Result<T>,
    ) -> Result<Vec<Vec<f64>>> {
        let mut seconds = vec![Vec::new(); jobs.len()];
        let turns = self.count * jobs.len();
        for turn in 0..turns {
            self.progress.report(task, turn as u64, turns as u64);
            let job = (turn + turn / jobs.len()) % jobs.len();
            let started = self.clock.now();
            let _made = run(&jobs[job])?;
            // A job can be over before the clock ticks, and a rate must be finite.
            seconds[job].push((self.clock.now() - started).max(1e-9));
            self.progress.go_on()?;
        }
        Ok(seconds)
    }
}
