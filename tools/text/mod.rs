//! Reading a file as text, whole or a block of lines at a time.
//!
//! Text is whatever its byte-order mark says it is, and UTF-8 without one. A line ends with LF,
//! CRLF or CR.

mod blocks;
#[cfg(test)]
pub(crate) mod mutants;
mod words;

pub(super) use blocks::{Block, Blocks};
pub(crate) use words::{number, quoted, within_limit};

use crate::error::{Error, Result};
use std::fmt::Display;
use std::path::Path;

/// The text of a file.
pub fn read(path: &Path) -> Result<String> {
    let bytes = std::fs::read(path).map_err(|why| unreadable(path, why))?;
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

pub fn unreadable(path: &Path, why: impl Display) -> Error {
    Error::in_file(path, format!("cannot read it: {why}"))
}

/// The lines of a text, each with its line end.
pub(super) fn lines(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let length = match memchr::memchr2(b'\n', b'\r', text.as_bytes()) {
            Some(end) if text.as_bytes()[end..].starts_with(b"\r\n") => end + 2,
            Some(end) => end + 1,
            None => text.len(),
        };
        let line;
        (line, text) = text.split_at(length);
        (length > 0).then_some(line)
    })
}
