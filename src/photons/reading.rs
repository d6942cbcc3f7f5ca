//! What the camera's paths take from the photons.

use super::caustics::Caustics;
use super::clouds::{CloudTable, Place};
use crate::math::{Rgb, Vector};
use crate::sampling::Draw;
use crate::simd::{Lanes, Mask, inlined};
use crate::wavefront::{Arrival, History, Wave};
use crate::world::World;

/// Up to this many pixels in radius, a bubble shows a glint as its mean over the whole bubble.
const UNRESOLVED: f32 = 0.75;

/// The photons that a range of samples sees. The default is none.
#[derive(Clone, Copy, Default)]
pub struct Reading<'a> {
    /// For each light, the [`History`] of the paths that must ignore it.
    pub by_photons: &'a [u32],
    pub(super) caustics: Option<&'a Caustics>,
    pub(super) table: Option<&'a CloudTable>,
    /// The bubbles that a path meets exactly before it may read the table.
    pub(super) exact_bubbles: u32,
    /// The glints of a tiny light would otherwise be lost, so they are read wherever they can be.
    pub(super) has_tiny_light: bool,
    /// The width of a pixel at the subject.
    pub(super) pixel: f32,
}

impl Reading<'_> {
    /// Adds the caustics to the paths that have landed.
    pub fn light_landings<L: Lanes>(&self, wave: &mut Wave<L>) {
        self.caustics.inspect(|caustics| caustics.gather(wave));
        wave.landings.clear();
    }

    /// Ends the paths at bubbles that the table can answer for.
    pub fn light_bubbles<L: Lanes>(&self, wave: &mut Wave<L>) {
        let (Some(table), world) = (self.table, wave.world) else { return };
        L::enabled(inlined!(|| {
            wave.arrivals.rework(
                &mut wave.bubbles,
                0,
                inlined!(|live, mut arrival: Arrival<L>| {
                    let (path, place) = (arrival.path, table.place(world, arrival.primitive()));
                    let radius = world.primitives.balls(arrival.primitive()).radius;
                    // A bubble spreads a pixel's rays by about pixel / radius for each unit of length.
                    let outgrown = (arrival.distance * self.pixel).gt(radius.squared());
                    let deep = !path.history.lt(self.exact_bubbles * History::BUBBLE) & outgrown;
                    let anchored = path.history.has(History::ANCHORED);
                    let ends = live & place.is_lit & (deep | anchored);
                    if ends.any() {
                        let bin = table.cells.bin(place.cell, -path.leg.direction, [0.0.into(); 2]);
                        wave.ledger.add(
                            ends,
                            path.slot,
                            CloudTable::read(&table.radiance, bin) * path.weight(world),
                        );
                    }
                    // Read at every exact bubble, the glints' bias would grow as paths go deeper.
                    if !table.glints.is_empty() && (self.exact_bubbles == 1 || self.has_tiny_light)
                    {
                        let (usable, widest) = if self.has_tiny_light {
                            (place.in_use, 2.0 * UNRESOLVED)
                        } else {
                            (place.is_lit, UNRESOLVED)
                        };
                        let unresolved =
                            radius.lt(widest * self.pixel) | !path.history.lt(History::BUBBLE);
                        let glints = live & usable & !ends & !anchored & unresolved;
                        wave.ledger.add(
                            glints,
                            path.slot,
                            glint(world, table, &arrival, &place) * path.weight(world),
                        );
                        let unglinted =
                            place.in_use.select(path.history & !History::GLINTED, path.history);
                        arrival.path.history =
                            glints.select(path.history | History::GLINTED, unglinted);
                    }
                    (live & !ends, arrival)
                }),
            );
        }));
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
    L::enabled(inlined!(|| {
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
    }))
}
