//! Parsers for the values of options. `clap` names the option and the text beside their errors.

use crate::film::{MAX_SAMPLES, Window};
use crate::scene::NOISE;
use std::ops::Range;
use std::str::FromStr;
use std::time::Duration;

type Parsed<T> = Result<T, String>;

/// Exactly `N` numbers with `separator` between them.
pub fn numbers<T: FromStr, const N: usize>(text: &str, separator: &str) -> Option<[T; N]> {
    let numbers: Option<Vec<T>> = text.split(separator).map(|n| n.trim().parse().ok()).collect();
    numbers?.try_into().ok()
}

pub fn size(text: &str) -> Parsed<[u32; 2]> {
    let size = numbers(&text.replace(['X', '×', ','], "x"), "x");
    let size = size.ok_or("write the width and height in pixels, as in 800x600")?;
    Window::whole(size).check_inside(size).map(|()| size).map_err(|why| why.to_string())
}

pub fn crop(text: &str) -> Parsed<Window> {
    let [x, y, width, height] = numbers(text, ",")
        .ok_or("write X,Y,WIDTH,HEIGHT in pixels from the top left, as in 0,300,800,300")?;
    Ok(Window { x, y, width, height })
}

pub fn spp(text: &str) -> Parsed<u32> {
    let spp = text.parse().ok().filter(|spp| (1..=MAX_SAMPLES).contains(spp));
    spp.ok_or(format!("a pixel takes from 1 to {MAX_SAMPLES} (2^24) samples"))
}

pub fn noise(text: &str) -> Parsed<f32> {
    let noise = text.parse().ok().filter(|&noise| NOISE.contains(noise));
    noise.map(|noise| noise as f32).ok_or(format!("write {}", NOISE.wanted))
}

pub fn samples(text: &str) -> Parsed<Range<u32>> {
    match numbers(text, "..") {
        Some([_, end]) if end > MAX_SAMPLES => Err(format!("samples end at {MAX_SAMPLES} (2^24)")),
        Some([start, end]) if start < end => Ok(start..end),
        _ => Err("write the first sample and one past the last, as in 64..128".into()),
    }
}

/// A bare number counts seconds.
pub fn duration(text: &str) -> Parsed<Duration> {
    let bare = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    let time = bare.or_else(|| humantime::parse_duration(&text.to_lowercase()).ok());
    time.filter(|time| !time.is_zero()).ok_or("write a time such as 90s, 10m or 1h30m".into())
}

pub fn tolerance(text: &str) -> Parsed<f64> {
    text.parse().ok().filter(|&most| most >= 0.0).ok_or("write 0 or more, such as 0.01".into())
}

pub fn stops(text: &str) -> Parsed<f32> {
    let stops = text.parse().ok().filter(|stops: &f32| stops.abs() <= 100.0);
    stops.ok_or("write a number of stops from -100 to 100, such as 1.5".into())
}

/// The bubble radii in the core and at the rim. A single number sets both.
pub fn radii(text: &str) -> Parsed<[f64; 2]> {
    let radii = numbers(text, ",").or_else(|| numbers(text, ",").map(|[both]| [both; 2]));
    let radii = radii.filter(|radii: &[f64; 2]| radii.iter().all(|r| r.is_finite() && *r > 0.0));
    radii.ok_or("write the radius in the core and at the rim, as in 0.002,0.008".into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_and_times_are_read_as_people_type_them() {
        for text in ["800x600", "800X600", "800 × 600", "800,600"] {
            assert_eq!(size(text), Ok([800, 600]));
        }
        for text in ["90", "90s", "1m30s", "1.5m", "1M 30S"] {
            assert_eq!(duration(text), Ok(Duration::from_secs(90)), "{text}");
        }
    }

    #[test]
    fn empty_and_excessive_values_are_refused() {
        assert!(["0x5", "32769x1", "800", "1x2x3"].iter().all(|text| size(text).is_err()));
        assert!(["4..4", "5..2", "0..16777217", "3"].iter().all(|text| samples(text).is_err()));
        assert!(["0", "-1", "nan", "soon"].iter().all(|text| duration(text).is_err()));
    }
}
