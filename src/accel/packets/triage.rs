//! The heuristics that choose between packets and the ray stream. None changes a hit.
//!
//! A bundle hands off by itself whatever it cannot share. [`Triage`] only saves the cost of trying,
//! by looking at a few rays of each packet and at how the last bundles fared.

use super::beam::{BeamKind, BoundsRows, RayBounds};
use crate::accel::Ray;
use crate::simd::{One, Record};
use ultraviolet::Vec3;

/// The radians between the rays of a packet beyond which endless rays share too little, and those
/// between packets beyond which they want the children of a node in another order.
const WIDEST_PACKET: f32 = 0.12;
const WIDEST_BUNDLE: f32 = 0.5;
/// The first of those as a difference of slopes, with room for the edge of a wide view.
const WIDEST_FRUSTUM: f32 = 0.25;

/// A handoff costs this many visits of the stream to a node, and a bundle that takes very few steps
/// has not failed. Both were measured on occlusion and shadow rays in interiors and clouds.
const STEPS_PER_HANDOFF: usize = 3;
const FREE_STEPS: usize = 16;

/// How many packets go straight to the stream before a bundle is tried again.
const SHORTEST_PAUSE: u32 = 8;
const LONGEST_PAUSE: u32 = 256;

#[derive(PartialEq, Eq)]
pub enum Route {
    Bundle,
    /// They belong in a bundle, but not with the rays before them.
    NextBundle,
    Stream,
}

/// When a packet's rays test a box themselves, and when they put a node off.
pub struct Policy {
    /// They test an inner node or a leaf if their beam is wider than this share of its box.
    pub node: f32,
    pub leaf: f32,
    /// They put it off if at most one in this many enters.
    pub sparse: usize,
    /// What a step of the bundle costs, in visits of the stream to a node with one ray.
    pub step_cost: usize,
}

impl Policy {
    /// The few rays that enter a node mostly stay together below it, unless they fan out. The
    /// figures were measured on interiors, a forest, clouds and the batches of renders.
    #[inline(always)]
    pub fn of(kind: BeamKind, fans_out: bool) -> Self {
        match kind {
            BeamKind::Frustum => Self { node: 0.7, leaf: 0.4, sparse: 9, step_cost: 1 },
            _ => Self { node: 0.35, leaf: 0.2, sparse: if fans_out { 2 } else { 4 }, step_cost: 2 },
        }
    }
}

/// What a bundle did.
#[derive(Clone, Copy, Default)]
pub struct BundleOutcome {
    /// Tests of a packet or a beam against a box or a primitive, each at its [`Policy::step_cost`].
    pub steps: usize,
    /// The nodes and leaves that it dealt with, once for each ray that entered them.
    pub visits: usize,
    pub handoffs: usize,
}

#[derive(Default)]
pub struct Triage {
    /// The length of the present pause in packets, and what is left of it.
    pause: u32,
    skipping: u32,
}

impl Triage {
    /// Where the rays of a packet should go, if the bundle in hand starts with `lead`.
    #[inline(always)]
    pub fn route(&mut self, rays: &[Ray], lead: &Ray) -> Route {
        let [first, second, last] = [&rays[0], &rays[rays.len().min(2) - 1], &rays[rays.len() - 1]];
        // Segments share the nodes around their origins whatever their directions.
        let is_endless = first.far == f32::INFINITY;
        if is_endless
            && !(are_within(WIDEST_PACKET, first, second) && are_within(WIDEST_PACKET, first, last))
        {
            *self = Self::default();
            Route::Stream
        } else if self.skipping > 0 {
            self.skipping -= 1;
            Route::Stream
        } else if is_endless && !are_within(WIDEST_BUNDLE, first, lead) {
            Route::NextBundle
        } else {
            Route::Bundle
        }
    }

    /// Pauses after a bundle that the stream would have beaten, and for twice as long each time.
    #[inline(always)]
    pub fn learn(&mut self, BundleOutcome { steps, visits, handoffs }: BundleOutcome) {
        let failed = steps + STEPS_PER_HANDOFF * handoffs > visits + FREE_STEPS;
        self.pause = if failed { (2 * self.pause).clamp(SHORTEST_PAUSE, LONGEST_PAUSE) } else { 0 };
        self.skipping = self.pause;
    }
}

/// Whether the rays of a packet fan out after all, though those that [`Triage`] saw do not.
#[inline(always)]
pub fn is_too_wide(kind: BeamKind, bounds: &BoundsRows) -> bool {
    let spread = RayBounds::<One>::broadcast(bounds.as_flattened()).spread().get();
    kind != BeamKind::Shaft && spread > WIDEST_FRUSTUM
}

#[inline(always)]
fn are_within(radians: f32, a: &Ray, b: &Ray) -> bool {
    let (a, b) = (Vec3::from(a.direction), Vec3::from(b.direction));
    (a - b).mag_sq() <= radians * radians * a.mag_sq()
}
