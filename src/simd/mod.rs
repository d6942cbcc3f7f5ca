//! The SIMD abstraction: the lane types over which every kernel is written once, with the
//! instruction set chosen at run time.
//!
//! A kernel is generic over [`Lanes`] and computes with [`Float`], [`Int`] and [`Mask`]. Each
//! operation gives the same bits in every implementation, but for [`Float::mul_add`], which
//! rounds twice where the instruction set cannot fuse it.
//!
//! The body of a kernel is wrapped in [`kernel!`], and all that it calls is `#[inline(always)]` or
//! a kernel itself: any other function is compiled without the instruction set. Large shared pieces
//! are kernels, since compile time grows much faster than the size of one.

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
mod doubles;
mod float;
mod hints;
mod int;
mod isa;
mod kernel;
mod lanes;
mod mask;
mod portable;
mod queue;
mod record;
mod rows;
mod scalar;
mod table;
#[cfg(test)]
mod tests;
#[cfg(target_arch = "x86_64")]
mod unfused;

pub use doubles::{Doubles, ScalarField, in_packets};
pub use float::Float;
pub use hints::{in_one_register, prefetch, prefetch_whole};
pub use int::Int;
pub use isa::{Isa, Kernel, Machine};
pub(crate) use kernel::{inlined, kernel, kernel_body};
pub use lanes::{Lanes, MAX_WIDTH, Octet};
pub use mask::{Mask, set_bits};
pub use queue::{IndexList, Pool, Queue};
pub use record::Record;
pub(crate) use record::record;
pub use rows::{from_rows, least_of_each, to_rows};
pub use scalar::One;
pub use table::Table;
