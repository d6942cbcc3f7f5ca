//! A saved photon map: what a pilot render learned, from which the photons are traced anew.
//!
//! The file is little-endian: the 16 bytes of [`MAGIC`], a `u32` version, then sections that are
//! each a `u64` length in bytes and as many bytes, then the XXH3 hash of all the sections. The
//! first section starts with the `u64` fingerprint of the world, and in version 2 goes on with that
//! of the view. The second is the [`Strategy`] as JSON. Version 1 held photons, which are passed
//! over.

use super::Strategy;
use crate::error::{Error, Result};
use std::io::{self, Write};
use std::path::Path;
use xxhash_rust::xxh3::xxh3_64;

const MAGIC: &[u8; 16] = b"frazil photons\r\n";
const VERSION: u32 = 2;

/// Where a scene's photons should go, and how many. It spares a render of the same view its pilot
/// pass, and gives the same image. A render of any other view accepts it, and learns for itself.
pub struct PhotonMap {
    /// The fingerprint of the geometry, materials and lights.
    world: u64,
    /// The strategy, with the fingerprint of the camera and options that it was learned for.
    learned: Option<(u64, Strategy)>,
    version: u32,
    sections: Vec<u8>,
}

impl PhotonMap {
    pub(crate) fn new(world: u64, view: u64, strategy: Strategy) -> Self {
        let json = serde_json::to_vec(&strategy).expect("a strategy is plain numbers");
        let mut sections = Vec::new();
        for section in [[world, view].map(u64::to_le_bytes).as_flattened(), &json] {
            sections.extend((section.len() as u64).to_le_bytes().iter().chain(section));
        }
        Self { world, learned: Some((view, strategy)), version: VERSION, sections }
    }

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
        let version = u32::from_le_bytes(*version);
        if version > VERSION {
            return Err(refuse(&format!(
                "the photon map is of version {version}, and this frazil reads up to {VERSION}. \
                 Upgrade frazil"
            )));
        }
        let (sections, hash) = rest.split_last_chunk().ok_or_else(damaged)?;
        let is_whole = xxh3_64(sections) == u64::from_le_bytes(*hash);
        is_whole.then(|| Self::parse(version, sections)).flatten().ok_or_else(damaged)
    }

    fn parse(version: u32, sections: &[u8]) -> Option<Self> {
        let mut rest = sections;
        let ([world, view], _) = section(&mut rest)?.as_chunks() else { return None };
        let learned = match version {
            VERSION => {
                Some((u64::from_le_bytes(*view), serde_json::from_slice(section(&mut rest)?).ok()?))
            }
            _ => None,
        };
        Some(Self {
            world: u64::from_le_bytes(*world),
            learned,
            version,
            sections: sections.to_vec(),
        })
    }

    /// Writes the map as [`Self::read`] reads it.
    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let parts = [
            &MAGIC[..],
            &self.version.to_le_bytes(),
            &self.sections,
            &self.fingerprint().to_le_bytes(),
        ];
        parts.into_iter().try_for_each(|part| out.write_all(part))
    }

    /// A hash of all that the map holds.
    pub fn fingerprint(&self) -> u64 {
        xxh3_64(&self.sections)
    }

    /// The version of the format that it was saved in.
    pub fn version(&self) -> u32 {
        self.version
    }

    /// The fingerprint of the world that the map was made for.
    pub(crate) fn world_fingerprint(&self) -> u64 {
        self.world
    }

    /// Lets the map serve a world of another fingerprint, which holds the same scene.
    pub(crate) fn relabel(&mut self, world: u64) {
        self.world = world;
    }

    /// The strategy, if it was learned for this view.
    pub(crate) fn strategy_for(self, view: u64) -> Option<Strategy> {
        self.learned.filter(|learned| learned.0 == view).map(|learned| learned.1)
    }
}

fn section<'a>(bytes: &mut &'a [u8]) -> Option<&'a [u8]> {
    let (length, rest) = bytes.split_first_chunk()?;
    let (section, rest) =
        rest.split_at_checked(usize::try_from(u64::from_le_bytes(*length)).ok()?)?;
    *bytes = rest;
    Some(section)
}
