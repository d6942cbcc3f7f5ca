//! Reading a saved film: its header alone, to plan a merge or a resume, and then its pixels.

use super::checksum::checksum;
use super::{ATTRIBUTE, BATCH, Label, NOISY, RAW, VERSIONS, names};
use crate::error::{Error, Result};
use crate::film::{Channel, Film, Holdings, MAX_SAMPLES, PixelTally, Window};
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
    /// The samples that it holds. After adaptive sampling, those of the pixel that has the most.
    pub samples: Range<u32>,
    pub(crate) holdings: Holdings,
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
        if let Some(adaptive) = self.holdings.adaptive {
            film.make_adaptive()?.state = adaptive.state;
        }
        let tallied = PixelTally::NAMES.map(|name| index_of(header, name));

        let mut chunks = reader.all_chunks(true).map_err(|why| damaged(path, why))?;
        while chunks.len() > 0 {
            progress.go_on()?;
            let batch: exr::error::Result<Vec<_>> = chunks.by_ref().take(BATCH).collect();
            let unpack = |chunk| UncompressedBlock::decompress_chunk(chunk, &meta, true);
            let blocks: exr::error::Result<Vec<_>> =
                batch.and_then(|batch| batch.into_par_iter().map(unpack).collect());
            for block in blocks.map_err(|why| damaged(path, why))? {
                store_tallies(&mut film, tallied, header, &block);
                for line in block.lines(&header.channels) {
                    let index = line.location.channel;
                    let component = held.iter().find_map(|(channel, indices)| {
                        Some((channel, indices.iter().position(|&held| held == index)?))
                    });
                    if let Some(component) = component {
                        let first = first_pixel(&line, film.window);
                        film.write_means(component, first, &values(&line, header));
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

    /// The samples of all its pixels together.
    pub fn paths(&self) -> u64 {
        self.holdings.paths(self.window.area())
    }

    fn described_by(header: &Header, path: &Path) -> Result<Self> {
        let Label { holdings, identity, checksum, .. } = label(header, path)?;
        let samples = holdings.samples.clone();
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
            holdings,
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
    if VERSIONS.iter().all(|&version| label["version"] != version) {
        let (found, [_, latest]) = (&label["version"], VERSIONS);
        let fault =
            format!("has format version {found}, and this frazil reads up to version {latest}");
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

/// Puts a block's tallies on the film, if it is adaptive. `tallied` has the channel of each field.
fn store_tallies(
    film: &mut Film,
    tallied: [Option<usize>; 6],
    header: &Header,
    block: &UncompressedBlock,
) {
    let Some(adaptive) = &mut film.adaptive else { return };
    for line in block.lines(&header.channels) {
        let field = tallied.iter().position(|&index| index == Some(line.location.channel));
        let Some(field) = field else { continue };
        let tallies = &mut adaptive.tallies[first_pixel(&line, film.window)..];
        for (tally, value) in tallies.iter_mut().zip(values(&line, header)) {
            let mut fields = tally.to_floats();
            fields[field] = value;
            *tally = PixelTally::from_floats(fields);
        }
    }
}

/// Where one row of one component starts in the film.
fn first_pixel(line: &LineRef, window: Window) -> usize {
    line.location.position.y() * window.width as usize + line.location.position.x()
}

fn values(line: &LineRef, header: &Header) -> Vec<f32> {
    if header.channels.list[line.location.channel].sample_type == SampleType::F16 {
        line.value.as_chunks().0.iter().map(|&bytes| f16::from_ne_bytes(bytes).into()).collect()
    } else {
        line.value.as_chunks().0.iter().map(|&bytes| f32::from_ne_bytes(bytes)).collect()
    }
}
