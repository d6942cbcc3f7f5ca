//! Transposing between arrays of eight-word structures and structures of lanes.

use super::{Int, Lanes};

/// The eight columns of the first `L::WIDTH` rows.
#[inline(always)]
pub fn from_rows<L: Lanes>(rows: &[[u32; 8]]) -> [Int<L>; 8] {
    let words = rows[..L::WIDTH].as_flattened();
    let mut v = [Int::splat(0); 8];
    for (at, vector) in v.iter_mut().enumerate() {
        *vector = Int::load(&words[at * L::WIDTH..]);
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
    for _ in 0..3 {
        let [a, b, c, d] = [v[0].zip(v[4]), v[1].zip(v[5]), v[2].zip(v[6]), v[3].zip(v[7])];
        v = [a[0], a[1], b[0], b[1], c[0], c[1], d[0], d[1]];
    }
    let words = rows[..L::WIDTH].as_flattened_mut();
    for (at, vector) in v.iter().enumerate() {
        vector.store(&mut words[at * L::WIDTH..]);
    }
}
