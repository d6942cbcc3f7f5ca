//! Scattering inside a homogeneous medium: free flights, and the phase function of Henyey and
//! Greenstein (1941).
//!
//! A flight is drawn for one colour, which is chosen by the path's throughput, and weighed against
//! all three (Kutz et al. 2017). So the sum of the channels never grows, however many steps a path
//! takes. Absorption plays no part in it, and is applied along the way.

use crate::math::{Frame, Rgb, Vector};
use crate::sampling::warp;
use crate::simd::{Float, Lanes, Mask, record};
use std::f32::consts::PI;

/// The length of a flight for a colour that is not scattered.
pub const ENDLESS_FLIGHT: f32 = 1e30;

record! {
    pub struct Turbidity<L> {
        pub scattering: Rgb<L>,
        pub anisotropy: Float<L>,
    }
}

impl<L: Lanes> Turbidity<L> {
    #[inline(always)]
    pub fn is_cloudy(&self) -> Mask<L> {
        self.scattering.largest().gt(0.0)
    }

    /// The distance to the next collision.
    #[inline(always)]
    pub fn sample_flight(&self, throughput: Rgb<L>, [depth, colour]: [Float<L>; 2]) -> Float<L> {
        let (Rgb { x: red, y: green, z: blue }, all) = (throughput, self.scattering);
        let choice = colour * (red + green + blue);
        let chosen = choice.lt(red).select(all.x, choice.lt(red + green).select(all.y, all.z));
        ((1.0 - depth).ln().abs() / chosen).min(ENDLESS_FLIGHT)
    }

    /// The throughput after a flight, which ended in a collision or else at a surface.
    #[inline(always)]
    pub fn after_flight(&self, throughput: Rgb<L>, length: Float<L>, collided: Mask<L>) -> Rgb<L> {
        let survival = (self.scattering * length).decay();
        let weighed = throughput * collided.select(survival * self.scattering, survival);
        (weighed * (throughput.mean() / weighed.mean())).max(0.0.into())
    }

    /// The phase function, which is its own pdf, for a ray that turns from one direction to
    /// another.
    #[inline(always)]
    pub fn phase(&self, from: Vector<L>, to: Vector<L>) -> Float<L> {
        let g = self.anisotropy;
        let squared = from.mul_add(-g, to).length_squared();
        (1.0 - g.squared()) * (0.25 / PI) / (squared * squared.sqrt())
    }

    #[inline(always)]
    pub fn sample_phase(&self, from: Vector<L>, [u, v]: [Float<L>; 2]) -> Vector<L> {
        // One less the cosine, in a form that holds at g = 0 too.
        let g = self.anisotropy;
        let stretch = (g * u).mul_add(-2.0, 1.0 + g);
        let drop = (1.0 - g).squared() * u * (stretch + 1.0 + g) / stretch.squared();
        Frame::around(from).to_world(warp::cone([drop.clamp(0.0, 2.0), v], 1.0.into())).normalized()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sampling::chi_square::{excess, numbers};
    use crate::simd::One;

    #[test]
    fn directions_are_drawn_by_the_phase_function_and_have_its_mean_cosine() {
        let from = Vector::<One>::new(0.6, 0.0, -0.8);
        for g in [-0.6, 0.0, 0.3, 0.8] {
            let medium = Turbidity::<One> { scattering: 1.0.into(), anisotropy: g.into() };
            let draw = |[u, v, _]: [Float<One>; 3]| medium.sample_phase(from, [u, v]);
            assert!(excess(draw, |to| medium.phase(from, to)) < 4.0, "for g = {g}");
            let sum: f32 = numbers().take(20_000).map(|it| draw(it).dot(from).get()).sum();
            assert!((sum / 20_000.0 - g).abs() < 0.015, "for g = {g}");
        }
    }

    #[test]
    fn each_colour_crosses_a_layer_by_its_own_coefficient() {
        let scattering = [0.0, 0.5, 2.0];
        let medium = Turbidity::<One> { scattering: scattering.into(), anisotropy: 0.0.into() };
        let (before, mut sum) = (Rgb::new(0.2, 1.0, 0.6), Rgb::from(0.0));
        for [u, v, _] in numbers().take(100_000) {
            if medium.sample_flight(before, [u, v]).get() > 1.0 {
                sum = sum + medium.after_flight(before, 1.0.into(), Mask::splat(false));
            }
        }
        for (found, depth) in (sum / before).lane(0).into_iter().zip(scattering) {
            assert!((found / 1e5 / (-depth).exp() - 1.0).abs() < 0.01, "{found} for {depth}");
        }
    }
}
