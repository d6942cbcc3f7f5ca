//! What a camera path does at each vertex: next-event estimation (NEE), taking light from photons, and
//! writing the denoiser's guides.

use super::terminator::eval_past_terminator;
use crate::accel::PrimitiveId;
use crate::film::SampleBuffer;
use crate::math::Vector;
use crate::optics::{Bsdf, BsdfSample};
use crate::photons::learning::Visit;
use crate::photons::{Estimator, LightRay, Lighting, Trail};
use crate::sampling::{Dimension, power_heuristic};
use crate::simd::{Float, Int, Lanes, Mask, Record, kernel, record};
use crate::wavefront::{
    Delivery, Interaction, Path, PathHit, RaySegment, ShadowWave, TraceSettings, Transport, Vertex,
};
use crate::world::{EmitterKind, Role, Shading, World};

/// A reflection that is rougher than this shows no detail.
const BLURRING_ALPHA: f32 = 0.08;

/// The path has been scattered so widely that it resolves no detail.
const BLURRED: u32 = 1;
/// Its guides for the denoiser are written.
const GUIDED: u32 = 2;
/// It no longer sees through to the background. This is kept only if compositing is used.
const TURNED: u32 = 4;

record! {
    pub struct CameraState<L> {
        pub delivery: Delivery<L>,
        /// The pdf of its last direction, or 0 if light sampling could not have found that.
        pub pdf: Float<L>,
        flags: Int<L>,
    }
}

pub type CameraPath<L> = Path<L, CameraState<L>>;
type CameraVertex<'a, L, B> = Vertex<'a, L, CameraState<L>, B>;

impl<L: Lanes> CameraState<L> {
    #[inline(always)]
    pub fn new(slot: Int<L>, scale: Float<L>) -> Self {
        Self { delivery: Delivery { slot, scale }, ..Self::zeroed() }
    }

    /// As the [compositor](super::compositor) defines it.
    #[inline(always)]
    pub fn sees_through(&self) -> Mask<L> {
        !self.flags.has(TURNED)
    }

    #[inline(always)]
    pub fn lacks_guides(&self) -> Mask<L> {
        !self.flags.has(GUIDED)
    }
}

pub struct CameraTransport<'a, L: Lanes> {
    pub world: &'a World,
    max_bounces: u32,
    pub photons: Option<Estimator<'a>>,
    pub samples: SampleBuffer,
    pub shadows: ShadowWave<'a, L>,
    /// The rays from vertices toward the photons that they merge with.
    pub merges: ShadowWave<'a, L>,
}

impl<L: Lanes> Transport<L> for CameraTransport<'_, L> {
    type Payload = CameraState<L>;

    #[inline(always)]
    fn scatter<B: Bsdf<L>>(
        &mut self,
        vertex: &CameraVertex<L, B>,
        sample: BsdfSample<L>,
        _: &impl Fn(&Interaction<L, CameraState<L>>) -> B,
    ) -> CameraPath<L> {
        let Vertex { interaction, bsdf, shading, live } = *vertex;
        let mut path = interaction.spawn(sample.direction, sample.transmitted);
        path.throughput = path.throughput * sample.weight;
        path.payload.pdf = 0.0.into();
        self.note_turn(&mut path.payload, interaction.at.object, sample.transmitted);
        if B::HAS_NON_DELTA {
            path.payload.pdf = sample.is_delta.select(0.0.into(), bsdf.eval(sample.direction).pdf);
            self.write_guides(vertex, &sample, &mut path);
        }
        let lit = live & interaction.path.bounces.lt(self.max_bounces);
        if self.photons.is_none() {
            if B::HAS_NON_DELTA {
                self.sample_light(
                    &Vertex { live: lit, ..*vertex },
                    interaction.path.throughput,
                    None,
                );
            }
            return path;
        }

        // Copies, so that a render without photons can keep the originals in registers.
        let (interaction, bsdf) = (&{ *interaction }, &{ *bsdf });
        let (at, mut onward) = (&interaction.at, path);
        let is_dielectric = Mask::splat(matches!(shading, Shading::Polished | Shading::Rough));
        let on_sphere = live & is_dielectric & !self.world.primitives.is_triangle(at.primitive);
        let (enters, leaves) = (
            on_sphere & interaction.from_front,
            on_sphere & (interaction.from_front ^ sample.transmitted),
        );
        let (mut trail, factor) = self.arrive(
            &interaction.path,
            (at.point, at.primitive),
            [live, enters],
            !B::HAS_NON_DELTA,
        );
        onward.throughput = onward.throughput * factor;
        if B::HAS_NON_DELTA {
            let vertex = Vertex { interaction, bsdf, shading, live: lit };
            trail = self.light_with_photons(&vertex, (trail, factor), &onward);
        }
        self.depart(trail, path.payload.delivery.slot, at.primitive, [live, leaves]);
        Path { throughput: onward.throughput, ..path }
    }

    #[inline(always)]
    fn leave_bubble(
        &mut self,
        entry: &PathHit<L, CameraState<L>>,
        normal: Vector<L>,
        onward: &mut CameraPath<L>,
        live: Mask<L>,
    ) {
        let (world, state, sphere) = (self.world, &mut onward.payload, entry.crossing.primitive());
        // The way straight through a sphere is two bounces.
        let transmitted = onward.bounces.eq(entry.path.bounces + 2);
        self.note_turn(state, world.primitives.tag(sphere).object(), transmitted);
        // A hollow shows as itself, while a lens shows what lies behind it.
        let inside = world.surface(world.primitives.tag(sphere).object()).medium;
        let is_hollow =
            world.media.get(inside).ior.lt(world.media.get(entry.path.media.winner).ior);
        let guides = live & is_hollow & state.lacks_guides();
        self.samples.guide(guides, state.delivery.slot, entry.path.throughput, normal);
        (state.flags, state.pdf) = (guides.select(state.flags | GUIDED, state.flags), 0.0.into());
        if self.photons.is_some() {
            let point = entry.path.ray.at(entry.distance);
            let (trail, factor) = self.arrive(&{ entry.path }, (point, sphere), [live; 2], true);
            onward.throughput = onward.throughput * factor;
            self.depart(trail, onward.payload.delivery.slot, sphere, [live; 2]);
        }
    }
}

impl<'a, L: Lanes> CameraTransport<'a, L> {
    pub fn new(settings: TraceSettings<'a>, lighting: Option<Lighting<'a>>) -> Self {
        let TraceSettings { world, max_bounces, .. } = settings;
        let photons = lighting.map(|lighting| Estimator::new(world, lighting));
        Self {
            world,
            max_bounces,
            photons,
            samples: SampleBuffer::default(),
            shadows: ShadowWave::new(settings),
            merges: ShadowWave::new(settings),
        }
    }

    #[inline(always)]
    fn note_turn(&self, state: &mut CameraState<L>, object: Int<L>, transmitted: Mask<L>) {
        if self.world.compositing.is_used() {
            state.flags =
                self.shows_through(object, transmitted).select(state.flags, state.flags | TURNED);
        }
    }

    /// Whether a path that saw through still does once it has left an object.
    #[inline(always)]
    fn shows_through(&self, object: Int<L>, transmitted: Mask<L>) -> Mask<L> {
        let compositing = &self.world.compositing;
        transmitted
            & !compositing.has_role(object, Role::Bubbles)
            & !compositing.has_role(object, Role::Catcher)
    }

    /// Next-event estimation, for a path that arrives with this throughput.
    fn sample_light<B: Bsdf<L>>(
        &mut self,
        vertex: &CameraVertex<L, B>,
        throughput: Vector<L>,
        trail: Option<&Trail<L>>,
    ) {
        if self.world.lights.count() == 0 {
            return;
        }
        kernel!(L, {
            let (Vertex { interaction, bsdf, live, .. }, world) = (*vertex, self.world);
            let (Path { sampler, bounces, payload, .. }, from) =
                (interaction.path, interaction.at.point);
            let numbers = (
                sampler.number(bounces, Dimension::Light),
                sampler.pair(bounces, Dimension::LightPosition),
            );
            let light = world.sample_light(from, numbers, live);
            let (eval, lift) = eval_past_terminator(world, vertex, &light);
            let mis = light.is_delta.select(1.0.into(), power_heuristic(light.pdf, eval.pdf));
            let mut throughput = throughput * eval.value * light.radiance * (mis / light.pdf);
            let mut counts = live & light.pdf.gt(0.0) & throughput.largest().gt(0.0);

            let below = light.direction.dot(bsdf.geometry().geometric).lt(0.0);
            if world.compositing.hides_sky() {
                let is_sky = world.lights.emitter(light.emitter).is(EmitterKind::Environment);
                let transmitted = below & Mask::splat(!vertex.shading.is_opaque());
                let sees_through =
                    payload.sees_through() & self.shows_through(interaction.at.object, transmitted);
                counts = counts & !(is_sky & sees_through);
            }
            let path = interaction.spawn(light.direction, below & lift.length_squared().eq(0.0));
            if let Some((photons, trail)) = self.photons.as_ref().zip(trail) {
                let weights = photons.scattered(trail, vertex, (light.direction, eval.pdf)).weights;
                let point = light
                    .distance
                    .is_finite()
                    .select(light.direction.mul_add(light.distance, from), from);
                let ray = LightRay {
                    light: light.emitter,
                    point,
                    direction: -light.direction,
                    primitive: light.primitive,
                    normal: light.normal,
                };
                let direction_pdf = light.is_delta.select(
                    0.0.into(),
                    light.pdf / world.lights.emitter(light.emitter).probability,
                );
                let emitted = (
                    &ray,
                    ray.extent(world, direction_pdf),
                    world.media.get(path.media.winner).ior,
                );
                throughput = throughput
                    * photons.left_to_paths(
                        &weights,
                        emitted,
                        (from, eval.pdf),
                        counts & eval.pdf.gt(0.0),
                    );
            }
            let origin = path.ray.origin + lift;
            let ray =
                RaySegment { origin, far: light.distance - (origin - from).length(), ..path.ray };
            self.shadows
                .paths
                .push(counts, Path { ray, throughput, ..path.carrying(payload.delivery) });
        })
    }

    /// Lights a rough vertex by next-event estimation and by a merge. Returns the trail of the path that
    /// goes `onward`.
    fn light_with_photons<B: Bsdf<L>>(
        &mut self,
        vertex: &CameraVertex<L, B>,
        (trail, factor): (Trail<L>, Float<L>),
        onward: &CameraPath<L>,
    ) -> Trail<L> {
        kernel!(L, {
            let (state, throughput) =
                (vertex.interaction.path.payload, vertex.interaction.path.throughput * factor);
            self.sample_light(vertex, throughput, Some(&trail));
            let Some(photons) = &mut self.photons else { return trail };
            let importance = (throughput * state.delivery.scale, !state.flags.has(BLURRED));
            if let Some((found, path)) = photons.merge(&trail, vertex, importance) {
                let path = Path { throughput: throughput * path.throughput, ..path };
                self.merges.paths.push(found, path.carrying(state.delivery));
            }
            photons.log.rough_vertices += vertex.live.count();
            let pdf = onward.payload.pdf;
            pdf.gt(0.0)
                .select(photons.scattered(&trail, vertex, (onward.ray.direction, pdf)), trail)
        })
    }

    /// Brings the trails of the `live` paths up to a vertex, and reads the cache for those that enter a
    /// sphere there. Returns the trails, and the factor on the paths' throughput.
    fn arrive(
        &mut self,
        path: &CameraPath<L>,
        (point, primitive): (Vector<L>, PrimitiveId<L>),
        [live, enters]: [Mask<L>; 2],
        is_polished: bool,
    ) -> (Trail<L>, Float<L>) {
        kernel!(L, {
            let Some(photons) = &mut self.photons else { return (Trail::zeroed(), 1.0.into()) };
            let Delivery { slot, scale } = path.payload.delivery;
            let mut trail = photons.trail(slot, (point - path.ray.origin).length());
            if photons.lighting.is_survey() {
                let object = self.world.primitives.tag(primitive).object().to_array();
                let importance = path.throughput.mean().to_array();
                let visit = |lane: usize| Visit {
                    object: object[lane],
                    point: point.lane(lane),
                    importance: importance[lane],
                };
                photons.log.visits.extend(live.lanes().map(visit));
            }
            if enters.any()
                && let Some((light, factor)) = photons.enter_sphere(
                    &mut trail,
                    (path, scale),
                    (primitive, enters),
                    is_polished,
                )
            {
                self.samples.add(enters & light.largest().gt(0.0), slot, light);
                return (trail, factor);
            }
            (trail, 1.0.into())
        })
    }

    /// Keeps the trails of the `live` paths, some of which leave a sphere.
    fn depart(
        &mut self,
        mut trail: Trail<L>,
        slot: Int<L>,
        sphere: PrimitiveId<L>,
        [live, leaves]: [Mask<L>; 2],
    ) {
        kernel!(L, {
            let Some(photons) = &mut self.photons else { return };
            if leaves.any() {
                trail = leaves
                    .select(trail.past_sphere(self.world.primitives.sphere(sphere).radius), trail);
            }
            photons.store(live, slot, trail);
        })
    }

    /// The guides are those of the first surface that is opaque or blurs.
    #[inline(always)]
    fn write_guides<B: Bsdf<L>>(
        &mut self,
        vertex: &CameraVertex<L, B>,
        sample: &BsdfSample<L>,
        onward: &mut CameraPath<L>,
    ) {
        let (Vertex { interaction, bsdf, shading, live }, state) = (*vertex, &mut onward.payload);
        let blurs = sample.diffuse | vertex.roughness(self.world).gt(BLURRING_ALPHA);
        state.flags = blurs.select(state.flags | BLURRED, state.flags);
        let guides = (Mask::splat(shading.has_opaque_base()) | state.flags.has(BLURRED))
            & state.lacks_guides();
        let albedo = match shading {
            Shading::Glossy => interaction.path.throughput * bsdf.diffuse_albedo(),
            _ => onward.throughput,
        };
        self.samples.guide(live & guides, state.delivery.slot, albedo, bsdf.geometry().shading);
        state.flags = guides.select(state.flags | GUIDED, state.flags);
    }
}
