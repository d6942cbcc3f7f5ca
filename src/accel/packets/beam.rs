//! Beam culling: a conservative bound on many rays, which tests a box for all of them at once.
//!
//! A beam is a box whose six faces move linearly with one parameter. For rays with no end it is the
//! frustum of interval arithmetic (Boulos, Wald and Shirley 2006). For segments it is the shaft
//! from the box of their starts to the box of their ends (Haines and Wallace 1991), which narrows
//! toward a light and stays small around short rays. The rays need not share an octant.

use crate::accel::boxes::{Boxes, PADDING, Span};
use crate::accel::traversal_ray::{Interval, TraversalRay};
use crate::accel::tree::Row;
use crate::math::Vector;
use crate::simd::{Float, Int, Lanes, MAX_WIDTH, Mask, Record, inlined, least_of_each, record};

/// A beam is padded by this share of its coordinates, which covers its own rounding and the padding
/// of each ray's box test.
const BEAM_PADDING: f32 = 4.0 * PADDING;
/// Coordinates up to this size, and slopes down to its inverse, cannot overflow a beam's offsets.
const HUGE: f32 = 1e18;

/// How the rays of a packet are mapped to the parameter of a beam.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum BeamKind {
    /// It is the distance along each ray's longest axis.
    Frustum,
    /// It runs from 0 at each ray's origin to 1 at its end.
    Shaft,
    /// The rays reach behind their origins or are too far out, so the beam culls nothing.
    Everything,
}

record! {
    /// The ranges that some rays span. Upper ends are negated, so that joining is one minimum.
    pub struct RayBounds<L> {
        origin: Vector<L>,
        /// The end of a segment, or the direction of a ray that has none.
        end: Vector<L>,
        near: Float<L>,
        negated_far: Float<L>,
        negated_origin: Vector<L>,
        negated_end: Vector<L>,
    }
}

/// The words of one [`RayBounds`].
pub type BoundsRows = [Row; 2];
pub const NO_RAYS: BoundsRows = [[HUGE.to_bits(); 8]; 2];

record! {
    pub struct Beam<L> {
        /// The faces that run with the octant that it was made for: they enter a box by the planes
        /// that such rays meet first, and leave by the others. Then the faces that run against it,
        /// if any do.
        with: Faces<L>,
        against: Faces<L>,
        near: Float<L>,
        /// Its width at parameter 0, and how fast that grows.
        width: Float<L>,
        widening: Float<L>,
    }
}

record! {
    /// A face crosses a plane at `plane * inverse + offset`. That is where the beam starts to
    /// overlap a box or where it stops. What no face does is set never to matter.
    struct Faces<L> {
        enter_inverse: Vector<L>,
        enter_offset: Vector<L>,
        leave_inverse: Vector<L>,
        leave_offset: Vector<L>,
    }
}

impl BeamKind {
    /// The kind that suits the valid rays of a packet, and each ray's parameter for a distance of
    /// 1.
    #[inline(always)]
    pub fn of<L: Lanes>(ray: &TraversalRay<L>, interval: &Interval<L>) -> (Self, Float<L>) {
        let (invalid, step) = (!interval.is_valid(), ray.direction.abs().largest());
        if !(invalid | (interval.near.ge(0.0) & ray.origin.abs().largest().lt(HUGE))).all() {
            (Self::Everything, 0.0.into())
        } else if (invalid | ((interval.far * step).lt(HUGE) & interval.far.gt(1.0 / HUGE))).all() {
            (Self::Shaft, 1.0 / interval.far)
        } else {
            (Self::Frustum, step)
        }
    }

    /// The bounds of the valid rays of a packet. `scale` is that of [`Self::of`].
    #[inline(always)]
    pub fn bounds<L: Lanes>(
        self,
        (ray, interval): (&TraversalRay<L>, &Interval<L>),
        scale: Float<L>,
    ) -> BoundsRows {
        let end = match self {
            Self::Shaft => ray.direction.mul_add(interval.far, ray.origin),
            _ => ray.direction * ray.slabs.inverse.abs().smallest(),
        };
        let each = RayBounds {
            origin: ray.origin,
            end,
            near: interval.near * scale,
            negated_far: -(interval.far * scale),
            negated_origin: -ray.origin,
            negated_end: -end,
        };
        let (mut words, valid) = ([[Float::splat(HUGE); 8]; 2], interval.is_valid());
        each.write(inlined!(|at, lanes: Int<L>| {
            words[at / 8][at % 8] = valid.select(lanes.as_float(), HUGE.into());
        }));
        [least_of_each(words[0]), least_of_each(words[1])]
    }
}

impl<L: Lanes> RayBounds<L> {
    /// The greatest parameter of any ray.
    #[inline(always)]
    pub fn far(&self) -> Float<L> {
        -self.negated_far
    }

    /// The longest side of the box around the ends or directions.
    #[inline(always)]
    pub fn spread(&self) -> Float<L> {
        (-self.negated_end - self.end).largest()
    }

    #[inline(always)]
    pub fn beam(&self, kind: BeamKind, octant: u32) -> Beam<L> {
        let (least, greatest) = (self.origin, -self.negated_origin);
        let (least_end, greatest_end) = (self.end, -self.negated_end);
        let padding = greatest.max(-least).largest() * BEAM_PADDING;
        let slope_padding =
            greatest_end.max(-least_end).largest().mul_add(BEAM_PADDING, 1.0 / HUGE);
        let (least_slope, greatest_slope, slope_padding) = match kind {
            BeamKind::Shaft => {
                (least_end - least, greatest_end - greatest, slope_padding + padding)
            }
            _ => (least_end, greatest_end, slope_padding),
        };
        let culls = Mask::splat(kind != BeamKind::Everything);
        let (width, spread) = ((greatest - least).largest(), self.spread());
        let [least, greatest] = [
            Faces::new(least - padding, -least_slope, -1.0, (slope_padding, culls)),
            Faces::new(greatest + padding, greatest_slope, 1.0, (slope_padding, culls)),
        ];
        Beam {
            with: Faces::crossed([greatest, least], octant),
            against: Faces::crossed([least, greatest], octant),
            near: culls.select(self.near, f32::MIN.into()),
            width: culls.select(width, f32::INFINITY.into()),
            widening: match kind {
                BeamKind::Frustum => spread,
                BeamKind::Shaft => spread - width,
                BeamKind::Everything => 0.0.into(),
            },
        }
    }
}

impl<L: Lanes> Faces<L> {
    /// Faces that start at `start` and move outward at `speed`. Outward is toward `side`.
    #[inline(always)]
    fn new(
        start: Vector<L>,
        speed: Vector<L>,
        side: f32,
        (padding, culls): (Float<L>, Mask<L>),
    ) -> Self {
        let x = face(start.x, speed.x + padding, side, (padding, culls));
        let y = face(start.y, speed.y + padding, side, (padding, culls));
        let z = face(start.z, speed.z + padding, side, (padding, culls));
        Self {
            enter_inverse: Vector::new(x[0], y[0], z[0]),
            enter_offset: Vector::new(x[1], y[1], z[1]),
            leave_inverse: Vector::new(x[2], y[2], z[2]),
            leave_offset: Vector::new(x[3], y[3], z[3]),
        }
    }

    /// The entries of `a` and the exits of `b`, but the other way round where the octant runs down
    /// an axis.
    #[inline(always)]
    fn crossed([a, b]: [Self; 2], octant: u32) -> Self {
        let [enter_inverse, _] = facing([a.enter_inverse, b.enter_inverse], octant);
        let [enter_offset, _] = facing([a.enter_offset, b.enter_offset], octant);
        let [_, leave_inverse] = facing([a.leave_inverse, b.leave_inverse], octant);
        let [_, leave_offset] = facing([a.leave_offset, b.leave_offset], octant);
        Self { enter_inverse, enter_offset, leave_inverse, leave_offset }
    }

    #[inline(always)]
    fn narrow(&self, [first, last]: [Vector<L>; 2], within: Span<L>) -> Span<L> {
        let enter = first.mul_add(self.enter_inverse, self.enter_offset);
        let leave = last.mul_add(self.leave_inverse, self.leave_offset);
        Span {
            enter: enter.x.max(enter.y).max(within.enter.max(enter.z)),
            leave: leave.x.min(leave.y).min(within.leave.min(leave.z)),
        }
    }
}

/// The two corners of a box, exchanged on each axis that an octant runs down.
#[inline(always)]
pub fn facing<L: Lanes>([a, b]: [Vector<L>; 2], octant: u32) -> [Vector<L>; 2] {
    let (x, y, z) = (octant & 1 != 0, octant & 2 != 0, octant & 4 != 0);
    let boxes = Boxes { least: a, greatest: b };
    boxes.exchanged([Mask::splat(x), Mask::splat(y), Mask::splat(z)]).into()
}

/// One axis of [`Faces`], in the order of its fields.
#[inline(always)]
fn face<L: Lanes>(
    start: Float<L>,
    speed: Float<L>,
    side: f32,
    (slowest, culls): (Float<L>, Mask<L>),
) -> [Float<L>; 4] {
    // A face that nearly stands still is made to move outward, so that its speed has an inverse.
    let outward = speed.gt(-slowest);
    let inverse = side / outward.select(speed.max(slowest), speed);
    let (enters, leaves, offset) = (outward & culls, !outward & culls, -start * inverse);
    [
        enters.select(inverse, 0.0.into()),
        enters.select(offset, f32::MIN.into()),
        leaves.select(inverse, 0.0.into()),
        leaves.select(offset, f32::MAX.into()),
    ]
}

impl<L: Lanes> Beam<L> {
    /// The parameters up to `far` at which the beam overlaps each box, given as the planes that
    /// face its octant and then the others. A NaN box is missed. Unless it [turns](Self::turns),
    /// half the test will do.
    #[inline(always)]
    pub fn through(&self, [first, last]: [Vector<L>; 2], far: Float<L>, turns: bool) -> Span<L> {
        let mut span = Span { enter: self.near, leave: far };
        if turns {
            span = self.against.narrow([last, first], span);
        }
        self.with.narrow([first, last], span)
    }

    /// Whether some face runs against its octant.
    #[inline(always)]
    pub fn turns(&self) -> Mask<L> {
        (self.against.enter_inverse.abs() + self.against.leave_inverse.abs()).largest().gt(0.0)
    }

    #[inline(always)]
    pub fn widens(&self) -> Mask<L> {
        self.widening.gt(0.0)
    }

    #[inline(always)]
    pub fn width_at(&self, parameter: Float<L>) -> Float<L> {
        self.widening.mul_add(parameter, self.width)
    }
}

/// Beams side by side in memory, to be read a lane each or one in every lane.
#[repr(align(64))]
pub struct Beams([[u32; MAX_WIDTH]; Beam::<crate::simd::One>::WORDS]);

impl Beams {
    #[inline(always)]
    pub fn new<L: Lanes>(beams: Beam<L>) -> Self {
        let mut words = [[0; MAX_WIDTH]; _];
        beams.write(inlined!(|word, lanes: Int<L>| lanes.store(&mut words[word])));
        Self(words)
    }

    #[inline(always)]
    pub fn all<L: Lanes>(&self) -> Beam<L> {
        Beam::read(inlined!(|word| Int::load(&self.0[word])))
    }

    #[inline(always)]
    pub fn one<L: Lanes>(&self, lane: usize) -> Beam<L> {
        Beam::read(inlined!(|word| Int::splat(self.0[word][lane % MAX_WIDTH])))
    }
}
