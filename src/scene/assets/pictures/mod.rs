//! Reading textures and environment maps: EXR, Radiance, PNG, JPEG, TGA, TIFF and BMP.

mod exr;

use self::exr::Extent;
use crate::error::Result;
use crate::memory;
use crate::optics::Picture;
use crate::tools::text::unreadable;
use image::codecs::hdr::HdrDecoder;
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader};
use std::fs::File;
use std::io::{BufRead, BufReader, Cursor, Seek};
use std::path::Path;
use std::sync::Arc;

/// Room for a 16k environment map.
const MAX_PIXELS: usize = 16_384 * 8_192;
/// The picture, the world's copy of it, and the larger of the decoder's buffer and the tables by
/// which an environment map is sampled.
const PIXEL_BYTES: u64 = 12 + 12 + 8;

type Decoded<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// What the whole numbers of a file stand for. Floating-point files are always linear.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Transfer {
    /// Colours.
    Srgb,
    /// Data, such as roughness or normals.
    Linear,
}

/// A decoded file.
#[derive(Clone, Debug)]
pub struct Image {
    pub picture: Arc<Picture>,
    /// Its alpha as a grey picture, unless it is opaque everywhere.
    pub alpha: Option<Arc<Picture>>,
}

impl Image {
    fn new(picture: Picture, alpha: Vec<f32>) -> Self {
        let alpha = alpha.iter().any(|&alpha| alpha < 1.0).then(|| {
            let pixels =
                alpha.iter().map(|&it| [if it > 0.0 { it.min(1.0) } else { 0.0 }; 3]).collect();
            Arc::new(Picture { width: picture.width, height: picture.height, pixels })
        });
        Self { picture: Arc::new(picture), alpha }
    }

    /// Makes every value finite and not negative.
    fn clamped(mut self) -> Self {
        // An infinity is a half float that overflowed, as the sun does in some maps.
        const LARGEST_HALF: f32 = 65_504.0;
        for value in Arc::make_mut(&mut self.picture).pixels.as_flattened_mut() {
            *value = if *value == f32::INFINITY { LARGEST_HALF } else { value.max(0.0) };
        }
        self
    }
}

/// Reads the pixels that a render holds, as they are, with a PNG or the like as sRGB.
pub fn read_unclamped(path: &Path) -> Result<Picture> {
    Ok(Arc::unwrap_or_clone(open(path, Transfer::Srgb, Extent::DataWindow)?.picture))
}

/// Reads a texture or an environment map. Its values are finite, and not negative.
pub fn read(path: &Path, transfer: Transfer) -> Result<Image> {
    open(path, transfer, Extent::DisplayWindow).map(Image::clamped)
}

/// The same for a file in memory, which messages call `name`.
pub fn from_bytes(bytes: &[u8], name: &Path, transfer: Transfer) -> Result<Image> {
    let image = decode(Cursor::new(bytes), name, transfer, Extent::DisplayWindow);
    image.map(Image::clamped).map_err(|why| unreadable(name, why))
}

fn open(path: &Path, transfer: Transfer, extent: Extent) -> Result<Image> {
    let file = BufReader::new(File::open(path).map_err(|why| unreadable(path, why))?);
    decode(file, path, transfer, extent).map_err(|why| unreadable(path, why))
}

fn decode(
    mut file: impl BufRead + Seek,
    name: &Path,
    transfer: Transfer,
    extent: Extent,
) -> Decoded<Image> {
    // Radiance files are signed `#?RADIANCE` or `#?RGBE`, and TGA files not at all.
    let start = file.fill_buf()?;
    let format =
        if start.starts_with(b"#?") { Ok(ImageFormat::Hdr) } else { image::guess_format(start) };
    match format.or_else(|_| ImageFormat::from_path(name))? {
        ImageFormat::OpenExr => self::exr::read(file, extent),
        ImageFormat::Hdr => {
            let decoder = HdrDecoder::new_nonstrict(file)?;
            // The header gives the factor that the stored values have been multiplied by.
            let exposure = decoder.metadata().exposure.filter(|it| it.is_normal() && *it > 0.0);
            let mut image = convert(decoder, transfer)?;
            let values = Arc::make_mut(&mut image.picture).pixels.as_flattened_mut();
            values.iter_mut().for_each(|value| *value /= exposure.unwrap_or(1.0));
            Ok(image)
        }
        format => {
            let mut reader = ImageReader::with_format(file, format);
            let mut limits = image::Limits::default();
            limits.max_alloc = Some(16 * MAX_PIXELS as u64);
            reader.limits(limits);
            convert(reader.into_decoder()?, transfer)
        }
    }
}

fn convert(decoder: impl ImageDecoder, transfer: Transfer) -> Decoded<Image> {
    let (width, height) = decoder.dimensions();
    check_size(width as usize, height as usize)?;
    let has_alpha = decoder.color_type().has_alpha();
    let (pixels, alpha) = match DynamicImage::from_decoder(decoder)? {
        DynamicImage::ImageRgb32F(linear) => {
            (bytemuck::allocation::cast_vec(linear.into_raw()), Vec::new())
        }
        DynamicImage::ImageRgba32F(linear) => {
            linear.pixels().map(|&image::Rgba([r, g, b, a])| ([r, g, b], a)).unzip()
        }
        encoded => {
            let table = if transfer == Transfer::Srgb { &*SRGB_LEVELS } else { &*LINEAR_LEVELS };
            let rgba = encoded.into_rgba16();
            let colours = rgba.pixels().map(|it| [0, 1, 2].map(|c| table[usize::from(it[c])]));
            let alpha = rgba.pixels().filter(|_| has_alpha).map(|it| fraction(it[3]));
            (colours.collect(), alpha.collect())
        }
    };
    Ok(Image::new(Picture { width, height, pixels }, alpha))
}

fn check_size(width: usize, height: usize) -> Decoded<()> {
    let pixels = width.saturating_mul(height);
    if !(1..=MAX_PIXELS).contains(&pixels) {
        let limit = format!("a picture has from 1 to {MAX_PIXELS} pixels");
        return Err(format!("it is {width} x {height}, and {limit}").into());
    }
    Ok(memory::check_room(format!("its {width} x {height} pixels"), pixels as u64 * PIXEL_BYTES)?)
}

type Levels = std::sync::LazyLock<Vec<f32>>;
static SRGB_LEVELS: Levels = Levels::new(|| (0..=u16::MAX).map(srgb_to_linear).collect());
static LINEAR_LEVELS: Levels = Levels::new(|| (0..=u16::MAX).map(fraction).collect());

fn fraction(level: u16) -> f32 {
    f32::from(level) / f32::from(u16::MAX)
}

/// IEC 61966-2-1.
pub fn srgb_to_linear(level: u16) -> f32 {
    let value = fraction(level);
    if value <= 0.04045 { value / 12.92 } else { libm::powf((value + 0.055) / 1.055, 2.4) }
}
