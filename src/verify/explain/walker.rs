//! Following a ray with the renderer's own stages, in a wave of one path.
//!
//! The wave decides what is hit, which surfaces are flush, and which medium wins. The walker only
//! takes the refracted branch where a render would draw lots, and puts names to what happened.

use super::{Aim, Ending, Outcome, Presence, Step, Walk};
use crate::accel::{Backend, Caster, Hit, Query, Ray};
use crate::error::{Error, Result};
use crate::math::{Vector, double, single};
use crate::optics::{Bsdf, Fresnel, Smooth};
use crate::render::Lens;
use crate::simd::{Isa, Machine, Mask, One, Record};
use crate::wavefront::{Flow, Leg, Meeting, Path, Rules, Wave, touch};
use crate::world::{MediumSummary, Shading, Surface, World};
use std::collections::BTreeMap;
use ultraviolet::DVec3;

/// The largest coordinate of a scene.
const FARTHEST: f64 = 1e12;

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

/// What the wave made of one interface.
struct Passage {
    /// The path as it goes on.
    onward: Path<One>,
    outcome: Outcome,
    /// The winner on the far side.
    beyond: u32,
    reflectance: f32,
    /// The interface takes in the crossings up to this distance along the arriving ray.
    reach: f32,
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
            Flow::FromCamera { by_photons: &[] },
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

fn first_leg(world: &World, aim: Aim) -> Result<Leg<One>> {
    let fault = match aim {
        Aim::Pixel { pixel: [x, y], size: [width, height] } if x >= width || y >= height => {
            format!("the pixel {x},{y} is outside the {width}x{height} image; both count from 0")
        }
        Aim::Pixel { pixel, size } => {
            let middle = pixel.map(|place| (place as f32 + 0.5).into());
            return Ok(Lens::new(world, size).through(middle, 0.0.into()));
        }
        Aim::Line { from, toward } if !from.iter().chain(&toward).all(|x| x.abs() <= FARTHEST) => {
            format!("a coordinate must be a number from -{FARTHEST:e} to {FARTHEST:e}")
        }
        Aim::Line { from, toward } => {
            let direction = (DVec3::from(toward) - DVec3::from(from)).normalized();
            if direction.mag().is_finite() {
                let origin = single(DVec3::from(from) - world.origin);
                return Ok(Leg::new(origin.into(), single(direction).into()));
            }
            "the ray has no direction: aim it toward another point than its start".into()
        }
    };
    Err(Error::Invalid(fault))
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
        let Some((passage, first)) = self.passage().zip(self.next_crossing(&mut leg)) else {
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

    /// Takes the path from the queue into which the wave has sorted it, unless it escaped.
    fn passage(&mut self) -> Option<Passage> {
        if !self.wave.paths.is_empty() {
            let onward = self.wave.paths.get(0).1;
            self.wave.paths.clear();
            let (beyond, reach) = (onward.media.winner.get(), onward.leg.near.get());
            return Some(Passage {
                onward,
                outcome: Outcome::Straight,
                beyond,
                reflectance: 0.0,
                reach,
            });
        }
        let meeting = self.at_bubble().or_else(|| {
            Shading::ALL.into_iter().find_map(|shading| {
                let queue = self.wave.meetings(shading);
                let meeting = (!queue.is_empty()).then(|| queue.get(0).1);
                queue.clear();
                meeting
            })
        })?;
        Some(self.transmit(&meeting))
    }

    /// A render crosses a lone sphere in closed form, which comes to the same as its two surfaces.
    fn at_bubble(&mut self) -> Option<Meeting<One>> {
        let (live, arrival) = (!self.wave.bubbles.is_empty()).then(|| self.wave.bubbles.get(0))?;
        self.wave.bubbles.clear();
        let (world, path) = (self.world, arrival.path);
        let touch = touch(world, &path.leg, (arrival.distance, arrival.crossing), live);
        let medium = world.surface(touch.spot.member).medium;
        let (media_beyond, _) = path.media.cross(&world.media, medium, live);
        Some(Meeting {
            path,
            spot: touch.spot,
            from_front: live,
            beyond: touch.beyond,
            media_beyond,
        })
    }

    fn transmit(&self, meeting: &Meeting<One>) -> Passage {
        let Meeting { path, .. } = *meeting;
        let (here, beyond) = (path.media.winner.get(), meeting.media_beyond.winner.get());
        let reach = (meeting.beyond - path.leg.origin).dot(path.leg.direction).get();
        if self.world.surface(meeting.spot.member).medium.get() == 0 {
            return Passage {
                onward: path,
                outcome: Outcome::Stopped,
                beyond: here,
                reflectance: 0.0,
                reach,
            };
        }
        let (side, ratio) = (meeting.side(self.world), (self.ior(beyond) / self.ior(here)).into());
        let reflectance =
            Fresnel::new(side.view.dot(side.shading).max(0.0), ratio).reflectance.get();
        // The highest random number refracts whenever any can.
        let away = Smooth { side, ratio }.scatter(1f32.next_down().into(), [0.0.into(); 2]);
        let outcome =
            if away.across.any() { Outcome::Refracted } else { Outcome::TotallyReflected };
        Passage {
            onward: meeting.onward(away.direction, away.across),
            outcome,
            beyond,
            reflectance,
            reach,
        }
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
            let ior_after = self.ior(if place < leading { here } else { after });
            self.steps.push(Step {
                distance: self.travelled + f64::from(hit.distance),
                point: (wide(path.leg.at(hit.distance.into())) + self.world.origin).into(),
                object: self.world.members[member].name.clone(),
                entering: hit.entering(),
                shaded: leads && is_true && !medium_error,
                interface,
                outcome: if leads { passage.outcome } else { Outcome::Straight },
                ior_before: self.ior(if place <= leading { here } else { after }),
                ior_after,
                ior_beyond: if leads { self.ior(passage.beyond) } else { ior_after },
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

    fn ior(&self, medium: u32) -> f32 {
        self.world.media.get::<One>(medium.into()).ior.get()
    }
}
