//! The image files of a run: checked before it starts, and saved somewhere whatever happens.

use super::Observer;
use super::image_file::{ImageFile, ImageFormat};
use crate::error::{Error, Result};
use crate::film::{Channel, Film, Look, Window};
use crate::output::{Denoiser, Exr, Identity, OnCancel, Part, PngLabel};
use crate::output::{check_not_an_input, write_cancellably, write_rows_as_png};
use rayon::prelude::*;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

/// A render that takes less than this is quick to repeat, so it leaves no companion EXR behind.
const WORTH_RESUMING: Duration = Duration::from_secs(5);

/// Whether saving a film takes longer than an interrupt may wait. Such a film is saved after every
/// pass, and an interrupt cancels a save under way as it does a pass.
pub(super) fn is_slow_to_save(film: &Film) -> bool {
    film.window().area() > 1 << 21
}

/// The PNG and EXR files that one film goes to.
///
/// Each save replaces a file atomically. If a file cannot be written, as on a full disk, its image
/// goes to the temporary, home or current folder instead. An EXR that holds a longer render than
/// the new one is kept under another name, which the observer is told.
///
/// A PNG holds too little to be resumed. So where there is no EXR, a [`Session`](super::Session)
/// that runs long or stops early adds a *companion*, `NAME.png.exr`.
pub struct Outputs {
    /// The EXR files come first.
    pub(super) files: Vec<ImageFile>,
    look: Look,
    pub(super) denoiser: Option<Denoiser>,
    tried_companion: bool,
    started: Instant,
}

impl Outputs {
    /// Refuses now a path that would fail once the work is done. `look` is for the PNG files.
    pub fn new(paths: &[impl AsRef<Path>], look: Look) -> Result<Self> {
        let (files, started) = (Vec::new(), Instant::now());
        let mut outputs = Self { files, look, denoiser: None, tried_companion: false, started };
        outputs.set_paths(paths).map(|()| outputs)
    }

    /// Starts again with other files, as for the next frame, and keeps the denoiser.
    pub fn set_paths(&mut self, paths: &[impl AsRef<Path>]) -> Result<()> {
        (self.files, self.tried_companion, self.started) = (Vec::new(), false, Instant::now());
        paths.iter().try_for_each(|path| self.add(path.as_ref()))
    }

    /// Whether there is no file yet.
    pub fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    /// How the PNG files show light.
    pub fn look(&self) -> Look {
        self.look
    }

    /// Makes [`Self::finish`] denoise.
    #[must_use]
    pub fn with_denoiser(self, denoiser: Denoiser) -> Self {
        Self { denoiser: Some(denoiser), ..self }
    }

    /// Adds one more file.
    pub fn add(&mut self, path: &Path) -> Result<()> {
        self.files.push(ImageFile::new(path)?);
        self.files.sort_by_key(|file| file.format != ImageFormat::Exr);
        Ok(())
    }

    /// Refuses an output that is one of these files, however either path is spelt.
    pub fn check_not_inputs(&self, inputs: &[PathBuf]) -> Result<()> {
        self.files.iter().try_for_each(|file| check_not_an_input(&file.path, inputs))
    }

    /// Refuses an image that there is not the memory to render and to finish.
    pub fn check_room(&self, window: Window) -> Result<()> {
        let scratch = self.denoiser.as_ref().map_or(0, |_| Denoiser::scratch_bytes(window));
        Film::check_room(window, &Channel::GUIDES, scratch)
    }

    /// The companion EXR that a session may add, unless there is an EXR already.
    pub fn companion(&self) -> Option<PathBuf> {
        self.files.first().filter(|file| file.format == ImageFormat::Png).map(resumable_path)
    }

    /// Of the films that earlier runs left at these paths, the one with the most samples. To find
    /// none is no error, so that one command both starts a job and restarts it.
    pub fn find_saved(&mut self, observer: &dyn Observer) -> Result<Option<Part>> {
        let candidates: Vec<PathBuf> = self.files.iter().map(resumable_path).collect();
        self.add_companion(observer);
        let found = candidates.iter().filter(|path| path.exists()).map(|path| Part::open(path));
        let found: Vec<Part> = found.collect::<Result<_>>()?;
        if let ([], Some(path)) = (&found[..], candidates.first().map(|path| path.display())) {
            observer.note(&format!("there is no {path} to resume: starting from the beginning"));
        }
        Ok(found.into_iter().rev().max_by_key(Part::paths))
    }

    /// Saves the film without denoising. A failure is a warning, since a later save may do better.
    pub fn refresh(&mut self, film: &Film, identity: Option<&Identity>, observer: &dyn Observer) {
        self.forget_saves();
        self.checkpoint(film, identity, observer);
    }

    /// As [`Self::refresh`], for the film that was saved last, with more samples.
    pub(super) fn checkpoint(
        &mut self,
        film: &Film,
        identity: Option<&Identity>,
        observer: &dyn Observer,
    ) {
        let faults = self.save(Exr { film, identity, denoised: None }, observer);
        faults.iter().for_each(|fault| observer.warning(fault));
    }

    /// Denoises and saves the film. If denoising fails or is cancelled, it is saved as it is.
    /// Without an identity, an EXR cannot be resumed or merged.
    pub fn finish(
        &mut self,
        film: &Film,
        identity: Option<&Identity>,
        observer: &dyn Observer,
    ) -> Result<()> {
        self.forget_saves();
        self.conclude(film, identity, observer)
    }

    /// Readies the files for another film.
    pub(super) fn forget_saves(&mut self) {
        self.files.iter_mut().for_each(|file| file.samples = None);
    }

    /// As [`Self::finish`], for a film of which the files may already hold every sample.
    pub(super) fn conclude(
        &mut self,
        film: &Film,
        identity: Option<&Identity>,
        observer: &dyn Observer,
    ) -> Result<()> {
        if self.denoiser.is_some() && is_slow_to_save(film) {
            self.checkpoint(film, identity, observer);
        }
        let denoised = self.denoiser.as_ref().map(|with| with.denoise(film, observer)).transpose();
        let picture = denoised.as_ref().ok().and_then(Option::as_ref);
        let faults = self.save(Exr { film, identity, denoised: picture }, observer);
        if !faults.is_empty() {
            return Err(Error::Failed(faults.join("\n")));
        }
        let held = Some(film.holdings());
        let cancelled = self.files.iter().any(|file| file.samples != held);
        if cancelled { Err(Error::Cancelled) } else { denoised.map(drop) }
    }

    /// Where the last save went.
    pub fn saved_paths(&self) -> Vec<PathBuf> {
        self.files.iter().filter_map(ImageFile::saved_at).map(Path::to_owned).collect()
    }

    /// The samples of the last save that was not cancelled, in the first file that has had one.
    pub fn saved_samples(&self) -> Option<Range<u32>> {
        self.files.iter().find_map(|file| Some(file.samples.clone()?.samples))
    }

    pub(super) fn is_worth_resuming(&self) -> bool {
        self.started.elapsed() >= WORTH_RESUMING
    }

    pub(super) fn add_companion(&mut self, observer: &dyn Observer) {
        if !std::mem::replace(&mut self.tried_companion, true)
            && let Some(Err(why)) = self.companion().map(|path| self.add(&path))
        {
            observer.warning(&why.to_string());
        }
    }

    /// Returns what went wrong, a line for each file.
    fn save(&mut self, exr: Exr, observer: &dyn Observer) -> Vec<String> {
        observer.report("saving", 0, 0);
        let (look, samples) = (self.look, exr.film.holdings());
        let shown = exr.shown();
        let label = exr
            .identity
            .map(|identity| PngLabel::new(exr.film, identity, look, exr.denoised.is_some()));
        let save = |file: &mut ImageFile| {
            let (is_intact, format) = (file.is_intact(), file.format);
            if is_intact && file.samples == Some(samples.clone()) && exr.denoised.is_none() {
                return None;
            }
            // An interrupt may abandon a slow save, but not if an earlier save failed or its file
            // is gone, since nothing would be left.
            let on_cancel = if is_slow_to_save(exr.film) && (is_intact || file.samples.is_none()) {
                OnCancel::Abandon(observer)
            } else {
                OnCancel::Finish(observer)
            };
            let write = |path: &Path| {
                write_cancellably(path, on_cancel, |out| match format {
                    ImageFormat::Exr => exr.write(out, &on_cancel),
                    ImageFormat::Png => {
                        write_rows_as_png(shown, look, label.as_ref(), &on_cancel, out)
                    }
                })
            };
            file.save(exr, write, observer).err()
        };
        self.files.par_iter_mut().filter_map(save).collect()
    }
}

/// The EXR from which a file is resumed. That of `ice.png` is `ice.png.exr`, since `ice.exr` may be
/// another render of the user's.
pub(super) fn resumable_path(file: &ImageFile) -> PathBuf {
    match file.format {
        ImageFormat::Png => file.path.with_added_extension("exr"),
        ImageFormat::Exr => file.path.clone(),
    }
}
