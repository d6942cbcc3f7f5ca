//! What differs between paths from the camera, which carry importance, and photons, which carry
//! power (Veach 1997, chapter 3).

use super::{Interaction, Path, PathHit, ROULETTE_BELOW};
use crate::math::Vector;
use crate::optics::{Bsdf, BsdfSample, ShadingGeometry};
use crate::simd::{Float, Lanes, Mask, Record};
use crate::world::{Shading, World};

/// A true hit that is about to scatter its path.
#[derive(Clone, Copy)]
pub struct Vertex<'a, L: Lanes, P, B> {
    pub interaction: &'a Interaction<L, P>,
    pub bsdf: &'a B,
    pub shading: Shading,
    /// The lanes that hold a path.
    pub live: Mask<L>,
}

impl<L: Lanes, P, B: Bsdf<L>> Vertex<'_, L, P, B> {
    /// Whether the surface scatters into more than single directions.
    #[inline(always)]
    pub fn is_rough(&self, world: &World) -> Mask<L> {
        self.roughness(world).gt(0.0) | self.bsdf.diffuse_albedo().largest().gt(0.0)
    }

    /// A normal that is the same for all the rays which can light one another here: toward the ray
    /// on an opaque surface, and out of the front of any other.
    #[inline(always)]
    pub fn face_normal(&self) -> Vector<L> {
        if self.shading.is_opaque() {
            self.bsdf.geometry().geometric
        } else {
            self.interaction.at.outward
        }
    }

    /// The GGX alpha of the surface.
    #[inline(always)]
    pub fn roughness(&self, world: &World) -> Float<L> {
        if B::HAS_NON_DELTA {
            world.material_table.of(&self.interaction.at).roughness
        } else {
            0.0.into()
        }
    }
}

/// One direction of light transport. The stages sample BSDFs, track media and play roulette, and
/// call this for the rest.
pub trait Transport<L: Lanes> {
    type Payload: Record<L>;

    /// Whether a path is reflected at a smooth dielectric, given a fresh random number. If that is
    /// by another chance than Fresnel's, the path is reweighed.
    #[inline(always)]
    fn reflects(
        &self,
        _: &mut Interaction<L, Self::Payload>,
        _: &ShadingGeometry<L>,
        reflectance: Float<L>,
        number: Float<L>,
    ) -> Mask<L> {
        number.lt(reflectance)
    }

    /// The throughput below which a path plays Russian roulette.
    #[inline(always)]
    fn roulette_below(&self, _: &Self::Payload) -> Float<L> {
        ROULETTE_BELOW.into()
    }

    /// Returns the path as it leaves a vertex, at which `sample` was drawn from the BSDF.
    /// `bsdf_at` gives the same surface's BSDF for a ray from elsewhere.
    fn scatter<B: Bsdf<L>>(
        &mut self,
        vertex: &Vertex<L, Self::Payload, B>,
        sample: BsdfSample<L>,
        bsdf_at: &impl Fn(&Interaction<L, Self::Payload>) -> B,
    ) -> Path<L, Self::Payload>;

    /// Amends a path that has passed a lone sphere. The sphere's `normal` is that at `entry`.
    fn leave_bubble(
        &mut self,
        entry: &PathHit<L, Self::Payload>,
        normal: Vector<L>,
        onward: &mut Path<L, Self::Payload>,
        live: Mask<L>,
    );
}
