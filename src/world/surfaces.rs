//! What a hit on each object means, before any shading.

use super::lighting::Lights;
use super::objects::WorldObject;
use super::ranking::Ranking;
use crate::optics::{Material, MaterialKind};
use crate::simd::{Int, Mask, One, Table, record};

/// The stage that shades a true hit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shading {
    Polished,
    /// A dielectric with roughness or frost.
    Rough,
    Diffuse,
    Glossy,
    Metal,
    Emissive,
    Thin,
}

impl Shading {
    pub const ALL: [Self; 7] = [
        Self::Polished,
        Self::Rough,
        Self::Diffuse,
        Self::Glossy,
        Self::Metal,
        Self::Emissive,
        Self::Thin,
    ];

    /// Whether it is opaque and has a diffuse lobe.
    #[inline(always)]
    pub fn has_opaque_base(self) -> bool {
        matches!(self, Self::Diffuse | Self::Glossy)
    }

    #[inline(always)]
    pub fn is_opaque(self) -> bool {
        self.has_opaque_base() || self == Self::Metal
    }

    pub fn of(material: &Material) -> Self {
        match material.kind {
            MaterialKind::Dielectric(dielectric)
                if dielectric.roughness > 0.0 || dielectric.frost > 0.0 =>
            {
                Self::Rough
            }
            MaterialKind::Dielectric(_) => Self::Polished,
            MaterialKind::Thin { .. } => Self::Thin,
            MaterialKind::Diffuse { .. } => Self::Diffuse,
            MaterialKind::Glossy { .. } => Self::Glossy,
            MaterialKind::Metal { .. } => Self::Metal,
            MaterialKind::Emissive { .. } => Self::Emissive,
        }
    }
}

record! {
    pub struct Surface<L> {
        /// A [`Shading`].
        pub shading: Int<L>,
        /// The medium inside, or 0 for an opaque surface.
        pub medium: Int<L>,
        /// Among flush surfaces the lowest is shaded: an opaque one, or else the best ranked.
        pub precedence: Int<L>,
        /// With no priority, a hit is true even where the winner stays the same.
        pub always_true: Mask<L>,
        /// Frost shows even between equal indices.
        pub frosted: Mask<L>,
        /// For an emitter, its number among the lights.
        pub emitter: Int<L>,
    }
}

pub(super) fn table(
    objects: &[WorldObject],
    materials: &[Material],
    ranking: &Ranking,
    lights: &Lights,
) -> Table {
    let surface = |(index, object): (usize, &WorldObject)| {
        let (material, medium) = (&materials[object.material], ranking.medium_of[index]);
        let summary = medium.checked_sub(1).map(|medium| &ranking.summaries[medium as usize]);
        Surface::<One> {
            shading: (Shading::of(material) as u32).into(),
            medium: medium.into(),
            precedence: summary.map_or(0, |summary| summary.rank + 1).into(),
            always_true: Mask::splat(
                object.host.is_none() && summary.is_none_or(|summary| summary.priority == 0),
            ),
            frosted: Mask::splat(
                material.dielectric().is_some_and(|dielectric| dielectric.frost > 0.0),
            ),
            emitter: lights.emitter_of(index).into(),
        }
    };
    objects.iter().enumerate().map(surface).collect()
}
