//! A saved set of photons.
//!
//! The file is little-endian: the 16 bytes of [`MAGIC`], a `u32` version, then sections that are
//! each a `u64` length in bytes and as many bytes, then the XXH3 hash of all the sections.

use super::caustics::{Caustics, Photon};
use super::cells::Cells;
use super::clouds::CloudTable;
use crate::error::{Error, Result};
use bytemuck::{Pod, Zeroable, bytes_of, cast_slice};
use std::io::{self, Write};
use std::path::Path;
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

const MAGIC: &[u8; 16] = b"frazil photons\r\n";
const VERSION: u32 = 1;

/// One fixed set of photons for a scene, good for any camera, crop and machine.
pub struct PhotonMap {
    /// The fingerprint of the geometry, materials and lights.
    pub(super) world: u64,
    pub(super) alias: Option<u64>,
    pub(super) by_photons: Vec<u32>,
    pub(super) caustics: Option<Caustics>,
    pub(super) table: Option<CloudTable>,
}

/// The first section. A radius or a number of bands of 0 means that there are no such photons.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Header {
    world: u64,
    radius: f32,
    bands: u32,
}

impl PhotonMap {
    /// Reads a map. One that is cut off, damaged or of a later version is refused.
    pub fn read(path: &Path) -> Result<Self> {
        let refuse = |why: &str| Error::in_file(path, why);
        let bytes = std::fs::read(path).map_err(|why| refuse(&format!("cannot read it: {why}")))?;
        if !MAGIC.starts_with(&bytes[..bytes.len().min(MAGIC.len())]) {
            return Err(refuse("this is not a frazil photon map. Name another file"));
        }
        let damaged =
            || refuse("the photon map is cut off or damaged. Delete it, and it will be made again");
        let (version, rest) =
            bytes.get(MAGIC.len()..).and_then(<[u8]>::split_first_chunk).ok_or_else(damaged)?;
        if u32::from_le_bytes(*version) != VERSION {
            let version = u32::from_le_bytes(*version);
            return Err(refuse(&format!(
                "the photon map is of version {version}, and this frazil reads {VERSION}. Upgrade frazil"
            )));
        }
        let (sections, hash) = rest.split_last_chunk().ok_or_else(damaged)?;
        (xxh3_64(sections) == u64::from_le_bytes(*hash))
            .then(|| Self::parse(sections))
            .flatten()
            .ok_or_else(damaged)
    }

    fn parse(mut bytes: &[u8]) -> Option<Self> {
        let &[Header { world, radius, bands }] = &section::<Header>(&mut bytes)?[..] else {
            return None;
        };
        let (by_photons, photons) = (section(&mut bytes)?, section::<Photon>(&mut bytes)?);
        let cells = Cells { grids: section(&mut bytes)?, numbers: section(&mut bytes)?, bands };
        let table = CloudTable {
            cells,
            lit: section(&mut bytes)?,
            radiance: section(&mut bytes)?,
            glints: section(&mut bytes)?,
        };
        let lengths = [
            table.cells.grids.len(),
            table.cells.numbers.len(),
            table.lit.len(),
            table.radiance.len(),
        ];
        (bands == 0 || (bands < 1000 && !lengths.contains(&0))).then(|| Self {
            world,
            alias: None,
            by_photons,
            caustics: (radius > 0.0).then(|| Caustics::new((0..).zip(photons).collect(), radius)),
            table: (bands > 0).then_some(table),
        })
    }

    /// Writes the map as [`Self::read`] reads it.
    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        out.write_all(MAGIC)?;
        out.write_all(&VERSION.to_le_bytes())?;
        self.write_sections(out)?;
        out.write_all(&self.fingerprint().to_le_bytes())
    }

    /// A hash of all that the map holds.
    pub fn fingerprint(&self) -> u64 {
        let mut hash = Xxh3::new();
        self.write_sections(&mut hash).map_or(0, |()| hash.digest())
    }

    /// The fingerprint of the world that the map was made for.
    pub(crate) fn world_fingerprint(&self) -> u64 {
        self.world
    }

    /// Lets the map serve a world of another fingerprint, which holds the same scene.
    pub(crate) fn relabel(&mut self, world: u64) {
        self.alias = Some(world);
    }

    /// Whether the map was made for a world of this fingerprint, camera aside.
    pub(crate) fn suits(&self, world: u64) -> bool {
        self.world_fingerprint() == world || self.alias == Some(world)
    }

    fn write_sections(&self, out: &mut dyn Write) -> io::Result<()> {
        let (radius, photons) = self
            .caustics
            .as_ref()
            .map_or((0.0, &[][..]), |caustics| (caustics.radius, &caustics.photons));
        let header = Header {
            world: self.world,
            radius,
            bands: self.table.as_ref().map_or(0, |table| table.cells.bands),
        };
        let table = self.table.as_ref().map_or(
            [&[][..]; 5],
            |CloudTable { cells, lit, radiance, glints }| {
                [
                    cast_slice(&cells.grids),
                    cast_slice(&cells.numbers),
                    cast_slice(lit),
                    cast_slice(radiance),
                    cast_slice(glints),
                ]
            },
        );
        for section in [bytes_of(&header), cast_slice(&self.by_photons), cast_slice(photons)]
            .into_iter()
            .chain(table)
        {
            out.write_all(&(section.len() as u64).to_le_bytes())?;
            out.write_all(section)?;
        }
        Ok(())
    }
}

fn section<T: Pod>(bytes: &mut &[u8]) -> Option<Vec<T>> {
    let (length, rest) = bytes.split_first_chunk()?;
    let (section, rest) =
        rest.split_at_checked(usize::try_from(u64::from_le_bytes(*length)).ok()?)?;
    *bytes = rest;
    section.len().is_multiple_of(size_of::<T>()).then(|| bytemuck::pod_collect_to_vec(section))
}
