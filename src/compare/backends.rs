//! Rendering a world on every backend and instruction set of this processor.

use super::agreement::Recording;
use super::{Agreement, CrossCheck, StatisticalTest, Variant, cross_check};
use crate::accel::Backend;
use crate::error::Result;
use crate::film::{Film, Window};
use crate::progress::{Progress, Quiet};
use crate::render::{Event, Options, Photons, Renderer, World};
use crate::simd::Isa;
use serde::Serialize;

/// About how many paths have their rays in memory at a time.
const PATHS_AT_ONCE: u32 = 1 << 16;

/// What to render for a comparison.
#[derive(Clone, Copy, Debug)]
pub struct CompareOptions {
    /// Its backend and instruction set are not used.
    pub options: Options,
    /// Samples a pixel.
    pub spp: u32,
    /// About how many of the rays go to the independent tracers.
    pub sampled_rays: usize,
}

/// What [`compare`] found.
#[derive(Clone, Debug, Serialize)]
pub struct Comparison {
    /// Whether every test below holds.
    pub identical: bool,
    /// The width and height of the image.
    pub size: [u32; 2],
    /// Samples a pixel.
    pub spp: u32,
    /// Each backend against its scalar reference.
    pub backends: Vec<Agreement>,
    /// The portable instruction set against the best, if the processor has another.
    pub statistical: Option<StatisticalTest>,
    /// The scalar backend's hits against the independent tracers.
    pub tracers: Vec<CrossCheck>,
    /// In each pixel, the most by which any backend is off its reference.
    #[serde(skip)]
    pub difference: Film,
}

/// Renders a world with every backend and instruction set, and compares all their rays, hits and
/// pixels.
pub fn compare(
    world: &World,
    settings: CompareOptions,
    progress: &dyn Progress,
) -> Result<Comparison> {
    settings.run(world, |_| world, progress)
}

/// A variant's renderer, and its film of the current band of rows.
struct Runner<'w> {
    renderer: Renderer<'w>,
    film: Film,
    agreement: Agreement,
}

impl Runner<'_> {
    fn is_reference(&self) -> bool {
        self.agreement.contender == self.agreement.reference
    }
}

impl CompareOptions {
    /// The independent tracers see `world`, and each variant what `world_of` gives it.
    pub(super) fn run<'w>(
        self,
        world: &World,
        world_of: impl Fn(Variant) -> &'w World,
        progress: &dyn Progress,
    ) -> Result<Comparison> {
        let size = self.options.size;
        let renderer = |contender: Variant, photons| {
            let Variant { backend, isa } = contender;
            Renderer::new(world_of(contender), Options { backend, isa, photons, ..self.options })
        };
        let mut difference = Film::new(size, Window::whole(size), 0)?;
        difference.samples.end = 1;
        let mut runners = Vec::new();
        for agreement in pairings() {
            let renderer = renderer(agreement.contender, self.options.photons)?;
            runners.push(Runner {
                renderer,
                film: Film::new(size, Window::whole([1, 1]), 0)?,
                agreement,
            });
        }
        let sampled = self.render_in_bands(&mut runners, &mut difference, progress)?;
        runners.retain(|runner| !runner.is_reference());
        let backends: Vec<Agreement> = runners.into_iter().map(|runner| runner.agreement).collect();

        let between = [Isa::Auto.resolve()?, Isa::Portable]
            .map(|isa| Variant { backend: Backend::Auto, isa });
        let render = |contender| -> Result<Film> {
            let mut film = Film::new(size, Window::whole(size), 0)?;
            renderer(contender, Photons::Off)?.add_samples(&mut film, self.spp, progress)?;
            Ok(film)
        };
        let statistical = match between {
            [best, portable] if best == portable => None,
            [best, portable] => {
                Some(StatisticalTest::of(between, &[render(best)?, render(portable)?]))
            }
        };
        let tracers = cross_check::run(&world.primitives, &sampled, progress)?;
        let identical = backends.iter().all(Agreement::holds)
            && statistical.iter().all(StatisticalTest::holds)
            && tracers.iter().all(|check| check.differing == 0);
        Ok(Comparison {
            identical,
            size,
            spp: self.spp,
            backends,
            statistical,
            tracers,
            difference,
        })
    }

    /// Takes all runners through the image, a band of rows at a time. Returns a sample of the
    /// first one's rays.
    fn render_in_bands(
        self,
        runners: &mut [Runner],
        difference: &mut Film,
        progress: &dyn Progress,
    ) -> Result<Vec<Event>> {
        let (size @ [width, height], count) = (self.options.size, runners.len() as u64);
        let samples = self.spp.clamp(1, PATHS_AT_ONCE / width);
        let rows = PATHS_AT_ONCE / width / samples;
        let paths = u64::from(width * height) * u64::from(self.spp);
        let (mut sampled, mut done) = (Vec::new(), 0);
        for y in (0..height).step_by(rows as usize) {
            let band = Window { x: 0, y, width, height: rows.min(height - y) };
            let empty = Film::new(size, band, 0)?;
            runners.iter_mut().for_each(|runner| runner.film = empty.clone());
            for first in (0..self.spp).step_by(samples as usize) {
                let end = self.spp.min(first + samples);
                let batch = band.area() as u64 * u64::from(end - first);
                let mut expected = Recording::new(empty.clone(), Vec::new());
                for (place, runner) in runners.iter_mut().enumerate() {
                    progress.report("comparing", done, paths * count);
                    let events = runner.renderer.record(&mut runner.film, end, &Quiet(progress))?;
                    let found = Recording::new(runner.film.clone(), events);
                    done += batch;
                    if place == 0 {
                        let share = (self.sampled_rays as u64 * batch).div_ceil(paths).max(1);
                        let stride = found.events.len().div_ceil(share as usize).max(1);
                        sampled.extend(found.events.iter().step_by(stride));
                    }
                    if runner.is_reference() {
                        expected = found;
                        continue;
                    }
                    runner.agreement.add_rays(&expected, &found);
                    if end == self.spp {
                        let errors = &mut difference.radiance[(y * width) as usize..];
                        runner.agreement.add_pixels(&expected.film, &found.film, errors);
                    }
                }
            }
        }
        Ok(sampled)
    }
}

/// Every backend on every instruction set. Each reference comes just before those compared with it.
fn pairings() -> Vec<Agreement> {
    let available = Isa::available();
    let on = |&isa: &Isa| {
        let rounding = if isa == Isa::Portable { isa } else { available[0] };
        let reference = Variant { backend: Backend::Scalar, isa: rounding };
        [Backend::Scalar, Backend::Packet, Backend::Stream, Backend::Auto]
            .map(|backend| Agreement::new(Variant { backend, isa }, reference))
    };
    available.iter().flat_map(on).collect()
}
