//! Trilinear interpolation of the depth within one cell, with a bound on its error.
//!
//! A distance field is 1-Lipschitz, so the depths at the corners bound it throughout the cell. Only
//! points that these bounds leave in doubt are measured against the host's surface.

use super::host::SLACK;
use ultraviolet::DVec3;

/// Half the diagonal of a unit cube, rounded up.
pub const HALF_DIAGONAL: f64 = 0.867;
/// An estimate is good where the depth is over this many times its possible error.
const MARGIN: f64 = 1.25;
/// Depth has a slope of 1, except across the ridge between two walls (the medial axis). A cell with
/// less slope than this is not interpolated: that would flatten the ridge by more or less from cell
/// to cell, and the grid would show in the cloud.
const LEAST_SLOPE: f64 = 0.9;

/// A cell's or a corner's steps from the grid's least corner.
pub type GridIndex = [usize; 3];

pub struct Cell {
    pub place: GridIndex,
    /// No depth in the cell exceeds this, whether it is measured or interpolated.
    pub upper_bound: f64,
    /// Bit 0 of the index is x, bit 1 is y and bit 2 is z.
    depths: [f64; 8],
    width: f64,
    on_ridge: bool,
}

pub struct Estimate {
    pub depth: f64,
    /// The most by which it is wrong.
    pub error: f64,
    /// Whether it can stand in for the depth.
    pub is_good: bool,
}

impl Estimate {
    /// `None` if it cannot tell.
    pub fn is_inside(&self) -> Option<bool> {
        (self.depth.abs() > 1.01 * self.error).then_some(self.depth > 0.0)
    }
}

impl Cell {
    #[inline]
    pub fn new(place: GridIndex, depths: [f64; 8], width: f64) -> Self {
        let [a, b, c, d, e, f, g, h] = depths;
        let rise = DVec3::new(
            -a + b - c + d - e + f - g + h,
            -a - b + c + d - e - f + g + h,
            -a - b - c - d + e + f + g + h,
        );
        let on_ridge = rise.mag() < 4.0 * width * LEAST_SLOPE;
        let cell = Self { place, upper_bound: 0.0, depths, width, on_ridge };
        let [least, most] = cell.extremes();
        Self { upper_bound: most.depth + if least.is_good { 0.0 } else { most.error }, ..cell }
    }

    /// The least and the greatest depth at a corner, with the error anywhere in the cell.
    #[inline]
    fn extremes(&self) -> [Estimate; 2] {
        // No depth is NaN, and `f64::min`, which handles NaN, costs several times as much.
        let least = self.depths.into_iter().fold(f64::MAX, |a, b| if b < a { b } else { a });
        let most = self.depths.into_iter().fold(f64::MIN, |a, b| if b > a { b } else { a });
        [self.with_error(least, HALF_DIAGONAL), self.with_error(most, HALF_DIAGONAL)]
    }

    /// No depth in the cell is less than this.
    pub fn lower_bound(&self) -> f64 {
        let [least, _] = self.extremes();
        least.depth - least.error
    }

    /// Whether a point at a `distance` from the surface is inside, if a corner shows that. Two
    /// points are on the same side if their distances from the surface add up to more than the
    /// distance between them.
    #[inline]
    pub fn is_inside(&self, within: DVec3, distance: f64) -> Option<bool> {
        let shows = |&(corner, depth): &(usize, f64)| {
            let at =
                DVec3::new((corner & 1) as f64, (corner >> 1 & 1) as f64, (corner >> 2) as f64);
            let reach = (depth.abs() + distance) / (1.01 * SLACK * self.width);
            (at - within).mag_sq() < reach * reach
        };
        self.depths.into_iter().enumerate().find(shows).map(|(_, depth)| depth > 0.0)
    }

    /// Interpolates the corners' depths. The error is bounded by the same interpolation of the
    /// point's distances from the corners.
    #[inline]
    pub fn estimate(&self, within: DVec3) -> Estimate {
        let blend = |low: f64, high: f64, share: f64| low + (high - low) * share;
        let edge = |i: usize| blend(self.depths[i], self.depths[i + 1], within.x);
        let face = |i: usize| blend(edge(i), edge(i + 2), within.y);
        self.with_error(blend(face(0), face(4), within.z), within.dot(DVec3::one() - within).sqrt())
    }

    #[inline]
    fn with_error(&self, depth: f64, widths_away: f64) -> Estimate {
        let overstated = (SLACK - 1.0) * (depth.abs() + 2.0 * self.width);
        let error = widths_away * self.width + overstated;
        Estimate { depth, error, is_good: !self.on_ridge && depth > MARGIN * error }
    }
}
