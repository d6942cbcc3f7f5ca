//! One scene on one pool of threads: building, casting and rendering.
//!
//! Each contestant's first run is off the clock. It warms up, and its answers are checked.

use super::Plan;
use super::rays::{self, Batch, Quiet};
use super::results::{BVH_CRATE, Case, EMBREE, FRAZIL, Measurement, SCALAR, Task, is_ours};
use super::tracers::{BvhCrate, Device, EmbreeScene, Frazil, Tracer, disagreements};
use super::turns::Turns;
use crate::accel::{Backend, Bvh, Hit};
use crate::compare::BinaryBvh;
use crate::error::{Error, Result};
use crate::film::{Film, Window};
use crate::render::{Options, Renderer, World};
use crate::simd::{Isa, Machine};
use crate::wavefront::Stage;

/// Rounding decides a few grazing rays. A tracer may differ from scalar on one in this many.
const RAYS_PER_DISAGREEMENT: usize = 1000;
/// Samples a pixel in the timed render, for each thread.
const SAMPLES: usize = 8;

pub struct Contest<'a> {
    pub plan: &'a Plan,
    /// Scalar comes first.
    pub lineup: &'a [(Backend, Isa)],
    pub world: &'a World,
    pub options: Options,
    pub turns: Turns<'a>,
    pub case: Case,
    pub warnings: &'a mut Vec<String>,
}

/// A name, and each way that it has to cast rays.
type Contestant<'a> = (String, Vec<Box<dyn Tracer + 'a>>);

enum Builder<'a> {
    Frazil,
    BvhCrate,
    Embree(&'a Device<'a>),
}

impl Contest<'_> {
    /// Runs on the current rayon pool.
    pub fn run(mut self) -> Result<Case> {
        let (World { bvh, primitives, .. }, plan) = (self.world, self.plan);
        (self.case.triangles, self.case.spheres) =
            (primitives.triangles.len(), primitives.spheres.len());
        self.case.sah_cost = bvh.sah_cost();

        let tree = &BinaryBvh::build(&primitives.triangles, &primitives.spheres);
        let device =
            plan.embree.as_ref().map(|embree| embree.device(self.options.isa)).transpose()?;
        let embree = device.as_ref().map(|device| device.build(primitives)).transpose()?;
        let mut builders = vec![
            (FRAZIL, Builder::Frazil, bvh.bytes()),
            (BVH_CRATE, Builder::BvhCrate, tree.bytes()),
        ];
        let built = device.as_ref().zip(embree.as_ref());
        builders
            .extend(built.map(|(device, scene)| (EMBREE, Builder::Embree(device), scene.bytes)));
        if primitives.count() > 0 {
            self.build(&builders)?;
        }

        let mut contestants: Vec<Contestant> = Vec::new();
        for &(backend, isa) in self.lineup {
            let tracer = Frazil { bvh, backend, machine: Machine::new(isa)? };
            contestants.push((name(backend, isa), vec![Box::new(tracer)]));
        }
        contestants.push((BVH_CRATE.into(), vec![Box::new(BvhCrate { tree, primitives })]));
        contestants.extend(embree.as_ref().map(|scene| (EMBREE.into(), scene.entries())));
        let count = plan.rays * self.case.threads;
        for batch in rays::record(self.world, self.options, count, self.turns.progress)? {
            self.cast(&contestants, &batch)?;
        }
        self.render()?;
        Ok(self.case)
    }

    fn build(&mut self, builders: &[(&str, Builder, usize)]) -> Result<()> {
        let (primitives, quiet) = (&self.world.primitives, Quiet(self.turns.progress));
        let (triangles, spheres) = (&primitives.triangles, &primitives.spheres);
        type Trees<'a> = (Option<Bvh>, Option<BinaryBvh>, Option<EmbreeScene<'a>>);
        let seconds = self.turns.take(&self.label(Task::Build), builders, |(_, builder, _)| {
            Ok::<Trees, _>(match *builder {
                Builder::Frazil => {
                    (Some(Bvh::build_watched(triangles, spheres, &quiet)?), None, None)
                }
                Builder::BvhCrate => (None, Some(BinaryBvh::build(triangles, spheres)), None),
                Builder::Embree(device) => (None, None, Some(device.build(primitives)?)),
            })
        })?;
        let rows = builders.iter().zip(seconds).map(|(&(name, _, bytes), seconds)| Measurement {
            bytes: Some(bytes),
            ..Measurement::new(name, Task::Build, primitives.count(), seconds)
        });
        self.case.add(rows.collect());
        Ok(())
    }

    fn cast(&mut self, contestants: &[Contestant], batch: &Batch) -> Result<()> {
        let (rays, query, label) = (&batch.rays[..], batch.query(), self.label(batch.task));
        let (mut hits, mut expected) = (vec![Hit::MISS; rays.len()], None);
        let mut verified = Vec::new();
        for (name, ways) in contestants {
            let tracer = self.fastest(ways, batch, &mut hits)?;
            hits.fill(Hit::MISS);
            tracer.cast_all(rays, &mut hits, query);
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
        let seconds = self.turns.take(&label, &verified, |(_, tracer, _)| {
            tracer.cast_all(rays, &mut hits, query);
            Ok(())
        })?;
        let rows =
            verified.iter().zip(seconds).map(|(&(name, tracer, wrong), seconds)| Measurement {
                entry: tracer.entry(),
                disagreements: Some(wrong),
                work: tracer.work(rays, query),
                ..Measurement::new(name, batch.task, rays.len(), seconds)
            });
        self.case.add(rows.collect());
        Ok(())
    }

    /// The winner of a short heat, whose times are not kept.
    fn fastest<'t>(
        &self,
        ways: &'t [Box<dyn Tracer + 't>],
        batch: &Batch,
        hits: &mut [Hit],
    ) -> Result<&'t dyn Tracer> {
        let heat = Turns { rounds: if ways.len() > 1 { 2 } else { 0 }, ..self.turns };
        let seconds = heat.take(&self.label(batch.task), ways, |way| {
            way.cast_all(&batch.rays, hits, batch.query());
            Ok(())
        })?;
        let best = |way: usize| seconds[way].iter().copied().fold(f64::INFINITY, f64::min);
        Ok(&*ways[(0..ways.len()).min_by(|&a, &b| best(a).total_cmp(&best(b))).unwrap_or(0)])
    }

    fn render(&mut self) -> Result<()> {
        let size = rays::scaled(self.options.size, self.plan.paths / SAMPLES);
        let (world, options) = (self.world, Options { size, ..self.options });
        let (quiet, samples) = (Quiet(self.turns.progress), SAMPLES * self.case.threads);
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
        for &(backend, isa) in self.lineup {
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
        let seconds =
            self.turns.take(&self.label(Task::Render), self.lineup, |&way| render(way, false))?;
        let paths = Window::whole(size).area() * samples;
        let rows = self.lineup.iter().zip(seconds).map(|(&(backend, isa), seconds)| {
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
