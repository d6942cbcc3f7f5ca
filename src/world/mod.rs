//! A scene made ready to trace: in f32 around its own origin, with its tree built, its media
//! ranked, and all that a path needs to know in tables that lanes can look up.

mod coatings;
mod contacts;
mod illumination;
mod lights;
mod members;
mod nesting;
mod pictures;
mod primitives;
mod proximity;
mod ranking;
mod sky;
mod summary;
mod surfaces;

pub use coatings::{Coatings, Spot};
pub use lights::{Glimpse, Lights, Source, SourceKind};
pub use members::Member;
pub use primitives::{Primitive, Primitives};
pub use summary::{MediumSummary, Summary};
pub use surfaces::{Shading, Surface};

use crate::accel::Bvh;
use crate::error::Result;
use crate::geometry::Sphere;
use crate::math::Bounds;
use crate::optics::{Material, MediaTable};
use crate::progress::Progress;
use crate::scene::{Camera, Scene};
use crate::simd::{Int, Lanes, Table};
use ultraviolet::DVec3;

/// A scene that is ready to render. Any number of renders may share it.
pub struct World {
    /// The user's point that is zero here.
    pub(crate) origin: DVec3,
    pub(crate) bvh: Bvh,
    pub(crate) primitives: Primitives,
    pub(crate) members: Vec<Member>,
    pub(crate) materials: Vec<Material>,
    surfaces: Table,
    pub(crate) coatings: Coatings,
    pub(crate) media: MediaTable,
    pub(crate) lights: Lights,
    /// By medium number, less one.
    ranked: Vec<MediumSummary>,
    warnings: Vec<String>,
}

impl World {
    /// Builds the tree and ranks the media, on the current rayon pool.
    pub fn build(scene: Scene, progress: &dyn Progress) -> Result<Self> {
        let Scene { environment, lights, materials, objects, .. } = scene;
        let origin = members::origin(&objects, &materials);
        let coatings = Coatings::new(&objects, &materials, origin);
        let (members, mut primitives) = members::flatten(objects, &materials, origin)?;
        progress.report("building the tree", 0, 2);
        let bvh = Bvh::build_watched(&primitives.triangles, &primitives.spheres, progress)?;
        progress.report("building the tree", 1, 2);

        let layout = members::Layout { members: &members, primitives: &primitives, bvh: &bvh };
        let contacts = contacts::find(layout, progress)?;
        let nesting = nesting::find(layout, &contacts.samples, progress)?;
        let ranking = ranking::rank(&members, &materials, &nesting)?;
        primitives.tags.copy_from_slice(&contacts.tags);
        progress.report("building the tree", 2, 2);

        let stage =
            lights::Stage { members: &members, materials: &materials, primitives: &primitives };
        let lights = Lights::new(stage, &lights, &environment, origin);
        let surfaces = surfaces::table(&members, &materials, &ranking, &lights);
        let ranking::Ranking { table: media, summaries: ranked, warnings, .. } = ranking;
        Ok(Self {
            origin,
            bvh,
            primitives,
            members,
            materials,
            surfaces,
            coatings,
            media,
            lights,
            ranked,
            warnings,
        })
    }

    /// What is likely to look wrong, such as dielectrics that overlap with no priority.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    #[inline(always)]
    pub(crate) fn surface<L: Lanes>(&self, member: Int<L>) -> Surface<L> {
        self.surfaces.get(member)
    }

    /// A camera of the scene's frame, in the world's.
    pub(crate) fn recentred(&self, camera: Camera) -> Camera {
        let [position, look_at] =
            [camera.position, camera.look_at].map(|point| point - self.origin);
        Camera { position, look_at, ..camera }
    }

    /// Empty for a mesh.
    pub(crate) fn spheres_of(&self, member: &Member) -> &[Sphere] {
        let first = (member.numbers.start as usize).checked_sub(self.primitives.triangles.len());
        first.map_or(&[], |first| &self.primitives.spheres[first..][..member.numbers.len()])
    }

    pub(crate) fn is_emitter(&self, member: &Member) -> bool {
        Shading::of(&self.materials[member.material]) == Shading::Emissive
    }

    /// Whether a ray that starts in `region` may start inside a dielectric.
    pub(crate) fn may_be_immersed(&self, region: Bounds) -> bool {
        self.members.iter().any(|member| member.is_dielectric && member.bounds.overlaps(region))
    }
}
