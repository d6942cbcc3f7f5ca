//! Passes of samples over a film, each with the photons that it needs.

use super::camera::ThinLens;
use super::integrator::{Event, Pass};
use super::pilot;
use super::pilot_grid::PilotGrid;
use super::{Counters, Options, Photons, World};
use crate::error::{Error, Result};
use crate::film::{Film, MAX_SAMPLES, Pacing, Plan, Strips, Window};
use crate::photons::{PhotonMap, PhotonSource, PhotonSupply, Schedule, Strategy};
use crate::progress::Progress;
use crate::sampling::MAX_BOUNCES;
use crate::scene::Camera;
use crate::simd::{Isa, Machine};
use crate::wavefront::TraceSettings;
use std::sync::Mutex;
use std::sync::atomic::AtomicU64;

/// What one pilot render has learned for all the frames of a sequence. It changes their noise, and
/// not the images that they converge to.
#[derive(Clone, Debug)]
pub struct SharedPilot(Strategy);

/// Renders a world onto films, on the current rayon pool.
pub struct Renderer<'w> {
    settings: TraceSettings<'w>,
    options: Options,
    lens: ThinLens,
    /// There are none until the first sample needs them.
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
        Ok(Self {
            settings,
            options,
            lens,
            photons: None,
            counters: Counters::default(),
            timed: false,
        })
    }

    /// Learns where photons should go in this view, to save and to spare later renders that work.
    pub fn shoot_photon_map(&mut self, progress: &dyn Progress) -> Result<PhotonMap> {
        self.need_photons()?;
        self.prepare_photons(None, progress)?;
        let strategy =
            self.photons.as_ref().map(|photons| photons.strategy.clone()).unwrap_or_default();
        Ok(PhotonMap::new(self.settings.world.fingerprint(), self.view_fingerprint(), strategy))
    }

    /// Follows this map, if it was made for the same camera and options. The image is the same with
    /// any map or none. Fails if it was made for another scene.
    pub fn use_photon_map(&mut self, map: PhotonMap) -> Result<()> {
        if map.world_fingerprint() != self.settings.world.fingerprint() {
            return Err(Error::Invalid(
                "the photon map was made for other geometry, materials or lights. \
                 Delete it, and it will be made again"
                    .into(),
            ));
        }
        self.need_photons()?;
        let lights = self.settings.world.lights.count();
        match map.strategy_for(self.view_fingerprint()).filter(|strategy| strategy.suits(lights)) {
            Some(strategy) => self.prepare_photons(Some(strategy), &()),
            None => Ok(()),
        }
    }

    fn need_photons(&self) -> Result<()> {
        match self.options.photons {
            Photons::Off => {
                Err(Error::Invalid("a photon map needs photons, and they are off".into()))
            }
            _ => Ok(()),
        }
    }

    /// A hash of all that a pilot render depends on, besides the world.
    fn view_fingerprint(&self) -> u64 {
        let Options { camera, size, seed, max_bounces, photons, isa, .. } = self.options;
        let fuses = isa.resolve().is_ok_and(|isa| isa != Isa::Portable);
        let view = (env!("CARGO_PKG_VERSION"), camera, size, seed, max_bounces, photons, fuses);
        xxhash_rust::xxh3::xxh3_64(format!("{view:?}").as_bytes())
    }

    /// Readies the photons, if they are wanted, by the strategy that is `known` or by a pilot
    /// render.
    fn prepare_photons(&mut self, known: Option<Strategy>, progress: &dyn Progress) -> Result<()> {
        if self.photons.is_none() {
            let learn = || self.learn(&[self.options.camera], progress).map(|pilot| pilot.0);
            let strategy = known.map_or_else(learn, Ok)?;
            self.follow(&SharedPilot(strategy));
        }
        Ok(())
    }

    /// Renders one pilot for all these views, of which there must be one at least.
    pub(crate) fn learn(
        &mut self,
        cameras: &[Camera],
        progress: &dyn Progress,
    ) -> Result<SharedPilot> {
        let Options { size, seed, photons, .. } = self.options;
        if photons == Photons::Off {
            return Ok(SharedPilot(Strategy::default()));
        }
        let lens = |&camera: &Camera| ThinLens::new(self.settings.world, camera, size);
        let lenses: Vec<ThinLens> = cameras.iter().map(lens).collect();
        let source = PhotonSource::new(self.settings, lenses[0].pixel_footprint());
        let grid = PilotGrid::new(self.settings, &lenses, (size, seed), progress);
        pilot::learn(grid, &source, (photons, seed), &mut self.counters).map(SharedPilot)
    }

    /// Traces photons as a pilot has learned to, if they are wanted and it knows the world's
    /// lights.
    pub(crate) fn follow(&mut self, SharedPilot(strategy): &SharedPilot) {
        if self.options.photons != Photons::Off
            && strategy.suits(self.settings.world.lights.count())
        {
            let source = PhotonSource::new(self.settings, self.lens.pixel_footprint());
            self.photons = Some(PhotonSupply::new(source, strategy.clone()));
        }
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
        self.add_planned(film, &film.plan_up_to(end), progress)
    }

    /// As [`Self::add_samples`], for any plan that starts where the film stands.
    pub(crate) fn add_planned(
        &mut self,
        film: &mut Film,
        plan: &Plan,
        progress: &dyn Progress,
    ) -> Result<()> {
        let mut grown = film.copy(progress)?;
        self.grow(&mut grown, plan, progress, None)?;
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
        self.grow(film, &film.plan_up_to(end), progress, Some(&journal))?;
        Ok(journal.into_inner().unwrap_or_default())
    }

    fn grow(
        &mut self,
        film: &mut Film,
        plan: &Plan,
        progress: &dyn Progress,
        journal: Option<&Mutex<Vec<Event>>>,
    ) -> Result<()> {
        if film.size != self.options.size {
            return Err(Error::Invalid("the film is of another size than the render".into()));
        }
        if plan.steps.end > MAX_SAMPLES {
            return Err(Error::Invalid(format!("a pixel holds at most {MAX_SAMPLES} samples")));
        }
        self.settings.world.check_channels(&film.channels())?;
        let (plate, total, done) = (film.blank_plate()?, film.paths_of(plan), AtomicU64::new(0));
        let mut step = plan.steps.start;
        while step < plan.steps.end {
            self.prepare_photons(None, progress)?;
            let pixels = Window::whole(film.size).area() as f64;
            let schedule = Schedule {
                sample: plan.photons_of(step),
                pixels,
                seed: self.options.seed,
                is_adaptive: plan.pacing == Pacing::Spread,
                expected_end: plan.expected_end,
            };
            let (lighting, others_from) = match &mut self.photons {
                Some(supply) => supply.for_sample(schedule, &mut self.counters, progress)?,
                None => (None, u32::MAX),
            };
            let run = plan.run_from(step, others_from);
            step = run.end;
            let pass = Pass {
                settings: self.settings,
                lens: &self.lens,
                lighting,
                grid: None,
                seed: self.options.seed,
                window: film.window,
                strips: Strips::new(film, plan, run),
                timed: self.timed,
                journal,
                progress,
                paths: (&done, total),
            };
            self.counters += pass.render().0;
            progress.go_on()?;
        }
        film.note_rendered(plan);
        let Some(plate) = plate else { return Ok(()) };
        film.render_plate(plate, |plate| self.add_to_plate(plate, plan, progress))
    }

    /// Renders the catchers and the lights alone, with the same random numbers, so that a sample
    /// which meets no other object is the same in both.
    fn add_to_plate(
        &mut self,
        plate: &mut Film,
        plan: &Plan,
        progress: &dyn Progress,
    ) -> Result<()> {
        let world = self.settings.world;
        let bare = world.compositing.plate.as_deref().unwrap_or(world);
        let mut renderer = Renderer::new(bare, Options { photons: Photons::Off, ..self.options })?;
        let outcome =
            renderer.grow(plate, plan, &Renamed(progress, "rendering the catchers"), None);
        self.counters.rays += renderer.counters.rays;
        outcome
    }
}

/// Reports every task under one name.
struct Renamed<'a>(&'a dyn Progress, &'a str);

impl Progress for Renamed<'_> {
    fn report(&self, _: &str, done: u64, total: u64) {
        self.0.report(self.1, done, total);
    }

    fn cancelled(&self) -> bool {
        self.0.cancelled()
    }
}
