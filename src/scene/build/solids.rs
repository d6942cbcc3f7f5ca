//! Getting a part ready to be copied. A lamp is turned to face its normals, a sheet with a `depth`
//! is extruded, and a dielectric is repaired into a solid, of which any open sheets become thin.

use super::error::{BuildError, Built};
use super::local::LocalShape;
use super::materials::{MaterialTable, emits};
use super::parts::Part;
use super::prepare::PreparedObject;
use crate::error::Result;
use crate::geometry::{Mesh, Repaired, extrude, repair_with_sheets};
use crate::progress::Progress;
use crate::scene::assets::Memo;
use std::sync::Arc;
use ultraviolet::DVec3;

/// A part as all its copies share it.
#[derive(Clone)]
pub struct FinishedPart {
    pub name_suffix: String,
    pub shape: LocalShape,
    pub material: usize,
    /// For a solid dielectric, the shell of each triangle.
    pub shells: Option<Vec<u32>>,
}

/// Finishes the parts of one object.
pub struct Finisher<'a> {
    pub object: &'a PreparedObject,
    pub materials: &'a mut MaterialTable,
    pub warnings: &'a mut Vec<String>,
    pub memo: &'a Memo,
    pub progress: &'a dyn Progress,
}

pub fn repaired(mesh: Arc<Mesh>, memo: &Memo, progress: &dyn Progress) -> Result<Repaired> {
    memo.get(memo.key().with_mesh(&mesh), || {
        repair_with_sheets(Arc::unwrap_or_clone(mesh), progress)
    })
}

impl Finisher<'_> {
    /// One part, or two if a dielectric has both solids and sheets. The solids come first.
    pub fn finish(&mut self, part: Part) -> Built<Vec<FinishedPart>> {
        self.progress.go_on()?;
        let Part { name_suffix, shape, material, is_extruded, .. } = part;
        let (name, is_solid) =
            (format!("{}{name_suffix}", self.object.name), self.materials.is_dielectric(material));
        let part = |shape, material, shells| FinishedPart {
            name_suffix: name_suffix.clone(),
            shape,
            material,
            shells,
        };
        let mesh = match shape {
            LocalShape::Mesh(mesh) => self.reshaped(mesh, material, is_extruded),
            LocalShape::Plane if is_solid => {
                return Ok(vec![part(shape, self.thin(material, &name, true), None)]);
            }
            _ => return Ok(vec![part(shape, material, is_solid.then(Vec::new))]),
        };
        if !is_solid {
            return Ok(vec![part(self.smoothed(mesh)?, material, None)]);
        }

        let Repaired { solid, sheets, solid_repairs: repairs } =
            repaired(mesh, self.memo, self.progress)?;
        let mut parts = Vec::new();
        if solid.volume > 0.0 {
            if !repairs.was_closed() {
                let warning = format!("`{name}` is open, and a solid must be closed: {repairs}");
                self.warnings.push(warning);
            } else if repairs.flat_pieces > 0 {
                self.warnings.push(format!("parts of `{name}` enclose nothing: {repairs}"));
            }
            parts.push(part(self.smoothed(Arc::new(solid.mesh))?, material, Some(solid.shells)));
        }
        if !sheets.triangles.is_empty() {
            let thin = self.thin(material, &name, parts.is_empty());
            let mut sheets = part(self.smoothed(Arc::new(sheets))?, thin, None);
            sheets.name_suffix += if parts.is_empty() { "" } else { "/sheets" };
            parts.push(sheets);
        }
        if parts.is_empty() {
            let problem = format!("`{name}` encloses nothing, and has no surface either");
            return Err(BuildError::new(problem, "check that its faces have an area"));
        }
        Ok(parts)
    }

    fn reshaped(&self, mut mesh: Arc<Mesh>, material: usize, is_extruded: bool) -> Arc<Mesh> {
        let depth = self.object.depth.filter(|_| is_extruded);
        if depth.is_some() || emits(&self.materials.used[material]) {
            Arc::make_mut(&mut mesh).wind_like_normals();
        }
        // `depth` is in the scene's units, and the mesh has yet to be scaled.
        let unscaled = |normal: DVec3| (normal / self.object.scale).mag();
        match depth {
            Some(depth) => Arc::new(extrude(&mesh, |normal| depth * unscaled(normal))),
            None => mesh,
        }
    }

    fn smoothed(&self, mesh: Arc<Mesh>) -> Result<LocalShape> {
        let Some(crease) = self.object.smooth else { return Ok(LocalShape::Mesh(mesh)) };
        let key = self.memo.key().with_mesh(&mesh).with(crease);
        let smooth = || Ok(Arc::new(Arc::unwrap_or_clone(mesh).smoothed(crease)));
        self.memo.get(key, smooth).map(LocalShape::Mesh)
    }

    /// The material for the sheets of a solid dielectric, which are the `whole` part or some of it.
    fn thin(&mut self, solid: usize, name: &str, whole: bool) -> usize {
        if !self.materials.expects_sheets(solid) {
            let (verb, it) =
                if whole { ("is an open sheet", "it") } else { ("has sheets", "each") };
            self.warnings.push(format!(
                "`{name}` {verb} that cannot be closed, so {it} is rendered as thin: set \
                 `thin = true` on its material, or give the object a `depth` to make it solid"
            ));
        }
        self.materials.thin(solid)
    }
}
