//! Eight-bit sRGB, dithered so that smooth skies and floors show no bands.

use super::Look;
use crate::optics::Picture;
use rayon::prelude::*;

/// The picture as red, green and blue bytes, row by row from the top.
pub fn to_srgb8(picture: &Picture, look: Look) -> Vec<u8> {
    let (curve, levels) = (look.curve(), Levels::new());
    let width = picture.width.max(1) as usize;
    let mut bytes = vec![[0; 3]; picture.pixels.len()];
    let rows = bytes.par_chunks_mut(width).zip(picture.pixels.par_chunks(width));
    rows.enumerate().for_each(|(y, (bytes, pixels))| {
        for (x, (bytes, &pixel)) in bytes.iter_mut().zip(pixels).enumerate() {
            let threshold = dither(x as u32, y as u32);
            *bytes = curve(pixel).map(|value| (levels.of(value) + threshold) as u8);
        }
    });
    bytes.into_flattened()
}

/// A threshold in [0, 1) from Roberts's R2 sequence, which spreads evenly over any patch. Added
/// before rounding down it keeps the mean level, and leaves black and white pure.
fn dither(x: u32, y: u32) -> f32 {
    let phase = x.wrapping_mul(0xc13f_a9a9).wrapping_add(y.wrapping_mul(0x91e1_0da5));
    (phase >> 24) as f32 / 256.0
}

/// The sRGB curve from 0 to 255, tabulated over the square root of the linear value, in which it
/// is nearly straight. A power for each channel would take longer than the rest of saving a PNG.
struct Levels([f32; Self::STEPS + 1]);

impl Levels {
    const STEPS: usize = 1024;

    fn new() -> Self {
        Self(std::array::from_fn(|step| {
            let root = step as f64 / Self::STEPS as f64;
            let linear = root * root;
            let curved = 1.055 * libm::pow(linear, 1.0 / 2.4) - 0.055;
            (255.0 * if linear <= 0.003_130_8 { 12.92 * linear } else { curved }) as f32
        }))
    }

    fn of(&self, linear: f32) -> f32 {
        let place = linear.sqrt() * Self::STEPS as f32;
        let step = (place as usize).min(Self::STEPS - 1);
        self.0[step] + (place - step as f32) * (self.0[step + 1] - self.0[step])
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::film::ToneMap;

    fn flat(value: f32) -> Vec<u8> {
        let picture = Picture { width: 64, height: 64, pixels: vec![[value; 3]; 64 * 64] };
        to_srgb8(&picture, Look { exposure: 0.0, tone_map: ToneMap::Srgb })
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
