//! What a session tells its caller while it runs.

use crate::progress::Progress;

/// Watches a [`Session`](super::Session). As a [`Progress`] it can also cancel it. Any thread may
/// call it, and `&()` watches nothing.
pub trait Observer: Progress {
    /// How far the whole render is. By default it goes to [`Progress::report`], in thousandths.
    fn status(&self, status: &Status) {
        self.report(status.task, (1000.0 * status.share) as u64, 1000);
    }

    /// Something that a user would like to know, such as where a render is resumed from.
    fn note(&self, _message: &str) {}

    /// Something that went wrong without stopping the render, such as a periodic save.
    fn warning(&self, _message: &str) {}
}

impl Observer for () {}

/// How far a render is.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Status<'a> {
    /// The phase that is running, such as "tracing photons" or "rendering".
    pub task: &'a str,
    /// From 0 to 1, toward whichever of the samples and the deadline is nearer. In a phase that
    /// comes before the first sample, it is the share of that phase.
    pub share: f64,
    /// Known once enough passes have been timed for a fair estimate.
    pub seconds_left: Option<f64>,
    /// The mean samples a pixel that the film holds, rounded up.
    pub spp: u32,
    /// Known once a pass is finished.
    pub rays_per_second: Option<f64>,
}
