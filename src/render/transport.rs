//! The camera's direction of transport: what a camera path carries, and what it does at each
//! vertex.

use super::reflection::{self, UNDRAWN};
use crate::film::SampleBuffer;
use crate::math::Vector;
use crate::optics::{Bsdf, BsdfSample, ShadingGeometry};
use crate::photons::{Estimator, Lighting};
use crate::simd::{Float, Int, Lanes, Mask, Record, record};
use crate::wavefront::{
    Delivery, Interaction, Path, PathHit, ROULETTE_BELOW, ShadowWave, TraceSettings, Transport,
    Vertex,
};
use crate::world::{Role, Shading, World};

/// A reflection that is rougher than this shows no detail.
const BLURRING_ALPHA: f32 = 0.08;

/// A direction whose pdf is under this lies in a lobe that is wider than a bin of the cache.
const DIFFUSING_PDF: f32 = 16.0;

/// Roulette would undo the steering of reflections toward lights, so a sharp path plays it late.
const SHARP_ROULETTE_BELOW: f32 = 0.02;

/// The path has been scattered so widely that it resolves no detail.
const BLURRED: u32 = 1;
/// Its guides for the denoiser are written.
const GUIDED: u32 = 2;
/// It has turned away from the background behind its pixel. Only compositing needs this.
const TURNED: u32 = 4;
/// It has met a lone sphere, after which neighbouring paths soon part.
const MET_SPHERE: u32 = 1 << 8;
/// It has left a lobe that is wider than a bin of the radiance cache.
const DIFFUSED: u32 = 1 << 9;

record! {
    pub struct CameraState<L> {
        pub delivery: Delivery<L>,
        /// The pdf of its last direction, or 0 if light sampling could not have found that.
        pub pdf: Float<L>,
        flags: Int<L>,
        /// The number that decides its next [reflection](super::reflection).
        pub choice: Float<L>,
    }
}

pub type CameraPath<L> = Path<L, CameraState<L>>;
pub type CameraVertex<'a, L, B> = Vertex<'a, L, CameraState<L>, B>;

impl<L: Lanes> CameraState<L> {
    #[inline(always)]
    pub fn new(slot: Int<L>, scale: Float<L>) -> Self {
        Self { delivery: Delivery { slot, scale }, ..Self::zeroed() }
    }

    /// Whether it still shows what lies behind its pixel: see the [compositor](super::compositor).
    #[inline(always)]
    pub fn sees_through(&self) -> Mask<L> {
        !self.flags.has(TURNED)
    }

    /// The state of a path that a cloudy medium has scattered into a direction with this pdf.
    #[inline(always)]
    pub fn collided(self, pdf: Float<L>) -> Self {
        Self { pdf, choice: UNDRAWN.into(), flags: (BLURRED | GUIDED | TURNED).into(), ..self }
    }

    /// Whether it has met only surfaces that keep an image.
    #[inline(always)]
    pub fn is_sharp(&self) -> Mask<L> {
        !self.flags.has(BLURRED | MET_SPHERE)
    }

    #[inline(always)]
    pub fn is_blurred(&self) -> Mask<L> {
        self.flags.has(BLURRED)
    }

    #[inline(always)]
    pub fn is_diffused(&self) -> Mask<L> {
        self.flags.has(DIFFUSED)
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
    fn reflects(
        &self,
        interaction: &mut Interaction<L, CameraState<L>>,
        geometry: &ShadingGeometry<L>,
        reflectance: Float<L>,
        number: Float<L>,
    ) -> Mask<L> {
        reflection::reflects(self.world, interaction, geometry, (reflectance, number))
    }

    #[inline(always)]
    fn roulette_below(&self, state: &CameraState<L>) -> Float<L> {
        state.is_sharp().select(SHARP_ROULETTE_BELOW.into(), ROULETTE_BELOW.into())
    }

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
            path.payload.choice = UNDRAWN.into();
            path.payload.pdf = sample.is_delta.select(0.0.into(), bsdf.eval(sample.direction).pdf);
            let CameraState { pdf, flags, delivery, .. } = path.payload;
            let diffuses = pdf.gt(0.0) & pdf.lt(DIFFUSING_PDF);
            path.payload.flags = diffuses.select(flags | DIFFUSED, flags);
            self.write_guides(vertex, &sample, &mut path);
            // A shadow ray and a merge each cost about what a ray of the path does.
            self.samples.count_rays(live, delivery.slot, 1 + u32::from(self.photons.is_some()));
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
        let (mut mis, factor) = self.arrive(
            &interaction.path,
            (at.point, at.primitive),
            [live, enters],
            !B::HAS_NON_DELTA,
        );
        onward.throughput = onward.throughput * factor;
        if B::HAS_NON_DELTA {
            let vertex = Vertex { interaction, bsdf, shading, live: lit };
            mis = self.light_with_photons(&vertex, (mis, factor), &onward);
        }
        self.depart(mis, path.payload.delivery.slot, at.primitive, [live, leaves]);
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
        (state.flags, state.choice) = (state.flags | MET_SPHERE, UNDRAWN.into());
        if self.photons.is_some() {
            let point = entry.path.ray.at(entry.distance);
            let (mis, factor) = self.arrive(&{ entry.path }, (point, sphere), [live; 2], true);
            onward.throughput = onward.throughput * factor;
            self.depart(mis, onward.payload.delivery.slot, sphere, [live; 2]);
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
    pub(super) fn shows_through(&self, object: Int<L>, transmitted: Mask<L>) -> Mask<L> {
        let compositing = &self.world.compositing;
        transmitted
            & !compositing.has_role(object, Role::Bubbles)
            & !compositing.has_role(object, Role::Catcher)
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
