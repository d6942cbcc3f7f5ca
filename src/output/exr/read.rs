//! Reading a saved film: its header alone, to plan a merge or a resume, and then its pixels.

use super::checksum::checksum;
use super::{ATTRIBUTE, BATCH, Label, NOISY, RAW, VERSION, names};
use crate::error::{Error, Result};
use crate::film::{Channel, Film, MAX_SAMPLES, Window};
use crate::output::Identity;
use crate::progress::Progress;
use exr::block::UncompressedBlock;
use exr::block::lines::LineRef;
use exr::block::reader::Reader;
use exr::meta::header::Header;
use exr::prelude::{AttributeValue, SampleType, Text, f16};
use rayon::prelude::*;
use std::fmt::Display;
use std::fs::File;
use std::io::BufReader;
use std::ops::Range;
use std::path::{Path, PathBuf};

/// A saved film, as its header describes it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Part {
    /// Its file.
    pub path: PathBuf,
    /// The render that it belongs to.
    pub identity: Identity,
    /// The pixels that it holds.
    pub window: Window,
    /// The samples that it holds.
    pub samples: Range<u32>,
    /// The channels that it holds.
    pub channels: Vec<Channel>,
    /// Whether it shows a denoised picture, beside the film's own.
    pub is_denoised: bool,
    /// The files of frazil 0.1.0 have none.
    pub(crate) has_checksum: bool,
}

impl Part {
    /// Reads the header of an EXR that frazil wrote.
    pub fn open(path: &Path) -> Result<Self> {
        Self::described_by(&reader(path)?.headers()[0], path)
    }

    /// Reads the pixels. Refuses a file that is cut off, or that does not match its checksum.
    pub fn load(&self, progress: &dyn Progress) -> Result<Film> {
        let (path, reader) = (&self.path, reader(&self.path)?);
        let meta = reader.meta_data().clone();
        let header = &meta.headers[0];
        if Self::described_by(header, path)? != *self {
            return Err(Error::in_file(path, "changed while it was read: is it still rendering?"));
        }
        if !self.channels.contains(&Channel::Radiance) {
            return Err(damaged(path, "it lacks R, G or B"));
        }
        let film = Film::new(self.identity.size, self.window, self.samples.start)?;
        let (mut film, held) = (film.with_channels(&self.channels), channels_in(header));
        film.samples.end = self.samples.end;

        let mut chunks = reader.all_chunks(true).map_err(|why| damaged(path, why))?;
        while chunks.len() > 0 {
            progress.go_on()?;
            let batch: exr::error::Result<Vec<_>> = chunks.by_ref().take(BATCH).collect();
            let unpack = |chunk| UncompressedBlock::decompress_chunk(chunk, &meta, true);
            let blocks: exr::error::Result<Vec<_>> =
                batch.and_then(|batch| batch.into_par_iter().map(unpack).collect());
            for block in blocks.map_err(|why| damaged(path, why))? {
                for line in block.lines(&header.channels) {
                    let index = line.location.channel;
                    let component = held.iter().find_map(|(channel, indices)| {
                        Some((channel, indices.iter().position(|&held| held == index)?))
                    });
                    if let Some(component) = component {
                        store(&mut film, component, header.channels.list[index].sample_type, line);
                    }
                }
            }
        }
        if !film.radiance.par_iter().all(|sums| sums.iter().all(|sum| sum.is_finite())) {
            return Err(damaged(path, "a pixel is not a number"));
        }
        let label = label(header, path)?;
        if label.checksum.is_some() && label.checksum != Some(checksum(&film, &label, progress)?) {
            return Err(damaged(
                path,
                "its checksum is wrong, so it has changed since it was saved",
            ));
        }
        Ok(film)
    }

    fn described_by(header: &Header, path: &Path) -> Result<Self> {
        let Label { samples, identity, checksum, .. } = label(header, path)?;
        let bounds = header.data_window();
        let window = Window {
            x: bounds.position.x() as u32,
            y: bounds.position.y() as u32,
            width: bounds.size.width() as u32,
            height: bounds.size.height() as u32,
        };
        window.check_inside(identity.size).map_err(|why| damaged(path, why))?;
        if samples.start > samples.end || samples.end > MAX_SAMPLES {
            return Err(damaged(path, format!("it claims the samples {samples:?}")));
        }
        let channels = channels_in(header).into_iter().map(|(channel, _)| channel).collect();
        Ok(Self {
            path: path.to_owned(),
            identity,
            window,
            samples,
            channels,
            is_denoised: index_of(header, &names(&Channel::Radiance, NOISY)[0]).is_some(),
            has_checksum: checksum.is_some(),
        })
    }
}

fn reader(path: &Path) -> Result<Reader<BufReader<File>>> {
    let file = File::open(path).map_err(|why| Error::in_file(path, why))?;
    exr::block::read(BufReader::new(file), true)
        .map_err(|why| Error::in_file(path, format!("is not an EXR file, or is cut off ({why})")))
}

fn label(header: &Header, path: &Path) -> Result<Label> {
    let attribute = header.own_attributes.other.get(&Text::from(ATTRIBUTE));
    let Some(AttributeValue::Text(text)) = attribute else {
        let fault = "does not say which render and samples it holds: only an EXR as `frazil \
                     render` wrote it, or one merged with no gaps, can be merged or resumed";
        return Err(Error::in_file(path, fault));
    };
    let label: serde_json::Value =
        serde_json::from_slice(text.as_slice()).map_err(|why| damaged(path, why))?;
    if label["version"] != VERSION {
        let found = &label["version"];
        let fault = format!("has format version {found}, and this frazil reads version {VERSION}");
        return Err(Error::in_file(path, fault));
    }
    serde_json::from_value(label).map_err(|why| damaged(path, why))
}

fn damaged(path: &Path, why: impl Display) -> Error {
    Error::in_file(path, format!("is cut off or damaged ({why}): copy or render it again"))
}

/// The film's channels that a file holds in full, each with the index of each of its components in
/// the file's own list.
fn channels_in(header: &Header) -> Vec<(Channel, Vec<usize>)> {
    let find = |channel: Channel| {
        let under =
            |prefix| names(&channel, prefix).iter().map(|name| index_of(header, name)).collect();
        [NOISY, RAW, ""].into_iter().find_map(under).map(|indices| (channel, indices))
    };
    let held =
        header.channels.list.iter().filter_map(|held| str::from_utf8(held.name.as_slice()).ok());
    Channel::FIXED
        .into_iter()
        .chain(held.filter_map(Channel::mask_named))
        .filter_map(find)
        .collect()
}

fn index_of(header: &Header, name: &str) -> Option<usize> {
    header.channels.list.iter().position(|held| held.name.as_slice() == name.as_bytes())
}

/// Puts one row of one component on the film.
fn store(film: &mut Film, component: (&Channel, usize), sample_type: SampleType, line: LineRef) {
    let means: Vec<f32> = if sample_type == SampleType::F16 {
        line.value.as_chunks().0.iter().map(|&bytes| f16::from_ne_bytes(bytes).into()).collect()
    } else {
        line.value.as_chunks().0.iter().map(|&bytes| f32::from_ne_bytes(bytes)).collect()
    };
    let position = line.location.position;
    film.write_means(component, position.y() * film.window.width as usize + position.x(), &means);
}
