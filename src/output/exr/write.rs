//! Writing a film as scan lines, compressed in parallel while the last batch goes to the file.

use super::checksum::checksum;
use super::{ATTRIBUTE, BATCH, ERROR, Label, NOISY, RAW, VERSIONS, names};
use crate::film::{Channel, Film, PixelTally, Rows};
use crate::output::{Denoised, Identity};
use crate::progress::Progress;
use exr::block::writer::ChunksWriter;
use exr::block::{BlockIndex, UncompressedBlock, enumerate_ordered_header_block_indices};
use exr::meta::BlockDescription;
use exr::meta::attribute::Chromaticities;
use exr::meta::header::Header;
use exr::prelude::{AttributeValue, ChannelDescription, Compression, IntegerBounds, LineOrder};
use exr::prelude::{SampleType, Text, Vec2, f16};
use half::slice::HalfFloatSliceExt;
use rayon::prelude::*;
use std::io::{self, Seek, Write};

/// Past this many pixels even run-length encoding adds seconds to each save. Deflate takes many
/// times as long again, and gains little on noisy floats.
const COMPRESSED_PIXELS: usize = 1 << 22;

/// The primaries and white point of Rec. 709, which sRGB shares.
const REC_709: Chromaticities = Chromaticities {
    red: Vec2(0.64, 0.33),
    green: Vec2(0.3, 0.6),
    blue: Vec2(0.15, 0.06),
    white: Vec2(0.3127, 0.329),
};

/// The contents of an EXR file.
#[derive(Clone, Copy)]
pub struct Exr<'a> {
    /// The pixels.
    pub film: &'a Film,
    /// Without one the file is a plain image, which cannot be resumed or merged.
    pub identity: Option<&'a Identity>,
    /// The film's window, denoised. Viewers show it, and the film moves to a layer of its own.
    pub denoised: Option<&'a Denoised>,
}

impl Exr<'_> {
    /// Writes the file.
    pub fn write(&self, out: impl Write + Seek + Send, progress: &dyn Progress) -> io::Result<()> {
        let layers = self.layers();
        let order = components(&layers);
        let headers = [self.header(&order, progress)?].into_iter().collect();
        let written = exr::block::write(out, headers, true, |meta, writer| {
            let blocks: Vec<_> = enumerate_ordered_header_block_indices(&meta.headers).collect();
            let pack = |batch: &[(usize, BlockIndex)]| -> exr::error::Result<Vec<_>> {
                let chunks = batch.par_iter().map(|&(number, index)| {
                    let block = self.row(&layers, &order, index);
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

    fn header(&self, order: &[Component], progress: &dyn Progress) -> io::Result<Header> {
        let Film { size, window, .. } = *self.film;
        let channels = order.iter().map(|component| component.description.clone());
        let extent = |width: u32, height: u32| (width as usize, height as usize);
        let is_small = window.area() <= COMPRESSED_PIXELS;
        let compression = if is_small { Compression::RLE } else { Compression::Uncompressed };
        let mut header =
            Header::new("".into(), extent(window.width, window.height), channels.collect())
                .with_encoding(compression, BlockDescription::ScanLines, LineOrder::Increasing)
                .with_display_window(IntegerBounds::from_dimensions(extent(size[0], size[1])))
                .with_position((window.x as i32, window.y as i32).into());
        header.shared_attributes.chromaticities = Some(REC_709);
        let attributes = &mut header.own_attributes;
        attributes.layer_name = None;
        attributes.software_name = Some(concat!("frazil ", env!("CARGO_PKG_VERSION")).into());
        if let Some(identity) = self.identity.cloned() {
            let holdings = self.film.holdings();
            let version = VERSIONS[usize::from(holdings.adaptive.is_some())];
            let mut label = Label { version, holdings, identity, checksum: None };
            label.checksum = Some(checksum(self.film, &label, progress).map_err(io::Error::other)?);
            let text = serde_json::to_string(&label)?;
            attributes.other.insert(ATTRIBUTE.into(), AttributeValue::Text(text.as_str().into()));
        }
        Ok(header)
    }

    /// The images of the file: each of the film's channels, and what is made from them to be shown.
    fn layers(&self) -> Vec<Layer<'_>> {
        let film = self.film;
        let prefix = match self.denoised {
            Some(_) => NOISY,
            None if film.has_catchers() => RAW,
            None => "",
        };
        let of_film = |channel: Channel| Layer {
            names: names(&channel, prefix),
            is_half: channel.layout().is_half,
            read: Box::new(move |y, row| film.read_means(&channel, y, row)),
        };
        let mut layers: Vec<_> = film.channels().into_iter().map(of_film).collect();
        let mut add = |names, read| layers.push(Layer { names, is_half: false, read });
        if film.has(&Channel::Depth) {
            add(vec!["Z".into()], Box::new(|y, row| film.read_depth(y, row)));
        }
        if let Some(tallies) = film.tallies() {
            add(vec![ERROR.into()], Box::new(|y, row| film.read_errors(y, row)));
            let read = move |y: usize, row: &mut [f32]| {
                let pixels = row.as_chunks_mut().0.iter_mut();
                let tallies = &tallies[y * pixels.len()..];
                pixels.zip(tallies).for_each(|(pixel, tally)| *pixel = tally.to_floats());
            };
            add(PixelTally::NAMES.map(Into::into).into(), Box::new(read));
        }
        if !prefix.is_empty() {
            let shown = self.shown();
            add(
                Channel::Radiance.names(),
                Box::new(|y, row| shown.read_row(y, row.as_chunks_mut().0)),
            );
            if shown.has_alpha() {
                add(Channel::Alpha.names(), Box::new(|y, row| shown.read_alpha(y, row)));
            }
        }
        layers
    }

    /// What a viewer shows of it.
    pub(crate) fn shown(&self) -> &dyn Rows {
        self.denoised.map_or(self.film as &dyn Rows, |denoised| denoised)
    }

    /// A block holds one row: each component in turn, in native byte order.
    fn row(&self, layers: &[Layer], order: &[Component], index: BlockIndex) -> UncompressedBlock {
        let (y, width) = (index.pixel_position.y(), index.pixel_size.width());
        let rows: Vec<_> = layers.iter().map(|layer| layer.row(y, width)).collect();
        let (mut floats, mut halves) = (vec![0.0; width], vec![f16::ZERO; width]);
        let mut data = Vec::with_capacity(width * order.len() * size_of::<f32>());
        for &Component { layer, offset, ref description } in order {
            let pixels = rows[layer].chunks_exact(layers[layer].names.len());
            floats.iter_mut().zip(pixels).for_each(|(value, pixel)| *value = pixel[offset]);
            if description.sample_type == SampleType::F16 {
                halves.convert_from_f32_slice(&floats);
                data.extend_from_slice(bytemuck::cast_slice(halves.reinterpret_cast()));
            } else {
                data.extend_from_slice(bytemuck::cast_slice(&floats));
            }
        }
        UncompressedBlock { index, data }
    }
}

/// One image in a file.
struct Layer<'a> {
    /// Of its components.
    names: Vec<String>,
    is_half: bool,
    read: ReadRow<'a>,
}

/// Fills a row, given its number from the top.
type ReadRow<'a> = Box<dyn Fn(usize, &mut [f32]) + Sync + 'a>;

impl Layer<'_> {
    fn row(&self, y: usize, width: usize) -> Vec<f32> {
        let mut row = vec![0.0; width * self.names.len()];
        (self.read)(y, &mut row);
        row
    }
}

/// One component of a layer, which is what OpenEXR calls a channel.
struct Component {
    layer: usize,
    offset: usize,
    description: ChannelDescription,
}

/// The components of the layers, in the alphabetical order that the format demands.
fn components(layers: &[Layer]) -> Vec<Component> {
    let mut components = Vec::new();
    for (layer, Layer { names, is_half, .. }) in layers.iter().enumerate() {
        let sample_type = if *is_half { SampleType::F16 } else { SampleType::F32 };
        components.extend(names.iter().enumerate().map(|(offset, name)| {
            let description =
                ChannelDescription::named(Text::from_slice_unchecked(name.as_bytes()), sample_type);
            Component { layer, offset, description }
        }));
    }
    components.sort_by(|a, b| a.description.name.cmp(&b.description.name));
    components
}
