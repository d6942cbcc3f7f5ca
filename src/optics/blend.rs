//! A GGX skin over Ashikhmin and Shirley's diffuse layer: rough or frosted dielectrics, glossy
//! paint and metal.
//!
//! The skin scatters exactly as its visible normals are drawn. Textbook GGX goes on to drop the
//! light that other facets would block; here that light stays in its lobe, so none is lost.

use super::microfacet::VisibleNormals;
use super::{Bsdf, Fresnel, Response, Scattered, Side};
use crate::math::{Frame, Rgb, Vector};
use crate::sampling::warp;
use crate::simd::{Float, Lanes, Mask, kernel};
use std::f32::consts::FRAC_1_PI;

/// A skin that is smoother than this is a mirror.
const LEAST_ALPHA: f32 = 5e-4;

pub struct Blend<L: Lanes> {
    side: Side<L>,
    frame: Frame<L>,
    facets: VisibleNormals<L>,
    /// The index beyond the skin over the index on this side.
    ratio: Float<L>,
    diffuse: Rgb<L>,
    /// The light that the skin handles, and the part of it that may pass if Fresnel lets it.
    skin: Rgb<L>,
    clear: Float<L>,
}

/// How much of the light at this angle reaches the diffuse layer, or comes back from it.
#[inline(always)]
fn reach<L: Lanes>(cos: Float<L>) -> Float<L> {
    let slant = cos.mul_add(-0.5, 1.0);
    1.0 - slant.squared().squared() * slant
}

#[inline(always)]
fn head_on<L: Lanes>(ratio: Float<L>) -> Float<L> {
    ((ratio - 1.0) / (ratio + 1.0)).squared()
}

impl<L: Lanes> Blend<L> {
    /// The diffuse layer's response to light at this angle, relative to a matt surface.
    #[inline(always)]
    pub fn diffuse_shape(cos: Float<L>) -> Float<L> {
        reach(cos) * (28.0 / 23.0)
    }

    /// A clear coat over a coloured base.
    pub fn glossy(side: Side<L>, alpha: Float<L>, ratio: Float<L>, colour: Rgb<L>) -> Self {
        kernel!(L, {
            let frame = Frame::around(side.shading);
            let view = frame.to_local(side.view);
            let view = Vector { z: view.z.max(1e-6), ..view };
            Self {
                side,
                frame,
                facets: VisibleNormals {
                    alpha: alpha.lt(LEAST_ALPHA).select(0.0.into(), alpha),
                    view,
                },
                ratio,
                diffuse: colour * ((1.0 - head_on(ratio)) * reach(view.z)),
                skin: Fresnel::new(view.z, ratio).reflectance.into(),
                clear: 0.0.into(),
            }
        })
    }

    /// `colour` head-on, rising to white at the horizon as a dielectric's reflectance does.
    #[inline(always)]
    pub fn metal(side: Side<L>, alpha: Float<L>, colour: Rgb<L>) -> Self {
        let glass = Float::splat(1.5);
        let coat = Self::glossy(side, alpha, glass, 0.0.into());
        let rise = ((coat.skin.x - head_on(glass)) / (1.0 - head_on(glass))).max(0.0);
        Self { skin: (Rgb::from(1.0) - colour).mul_add(rise, colour), ..coat }
    }

    /// What the frost does not reflect is the skin's. The frost is charged at the angle on the
    /// denser side, so light passes equally well both ways.
    #[inline(always)]
    pub fn dielectric(side: Side<L>, alpha: Float<L>, ratio: Float<L>, frost: Float<L>) -> Self {
        let coat = Self::glossy(side, alpha, ratio, frost.into());
        let (cos, skin) = (coat.facets.view.z, 1.0 - coat.diffuse.x);
        let steeper = cos.max(Fresnel::new(cos, ratio).cos_refracted);
        Self { skin: skin.into(), clear: ((1.0 - frost * reach(steeper)) / skin).min(1.0), ..coat }
    }

    #[inline(always)]
    fn chance_of_diffuse(&self) -> Float<L> {
        let diffuse = self.diffuse.mean();
        (diffuse / (diffuse + self.skin.mean())).max(0.0)
    }

    #[inline(always)]
    fn at_facet(&self, facet: Vector<L>) -> (Fresnel<L>, Float<L>) {
        let fresnel = Fresnel::new(self.facets.view.dot(facet).max(0.0), self.ratio);
        (fresnel, (1.0 - fresnel.reflectance) * self.clear)
    }
}

impl<L: Lanes> Bsdf<L> for Blend<L> {
    #[inline(always)]
    fn side(&self) -> &Side<L> {
        &self.side
    }

    #[inline(always)]
    fn diffuse_albedo(&self) -> Rgb<L> {
        self.diffuse
    }

    fn draw(&self, lobe: Float<L>, square: [Float<L>; 2]) -> Scattered<L> {
        kernel!(L, {
            let chance = self.chance_of_diffuse();
            let (diffuse, spread) = (lobe.lt(chance), warp::cosine(square));
            let (ray, facet) = (-self.facets.view, self.facets.draw(square));
            let (fresnel, passing) = self.at_facet(facet);
            let across = !diffuse & (lobe - chance).lt(passing * (1.0 - chance));
            let specular = across.select(fresnel.refract(ray, facet), fresnel.reflect(ray, facet));
            // Between equal indices the facets bend nothing.
            let straight = across & self.ratio.eq(1.0);
            Scattered {
                direction: self.frame.to_world(diffuse.select(spread, specular)),
                weight: diffuse.select(
                    self.diffuse * (Self::diffuse_shape(spread.z) / chance),
                    self.skin / (1.0 - chance),
                ),
                across,
                diffuse,
                sharp: !diffuse & (self.facets.alpha.eq(0.0) | straight),
            }
        })
    }

    fn lobes(&self, direction: Vector<L>, across: Mask<L>) -> Response<L> {
        kernel!(L, {
            let (view, out) = (self.facets.view, self.frame.to_local(direction));
            let stretch = across.select(self.ratio, 1.0.into());
            let halfway = out.mul_add(stretch, view);
            let facet = halfway.normalized().times_sign(halfway.z);
            let (passing, onto_facet) = (self.at_facet(facet).1, out.dot(facet));
            // The facet's solid angle per unit of the direction's, for reflection and refraction alike.
            let crowding = stretch.squared() * onto_facet.abs() / halfway.length_squared();
            let straight = across & self.ratio.eq(1.0);
            let possible = self.facets.alpha.gt(0.0) & !straight & !(onto_facet.lt(0.0) ^ across);
            let specular =
                self.facets.density(facet) * crowding * across.select(passing, 1.0 - passing);
            let specular = possible.select(specular.max(0.0), 0.0.into());

            let (cosine, chance) =
                (across.select(0.0.into(), out.z.max(0.0)), self.chance_of_diffuse());
            let spread = cosine * FRAC_1_PI;
            Response {
                value: self
                    .skin
                    .mul_add(specular, self.diffuse * (spread * Self::diffuse_shape(cosine))),
                density: spread.mul_add(chance, specular * (1.0 - chance)),
            }
        })
    }
}
