//! Axis-aligned boxes in f64.

use rayon::prelude::*;
use ultraviolet::DVec3;

/// An axis-aligned box in f64.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    /// The least corner.
    pub min: DVec3,
    /// The greatest corner.
    pub max: DVec3,
}

impl Bounds {
    /// The box that holds nothing.
    pub const EMPTY: Self =
        Self { min: DVec3::broadcast(f64::INFINITY), max: DVec3::broadcast(f64::NEG_INFINITY) };

    /// The least box that holds the points.
    pub fn of(points: impl IntoIterator<Item = DVec3>) -> Self {
        points.into_iter().fold(Self::EMPTY, |bounds, p| bounds.join(Self { min: p, max: p }))
    }

    /// The least box that holds many boxes, found on all threads.
    pub(crate) fn around(boxes: impl IndexedParallelIterator<Item = Self>) -> Self {
        boxes.with_min_len(1 << 14).reduce(|| Self::EMPTY, Self::join)
    }

    /// The least box that holds both.
    pub fn join(self, other: Self) -> Self {
        Self {
            min: self.min.min_by_component(other.min),
            max: self.max.max_by_component(other.max),
        }
    }

    /// The box with every face moved out by `margin`.
    pub fn grown(self, margin: f64) -> Self {
        Self { min: self.min - DVec3::broadcast(margin), max: self.max + DVec3::broadcast(margin) }
    }

    /// Whether the box holds no point.
    pub fn is_empty(self) -> bool {
        self.size().component_min() < 0.0
    }

    /// Whether the boxes share a point.
    #[inline]
    pub fn overlaps(self, other: Self) -> bool {
        let up_to = |a: DVec3, b: DVec3| (a.x <= b.x) & (a.y <= b.y) & (a.z <= b.z);
        up_to(self.min, other.max) & up_to(other.min, self.max)
    }

    /// The middle of the box.
    pub fn centre(self) -> DVec3 {
        (self.min + self.max) * 0.5
    }

    /// The lengths of its edges.
    pub fn size(self) -> DVec3 {
        self.max - self.min
    }

    /// The largest coordinate in the box, without its sign.
    pub(crate) fn magnitude(self) -> f64 {
        self.max.max_by_component(-self.min).component_max()
    }

    /// The point to subtract from the contents before they become f32. It is zero unless the box
    /// lies far from zero for its size, so that coordinates which are already f32 stay exact.
    pub fn recentring_origin(self) -> DVec3 {
        let far = !self.is_empty()
            && self.centre().abs().component_max() > 2.0 * self.size().component_max();
        if far { self.centre() } else { DVec3::zero() }
    }
}
