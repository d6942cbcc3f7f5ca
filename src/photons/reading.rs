//! What the camera's paths take from the photons.

use super::caustics::Caustics;
use super::clouds::{CloudTable, Place};
use crate::math::{Rgb, Vector};
use crate::sampling::Draw;
use crate::simd::{Float, Lanes, Mask, inlined, kernel};
use crate::wavefront::{Arrival, Flow, History, Path, Wave};
use crate::world::World;

/// Up to this many pixels in radius, a bubble shows a glint as its mean over the whole bubble.
const UNRESOLVED: f32 = 0.75;

/// The shares of a bubble's light that a path takes from the table. It goes on for the rest.
#[derive(Clone, Copy, Default)]
pub struct Trust {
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
    pub(super) trust: Trust,
    /// The glints of a tiny light would otherwise be lost, so they are read wherever they can be.
    pub(super) has_tiny_light: bool,
    /// The width of a pixel at the subject.
    pub(super) pixel: f32,
}

impl<'a> Reading<'a> {
    /// What the camera's paths must leave to these photons.
    pub fn flow(&self) -> Flow<'a> {
        Flow::FromCamera { by_photons: self.by_photons, own_glints: 1.0 - self.trust.glints }
    }

    /// Adds the caustics to the paths that have landed.
    pub fn light_landings<L: Lanes>(&self, wave: &mut Wave<L>) {
        self.caustics.inspect(|caustics| caustics.gather(wave));
        wave.landings.clear();
    }

    /// Gives the paths at bubbles the table's share of their light, and ends those that get all.
    pub fn light_bubbles<L: Lanes>(&self, wave: &mut Wave<L>) {
        let (Some(table), world) = (self.table, wave.world) else { return };
        kernel!(L, {
            let samples = &mut wave.samples;
            wave.arrivals.filter_map(
                &mut wave.bubbles,
                0,
                inlined!(|live, mut arrival: Arrival<L>| {
                    let place = table.place(world, arrival.primitive());
                    let radius = world.primitives.balls(arrival.primitive()).radius;
                    let (path, share) = (arrival.path, self.share(&arrival, radius));
                    let reads = live & place.is_lit & share.gt(0.0);
                    if reads.any() {
                        let bin = table.cells.bin(place.cell, -path.leg.direction, [0.0.into(); 2]);
                        let light = CloudTable::read(&table.radiance, bin) * share;
                        samples.add(reads, path.slot, light * path.weight(world));
                        arrival.path.throughput =
                            reads.select(path.throughput * (1.0 - share), path.throughput);
                    }
                    let goes_on = live & !(reads & share.eq(1.0));
                    if !table.glints.is_empty() {
                        let glints = goes_on & self.takes_glints(&path, &place, radius);
                        let light = glint(world, table, &arrival, &place) * self.trust.glints;
                        samples.add(glints, path.slot, light * arrival.path.weight(world));
                        let unglinted =
                            place.in_use.select(path.history & !History::GLINTED, path.history);
                        arrival.path.history =
                            glints.select(path.history | History::GLINTED, unglinted);
                    }
                    (goes_on, arrival)
                }),
            );
        });
    }

    /// The share of all its light that a path takes from the table at a lit bubble.
    #[inline(always)]
    fn share<L: Lanes>(&self, arrival: &Arrival<L>, radius: Float<L>) -> Float<L> {
        let history = arrival.path.history;
        // A bubble spreads a pixel's rays by about pixel / radius for each unit of length.
        let outgrown = (arrival.distance * self.pixel).gt(radius.squared());
        let deep = history.has(History::PAST_A_BUBBLE) & outgrown;
        let unanchored = deep.select(self.trust.deep.into(), 0.0.into());
        history.has(History::ANCHORED).select(self.trust.anchored.into(), unanchored)
    }

    #[inline(always)]
    fn takes_glints<L: Lanes>(
        &self,
        path: &Path<L>,
        place: &Place<L>,
        radius: Float<L>,
    ) -> Mask<L> {
        let (usable, widest) = match self.has_tiny_light {
            true => (place.in_use, 2.0 * UNRESOLVED),
            false => (place.is_lit, UNRESOLVED),
        };
        let unresolved = radius.lt(widest * self.pixel) | path.history.has(History::PAST_A_BUBBLE);
        usable & unresolved & !path.history.has(History::ANCHORED)
    }
}

/// The direct light that a bubble turns toward a path. The camera sees it directly, so
/// it is read a random part of a cell and of a bin away, which blends neighbours and hides the grid.
fn glint<L: Lanes>(
    world: &World,
    table: &CloudTable,
    arrival: &Arrival<L>,
    place: &Place<L>,
) -> Rgb<L> {
    kernel!(L, {
        let (sampler, bounce) = (arrival.path.sampler, arrival.path.bounces);
        let ([x, y], z) =
            (sampler.pair(bounce, Draw::PlaceOnLight), sampler.number(bounce, Draw::Light));
        let (in_use, neighbour): (Mask<L>, _) =
            table.cells.of(world, arrival.primitive(), (Vector::new(x, y, z) - 0.5) * 0.5);
        let [around, up] = sampler.pair(bounce, Draw::Direction);
        let bin = table.cells.bin(
            in_use.select(neighbour, place.cell),
            -arrival.path.leg.direction,
            [(around - 0.5) * 0.5, (up - 0.5) * 0.5],
        );
        CloudTable::read(&table.glints, bin)
    })
}
