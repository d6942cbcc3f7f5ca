//! Sending photons where they are wanted after a diffuse bounce.

use super::{Meeting, Path};
use crate::optics::{Bsdf, Scattered};
use crate::sampling::{Aim, Draw};
use crate::simd::{Float, Lanes, kernel};

/// The share of photons that are aimed. The rest scatter freely, so that no way is shut.
const AIMED: f32 = 0.75;

/// Turns some photons toward the aim, and returns the factor on power that makes up for it.
pub fn steer<L: Lanes>(
    scattered: &mut Scattered<L>,
    bsdf: &impl Bsdf<L>,
    meeting: &Meeting<L>,
    aim: &Aim,
) -> Float<L> {
    kernel!(L, {
        let (Path { sampler, bounces, .. }, from) = (meeting.path, meeting.spot.point);
        // The first bounce's numbers for these draws went to the emission.
        let (number, square) =
            (sampler.number(bounces + 1, Draw::Target), sampler.pair(bounces + 1, Draw::Heading));
        let aimed = number.lt(AIMED);
        scattered.direction =
            aimed.select(aim.direction(from, number / AIMED, square), scattered.direction);
        let (sharp, response) = (scattered.sharp & !aimed, bsdf.respond(scattered.direction));
        scattered.weight =
            sharp.select(scattered.weight, (response.value / response.density).max(0.0.into()));
        let mixed = aim
            .density_of_direction(from, scattered.direction)
            .mul_add(AIMED, response.density * (1.0 - AIMED));
        sharp.select((1.0 / (1.0 - AIMED)).into(), (response.density / mixed).max(0.0))
    })
}
