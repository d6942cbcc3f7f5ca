//! Reading textures and environment maps into linear light.

use crate::error::Result;
use crate::optics::{Colour, Picture};
use crate::tools::text::unreadable;
use image::{DynamicImage, ImageDecoder, ImageReader};
use std::path::Path;

/// Room for a 16k environment map.
const MAX_PIXELS: usize = 16_384 * 8_192;

type Decoded<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Reads an EXR or Radiance file as it is, and a PNG or JPEG as sRGB.
pub fn read_unclamped(path: &Path) -> Result<Picture> {
    let is_exr = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("exr"));
    if is_exr { read_exr(path) } else { read_image(path) }.map_err(|why| unreadable(path, why))
}

/// Reads a picture as light: finite, and not negative.
pub fn read(path: &Path) -> Result<Picture> {
    let mut picture = read_unclamped(path)?;
    // An infinity is a half float that overflowed, as the sun does in some maps.
    const LARGEST_HALF: f32 = 65_504.0;
    for value in picture.pixels.as_flattened_mut() {
        *value = if *value == f32::INFINITY { LARGEST_HALF } else { value.max(0.0) };
    }
    Ok(picture)
}

fn check_size(width: usize, height: usize) -> Decoded<()> {
    if (1..=MAX_PIXELS).contains(&width.saturating_mul(height)) {
        return Ok(());
    }
    Err(format!("it is {width} x {height}, and a picture has from 1 to {MAX_PIXELS} pixels").into())
}

fn read_exr(path: &Path) -> Decoded<Picture> {
    for header in exr::meta::MetaData::read_from_file(path, false)?.headers {
        check_size(header.layer_size.width(), header.layer_size.height())?;
    }
    let image = exr::prelude::read_first_rgba_layer_from_file(
        path,
        |size, _| Picture {
            width: size.width() as u32,
            height: size.height() as u32,
            pixels: vec![[0.0; 3]; size.area()],
        },
        |picture: &mut Picture, at, (red, green, blue, _): (f32, f32, f32, f32)| {
            picture.pixels[at.y() * picture.width as usize + at.x()] = [red, green, blue];
        },
    )?;
    Ok(image.layer_data.channel_data.pixels)
}

fn read_image(path: &Path) -> Decoded<Picture> {
    let decoder = ImageReader::open(path)?.with_guessed_format()?.into_decoder()?;
    let (width, height) = decoder.dimensions();
    check_size(width as usize, height as usize)?;
    let pixels: Vec<Colour> = match DynamicImage::from_decoder(decoder)? {
        DynamicImage::ImageRgb32F(linear) => linear.pixels().map(|pixel| pixel.0).collect(),
        encoded => {
            let linear: Vec<f32> = (0..=u16::MAX).map(srgb_to_linear).collect();
            let decode = |level: u16| linear[usize::from(level)];
            encoded.into_rgb16().pixels().map(|pixel| pixel.0.map(decode)).collect()
        }
    };
    Ok(Picture { width, height, pixels })
}

/// IEC 61966-2-1.
pub fn srgb_to_linear(level: u16) -> f32 {
    let value = f32::from(level) / f32::from(u16::MAX);
    if value <= 0.04045 { value / 12.92 } else { libm::powf((value + 0.055) / 1.055, 2.4) }
}
