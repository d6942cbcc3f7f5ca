//! A ray with all that the box and primitive tests precompute, and the interval of it that is still
//! searched.

use super::boxes::{PADDING, Slabs, Span};
use super::crossing::Crossing;
use super::{Hit, Query, Ray};
use crate::math::Vector;
use crate::simd::{Float, Int, Lanes, Mask, from_rows, record};

record! {
    pub struct TraversalRay<L> {
        pub slabs: Slabs<L>,
        pub origin: Vector<L>,
        pub direction: Vector<L>,
        pub inverse_length_squared: Float<L>,
        /// The ray's `near`, less twice the padding.
        pub start: Float<L>,
        /// With `up`, the shear that flattens space along the ray and takes the ray to (0, 0).
        pub right: Shear<L>,
        pub up: Shear<L>,
    }
}

record! {
    pub struct Shear<L> {
        axis: Vector<L>,
        offset: Float<L>,
    }
}

record! {
    /// The crossings after (`near`, `after`) and before (`far`, `best`).
    pub struct Interval<L> {
        pub near: Float<L>,
        pub after: Crossing<L>,
        pub far: Float<L>,
        /// The best crossing so far, or that of a miss, which is negative.
        pub best: Crossing<L>,
    }
}

impl<L: Lanes> Shear<L> {
    #[inline(always)]
    fn new(axis: Vector<L>, origin: Vector<L>) -> Self {
        Self { axis, offset: -origin.dot(axis) }
    }

    #[inline(always)]
    pub fn of(&self, point: Vector<L>) -> Float<L> {
        point.dot_add(self.axis, self.offset)
    }
}

impl<L: Lanes> TraversalRay<L> {
    /// Readies the first `L::WIDTH` rays. One that is not valid gets an empty interval.
    #[inline(always)]
    pub fn new(rays: &[Ray], after: Crossing<L>) -> (Self, Interval<L>) {
        Self::from_words(from_rows::<L>(bytemuck::cast_slice(rays)), after)
    }

    /// The same for the words of a [`Ray`] in each lane.
    #[inline(always)]
    pub fn from_words(words: [Int<L>; 8], after: Crossing<L>) -> (Self, Interval<L>) {
        let [x, y, z, near, dx, dy, dz, far] = words;
        let origin = Vector::new(x.as_float(), y.as_float(), z.as_float());
        let direction = Vector::new(dx.as_float(), dy.as_float(), dz.as_float());
        let (near, far) = (near.as_float(), far.as_float());
        let slabs = Slabs::new(origin, direction);
        let (right, up) = shear_axes(direction, slabs.inverse);
        let ray = Self {
            slabs,
            origin,
            direction,
            inverse_length_squared: 1.0 / direction.length_squared(),
            start: near.abs().mul_add(-2.0 * PADDING, near),
            right: Shear::new(right, origin),
            up: Shear::new(up, origin),
        };
        // There is room to spare, so that rounding never puts a length out of the range.
        let ((least, most), squared) = (Ray::LENGTHS.into_inner(), direction.length_squared());
        let has_length = squared.ge(0.5 * least * least) & squared.le(2.0 * most * most);
        let valid = near.le(far) & has_length & (slabs.leave - slabs.enter).is_finite();
        let interval = Interval {
            near: valid.select(near.max(f32::MIN), f32::MAX.into()),
            after,
            far: valid.select(far.min(f32::MAX), f32::MIN.into()),
            best: Crossing::miss(),
        };
        (ray, interval)
    }
}

/// Two axes that are zero along the ray: Woop's shear about its longest component, with the
/// permutation folded in so that each lane may have its own. Their cross product runs with the ray.
#[inline(always)]
fn shear_axes<L: Lanes>(d: Vector<L>, inverse: Vector<L>) -> (Vector<L>, Vector<L>) {
    let size = d.abs();
    let (along_x, along_y) = (size.x.ge(size.y.max(size.z)), size.y.ge(size.z));
    let scale = along_x.select(inverse.x, along_y.select(inverse.y, inverse.z));
    let s = d * -scale;
    let right = along_y.select(Vector::new(0.0, s.z, 1.0), Vector::new(1.0, 0.0, s.x));
    let up = along_y.select(Vector::new(1.0, s.x, 0.0), Vector::new(0.0, 1.0, s.y));
    (
        along_x.select(Vector::new(s.y, 1.0, 0.0), right),
        along_x.select(Vector::new(s.z, 0.0, 1.0), up).times_sign(scale),
    )
}

impl<L: Lanes> Interval<L> {
    #[inline(always)]
    pub fn span(&self) -> Span<L> {
        Span { enter: self.near, leave: self.far }
    }

    #[inline(always)]
    pub fn is_valid(&self) -> Mask<L> {
        self.near.le(self.far)
    }

    #[inline(always)]
    pub fn starts_before(&self, distance: Float<L>, crossing: Crossing<L>) -> Mask<L> {
        distance.gt(self.near) | (distance.eq(self.near) & self.after.precedes(crossing))
    }

    /// The lanes whose crossing lies inside.
    #[inline(always)]
    pub fn holds(&self, distance: Float<L>, crossing: Crossing<L>) -> Mask<L> {
        let ties = distance.eq(self.far) & crossing.precedes(self.best);
        self.starts_before(distance, crossing) & (distance.lt(self.far) | ties)
    }

    /// Ends each lane's interval at its crossing, if that lies inside.
    #[inline(always)]
    pub fn narrow(&mut self, (distance, crossing): (Float<L>, Crossing<L>)) {
        let closer = self.holds(distance, crossing);
        // Adding zero turns -0 into 0, so that equal distances have equal bits.
        self.far = closer.select(distance + 0.0, self.far);
        self.best = closer.select(crossing, self.best);
    }

    /// The lanes that have found a hit.
    #[inline(always)]
    pub fn found(&self) -> Mask<L> {
        !self.best.is_miss()
    }

    /// The lanes that want a hit, or a better one.
    #[inline(always)]
    pub fn searching(&self, query: Query) -> Mask<L> {
        !(self.found() & Mask::splat(query == Query::Any))
    }

    /// Takes up the hits that [`Self::store`] wrote.
    #[inline(always)]
    pub fn end_at(&mut self, hits: &[Hit]) {
        let words: &[u32] = bytemuck::cast_slice(&hits[..L::WIDTH]);
        let [distance, best] = Int::load(words).unzip(Int::load(&words[L::WIDTH..]));
        (self.far, self.best) = (self.far.min(distance.as_float()), Crossing::from_bits(best));
    }

    /// Writes the best hit of each of the first `L::WIDTH` rays.
    #[inline(always)]
    pub fn store(&self, hits: &mut [Hit]) {
        let distance = self.found().select(self.far, Hit::MISS.distance.into());
        let [low, high] = distance.bits().zip(self.best.bits());
        let words = bytemuck::cast_slice_mut(&mut hits[..L::WIDTH]);
        low.store(words);
        high.store(&mut words[L::WIDTH..]);
    }
}
