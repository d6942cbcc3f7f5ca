//! How each member looks at a point: its shading normal, its colour and its finish.

use super::pictures::{Pictures, Sheet};
use crate::accel::WideTriangle;
use crate::math::{Frame, Rgb, Vector, single};
use crate::optics::{BumpKind, Material, MaterialKind, Relief, Texture};
use crate::scene::{Object, Shape};
use crate::simd::{Float, Int, Lanes, Mask, One, Record, Table, kernel, record};
use ultraviolet::{DVec3, Vec2, Vec3};

record! {
    pub struct Coating<L> {
        pub roughness: Float<L>,
        pub frost: Float<L>,
        /// The index of a glossy coat.
        pub ior: Float<L>,
        colour: Rgb<L>,
        other_colour: Rgb<L>,
        /// One over the edge of a checker's cubes, or 0.
        checks: Float<L>,
        sheet: Sheet<L>,
        relief: Relief<L>,
        /// The object's own axes and origin.
        axes: Frame<L>,
        origin: Vector<L>,
    }
}

record! {
    /// A point on a primitive.
    pub struct Spot<L> {
        pub primitive: Int<L>,
        pub member: Int<L>,
        pub point: Vector<L>,
        /// The true normal, out of the front.
        pub outward: Vector<L>,
        /// The weights of a triangle's second and third corners.
        pub toward_b: Float<L>,
        pub toward_c: Float<L>,
    }
}

/// A scene pays for none of the features here that it does not use.
#[derive(Default)]
pub struct Coatings {
    rows: Table,
    pictures: Pictures,
    triangles: u32,
    /// For every triangle or for none. Zero normals mean a flat triangle.
    normals: Vec<[[f32; 3]; 3]>,
    uvs: Vec<[[f32; 3]; 3]>,
    has_bumps: bool,
    has_checks: bool,
}

impl Coatings {
    pub(super) fn new(objects: &[Object], materials: &[Material], origin: DVec3) -> Self {
        let mut coatings = Self::default();
        for object in objects {
            let coating = coatings.coating(object, &materials[object.material], origin);
            coatings.rows.push(coating);
        }
        let meshes = objects.iter().filter_map(|object| match &object.shape {
            Shape::Mesh { mesh, .. } => Some(mesh),
            Shape::Spheres(_) => None,
        });
        let has_normals = meshes.clone().any(|mesh| mesh.normals.is_some());
        for mesh in meshes {
            let triangles = 0..mesh.triangles.len();
            coatings.triangles += triangles.len() as u32;
            if has_normals {
                let given = |triangle| mesh.normals.as_ref().map(|normals| normals.of(triangle));
                let smooth =
                    |triangle| given(triangle).filter(|normals| !normals.contains(&Vec3::zero()));
                coatings.normals.extend(
                    triangles
                        .clone()
                        .map(|t| smooth(t).unwrap_or_default().map(Into::<[f32; 3]>::into)),
                );
            }
            if !coatings.pictures.words().is_empty() {
                let uvs =
                    |triangle| mesh.uvs.as_ref().map_or([Vec2::zero(); 3], |uvs| uvs.of(triangle));
                coatings
                    .uvs
                    .extend(triangles.map(|triangle| uvs(triangle).map(|uv| [uv.x, uv.y, 0.0])));
            }
        }
        coatings
    }

    fn coating(&mut self, object: &Object, material: &Material, origin: DVec3) -> Coating<One> {
        let [x, y, z] = object.frame.linear.cols.map(|axis| single(axis).into());
        let origin = single(object.frame.translation - origin).into();
        let mut coating = Coating { axes: Frame { x, y, z }, origin, ..Coating::zeroed() };
        if let Some(bump) = material.bump {
            self.has_bumps = true;
            coating.relief = Relief {
                steepness: (bump.height / bump.size).into(),
                frequency: (1.0 / bump.size).into(),
                dimples: Mask::splat(bump.kind == BumpKind::Dimples),
            };
        }
        let (texture, roughness, frost, ior) = match &material.kind {
            MaterialKind::Dielectric(d) => (&Texture::Plain([1.0; 3]), d.roughness, d.frost, d.ior),
            MaterialKind::Diffuse { colour } => (colour, 1.0, 0.0, 1.0),
            MaterialKind::Glossy { colour, roughness, ior } => (colour, *roughness, 0.0, *ior),
            MaterialKind::Metal { colour, roughness } => (colour, *roughness, 0.0, 1.0),
            MaterialKind::Emissive { .. } => (&Texture::Plain([0.0; 3]), 0.0, 0.0, 1.0),
        };
        match texture {
            Texture::Plain(colour) => coating.colour = (*colour).into(),
            Texture::Checker { colours, size } => {
                self.has_checks = true;
                [coating.colour, coating.other_colour] = colours.map(Into::into);
                coating.checks = (1.0 / size).into();
            }
            Texture::Image { picture, tint } => {
                (coating.colour, coating.sheet) = ((*tint).into(), self.pictures.add(picture));
            }
        }
        Coating { roughness: roughness.into(), frost: frost.into(), ior: ior.into(), ..coating }
    }

    #[inline(always)]
    pub fn of<L: Lanes>(&self, spot: &Spot<L>) -> Coating<L> {
        self.rows.get(spot.member)
    }

    /// The normal to shade with, on the front of the surface.
    pub fn normal<L: Lanes>(&self, spot: &Spot<L>) -> Vector<L> {
        kernel!(L, {
            let mut normal = spot.outward;
            if !self.normals.is_empty() {
                let blended = spot.blend(&self.normals);
                let is_smooth =
                    spot.primitive.lt(self.triangles) & blended.length_squared().gt(1e-6);
                normal =
                    is_smooth.select(blended.normalized().times_sign(blended.dot(normal)), normal);
            }
            if self.has_bumps {
                let coating = self.of(spot);
                let is_bumped = !coating.relief.steepness.eq(0.0);
                if is_bumped.any() {
                    let slope = coating.axes.to_world(coating.relief.slope(coating.local(spot)));
                    normal = is_bumped.select(
                        normal.mul_add(slope.dot(normal) + 1.0, -slope).normalized(),
                        normal,
                    );
                }
            }
            normal
        })
    }

    pub fn colour<L: Lanes>(&self, spot: &Spot<L>) -> Rgb<L> {
        kernel!(L, {
            let mut colour = self.of(spot).colour;
            if self.has_checks {
                let coating = self.of(spot);
                // The nudge keeps a face that lies between two layers of cubes in one of them.
                let cube = coating.local(spot).mul_add(coating.checks, 0.004.into());
                let is_odd = (cube.x.floor() + cube.y.floor() + cube.z.floor()).has(1);
                colour = is_odd.select(coating.other_colour, colour);
            }
            if !self.pictures.words().is_empty() {
                let coating = self.of(spot);
                // A sphere is seen from outside, where the sky's mapping would be mirrored.
                let [around, mut down] = coating.axes.to_local(spot.outward).to_map();
                let mut across = 1.0 - around;
                if !self.uvs.is_empty() {
                    let (uv, is_triangle) =
                        (spot.blend(&self.uvs), spot.primitive.lt(self.triangles));
                    (across, down) =
                        (is_triangle.select(uv.x, across), is_triangle.select(1.0 - uv.y, down));
                }
                let texel = self.pictures.read(coating.sheet, across, down);
                colour = coating.sheet.width.gt(0).select(colour * texel, colour);
            }
            colour
        })
    }

    pub(super) fn words(&self) -> [&[u32]; 4] {
        [
            self.rows.words(),
            self.pictures.words(),
            bytemuck::cast_slice(&self.normals),
            bytemuck::cast_slice(&self.uvs),
        ]
    }
}

impl<L: Lanes> Coating<L> {
    #[inline(always)]
    fn local(&self, spot: &Spot<L>) -> Vector<L> {
        self.axes.to_local(spot.point - self.origin)
    }
}

impl<L: Lanes> Spot<L> {
    #[inline(always)]
    fn blend(&self, corners: &[[[f32; 3]; 3]]) -> Vector<L> {
        let values: WideTriangle<L> = self.primitive.row_of(bytemuck::cast_slice(corners));
        values.point([self.toward_b, self.toward_c])
    }
}
