//! Starting Embree, and having it build a tree.

use super::{Api, Embree, Handle};
use crate::bench::results::EMBREE;
use crate::error::{Error, Result};
use crate::simd::Isa;
use crate::world::Primitives;
use bytemuck::Pod;
use std::ffi::{CString, c_int, c_void};
use std::ptr;
use std::sync::atomic::{AtomicIsize, Ordering::Relaxed};

const PROPERTY_VERSION: c_int = 0;
const GEOMETRY_TRIANGLE: c_int = 0;
const GEOMETRY_SPHERE_POINT: c_int = 50;
const BUFFER_INDEX: c_int = 0;
const BUFFER_VERTEX: c_int = 1;
const FORMAT_UINT3: c_int = 0x5003;
const FORMAT_FLOAT3: c_int = 0x9003;
const FORMAT_FLOAT4: c_int = 0x9004;
const SCENE_ROBUST: c_int = 1 << 2;
const QUALITY_MEDIUM: c_int = 1;
const QUALITY_HIGH: c_int = 2;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum EmbreeMode {
    /// Watertight, as frazil is.
    Robust,
    /// Its default, in which rays may slip between triangles.
    Fast,
    /// The same, on a tree with spatial splits.
    SpatialSplits,
}

impl EmbreeMode {
    /// The modes to time, by their names. The first is the one that ratios are taken to. The robust
    /// mode would slow spheres for nothing, so a scene that is mostly spheres is spared it.
    pub fn for_scene(primitives: &Primitives) -> &'static [(&'static str, Self)] {
        if primitives.triangles.len() > primitives.spheres.len() {
            &[
                (EMBREE, Self::Robust),
                ("embree/fast", Self::Fast),
                ("embree/splits", Self::SpatialSplits),
            ]
        } else {
            &[(EMBREE, Self::Fast)]
        }
    }
}

impl Embree {
    /// Starts it on as many threads as the current pool has, and on no wider lanes than `isa`'s.
    pub(in crate::bench) fn device(&self, isa: Isa) -> Result<Device<'_>> {
        let limit = match isa {
            Isa::Avx2 => ",max_isa=avx2",
            Isa::Portable if cfg!(target_arch = "x86_64") => ",max_isa=sse2",
            _ => "",
        };
        let threads = rayon::current_num_threads();
        let settings = format!("threads={threads},hugepages=1,frequency_level=simd512{limit}");
        let settings = CString::new(settings).expect("no nul");
        // SAFETY: the settings end in a nul.
        let handle = unsafe { (self.0.new_device)(settings.as_ptr()) };
        if handle.is_null() {
            return Err(Error::Failed("Embree does not start on this processor".into()));
        }
        let device = Device { api: &self.0, handle, bytes: Box::default() };
        let bytes = ptr::from_ref(&*device.bytes).cast_mut().cast();
        // SAFETY: the device is live, and is released before the boxed counter is dropped.
        unsafe { (self.0.set_monitor)(handle, count_bytes, bytes) };
        Ok(device)
    }
}

pub struct Device<'a> {
    api: &'a Api,
    /// Not null.
    handle: Handle,
    /// The memory that its scenes and buffers hold.
    bytes: Box<AtomicIsize>,
}

impl Device<'_> {
    pub fn version(&self) -> String {
        // SAFETY: the device is live.
        let number = unsafe { (self.api.property)(self.handle, PROPERTY_VERSION) };
        format!("{}.{}.{}", number / 10_000, number / 100 % 100, number % 100)
    }

    pub fn build(&self, primitives: &Primitives, mode: EmbreeMode) -> Result<EmbreeScene<'_>> {
        let (api, Primitives { triangles, spheres, .. }) = (self.api, primitives);
        let held = self.bytes.load(Relaxed);
        let quality = if mode == EmbreeMode::SpatialSplits { QUALITY_HIGH } else { QUALITY_MEDIUM };
        let corners: &[[f32; 3]] = triangles.as_flattened();
        let indices: Vec<_> =
            (0..triangles.len() as u32).map(|n| [0, 1, 2].map(|k| 3 * n + k)).collect();
        // SAFETY: the device is live, each format is that of its rows, and Embree answers a null
        // handle with an error code. The scene holds its own reference to each geometry.
        let (handle, error) = unsafe {
            let scene = (api.new_scene)(self.handle);
            (api.set_scene_flags)(scene, if mode == EmbreeMode::Robust { SCENE_ROBUST } else { 0 });
            (api.set_scene_quality)(scene, quality);
            let attach = |geometry| {
                (api.commit_geometry)(geometry);
                (api.attach)(scene, geometry);
                (api.release_geometry)(geometry);
            };
            if !triangles.is_empty() {
                let geometry = (api.new_geometry)(self.handle, GEOMETRY_TRIANGLE);
                self.fill(geometry, [BUFFER_VERTEX, FORMAT_FLOAT3], corners);
                self.fill(geometry, [BUFFER_INDEX, FORMAT_UINT3], &indices);
                attach(geometry);
            }
            if !spheres.is_empty() {
                let geometry = (api.new_geometry)(self.handle, GEOMETRY_SPHERE_POINT);
                self.fill(geometry, [BUFFER_VERTEX, FORMAT_FLOAT4], spheres);
                attach(geometry);
            }
            (api.commit_scene)(scene);
            (scene, (api.device_error)(self.handle))
        };
        let scene =
            EmbreeScene { api, handle, bytes: (self.bytes.load(Relaxed) - held).max(0) as usize };
        match error {
            0 => Ok(scene),
            _ => {
                Err(Error::Failed(format!("Embree could not build the scene (its error {error})")))
            }
        }
    }

    /// # Safety
    /// `geometry` is null or live on this device, and `format` describes a `T`.
    unsafe fn fill<T: Pod>(&self, geometry: Handle, [kind, format]: [c_int; 2], rows: &[T]) {
        // SAFETY: the caller's promise. A buffer that is not null has room for all the rows.
        unsafe {
            let buffer =
                (self.api.new_buffer)(geometry, kind, 0, format, size_of::<T>(), rows.len());
            if !buffer.is_null() {
                buffer.copy_from_nonoverlapping(rows.as_ptr().cast(), size_of_val(rows));
            }
        }
    }
}

impl Drop for Device<'_> {
    fn drop(&mut self) {
        // SAFETY: this is the only reference, and the scenes that borrowed it are gone.
        unsafe { (self.api.release_device)(self.handle) }
    }
}

/// # Safety
/// `total` points to a live `AtomicIsize`.
unsafe extern "C" fn count_bytes(total: *mut c_void, bytes: isize, _after: bool) -> bool {
    // SAFETY: the caller's promise.
    unsafe { &*total.cast::<AtomicIsize>() }.fetch_add(bytes, Relaxed);
    true
}

pub struct EmbreeScene<'a> {
    pub(super) api: &'a Api,
    /// Committed.
    pub(super) handle: Handle,
    /// The memory of its tree and its copy of the geometry.
    pub bytes: usize,
}

// SAFETY: any number of threads may cast rays at a committed scene, and nothing else is shared.
unsafe impl Sync for EmbreeScene<'_> {}

impl Drop for EmbreeScene<'_> {
    fn drop(&mut self) {
        // SAFETY: this is the only reference to the scene.
        unsafe { (self.api.release_scene)(self.handle) }
    }
}
