//! The caustic photons of one pass, in a balanced 8-wide k-d tree.
//!
//! A search picks one photon near a point by resampled importance sampling (Talbot et al. 2005), so
//! a merge costs one evaluation of the BSDF and one shadow ray, as next-event estimation does. It
//! always runs on eight lanes, so its sums round alike on every backend.

use super::mis::PhotonWeights;
use crate::math::{Rgb, Vector};
use crate::simd::{Float, Int, Lanes, One, Record, inlined, record};
use arrayvec::ArrayVec;
use rayon::prelude::*;
use std::f32::consts::PI;

/// A search opens at most this many nodes of each level. It takes a fair sample of any more.
const MOST_OPENED: usize = 8;
/// Photons on a surface that is turned further than this cosine are on another face.
const SAME_FACE: f32 = 0.7;
/// Photons further than this share of the radius from the tangent plane are on another surface.
const SAME_PLANE: f32 = 0.35;

record! {
    pub struct Photon<L> {
        pub point: Vector<L>,
        /// The true normal: on the lit side of an opaque surface, and out of the front of any other.
        pub normal: Vector<L>,
        /// Back toward its previous vertex, and how far that is.
        pub toward_light: Vector<L>,
        pub distance: Float<L>,
        pub power: Rgb<L>,
        pub weights: PhotonWeights<L>,
        /// Its place in the pass and the bounces before it, which with `distance` tell it from every other.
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

/// It holds records of so many words, each of which starts with a [`Photon`].
pub struct PhotonTree<const WORDS: usize = PHOTON_WORDS> {
    /// The root's level first. Child `i` of node `n` is node or leaf `8 n + i` of the next level.
    levels: Vec<Vec<Rows<6>>>,
    leaves: Vec<Rows<8>>,
    /// The place in `photons` of each lane of the leaves.
    order: Vec<u32>,
    photons: Vec<[u32; WORDS]>,
}

/// Where to search.
pub struct Disc {
    pub centre: [f32; 3],
    /// With none, it is the whole ball.
    pub normal: Option<[f32; 3]>,
    pub radius: f32,
}

/// One photon that stands for all in a disc.
pub struct Found {
    pub index: u32,
    /// The factor on its power that makes it the kernel-weighted sum of them all.
    pub factor: f32,
    /// Its own share of that sum.
    pub share: f32,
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
        Self { levels, leaves, order: items.iter().map(|item| item.index).collect(), photons }
    }

    pub fn len(&self) -> usize {
        self.photons.len()
    }

    pub fn is_empty(&self) -> bool {
        self.photons.is_empty()
    }

    #[inline(always)]
    pub fn photon<L: Lanes, R: Record<L>>(&self, index: Int<L>) -> R {
        index.row_of(self.photons.as_flattened())
    }

    /// Picks a photon in proportion to its power, Epanechnikov's kernel, and the MIS weight that it
    /// would have on a matt surface. `E` has eight lanes.
    #[inline(always)]
    pub fn search<E: Lanes>(&self, disc: &Disc, [choice, thinning]: [f32; 2]) -> Option<Found> {
        let (leaves, thinned) = self.leaves_near::<E>(disc, thinning)?;
        let centre = Vector::<E>::from(disc.centre);
        let inverse_square = 1.0 / (disc.radius * disc.radius);
        let mut weights = ArrayVec::<_, MOST_OPENED>::new();
        let mut sums = Float::<E>::splat(0.0);
        for &leaf in &leaves {
            let photons: Candidate<E> = load(&self.leaves[leaf as usize]);
            let offset = photons.point - centre;
            let kernel = offset.length_squared().mul_add(-inverse_square, 1.0);
            let mut counts = kernel.gt(0.0);
            if let Some(normal) = disc.normal {
                counts = counts
                    & photons.normal.dot(normal.into()).gt(SAME_FACE)
                    & offset.dot(normal.into()).abs().lt(SAME_PLANE * disc.radius);
            }
            let sparsity = photons.spacing * (inverse_square / (PI * PI));
            let target = photons.luminance / sparsity.mul_add(sparsity, 1.0);
            let weight = counts.select((target * kernel).max(0.0), 0.0.into());
            weights.push((weight, target));
            sums = sums + weight;
        }
        let sums = sums.to_array();
        let total: f32 = sums[..8].iter().sum();
        let mut left = choice * total;
        let lane = pick(sums[..8].iter().copied(), &mut left)?;
        let leaf = pick(weights.iter().map(|(weight, _)| weight.to_array()[lane]), &mut left)?;
        let (weight, target) = (weights[leaf].0.to_array()[lane], weights[leaf].1.to_array()[lane]);
        let index = self.order[8 * leaves[leaf] as usize + lane];
        Some(Found { index, factor: total * thinned / target, share: weight / (total * thinned) })
    }

    /// Some of the leaves that meet a disc's sphere, and how many each stands for.
    #[inline(always)]
    fn leaves_near<E: Lanes>(
        &self,
        disc: &Disc,
        mut number: f32,
    ) -> Option<(ArrayVec<u32, MOST_OPENED>, f32)> {
        let (centre, mut thinned) = (Vector::<E>::from(disc.centre), 1.0);
        let mut open = ArrayVec::from_iter([0]);
        for level in &self.levels {
            let mut met = ArrayVec::<u32, { 8 * MOST_OPENED }>::new();
            for &node in &open {
                let boxes: Aabb<E> = load(&level[node as usize]);
                let gap = (boxes.least - centre).max(centre - boxes.greatest).max(0.0.into());
                for lane in gap.length_squared().lt(disc.radius * disc.radius).lanes() {
                    met.push(8 * node + lane as u32);
                }
            }
            open.clear();
            if met.len() <= MOST_OPENED {
                open.try_extend_from_slice(&met).ok().filter(|()| !met.is_empty())?;
                continue;
            }
            // Systematic sampling, with the low digits of the number left for the next level.
            let step = met.len() as f32 / MOST_OPENED as f32;
            let nth = |at: usize| met[(((at as f32 + number) * step) as usize).min(met.len() - 1)];
            open.extend((0..MOST_OPENED).map(nth));
            (number, thinned) = ((number * met.len() as f32).fract(), thinned * step);
        }
        Some((open, thinned))
    }
}

/// The entry in whose weight `left` falls, with `left` then counted from that entry's start.
#[inline(always)]
fn pick(weights: impl Iterator<Item = f32>, left: &mut f32) -> Option<usize> {
    let mut last = None;
    for (at, weight) in weights.enumerate().filter(|&(_, weight)| weight > 0.0) {
        if *left < weight {
            return Some(at);
        }
        (*left, last) = (*left - weight, Some(at));
    }
    last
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

#[inline(always)]
fn load<E: Lanes, R: Record<E>, const N: usize>(rows: &Rows<N>) -> R {
    R::read(inlined!(|row| Int::load(&rows[row])))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sampling::chi_square::numbers;

    #[test]
    fn the_picked_photon_stands_for_the_sum_over_the_disc_however_many_it_holds() {
        let points: Vec<[f32; 3]> =
            numbers().take(5000).map(|[x, z, _]| [x.get(), 0.0, z.get()]).collect();
        let words = |(number, point): (u32, &[f32; 3])| {
            let (point, normal, power) =
                ((*point).into(), [0.0, 1.0, 0.0].into(), (1.0 + point[0]).into());
            let mut words = [0; PHOTON_WORDS];
            Photon::<One> { point, normal, power, number: number.into(), ..Photon::zeroed() }
                .write(|at, word| words[at] = word.get());
            words
        };
        let tree = PhotonTree::new((0..).zip(&points).map(words).collect());
        for radius in [0.02, 0.1, 0.7] {
            let disc = Disc { centre: [0.4, 0.0, 0.5], normal: Some([0.0, 1.0, 0.0]), radius };
            let kernel =
                |p: &[f32; 3]| 1.0 - ((p[0] - 0.4).powi(2) + (p[2] - 0.5).powi(2)) / radius.powi(2);
            let sum: f32 =
                points.iter().map(|point| (1.0 + point[0]) * kernel(point).max(0.0)).sum();
            let estimate = |[a, b, _]: [Float<One>; 3]| {
                let found = tree.search::<<One as Lanes>::Eight>(&disc, [a.get(), b.get()])?;
                Some(
                    tree.photon::<One, Photon<One>>(found.index.into()).power.x.get()
                        * found.factor,
                )
            };
            let mean = numbers().take(4000).filter_map(estimate).sum::<f32>() / 4000.0;
            assert!((mean / sum - 1.0).abs() < 0.02, "{mean} for {sum} within {radius}");
        }
    }
}
