//! Free flights: the rays of paths in a cloudy medium, which end at a surface or in a collision.
//!
//! A flight is drawn before its ray is cast, and is the ray's `far`. After a false hit the rest of
//! the way is drawn anew, which is exact because the exponential distribution has no memory.

use super::{Path, RaySegment, Wave};
use crate::optics::ENDLESS_FLIGHT;
use crate::sampling::Dimension;
use crate::simd::{Float, Int, Lanes, Mask, Record, inlined, kernel};

/// A ray looks this share of its coordinates past its collision, so that rounding cannot put the
/// collision beyond a surface.
const OVERSHOOT: f32 = 1.0 / (1 << 19) as f32;

impl<L: Lanes> RaySegment<L> {
    /// The ray of a flight of some length from `near`.
    #[inline(always)]
    pub(super) fn flying(self, length: Float<L>) -> Self {
        let far = self.near + length;
        Self { far: far + self.overshoot(far), ..self }
    }

    #[inline(always)]
    fn overshoot(&self, far: Float<L>) -> Float<L> {
        (self.origin.abs().largest() + far) * OVERSHOOT
    }
}

impl<L: Lanes, P: Record<L>> Wave<'_, L, P> {
    /// Draws a flight for each camera path that is in a cloudy medium and has none.
    pub fn start_flights(&mut self) {
        if !self.world.media.scatters() {
            return;
        }
        let mut paths = std::mem::take(&mut self.paths);
        kernel!(L, {
            paths.filter_map(
                0,
                inlined!(|live, mut path: Path<L, P>| {
                    let turbidity = self.world.media.turbidity(self.felt_medium(&path));
                    let starts = live & turbidity.is_cloudy() & !path.ray.far.is_finite();
                    if starts.any() {
                        let sampler = path.sampler.branch(path.ray.after.bits());
                        let numbers = sampler.pair(path.bounces, Dimension::Flight);
                        let flight = turbidity.sample_flight(path.throughput, numbers);
                        path.ray.far = starts.select(path.ray.flying(flight).far, path.ray.far);
                    }
                    (live, path)
                }),
            );
        });
        self.paths = paths;
    }

    /// Takes paths some length through a medium, but for its absorption. Those that collide on the
    /// way begin a random walk. Returns the rest.
    pub(super) fn end_flights(
        &mut self,
        path: &mut Path<L, P>,
        (medium, length): (Int<L>, Float<L>),
        [live, found]: [Mask<L>; 2],
    ) -> Mask<L> {
        kernel!(L, {
            let (media, ray) = (&self.world.media, path.ray);
            if !self.is_from_camera {
                path.throughput = path.throughput * media.unscattered(medium, length);
                return live;
            }
            let collided = live & !found & ray.far.lt(ENDLESS_FLIGHT);
            let length = collided.select(length - ray.overshoot(ray.far), length).max(0.0);
            let flown = media.turbidity(medium).after_flight(path.throughput, length, collided);
            path.throughput = ray.far.is_finite().select(flown, path.throughput);
            path.ray.far = f32::INFINITY.into();
            if collided.any() {
                let ray = RaySegment::new(ray.at(ray.near + length), ray.direction);
                let throughput = media.absorb(path.throughput, medium, length);
                self.walks.start(collided, Path { ray, throughput, ..*path });
            }
            live & !collided
        })
    }
}
