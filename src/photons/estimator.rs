//! What camera paths take from photons: merges at rough vertices, and reads of the radiance cache.

use super::cache::{Cells, PixelFootprint, RadianceCache};
use super::learning::{CameraLog, Merge, Read};
use super::mis::{EVEN_DENSITY, Lobe, Weights, glint_density, hypotenuse, steering_gain};
use super::tree::{Disc, Photon, PhotonTree};
use super::{EmissionGuide, LightRay};
use crate::accel::PrimitiveId;
use crate::math::{Rgb, Vector};
use crate::optics::{Bsdf, sphere_glints};
use crate::sampling::{Aim, Dimension};
use crate::simd::{Float, Int, Lanes, MAX_WIDTH, Mask, One, Record, inlined, kernel, record};
use crate::wavefront::{Path, RaySegment, Vertex};
use crate::world::World;
use std::f32::consts::PI;
use std::sync::Arc;

/// After a diffuse bounce a path's footprint grows by this much for each unit of length.
const WIDEST_SPREAD: f32 = 0.015;
/// A glint is drawn at least this share of its sphere wide, however close the view.
const SMALLEST_GLINT: f32 = 0.06;

/// The caustic photons of one pass.
pub struct Caustics {
    pub tree: PhotonTree,
    pub guide: EmissionGuide,
    pub weighed_as: f32,
    /// The radius of a merge, in footprints.
    pub radius: f32,
}

/// The radiance cache of one level.
pub struct Cache {
    pub cells: Arc<Cells>,
    pub radiance: RadianceCache,
    pub guide: EmissionGuide,
    pub clouds: Aim,
    pub weighed_as: f32,
    /// By light.
    pub trust: Vec<u32>,
    /// The chance that a path goes on for the light that the cache leaves to it.
    pub survival: f32,
}

/// The photons that a range of samples sees.
#[derive(Clone, Copy)]
pub struct Lighting<'a> {
    pub caustics: Option<&'a Caustics>,
    pub cache: Option<&'a Cache>,
    pub pixel: PixelFootprint,
    /// For each object, the bits of the largest radius of a merge on it.
    pub widest_merge: &'a [u32],
    pub is_logged: bool,
}

impl Lighting<'_> {
    /// Whether it is for a pilot's first look at the view, which has no photons yet.
    pub fn is_survey(&self) -> bool {
        self.is_logged && self.caustics.is_none()
    }
}

record! {
    /// What a camera path carries for the photons' sake.
    pub struct Trail<L> {
        /// Its footprint, as a ray cone (Amanatides 1984).
        width: Float<L>,
        spread: Float<L>,
        pub weights: Weights<L>,
    }
}

const TRAIL_WORDS: usize = <Trail<One> as Record<One>>::WORDS;

/// One thread's use of the photons. Trails lie here, by slot, and not in the queues, so that a render
/// without photons does not carry them.
pub struct Estimator<'a> {
    world: &'a World,
    pub lighting: Lighting<'a>,
    trails: Vec<[u32; TRAIL_WORDS]>,
    pub log: CameraLog,
}

impl<L: Lanes> Trail<L> {
    /// The trail past a lobe, or a sphere, that fans rays out by this angle.
    #[inline(always)]
    pub fn widened(self, angle: Float<L>) -> Self {
        Self { spread: (self.spread + angle).min(WIDEST_SPREAD).max(self.spread), ..self }
    }

    #[inline(always)]
    pub fn past_sphere(self, radius: Float<L>) -> Self {
        self.widened(self.width * 0.5 / radius)
    }
}

impl<'a> Estimator<'a> {
    pub fn new(world: &'a World, lighting: Lighting<'a>) -> Self {
        Self { world, lighting, trails: Vec::new(), log: CameraLog::default() }
    }

    /// Begins the trails of some new paths.
    pub fn start(&mut self, slots: std::ops::Range<usize>) {
        let (PixelFootprint { width, spread, .. }, mut words) =
            (self.lighting.pixel, [0; TRAIL_WORDS]);
        let trail = Trail::<One> { width: width.into(), spread: spread.into(), ..Trail::zeroed() };
        trail.write(|at, word| words[at] = word.get());
        self.trails.resize(self.trails.len().max(slots.end), words);
        self.trails[slots].fill(words);
    }

    /// The trail of a path that has come some distance from its last vertex.
    #[inline(always)]
    pub fn trail<L: Lanes>(&self, slot: Int<L>, distance: Float<L>) -> Trail<L> {
        let trail: Trail<L> = slot.row_of(self.trails.as_flattened());
        Trail { width: trail.spread.mul_add(distance, trail.width), ..trail }
    }

    #[inline(always)]
    pub fn store<L: Lanes>(&mut self, lanes: Mask<L>, slot: Int<L>, trail: Trail<L>) {
        let (slots, mut columns) = (slot.to_array(), [[0; MAX_WIDTH]; TRAIL_WORDS]);
        trail.write(inlined!(|word, lanes| columns[word] = lanes.to_array()));
        for lane in lanes.lanes() {
            self.trails[slots[lane] as usize] = std::array::from_fn(|word| columns[word][lane]);
        }
    }

    /// The share of a light that photons leave to a path.
    ///
    /// `extent` is as in [`LightRay::extent`], and `ior` the index around the light. `bsdf_pdf` is that
    /// of the path's last direction, or 0 after a delta lobe, and `from` its last vertex.
    pub fn left_to_paths<L: Lanes>(
        &self,
        weights: &Weights<L>,
        (ray, extent, ior): (&LightRay<L>, Float<L>, Float<L>),
        (from, bsdf_pdf): (Vector<L>, Float<L>),
        live: Mask<L>,
    ) -> Float<L> {
        kernel!(L, {
            let is_adjacent = bsdf_pdf.gt(0.0);
            let (merged, cached) =
                (live & weights.merges(is_adjacent).gt(0.0), live & weights.bin.gt(0.0));
            let squared_distance = ray
                .aimed(self.world)
                .is_distant
                .select(1.0.into(), (from - ray.point).length_squared());
            let light_sampling =
                self.world.lights.emitter(ray.light).probability * squared_distance / bsdf_pdf;
            let paths =
                hypotenuse(extent, is_adjacent.select(light_sampling, 0.0.into())) * ior.squared();
            let mut left = Float::splat(1.0);
            if let Some(caustics) = self.lighting.caustics.filter(|_| merged.any()) {
                let density = caustics.guide.density(self.world, ray, merged) * caustics.weighed_as;
                left = merged.select(weights.left_by_merges(is_adjacent, paths / density), left);
            }
            if let Some(cache) = self.lighting.cache.filter(|_| cached.any()) {
                let density = cache.guide.density(self.world, ray, cached) * cache.weighed_as;
                left = cached.select(
                    weights
                        .left_by_cache(paths / density, ray.light.look_up(&cache.trust).as_float()),
                    left,
                );
            }
            left
        })
    }

    /// The radius of a merge at a vertex: about the path's footprint, and well within the object.
    #[inline(always)]
    fn radius<L: Lanes, P, B: Bsdf<L>>(
        &self,
        trail: &Trail<L>,
        vertex: &Vertex<L, P, B>,
    ) -> Float<L> {
        let (at, geometry) = (&vertex.interaction.at, vertex.bsdf.geometry());
        let mut widest = at.object.look_up(self.lighting.widest_merge).as_float();
        let on_triangle = self.world.primitives.is_triangle(at.primitive);
        if !(on_triangle | !vertex.live).all() {
            widest =
                on_triangle.select(widest, self.world.primitives.sphere(at.primitive).radius * 0.5);
        }
        let scale = self.lighting.caustics.map_or(1.0, |caustics| caustics.radius);
        (trail.width * scale / geometry.view.dot(geometry.geometric).max(0.3).sqrt().sqrt())
            .min(widest * scale.min(1.0))
    }

    /// The trail of a path that leaves a rough vertex in a direction that it draws with `pdf`.
    #[inline(always)]
    pub fn scattered<L: Lanes, P: Record<L>, B: Bsdf<L>>(
        &self,
        trail: &Trail<L>,
        vertex: &Vertex<L, P, B>,
        (direction, pdf): (Vector<L>, Float<L>),
    ) -> Trail<L> {
        let (lobe, mut weights) = (self.lobe(vertex, direction, pdf), trail.weights);
        if self.lighting.caustics.is_some() {
            weights = weights.after(lobe, self.radius(trail, vertex).squared() * PI);
        }
        if let Some(cache) = self.lighting.cache
            && vertex.shading.has_opaque_base()
            && (vertex.live & weights.bin.gt(0.0)).any()
        {
            let (point, geometry) = (vertex.interaction.at.point, vertex.bsdf.geometry());
            let gain = steering_gain(&cache.clouds, [point, geometry.view], geometry.geometric);
            weights.bin = weights.bin.gt(0.0).select(weights.bin * gain, weights.bin);
        }
        Trail { weights, ..*trail }.widened(lobe.0.sqrt() * WIDEST_SPREAD)
    }

    #[inline(always)]
    fn lobe<L: Lanes, P, B: Bsdf<L>>(
        &self,
        vertex: &Vertex<L, P, B>,
        direction: Vector<L>,
        pdf: Float<L>,
    ) -> Lobe<L> {
        let (interaction, cos) =
            (vertex.interaction, direction.dot(vertex.bsdf.geometry().geometric));
        let medium =
            cos.lt(0.0).select(interaction.media_beyond.winner, interaction.path.media.winner);
        Lobe::new(pdf, cos, self.world.media.get(medium).ior)
    }

    /// Merges a vertex with the photons around it. Returns a shadow ray whose throughput is the factor
    /// on the path's. It ends just up the photon's own way, so no light leaks through an opaque wall.
    ///
    /// `importance` is the path's throughput to its pixel, and `is_primary` says that the samples of
    /// that pixel all come here; both are for the log.
    pub fn merge<L: Lanes, P: Record<L>, B: Bsdf<L>>(
        &mut self,
        trail: &Trail<L>,
        vertex: &Vertex<L, P, B>,
        (importance, is_primary): (Rgb<L>, Mask<L>),
    ) -> Option<(Mask<L>, Path<L, P>)> {
        let tree = &self.lighting.caustics?.tree;
        kernel!(L, {
            let Vertex { interaction, bsdf, live, .. } = *vertex;
            let lanes = live & vertex.is_rough(self.world) & trail.weights.bin.eq(0.0);
            if tree.is_empty() || !lanes.any() {
                return None;
            }
            let (point, radius) = (interaction.at.point, self.radius(trail, vertex));
            let numbers = interaction.path.sampler.pair(interaction.path.bounces, Dimension::Merge);
            let (photon, factor, share) =
                search(tree, (point, vertex.face_normal(), radius), numbers, lanes)?;

            let (direction, geometry) = (photon.toward_light, bsdf.geometry());
            let (eval, area) = (bsdf.eval(direction), radius.squared() * PI);
            let weight = trail.weights.of_merge(
                self.lobe(vertex, direction, eval.pdf),
                area,
                photon.weights,
            );
            // Photons carry the cosine at the true surface already. Epanechnikov's kernel has mean 1/2.
            let cos = direction.dot(geometry.geometric);
            let slant = cos.abs().max(direction.dot(geometry.shading).abs() * 0.25);
            let unweighted = eval.value * photon.power * (factor * 2.0 / (area * slant));
            let found = factor.gt(0.0) & (unweighted.largest() * weight).gt(0.0);

            if self.lighting.is_logged {
                let balance = weight.sqrt() / (weight.sqrt() + (1.0 - weight).max(0.0).sqrt());
                let moment = ((unweighted * importance).mean() * balance).squared() * share;
                self.log.merges.extend((found & moment.is_finite()).lanes().map(|lane| Merge {
                    photon: photon.number.to_array()[lane],
                    moment: moment.to_array()[lane],
                    weight: balance.to_array()[lane],
                    is_primary: is_primary.bits() >> lane & 1 == 1,
                }));
            }
            let path = interaction.spawn(direction, cos.lt(0.0));
            let end = direction.mul_add((photon.distance * 0.5).min(radius * 2.0), photon.point);
            let (way, length) = (end - path.ray.origin, (end - path.ray.origin).length());
            let ray = RaySegment { direction: way / length, far: length, ..path.ray };
            Some((found & length.gt(0.0), Path { ray, throughput: unweighted * weight, ..path }))
        })
    }

    /// Reads the cache for the paths in `lanes`, which enter a sphere. Returns the light for
    /// their pixels, and the factor on their throughput. `scale` is as in [`Delivery`].
    ///
    /// At its first sphere a path reads only the glints and goes on, so single spheres stay sharp. At
    /// the next readable one it reads all the light.
    ///
    /// [`Delivery`]: crate::wavefront::Delivery
    pub fn enter_sphere<L: Lanes, P>(
        &mut self,
        trail: &mut Trail<L>,
        (path, scale): (&Path<L, P>, Float<L>),
        (primitive, lanes): (PrimitiveId<L>, Mask<L>),
        is_polished: bool,
    ) -> Option<(Rgb<L>, Float<L>)> {
        let cache = self.lighting.cache?;
        kernel!(L, {
            let (weights, cells) = (trail.weights, &*cache.cells);
            let (served, cell) = cells.of(self.world, primitive, lanes & !weights.has_read_all);
            if !served.any() {
                return None;
            }
            let (readable, has_read) = (served & cell.is_readable, weights.bin.gt(0.0));
            let reads_all = readable & has_read;
            let sphere = self.world.primitives.sphere(primitive);
            let may_merge = weights.merges(Mask::splat(false)).gt(0.0) & !readable;
            let reads_glints =
                served & Mask::splat(is_polished) & !(reads_all | has_read | may_merge);

            let (mut light, mut factor) = (Rgb::from(0.0), Float::splat(1.0));
            if reads_all.any() {
                light = reads_all.select(
                    cache.radiance.outgoing(
                        &cell,
                        sphere.centre,
                        cells.bin(cell.number, -path.ray.direction),
                    ),
                    light,
                );
                let survives =
                    path.sampler.number(path.bounces, Dimension::Survival).lt(cache.survival);
                factor = reads_all
                    .select(survives.select((1.0 / cache.survival).into(), 0.0.into()), factor);
            }
            if reads_glints.any() {
                light = reads_glints
                    .select(self.glints(cache, path, primitive, [cell.width, trail.width]), light);
            }
            let even_density =
                reads_all.select(EVEN_DENSITY.into(), glint_density(cells.in_pixels(&sphere)));
            let read = Weights {
                bin: cell.bin,
                even_density,
                has_read_all: reads_all,
                ..Weights::zeroed()
            };
            trail.weights = (reads_all | reads_glints)
                .select(read, readable.select(weights.without_merges(), weights));

            let to_pixel = path.throughput * scale;
            if self.lighting.is_logged {
                self.log.reads.extend((reads_all | reads_glints).lanes().map(|lane| Read {
                    cell: cell.number.to_array()[lane],
                    importance: to_pixel.mean().to_array()[lane],
                }));
            }
            Some((light * to_pixel, factor))
        })
    }

    /// The direct light that a sphere turns toward a path. Each glint is spread over a disc as wide as
    /// the path's footprint, which is the whole sphere if that is smaller.
    fn glints<L: Lanes, P>(
        &self,
        cache: &Cache,
        &Path { ray, sampler, bounces, media: around, .. }: &Path<L, P>,
        primitive: PrimitiveId<L>,
        [cell_width, footprint]: [Float<L>; 2],
    ) -> Rgb<L> {
        kernel!(L, {
            let (media, sphere) = (&self.world.media, self.world.primitives.sphere(primitive));
            // The camera sees glints directly, so neighbouring cells are blended to hide the grid.
            let [x, y] = sampler.pair(bounces, Dimension::CachePosition);
            let [z, choice] = sampler.pair(bounces, Dimension::CacheBeam);
            let cell = cache
                .cells
                .at((Vector::new(x, y, z) - 0.5).mul_add(cell_width * 0.7, sphere.centre));
            let beam = cache.radiance.beam(&cell, sphere.centre, choice);

            let inside = self.world.surface(self.world.primitives.tag(primitive).object()).medium;
            let (eta, cos) = (
                media.get(inside).ior / media.get(around.winner).ior,
                beam.toward_light.dot(ray.direction),
            );
            let glints = sphere_glints(
                cos,
                eta,
                sampler.number(bounces, Dimension::Target),
                inlined!(|radii: Float<L>| media.absorb(1.0.into(), inside, radii * sphere.radius)),
            );

            let normal = sphere.normal_at_hit(ray.origin, ray.direction, Mask::splat(true));
            let aside = ray.direction.mul_add(-normal.dot(ray.direction), normal);
            let turn = ray.direction.mul_add(-cos, beam.toward_light);
            let (turn, width) = (
                turn / turn.length().max(1e-6),
                (footprint / sphere.radius).clamp(SMALLEST_GLINT, 1.0),
            );
            let mut phase = glints.rest;
            for (share, offset) in glints.spots {
                let from_middle = turn.mul_add(-offset.clamp(width - 1.0, 1.0 - width), aside);
                phase = from_middle
                    .length_squared()
                    .le(width.squared())
                    .select(phase + share / width.squared(), phase);
            }
            beam.irradiance * phase
        })
    }
}

/// One photon for the disc of each lane, with the factor on its power and its share. The factor is 0
/// where there is none.
#[inline(always)]
fn search<L: Lanes>(
    tree: &PhotonTree,
    (centre, normal, radius): (Vector<L>, Vector<L>, Float<L>),
    [choice, thinning]: [Float<L>; 2],
    lanes: Mask<L>,
) -> Option<(Photon<L>, Float<L>, Float<L>)> {
    let (centre, normal) = (centre.to_arrays(), normal.to_arrays());
    let (radius, choice, thinning) = (radius.to_array(), choice.to_array(), thinning.to_array());
    let (mut indices, mut factors, mut shares) =
        ([0; MAX_WIDTH], [0.0; MAX_WIDTH], [0.0; MAX_WIDTH]);
    for lane in lanes.lanes() {
        let [centre, normal] = [&centre, &normal].map(|[x, y, z]| [x[lane], y[lane], z[lane]]);
        let disc = Disc { centre, normal, radius: radius[lane] };
        if let Some(found) = tree.search::<L::Eight>(&disc, [choice[lane], thinning[lane]]) {
            (indices[lane], factors[lane], shares[lane]) = (found.index, found.factor, found.share);
        }
    }
    let factor = Float::load(&factors);
    if !factor.gt(0.0).any() {
        return None;
    }
    Some((tree.photon(Int::load(&indices)), factor, Float::load(&shares)))
}
