//! Choosing an instruction set at run time.

use super::portable::Portable;
use super::{Lanes, One};
#[cfg(target_arch = "x86_64")]
use super::{scalar::Scalar, x86};
use crate::error::{Error, Result};
use std::fmt;

/// An instruction set.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "render", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "render", serde(rename_all = "lowercase"))]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Isa {
    /// The best that this processor has.
    #[default]
    Auto,
    /// AVX-512 as on Ice Lake, Zen 4 and later.
    Avx512,
    /// AVX2 with fused multiply-add. It gives the same bits as AVX-512.
    Avx2,
    /// SSE2 or NEON, with no fused multiply-add.
    Portable,
}

impl Isa {
    /// The instruction sets that this processor has, best first.
    pub fn available() -> Vec<Self> {
        let mut found = Vec::new();
        #[cfg(target_arch = "x86_64")]
        {
            found.extend(x86::has_avx512().then_some(Self::Avx512));
            found.extend(x86::has_avx2().then_some(Self::Avx2));
        }
        found.push(Self::Portable);
        found
    }

    /// The instruction set that this choice runs on, or an error if the processor lacks it.
    pub fn resolve(self) -> Result<Self> {
        let available = Self::available();
        match self {
            Self::Auto => Ok(available[0]),
            _ if available.contains(&self) => Ok(self),
            _ => Err(Error::Invalid(format!(
                "this processor has no {self}; the best that it has is {}",
                available[0]
            ))),
        }
    }
}

impl fmt::Display for Isa {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.pad(&format!("{self:?}").to_lowercase())
    }
}

/// Work that can run on any lanes.
pub trait Kernel {
    type Output;
    fn run<L: Lanes>(self) -> Self::Output;
}

/// An instruction set that this processor is known to have.
#[derive(Clone, Copy, Debug)]
pub struct Machine(Isa);

impl Machine {
    pub fn new(isa: Isa) -> Result<Self> {
        isa.resolve().map(Self)
    }

    /// Runs a kernel on the widest lanes.
    pub fn run_wide<K: Kernel>(self, kernel: K) -> K::Output {
        match self.0 {
            #[cfg(target_arch = "x86_64")]
            Isa::Avx512 => kernel.run::<x86::Avx512x16>(),
            #[cfg(target_arch = "x86_64")]
            Isa::Avx2 => kernel.run::<x86::Avx2x8>(),
            _ => kernel.run::<Portable>(),
        }
    }

    /// Runs a kernel on one lane, which rounds as the widest do.
    pub fn run_scalar<K: Kernel>(self, kernel: K) -> K::Output {
        match self.0 {
            #[cfg(target_arch = "x86_64")]
            Isa::Avx512 | Isa::Avx2 => kernel.run::<Scalar<x86::Avx2x8, true>>(),
            _ => kernel.run::<One>(),
        }
    }
}
