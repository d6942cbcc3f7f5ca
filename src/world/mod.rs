//! A scene made ready to trace: in f32 around its own origin, with its tree built, its media
//! ranked, and all that a path needs to know in tables that lanes can look up.

mod clearance;
mod compositing;
mod contacts;
mod flatten;
mod lighting;
mod maps;
mod materials;
mod nesting;
mod object_tree;
mod objects;
mod primitives;
mod ranking;
mod summary;
mod surfaces;
mod textures;
mod volumes;

pub use clearance::ClearanceCache;
pub use compositing::{Backdrop, Compositing, Role};
pub use flatten::flatten;
pub use lighting::{Emitter, EmitterKind, Highlights, LightSample, Lights, Receiver};
pub use materials::{MaterialTable, SurfacePoint};
pub use objects::WorldObject;
pub use primitives::{Primitive, Primitives};
pub use summary::{MediumSummary, Summary};
pub use surfaces::{Shading, Surface};
pub use volumes::Volume;

use crate::accel::{Bvh, Query, Splits};
use crate::error::Result;
use crate::geometry::Sphere;
use crate::math::Bounds;
use crate::optics::{Material, MediaTable};
use crate::progress::Progress;
use crate::scene::{Camera, Scene};
use crate::simd::{Int, Lanes, Table};
use contacts::{Contacts, StillContacts};
use ultraviolet::DVec3;

/// A scene that is ready to render. Any number of renders may share it.
pub struct World {
    /// The user's point that is zero here.
    pub(crate) origin: DVec3,
    pub(crate) bvh: Bvh,
    pub(crate) primitives: Primitives,
    pub(crate) objects: Vec<WorldObject>,
    pub(crate) materials: Vec<Material>,
    surfaces: Table,
    pub(crate) material_table: MaterialTable,
    pub(crate) media: MediaTable,
    volumes: Table,
    pub(crate) lights: Lights,
    pub(crate) highlights: Highlights,
    /// Whether it has more dielectric meshes than a path can count itself inside.
    pub(crate) has_many_solids: bool,
    pub(crate) compositing: Compositing,
    /// Whether rays can go straight through some surface that is not of a solid dielectric.
    pub(crate) has_null_surfaces: bool,
    /// Whether some surface both reflects and gives light.
    pub(crate) has_glow: bool,
    /// By medium number, less one.
    ranked: Vec<MediumSummary>,
    warnings: Vec<String>,
    still_contacts: Option<StillContacts>,
}

impl World {
    /// Builds the tree and ranks the media, on the current rayon pool.
    pub fn build(scene: Scene, progress: &dyn Progress) -> Result<Self> {
        Self::rebuild(None, scene, progress)
    }

    /// As [`Self::build`], with the same result. From an earlier world it takes over the contacts
    /// among the objects that have not moved, and the tree if none has.
    pub fn rebuild(earlier: Option<Self>, scene: Scene, progress: &dyn Progress) -> Result<Self> {
        let earlier = earlier.map(|it| (it.objects, it.primitives, it.bvh, it.still_contacts));
        let mut compositing = Compositing::new(&scene, progress)?;
        let Scene { environment, lights, materials, objects, .. } = scene;
        let origin = objects::origin(&objects, &materials);
        let material_table = MaterialTable::new(&objects, &materials, origin);
        let (objects, mut primitives) = objects::place(objects, &materials, origin)?;
        progress.report("building the BVH", 0, 0);
        let (mut bvh, mut change) = (None, None);
        if let Some((old_objects, old, tree, kept)) = earlier {
            bvh = (old.geometry() == primitives.geometry()).then_some(tree);
            change = contacts::moved([(&old_objects, &old), (&objects, &primitives)])
                .map(|moved| (moved, kept));
        }
        let build = || Bvh::build_with(primitives.as_set(), Splits::Spatial, progress);
        let bvh = bvh.map_or_else(build, Ok)?;
        progress.report("finding where solids touch", 0, 0);

        let layout = objects::Layout { objects: &objects, primitives: &primitives, bvh: &bvh };
        let (contacts, still_contacts) = match change {
            Some((moved, kept)) => StillContacts::update(kept, moved, layout, progress)?,
            None => (Contacts::find(layout, progress)?, None),
        };
        let nesting = nesting::find(layout, &contacts.samples, progress)?;
        let ranking = ranking::rank(&objects, &materials, &nesting)?;
        primitives.tags.copy_from_slice(&contacts.tags);
        primitives.slabs = contacts.slabs;
        progress.report("preparing the lights", 0, 0);

        let scene = lighting::LitScene {
            objects: &objects,
            materials: &materials,
            primitives: &primitives,
        };
        let lights = Lights::new(scene, &lights, &environment, origin);
        compositing.plate.iter_mut().for_each(|plate| plate.lights.pick_like(&lights));
        let surfaces = surfaces::table(&objects, &materials, &ranking, &lights);
        let volumes = volumes::table(&objects, &ranking, &lights, &compositing);
        let ranking::Ranking { table: media, summaries: ranked, warnings, .. } = ranking;
        Ok(Self {
            has_many_solids: objects
                .iter()
                .filter_map(|object| object.shells.iter().max())
                .map(|last| last + 1)
                .sum::<u32>()
                > 15,
            has_null_surfaces: objects
                .iter()
                .any(|object| Shading::of(&materials[object.material]) == Shading::Thin)
                || material_table.has_cut_outs(),
            has_glow: objects.iter().any(|object| materials[object.material].glow != [0.0; 3]),
            highlights: Highlights::new(&lights),
            origin,
            bvh,
            primitives,
            objects,
            materials,
            surfaces,
            material_table,
            media,
            volumes,
            lights,
            compositing,
            ranked,
            warnings,
            still_contacts,
        })
    }

    /// What is likely to look wrong, such as dielectrics that overlap with no priority.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    #[inline(always)]
    pub(crate) fn surface<L: Lanes>(&self, object: Int<L>) -> Surface<L> {
        self.surfaces.get(object)
    }

    #[inline(always)]
    pub(crate) fn volume<L: Lanes>(&self, medium: Int<L>) -> Volume<L> {
        self.volumes.get(medium)
    }

    /// A camera of the scene's frame, in the world's.
    pub(crate) fn recentred(&self, camera: Camera) -> Camera {
        let [position, look_at] =
            [camera.position, camera.look_at].map(|point| point - self.origin);
        Camera { position, look_at, ..camera }
    }

    /// Where no hit can be false, any hit makes a shadow.
    pub(crate) fn shadow_query(&self) -> Query {
        if self.media.is_empty() && !self.has_null_surfaces { Query::Any } else { Query::Closest }
    }

    /// Empty for a mesh.
    pub(crate) fn spheres_of(&self, object: &WorldObject) -> &[Sphere] {
        let first = (object.numbers.start as usize).checked_sub(self.primitives.triangles.len());
        first.map_or(&[], |first| &self.primitives.spheres[first..][..object.numbers.len()])
    }

    /// Whether a ray that starts in `region` may start inside a dielectric.
    pub(crate) fn may_be_immersed(&self, region: Bounds) -> bool {
        self.objects.iter().any(|object| object.is_dielectric && object.bounds.overlaps(region))
    }
}
