//! The images of a render, and the EXR that lets a PNG be resumed.

use crate::cli::console::Console;
use crate::cli::images::{Format, Images, is_slow_to_save};
use crate::cli::options::Finishing;
use crate::error::Result;
use crate::film::Film;
use crate::output::{Identity, Part, check_not_an_input};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

/// A render that took less is quicker to repeat than its EXR is to clear away.
const WORTH_KEEPING: Duration = Duration::from_secs(5);

pub struct Outputs {
    images: Images,
    /// The EXR to keep beside a PNG, until it becomes one of the images.
    companion: Option<PathBuf>,
    started: Instant,
}

impl Outputs {
    pub fn new(paths: &[PathBuf], finishing: Finishing) -> Result<Self> {
        Ok(Self {
            images: Images::new(paths, finishing)?,
            companion: None,
            started: Instant::now(),
        })
    }

    /// Does what had to wait for the scene: the default name, and sparing its files.
    pub fn settle(&mut self, scene_name: &str, inputs: &[PathBuf]) -> Result<()> {
        if self.images.paths().next().is_none() {
            self.images.add(Path::new(&format!("{scene_name}.png")))?;
        }
        self.companion = self.images.paths().next().filter(|path| is_png(path)).map(companion_of);
        self.companion.iter().try_for_each(|path| check_not_an_input(path, inputs))?;
        self.started = Instant::now();
        self.images.check_spare(inputs)
    }

    /// The fullest film that earlier runs left. To find none is no error, so that a job can be started
    /// and requeued with one command.
    pub fn find_saved(&mut self, console: &Console) -> Result<Option<Part>> {
        let exr = |path: &Path| if is_png(path) { companion_of(path) } else { path.to_owned() };
        let candidates: Vec<PathBuf> = self.images.paths().map(exr).collect();
        self.keep_companion(console);
        let found = candidates.iter().filter(|path| path.exists()).map(|path| Part::open(path));
        let found: Vec<Part> = found.collect::<Result<_>>()?;
        if found.is_empty() {
            let path = candidates[0].display();
            console.note(format_args!("there is no {path} to resume: starting from the beginning"));
        }
        Ok(found.into_iter().rev().max_by_key(|part| part.samples.end))
    }

    pub fn refresh(&mut self, film: &Film, identity: &Identity, console: &Console) {
        if is_slow_to_save(film) || self.started.elapsed() >= WORTH_KEEPING {
            self.keep_companion(console);
        }
        self.images.refresh(film, identity, console);
    }

    pub fn finish(
        &mut self,
        film: &Film,
        identity: &Identity,
        stopped_early: bool,
        console: &Console,
    ) -> Result<()> {
        if stopped_early || self.started.elapsed() >= WORTH_KEEPING {
            self.keep_companion(console);
        }
        self.images.finish(film, Some(identity), console)
    }

    pub fn saved(&self) -> Vec<String> {
        self.images.saved()
    }

    pub fn saved_samples(&self) -> Option<Range<u32>> {
        self.images.samples()
    }

    fn keep_companion(&mut self, console: &Console) {
        console.warn(self.companion.take().and_then(|path| self.images.add(&path).err()));
    }
}

fn is_png(path: &Path) -> bool {
    matches!(Format::of(path), Ok(Format::Png))
}

/// `ice.png.exr`, since `ice.exr` may be another render of the user's.
fn companion_of(png: &Path) -> PathBuf {
    png.with_added_extension("exr")
}
