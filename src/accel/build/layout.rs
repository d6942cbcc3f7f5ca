//! Writing the collapsed tree as rows, depth first.

use super::binary::{Binary, Leaf};
use super::collapse::children;
use super::item::Extent;
use crate::accel::pages::Pages;
use crate::accel::tree::{
    Kind, NODE_ROWS, Node, Row, SPHERE_ROWS, Step, TRIANGLE_ROWS, TypicalLeaf,
};
use crate::accel::{Bvh, Triangle};
use crate::geometry::Sphere;
use crate::simd::prefetch;
use bytemuck::Pod;
use rayon::prelude::*;

/// Subtrees this near the root are planned and written in parallel.
const PARALLEL_DEPTH: usize = 4;

pub struct Source<'a> {
    pub triangles: &'a [Triangle],
    pub spheres: &'a [Sphere],
    pub triangle_order: &'a [u32],
    pub sphere_order: &'a [u32],
}

/// A node or leaf of the wide tree, with the room that its subtree needs.
struct Plan<'a> {
    subtree: &'a Binary,
    /// Empty for a leaf.
    children: Vec<Plan<'a>>,
    /// Nodes, triangle leaves and sphere leaves, as `Kind` numbers them.
    counts: [u32; 3],
    deepest_stack: u32,
}

impl<'a> Plan<'a> {
    fn new(subtree: &'a Binary, depth: usize) -> Self {
        let mut counts = [0; 3];
        if let Some(leaf) = subtree.leaf.filter(|_| depth > 0) {
            counts[leaf.kind as usize] = 1;
            return Self { subtree, children: Vec::new(), counts, deepest_stack: 1 };
        }
        let plan = |child| Self::new(child, depth + 1);
        let children: Vec<Self> = if depth < PARALLEL_DEPTH {
            children(subtree).into_par_iter().map(plan).collect()
        } else {
            children(subtree).into_iter().map(plan).collect()
        };
        counts = std::array::from_fn(|kind| children.iter().map(|child| child.counts[kind]).sum());
        counts[Kind::Node as usize] += 1;
        let deepest_child = children.iter().map(|child| child.deepest_stack).max().unwrap_or(1);
        Self { subtree, counts, deepest_stack: children.len() as u32 - 1 + deepest_child, children }
    }

    fn kind(&self) -> Kind {
        self.subtree.leaf.filter(|_| self.children.is_empty()).map_or(Kind::Node, |leaf| leaf.kind)
    }

    /// The leaf at this place in depth-first order.
    fn leaf(&self, mut place: u32) -> Extent {
        for child in &self.children {
            match place.checked_sub(child.leaves()) {
                Some(later) => place = later,
                None => return child.leaf(place),
            }
        }
        self.subtree.extent
    }

    fn leaves(&self) -> u32 {
        self.counts[Kind::Triangles as usize] + self.counts[Kind::Spheres as usize]
    }

    /// The median over a sample of the leaves.
    fn typical_leaf(&self) -> TypicalLeaf {
        const SAMPLE: u64 = 63;
        let place = |i: u64| (u64::from(self.leaves()) * (2 * i + 1) / (2 * SAMPLE)) as u32;
        let sample: Vec<Extent> = (0..SAMPLE).map(|i| self.leaf(place(i))).collect();
        let median = |of: &dyn Fn(Extent) -> f32| {
            let mut values: Vec<f32> = sample.iter().map(|&extent| of(extent)).collect();
            *values.select_nth_unstable_by(SAMPLE as usize / 2, f32::total_cmp).1
        };
        TypicalLeaf {
            centre: [0, 1, 2].map(|axis| median(&|extent| extent.middle().to_array()[axis] / 2.0)),
            width: median(&|extent| (extent.area() / 3.0).sqrt()),
        }
    }
}

/// The rows that a subtree is to fill.
struct Room<'a> {
    /// By kind: the rows, and the place of the first in the tree.
    rows: [(&'a mut [Row], usize); 3],
    sphere_numbers: &'a mut [Row],
}

/// The rows of one node or leaf, by kind.
const ROWS: [usize; 3] = [NODE_ROWS, TRIANGLE_ROWS, SPHERE_ROWS];

impl<'a> Room<'a> {
    fn take(&mut self, counts: [u32; 3]) -> Self {
        let front =
            |rows: &mut &'a mut [Row], len| rows.split_off_mut(..len).expect("planned room");
        let rows = [0, 1, 2].map(|kind| {
            let ((rows, first), len) = (&mut self.rows[kind], counts[kind] as usize * ROWS[kind]);
            *first += len;
            (front(rows, len), *first - len)
        });
        let leaves = counts[Kind::Spheres as usize] as usize;
        Self { rows, sphere_numbers: front(&mut self.sphere_numbers, leaves) }
    }
}

pub fn lay_out(root: Option<&Binary>, source: &Source) -> Bvh {
    let plan = root.map(|root| Plan::new(root, 0));
    let counts = plan.as_ref().map_or([1, 0, 0], |plan| plan.counts);
    let [nodes, triangles, spheres] = [0, 1, 2].map(|kind| counts[kind] as usize * ROWS[kind]);
    let mut bvh = Bvh {
        rows: Pages::zeroed(nodes + triangles + spheres),
        sphere_numbers: Pages::zeroed(spheres / SPHERE_ROWS),
        first_triangle_row: nodes,
        first_sphere_row: nodes + triangles,
        deepest_stack: plan.as_ref().map_or(1, |plan| plan.deepest_stack as usize),
        typical_leaf: plan.as_ref().map(Plan::typical_leaf).unwrap_or_default(),
        sah_cost: root.map_or(0.0, |root| root.costs.whole() / root.extent.area()),
    };
    let (node_rows, leaf_rows) = bvh.rows.split_at_mut(nodes);
    let (triangle_rows, sphere_rows) = leaf_rows.split_at_mut(triangles);
    match plan {
        Some(plan) => {
            let rows = [(node_rows, 0), (triangle_rows, nodes), (sphere_rows, nodes + triangles)];
            write(&plan, Room { rows, sphere_numbers: &mut bvh.sphere_numbers }, source, 0);
        }
        None => node_rows.copy_from_slice(&bytemuck::cast::<_, [Row; NODE_ROWS]>(node(&[]))),
    }
    bvh
}

fn write(plan: &Plan, mut room: Room, source: &Source, depth: usize) {
    if let Some(leaf) = plan.subtree.leaf.filter(|_| plan.children.is_empty()) {
        let rows = &mut *room.rows[leaf.kind as usize].0;
        if leaf.kind == Kind::Triangles {
            rows[TRIANGLE_ROWS - 1] =
                write_leaf(leaf, source.triangles, source.triangle_order, rows);
        } else {
            let indices = write_leaf(leaf, source.spheres, source.sphere_order, rows);
            room.sphere_numbers[0] = indices.map(|index| index + source.triangles.len() as u32);
        }
        return;
    }
    let own = room.take([1, 0, 0]);
    let rooms: Vec<Room> = plan.children.iter().map(|child| room.take(child.counts)).collect();
    let placed = |(child, room): (&Plan, &Room)| {
        (child.subtree.extent, Step::new(child.kind(), room.rows[child.kind() as usize].1))
    };
    let children: Vec<_> = plan.children.iter().zip(&rooms).map(placed).collect();
    let [(rows, _), ..] = own.rows;
    rows.copy_from_slice(&bytemuck::cast::<_, [Row; NODE_ROWS]>(node(&children)));
    let write_child = |(child, room)| write(child, room, source, depth + 1);
    if depth < PARALLEL_DEPTH {
        plan.children.par_iter().zip(rooms).for_each(write_child);
    } else {
        plan.children.iter().zip(rooms).for_each(write_child);
    }
}

/// Writes a leaf's shapes, and returns their indices.
fn write_leaf<P: Pod>(leaf: Leaf, shapes: &[P], order: &[u32], rows: &mut [Row]) -> Row {
    // Leaves are written in order, and their shapes lie anywhere.
    for &later in order.iter().skip(leaf.first as usize + 16).take(8) {
        prefetch(shapes.as_ptr().wrapping_add(later as usize).cast());
    }
    let mut indices = [0; 8];
    rows.fill([f32::NAN.to_bits(); 8]);
    for (lane, &index) in order[leaf.first as usize..][..leaf.count.into()].iter().enumerate() {
        let words: &[u32] = bytemuck::cast_slice(std::slice::from_ref(&shapes[index as usize]));
        rows.iter_mut().zip(words).for_each(|(row, &word)| row[lane] = word);
        indices[lane] = index;
    }
    indices
}

fn node(children: &[(Extent, Step)]) -> Node {
    let child = |lane: usize| children.get(lane).copied().unwrap_or((Extent::EMPTY, Step::DONE));
    let plane =
        |row: usize, Extent { least, greatest }| [least, greatest][row / 3].to_array()[row % 3];
    let mut order = [0; 8];
    for octant in 0..8 {
        // Children are taken in the order of their centres along the octant's diagonal.
        let signs = [0, 1, 2].map(|axis| if octant >> axis & 1 == 1 { -1.0 } else { 1.0 });
        let depths: [i32; 8] = std::array::from_fn(|lane| {
            let [x, y, z, _] = child(lane).0.middle().to_array();
            let bits = (x * signs[0] + y * signs[1] + z * signs[2]).to_bits() as i32;
            (bits ^ (bits >> 31 & i32::MAX)) & !7 | lane as i32
        });
        for (lane, depth) in (0..).zip(depths) {
            order[depths.iter().filter(|&&other| other > depth).count()] |= lane << (3 * octant);
        }
    }
    Node {
        planes: std::array::from_fn(|row| {
            std::array::from_fn(|lane| plane(row, child(lane).0).to_bits())
        }),
        children: std::array::from_fn(|lane| child(lane).1.0),
        order,
    }
}
