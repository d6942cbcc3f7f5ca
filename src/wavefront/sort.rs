//! Absorbing along each ray, and sorting the paths by what they met.

use super::{Arrival, Cast, Wave};
use crate::simd::{Lanes, Mask, kernel};
use crate::world::World;

impl<L: Lanes> Wave<'_, L> {
    pub(super) fn sort(&mut self, cast: Cast) {
        let world = self.world;
        self.arrivals.clear();
        self.escaped.clear();
        kernel!(L, {
            for at in self.paths.groups() {
                for hit in self.tracer.later_hits::<L>(at) {
                    world.primitives.prefetch(hit.crossing >> 1);
                }
                let (live, mut path) = self.paths.get(at);
                let (hit, distance, crossing) = self.tracer.hits(at);
                let travelled = distance.min(path.leg.far) - path.leg.near;
                path.throughput = world.media.absorb(path.throughput, path.media.winner, travelled);

                let (escapes, hit) = (live & !hit, live & hit);
                let never_left = escapes & path.media.winner.gt(0) & !path.leg.far.is_finite();
                self.counters.medium_errors += never_left.count() as u64;
                let arrival = Arrival { path, distance, crossing };
                let places = self.arrivals.put(arrival);
                self.escaped.push(escapes, places);
                if hit.any() {
                    let is_bubble = enters_bubble(world, &arrival, hit);
                    if cast == Cast::Path {
                        self.bubbles.push(is_bubble, places);
                    }
                    self.surfaces.push(hit & !is_bubble, places);
                }
            }
        });
        self.paths.clear();
    }
}

/// Whether a path enters a lone sphere that wins there and bends light.
#[inline(always)]
fn enters_bubble<L: Lanes>(world: &World, arrival: &Arrival<L>, live: Mask<L>) -> Mask<L> {
    let tag = world.primitives.tag(arrival.primitive());
    let enters = live & tag.is_lone() & arrival.entering();
    if !enters.any() {
        return enters;
    }
    let inside = world.media.get(world.surface(tag.member()).medium);
    let outside = world.media.get(arrival.path.media.winner);
    enters & inside.rank.lt(outside.rank) & !inside.ior.eq(outside.ior)
}
