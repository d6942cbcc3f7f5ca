//! How long jobs say how far they are, and learn that they should stop.

use crate::error::{Error, Result};

/// Watches a long job. Any thread may call it. `&()` watches nothing.
pub trait Progress: Sync {
    /// `done` of the `total` units of `task` are finished.
    fn report(&self, _task: &str, _done: u64, _total: u64) {}

    /// Polled many times a second. Once it is true the job ends with [`Error::Cancelled`].
    fn cancelled(&self) -> bool {
        false
    }
}

impl Progress for () {}

impl dyn Progress + '_ {
    pub(crate) fn go_on(&self) -> Result<()> {
        if self.cancelled() { Err(Error::Cancelled) } else { Ok(()) }
    }
}

/// Passes on the wish to stop but no reports, for work that is a small step of a larger task.
#[cfg(feature = "render")]
pub struct Quiet<'a>(pub &'a dyn Progress);

#[cfg(feature = "render")]
impl Progress for Quiet<'_> {
    fn cancelled(&self) -> bool {
        self.0.cancelled()
    }
}
