//! The room around a point in which there is no surface, so that a random walk needs no ray there.
//!
//! Space is cut into cubic cells. Within a ball around each, all surfaces lie in one slab, which is
//! thin where they are smooth. A slab depends on its cell alone, so it is worked out when it is
//! first needed, and forgetting it changes nothing.

use super::lighting::EmitterKind;
use super::{Primitive, World};
use crate::geometry::{Sphere, area_normal};
use crate::math::{Bounds, Vector, double, single};
use crate::simd::{Float, Lanes, Mask, One, Record, record};
use arrayvec::ArrayVec;
use std::ops::ControlFlow;
use ultraviolet::DVec3;

/// The radius of a cell's ball, in cell widths. The corners are at 0.87.
const BALL: f32 = 1.25;
/// A ball that meets more primitives than this has no room.
const MOST_PRIMITIVES: usize = 96;
/// Surfaces are kept this share of their coordinates away.
const PADDING: f32 = 1.0 / (1 << 18) as f32;
/// There are two to this power cells in a cache, which then fills half of L2.
const CACHE_BITS: u32 = 14;

record! {
    /// The surfaces in a ball lie from `low` to `high` along `normal`, measured from the centre.
    struct Slab<L> {
        /// The cell's key: unique even across widths, and never zero, which marks an empty slot.
        centre: Vector<L>,
        normal: Vector<L>,
        low: Float<L>,
        high: Float<L>,
    }
}

const SLAB_WORDS: usize = <Slab<One> as Record<One>>::WORDS;

/// One thread's slabs.
#[derive(Default)]
pub struct ClearanceCache {
    slabs: Vec<[u32; SLAB_WORDS]>,
}

/// The convex room around a point: the part of a ball that is on its side of the slab.
pub struct Room<L: Lanes> {
    centre: Vector<L>,
    radius: Float<L>,
    /// Toward the slab, and how far that is from the centre.
    normal: Vector<L>,
    wall: Float<L>,
}

impl<L: Lanes> Room<L> {
    /// How far a point is inside. It is negative outside.
    #[inline(always)]
    pub fn clearance(&self, point: Vector<L>) -> Float<L> {
        let offset = point - self.centre;
        (self.wall - offset.dot(self.normal)).min(self.radius - offset.length())
    }
}

impl ClearanceCache {
    /// The room around each `live` point, in cells whose width is the power of two just over
    /// `width`.
    #[inline(always)]
    pub fn around<L: Lanes>(
        &mut self,
        world: &World,
        point: Vector<L>,
        width: Float<L>,
        live: Mask<L>,
    ) -> Room<L> {
        if self.slabs.is_empty() {
            self.slabs = vec![[0; SLAB_WORDS]; 1 << CACHE_BITS];
        }
        let width = ((width.clamp(1e-30, 1e15) * 2.0).bits() & 0x7f80_0000).as_float();
        let scaled = point * (1.0 / width);
        let (x, y, z) = (scaled.x.floor(), scaled.y.floor(), scaled.z.floor());
        let centre = (Vector::new(x.to_float(), y.to_float(), z.to_float()) + 0.5) * width;
        let slot = (x * 0x8da6_b343 + y * 0xd816_3841 + z * 0xcb1a_b31f + width.bits())
            >> (32 - CACHE_BITS);

        let mut slab: Slab<L> = slot.row_of(self.slabs.as_flattened());
        let mut missing = live & !(slab.centre - centre).abs().largest().eq(0.0);
        while let Some(lane) = missing.lanes().next() {
            let words = slab_around(world, centre.lane(lane), width.to_array()[lane] * BALL);
            self.slabs[slot.to_array()[lane] as usize] = words;
            let found = Slab::broadcast(&words);
            let is_same = (found.centre - centre).abs().largest().eq(0.0);
            (slab, missing) = (is_same.select(found, slab), missing & !is_same);
        }
        let is_below = (point - centre).dot(slab.normal).lt(slab.low);
        let padding = (centre.abs().largest() + width) * PADDING;
        Room {
            centre,
            radius: width.mul_add(BALL, -padding),
            normal: is_below.select(slab.normal, -slab.normal),
            wall: is_below.select(slab.low, -slab.high) - padding,
        }
    }
}

/// The words of a ball's [`Slab`]. Point lights count as surfaces, as a walk near one is brightly
/// lit.
#[cold]
fn slab_around(world: &World, centre: [f32; 3], radius: f32) -> [u32; SLAB_WORDS] {
    let (middle, radius) = (double(centre), f64::from(radius));
    let (reach, mut met) =
        (Bounds::of([middle]).grown(radius), ArrayVec::<_, MOST_PRIMITIVES>::new());
    let mut add =
        |primitive| met.try_push(primitive).map_or(ControlFlow::Break(()), ControlFlow::Continue);
    let is_full = world
        .bvh
        .try_near([reach.min, reach.max].map(single), |id| add(world.primitives.get(id)))
        .is_break()
        || (world.lights.estimates.iter())
            .filter(|light| light.kind == EmitterKind::Point && light.bounds.overlaps(reach))
            .map(|light| Sphere {
                centre: single(light.bounds.centre()),
                radius: light.bounds.size().x as f32 / 2.0,
            })
            .try_for_each(|bulb| add(Primitive::Sphere(bulb)))
            .is_break();

    let (mut normal, mut range) = (DVec3::unit_x(), [f64::NEG_INFINITY, f64::INFINITY]);
    if !is_full {
        let within = |primitive: Primitive| {
            Some((primitive.distances(middle).0, primitive)).filter(|it| it.0 <= radius)
        };
        let met: ArrayVec<_, MOST_PRIMITIVES> = met.into_iter().filter_map(within).collect();
        let nearest = met.iter().min_by(|a, b| a.0.total_cmp(&b.0));
        normal = nearest.and_then(|nearest| normal_near(nearest.1, middle)).unwrap_or(normal);
        let extents = met.iter().map(|it| extent(it.1, (middle, radius), normal));
        range = extents
            .fold([f64::MAX, f64::MIN], |all, more| [all[0].min(more[0]), all[1].max(more[1])]);
    }
    let [low, high] = range.map(|end| (end as f32).into());
    let mut words = [0; SLAB_WORDS];
    Slab::<One> { centre: centre.into(), normal: single(normal).into(), low, high }
        .write(|at, word| words[at] = word.get());
    words
}

fn normal_near(primitive: Primitive, point: DVec3) -> Option<DVec3> {
    let normal = match primitive {
        Primitive::Triangle(corners) => area_normal(corners.map(double)),
        Primitive::Sphere(sphere) => point - double(sphere.centre),
    };
    normal.mag().is_normal().then(|| normal.normalized())
}

/// Bounds on how far along `axis` from the centre of a ball the part of a primitive lies that is in
/// it.
fn extent(primitive: Primitive, (centre, radius): (DVec3, f64), axis: DVec3) -> [f64; 2] {
    let (whole, layer) = match primitive {
        Primitive::Triangle(corners) => {
            let [a, b, c] = corners.map(|corner| (double(corner) - centre).dot(axis));
            ([a.min(b).min(c), a.max(b).max(c)], (double(corners[0]), 0.0))
        }
        Primitive::Sphere(sphere) => {
            let (own, size) = (double(sphere.centre), f64::from(sphere.radius));
            let (middle, apart) = ((own - centre).dot(axis), (centre - own).mag());
            // The cap that is in the ball lies between its pole and its rim.
            let depth = (radius * radius - (apart - size).powi(2)) / (2.0 * apart);
            ([middle - size, middle + size], (own + (centre - own) * (size / apart), depth))
        }
    };
    let (Some(normal), (on_top, depth)) = (normal_near(primitive, centre), layer) else {
        return whole;
    };
    let (top, cos) = ((on_top - centre).dot(normal), normal.dot(axis));
    let (ends, aside) =
        ([top * cos, (top - depth) * cos], radius * (1.0 - cos * cos).max(0.0).sqrt());
    [whole[0].max(ends[0].min(ends[1]) - aside), whole[1].min(ends[0].max(ends[1]) + aside)]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sampling::chi_square::numbers;
    use crate::scene::Scene;

    #[test]
    fn the_clearance_is_never_more_than_the_distance_to_a_surface_and_often_near_it() {
        let text = "[[objects]]\nshape = 'box'\nsize = 2\nrounding = 0.5\n\
                    rotate = [10, 20, 30]\nmaterial = 'ice'\nbubbles = { count = 30 }\n\
                    [[objects]]\nshape = 'sphere'\nradius = 1\nmaterial = 'water'\n";
        let world = World::build(Scene::from_toml(text, "".as_ref(), &()).unwrap(), &()).unwrap();
        let (mut cache, mut close, mut tight) = (ClearanceCache::default(), 0, 0);
        for [x, y, z] in numbers().take(20_000) {
            let point = Vector::new(x, y, z).mul_add(2.6, (-1.3).into());
            let found =
                cache.around(&world, point, 0.05.into(), Mask::splat(true)).clearance(point).get();
            let distance = world.bvh.closest_point(point.lane(0), 9.0).unwrap().distance;
            assert!(found <= distance, "{found} at {distance} from a surface");
            close += u32::from(distance < 0.02);
            tight += u32::from(distance < 0.02 && found > distance - 0.005);
        }
        assert!(tight * 2 > close, "{tight} of {close}");
    }
}
