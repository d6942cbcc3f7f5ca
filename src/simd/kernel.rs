//! Function multiversioning: one body, compiled for each instruction set.

/// Evaluates an expression with the instruction set of the lanes `$lanes` enabled.
///
/// The `#[target_feature]` functions are declared at the call, so a profile lists each kernel under
/// the path of its own function, as in `Wave::classify::avx2`. The first list of features is that
/// of `fearless_simd`'s AVX2 level, and the second is the one that `avx512::features` checks.
macro_rules! kernel {
    ($lanes:ty, $body:expr) => {{
        #[cfg(target_arch = "x86_64")]
        #[inline]
        #[target_feature(enable = "avx2,bmi1,bmi2,cmpxchg16b,f16c,fma,fxsr,lzcnt,movbe,popcnt,xsave")]
        fn avx2<R>(body: impl FnOnce() -> R) -> R {
            body()
        }

        #[cfg(target_arch = "x86_64")]
        #[inline]
        #[target_feature(enable = "avx2,bmi1,bmi2,cmpxchg16b,f16c,fma,fxsr,lzcnt,movbe,popcnt,xsave")]
        #[target_feature(enable = "avx512f,avx512bw,avx512dq,avx512vl")]
        fn avx512<R>(body: impl FnOnce() -> R) -> R {
            body()
        }

        let body = $crate::simd::kernel_body($crate::simd::inlined!(|| $body));
        // Constant conditions, so that the body is compiled once and not for each branch.
        #[cfg(target_arch = "x86_64")]
        #[allow(unsafe_code)]
        let result = if const { matches!(<$lanes as $crate::simd::Lanes>::TARGET, $crate::simd::Isa::Avx2) } {
            // SAFETY: only `Machine` hands out such lanes, after it has detected the instruction
            // set.
            unsafe { avx2(body) }
        } else if const { matches!(<$lanes as $crate::simd::Lanes>::TARGET, $crate::simd::Isa::Avx512) } {
            // SAFETY: as above.
            unsafe { avx512(body) }
        } else {
            body()
        };
        #[cfg(not(target_arch = "x86_64"))]
        let result = body();
        result
    }};
}
pub(crate) use kernel;

/// Marks a closure that a kernel calls, so that it is compiled as part of the kernel.
macro_rules! inlined {
    ($($closure:tt)*) => {
        #[inline(always)]
        $($closure)*
    };
}
pub(crate) use inlined;

/// Returns its argument. An attribute on a closure is stable only where that is an argument.
#[inline(always)]
pub fn kernel_body<R, Body: FnOnce() -> R>(body: Body) -> Body {
    body
}
