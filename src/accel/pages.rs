use bytemuck::Pod;
use memmap2::MmapMut;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut, Range};

const HUGE_PAGE: usize = 2 << 20;

/// A zeroed array, on huge pages where it is large and the system has them. A walk through a
/// large tree otherwise misses the TLB at most steps.
pub struct Pages<T> {
    map: MmapMut,
    bytes: Range<usize>,
    holds: PhantomData<T>,
}

impl<T: Pod> Pages<T> {
    pub fn zeroed(len: usize) -> Self {
        let size = len * size_of::<T>();
        let page = if size > HUGE_PAGE / 8 { HUGE_PAGE } else { 4096 };
        let Ok(map) = MmapMut::map_anon(size.next_multiple_of(page) + page) else {
            std::alloc::handle_alloc_error(std::alloc::Layout::array::<T>(len).expect("a size"))
        };
        // A refusal leaves ordinary pages, which only costs speed.
        #[cfg(target_os = "linux")]
        let _ = map.advise(memmap2::Advice::HugePage);
        let start = map.as_ptr().align_offset(page);
        Self { map, bytes: start..start + size, holds: PhantomData }
    }
}

impl<T: Pod> Deref for Pages<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        bytemuck::cast_slice(&self.map[self.bytes.clone()])
    }
}

impl<T: Pod> DerefMut for Pages<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        bytemuck::cast_slice_mut(&mut self.map[self.bytes.clone()])
    }
}
