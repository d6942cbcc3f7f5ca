//! The image files of a run: checked before it starts, and saved somewhere whatever happens.

use super::console::Console;
use super::options::Finishing;
use crate::error::{Error, Result};
use crate::film::{Film, Look, Rows};
use crate::output::{self, Denoiser, Exr, Haste, Identity, write_promptly, write_rows_as_png};
use rayon::prelude::*;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::{env, fs};

/// Whether saving a film takes longer than an interrupt may wait. Such a film is saved after every
/// pass, and an interrupt gives up a save under way as it does a pass.
pub fn is_slow_to_save(film: &Film) -> bool {
    film.window().area() > 1 << 21
}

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
    /// The samples of the last save.
    samples: Option<Range<u32>>,
    /// Whether that save reached `path`.
    written: bool,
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
        self.targets.push(Target {
            path: path.to_owned(),
            format,
            samples: None,
            written: false,
            refuge: None,
        });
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
        let places = self.targets.iter().filter_map(|target| match target.written {
            true => Some(&target.path),
            false => target.refuge.as_ref(),
        });
        places.map(|path| path.display().to_string()).collect()
    }

    /// The samples of the last save that was not given up, in the first file that has had one.
    pub fn samples(&self) -> Option<Range<u32>> {
        self.targets.iter().find_map(|target| target.samples.clone())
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
        if self.denoiser.is_some() && is_slow_to_save(film) {
            let faults = self.save(Exr { film, identity, denoised: None }, console);
            console.warn(faults);
        }
        let denoised = self.denoiser.as_ref().map(|with| with.denoise(film, console)).transpose();
        let picture = denoised.as_ref().ok().and_then(Option::as_ref);
        let faults = self.save(Exr { film, identity, denoised: picture }, console);
        if !faults.is_empty() {
            return Err(Error::Failed(faults.join("\n")));
        }
        let given_up = self.targets.iter().any(|target| target.samples != Some(film.samples()));
        if given_up { Err(Error::Cancelled) } else { denoised.map(drop) }
    }

    /// Returns what went wrong, a line for each file.
    fn save(&mut self, exr: Exr, console: &Console) -> Vec<String> {
        let (look, samples) = (self.look, exr.film.samples());
        let shown = exr.denoised.map_or(exr.film as &dyn Rows, |picture| picture);
        let save = |target: &mut Target| {
            let is_intact = target.written && target.path.exists();
            if is_intact && target.samples == Some(samples.clone()) && exr.denoised.is_none() {
                return None;
            }
            // Where an earlier save failed or is gone, this one is all that there will be.
            let can_be_spared =
                is_slow_to_save(exr.film) && (is_intact || target.samples.is_none());
            let haste =
                if can_be_spared { Haste::Abandon(console) } else { Haste::MaterialKind(console) };
            let write = |format, path: &Path| {
                write_promptly(path, haste, |out| match format {
                    Format::Exr => exr.write(out),
                    Format::Png => write_rows_as_png(shown, look, &haste, out),
                })
            };
            target.save(samples.clone(), write).err()
        };
        self.targets.par_iter_mut().filter_map(save).collect()
    }
}

impl Target {
    fn save(
        &mut self,
        samples: Range<u32>,
        write: impl Fn(Format, &Path) -> Result<()>,
    ) -> Result<(), String> {
        let outcome = write(self.format, &self.path);
        if matches!(outcome, Err(Error::Cancelled)) {
            return Ok(());
        }
        (self.samples, self.written) = (Some(samples), outcome.is_ok());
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
