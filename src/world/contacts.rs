//! Finding the primitives that touch another solid.
//!
//! A path that meets one of them looks ahead for flush and crossing surfaces. All other hits skip
//! that, and a sphere with nothing in it or against it is crossed in closed form.

use super::object_tree::ObjectTree;
use super::objects::{Layout, WorldObject};
use super::primitives::{LONE_BIT, SLACK_BITS};
use super::proximity::{FLUSH, REACH, Relation, Scale, relate};
use crate::error::Result;
use crate::math::{Bounds, single};
use crate::progress::Progress;
use rayon::prelude::*;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::ControlFlow::{self, Break, Continue};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

/// Contacts kept for each pair of objects.
const SAMPLES: usize = 24;
/// A primitive whose box meets more boxes than this is crowded.
const CROWD: usize = 256;
/// Every neighbour of a solid's crowded primitives is tested, if there are at most this many of
/// those or at most this many tests to make.
const SMALL_CROWD: usize = 512;
const MOST_TESTS: usize = 1 << 20;
/// About how many neighbours can be passed over in the time of one test.
const VISITS_PER_TEST: usize = 16;

/// For pairs of dielectric objects, some pairs of their primitives that touch. Each is led by a
/// hash, and the least are kept, so the choice is scattered and free of the order of discovery.
pub type Samples = BTreeMap<[usize; 2], BTreeSet<(u64, [u32; 2])>>;

pub struct Contacts {
    pub tags: Vec<u32>,
    pub samples: Samples,
}

pub fn find(layout: Layout, progress: &dyn Progress) -> Result<Contacts> {
    let lone = |number: u32| {
        let is_sphere = number as usize >= layout.primitives.triangles.len();
        if is_sphere && layout.objects[layout.object_of(number)].is_polished { LONE_BIT } else { 0 }
    };
    let tags = layout.primitives.tags.par_iter().enumerate();
    let tags = tags.map(|(number, tag)| AtomicU32::new(tag | lone(number as u32))).collect();
    let search = Search { layout, tags, regions: regions(layout)?, progress };
    // A host and its bubbles are never tested against each other.
    for host in layout.objects.iter().filter_map(|object| object.host) {
        search.mark(layout.objects[host].numbers.start, 0.0);
    }
    // The tree's order keeps each search near the last.
    let mut found = search.each(layout.bvh.primitives(), CROWD);
    let solid = |&number: &u32| (layout.object_of(number), layout.solid_of(number));
    let mut crowded = std::mem::take(&mut found.crowded);
    crowded.par_sort_unstable_by_key(|number| (solid(number), *number));
    let crowds = crowded.par_chunk_by(|a, b| solid(a) == solid(b));
    let more = crowds.map(|crowd| search.crowd(crowd)).reduce(Found::default, Found::join);
    progress.go_on()?;
    let tags = search.tags.into_iter().map(AtomicU32::into_inner).collect();
    Ok(Contacts { tags, samples: found.join(more).samples })
}

/// For each object, the region in which its primitives must search for contacts.
///
/// Either side of a contact can find it, so the largest one-piece mesh and the generated bubbles,
/// which are most of a scene, search only where they may meet each other. Of two clouds, the smaller does.
fn regions(Layout { objects, primitives, .. }: Layout) -> Result<Vec<Bounds>> {
    let is_one_piece = |index: &usize| {
        let object = &objects[*index];
        (object.numbers.end as usize) <= primitives.triangles.len()
            && object.shells.iter().all(|&shell| shell == 0)
    };
    let largest =
        (0..objects.len()).filter(is_one_piece).max_by_key(|&index| objects[index].numbers.len());
    let idle: Vec<usize> = (0..objects.len())
        .filter(|&index| Some(index) == largest || objects[index].host.is_some())
        .collect();
    let clouds: Vec<usize> =
        idle.iter().copied().filter(|&at| objects[at].host.is_some()).collect();
    let clouds = ObjectTree::new(objects, &clouds)?;
    let solids = objects.iter().filter(|object| object.is_dielectric).map(|object| object.bounds);
    let mut regions = vec![solids.fold(Bounds::EMPTY, Bounds::join); objects.len()];
    let size = |index: usize| objects[index].host.map(|_| (objects[index].numbers.len(), index));
    for &index in &idle {
        regions[index] = Bounds::EMPTY;
        let _ = clouds.overlapping(objects[index].bounds, |other| {
            if family(objects, other) != family(objects, index) && size(index) < size(other) {
                regions[index] = regions[index].join(objects[other].bounds);
            }
            Continue(())
        });
    }
    Ok(regions)
}

/// A host and its bubbles are one family.
fn family(objects: &[WorldObject], index: usize) -> usize {
    objects[index].host.unwrap_or(index)
}

struct Search<'a> {
    layout: Layout<'a>,
    tags: Vec<AtomicU32>,
    regions: Vec<Bounds>,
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

impl Search<'_> {
    /// Marks the contacts of the primitives that have at most so many neighbours.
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

        let shape = |number: u32| self.layout.primitives.get(number);
        let scale =
            crowd.iter().map(|&number| shape(number).scale()).fold(Scale::ZERO, Scale::join);
        let (mut others, mut others_scale) = (Bounds::EMPTY, Scale::ZERO);
        let _ =
            self.near(reaches().map(|both| both.1).fold(Bounds::EMPTY, Bounds::join), |other| {
                if self.matters(crowd[0], other) {
                    others = others.join(shape(other).bounds());
                    others_scale = others_scale.join(shape(other).scale());
                    self.mark(other, shape(other).scale().flush_with(scale));
                }
                Continue(())
            });
        for (number, _) in reaches().filter(|(_, bounds)| bounds.overlaps(others)) {
            self.mark(number, shape(number).scale().flush_with(others_scale));
        }
        self.each(crowd.par_iter().copied().step_by(crowd.len() / SAMPLES), usize::MAX)
    }

    /// The box in which a primitive must look for contacts, if it must.
    fn reach(&self, number: u32) -> Option<Bounds> {
        let region = self.regions[self.layout.object_of(number)];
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
        !kept_apart && !one_solid && (a.is_dielectric || b.is_dielectric)
    }

    fn test(&self, first: u32, second: u32, samples: &mut Samples) {
        let Layout { objects, primitives, .. } = self.layout;
        match relate(primitives.get(first), primitives.get(second)) {
            Relation::Apart => {}
            Relation::Holds => self.mark(first, 0.0),
            Relation::Held => self.mark(second, 0.0),
            Relation::Contact(flush) => {
                [first, second].into_iter().for_each(|number| self.mark(number, flush));
                let [a, b] = [first, second].map(|number| self.layout.object_of(number));
                if a != b && objects[a].is_dielectric && objects[b].is_dielectric {
                    let numbers = [first.min(second), first.max(second)];
                    let hash = xxhash_rust::xxh3::xxh3_64(bytemuck::bytes_of(&numbers));
                    keep(samples, [a.min(b), a.max(b)], (hash, numbers));
                }
            }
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

fn keep(samples: &mut Samples, pair: [usize; 2], contact: (u64, [u32; 2])) {
    let kept = samples.entry(pair).or_default();
    let has_place = kept.len() < SAMPLES || kept.last().is_some_and(|last| contact < *last);
    if has_place && kept.insert(contact) && kept.len() > SAMPLES {
        kept.pop_last();
    }
}

#[cfg(test)]
mod tests {
    use crate::scene::{Geometry, ObjectSpec, SceneBuilder};
    use crate::world::World;

    /// Two cones, whose bases are fans of triangles that lie face to face or apart.
    fn cones(sides: u32, gap: f64) -> World {
        let mut builder = SceneBuilder::new();
        for (material, side) in [("ice", -1.0), ("glass", 1.0)] {
            let rim = (0..sides).map(|at| {
                let (z, x) = (f64::from(at) / f64::from(sides) * std::f64::consts::TAU).sin_cos();
                [x, side * gap, z]
            });
            let points = rim.chain([[0.0, side * gap, 0.0], [0.0, side, 0.0]]);
            let faces = (0..sides).flat_map(|at| {
                let next = (at + 1) % sides;
                [[sides, at, next], [sides + 1, next, at]]
            });
            builder.object(ObjectSpec::new(Geometry::mesh(points, faces)).material(material));
        }
        World::build(builder.build(&()).unwrap(), &()).unwrap()
    }

    #[test]
    fn a_ball_with_bubbles_in_it_is_not_crossed_in_closed_form() {
        let mut builder = SceneBuilder::new();
        let ball = ObjectSpec::new(Geometry::Sphere { radius: 1.0 }).material("ice");
        builder.object(ball.bubbles(crate::tools::bubbles::Recipe::new(2)));
        let primitives = World::build(builder.build(&()).unwrap(), &()).unwrap().primitives;
        assert_eq!([0, 1, 2].map(|id| primitives.tag_of(id).is_lone().any()), [false, true, true]);
    }

    #[test]
    fn fans_with_too_many_pairs_to_test_are_in_contact_only_where_they_meet() {
        for (gap, in_contact) in [(0.0, 12_000), (0.1, 0)] {
            let primitives = cones(3000, gap).primitives;
            let tags = (0..primitives.count() as u32).map(|id| primitives.tag_of(id).slack().get());
            let slacks: Vec<f32> = tags.filter(|&slack| slack > 0.0).collect();
            assert_eq!(slacks.len(), in_contact);
            assert!(slacks.iter().all(|&slack| slack < 1e-5));
        }
    }
}
