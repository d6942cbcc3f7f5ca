//! Picking one photon in a disc by resampled importance sampling (Talbot et al. 2005), so that a
//! merge costs one evaluation of the BSDF and one shadow ray, as next-event estimation does.
//!
//! The discs of all the lanes go down the tree together, a level at a time, so that no branch
//! depends on one of them. Each step runs on eight lanes, so its sums round alike on every backend.

use super::{Aabb, Candidate, PhotonTree, Rows};
use crate::math::Vector;
use crate::simd::{
    Float, Int, Lanes, MAX_WIDTH, Mask, Record, inlined, kernel, prefetch_whole, record,
};
use std::f32::consts::PI;
use std::hint::select_unpredictable;

/// A disc opens at most this many nodes of each level. It takes a fair sample of any more.
const MOST_OPENED: usize = 8;
const MOST_OPENED_IF_COARSE: usize = 2;
/// Photons on a surface that is turned further than this cosine are on another face.
const SAME_FACE: f32 = 0.7;
/// Photons further than this share of the radius from the tangent plane are on another surface.
const SAME_PLANE: f32 = 0.35;
/// A visit is a word with the lane of a disc in its low bits, and the number of a node above them.
const LANE_BITS: u32 = MAX_WIDTH.ilog2();

record! {
    /// Where to search.
    pub struct Discs<L> {
        pub centre: Vector<L>,
        /// If it is zero, the search covers the whole ball.
        pub normal: Vector<L>,
        pub radius: Float<L>,
        /// Whether a rough estimate will do, since the samples of a pixel land far apart.
        pub is_coarse: Mask<L>,
    }
}

/// For each disc, one photon that stands for all that are in it.
pub struct Found<L: Lanes, R> {
    pub photon: R,
    /// The factor on its power that makes it the kernel-weighted sum of them all, or 0 if there is
    /// none.
    pub factor: Float<L>,
    /// Its own share of that sum.
    pub share: Float<L>,
}

/// The working memory of a search.
pub struct PhotonSearch {
    /// Each word of the discs.
    discs: [[u32; MAX_WIDTH]; 8],
    /// The visits of this level and of the next, in order of lane.
    visits: [Vec<u32>; 2],
    /// For each disc: the random number that thins its nodes, the most nodes that it keeps, and how
    /// many nodes each kept one stands for.
    numbers: [f32; MAX_WIDTH],
    most: [u32; MAX_WIDTH],
    thinned: [f32; MAX_WIDTH],
    /// For each visit to a leaf, the weights of its photons with the kernel and without it.
    weights: Vec<[[f32; 8]; 2]>,
}

impl Default for PhotonSearch {
    fn default() -> Self {
        let most = MAX_WIDTH * MOST_OPENED;
        Self {
            discs: Default::default(),
            visits: [(); 2].map(|()| vec![0; 8 * (most + 1)]),
            numbers: [0.0; _],
            most: [0; _],
            thinned: [0.0; _],
            weights: vec![Default::default(); most],
        }
    }
}

impl PhotonSearch {
    /// Picks photons in proportion to their power, Epanechnikov's kernel, and the MIS weight that
    /// they would have on a matt surface. `None` if no disc has any. The tree must not be empty.
    pub fn pick<L: Lanes, R: Record<L>, const WORDS: usize>(
        &mut self,
        tree: &PhotonTree<WORDS>,
        (discs, lanes): (&Discs<L>, Mask<L>),
        [choice, thinning]: [Float<L>; 2],
    ) -> Option<Found<L, R>> {
        kernel!(L, {
            discs.write(inlined!(|word, values| self.discs[word] = values.to_array()));
            (self.numbers, self.thinned) = (thinning.to_array(), [1.0; _]);
            let [few, many] = [MOST_OPENED_IF_COARSE as u32, MOST_OPENED as u32];
            self.most = discs.is_coarse.select(Int::splat(few), many.into()).to_array();
            // A NaN centre would meet every box, even those of the children that a node lacks.
            let lanes = lanes & discs.centre.is_finite();
            Int::lane_numbers().compress(lanes).store(&mut self.visits[0]);
            let mut count = lanes.count();
            for level in &tree.levels {
                count = self.descend::<L::Eight>(level, count);
            }
            for &visit in &self.visits[0][..count] {
                prefetch_whole(&tree.leaves[node_of(visit)]);
            }
            let (sums, lit) = self.weigh::<L::Eight>(&tree.leaves, count);
            if lit == 0 {
                return None;
            }

            let (mut indices, mut factors, mut shares) =
                ([0; MAX_WIDTH], [0.0; MAX_WIDTH], [0.0; MAX_WIDTH]);
            let (choice, mut first) = (choice.to_array(), 0);
            for visits in self.visits[0][..count].chunk_by(|&a, &b| lane_of(a) == lane_of(b)) {
                let (lane, weights) = (lane_of(visits[0]), &self.weights[first..][..visits.len()]);
                first += visits.len();
                if lit >> lane & 1 == 0 {
                    continue;
                }
                let total: f32 = sums[lane].iter().sum();
                let (place, left) = pick(sums[lane].into_iter(), choice[lane] * total);
                let (leaf, _) = pick(weights.iter().map(|[weights, _]| weights[place]), left);
                let (all, [weight, target]) = (total * self.thinned[lane], &weights[leaf]);
                let index = 8 * node_of(visits[leaf]) + place;
                prefetch_whole(&tree.photons[index]);
                indices[lane] = index as u32;
                (factors[lane], shares[lane]) = (all / target[place], weight[place] / all);
            }
            let photon = tree.photon(Int::load(&indices));
            Some(Found { photon, factor: Float::load(&factors), share: Float::load(&shares) })
        })
    }

    #[inline(always)]
    fn disc<E: Lanes>(&self, visit: u32) -> Discs<E> {
        Record::read(inlined!(|word| Int::splat(self.discs[word][lane_of(visit)])))
    }

    /// Replaces `count` visits by those to the children that meet each disc's ball. Returns how
    /// many.
    #[inline(always)]
    fn descend<E: Lanes>(&mut self, level: &[Rows<6>], count: usize) -> usize {
        let (mut met, mut counts) = (0, [0; MAX_WIDTH]);
        for at in 0..count {
            let visit = self.visits[0][at];
            let (Discs { centre, radius, .. }, node) = (self.disc::<E>(visit), node_of(visit));
            let boxes: Aabb<E> = load(&level[node]);
            let gap = (boxes.least - centre).max(centre - boxes.greatest).max(0.0.into());
            let meets = gap.length_squared().lt(radius.squared());
            let children = (Int::lane_numbers() + 8 * node as u32) << LANE_BITS;
            (children | lane_of(visit) as u32).compress(meets).store(&mut self.visits[1][met..]);
            met += meets.count();
            counts[lane_of(visit)] += meets.count() as u32;
        }
        if counts.into_iter().zip(self.most).fold(true, |all, (met, most)| all & (met <= most)) {
            self.visits.swap(0, 1);
            return met;
        }
        self.thin(counts)
    }

    /// Takes over the next level's visits, with a systematic sample for each disc that has too
    /// many.
    fn thin(&mut self, counts: [u32; MAX_WIDTH]) -> usize {
        let ([kept, all], mut first, mut count) = (&mut self.visits, 0, 0);
        for (lane, met) in counts.into_iter().enumerate().filter(|&(_, met)| met > 0) {
            let (visits, number) = (&all[first..][..met as usize], self.numbers[lane]);
            let taken = &mut kept[count..][..met.min(self.most[lane]) as usize];
            (first, count) = (first + visits.len(), count + taken.len());
            if taken.len() == visits.len() {
                taken.copy_from_slice(visits);
                continue;
            }
            let step = met as f32 / taken.len() as f32;
            for (at, visit) in taken.iter_mut().enumerate() {
                *visit = visits[(((at as f32 + number) * step) as usize).min(visits.len() - 1)];
            }
            // The low digits of the number are left for the next level.
            self.numbers[lane] = (number * met as f32).fract();
            self.thinned[lane] *= step;
        }
        count
    }

    /// Weighs the photons of `count` visits to leaves. Returns each disc's sums by place in the
    /// leaf, and a bit for each disc that has any weight.
    #[inline(always)]
    fn weigh<E: Lanes>(
        &mut self,
        leaves: &[Rows<8>],
        count: usize,
    ) -> ([[f32; 8]; MAX_WIDTH], u32) {
        let (mut sums, mut lit) = ([[0.0; 8]; MAX_WIDTH], 0);
        for at in 0..count {
            let visit = self.visits[0][at];
            let Discs { centre, normal, radius, .. } = self.disc::<E>(visit);
            let photons: Candidate<E> = load(&leaves[node_of(visit)]);
            let (offset, inverse_square) = (photons.point - centre, 1.0 / radius.squared());
            let kernel = offset.length_squared().mul_add(-inverse_square, 1.0);
            let counts = kernel.gt(0.0)
                & photons.normal.dot(normal).ge(normal.length_squared() * SAME_FACE)
                & offset.dot(normal).abs().lt(radius * SAME_PLANE);
            let sparsity = photons.spacing * (inverse_square * (1.0 / (PI * PI)));
            let target = photons.luminance / sparsity.mul_add(sparsity, 1.0);
            let weight = counts.select((target * kernel).max(0.0), 0.0.into());
            store(weight, &mut self.weights[at][0]);
            store(target, &mut self.weights[at][1]);
            let sum = &mut sums[lane_of(visit)];
            store(Float::load(sum) + weight, sum);
            lit |= u32::from(weight.gt(0.0).any()) << lane_of(visit);
        }
        (sums, lit)
    }
}

#[inline(always)]
fn lane_of(visit: u32) -> usize {
    visit as usize % MAX_WIDTH
}

#[inline(always)]
fn node_of(visit: u32) -> usize {
    visit as usize >> LANE_BITS
}

#[inline(always)]
fn load<E: Lanes, R: Record<E>, const N: usize>(rows: &Rows<N>) -> R {
    R::read(inlined!(|row| Int::load(&rows[row])))
}

#[inline(always)]
fn store<E: Lanes>(values: Float<E>, to: &mut [f32; 8]) {
    values.bits().store(bytemuck::cast_slice_mut(to));
}

/// Lays the weights end to end. Returns the entry that holds `place`, and how far into it that is.
/// It never picks a weight of 0, even where rounding puts `place` past the end.
#[inline(always)]
fn pick(weights: impl Iterator<Item = f32>, place: f32) -> (usize, f32) {
    let (mut picked, mut left) = ((0, 0.0), place.max(0.0));
    for (at, weight) in weights.enumerate() {
        picked = select_unpredictable((weight > 0.0) & (left >= 0.0), (at, left), picked);
        left -= weight;
    }
    picked
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::photons::tree::{PHOTON_WORDS, Photon};
    use crate::sampling::chi_square::numbers;
    use crate::simd::One;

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
        let mut search = PhotonSearch::default();
        for (radius, is_coarse) in [(0.02f32, false), (0.1, false), (0.7, false), (0.1, true)] {
            let (centre, normal) = ([0.4, 0.0, 0.5].into(), [0.0, 1.0, 0.0].into());
            let disc =
                Discs { centre, normal, radius: radius.into(), is_coarse: Mask::splat(is_coarse) };
            let kernel =
                |p: &[f32; 3]| 1.0 - ((p[0] - 0.4).powi(2) + (p[2] - 0.5).powi(2)) / radius.powi(2);
            let sum: f32 =
                points.iter().map(|point| (1.0 + point[0]) * kernel(point).max(0.0)).sum();
            let estimate = |[a, b, _]: [Float<One>; 3]| {
                let found: Found<One, Photon<One>> =
                    search.pick(&tree, (&disc, Mask::splat(true)), [a, b])?;
                Some((found.photon.power.x * found.factor).get())
            };
            let mean = numbers().take(4000).filter_map(estimate).sum::<f32>() / 4000.0;
            assert!((mean / sum - 1.0).abs() < 0.02, "{mean} for {sum} within {radius}");
        }
    }

    #[test]
    fn a_disc_whose_centre_is_nan_finds_nothing() {
        let tree = PhotonTree::new(vec![[0; PHOTON_WORDS]]);
        let (centre, live) = (f32::NAN.into(), Mask::splat(true));
        let disc = Discs { centre, normal: 0.0.into(), radius: 1.0.into(), is_coarse: !live };
        let found: Option<Found<One, Photon<One>>> =
            PhotonSearch::default().pick(&tree, (&disc, live), [0.5.into(); 2]);
        assert!(found.is_none());
    }
}
