//! Reading the radiance cache at the spheres of a cloud.

use super::{Cache, Estimator, MisState};
use crate::accel::PrimitiveId;
use crate::math::{Rgb, Vector};
use crate::optics::sphere_glints;
use crate::photons::learning::Read;
use crate::photons::mis::{EVEN_DENSITY, Weights, glint_density};
use crate::sampling::Dimension;
use crate::simd::{Float, Lanes, Mask, Record, inlined, kernel};
use crate::wavefront::Path;

/// The radius of a glint, in footprints. A wider one blurs, and a narrower one is noisy.
const GLINT_RADIUS: f32 = 0.3;
/// A glint is drawn at least this share of its sphere wide, however close the view.
const SMALLEST_GLINT: f32 = 0.06;
/// The beams of a cell that one read takes, as a stratified sample. The phase function is sharp,
/// and a beam costs little beside the path that came to it.
const BEAMS: u32 = 3;
const STRATUM: f32 = 1.0 / BEAMS as f32;

impl Estimator<'_> {
    /// Reads the cache for the paths in `lanes`, which enter a sphere. Returns the light for
    /// their pixels, and the factor on their throughput. `scale` is as in [`Delivery`].
    ///
    /// At its first sphere a path reads only the glints and goes on, so single spheres stay sharp.
    /// At the next readable one it reads all the light. One that `is_diffused` shows no single
    /// spheres, and so does that at the first.
    ///
    /// [`Delivery`]: crate::wavefront::Delivery
    pub fn enter_sphere<L: Lanes, P>(
        &mut self,
        mis: &mut MisState<L>,
        (path, scale): (&Path<L, P>, Float<L>),
        (primitive, lanes): (PrimitiveId<L>, Mask<L>),
        (is_polished, is_diffused): (bool, Mask<L>),
    ) -> Option<(Rgb<L>, Float<L>)> {
        let cache = self.lighting.cache?;
        kernel!(L, {
            let (weights, cells) = (mis.weights, &*cache.cells);
            let (served, cell) = cells.of(self.world, primitive, lanes & !weights.has_read_all);
            if !served.any() {
                return None;
            }
            let (readable, has_read) = (served & cell.is_readable, weights.bin.gt(0.0));
            let reads_all = readable & (has_read | (is_diffused & Mask::splat(is_polished)));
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
                // The cache lacks the light that has collided, which is most of it in a cloudy
                // medium.
                let is_clear = !self.world.media.turbidity(path.media.winner).is_cloudy();
                let survives =
                    path.sampler.number(path.bounces, Dimension::Survival).lt(cache.survival);
                factor = (reads_all & is_clear)
                    .select(survives.select((1.0 / cache.survival).into(), 0.0.into()), factor);
            }
            if reads_glints.any() {
                light = reads_glints
                    .select(self.glints(cache, path, primitive, [cell.width, mis.width]), light);
            }
            let even_density =
                reads_all.select(EVEN_DENSITY.into(), glint_density(cells.in_pixels(&sphere)));
            let read = Weights {
                bin: cell.bin,
                even_density,
                has_read_all: reads_all,
                ..Weights::zeroed()
            };
            mis.weights = (reads_all | reads_glints)
                .select(read, readable.select(weights.without_merges(), weights));

            let to_pixel = self.world.media.tint(path.throughput * scale, path.wavelength);
            if self.lighting.is_logged {
                self.log.reads.extend((reads_all | reads_glints).lanes().map(|lane| Read {
                    cell: cell.number.to_array()[lane],
                    importance: to_pixel.mean().to_array()[lane],
                }));
            }
            Some((light * to_pixel, factor))
        })
    }

    /// The direct light that a sphere turns toward a path. Each glint is spread over a disc within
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
            let inside = self.world.surface(self.world.primitives.tag(primitive).object()).medium;
            let eta = media.get(inside).ior / media.get(around.winner).ior;
            let normal = sphere.normal_at_hit(ray.origin, ray.direction, Mask::splat(true));
            let aside = ray.direction.mul_add(-normal.dot(ray.direction), normal);
            let width = (footprint * GLINT_RADIUS / sphere.radius).clamp(SMALLEST_GLINT, 1.0);
            let extinction = media.extinction(inside) * sphere.radius;

            let (number, mut light) = (sampler.number(bounces, Dimension::Target), Rgb::from(0.0));
            for stratum in 0..BEAMS {
                let (choice, number) =
                    ((choice + stratum as f32) * STRATUM, number + stratum as f32 * STRATUM);
                let beam = cache.radiance.beam(&cell, sphere.centre, choice.min(1f32.next_down()));
                let cos = beam.toward_light.dot(ray.direction);
                let glints = sphere_glints(
                    cos,
                    eta,
                    number.lt(1.0).select(number, number - 1.0),
                    inlined!(|radii: Float<L>| (extinction * radii).decay()),
                );
                let turn = ray.direction.mul_add(-cos, beam.toward_light);
                let (turn, mut phase) = (turn / turn.length().max(1e-6), glints.rest);
                for (share, offset) in glints.spots {
                    let from_middle = turn.mul_add(-offset.clamp(width - 1.0, 1.0 - width), aside);
                    let is_within = from_middle.length_squared().le(width.squared());
                    phase = is_within.select(phase + share / width.squared(), phase);
                }
                light = light + beam.irradiance * phase;
            }
            light * STRATUM
        })
    }
}
