//! The tree in memory: nodes and leaves, both made of rows of eight words.

use super::boxes::Boxes;
use super::leaf::{Leaf, LeafWords};
use super::pages::HugePages;
use super::primitive::Primitive;
use super::walls::Walls;
use crate::simd::{Int, Lanes, Octet, Record, inlined, prefetch};
use bytemuck::{Pod, Zeroable};

/// One word for each child of a node.
pub type Row = [u32; 8];

/// A bounding volume hierarchy over spheres and triangles.
pub struct Bvh {
    /// The nodes with the root first, then the leaves of each kind.
    pub(super) rows: HugePages<Row>,
    pub(super) first_triangle_row: usize,
    pub(super) first_sphere_row: usize,
    pub(super) walls: Walls,
    /// No walk has more than this many steps waiting on its stack.
    pub(super) deepest_stack: usize,
    pub(super) typical_leaf: TypicalLeaf,
    pub(super) sah_cost: f32,
}

/// Where most of the geometry is and how fine it is, to judge whether rays will stay together.
#[derive(Clone, Copy, Default)]
pub struct TypicalLeaf {
    pub centre: [f32; 3],
    pub width: f32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Node {
    /// Least x, y and z, then greatest x, y and z. An unused child has an inverted box.
    pub planes: [Row; 6],
    pub children: Row,
    /// Word i holds three bits for each octant of directions: the child that is i-th farthest.
    pub order: Row,
}

pub const LEAF_ROWS: usize = size_of::<LeafWords>() / size_of::<Row>();
pub const NODE_ROWS: usize = size_of::<Node>() / size_of::<Row>();

/// The next thing for a ray to do: four times the first row of a node or leaf, plus its kind.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Step(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Node = 0,
    Triangles = 1,
    Spheres = 2,
    Done = 3,
}

impl Step {
    pub const ROOT: Self = Self(Kind::Node as u32);
    pub const DONE: Self = Self(Kind::Done as u32);
    pub const KIND_BITS: u32 = 3;

    pub fn new(kind: Kind, row: usize) -> Self {
        Self(u32::try_from(row * 4).expect("a tree within the primitive limit") | kind as u32)
    }

    #[inline(always)]
    pub fn kind(self) -> Kind {
        match self.0 & Self::KIND_BITS {
            0 => Kind::Node,
            1 => Kind::Triangles,
            2 => Kind::Spheres,
            _ => Kind::Done,
        }
    }

    #[inline(always)]
    pub fn row(self) -> usize {
        self.0 as usize / 4
    }
}

impl Node {
    /// The children in use. They come first.
    pub fn len(&self) -> usize {
        self.children.iter().take_while(|&&child| Step(child) != Step::DONE).count()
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

    /// The rows of the planes that rays of this octant meet first, and of those that they meet last.
    #[inline(always)]
    pub fn planes_facing(&self, octant: u32) -> [[&Row; 3]; 2] {
        let row = |axis: usize, last: u32| {
            &self.planes[axis + 3 * ((octant >> axis ^ last) & 1) as usize]
        };
        [[row(0, 0), row(1, 0), row(2, 0)], [row(0, 1), row(1, 1), row(2, 1)]]
    }

    /// The lane of the child that is `rank`-th farthest for rays of this octant.
    #[inline(always)]
    pub fn lane(&self, rank: usize, octant: u32) -> usize {
        (self.order[rank] >> (3 * octant)) as usize & 7
    }
}

impl Bvh {
    /// The memory that nodes, leaves and primitive numbers take.
    pub fn bytes(&self) -> usize {
        size_of_val(&*self.rows)
            + size_of_val(&*self.walls.triangles)
            + size_of_val(&*self.walls.spheres)
    }

    /// The nodes and leaves that a random line through the tree's box is expected to meet.
    pub fn sah_cost(&self) -> f32 {
        self.sah_cost
    }

    /// Whether it stays in L2, so that neither prefetching nor sorting rays is worth its cost.
    #[inline(always)]
    pub(super) fn is_cached(&self) -> bool {
        size_of_val(&*self.rows) < 1 << 19
    }

    /// Prefetches a node or leaf.
    #[inline(always)]
    pub(super) fn prefetch(&self, step: Step) {
        for line in 0..LEAF_ROWS / 2 {
            prefetch(self.rows.as_ptr().wrapping_add(step.row() + 2 * line).cast());
        }
    }

    #[inline(always)]
    pub(super) fn node(&self, step: Step) -> &Node {
        bytemuck::from_bytes(bytemuck::cast_slice(&self.rows[step.row()..][..NODE_ROWS]))
    }

    #[inline(always)]
    pub(super) fn leaf<P: Primitive>(&self, step: Step) -> Leaf<'_, P> {
        Leaf::new(self.rows[step.row()..][..LEAF_ROWS].as_flattened())
    }
}
