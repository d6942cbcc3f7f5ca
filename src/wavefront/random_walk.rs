//! The volume stage: random walks from collision to collision in a cloudy medium.
//!
//! A path in milk takes hundreds of steps, and few of them come near a surface. Those that stay
//! within the [room](crate::world::ClearanceCache) around them are taken in registers, with no ray.
//! A walk pauses where its next flight needs a ray, and where it is to be lit. It is lit at random,
//! with the chance that light crosses the clearance around it unscattered.

use super::{Path, ROULETTE_BELOW, RaySegment, Transport, Wave};
use crate::math::Vector;
use crate::sampling::WhiteNoise;
use crate::simd::{Float, Int, Lanes, Mask, Queue, Record, kernel, record};
use crate::world::{ClearanceCache, World};

/// The cells of the clearance cache are at least this many mean free paths wide.
const CELL_WIDTH: f32 = 8.0;
/// A walk pauses after this many steps, so that a long one does not hold up the wave.
const STEPS_A_ROUND: u32 = 256;
/// Collisions do not count as bounces. Instead a walk ends at random, once in this many steps.
const STEPS_A_LIFE: f32 = 4e6;

record! {
    /// A collision at which a walk pauses.
    pub struct Collision<L, P> {
        /// Its ray starts at the collision, in the direction in which the path arrived.
        pub path: Path<L, P>,
        /// Where the path goes next, and how far.
        pub direction: Vector<L>,
        flight: Float<L>,
        /// The factor on the light that is gathered here. Where it is 0, none need be.
        pub lighting: Float<L>,
    }
}

record! {
    struct Walk<L, P> {
        collision: Collision<L, P>,
        noise: WhiteNoise<L>,
        steps: Int<L>,
    }
}

/// A direction of transport whose paths collide in cloudy media.
pub trait VolumeTransport<L: Lanes>: Transport<L> {
    /// Whether it gathers light even in media that no shadow ray can leave.
    fn merges_in_media(&self) -> bool;

    /// Lights a collision, and returns the payload with which the path leaves it.
    fn collide(&mut self, collision: &Collision<L, Self::Payload>, live: Mask<L>) -> Self::Payload;
}

pub struct RandomWalks<L: Lanes, P> {
    /// Those that go on, before and after they are packed into full lanes again.
    walking: [Queue<L, Walk<L, P>>; 2],
    paused: Queue<L, Walk<L, P>>,
    rooms: ClearanceCache,
}

impl<L: Lanes, P> Default for RandomWalks<L, P> {
    fn default() -> Self {
        Self {
            walking: Default::default(),
            paused: Queue::default(),
            rooms: ClearanceCache::default(),
        }
    }
}

impl<L: Lanes, P: Record<L>> RandomWalks<L, P> {
    #[inline(always)]
    pub(super) fn start(&mut self, lanes: Mask<L>, mut path: Path<L, P>) {
        // A count of 0 marks a camera ray, which a path that has collided is not.
        path.bounces = path.bounces.eq(0).select(1.into(), path.bounces);
        let (collision, noise) =
            (Collision { path, ..Collision::zeroed() }, path.sampler.white_noise(path.bounces));
        self.walking[1].push(lanes, Walk { collision, noise, steps: 0.into() });
    }

    /// Takes every walk to its next pause.
    fn walk(&mut self, world: &World, merges: bool) {
        while !self.walking[1].is_empty() {
            self.walking.swap(0, 1);
            kernel!(L, {
                for at in self.walking[0].groups() {
                    let (live, mut walk) = self.walking[0].get(at);
                    let mut moved = live;
                    while moved.count() * 2 > live.count() {
                        moved = walk.step(world, &mut self.rooms, live, merges);
                    }
                    self.walking[1].push(moved, walk);
                    self.paused.push(live & !moved, walk);
                }
            });
            self.walking[0].clear();
        }
    }
}

impl<L: Lanes, P: Record<L>> Walk<L, P> {
    /// Draws the next direction and flight, and moves the lanes that need not pause. The others
    /// stay as they are, so they draw the same again.
    #[inline(always)]
    fn step(
        &mut self,
        world: &World,
        rooms: &mut ClearanceCache,
        live: Mask<L>,
        merges: bool,
    ) -> Mask<L> {
        let (Collision { path, direction, flight, lighting }, mut noise) =
            (&mut self.collision, self.noise);
        let (point, medium) = (path.ray.origin, path.media.winner);
        let turbidity = world.media.turbidity(medium);
        *direction = turbidity.sample_phase(path.ray.direction, [noise.number(), noise.number()]);
        *flight = turbidity.sample_flight(path.throughput, [noise.number(), noise.number()]);

        let room = rooms.around(world, point, CELL_WIDTH / turbidity.scattering.mean(), live);
        let (clearance, next) = (room.clearance(point).max(0.0), direction.mul_add(*flight, point));
        let chance = (world.media.extinction(medium).smallest() * clearance).decay();
        let is_lit =
            (Mask::splat(merges) | world.volume(medium).is_open) & noise.number().lt(chance);
        *lighting = is_lit.select(1.0 / chance, 0.0.into());

        let is_free = clearance.gt(0.0) & room.clearance(next).gt(0.0);
        let moves = live
            & is_free
            & !is_lit
            & self.steps.lt(STEPS_A_ROUND)
            & path.throughput.largest().gt(ROULETTE_BELOW / 2.0);
        let flown = turbidity.after_flight(path.throughput, *flight, Mask::splat(true));
        path.throughput = moves.select(world.media.absorb(flown, medium, *flight), path.throughput);
        path.ray.origin = moves.select(next, point);
        path.ray.direction = moves.select(*direction, path.ray.direction);
        (self.noise, self.steps) =
            (moves.select(noise, self.noise), moves.select(self.steps + 1, self.steps));
        moves
    }
}

impl<L: Lanes, P: Record<L>> Wave<'_, L, P> {
    /// Walks the paths that have collided, lights them where they pause, and queues their next
    /// flights.
    pub fn scatter_in_media(&mut self, transport: &mut impl VolumeTransport<L, Payload = P>) {
        let world = self.world;
        self.walks.walk(world, transport.merges_in_media());
        kernel!(L, {
            for at in self.walks.paused.groups() {
                let (live, Walk { mut collision, noise, steps }) = self.walks.paused.get(at);
                collision.path.sampler = collision.path.sampler.after(noise);
                let Collision { path, direction, flight, .. } = collision;

                let is_lost = live & !world.volume(path.media.winner).may_hold(path.ray.origin);
                let (steps, mut fate) =
                    (steps + 1, path.sampler.branch(steps).white_noise(path.bounces));
                let is_truncated = live & (fate.number() * STEPS_A_LIFE).lt(steps.to_float());
                self.counters.medium_errors += is_lost.count() as u64;
                self.counters.truncated_paths += is_truncated.count() as u64;
                self.counters.collisions +=
                    live.lanes().map(|lane| u64::from(steps.to_array()[lane])).sum::<u64>();

                let live = live & !is_lost & !is_truncated;
                let ray = RaySegment::new(path.ray.origin, direction).flying(flight);
                let mut onward = Path { ray, payload: transport.collide(&collision, live), ..path };
                let alive = onward.roulette(live, ROULETTE_BELOW.into());
                // The next surface has the same count of bounces, and must not draw the same
                // numbers.
                self.paths.push(alive, Path { sampler: path.sampler.after(fate), ..onward });
            }
        });
        self.walks.paused.clear();
    }
}
