//! Bubbles that cling to the floor and walls of a drink, and to what is in it.

use super::super::amount::{Amount, Attempt};
use super::super::cloud::Cloud;
use super::super::host::CLEARANCE;
use super::super::random::StreamKey;
use super::super::sizes::Sizes;
use super::super::{Recipe, ball_volume};
use super::cover::Cover;
use super::space::FreeSpace;
use crate::error::Result;
use crate::geometry::Sphere;
use crate::math::single;
use crate::progress::Progress;

const DEFAULT_SPREAD: f64 = 0.35;
/// By default they cover at most this share of the walls, with a radius of at most this share of
/// the host's width.
const COVERAGE: f64 = 0.12;
const LARGEST: f64 = 0.005;

pub fn place(
    recipe: &Recipe,
    amount: Amount,
    key: StreamKey,
    space: &FreeSpace,
    cloud: &mut Cloud,
    progress: &dyn Progress,
) -> Result<Attempt> {
    let (host, sizes) = (space.host, Sizes::new(recipe.spread.unwrap_or(DEFAULT_SPREAD)));
    let largest = LARGEST * cloud.grid.width();
    let area = space.sites.area_where(|site| space.against_wall(site, largest / 4.0).is_some());
    let radius = recipe.radius.unwrap_or_else(|| match amount {
        Amount::Count(count) => {
            [Cover::radius_to_cover(COVERAGE, area, count, sizes).min(largest); 2]
        }
        Amount::Air(_) => [largest; 2],
    });
    let (sites, gap, task) = (&space.sites, host.gap, "placing bubbles");
    let cover = Cover { sites, area, radius, sizes, gap, key, task };
    let seat = |site, radius: f64| {
        let centre = space.against_wall(site, radius * CLEARANCE + gap)?;
        let sphere = Sphere { centre: single(centre), radius: radius as f32 };
        cloud.is_clear_of(&sphere).then_some(centre)
    };
    let count = amount.count(|| ball_volume(1.0) * cover.moment(3) / host.volume);
    Ok(cover.place(count, seat, progress)?.map(|spheres| cloud.add_anywhere(spheres)))
}
