//! One scene on one pool of threads: building, casting and rendering.
//!
//! Each contestant's first run is off the clock. It warms up, and its answers are checked.

use super::Config;
use super::rays::{self, RaySet};
use super::results::{BVH_CRATE, Case, FRAZIL, Measurement, SCALAR, Task, is_ours};
use super::rounds::Rounds;
use super::tracers::{BvhCrate, Device, EmbreeMode, EmbreeScene, Frazil, Tracer, disagreements};
use crate::accel::{Backend, Bvh, Hit, Splits};
use crate::compare::BinaryBvh;
use crate::error::{Error, Result};
use crate::film::{Film, Window};
use crate::progress::Quiet;
use crate::render::{Options, Renderer, World};
use crate::simd::{Isa, Machine};
use crate::wavefront::Stage;
use std::path::Path;

/// Rounding decides a few grazing rays. A tracer may differ from scalar on one in this many.
const RAYS_PER_DISAGREEMENT: usize = 1000;
/// Samples a pixel in the timed render, for each thread.
const SAMPLES: usize = 8;

pub struct Benchmark<'a> {
    pub config: &'a Config,
    /// Scalar comes first.
    pub variants: &'a [(Backend, Isa)],
    pub world: &'a World,
    pub options: Options,
    pub rounds: Rounds<'a>,
    pub case: Case,
    pub warnings: &'a mut Vec<String>,
}

/// A contestant's name, and each of its entry points for casting rays.
type Contestant<'a> = (String, Vec<Box<dyn Tracer + 'a>>);

enum Builder<'a> {
    Frazil,
    BvhCrate,
    Embree(&'a Device<'a>, EmbreeMode),
}

impl Benchmark<'_> {
    /// Runs on the current rayon pool.
    pub fn run(mut self, ray_file: Option<&Path>) -> Result<Case> {
        let (World { bvh, primitives, .. }, config) = (self.world, self.config);
        (self.case.triangles, self.case.spheres) =
            (primitives.triangles.len(), primitives.spheres.len());
        self.case.sah_cost = bvh.sah_cost();

        let tree = &BinaryBvh::build(&primitives.triangles, &primitives.spheres);
        let device =
            config.embree.as_ref().map(|embree| embree.device(self.options.isa)).transpose()?;
        let mut builders = vec![
            (FRAZIL, Builder::Frazil, bvh.bytes()),
            (BVH_CRATE, Builder::BvhCrate, tree.bytes()),
        ];
        let mut embree = Vec::new();
        if let Some(device) = &device {
            for &(name, mode) in EmbreeMode::for_scene(primitives) {
                let scene = device.build(primitives, mode)?;
                builders.push((name, Builder::Embree(device, mode), scene.bytes));
                embree.push((name, scene));
            }
        }
        if primitives.count() > 0 {
            self.build(&builders)?;
        }

        let mut contestants: Vec<Contestant> = Vec::new();
        for &(backend, isa) in self.variants {
            let tracer = Frazil { bvh, backend, machine: Machine::new(isa)? };
            contestants.push((name(backend, isa), vec![Box::new(tracer)]));
        }
        contestants.push((BVH_CRATE.into(), vec![Box::new(BvhCrate { tree, primitives })]));
        contestants.extend(embree.iter().map(|(name, scene)| (name.to_string(), scene.entries())));
        let count = config.rays * self.case.threads;
        let sets = match ray_file {
            Some(path) => rays::read(path, self.world)?,
            None => rays::record(self.world, self.options, count, self.rounds.progress)?,
        };
        for set in sets.iter().filter(|set| !set.rays.is_empty()) {
            self.cast(&contestants, set)?;
        }
        if ray_file.is_none() {
            self.render()?;
        }
        Ok(self.case)
    }

    fn build(&mut self, builders: &[(&str, Builder, usize)]) -> Result<()> {
        let (primitives, quiet) = (&self.world.primitives, Quiet(self.rounds.progress));
        let (triangles, spheres) = (&primitives.triangles, &primitives.spheres);
        type Trees<'a> = (Option<Bvh>, Option<BinaryBvh>, Option<EmbreeScene<'a>>);
        let seconds = self.rounds.take(&self.label(Task::Build), builders, |(_, builder, _)| {
            Ok::<Trees, _>(match *builder {
                Builder::Frazil => (
                    Some(Bvh::build_with(primitives.as_set(), Splits::Spatial, &quiet)?),
                    None,
                    None,
                ),
                Builder::BvhCrate => (None, Some(BinaryBvh::build(triangles, spheres)), None),
                Builder::Embree(device, mode) => {
                    (None, None, Some(device.build(primitives, mode)?))
                }
            })
        })?;
        let rows = builders.iter().zip(seconds).map(|(&(name, _, bytes), seconds)| Measurement {
            bytes: Some(bytes),
            ..Measurement::new(name, Task::Build, primitives.count(), seconds)
        });
        self.case.add(rows.collect());
        Ok(())
    }

    fn cast(&mut self, contestants: &[Contestant], set: &RaySet) -> Result<()> {
        let (rays, query, label) = (&set.rays[..], set.query, self.label(set.task));
        let (mut hits, mut expected) = (vec![Hit::MISS; rays.len()], None);
        let mut verified = Vec::new();
        for (name, entries) in contestants {
            let tracer = self.fastest(entries, set, &mut hits)?;
            hits.fill(Hit::MISS);
            tracer.cast_all(set, &mut hits);
            let expected = expected.get_or_insert_with(|| hits.clone());
            let wrong = disagreements(rays, [&hits, expected], query);
            let fault =
                format!("{label}: {name} differs from scalar on {wrong} of {} rays", rays.len());
            match wrong <= rays.len().div_ceil(RAYS_PER_DISAGREEMENT) {
                true => verified.push((name, tracer, wrong)),
                false if is_ours(name) => return Err(Error::Failed(fault)),
                false => self.warnings.push(fault + ", so it was not timed"),
            }
        }
        let seconds = self.rounds.take(&label, &verified, |(_, tracer, _)| {
            tracer.cast_all(set, &mut hits);
            Ok(())
        })?;
        let rows =
            verified.iter().zip(seconds).map(|(&(name, tracer, wrong), seconds)| Measurement {
                entry: tracer.entry(),
                disagreements: Some(wrong),
                work: tracer.work(set),
                ..Measurement::new(name, set.task, rays.len(), seconds)
            });
        self.case.add(rows.collect());
        Ok(())
    }

    /// The fastest of some entry points, by a short trial whose times are not kept.
    fn fastest<'t>(
        &self,
        entries: &'t [Box<dyn Tracer + 't>],
        set: &RaySet,
        hits: &mut [Hit],
    ) -> Result<&'t dyn Tracer> {
        let trial = Rounds { count: if entries.len() > 1 { 2 } else { 0 }, ..self.rounds };
        let seconds = trial.take(&self.label(set.task), entries, |entry| {
            entry.cast_all(set, hits);
            Ok(())
        })?;
        let best = |entry: usize| seconds[entry].iter().copied().fold(f64::INFINITY, f64::min);
        Ok(&*entries[(0..entries.len()).min_by(|&a, &b| best(a).total_cmp(&best(b))).unwrap_or(0)])
    }

    fn render(&mut self) -> Result<()> {
        let size = rays::scaled(self.options.size, self.config.paths / SAMPLES);
        let (world, options) = (self.world, Options { size, ..self.options });
        let (quiet, samples) = (Quiet(self.rounds.progress), SAMPLES * self.case.threads);
        let render = |(backend, isa), timed| {
            let mut renderer = Renderer::new(world, Options { backend, isa, ..options })?;
            if timed {
                renderer.time_stages();
            }
            let mut film = Film::new(size, Window::whole(size), 0)?;
            renderer.add_samples(&mut film, samples as u32, &quiet)?;
            Ok((film, renderer.counters()))
        };

        // The portable set has no fused multiply-add, and so an image of its own.
        let mut images = [None, None];
        for &(backend, isa) in self.variants {
            let expected = match &mut images[usize::from(isa == Isa::Portable)] {
                Some(image) => image,
                unmade => unmade.insert(render((Backend::Scalar, isa), false)?.0),
            };
            if backend != Backend::Scalar && render((backend, isa), false)?.0 != *expected {
                let (label, name) = (self.label(Task::Render), name(backend, isa));
                return Err(Error::Failed(format!(
                    "{label}: {name} makes another image than scalar"
                )));
            }
        }
        let seconds = self
            .rounds
            .take(&self.label(Task::Render), self.variants, |&entry| render(entry, false))?;
        let paths = Window::whole(size).area() * samples;
        let rows = self.variants.iter().zip(seconds).map(|(&(backend, isa), seconds)| {
            Measurement::new(&name(backend, isa), Task::Render, paths, seconds)
        });
        self.case.add(rows.collect());

        let (_, mut counters) = render((Backend::Auto, options.isa), true)?;
        let seconds = std::mem::take(&mut counters.stage_seconds);
        let total = seconds.iter().sum::<f64>().max(f64::MIN_POSITIVE);
        let share =
            |stage: Stage| (format!("{stage:?}").to_lowercase(), seconds[stage as usize] / total);
        (self.case.counters, self.case.stages) = (counters, Stage::ALL.map(share).into());
        Ok(())
    }

    fn label(&self, task: Task) -> String {
        format!("{}, {task}", self.case.title())
    }
}

fn name(backend: Backend, isa: Isa) -> String {
    if backend == Backend::Scalar { SCALAR.into() } else { format!("{backend}/{isa}") }
}
