//! Absorbing along each ray by the Beer-Lambert law, and listing the paths by what they met.

use super::{Cast, Path, PathHit, PathObserver, Wave};
use crate::simd::{Int, Lanes, Mask, Record, kernel};
use crate::world::World;

impl<L: Lanes, P: Record<L>> Wave<'_, L, P> {
    pub(super) fn classify<O: PathObserver<L, P>>(&mut self, cast: Cast, observer: &mut O) {
        let world = self.world;
        self.hits.clear();
        self.escaped.clear();
        kernel!(L, {
            for at in self.paths.groups() {
                for hit in self.batch.later_hits::<L>(at) {
                    world.primitives.prefetch(hit.primitive().unwrap_or(u32::MAX));
                }
                let (live, mut path) = self.paths.get(at);
                let (found, distance, crossing) = self.batch.hits(at);
                let travelled = distance.min(path.ray.far) - path.ray.near;
                let (mut live, medium) = (live, self.felt_medium(&path));
                if world.media.scatters() {
                    // A copy, so that a clear scene can keep the original in registers.
                    let mut copy = path;
                    observer.travelling(live & found, &copy, travelled);
                    live = self.end_flights(&mut copy, (medium, travelled), [live, found]);
                    (path.throughput, path.ray.far) = (copy.throughput, copy.ray.far);
                }
                path.throughput = world.media.absorb(path.throughput, medium, travelled);

                let (escapes, found) = (live & !found, live & found);
                let never_left = escapes & path.media.winner.gt(0) & !path.ray.far.is_finite();
                self.counters.medium_errors += never_left.count() as u64;
                let hit = PathHit { path, distance, crossing };
                let indices = self.hits.put(hit);
                self.escaped.push(escapes, indices);
                if found.any() {
                    let is_bubble =
                        enters_bubble(world, &hit, found & Mask::splat(!O::SEES_EVERY_SURFACE));
                    if cast == Cast::Path {
                        self.bubbles.push(is_bubble, indices);
                    }
                    self.surfaces.push(found & !is_bubble, indices);
                }
            }
        });
        self.paths.clear();
    }

    /// The medium that absorbs and scatters a path. A hidden one does neither to a camera ray.
    #[inline(always)]
    pub(super) fn felt_medium(&self, path: &Path<L, P>) -> Int<L> {
        let medium = path.media.winner;
        if !self.is_from_camera || !self.world.compositing.has_hidden {
            return medium;
        }
        (path.bounces.eq(0) & self.world.volume(medium).is_hidden).select(0.into(), medium)
    }
}

/// Whether a path enters a clear, lone sphere that wins there and bends light.
#[inline(always)]
fn enters_bubble<L: Lanes, P>(world: &World, hit: &PathHit<L, P>, live: Mask<L>) -> Mask<L> {
    let tag = world.primitives.tag(hit.crossing.primitive());
    let enters = live & tag.is_lone() & hit.crossing.entering();
    if !enters.any() {
        return enters;
    }
    let medium = world.surface(tag.object()).medium;
    let (inside, outside) = (world.media.get(medium), world.media.get(hit.path.media.winner));
    let bends = enters & inside.rank.lt(outside.rank) & !inside.ior.eq(outside.ior);
    if world.media.scatters() { bends & !world.media.turbidity(medium).is_cloudy() } else { bends }
}
