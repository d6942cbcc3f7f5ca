//! Keeping the contacts among the objects that stand still, from one frame or edit to the next.

use super::search::Scope;
use super::{Contacts, around_dielectrics};
use crate::error::Result;
use crate::math::Bounds;
use crate::progress::Progress;
use crate::world::Primitives;
use crate::world::objects::{Layout, WorldObject};
use rayon::prelude::*;

/// A moving primitive must test all its neighbours, so it costs about this many times as much as
/// the average one in a fresh search.
const MOVING_COST: usize = 4;
/// A still object of so few primitives searches as well. It may be a huge sphere, which is flush
/// with what is too far off to find it.
const FEW: usize = 8;

pub struct StillContacts {
    /// The objects that it leaves out, in rising order.
    moving: Vec<usize>,
    contacts: Contacts,
}

impl StillContacts {
    /// The contacts of a layout in which some objects have [`moved`], and what to keep for the
    /// next.
    pub fn update(
        kept: Option<Self>,
        moved: Vec<usize>,
        layout: Layout,
        progress: &dyn Progress,
    ) -> Result<(Contacts, Option<Self>)> {
        let still = match kept {
            Some(kept) if moved.iter().all(|it| kept.moving.binary_search(it).is_ok()) => kept,
            _ => {
                Self { contacts: Contacts::find_without(layout, &moved, progress)?, moving: moved }
            }
        };
        let contacts = still.with_moving(layout, progress)?;
        // Where pairs were too many to test, the marks depend on how the search was split. Only a
        // fresh search gives those of a fresh world.
        let contacts = if contacts.is_exact { contacts } else { Contacts::find(layout, progress)? };
        Ok((contacts, Some(still)))
    }

    fn with_moving(&self, layout: Layout, progress: &dyn Progress) -> Result<Contacts> {
        let (objects, region) = (layout.objects, around_dielectrics(layout));
        let searches = |&object: &usize| {
            objects[object].numbers.len() <= FEW || self.moving.binary_search(&object).is_ok()
        };
        let searching: Vec<usize> = (0..objects.len()).filter(searches).collect();
        let mut regions = vec![Bounds::EMPTY; objects.len()];
        let movers = self
            .moving
            .iter()
            .map(|&object| objects[object].bounds)
            .fold(Bounds::EMPTY, Bounds::join);
        searching.iter().for_each(|&object| regions[object] = movers);
        self.moving.iter().for_each(|&object| regions[object] = region);
        let numbers = searching.par_iter().flat_map(|&object| objects[object].numbers.clone());
        self.contacts.clone().extended(layout, (numbers, Scope { regions, ignored: &[] }), progress)
    }
}

/// The objects that have moved from one world to the next, if they are a small part of it and
/// nothing else has changed that contacts depend on.
pub fn moved(
    [(earlier, old), (objects, new)]: [(&[WorldObject], &Primitives); 2],
) -> Option<Vec<usize>> {
    let are_alike = |(a, b): (&WorldObject, &WorldObject)| {
        (&a.numbers, a.host, a.is_dielectric, a.is_polished, &a.shells)
            == (&b.numbers, b.host, b.is_dielectric, b.is_polished, &b.shells)
    };
    let counts = (earlier.len(), old.triangles.len()) == (objects.len(), new.triangles.len());
    (counts && earlier.iter().zip(objects).all(are_alike)).then_some(())?;
    let numbers = |object: usize| &objects[object].numbers;
    let has_moved =
        |&object: &usize| old.words_of(numbers(object)) != new.words_of(numbers(object));
    let moved: Vec<usize> = (0..objects.len()).filter(has_moved).collect();
    let count: usize = moved.iter().map(|&object| numbers(object).len()).sum();
    (MOVING_COST * count < new.count()).then_some(moved)
}

#[cfg(test)]
mod tests {
    use crate::scene::{Geometry, ObjectSpec, Scene, SceneBuilder};
    use crate::tools::bubbles::Recipe;
    use crate::world::World;

    /// A pane and a ball, at some heights, that pass through a block full of bubbles over a round
    /// ground.
    fn scene([pane, ball]: [f64; 2]) -> Scene {
        let object = |geometry: Geometry, y| ObjectSpec::new(geometry).position([0.0, y, 0.0]);
        let mut builder = SceneBuilder::new();
        builder
            .object(
                object(Geometry::cuboid([2.0; 3]), 0.0).material("ice").bubbles(Recipe::new(900)),
            )
            .object(object(Geometry::cuboid([3.0, 0.1, 3.0]), pane).material("glass"))
            .object(object(Geometry::Sphere { radius: 0.3 }, ball).material("water"));
        builder.object(object(Geometry::Sphere { radius: 1000.0 }, -1002.0).material("air"));
        builder.build(&()).unwrap()
    }

    #[test]
    fn contacts_that_are_kept_from_frame_to_frame_are_those_of_a_fresh_world() {
        let mut world = World::build(scene([0.0, 0.0]), &()).unwrap();
        for heights in
            [[0.2, 0.0], [0.4, 0.0], [0.4, 0.5], [5.0, 0.5], [-1.942, 0.9], [-1.942, 0.9]]
        {
            world = World::rebuild(Some(world), scene(heights), &()).unwrap();
            let fresh = World::build(scene(heights), &()).unwrap();
            assert!(world.still_contacts.is_some());
            assert!(*world.primitives.tags == *fresh.primitives.tags, "at {heights:?}");
            assert_eq!(world.primitives.slabs, fresh.primitives.slabs);
        }
    }
}
