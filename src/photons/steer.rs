//! Sending photons where they are wanted after a diffuse bounce.

use crate::optics::{Bsdf, BsdfSample};
use crate::sampling::{Aim, Dimension};
use crate::simd::{Float, Lanes, kernel};
use crate::wavefront::Interaction;

/// The share of photons that are aimed. The rest scatter freely, so that no way is shut.
const AIMED: f32 = 0.75;

/// Turns some photons toward the aim, and returns the factor on power that makes up for it.
pub fn steer<L: Lanes, P>(
    sample: &mut BsdfSample<L>,
    bsdf: &impl Bsdf<L>,
    interaction: &Interaction<L, P>,
    aim: &Aim,
) -> Float<L> {
    kernel!(L, {
        let (path, from) = (&interaction.path, interaction.at.point);
        let (sampler, bounces) = (path.sampler, path.bounces);
        // The first bounce's numbers for these draws went to the emission.
        let (number, square) = (
            sampler.number(bounces + 1, Dimension::Target),
            sampler.pair(bounces + 1, Dimension::Heading),
        );
        let aimed = number.lt(AIMED);
        sample.direction =
            aimed.select(aim.direction(from, number / AIMED, square), sample.direction);
        let (is_delta, eval) = (sample.is_delta & !aimed, bsdf.eval(sample.direction));
        sample.weight = is_delta.select(sample.weight, (eval.value / eval.pdf).max(0.0.into()));
        let mixed =
            aim.direction_pdf(from, sample.direction).mul_add(AIMED, eval.pdf * (1.0 - AIMED));
        is_delta.select((1.0 / (1.0 - AIMED)).into(), (eval.pdf / mixed).max(0.0))
    })
}
