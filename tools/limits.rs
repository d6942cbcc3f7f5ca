//! Refusing a file that holds more than the limit allows, or than fits in memory.

use crate::error::{Error, Result};
use crate::geometry::MAX_PRIMITIVES;
use crate::memory;
use std::path::Path;

/// To be asked before `count` of `things`, of so many `bytes` each, are allocated.
pub fn check_count(path: &Path, things: &str, count: u64, bytes: usize) -> Result<()> {
    check_limit(path, things, count)?;
    memory::check_room(format!("its {count} {things}"), count * bytes as u64)
        .map_err(|why| Error::in_file(path, why))
}

/// For a file that does not state its count. Each time that the count passes a power of two, there
/// must be room for the lists to double.
pub fn check_growth(path: &Path, things: &str, counts: [usize; 2], bytes: usize) -> Result<()> {
    let [before, after] = counts;
    check_limit(path, things, after as u64)?;
    if before.next_power_of_two() == after.next_power_of_two() {
        return Ok(());
    }
    memory::check_room(format!("reading on past {before} {things}"), (after * bytes) as u64)
        .map_err(|why| Error::in_file(path, why))
}

fn check_limit(path: &Path, things: &str, count: u64) -> Result<()> {
    if count <= MAX_PRIMITIVES as u64 {
        return Ok(());
    }
    let limit = MAX_PRIMITIVES / 1_000_000;
    Err(Error::in_file(path, format!("it is past the limit of {limit} million {things}")))
}
