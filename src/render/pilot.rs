//! The pilot render, which learns the photons' strategy.
//!
//! It renders an even grid of the image's pixels a few times over, as if each were as wide as the
//! gap between them, so that it sees as many photons for each pixel as the render will. It depends
//! on the scene, the size and the seed alone, and so is the same for every crop and range of
//! samples.

use super::pilot_grid::{PilotGrid, Trial};
use super::{Counters, Photons};
use crate::error::Result;
use crate::optics::MaterialKind;
use crate::photons::learning::{self, Deposit};
use crate::photons::{
    Cache, CacheStrategy, Caustics, Cells, DEPOSITS_A_BIN, EmissionGuide, FIRST_LEVEL, MergeRadius,
    PhotonPopulation, PhotonSequence, PhotonSource, RADIUS, Strategy, TraceRequest,
};
use crate::world::WorldObject;
use std::sync::Arc;

/// The times that the guides are refitted. Each finds a target about ten times as closely.
const ROUNDS: u32 = 3;
/// The photons of each kind for each camera path of the pilot.
const PILOT_PHOTONS: f32 = 2.0;
/// The most photons for each camera path: those of the cache alone, and of both kinds together.
const MOST_PHOTONS: [f32; 2] = [1.0, 3.5];
/// The fewest photons for each camera path, if there are any. A scene with a delta light always
/// keeps these, for whatever the pilot has missed.
const FEWEST_PHOTONS: f32 = 1.0 / 64.0;
/// The cache is filled with this many deposits for each time that it is read.
const DEPOSITS_A_READ: f32 = 1.0;
/// What the cache's blur counts as, in variance for each read: an error of 1% at 64 samples.
const BLUR: f64 = 64e-4;
/// Both halves of a trial share the cache's own noise, and so hide it. It counts as this share of
/// their variance, if every other path or more reads the cache.
const HIDDEN_NOISE: f64 = 0.2;
/// Paths have their variance in rare, bright samples that one trial often misses. So they must beat
/// the cache over this many more.
const RETRIALS: u32 = 3;
/// What other work costs, in rays: starting a path, keeping a photon, and a search among photons.
const START: f64 = 1.0;
const KEEP: f64 = 3.0;
const SEARCH: f64 = 0.7;
/// What a ray of a photon costs. None goes in a packet, as many of the camera's do.
const PHOTON_RAY: f64 = 1.5;

struct Pilot<'a> {
    grid: PilotGrid<'a>,
    source: &'a PhotonSource<'a>,
    cells: Option<Arc<Cells>>,
    strategy: Strategy,
    seed: u64,
    counters: &'a mut Counters,
}

/// The photons of one round.
struct Round {
    caustics: Option<(Caustics, PhotonSequence)>,
    cache: Option<(Cache, PhotonSequence, Vec<Deposit>)>,
}

/// Learns how photons should serve the view of `grid`. A count of photons overrides what is learned
/// of their number.
pub fn learn<'a>(
    mut grid: PilotGrid<'a>,
    source: &'a PhotonSource<'a>,
    (photons, seed): (Photons, u64),
    counters: &'a mut Counters,
) -> Result<Strategy> {
    let world = source.settings.world;
    let bends_light = |object: &WorldObject| {
        !matches!(
            world.materials[object.material].kind,
            MaterialKind::Diffuse { .. } | MaterialKind::Emissive { .. }
        )
    };
    if world.lights.count() == 0 || !world.objects.iter().any(bends_light) {
        return Ok(Strategy::default());
    }
    let survey = grid.trial(source.lighting(None, None), 0, counters)?;
    if survey.log.visits.is_empty() {
        return Ok(Strategy::default());
    }
    grid.weigh_pixels_by(&survey);
    let guide =
        EmissionGuide::new(world.lights.count(), learning::first_guess(world, &survey.log.visits))
            .along_spots(world);
    let population =
        PhotonPopulation { guide, per_path: PILOT_PHOTONS, rays_each: 1.0, kept_each: 1.0 };
    let clouds = learning::clouds(world, &survey.log.visits);
    let cells = (!clouds.targets().is_empty())
        .then(|| source.cells(f64::from(grid.paths()) / 8.0))
        .flatten();
    let cache = cells.as_ref().map(|_| CacheStrategy {
        photons: population.clone(),
        clouds,
        trust: 1.0,
        survival: 1.0,
    });

    let strategy = Strategy { caustics: Some(population), cache };
    let mut pilot = Pilot { grid, source, cells, strategy, seed, counters };
    for round in 1..=ROUNDS {
        pilot.refit(round)?;
    }
    pilot.choose_counts(photons)?;
    Ok(pilot.strategy)
}

impl Pilot<'_> {
    fn refit(&mut self, round: u32) -> Result<()> {
        let (world, photons) = (self.source.settings.world, self.trace(round)?);
        let trial = self.render(&photons, round)?;
        self.grid.weigh_pixels_by(&trial);
        if let Some(((_, sequence), population)) =
            photons.caustics.zip(self.strategy.caustics.as_mut())
        {
            let credits = learning::caustic_credits(&trial.log.merges);
            population.guide = population.guide.refitted(world, sequence, &credits);
        }
        if let Some(((cache, sequence, deposits), strategy)) =
            photons.cache.zip(self.strategy.cache.as_mut())
        {
            let credits = learning::cache_credits(&deposits, &trial.log.reads, &cache.cells);
            strategy.photons.guide = strategy.photons.guide.refitted(world, sequence, &credits);
        }
        Ok(())
    }

    /// Traces both kinds of photons, and notes what each photon costs and leaves.
    fn trace(&mut self, round: u32) -> Result<Round> {
        let (samples, progress) = (self.grid.samples(), self.grid.progress);
        let usual = PILOT_PHOTONS * self.grid.paths() as f32;
        let sequence = |kind: u32, count: f32| PhotonSequence {
            seed: self.seed,
            stream: 1 << 29 | round << 1 | kind,
            first: 0,
            count: count as u32,
        };
        let mut traced = Round { caustics: None, cache: None };
        if let Some((strategy, cells)) = self.strategy.cache.as_mut().zip(self.cells.clone()) {
            let deposits = DEPOSITS_A_BIN * (cells.count() * cells.bins_each()) as f32;
            let sequence =
                sequence(0, (deposits / strategy.photons.kept_each).clamp(usual / 4.0, usual));
            let rays = self.counters.rays;
            let request = TraceRequest { sequence, counters: self.counters, progress };
            let (cache, deposits) = self.source.cache(strategy, cells, true, request)?;
            note_costs(&mut strategy.photons, sequence, self.counters.rays - rays, deposits.len());
            traced.cache = Some((cache, sequence, deposits));
        }
        if let Some(population) = &mut self.strategy.caustics {
            let (sequence, rays) = (sequence(1, usual), self.counters.rays);
            let request = TraceRequest { sequence, counters: self.counters, progress };
            let caustics = self.source.caustics(
                population,
                (MergeRadius { pixel: self.grid.footprint(), scale: RADIUS }, samples),
                traced.cache.as_ref().map(|cache| &cache.0),
                request,
            )?;
            note_costs(population, sequence, self.counters.rays - rays, caustics.kept());
            traced.caustics = Some((caustics, sequence));
        }
        Ok(traced)
    }

    fn render(&mut self, photons: &Round, round: u32) -> Result<Trial> {
        let (caustics, cache) = (photons.caustics.as_ref(), photons.cache.as_ref());
        let lighting =
            self.source.lighting(caustics.map(|held| &held.0), cache.map(|held| &held.0));
        self.grid.trial(lighting, round, self.counters)
    }

    /// Settles the cache, and then the caustics, each for the least variance times cost.
    fn choose_counts(&mut self, photons: Photons) -> Result<()> {
        let has_delta = self.source.settings.world.lights.has_delta();
        let must_have = has_delta || photons != Photons::Auto;
        let (trial, cache_cost) = self.choose_cache(must_have)?;
        let cache_photons =
            self.strategy.cache.as_ref().map_or(0.0, |cache| cache.photons.per_path);
        if let Some(population) = &mut self.strategy.caustics {
            let added = learning::caustic_variance(&trial.log.merges);
            let scale = f64::from(self.grid.samples()) / f64::from(self.grid.paths());
            let variance =
                |count: f32| trial.grain + scale * added(f64::from(count / PILOT_PHOTONS));
            let cost = |count: f32| {
                let searches = if count > 0.0 { SEARCH * trial.rough_vertices } else { 0.0 };
                trial.rays
                    + START
                    + cache_cost
                    + searches
                    + f64::from(count) * photon_cost(population)
            };
            let inefficiency =
                |count: f32| variance(count).max(variance(PILOT_PHOTONS) / 2.0) * cost(count);
            let counts =
                std::iter::successors(Some(FEWEST_PHOTONS), |count| Some(count * 2f32.sqrt()));
            let counts = counts.take_while(|count| count + cache_photons <= MOST_PHOTONS[1]);
            let best = (!must_have)
                .then_some(0.0)
                .into_iter()
                .chain(counts)
                .min_by(|&a, &b| inefficiency(a).total_cmp(&inefficiency(b)));
            population.per_path = best.unwrap_or(FEWEST_PHOTONS);
        }
        self.strategy.caustics.take_if(|population| population.per_path == 0.0);
        if let Photons::Count(count) = photons {
            let cache = self.strategy.cache.as_mut().map(|cache| &mut cache.photons);
            for population in self.strategy.caustics.iter_mut().chain(cache) {
                population.per_path =
                    (f64::from(count) / (f64::from(FIRST_LEVEL) * self.grid.image_pixels())) as f32;
            }
        }
        Ok(())
    }

    /// Tries the cache with ever fewer paths going on, and then with no trust. Returns the best
    /// trial, and what the cache's photons cost for each path.
    fn choose_cache(&mut self, must_have: bool) -> Result<(Trial, f64)> {
        let round = ROUNDS + 1;
        let mut photons = self.trace(round)?;
        let mut best = self.render(&photons, round)?;
        let (Some(mut strategy), Some((cache, _, deposits))) =
            (self.strategy.cache.clone(), &photons.cache)
        else {
            return Ok((best, 0.0));
        };
        let tiny_share = learning::tiny_lights_share(deposits, &best.log.reads, &cache.cells);
        let reads = best.log.reads.len() as f32 / self.grid.paths() as f32;
        let per_path = (DEPOSITS_A_READ * reads / strategy.photons.kept_each)
            .clamp(FEWEST_PHOTONS, MOST_PHOTONS[0]);
        strategy.photons.per_path = per_path;
        let cost = f64::from(per_path) * (f64::from(strategy.photons.rays_each) + START);
        let inefficiency = |trial: &Trial, blur: f64, cost: f64| {
            (trial.variance + blur) * (trial.rays + START + cost)
        };
        let blur = BLUR * f64::from(reads.min(1.0));
        for survival in [0.5, 0.25, 0.125] {
            photons.cache.iter_mut().for_each(|(cache, ..)| cache.survival = survival);
            let trial = self.render(&photons, round)?;
            if inefficiency(&trial, blur, cost) > inefficiency(&best, blur, cost) {
                break;
            }
            (best, strategy.survival) = (trial, survival);
        }

        let is_needed = must_have || tiny_share > 0.01;
        let fewer = (per_path * 4.0 * tiny_share as f32).clamp(FEWEST_PHOTONS, per_path);
        let distrusted = CacheStrategy { trust: 0.0, survival: 1.0, ..strategy.clone() };
        self.strategy.cache = is_needed.then_some(distrusted);
        let plain_photons = self.trace(round)?;
        let (plain, plain_cost) = (
            self.render(&plain_photons, round)?,
            if is_needed { cost * f64::from(fewer / per_path) } else { 0.0 },
        );
        let margin = 1.0 + HIDDEN_NOISE * f64::from((2.0 * reads).min(1.0));
        let lead_of_paths = |plain: &Trial, cached: &Trial| {
            margin * inefficiency(cached, blur, cost) - inefficiency(plain, 0.0, plain_cost)
        };
        photons.cache.iter_mut().for_each(|(cache, ..)| cache.survival = strategy.survival);
        let mut lead = lead_of_paths(&plain, &best);
        for round in round + 1..=round + RETRIALS {
            if lead > 0.0 {
                let plain = self.render(&plain_photons, round)?;
                lead += lead_of_paths(&plain, &self.render(&photons, round)?);
            }
        }
        if lead > 0.0 {
            self.strategy.cache.iter_mut().for_each(|cache| cache.photons.per_path = fewer);
            return Ok((plain, plain_cost));
        }
        self.strategy.cache = Some(strategy);
        Ok((best, cost))
    }
}

fn note_costs(photons: &mut PhotonPopulation, sequence: PhotonSequence, rays: u64, kept: usize) {
    photons.rays_each = (rays as f32 / sequence.count as f32).max(1.0);
    photons.kept_each = (kept as f32 / sequence.count as f32).max(1e-3);
}

fn photon_cost(photons: &PhotonPopulation) -> f64 {
    START + PHOTON_RAY * f64::from(photons.rays_each) + KEEP * f64::from(photons.kept_each)
}
