//! Sampling the lights from a point, and the densities that go with it.

use super::lights::{Source, SourceKind};
use super::{Spot, World};
use crate::math::{Frame, Rgb, Vector};
use crate::sampling::{Menu, warp};
use crate::simd::{Float, Int, Lanes, Mask, kernel};
use std::f32::consts::TAU;

/// A point on a light is lifted off it by this share of the coordinates, so that a shadow ray
/// ends before it meets the light.
const LIFT: f32 = 1.0 / (1 << 19) as f32;

/// One sample of the light that may reach a point.
pub struct Illumination<L: Lanes> {
    pub source: Int<L>,
    pub direction: Vector<L>,
    /// Infinite for a sun and the sky.
    pub distance: Float<L>,
    pub radiance: Rgb<L>,
    /// Per solid angle, or the plain chance of a sharp light. 0 if the sample is of no use.
    pub density: Float<L>,
    /// Whether the light is a point or one direction, which no scattered ray can find.
    pub sharp: Mask<L>,
}

impl<L: Lanes> Source<L> {
    /// The density with which this light's triangle is sampled from a distance.
    #[inline(always)]
    fn density_on_triangle(&self, distance_squared: Float<L>, cos: Float<L>) -> Float<L> {
        self.chance * distance_squared / (self.area * cos)
    }

    /// The density with which this light's sphere is sampled within the cone that it fills.
    #[inline(always)]
    fn density_on_sphere(&self, radius: Float<L>, depth: Float<L>) -> Float<L> {
        self.chance * 2.0 * radius.squared() / (self.area * depth)
    }
}

impl World {
    /// There must be a light. Lanes that are not `live` may hold anything.
    pub(crate) fn illuminate<L: Lanes>(
        &self,
        from: Vector<L>,
        (number, square): (Float<L>, [Float<L>; 2]),
        live: Mask<L>,
    ) -> Illumination<L> {
        kernel!(L, {
            let all = Menu { first: 0.into(), count: (self.lights.count() as u32).into() };
            let picked = self.lights.by_importance.pick(all, number);
            let source = self.lights.source(picked.index);
            let (is_point, is_surface) =
                (source.is(SourceKind::Point), source.is(SourceKind::Surface));
            let (mut target, mut density) = (source.place, source.chance);
            if (live & is_surface).any() {
                let primitive = source.first_primitive
                    + self.lights.pieces.pick(source.pieces, picked.rest).index;
                let on_surface = self.point_on_emitter(&source, primitive, from, square);
                target = is_surface.select(on_surface.0, target);
                density = is_surface.select(on_surface.1, density);
            }
            let distance = (target - from).length();
            let mut light = Illumination {
                source: picked.index,
                direction: (target - from) / distance,
                distance,
                radiance: is_point.select(source.radiance / distance.squared(), source.radiance),
                density,
                sharp: is_point,
            };
            let is_distant = !(is_point | is_surface);
            if (live & is_distant).any() {
                let (direction, radiance, density) = self.toward_distant(&source, square);
                light.direction = is_distant.select(direction, light.direction);
                light.distance = is_distant.select(f32::INFINITY.into(), distance);
                light.radiance = is_distant.select(radiance, light.radiance);
                light.density = is_distant.select(source.chance * density, light.density);
                light.sharp = is_point | (source.is(SourceKind::Sun) & source.depth.eq(0.0));
            }
            light
        })
    }

    /// A direction toward a sun or the sky, the radiance from there, and its density.
    pub(crate) fn toward_distant<L: Lanes>(
        &self,
        source: &Source<L>,
        square: [Float<L>; 2],
    ) -> (Vector<L>, Rgb<L>, Float<L>) {
        kernel!(L, {
            let (is_sun, skyward) = (source.is(SourceKind::Sun), self.lights.sky.draw(square));
            let (tint, density) = self.lights.sky.toward(skyward);
            let sunward = Frame::around(source.place).to_world(warp::cone(square, source.depth));
            let in_disc = source.depth.gt(0.0).select(1.0 / (source.depth * TAU), 1.0.into());
            (
                is_sun.select(sunward, skyward),
                is_sun.select(source.radiance, source.radiance * tint),
                is_sun.select(in_disc, density),
            )
        })
    }

    /// The radiance of distant light `number` along a ray that escapes, and the density with
    /// which light sampling finds that direction.
    #[inline(always)]
    pub(crate) fn distant_light<L: Lanes>(
        &self,
        number: usize,
        direction: Vector<L>,
    ) -> (Rgb<L>, Float<L>) {
        let source = self.lights.distant_source::<L>(number);
        if source.is(SourceKind::Sky).any() {
            let (tint, density) = self.lights.sky.toward(direction);
            return (source.radiance * tint, source.chance * density);
        }
        let in_disc = (direction - source.place).length_squared().lt(source.depth * 2.0);
        (in_disc.select(source.radiance, 0.0.into()), source.chance / (source.depth * TAU))
    }

    /// A point just off a primitive of an emitter, and its density as seen `from` a point.
    fn point_on_emitter<L: Lanes>(
        &self,
        source: &Source<L>,
        primitive: Int<L>,
        from: Vector<L>,
        square: [Float<L>; 2],
    ) -> (Vector<L>, Float<L>) {
        kernel!(L, {
            let is_triangle = self.primitives.is_triangle(primitive);
            let (mut point, mut normal, mut density) = (from, from, Float::splat(0.0));
            if !self.primitives.triangles.is_empty() {
                let facet = self.primitives.facets(primitive);
                (point, normal) =
                    (facet.point(warp::triangle(square)), facet.normal().normalized());
                let back = from - point;
                density = source
                    .density_on_triangle(back.length_squared(), back.dot(normal) / back.length());
            }
            if (source.is(SourceKind::Surface) & !is_triangle).any()
                && !self.primitives.spheres.is_empty()
            {
                let ball = self.primitives.balls(primitive);
                let to_centre = ball.centre - from;
                let depth = warp::cone_depth(ball.radius, to_centre.length_squared());
                let direction =
                    Frame::around(to_centre.normalized()).to_world(warp::cone(square, depth));
                let outward = ball.normal_at_hit(from, direction, Mask::splat(true));
                point = is_triangle.select(point, outward.mul_add(ball.radius, ball.centre));
                normal = is_triangle.select(normal, outward);
                let from_outside =
                    depth.lt(2.0).select(source.density_on_sphere(ball.radius, depth), 0.0.into());
                density = is_triangle.select(density, from_outside);
            }
            let lift = (point.abs().largest() + (point - from).abs().largest()) * LIFT;
            (
                normal.mul_add(lift, point),
                (density.gt(0.0) & density.is_finite()).select(density, 0.0.into()),
            )
        })
    }

    /// The density with which light sampling `from` a point finds a spot on an emitter.
    #[inline(always)]
    pub(crate) fn density_of_emitter<L: Lanes>(
        &self,
        source: &Source<L>,
        from: Vector<L>,
        spot: &Spot<L>,
    ) -> Float<L> {
        let (back, is_triangle) = (from - spot.point, self.primitives.is_triangle(spot.primitive));
        let on_triangle = source
            .density_on_triangle(back.length_squared(), back.dot(spot.outward) / back.length());
        if self.primitives.spheres.is_empty() || is_triangle.all() {
            return on_triangle;
        }
        let ball = self.primitives.balls(spot.primitive);
        let depth = warp::cone_depth(ball.radius, (ball.centre - from).length_squared());
        is_triangle.select(on_triangle, source.density_on_sphere(ball.radius, depth))
    }
}
