//! The 8-wide BVH in memory: inner nodes and leaves, both made of rows of eight words.

use super::boxes::Boxes;
use super::large::LargePrimitives;
use super::leaf::{Leaf, LeafWords};
use super::pages::HugePages;
use super::primitive::Primitive;
use super::proximity::SplitTriangles;
use crate::math::Vector;
use crate::simd::{Int, Lanes, Machine, Octet, Record, inlined, prefetch};
use bytemuck::{Pod, Zeroable};
use std::mem::offset_of;

/// One word for each child of a node.
pub type Row = [u32; 8];

/// A bounding volume hierarchy over spheres and triangles.
pub struct Bvh {
    /// The nodes with the root first, then the leaves of each kind.
    pub(super) rows: HugePages<Row>,
    pub(super) first_triangle_row: usize,
    pub(super) first_sphere_row: usize,
    pub(super) large: LargePrimitives,
    /// No traversal has more than this many nodes on its stack.
    pub(super) stack_depth: usize,
    pub(super) sah_cost: f32,
    pub(super) split: Option<Box<SplitTriangles>>,
    /// The triangles and spheres that it was given, and whether all were valid.
    pub(super) counts: [usize; 2],
    pub(super) is_complete: bool,
    /// What single rays and refits run on.
    pub(super) machine: Machine,
}

/// An inner node: the boxes of its eight children as a structure of arrays.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Node {
    /// Least x, y and z, then greatest x, y and z. An unused child has an inverted box.
    pub planes: [Row; 6],
    pub children: Row,
    /// Word i holds three bits for each octant of directions: the child that is i-th farthest.
    pub order: Row,
}

const CACHED_ROWS: usize = (1 << 19) / size_of::<Row>();

pub const LEAF_ROWS: usize = size_of::<LeafWords>() / size_of::<Row>();
pub const NODE_ROWS: usize = size_of::<Node>() / size_of::<Row>();

/// A reference to an inner node or a leaf: its first row, shifted past two bits that hold its kind.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct NodeRef(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NodeKind {
    Inner = 0,
    Triangles = 1,
    Spheres = 2,
    None = 3,
}

impl NodeRef {
    pub const ROOT: Self = Self(NodeKind::Inner as u32);
    pub const NONE: Self = Self(NodeKind::None as u32);
    pub const KIND_BITS: u32 = 3;
    /// With its kind taken off, the word times this is the offset of the node in bytes.
    pub const BYTES_PER_UNIT: usize = size_of::<Row>() / Self::UNITS_PER_ROW;
    const UNITS_PER_ROW: usize = Self::KIND_BITS as usize + 1;

    pub fn new(kind: NodeKind, row: usize) -> Self {
        Self(
            u32::try_from(row * Self::UNITS_PER_ROW).expect("a tree within the primitive limit")
                | kind as u32,
        )
    }

    #[inline(always)]
    pub fn kind(self) -> NodeKind {
        match self.0 & Self::KIND_BITS {
            0 => NodeKind::Inner,
            1 => NodeKind::Triangles,
            2 => NodeKind::Spheres,
            _ => NodeKind::None,
        }
    }

    #[inline(always)]
    pub fn row(self) -> usize {
        self.0 as usize / Self::UNITS_PER_ROW
    }
}

impl Node {
    /// The bits that each octant has in a word of `order`.
    pub const ORDER_BITS: u32 = 3;

    /// The byte at which a row of `planes` starts.
    pub const fn plane_offset(axis: usize, greatest: bool) -> usize {
        offset_of!(Self, planes) + (axis + 3 * greatest as usize) * size_of::<Row>()
    }

    /// The children in use. They come first.
    pub fn len(&self) -> usize {
        self.children.iter().take_while(|&&child| NodeRef(child) != NodeRef::NONE).count()
    }

    #[inline(always)]
    pub fn boxes<E: Octet>(&self) -> Boxes<E> {
        Boxes::read(inlined!(|row| Int::load(&self.planes[row])))
    }

    /// One child's box, in every lane.
    #[inline(always)]
    pub fn one_box<L: Lanes>(&self, lane: usize) -> Boxes<L> {
        Boxes::read(inlined!(|row| Int::splat(self.planes[row][lane])))
    }

    /// The rows of the planes that rays of this octant meet first, and of those that they meet
    /// last.
    #[inline(always)]
    pub fn planes_facing(&self, octant: u32) -> [[&Row; 3]; 2] {
        let row = |axis: usize, last: u32| {
            &self.planes[axis + 3 * ((octant >> axis ^ last) & 1) as usize]
        };
        [[row(0, 0), row(1, 0), row(2, 0)], [row(0, 1), row(1, 1), row(2, 1)]]
    }

    /// Those planes, with each row put into lanes by `read`.
    #[inline(always)]
    pub fn facing<L: Lanes>(&self, octant: u32, read: impl Fn(&Row) -> Int<L>) -> [Vector<L>; 2] {
        let rows = self.planes_facing(octant);
        let Boxes { least, greatest } = Record::read(inlined!(|at| read(rows[at / 3][at % 3])));
        [least, greatest]
    }

    /// The lane of the child that is `rank`-th farthest for rays of this octant.
    #[inline(always)]
    pub fn lane(&self, rank: usize, octant: u32) -> usize {
        (self.order[rank] >> (Self::ORDER_BITS * octant)) as usize & 7
    }
}

impl Bvh {
    /// The memory that nodes, leaves and primitive numbers take.
    pub fn bytes(&self) -> usize {
        size_of_val(&*self.rows)
            + size_of_val(&*self.large.triangles)
            + size_of_val(&*self.large.spheres)
            + self.split.as_ref().map_or(0, |split| split.tree.bytes() + size_of_val(&*split.ids))
    }

    /// The nodes and leaves that a random line through the tree's box is expected to meet.
    pub fn sah_cost(&self) -> f32 {
        self.sah_cost
    }

    /// Whether it stays in L2, so that neither prefetching nor sorting rays is worth its cost.
    #[inline(always)]
    pub(super) fn is_cached(&self) -> bool {
        self.rows.len() < CACHED_ROWS
    }

    /// The same for its inner nodes alone.
    #[inline(always)]
    pub(super) fn are_nodes_cached(&self) -> bool {
        self.first_triangle_row < CACHED_ROWS
    }

    /// Prefetches a node or leaf.
    #[inline(always)]
    pub(super) fn prefetch(&self, node_ref: NodeRef) {
        for line in 0..LEAF_ROWS / 2 {
            prefetch(self.rows.as_ptr().wrapping_add(node_ref.row() + 2 * line).cast());
        }
    }

    #[inline(always)]
    pub(super) fn node(&self, node_ref: NodeRef) -> &Node {
        bytemuck::from_bytes(bytemuck::cast_slice(&self.rows[node_ref.row()..][..NODE_ROWS]))
    }

    #[inline(always)]
    pub(super) fn leaf<P: Primitive>(&self, node_ref: NodeRef) -> Leaf<'_, P> {
        Leaf::new(self.rows[node_ref.row()..][..LEAF_ROWS].as_flattened())
    }
}
