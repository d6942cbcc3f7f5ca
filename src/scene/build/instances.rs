//! Placing each copy of each prepared object, and noting what is to be generated for it.

use super::contents::{Job, JobKind};
use super::error::{At, BuildError, Built};
use super::local::LocalShape;
use super::materials::MaterialTable;
use super::parts::Part;
use super::placement::Placement;
use super::plane::Planes;
use super::prepare::{PreparedObject, PreparedShapes};
use super::solids::{FinishedPart, Finisher};
use crate::geometry::MAX_COORDINATE;
use crate::math::Bounds;
use crate::optics::MaterialKind;
use crate::progress::Progress;
use crate::scene::assets::Memo;
use crate::scene::{Object, Shape};
use std::iter::repeat_n;

/// The objects placed so far.
pub struct Instances<'a> {
    pub memo: &'a Memo,
    progress: &'a dyn Progress,
    pub objects: Vec<Object>,
    /// For ray casting, where `objects` are unrepaired: the repaired ones that a render would have.
    pub stand_ins: Option<Box<Self>>,
    /// The bubbles and droplets to generate, in the order of the objects that they follow.
    pub jobs: Vec<Job>,
    pub warnings: Vec<String>,
    /// The indices of the objects that are planes, which have no triangles yet.
    pub planes: Vec<(usize, Placement)>,
    /// The box around everything but planes.
    pub bounds: Bounds,
    /// The same without the lamps.
    pub subject: Bounds,
}

impl<'a> Instances<'a> {
    pub fn new(memo: &'a Memo, progress: &'a dyn Progress) -> Self {
        let (objects, stand_ins, jobs, warnings, planes) = Default::default();
        let (bounds, subject) = (Bounds::EMPTY, Bounds::EMPTY);
        Self { memo, progress, objects, stand_ins, jobs, warnings, planes, bounds, subject }
    }

    /// The objects as a render has them, in and on which bubbles and droplets are made.
    pub fn bodies(&self) -> &[Object] {
        &self.stand_ins.as_deref().unwrap_or(self).objects
    }

    /// Adds an object for each part of each copy of the builder's object number `index`, with
    /// dielectrics made solid.
    pub fn add_repaired(
        &mut self,
        (index, of): (usize, &PreparedObject),
        parts: Vec<Part>,
        materials: &mut MaterialTable,
    ) -> Built<()> {
        let (first, copies) = (self.objects.len(), of.placements.len());
        for (number, part) in parts.into_iter().enumerate() {
            let Self { warnings, memo, progress, .. } = self;
            let pieces = Finisher { object: of, materials, warnings, memo, progress: *progress }
                .finish(part)?;
            let start = self.objects.len();
            pieces.into_iter().try_for_each(|piece| self.add_copies(piece, of, materials))?;
            let Some(filling) = of.fillings.iter().position(|it| it.part == number) else {
                continue;
            };
            let Object { name, material, .. } = &self.objects[start];
            if !materials.is_dielectric(*material) {
                let problem = format!("`{name}` is an open sheet, so it cannot hold bubbles");
                return Err(BuildError::new(problem, "give it a `depth`").at("bubbles"));
            }
            self.jobs.extend((0..copies).zip(start..).map(|(copy, host)| Job {
                object: index,
                copy,
                after: host,
                kind: JobKind::Bubbles { filling, host },
            }));
        }
        let end = self.objects.len();
        for copy in (0..copies).filter(|_| of.droplets.is_some()) {
            let kind = JobKind::Droplets { parts: (first + copy..end).step_by(copies).collect() };
            self.jobs.push(Job { object: index, copy, after: end - 1, kind });
        }
        Ok(())
    }

    fn add_copies(
        &mut self,
        part: FinishedPart,
        of: &PreparedObject,
        materials: &MaterialTable,
    ) -> Built<()> {
        for (copy, part) in repeat_n(part, of.placements.len()).enumerate() {
            let mut object = self.place(part.shape, part.material, copy, of, materials)?;
            object.name += &part.name_suffix;
            if let (Shape::Mesh { mesh, shells: slot }, Some(mut shells)) =
                (&mut object.shape, part.shells)
            {
                // Placing turns a stretched sphere into a mesh, which is one shell.
                shells.resize(mesh.triangles.len(), 0);
                *slot = shells;
            }
            self.objects.push(object);
        }
        Ok(())
    }

    /// Adds each copy whole and as it was given, to be followed by the bubbles that a render has.
    /// A repaired stand-in is made only if it holds some, or if `repair_all`, as when bubbles or
    /// droplets elsewhere depend on their neighbours.
    pub fn add_as_given(
        &mut self,
        (index, of): (usize, &PreparedObject),
        PreparedShapes { whole, parts }: PreparedShapes,
        repair_all: bool,
        materials: &mut MaterialTable,
    ) -> Built<()> {
        let material = parts[of.fillings.first().map_or(0, |filling| filling.part)].material;
        let stand_ins =
            self.stand_ins.get_or_insert_with(|| Box::new(Self::new(self.memo, self.progress)));
        let needed = if repair_all || !of.fillings.is_empty() { parts } else { Vec::new() };
        stand_ins.add_repaired((index, of), needed, materials)?;
        stand_ins.jobs.sort_by_key(|job| job.copy);
        let first = self.objects.len();
        let follow_copy = |job: Job| Job { after: first + job.copy, ..job };
        self.jobs.extend(stand_ins.jobs.drain(..).map(follow_copy));
        if !of.fillings.is_empty() {
            self.warnings.append(&mut stand_ins.warnings);
        }
        stand_ins.warnings.clear();

        for (copy, shape) in repeat_n(whole, of.placements.len()).enumerate() {
            let object = self.place(shape, material, copy, of, materials)?;
            self.objects.push(object);
        }
        Ok(())
    }

    /// Gives the planes their triangles, once all else is in place.
    pub fn tessellate_planes(&mut self, subject: Bounds) {
        let planes = Planes { placements: self.planes.clone(), subject, bounds: self.bounds };
        planes.tessellate(&mut self.objects);
        self.stand_ins.iter_mut().for_each(|stand_ins| stand_ins.tessellate_planes(subject));
    }

    /// One copy in its place, to be the next object.
    fn place(
        &mut self,
        shape: LocalShape,
        material: usize,
        copy: usize,
        of: &PreparedObject,
        materials: &MaterialTable,
    ) -> Built<Object> {
        self.progress.go_on()?;
        let placement = of.placements[copy];
        let name = of.name_of_copy(copy);
        let is_plane = matches!(shape, LocalShape::Plane);
        if is_plane {
            self.planes.push((self.objects.len(), placement));
        }
        let shape = shape.placed(&placement);
        let bounds = shape.bounds();
        if bounds.magnitude() > MAX_COORDINATE {
            let problem =
                format!("`{name}` reaches past {MAX_COORDINATE:e}, the limit on coordinates");
            return Err(BuildError::new(problem, "make it smaller, or move it nearer the origin"));
        }
        self.bounds = self.bounds.join(bounds);
        if !matches!(materials.used[material].kind, MaterialKind::Emissive { .. }) {
            self.subject = self.subject.join(bounds);
        }
        Ok(Object { is_plane, ..Object::new(name, shape, material, placement.frame) })
    }
}
