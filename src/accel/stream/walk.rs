//! The steps of the stream.
//!
//! Nothing here checks an index. That is sound because of what [`Slots`] and [`Roster`] promise of
//! their steps, plane offsets, stacks and lists, which stays true whatever a ray's numbers are.
#![allow(unsafe_code)]

use super::roster::{Duty, Roster};
use super::slots::{Flock, SLOTS, Slot, Slots};
use crate::accel::boxes::Boxes;
use crate::accel::leaf::{Leaf, LeafWords};
use crate::accel::primitive::Primitive;
use crate::accel::probe::{Probe, Window};
use crate::accel::ray::Batch;
use crate::accel::tree::{Kind, Node, Row};
use crate::accel::work::Tally;
use crate::accel::{Bvh, Hit, Query, Work};
use crate::math::Vector;
use crate::simd::{
    Float, Int, Lanes, MAX_WIDTH, Mask, Octet, Record, from_rows, in_one_register, inlined,
    prefetch,
};

/// How many places down the roster each step prefetches.
const AHEAD: usize = 12;

/// [`Slots`], with its pointers where the optimiser can keep them in registers.
pub struct Walk<'a> {
    rows: &'a [Row],
    roster: &'a Roster,
    slots: &'a mut [Slot; SLOTS],
    rays: &'a [u32; SLOTS],
    tops: &'a mut [u32; SLOTS],
    steps: &'a [u32; SLOTS],
    promising: &'a mut [u32; SLOTS],
    depth: usize,
    is_cached: bool,
    waiting: &'a mut [u32],
    entries: &'a mut [u32],
}

impl<'a> Walk<'a> {
    /// The slots must have been made for this tree, and the roster called on them.
    #[inline(always)]
    pub fn new(bvh: &'a Bvh, slots: &'a mut Slots, roster: &'a Roster) -> Self {
        let Slots { slots, rays, tops, steps, promising, depth, waiting, entries } = slots;
        let (rows, is_cached, depth) = (&bvh.rows, bvh.is_cached(), *depth);
        Self {
            rows,
            roster,
            slots,
            rays,
            tops,
            steps,
            promising,
            depth,
            is_cached,
            waiting,
            entries,
        }
    }

    /// Prefetches the fifth cache line of the leaves that need it, and the other four for the steps
    /// that have none far enough before them.
    #[inline(always)]
    pub fn ask_ahead(&self) {
        if self.is_cached {
            return;
        }
        let (crosses, opens) =
            (self.roster.places(Duty::CrossSphere), self.roster.places(Duty::OpenTriangles));
        for place in crosses.start..opens.end {
            prefetch(self.address(self.steps[self.slot_at(place)], Kind::Node).wrapping_add(256));
        }
        let first = opens.start;
        for place in first..first + AHEAD {
            self.ask_for(place);
        }
    }

    /// Tests eight boxes for each ray, and pushes those that it enters, farthest first.
    #[inline(always)]
    pub fn open_nodes<E: Octet>(&mut self, tally: &mut impl Tally) {
        for place in self.roster.places(Duty::OpenNode) {
            self.ask_for(place + AHEAD);
            let at = self.slot_at(place);
            // SAFETY: the step is that of a node in the tree.
            let node = unsafe {
                &*in_one_register(self.address(self.steps[at], Kind::Node).cast::<Node>())
            };
            tally.add(|| Work::node(1, node.len(), 8));

            let (slot, top) = (self.slot(at), self.tops[at]);
            let [first, last] = planes(node, slot.planes);
            let within = Window::<E>::broadcast(&slot.window).span();
            let span = Probe::broadcast(&slot.probe).slabs.between(first, last, within);
            let order = Int::load(&node.order).shifted_right(slot.order_shift.into());
            let enter = span.enter.bits().permute(order);
            let entered = enter.as_float().le(span.leave.bits().permute(order).as_float());
            let children = Int::load(&node.children).permute(order);
            let (waiting, entries) = self.stacks_at::<E>(top as usize + 1);
            children.compress(entered).store(waiting);
            enter.compress(entered).store(entries);
            self.tops[at] = top + entered.count() as u32;
        }
    }

    /// Finds the primitives that each ray may cross in its leaf.
    #[inline(always)]
    pub fn open_leaves<L: Lanes, P: Primitive>(&mut self, duty: Duty, tally: &mut impl Tally) {
        for place in self.roster.places(duty) {
            self.ask_for(place + AHEAD);
            let at = self.slot_at(place);
            let (leaf, slot) = (self.leaf::<P>(at), self.slot(at));
            tally.add(|| Work::primitives(leaf.len(), P::LANES));
            let (probe, window) = (Probe::broadcast(&slot.probe), Window::broadcast(&slot.window));
            let promising = leaf.passing::<L>(inlined!(|shapes, numbers| {
                P::may_cross(shapes, &probe) & !P::is_behind(&window, numbers)
            }));
            self.promising[at] = promising;
        }
    }

    /// Narrows each ray's window by one of its promising primitives, a ray to a lane.
    #[inline(always)]
    pub fn cross<L: Lanes, P: Primitive>(&mut self, duty: Duty, batch: &mut Batch) {
        let places = self.roster.ready_to_cross(duty);
        for first in places.clone().step_by(8) {
            let (mut group, mut quarters) = ([0; 8], [[Row::default(); 8]; 4]);
            let (mut shape, mut number) = (P::In::<L::Eight>::zeroed(), Int::splat(0));
            for lane in 0..8 {
                let at = self.slot_at((first + lane).min(places.end - 1));
                let slot: &[Row; 4] = bytemuck::cast_ref(self.slot(at));
                (0..4).for_each(|quarter| quarters[quarter][lane] = slot[quarter]);
                let own = self.leaf::<P>(at).one(self.promising[at].trailing_zeros() as usize);
                let here = Int::lane_numbers().eq(lane as u32);
                (shape, number) = (here.select(own.0, shape), here.select(own.1, number));
                group[lane] = at;
            }
            let [a, b, c, d] = &quarters;
            let words = [from_rows(a), from_rows(b), from_rows(c), from_rows(d)];
            let Flock { probe, mut window, .. } =
                Flock::read(inlined!(|word| words[word / 8][word % 8]));
            let closer = window.narrow(P::cross(&shape, &probe, &window, number));
            let count = 8.min(places.end - first);
            for &at in &group[..count] {
                self.promising[at % SLOTS] &= self.promising[at % SLOTS].wrapping_sub(1);
            }
            let (distances, crossings) = (window.far.to_array(), window.best.to_array());
            for lane in (closer & Mask::first(count)).lanes() {
                let hit = Hit { distance: distances[lane], crossing: crossings[lane] };
                self.settle::<L>(group[lane % 8] % SLOTS, hit, batch);
            }
        }
    }

    /// Reports a ray's best hit so far, and drops the steps that it makes needless.
    #[inline(always)]
    fn settle<L: Lanes>(&mut self, at: usize, hit: Hit, batch: &mut Batch) {
        batch.hits[self.rays[at] as usize] = hit;
        self.slots[at].window[2..].copy_from_slice(&[hit.distance.to_bits(), hit.crossing]);
        let (bottom, top) = (at * self.depth, self.tops[at] as usize);
        self.tops[at] = match batch.query {
            Query::Closest => self.drop_beyond::<L>(bottom + 1, top + 1, hit.distance) - 1,
            Query::Any => {
                self.promising[at] = 0;
                bottom
            }
        } as u32;
    }

    /// Removes the steps in a range of places that lie beyond a distance, and returns its new end.
    /// Few stacks are deeper than the entries that are always looked at, so the loop's end is
    /// foreseen.
    #[inline(always)]
    fn drop_beyond<L: Lanes>(&mut self, bottom: usize, top: usize, distance: f32) -> usize {
        let (mut from, mut kept) = (bottom, bottom);
        while from < top.max(bottom + MAX_WIDTH) {
            let (waiting, entries) = self.stacks_at::<L>(from);
            let (waiting, entries) =
                (Int::<L>::load(waiting), Float::<L>::load(bytemuck::cast_slice(entries)));
            let keep = entries.le(distance) & Mask::first(top.saturating_sub(from));
            let (waiting_kept, entries_kept) = self.stacks_at::<L>(kept);
            waiting.compress(keep).store(waiting_kept);
            entries.bits().compress(keep).store(entries_kept);
            (from, kept) = (from + L::WIDTH, kept + keep.count());
        }
        kept
    }

    /// Prefetches four cache lines of a step.
    #[inline(always)]
    fn ask_for(&self, place: usize) {
        if self.is_cached {
            return;
        }
        let step = self.steps[self.slot_at(place)];
        let start = self.address(step, Kind::Node);
        for line in 0..4 {
            prefetch(start.wrapping_add(64 * line));
        }
    }

    #[inline(always)]
    fn slot(&self, at: usize) -> &Slot {
        // SAFETY: it is the address of the slot.
        unsafe { &*in_one_register(&self.slots[at]) }
    }

    #[inline(always)]
    fn slot_at(&self, place: usize) -> usize {
        // SAFETY: the list runs `AHEAD` places past its last slot, and holds only slots' numbers.
        unsafe {
            let at = *self.roster.slots.get_unchecked(place) as usize;
            std::hint::assert_unchecked(at < SLOTS);
            at
        }
    }

    /// A lane's worth of each stack, from a place that is in use or next to be.
    #[inline(always)]
    fn stacks_at<L: Lanes>(&mut self, place: usize) -> (&mut [u32], &mut [u32]) {
        let lanes = place..place + L::WIDTH;
        // SAFETY: a stack has room for the widest store above its deepest entry.
        unsafe {
            (self.waiting.get_unchecked_mut(lanes.clone()), self.entries.get_unchecked_mut(lanes))
        }
    }

    #[inline(always)]
    fn leaf<P: Primitive>(&self, at: usize) -> Leaf<'a, P> {
        // SAFETY: the slot's step is that of a leaf of this kind.
        Leaf::new(unsafe {
            &*in_one_register(self.address(self.steps[at], P::KIND).cast::<LeafWords>())
        })
    }

    /// Where the rows of a step start if it is of this kind, and else an address in the same line.
    #[inline(always)]
    fn address(&self, step: u32, kind: Kind) -> *const u8 {
        let start = self.rows.as_ptr().cast::<u8>().wrapping_sub(kind as usize * 8);
        start.wrapping_add(step as usize * 8)
    }
}

/// The planes that a ray meets first, and those that it meets last.
#[inline(always)]
fn planes<E: Octet>(node: &Node, offsets: u64) -> [Vector<E>; 2] {
    let (start, offsets) = (std::ptr::from_ref(node).cast::<Row>(), offsets.to_ne_bytes());
    // SAFETY: each offset is that of a row of `node.planes`.
    let Boxes { least: first, greatest: last } = Record::read(inlined!(|row| Int::load(unsafe {
        &*start.byte_add(offsets[row + row / 3].into())
    })));
    [first, last]
}
