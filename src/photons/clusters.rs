//! A k-d tree that is grown best first: always halving the cluster that needs it most.

use crate::math::Bounds;
use std::collections::BinaryHeap;
use std::ops::Range;
use ultraviolet::DVec3;

pub struct Cluster {
    /// Its items, in the order in which [`clusters`] leaves them.
    pub items: Range<usize>,
    pub bounds: Bounds,
    pub split: Option<Split>,
}

/// The items under `position` on `axis` are the cluster `first`, and the rest the next one.
#[derive(Clone, Copy)]
pub struct Split {
    pub axis: usize,
    pub position: f64,
    pub first: usize,
}

/// Every node of a tree with at most `leaves` leaves, the root first. A cluster is cut in the
/// middle of its longest side, which soon sets outliers apart. One whose `urgency` is 0 is left
/// whole.
pub fn clusters<T>(
    items: &mut [T],
    leaves: usize,
    point: impl Fn(&T) -> DVec3,
    urgency: impl Fn(&[T], Bounds) -> f64,
) -> Vec<Cluster> {
    let (mut nodes, mut queue) = (Vec::new(), BinaryHeap::new());
    let mut fresh = Vec::from_iter(std::iter::once(0..items.len()));
    loop {
        for range in fresh.drain(..) {
            let bounds = Bounds::of(items[range.clone()].iter().map(&point));
            let urgency = urgency(&items[range.clone()], bounds);
            if urgency > 0.0 && bounds.size().component_max() > 0.0 {
                // Positive floats are ordered as their bits are.
                queue.push((urgency.to_bits(), nodes.len()));
            }
            nodes.push(Cluster { items: range, bounds, split: None });
        }
        let Some((_, node)) = queue.pop().filter(|_| nodes.len() < 2 * leaves - 1) else {
            return nodes;
        };
        let (range, bounds) = (nodes[node].items.clone(), nodes[node].bounds);
        let axis =
            (0..3).max_by(|&a, &b| bounds.size()[a].total_cmp(&bounds.size()[b])).unwrap_or(0);
        let (position, mut cut) = (bounds.centre()[axis], range.start);
        for at in range.clone() {
            if point(&items[at])[axis] < position {
                items.swap(cut, at);
                cut += 1;
            }
        }
        if cut > range.start && cut < range.end {
            nodes[node].split = Some(Split { axis, position, first: nodes.len() });
            fresh.extend([range.start..cut, cut..range.end]);
        }
    }
}
