//! Refusing work that will not fit in memory, before the system has to kill the process for it.
//!
//! The limit is the least of the machine's free memory, what is left in this process's own control
//! group (a container or a Slurm job), and its address space (`ulimit -v`).

use crate::error::{Error, Result};
use std::fmt::Display;
use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

/// A smaller request is granted without asking the system, so that a check may sit in a loop.
const UNCHECKED_BYTES: u64 = 32 << 20;

/// Refuses, with the figures, if the process cannot have `bytes` more than it holds now.
/// `what` is a noun phrase, such as "150,000,000 bubbles".
pub fn check_room(what: impl Display, bytes: u64) -> Result<()> {
    if bytes < UNCHECKED_BYTES {
        return Ok(());
    }
    let limit = match free_bytes() {
        Some(free) if bytes > free => format!("only {} is free", in_units(free)),
        _ if !can_reserve(bytes) => "the limit on address space (ulimit -v) leaves less".into(),
        _ => return Ok(()),
    };
    Err(Error::Invalid(format!("{what} would take {} of memory, and {limit}", in_units(bytes))))
}

/// Adds what to do about it to a refusal from [`check_room`].
pub fn with_advice(refusal: Error, advice: &str) -> Error {
    Error::Invalid(format!("{refusal}: {advice}"))
}

/// `None` on a system that does not say.
fn free_bytes() -> Option<u64> {
    let mut system = System::new().ok()?;
    system.refresh_memory();
    let free = system.available_memory() + system.free_swap();
    (system.total_memory() > 0).then(|| free.min(left_in_cgroup(&mut system).unwrap_or(free)))
}

/// The page cache does not count as used, since the kernel gives it up on demand.
fn left_in_cgroup(system: &mut System) -> Option<u64> {
    let pid = sysinfo::get_current_pid().ok()?;
    let only_us = ProcessesToUpdate::Some(&[pid]);
    system.refresh_processes_specifics(only_us, false, ProcessRefreshKind::nothing());
    let group = system.process(pid)?.cgroup_limits()?;
    Some(group.total_memory.saturating_sub(group.rss))
}

/// Reserves address space and gives it back. No page is touched.
fn can_reserve(bytes: u64) -> bool {
    let mut probe = Vec::<u8>::new();
    let reserved = probe.try_reserve_exact(bytes.try_into().unwrap_or(usize::MAX)).is_ok();
    std::hint::black_box(probe);
    reserved
}

fn in_units(bytes: u64) -> String {
    match bytes as f64 / 1e6 {
        megabytes @ ..1000.0 => format!("{megabytes:.0} MB"),
        megabytes => format!("{:.1} GB", megabytes / 1000.0),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_petabyte_is_refused_with_its_figure_and_a_modest_request_is_granted() {
        let said = check_room("the ocean", 10u64.pow(15)).unwrap_err().to_string();
        assert!(said.starts_with("the ocean would take 1000000.0 GB of memory"), "{said}");
        check_room("a glass", 2 * UNCHECKED_BYTES).unwrap();
    }
}
