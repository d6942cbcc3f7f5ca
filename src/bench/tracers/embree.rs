//! Intel Embree 4, loaded at run time and set up as its manual advises for speed.
//! The signatures, layouts and constants are those of its `rtcore.h`.
#![allow(unsafe_code)]

use super::{Chunks, Tracer};
use crate::accel::{Query, Ray};
use crate::error::{Error, Result};
use crate::output::library::{functions, places};
use crate::simd::Isa;
use crate::world::Primitives;
use bytemuck::{Pod, Zeroable};
use std::ffi::{CString, c_char, c_int, c_uint, c_void};
use std::path::PathBuf;
use std::ptr;
use std::sync::atomic::{AtomicIsize, Ordering::Relaxed};

const FILE_NAME: &str = if cfg!(windows) {
    "embree4.dll"
} else if cfg!(target_os = "macos") {
    "libembree4.4.dylib"
} else {
    "libembree4.so.4"
};
const PROPERTY_VERSION: c_int = 0;
const GEOMETRY_TRIANGLE: c_int = 0;
const GEOMETRY_SPHERE_POINT: c_int = 50;
const BUFFER_INDEX: c_int = 0;
const BUFFER_VERTEX: c_int = 1;
const FORMAT_UINT3: c_int = 0x5003;
const FORMAT_FLOAT3: c_int = 0x9003;
const FORMAT_FLOAT4: c_int = 0x9004;
const SCENE_ROBUST: c_int = 1 << 2;
const QUERY_COHERENT: c_uint = 1 << 16;

type Handle = *mut c_void;
type Monitor = unsafe extern "C" fn(*mut c_void, isize, bool) -> bool;

functions! {
    new_device = "rtcNewDevice"(*const c_char) -> Handle;
    property = "rtcGetDeviceProperty"(Handle, c_int) -> isize;
    device_error = "rtcGetDeviceError"(Handle) -> c_int;
    set_monitor = "rtcSetDeviceMemoryMonitorFunction"(Handle, Monitor, *mut c_void);
    release_device = "rtcReleaseDevice"(Handle);
    new_geometry = "rtcNewGeometry"(Handle, c_int) -> Handle;
    new_buffer = "rtcSetNewGeometryBuffer"(Handle, c_int, c_uint, c_int, usize, usize) -> *mut u8;
    commit_geometry = "rtcCommitGeometry"(Handle);
    release_geometry = "rtcReleaseGeometry"(Handle);
    new_scene = "rtcNewScene"(Handle) -> Handle;
    set_scene_flags = "rtcSetSceneFlags"(Handle, c_int);
    attach = "rtcAttachGeometry"(Handle, Handle) -> c_uint;
    commit_scene = "rtcCommitScene"(Handle);
    release_scene = "rtcReleaseScene"(Handle);
    closest_1 = "rtcIntersect1"(Handle, *mut Packet<1>, *const Arguments);
    any_1 = "rtcOccluded1"(Handle, *mut Packet<1>, *const Arguments);
    closest_8 = "rtcIntersect8"(*const Valid, Handle, *mut Packet<8>, *const Arguments);
    any_8 = "rtcOccluded8"(*const Valid, Handle, *mut Packet<8>, *const Arguments);
    closest_16 = "rtcIntersect16"(*const Valid, Handle, *mut Packet<16>, *const Arguments);
    any_16 = "rtcOccluded16"(*const Valid, Handle, *mut Packet<16>, *const Arguments);
}

/// `RTCRayHit`, `RTCRayHit8` or `RTCRayHit16`. Each starts with the matching `RTCRay`.
#[repr(C, align(64))]
struct Packet<const N: usize> {
    /// Origin, near, direction, time, far, mask, id and flags.
    ray: [[u32; N]; 12],
    /// Normal, u, v, primitive, geometry, and room for a build with eight levels of instances.
    hit: [[u32; N]; 24],
}

const FAR: usize = 8;
const MASK: usize = 9;
const GEOMETRY: usize = 6;

#[repr(C, align(64))]
struct Valid([c_int; 16]);

/// `RTCIntersectArguments` and `RTCOccludedArguments`, whose pointers and optional tail are zero.
#[derive(Clone, Copy, Zeroable)]
#[repr(C)]
struct Arguments {
    flags: c_uint,
    features: c_uint,
    rest: [usize; 4],
}

/// The Embree library.
pub struct Embree(Api);

impl Embree {
    /// Loads the file or folder `named`, or searches. The error says how to install it.
    pub fn load(named: Option<PathBuf>) -> Result<Self> {
        let at = named.as_ref().map_or(String::new(), |path| format!(" from {}", path.display()));
        let api = places(named, FILE_NAME).iter().find_map(|path| Api::load(path).ok());
        api.map(Self).ok_or_else(|| {
            Error::Invalid(format!(
                "Embree 4 could not be loaded{at}: install it with `conda install -c conda-forge \
                 embree` or `brew install embree`, or name its library with --embree"
            ))
        })
    }

    /// Starts it on as many threads as the current pool has, and no better than `isa`.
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
    /// All that its scenes and buffers hold.
    bytes: Box<AtomicIsize>,
}

impl Device<'_> {
    pub fn version(&self) -> String {
        // SAFETY: the device is live.
        let number = unsafe { (self.api.property)(self.handle, PROPERTY_VERSION) };
        format!("{}.{}.{}", number / 10_000, number / 100 % 100, number % 100)
    }

    /// A scene that is mostly triangles gets the robust mode, which is watertight as frazil is.
    /// The mode would slow the spheres too, so a cloud is spared it.
    pub fn build(&self, primitives: &Primitives) -> Result<EmbreeScene<'_>> {
        let (api, Primitives { triangles, spheres, .. }) = (self.api, primitives);
        let (held, robust) = (self.bytes.load(Relaxed), triangles.len() > spheres.len());
        let corners: &[[f32; 3]] = triangles.as_flattened();
        let indices: Vec<_> =
            (0..triangles.len() as u32).map(|n| [0, 1, 2].map(|k| 3 * n + k)).collect();
        // SAFETY: the device is live, each format is that of its rows, and Embree answers a null
        // handle with an error code. The scene holds its own reference to each geometry.
        let (handle, error) = unsafe {
            let scene = (api.new_scene)(self.handle);
            (api.set_scene_flags)(scene, if robust { SCENE_ROBUST } else { 0 });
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
    api: &'a Api,
    /// Committed.
    handle: Handle,
    /// Its tree and its copy of the geometry.
    pub bytes: usize,
}

// SAFETY: any number of threads may cast rays at a committed scene, and nothing else is shared.
unsafe impl Sync for EmbreeScene<'_> {}

impl EmbreeScene<'_> {
    /// Single rays, and packets of 8 and 16 with and without the hint that they are coherent.
    pub fn entries(&self) -> Vec<Box<dyn Tracer + '_>> {
        let entries = [(1, false), (8, false), (8, true), (16, false), (16, true)];
        entries
            .map(|(width, coherent)| Box::new(Entry { scene: self, width, coherent }) as _)
            .into()
    }
}

impl Drop for EmbreeScene<'_> {
    fn drop(&mut self) {
        // SAFETY: this is the only reference to the scene.
        unsafe { (self.api.release_scene)(self.handle) }
    }
}

struct Entry<'a> {
    scene: &'a EmbreeScene<'a>,
    width: usize,
    coherent: bool,
}

impl Tracer for Entry<'_> {
    fn cast(&self, chunks: &mut Chunks, query: Query) {
        let (api, scene, any) = (self.scene.api, self.scene.handle, query == Query::Any);
        let flags = if self.coherent { QUERY_COHERENT } else { 0 };
        let arguments = &Arguments { flags, features: !0, ..Zeroable::zeroed() };
        let one = if any { api.any_1 } else { api.closest_1 };
        let eight = if any { api.any_8 } else { api.closest_8 };
        let sixteen = if any { api.any_16 } else { api.closest_16 };
        #[cfg(target_arch = "x86_64")]
        let _mode = FlushToZero::enter();
        // SAFETY: the scene is committed, and each packet and mask has the width, layout and
        // alignment that its function asks for.
        unsafe {
            match self.width {
                1 => in_packets(chunks, |_, packet| one(scene, packet, arguments)),
                8 => in_packets(chunks, |valid, packet| eight(valid, scene, packet, arguments)),
                _ => in_packets(chunks, |valid, packet| sixteen(valid, scene, packet, arguments)),
            }
        }
    }

    fn entry(&self) -> Option<String> {
        Some(match (self.width, self.coherent) {
            (1, _) => "single rays".into(),
            (width, false) => format!("packets of {width}"),
            (width, true) => format!("coherent packets of {width}"),
        })
    }
}

fn in_packets<const N: usize>(chunks: &mut Chunks, cast: impl Fn(&Valid, &mut Packet<N>)) {
    let mut packet = Packet { ray: [[0; N]; 12], hit: [[!0; N]; 24] };
    packet.ray[MASK] = [!0; N];
    for (rays, hits) in chunks {
        for (rays, hits) in rays.chunks(N).zip(hits.chunks_mut(N)) {
            for (lane, ray) in rays.iter().enumerate().take(N) {
                let words: [u32; 8] = bytemuck::cast::<Ray, _>(*ray);
                (0..7).for_each(|row| packet.ray[row][lane] = words[row]);
                packet.ray[FAR][lane] = words[7];
            }
            packet.hit[GEOMETRY] = [!0; N];
            cast(&Valid(std::array::from_fn(|lane| -c_int::from(lane < rays.len()))), &mut packet);
            for ((ray, hit), far) in rays.iter().zip(hits).zip(packet.ray[FAR]) {
                hit.distance =
                    if far == ray.far.to_bits() { f32::INFINITY } else { f32::from_bits(far) };
            }
        }
    }
}

/// Has this thread take denormal numbers as zero, as Embree asks, until it is dropped.
#[cfg(target_arch = "x86_64")]
struct FlushToZero(u32);

#[cfg(target_arch = "x86_64")]
impl FlushToZero {
    fn enter() -> Self {
        let mut saved = 0;
        // SAFETY: it writes the four bytes of `saved`.
        unsafe { std::arch::asm!("stmxcsr [{}]", in(reg) &raw mut saved) };
        Self::set(saved | 0x8040);
        Self(saved)
    }

    fn set(mode: u32) {
        // SAFETY: no reserved bit is set, and while the mode is changed our own code only moves
        // and compares bits.
        unsafe { std::arch::asm!("ldmxcsr [{}]", in(reg) &raw const mode) };
    }
}

#[cfg(target_arch = "x86_64")]
impl Drop for FlushToZero {
    fn drop(&mut self) {
        Self::set(self.0);
    }
}
