//! Writing the wide tree as rows, depth first.

use super::binary::BinaryNode;
use super::leaves::LeafShapes;
use super::prim_ref::Aabb;
use super::wide::{PARALLEL_DEPTH, WideNode};
use crate::accel::large::LargePrimitives;
use crate::accel::pages::HugePages;
use crate::accel::tree::{LEAF_ROWS, NODE_ROWS, Node, NodeKind, NodeRef, Row};
use crate::accel::{Bvh, Triangle};
use crate::geometry::Sphere;
use crate::simd::Machine;
use rayon::prelude::*;

type Shapes<'a> = (LeafShapes<'a, Triangle>, LeafShapes<'a, Sphere>);

/// The rows that a subtree is to fill. By kind: the rows, and the place of the first in the tree.
struct Room<'a>([(&'a mut [Row], usize); 3]);

/// The rows of one node or leaf, by kind.
const ROWS: [usize; 3] = [NODE_ROWS, LEAF_ROWS, LEAF_ROWS];

impl Room<'_> {
    fn take(&mut self, counts: [u32; 3]) -> Self {
        Self([0, 1, 2].map(|kind| {
            let ((rows, first), len) = (&mut self.0[kind], counts[kind] as usize * ROWS[kind]);
            *first += len;
            (rows.split_off_mut(..len).expect("room for the counted nodes"), *first - len)
        }))
    }
}

pub fn lay_out([large, rest]: [Option<BinaryNode>; 2], shapes: &Shapes) -> Bvh {
    let wide = WideNode::root(large.as_ref(), rest.as_ref());
    let [nodes, triangles, spheres] = [0, 1, 2].map(|kind| wide.counts[kind] as usize * ROWS[kind]);
    let mut rows = HugePages::zeroed(nodes + triangles + spheres);
    let (node_rows, leaf_rows) = rows.split_at_mut(nodes);
    let (triangle_rows, sphere_rows) = leaf_rows.split_at_mut(triangles);
    let room = Room([(node_rows, 0), (triangle_rows, nodes), (sphere_rows, nodes + triangles)]);
    write(&wide, room, shapes, 0);

    let mut first_node = NodeRef::ROOT;
    if large.is_some() {
        // Large primitives hide much, so every ray visits them first and the rest last.
        let root: &mut Node = bytemuck::from_bytes_mut(bytemuck::cast_slice_mut(&mut rows[..8]));
        root.order = std::array::from_fn(|rank| (7 - rank as u32) * 0o1111_1111);
        first_node = NodeRef(root.children[wide.children.len() - 1]);
    }
    let cost: f32 = large.iter().chain(&rest).map(|tree| tree.costs.whole()).sum();
    let bvh = Bvh {
        rows,
        first_triangle_row: nodes,
        first_sphere_row: nodes + triangles,
        large: LargePrimitives {
            triangles: shapes.0.large_leaves(),
            spheres: shapes.1.large_leaves(),
            rest: rest.as_ref().map(|rest| (first_node, rest.aabb.words())),
            rest_holds: [shapes.0.has_small_primitives(), shapes.1.has_small_primitives()],
        },
        stack_depth: wide.stack_depth as usize,
        sah_cost: cost / wide.aabb.area(),
        split: None,
        counts: [shapes.0.shapes.len(), shapes.1.shapes.len()],
        is_complete: shapes.0.is_complete && shapes.1.is_complete,
        machine: Machine::best(),
    };
    wide.free(0);
    large.into_iter().chain(rest).for_each(|tree| tree.free(0));
    bvh
}

fn write(wide: &WideNode, mut room: Room, shapes: &Shapes, depth: usize) {
    if let Some(leaf) = wide.leaf {
        let words =
            bytemuck::from_bytes_mut(bytemuck::cast_slice_mut(room.0[leaf.kind as usize].0));
        return match leaf.kind {
            NodeKind::Triangles => shapes.0.write(leaf, words),
            _ => shapes.1.write(leaf, words),
        };
    }
    let Room([(own, _), ..]) = room.take([1, 0, 0]);
    let rooms: Vec<Room> = wide.children.iter().map(|child| room.take(child.counts)).collect();
    let placed = |(child, room): (&WideNode, &Room)| {
        (child.aabb, NodeRef::new(child.kind(), room.0[child.kind() as usize].1))
    };
    let children: Vec<_> = wide.children.iter().zip(&rooms).map(placed).collect();
    own.copy_from_slice(&bytemuck::cast::<_, [Row; NODE_ROWS]>(node(&children)));
    let write_child = |(child, room)| write(child, room, shapes, depth + 1);
    if depth < PARALLEL_DEPTH {
        wide.children.par_iter().zip(rooms).for_each(write_child);
    } else {
        wide.children.iter().zip(rooms).for_each(write_child);
    }
}

fn node(children: &[(Aabb, NodeRef)]) -> Node {
    let child = |lane: usize| children.get(lane).copied().unwrap_or((Aabb::EMPTY, NodeRef::NONE));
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
            order[depths.iter().filter(|&&other| other > depth).count()] |=
                lane << (Node::ORDER_BITS * octant);
        }
    }
    let boxes: [_; 8] = std::array::from_fn(|lane| child(lane).0.words());
    Node {
        planes: std::array::from_fn(|row| boxes.map(|words| words[row])),
        children: std::array::from_fn(|lane| child(lane).1.0),
        order,
    }
}
