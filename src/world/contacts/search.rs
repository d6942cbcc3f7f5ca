//! Testing primitives against their neighbours in the BVH, and marking those that touch.

use super::proximity::{FLUSH, REACH, Relation, Scale, relate};
use super::{Contacts, Samples};
use crate::error::Result;
use crate::math::{Bounds, single};
use crate::progress::Progress;
use crate::simd::{One, Record};
use crate::world::objects::{Layout, WorldObject};
use crate::world::primitives::{LONE_BIT, Primitive, SLACK_BITS, slab_of};
use rayon::prelude::*;
use std::ops::ControlFlow::{self, Break, Continue};
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};

/// Contacts kept for each pair of objects.
const SAMPLES: usize = 24;
/// A primitive whose box meets more boxes than this is crowded.
const CROWD: usize = 256;
/// A solid's crowded primitives are tested exactly if there are at most `SMALL_CROWD` of them, or
/// if they need at most `MOST_TESTS` tests.
const SMALL_CROWD: usize = 512;
const MOST_TESTS: usize = 1 << 20;
/// About how many neighbours can be passed over in the time of one test.
const VISITS_PER_TEST: usize = 16;

/// Which pairs of primitives to test.
pub struct Scope<'a> {
    /// For each object, the region in which its primitives search.
    pub regions: Vec<Bounds>,
    /// The objects that they pass over, in rising order.
    pub ignored: &'a [usize],
}

impl Contacts {
    /// Adds the contacts that some primitives find.
    pub(super) fn extended(
        self,
        layout: Layout,
        (numbers, scope): (impl ParallelIterator<Item = u32>, Scope),
        progress: &dyn Progress,
    ) -> Result<Self> {
        let [tags, slabs] =
            [self.tags, self.slabs].map(|words| words.into_iter().map(AtomicU32::new).collect());
        let is_exact = self.is_exact.into();
        let search = ContactSearch { layout, tags, slabs, scope, is_exact, progress };
        let mut found = search.each(numbers, CROWD);
        // No contact within an opaque object matters, so all of it counts as one solid.
        let solid = |&number: &u32| {
            let object = layout.object_of(number);
            (object, layout.objects[object].is_dielectric.then(|| layout.solid_of(number)))
        };
        let mut crowded = std::mem::take(&mut found.crowded);
        crowded.par_sort_unstable_by_key(|number| (solid(number), *number));
        let crowds = crowded.par_chunk_by(|a, b| solid(a) == solid(b));
        let more = crowds.map(|crowd| search.crowd(crowd)).reduce(Found::default, Found::join);
        progress.go_on()?;
        let [tags, slabs] = [search.tags, search.slabs]
            .map(|words| words.into_iter().map(AtomicU32::into_inner).collect());
        let earlier = Found { samples: self.samples, ..Found::default() };
        let samples = found.join(more).join(earlier).samples;
        Ok(Self { tags, slabs, samples, is_exact: search.is_exact.into_inner() })
    }
}

/// A host and its bubbles are one family.
pub fn family(objects: &[WorldObject], index: usize) -> usize {
    objects[index].host.unwrap_or(index)
}

struct ContactSearch<'a> {
    layout: Layout<'a>,
    tags: Vec<AtomicU32>,
    slabs: Vec<AtomicU32>,
    scope: Scope<'a>,
    is_exact: AtomicBool,
    progress: &'a dyn Progress,
}

#[derive(Default)]
struct Found {
    samples: Samples,
    /// The primitives that were left for later, because they have too many neighbours.
    crowded: Vec<u32>,
}

impl Found {
    fn join(self, other: Self) -> Self {
        let (mut all, more) =
            if self.samples.len() < other.samples.len() { (other, self) } else { (self, other) };
        all.crowded.extend(more.crowded);
        for (pair, contacts) in more.samples {
            contacts.into_iter().for_each(|contact| keep(&mut all.samples, pair, contact));
        }
        all
    }
}

impl ContactSearch<'_> {
    /// Marks the contacts of the primitives that have at most `most` neighbours, and lists the
    /// others as crowded.
    fn each(&self, numbers: impl ParallelIterator<Item = u32>, most: usize) -> Found {
        let around = |(mut found, mut neighbours): (Found, Vec<u32>), number| {
            let Some(bounds) = self.reach(number) else { return (found, neighbours) };
            neighbours.clear();
            let search = self.near(bounds, |other| {
                neighbours.push(other);
                if neighbours.len() > most { Break(()) } else { Continue(()) }
            });
            if search.is_break() {
                found.crowded.push(number);
            } else {
                for &other in neighbours.iter().filter(|&&other| self.matters(number, other)) {
                    self.test(number, other, &mut found.samples);
                }
            }
            (found, neighbours)
        };
        numbers
            .take_any_while(|number| number % 64 != 0 || !self.progress.cancelled())
            .fold(Default::default, around)
            .map(|both| both.0)
            .reduce(Found::default, Found::join)
    }

    /// Marks the contacts of the crowded primitives of one solid.
    ///
    /// Where two fans of triangles meet, each triangle touches all of the other fan. If there are
    /// too many such pairs to test, all that lies where the crowd and other solids overlap counts
    /// as in contact. That can only cost a path a needless look ahead.
    fn crowd(&self, crowd: &[u32]) -> Found {
        let mut left = MOST_TESTS * VISITS_PER_TEST;
        let mut spend = |number: u32, other: u32| {
            let cost = if self.matters(number, other) { VISITS_PER_TEST } else { 1 };
            left = left.saturating_sub(cost);
            if left == 0 { Break(()) } else { Continue(()) }
        };
        let reaches = || crowd.iter().filter_map(|&number| Some((number, self.reach(number)?)));
        if crowd.len() <= SMALL_CROWD
            || reaches().all(|(own, bounds)| self.near(bounds, |at| spend(own, at)).is_continue())
        {
            return self.each(crowd.par_iter().copied(), usize::MAX);
        }

        self.is_exact.store(false, Relaxed);
        let shape = |number: u32| self.layout.primitives.get(number);
        let scale =
            crowd.iter().map(|&number| shape(number).scale()).fold(Scale::ZERO, Scale::join);
        let (mut others, mut others_scale) = (Bounds::EMPTY, Scale::ZERO);
        let _ =
            self.near(reaches().map(|both| both.1).fold(Bounds::EMPTY, Bounds::join), |other| {
                if self.matters(crowd[0], other) {
                    others = others.join(shape(other).bounds());
                    others_scale = others_scale.join(shape(other).scale());
                    self.mark_near(
                        other,
                        shape(other).bounds(),
                        shape(other).scale().flush_with(scale),
                    );
                }
                Continue(())
            });
        for (number, _) in reaches().filter(|(_, bounds)| bounds.overlaps(others)) {
            self.mark_near(number, others, shape(number).scale().flush_with(others_scale));
        }
        self.each(crowd.par_iter().copied().step_by(crowd.len() / SAMPLES), usize::MAX)
    }

    /// The box in which a primitive must look for contacts, if it must.
    fn reach(&self, number: u32) -> Option<Bounds> {
        let region = self.scope.regions[self.layout.object_of(number)];
        if region.is_empty() {
            return None;
        }
        let bounds = self.layout.primitives.get(number).bounds();
        let reach = bounds.grown(bounds.magnitude() * FLUSH * (REACH + 1.0));
        reach.overlaps(region).then_some(reach)
    }

    fn near(&self, bounds: Bounds, visit: impl FnMut(u32) -> ControlFlow<()>) -> ControlFlow<()> {
        self.layout.bvh.try_near([bounds.min, bounds.max].map(single), visit)
    }

    /// Whether a contact between two primitives would matter.
    fn matters(&self, first: u32, second: u32) -> bool {
        let (layout, objects) = (self.layout, self.layout.objects);
        let [own, other] = [first, second].map(|number| layout.object_of(number));
        let [a, b] = [&objects[own], &objects[other]];
        let kept_apart =
            family(objects, own) == family(objects, other) && a.host.or(b.host).is_some();
        let one_solid = own == other && layout.solid_of(first) == layout.solid_of(second);
        !kept_apart
            && !one_solid
            && (a.is_dielectric || b.is_dielectric)
            && self.scope.ignored.binary_search(&other).is_err()
    }

    fn test(&self, first: u32, second: u32, samples: &mut Samples) {
        let Layout { objects, primitives, .. } = self.layout;
        match relate(primitives.get(first), primitives.get(second)) {
            Relation::Apart => {}
            Relation::Holds => self.mark(first, 0.0),
            Relation::Held => self.mark(second, 0.0),
            Relation::Contact(flush) => {
                self.mark_near(first, primitives.get(second).bounds(), flush);
                self.mark_near(second, primitives.get(first).bounds(), flush);
                let [a, b] = [first, second].map(|number| self.layout.object_of(number));
                if a != b && objects[a].is_dielectric && objects[b].is_dielectric {
                    let numbers = [first.min(second), first.max(second)];
                    let hash = xxhash_rust::xxh3::xxh3_64(bytemuck::bytes_of(&numbers));
                    keep(samples, [a.min(b), a.max(b)], (hash, numbers));
                }
            }
        }
    }

    /// Notes that a primitive is flush within `slack` with something in a box.
    fn mark_near(&self, number: u32, other: Bounds, slack: f64) {
        self.mark(number, slack);
        if let Primitive::Triangle(corners) = self.layout.primitives.get(number) {
            let (triangle, Bounds { min, max }) =
                (Record::broadcast(bytemuck::cast_slice(&corners)), other.grown(REACH * slack));
            let slab = |at| slab_of::<One>(&triangle, single(at).into()).get();
            let (first, last) = (slab(min), slab(max));
            // One more on each side allows for the rounding of a hit.
            let slabs = (last << 2).wrapping_sub(first.div_ceil(2));
            self.slabs[number as usize].fetch_or(slabs, Relaxed);
        }
    }

    /// Notes that a primitive is not alone, and raises its slack to the nearest power of two.
    fn mark(&self, number: u32, slack: f64) {
        let (tag, slack) =
            (&self.tags[number as usize], ((slack * 1.5) as f32).to_bits() & SLACK_BITS);
        let rest = tag.fetch_and(!LONE_BIT, Relaxed) & !(LONE_BIT | SLACK_BITS);
        tag.fetch_max(rest | slack, Relaxed);
    }
}

/// Adds a contact to a pair's samples, if its hash is among the least.
fn keep(samples: &mut Samples, pair: [usize; 2], contact: (u64, [u32; 2])) {
    let kept = samples.entry(pair).or_default();
    let has_place = kept.len() < SAMPLES || kept.last().is_some_and(|last| contact < *last);
    if has_place && kept.insert(contact) && kept.len() > SAMPLES {
        kept.pop_last();
    }
}
