//! Where each medium lies, and how light can reach into it.

use super::compositing::{Compositing, Role};
use super::lighting::Lights;
use super::objects::WorldObject;
use super::ranking::Ranking;
use crate::math::{Bounds, Vector, single};
use crate::simd::{Float, Int, Lanes, Mask, One, Table, record};
use std::collections::BTreeMap;

record! {
    pub struct Volume<L> {
        /// A box around its solids.
        least: Vector<L>,
        greatest: Vector<L>,
        /// The [width](WorldObject::width) of its widest object.
        pub width: Float<L>,
        /// Whether a shadow ray from inside it may reach a light.
        pub is_open: Mask<L>,
        /// Whether all its objects are hidden from the camera.
        pub is_hidden: Mask<L>,
    }
}

impl<L: Lanes> Volume<L> {
    /// False if a point is surely outside it.
    #[inline(always)]
    pub fn may_hold(&self, point: Vector<L>) -> Mask<L> {
        (self.least - point).max(point - self.greatest).largest().le(self.width * 0.01)
    }
}

/// A [`Volume`] for each medium.
pub(super) fn table(
    objects: &[WorldObject],
    ranking: &Ranking,
    lights: &Lights,
    compositing: &Compositing,
) -> Table {
    let mut media = vec![(Bounds::EMPTY, 0.0_f64, true); ranking.summaries.len() + 1];
    media[0].2 = false;
    for (index, object) in objects.iter().enumerate().filter(|(_, object)| object.is_dielectric) {
        let (bounds, width, is_hidden) = &mut media[ranking.medium_of[index] as usize];
        (*bounds, *width) = (bounds.join(object.bounds), width.max(object.width()));
        *is_hidden &= compositing.has_hidden
            && compositing.has_role(Int::<One>::splat(index as u32), Role::Hidden).any();
    }
    // A shadow ray passes only between media of one index, so its light must lie in one of those.
    let ior = |medium: usize| ranking.table.get(Int::<One>::splat(medium as u32)).ior.bits().get();
    let mut by_ior = BTreeMap::<u32, Bounds>::new();
    for (medium, &(bounds, ..)) in media.iter().enumerate() {
        by_ior.entry(ior(medium)).and_modify(|all| *all = all.join(bounds)).or_insert(bounds);
    }
    by_ior.retain(|&index, bounds| {
        index == ior(0) || lights.estimates.iter().any(|light| light.bounds.overlaps(*bounds))
    });
    let volume =
        |(medium, &(bounds, width, is_hidden)): (usize, &(Bounds, f64, bool))| Volume::<One> {
            least: single(bounds.min).into(),
            greatest: single(bounds.max).into(),
            width: (width as f32).into(),
            is_open: Mask::splat(by_ior.contains_key(&ior(medium))),
            is_hidden: Mask::splat(is_hidden),
        };
    media.iter().enumerate().map(volume).collect()
}
