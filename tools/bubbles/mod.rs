//! The bubble generator.
//!
//! Clouds are Poisson-disk samples of a solid, the *host*, made by dart throwing (`darts`),
//! in parallel over phase groups of grid cells (Wei 2008, "Parallel Poisson Disk Sampling"). A
//! `grid` over the `host` holds a coarse distance field. In each round, `candidates` are drawn in
//! every cell from the recipe's `distribution`, and `rejection` drops those that touch a bubble of
//! the `cloud`. Every cell has its own random numbers and looks only at its neighbours, so the work
//! stays in cache, is linear in the count, and does not depend on the threads.
//!
//! `foam` packs the same cells, and `walls` has all that starts on a surface. `populations` sets
//! the order in which the recipes of one host are placed.

mod amount;
mod candidates;
mod cell;
mod chords;
mod cloud;
mod darts;
mod distribution;
mod foam;
mod grid;
mod host;
mod pockets;
mod populations;
mod random;
mod recipe;
mod rejection;
mod scatter;
mod sizes;
#[cfg(test)]
mod tests;
mod walls;

pub(crate) use recipe::check;
pub use recipe::{Droplets, Host, MAX_POCKETS, MAX_SPREAD, Population, Profile, Recipe};
pub use walls::droplets::condense;

use crate::error::{Error, Result};
use crate::geometry::{Sphere, SphereList};
use crate::memory;
use crate::progress::Progress;
use grid::Grid;
use host::HostSurface;
use populations::Contents;
use rayon::prelude::*;
use std::cell::LazyCell;
use ultraviolet::DVec3;
use walls::FreeSpace;

/// A bubble is held twice at the end: in its cell, and in the list.
const BUBBLE_BYTES: u64 = 2 * size_of::<Sphere>() as u64 + 2;

/// Makes one population for each recipe. The same host and recipes always give the same bubbles.
///
/// Fails if the host encloses nothing or a recipe does not fit, and then says how many would.
///
/// ```
/// use frazil::bubbles::{Host, Recipe, fill};
///
/// let host = Host::Ball { centre: [0.0, 1.0, 0.0].into(), radius: 0.5 };
/// let populations = fill(host, &[Recipe::new(1000)], &())?;
/// assert_eq!(populations[0].bubbles.spheres.len(), 1000);
/// # Ok::<(), frazil::Error>(())
/// ```
pub fn fill(host: Host, recipes: &[Recipe], progress: &dyn Progress) -> Result<Vec<Population>> {
    Filling::new(host, recipes, &[], progress)?.at(0.0)
}

/// All that some recipes put in one host, for any moment: only rising bubbles move.
#[derive(Clone, Debug)]
pub struct Filling {
    contents: Vec<Contents>,
    origin: DVec3,
    host_volume: f64,
}

impl Filling {
    /// Like [`fill`], for a host that is partly displaced by other `solids`, as a drink is by its
    /// glass and its ice. Rising and clinging bubbles keep out of those, and start on their
    /// surfaces too.
    pub fn new(
        solid: Host,
        recipes: &[Recipe],
        solids: &[Host],
        progress: &dyn Progress,
    ) -> Result<Self> {
        check(recipes)?;
        if recipes.is_empty() {
            return Ok(Self { contents: Vec::new(), origin: DVec3::zero(), host_volume: 0.0 });
        }
        check_room(recipes.iter().map(|recipe| recipe.count).sum())?;
        let host = HostSurface::new(solid)?;
        let grid = Grid::new(&host, progress)?;
        let space = LazyCell::new(|| FreeSpace::new(&host, solid, solids));
        let contents = populations::make(recipes, &grid, &|| &space, progress)?;
        Ok(Self { contents, origin: host.origin, host_volume: host.volume })
    }

    /// One population for each recipe, as it is after so many seconds.
    pub fn at(self, time: f64) -> Result<Vec<Population>> {
        if !time.is_finite() {
            return Err(Error::Invalid("the time must be a finite number of seconds".into()));
        }
        let population = |Contents { still: mut spheres, trains, pockets }| {
            spheres.par_extend(trains.par_iter().flat_map_iter(|train| train.bubbles(time)));
            let air = air_in(&spheres) + pockets.as_ref().map_or(0.0, |solid| solid.volume);
            let bubbles = SphereList { origin: self.origin, spheres };
            Population { bubbles, pockets, air_fraction: air / self.host_volume }
        };
        Ok(self.contents.into_iter().map(population).collect())
    }
}

/// Refuses a count that is past the limit, or too much for the memory.
fn check_room(count: usize) -> Result<()> {
    recipe::fault_in_count(count, "bubbles").map_or(Ok(()), |fault| Err(Error::Invalid(fault)))?;
    memory::check_room(format_args!("{count} bubbles"), count as u64 * BUBBLE_BYTES)
}

fn air_in(spheres: &[Sphere]) -> f64 {
    spheres.iter().map(|sphere| ball_volume(sphere.radius.into())).sum()
}

fn ball_volume(radius: f64) -> f64 {
    4.0 / 3.0 * std::f64::consts::PI * radius * radius * radius
}
