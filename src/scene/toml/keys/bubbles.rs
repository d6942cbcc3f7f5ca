//! The keys of an object's bubbles and droplets.

use super::values::{Fraction, OneOrMore, Positive, Real, Spread, Whole};
use crate::geometry::MAX_PRIMITIVES;
use crate::tools::bubbles::MAX_POCKETS;
use crate::tools::bubbles::Profile;
use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table such as { count = 10000 }")]
pub struct BubblesEntry {
    /// How many bubbles. A foam needs no count.
    pub count: Option<Whole<0, { MAX_PRIMITIVES as u64 }>>,
    /// The share of the object's volume that they take, in place of `count`.
    pub air_fraction: Option<Fraction>,
    /// One radius, or those in the core and at the rim, in the scene's units after scaling.
    /// Default: what looks right at this count.
    pub radius: Option<OneOrMore<Positive>>,
    /// Makes the radii log-normal about `radius`, with this standard deviation of their logarithm.
    pub spread: Option<Spread>,
    /// Where the bubbles are. Default "core".
    pub profile: Option<Profile>,
    /// The width of the dense core, as a share of the object's. Default 0.5.
    pub core: Option<Fraction>,
    /// How many thin air channels radiate from the core. Default 0.
    pub pockets: Option<Whole<0, { MAX_POCKETS as u64 }>>,
    /// Chooses the bubbles. Default 0.
    pub seed: Option<u64>,
    /// The name of a dielectric. Default: the built-in air.
    pub material: Option<String>,
    /// The name of the object in a mesh's file that holds them. Default: its only dielectric.
    pub object: Option<String>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table such as { count = 2000 }")]
pub struct DropletsEntry {
    /// How many droplets.
    pub count: Whole<0, { MAX_PRIMITIVES as u64 }>,
    /// Their median radius, in the scene's units after scaling. Default: by the count.
    pub radius: Option<Positive>,
    /// The standard deviation of the logarithm of their radii. Default 0.5.
    pub spread: Option<Spread>,
    /// The y above which the object is dry, as a glass is above its drink.
    pub below: Option<Real>,
    /// Chooses the droplets. Default 0.
    pub seed: Option<u64>,
    /// The name of a dielectric. Default "water".
    pub material: Option<String>,
}
