//! Tone-mapped 8-bit PNG files, marked as sRGB.

use crate::film::{Look, Rows, to_srgb8};
use crate::optics::Picture;
use crate::progress::Progress;
use png::{ColorType, Compression, Encoder, Filter, SrgbRenderingIntent};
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
        ..=THOROUGH_PIXELS => (Compression::Balanced, Filter::Adaptive),
        _ => (Compression::Fast, Filter::Up),
    };
    let bytes = to_srgb8(image, look, progress).map_err(io::Error::other)?;
    let mut encoder = Encoder::new(out, width, height);
    encoder.set_color(ColorType::Rgb);
    encoder.set_source_srgb(SrgbRenderingIntent::Perceptual);
    encoder.set_compression(effort);
    encoder.set_filter(filter);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&bytes)?;
    Ok(writer.finish()?)
}
