//! Results as files, with one module for each format that takes more than a line.

mod charts;
mod csv;
mod markdown;

use super::Results;
use crate::error::{Error, Result};
use image::RgbImage;
use image::codecs::png::PngEncoder;
use std::io::{self, Write};
use std::path::Path;

/// A kind of file that a benchmark can be saved as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Json,
    Csv,
    Markdown,
    Charts,
    HeatMap,
}

impl Format {
    /// The format that a file's extension stands for.
    pub fn of(path: &Path) -> Result<Self> {
        Ok(match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("json") => Self::Json,
            Some("csv") => Self::Csv,
            Some("md" | "markdown") => Self::Markdown,
            Some("svg") => Self::Charts,
            Some("png") => Self::HeatMap,
            _ => {
                let cure = "end the name in .json, .csv, .md, .svg (charts) or .png (a heat map)";
                return Err(Error::in_file(path, cure));
            }
        })
    }

    pub fn write(
        self,
        results: &Results,
        heat_map: &RgbImage,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        match self {
            Self::Json => writeln!(out, "{}", serde_json::to_string_pretty(results)?),
            Self::Csv => csv::write(results, out),
            Self::Markdown => markdown::write(results, out),
            Self::Charts => {
                out.write_all(charts::draw(results).map_err(io::Error::other)?.as_bytes())
            }
            Self::HeatMap => {
                heat_map.write_with_encoder(PngEncoder::new(out)).map_err(io::Error::other)
            }
        }
    }
}
