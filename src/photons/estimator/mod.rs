//! What camera paths take from photons: merges at rough vertices and collisions, and reads of the
//! radiance cache.

mod collision;
mod merge;
mod spheres;

use super::beams::{BeamTree, MergeRadius};
use super::cache::{Cells, PixelFootprint, RadianceCache};
use super::learning::CameraLog;
use super::mis::{Lobe, Weights, hypotenuse, steering_gain};
use super::tree::{PhotonSearch, PhotonTree};
use super::{EmissionGuide, LightRay};
use crate::math::Vector;
use crate::optics::Bsdf;
use crate::sampling::Aim;
use crate::simd::{Float, Int, Lanes, MAX_WIDTH, Mask, One, Record, inlined, kernel, record};
use crate::wavefront::Vertex;
use crate::world::World;
use std::f32::consts::PI;
use std::sync::Arc;

/// After a diffuse bounce a path's footprint grows by this much for each unit of length.
const WIDEST_SPREAD: f32 = 0.015;

/// The caustic photons of one pass.
pub struct Caustics {
    pub tree: PhotonTree,
    pub beams: BeamTree,
    pub guide: EmissionGuide,
    /// The number of photons that MIS reckons with.
    pub weighed_as: f32,
    pub radius: MergeRadius,
}

impl Caustics {
    pub fn kept(&self) -> usize {
        self.tree.len() + self.beams.len()
    }
}

/// The radiance cache of one level.
pub struct Cache {
    pub cells: Arc<Cells>,
    pub radiance: RadianceCache,
    pub guide: EmissionGuide,
    pub clouds: Aim,
    pub weighed_as: f32,
    /// For each light, the bits of the `f32` trust in the cache.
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
    pub struct MisState<L> {
        /// Its footprint, as a ray cone (Amanatides 1984).
        width: Float<L>,
        spread: Float<L>,
        pub weights: Weights<L>,
    }
}

const STATE_WORDS: usize = <MisState<One> as Record<One>>::WORDS;

/// One thread's use of the photons. MIS states lie here, by slot, and not in the queues, so that a
/// render without photons does not carry them.
pub struct Estimator<'a> {
    world: &'a World,
    pub lighting: Lighting<'a>,
    states: Vec<[u32; STATE_WORDS]>,
    search: PhotonSearch,
    pub log: CameraLog,
}

impl<L: Lanes> MisState<L> {
    /// The MIS state past a lobe, or a sphere, that fans rays out by this angle.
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
        Self {
            world,
            lighting,
            states: Vec::new(),
            search: PhotonSearch::default(),
            log: CameraLog::default(),
        }
    }

    /// Begins the MIS states of some new paths.
    pub fn start(&mut self, slots: std::ops::Range<usize>) {
        let (PixelFootprint { width, spread, .. }, mut words) =
            (self.lighting.pixel, [0; STATE_WORDS]);
        let mis =
            MisState::<One> { width: width.into(), spread: spread.into(), ..MisState::zeroed() };
        mis.write(|at, word| words[at] = word.get());
        self.states.resize(self.states.len().max(slots.end), words);
        self.states[slots].fill(words);
    }

    /// The MIS state of a path that has come some distance from its last vertex.
    #[inline(always)]
    pub fn state<L: Lanes>(&self, slot: Int<L>, distance: Float<L>) -> MisState<L> {
        let mis: MisState<L> = slot.row_of(self.states.as_flattened());
        MisState { width: mis.spread.mul_add(distance, mis.width), ..mis }
    }

    #[inline(always)]
    pub fn store<L: Lanes>(&mut self, lanes: Mask<L>, slot: Int<L>, mis: MisState<L>) {
        let (slots, mut columns) = (slot.to_array(), [[0; MAX_WIDTH]; STATE_WORDS]);
        mis.write(inlined!(|word, lanes| columns[word] = lanes.to_array()));
        for lane in lanes.lanes() {
            self.states[slots[lane] as usize] = std::array::from_fn(|word| columns[word][lane]);
        }
    }

    /// The share of a light that photons leave to a path.
    ///
    /// `extent` is as in [`LightRay::extent`], and `ior` the index around the light. `bsdf_pdf` is
    /// that of the path's last direction, or 0 after a delta lobe, and `from` its last vertex.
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
        mis: &MisState<L>,
        vertex: &Vertex<L, P, B>,
    ) -> Float<L> {
        let (at, geometry) = (&vertex.interaction.at, vertex.bsdf.geometry());
        let mut widest = at.object.look_up(self.lighting.widest_merge).as_float();
        let on_triangle = self.world.primitives.is_triangle(at.primitive);
        if !(on_triangle | !vertex.live).all() {
            widest =
                on_triangle.select(widest, self.world.primitives.sphere(at.primitive).radius * 0.5);
        }
        let scale = self.lighting.caustics.map_or(1.0, |caustics| caustics.radius.scale);
        (mis.width * scale / geometry.view.dot(geometry.geometric).max(0.3).sqrt().sqrt())
            .min(widest * scale.min(1.0))
    }

    /// The MIS state of a path that leaves a rough vertex in a direction that it draws with `pdf`.
    #[inline(always)]
    pub fn scattered<L: Lanes, P: Record<L>, B: Bsdf<L>>(
        &self,
        mis: &MisState<L>,
        vertex: &Vertex<L, P, B>,
        (direction, pdf): (Vector<L>, Float<L>),
    ) -> MisState<L> {
        let (lobe, mut weights) = (self.lobe(vertex, direction, pdf), mis.weights);
        if self.lighting.caustics.is_some() {
            weights = weights.after(lobe, self.radius(mis, vertex).squared() * PI);
        }
        if let Some(cache) = self.lighting.cache
            && vertex.shading.has_opaque_base()
            && (vertex.live & weights.bin.gt(0.0)).any()
        {
            let (point, geometry) = (vertex.interaction.at.point, vertex.bsdf.geometry());
            let gain = steering_gain(&cache.clouds, [point, geometry.view], geometry.geometric);
            weights.bin = weights.bin.gt(0.0).select(weights.bin * gain, weights.bin);
        }
        MisState { weights, ..*mis }.widened(lobe.0.sqrt() * WIDEST_SPREAD)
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
}
