//! Progress: a bar on a terminal, and now and then a plain line anywhere else.

use super::{log, units};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use std::time::Instant;

/// Seconds between two drawings of the bar, and before the first.
const FRAME: f64 = 0.1;
/// The least and the most seconds between plain lines, which thin out as a run goes on.
const LINE_GAPS: (f64, f64) = (2.0, 60.0);
/// The time left is extrapolated only from this many seconds and this share of a task, and only if
/// it has this many units: a few steps are seldom equally long.
const FAIR_ESTIMATE: (f64, f64, u64) = (2.0, 0.05, 10);

/// What the meter shows.
pub struct Reading<'a> {
    pub task: &'a str,
    /// From 0 to 1, if the task can tell.
    pub share: Option<f64>,
    pub seconds_left: Option<f64>,
    /// Shown after the time left.
    pub detail: &'a str,
}

impl Reading<'_> {
    /// The text beside the task. It never says 100% or 0 s left, since the task is still running.
    fn words(&self) -> String {
        let percent = self.share.map(|share| format!("{:.0}%", (100.0 * share).floor().min(99.0)));
        let left = self.seconds_left.filter(|&left| left >= 1.0);
        let left = left.map(|left| format!("{} left", units::clock(left)));
        let detail = (!self.detail.is_empty()).then(|| self.detail.to_owned());
        [percent, left, detail].into_iter().flatten().collect::<Vec<_>>().join(", ")
    }
}

pub struct Meter {
    /// Shown before the task.
    pub label: Option<String>,
    on_terminal: bool,
    bar: Option<ProgressBar>,
    started: Instant,
    last_shown: Instant,
    /// The task that is on the bar.
    shown: String,
    /// The task that is being counted, when it was first seen, and its share then.
    counted: (String, Instant, f64),
}

impl Meter {
    pub fn new() -> Self {
        let now = Instant::now();
        Self {
            on_terminal: !ProgressDrawTarget::stderr().is_hidden(),
            label: None,
            bar: None,
            started: now,
            last_shown: now,
            shown: String::new(),
            counted: (String::new(), now, 0.0),
        }
    }

    /// Shows a task of `total` units, with the time left at its rate so far. With a total of 0 it
    /// shows only the name, and a finished task is taken off the screen.
    pub fn count(&mut self, task: &str, done: u64, total: u64) {
        if total > 0 && done >= total {
            self.counted.0.clear();
            return self.clear();
        }
        let share = (total > 0).then(|| done as f64 / total as f64);
        let now = share.unwrap_or(0.0);
        if task != self.counted.0 || now < self.counted.2 {
            self.counted = (task.to_owned(), Instant::now(), now);
        }
        let (_, since, then) = self.counted;
        let seconds_left = extrapolate(since.elapsed().as_secs_f64(), [then, now], total);
        self.show(Reading { task, share, seconds_left, detail: "" });
    }

    pub fn show(&mut self, reading: Reading) {
        let now = Instant::now();
        let line_gap = ((now - self.started).as_secs_f64() / 4.0).clamp(LINE_GAPS.0, LINE_GAPS.1);
        // A new task may report nothing more for a long time, so the bar names it at once.
        let is_new = self.on_terminal && reading.task != self.shown;
        let waited = (now - if is_new { self.started } else { self.last_shown }).as_secs_f64();
        if waited < if self.on_terminal { FRAME } else { line_gap } {
            return;
        }
        self.last_shown = now;
        let label = self.label.as_ref().map_or(String::new(), |label| format!("{label}, "));
        let title = label + reading.task;
        match reading.words() {
            words if self.on_terminal => self.draw(&reading, title, words),
            words if words.is_empty() => log(title),
            words => log(format_args!("{title}: {words}")),
        }
    }

    pub fn clear(&mut self) {
        self.shown.clear();
        self.bar.take().inspect(|bar| bar.finish_and_clear());
    }

    fn draw(&mut self, reading: &Reading, title: String, message: String) {
        const STEPS: f64 = 1000.0;
        let position = (reading.share.unwrap_or(0.0) * STEPS) as u64;
        if let Some(bar) = self.bar.as_ref().filter(|bar| bar.prefix() == title) {
            bar.set_position(position);
            return bar.set_message(message);
        }
        // Each change to a bar draws it, so a new task gets a new bar that is right from the start.
        self.clear();
        let style = ProgressStyle::with_template("{prefix:16.bold} {bar:24.cyan/8} {wide_msg}");
        let style = style.expect("a valid template").progress_chars("━╸━");
        let bar = ProgressBar::new(STEPS as u64).with_style(style).with_position(position);
        self.bar.insert(bar.with_prefix(title).with_message(message)).force_draw();
        reading.task.clone_into(&mut self.shown);
    }
}

/// The seconds left in a task of `total` units that took `seconds` between two shares.
fn extrapolate(seconds: f64, [then, now]: [f64; 2], total: u64) -> Option<f64> {
    let (least_seconds, least_share, least_units) = FAIR_ESTIMATE;
    (seconds >= least_seconds && now - then >= least_share && total >= least_units)
        .then(|| seconds * (1.0 - now) / (now - then))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_time_left_waits_for_enough_time_progress_and_steps() {
        assert_eq!(extrapolate(10.0, [0.25, 0.5], 1000), Some(20.0));
        assert_eq!(extrapolate(0.5, [0.0, 0.5], 1000), None);
        assert_eq!(extrapolate(14.0, [0.0, 0.001], 1000), None);
        assert_eq!(extrapolate(10.0, [0.0, 0.5], 2), None);
    }

    #[test]
    fn a_running_task_never_reads_as_finished() {
        let reading =
            Reading { task: "", share: Some(1.0), seconds_left: Some(0.0), detail: "9 spp" };
        assert_eq!(reading.words(), "99%, 9 spp");
    }
}
