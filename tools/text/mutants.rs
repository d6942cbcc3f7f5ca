//! Seeded damage to sample files, for the tests of their parsers.

use rand_xoshiro::SplitMix64;
use rand_xoshiro::rand_core::{Rng, SeedableRng};

const SPLICES: [&str; 24] = [
    "\n",
    "\r",
    " ",
    "\t",
    "\\\n",
    "#",
    "/",
    "-",
    "0",
    "1",
    "2",
    " 3",
    ",",
    ";",
    ".",
    "\"",
    "(",
    "nan",
    "1e308",
    "1e-320",
    "4294967296",
    "\0",
    "\u{feff}",
    "é",
];

/// Copies of a sample, each with one to four edits.
pub fn of(sample: &[u8], count: usize) -> impl Iterator<Item = Vec<u8>> {
    let mut random = SplitMix64::seed_from_u64(sample.len() as u64);
    let mut below = move |end: usize| random.next_u64() as usize % end;
    (0..count).map(move |_| {
        let mut bytes = sample.to_vec();
        for _ in 0..=below(4) {
            let start = below(bytes.len() + 1);
            let end = bytes.len().min(start + below(3));
            let patch = match below(4) {
                0 => Vec::new(),
                1 => vec![below(256) as u8],
                2 => sample.iter().skip(below(sample.len())).take(below(20)).copied().collect(),
                _ => SPLICES[below(SPLICES.len())].into(),
            };
            bytes.splice(start..end, patch);
        }
        bytes
    })
}
