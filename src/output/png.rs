//! Tone-mapped 8-bit PNG files.

use crate::film::{Look, Rows, to_srgb8};
use crate::optics::Picture;
use crate::progress::Progress;
use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{ExtendedColorType, ImageEncoder};
use std::io::{self, Write};

/// Past this many pixels thorough compression would keep an interrupted render waiting.
const THOROUGH_PIXELS: usize = 1 << 20;

/// Writes a picture as a dithered 8-bit sRGB PNG.
pub fn write_png(picture: &Picture, look: Look, out: &mut dyn Write) -> io::Result<()> {
    write_rows_as_png(picture, look, &(), out)
}

/// As [`write_png`], for a film too, and it can be cancelled.
pub fn write_rows_as_png(
    image: &dyn Rows,
    look: Look,
    progress: &dyn Progress,
    out: &mut dyn Write,
) -> io::Result<()> {
    let [width, height] = image.extent();
    let (effort, filter) = match width as usize * height as usize {
        ..=THOROUGH_PIXELS => (CompressionType::Default, FilterType::Adaptive),
        _ => (CompressionType::Fast, FilterType::Up),
    };
    let bytes = to_srgb8(image, look, progress).map_err(io::Error::other)?;
    PngEncoder::new_with_quality(out, effort, filter)
        .write_image(&bytes, width, height, ExtendedColorType::Rgb8)
        .map_err(io::Error::other)
}
