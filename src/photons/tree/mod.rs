//! The caustic photons of one pass, in a balanced 8-wide k-d tree.

mod search;

pub use search::{Discs, Found, PhotonSearch};

use super::mis::PhotonWeights;
use crate::math::{Rgb, Vector};
use crate::simd::{Float, Int, Lanes, One, Record, record};
use rayon::prelude::*;

record! {
    pub struct Photon<L> {
        pub point: Vector<L>,
        /// The true normal: on the lit side of an opaque surface, and out of the front of any
        /// other.
        pub normal: Vector<L>,
        /// Back toward its previous vertex, and how far that is.
        pub toward_light: Vector<L>,
        pub distance: Float<L>,
        pub power: Rgb<L>,
        pub weights: PhotonWeights<L>,
        /// Its place in the pass and the bounces before it, which with `distance` tell it from
        /// every other.
        pub number: Int<L>,
        pub bounces: Int<L>,
    }
}

pub const PHOTON_WORDS: usize = <Photon<One> as Record<One>>::WORDS;

record! {
    /// What a search reads of a photon.
    struct Candidate<L> {
        point: Vector<L>,
        normal: Vector<L>,
        luminance: Float<L>,
        spacing: Float<L>,
    }
}

record! {
    struct Aabb<L> {
        least: Vector<L>,
        greatest: Vector<L>,
    }
}

/// Eight records, a word of each in every row.
type Rows<const N: usize> = [[u32; 8]; N];

/// A tree of records of `WORDS` words, each of which starts with a [`Photon`].
pub struct PhotonTree<const WORDS: usize = PHOTON_WORDS> {
    /// The root's level first. Child `i` of node `n` is node or leaf `8 n + i` of the next level.
    levels: Vec<Vec<Rows<6>>>,
    leaves: Vec<Rows<8>>,
    /// One for each lane of the leaves.
    photons: Vec<[u32; WORDS]>,
}

#[derive(Clone, Copy)]
struct Item {
    point: [f32; 3],
    index: u32,
}

impl<const WORDS: usize> PhotonTree<WORDS> {
    /// The memory that each photon takes while the tree is built.
    pub const BYTES_PER_PHOTON: usize = 8 * WORDS + 64;

    /// The tree does not depend on the order of the photons.
    pub fn new(photons: Vec<[u32; WORDS]>) -> Self {
        let photon = |index: u32| Photon::<One>::broadcast(&photons[index as usize]);
        let item = |index| Item { point: photon(index).point.lane(0), index };
        let mut items: Vec<Item> = (0..photons.len() as u32).into_par_iter().map(item).collect();
        split(&mut items, &|item| {
            let Photon { number, bounces, distance, .. } = photon(item.index);
            [number, bounces, distance.bits()].map(Int::get)
        });

        let candidate = |item: &Item| {
            let Photon { point, normal, power, weights, .. } = photon(item.index);
            Candidate { point, normal, luminance: power.mean(), spacing: weights.spacing }
        };
        let leaf = |items: &[Item]| rows(items.iter().map(candidate), Candidate::zeroed());
        let leaves = items.par_chunks(8).map(leaf).collect();

        let point = |item: &Item| Aabb { least: item.point.into(), greatest: item.point.into() };
        let mut boxes: Vec<_> =
            items.par_chunks(8).map(|leaf| around(leaf.iter().map(point))).collect();
        let mut levels = Vec::new();
        while boxes.len() > 1 || (levels.is_empty() && !boxes.is_empty()) {
            let node = |children: &[Aabb<One>]| rows(children.iter().copied(), around([]));
            levels.insert(0, boxes.chunks(8).map(node).collect());
            boxes = boxes.chunks(8).map(|children| around(children.iter().copied())).collect();
        }
        let photons = items.par_iter().map(|item| photons[item.index as usize]).collect();
        Self { levels, leaves, photons }
    }

    pub fn len(&self) -> usize {
        self.photons.len()
    }

    pub fn is_empty(&self) -> bool {
        self.photons.is_empty()
    }

    #[inline(always)]
    pub fn photon<L: Lanes, R: Record<L>>(&self, index: Int<L>) -> R {
        index.whole_row_of(self.photons.as_flattened())
    }
}

/// Orders the items so that each aligned run of a power of two is compact. `key` breaks ties.
fn split(items: &mut [Item], key: &(impl Fn(&Item) -> [u32; 3] + Sync)) {
    if items.len() <= 8 {
        return items.sort_unstable_by_key(key);
    }
    let (mut least, mut greatest) = ([f32::MAX; 3], [f32::MIN; 3]);
    for Item { point, .. } in &*items {
        for axis in 0..3 {
            least[axis] = if point[axis] < least[axis] { point[axis] } else { least[axis] };
            greatest[axis] =
                if point[axis] > greatest[axis] { point[axis] } else { greatest[axis] };
        }
    }
    let side = |axis: usize| greatest[axis] - least[axis];
    let axis = (0..3).max_by(|&a, &b| side(a).total_cmp(&side(b))).unwrap_or(0);
    let half = items.len().next_power_of_two() / 2;
    items.select_nth_unstable_by(half, |a, b| {
        a.point[axis].total_cmp(&b.point[axis]).then_with(|| key(a).cmp(&key(b)))
    });
    let (low, high) = items.split_at_mut(half);
    if half >= 4096 {
        rayon::join(|| split(low, key), || split(high, key));
    } else {
        split(low, key);
        split(high, key);
    }
}

fn around(boxes: impl IntoIterator<Item = Aabb<One>>) -> Aabb<One> {
    let empty = Aabb { least: f32::INFINITY.into(), greatest: f32::NEG_INFINITY.into() };
    boxes.into_iter().fold(empty, |all, more| Aabb {
        least: all.least.min(more.least),
        greatest: all.greatest.max(more.greatest),
    })
}

/// Up to eight records, and `filler` in the lanes that are left.
fn rows<R: Record<One>, const N: usize>(records: impl Iterator<Item = R>, filler: R) -> Rows<N> {
    let mut rows = [[0; 8]; N];
    for (lane, record) in (0..8).zip(records.chain(std::iter::repeat(filler))) {
        record.write(|row, word| rows[row][lane] = word.get());
    }
    rows
}
