//! What the camera's paths take from the photons.

use super::caustics::Caustics;
use super::clouds::{CloudTable, Place};
use super::{GatherPoint, History};
use crate::film::SampleBuffer;
use crate::math::{Rgb, Vector};
use crate::sampling::Dimension;
use crate::simd::{Float, Int, Lanes, Mask, Queue, kernel};
use crate::wavefront::{Delivery, PathHit};
use crate::world::World;

/// Up to this many pixels in radius, a bubble shows a glint as its mean over the whole bubble.
const UNRESOLVED: f32 = 0.75;

/// The shares of a bubble's light that a path takes from the table. It goes on for the rest.
#[derive(Clone, Copy, Default)]
pub struct CacheWeights {
    /// At its second bubble and later ones.
    pub deep: f32,
    /// After a diffuse bounce. Caustic photons must have lost the same share at each lit bubble.
    pub anchored: f32,
    /// Of the light that comes to the bubble straight from a glinting light.
    pub glints: f32,
}

/// The photons that a range of samples sees. The default is none.
#[derive(Clone, Copy, Default)]
pub struct Reading<'a> {
    /// For each light, the [`History`] of the paths that must ignore it.
    pub(super) by_photons: &'a [u32],
    pub(super) caustics: Option<&'a Caustics>,
    pub(super) table: Option<&'a CloudTable>,
    pub(super) trust: CacheWeights,
    /// The glints of a tiny light would otherwise be lost, so they are read wherever they can be.
    pub(super) has_tiny_light: bool,
    /// The width of a pixel at the subject.
    pub(super) pixel: f32,
}

impl<'a> Reading<'a> {
    /// Whether there are any photons.
    pub fn any(&self) -> bool {
        !self.by_photons.is_empty()
    }

    /// The share of a light that a camera path with this history takes. Photons bring the rest.
    #[inline(always)]
    pub fn own_share<L: Lanes>(&self, light: Int<L>, history: History<L>) -> Float<L> {
        history.own_share(light, self.by_photons, 1.0 - self.trust.glints)
    }

    /// Adds the caustics at the gather points, and empties their queue.
    pub fn gather<L: Lanes>(
        &self,
        points: &mut Queue<L, GatherPoint<L>>,
        samples: &mut SampleBuffer,
    ) {
        self.caustics.inspect(|caustics| caustics.gather(points, samples));
        points.clear();
    }

    pub fn has_table(&self) -> bool {
        self.table.is_some()
    }

    /// Gives paths at bubbles the table's share of their light. Returns those that go on.
    #[inline(always)]
    pub fn light_bubble<L: Lanes>(
        &self,
        world: &World,
        (hit, delivery): (&mut PathHit<L, History<L>>, Delivery<L>),
        live: Mask<L>,
        samples: &mut SampleBuffer,
    ) -> Mask<L> {
        let Some(table) = self.table else { return live };
        let place = table.place(world, hit.crossing.primitive());
        let radius = world.primitives.sphere(hit.crossing.primitive()).radius;
        let (path, share) = (hit.path, self.share(hit, radius));
        let reads = live & place.is_lit & share.gt(0.0);
        if reads.any() {
            let bin = table.cells.bin(place.cell, -path.ray.direction, [0.0.into(); 2]);
            let light = CloudTable::read(&table.radiance, bin) * share;
            samples.add(reads, delivery.slot, light * delivery.weight(world, &path));
            hit.path.throughput = reads.select(path.throughput * (1.0 - share), path.throughput);
        }
        let goes_on = live & !(reads & share.eq(1.0));
        if !table.glints.is_empty() {
            let history = path.payload;
            let glints = goes_on & self.takes_glints(history, &place, radius);
            let light = glint(world, table, hit, &place) * self.trust.glints;
            samples.add(glints, delivery.slot, light * delivery.weight(world, &hit.path));
            let unglinted = place.in_use.select(history.unglinted(), history);
            hit.path.payload = glints.select(history.glinted(), unglinted);
        }
        goes_on
    }

    /// The share of all its light that a path takes from the table at a lit bubble.
    #[inline(always)]
    fn share<L: Lanes>(&self, hit: &PathHit<L, History<L>>, radius: Float<L>) -> Float<L> {
        let history = hit.path.payload;
        // A bubble spreads a pixel's rays by about pixel / radius for each unit of length.
        let outgrown = (hit.distance * self.pixel).gt(radius.squared());
        let deep = history.is_past_a_bubble() & outgrown;
        let unanchored = deep.select(self.trust.deep.into(), 0.0.into());
        history.is_anchored().select(self.trust.anchored.into(), unanchored)
    }

    #[inline(always)]
    fn takes_glints<L: Lanes>(
        &self,
        history: History<L>,
        place: &Place<L>,
        radius: Float<L>,
    ) -> Mask<L> {
        let (usable, widest) = match self.has_tiny_light {
            true => (place.in_use, 2.0 * UNRESOLVED),
            false => (place.is_lit, UNRESOLVED),
        };
        let unresolved = radius.lt(widest * self.pixel) | history.is_past_a_bubble();
        usable & unresolved & !history.is_anchored()
    }
}

/// The direct light that a bubble turns toward a path. The camera sees it directly, so
/// it is read a random part of a cell and of a bin away, which blends neighbours and hides the grid.
fn glint<L: Lanes>(
    world: &World,
    table: &CloudTable,
    hit: &PathHit<L, History<L>>,
    place: &Place<L>,
) -> Rgb<L> {
    kernel!(L, {
        let (sampler, bounce) = (hit.path.sampler, hit.path.bounces);
        let ([x, y], z) = (
            sampler.pair(bounce, Dimension::LightPosition),
            sampler.number(bounce, Dimension::Light),
        );
        let (in_use, neighbour): (Mask<L>, _) =
            table.cells.of(world, hit.crossing.primitive(), (Vector::new(x, y, z) - 0.5) * 0.5);
        let [around, up] = sampler.pair(bounce, Dimension::Direction);
        let bin = table.cells.bin(
            in_use.select(neighbour, place.cell),
            -hit.path.ray.direction,
            [(around - 0.5) * 0.5, (up - 0.5) * 0.5],
        );
        CloudTable::read(&table.glints, bin)
    })
}
