use super::plane::Plane;
use crate::error::{Error, Result};
use crate::progress::Progress;
use std::fmt;
use std::ops::Range;

/// The most pixels along one side of an image.
pub const MAX_SIDE: u32 = 32_768;
/// The most samples in a pixel.
pub const MAX_SAMPLES: u32 = 1 << 24;

/// A rectangle of pixels, counted from the top left of the image.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Window {
    /// Its first column.
    pub x: u32,
    /// Its first row.
    pub y: u32,
    /// Its number of columns.
    pub width: u32,
    /// Its number of rows.
    pub height: u32,
}

impl Window {
    /// All of an image of this width and height.
    pub fn whole([width, height]: [u32; 2]) -> Self {
        Self { x: 0, y: 0, width, height }
    }

    /// The number of pixels.
    pub fn area(self) -> usize {
        self.width as usize * self.height as usize
    }

    /// Its columns.
    pub fn columns(self) -> Range<u32> {
        self.x..self.x.saturating_add(self.width)
    }

    /// Its rows.
    pub fn rows(self) -> Range<u32> {
        self.y..self.y.saturating_add(self.height)
    }

    /// Refuses an image past the limit, and a window that is empty or not inside the image.
    pub fn check_inside(self, [width, height]: [u32; 2]) -> Result<()> {
        let fault = if width.min(height) == 0 || width.max(height) > MAX_SIDE {
            format!("the size {width}x{height} must be from 1 to {MAX_SIDE} pixels a side")
        } else if self.area() == 0 {
            format!("the crop {self} holds no pixel: give X,Y,WIDTH,HEIGHT")
        } else if self.columns().end > width || self.rows().end > height {
            format!("the crop {self} (X,Y,WIDTH,HEIGHT) reaches past the {width}x{height} image")
        } else {
            return Ok(());
        };
        Err(Error::Invalid(fault))
    }
}

impl fmt::Display for Window {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{},{},{},{}", self.x, self.y, self.width, self.height)
    }
}

/// What a denoiser is told of a pixel, summed over its samples.
#[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Guide {
    pub albedo: [f32; 3],
    pub normal: [f32; 3],
}

/// The sums of one range of samples over one window of an image.
#[derive(Clone, Debug, PartialEq)]
pub struct Film {
    /// The width and height of the whole image.
    pub(crate) size: [u32; 2],
    pub(crate) window: Window,
    /// The sample indices that every pixel holds.
    pub(crate) samples: Range<u32>,
    /// Summed radiance, row by row over the window.
    pub(crate) radiance: Plane<[f64; 3]>,
    /// Laid out as `radiance`, if the film keeps guides.
    pub(crate) guides: Option<Plane<Guide>>,
}

impl Film {
    /// The memory that a film with guides takes for each pixel.
    pub(crate) const BYTES_PER_PIXEL: usize = size_of::<[f64; 3]>() + size_of::<Guide>();

    /// An empty film over `window` of an image of `size`, whose samples will count from
    /// `first_sample`.
    pub fn new(size: [u32; 2], window: Window, first_sample: u32) -> Result<Self> {
        window.check_inside(size)?;
        let radiance = Plane::zeroed(window.area());
        Ok(Self { size, window, samples: first_sample..first_sample, radiance, guides: None })
    }

    /// Makes an empty film keep the albedo and normals that guide a denoiser.
    #[must_use]
    pub fn with_guides(self) -> Self {
        Self { guides: Some(Plane::zeroed(self.window.area())), ..self }
    }

    /// A clone that can be cancelled.
    pub(crate) fn copy(&self, progress: &dyn Progress) -> Result<Self> {
        if self.samples.is_empty() {
            let blank = Self::new(self.size, self.window, self.samples.start)?;
            return Ok(if self.guides.is_some() { blank.with_guides() } else { blank });
        }
        let guides = self.guides.as_ref().map(|guides| guides.copy(progress)).transpose()?;
        Ok(Self {
            radiance: self.radiance.copy(progress)?,
            guides,
            samples: self.samples(),
            ..*self
        })
    }

    /// The width and height of the whole image.
    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    /// The pixels that the film covers.
    pub fn window(&self) -> Window {
        self.window
    }

    /// The sample indices that every pixel holds.
    pub fn samples(&self) -> Range<u32> {
        self.samples.clone()
    }
}
