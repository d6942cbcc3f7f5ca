//! Quantising to 8-bit sRGB, with ordered dither from the R2 sequence (Roberts 2018) so that smooth
//! skies and floors show no bands.

use super::Look;
use super::buffer::PixelBuffer;
use super::tone::srgb;
use crate::error::Result;
use crate::optics::{Colour, Picture};
use crate::progress::Progress;
use rayon::prelude::*;
use std::sync::LazyLock;

/// An image that is read a row at a time, so that a film need not become a whole picture first.
pub trait Rows: Sync {
    /// The width and height.
    fn extent(&self) -> [u32; 2];

    /// Fills `row`, which is as wide as the image, with the radiance of row `y` from the top.
    fn read_row(&self, y: usize, row: &mut [Colour]);

    /// Whether it has alpha, by which its radiance is then premultiplied.
    fn has_alpha(&self) -> bool {
        false
    }

    /// As [`Self::read_row`], for an image that has alpha.
    fn read_alpha(&self, _y: usize, _row: &mut [f32]) {}
}

impl Rows for Picture {
    fn extent(&self) -> [u32; 2] {
        [self.width, self.height]
    }

    fn read_row(&self, y: usize, row: &mut [Colour]) {
        row.copy_from_slice(&self.pixels[y * row.len()..][..row.len()]);
    }
}

/// The image as red, green and blue bytes, and alpha if it has that, row by row from the top.
pub fn to_srgb8(image: &dyn Rows, look: Look, progress: &dyn Progress) -> Result<PixelBuffer<u8>> {
    let (curve, levels) = (look.curve(), &LEVELS[..=STEPS]);
    let [width, height] = image.extent().map(|side| side as usize);
    let components = if image.has_alpha() { 4 } else { 3 };
    let mut bytes = PixelBuffer::zeroed(components * width * height);
    let rows = bytes.par_chunks_mut(components * width.max(1)).enumerate();
    let buffers = || (vec![[0.0; 3]; width], vec![0.0; width]);
    rows.try_for_each_init(buffers, |(row, alphas), (y, bytes)| {
        image.read_row(y, row);
        if image.has_alpha() {
            image.read_alpha(y, alphas);
            for ((pixel, &alpha), bytes) in row.iter_mut().zip(&*alphas).zip(bytes.chunks_mut(4)) {
                (*pixel, bytes[3]) = unpremultiplied(*pixel, alpha, &curve);
            }
        }
        row.iter_mut().for_each(|pixel| *pixel = curve(*pixel));
        for value in row.as_flattened_mut() {
            *value = value.sqrt() * STEPS as f32 + ROUNDER;
        }
        for (x, (bytes, steps)) in bytes.chunks_exact_mut(components).zip(&*row).enumerate() {
            let threshold = dither(x as u32, y as u32);
            let level =
                |step: f32| ((levels[step.to_bits() as usize & STEPS] + threshold) >> 8) as u8;
            bytes[..3].copy_from_slice(&steps.map(level));
        }
        progress.go_on()
    })?;
    Ok(bytes)
}

/// A PNG's colour is not premultiplied, so it cannot add light without hiding the background.
/// Alpha is raised as far as it takes to show a glint or a caustic.
fn unpremultiplied(colour: Colour, alpha: f32, curve: impl Fn(Colour) -> Colour) -> (Colour, u8) {
    let level = (255.0 * curve(colour).into_iter().fold(alpha, f32::max)).round();
    (colour.map(|value| if level > 0.0 { value * 255.0 / level } else { 0.0 }), level as u8)
}

/// A pixel's dither threshold, in 256ths of a level. The thresholds of any patch are evenly spread,
/// so adding them before rounding down keeps the mean level, and leaves black and white pure.
fn dither(x: u32, y: u32) -> u16 {
    let phase = x.wrapping_mul(0xc13f_a9a9).wrapping_add(y.wrapping_mul(0x91e1_0da5));
    (phase >> 24) as u16
}

/// The last index of `LEVELS`. It is one less than a power of two, so it also serves as a bit mask.
const STEPS: usize = (1 << 14) - 1;
/// Adding it leaves the nearest integer in a float's low bits. Unlike a cast, that vectorises.
const ROUNDER: f32 = (1 << 23) as f32;

/// The sRGB curve in 256ths of a level, tabulated over the square root of the linear value, in
/// which it is nearly straight. A power for each channel would take longer than the rest of saving.
static LEVELS: LazyLock<Vec<u16>> = LazyLock::new(|| {
    let level = |step| {
        let linear = (step as f64 / STEPS as f64).powi(2);
        (255.0 * 256.0 * srgb(linear)).round() as u16
    };
    (0..=STEPS).map(level).collect()
});

#[cfg(test)]
mod tests {
    use super::*;
    use crate::film::ToneMap;

    fn flat(value: f32) -> Vec<u8> {
        let picture = Picture { width: 64, height: 64, pixels: vec![[value; 3]; 64 * 64] };
        to_srgb8(&picture, Look { exposure: 0.0, tone_map: ToneMap::Srgb }, &()).unwrap().to_vec()
    }

    #[test]
    fn dither_keeps_the_level_between_two_bytes() {
        for (linear, level) in [(0.001, 3.295), (0.18, 117.646), (0.5, 187.516)] {
            let bytes = flat(linear);
            let mean = bytes.iter().map(|&byte| f64::from(byte)).sum::<f64>() / bytes.len() as f64;
            assert!((mean - level).abs() < 0.02, "{linear} gave {mean}");
            assert!(bytes.iter().all(|&byte| (f64::from(byte) - level).abs() < 1.0));
        }
    }

    #[test]
    fn black_and_white_stay_pure() {
        assert!(flat(0.0).iter().all(|&byte| byte == 0));
        assert!(flat(1.0).iter().all(|&byte| byte == 255));
    }
}
