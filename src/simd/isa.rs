//! Choosing an instruction set at run time.

use super::portable::Portable;
use super::{Lanes, One};
#[cfg(target_arch = "x86_64")]
use super::{avx2, avx512, scalar::Scalar, unfused::Unfused};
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
    /// AVX-512 as on Skylake-SP, Zen 4 and later: F, BW, DQ and VL.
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
        if avx2::is_available() {
            found.extend(missing_for_avx512().is_empty().then_some(Self::Avx512));
            found.push(Self::Avx2);
        }
        found.push(Self::Portable);
        found
    }

    /// Why [`Self::Auto`] passes over AVX-512, on a processor that has a part of it.
    pub fn why_not_avx512() -> Option<String> {
        let missing = missing_for_avx512();
        (!missing.is_empty() && !missing.contains(&"avx512f"))
            .then(|| format!("AVX-512 is not used: this processor lacks {}", missing.join(", ")))
    }

    /// The instruction set that this choice runs on, or an error if the processor lacks it.
    pub fn resolve(self) -> Result<Self> {
        let available = Self::available();
        match self {
            Self::Auto => Ok(available[0]),
            _ if available.contains(&self) => Ok(self),
            _ => Err(Error::Invalid(lack(self, &missing_for_avx512(), available[0]))),
        }
    }
}

/// The features that AVX-512 kernels need and this processor lacks, beyond those of AVX2.
fn missing_for_avx512() -> Vec<&'static str> {
    #[cfg(target_arch = "x86_64")]
    return avx512::features().into_iter().filter(|&(_, has)| !has).map(|(name, _)| name).collect();
    #[cfg(not(target_arch = "x86_64"))]
    Vec::new()
}

pub(super) fn lack(wanted: Isa, missing_for_avx512: &[&str], best: Isa) -> String {
    let reason = match (wanted, missing_for_avx512) {
        (Isa::Avx512, [_, ..]) => format!(" (it lacks {})", missing_for_avx512.join(", ")),
        _ => String::new(),
    };
    format!("this processor has no {wanted}{reason}; the best that it has is {best}")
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

    pub fn best() -> Self {
        Self(Isa::available()[0])
    }

    /// Runs a kernel on the widest lanes.
    pub fn run_wide<K: Kernel>(self, kernel: K) -> K::Output {
        match self.0 {
            #[cfg(target_arch = "x86_64")]
            Isa::Avx512 => kernel.run::<avx512::Avx512x16>(),
            #[cfg(target_arch = "x86_64")]
            Isa::Avx2 => kernel.run::<avx2::Avx2x8>(),
            _ => kernel.run::<Portable>(),
        }
    }

    /// Runs a kernel on eight lanes that give the same bits on every machine.
    #[inline]
    pub fn run_unfused<K: Kernel>(self, kernel: K) -> K::Output {
        match self.0 {
            #[cfg(target_arch = "x86_64")]
            Isa::Avx512 => kernel.run::<Unfused<avx512::Avx512x8>>(),
            #[cfg(target_arch = "x86_64")]
            Isa::Avx2 => kernel.run::<Unfused<avx2::Avx2x8>>(),
            _ => kernel.run::<Portable>(),
        }
    }

    /// Runs a kernel on one lane, which rounds as the widest do.
    pub fn run_scalar<K: Kernel>(self, kernel: K) -> K::Output {
        match self.0 {
            #[cfg(target_arch = "x86_64")]
            Isa::Avx512 | Isa::Avx2 => kernel.run::<Scalar<avx2::Avx2x8, true>>(),
            _ => kernel.run::<One>(),
        }
    }
}
