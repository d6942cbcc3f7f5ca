//! Resolving the media at a surface: a false hit goes straight on, and a true one is shaded.
//!
//! Surfaces within rounding error of each other, such as water flush with its glass, are one
//! interface. A path that may be at one looks ahead along its unchanged ray until there is a gap,
//! and then crosses the whole cluster at once.

use super::touch::{Touch, touch};
use super::{Arrival, Cast, Leg, Meeting, Path, Wave};
use crate::accel::Query;
use crate::simd::{Float, Int, Lanes, Mask, kernel, record};
use crate::world::{Shading, Spot, World};

record! {
    /// The crossings of one interface so far.
    pub struct Cluster<L> {
        /// At the surface that takes precedence.
        meeting: Meeting<L>,
        last_distance: Float<L>,
        last_crossing: Int<L>,
        window: Float<L>,
        /// Counts that ran below 0, less those that ran past 15.
        imbalance: Int<L>,
    }
}

impl<L: Lanes> Cluster<L> {
    /// Takes one more crossing into the media beyond. Returns the lanes where that is a dielectric.
    #[inline(always)]
    fn count(
        &mut self,
        world: &World,
        touch: &Touch<L>,
        (distance, crossing): (Float<L>, Int<L>),
    ) -> Mask<L> {
        (self.last_distance, self.last_crossing) = (distance, crossing);
        let (medium, entering) = (world.surface(touch.spot.member).medium, !crossing.has(1));
        let is_dielectric = medium.gt(0);
        if is_dielectric.any() {
            let (crossed, wrapped) =
                self.meeting.media_beyond.cross(&world.media, medium, entering);
            self.meeting.media_beyond = is_dielectric.select(crossed, self.meeting.media_beyond);
            let tipped = entering.select(self.imbalance - 1, self.imbalance + 1);
            self.imbalance = (is_dielectric & wrapped).select(tipped, self.imbalance);
        }
        is_dielectric
    }

    /// The stretch in which another crossing would join.
    #[inline(always)]
    fn ahead(&self) -> Leg<L> {
        let leg = self.meeting.path.leg;
        let far = self.window.mul_add(2.0, self.last_distance).min(leg.far);
        Leg { near: self.last_distance, after: self.last_crossing, far, ..leg }
    }
}

impl<L: Lanes> Wave<'_, L> {
    pub(super) fn cross(&mut self, cast: Cast) {
        kernel!(L, {
            for at in self.surfaces.groups::<L>() {
                let (live, arrival) = self.arrivals.get(&self.surfaces, at);
                let (cluster, open) = self.open(arrival, live);
                self.settle(cluster, live, open, cast);
            }
        });
        self.surfaces.clear();
        while !self.clusters[1].is_empty() {
            self.clusters.swap(0, 1);
            self.look_ahead(cast);
            self.clusters[0].clear();
        }
    }

    /// A cluster of one crossing, and the lanes in which more may follow.
    #[inline(always)]
    fn open(&self, arrival: Arrival<L>, live: Mask<L>) -> (Cluster<L>, Mask<L>) {
        let Arrival { path, distance, crossing } = arrival;
        let touch = touch(self.world, &path.leg, (distance, crossing), live);
        let Touch { spot, beyond, window, .. } = touch;
        let meeting = Meeting {
            path,
            spot,
            from_front: arrival.entering(),
            beyond,
            media_beyond: path.media,
        };
        let mut cluster = Cluster {
            meeting,
            last_distance: distance,
            last_crossing: crossing,
            window,
            imbalance: 0.into(),
        };
        let is_dielectric = cluster.count(self.world, &touch, (distance, crossing));
        (cluster, touch.crowded & is_dielectric)
    }

    fn look_ahead(&mut self, cast: Cast) {
        kernel!(L, {
            for at in self.clusters[0].groups() {
                self.tracer.set(at, self.clusters[0].get(at).1.ahead());
            }
        });
        self.counters.rays += self.tracer.cast(self.clusters[0].len(), Query::Closest);
        kernel!(L, {
            for at in self.clusters[0].groups() {
                let (live, mut cluster) = self.clusters[0].get(at);
                let (hit, distance, crossing) = self.tracer.hits(at);
                let mut open = live & hit;
                if open.any() {
                    let (wider, is_dielectric) =
                        widen(self.world, cluster, (distance, crossing), open);
                    (cluster, open) = (open.select(wider, cluster), open & is_dielectric);
                }
                self.settle(cluster, live, open, cast);
            }
        });
    }

    /// Sends each cluster on: to look further, through a false hit, or to be shaded.
    #[inline(always)]
    fn settle(&mut self, cluster: Cluster<L>, live: Mask<L>, open: Mask<L>, cast: Cast) {
        self.clusters[1].push(live & open, cluster);
        let (world, closed, mut meeting) = (self.world, live & !open, cluster.meeting);
        let (path, surface) = (meeting.path, world.surface(meeting.spot.member));

        let mut passes = closed & surface.medium.gt(0);
        if passes.any() {
            let faulty = passes & !cluster.imbalance.eq(0);
            self.counters.medium_errors += faulty.count() as u64;
            meeting.media_beyond = faulty.select(path.media, meeting.media_beyond);
            // A true hit between equal indices does nothing either, unless it is frosted.
            let (here, beyond) = (path.media.winner, meeting.media_beyond.winner);
            let is_true = (!here.eq(beyond) | surface.always_true) & !faulty;
            let unbent = world.media.get(here).ior.eq(world.media.get(beyond).ior);
            passes = passes & unbent & !(is_true & surface.frosted);
            self.counters.false_hits += (passes & !is_true).count() as u64;
            let leg = Leg { far: path.leg.far, ..cluster.ahead() };
            self.paths.push(passes, Path { leg, media: meeting.media_beyond, ..path });
        }
        if cast == Cast::Path {
            let places = self.meetings.put(meeting);
            for (shading, list) in Shading::ALL.iter().zip(&mut self.shaded) {
                list.push(closed & !passes & surface.shading.eq(*shading as u32), places);
            }
        }
    }
}

/// The cluster with one more crossing, and the lanes in which that is of a dielectric.
#[inline(always)]
fn widen<L: Lanes>(
    world: &World,
    mut cluster: Cluster<L>,
    hit: (Float<L>, Int<L>),
    live: Mask<L>,
) -> (Cluster<L>, Mask<L>) {
    let leg = cluster.meeting.path.leg;
    let touch = touch(world, &leg, hit, live);
    let is_dielectric = cluster.count(world, &touch, hit);
    cluster.window = cluster.window.max(touch.window);

    let meeting = &mut cluster.meeting;
    let precedes = world
        .surface(touch.spot.member)
        .precedence
        .lt(world.surface(meeting.spot.member).precedence);
    let spot = Spot { point: meeting.spot.point, ..touch.spot };
    meeting.spot = precedes.select(spot, meeting.spot);
    meeting.from_front = precedes.select(!hit.1.has(1), meeting.from_front);
    meeting.beyond = leg.at(hit.0 + cluster.window);
    (cluster, is_dielectric)
}
