//! Popping each ray's next node, and listing the slots by their kind of step.

use super::slots::{SLOTS, Slots};
use crate::accel::Bvh;
use crate::accel::tree::{NodeKind, NodeRef};
use crate::simd::{Int, Lanes, MAX_WIDTH};
use std::ops::Range;

/// What a slot does in a round.
#[derive(Clone, Copy)]
pub enum StepKind {
    IntersectTriangle,
    IntersectSphere,
    OpenTriangles,
    OpenSpheres,
    OpenNode,
    Free,
}

/// For each kind of step, the kind of its node, with this bit if the leaf has candidates.
const HAS_CANDIDATES: u32 = NodeRef::KIND_BITS + 1;
const CODES: [u32; 6] = [
    NodeKind::Triangles as u32 | HAS_CANDIDATES,
    NodeKind::Spheres as u32 | HAS_CANDIDATES,
    NodeKind::Triangles as u32,
    NodeKind::Spheres as u32,
    NodeKind::Inner as u32,
    NodeKind::None as u32,
];

pub const LIST_LENGTH: usize = SLOTS + 2 * MAX_WIDTH;

pub struct WorkList {
    /// Every slot, kind by kind. All entries, those past the end too, are under `SLOTS`.
    slots: [u32; LIST_LENGTH],
    starts: [usize; CODES.len() + 1],
    /// By kind, whether a ray can reach such a node.
    kinds: [bool; 4],
}

impl WorkList {
    pub fn new(bvh: &Bvh) -> Self {
        let [triangles, spheres] = bvh.large.rest_holds;
        Self { slots: [0; _], starts: [0; _], kinds: [true, triangles, spheres, true] }
    }

    /// Pops the stack of each ray that is done with its node, and sorts the slots.
    #[inline(always)]
    pub fn advance<L: Lanes>(&mut self, slots: &mut Slots) {
        let mut codes = [0; SLOTS];
        for at in (0..SLOTS).step_by(L::WIDTH) {
            let (node, top) = (Int::<L>::load(&slots.nodes[at..]), Int::load(&slots.tops[at..]));
            let stays = Int::load(&slots.candidates[at..]).has(!0);
            let pops = !stays & !node.eq(NodeRef::NONE.0);
            let node = pops.select(top.look_up(&slots.stack_nodes), node);
            node.store(&mut slots.nodes[at..]);
            pops.select(top - 1, top).store(&mut slots.tops[at..]);
            let kind = node & NodeRef::KIND_BITS;
            stays.select(kind | HAS_CANDIDATES, kind).store(&mut codes[at..]);
        }
        let mut len = 0;
        for (start, code) in self.starts.iter_mut().zip(CODES) {
            *start = len;
            if !self.kinds[(code & NodeRef::KIND_BITS) as usize] {
                continue;
            }
            for at in (0..SLOTS).step_by(L::WIDTH) {
                let chosen = Int::<L>::load(&codes[at..]).eq(code);
                let numbers = (Int::lane_numbers() + at as u32).compress(chosen);
                numbers.store(&mut self.slots[len..]);
                len += chosen.count();
            }
        }
        self.starts[CODES.len()] = SLOTS;
    }

    #[inline(always)]
    pub fn all(&self) -> &[u32; LIST_LENGTH] {
        &self.slots
    }

    /// The places in the list of the slots with one kind of step.
    #[inline(always)]
    pub fn places(&self, kind: StepKind) -> Range<usize> {
        self.starts[kind as usize]..self.starts[kind as usize + 1]
    }

    /// As [`Self::places`], but while many others have work, those that do not fill a group wait.
    #[inline(always)]
    pub fn in_groups(&self, kind: StepKind, size: usize) -> Range<usize> {
        let places = self.places(kind);
        let opening =
            self.starts[StepKind::Free as usize] - self.starts[StepKind::OpenTriangles as usize];
        let waiting = if opening >= SLOTS / 4 { places.len() % size } else { 0 };
        places.start..places.end - waiting
    }

    #[inline(always)]
    pub fn on(&self, kind: StepKind) -> &[u32] {
        &self.slots[self.places(kind)]
    }

    /// Lists the first `count` free slots, which have been given rays, as opening a node.
    #[inline(always)]
    pub fn start_free(&mut self, count: usize) {
        self.starts[StepKind::Free as usize] += count;
    }
}
