//! Spatial splits before the build (Ernst and Greiner 2007; Karras and Aila 2013): a long, thin
//! triangle gets several references, each with the box of one fragment.
//!
//! Its leaves still hold the whole triangle, so all of them find the same hit.

use super::prim_ref::{Aabb, PrimRef};
use crate::accel::Triangle;
use crate::accel::boxes::PADDING;
use crate::accel::triangle::SPLIT_TOLERANCE;
use crate::math::{Bounds, double};
use arrayvec::ArrayVec;
use rayon::prelude::*;
use ultraviolet::DVec3;
use wide::f32x4;

/// A box may have this many times the area of a fragment's shadows on its faces, and the rest is
/// waste. Splitting stouter triangles, such as the fans of a lathe, made renders slower.
const FAT: f64 = 32.0;
/// A fragment is split if it wastes this many times the mean area of a box, which also bounds the
/// fragments by a share of the triangles. Less took more memory in interiors, and gained nothing.
const LEAST_WASTE: f64 = 4.0;
/// A fragment is halved at most this many times.
const DEEPEST: u32 = 6;

/// A triangle clipped to a box.
type Polygon = ArrayVec<DVec3, { 3 + 2 * DEEPEST as usize }>;

/// Replaces each reference that is worth splitting by its first fragment, and returns the others.
pub fn presplit(prims: &mut [PrimRef], triangles: &[Triangle], mean_area: f64) -> Vec<PrimRef> {
    let least_waste = LEAST_WASTE * mean_area;
    let wasteful = prims.par_iter_mut().filter(|prim| f64::from(prim.0.area()) > least_waste);
    let fragments = wasteful.flat_map_iter(|prim| {
        let mut splitter = Fragmenter { whole: *prim, least_waste, fragments: Vec::new() };
        splitter.split(triangles[prim.index() as usize].map(double).into_iter().collect(), 0);
        let last = splitter.fragments.pop();
        if let Some(last) = last.filter(|_| !splitter.fragments.is_empty()) {
            *prim = last;
        }
        splitter.fragments
    });
    fragments.collect()
}

struct Fragmenter {
    whole: PrimRef,
    least_waste: f64,
    fragments: Vec<PrimRef>,
}

impl Fragmenter {
    fn split(&mut self, polygon: Polygon, depth: u32) {
        let bounds = Bounds::of(polygon.iter().copied());
        let size = bounds.size();
        let fan = polygon.windows(2).map(|edge| (edge[0] - polygon[0]).cross(edge[1] - polygon[0]));
        let shadows =
            fan.fold(DVec3::zero(), |sum, normal| sum + normal).abs().dot(DVec3::one()) / 2.0;
        let waste = size.x * (size.y + size.z) + size.y * size.z - FAT * shadows;
        if depth < DEEPEST && waste > self.least_waste {
            let axis =
                (0..3).fold(0, |best, axis| if size[axis] > size[best] { axis } else { best });
            let plane = roundest_between(bounds.min[axis], bounds.max[axis]);
            if let Some(halves) = cut(&polygon, axis, plane) {
                return halves.into_iter().for_each(|half| self.split(half, depth + 1));
            }
        }
        self.fragments.push(self.whole.fragment(self.padded(bounds)));
    }

    /// A fragment's box must hold every hit that may be computed for it.
    fn padded(&self, bounds: Bounds) -> Aabb {
        let Aabb { least, greatest } = self.whole.0;
        let largest = |v: f32x4| v.to_array()[..3].iter().copied().fold(0.0, f32::max);
        let padding = 2.0 * SPLIT_TOLERANCE * largest(greatest - least)
            + 2.0 * PADDING * largest(greatest.max(-least));
        let corner = |v: DVec3| f32x4::from_array([v.x as f32, v.y as f32, v.z as f32, 0.0]);
        Aabb {
            least: (corner(bounds.min) - padding).max(least),
            greatest: (corner(bounds.max) + padding).min(greatest),
        }
    }
}

/// The multiple of the greatest power of two in the middle half of a range. Neighbouring triangles
/// then tend to be cut by the same plane, which the builder can put between two nodes.
fn roundest_between(low: f64, high: f64) -> f64 {
    const EXPONENT_BITS: u64 = 0x7ff << 52;
    let (low, high) = (low + (high - low) / 4.0, high - (high - low) / 4.0);
    let step = f64::from_bits((high - low).to_bits() & EXPONENT_BITS);
    let coarse = (high / (2.0 * step)).floor() * 2.0 * step;
    if coarse >= low { coarse } else { (high / step).floor() * step }
}

/// The parts of a polygon below and above a plane (Sutherland and Hodgman 1974), if it has both.
fn cut(polygon: &Polygon, axis: usize, plane: f64) -> Option<[Polygon; 2]> {
    let mut halves = [Polygon::new(), Polygon::new()];
    for (at, &from) in polygon.iter().enumerate() {
        let (to, is_above) = (polygon[(at + 1) % polygon.len()], from[axis] >= plane);
        halves[usize::from(is_above)].try_push(from).ok()?;
        if is_above != (to[axis] >= plane) {
            let point = from + (to - from) * ((plane - from[axis]) / (to[axis] - from[axis]));
            halves.iter_mut().try_for_each(|half| half.try_push(point)).ok()?;
        }
    }
    halves.iter().all(|half| !half.is_empty()).then_some(halves)
}
