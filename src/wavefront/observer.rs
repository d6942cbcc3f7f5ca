//! The events of media tracking, for whoever wants to watch them. `()` watches nothing, and costs
//! nothing.

use super::{Interaction, Path};
use crate::accel::Crossing;
use crate::simd::{Float, Lanes, Mask};

/// What became of the paths at one interface.
pub struct Resolution<'a, L: Lanes, P> {
    pub interaction: &'a Interaction<L, P>,
    /// The lanes in which the interface is complete.
    pub closed: Mask<L>,
    pub is_true_hit: Mask<L>,
    /// The path goes straight on: the hit is false, or between equal indices.
    pub passes: Mask<L>,
    /// The path left a medium that it was not in, and keeps the media that it had.
    pub medium_error: Mask<L>,
}

pub trait PathObserver<L: Lanes, P> {
    /// Whether lone spheres are crossed a surface at a time, and not in closed form, and thin
    /// sheets are always passed.
    const SEES_EVERY_SURFACE: bool = false;

    /// A new path has crossed a surface on the way from outside the scene to its origin.
    #[inline(always)]
    fn immersed(&mut self, _lanes: Mask<L>, _crossing: Crossing<L>) {}

    /// In a scene with a cloudy medium, a path is about to go this far to a surface.
    #[inline(always)]
    fn travelling(&mut self, _lanes: Mask<L>, _path: &Path<L, P>, _length: Float<L>) {}

    /// A path has reached one of the flush surfaces of an interface.
    #[inline(always)]
    fn crossed(&mut self, _lanes: Mask<L>, _distance: Float<L>, _crossing: Crossing<L>) {}

    #[inline(always)]
    fn resolved(&mut self, _resolution: Resolution<L, P>) {}
}

impl<L: Lanes, P> PathObserver<L, P> for () {}
