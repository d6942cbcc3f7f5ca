//! Errors that know which value of a scene is at fault, so that each client can point at it.

use crate::error::Error;
use std::fmt::{Display, Write};

pub type Built<T> = Result<T, BuildError>;

#[derive(Debug)]
pub enum BuildError {
    /// A value of the scene is wrong. `path` leads to it by the keys of a scene file.
    Value { path: Vec<KeyStep>, problem: String, help: String },
    /// No one value is at fault, as after an interruption.
    Other(Error),
}

/// A step from a table or a list to one of its values.
#[derive(Debug)]
pub enum KeyStep {
    Key(String),
    Index(usize),
}

impl BuildError {
    pub fn new(problem: impl Display, help: impl Display) -> Self {
        Self::Value { path: Vec::new(), problem: problem.to_string(), help: help.to_string() }
    }

    /// Blames a value for an error that it led to.
    pub fn caused_by(error: Error, help: &str) -> Self {
        match error {
            Error::Cancelled => Self::Other(error),
            _ => Self::new(error, help),
        }
    }
}

/// Builds an error's path from the inside out, as the error is passed up.
pub trait At: Sized {
    fn under(self, step: impl FnOnce() -> KeyStep) -> Self;

    /// The fault lies in this key's value.
    fn at(self, key: &str) -> Self {
        self.under(|| KeyStep::Key(key.into()))
    }

    /// The fault lies in one item of this key's list.
    fn at_item(self, key: &str, index: usize) -> Self {
        self.under(|| KeyStep::Index(index)).at(key)
    }
}

impl At for BuildError {
    fn under(mut self, step: impl FnOnce() -> KeyStep) -> Self {
        if let Self::Value { path, .. } = &mut self {
            path.insert(0, step());
        }
        self
    }
}

impl<T> At for Built<T> {
    fn under(self, step: impl FnOnce() -> KeyStep) -> Self {
        self.map_err(|error| error.under(step))
    }
}

impl From<Error> for BuildError {
    fn from(error: Error) -> Self {
        Self::Other(error)
    }
}

impl From<BuildError> for Error {
    fn from(error: BuildError) -> Self {
        let (path, problem, help) = match error {
            BuildError::Value { path, problem, help } => (path, problem, help),
            BuildError::Other(error) => return error,
        };
        let mut keys = String::new();
        for step in path {
            let _ = match step {
                KeyStep::Key(key) => write!(keys, ".{key}"),
                KeyStep::Index(index) => write!(keys, "[{index}]"),
            };
        }
        Self::Invalid(format!("{}: {problem}: {help}", keys.trim_start_matches('.')))
    }
}
