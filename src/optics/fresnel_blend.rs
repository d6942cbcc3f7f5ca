//! A GGX microfacet skin over the diffuse layer of Ashikhmin and Shirley (2000): rough or frosted
//! dielectrics, glossy paint and metal.
//!
//! The skin scatters exactly as its visible normals are drawn. Textbook GGX goes on to drop the
//! light that other facets would block; here that light stays in its lobe, so none is lost.
//! Only the coat over a Lambertian base is textbook GGX, so that it matches other renderers.

use super::microfacet::VisibleNormals;
use super::{Bsdf, BsdfEval, BsdfSample, Fresnel, ShadingGeometry};
use crate::math::{Frame, Rgb, Vector};
use crate::sampling::warp;
use crate::simd::{Float, Lanes, Mask, kernel};
use std::f32::consts::FRAC_1_PI;

/// A skin that is smoother than this is a mirror.
const LEAST_ALPHA: f32 = 5e-4;

#[derive(Clone, Copy)]
pub struct FresnelBlend<L: Lanes> {
    geometry: ShadingGeometry<L>,
    frame: Frame<L>,
    facets: VisibleNormals<L>,
    /// The index beyond the skin over the index on this side.
    eta: Float<L>,
    diffuse: Rgb<L>,
    /// Whether the diffuse layer takes light from all angles alike.
    is_lambertian: Mask<L>,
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
fn head_on<L: Lanes>(eta: Float<L>) -> Float<L> {
    ((eta - 1.0) / (eta + 1.0)).squared()
}

impl<L: Lanes> FresnelBlend<L> {
    /// The diffuse layer's response to light at this angle, relative to a matt surface.
    #[inline(always)]
    fn diffuse_shape(&self, cos: Float<L>) -> Float<L> {
        self.is_lambertian.select(1.0.into(), reach(cos) * (28.0 / 23.0))
    }

    /// A clear coat over a coloured base.
    pub fn glossy(
        geometry: ShadingGeometry<L>,
        alpha: Float<L>,
        eta: Float<L>,
        colour: Rgb<L>,
    ) -> Self {
        kernel!(L, {
            let frame = Frame::around(geometry.shading);
            let view = frame.to_local(geometry.view);
            let view = Vector { z: view.z.max(1e-6), ..view };
            Self {
                geometry,
                frame,
                facets: VisibleNormals {
                    alpha: alpha.lt(LEAST_ALPHA).select(0.0.into(), alpha),
                    view,
                },
                eta,
                diffuse: colour * ((1.0 - head_on(eta)) * reach(view.z)),
                is_lambertian: Mask::splat(false),
                skin: Fresnel::new(view.z, eta).reflectance.into(),
                clear: 0.0.into(),
            }
        })
    }

    /// In these lanes, a matt base gets all the light that the coat does not reflect. This *albedo
    /// scaling* is how Blender's Principled BSDF and OpenPBR layer them.
    pub fn with_lambertian_base(self, lanes: Mask<L>, colour: Rgb<L>) -> Self {
        kernel!(L, {
            // Roughness flattens Fresnel's rise. This fits GGX's albedo at index 1.5 to within
            // 0.03.
            let VisibleNormals { alpha, view } = self.facets;
            let rise = (self.skin.x - head_on(self.eta)) * view.z;
            let albedo = head_on(self.eta) + rise / (alpha * alpha.sqrt()).mul_add(2.6, view.z);
            Self {
                diffuse: lanes.select(colour * (1.0 - albedo), self.diffuse),
                is_lambertian: lanes,
                skin: lanes.select(albedo.into(), self.skin),
                ..self
            }
        })
    }

    /// `colour` head-on, rising to white at the horizon as a dielectric's reflectance does.
    #[inline(always)]
    pub fn metal(geometry: ShadingGeometry<L>, alpha: Float<L>, colour: Rgb<L>) -> Self {
        let glass = Float::splat(1.5);
        let coat = Self::glossy(geometry, alpha, glass, 0.0.into());
        let rise = ((coat.skin.x - head_on(glass)) / (1.0 - head_on(glass))).max(0.0);
        Self { skin: (Rgb::from(1.0) - colour).mul_add(rise, colour), ..coat }
    }

    /// A rough or frosted boundary. The skin gets all that the frost does not reflect. Transmission
    /// is dimmed by the frost at the angle on the denser side, so that it is equal both ways.
    #[inline(always)]
    pub fn dielectric(
        geometry: ShadingGeometry<L>,
        alpha: Float<L>,
        eta: Float<L>,
        frost: Float<L>,
    ) -> Self {
        let coat = Self::glossy(geometry, alpha, eta, frost.into());
        let (cos, skin) = (coat.facets.view.z, 1.0 - coat.diffuse.x);
        let steeper = cos.max(Fresnel::new(cos, eta).cos_refracted);
        Self { skin: skin.into(), clear: ((1.0 - frost * reach(steeper)) / skin).min(1.0), ..coat }
    }

    /// A reflector that loses nothing, and scatters about the share `frost` diffusely.
    #[inline(always)]
    pub fn lossless(geometry: ShadingGeometry<L>, alpha: Float<L>, frost: Float<L>) -> Self {
        let coat = Self::glossy(geometry, alpha, 1.0.into(), frost.into());
        Self { skin: Rgb::from(1.0) - coat.diffuse, ..coat }
    }

    /// The weight of the light that one facet sends in this direction.
    #[inline(always)]
    fn skin_toward(&self, direction: Vector<L>, at_facet: &Fresnel<L>) -> Rgb<L> {
        if !self.is_lambertian.any() {
            return self.skin;
        }
        let textbook = at_facet.reflectance * self.facets.unshadowed(direction);
        self.is_lambertian.select(textbook.into(), self.skin)
    }

    #[inline(always)]
    fn chance_of_diffuse(&self) -> Float<L> {
        let diffuse = self.diffuse.mean();
        (diffuse / (diffuse + self.skin.mean())).max(0.0)
    }

    #[inline(always)]
    fn at_facet(&self, facet: Vector<L>) -> (Fresnel<L>, Float<L>) {
        let fresnel = Fresnel::new(self.facets.view.dot(facet).max(0.0), self.eta);
        (fresnel, (1.0 - fresnel.reflectance) * self.clear)
    }
}

impl<L: Lanes> Bsdf<L> for FresnelBlend<L> {
    #[inline(always)]
    fn geometry(&self) -> &ShadingGeometry<L> {
        &self.geometry
    }

    #[inline(always)]
    fn diffuse_albedo(&self) -> Rgb<L> {
        self.diffuse
    }

    fn sample_lobes(&self, lobe: Float<L>, square: [Float<L>; 2]) -> BsdfSample<L> {
        kernel!(L, {
            // The layer is chosen by the square, so that each layer's directions are stratified.
            let (chance, [along, across]) = (self.chance_of_diffuse(), square);
            let diffuse = along.lt(chance);
            let along = diffuse.select(along / chance, (along - chance) / (1.0 - chance));
            let square = [along.min(1f32.next_down()), across];
            let spread = warp::cosine(square);
            let (ray, facet) = (-self.facets.view, self.facets.sample(square));
            let (fresnel, passing) = self.at_facet(facet);
            let transmitted = !diffuse & lobe.lt(passing);
            let specular =
                transmitted.select(fresnel.refract(ray, facet), fresnel.reflect(ray, facet));
            // Between equal indices the facets bend nothing.
            let straight = transmitted & self.eta.eq(1.0);
            BsdfSample {
                direction: self.frame.to_world(diffuse.select(spread, specular)),
                weight: diffuse.select(
                    self.diffuse * (self.diffuse_shape(spread.z) / chance),
                    self.skin_toward(specular, &fresnel) / (1.0 - chance),
                ),
                transmitted,
                diffuse,
                is_delta: !diffuse & (self.facets.alpha.eq(0.0) | straight),
            }
        })
    }

    fn eval_lobes(&self, direction: Vector<L>, transmitted: Mask<L>) -> BsdfEval<L> {
        kernel!(L, {
            let (view, out) = (self.facets.view, self.frame.to_local(direction));
            let stretch = transmitted.select(self.eta, 1.0.into());
            let halfway = out.mul_add(stretch, view);
            let facet = halfway.normalized().times_sign(halfway.z);
            let ((fresnel, passing), onto_facet) = (self.at_facet(facet), out.dot(facet));
            // The facet's solid angle per unit of the direction's, for reflection and refraction
            // alike.
            let jacobian = stretch.squared() * onto_facet.abs() / halfway.length_squared();
            let straight = transmitted & self.eta.eq(1.0);
            let possible =
                self.facets.alpha.gt(0.0) & !straight & !(onto_facet.lt(0.0) ^ transmitted);
            let specular =
                self.facets.pdf(facet) * jacobian * transmitted.select(passing, 1.0 - passing);
            let specular = possible.select(specular.max(0.0), 0.0.into());

            let (cosine, chance) =
                (transmitted.select(0.0.into(), out.z.max(0.0)), self.chance_of_diffuse());
            let spread = cosine * FRAC_1_PI;
            BsdfEval {
                value: self
                    .skin_toward(out, &fresnel)
                    .mul_add(specular, self.diffuse * (spread * self.diffuse_shape(cosine))),
                pdf: spread.mul_add(chance, specular * (1.0 - chance)),
            }
        })
    }
}
