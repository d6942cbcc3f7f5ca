//! Intel Embree 4, loaded at run time and set up as its manual advises for speed.
//! The signatures, layouts and constants are those of its `rtcore.h`.
#![allow(unsafe_code)]

mod cast;
mod scene;

pub use scene::{Device, EmbreeMode, EmbreeScene};

use crate::error::{Error, Result};
use crate::output::library::functions;
use bytemuck::Zeroable;
use std::ffi::{c_char, c_int, c_uint, c_void};
use std::path::PathBuf;

const FILE_NAME: &str = if cfg!(windows) {
    "embree4.dll"
} else if cfg!(target_os = "macos") {
    "libembree4.4.dylib"
} else {
    "libembree4.so.4"
};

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
    set_scene_quality = "rtcSetSceneBuildQuality"(Handle, c_int);
    attach = "rtcAttachGeometry"(Handle, Handle) -> c_uint;
    commit_scene = "rtcCommitScene"(Handle);
    release_scene = "rtcReleaseScene"(Handle);
    closest_1 = "rtcIntersect1"(Handle, *mut Packet<1>, *const Arguments);
    any_1 = "rtcOccluded1"(Handle, *mut Packet<1>, *const Arguments);
    closest_4 = "rtcIntersect4"(*const Valid, Handle, *mut Packet<4>, *const Arguments);
    any_4 = "rtcOccluded4"(*const Valid, Handle, *mut Packet<4>, *const Arguments);
    closest_8 = "rtcIntersect8"(*const Valid, Handle, *mut Packet<8>, *const Arguments);
    any_8 = "rtcOccluded8"(*const Valid, Handle, *mut Packet<8>, *const Arguments);
    closest_16 = "rtcIntersect16"(*const Valid, Handle, *mut Packet<16>, *const Arguments);
    any_16 = "rtcOccluded16"(*const Valid, Handle, *mut Packet<16>, *const Arguments);
}

/// `RTCRayHit`, or one of its packets. Each starts with the matching `RTCRay`.
#[repr(C, align(64))]
struct Packet<const N: usize> {
    /// Origin, near, direction, time, far, mask, id and flags.
    ray: [[u32; N]; 12],
    /// Normal, u, v, primitive, geometry, and room for a build with eight levels of instances.
    hit: [[u32; N]; 24],
}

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
        Api::find(named, FILE_NAME).map(Self).map_err(|why| {
            Error::Invalid(format!(
                "Embree 4 could not be loaded ({why}): install it with `conda install -c \
                 conda-forge embree` or `brew install embree`, or name its library with --embree"
            ))
        })
    }
}
