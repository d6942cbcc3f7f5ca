//! An object's `bubbles` and `droplets` as the builder takes them.

use super::document::Node;
use super::keys::{BubblesEntry, DropletsEntry};
use crate::error::Result;
use crate::scene::{BubbleSpec, DropletSpec};
use crate::tools::bubbles::{Droplets, Profile, Recipe};

pub fn bubbles(entry: &BubblesEntry, node: Node) -> Result<BubbleSpec> {
    let wrong = || node.key("radius").error("`radius` is one number or two", "write [core, rim]");
    let radius = entry.radius.as_ref().map(|radii| radii.spread().ok_or_else(wrong)).transpose()?;
    let profile = entry.profile.unwrap_or_default();
    node.not_both("count", "air_fraction")?;
    if entry.air_fraction.is_none() && profile != Profile::Foam {
        node.needs(entry.count, "count", "10000")?;
    }
    let count = entry.count.map(|count| count.0 as usize);
    let recipe = Recipe {
        radius: radius.map(|radii| radii.map(f64::from)),
        spread: entry.spread.map(f64::from),
        profile,
        core: entry.core.map(f64::from),
        pockets: entry.pockets.map_or(0, |pockets| pockets.0 as usize),
        seed: entry.seed.unwrap_or(0),
        ..Recipe::of_amount(count, entry.air_fraction.map(f64::from))
    };
    Ok(BubbleSpec { recipe, material: entry.material.clone(), object: entry.object.clone() })
}

pub fn droplets(entry: &DropletsEntry) -> DropletSpec {
    let droplets = Droplets {
        count: entry.count.0 as usize,
        radius: entry.radius.map(f64::from),
        spread: entry.spread.map(f64::from),
        below: entry.below.map(f64::from),
        seed: entry.seed.unwrap_or(0),
    };
    DropletSpec { droplets, material: entry.material.clone() }
}
