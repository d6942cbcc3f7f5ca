//! A recipe fitted to its host: how dense and how large the bubbles are at each depth.

use super::grid::Grid;
use super::host::CLEARANCE;
use super::random::StreamKey;
use super::{Profile, Recipe, ball_volume};
use crate::error::{Error, Result};
use std::f64::consts::PI;

const DEFAULT_CORE: f64 = 0.5;
/// Default bubbles are this many times as large at the surface as in the core.
const GROWTH: f64 = 3.0;
/// How often the default cloud would scatter light over the host's width. It is 6 times a
/// centimetre in a 3 cm cube: a quarter of that is haze, and twice that a snowball.
const SCATTERINGS: f64 = 18.0;
/// The most air around a typical default bubble, as a share of the volume.
const MOST_AIR: f64 = 0.06;
/// The radius that a few default bubbles approach in the core, as a share of the host's width.
const LARGEST: f64 = 0.007;

/// The packing fraction at which random sequential addition of equal spheres saturates.
const JAMMED: f64 = 0.384;
/// A host is full once it takes this many candidates to place each bubble.
pub const CANDIDATES_WHEN_FULL: f64 = 6.0;
/// Fewer bubbles than this are quickly tried, and too few for the estimate of room to be good.
const WORTH_TRYING: f64 = 20_000.0;

pub struct Distribution<'a> {
    pub recipe: &'a Recipe,
    pub grid: &'a Grid<'a>,
    pub key: StreamKey,
    /// The core's share of the host's width.
    pub core: f64,
    /// The depth at which the core begins.
    pub core_depth: f64,
    /// In the core and at the surface.
    radius: [f64; 2],
}

impl<'a> Distribution<'a> {
    /// `place` tells apart populations that have one seed. Fails if there is plainly no room.
    pub fn new(recipe: &'a Recipe, place: usize, grid: &'a Grid) -> Result<Self> {
        let core = recipe.core.unwrap_or(DEFAULT_CORE);
        let mut distribution = Self {
            recipe,
            grid,
            key: StreamKey(recipe.seed).part(place),
            core,
            radius: [1.0, GROWTH],
            core_depth: (1.0 - core).max(1e-9) * grid.deepest,
        };
        distribution.radius = recipe.radius.unwrap_or_else(|| distribution.icy_radius());
        if recipe.count as f64 > WORTH_TRYING {
            let room = distribution.room();
            if WORTH_TRYING < room && room < recipe.count as f64 {
                return Err(distribution.no_room(room as usize));
            }
        }
        Ok(distribution)
    }

    /// 0 at the surface and 1 throughout the core.
    fn inwardness(&self, depth: f64) -> f64 {
        (depth / self.core_depth).clamp(0.0, 1.0)
    }

    /// From 0 to 1, and never less at a greater depth. Chords are taken for uniform.
    pub fn density(&self, depth: f64) -> f64 {
        let inwardness = self.inwardness(depth);
        match self.recipe.profile {
            Profile::Core => (inwardness * inwardness) * (inwardness * inwardness),
            Profile::Chords | Profile::Uniform => f64::from(depth > 0.0),
        }
    }

    /// The least depth that has this density.
    pub fn least_depth(&self, density: f64) -> f64 {
        match self.recipe.profile {
            Profile::Core => density.sqrt().sqrt() * self.core_depth,
            Profile::Chords | Profile::Uniform => 0.0,
        }
    }

    pub fn radius(&self, depth: f64) -> f64 {
        let [core, rim] = self.radius;
        core + (rim - core) * (1.0 - self.inwardness(depth))
    }

    pub fn largest(&self) -> f64 {
        self.radius[0].max(self.radius[1])
    }

    /// Scales the present radii so that the cloud looks like ice.
    fn icy_radius(&self) -> [f64; 2] {
        let (depths, width) = (&self.grid.depth_samples, 2.0 * self.grid.deepest);
        let total: f64 = depths.iter().map(|&depth| self.density(depth)).sum();
        let peak = self.recipe.count as f64 * depths.len() as f64 / (total * self.grid.host.volume);
        // The sum of `of_one` over the bubbles in a unit of volume around an average bubble.
        let typical = |of_one: fn(f64) -> f64| {
            let at = |&d: &f64| self.density(d) * self.density(d) * of_one(self.radius(d));
            peak * depths.iter().map(at).sum::<f64>() / total
        };
        let cloudy = (SCATTERINGS / width / typical(|radius| PI * radius * radius)).sqrt();
        let roomy = libm::cbrt(MOST_AIR / typical(ball_volume));
        let scale = cloudy.min(roomy).min(LARGEST * width);
        self.radius.map(|radius| radius * scale)
    }

    /// About how many bubbles an empty host takes.
    ///
    /// Where the candidates would fill space x times over, those that are accepted fill about
    /// J (1 - 1 / sqrt(1 + 2 x / J)) of it, with J the share at which they jam.
    fn room(&self) -> f64 {
        let (host, depth_samples) = (self.grid.host, &self.grid.depth_samples);
        let fits = |depth: &f64| *depth >= host.depth_needed(self.radius(*depth));
        let bulk = |depth: f64| ball_volume(self.radius(depth) * CLEARANCE + host.gap / 2.0);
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

    pub fn no_room(&self, room: usize) -> Error {
        let [core, rim] = self.radius.map(|radius| radius as f32);
        let radius = if core == rim { format!("{core}") } else { format!("{core} to {rim}") };
        Error::Invalid(format!(
            "{} bubbles of radius {radius} do not fit in the host: {}",
            self.recipe.count,
            advice(room, "Lower the count or the radius"),
        ))
    }
}

/// Says how many would fit, given how many did or are expected to. It allows for worse luck, and
/// keeps two digits.
pub fn advice(room: usize, cure: &str) -> String {
    if room == 0 {
        return "it has no room for even one of that size".into();
    }
    let sure = (room - room / 20 - room.isqrt()).max(1);
    let unit = 10usize.pow(sure.ilog10().saturating_sub(1));
    format!("about {} would. {cure}", sure / unit * unit)
}
