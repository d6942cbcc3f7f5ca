//! Noticing that files have been saved, by polling their paths.
//!
//! A path is looked up afresh each time, so this follows an editor that saves by renaming. Unlike
//! the system's notifications, it also works on a network file system.

use crate::scene::{Stamp, stamp};
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::thread;
use std::time::{Duration, Instant, SystemTime};

const POLL: Duration = Duration::from_millis(100);

/// Some files, as they were when they were last read.
pub struct Changes {
    stamps: BTreeMap<PathBuf, Stamp>,
    /// When the stamps were taken.
    since: SystemTime,
    last_look: Instant,
    seen: bool,
}

impl Changes {
    /// Starts watching. Call it before the files are read, so that no save is missed.
    pub fn to(files: impl IntoIterator<Item = PathBuf>) -> Self {
        let since = SystemTime::now();
        let stamps = files.into_iter().map(|path| (path.clone(), stamp(&path))).collect();
        Self { stamps, since, last_look: Instant::now(), seen: false }
    }

    /// Adds files that have been read since. One that was saved meanwhile counts as changed.
    pub fn include(&mut self, files: impl IntoIterator<Item = PathBuf>) {
        for path in files {
            self.stamps.entry(path).or_insert_with_key(|path| {
                let stamp = stamp(path);
                self.seen |= stamp.is_some_and(|(saved, _)| saved > self.since);
                stamp
            });
        }
    }

    /// Whether any has changed. It is cheap to ask often.
    pub fn any(&mut self) -> bool {
        if !self.seen && self.last_look.elapsed() >= POLL {
            self.seen = self.stamps.iter().any(|(path, old)| stamp(path) != *old);
            self.last_look = Instant::now();
        }
        self.seen
    }

    /// Waits for a change, and then until the files hold still, since a save takes several steps.
    pub fn wait(&mut self) {
        while !self.any() {
            thread::sleep(POLL);
        }
        while self.seen {
            *self = Self::to(std::mem::take(&mut self.stamps).into_keys());
            thread::sleep(POLL);
            self.any();
        }
    }
}
