//! What can go wrong, worded for the user: what, where, and what to do.

use std::path::{Path, PathBuf};

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A request that cannot be met: a bad value, or one past a limit.
    #[error("{0}")]
    Invalid(String),
    /// A fault in an input file.
    #[error("{}{}: {message}", path.display(), line.map_or(String::new(), |n| format!(":{n}")))]
    File {
        /// The file at fault.
        path: PathBuf,
        /// The line at fault, counted from 1, if it is one line.
        line: Option<usize>,
        /// The cause and the cure.
        message: String,
    },
    /// Valid work that could not be finished, such as a write to a full disk.
    #[error("{0}")]
    Failed(String),
    /// The caller asked to stop.
    #[error("interrupted")]
    Cancelled,
}

impl Error {
    pub(crate) fn in_file(path: &Path, message: impl ToString) -> Self {
        Self::File { path: path.to_owned(), line: None, message: message.to_string() }
    }

    pub(crate) fn at_line(path: &Path, line: usize, message: impl ToString) -> Self {
        Self::File { path: path.to_owned(), line: Some(line), message: message.to_string() }
    }
}
