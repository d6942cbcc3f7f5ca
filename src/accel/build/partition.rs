//! Parallel passes over primitive references: reduction, and partitioning in place.

use super::prim_ref::PrimRef;
use rayon::prelude::*;

/// The primitives that one task takes.
const CHUNK: usize = 1 << 14;

/// Sums up the primitives a chunk at a time, in parallel if there are several.
pub fn summarise<T: Send>(
    prims: &[PrimRef],
    of_chunk: impl Fn(&[PrimRef]) -> T + Sync + Send,
    merge: impl Fn(T, T) -> T + Sync + Send,
) -> T {
    if prims.len() <= CHUNK {
        return of_chunk(prims);
    }
    prims.par_chunks(CHUNK).map(of_chunk).reduce_with(merge).expect("several chunks")
}

/// Moves the primitives that go left to the front, and counts them.
pub fn partition(prims: &mut [PrimRef], goes_left: impl Fn(&PrimRef) -> bool + Sync) -> usize {
    if prims.len() <= CHUNK {
        return partition_chunk(prims, &goes_left);
    }
    let lefts: Vec<usize> =
        prims.par_chunks_mut(CHUNK).map(|chunk| partition_chunk(chunk, &goes_left)).collect();
    let cut: usize = lefts.iter().sum();

    // What remains is to trade the right runs before the cut for the left runs after it.
    let (mut early, mut late) = (Vec::new(), Vec::new());
    for ((chunk, left), start) in prims.chunks_mut(CHUNK).zip(lefts).zip((0..).step_by(CHUNK)) {
        let cut_here = cut.saturating_sub(start).min(chunk.len());
        if left < cut_here {
            early.push(&mut chunk[left..cut_here]);
        } else if cut_here < left {
            late.push(&mut chunk[cut_here..left]);
        }
    }
    let mut trades = Vec::new();
    while let (Some(a), Some(b)) = (early.pop(), late.pop()) {
        let length = a.len().min(b.len());
        let ((a, more_early), (b, more_late)) = (a.split_at_mut(length), b.split_at_mut(length));
        trades.push((a, b));
        early.extend((!more_early.is_empty()).then_some(more_early));
        late.extend((!more_late.is_empty()).then_some(more_late));
    }
    trades.into_par_iter().for_each(|(a, b)| a.swap_with_slice(b));
    cut
}

/// Lomuto's scheme with every swap made, since a branch on the side would be a coin toss.
fn partition_chunk(prims: &mut [PrimRef], goes_left: &impl Fn(&PrimRef) -> bool) -> usize {
    let mut cut = 0;
    for at in 0..prims.len() {
        let left = goes_left(&prims[at]);
        prims.swap(cut, at);
        cut += usize::from(left);
    }
    cut
}
