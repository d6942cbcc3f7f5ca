//! Finding each ray's next step, and listing the slots by what they do.

use super::slots::{SLOTS, Slots};
use crate::accel::Bvh;
use crate::accel::tree::{Kind, Step};
use crate::simd::{Int, Lanes, MAX_WIDTH};
use std::ops::Range;

/// What a slot does in a round.
#[derive(Clone, Copy)]
pub enum Duty {
    CrossTriangle,
    CrossSphere,
    OpenTriangles,
    OpenSpheres,
    OpenNode,
    None,
}

/// For each duty, the kind of its step, plus 4 if the leaf has promising primitives.
const CODES: [u32; 6] = [
    Kind::Triangles as u32 + 4,
    Kind::Spheres as u32 + 4,
    Kind::Triangles as u32,
    Kind::Spheres as u32,
    Kind::Node as u32,
    Kind::Done as u32,
];

pub struct Roster {
    /// Every slot, duty by duty. All entries, those past the end too, are under `SLOTS`.
    pub slots: [u32; SLOTS + 2 * MAX_WIDTH],
    starts: [usize; CODES.len() + 1],
    /// By kind, whether a ray can come to such a step.
    kinds: [bool; 4],
}

impl Roster {
    pub fn new(bvh: &Bvh) -> Self {
        let [triangles, spheres] = bvh.walls.rest_holds;
        Self { slots: [0; _], starts: [0; _], kinds: [true, triangles, spheres, true] }
    }

    /// Pops the stack of each ray that is through with its step, and sorts the slots.
    #[inline(always)]
    pub fn call<L: Lanes>(&mut self, slots: &mut Slots) {
        let mut codes = [0; SLOTS];
        for at in (0..SLOTS).step_by(L::WIDTH) {
            let (step, top) = (Int::<L>::load(&slots.steps[at..]), Int::load(&slots.tops[at..]));
            let stays = Int::load(&slots.promising[at..]).has(!0);
            let pops = !stays & !step.eq(Step::DONE.0);
            let step = pops.select(top.look_up(&slots.waiting), step);
            step.store(&mut slots.steps[at..]);
            pops.select(top - 1, top).store(&mut slots.tops[at..]);
            let kind = step & Step::KIND_BITS;
            stays.select(kind | 4, kind).store(&mut codes[at..]);
        }
        let mut len = 0;
        for (start, code) in self.starts.iter_mut().zip(CODES) {
            *start = len;
            if !self.kinds[code as usize % 4] {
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

    /// The places in the list of the slots with a duty.
    #[inline(always)]
    pub fn places(&self, duty: Duty) -> Range<usize> {
        self.starts[duty as usize]..self.starts[duty as usize + 1]
    }

    /// As [`Self::places`], but while many others have work, those that do not fill a group wait.
    #[inline(always)]
    pub fn in_groups(&self, duty: Duty, size: usize) -> Range<usize> {
        let places = self.places(duty);
        let opening = self.starts[Duty::None as usize] - self.starts[Duty::OpenTriangles as usize];
        let waiting = if opening >= SLOTS / 4 { places.len() % size } else { 0 };
        places.start..places.end - waiting
    }

    #[inline(always)]
    pub fn on(&self, duty: Duty) -> &[u32] {
        &self.slots[self.places(duty)]
    }

    /// Moves the first `count` free slots to the nodes.
    #[inline(always)]
    pub fn enlist(&mut self, count: usize) {
        self.starts[Duty::None as usize] += count;
    }
}
