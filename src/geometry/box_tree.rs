//! A median-split BVH in f64, for the geometric queries made while meshes load.

use crate::math::Bounds;
use ultraviolet::DVec3;

const LEAF: usize = 4;
/// Subtrees smaller than this are not worth a task of their own.
const PARALLEL: usize = 4096;

/// A balanced tree over numbered items. Each node gives half of its items to each child, so the
/// nodes need no links: they are stored depth first, in a complete tree's worth of slots.
pub(super) struct BoxTree {
    nodes: Vec<Bounds>,
    items: Vec<u32>,
}

#[derive(Clone, Copy)]
struct Subtree<'a> {
    nodes: &'a [Bounds],
    items: &'a [u32],
}

impl BoxTree {
    pub fn new(items: impl Iterator<Item = u32>, bounds: impl Fn(u32) -> Bounds + Sync) -> Self {
        let mut items: Vec<_> = items.map(|item| (bounds(item).centre(), item)).collect();
        let mut nodes = vec![Bounds::EMPTY; 2 * items.len().div_ceil(LEAF).next_power_of_two() - 1];
        split(&mut nodes, &mut items, &bounds);
        Self { nodes, items: items.iter().map(|item| item.1).collect() }
    }

    /// Visits every item whose box overlaps `region`, and a few beside them.
    pub fn near(&self, region: Bounds, mut visit: impl FnMut(u32)) {
        self.root().visit(&|bounds: Bounds| bounds.overlaps(region), &mut visit);
    }

    /// Visits every item whose box comes within `margin` of a line segment, and a few beside them.
    pub fn along(&self, [from, to]: [DVec3; 2], margin: f64, mut visit: impl FnMut(u32)) {
        let (region, span) = (Bounds::of([from, to]).grown(margin), (to - from).abs());
        // The separating axes of a box and a segment are the box's, and their cross products.
        let is_near = |bounds: Bounds| {
            let half = bounds.size() / 2.0 + DVec3::broadcast(2.0 * margin);
            let offset = (bounds.centre() - from).cross(to - from).abs();
            let reach = |[u, v]: [usize; 2]| half[u] * span[v] + half[v] * span[u];
            let reaches = [[1, 2], [2, 0], [0, 1]].map(reach);
            bounds.overlaps(region) && (0..3).all(|axis| offset[axis] <= reaches[axis])
        };
        self.root().visit(&is_near, &mut visit);
    }

    /// The least `cost` of any item, or `limit` if that is less. Branch and bound:
    /// `lower_bound` bounds the cost of all that is in a box, and `cost` is told the least so far.
    pub fn least(
        &self,
        mut limit: f64,
        lower_bound: impl Fn(Bounds) -> f64,
        cost: impl Fn(u32, f64) -> f64,
    ) -> f64 {
        self.root().least(&mut limit, &lower_bound, &cost);
        limit
    }

    fn root(&self) -> Subtree<'_> {
        Subtree { nodes: &self.nodes, items: &self.items }
    }
}

impl Subtree<'_> {
    #[inline(always)]
    fn children(self) -> Option<[Self; 2]> {
        (self.nodes.len() > 1).then(|| {
            let nodes = self.nodes[1..].split_at(self.nodes.len() / 2);
            let items = self.items.split_at(self.items.len() / 2);
            [Self { nodes: nodes.0, items: items.0 }, Self { nodes: nodes.1, items: items.1 }]
        })
    }

    fn visit(self, enters: &impl Fn(Bounds) -> bool, visit: &mut impl FnMut(u32)) {
        if enters(self.nodes[0]) {
            match self.children() {
                Some(children) => children.iter().for_each(|child| child.visit(enters, visit)),
                None => self.items.iter().for_each(|&item| visit(item)),
            }
        }
    }

    fn least(
        self,
        best: &mut f64,
        lower_bound: &impl Fn(Bounds) -> f64,
        cost: &impl Fn(u32, f64) -> f64,
    ) {
        let Some(children) = self.children() else {
            return self.items.iter().for_each(|&item| *best = best.min(cost(item, *best)));
        };
        let lower_bounds = children.map(|child| lower_bound(child.nodes[0]));
        let first = usize::from(lower_bounds[1] < lower_bounds[0]);
        for side in [first, 1 - first] {
            if lower_bounds[side] < *best {
                children[side].least(best, lower_bound, cost);
            }
        }
    }
}

fn split(
    nodes: &mut [Bounds],
    items: &mut [(DVec3, u32)],
    bounds: &(impl Fn(u32) -> Bounds + Sync),
) {
    if let [leaf] = nodes {
        *leaf = items.iter().map(|item| bounds(item.1)).fold(Bounds::EMPTY, Bounds::join);
        return;
    }
    let spread = Bounds::of(items.iter().map(|item| item.0)).size();
    let axis = (0..3).find(|&axis| spread[axis] == spread.component_max()).unwrap_or(0);
    let half = items.len() / 2;
    items.select_nth_unstable_by(half, |a, b| a.0[axis].total_cmp(&b.0[axis]));
    let (node, below) = nodes.split_at_mut(1);
    let (left, right) = below.split_at_mut(below.len() / 2);
    let (low, high) = items.split_at_mut(half);
    if half < PARALLEL {
        split(left, low, bounds);
        split(right, high, bounds);
    } else {
        rayon::join(|| split(left, low, bounds), || split(right, high, bounds));
    }
    node[0] = left[0].join(right[0]);
}
