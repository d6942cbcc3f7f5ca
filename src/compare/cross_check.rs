//! Cross-checking the hits of a render against two independent tracers: brute force in f64, and the
//! `bvh` crate.

use super::BinaryBvh;
use super::agreement::{Divergence, describe, describe_hit};
use super::reference::{Certainty, ReferenceHit, ReferenceRay};
use crate::accel::Query;
use crate::error::Result;
use crate::progress::Progress;
use crate::render::Event;
use crate::wavefront::Cast;
use crate::world::Primitives;
use rayon::prelude::*;
use serde::Serialize;

/// Brute force casts as many rays as it can in this many intersection tests, and at least a few.
const BRUTE_FORCE_TESTS: usize = 100_000_000;
const FEWEST_RAYS: usize = 32;

/// What an independent tracer makes of a sample of a render's rays.
#[derive(Clone, Debug, Default, Serialize)]
pub struct CrossCheck {
    /// Which tracer it is.
    pub tracer: &'static str,
    /// The rays that it cast.
    pub rays: u64,
    /// Those with the same primitive at the same distance, or with no hit for both.
    pub agreeing: u64,
    /// Those that rounding decides: they skim an edge, meet flush faces, or end at a surface.
    pub grazing: u64,
    /// Those with a hit that is not there, or without one that surely is.
    pub differing: u64,
    /// The first of those.
    pub parting: Option<Divergence>,
}

/// The first crossing that no rounding could hide, and its primitive.
type SureHit = Option<(ReferenceHit, u32)>;

pub(super) fn run(
    primitives: &Primitives,
    events: &[Event],
    progress: &dyn Progress,
) -> Result<Vec<CrossCheck>> {
    let first = |reference: &ReferenceRay, number| {
        Some((reference.crossings(primitives, number).next()?, number))
    };

    let affordable = (BRUTE_FORCE_TESTS / primitives.count().max(1)).max(FEWEST_RAYS);
    let few: Vec<Event> =
        events.iter().step_by(events.len().div_ceil(affordable).max(1)).copied().collect();
    let by_force = few.par_iter().map(|event| {
        progress.go_on()?;
        let reference = ReferenceRay::new(&event.ray, Certainty::Sure);
        let all = (0..primitives.count() as u32).filter_map(|number| first(&reference, number));
        Ok(all.min_by(|a, b| a.0.distance.total_cmp(&b.0.distance)))
    });
    let brute_force =
        CrossCheck::of("f64 brute force", primitives, &few, by_force.collect::<Result<_>>()?);

    let tree = BinaryBvh::build(&primitives.triangles, &primitives.spheres);
    let by_tree = events.par_iter().map_init(
        || tree.caster(),
        |caster, event| {
            progress.go_on()?;
            let reference = ReferenceRay::new(&event.ray, Certainty::Sure);
            let test = |number| first(&reference, number).map(|hit| hit.0.distance as f32);
            Ok(caster
                .cast(&event.ray, Query::Closest, test)
                .and_then(|hit| first(&reference, hit.1)))
        },
    );
    Ok(vec![
        brute_force,
        CrossCheck::of("bvh crate", primitives, events, by_tree.collect::<Result<_>>()?),
    ])
}

impl CrossCheck {
    fn of(
        tracer: &'static str,
        primitives: &Primitives,
        events: &[Event],
        hits: Vec<SureHit>,
    ) -> Self {
        let mut check = Self { tracer, rays: events.len() as u64, ..Self::default() };
        for (event, sure) in events.iter().zip(hits) {
            match is_agreed(primitives, event, sure) {
                Some(true) => check.agreeing += 1,
                None => check.grazing += 1,
                Some(false) => {
                    check.differing += 1;
                    let hit = sure.map(|(crossing, number)| (crossing.distance as f32, number));
                    check.parting.get_or_insert_with(|| Divergence {
                        place: event.into(),
                        expected: format!("it {}", describe_hit(hit)),
                        found: describe(Some(event)),
                    });
                }
            }
        }
        check
    }
}

/// Whether the render's hit agrees with the reference's. `None` where they differ, but rounding
/// allows both.
fn is_agreed(
    primitives: &Primitives,
    Event { ray, hit, cast, .. }: &Event,
    sure: SureHit,
) -> Option<bool> {
    let Some(number) = hit.primitive() else { return Some(sure.is_none()) };
    let (reference, distance) =
        (ReferenceRay::new(ray, Certainty::Possible), f64::from(hit.distance));
    let is_there = reference.crossings(primitives, number).any(|crossing| {
        crossing.entering == hit.entering()
            && (crossing.distance - distance).abs() <= crossing.tolerance
    });
    match sure {
        _ if !is_there => Some(false),
        None => None,
        // Any hit makes a shadow.
        Some(_) if *cast == Cast::Shadow => Some(true),
        Some((nearest, _)) if nearest.distance + nearest.tolerance < distance => Some(false),
        Some((_, nearest)) => (nearest == number).then_some(true),
    }
}
