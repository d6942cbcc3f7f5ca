//! Who counts which light: the multiple importance sampling (MIS) weights of photons and paths.
//!
//! A way from a light to the camera can be found by a camera path that runs into the light, by
//! next-event estimation, by merging a photon at any of its rough vertices, or through the radiance
//! cache. The weights sum to 1 for each way, so a poor estimate of any density costs noise and
//! never light.
//!
//! Everything is compared as an étendue: area times projected solid angle times the squared index,
//! which smooth surfaces conserve. The *spacing* of a photon is the étendue that holds one photon
//! for each camera sample that would find the same light. It is 0 for light that paths cannot find.
//! A merge collects an étendue of its disc times its [`Lobe`], a bin of the cache has one too, and
//! their ratio to the spacing says how many times denser than the paths the photons are.
//!
//! - **Merges** share with path tracing by the power heuristic. No photon is kept at its first
//!   vertex, which next-event estimation lights. One goes on from a rough vertex with the chance
//!   [`Lobe::survival`], so merges compete only along a *chain* of narrow lobes. A chain is weighed
//!   with the disc of its vertex that is nearest the camera.
//! - **No photon collides** in a cloudy medium, so a way is weighed from its collision that is
//!   nearest the light, where it can merge with a beam.
//! - **The cache** takes [`cache_weight`] of the light that leaves the sphere where it is read. The
//!   path goes on for the rest, and merges no more. Caustic photons end as they leave a sphere at
//!   which a path would read it, so no way is open to both.

use crate::math::Vector;
use crate::sampling::{Aim, AimedRay};
use crate::simd::{Float, Lanes, Mask, record};
use crate::world::World;
use std::f32::consts::PI;

/// Photons end at a lobe of this étendue per area, which is about that of a GGX alpha of 0.25.
/// Beyond such a lobe next-event estimation finds the light well.
const WIDE_LOBE: f32 = 1.0;
/// At most this share of the caustic photons go on from a rough vertex, which bounds their number.
const MOST_SURVIVAL: f32 = 0.9;
/// The cache takes half of the light whose photons are this many times as dense as paths. It is
/// more than 1 because many paths share the error of one bin.
pub const EVEN_DENSITY: f32 = 2.0;
/// Photons are about this many times as dense where a light fills much of the sky, and where it
/// fills a hundredth of a steradian.
const BROAD_LIGHT: f32 = 4.0;
const TINY_LIGHT: f32 = 2e4;
/// The share of the cache's photons that are steered toward the clouds after a diffuse bounce.
pub const STEERED: f32 = 0.75;

/// The width of a BSDF's lobe about one direction, as étendue per unit area.
#[derive(Clone, Copy)]
pub struct Lobe<L: Lanes>(pub Float<L>);

impl<L: Lanes> Lobe<L> {
    /// `pdf` is that with which a camera path leaves toward the light, `cos` that direction's
    /// cosine and `ior` the index there.
    #[inline(always)]
    pub fn new(pdf: Float<L>, cos: Float<L>, ior: Float<L>) -> Self {
        Self((cos.abs() * ior.squared() / pdf).clamp(1e-12, 1e3))
    }

    /// The chance that a caustic photon goes on.
    #[inline(always)]
    pub fn survival(self) -> Float<L> {
        self.0.mul_add(-1.0 / WIDE_LOBE, 1.0).clamp(0.0, MOST_SURVIVAL)
    }
}

record! {
    /// What a camera path must remember to weigh the light that it finds. All zeros weighs it as
    /// plain path tracing does.
    pub struct Weights<L> {
        /// The area of the disc by which the chain is weighed.
        pub area: Float<L>,
        /// The squared lobes of the chain's merges, each times the squared survival from there on:
        /// of all but the latest rough vertex, and of that one.
        pub earlier: Float<L>,
        pub latest: Float<L>,
        /// The étendue of the cache's bin that the path has read, or 0.
        pub bin: Float<L>,
        /// The density at which that read took half, as for [`cache_weight`].
        pub even_density: Float<L>,
        /// Whether it has read all the light there, and not just the glints.
        pub has_read_all: Mask<L>,
    }
}

record! {
    /// A caustic photon's side of the weights.
    pub struct PhotonWeights<L> {
        pub spacing: Float<L>,
        /// The squared lobes of the merges nearer the light, each over the squared survival since.
        pub later: Float<L>,
    }
}

impl<L: Lanes> Weights<L> {
    /// The squared lobes of the merges that could find a light which the path has reached.
    /// `is_adjacent` says that its last vertex was rough, so that no photon was kept there.
    #[inline(always)]
    pub fn merges(&self, is_adjacent: Mask<L>) -> Float<L> {
        is_adjacent.select(self.earlier, self.earlier + self.latest)
    }

    /// The weights once the path has left a rough vertex whose disc has this area.
    #[inline(always)]
    pub fn after(self, lobe: Lobe<L>, area: Float<L>) -> Self {
        let earlier = (self.earlier + self.latest) * lobe.survival().squared();
        let latest = self.bin.gt(0.0).select(0.0.into(), lobe.0.squared());
        Self { area: earlier.gt(0.0).select(self.area, area), earlier, latest, ..self }
    }

    /// The weights of a path that has entered a sphere at which caustic photons end.
    #[inline(always)]
    pub fn without_merges(self) -> Self {
        Self { earlier: 0.0.into(), latest: 0.0.into(), ..self }
    }

    /// The share that merges leave to path tracing, of a light with this photon spacing.
    #[inline(always)]
    pub fn left_by_merges(&self, is_adjacent: Mask<L>, spacing: Float<L>) -> Float<L> {
        let merges = self.merges(is_adjacent);
        let left = (1.0 / merges.mul_add((self.area / spacing).squared(), 1.0)).max(0.0);
        merges.gt(0.0).select(left, 1.0.into())
    }

    /// The share that the cache leaves to path tracing.
    #[inline(always)]
    pub fn left_by_cache(&self, spacing: Float<L>, trust: Float<L>) -> Float<L> {
        let taken = cache_weight(self.bin, spacing, trust, self.even_density);
        self.bin.gt(0.0).select(1.0 - taken, 1.0.into())
    }

    /// The weight of merging a photon at the next vertex.
    #[inline(always)]
    pub fn of_merge(&self, lobe: Lobe<L>, area: Float<L>, photon: PhotonWeights<L>) -> Float<L> {
        let Self { area, earlier, latest, .. } = self.after(lobe, area);
        (latest / (earlier + latest + photon.later + (photon.spacing / area).squared())).max(0.0)
    }
}

impl<L: Lanes> PhotonWeights<L> {
    /// The weights of a photon that has survived a rough vertex, at which it `was_kept`.
    #[inline(always)]
    pub fn after(self, lobe: Lobe<L>, was_kept: Mask<L>) -> Self {
        let later = was_kept.select(lobe.0.mul_add(lobe.0, self.later), self.later);
        Self { spacing: self.spacing / lobe.survival(), later: later / lobe.survival().squared() }
    }
}

/// The share of some light that the cache takes.
///
/// With full `trust` it is the power heuristic between a bin's photons and `even_density` paths, so
/// the cache is read as far as its own error is the smaller. With none, it takes only the light of
/// tiny emitters, which paths would hardly ever find.
#[inline(always)]
pub fn cache_weight<L: Lanes>(
    bin: Float<L>,
    spacing: Float<L>,
    trust: Float<L>,
    even_density: Float<L>,
) -> Float<L> {
    let sparsity = (spacing / bin).squared();
    let trusted = 1.0 / sparsity.mul_add(even_density.squared(), 1.0);
    let tiny = 1.0 / sparsity.mul_add(TINY_LIGHT * TINY_LIGHT, 1.0);
    (trusted - tiny).mul_add(trust, tiny).max(0.0)
}

/// The trust in the cache for each light, as bits. Paths cannot do without it for a light of under
/// a few thousandths of a steradian, however little it is trusted with the rest.
pub fn trust_by_light(world: &World, trust: f32) -> Vec<u32> {
    let of = |solid_angle: f64| trust.max((1.0 / (1.0 + (solid_angle / 3e-3).powi(2))) as f32);
    world.lights.estimates.iter().map(|light| of(light.solid_angle).to_bits()).collect()
}

/// The even density for the glints of a sphere that is so many pixels in radius. The cache draws a
/// glint without its shape, so it takes those of lights that are small enough to show none.
#[inline(always)]
pub fn glint_density<L: Lanes>(pixels: Float<L>) -> Float<L> {
    (pixels.squared() * (100.0 * BROAD_LIGHT)).clamp(BROAD_LIGHT, TINY_LIGHT)
}

/// How many times denser the cache's photons are for being steered at `clouds`, as they leave a
/// diffuse surface with this normal.
#[inline(always)]
pub fn steering_gain<L: Lanes>(clouds: &Aim, ray: [Vector<L>; 2], normal: Vector<L>) -> Float<L> {
    let [point, direction] = ray;
    let aimed = clouds.pdf(&AimedRay { point, direction, is_distant: Mask::splat(false) });
    (aimed * (STEERED * PI)) / direction.dot(normal).abs().max(0.05) + (1.0 - STEERED)
}

/// The spacing against two techniques together, by the power heuristic. It does not overflow.
#[inline(always)]
pub fn hypotenuse<L: Lanes>(a: Float<L>, b: Float<L>) -> Float<L> {
    let (small, large) = (a.min(b), a.max(b));
    large * ((small / large).max(0.0).min(1.0).squared() + 1.0).sqrt()
}
