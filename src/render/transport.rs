//! What a camera path does at each vertex: next-event estimation (NEE), and the denoiser's guides.

use super::terminator::eval_past_terminator;
use crate::film::SampleBuffer;
use crate::math::Vector;
use crate::optics::{Bsdf, BsdfSample};
use crate::photons::{GatherPoint, History, Reading};
use crate::sampling::{Dimension, power_heuristic};
use crate::simd::{Float, Int, Lanes, Mask, Queue, Record, kernel, record};
use crate::wavefront::{
    Delivery, Path, PathHit, RaySegment, ShadowWave, TraceSettings, Transport, Vertex,
};
use crate::world::{Shading, World};

/// A reflection that is rougher than this shows no detail.
const BLURRING_ALPHA: f32 = 0.08;

/// The path has been scattered so widely that it resolves no detail.
const BLURRED: u32 = 1;
/// Its guides for the denoiser are written.
const GUIDED: u32 = 2;

record! {
    pub struct CameraState<L> {
        pub delivery: Delivery<L>,
        /// The pdf of its last direction, or 0 if light sampling could not have found that.
        pub pdf: Float<L>,
        flags: Int<L>,
        pub history: History<L>,
    }
}

pub type CameraPath<L> = Path<L, CameraState<L>>;

impl<L: Lanes> CameraState<L> {
    #[inline(always)]
    pub fn new(slot: Int<L>) -> Self {
        Self { delivery: Delivery { slot, camera_ior_squared: 1.0.into() }, ..Self::zeroed() }
    }

    #[inline(always)]
    pub fn lacks_guides(&self) -> Mask<L> {
        !self.flags.has(GUIDED)
    }
}

pub struct CameraTransport<'a, L: Lanes> {
    pub world: &'a World,
    max_bounces: u32,
    pub photons: Reading<'a>,
    pub samples: SampleBuffer,
    pub shadows: ShadowWave<'a, L>,
    pub gather_points: Queue<L, GatherPoint<L>>,
}

impl<'a, L: Lanes> CameraTransport<'a, L> {
    pub fn new(settings: TraceSettings<'a>, photons: Reading<'a>) -> Self {
        let TraceSettings { world, max_bounces, .. } = settings;
        let (samples, gather_points) = Default::default();
        Self {
            world,
            max_bounces,
            photons,
            samples,
            shadows: ShadowWave::new(settings),
            gather_points,
        }
    }

    /// Next-event estimation. `history` is what the path would have on reaching the light.
    fn sample_light<B: Bsdf<L>>(
        &mut self,
        vertex: &Vertex<L, CameraState<L>, B>,
        live: Mask<L>,
        history: History<L>,
    ) {
        if self.world.lights.count() == 0 {
            return;
        }
        kernel!(L, {
            let Vertex { interaction, bsdf, .. } = *vertex;
            let Path { sampler, bounces, throughput, payload, .. } = interaction.path;
            let numbers = (
                sampler.number(bounces, Dimension::Light),
                sampler.pair(bounces, Dimension::LightPosition),
            );
            let light = self.world.sample_light(interaction.at.point, numbers, live);
            let (eval, lift) = eval_past_terminator(self.world, vertex, &light);
            let mis = light.is_delta.select(1.0.into(), power_heuristic(light.pdf, eval.pdf))
                * self.photons.own_share(light.emitter, history);
            let throughput = throughput * eval.value * light.radiance * (mis / light.pdf);
            let counts = live & light.pdf.gt(0.0) & throughput.largest().gt(0.0);

            let below = light.direction.dot(bsdf.geometry().geometric).lt(0.0);
            let transmitted = below & lift.length_squared().eq(0.0);
            let path = interaction.spawn(light.direction, transmitted).carrying(payload.delivery);
            let origin = path.ray.origin + lift;
            let far = light.distance - (origin - interaction.at.point).length();
            let ray = RaySegment { origin, far, ..path.ray };
            self.shadows.paths.push(counts, Path { ray, throughput, ..path });
        })
    }
}

impl<L: Lanes> Transport<L> for CameraTransport<'_, L> {
    type Payload = CameraState<L>;

    #[inline(always)]
    fn scatter<B: Bsdf<L>>(
        &mut self,
        vertex: &Vertex<L, CameraState<L>, B>,
        sample: BsdfSample<L>,
    ) -> CameraPath<L> {
        let Vertex { interaction, bsdf, shading, live } = *vertex;
        let mut path = interaction.spawn(sample.direction, sample.transmitted);
        let (state, arriving) = (&mut path.payload, &interaction.path);
        path.throughput = arriving.throughput * sample.weight;
        let focuses;
        (state.history, focuses) = state.history.after(self.world, vertex, &sample);
        state.pdf = 0.0.into();
        if !B::HAS_NON_DELTA {
            return path;
        }
        state.pdf = sample.is_delta.select(0.0.into(), bsdf.eval(sample.direction).pdf);
        let lit = live & arriving.bounces.lt(self.max_bounces);
        self.sample_light(vertex, lit, focuses.select(state.history, History::zeroed()));
        if shading.has_opaque_base() && self.photons.any() {
            let weight = state.delivery.weight(self.world, arriving) * bsdf.diffuse_albedo();
            let (point, normal) = (interaction.at.point, bsdf.geometry().geometric);
            self.gather_points
                .push(lit, GatherPoint { point, normal, weight, slot: state.delivery.slot });
        }

        let blurs = sample.diffuse | vertex.roughness(self.world).gt(BLURRING_ALPHA);
        state.flags = blurs.select(state.flags | BLURRED, state.flags);
        let guides = (Mask::splat(shading.has_opaque_base()) | state.flags.has(BLURRED))
            & state.lacks_guides();
        let albedo = match shading {
            Shading::Glossy => arriving.throughput * bsdf.diffuse_albedo(),
            _ => path.throughput,
        };
        self.samples.guide(live & guides, state.delivery.slot, albedo, bsdf.geometry().shading);
        state.flags = guides.select(state.flags | GUIDED, state.flags);
        path
    }

    #[inline(always)]
    fn leave_bubble(
        &mut self,
        entry: &PathHit<L, CameraState<L>>,
        normal: Vector<L>,
        onward: &mut CameraPath<L>,
        live: Mask<L>,
    ) {
        let (world, state) = (self.world, &mut onward.payload);
        // A hollow shows as itself, while a lens shows what lies behind it.
        let inside =
            world.surface(world.primitives.tag(entry.crossing.primitive()).object()).medium;
        let is_hollow =
            world.media.get(inside).ior.lt(world.media.get(entry.path.media.winner).ior);
        let guides = live & is_hollow & state.lacks_guides();
        self.samples.guide(guides, state.delivery.slot, entry.path.throughput, normal);
        state.flags = guides.select(state.flags | GUIDED, state.flags);
        (state.history, state.pdf) = (state.history.after_bubble(), 0.0.into());
    }
}
