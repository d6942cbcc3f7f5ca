use crate::film::{Look, to_srgb8};
use crate::optics::Picture;
use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{ExtendedColorType, ImageEncoder};
use std::io::{self, Write};

/// Past this many pixels thorough compression would keep an interrupted render waiting.
const THOROUGH_PIXELS: usize = 1 << 20;

/// Writes a picture as a dithered 8-bit sRGB PNG.
pub fn write_png(picture: &Picture, look: Look, out: &mut dyn Write) -> io::Result<()> {
    let thorough = picture.pixels.len() <= THOROUGH_PIXELS;
    let effort = if thorough { CompressionType::Default } else { CompressionType::Fast };
    let bytes = to_srgb8(picture, look);
    PngEncoder::new_with_quality(out, effort, FilterType::Adaptive)
        .write_image(&bytes, picture.width, picture.height, ExtendedColorType::Rgb8)
        .map_err(io::Error::other)
}
