//! Zeroed storage for a whole image, on huge pages.

use crate::error::Result;
use crate::progress::Progress;
use bytemuck::Pod;
use memmap2::MmapMut;
use rayon::prelude::*;
use std::alloc::{Layout, handle_alloc_error};
use std::fmt;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

/// The values copied between two checks for cancellation.
const RUN: usize = 1 << 18;

/// The values of one channel, row by row. The kernel is slow to free gigabytes of small pages, and
/// an interrupted render would wait for that before it could exit.
pub struct PixelBuffer<T> {
    map: MmapMut,
    holds: PhantomData<T>,
}

impl<T: Pod> PixelBuffer<T> {
    pub fn zeroed(length: usize) -> Self {
        let layout = Layout::array::<T>(length).expect("a size within the limit on images");
        let map = MmapMut::map_anon(layout.size()).unwrap_or_else(|_| handle_alloc_error(layout));
        // A refusal leaves ordinary pages, which only costs speed.
        #[cfg(target_os = "linux")]
        map.advise(memmap2::Advice::HugePage).ok();
        Self { map, holds: PhantomData }
    }
}

impl<T: Pod + Send + Sync> PixelBuffer<T> {
    /// A clone that is made in parallel, and can be cancelled.
    pub fn copy(&self, progress: &dyn Progress) -> Result<Self> {
        let mut copy = Self::zeroed(self.len());
        let runs = copy.par_chunks_mut(RUN).zip(self.par_chunks(RUN));
        runs.try_for_each(|(to, from)| progress.go_on().map(|()| to.copy_from_slice(from)))?;
        Ok(copy)
    }
}

impl<T: Pod> Deref for PixelBuffer<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        bytemuck::cast_slice(&self.map)
    }
}

impl<T: Pod> DerefMut for PixelBuffer<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        bytemuck::cast_slice_mut(&mut self.map)
    }
}

impl<T: Pod> Clone for PixelBuffer<T> {
    fn clone(&self) -> Self {
        let mut clone = Self::zeroed(self.len());
        clone.copy_from_slice(self);
        clone
    }
}

impl<T: Pod + PartialEq> PartialEq for PixelBuffer<T> {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

impl<T: Pod + fmt::Debug> fmt::Debug for PixelBuffer<T> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        (**self).fmt(out)
    }
}
