//! What an object can be made of.

use crate::geometry::shapes::Waves;
use crate::geometry::{Mesh, Sphere, SphereList};
use crate::scene::Model;
use std::sync::Arc;
use ultraviolet::DVec3;

/// The geometry of an object in its own space. The built-in shapes are centred on the origin.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Geometry {
    /// A box.
    Box {
        /// Its edges along x, y and z.
        size: DVec3,
        /// The radius of its edges.
        rounding: f64,
        /// Displaces its surface.
        waves: Option<Waves>,
    },
    /// An exact sphere, unless an uneven scale turns it into a mesh.
    Sphere {
        /// Its radius.
        radius: f64,
    },
    /// A sheet in the xz plane, whose front is +y.
    Rectangle {
        /// Its edges along x and z.
        size: [f64; 2],
    },
    /// A floor in the xz plane that reaches the horizon.
    Plane,
    /// A cylinder along y.
    Cylinder {
        /// Its radius.
        radius: f64,
        /// Its length.
        height: f64,
        /// The radius of its rims.
        rounding: f64,
    },
    /// A surface of revolution about y.
    Lathe {
        /// Its outline, as `[radius, y]` points.
        profile: Vec<[f64; 2]>,
        /// The radius of its corners.
        rounding: f64,
    },
    /// Triangles. Those of a dielectric are repaired into a solid.
    Mesh(Arc<Mesh>),
    /// Exact spheres. They can only be scaled evenly.
    Spheres(Arc<SphereList>),
    /// The triangles of a file, with its materials.
    Model(Arc<Model>),
}

impl Geometry {
    /// A box with sharp edges of these lengths.
    pub fn cuboid(size: impl Into<DVec3>) -> Self {
        Self::Box { size: size.into(), rounding: 0.0, waves: None }
    }

    /// A mesh from its vertices, and three indices into them for each triangle.
    pub fn mesh(
        positions: impl IntoIterator<Item = impl Into<DVec3>>,
        triangles: impl IntoIterator<Item = [u32; 3]>,
    ) -> Self {
        let positions = positions.into_iter().map(Into::into).collect();
        Mesh { positions, triangles: triangles.into_iter().collect(), ..Mesh::default() }.into()
    }

    /// A list of spheres.
    pub fn spheres(spheres: impl IntoIterator<Item = Sphere>) -> Self {
        SphereList { origin: DVec3::zero(), spheres: spheres.into_iter().collect() }.into()
    }

    /// Its `shape` in a scene file.
    pub(crate) fn shape_name(&self) -> &'static str {
        match self {
            Self::Box { .. } => "box",
            Self::Sphere { .. } => "sphere",
            Self::Rectangle { .. } => "rectangle",
            Self::Plane => "plane",
            Self::Cylinder { .. } => "cylinder",
            Self::Lathe { .. } => "lathe",
            Self::Mesh(_) | Self::Model(_) => "mesh",
            Self::Spheres(_) => "spheres",
        }
    }
}

impl From<Mesh> for Geometry {
    fn from(mesh: Mesh) -> Self {
        Self::Mesh(Arc::new(mesh))
    }
}

impl From<SphereList> for Geometry {
    fn from(list: SphereList) -> Self {
        Self::Spheres(Arc::new(list))
    }
}

impl From<Model> for Geometry {
    fn from(model: Model) -> Self {
        Self::Model(Arc::new(model))
    }
}
