//! Intel Open Image Denoise 2, loaded at run time so that frazil builds and runs without it.
//! The signatures and constants are those of its `oidn.h`.
#![allow(unsafe_code)]

use super::library::functions;
use crate::error::{Error, Result};
use crate::film::{Channel, Film, Rows, Window};
use crate::memory;
use crate::optics::{Colour, Picture};
use crate::progress::Progress;
use rayon::prelude::*;
use std::ffi::{CStr, c_char, c_int, c_void};
use std::ptr;

/// Names the library, or the folder that holds it.
const VARIABLE: &str = "FRAZIL_OIDN";
const FILE_NAME: &str = if cfg!(windows) {
    "OpenImageDenoise.dll"
} else if cfg!(target_os = "macos") {
    "libOpenImageDenoise.2.dylib"
} else {
    "libOpenImageDenoise.so.2"
};
const DEVICE_TYPE_CPU: c_int = 1;
const FORMAT_FLOAT3: c_int = 3;
const QUALITY_BALANCED: c_int = 5;
/// At this many samples, a pixel's guides are an even blend of the rendered and the prefiltered
/// ones. It gave the least error on five scenes of ice and drinks, from 16 to 200 samples.
const HALF_TRUSTED: f32 = 120.0;
/// The library's scratch memory is held to this by filtering in overlapping tiles.
const SCRATCH_MEGABYTES: u64 = 512;
/// The scratch memory of an image that is filtered whole, measured with version 2.5.
const SCRATCH_BYTES_PER_PIXEL: u64 = 640;
/// Radiance, albedo and normals, and a guide that is being filtered.
const IMAGE_BYTES_PER_PIXEL: u64 = 4 * size_of::<[f32; 3]>() as u64;

type Handle = *mut c_void;
type Name = *const c_char;
type Monitor = unsafe extern "C" fn(*mut c_void, f64) -> bool;

functions! {
    new_device = "oidnNewDevice"(c_int) -> Handle;
    set_device_int = "oidnSetDeviceInt"(Handle, Name, c_int);
    set_device_bool = "oidnSetDeviceBool"(Handle, Name, bool);
    commit_device = "oidnCommitDevice"(Handle);
    device_error = "oidnGetDeviceError"(Handle, *mut Name) -> c_int;
    release_device = "oidnReleaseDevice"(Handle);
    new_filter = "oidnNewFilter"(Handle, Name) -> Handle;
    set_image = "oidnSetSharedFilterImage"(
        Handle, Name, *mut c_void, c_int, usize, usize, usize, usize, usize
    );
    set_filter_bool = "oidnSetFilterBool"(Handle, Name, bool);
    set_filter_int = "oidnSetFilterInt"(Handle, Name, c_int);
    set_monitor = "oidnSetFilterProgressMonitorFunction"(Handle, Monitor, *mut c_void);
    commit_filter = "oidnCommitFilter"(Handle);
    execute_filter = "oidnExecuteFilter"(Handle);
    release_filter = "oidnReleaseFilter"(Handle);
}

/// What a film shows, without its noise.
#[derive(Clone, Debug, PartialEq)]
pub struct Denoised {
    /// Its colour.
    pub picture: Picture,
    /// Its alpha, if the film has that.
    pub alpha: Option<Vec<f32>>,
}

impl Rows for Denoised {
    fn extent(&self) -> [u32; 2] {
        self.picture.extent()
    }

    fn read_row(&self, y: usize, row: &mut [Colour]) {
        self.picture.read_row(y, row);
    }

    fn has_alpha(&self) -> bool {
        self.alpha.is_some()
    }

    fn read_alpha(&self, y: usize, row: &mut [f32]) {
        self.alpha
            .iter()
            .for_each(|alpha| row.copy_from_slice(&alpha[y * row.len()..][..row.len()]));
    }
}

/// The denoised alpha, but for pixels whose neighbours all have the same alpha, which keep it. The
/// filter leaves ripples on flat areas, which would make solid things see-through and put a haze on
/// the background.
fn denoised_alpha(noisy: &[f32], clean: &[Colour], width: usize) -> Vec<f32> {
    const REACH: usize = 3;
    let around = |at: usize, side: usize| at.saturating_sub(REACH)..side.min(at + REACH + 1);
    let choose = |(pixel, &alpha): (usize, &f32)| {
        let is_even = |y: usize| {
            noisy[y * width..][around(pixel % width, width)].iter().all(|&other| other == alpha)
        };
        let is_flat = around(pixel / width, noisy.len() / width).all(is_even);
        if is_flat { alpha } else { clean[pixel][1].clamp(0.0, 1.0) }
    };
    noisy.par_iter().enumerate().map(choose).collect()
}

/// Open Image Denoise, ready to run on as many threads as the current rayon pool has.
pub struct Denoiser {
    api: Api,
    /// Not shared. It is null only while a failed `load` drops it.
    device: Handle,
}

impl Denoiser {
    /// Finds the library and starts it. The error says how to install it.
    pub fn load() -> Result<Self> {
        let api =
            Api::find(std::env::var_os(VARIABLE).map(Into::into), FILE_NAME).map_err(|why| {
                Error::Invalid(format!(
                    "denoising needs Intel Open Image Denoise 2, which could not be loaded: {why}\n\
                 Install it with `conda install -c conda-forge openimagedenoise` or `brew install \
                 open-image-denoise`, or unpack a release from https://www.openimagedenoise.org \
                 and set {VARIABLE} to its lib folder."
                ))
            })?;
        // SAFETY: names end in a nul, and the library answers a null device with an error code.
        let device = unsafe {
            let device = (api.new_device)(DEVICE_TYPE_CPU);
            let threads = rayon::current_num_threads() as c_int;
            (api.set_device_int)(device, c"numThreads".as_ptr(), threads);
            (api.set_device_bool)(device, c"setAffinity".as_ptr(), false);
            (api.commit_device)(device);
            device
        };
        let denoiser = Self { api, device };
        denoiser.check().map(|()| denoiser)
    }

    /// The memory that the library takes for an image, beside the copies that it is given.
    pub(crate) fn scratch_bytes(window: Window) -> u64 {
        (window.area() as u64 * SCRATCH_BYTES_PER_PIXEL).min(SCRATCH_MEGABYTES << 20)
    }

    /// What the film shows, without its noise.
    ///
    /// The film's albedo and normals guide it, if it has them.
    pub fn denoise(&self, film: &Film, progress: &dyn Progress) -> Result<Denoised> {
        let images = film.window.area() as u64 * IMAGE_BYTES_PER_PIXEL;
        memory::check_room("denoising", images + Self::scratch_bytes(film.window))?;
        progress.report("denoising", 0, 0);
        let mut guides = Vec::new();
        for channel in film.channels() {
            progress.go_on()?;
            let name = channel.layout().denoiser_input;
            if let Some(name) = name {
                guides.push((name, self.guide(film, &channel, name, progress)?));
            }
        }
        let mut alpha = film.alpha();
        if let Some(alpha) = &mut alpha {
            let mut grey: Vec<Colour> = alpha.iter().map(|&alpha| [alpha; 3]).collect();
            self.filter((c"color", grey.as_flattened_mut()), &mut guides, film.window, progress)?;
            *alpha = denoised_alpha(alpha, &grey, film.window.width as usize);
        }
        let mut picture = film.picture();
        self.filter(
            (c"color", picture.pixels.as_flattened_mut()),
            &mut guides,
            film.window,
            progress,
        )?;
        Ok(Denoised { picture, alpha })
    }

    /// A guide that the filter can take as clean. Through glass a guide has the picture's own
    /// speckle, which would be kept as detail, so it is prefiltered. But that takes the smallest
    /// bubbles for noise, so the more samples a pixel has, the more it keeps of its own.
    fn guide(
        &self,
        film: &Film,
        channel: &Channel,
        name: &CStr,
        progress: &dyn Progress,
    ) -> Result<Vec<f32>> {
        let mut guide = film.means(channel).unwrap_or_default();
        if *channel == Channel::Albedo {
            // Ice is mostly shown against dark things, whose edges are faint in a linear albedo.
            guide.par_iter_mut().for_each(|albedo| *albedo = albedo.sqrt());
        }
        let mut smooth = guide.clone();
        self.filter((name, &mut smooth), &mut [], film.window, progress)?;
        let pixels = guide.par_chunks_mut(3).zip(smooth.par_chunks(3)).zip(film.sample_counts());
        pixels.for_each(|((own, smooth), samples)| {
            let trust = samples as f32 / (samples as f32 + HALF_TRUSTED);
            own.iter_mut()
                .zip(smooth)
                .for_each(|(own, smooth)| *own = smooth + (*own - smooth) * trust);
        });
        Ok(guide)
    }

    /// Filters one of the library's inputs in place. It and each guide are three values for each
    /// pixel of the window.
    fn filter(
        &self,
        (input, values): (&CStr, &mut [f32]),
        guides: &mut [(&CStr, Vec<f32>)],
        window: Window,
        progress: &dyn Progress,
    ) -> Result<()> {
        progress.go_on()?;
        assert!(
            values.len() == 3 * window.area()
                && guides.iter().all(|(_, guide)| guide.len() == values.len())
        );
        let (api, width, height) = (&self.api, window.width as usize, window.height as usize);
        let (image, is_colour) = (values.as_mut_ptr(), input == c"color");
        let guides = guides.iter_mut().map(|(name, values)| (*name, values.as_mut_ptr()));
        // SAFETY: each image is `width * height` packed triples of f32, and filtering in place is
        // allowed. The images and `progress` outlive the filter, which runs before the call
        // returns.
        unsafe {
            let filter = (api.new_filter)(self.device, c"RT".as_ptr());
            for (name, pixels) in guides.chain([(input, image), (c"output", image)]) {
                let (name, pixels) = (name.as_ptr(), pixels.cast());
                (api.set_image)(filter, name, pixels, FORMAT_FLOAT3, width, height, 0, 0, 0);
            }
            if is_colour {
                (api.set_filter_bool)(filter, c"hdr".as_ptr(), true);
                (api.set_filter_bool)(filter, c"cleanAux".as_ptr(), true);
            } else {
                (api.set_filter_int)(filter, c"quality".as_ptr(), QUALITY_BALANCED);
            }
            (api.set_filter_int)(filter, c"maxMemoryMB".as_ptr(), SCRATCH_MEGABYTES as c_int);
            (api.set_monitor)(filter, monitor, ptr::from_ref(&progress).cast_mut().cast());
            (api.commit_filter)(filter);
            (api.execute_filter)(filter);
            (api.release_filter)(filter);
        }
        let outcome = self.check();
        progress.go_on().and(outcome)
    }

    /// Takes the first error since the last call.
    fn check(&self) -> Result<()> {
        let mut message = ptr::null();
        // SAFETY: the message is null, or a C string that lasts until the next call on the device.
        let message = unsafe {
            if (self.api.device_error)(self.device, &mut message) == 0 {
                return Ok(());
            }
            if message.is_null() { c"no reason given" } else { CStr::from_ptr(message) }
        };
        Err(Error::Failed(format!("Open Image Denoise failed: {}", message.to_string_lossy())))
    }
}

// SAFETY: the library's devices may be used from any thread, and this one has a single owner.
unsafe impl Send for Denoiser {}

impl Drop for Denoiser {
    fn drop(&mut self) {
        // SAFETY: this is the only reference to the device, and no filter is left.
        unsafe { (self.api.release_device)(self.device) }
    }
}

/// # Safety
/// `progress` points to a live `&dyn Progress`.
unsafe extern "C" fn monitor(progress: *mut c_void, share: f64) -> bool {
    // SAFETY: the caller's promise. `Progress` is `Sync`, so any thread may call it.
    let progress = unsafe { *progress.cast::<&dyn Progress>() };
    progress.report("denoising", (share * 1000.0) as u64, 1000);
    !progress.cancelled()
}
