//! Bump mapping (Blinn 1978) by height fields in space, which have no seams and ignore
//! tessellation.

use crate::math::{Frame, Vector};
use crate::sampling::hash;
use crate::simd::{Float, Int, Lanes, Mask, kernel, record};

const OCTAVES: usize = 4;
/// A turn with no special axis, so that no face of a box lines up with the noise's lattice.
const TURN: [[f32; 3]; 3] = [[0.36, 0.48, -0.8], [-0.8, 0.6, 0.0], [0.48, 0.64, 0.6]];

record! {
    pub struct BumpField<L> {
        /// Height over size: 0 for no bump.
        pub steepness: Float<L>,
        /// One over size.
        pub frequency: Float<L>,
        /// Dimples, or else fractal noise.
        pub dimples: Mask<L>,
    }
}

impl<L: Lanes> BumpField<L> {
    /// The gradient of the height at a point.
    pub fn slope(&self, point: Vector<L>) -> Vector<L> {
        kernel!(L, {
            let turn = Frame { x: TURN[0].into(), y: TURN[1].into(), z: TURN[2].into() };
            let mut point = turn.to_local(point * self.frequency);
            let (mut dips, mut fractal) = (Vector::from(0.0), Vector::from(0.0));
            for octave in 0..if self.dimples.all() { 1 } else { OCTAVES } {
                let (height, slope) = noise(point);
                if octave == 0 {
                    // The gradient of -(2 h)^2, where the noise h is above 0.
                    dips = slope * (height.max(0.0) * -8.0);
                }
                // Each octave is about twice as fine as the last, and 0.6 times as steep.
                fractal = slope.mul_add([1.0, 0.6, 0.36, 0.216][octave], fractal);
                point = point.mul_add(2.03, [17.1, 31.7, 5.3].into());
            }
            turn.to_world(self.dimples.select(dips, fractal)) * self.steepness
        })
    }
}

/// Gradient noise from about -1/2 to 1/2, with its gradient (Perlin 2002).
#[inline(always)]
fn noise<L: Lanes>(point: Vector<L>) -> (Float<L>, Vector<L>) {
    let cell = [point.x.floor(), point.y.floor(), point.z.floor()];
    let at = point - Vector::new(cell[0].to_float(), cell[1].to_float(), cell[2].to_float());
    let ease = at * at * at * at.mul_add(at.mul_add(6.0, (-15.0).into()), 10.0.into());
    let ease_slope = (at * (at - 1.0)) * (at * (at - 1.0)) * 30.0;
    let strides: [u32; 3] = [0x8da6_b343, 0xd816_3841, 0xcb1a_b31f];
    let key = cell[0] * strides[0] + cell[1] * strides[1] + cell[2] * strides[2];

    let (mut height, mut slope) = (Float::splat(0.0), Vector::from(0.0));
    for corner in 0..8u32 {
        let [x, y, z] = [corner & 1, corner >> 1 & 1, corner >> 2];
        let bits = hash(key + x * strides[0] + y * strides[1] + z * strides[2]);
        let gradient = Vector::new(signed(bits), signed(bits << 10), signed(bits << 20));
        let offset = Vector::from([x as f32, y as f32, z as f32]);
        let sign = offset.mul_add(2.0, (-1.0).into());
        let (weights, changes) =
            (ease.mul_add(sign, Vector::from(1.0) - offset), ease_slope * sign);
        let others =
            Vector::new(weights.y * weights.z, weights.x * weights.z, weights.x * weights.y);
        let (weight, ramp) = (weights.x * others.x, gradient.dot(at - offset));
        height = ramp.mul_add(weight, height);
        slope = gradient.mul_add(weight, (changes * others).mul_add(ramp, slope));
    }
    (height, slope)
}

/// The high bits, as a number from -1 to 1.
#[inline(always)]
fn signed<L: Lanes>(bits: Int<L>) -> Float<L> {
    bits.to_float() * (1.0 / (1u32 << 31) as f32)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sampling::chi_square::numbers;

    #[test]
    fn the_slope_of_the_noise_is_its_rate_of_change_across_cells_too() {
        for [x, y, z] in numbers().take(300) {
            let point = Vector::new(x * 6.0 - 3.0, y * 6.0 - 3.0, (z * 6.0).floor().to_float());
            let step = Vector::from([0.002, -0.001, 0.003]);
            let rise = noise(point + step).0 - noise(point - step).0;
            assert!((rise - noise(point).1.dot(step) * 2.0).abs().get() < 1e-5);
        }
    }
}
