//! Scheduling from measured times: how many samples the next pass takes, and when to save. Times
//! are in seconds.

/// A pass of about this long keeps the meter moving. An interrupt loses the pass under way.
const PASS: f64 = 1.5;
/// Passes of this many samples are the most efficient, and worth waiting up to `LONG_PASS` for.
const FULL_PASS: u32 = 16;
const LONG_PASS: f64 = 12.0;
/// The share of the time left that a pass is planned for: one that overruns is thrown away.
const CAUTION: f64 = 0.75;
/// The least and the most time between saves. The most plus a long pass is under a minute.
const SAVE_GAPS: (f64, f64) = (2.0, 40.0);
/// Within those bounds, rendering gets this many times as long as saving took.
const WORK_PER_SAVE: f64 = 20.0;

/// The timings of a render so far.
#[derive(Default)]
pub struct Pace {
    /// The time spent in passes.
    pub worked: f64,
    /// The totals of those passes: steps, mean samples a pixel, and rays.
    samples: u32,
    pub work: f64,
    pub rays: u64,
    /// For a film that is slow to save. Passes then grow as long as the gaps between saves would
    /// be.
    pub saves_every_pass: bool,
    /// The share of the pixels that the current passes leave out.
    left_out: f64,
    /// The time of the first pass, which includes the work that is done only once.
    first_pass: f64,
    /// The samples and time of the last pass.
    last_pass: Option<(u32, f64)>,
    /// The time worked at the last save, and the time that the save took.
    last_save: (f64, f64),
}

impl Pace {
    pub fn passed(&mut self, samples: u32, took: f64) {
        self.worked += took;
        if self.samples == 0 {
            self.first_pass = self.worked;
        }
        self.samples += samples;
        self.work += f64::from(samples) * (1.0 - self.left_out);
        self.last_pass = Some((samples, took));
    }

    /// Says what share of the pixels the next passes will sample. A larger share scales the
    /// expected time up. A smaller one does not scale it down, since the pixels that are left may
    /// be the costly ones.
    pub fn set_share(&mut self, share: f64) {
        if let Some((_, took)) = &mut self.last_pass {
            *took *= (share / (1.0 - self.left_out)).max(1.0);
        }
        self.left_out = 1.0 - share;
    }

    pub fn rays_per_second(&self) -> Option<f64> {
        (self.samples > 0).then(|| self.rays as f64 / self.worked.max(1e-9))
    }

    /// From the passes after the first, once they are long or many enough to go by.
    pub fn seconds_per_sample(&self) -> Option<f64> {
        let (seconds, samples) = (self.worked - self.first_pass, self.samples.saturating_sub(1));
        let is_fair = seconds >= 1.0 && (seconds >= self.first_pass || samples >= FULL_PASS / 2);
        (self.work > 1.0 && is_fair).then(|| seconds / (self.work - 1.0))
    }

    pub fn saved(&mut self, took: f64) {
        self.last_save = (self.worked, took);
    }

    /// Where the pass that starts at sample `start` should end, with `left` on the clock.
    pub fn next_end(&self, start: u32, left: f64) -> u32 {
        let Some((samples, took)) = self.last_pass else { return start + 1 };
        let fit =
            |time: f64| (time.min(CAUTION * left) / took.max(1e-9) * f64::from(samples)) as u32;
        let patient = fit(self.worked.min(LONG_PASS)).min(FULL_PASS);
        let worth_a_save = match self.saves_every_pass {
            true => fit(self.worked.min(self.last_save.1 * WORK_PER_SAVE).min(SAVE_GAPS.1)),
            false => 0,
        };
        let count = fit(PASS).max(patient).max(worth_a_save).clamp(1, samples * FULL_PASS);
        let end = start + count;
        if count >= FULL_PASS { end - end % FULL_PASS } else { end }
    }

    /// Saves come often while the picture changes fast, and thin out as it settles.
    pub fn save_is_due(&self) -> bool {
        let (worked_then, took) = self.last_save;
        if self.saves_every_pass {
            return self.worked > worked_then;
        }
        let gap = (worked_then / 2.0).max(took * WORK_PER_SAVE).clamp(SAVE_GAPS.0, SAVE_GAPS.1);
        self.worked - worked_then >= gap
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The passes of an hour's render, and the longest time that went unsaved.
    fn an_hour(sample_time: f64, save_time: f64) -> (Vec<u32>, f64) {
        let (mut pace, mut passes, mut unsaved, mut start) = (Pace::default(), vec![], 0f64, 0);
        while pace.worked < 3600.0 {
            let count = pace.next_end(start, f64::INFINITY) - start;
            pace.passed(count, f64::from(count) * sample_time);
            unsaved = unsaved.max(pace.worked - pace.last_save.0);
            if pace.save_is_due() {
                pace.saved(save_time);
            }
            passes.push(count);
            start += count;
        }
        (passes, unsaved)
    }

    #[test]
    fn a_crash_never_loses_a_minute() {
        for (sample_time, save_time) in [(1e-3, 0.01), (0.7, 0.5), (5.0, 4.0), (19.0, 10.0)] {
            assert!(an_hour(sample_time, save_time).1 < 60.0, "{sample_time}");
        }
    }

    #[test]
    fn passes_start_at_one_sample_and_grow_to_an_efficient_size() {
        for sample_time in [1e-3, 0.1, 0.7] {
            let (passes, _) = an_hour(sample_time, 0.1);
            assert_eq!((passes[0], passes[20] % 16), (1, 0), "{sample_time}");
        }
    }

    #[test]
    fn where_every_pass_is_saved_saving_stays_a_small_share() {
        let (mut pace, mut start, mut saves) =
            (Pace { saves_every_pass: true, ..Pace::default() }, 0, 0.0);
        while pace.worked < 3600.0 {
            let count = pace.next_end(start, f64::INFINITY) - start;
            pace.passed(count, f64::from(count) * 0.5);
            assert!(pace.save_is_due() && count <= 80, "{count}");
            pace.saved(2.0);
            (start, saves) = (start + count, saves + 2.0);
        }
        assert!(saves < 0.07 * pace.worked, "{saves}");
    }

    #[test]
    fn a_slow_start_neither_gives_an_estimate_nor_inflates_the_later_one() {
        let mut pace = Pace::default();
        pace.passed(1, 14.0);
        pace.passed(1, 0.25);
        assert_eq!(pace.seconds_per_sample(), None);
        pace.passed(7, 1.75);
        assert_eq!(pace.seconds_per_sample(), Some(0.25));
    }

    #[test]
    fn the_last_pass_fits_the_time_left() {
        let mut pace = Pace::default();
        pace.passed(8, 1.0);
        assert_eq!([pace.next_end(8, 0.5), pace.next_end(8, 0.0)], [11, 9]);
    }
}
