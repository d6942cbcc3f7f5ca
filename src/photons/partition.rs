//! Who counts which light: camera paths, caustic photons or the cloud's table.
//!
//! Each way from a light to the camera is counted once. A camera path that meets a bubble of a lit
//! cell, after a diffuse bounce or after its first bubble, takes a share of its light from the
//! cloud's table and goes on for the rest; caustic photons lose that share at such bubbles. A path
//! that goes from a diffuse surface through focusing surfaces alone ignores the lights whose
//! caustics photons bring.

use crate::optics::{Bsdf, BsdfSample};
use crate::simd::{Float, Int, Lanes, Mask, record};
use crate::wavefront::Vertex;
use crate::world::World;

/// A metal or dielectric up to this rough makes caustics. Past it, light sampling does better.
pub const FOCUSING_ALPHA: f32 = 0.2;

/// A path has met only focusing surfaces since a diffuse one, or a photon since its light.
pub const ANCHORED: u32 = 1;
/// It has met at least one since. Light that comes this way is a caustic.
const FOCUSED: u32 = 2;
const CAUSTIC: u32 = ANCHORED | FOCUSED;
/// It has met only focusing surfaces since it read a cloud's glints, or a photon since a light that
/// has them.
pub const GLINTED: u32 = 4;
/// It has met a lone sphere.
const PAST_A_BUBBLE: u32 = 8;

record! {
    /// What has happened to a path, as far as it decides who counts its light.
    pub struct History<L> {
        bits: Int<L>,
    }
}

#[rustfmt::skip]
impl<L: Lanes> History<L> {
    /// Of a new photon, whose light camera paths leave to photons in these ways.
    #[inline(always)] pub fn emitted(by_photons: Int<L>) -> Self { Self { bits: (by_photons & GLINTED) | ANCHORED } }
    #[inline(always)] pub fn is_caustic(self) -> Mask<L> { (self.bits & CAUSTIC).eq(CAUSTIC) }
    #[inline(always)] pub fn is_anchored(self) -> Mask<L> { self.bits.has(ANCHORED) }
    #[inline(always)] pub fn is_glinted(self) -> Mask<L> { self.bits.has(GLINTED) }
    #[inline(always)] pub fn is_past_a_bubble(self) -> Mask<L> { self.bits.has(PAST_A_BUBBLE) }
    #[inline(always)] pub fn glinted(self) -> Self { Self { bits: self.bits | GLINTED } }
    #[inline(always)] pub fn unglinted(self) -> Self { Self { bits: self.bits & !GLINTED } }
    #[inline(always)] pub fn after_bubble(self) -> Self { Self { bits: self.bits | FOCUSED | PAST_A_BUBBLE } }
}

impl<L: Lanes> History<L> {
    /// The history after a bounce, and the lanes in which the surface focuses light.
    #[inline(always)]
    pub fn after<P, B: Bsdf<L>>(
        self,
        world: &World,
        vertex: &Vertex<L, P, B>,
        sample: &BsdfSample<L>,
    ) -> (Self, Mask<L>) {
        let opaque = Mask::splat(vertex.shading.has_opaque_base());
        let focuses = !opaque & vertex.roughness(world).le(FOCUSING_ALPHA);
        let reset = self.bits & !(CAUSTIC | GLINTED);
        let unfocused = (sample.diffuse & opaque).select(reset | ANCHORED, reset);
        (Self { bits: focuses.select(self.bits | FOCUSED, unfocused) }, focuses)
    }

    /// The share of a light that a camera path with this history takes itself. `by_photons` has, for
    /// each light, the bits of the paths that leave it to photons.
    #[inline(always)]
    pub fn own_share(self, light: Int<L>, by_photons: &[u32], own_glints: f32) -> Float<L> {
        if by_photons.is_empty() {
            return 1.0.into();
        }
        let brought =
            self.bits.has(FOCUSED).select(self.bits & light.look_up(by_photons), 0.into());
        let unless_caustic = brought.has(GLINTED).select(own_glints.into(), 1.0.into());
        brought.has(ANCHORED).select(0.0.into(), unless_caustic)
    }
}
