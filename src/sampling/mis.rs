//! Multiple importance sampling (MIS) weights (Veach and Guibas 1995).

use crate::simd::{Float, Lanes};

/// The weight of a sample that one technique drew with `own_pdf`, when another could have drawn it
/// with `other_pdf`.
#[inline(always)]
pub fn power_heuristic<L: Lanes>(own_pdf: Float<L>, other_pdf: Float<L>) -> Float<L> {
    (1.0 / ((other_pdf / own_pdf).squared() + 1.0)).max(0.0)
}
