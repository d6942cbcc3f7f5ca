//! The material of each object, evaluated at a surface point: its shading normal, its textured
//! colour and its roughness.

use super::maps::{self, MaterialMaps, Tangents};
use super::textures::{TextureId, TexturePool};
use crate::accel::{PrimitiveId, WideTriangle};
use crate::math::{Frame, Rgb, Vector, single};
use crate::optics::{BumpField, BumpKind, Material, MaterialKind, Texture};
use crate::scene::{Object, Shape};
use crate::simd::{Float, Int, Lanes, Mask, One, Record, Table, kernel, record};
use ultraviolet::{DVec3, Vec2, Vec3};

record! {
    pub struct MaterialParameters<L> {
        pub roughness: Float<L>,
        /// For a glossy surface it is 1 if the base is Lambertian, and otherwise 0.
        pub frost: Float<L>,
        /// The index of a glossy coat or a thin sheet.
        pub ior: Float<L>,
        colour: Rgb<L>,
        other_colour: Rgb<L>,
        /// One over the edge of a checker's cubes, or 0.
        checks: Float<L>,
        texture_id: TextureId<L>,
        bump: BumpField<L>,
        /// The object's own axes and origin.
        axes: Frame<L>,
        origin: Vector<L>,
    }
}

record! {
    /// A point on a primitive.
    pub struct SurfacePoint<L> {
        pub primitive: PrimitiveId<L>,
        pub object: Int<L>,
        pub point: Vector<L>,
        /// The true normal, out of the front.
        pub outward: Vector<L>,
        /// Barycentric coordinates: the weights of a triangle's second and third corners.
        pub u: Float<L>,
        pub v: Float<L>,
    }
}

/// A scene pays for none of the features here that it does not use.
#[derive(Default)]
pub struct MaterialTable {
    rows: Table,
    pictures: TexturePool,
    triangles: u32,
    /// For every triangle or for none. Zero normals mean a flat triangle.
    normals: Vec<[[f32; 3]; 3]>,
    uvs: Vec<[[f32; 3]; 3]>,
    /// The [`MaterialMaps`] of every object, or of none.
    maps: Table,
    /// For every triangle if there is a normal map, or else for none.
    tangents: Vec<[[f32; 3]; 2]>,
    has_cut_outs: bool,
    has_finish_maps: bool,
    has_normal_maps: bool,
    has_radiance_maps: bool,
    has_bumps: bool,
    has_checks: bool,
}

impl MaterialTable {
    pub(super) fn new(objects: &[Object], materials: &[Material], origin: DVec3) -> Self {
        let any =
            |has: fn(&Material) -> bool| objects.iter().any(|it| has(&materials[it.material]));
        let mut material_table = Self {
            has_cut_outs: any(Material::is_cut_out),
            has_finish_maps: any(|it| it.maps.roughness.is_some() || it.maps.frost.is_some()),
            has_normal_maps: any(|it| it.maps.normal.is_some()),
            has_radiance_maps: any(|it| it.maps.radiance.is_some()),
            ..Self::default()
        };
        let Self { has_cut_outs, has_finish_maps, has_normal_maps, has_radiance_maps, .. } =
            material_table;
        for object in objects {
            if has_cut_outs || has_finish_maps || has_normal_maps || has_radiance_maps {
                let maps =
                    MaterialMaps::new(&materials[object.material], &mut material_table.pictures);
                material_table.maps.push(maps);
            }
            let parameters = material_table.parameters(object, &materials[object.material], origin);
            material_table.rows.push(parameters);
        }
        let meshes = objects.iter().filter_map(|object| match &object.shape {
            Shape::Mesh { mesh, .. } => Some(mesh),
            Shape::Spheres(_) => None,
        });
        let has_normals = meshes.clone().any(|mesh| mesh.normals.is_some());
        for mesh in meshes {
            let triangles = 0..mesh.triangles.len();
            material_table.triangles += triangles.len() as u32;
            if has_normals {
                let given = |triangle| mesh.normals.as_ref().map(|normals| normals.of(triangle));
                let smooth =
                    |triangle| given(triangle).filter(|normals| !normals.contains(&Vec3::zero()));
                material_table.normals.extend(
                    triangles
                        .clone()
                        .map(|t| smooth(t).unwrap_or_default().map(Into::<[f32; 3]>::into)),
                );
            }
            if has_normal_maps {
                material_table.tangents.extend(triangles.clone().map(|t| maps::tangents(mesh, t)));
            }
            if !material_table.pictures.words().is_empty() {
                let uvs =
                    |triangle| mesh.uvs.as_ref().map_or([Vec2::zero(); 3], |uvs| uvs.of(triangle));
                material_table
                    .uvs
                    .extend(triangles.map(|triangle| uvs(triangle).map(|uv| [uv.x, uv.y, 0.0])));
            }
        }
        material_table
    }

    fn parameters(
        &mut self,
        object: &Object,
        material: &Material,
        origin: DVec3,
    ) -> MaterialParameters<One> {
        let [x, y, z] = object.frame.linear.cols.map(|axis| single(axis).into());
        let origin = single(object.frame.translation - origin).into();
        let mut parameters =
            MaterialParameters { axes: Frame { x, y, z }, origin, ..MaterialParameters::zeroed() };
        if let Some(bump) = material.bump {
            self.has_bumps = true;
            parameters.bump = BumpField {
                steepness: (bump.height / bump.size).into(),
                frequency: (1.0 / bump.size).into(),
                dimples: Mask::splat(bump.kind == BumpKind::Dimples),
            };
        }
        let (texture, roughness, frost, ior) = match &material.kind {
            MaterialKind::Dielectric(d) => (&Texture::Plain([1.0; 3]), d.roughness, d.frost, d.ior),
            MaterialKind::Thin { colour, roughness, frost, ior } => {
                (colour, *roughness, *frost, *ior)
            }
            MaterialKind::Diffuse { colour } => (colour, 1.0, 0.0, 1.0),
            MaterialKind::Glossy { colour, roughness, ior } => {
                (colour, *roughness, material.lambertian.into(), *ior)
            }
            MaterialKind::Metal { colour, roughness } => (colour, *roughness, 0.0, 1.0),
            MaterialKind::Emissive { .. } => (&Texture::Plain([0.0; 3]), 0.0, 0.0, 1.0),
        };
        match texture {
            Texture::Plain(colour) => parameters.colour = (*colour).into(),
            Texture::Checker { colours, size } => {
                self.has_checks = true;
                [parameters.colour, parameters.other_colour] = colours.map(Into::into);
                parameters.checks = (1.0 / size).into();
            }
            Texture::Image { picture, tint } => {
                (parameters.colour, parameters.texture_id) =
                    ((*tint).into(), self.pictures.add(picture));
            }
        }
        MaterialParameters {
            roughness: roughness.into(),
            frost: frost.into(),
            ior: ior.into(),
            ..parameters
        }
    }

    #[inline(always)]
    pub fn of<L: Lanes>(&self, surface_point: &SurfacePoint<L>) -> MaterialParameters<L> {
        let mut parameters = self.row(surface_point);
        if self.has_finish_maps {
            (parameters.roughness, parameters.frost) = self.mapped_finish(&{ *surface_point });
        }
        parameters
    }

    /// An object's parameters, without its textures.
    #[inline(always)]
    fn row<L: Lanes>(&self, surface_point: &SurfacePoint<L>) -> MaterialParameters<L> {
        self.rows.get(surface_point.object)
    }

    /// The roughness and the frost, from their maps where there are any.
    fn mapped_finish<L: Lanes>(&self, at: &SurfacePoint<L>) -> (Float<L>, Float<L>) {
        kernel!(L, {
            let (plain, maps) = (self.row(at), self.maps.get::<L, MaterialMaps<L>>(at.object));
            let roughness = self.texel(maps.roughness_map, at, plain.roughness.into()).x;
            (roughness.min(1.0), self.texel(maps.frost_map, at, plain.frost.into()).x.min(1.0))
        })
    }

    pub fn has_cut_outs(&self) -> bool {
        self.has_cut_outs
    }

    /// The chance that a ray meets the surface here at all. Only for a scene that has cut-outs.
    pub fn opacity<L: Lanes>(&self, at: &SurfacePoint<L>) -> Float<L> {
        kernel!(L, {
            let maps: MaterialMaps<L> = self.maps.get(at.object);
            let opacity = maps.opacity * self.texel(maps.opacity_map, at, 1.0.into()).x;
            // The four weights of a bilinear blend need not add up to exactly 1.
            opacity.gt(0.99999).select(1.0.into(), opacity)
        })
    }

    /// The factor on a lamp's radiance here.
    #[inline(always)]
    pub fn emission<L: Lanes>(&self, at: &SurfacePoint<L>) -> Rgb<L> {
        if !self.has_radiance_maps {
            return 1.0.into();
        }
        let maps: MaterialMaps<L> = self.maps.get(at.object);
        self.texel(maps.radiance_map, &{ *at }, 1.0.into())
    }

    /// A picture's value here, or `otherwise` in the lanes that have no picture.
    fn texel<L: Lanes>(&self, id: TextureId<L>, at: &SurfacePoint<L>, otherwise: Rgb<L>) -> Rgb<L> {
        kernel!(L, {
            let has_picture = id.width.gt(0);
            if !has_picture.any() || self.pictures.words().is_empty() {
                return otherwise;
            }
            // A sphere is seen from outside, where the sky's mapping would be mirrored.
            let [around, mut down] = self.row(at).axes.to_local(at.outward).to_map();
            let mut across = 1.0 - around;
            if !self.uvs.is_empty() {
                let (uv, is_triangle) =
                    (at.blend(&self.uvs), at.primitive.index().lt(self.triangles));
                (across, down) =
                    (is_triangle.select(uv.x, across), is_triangle.select(1.0 - uv.y, down));
            }
            has_picture.select(self.pictures.read(id, across, down), otherwise)
        })
    }

    /// The unit vector `normal`, tilted in the lanes that have a normal map.
    fn mapped_normal<L: Lanes>(&self, at: &SurfacePoint<L>, normal: Vector<L>) -> Vector<L> {
        kernel!(L, {
            let map = self.maps.get::<L, MaterialMaps<L>>(at.object).normal_map;
            let mut tangents = Tangents::on_sphere(at, self.row(at).axes.y);
            if !self.tangents.is_empty() {
                let of_triangle = at.primitive.index().row_of(bytemuck::cast_slice(&self.tangents));
                tangents = at.primitive.index().lt(self.triangles).select(of_triangle, tangents);
            }
            map.width
                .gt(0)
                .select(tangents.perturb(normal, self.texel(map, at, 0.5.into())), normal)
        })
    }

    /// The normal to shade with, on the front of the surface.
    pub fn normal<L: Lanes>(&self, surface_point: &SurfacePoint<L>) -> Vector<L> {
        kernel!(L, {
            let mut normal = surface_point.outward;
            if !self.normals.is_empty() {
                let blended = surface_point.blend(&self.normals);
                let is_smooth = surface_point.primitive.index().lt(self.triangles)
                    & blended.length_squared().gt(1e-6);
                normal =
                    is_smooth.select(blended.normalized().times_sign(blended.dot(normal)), normal);
            }
            if self.has_normal_maps {
                normal = self.mapped_normal(surface_point, normal);
            }
            if self.has_bumps {
                let parameters = self.row(surface_point);
                let is_bumped = !parameters.bump.steepness.eq(0.0);
                if is_bumped.any() {
                    let slope = parameters
                        .axes
                        .to_world(parameters.bump.slope(parameters.local(surface_point)));
                    normal = is_bumped.select(
                        normal.mul_add(slope.dot(normal) + 1.0, -slope).normalized(),
                        normal,
                    );
                }
            }
            normal
        })
    }

    /// The step from a point of a flat triangle out to the smooth surface that its vertex normals
    /// describe, on the side of `normal` (Hanika 2021). It is zero where that surface is not
    /// convex.
    pub fn bulge<L: Lanes>(
        &self,
        at: &SurfacePoint<L>,
        corners: WideTriangle<L>,
        normal: Vector<L>,
    ) -> Vector<L> {
        kernel!(L, {
            let normals: WideTriangle<L> =
                at.primitive.index().row_of(bytemuck::cast_slice(&self.normals));
            let point = corners.point([at.u, at.v]);
            let steps = WideTriangle {
                a: to_tangent_plane(corners.a - point, normals.a.times_sign(normals.a.dot(normal))),
                b: to_tangent_plane(corners.b - point, normals.b.times_sign(normals.b.dot(normal))),
                c: to_tangent_plane(corners.c - point, normals.c.times_sign(normals.c.dot(normal))),
            };
            at.primitive.index().lt(self.triangles).select(steps.point([at.u, at.v]), 0.0.into())
        })
    }

    pub fn has_vertex_normals(&self) -> bool {
        !self.normals.is_empty()
    }

    pub fn colour<L: Lanes>(&self, surface_point: &SurfacePoint<L>) -> Rgb<L> {
        kernel!(L, {
            let mut colour = self.row(surface_point).colour;
            if self.has_checks {
                let parameters = self.row(surface_point);
                // The nudge keeps a face that lies between two layers of cubes in one of them.
                let cube = parameters.local(surface_point).mul_add(parameters.checks, 0.004.into());
                let is_odd = (cube.x.floor() + cube.y.floor() + cube.z.floor()).has(1);
                colour = is_odd.select(parameters.other_colour, colour);
            }
            if !self.pictures.words().is_empty() {
                let id = self.row(surface_point).texture_id;
                colour = colour * self.texel(id, surface_point, 1.0.into());
            }
            colour
        })
    }

    /// The table of maps is left out when it is empty, as files stored by 0.1.0 hash none.
    pub(super) fn words(&self) -> impl Iterator<Item = &[u32]> {
        let always = [
            self.rows.words(),
            self.pictures.words(),
            bytemuck::cast_slice(&self.normals),
            bytemuck::cast_slice(&self.uvs),
        ];
        always.into_iter().chain(Some(self.maps.words()).filter(|maps| !maps.is_empty()))
    }
}

/// The step from a point out to the tangent plane at a corner, if it lies under that plane.
#[inline(always)]
fn to_tangent_plane<L: Lanes>(to_corner: Vector<L>, normal: Vector<L>) -> Vector<L> {
    normal * to_corner.dot(normal).max(0.0)
}

impl<L: Lanes> MaterialParameters<L> {
    #[inline(always)]
    fn local(&self, surface_point: &SurfacePoint<L>) -> Vector<L> {
        self.axes.to_local(surface_point.point - self.origin)
    }
}

impl<L: Lanes> SurfacePoint<L> {
    #[inline(always)]
    fn blend(&self, corners: &[[[f32; 3]; 3]]) -> Vector<L> {
        let values: WideTriangle<L> = self.primitive.index().row_of(bytemuck::cast_slice(corners));
        values.point([self.u, self.v])
    }
}
