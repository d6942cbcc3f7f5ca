//! Transposing between arrays of eight-word structures and structures of lanes.

use super::{Float, Int, Lanes};

/// The eight columns of the first `L::WIDTH` rows.
#[inline(always)]
pub fn from_rows<L: Lanes>(rows: &[[u32; 8]]) -> [Int<L>; 8] {
    let words = rows[..L::WIDTH].as_flattened();
    let mut v = [Int::splat(0); 8];
    for (at, vector) in v.iter_mut().enumerate() {
        *vector = Int::load(&words[at * L::WIDTH..]);
    }
    if let Some(columns) = transposed(v) {
        return columns;
    }
    // Each round moves the lowest bit of a word's place to the top.
    for _ in 0..3 {
        let [a, b, c, d] = [v[0].unzip(v[1]), v[2].unzip(v[3]), v[4].unzip(v[5]), v[6].unzip(v[7])];
        v = [a[0], b[0], c[0], d[0], a[1], b[1], c[1], d[1]];
    }
    v
}

/// Writes eight columns as the first `L::WIDTH` rows.
#[inline(always)]
pub fn to_rows<L: Lanes>(mut v: [Int<L>; 8], rows: &mut [[u32; 8]]) {
    if let Some(rows) = transposed(v) {
        v = rows;
    } else {
        for _ in 0..3 {
            let [a, b, c, d] = [v[0].zip(v[4]), v[1].zip(v[5]), v[2].zip(v[6]), v[3].zip(v[7])];
            v = [a[0], a[1], b[0], b[1], c[0], c[1], d[0], d[1]];
        }
    }
    let words = rows[..L::WIDTH].as_flattened_mut();
    for (at, vector) in v.iter().enumerate() {
        vector.store(&mut words[at * L::WIDTH..]);
    }
}

#[inline(always)]
fn transposed<L: Lanes>([a, b, c, d, e, f, g, h]: [Int<L>; 8]) -> Option<[Int<L>; 8]> {
    let [a, b, c, d, e, f, g, h] = L::transpose([a.0, b.0, c.0, d.0, e.0, f.0, g.0, h.0])?;
    Some([Int(a), Int(b), Int(c), Int(d), Int(e), Int(f), Int(g), Int(h)])
}

/// The bits of the least lane of each of eight values, none of which may be NaN. It takes a third
/// of the steps of eight separate reductions.
#[inline(always)]
pub fn least_of_each<L: Lanes>([a, b, c, d, e, f, g, h]: [Float<L>; 8]) -> [u32; 8] {
    let mut least = fold(fold(fold(a, b), fold(c, d)), fold(fold(e, f), fold(g, h)));
    for _ in 8usize.ilog2()..L::WIDTH.ilog2() {
        least = fold(least, least);
    }
    *least.bits().to_array().first_chunk().expect("eight lanes or more")
}

/// The lesser of each pair of neighbouring lanes, of `a` and then of `b`.
#[inline(always)]
fn fold<L: Lanes>(a: Float<L>, b: Float<L>) -> Float<L> {
    let [even, odd] = a.bits().unzip(b.bits());
    even.as_float().min(odd.as_float())
}
