//! Foam, by random Apollonian packing (Dodds and Weitz 2002): each new bubble is as large as the
//! void that it falls into.
//!
//! Passes fill ever smaller voids until there is enough air. A seed first climbs toward the middle
//! of its void, which gives as much air with far fewer bubbles. The first passes seed only along
//! the host's surface, so that the cells which the eye sees are the large ones.

mod pass;
mod voids;

use super::amount::{Amount, Attempt};
use super::cloud::Cloud;
use super::random::StreamKey;
use super::{Recipe, air_in, ball_volume, check_room};
use crate::error::{Error, Result};
use crate::geometry::Sphere;
use crate::progress::Progress;
use pass::FoamPass;

/// The air in a foam for which neither a count nor a fraction is given.
pub const DEFAULT_AIR: f64 = 0.65;
/// Past this air fraction, the number of bubbles needed grows out of all proportion.
const MOST_AIR: f64 = 0.75;
/// The bubbles that give [`DEFAULT_AIR`], in the volume of one of the largest. Measured in a cube.
const BUBBLES_PER_VOLUME: f64 = 4.0;
/// Without a count or a radius, there are about this many.
const DEFAULT_COUNT: usize = 100_000;
/// A count is refused if this many times as many bubbles would only line the surface.
const MOST_LINING: f64 = 2.0;
/// The least radius of the first pass, as a share of the largest.
const FIRST_FLOOR: f64 = 0.62;
/// The factor on the least radius from each pass to the next.
const SHRINK: f64 = 0.8;
/// Passes end once their least radius would be under this share of the largest.
const LAST_FLOOR: f64 = 0.07;
/// The radii of one pass span this factor at most.
const SPAN: f64 = 1.7;

pub fn place(
    recipe: &Recipe,
    amount: Amount,
    key: StreamKey,
    cloud: &mut Cloud,
    progress: &dyn Progress,
) -> Result<Attempt> {
    let (host, deepest) = (cloud.grid.host, cloud.grid.deepest);
    let expected = if let Amount::Count(count) = amount { count } else { DEFAULT_COUNT };
    let fitted = libm::cbrt(BUBBLES_PER_VOLUME * host.volume / ball_volume(1.0) / expected as f64);
    let largest = recipe.radius.map_or(fitted, |[a, b]| a.max(b)).min(deepest);
    let count =
        amount.count(|| DEFAULT_AIR * ball_volume(largest) / BUBBLES_PER_VOLUME / host.volume);
    let (wanted, measure): (f64, fn(&[Sphere]) -> f64) = match amount {
        Amount::Count(count) => (count as f64, |spheres| spheres.len() as f64),
        Amount::Air(air) if air > MOST_AIR => return Ok(Attempt::Full(MOST_AIR / air)),
        Amount::Air(air) => (air * host.volume, air_in),
    };
    let most = 12.0 * BUBBLES_PER_VOLUME * host.volume / ball_volume(largest);
    if count as f64 > most.max(1000.0) {
        return Ok(Attempt::Full(most / count as f64));
    }
    // The first pass lines the whole surface, however few of its bubbles are to stay.
    let lining = host.area / (4.0 * largest * largest);
    if lining > MOST_LINING * count.max(DEFAULT_COUNT) as f64 {
        return Err(Error::Invalid(format!(
            "{count} bubbles of radius {largest} are far too few for a foam in this host: give only \
             the count or the radius, or choose the profile `clinging`"
        )));
    }
    check_room(count)?;

    let floors = std::iter::successors(Some(FIRST_FLOOR), |floor| Some(floor * SHRINK));
    let floors = floors.take_while(|&floor| floor > LAST_FLOOR).map(|floor| (floor, false));
    let mut placed = 0.0;
    for (number, (floor, lines_walls)) in
        [(FIRST_FLOOR, true)].into_iter().chain(floors).enumerate()
    {
        let radii = [floor, (SPAN * floor).min(1.0)].map(|share| share * largest);
        let before = cloud.checkpoint();
        FoamPass { radii, lines_walls, key: key.part(number) }.run(cloud, progress)?;
        let mut added = cloud.since(&before);
        if placed + measure(&added) >= wanted {
            // The largest of the last pass stay. The sort is stable, so ties are reproducible.
            added.sort_by(|a, b| b.radius.total_cmp(&a.radius));
            let is_wanted = |sphere: &Sphere| {
                let is_short = placed < wanted;
                placed += measure(&[*sphere]);
                is_short
            };
            cloud.restore(&before);
            cloud.add_anywhere(added.into_iter().take_while(is_wanted));
            return Ok(Attempt::Placed(()));
        }
        placed += measure(&added);
        progress.report("placing bubbles", (placed / wanted * count as f64) as u64, count as u64);
    }
    Ok(Attempt::Full(placed / wanted))
}
