//! A recipe fitted to its host: how dense and how large the bubbles are at each depth.

use super::grid::Grid;
use super::host::CLEARANCE;
use super::random::StreamKey;
use super::sizes::Sizes;
use super::{Profile, Recipe, ball_volume};
use std::f64::consts::PI;

/// Default bubbles are this many times as large at the surface as in the core.
const GROWTH: f64 = 3.0;
/// How often the default cloud would scatter light over the host's width: 6 times a centimetre
/// in a 3 cm cube. A quarter of that looks like haze, and twice that like a snowball.
const SCATTERINGS: f64 = 18.0;
/// The most air around a typical default bubble, as a share of the volume.
const MOST_AIR: f64 = 0.06;
/// The greatest default radius in the core, as a share of the host's width. Small counts reach it.
const LARGEST: f64 = 0.007;

/// The packing fraction at which random sequential addition of equal spheres saturates.
const JAMMED: f64 = 0.384;
/// A host is full once it takes this many candidates to place each bubble.
pub const CANDIDATES_WHEN_FULL: f64 = 6.0;

#[derive(Clone, Copy)]
pub struct Distribution<'a> {
    pub profile: Profile,
    pub grid: &'a Grid<'a>,
    pub key: StreamKey,
    /// The core's share of the host's width.
    pub core: f64,
    /// The depth at which the core begins.
    pub core_depth: f64,
    /// The median radius, in the core and at the surface.
    pub radius: [f64; 2],
    pub sizes: Sizes,
}

impl<'a> Distribution<'a> {
    pub fn new(recipe: &Recipe, key: StreamKey, grid: &'a Grid) -> Self {
        let core = recipe.core_share();
        let distribution = Self {
            profile: recipe.profile,
            grid,
            key,
            core,
            core_depth: (1.0 - core).max(1e-9) * grid.deepest,
            radius: [1.0, GROWTH],
            sizes: Sizes::new(recipe.spread.unwrap_or(0.0)),
        };
        let radius = recipe.radius.unwrap_or_else(|| distribution.icy_radius(recipe.count));
        Self { radius, ..distribution }
    }

    /// 0 at the surface and 1 throughout the core.
    fn inwardness(&self, depth: f64) -> f64 {
        (depth / self.core_depth).clamp(0.0, 1.0)
    }

    /// From 0 to 1, and never less at a greater depth. The profile `chords` counts as uniform.
    pub fn density(&self, depth: f64) -> f64 {
        let inwardness = self.inwardness(depth);
        match self.profile {
            Profile::Core => (inwardness * inwardness) * (inwardness * inwardness),
            _ => f64::from(depth > 0.0),
        }
    }

    /// The least depth that has this density.
    pub fn least_depth(&self, density: f64) -> f64 {
        match self.profile {
            Profile::Core => density.sqrt().sqrt() * self.core_depth,
            _ => 0.0,
        }
    }

    pub fn radius(&self, depth: f64) -> f64 {
        let [core, rim] = self.radius;
        core + (rim - core) * (1.0 - self.inwardness(depth))
    }

    pub fn largest(&self) -> f64 {
        self.radius[0].max(self.radius[1]) * self.sizes.largest()
    }

    /// The mean volume of a bubble, were none ever rejected.
    pub fn mean_volume(&self) -> f64 {
        let depths = self.grid.depth_samples.iter();
        let total: f64 = depths.clone().map(|&depth| self.density(depth)).sum();
        let volumes = depths.map(|&depth| self.density(depth) * ball_volume(self.radius(depth)));
        volumes.sum::<f64>() / total * self.sizes.moment(3.0)
    }

    /// Scales the present radii so that the cloud looks like ice.
    fn icy_radius(&self, count: usize) -> [f64; 2] {
        let (depths, width) = (&self.grid.depth_samples, self.grid.width());
        let total: f64 = depths.iter().map(|&depth| self.density(depth)).sum();
        let peak = count as f64 * depths.len() as f64 / (total * self.grid.host.volume);
        // The sum of `of_one` over the bubbles in a unit of volume around an average bubble.
        let typical = |of_one: fn(f64) -> f64| {
            let at = |&d: &f64| self.density(d) * self.density(d) * of_one(self.radius(d));
            peak * depths.iter().map(at).sum::<f64>() / total
        };
        let cross_sections = typical(|radius| PI * radius * radius) * self.sizes.moment(2.0);
        let cloudy = (SCATTERINGS / width / cross_sections).sqrt();
        let roomy = libm::cbrt(MOST_AIR / (typical(ball_volume) * self.sizes.moment(3.0)));
        let scale = cloudy.min(roomy).min(LARGEST * width);
        self.radius.map(|radius| radius * scale)
    }

    /// About how many bubbles an empty host takes.
    ///
    /// Where the candidates would fill space x times over, those that are accepted fill about
    /// J (1 - 1 / sqrt(1 + 2 x / J)) of it, with J the share at which they jam.
    pub fn room(&self) -> f64 {
        let (host, depth_samples) = (self.grid.host, &self.grid.depth_samples);
        let fits = |depth: &f64| *depth >= host.depth_needed(self.radius(*depth));
        let mixed = self.sizes.moment(3.0);
        let bulk = |depth| mixed * ball_volume(self.radius(depth) * CLEARANCE + host.gap / 2.0);
        let samples: Vec<(f64, f64)> = depth_samples
            .iter()
            .copied()
            .filter(fits)
            .map(|d| (self.density(d), bulk(d)))
            .collect();
        let total: f64 = samples.iter().map(|sample| sample.0).sum();
        let acceptance = |candidates_per_volume: f64| {
            let accepted = |&(density, bulk): &(f64, f64)| {
                let root = (1.0 + 2.0 * candidates_per_volume * density * bulk / JAMMED).sqrt();
                density * 2.0 / (root * (root + 1.0))
            };
            samples.iter().map(accepted).sum::<f64>() / total
        };
        let mut range = [1e-3, 1e15].map(|candidates| candidates / host.volume);
        for _ in 0..14 {
            let middle = (range[0] * range[1]).sqrt();
            range[usize::from(acceptance(middle) * CANDIDATES_WHEN_FULL < 1.0)] = middle;
        }
        // Bubbles stick out of the space that their centres can reach, which matters in a sheet.
        let reached = host.volume * samples.len() as f64 / depth_samples.len() as f64;
        let volume = reached + host.area * self.radius(self.grid.deepest);
        range[0] * volume * total / samples.len() as f64 / CANDIDATES_WHEN_FULL
    }
}
