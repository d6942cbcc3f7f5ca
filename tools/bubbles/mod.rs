//! The bubble generator.
//!
//! Clouds are Poisson-disk samples of a solid, by `darts`, run in parallel over phase groups of grid
//! cells (Wei 2008, "Parallel Poisson Disk Sampling"). A `grid` over the `host` holds a coarse
//! distance field. In each round, `candidates` are drawn in every cell from the recipe's
//! `distribution`, and `rejection` drops those that touch a bubble of the `cloud`. Every cell has its
//! own random numbers and looks only at its neighbours, so the work stays in cache, is linear in the
//! count, and does not depend on the threads.
//!
//! `foam` packs the same cells, and `walls` has all that starts on a surface. `populations` puts
//! those of one host in order.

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
pub use recipe::{
    Droplets, Host, MAX_POCKETS, MAX_SPREAD, Population, Profile, Recipe, Surroundings,
};
pub use walls::droplets::condense;

use crate::error::{Error, Result};
use crate::geometry::{Solid, Sphere, SphereList};
use crate::memory;
use crate::progress::Progress;
use grid::Grid;
use host::HostSurface;
use std::cell::LazyCell;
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
    fill_among(host, recipes, &Surroundings::default(), progress)
}

/// Like [`fill`], for a drink that other solids displace, or at another time.
pub fn fill_among(
    solid: Host,
    recipes: &[Recipe],
    surroundings: &Surroundings,
    progress: &dyn Progress,
) -> Result<Vec<Population>> {
    check(recipes)?;
    if !surroundings.time.is_finite() {
        return Err(Error::Invalid("the time must be a finite number of seconds".into()));
    }
    if recipes.is_empty() {
        return Ok(Vec::new());
    }
    check_room(recipes.iter().map(|recipe| recipe.count).sum())?;
    let host = HostSurface::new(solid)?;
    let grid = Grid::new(&host, progress)?;
    let space = LazyCell::new(|| FreeSpace::new(&host, solid, surroundings.solids));
    let made = populations::make(recipes, &grid, &|| &space, surroundings.time, progress)?;

    let population = |(spheres, pockets): (Vec<Sphere>, Option<Solid>)| {
        let air = air_in(&spheres) + pockets.as_ref().map_or(0.0, |solid| solid.volume);
        let bubbles = SphereList { origin: host.origin, spheres };
        Population { bubbles, pockets, air_fraction: air / host.volume }
    };
    Ok(made.into_iter().map(population).collect())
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
