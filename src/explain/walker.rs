//! Following a ray with the renderer's own stages, in a wave of one path.
//!
//! The wave decides what is hit, which surfaces are flush, and which medium wins. The walker only
//! puts names to what happened.

use super::aim::first_leg;
use super::passage::{Passage, ior};
use super::{Aim, Ending, Outcome, Presence, Step, Walk};
use crate::accel::{Backend, Caster, Hit, Query, Ray};
use crate::error::Result;
use crate::math::{Vector, double};
use crate::simd::{Isa, Machine, Mask, One, Record};
use crate::wavefront::{Flow, Leg, Path, Rules, Wave};
use crate::world::{MediumSummary, Surface, World};
use std::collections::BTreeMap;
use ultraviolet::DVec3;

struct Walker<'a> {
    world: &'a World,
    wave: Wave<'a, One>,
    caster: Caster<'a>,
    summaries: Vec<MediumSummary>,
    /// By medium number, the solids that the ray is in.
    solids: BTreeMap<u32, i32>,
    /// The length of the path up to the origin of its present ray.
    travelled: f64,
    steps: Vec<Step>,
}

/// Follows a ray through true and false hits, until it leaves the scene, meets something opaque,
/// or has taken `most_steps`. A rough dielectric is crossed as if it were polished.
pub fn explain(world: &World, aim: Aim, most_steps: usize) -> Result<Walk> {
    let leg = first_leg(world, aim)?;
    let (machine, backend) = (Machine::new(Isa::Portable)?, Backend::Scalar);
    let mut walker = Walker {
        world,
        wave: Wave::new(
            Rules { world, machine, backend, max_bounces: 0 },
            Flow::FromCamera { by_photons: &[], own_glints: 1.0 },
        ),
        caster: Caster::on(&world.bvh, backend, machine),
        summaries: world.summary().media,
        solids: BTreeMap::new(),
        travelled: 0.0,
        steps: Vec::new(),
    };
    walker.start(leg);
    let media = walker.media();
    let ending = loop {
        match walker.advance() {
            Some(ending) => break ending,
            None if walker.steps.len() >= most_steps => break Ending::StepLimit,
            None => {}
        }
    };
    let (from, direction) = (wide(leg.origin) + world.origin, wide(leg.direction));
    Ok(Walk { from: from.into(), direction: direction.into(), media, steps: walker.steps, ending })
}

fn wide(vector: Vector<One>) -> DVec3 {
    double(vector.lane(0))
}

impl Walker<'_> {
    fn start(&mut self, leg: Leg<One>) {
        let path = Path { leg, throughput: 1.0.into(), ..Path::zeroed() };
        self.wave.start(Mask::splat(true), path, true);
        self.wave.launch();
        let mut behind = Leg { near: f32::NEG_INFINITY.into(), ..leg };
        while let Some(hit) = self.next_crossing(&mut behind).filter(|hit| hit.distance <= 0.0) {
            self.count(hit);
        }
    }

    /// Takes the path through one interface, and writes a step for each of its surfaces.
    fn advance(&mut self) -> Option<Ending> {
        let (path, errors) = (self.wave.paths.get(0).1, self.wave.counters.medium_errors);
        self.wave.advance();
        let mut leg = path.leg;
        let passage = Passage::take(&mut self.wave, self.world);
        let Some((passage, first)) = passage.zip(self.next_crossing(&mut leg)) else {
            return Some(Ending::Escaped);
        };
        let mut crossings = vec![first];
        while self.surface(crossings[crossings.len() - 1]).medium.get() > 0
            && let Some(hit) = self.next_crossing(&mut leg)
            && hit.distance <= passage.reach
        {
            crossings.push(hit);
        }
        self.write(&path, &passage, &crossings, self.wave.counters.medium_errors > errors);
        if passage.outcome != Outcome::Straight {
            self.travelled += f64::from(first.distance);
        }
        self.wave.paths.push(Mask::splat(true), passage.onward);
        (passage.outcome == Outcome::Stopped).then_some(Ending::Stopped)
    }

    fn write(
        &mut self,
        path: &Path<One>,
        passage: &Passage,
        crossings: &[Hit],
        medium_error: bool,
    ) {
        let (here, after) = (path.media.winner.get(), passage.onward.media.winner.get());
        if matches!(passage.outcome, Outcome::Straight | Outcome::Refracted) && !medium_error {
            crossings.iter().for_each(|&hit| self.count(hit));
        }
        let precedence = |place: &usize| self.surface(crossings[*place]).precedence.get();
        let leading = (0..crossings.len()).min_by_key(precedence).unwrap_or(0);
        let is_true = here != passage.beyond || self.surface(crossings[leading]).always_true.any();
        let interface = self.steps.last().map_or(1, |step| step.interface + 1);
        for (place, &hit) in crossings.iter().enumerate() {
            let (leads, member) = (place == leading, self.member(hit));
            let ior_after = ior(self.world, if place < leading { here } else { after });
            self.steps.push(Step {
                distance: self.travelled + f64::from(hit.distance),
                point: (wide(path.leg.at(hit.distance.into())) + self.world.origin).into(),
                object: self.world.members[member].name.clone(),
                entering: hit.entering(),
                shaded: leads && is_true && !medium_error,
                interface,
                outcome: if leads { passage.outcome } else { Outcome::Straight },
                ior_before: ior(self.world, if place <= leading { here } else { after }),
                ior_after,
                ior_beyond: if leads { ior(self.world, passage.beyond) } else { ior_after },
                reflectance: if leads { passage.reflectance } else { 0.0 },
                direction: wide(passage.onward.leg.direction).into(),
                media: self.media(),
                medium_error,
                member,
            });
        }
    }

    /// The first crossing of a leg, which then resumes after it.
    fn next_crossing(&mut self, leg: &mut Leg<One>) -> Option<Hit> {
        let ray =
            Ray { near: leg.near.get(), ..Ray::new(leg.origin.lane(0), leg.direction.lane(0)) };
        let mut hits = [Hit::MISS];
        self.caster.resume(&[ray], &[leg.after.get()], &mut hits, Query::Closest);
        let [hit] = hits;
        (leg.near, leg.after) = (hit.distance.into(), hit.crossing.into());
        hit.primitive().map(|_| hit)
    }

    fn count(&mut self, hit: Hit) {
        let medium = self.surface(hit).medium.get();
        *self.solids.entry(medium).or_default() += if hit.entering() { 1 } else { -1 };
    }

    /// Media are numbered from 1 in the order in which they win.
    fn media(&self) -> Vec<Presence> {
        let present = self.solids.iter().filter(|&(&medium, &solids)| medium > 0 && solids > 0);
        let named = present.map(|(&medium, &solids)| {
            let MediumSummary { name, priority, .. } = self.summaries[medium as usize - 1].clone();
            Presence { name, priority, solids: solids as u32 }
        });
        named.collect()
    }

    fn member(&self, hit: Hit) -> usize {
        self.world.primitives.tag::<One>((hit.crossing >> 1).into()).member().get() as usize
    }

    fn surface(&self, hit: Hit) -> Surface<One> {
        self.world.surface((self.member(hit) as u32).into())
    }
}
