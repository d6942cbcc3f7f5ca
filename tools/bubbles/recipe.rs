//! What the generator is asked for, and what it gives back.

use crate::error::{Error, Result};
use crate::geometry::{MAX_PRIMITIVES, Mesh, Solid, SphereList};
use ultraviolet::DVec3;

/// The most pockets in one host.
pub const MAX_POCKETS: usize = 100_000;

/// The solid to fill.
#[derive(Clone, Copy, Debug)]
pub enum Host<'a> {
    /// A closed mesh that faces outward, such as [`repair`](crate::geometry::repair) gives.
    Mesh(&'a Mesh),
    /// A sphere.
    Ball {
        /// Its centre.
        centre: DVec3,
        /// Its radius.
        radius: f64,
    },
}

/// Where bubbles gather.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Profile {
    /// Evenly in the core, and around it in proportion to the fourth power of the depth.
    #[default]
    Core,
    /// Along chords between random points of the surface, most densely in the middle of each.
    Chords,
    /// Evenly throughout.
    Uniform,
}

/// One population of bubbles.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Recipe {
    /// How many bubbles.
    pub count: usize,
    /// Their radius in the core and at the surface. Left out, it is chosen to look like ice.
    pub radius: Option<[f64; 2]>,
    /// Where they gather.
    pub profile: Profile,
    /// The core's share of the host's width, from 0 to 1. Left out, it is a half.
    pub core: Option<f64>,
    /// How many thin air channels radiate from the core.
    pub pockets: usize,
    /// Chooses the random numbers.
    pub seed: u64,
}

impl Recipe {
    /// That many bubbles, with everything else as in freezer ice.
    pub fn new(count: usize) -> Self {
        Self { count, ..Self::default() }
    }
}

/// What came of one recipe.
#[derive(Clone, Debug, PartialEq)]
pub struct Population {
    /// The bubbles. Neighbours in space are mostly near each other in the list.
    pub bubbles: SphereList,
    /// The air channels, a shell each, if any were asked for.
    pub pockets: Option<Solid>,
    /// The share of the host's volume that these bubbles and pockets take.
    pub air_fraction: f64,
}

pub fn check(recipes: &[Recipe]) -> Result<()> {
    let total = |of: fn(&Recipe) -> usize| recipes.iter().map(of).fold(0, usize::saturating_add);
    let (count, pockets) = (total(|recipe| recipe.count), total(|recipe| recipe.pockets));
    let mut radii = recipes.iter().filter_map(|recipe| recipe.radius).flatten();
    let mut cores = recipes.iter().filter_map(|recipe| recipe.core);
    let fault = if count > MAX_PRIMITIVES {
        let limit = MAX_PRIMITIVES / 1_000_000;
        format!("a count of {count} bubbles is past the limit of {limit} million")
    } else if pockets > MAX_POCKETS {
        format!("{pockets} pockets are past the limit of {MAX_POCKETS}")
    } else if let Some(radius) = radii.find(|&radius| !(radius.is_finite() && radius as f32 > 0.0))
    {
        format!("a bubble's radius must be a number above zero, not {radius}")
    } else if let Some(core) = cores.find(|core| !(0.0..=1.0).contains(core)) {
        format!("`core` is a share of the host's width, from 0 to 1, not {core}")
    } else {
        return Ok(());
    };
    Err(Error::Invalid(fault))
}
