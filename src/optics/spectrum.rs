//! Dispersion in an RGB renderer. A path is white until it meets a dispersive surface. There it
//! takes one wavelength, whose colour then tints all the light that it carries.

use crate::math::Rgb;
use crate::simd::{Float, Lanes, Mask, record};

/// The ends of the spectrum, in micrometres. The three primaries fall at 613, 540 and 467 nm.
const RED: f32 = 0.65;
const VIOLET: f32 = 0.43;
/// The Fraunhofer lines that define the Abbe number, in micrometres.
const F_LINE: f32 = 0.4861;
const D_LINE: f32 = 0.5876;
const C_LINE: f32 = 0.6563;

record! {
    /// Zero is white light.
    pub struct Wavelength<L> {
        micrometres: Float<L>,
    }
}

impl<L: Lanes> Wavelength<L> {
    /// The wavelength this far from red to violet.
    #[inline(always)]
    pub fn sample(number: Float<L>) -> Self {
        Self { micrometres: number.mul_add(VIOLET - RED, RED) }
    }

    #[inline(always)]
    pub fn is_white(self) -> Mask<L> {
        self.micrometres.eq(0.0)
    }

    /// Each channel has a mean of 1 over the spectrum. The three always sum to 3, so the choice of
    /// wavelength adds noise to the hue alone.
    #[inline(always)]
    pub fn colour(self) -> Rgb<L> {
        let ramp = (self.micrometres - (RED + VIOLET) / 2.0) * (9.0 / (RED - VIOLET));
        let (red, blue) = (ramp.clamp(0.0, 3.0), (-ramp).clamp(0.0, 3.0));
        self.is_white().select(1.0.into(), Rgb::new(red, 3.0 - red - blue, blue))
    }

    /// How far an index is above its value at the d line, by Cauchy's equation, as a share of the
    /// difference between the F and C lines.
    #[inline(always)]
    pub fn relative_dispersion(self) -> Float<L> {
        let [f, d, c] = [F_LINE, D_LINE, C_LINE].map(|line| 1.0 / (line * line));
        self.is_white().select(0.0.into(), (1.0 / self.micrometres.squared() - d) * (1.0 / (f - c)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simd::One;

    #[test]
    fn the_spectrum_adds_up_to_white() {
        let colour =
            |step| Wavelength::<One>::sample(((step as f32 + 0.5) / 600.0).into()).colour();
        let sum = (0..600).fold(Rgb::from(0.0), |sum, step| sum + colour(step));
        assert!(sum.lane(0).iter().all(|sum| (sum / 600.0 - 1.0).abs() < 1e-4));
    }

    #[test]
    fn schotts_n_bk7_has_its_catalogue_indices() {
        for (line, listed) in [(F_LINE, 1.52238), (C_LINE, 1.51432), (0.4358, 1.52668)] {
            let share = Wavelength::<One> { micrometres: line.into() }.relative_dispersion().get();
            assert!((1.5168 + share * 0.5168 / 64.17 - listed).abs() < 2e-4, "at {line}");
        }
    }
}
