//! Numbers as people read them.

pub use indicatif::{DecimalBytes as Bytes, HumanCount as Count};

use crate::accel::Backend;
use crate::film::Window;
use crate::simd::Isa;
use std::ops::Range;
use std::path::PathBuf;
use std::time::Duration;

/// A measured time.
pub fn seconds(seconds: f64) -> String {
    match seconds {
        ..1.0 => format!("{:.1} ms", seconds * 1e3),
        ..60.0 => format!("{seconds:.2} s"),
        _ => clock(seconds),
    }
}

/// A time to the second.
pub fn clock(seconds: f64) -> String {
    humantime::format_duration(Duration::from_secs(seconds.ceil() as u64)).to_string()
}

pub fn ray_rate(rays: u64, seconds: f64) -> String {
    format!("{:.2} Mrays/s", rays as f64 / seconds.max(1e-9) / 1e6)
}

/// A length, area or volume, to six significant digits.
pub fn measure(value: f64) -> String {
    format!("{value:.5e}").parse().unwrap_or(value).to_string()
}

/// The pixels and samples of a film.
pub fn image(size: [u32; 2], crop: Window, samples: &Range<u32>) -> String {
    let mut text = format!("{}x{}", size[0], size[1]);
    if crop != Window::whole(size) {
        text += &format!(", crop {crop}");
    }
    text += &format!(", {} spp", samples.len());
    if samples.start > 0 {
        text += &format!(" (samples {samples:?})");
    }
    text
}

pub fn paths(paths: &[PathBuf]) -> Vec<String> {
    paths.iter().map(|path| path.display().to_string()).collect()
}

/// What cast the rays.
pub fn machine(backend: Backend, isa: Isa, threads: usize) -> String {
    format!("{threads} thread{}, {isa}, backend {backend}", if threads == 1 { "" } else { "s" })
}
