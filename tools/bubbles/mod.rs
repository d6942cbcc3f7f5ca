//! Fills a solid with bubbles that touch neither it nor each other.
//!
//! A `grid` of cells over the host knows roughly how deep each point lies. Round after round,
//! `darts` are thrown into the cells as the profile asks, and the `cloud` keeps those that land
//! clear. Every cell draws its own random numbers and looks only at its neighbours, so the work
//! stays in cache, grows with the count and no faster, and does not depend on the threads.

mod cell;
mod chords;
mod cloud;
mod darts;
mod grid;
mod plan;
mod pockets;
mod random;
mod recipe;
mod scatter;
mod sieve;
#[cfg(test)]
mod tests;
mod wall;

pub(crate) use recipe::check;
pub use recipe::{Host, MAX_POCKETS, Population, Profile, Recipe};

use crate::error::Result;
use crate::geometry::{Solid, Sphere, SphereList};
use crate::progress::Progress;
use cloud::Cloud;
use grid::Grid;
use plan::Plan;
use wall::Wall;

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
    let wall = Wall::new(host)?;
    let grid = Grid::new(&wall, progress)?;
    let plans = (0..).zip(recipes).map(|(place, recipe)| Plan::new(recipe, place, &grid));
    let plans = plans.collect::<Result<Vec<_>>>()?;

    let mut cloud = Cloud::new(&grid);
    let pockets = plans.iter().map(|plan| pockets::grow(plan, &mut cloud, progress));
    let pockets = pockets.collect::<Result<Vec<_>>>()?;

    // Small bubbles find room among large ones, but not the other way round.
    let mut order: Vec<usize> = (0..plans.len()).collect();
    order.sort_by(|&a, &b| plans[b].largest().total_cmp(&plans[a].largest()));
    let mut lists = vec![Vec::new(); plans.len()];
    for place in order {
        let before = cloud.mark();
        scatter::scatter(&plans[place], &mut cloud, progress)?;
        lists[place] = cloud.since(&before);
    }

    let population = |(spheres, pockets): (Vec<Sphere>, Option<Solid>)| {
        let air = spheres.iter().map(|sphere| ball_volume(sphere.radius.into())).sum::<f64>()
            + pockets.as_ref().map_or(0.0, |solid| solid.volume);
        let bubbles = SphereList { origin: wall.origin, spheres };
        Population { bubbles, pockets, air_fraction: air / wall.volume }
    };
    Ok(lists.into_iter().zip(pockets).map(population).collect())
}

fn ball_volume(radius: f64) -> f64 {
    4.0 / 3.0 * std::f64::consts::PI * radius * radius * radius
}
