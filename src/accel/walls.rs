//! The few primitives that are about as large as all the rest together: floors, lamps, the faces
//! of a box around a cloud.
//!
//! Most rays meet one, and many meet nothing else. Testing them a ray to a lane is several times
//! as fast as walking to them, so the stream does that first, on a copy in larger leaves.

use super::boxes::Boxes;
use super::leaf::Leaf;
use super::primitive::Primitive;
use super::probe::{Probe, Window};
use super::sift::sift;
use super::tree::Step;
use super::work::Tally;
use super::{Query, Triangle};
use crate::geometry::Sphere;
use crate::simd::{Lanes, Mask, Record};

/// The words of one box.
pub type BoxWords = [u32; 6];

#[derive(Default)]
pub struct Walls {
    pub triangles: Vec<Panel>,
    pub spheres: Vec<Panel>,
    /// The node that holds all other primitives, and its box.
    pub rest: Option<(Step, BoxWords)>,
    /// Whether there are triangles in it, and spheres.
    pub rest_holds: [bool; 2],
}

/// A leaf of walls that belong together. The smallest come first, as they hide the larger.
pub struct Panel {
    pub bounds: BoxWords,
    pub leaf: Vec<u32>,
    /// A bit for each lane in use.
    pub used: u32,
}

impl Panel {
    /// Enough for the twelve triangles of a box, of which a ray then tests only two in full.
    pub const LANES: usize = 16;

    pub const fn words<P: Primitive>() -> usize {
        Self::LANES * (P::WORDS + 1)
    }
}

impl Walls {
    /// Narrows each window by the walls. Returns the rays that must go on to the rest.
    #[inline(always)]
    pub fn narrow<L: Lanes>(
        &self,
        (probe, window): (&Probe<L>, &mut Window<L>),
        query: Query,
        tally: &mut impl Tally,
    ) -> Mask<L> {
        narrow_by::<L, Triangle>(&self.triangles, (probe, window), query, tally);
        narrow_by::<L, Sphere>(&self.spheres, (probe, window), query, tally);
        let Some((_, bounds)) = &self.rest else { return Mask::splat(false) };
        entering(bounds, probe, window) & window.searching(query)
    }
}

#[inline(always)]
fn narrow_by<L: Lanes, P: Primitive>(
    panels: &[Panel],
    (probe, window): (&Probe<L>, &mut Window<L>),
    query: Query,
    tally: &mut impl Tally,
) {
    for Panel { bounds, leaf, used } in panels {
        let rays = entering(bounds, probe, window) & window.searching(query);
        if rays.any() {
            let leaf = Leaf::<P>::new(&leaf[..Panel::words::<P>()]);
            sift(&leaf, *used, (probe, window, rays), tally);
        }
    }
}

#[inline(always)]
fn entering<L: Lanes>(bounds: &BoxWords, probe: &Probe<L>, window: &Window<L>) -> Mask<L> {
    let span = probe.slabs.through(&Boxes::broadcast(bounds), window.span());
    span.enter.le(span.leave)
}
