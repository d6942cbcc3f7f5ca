//! The error between two image files.

use crate::error::{Error, Result};
use crate::film::{Film, Window};
use crate::math::double;
use crate::output::Part;
use crate::scene::pictures;
use serde::Serialize;
use std::path::Path;

/// Keeps the relative error of a nearly black pixel in bounds, as is usual in the literature.
const DARK: f64 = 0.01;

/// How two images differ, in linear light. The errors are over all channels of the pixels that are
/// finite in both.
#[derive(Clone, Debug, Serialize)]
pub struct ImageError {
    /// Whether every pixel has the same bits.
    pub identical: bool,
    /// The width and height of both.
    pub size: [u32; 2],
    /// The pixels in which any bit differs.
    pub differing_pixels: u64,
    /// The first of them, row by row.
    pub first_pixel: Option<[u32; 2]>,
    /// The pixels with a NaN or an infinity in either image.
    pub non_finite_pixels: u64,
    /// The mean of each image.
    pub means: [f64; 2],
    /// The root of the mean squared error.
    pub rmse: f64,
    /// The mean of (a - b)^2 / (b^2 + 0.01), which takes the second image as the reference.
    pub relative_mse: f64,
    /// The largest error.
    pub max_error: f64,
    /// Where that is, if anywhere.
    pub worst_pixel: Option<[u32; 2]>,
    /// The size of the error in each pixel and channel.
    #[serde(skip)]
    pub difference: Film,
}

/// Compares two EXR, Radiance, PNG or JPEG files of one size, from any program.
pub fn compare_images(first: &Path, second: &Path) -> Result<ImageError> {
    let (a, b) = (pictures::read_unclamped(first)?, pictures::read_unclamped(second)?);
    let size = [a.width, a.height];
    if size != [b.width, b.height] {
        let sizes = format!(
            "{}x{}, but {} is {}x{}",
            b.width,
            b.height,
            first.display(),
            a.width,
            a.height
        );
        return Err(Error::in_file(second, format!("is {sizes}: compare images of one size")));
    }
    if let (Ok(a), Ok(b)) = (Part::open(first), Part::open(second))
        && a.window != b.window
    {
        let crops = format!("{}, but {} is the crop {}", b.window, first.display(), a.window);
        return Err(Error::in_file(second, format!("is the crop {crops}: compare like crops")));
    }
    let mut difference = Film::new(size, Window::whole(size), 0)?;
    difference.samples.end = 1;
    let (mut differing_pixels, mut first_pixel, mut non_finite_pixels) = (0, None, 0);
    let (mut sums, mut squares, mut relative, mut worst) = ([0.0; 2], 0.0, 0.0, (0.0, None));
    for (at, (a, b)) in (0..).zip(a.pixels.into_iter().zip(b.pixels)) {
        let pixel = [at % size[0], at / size[0]];
        if a.map(f32::to_bits) != b.map(f32::to_bits) {
            differing_pixels += 1;
            first_pixel.get_or_insert(pixel);
        }
        if !a.iter().chain(&b).all(|value| value.is_finite()) {
            non_finite_pixels += 1;
            continue;
        }
        let error = (double(a) - double(b)).abs();
        difference.radiance[at as usize] = error.into();
        for channel in 0..3 {
            sums = [sums[0] + f64::from(a[channel]), sums[1] + f64::from(b[channel])];
            squares += error[channel].powi(2);
            relative += error[channel].powi(2) / (f64::from(b[channel]).powi(2) + DARK);
        }
        if error.component_max() > worst.0 {
            worst = (error.component_max(), Some(pixel));
        }
    }
    let count = (3 * (difference.radiance.len() as u64 - non_finite_pixels)).max(1) as f64;
    Ok(ImageError {
        identical: differing_pixels == 0,
        size,
        differing_pixels,
        first_pixel,
        non_finite_pixels,
        means: sums.map(|sum| sum / count),
        rmse: (squares / count).sqrt(),
        relative_mse: relative / count,
        max_error: worst.0,
        worst_pixel: worst.1,
        difference,
    })
}
