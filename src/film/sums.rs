use std::ops::Range;

/// A rectangle of pixels, counted from the top left of the image.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
}

/// What a denoiser is told of a pixel, summed over its samples.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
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
    pub(crate) radiance: Vec<[f64; 3]>,
    /// Laid out as `radiance`, if the film keeps guides.
    pub(crate) guides: Option<Vec<Guide>>,
}
