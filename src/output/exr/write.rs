use super::{ATTRIBUTE, BATCH, CHANNELS, Label, Layer, VERSION, meaning};
use crate::film::Film;
use crate::optics::Picture;
use crate::output::Identity;
use exr::block::writer::ChunksWriter;
use exr::block::{BlockIndex, UncompressedBlock, enumerate_ordered_header_block_indices};
use exr::meta::BlockDescription;
use exr::meta::header::Header;
use exr::prelude::{AttributeValue, ChannelDescription, Compression, IntegerBounds, LineOrder};
use exr::prelude::{SampleType, f16};
use rayon::prelude::*;
use std::io::{self, Seek, Write};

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
    pub fn write(&self, out: impl Write + Seek) -> io::Result<()> {
        let headers = [self.header()?].into_iter().collect();
        let written = exr::block::write(out, headers, true, |meta, writer| {
            let blocks: Vec<_> = enumerate_ordered_header_block_indices(&meta.headers).collect();
            for batch in blocks.chunks(BATCH) {
                let packed = batch.par_iter().map(|&(number, index)| {
                    let block = self.row(&meta.headers[0].channels.list, index);
                    Ok((number, block.compress_to_chunk(&meta.headers)?))
                });
                for (number, chunk) in packed.collect::<exr::error::Result<Vec<_>>>()? {
                    writer.write_chunk(number, chunk)?;
                }
            }
            Ok(())
        });
        written.map_err(io::Error::other)
    }

    fn header(&self) -> io::Result<Header> {
        let Film { size, window, .. } = *self.film;
        let channels = CHANNELS.iter().filter_map(|&(name, layer, _)| {
            Some(ChannelDescription::named(name, self.sample_type(layer)?))
        });
        let extent = |width: u32, height: u32| (width as usize, height as usize);
        // Deflate takes many times as long as run lengths, and gains little on noisy floats.
        let mut header =
            Header::new("".into(), extent(window.width, window.height), channels.collect())
                .with_encoding(Compression::RLE, BlockDescription::ScanLines, LineOrder::Increasing)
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
        let (film, width) = (self.film, index.pixel_size.width());
        let pixels = index.pixel_position.y() * width..(index.pixel_position.y() + 1) * width;
        let means: Vec<_> = pixels.clone().map(|pixel| film.mean(pixel)).collect();
        let guides: Vec<_> = pixels.clone().map(|pixel| film.mean_guide(pixel)).collect();
        let shown = self.denoised.map_or(&means[..], |picture| &picture.pixels[pixels]);
        let half = |value| f16::from_f32(value).to_ne_bytes();
        let mut data = Vec::with_capacity(width * channels.len() * size_of::<f32>());
        for (layer, at) in channels.iter().filter_map(meaning) {
            match layer {
                Layer::Colour => data.extend(shown.iter().flat_map(|c| c[at].to_ne_bytes())),
                Layer::Noisy => data.extend(means.iter().flat_map(|c| c[at].to_ne_bytes())),
                Layer::Albedo => data.extend(guides.iter().flat_map(|g| half(g.albedo[at]))),
                Layer::Normal => data.extend(guides.iter().flat_map(|g| half(g.normal[at]))),
            }
        }
        UncompressedBlock { index, data }
    }
}
