//! Finding the primitives that touch another solid.
//!
//! A path that meets one of them looks ahead for flush and crossing surfaces. All other hits skip
//! that, and a sphere with nothing in it or against it is crossed in closed form.

use super::objects::Layout;
use super::primitives::{LONE_BIT, SLACK_BITS};
use super::proximity::{FLUSH, REACH, Relation, relate};
use crate::error::Result;
use crate::math::{Bounds, single};
use crate::progress::Progress;
use rayon::prelude::*;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

/// Contacts kept for each pair of objects.
const SAMPLES: usize = 24;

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
    let search = Search { layout, tags, regions: regions(layout) };
    // The tree's order keeps each search near the last.
    let samples = (layout.bvh.leaves())
        .fold(Samples::new, |mut samples, leaf| {
            if !progress.cancelled() {
                leaf.iter().for_each(|&number| search.around(number, &mut samples));
            }
            samples
        })
        .reduce(Samples::new, |mut all, more| {
            for (pair, contacts) in more {
                contacts.into_iter().for_each(|contact| keep(&mut all, pair, contact));
            }
            all
        });
    progress.go_on()?;
    Ok(Contacts { tags: search.tags.into_iter().map(AtomicU32::into_inner).collect(), samples })
}

/// For each object, the region in which its primitives must search for contacts.
///
/// Either side of a contact can find it, so the largest one-piece mesh and the generated bubbles,
/// which are most of a scene, search only where they may meet each other.
fn regions(Layout { objects, primitives, .. }: Layout) -> Vec<Bounds> {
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
    let family = |index: usize| objects[index].host.unwrap_or(index);
    let solids = objects.iter().filter(|object| object.is_dielectric).map(|object| object.bounds);
    let mut regions = vec![solids.fold(Bounds::EMPTY, Bounds::join); objects.len()];
    for &index in &idle {
        let clouds = idle
            .iter()
            .filter(|&&other| objects[other].host.is_some() && family(other) != family(index));
        let near = clouds
            .map(|&other| objects[other].bounds)
            .filter(|bounds| bounds.overlaps(objects[index].bounds));
        regions[index] = near.fold(Bounds::EMPTY, Bounds::join);
    }
    regions
}

struct Search<'a> {
    layout: Layout<'a>,
    tags: Vec<AtomicU32>,
    regions: Vec<Bounds>,
}

impl Search<'_> {
    fn around(&self, number: u32, samples: &mut Samples) {
        let Layout { objects, primitives, bvh } = self.layout;
        let own = self.layout.object_of(number);
        if self.regions[own].is_empty() {
            return;
        }
        let shape = primitives.get(number);
        let bounds = shape.bounds().grown(shape.bounds().magnitude() * FLUSH * (REACH + 1.0));
        if !bounds.overlaps(self.regions[own]) {
            return;
        }
        let family = |index: usize| objects[index].host.unwrap_or(index);
        bvh.near([single(bounds.min), single(bounds.max)], |found| {
            let other = self.layout.object_of(found);
            let [a, b] = [&objects[own], &objects[other]];
            let kept_apart = family(own) == family(other) && a.host.or(b.host).is_some();
            let one_solid =
                own == other && self.layout.solid_of(number) == self.layout.solid_of(found);
            if kept_apart || one_solid || !(a.is_dielectric || b.is_dielectric) {
                return;
            }
            match relate(shape, primitives.get(found)) {
                Relation::Apart => {}
                Relation::Holds => self.mark(number, 0.0),
                Relation::Held => self.mark(found, 0.0),
                Relation::Contact(flush) => {
                    [number, found]
                        .into_iter()
                        .for_each(|number| self.mark(number, flush.max(1e-30)));
                    if own != other && a.is_dielectric && b.is_dielectric {
                        let numbers = [number.min(found), number.max(found)];
                        let hash = xxhash_rust::xxh3::xxh3_64(bytemuck::bytes_of(&numbers));
                        keep(samples, [own.min(other), own.max(other)], (hash, numbers));
                    }
                }
            }
        });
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
    if kept.insert(contact) && kept.len() > SAMPLES {
        kept.pop_last();
    }
}
