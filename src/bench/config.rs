//! A whole run: every scene on every number of threads.

use super::benchmark::Benchmark;
use super::results::Case;
use super::rounds::{Clock, Rounds};
use super::{Embree, Results, Subject, View, heat};
use crate::accel::Backend;
use crate::error::{Error, Result};
use crate::output::check_not_an_input;
use crate::progress::Progress;
use crate::render::{Options, Photons, World};
use crate::simd::Isa;
use crate::tools::tables::read_rays;
use image::RgbImage;
use std::path::{Path, PathBuf};
use ultraviolet::DVec3;

/// What to time, and how thoroughly.
pub struct Config {
    pub subjects: Vec<Subject>,
    pub view: View,
    /// If there are any, their rays are timed in place of recorded ones, and nothing is rendered.
    pub ray_files: Vec<PathBuf>,
    pub threads: Vec<usize>,
    /// The scalar backend runs whether it is listed or not: it gives the hits to verify against.
    pub backends: Vec<Backend>,
    /// The scalar backend runs on the best of them, and Embree is limited to that one.
    pub isas: Vec<Isa>,
    pub embree: Option<Embree>,
    /// Timed turns for each contestant: two or more.
    pub rounds: usize,
    /// Rays of each kind in a turn, for each thread.
    pub rays: usize,
    /// Paths in a turn at rendering, for each thread.
    pub paths: usize,
    pub heat_map: bool,
    /// The files that the caller will write, which no scene may read.
    pub outputs: Vec<PathBuf>,
}

impl Config {
    /// Loads the scenes on the current rayon pool, and times them on pools of their own. The heat
    /// map is empty unless it was asked for.
    pub fn run(&self, clock: &dyn Clock, progress: &dyn Progress) -> Result<(Results, RgbImage)> {
        let variants = self.variants()?;
        let device = self.embree.as_ref().map(|embree| embree.device(variants[0].1)).transpose()?;
        let mut results = Results::new(device.map(|device| device.version()));
        // A fault in the last scene should not come to light after the others have been timed.
        let scenes = self.subjects.iter().map(|subject| subject.load(progress));
        let scenes = scenes.collect::<Result<Vec<_>>>()?;
        for scene in &scenes {
            self.outputs.iter().try_for_each(|path| check_not_an_input(path, &scene.inputs))?;
            results.warnings.extend_from_slice(&scene.warnings);
        }

        // Nor should a fault in a file of rays.
        for path in &self.ray_files {
            read_rays(path, DVec3::zero())?;
        }
        let files: Vec<Option<&Path>> = match &self.ray_files[..] {
            [] => vec![None],
            paths => paths.iter().map(|path| Some(&**path)).collect(),
        };

        let mut maps = Vec::new();
        for (subject, scene) in self.subjects.iter().zip(scenes) {
            let options =
                Options { photons: Photons::Off, isa: variants[0].1, ..scene.settings.into() };
            let options = self.view.apply(options)?;
            let world = &World::build(scene, progress)?;
            for (ray_file, &threads) in
                files.iter().flat_map(|&file| self.threads.iter().map(move |n| (file, n)))
            {
                let bubbles =
                    if let Subject::Bubbles(count) = *subject { Some(count) } else { None };
                let setup = (subject.is_bare_mesh().then(|| "bare".into()).into_iter())
                    .chain(self.view.describe())
                    .chain(ray_file.map(|path| format!("rays of {}", path.display())))
                    .collect();
                let case =
                    Case { scene: subject.to_string(), setup, threads, bubbles, ..Case::default() };
                let rounds = Rounds { count: self.rounds, clock, progress };
                let warnings = &mut results.warnings;
                let benchmark = Benchmark {
                    config: self,
                    variants: &variants,
                    world,
                    options,
                    rounds,
                    case,
                    warnings,
                };
                let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
                let pool =
                    pool.map_err(|why| Error::Failed(format!("cannot start threads: {why}")))?;
                results.cases.push(pool.install(|| benchmark.run(ray_file))?);
            }
            if self.heat_map {
                maps.push(heat::map(world, options, progress)?);
            }
        }
        results.warnings.extend(results.noise());
        if cfg!(debug_assertions) {
            results.warnings.push("this is a debug build: time one made with --release".into());
        }
        Ok((results, heat::sheet(&maps)))
    }

    /// Each backend on each instruction set, once, with scalar first.
    fn variants(&self) -> Result<Vec<(Backend, Isa)>> {
        let asked = self.isas.iter().map(|isa| isa.resolve()).collect::<Result<Vec<_>>>()?;
        let mut isas = Isa::available();
        isas.retain(|isa| asked.is_empty() || asked.contains(isa));
        let wide = [Backend::Packet, Backend::Stream, Backend::Auto]
            .into_iter()
            .filter(|backend| self.backends.is_empty() || self.backends.contains(backend));
        let wide = isas.iter().flat_map(|&isa| wide.clone().map(move |backend| (backend, isa)));
        Ok([(Backend::Scalar, isas[0])].into_iter().chain(wide).collect())
    }
}
