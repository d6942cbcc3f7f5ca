//! Fitting an emission guide to the photons that reached the image: the mixture of targets with the
//! least variance (Douc et al. 2007), among spheres around clusters of their first hits.

use super::credit::Credit;
use crate::accel::Ray;
use crate::math::{Bounds, double, single};
use crate::photons::clusters::{Cluster, clusters};
use crate::photons::emission::DEFENSIVE;
use crate::photons::{EmissionGuide, PhotonSequence};
use crate::sampling::{Aim, AimedRay, Target};
use crate::simd::One;
use crate::world::World;
use rayon::prelude::*;
use ultraviolet::DVec3;

/// The photons that a fit looks at, at most.
const MOST_SAMPLES: f64 = 1500.0;
const CLUSTERS: usize = 24;
/// No target is fitted to fewer photons, and four times as many must share the credit. Otherwise a
/// few lucky ones would draw all the rest.
const FEWEST_SAMPLES: usize = 12;
const MOST_TARGETS: usize = 10;
/// A target and its two halos: how many times as wide each is, and its share of the photons. The
/// density falls in gentle steps, so that the gaps between targets show as no grainy patches.
const HALOS: [(f32, f32); 3] = [(1.0, 0.45), (1.5, 0.3), (2.8, 0.25)];
/// The share of the photons that all lights divide equally, whatever they did for the pilot.
const EQUAL_SHARE: f64 = 0.06;

/// A photon that reached the image.
struct Sample {
    light: usize,
    ray: AimedRay<One>,
    first_hit: DVec3,
    /// How far apart the photons were there. The light may reach that much further.
    spacing: f64,
    /// Its share of the variance, times the pdf with which it was aimed.
    weight: f64,
    pdf: f64,
}

impl EmissionGuide {
    /// The guide that would have given the least variance, if `sequence` earned these credits.
    #[must_use]
    pub fn refitted(&self, world: &World, sequence: PhotonSequence, credits: &[Credit]) -> Self {
        let mut samples: Vec<Sample> = thinned(credits)
            .into_par_iter()
            .filter_map(|credit| self.sample(world, sequence, credit))
            .collect();
        samples.sort_by_key(|sample| sample.light);
        let (mut guide, mut merits) = (self.clone(), vec![0.0; self.cdf.len()]);
        for samples in samples.chunk_by_mut(|a, b| a.light == b.light) {
            let light = samples[0].light;
            let variance;
            (guide.learned[light], variance) = fit(samples, &self.defensive);
            merits[light] = (variance * f64::from(self.interval(light).1)).sqrt();
        }
        let (total, mut sum) = (merits.iter().sum::<f64>(), 0.0);
        if total.is_normal() {
            for (running, merit) in guide.cdf.iter_mut().zip(&merits) {
                sum += (1.0 - EQUAL_SHARE) * merit / total + EQUAL_SHARE / merits.len() as f64;
                *running = sum as f32;
            }
        }
        guide
    }

    fn sample(
        &self,
        world: &World,
        sequence: PhotonSequence,
        (number, moment): Credit,
    ) -> Option<Sample> {
        let emitted = self.emit::<One>(world, sequence.sampler(number.into()));
        let (ray, light) = (emitted.ray, emitted.light_ray.light.get() as usize);
        let line =
            Ray { near: ray.near.get(), ..Ray::new(ray.origin.lane(0), ray.direction.lane(0)) };
        let (distance, aimed) = (world.bvh.closest(line).distance, emitted.light_ray.aimed(world));
        let density = f64::from(emitted.density.get());
        let lever = if aimed.is_distant.any() { 1.0 } else { f64::from(distance) };
        let pdf = density / f64::from(self.interval(light).1);
        let sample = Sample {
            light,
            ray: aimed,
            first_hit: double(ray.at(distance.into()).lane(0)),
            spacing: lever / (density * f64::from(sequence.count)).sqrt(),
            weight: moment * pdf,
            pdf,
        };
        (distance.is_finite() && sample.weight.is_normal()).then_some(sample)
    }
}

/// Russian roulette among the lesser credits, which keeps every sum on average.
fn thinned(credits: &[Credit]) -> Vec<Credit> {
    let total: f64 = credits.iter().map(|credit| credit.1.sqrt()).sum();
    let step = total / MOST_SAMPLES;
    let most = (total / (FEWEST_SAMPLES as f64 * 4.0).min(credits.len() as f64)).powi(2);
    let mut due = 0.5;
    let keep = |&(number, moment): &Credit| {
        let chance = (moment.sqrt() / step).min(1.0);
        due += chance;
        (due >= 1.0 && moment > 0.0).then(|| {
            due -= 1.0;
            (number, moment.min(most) / chance)
        })
    };
    credits.iter().filter_map(keep).collect()
}

fn with_halos(core: Target) -> [Target; 3] {
    HALOS.map(|(width, share)| Target {
        radius: core.radius * width,
        weight: core.weight * share,
        ..core
    })
}

/// The best targets for one light's samples, and the variance that they leave.
fn fit(samples: &mut [Sample], defensive: &Aim) -> (Aim, f64) {
    let urgency = |samples: &[Sample], bounds: Bounds| {
        samples.iter().map(|sample| (sample.weight / sample.pdf).sqrt()).sum::<f64>()
            * bounds.size().mag()
    };
    let tree = clusters(samples, CLUSTERS, |sample| sample.first_hit, urgency);
    // The fewer the photons, the less their spread says.
    let margin = 1.5 + 30.0 / (samples.len() as f64).sqrt();
    let candidate = |cluster: &Cluster| {
        let (centre, members) = (cluster.bounds.centre(), &samples[cluster.items.clone()]);
        let reach = |sample: &Sample| (sample.first_hit - centre).mag() + margin * sample.spacing;
        let target = Target {
            centre: single(centre),
            radius: members.iter().map(reach).fold(0.0, f64::max) as f32,
            weight: 1.0,
        };
        let pdf = |sample: &Sample| {
            with_halos(target)
                .iter()
                .map(|part| part.pdf(&sample.ray).get() * part.weight)
                .sum::<f32>()
        };
        (
            target,
            samples
                .iter()
                .map(|sample| f64::from(pdf(sample) * (1.0 - DEFENSIVE)))
                .collect::<Vec<f64>>(),
        )
    };
    let is_known = |cluster: &&Cluster| cluster.items.len() >= FEWEST_SAMPLES.min(samples.len());
    let mut candidates: Vec<(Target, Vec<f64>)> =
        tree.par_iter().filter(is_known).map(candidate).collect();
    let floor: Vec<f64> = samples
        .iter()
        .map(|sample| {
            f64::from(defensive.pdf(&sample.ray).get() * DEFENSIVE).max(1e-3 * sample.pdf)
        })
        .collect();

    let mut variance = 0.0;
    for kept in [candidates.len(); 8].into_iter().chain([24, 20, 16, 13]).chain([MOST_TARGETS; 4]) {
        candidates.sort_by(|a, b| b.0.weight.total_cmp(&a.0.weight));
        candidates.truncate(kept);
        let total: f32 = candidates.iter().map(|candidate| candidate.0.weight).sum();
        let mut pdfs = floor.clone();
        for (target, own) in &mut candidates {
            target.weight /= total;
            pdfs.iter_mut().zip(own).for_each(|(pdf, own)| *pdf += f64::from(target.weight) * *own);
        }
        // Each weight grows with the rate at which more of its target would lower the variance.
        variance = samples.iter().zip(&pdfs).map(|(sample, pdf)| sample.weight / pdf).sum();
        let slopes: Vec<f64> = samples
            .iter()
            .zip(&pdfs)
            .map(|(sample, pdf)| sample.weight / pdf / pdf / variance)
            .collect();
        for (target, own) in &mut candidates {
            target.weight *=
                slopes.iter().zip(&*own).map(|(slope, own)| slope * own).sum::<f64>().sqrt() as f32;
        }
    }
    let total: f32 = candidates.iter().map(|candidate| candidate.0.weight).sum();
    let worthwhile = candidates
        .into_iter()
        .map(|candidate| candidate.0)
        .filter(|target| target.weight > 2e-3 * total);
    (Aim::new(worthwhile.flat_map(with_halos)), variance)
}
