//! Carrying out the plans: repairing, copying, placing and filling objects.

use super::form::Form;
use super::model::{Object, Shape};
use super::parts::Part;
use super::placement::Placement;
use super::plan::{Body, Plan};
use crate::error::Result;
use crate::geometry::{MAX_COORDINATE, Mesh, repair_watched};
use crate::math::Bounds;
use crate::optics::{Material, MaterialKind};
use crate::progress::Progress;
use std::iter::repeat_n;
use std::sync::Arc;

/// The objects built so far.
pub struct Builder<'a> {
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

impl<'a> Builder<'a> {
    pub fn new(materials: &'a [Material], progress: &'a dyn Progress) -> Self {
        let (objects, warnings, planes) = Default::default();
        Self {
            materials,
            progress,
            objects,
            warnings,
            planes,
            bounds: Bounds::EMPTY,
            subject: Bounds::EMPTY,
        }
    }

    /// Adds an object for each part of each copy, with dielectrics made solid, and their bubbles.
    pub fn add_repaired(&mut self, plan: &Plan, body: Body) -> Result<()> {
        let Body { whole, parts } = body;
        // From here the parts alone hold the geometry, so a sphere list moves without a copy.
        drop(whole);
        let divided = parts.len() > 1;
        for part in parts {
            let material = part.material;
            let suffix =
                if divided { format!("/{}", self.materials[material].name) } else { String::new() };
            let (form, shells) = self.finish(part, &suffix, plan)?;
            for (copy, (form, shells)) in repeat_n((form, shells), plan.copies.len()).enumerate() {
                let mut object = self.place(form, material, copy, plan)?;
                object.name += &suffix;
                if let (Shape::Mesh { mesh, shells: slot }, Some(mut shells)) =
                    (&mut object.shape, shells)
                {
                    // A stretched ball has only now become a mesh, of one shell.
                    shells.resize(mesh.triangles.len(), 0);
                    *slot = shells;
                }
                let contents = self.contents(&object, copy, plan)?;
                self.objects.push(object);
                self.objects.extend(contents);
            }
        }
        Ok(())
    }

    /// Adds each copy whole and as it was given, followed by the bubbles that a render has.
    pub fn add_as_given(&mut self, plan: &Plan, body: Body) -> Result<()> {
        let Body { whole, parts } = body;
        let material = plan.cloud.as_ref().map_or(parts[0].material, |cloud| cloud.host_material);
        let host = parts.into_iter().find(|part| plan.cloud.is_some() && part.material == material);
        let host = host.map(|part| self.finish(part, "", plan)).transpose()?;

        for (copy, form) in repeat_n(whole, plan.copies.len()).enumerate() {
            let mut contents = Vec::new();
            if let Some((solid, _)) = &host {
                let solid = self.place(solid.clone(), material, copy, plan)?;
                contents = self.contents(&solid, copy, plan)?;
            }
            let object = self.place(form, material, copy, plan)?;
            self.objects.push(object);
            self.objects.extend(contents);
        }
        Ok(())
    }

    /// The part repaired and smoothed, once for all copies, and its shells if it is a dielectric.
    fn finish(
        &mut self,
        part: Part,
        suffix: &str,
        plan: &Plan,
    ) -> Result<(Form, Option<Vec<u32>>)> {
        self.progress.go_on()?;
        let smoothed = |mesh: Mesh| match plan.entry.smooth {
            Some(crease) => Form::Mesh(Arc::new(mesh.smoothed(crease.0))),
            None => Form::Mesh(Arc::new(mesh)),
        };
        let material = &self.materials[part.material];
        if material.dielectric().is_none() {
            let changed = plan.entry.smooth.and(part.form.mesh()).cloned().map(smoothed);
            return Ok((changed.unwrap_or(part.form), None));
        }
        let mesh = match part.form {
            Form::Ball { .. } | Form::Spheres(_) => return Ok((part.form, Some(Vec::new()))),
            Form::Mesh(mesh) => Some(Arc::unwrap_or_clone(mesh)),
            Form::Obj(obj) => {
                Some(Arc::try_unwrap(obj).map_or_else(|obj| obj.mesh.clone(), |obj| obj.mesh))
            }
            Form::Plane => None,
        };
        let name = format!("{}{suffix}", plan.name);
        let solid = mesh.map(|mesh| repair_watched(mesh, self.progress)).transpose()?;
        let Some(solid) = solid.filter(|solid| solid.volume > 0.0) else {
            let fault = format!(
                "`{name}` encloses nothing, so it cannot be of the dielectric `{}`",
                material.name
            );
            let cure = "give it some thickness, as a thin box has, or an opaque material";
            return Err(plan.place.key("shape").error(fault, cure));
        };
        if !solid.repairs.was_closed() {
            self.warnings.push(format!(
                "`{name}` is open, and a dielectric must be closed: {}",
                solid.repairs
            ));
        } else if solid.repairs.flat_pieces > 0 {
            self.warnings.push(format!("parts of `{name}` enclose nothing: {}", solid.repairs));
        }
        Ok((smoothed(solid.mesh), Some(solid.shells)))
    }

    /// One copy in its place, to be the next object.
    fn place(&mut self, form: Form, material: usize, copy: usize, plan: &Plan) -> Result<Object> {
        self.progress.go_on()?;
        let placement = plan.copies[copy];
        let number =
            plan.entry.copies.as_ref().map_or(String::new(), |_| format!("[{}]", copy + 1));
        let name = format!("{}{number}", plan.name);
        if matches!(form, Form::Plane) {
            self.planes.push((self.objects.len(), placement));
        }
        let shape = form.placed(&placement);
        let bounds = shape.bounds();
        if bounds.magnitude() > MAX_COORDINATE {
            let fault =
                format!("`{name}` reaches past {MAX_COORDINATE:e}, the limit on coordinates");
            return Err(plan.place.error(fault, "make it smaller, or move it nearer the origin"));
        }
        self.bounds = self.bounds.join(bounds);
        if !matches!(self.materials[material].kind, MaterialKind::Emissive { .. }) {
            self.subject = self.subject.join(bounds);
        }
        Ok(Object { name, shape, material, host: None, frame: placement.frame })
    }

    /// The bubbles and pockets of what is to be the next object.
    fn contents(&self, object: &Object, copy: usize, plan: &Plan) -> Result<Vec<Object>> {
        let cloud = plan.cloud.as_ref().filter(|cloud| cloud.host_material == object.material);
        cloud.map_or(Ok(Vec::new()), |cloud| {
            cloud.fill(object, self.objects.len(), copy, self.progress)
        })
    }
}
