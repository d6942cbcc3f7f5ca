//! Light sampling for next-event estimation: a point on a light, and the pdfs that MIS needs.

use super::choice::Receiver;
use super::lights::{Emitter, EmitterKind};
use crate::accel::PrimitiveId;
use crate::math::{Frame, Rgb, Vector};
use crate::sampling::{power_heuristic, warp};
use crate::simd::{Float, Int, Lanes, Mask, Record, kernel};
use crate::world::{SurfacePoint, World};
use std::f32::consts::TAU;

/// A point on a light is lifted off it by this share of the coordinates, so that a shadow ray
/// ends before it meets the light.
const LIFT: f32 = 1.0 / (1 << 19) as f32;
/// After a choice that is less likely than this, a random number has few digits left.
const FINEST_CHOICE: f32 = 1.0 / 256.0;

/// One sample of the light that may reach a point.
pub struct LightSample<L: Lanes> {
    pub emitter: Int<L>,
    pub direction: Vector<L>,
    /// On an area light, the primitive that was sampled and its normal there.
    pub primitive: PrimitiveId<L>,
    pub normal: Vector<L>,
    /// Infinite for a sun and the sky.
    pub distance: Float<L>,
    pub radiance: Rgb<L>,
    /// Per solid angle, or the plain chance of a delta light. 0 if the sample is of no use.
    pub pdf: Float<L>,
    /// Whether the light is a point or one direction, which no scattered ray can find.
    pub is_delta: Mask<L>,
    /// `pdf` includes the light's scene-wide probability, for MIS. This corrects the estimate: it
    /// is that probability over the chance with which the light was chosen here.
    rarity: Float<L>,
}

impl<L: Lanes> LightSample<L> {
    /// Its radiance over its pdf, weighed by MIS against a path that has this pdf of finding it.
    #[inline(always)]
    pub fn weighed_against(&self, path_pdf: Float<L>) -> Rgb<L> {
        let mis = self.is_delta.select(1.0.into(), power_heuristic(self.pdf, path_pdf));
        self.radiance * (mis * self.rarity / self.pdf)
    }
}

impl<L: Lanes> Emitter<L> {
    /// The pdf with which this light's triangle is sampled from a distance.
    #[inline(always)]
    fn triangle_pdf(&self, distance_squared: Float<L>, cos: Float<L>) -> Float<L> {
        self.probability * distance_squared / (self.area * cos)
    }

    /// The pdf with which this light's sphere is sampled within the cone that it fills.
    #[inline(always)]
    fn sphere_pdf(&self, radius: Float<L>, depth: Float<L>) -> Float<L> {
        self.probability * 2.0 * radius.squared() / (self.area * depth)
    }
}

impl World {
    /// The first number of `square` picks the light and its primitive, and what is left of it the
    /// point. So each light's samples are stratified. The `spare` numbers draw the candidates among
    /// many lights, and stand in where too few digits would be left.
    ///
    /// There must be a light. Lanes that are not `live` may hold anything.
    pub(crate) fn sample_light<L: Lanes>(
        &self,
        receiver: Receiver<L>,
        (mut square, spare): ([Float<L>; 2], [Float<L>; 2]),
        live: Mask<L>,
    ) -> LightSample<L> {
        kernel!(L, {
            let (from, picked) =
                (receiver.point, self.lights.choose(receiver, [square[0], spare[0]]));
            let (emitter, spare) = (self.lights.emitter(picked.light), spare[1]);
            square[0] = picked.chance.lt(FINEST_CHOICE).select(spare, picked.rest);
            let (is_point, is_surface) =
                (emitter.is(EmitterKind::Point), emitter.is(EmitterKind::Surface));
            let (mut target, mut pdf) = (emitter.place, emitter.probability);
            let mut radiance = emitter.radiance;
            let (mut primitive, mut normal) = (PrimitiveId::zeroed(), Vector::zeroed());
            if (live & is_surface).any() {
                let is_fine = (emitter.pieces.count.to_float() * FINEST_CHOICE).gt(picked.chance);
                let rest;
                (primitive, rest) = self.lights.pick_primitive(&emitter, picked.rest);
                square[0] = is_surface.select(is_fine.select(spare, rest), square[0]);
                let on_surface = self.point_on_emitter(&emitter, primitive, from, square);
                target = is_surface.select(on_surface.0, target);
                normal = is_surface.select(on_surface.1, normal);
                pdf = is_surface.select(on_surface.2, pdf);
                radiance = is_surface.select(
                    radiance * self.emission_at(primitive, (target, normal), square),
                    radiance,
                );
            }
            let spots = &self.lights.spots;
            if !spots.is_empty() {
                target = target + spots.offset(picked.light, square);
            }
            let distance = (target - from).length();
            let mut light = LightSample {
                emitter: picked.light,
                primitive,
                normal,
                direction: (target - from) / distance,
                distance,
                radiance: is_point.select(radiance / distance.squared(), radiance),
                pdf,
                is_delta: is_point,
                rarity: emitter.probability / picked.chance,
            };
            if !spots.is_empty() {
                light.radiance = light.radiance * spots.falloff(picked.light, -light.direction);
            }
            let is_distant = !(is_point | is_surface);
            if (live & is_distant).any() {
                let (direction, radiance, pdf) = self.toward_distant(&emitter, square);
                light.direction = is_distant.select(direction, light.direction);
                light.distance = is_distant.select(f32::INFINITY.into(), distance);
                light.radiance = is_distant.select(radiance, light.radiance);
                light.pdf = is_distant.select(emitter.probability * pdf, light.pdf);
                light.is_delta = is_point | (emitter.is(EmitterKind::Sun) & emitter.depth.eq(0.0));
            }
            light
        })
    }

    /// The factor that a lamp's picture and opacity put on its radiance, at a point of a primitive
    /// that was sampled from `square`.
    #[inline(always)]
    pub(crate) fn emission_at<L: Lanes>(
        &self,
        primitive: PrimitiveId<L>,
        (point, outward): (Vector<L>, Vector<L>),
        square: [Float<L>; 2],
    ) -> Rgb<L> {
        let (object, [u, v]) = (self.primitives.tag(primitive).object(), warp::triangle(square));
        let at = SurfacePoint { primitive, object, point, outward, u, v };
        let picture = self.material_table.emission(&at);
        if self.material_table.has_cut_outs() {
            picture * self.material_table.opacity(&at)
        } else {
            picture
        }
    }

    /// A direction toward a sun or the sky, the radiance from there, and its pdf.
    pub(crate) fn toward_distant<L: Lanes>(
        &self,
        emitter: &Emitter<L>,
        square: [Float<L>; 2],
    ) -> (Vector<L>, Rgb<L>, Float<L>) {
        kernel!(L, {
            let (is_sun, skyward) = (emitter.is(EmitterKind::Sun), self.lights.sky.sample(square));
            let (tint, pdf) = self.lights.sky.toward(skyward);
            let sunward = Frame::around(emitter.place).to_world(warp::cone(square, emitter.depth));
            let in_disc = emitter.depth.gt(0.0).select(1.0 / (emitter.depth * TAU), 1.0.into());
            (
                is_sun.select(sunward, skyward),
                is_sun.select(emitter.radiance, emitter.radiance * tint),
                is_sun.select(in_disc, pdf),
            )
        })
    }

    /// The radiance of distant light `number` along a ray that escapes, and the pdf with
    /// which light sampling finds that direction.
    #[inline(always)]
    pub(crate) fn distant_light<L: Lanes>(
        &self,
        number: usize,
        direction: Vector<L>,
    ) -> (Rgb<L>, Float<L>) {
        let emitter = self.lights.emitter_row::<L>(number);
        if emitter.is(EmitterKind::Environment).any() {
            let (tint, pdf) = self.lights.sky.toward(direction);
            return (emitter.radiance * tint, emitter.probability * pdf);
        }
        let in_disc = (direction - emitter.place).length_squared().lt(emitter.depth * 2.0);
        (in_disc.select(emitter.radiance, 0.0.into()), emitter.probability / (emitter.depth * TAU))
    }

    /// A point just off a primitive of an emitter, the normal there, and its pdf as seen `from` a
    /// point.
    fn point_on_emitter<L: Lanes>(
        &self,
        emitter: &Emitter<L>,
        primitive: PrimitiveId<L>,
        from: Vector<L>,
        square: [Float<L>; 2],
    ) -> (Vector<L>, Vector<L>, Float<L>) {
        kernel!(L, {
            let is_triangle = self.primitives.is_triangle(primitive);
            let (mut point, mut normal, mut pdf) = (from, from, Float::splat(0.0));
            if !self.primitives.triangles.is_empty() {
                let triangle = self.primitives.triangle(primitive);
                (point, normal) =
                    (triangle.point(warp::triangle(square)), triangle.normal().normalized());
                let back = from - point;
                pdf = emitter.triangle_pdf(back.length_squared(), back.dot(normal) / back.length());
            }
            if (emitter.is(EmitterKind::Surface) & !is_triangle).any()
                && !self.primitives.spheres.is_empty()
            {
                let sphere = self.primitives.sphere(primitive);
                let to_centre = sphere.centre - from;
                let depth = warp::cone_depth(sphere.radius, to_centre.length_squared());
                let direction =
                    Frame::around(to_centre.normalized()).to_world(warp::cone(square, depth));
                let outward = sphere.normal_at_hit(from, direction, Mask::splat(true));
                point = is_triangle.select(point, outward.mul_add(sphere.radius, sphere.centre));
                normal = is_triangle.select(normal, outward);
                let from_outside =
                    depth.lt(2.0).select(emitter.sphere_pdf(sphere.radius, depth), 0.0.into());
                pdf = is_triangle.select(pdf, from_outside);
            }
            let lift = (point.abs().largest() + (point - from).abs().largest()) * LIFT;
            (
                normal.mul_add(lift, point),
                normal,
                (pdf.gt(0.0) & pdf.is_finite()).select(pdf, 0.0.into()),
            )
        })
    }

    /// The pdf with which light sampling `from` a point finds a spot on an emitter.
    #[inline(always)]
    pub(crate) fn emitter_pdf<L: Lanes>(
        &self,
        emitter: &Emitter<L>,
        from: Vector<L>,
        surface_point: &SurfacePoint<L>,
    ) -> Float<L> {
        let (back, is_triangle) =
            (from - surface_point.point, self.primitives.is_triangle(surface_point.primitive));
        let on_triangle = emitter
            .triangle_pdf(back.length_squared(), back.dot(surface_point.outward) / back.length());
        if self.primitives.spheres.is_empty() || is_triangle.all() {
            return on_triangle;
        }
        let sphere = self.primitives.sphere(surface_point.primitive);
        let depth = warp::cone_depth(sphere.radius, (sphere.centre - from).length_squared());
        is_triangle.select(on_triangle, emitter.sphere_pdf(sphere.radius, depth))
    }
}
