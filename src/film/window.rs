//! Crop windows, and the limit on the size of an image.

use crate::error::{Error, Result};
use std::fmt;
use std::ops::Range;

/// The most pixels along one side of an image.
pub const MAX_SIDE: u32 = 32_768;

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

    pub(crate) fn of(columns: Range<u32>, rows: Range<u32>) -> Self {
        let (width, height) = (columns.len() as u32, rows.len() as u32);
        Self { x: columns.start, y: rows.start, width, height }
    }

    /// The part of it that lies in another.
    pub(crate) fn within(self, other: Self) -> Self {
        let both = |a: Range<u32>, b: Range<u32>| a.start.max(b.start)..a.end.min(b.end);
        Self::of(both(self.columns(), other.columns()), both(self.rows(), other.rows()))
    }

    /// It, cut into squares from its top left. Those at its far edges may be cut short.
    pub(crate) fn squares(self, side: u32) -> impl Iterator<Item = Self> {
        self.rows().step_by(side as usize).flat_map(move |y| {
            let square = move |x| Self { x, y, width: side, height: side }.within(self);
            self.columns().step_by(side as usize).map(square)
        })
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

    /// The index of one of its pixels, counted row by row. `x` and `y` count from the image's
    /// corner.
    pub(crate) fn index(self, x: u32, y: u32) -> usize {
        (y - self.y) as usize * self.width as usize + (x - self.x) as usize
    }

    /// The index of each pixel of a window that lies inside it.
    pub(crate) fn indices_of(self, part: Self) -> impl Iterator<Item = usize> {
        part.rows().flat_map(move |y| part.columns().map(move |x| self.index(x, y)))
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
