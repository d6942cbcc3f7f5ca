//! Progress: a bar on a terminal, and now and then a plain line anywhere else.

use super::{log, units};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use std::time::Instant;

/// Seconds between two drawings of the bar, and before the first.
const FRAME: f64 = 0.1;
/// The least and the most seconds between plain lines, which thin out as a run goes on.
const LINE_GAPS: (f64, f64) = (2.0, 60.0);

/// How far a task is.
pub struct Reading<'a> {
    pub task: &'a str,
    /// From 0 to 1.
    pub share: f64,
    /// Shown after the time left.
    pub detail: &'a str,
}

pub struct Meter {
    on_terminal: bool,
    bar: Option<ProgressBar>,
    started: Instant,
    last_shown: Instant,
    task: String,
    /// When the task was first seen, and its share then.
    first_seen: (Instant, f64),
}

impl Meter {
    pub fn new() -> Self {
        let now = Instant::now();
        Self {
            on_terminal: !ProgressDrawTarget::stderr().is_hidden(),
            bar: None,
            started: now,
            last_shown: now,
            task: String::new(),
            first_seen: (now, 0.0),
        }
    }

    pub fn show(&mut self, Reading { task, share, detail }: Reading) {
        let (now, share) = (Instant::now(), share.clamp(0.0, 1.0));
        if task != self.task {
            (self.task, self.first_seen) = (task.to_owned(), (now, share));
        }
        let line_gap = ((now - self.started).as_secs_f64() / 4.0).clamp(LINE_GAPS.0, LINE_GAPS.1);
        if (now - self.last_shown).as_secs_f64() < if self.on_terminal { FRAME } else { line_gap } {
            return;
        }
        self.last_shown = now;

        let (since, share_then) = self.first_seen;
        let left = (now - since).as_secs_f64() * (1.0 - share) / (share - share_then);
        let mut words = vec![format!("{:.0}%", (100.0 * share).floor())];
        words.extend((share > share_then).then(|| format!("{} left", units::clock(left))));
        words.extend((!detail.is_empty()).then(|| detail.to_owned()));
        if self.on_terminal {
            self.draw(share, words.join(", "));
        } else {
            log(format_args!("{task}: {}", words.join(", ")));
        }
    }

    pub fn clear(&mut self) {
        self.bar.take().inspect(|bar| bar.finish_and_clear());
    }

    fn draw(&mut self, share: f64, message: String) {
        const STEPS: f64 = 1000.0;
        let bar = self.bar.get_or_insert_with(|| {
            let style = ProgressStyle::with_template("{prefix:.bold} {bar:24.cyan/8} {wide_msg}");
            let style = style.expect("a valid template").progress_chars("━╸━");
            ProgressBar::new(STEPS as u64).with_style(style)
        });
        bar.set_position((share * STEPS) as u64);
        bar.set_prefix(self.task.clone());
        bar.set_message(message);
    }
}
