//! A median-split BVH in f64, for the geometric queries made while meshes load.

use crate::math::Bounds;
use crate::simd::Doubles;
use arrayvec::ArrayVec;
use ultraviolet::DVec3;

/// The most items in a leaf.
const LEAF: usize = 4;
/// Subtrees smaller than this are not worth a task of their own.
const PARALLEL: usize = 4096;

/// A balanced tree over numbered items. Each node gives half of its items to each child, so the
/// nodes need no links: they are stored depth first, in a complete tree's worth of slots.
pub(crate) struct BoxTree {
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

    /// Lowers `best` to the least cost of any item, for a query in each lane, by branch and bound.
    /// `lower_bound` bounds the cost of all that is in a box. `lower` lowers `best` to one item's
    /// cost, in the lanes of the mask.
    ///
    /// Each lane meets the items in the order that it would alone: the nearer child first.
    #[inline(always)]
    pub fn least<D: Doubles>(
        &self,
        best: &mut D,
        lower_bound: impl Fn(Bounds) -> D,
        mut lower: impl FnMut(u32, D::Mask, &mut D),
    ) {
        let never = best.splat(f64::INFINITY);
        let mut stack = ArrayVec::<_, { 2 * u32::BITS as usize }>::new();
        stack.push((self.root(), best.splat(f64::NEG_INFINITY)));
        while let Some((subtree, bound)) = stack.pop() {
            let lanes = bound.less(*best);
            if !D::any(lanes) {
                continue;
            }
            let Some([left, right]) = subtree.children() else {
                for &item in subtree.items {
                    lower(item, lanes, best);
                }
                continue;
            };
            let to_left = D::select(lanes, lower_bound(left.nodes[0]), never);
            let to_right = D::select(lanes, lower_bound(right.nodes[0]), never);
            let right_first = to_right.less(to_left);
            if D::any(right_first) {
                stack.push((left, D::select(right_first, to_left, never)));
            }
            stack.push((right, to_right));
            if D::any(lanes & !right_first) {
                stack.push((left, D::select(right_first, never, to_left)));
            }
        }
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
