//! Passes over the items, on all threads: summing them up, and partitioning them in place.

use super::item::Item;
use rayon::prelude::*;

/// The items that one task takes.
const CHUNK: usize = 1 << 14;

/// Sums up the items a chunk at a time, in parallel if there are several.
pub fn summarise<T: Send>(
    items: &[Item],
    of_chunk: impl Fn(&[Item]) -> T + Sync + Send,
    merge: impl Fn(T, T) -> T + Sync + Send,
) -> T {
    if items.len() <= CHUNK {
        return of_chunk(items);
    }
    items.par_chunks(CHUNK).map(of_chunk).reduce_with(merge).expect("several chunks")
}

/// Moves the items that go left to the front, and counts them.
pub fn partition(items: &mut [Item], goes_left: impl Fn(&Item) -> bool + Sync) -> usize {
    if items.len() <= CHUNK {
        return partition_chunk(items, &goes_left);
    }
    let lefts: Vec<usize> =
        items.par_chunks_mut(CHUNK).map(|chunk| partition_chunk(chunk, &goes_left)).collect();
    let cut: usize = lefts.iter().sum();

    // What remains is to trade the right runs before the cut for the left runs after it.
    let (mut early, mut late) = (Vec::new(), Vec::new());
    for ((chunk, left), start) in items.chunks_mut(CHUNK).zip(lefts).zip((0..).step_by(CHUNK)) {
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
fn partition_chunk(items: &mut [Item], goes_left: &impl Fn(&Item) -> bool) -> usize {
    let mut cut = 0;
    for at in 0..items.len() {
        let left = goes_left(&items[at]);
        items.swap(cut, at);
        cut += usize::from(left);
    }
    cut
}
