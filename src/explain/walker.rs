//! Following a ray with the renderer's own stages, in a wave of one path.
//!
//! The wave decides what is hit, which surfaces are flush and which medium wins, and reports that
//! to a [`PathObserver`]. The walker only names what happened, and refracts where a render would
//! choose at random.

use super::aim::first_ray;
use super::{Aim, Ending, Outcome, Presence, Step, Walk};
use crate::accel::{Backend, Crossing, Query};
use crate::error::Result;
use crate::math::{Vector, double};
use crate::optics::{Bsdf, Fresnel};
use crate::simd::{Float, IndexList, Int, Isa, Machine, Mask, One, Record};
use crate::wavefront::{Interaction, Path, PathObserver, Resolution, TraceSettings, Wave};
use crate::world::{MediumSummary, Shading, World};
use std::collections::BTreeMap;
use ultraviolet::DVec3;

/// The walker's path needs no payload.
type Unused = Int<One>;

/// One interface, as the wave reported it.
struct Resolved {
    interaction: Interaction<One, Unused>,
    is_true_hit: bool,
    passes: bool,
    medium_error: bool,
}

struct Walker<'a> {
    world: &'a World,
    summaries: Vec<MediumSummary>,
    /// By medium number, the solids that the ray is in.
    solids: BTreeMap<u32, i32>,
    /// The surfaces of the present interface, with their distances.
    crossings: Vec<(f32, Crossing<One>)>,
    resolved: Option<Resolved>,
    /// The length of the path up to the origin of its present ray.
    travelled: f64,
    steps: Vec<Step>,
}

/// Follows a ray through true and false hits, until it leaves the scene, meets something opaque,
/// or has taken `most_steps`. A rough dielectric is crossed as if it were polished.
pub fn explain(world: &World, aim: Aim, most_steps: usize) -> Result<Walk> {
    let ray = first_ray(world, aim)?;
    let (machine, backend) = (Machine::new(Isa::Portable)?, Backend::Scalar);
    let mut wave = Wave::new(TraceSettings { world, machine, backend, max_bounces: 0 });
    let mut walker = Walker {
        world,
        summaries: world.summary().media,
        solids: BTreeMap::new(),
        crossings: Vec::new(),
        resolved: None,
        travelled: 0.0,
        steps: Vec::new(),
    };
    wave.start(Mask::splat(true), Path { ray, throughput: 1.0.into(), ..Path::zeroed() }, true);
    wave.launch(|_| {}, &mut walker);
    let media = walker.media();
    let ending = loop {
        match walker.advance(&mut wave) {
            Some(ending) => break ending,
            None if walker.steps.len() >= most_steps => break Ending::StepLimit,
            None => {}
        }
    };
    let (from, direction) = (to_f64(ray.origin) + world.origin, to_f64(ray.direction));
    Ok(Walk { from: from.into(), direction: direction.into(), media, steps: walker.steps, ending })
}

fn to_f64(vector: Vector<One>) -> DVec3 {
    double(vector.lane(0))
}

impl PathObserver<One, Unused> for Walker<'_> {
    const SEES_EVERY_SURFACE: bool = true;

    fn immersed(&mut self, lanes: Mask<One>, crossing: Crossing<One>) {
        if lanes.any() {
            self.count(crossing);
        }
    }

    fn crossed(&mut self, _: Mask<One>, distance: Float<One>, crossing: Crossing<One>) {
        self.crossings.push((distance.get(), crossing));
    }

    fn resolved(&mut self, resolution: Resolution<One, Unused>) {
        self.resolved = resolution.closed.any().then(|| Resolved {
            interaction: *resolution.interaction,
            is_true_hit: resolution.is_true_hit.any(),
            passes: resolution.passes.any(),
            medium_error: resolution.medium_error.any(),
        });
    }
}

impl Walker<'_> {
    /// Takes the path through one interface, and writes a step for each of its surfaces.
    fn advance(&mut self, wave: &mut Wave<One, Unused>) -> Option<Ending> {
        self.crossings.clear();
        wave.intersect(Query::Closest);
        wave.resolve_media(self);
        wave.shaded.iter_mut().for_each(IndexList::clear);
        let Some(resolved) = self.resolved.take() else { return Some(Ending::Escaped) };

        let (outcome, reflectance, onward) = self.transmit(&resolved);
        self.write(&resolved, (outcome, reflectance), &onward);
        if !resolved.passes {
            self.travelled += f64::from(self.crossings[0].0);
            wave.paths.push(Mask::splat(true), onward);
        }
        (outcome == Outcome::Stopped).then_some(Ending::Stopped)
    }

    /// What the interface does, the share of the light that it reflects, and the path beyond it.
    fn transmit(&self, resolved: &Resolved) -> (Outcome, f32, Path<One, Unused>) {
        let Resolved { interaction, passes, .. } = resolved;
        if *passes {
            return (
                Outcome::Straight,
                0.0,
                Path { media: interaction.media_beyond, ..interaction.path },
            );
        }
        let surface = self.world.surface(interaction.at.object);
        if surface.shading.eq(Shading::Thin as u32).any() {
            let onward = interaction.spawn(interaction.path.ray.direction, Mask::splat(true));
            return (Outcome::Straight, 0.0, onward);
        }
        if surface.medium.get() == 0 {
            return (Outcome::Stopped, 0.0, interaction.path);
        }
        let bsdf = interaction.smooth_dielectric(self.world);
        let cos = bsdf.geometry.view.dot(bsdf.geometry.shading).max(0.0);
        // With the highest random number the sample refracts, unless reflection is total.
        let sample = bsdf.sample(1f32.next_down().into(), [0.0.into(); 2]);
        let outcome =
            if sample.transmitted.any() { Outcome::Refracted } else { Outcome::TotallyReflected };
        let onward = interaction.spawn(sample.direction, sample.transmitted);
        (outcome, Fresnel::new(cos, bsdf.eta).reflectance.get(), onward)
    }

    fn write(
        &mut self,
        resolved: &Resolved,
        (outcome, reflectance): (Outcome, f32),
        onward: &Path<One, Unused>,
    ) {
        let &Resolved { interaction, is_true_hit, medium_error, .. } = resolved;
        let (world, crossings) = (self.world, self.crossings.clone());
        if matches!(outcome, Outcome::Straight | Outcome::Refracted) && !medium_error {
            crossings.iter().for_each(|&(_, crossing)| self.count(crossing));
        }
        let ior = |medium: Int<One>| world.media.get(medium).ior.get();
        let (here, after) = (ior(interaction.path.media.winner), ior(onward.media.winner));
        let beyond =
            if outcome == Outcome::Stopped { here } else { ior(interaction.media_beyond.winner) };
        let is_shaded = |(_, crossing): &(f32, Crossing<One>)| {
            crossing.primitive().eq(interaction.at.primitive).any()
        };
        let leading = crossings.iter().position(is_shaded).unwrap_or(0);
        let interface = self.steps.last().map_or(1, |step| step.interface + 1);
        for (place, (distance, crossing)) in crossings.into_iter().enumerate() {
            let (leads, object) = (place == leading, self.object(crossing).get() as usize);
            let ior_after = if place < leading { here } else { after };
            self.steps.push(Step {
                distance: self.travelled + f64::from(distance),
                point: (to_f64(interaction.path.ray.at(distance.into())) + world.origin).into(),
                object: world.objects[object].name.clone(),
                entering: crossing.entering().any(),
                shaded: leads && is_true_hit,
                interface,
                outcome: if leads { outcome } else { Outcome::Straight },
                ior_before: if place <= leading { here } else { after },
                ior_after,
                ior_beyond: if leads { beyond } else { ior_after },
                reflectance: if leads { reflectance } else { 0.0 },
                direction: to_f64(onward.ray.direction).into(),
                media: self.media(),
                medium_error,
                object_index: object,
            });
        }
    }

    fn count(&mut self, crossing: Crossing<One>) {
        let medium = self.world.surface(self.object(crossing)).medium.get();
        *self.solids.entry(medium).or_default() += if crossing.entering().any() { 1 } else { -1 };
    }

    /// Media are numbered from 1 in the order in which they win.
    fn media(&self) -> Vec<Presence> {
        let present = self.solids.iter().filter(|&(&medium, &solids)| medium > 0 && solids != 0);
        let named = present.map(|(&medium, &solids)| {
            let MediumSummary { name, priority, .. } = self.summaries[medium as usize - 1].clone();
            Presence { name, priority, solids: solids.unsigned_abs() }
        });
        named.collect()
    }

    fn object(&self, crossing: Crossing<One>) -> Int<One> {
        self.world.primitives.tag(crossing.primitive()).object()
    }
}
