//! The bubble generator: Poisson-disk sampling of a solid by dart throwing (Cook 1986), run in
//! parallel over phase groups of grid cells (Wei 2008, "Parallel Poisson Disk Sampling").
//!
//! A `grid` over the `host` holds a coarse distance field. In each round, `candidates` are drawn in
//! every cell from the recipe's `distribution`, and `rejection` drops those that touch a bubble of
//! the `cloud`. Every cell has its own random numbers and looks only at its neighbours, so the work
//! stays in cache, is linear in the count, and does not depend on the threads.

mod candidates;
mod cell;
mod chords;
mod cloud;
mod distribution;
mod grid;
mod host;
mod pockets;
mod random;
mod recipe;
mod rejection;
mod scatter;
#[cfg(test)]
mod tests;

pub(crate) use recipe::check;
pub use recipe::{Host, MAX_POCKETS, Population, Profile, Recipe};

use crate::error::Result;
use crate::geometry::{Solid, Sphere, SphereList};
use crate::memory;
use crate::progress::Progress;
use cloud::Cloud;
use distribution::Distribution;
use grid::Grid;
use host::HostSurface;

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
    check(recipes)?;
    if recipes.is_empty() {
        return Ok(Vec::new());
    }
    let count: usize = recipes.iter().map(|recipe| recipe.count).sum();
    memory::check_room(format_args!("{count} bubbles"), count as u64 * BUBBLE_BYTES)?;
    let host = HostSurface::new(host)?;
    let grid = Grid::new(&host, progress)?;
    let distributions =
        (0..).zip(recipes).map(|(place, recipe)| Distribution::new(recipe, place, &grid));
    let distributions = distributions.collect::<Result<Vec<_>>>()?;

    let mut cloud = Cloud::new(&grid);
    let pockets =
        distributions.iter().map(|distribution| pockets::grow(distribution, &mut cloud, progress));
    let pockets = pockets.collect::<Result<Vec<_>>>()?;

    // Small bubbles find room among large ones, but not the other way round.
    let mut order: Vec<usize> = (0..distributions.len()).collect();
    order.sort_by(|&a, &b| distributions[b].largest().total_cmp(&distributions[a].largest()));
    let mut lists = vec![Vec::new(); distributions.len()];
    for place in order {
        let before = cloud.checkpoint();
        scatter::scatter(&distributions[place], &mut cloud, progress)?;
        lists[place] = cloud.since(&before);
    }

    let population = |(spheres, pockets): (Vec<Sphere>, Option<Solid>)| {
        let air = spheres.iter().map(|sphere| ball_volume(sphere.radius.into())).sum::<f64>()
            + pockets.as_ref().map_or(0.0, |solid| solid.volume);
        let bubbles = SphereList { origin: host.origin, spheres };
        Population { bubbles, pockets, air_fraction: air / host.volume }
    };
    Ok(lists.into_iter().zip(pockets).map(population).collect())
}

fn ball_volume(radius: f64) -> f64 {
    4.0 / 3.0 * std::f64::consts::PI * radius * radius * radius
}
