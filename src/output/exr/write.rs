use super::{ATTRIBUTE, BATCH, CHANNELS, Label, Layer, VERSION, meaning};
use crate::film::{Film, Guide, Rows};
use crate::optics::Picture;
use crate::output::Identity;
use exr::block::writer::ChunksWriter;
use exr::block::{BlockIndex, UncompressedBlock, enumerate_ordered_header_block_indices};
use exr::meta::BlockDescription;
use exr::meta::header::Header;
use exr::prelude::{AttributeValue, ChannelDescription, Compression, IntegerBounds, LineOrder};
use exr::prelude::{SampleType, f16};
use half::slice::HalfFloatSliceExt;
use rayon::prelude::*;
use std::io::{self, Seek, Write};

/// Past this many pixels even run lengths add seconds to each save. Deflate takes many times as
/// long again, and gains little on noisy floats.
const COMPRESSED_PIXELS: usize = 1 << 22;

/// The contents of an EXR file.
#[derive(Clone, Copy)]
pub struct Exr<'a> {
    /// The pixels.
    pub film: &'a Film,
    /// Without one the file is a plain image, which cannot be resumed or merged.
    pub identity: Option<&'a Identity>,
    /// The film's window, denoised. Viewers show it, and the film moves to a layer of its own.
    pub denoised: Option<&'a Picture>,
}

impl Exr<'_> {
    /// Writes the file.
    pub fn write(&self, out: impl Write + Seek + Send) -> io::Result<()> {
        let headers = [self.header()?].into_iter().collect();
        let written = exr::block::write(out, headers, true, |meta, writer| {
            let blocks: Vec<_> = enumerate_ordered_header_block_indices(&meta.headers).collect();
            let pack = |batch: &[(usize, BlockIndex)]| -> exr::error::Result<Vec<_>> {
                let chunks = batch.par_iter().map(|&(number, index)| {
                    let block = self.row(&meta.headers[0].channels.list, index);
                    Ok((number, block.compress_to_chunk(&meta.headers)?))
                });
                chunks.collect()
            };
            let mut write = |chunks: Vec<_>| {
                chunks.into_iter().try_for_each(|(number, chunk)| writer.write_chunk(number, chunk))
            };
            let mut packed = Vec::new();
            for batch in blocks.chunks(BATCH) {
                let (written, next) = rayon::join(|| write(packed), || pack(batch));
                packed = written.and(next)?;
            }
            write(packed)
        });
        written.map_err(io::Error::other)
    }

    fn header(&self) -> io::Result<Header> {
        let Film { size, window, .. } = *self.film;
        let channels = CHANNELS.iter().filter_map(|&(name, layer, _)| {
            Some(ChannelDescription::named(name, self.sample_type(layer)?))
        });
        let extent = |width: u32, height: u32| (width as usize, height as usize);
        let is_small = window.area() <= COMPRESSED_PIXELS;
        let compression = if is_small { Compression::RLE } else { Compression::Uncompressed };
        let mut header =
            Header::new("".into(), extent(window.width, window.height), channels.collect())
                .with_encoding(compression, BlockDescription::ScanLines, LineOrder::Increasing)
                .with_display_window(IntegerBounds::from_dimensions(extent(size[0], size[1])))
                .with_position((window.x as i32, window.y as i32).into());
        let attributes = &mut header.own_attributes;
        attributes.layer_name = None;
        attributes.software_name = Some(concat!("frazil ", env!("CARGO_PKG_VERSION")).into());
        if let Some(identity) = self.identity.cloned() {
            let label = Label { version: VERSION, samples: self.film.samples(), identity };
            let text = serde_json::to_string(&label)?;
            attributes.other.insert(ATTRIBUTE.into(), AttributeValue::Text(text.as_str().into()));
        }
        Ok(header)
    }

    /// `None` for a layer that this file lacks.
    fn sample_type(&self, layer: Layer) -> Option<SampleType> {
        match layer {
            Layer::Colour => Some(SampleType::F32),
            Layer::Noisy => self.denoised.map(|_| SampleType::F32),
            Layer::Albedo | Layer::Normal => self.film.guides.as_ref().map(|_| SampleType::F16),
        }
    }

    /// A block holds one row: each channel in turn, in native byte order.
    fn row(&self, channels: &[ChannelDescription], index: BlockIndex) -> UncompressedBlock {
        let (y, width) = (index.pixel_position.y(), index.pixel_size.width());
        let mut means = vec![[0.0; 3]; width];
        self.film.read_row(y, &mut means);
        let shown =
            self.denoised.map_or(&means[..], |picture| &picture.pixels[y * width..][..width]);
        let guides = self.film.guides.as_ref().map_or(&[][..], |all| &all[y * width..][..width]);
        let weight = self.film.weight() as f32;

        let (mut floats, mut halves) = (vec![0.0; width], vec![f16::ZERO; width]);
        let mut data = Vec::with_capacity(width * channels.len() * size_of::<f32>());
        for (layer, at) in channels.iter().filter_map(meaning) {
            match layer {
                Layer::Colour => gather(&mut floats, shown, |colour| colour[at]),
                Layer::Noisy => gather(&mut floats, &means, |colour| colour[at]),
                Layer::Albedo => gather(&mut floats, guides, |sum: &Guide| sum.albedo[at]),
                Layer::Normal => gather(&mut floats, guides, |sum: &Guide| sum.normal[at]),
            }
            if matches!(layer, Layer::Albedo | Layer::Normal) {
                floats.iter_mut().for_each(|sum| *sum /= weight);
                halves.convert_from_f32_slice(&floats);
                data.extend_from_slice(bytemuck::cast_slice(halves.reinterpret_cast()));
            } else {
                data.extend_from_slice(bytemuck::cast_slice(&floats));
            }
        }
        UncompressedBlock { index, data }
    }
}

fn gather<T>(channel: &mut [f32], pixels: &[T], component: impl Fn(&T) -> f32) {
    channel.iter_mut().zip(pixels).for_each(|(value, pixel)| *value = component(pixel));
}
