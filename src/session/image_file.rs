//! One output file, and saving its image in another folder when its own cannot be written.

use super::Observer;
use super::earlier::Earlier;
use crate::error::{Error, Result};
use crate::film::Holdings;
use crate::output::{Exr, check_writable};
use std::path::{Path, PathBuf};
use std::{env, fs};

/// The kinds of image that frazil writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ImageFormat {
    Png,
    Exr,
}

impl ImageFormat {
    /// The format that a file's extension asks for.
    pub fn of(path: &Path) -> Result<Self> {
        match path.extension().map(|end| end.to_ascii_lowercase()) {
            Some(end) if end == "png" => Ok(Self::Png),
            Some(end) if end == "exr" => Ok(Self::Exr),
            _ => Err(Error::in_file(path, "the name of an image must end in .png or .exr")),
        }
    }

    /// Whether a file's extension asks for this format.
    pub fn is_named_by(self, path: &Path) -> bool {
        Self::of(path).is_ok_and(|format| format == self)
    }
}

pub(super) struct ImageFile {
    pub path: PathBuf,
    pub format: ImageFormat,
    /// The samples of the last save that was not cancelled.
    pub samples: Option<Holdings>,
    /// Whether that save reached `path`.
    written: bool,
    /// Where the image went instead.
    fallback: Option<PathBuf>,
    earlier: Earlier,
}

impl ImageFile {
    /// Refuses a path that could not be written.
    pub fn new(path: &Path) -> Result<Self> {
        let format = ImageFormat::of(path)?;
        check_writable(path)?;
        let (path, earlier) = (path.to_owned(), Earlier::default());
        Ok(Self { path, format, samples: None, written: false, fallback: None, earlier })
    }

    /// Whether the last save is still at `path`.
    pub fn is_intact(&self) -> bool {
        self.written && self.path.exists()
    }

    /// Where the last save went, if anywhere.
    pub fn saved_at(&self) -> Option<&Path> {
        if self.written { Some(&self.path) } else { self.fallback.as_deref() }
    }

    /// Has `write` save the film of `exr`. The error says what failed, and where the image is now.
    pub fn save(
        &mut self,
        exr: Exr,
        write: impl Fn(&Path) -> Result<()>,
        observer: &dyn Observer,
    ) -> Result<(), String> {
        let outcome = self.earlier.keep(&self.path, exr, observer).and_then(|()| write(&self.path));
        if matches!(outcome, Err(Error::Cancelled)) {
            return Ok(());
        }
        (self.samples, self.written) = (Some(exr.film.holdings()), outcome.is_ok());
        let Err(why) = outcome else {
            self.earlier.release(exr);
            self.replace_fallback(None);
            return Ok(());
        };
        let Some(fallback) = self.save_elsewhere(write) else {
            return Err(format!("{why}; the temporary, home and current folders failed too"));
        };
        let fault = format!("{why}; the image is saved as {}", fallback.display());
        self.replace_fallback(Some(fallback));
        Err(fault)
    }

    /// Writes the image to the first other folder that takes it.
    fn save_elsewhere(&self, write: impl Fn(&Path) -> Result<()>) -> Option<PathBuf> {
        if self.fallback.as_ref().is_some_and(|fallback| write(fallback).is_ok()) {
            return self.fallback.clone();
        }
        let suffix = format!("-{}", self.path.file_name()?.display());
        let folders = [Some(env::temp_dir()), env::home_dir(), env::current_dir().ok()];
        folders.into_iter().flatten().find_map(|folder| {
            let claim =
                tempfile::Builder::new().prefix("frazil-").suffix(&suffix).tempfile_in(folder);
            let claim = claim.ok()?.into_temp_path();
            write(&claim).ok()?;
            claim.keep().ok()
        })
    }

    /// Removes the copy in another folder once a newer one is elsewhere.
    fn replace_fallback(&mut self, new: Option<PathBuf>) {
        let old = std::mem::replace(&mut self.fallback, new);
        if let Some(old) = old.filter(|old| Some(old) != self.fallback.as_ref()) {
            fs::remove_file(old).ok();
        }
    }
}
