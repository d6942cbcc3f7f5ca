//! The profiles `core`, `chords` and `uniform`: dart throwing (Cook 1986), by size class.
//!
//! A large dart is rejected more often than a small one, which would skew the sizes. So each class
//! gets its exact number, and the largest go first.

use super::amount::{Amount, Attempt};
use super::cloud::Cloud;
use super::distribution::Distribution;
use super::scatter::{Lot, scatter};
use super::{air_in, check_room};
use crate::error::Result;
use crate::progress::Progress;

/// How near an air fraction is met, as a share of it, and in how many tries at most.
const AIR_TOLERANCE: f64 = 0.005;
const AIR_TRIES: usize = 4;
/// Fewer bubbles than this are quickly tried, and too few for the estimate of room to be good.
const WORTH_TRYING: f64 = 20_000.0;

pub fn place(
    distribution: &Distribution,
    amount: Amount,
    cloud: &mut Cloud,
    progress: &dyn Progress,
) -> Result<Attempt> {
    let (before, volume) = (cloud.checkpoint(), distribution.grid.host.volume);
    let mut count = amount.count(|| distribution.mean_volume() / volume);
    check_room(count)?;
    if count as f64 > WORTH_TRYING {
        // Mixed sizes pack better than the estimate assumes.
        let mixed = distribution.sizes.vary();
        let room = distribution.room() * if mixed { 2.0 } else { 1.0 };
        if WORTH_TRYING < room && room < count as f64 {
            let share = room / count as f64;
            return Ok(if mixed { Attempt::Full(share) } else { Attempt::Limited(share) });
        }
    }
    for tries in 1.. {
        if let Some(share) = throw(distribution, count, cloud, progress)? {
            return Ok(Attempt::Full(share));
        }
        let Amount::Air(wanted) = amount else { break };
        // Walls and crowding move the bubbles, and their radius may depend on where they are.
        let excess = air_in(&cloud.since(&before)) / volume / wanted;
        let better = (count as f64 / excess).round() as usize;
        if (excess - 1.0).abs() < AIR_TOLERANCE
            || [0, count].contains(&better)
            || tries == AIR_TRIES
        {
            break;
        }
        cloud.restore(&before);
        count = better;
    }
    Ok(Attempt::Placed(()))
}

/// Places `total` bubbles, class by class. If the host fills up, gives the share of their air that
/// was placed by then.
fn throw(
    distribution: &Distribution,
    total: usize,
    cloud: &mut Cloud,
    progress: &dyn Progress,
) -> Result<Option<f64>> {
    let (mut earlier, mut air) = (0, 0.0);
    for (number, (sizes, count)) in distribution.sizes.classes(total).into_iter().enumerate() {
        let key = if number == 0 { distribution.key } else { distribution.key.part(number + 1) };
        let class = Distribution { sizes, key, ..*distribution };
        let placed = scatter(&class, Lot { count, earlier, total }, cloud, progress)?;
        (earlier, air) = (earlier + count, air + placed as f64 * sizes.moment(3.0));
        if placed < count {
            return Ok(Some(air / (total as f64 * distribution.sizes.moment(3.0))));
        }
    }
    Ok(None)
}
