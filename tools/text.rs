//! Reading a file as text.

use crate::error::{Error, Result};
use std::borrow::Cow;
use std::path::Path;

/// The text of a file, whatever its byte-order mark says it is, and UTF-8 without one.
pub fn read(path: &Path) -> Result<String> {
    let bytes = std::fs::read(path)
        .map_err(|why| Error::in_file(path, format!("cannot read it: {why}")))?;
    Ok(decode(&bytes).into_owned())
}

pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}
