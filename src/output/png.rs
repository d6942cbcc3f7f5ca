//! Tone-mapped 8-bit PNG files, marked as sRGB.

use super::Identity;
use crate::film::{Film, Holdings, Look, Rows, to_srgb8};
use crate::optics::Picture;
use crate::progress::Progress;
use png::{ColorType, Compression, Decoder, Encoder, Filter, SrgbRenderingIntent};
use serde::{Deserialize, Serialize};
use std::fs::File;
use std::io::{self, BufReader, Write};
use std::path::Path;

/// Past this many pixels thorough compression would keep an interrupted render waiting.
const THOROUGH_PIXELS: usize = 1 << 20;

/// Of the text chunk that holds a [`PngLabel`] as JSON.
const KEYWORD: &str = "frazil";
const VERSION: u32 = 1;

/// What a PNG says of the render that it shows, so that a resumed sequence can tell a finished
/// frame from one that was saved on the way.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PngLabel {
    version: u32,
    #[serde(flatten)]
    pub holdings: Holdings,
    #[serde(flatten)]
    identity: Identity,
    crop: String,
    exposure: f32,
    tonemap: String,
    denoised: bool,
}

impl PngLabel {
    pub fn new(film: &Film, identity: &Identity, look: Look, denoised: bool) -> Self {
        Self {
            version: VERSION,
            holdings: film.holdings(),
            identity: identity.clone(),
            crop: film.window.to_string(),
            exposure: look.exposure,
            tonemap: look.tone_map.to_string(),
            denoised,
        }
    }

    /// `None` for a file that is missing, or has no label that this version can read.
    pub fn read(path: &Path) -> Option<Self> {
        let reader = Decoder::new(BufReader::new(File::open(path).ok()?)).read_info().ok()?;
        let chunks = &reader.info().uncompressed_latin1_text;
        serde_json::from_str(&chunks.iter().find(|chunk| chunk.keyword == KEYWORD)?.text).ok()
    }
}

/// Writes a picture as a dithered 8-bit sRGB PNG.
pub fn write_png(picture: &Picture, look: Look, out: &mut dyn Write) -> io::Result<()> {
    write_rows_as_png(picture, look, None, &(), out)
}

/// As [`write_png`], for a film too, and it can be cancelled.
pub fn write_rows_as_png(
    image: &dyn Rows,
    look: Look,
    label: Option<&PngLabel>,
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
    encoder.set_color(if image.has_alpha() { ColorType::Rgba } else { ColorType::Rgb });
    encoder.set_source_srgb(SrgbRenderingIntent::Perceptual);
    encoder.set_compression(effort);
    encoder.set_filter(filter);
    if let Some(label) = label {
        encoder.add_text_chunk(KEYWORD.into(), serde_json::to_string(label)?)?;
    }
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&bytes)?;
    Ok(writer.finish()?)
}
