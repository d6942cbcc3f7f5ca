//! Passes of samples over a film, each with the photons that it needs.

use super::camera::ThinLens;
use super::integrator::{Event, Pass};
use super::{Counters, Options, Photons, World};
use crate::error::{Error, Result};
use crate::film::{Film, MAX_SAMPLES, STRIP_SAMPLES, Strips, Window};
use crate::photons::{PhotonMap, PhotonSupply, Reading};
use crate::progress::Progress;
use crate::sampling::MAX_BOUNCES;
use crate::simd::Machine;
use crate::wavefront::TraceSettings;
use rayon::prelude::*;
use std::sync::Mutex;
use std::sync::atomic::AtomicU64;

/// Renders a world onto films, on the current rayon pool.
pub struct Renderer<'w> {
    settings: TraceSettings<'w>,
    options: Options,
    lens: ThinLens,
    photons: Option<PhotonSupply<'w>>,
    counters: Counters,
    timed: bool,
}

impl<'w> Renderer<'w> {
    /// Fails if the processor lacks the instruction set, or the size is past the limit.
    pub fn new(world: &'w World, options: Options) -> Result<Self> {
        Window::whole(options.size).check_inside(options.size)?;
        let max_bounces = options.max_bounces;
        if max_bounces > MAX_BOUNCES {
            return Err(Error::Invalid(format!("a path has at most {MAX_BOUNCES} bounces")));
        }
        let settings = TraceSettings {
            world,
            machine: Machine::new(options.isa)?,
            backend: options.backend,
            max_bounces,
        };
        let lens = ThinLens::new(world, options.camera, options.size);
        let count = if let Photons::Count(count) = options.photons { Some(count) } else { None };
        let photons = (options.photons != Photons::Off)
            .then(|| PhotonSupply::new(settings, options.seed, lens.view(world), count));
        Ok(Self { settings, options, lens, photons, counters: Counters::default(), timed: false })
    }

    /// Traces one fixed set of photons, to save and to reuse from any camera.
    pub fn shoot_photon_map(&mut self, progress: &dyn Progress) -> Result<PhotonMap> {
        self.photons.as_ref().ok_or_else(photons_are_off)?.shoot_map(&mut self.counters, progress)
    }

    /// Lights every later sample from this map. Fails if it was made for another scene.
    pub fn use_photon_map(&mut self, map: PhotonMap) -> Result<()> {
        if !map.suits(self.settings.world.fingerprint()) {
            return Err(Error::Invalid(
                "the photon map was made for other geometry, materials or lights. \
                 Delete it, and it will be made again"
                    .into(),
            ));
        }
        self.photons.as_mut().ok_or_else(photons_are_off)?.freeze(map);
        Ok(())
    }

    /// Adds samples to every pixel of the film, from the last that it holds up to but not including
    /// `end`. The result does not depend on how the samples are cut into calls. After an error the
    /// film is as it was.
    pub fn add_samples(
        &mut self,
        film: &mut Film,
        end: u32,
        progress: &dyn Progress,
    ) -> Result<()> {
        let mut grown = film.copy(progress)?;
        self.grow(&mut grown, end, progress, None)?;
        *film = grown;
        Ok(())
    }

    /// What all calls so far have done.
    pub fn counters(&self) -> Counters {
        self.counters
    }

    /// Makes the counters hold the time of each stage.
    pub(crate) fn time_stages(&mut self) {
        self.timed = true;
    }

    /// As [`Self::add_samples`], and returns every path and shadow ray. Each sample's are in order.
    pub(crate) fn record(
        &mut self,
        film: &mut Film,
        end: u32,
        progress: &dyn Progress,
    ) -> Result<Vec<Event>> {
        let journal = Mutex::default();
        self.grow(film, end, progress, Some(&journal))?;
        Ok(journal.into_inner().unwrap_or_default())
    }

    fn grow(
        &mut self,
        film: &mut Film,
        end: u32,
        progress: &dyn Progress,
        journal: Option<&Mutex<Vec<Event>>>,
    ) -> Result<()> {
        if film.size != self.options.size {
            return Err(Error::Invalid("the film is of another size than the render".into()));
        }
        if end > MAX_SAMPLES {
            return Err(Error::Invalid(format!("a pixel holds at most {MAX_SAMPLES} samples")));
        }
        let total = film.window.area() as u64 * u64::from(end.saturating_sub(film.samples.end));
        let done = AtomicU64::new(0);
        while film.samples.end < end {
            let first = film.samples.end;
            let (photons, others_from) = match &mut self.photons {
                Some(supply) => supply.for_sample(first, &mut self.counters, progress)?,
                None => (Reading::default(), end),
            };
            let samples = first..end.min(others_from).min(first + STRIP_SAMPLES as u32);
            film.samples.end = samples.end;
            let pass = Pass {
                settings: self.settings,
                lens: &self.lens,
                photons,
                seed: self.options.seed,
                window: film.window,
                strips: Strips::new(film, samples.len()),
                samples,
                timed: self.timed,
                journal,
                progress,
                paths: (&done, total),
            };
            let work = |_| self.settings.run(&pass);
            let shares: Vec<Counters> =
                (0..rayon::current_num_threads()).into_par_iter().map(work).collect();
            shares.into_iter().for_each(|share| self.counters += share);
            progress.go_on()?;
        }
        Ok(())
    }
}

fn photons_are_off() -> Error {
    Error::Invalid("a photon map needs photons, and they are off".into())
}
