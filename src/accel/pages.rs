//! Large arrays that are read at random.
#![allow(unsafe_code)]

use bytemuck::Pod;
use memmap2::MmapMut;

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

const PAGE: usize = 4096;
const HUGE_PAGE: usize = 2 << 20;

/// A zeroed array, on huge pages where it is large and the system has them. A traversal through a
/// large tree otherwise misses the TLB at most steps.
pub struct HugePages<T> {
    map: MmapMut,
    /// The array is `len` items from this byte of the map, which starts a page.
    start: usize,
    len: usize,
    holds: PhantomData<T>,
}

impl<T: Pod> HugePages<T> {
    pub fn zeroed(len: usize) -> Self {
        const { assert!(align_of::<T>() <= PAGE) };
        let layout =
            std::alloc::Layout::array::<T>(len).expect("a size within the primitive limit");
        let page = if layout.size() > HUGE_PAGE / 8 { HUGE_PAGE } else { PAGE };
        let Ok(map) = MmapMut::map_anon(layout.size().next_multiple_of(page) + page) else {
            std::alloc::handle_alloc_error(layout)
        };
        // A refusal leaves ordinary pages, which only costs speed.
        #[cfg(target_os = "linux")]
        let _ = map.advise(memmap2::Advice::HugePage);
        Self { start: map.as_ptr().addr().wrapping_neg() % page, map, len, holds: PhantomData }
    }
}

impl<T: Pod> Deref for HugePages<T> {
    type Target = [T];

    /// A checked cast here would cost a traversal more than its box test.
    #[inline(always)]
    fn deref(&self) -> &[T] {
        // SAFETY: the items are aligned and inside the map, and any bytes are a valid `Pod`.
        unsafe { std::slice::from_raw_parts(self.map.as_ptr().add(self.start).cast(), self.len) }
    }
}

impl<T: Pod> DerefMut for HugePages<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        bytemuck::cast_slice_mut(&mut self.map[self.start..][..self.len * size_of::<T>()])
    }
}
