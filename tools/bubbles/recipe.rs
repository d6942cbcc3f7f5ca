//! What the generator is asked for, and what it gives back.

use super::amount::Amount;
use super::{ball_volume, foam};
use crate::error::{Error, Result};
use crate::geometry::{MAX_PRIMITIVES, Mesh, Solid, SphereList, area_normal};
use crate::math::Bounds;
use serde::Deserialize;
use ultraviolet::DVec3;

/// The most pockets in one host.
pub const MAX_POCKETS: usize = 100_000;
/// The greatest spread of radii. At it, the largest is 36,000 times the smallest.
pub const MAX_SPREAD: f64 = 1.5;
const DEFAULT_CORE: f64 = 0.5;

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

impl Host<'_> {
    pub(crate) fn bounds(&self) -> Bounds {
        match *self {
            Self::Mesh(mesh) => mesh.bounds(),
            Self::Ball { centre, radius } => Bounds::of([centre]).grown(radius),
        }
    }

    pub(crate) fn volume(&self) -> f64 {
        match *self {
            Self::Mesh(mesh) => {
                let apex = mesh.bounds().min;
                let cone = |corners: [DVec3; 3]| area_normal(corners).dot(corners[0] - apex);
                (0..mesh.triangles.len()).map(|at| cone(mesh.corners(at))).sum::<f64>() / 6.0
            }
            Self::Ball { radius, .. } => ball_volume(radius),
        }
    }
}

/// Where bubbles gather.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, schemars::JsonSchema)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Profile {
    /// Evenly in the core, and around it in proportion to the fourth power of the depth.
    #[default]
    Core,
    /// Along chords between random points of the surface, most densely in the middle of each.
    Chords,
    /// Evenly throughout.
    Uniform,
    /// Packed in many sizes up to the radius. It needs no count: by default it is 65% air.
    Foam,
    /// In trains that start on the floor and walls, and grow and draw apart as they rise along +y.
    Rising,
    /// Against the floor and walls.
    Clinging,
}

impl Profile {
    /// Whether its bubbles depend on the solids that displace their host.
    pub(crate) fn starts_on_walls(self) -> bool {
        matches!(self, Self::Rising | Self::Clinging)
    }
}

/// One population of bubbles.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Recipe {
    /// How many bubbles.
    pub count: usize,
    /// The share of the host's volume that they take, in place of a count, which is then 0.
    pub air_fraction: Option<f64>,
    /// Their radius in the core and at the surface; for rising bubbles, at birth and at the top;
    /// for clinging ones, its range. Left out, it is chosen to look right.
    pub radius: Option<[f64; 2]>,
    /// Makes the radii log-normal about `radius`, with this standard deviation of their logarithm.
    /// Left out, it is 0.35 for clinging bubbles, and otherwise there is none. A foam takes none.
    pub spread: Option<f64>,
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

    /// For the keys as a user gives them, where a count of 0 means no foam and not the default.
    pub(crate) fn of_amount(count: Option<usize>, air_fraction: Option<f64>) -> Self {
        let air_fraction = if count == Some(0) { Some(0.0) } else { air_fraction };
        Self { air_fraction, ..Self::new(count.unwrap_or(0)) }
    }

    pub(super) fn core_share(&self) -> f64 {
        self.core.unwrap_or(DEFAULT_CORE)
    }

    pub(super) fn amount(&self) -> Amount {
        match (self.air_fraction, self.profile, self.count) {
            (Some(0.0), ..) => Amount::Count(0),
            (Some(air), ..) => Amount::Air(air),
            (None, Profile::Foam, 0) => Amount::Air(foam::DEFAULT_AIR),
            (None, _, count) => Amount::Count(count),
        }
    }

    fn fault(&self) -> Option<String> {
        let is_share = |share: &f64| (0.0..=1.0).contains(share);
        Some(if let Some(core) = self.core.filter(|core| !is_share(core)) {
            format!("`core` is a share of the host's width, from 0 to 1, not {core}")
        } else if let Some(air) = self.air_fraction.filter(|air| !is_share(air)) {
            format!("`air_fraction` is a share of the host's volume, from 0 to 1, not {air}")
        } else if self.air_fraction.is_some() && self.count > 0 {
            "`air_fraction` takes the place of `count`, so give only one of them".into()
        } else if self.profile == Profile::Foam && self.spread.is_some() {
            "a foam takes no `spread`, as its sizes are those of the gaps that they fill".into()
        } else {
            return fault_in_sizes("bubble", self.radius.into_iter().flatten(), self.spread);
        })
    }
}

/// Condensation on the outside of an object.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Droplets {
    /// How many droplets.
    pub count: usize,
    /// Their median radius. Left out, they cover a quarter of the surface, if there are enough.
    pub radius: Option<f64>,
    /// The standard deviation of the logarithm of their radii. Left out, it is 0.5.
    pub spread: Option<f64>,
    /// The height above which the object is dry, as a glass is above its drink.
    pub below: Option<f64>,
    /// Chooses the random numbers.
    pub seed: u64,
}

impl Droplets {
    /// That many droplets, all over the outside.
    pub fn new(count: usize) -> Self {
        Self { count, ..Self::default() }
    }

    pub(crate) fn check(&self) -> Result<()> {
        let level = self.below.filter(|y| y.is_nan()).map(|_| "`below` must be a number".into());
        let fault = fault_in_count(self.count, "droplets")
            .or_else(|| fault_in_sizes("droplet", self.radius, self.spread))
            .or(level);
        fault.map_or(Ok(()), |fault| Err(Error::Invalid(fault)))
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
    let too_many = || format!("{pockets} pockets are past the limit of {MAX_POCKETS}");
    let fault = fault_in_count(count, "bubbles")
        .or_else(|| (pockets > MAX_POCKETS).then(too_many))
        .or_else(|| recipes.iter().find_map(Recipe::fault));
    fault.map_or(Ok(()), |fault| Err(Error::Invalid(fault)))
}

pub fn fault_in_count(count: usize, things: &str) -> Option<String> {
    let limit = MAX_PRIMITIVES / 1_000_000;
    (count > MAX_PRIMITIVES)
        .then(|| format!("a count of {count} {things} is past the limit of {limit} million"))
}

fn fault_in_sizes(
    thing: &str,
    radii: impl IntoIterator<Item = f64>,
    spread: Option<f64>,
) -> Option<String> {
    if let Some(radius) = radii.into_iter().find(|&it| !(it.is_finite() && it as f32 > 0.0)) {
        return Some(format!("a {thing}'s radius must be a number above zero, not {radius}"));
    }
    let spread = spread.filter(|spread| !(0.0..=MAX_SPREAD).contains(spread))?;
    Some(format!(
        "`spread` is the standard deviation of the radii's logarithm, from 0 to {MAX_SPREAD}, \
         not {spread}"
    ))
}
