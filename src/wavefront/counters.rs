//! Counts and timings of a render's work.

use serde::{Deserialize, Serialize};
use std::ops::AddAssign;

/// What a render has done so far.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Counters {
    /// Paths from the camera.
    pub paths: u64,
    /// Paths from the lights.
    pub photon_paths: u64,
    /// Queries of the tree.
    pub rays: u64,
    /// True hits that scattered a path.
    pub bounces: u64,
    /// Times that a cloudy medium scattered a camera path.
    #[serde(default)]
    pub collisions: u64,
    /// Hits that a ray went straight through.
    pub false_hits: u64,
    /// Camera paths that were ended by the limit on bounces.
    pub truncated_paths: u64,
    /// Exits from a medium that a camera path was not in, escapes from one that it never left,
    /// and points inside more than 15 solids of one medium.
    pub medium_errors: u64,
    /// Samples that were not finite, and were taken as black.
    pub invalid_samples: u64,
    /// By [`Stage`], summed over threads, if the stages were timed.
    #[serde(skip)]
    pub(crate) stage_seconds: [f64; Stage::ALL.len()],
}

/// The parts of the bounce loop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Generate,
    Intersect,
    Media,
    Shade,
    Shadow,
    Accumulate,
}

impl Stage {
    pub const ALL: [Self; 6] =
        [Self::Generate, Self::Intersect, Self::Media, Self::Shade, Self::Shadow, Self::Accumulate];
}

impl AddAssign for Counters {
    fn add_assign(&mut self, more: Self) {
        self.paths += more.paths;
        self.photon_paths += more.photon_paths;
        self.rays += more.rays;
        self.bounces += more.bounces;
        self.collisions += more.collisions;
        self.false_hits += more.false_hits;
        self.truncated_paths += more.truncated_paths;
        self.medium_errors += more.medium_errors;
        self.invalid_samples += more.invalid_samples;
        self.stage_seconds.iter_mut().zip(more.stage_seconds).for_each(|(sum, more)| *sum += more);
    }
}
