//! Finding the primitives that touch another solid.
//!
//! A path that meets one of them looks ahead for flush and crossing surfaces. All other hits skip
//! that, and a sphere with nothing in it or against it is crossed in closed form.

mod proximity;
mod search;
mod still;

pub use proximity::FLUSH;
pub use still::{StillContacts, moved};

use super::object_tree::ObjectTree;
use super::objects::Layout;
use super::primitives::{LONE_BIT, OBJECT_BITS};
use crate::error::Result;
use crate::math::Bounds;
use crate::progress::Progress;
use rayon::prelude::*;
use search::{Scope, family};
use std::collections::{BTreeMap, BTreeSet};
use std::ops::ControlFlow::Continue;

/// For pairs of dielectric objects, some pairs of their primitives that touch. Those with the least
/// hashes are kept, so the sample is scattered and does not depend on the order of discovery.
pub type Samples = BTreeMap<[usize; 2], BTreeSet<(u64, [u32; 2])>>;

#[derive(Clone)]
pub struct Contacts {
    /// As in [`Primitives`](super::Primitives).
    pub tags: Vec<u32>,
    pub slabs: Vec<u32>,
    pub samples: Samples,
    /// Whether every pair of neighbours was tested.
    is_exact: bool,
}

impl Contacts {
    pub fn find(layout: Layout, progress: &dyn Progress) -> Result<Self> {
        Self::find_without(layout, &[], progress)
    }

    /// As if some objects, which are listed in rising order, touched nothing.
    fn find_without(layout: Layout, ignored: &[usize], progress: &dyn Progress) -> Result<Self> {
        let mut regions = regions(layout)?;
        ignored.iter().for_each(|&object| regions[object] = Bounds::EMPTY);
        // The tree's order keeps each search near the last.
        let searches = (layout.bvh.primitives(), Scope { regions, ignored });
        Self::none(layout).extended(layout, searches, progress)
    }

    /// The state before any search, in which every polished sphere is lone unless it is a host.
    fn none(Layout { objects, primitives, .. }: Layout) -> Self {
        let tag = |(number, &tag): (usize, &u32)| {
            let is_sphere = number >= primitives.triangles.len();
            if is_sphere && objects[(tag & OBJECT_BITS) as usize].is_polished {
                tag | LONE_BIT
            } else {
                tag
            }
        };
        let mut tags: Vec<u32> = primitives.tags.par_iter().enumerate().map(tag).collect();
        // A host and its bubbles are never tested against each other.
        for host in objects.iter().filter_map(|object| object.host) {
            tags[objects[host].numbers.start as usize] &= !LONE_BIT;
        }
        let slabs = vec![0; primitives.triangles.len()];
        Self { tags, slabs, samples: Samples::new(), is_exact: true }
    }
}

/// The box around all dielectrics, in which every contact that matters lies.
fn around_dielectrics(layout: Layout) -> Bounds {
    let solids = layout.objects.iter().filter(|object| object.is_dielectric);
    solids.map(|object| object.bounds).fold(Bounds::EMPTY, Bounds::join)
}

/// For each object, the region in which its primitives must search for contacts.
///
/// Either side of a contact can find it, so the largest one-piece mesh and the generated bubbles,
/// which are most of a scene, search only where they may meet each other. Of two clouds, the
/// smaller does.
fn regions(layout @ Layout { objects, primitives, .. }: Layout) -> Result<Vec<Bounds>> {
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
    let mut regions = vec![around_dielectrics(layout); objects.len()];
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
    fn a_tall_wall_is_in_contact_only_near_the_level_of_what_cuts_it() {
        let mut builder = SceneBuilder::new();
        builder.object(ObjectSpec::new(Geometry::cuboid([1.0, 31.0, 1.0])).material("ice"));
        builder.object(ObjectSpec::new(Geometry::cuboid([3.0, 0.2, 3.0])).material("glass"));
        let slabs = World::build(builder.build(&()).unwrap(), &()).unwrap().primitives.slabs;
        // The eight triangles of the walls have the middle slab, and one on each side of it.
        assert_eq!(slabs[..12].iter().filter(|&&slabs| slabs == 0b111 << 14).count(), 8);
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
