//! Placing each copy of each prepared object, followed by its bubbles.

use super::bubbles::Filling;
use super::error::{At, BuildError, Built};
use super::local::LocalShape;
use super::materials::MaterialTable;
use super::parts::Part;
use super::placement::Placement;
use super::prepare::{PreparedObject, PreparedShapes};
use super::solids::{FinishedPart, Finisher};
use crate::geometry::MAX_COORDINATE;
use crate::math::Bounds;
use crate::optics::MaterialKind;
use crate::progress::Progress;
use crate::scene::{Object, Shape};
use std::iter::repeat_n;

/// The objects placed so far.
pub struct Instances<'a> {
    materials: &'a mut MaterialTable,
    progress: &'a dyn Progress,
    pub objects: Vec<Object>,
    pub warnings: Vec<String>,
    /// The indices of the objects that are planes, which have no triangles yet.
    pub planes: Vec<(usize, Placement)>,
    /// The box around everything but planes.
    pub bounds: Bounds,
    /// The same without the lamps.
    pub subject: Bounds,
}

impl<'a> Instances<'a> {
    pub fn new(materials: &'a mut MaterialTable, progress: &'a dyn Progress) -> Self {
        let (objects, warnings, planes) = Default::default();
        let (bounds, subject) = (Bounds::EMPTY, Bounds::EMPTY);
        Self { materials, progress, objects, warnings, planes, bounds, subject }
    }

    /// Adds an object for each part of each copy, with dielectrics made solid, and their bubbles.
    pub fn add_repaired(&mut self, prepared: &PreparedObject, shapes: PreparedShapes) -> Built<()> {
        let PreparedShapes { whole, parts } = shapes;
        // From here the parts alone hold the geometry, so it can be moved without a copy.
        drop(whole);
        for (index, part) in parts.into_iter().enumerate() {
            let filling = prepared.fillings.iter().find(|filling| filling.part == index);
            for (piece, finished) in self.finish(part, prepared)?.into_iter().enumerate() {
                self.add_copies(finished, filling.filter(|_| piece == 0), prepared)?;
            }
        }
        Ok(())
    }

    fn add_copies(
        &mut self,
        part: FinishedPart,
        filling: Option<&Filling>,
        of: &PreparedObject,
    ) -> Built<()> {
        for (copy, part) in repeat_n(part, of.placements.len()).enumerate() {
            let mut object = self.place(part.shape, part.material, copy, of)?;
            object.name += &part.name_suffix;
            if let (Shape::Mesh { mesh, shells: slot }, Some(mut shells)) =
                (&mut object.shape, part.shells)
            {
                // A stretched sphere has only now become a mesh, of one shell.
                shells.resize(mesh.triangles.len(), 0);
                *slot = shells;
            }
            let contents = filling.map(|filling| self.fill(filling, &object, copy)).transpose()?;
            self.objects.push(object);
            self.objects.extend(contents.into_iter().flatten());
        }
        Ok(())
    }

    /// Adds each copy whole and as it was given, followed by the bubbles that a render has.
    pub fn add_as_given(&mut self, prepared: &PreparedObject, shapes: PreparedShapes) -> Built<()> {
        let PreparedShapes { whole, parts } = shapes;
        let mut hosts = Vec::new();
        for filling in &prepared.fillings {
            hosts.push((filling, self.finish(parts[filling.part].clone(), prepared)?.remove(0)));
        }
        let material = hosts.first().map_or(parts[0].material, |host| host.1.material);
        drop(parts);

        for (copy, shape) in repeat_n(whole, prepared.placements.len()).enumerate() {
            let mut contents = Vec::new();
            for (filling, host) in &hosts {
                let host = self.place(host.shape.clone(), host.material, copy, prepared)?;
                contents.extend(self.fill(filling, &host, copy)?);
            }
            let object = self.place(shape, material, copy, prepared)?;
            self.objects.push(object);
            self.objects.extend(contents);
        }
        Ok(())
    }

    fn finish(&mut self, part: Part, object: &PreparedObject) -> Built<Vec<FinishedPart>> {
        let Self { materials, warnings, progress, .. } = self;
        Finisher { object, materials, warnings, progress: *progress }.finish(part)
    }

    /// One copy in its place, to be the next object.
    fn place(
        &mut self,
        shape: LocalShape,
        material: usize,
        copy: usize,
        of: &PreparedObject,
    ) -> Built<Object> {
        self.progress.go_on()?;
        let placement = of.placements[copy];
        let name =
            if of.has_copies { format!("{}[{}]", of.name, copy + 1) } else { of.name.clone() };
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
        if !matches!(self.materials.used[material].kind, MaterialKind::Emissive { .. }) {
            self.subject = self.subject.join(bounds);
        }
        Ok(Object { name, shape, material, host: None, frame: placement.frame, is_plane })
    }

    /// The bubbles and pockets of what is to be the next object.
    fn fill(&self, filling: &Filling, host: &Object, copy: usize) -> Built<Vec<Object>> {
        if !self.materials.is_dielectric(host.material) {
            let problem = format!("`{}` is an open sheet, so it cannot hold bubbles", host.name);
            return Err(BuildError::new(problem, "give it a `depth`").at("bubbles"));
        }
        filling.fill(host, self.objects.len(), copy, self.progress).at("bubbles")
    }
}
