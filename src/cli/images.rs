//! The image files of a run: checked before it starts, and saved somewhere whatever happens.

use super::console::Console;
use super::options::Finishing;
use crate::error::{Error, Result};
use crate::film::{Film, Look, Rows};
use crate::output::{self, Denoiser, Exr, Identity, write_promptly, write_rows_as_png};
use rayon::prelude::*;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::{env, fs};

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Png,
    Exr,
}

impl Format {
    pub fn of(path: &Path) -> Result<Self> {
        match path.extension().map(|end| end.to_ascii_lowercase()) {
            Some(end) if end == "png" => Ok(Self::Png),
            Some(end) if end == "exr" => Ok(Self::Exr),
            _ => Err(Error::in_file(path, "the name of an image must end in .png or .exr")),
        }
    }
}

/// The files that one film goes to.
pub struct Images {
    targets: Vec<Target>,
    look: Look,
    denoiser: Option<Denoiser>,
}

struct Target {
    path: PathBuf,
    format: Format,
    /// The samples of the last save, if it reached `path`.
    holds: Option<Range<u32>>,
    /// Where the image is instead.
    refuge: Option<PathBuf>,
}

impl Images {
    /// Refuses now what would otherwise fail once the work is done.
    pub fn new(paths: &[PathBuf], finishing: Finishing) -> Result<Self> {
        let mut images = Self { targets: Vec::new(), look: finishing.look(), denoiser: None };
        paths.iter().try_for_each(|path| images.add(path))?;
        images.denoiser = finishing.denoise.then(Denoiser::load).transpose()?;
        Ok(images)
    }

    pub fn add(&mut self, path: &Path) -> Result<()> {
        let format = Format::of(path)?;
        output::check_writable(path)?;
        self.targets.push(Target { path: path.to_owned(), format, holds: None, refuge: None });
        self.targets.sort_by_key(|target| target.format != Format::Exr);
        Ok(())
    }

    pub fn check_spare(&self, inputs: &[PathBuf]) -> Result<()> {
        self.paths().try_for_each(|path| output::check_not_an_input(path, inputs))
    }

    /// The EXR files first.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.targets.iter().map(|target| target.path.as_path())
    }

    /// Where the last save went.
    pub fn saved(&self) -> Vec<String> {
        let places = self.targets.iter().filter_map(|target| match target.holds.is_some() {
            true => Some(&target.path),
            false => target.refuge.as_ref(),
        });
        places.map(|path| path.display().to_string()).collect()
    }

    /// Saves the film as it is. A failure is a warning, since a later save may do better.
    pub fn refresh(&mut self, film: &Film, identity: &Identity, console: &Console) {
        let faults = self.save(Exr { film, identity: Some(identity), denoised: None }, console);
        console.warn(faults);
    }

    /// Denoises and saves the film. If denoising fails or is interrupted, it is saved as it is.
    pub fn finish(
        &mut self,
        film: &Film,
        identity: Option<&Identity>,
        console: &Console,
    ) -> Result<()> {
        let denoised = self.denoiser.as_ref().map(|with| with.denoise(film, console)).transpose();
        let picture = denoised.as_ref().ok().and_then(Option::as_ref);
        let faults = self.save(Exr { film, identity, denoised: picture }, console);
        if faults.is_empty() { denoised.map(drop) } else { Err(Error::Failed(faults.join("\n"))) }
    }

    /// Returns what went wrong, a line for each file.
    fn save(&mut self, exr: Exr, console: &Console) -> Vec<String> {
        let (look, samples) = (self.look, exr.film.samples());
        let shown = exr.denoised.map_or(exr.film as &dyn Rows, |picture| picture);
        let write = |format, path: &Path| {
            write_promptly(path, console, |out| match format {
                Format::Exr => exr.write(out),
                Format::Png => write_rows_as_png(shown, look, out),
            })
        };
        let is_stale = |target: &&mut Target| {
            exr.denoised.is_some() || target.holds != Some(samples.clone()) || !target.path.exists()
        };
        let stale = self.targets.par_iter_mut().filter(is_stale);
        stale.filter_map(|target| target.save(samples.clone(), write).err()).collect()
    }
}

impl Target {
    fn save(
        &mut self,
        samples: Range<u32>,
        write: impl Fn(Format, &Path) -> Result<()>,
    ) -> Result<(), String> {
        let outcome = write(self.format, &self.path);
        self.holds = outcome.is_ok().then_some(samples);
        let Err(why) = outcome else {
            self.move_refuge(None);
            return Ok(());
        };
        let Some(refuge) = self.rescue(write) else {
            return Err(format!("{why}; the temporary, home and current folders failed too"));
        };
        let fault = format!("{why}; the image is saved as {}", refuge.display());
        self.move_refuge(Some(refuge));
        Err(fault)
    }

    /// Writes the image to the first other folder that takes it.
    fn rescue(&self, write: impl Fn(Format, &Path) -> Result<()>) -> Option<PathBuf> {
        if self.refuge.as_ref().is_some_and(|refuge| write(self.format, refuge).is_ok()) {
            return self.refuge.clone();
        }
        let suffix = format!("-{}", self.path.file_name()?.display());
        let folders = [Some(env::temp_dir()), env::home_dir(), env::current_dir().ok()];
        folders.into_iter().flatten().find_map(|folder| {
            let claim =
                tempfile::Builder::new().prefix("frazil-").suffix(&suffix).tempfile_in(folder);
            let claim = claim.ok()?.into_temp_path();
            write(self.format, &claim).ok()?;
            claim.keep().ok()
        })
    }

    /// Removes a rescued copy once a newer one is elsewhere.
    fn move_refuge(&mut self, to: Option<PathBuf>) {
        let old = std::mem::replace(&mut self.refuge, to);
        if let Some(old) = old.filter(|old| Some(old) != self.refuge.as_ref()) {
            fs::remove_file(old).ok();
        }
    }
}
