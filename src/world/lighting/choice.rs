//! Choosing a light for a vertex by its estimated irradiance there (Shirley, Wang and Zimmerman
//! 1996).
//!
//! Of a few lights all are estimated. Of many, a stratified sample is, by resampled importance
//! sampling (Talbot et al. 2005).

use super::lights::Lights;
use crate::math::Vector;
use crate::sampling::DistributionId;
use crate::simd::{Float, Int, Lanes, kernel, record};

/// The most lights that are estimated for one vertex.
const CANDIDATES: usize = 12;
/// The share of the choices that ignore the estimates, which know nothing of shadows or of gloss.
const DEFENSIVE: f32 = 0.15;

record! {
    /// A light as a ball that shines evenly, or more to one side.
    pub(in crate::world) struct Influence<L> {
        /// Its middle, or for a distant light the direction toward it.
        pub place: Vector<L>,
        /// 1, or 0 for a distant light.
        pub nearness: Float<L>,
        pub radius: Float<L>,
        /// Its intensity, or a distant light's irradiance, is `even` plus the component of `facing`
        /// toward the receiver, if that is positive.
        pub even: Float<L>,
        pub facing: Vector<L>,
    }
}

/// A point to be lit. Its normal is zero if it takes light from all sides.
#[derive(Clone, Copy)]
pub struct Receiver<L: Lanes> {
    pub point: Vector<L>,
    pub normal: Vector<L>,
}

pub struct LightChoice<L: Lanes> {
    pub light: Int<L>,
    /// The probability of this choice. Among many lights, an unbiased stand-in for it.
    pub chance: Float<L>,
    /// What is left of the random number, again from 0 to under 1.
    pub rest: Float<L>,
}

impl Lights {
    /// There must be a light. `number` chooses among the candidates, and `spare` draws them.
    pub(in crate::world) fn choose<L: Lanes>(
        &self,
        receiver: Receiver<L>,
        [number, spare]: [Float<L>; 2],
    ) -> LightChoice<L> {
        if self.count() == 1 {
            return LightChoice { light: 0.into(), chance: 1.0.into(), rest: number };
        }
        kernel!(L, {
            let (all, count) = (self.all(), self.count().min(CANDIDATES));
            // For each candidate: its light, how many times that is drawn on average, its estimate
            // over that frequency, and its chance if the estimates are ignored.
            let mut candidates = [(Int::splat(0), [Float::splat(0.0); 3]); CANDIDATES];
            let mut total = Float::splat(0.0);
            for (at, candidate) in candidates[..count].iter_mut().enumerate() {
                let (light, frequency, share);
                if count == self.count() {
                    light = Int::splat(at as u32);
                    (frequency, share) = (1.0.into(), self.emitter_row::<L>(at).probability);
                } else {
                    let stratified = ((spare + at as f32) / count as f32).min(1f32.next_down());
                    light = self.by_importance.pick(all, stratified).index;
                    frequency = self.by_importance.probability(all, light) * count as f32;
                    share = (1.0 / count as f32).into();
                }
                let estimate = self.irradiance(light, receiver) / frequency;
                (*candidate, total) = ((light, [frequency, estimate, share]), total + estimate);
            }

            let is_known = total.gt(f32::MIN_POSITIVE) & total.is_finite();
            let (mut chosen, mut start) = (
                LightChoice { light: 0.into(), chance: 1.0.into(), rest: number },
                Float::splat(0.0),
            );
            for &(light, [frequency, estimate, share]) in &candidates[..count] {
                let chance = is_known
                    .select((estimate / total - share).mul_add(1.0 - DEFENSIVE, share), share);
                let here = number.ge(start);
                chosen.light = here.select(light, chosen.light);
                chosen.chance = here.select(chance * frequency, chosen.chance);
                chosen.rest = here.select((number - start) / chance, chosen.rest);
                start = start + chance;
            }
            LightChoice { rest: chosen.rest.clamp(0.0, 1f32.next_down()), ..chosen }
        })
    }

    #[inline(always)]
    fn all<L: Lanes>(&self) -> DistributionId<L> {
        DistributionId { first: 0.into(), count: (self.count() as u32).into() }
    }

    /// Estimates the unshadowed irradiance. Both cosines are raised for the light's apparent size,
    /// so that a large light which is partly in view does not count as dark.
    #[inline(always)]
    fn irradiance<L: Lanes>(
        &self,
        light: Int<L>,
        Receiver { point, normal }: Receiver<L>,
    ) -> Float<L> {
        let Influence { place, nearness, radius, even, facing } = self.influences.get(light);
        let way = point.mul_add(-nearness, place);
        let inverse = 1.0 / radius.mul_add(radius, way.length_squared()).sqrt();
        let (direction, leeway) = (way * inverse, (radius * inverse).squared());
        let mut intensity = even + facing.length().mul_add(leeway, -facing.dot(direction)).max(0.0);
        if !self.spots.is_empty() {
            intensity = intensity * self.spots.falloff(light, -way.normalized()).max(leeway);
        }
        let cos =
            normal.length_squared().gt(0.0).select(normal.dot(direction) + leeway, 1.0.into());
        (intensity * cos.max(0.0) * inverse.squared()).max(0.0)
    }
}
