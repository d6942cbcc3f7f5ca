//! Results on standard output; progress, warnings and errors on standard error.
//!
//! Nothing here uses `println!`, which panics on a closed pipe.

mod meter;
mod noise;
mod picture;
mod table;
pub mod units;

pub use noise::NoiseLeft;
pub use table::Table;

use super::interrupt;
use crate::error::{Error, Result};
use crate::progress::Progress;
use crate::session::{Observer, Status};
use meter::{Meter, Reading};
use picture::Protocol;
use serde::Serialize;
use std::collections::HashSet;
use std::fmt::Display;
use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// The result of a command: JSON under `--json`, else text.
pub trait Report: Serialize {
    /// The result for a person, ending in a newline.
    fn text(&self) -> impl Display;
}

/// The user's end of a run. As an [`Observer`] it draws the meter and passes on interrupts.
pub struct Console {
    json: bool,
    meter: Mutex<Meter>,
    /// Each is given once, though every frame of a sequence may raise it.
    warnings: Mutex<HashSet<String>>,
    /// Whether nothing has been written below the last picture.
    ends_with_picture: AtomicBool,
}

impl Console {
    pub fn new(json: bool) -> Self {
        let (warnings, ends_with_picture) = Default::default();
        Self { json, meter: Mutex::new(Meter::new()), warnings, ends_with_picture }
    }

    /// Prints the result. A reader that has gone away is no failure.
    pub fn print(&self, report: &impl Report) -> Result<()> {
        self.clear();
        let print = || -> io::Result<()> {
            let text = match self.json {
                true => serde_json::to_string(report)? + "\n",
                false => report.text().to_string(),
            };
            io::stdout().write_all(text.as_bytes())?;
            io::stdout().flush()
        };
        print().or_else(|why| match why.kind() {
            io::ErrorKind::BrokenPipe => Ok(()),
            _ => Err(Error::Failed(format!("cannot write to standard output: {why}"))),
        })
    }

    pub fn note(&self, message: impl Display) {
        self.clear();
        self.ends_with_picture.store(false, Relaxed);
        log(message);
    }

    pub fn warn(&self, warnings: impl IntoIterator<Item = impl Display>) {
        for warning in warnings {
            if locked(&self.warnings).insert(warning.to_string()) {
                self.note(format_args!("warning: {warning}"));
            }
        }
    }

    /// Lets the warnings that have been given be given again.
    pub fn forget_warnings(&self) {
        locked(&self.warnings).clear();
    }

    /// Shows a PNG in place of the last, if the terminal can show pictures.
    pub fn picture(&self, png: impl FnOnce() -> io::Result<Vec<u8>>) {
        if let Some(protocol) = Protocol::of_terminal()
            && let Ok(png) = png()
        {
            self.clear();
            let escapes = protocol.draw(&png, self.ends_with_picture.swap(true, Relaxed));
            io::stderr().write_all(escapes.as_bytes()).ok();
        }
    }

    /// Puts a label, such as the frame, on the meter from now on.
    pub fn label(&self, label: Option<String>) {
        self.meter().label = label;
    }

    pub fn fail(&self, why: &Error) {
        let label = if matches!(why, Error::Cancelled) { "" } else { "error: " };
        self.note(format_args!("{label}{why}"));
    }

    /// Takes the meter off the screen until there is more progress.
    pub fn clear(&self) {
        self.meter().clear();
    }

    fn meter(&self) -> MutexGuard<'_, Meter> {
        locked(&self.meter)
    }
}

impl Progress for Console {
    fn report(&self, task: &str, done: u64, total: u64) {
        // A worker does not wait while another draws.
        if let Ok(mut meter) = self.meter.try_lock() {
            meter.count(task, done, total);
        }
    }

    fn cancelled(&self) -> bool {
        interrupt::signal().is_some()
    }
}

impl Observer for Console {
    fn status(&self, status: &Status) {
        let mut detail = format!("{} spp", status.spp);
        if let Some(rate) = status.rays_per_second {
            detail += &format!(", {}", units::ray_rate(rate as u64, 1.0));
        }
        let Status { task, share, seconds_left, .. } = *status;
        self.meter().show(Reading { task, share: Some(share), seconds_left, detail: &detail });
    }

    fn note(&self, message: &str) {
        Self::note(self, message);
    }

    fn warning(&self, message: &str) {
        self.warn([message]);
    }
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A render must outlive its log, so a failure to write one is ignored.
fn log(line: impl Display) {
    io::stderr().write_all(format!("{line}\n").as_bytes()).ok();
}
