//! Keeping a long render that a shorter one is about to replace, as when `--resume` is forgotten.
//!
//! The earlier EXR gets a second name before the first save. That name goes again if the new
//! render catches up, since nothing is then lost.

use super::Observer;
use crate::error::{Error, Result};
use crate::film::Film;
use crate::output::{Exr, Part, resolved};
use std::fs;
use std::path::{Path, PathBuf};

/// A different render of fewer paths than this takes seconds to repeat.
const WORTH_KEEPING: u64 = 1 << 24;

/// What was at an EXR's path before this run.
#[derive(Default)]
pub(super) enum Earlier {
    #[default]
    Unexamined,
    /// Its `path` is the second name.
    Kept(Box<Part>),
    NothingToKeep,
}

impl Earlier {
    /// Gives the EXR at `path` a second name, if `new` would lose its samples. Call it before
    /// writing `new`, and do not write after an error.
    pub fn keep(&mut self, path: &Path, new: Exr, observer: &dyn Observer) -> Result<()> {
        if !matches!(self, Self::Unexamined) {
            return Ok(());
        }
        let Some(mut old) = Part::open(path).ok().filter(|old| would_be_missed(old, new)) else {
            *self = Self::NothingToKeep;
            return Ok(());
        };
        let (spp, shown) = ((old.paths() / old.window.area() as u64) as usize, path.display());
        old.path = unused_name(path, spp);
        let (file, copy) = (resolved(path), &old.path);
        fs::hard_link(&file, copy).or_else(|_| fs::copy(&file, copy).map(drop)).map_err(|why| {
            Error::Failed(format!("cannot set aside the {spp} samples that {shown} holds: {why}"))
        })?;
        let hint =
            if new.identity == Some(&old.identity) { "; --resume adds to a render" } else { "" };
        observer.note(&format!(
            "{shown} held {spp} samples a pixel, which are kept as {} \
             unless this render catches up{hint}",
            copy.display()
        ));
        *self = Self::Kept(Box::new(old));
        Ok(())
    }

    /// Removes the second name if `new`, which must be safely written, has caught up.
    pub fn release(&mut self, new: Exr) {
        if let Self::Kept(old) = self
            && !would_be_missed(old, new)
        {
            fs::remove_file(&old.path).ok();
            *self = Self::NothingToKeep;
        }
    }
}

/// Of the same render, any sample that the new film lacks would be missed. A different render is
/// replaced on purpose, unless it is long and far longer than the new one.
fn would_be_missed(old: &Part, Exr { film, identity, .. }: Exr) -> bool {
    let Film { window, samples, .. } = film;
    let paths = film.holdings().paths(window.area());
    if identity == Some(&old.identity) {
        // The most samples in one pixel say little of an adaptive film.
        let has_fewer = match film.adaptive.is_some() || old.holdings.adaptive.is_some() {
            true => paths < old.paths(),
            false => samples.end < old.samples.end,
        };
        return has_fewer
            || samples.start > old.samples.start
            || old.window.within(*window) != old.window;
    }
    old.paths() >= WORTH_KEEPING && old.paths() > 2 * paths
}

/// `ice.4096spp.exr` for `ice.exr`, or else `ice.4096spp-2.exr`, and so on.
fn unused_name(path: &Path, spp: usize) -> PathBuf {
    let mut name = path.with_extension(format!("{spp}spp.exr"));
    for number in 2.. {
        if name.symlink_metadata().is_err() {
            break;
        }
        name = path.with_extension(format!("{spp}spp-{number}.exr"));
    }
    name
}
