//! The shading stage: building the BSDF at each true hit, and sampling the next direction from it.

use super::{Interaction, Path, RaySegment, Transport, Vertex, Wave};
use crate::accel::Crossing;
use crate::math::Vector;
use crate::optics::{
    Bsdf, FresnelBlend, Lambert, ShadingGeometry, SmoothDielectric, ThinSheet, sheet_reflectance,
};
use crate::sampling::Dimension;
use crate::simd::{Float, Lanes, Mask, Record, inlined, kernel};
use crate::world::{Shading, World};

/// The bounces that a path gets free of roulette.
const SAFE_BOUNCES: u32 = 1;

impl<L: Lanes, P: Record<L>> Interaction<L, P> {
    #[inline(always)]
    pub fn geometry(&self, world: &World) -> ShadingGeometry<L> {
        let sign = self.from_front.select(Float::splat(1.0), (-1.0).into());
        let (geometric, shading) = (self.at.outward, world.material_table.normal(&self.at));
        let view = -self.path.ray.direction;
        ShadingGeometry::new(view, geometric.times_sign(sign), shading.times_sign(sign))
    }

    /// The path as it leaves in a direction, on this side or the other.
    #[inline(always)]
    pub fn spawn(&self, direction: Vector<L>, transmitted: Mask<L>) -> Path<L, P> {
        let ray = RaySegment::new(transmitted.select(self.beyond, self.at.point), direction);
        Path {
            ray: RaySegment { after: Crossing::leaving(self.at.primitive), ..ray },
            media: transmitted.select(self.media_beyond, self.path.media),
            bounces: self.path.bounces + 1,
            ..self.path
        }
    }

    /// The interaction of a path that arrives against the direction in which this one leaves.
    #[inline(always)]
    pub fn reversed(&self, direction: Vector<L>, transmitted: Mask<L>) -> Self {
        Self {
            path: self.spawn(-direction, transmitted),
            from_front: self.from_front ^ transmitted,
            media_beyond: transmitted.select(self.path.media, self.media_beyond),
            ..*self
        }
    }

    /// The index beyond over the index on this side.
    #[inline(always)]
    pub fn eta(&self, world: &World) -> Float<L> {
        self.path.ior_of(world, self.media_beyond.winner) / self.path.ior(world)
    }

    #[inline(always)]
    pub fn smooth_dielectric(&self, world: &World) -> SmoothDielectric<L> {
        SmoothDielectric { geometry: self.geometry(world), eta: self.eta(world) }
    }

    #[inline(always)]
    fn thin_sheet(&self, world: &World) -> ThinSheet<L> {
        let (geometry, material) = (self.geometry(world), world.material_table.of(&self.at));
        let eta = material.ior / world.media.get(self.path.media.winner).ior;
        let reflectance = sheet_reflectance(geometry.view.dot(geometry.shading).max(0.0), eta);
        // At a clear sheet, the paths that were to pass have passed by null scattering.
        let is_clear = material.roughness.eq(0.0) & material.frost.eq(0.0);
        ThinSheet {
            lobe: FresnelBlend::lossless(geometry, material.roughness, material.frost),
            reflectance: is_clear.select(1.0.into(), reflectance),
            colour: world.material_table.colour(&self.at),
        }
    }

    #[inline(always)]
    fn lambert(&self, world: &World) -> Lambert<L> {
        Lambert { geometry: self.geometry(world), colour: world.material_table.colour(&self.at) }
    }

    #[inline(always)]
    fn fresnel_blend(&self, world: &World, shading: Shading) -> FresnelBlend<L> {
        let (geometry, material) = (self.geometry(world), world.material_table.of(&self.at));
        let alpha = material.roughness;
        if shading == Shading::Rough {
            return FresnelBlend::dielectric(geometry, alpha, self.eta(world), material.frost);
        }
        let colour = world.material_table.colour(&self.at);
        if shading == Shading::Metal {
            return FresnelBlend::metal(geometry, alpha, colour);
        }
        // Under water a coat all but loses its shine.
        let eta = material.ior / world.media.get(self.path.media.winner).ior;
        let glossy = FresnelBlend::glossy(geometry, alpha, eta.max(1.0), colour);
        let is_lambertian = material.frost.gt(0.0);
        if is_lambertian.any() {
            glossy.with_lambertian_base(is_lambertian, colour)
        } else {
            glossy
        }
    }
}

impl<L: Lanes, P: Record<L>> Wave<'_, L, P> {
    /// Scatters the paths at true hits, one kind of surface at a time. An emitter ends them.
    pub fn scatter(&mut self, transport: &mut impl Transport<L, Payload = P>) {
        let world = self.world;
        for shading in Shading::ALL {
            match shading {
                Shading::Polished => {
                    self.scatter_by(inlined!(|at| at.smooth_dielectric(world)), shading, transport);
                }
                Shading::Diffuse => {
                    self.scatter_by(inlined!(|at| at.lambert(world)), shading, transport);
                }
                Shading::Rough | Shading::Glossy | Shading::Metal => {
                    self.scatter_by(
                        inlined!(|at| at.fresnel_blend(world, shading)),
                        shading,
                        transport,
                    );
                }
                Shading::Thin => {
                    self.scatter_by(inlined!(|at| at.thin_sheet(world)), shading, transport);
                }
                Shading::Emissive => {}
            }
            self.shaded[shading as usize].clear();
        }
    }

    fn scatter_by<B: Bsdf<L>>(
        &mut self,
        bsdf_at: impl Fn(&Interaction<L, P>) -> B,
        shading: Shading,
        transport: &mut impl Transport<L, Payload = P>,
    ) {
        kernel!(L, {
            for at in self.shaded[shading as usize].groups::<L>() {
                let (live, mut interaction) =
                    self.interactions.get(&self.shaded[shading as usize], at);
                let (bsdf, Path { sampler, bounces, .. }) =
                    (bsdf_at(&interaction), interaction.path);
                let mut lobe = sampler.number(bounces, Dimension::Lobe);
                if let Some(reflectance) = bsdf.fresnel_reflectance() {
                    let reflects =
                        transport.reflects(&mut interaction, bsdf.geometry(), reflectance, lobe);
                    lobe = reflects.select(0.0.into(), 1f32.next_down().into());
                }
                let sample = bsdf.sample(lobe, sampler.pair(bounces, Dimension::Direction));
                let vertex = Vertex { interaction: &interaction, bsdf: &bsdf, shading, live };
                let onward = transport.scatter(&vertex, sample, &bsdf_at);
                let (alive, onward) = self.survivors(live, onward, transport);
                // A pixel's reflections go on side by side, and so do its refractions. Queued
                // apart, each kind can still be cast in packets.
                let is_reflected = !sample.transmitted & Mask::splat(!B::HAS_NON_DELTA);
                self.paths.push_or_postpone(alive, is_reflected, onward);
            }
            self.paths.push_postponed();
        });
    }

    /// The scattered paths that neither roulette nor the limit on bounces ends.
    #[inline(always)]
    pub(super) fn survivors(
        &mut self,
        live: Mask<L>,
        mut path: Path<L, P>,
        transport: &impl Transport<L, Payload = P>,
    ) -> (Mask<L>, Path<L, P>) {
        let truncated = live & path.bounces.gt(self.max_bounces);
        self.counters.truncated_paths += truncated.count() as u64;
        self.counters.bounces += (live & !truncated).count() as u64;
        let below = transport.roulette_below(&path.payload);
        let below = path.bounces.gt(SAFE_BOUNCES).select(below, f32::MIN_POSITIVE.into());
        (path.roulette(live & !truncated, below), path)
    }
}
