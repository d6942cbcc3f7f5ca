//! Refusing an image before the system has to kill the process for it.

use super::console::units::Bytes;
use crate::error::{Error, Result};
use crate::film::{Film, Window};
use sysinfo::System;

/// A film, and as much again for the samples being added, the part being merged, or the picture
/// and guides being denoised.
const BYTES_PER_PIXEL: u64 = 2 * Film::BYTES_PER_PIXEL as u64;

pub fn check_room_for(window: Window) -> Result<()> {
    let needed = window.area() as u64 * BYTES_PER_PIXEL;
    let limit = match free_bytes() {
        Some(free) if needed > free => format!("only {} is free", Bytes(free)),
        _ if !can_reserve(needed) => "this process may not have that much".into(),
        _ => return Ok(()),
    };
    let (Window { width, height, .. }, needed) = (window, Bytes(needed));
    Err(Error::Invalid(format!(
        "an image of {width}x{height} needs {needed} of memory, and {limit}: choose a smaller --size"
    )))
}

/// `None` on a system that does not say.
fn free_bytes() -> Option<u64> {
    let mut system = System::new().ok()?;
    system.refresh_memory();
    let allowed = system.cgroup_limits().map(|group| group.total_memory.saturating_sub(group.rss));
    let free = system.available_memory() + system.free_swap();
    (system.total_memory() > 0).then(|| free.min(allowed.unwrap_or(free)))
}

/// Finds a limit on address space, as `ulimit -v` and schedulers set. No page is touched.
fn can_reserve(bytes: u64) -> bool {
    let mut probe = Vec::<u8>::new();
    let reserved = probe.try_reserve_exact(bytes.try_into().unwrap_or(usize::MAX)).is_ok();
    std::hint::black_box(probe);
    reserved
}
