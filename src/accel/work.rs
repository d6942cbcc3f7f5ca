//! Traversal statistics, which cost nothing when nobody asks for them.

/// What it took to cast some rays.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "render", derive(serde::Serialize, serde::Deserialize))]
pub struct Work {
    /// Nodes opened, once for each ray that still needed them.
    pub nodes: u64,
    /// Tests of one ray against one primitive.
    pub primitives: u64,
    /// Lanes that held a real box or primitive and a ray that needed it.
    pub useful_lanes: u64,
    /// Lanes computed.
    pub lanes: u64,
}

pub trait Tally {
    /// `work` is not called unless it is counted.
    fn add(&mut self, work: impl FnOnce() -> Work);
}

impl Tally for () {
    #[inline(always)]
    fn add(&mut self, _: impl FnOnce() -> Work) {}
}

impl Tally for Work {
    fn add(&mut self, work: impl FnOnce() -> Work) {
        let work = work();
        self.nodes += work.nodes;
        self.primitives += work.primitives;
        self.useful_lanes += work.useful_lanes;
        self.lanes += work.lanes;
    }
}

impl std::iter::Sum for Work {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        let mut total = Self::default();
        parts.for_each(|part| total.add(|| part));
        total
    }
}

impl Work {
    /// A step in which `rays` open a node.
    pub(super) fn node(rays: usize, useful_lanes: usize, lanes: usize) -> Self {
        Self { nodes: rays as u64, primitives: 0, ..Self::primitives(useful_lanes, lanes) }
    }

    /// A step of `tests` tests of a ray against a primitive.
    pub(super) fn primitives(tests: usize, lanes: usize) -> Self {
        Self { nodes: 0, primitives: tests as u64, useful_lanes: tests as u64, lanes: lanes as u64 }
    }
}
