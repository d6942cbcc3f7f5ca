//! Placing each copy of each prepared object, followed by its bubbles.

use super::error::{At, BuildError, Built};
use super::local::LocalShape;
use super::parts::Part;
use super::placement::Placement;
use super::prepare::{PreparedObject, PreparedShapes};
use super::solids::{self, FinishedPart};
use crate::geometry::MAX_COORDINATE;
use crate::math::Bounds;
use crate::optics::{Material, MaterialKind};
use crate::progress::Progress;
use crate::scene::{Object, Shape};
use std::iter::repeat_n;

/// The objects placed so far.
pub struct Instances<'a> {
    materials: &'a [Material],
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
    pub fn new(materials: &'a [Material], progress: &'a dyn Progress) -> Self {
        let (objects, warnings, planes) = Default::default();
        let (bounds, subject) = (Bounds::EMPTY, Bounds::EMPTY);
        Self { materials, progress, objects, warnings, planes, bounds, subject }
    }

    /// Adds an object for each part of each copy, with dielectrics made solid, and their bubbles.
    pub fn add_repaired(&mut self, prepared: &PreparedObject, shapes: PreparedShapes) -> Built<()> {
        let PreparedShapes { whole, parts } = shapes;
        // From here the parts alone hold the geometry, so it can be moved without a copy.
        drop(whole);
        let divided = parts.len() > 1;
        for part in parts {
            let material = part.material;
            let suffix =
                if divided { format!("/{}", self.materials[material].name) } else { String::new() };
            let finished = self.finish(part, &suffix, prepared)?;
            for (copy, finished) in repeat_n(finished, prepared.placements.len()).enumerate() {
                let mut object = self.place(finished.shape, material, copy, prepared)?;
                object.name += &suffix;
                if let (Shape::Mesh { mesh, shells: slot }, Some(mut shells)) =
                    (&mut object.shape, finished.shells)
                {
                    // A stretched sphere has only now become a mesh, of one shell.
                    shells.resize(mesh.triangles.len(), 0);
                    *slot = shells;
                }
                let contents = self.contents(&object, copy, prepared)?;
                self.objects.push(object);
                self.objects.extend(contents);
            }
        }
        Ok(())
    }

    /// Adds each copy whole and as it was given, followed by the bubbles that a render has.
    pub fn add_as_given(&mut self, prepared: &PreparedObject, shapes: PreparedShapes) -> Built<()> {
        let PreparedShapes { whole, parts } = shapes;
        let host_material = prepared.filling.as_ref().map(|filling| filling.host_material);
        let material = host_material.unwrap_or(parts[0].material);
        let host = parts.into_iter().find(|part| Some(part.material) == host_material);
        let host = host.map(|part| self.finish(part, "", prepared)).transpose()?;

        for (copy, shape) in repeat_n(whole, prepared.placements.len()).enumerate() {
            let mut contents = Vec::new();
            if let Some(solid) = &host {
                let solid = self.place(solid.shape.clone(), material, copy, prepared)?;
                contents = self.contents(&solid, copy, prepared)?;
            }
            let object = self.place(shape, material, copy, prepared)?;
            self.objects.push(object);
            self.objects.extend(contents);
        }
        Ok(())
    }

    fn finish(&mut self, part: Part, suffix: &str, of: &PreparedObject) -> Built<FinishedPart> {
        self.progress.go_on()?;
        let (material, name) = (&self.materials[part.material], format!("{}{suffix}", of.name));
        solids::finish(part.shape, material, &name, of.smooth, &mut self.warnings, self.progress)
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
        if !matches!(self.materials[material].kind, MaterialKind::Emissive { .. }) {
            self.subject = self.subject.join(bounds);
        }
        Ok(Object { name, shape, material, host: None, frame: placement.frame, is_plane })
    }

    /// The bubbles and pockets of what is to be the next object.
    fn contents(&self, host: &Object, copy: usize, of: &PreparedObject) -> Built<Vec<Object>> {
        let filling = of.filling.as_ref().filter(|filling| filling.host_material == host.material);
        filling.map_or(Ok(Vec::new()), |filling| {
            filling.fill(host, self.objects.len(), copy, self.progress).at("bubbles")
        })
    }
}
