//! Getting a part ready to be copied: a dielectric is repaired into a solid, and any mesh may be
//! given smooth normals.

use super::error::{At, BuildError, Built};
use super::local::LocalShape;
use crate::geometry::{Mesh, repair_watched};
use crate::optics::Material;
use crate::progress::Progress;
use std::sync::Arc;

/// A part as all its copies share it.
#[derive(Clone)]
pub struct FinishedPart {
    pub shape: LocalShape,
    /// For a dielectric, the shell of each triangle.
    pub shells: Option<Vec<u32>>,
}

/// `name` is what messages call the part, and `smooth` is a crease angle.
pub fn finish(
    shape: LocalShape,
    material: &Material,
    name: &str,
    smooth: Option<f64>,
    warnings: &mut Vec<String>,
    progress: &dyn Progress,
) -> Built<FinishedPart> {
    let smoothed = |mesh: Arc<Mesh>| match smooth {
        Some(crease) => LocalShape::Mesh(Arc::new(Arc::unwrap_or_clone(mesh).smoothed(crease))),
        None => LocalShape::Mesh(mesh),
    };
    let mesh = match (shape, material.dielectric()) {
        (LocalShape::Mesh(mesh), None) => {
            return Ok(FinishedPart { shape: smoothed(mesh), shells: None });
        }
        (shape, None) => return Ok(FinishedPart { shape, shells: None }),
        (LocalShape::Mesh(mesh), Some(_)) => Some(Arc::unwrap_or_clone(mesh)),
        (LocalShape::Plane, Some(_)) => None,
        (shape, Some(_)) => return Ok(FinishedPart { shape, shells: Some(Vec::new()) }),
    };
    let solid = mesh.map(|mesh| repair_watched(mesh, progress)).transpose()?;
    let Some(solid) = solid.filter(|solid| solid.volume > 0.0) else {
        let problem = format!(
            "`{name}` encloses nothing, so it cannot be of the dielectric `{}`",
            material.name
        );
        let help = "give it some thickness, as a thin box has, or an opaque material";
        return Err(BuildError::new(problem, help).at("shape"));
    };
    let repairs = solid.repairs;
    if !repairs.was_closed() {
        warnings.push(format!("`{name}` is open, and a dielectric must be closed: {repairs}"));
    } else if repairs.flat_pieces > 0 {
        warnings.push(format!("parts of `{name}` enclose nothing: {repairs}"));
    }
    Ok(FinishedPart { shape: smoothed(Arc::new(solid.mesh)), shells: Some(solid.shells) })
}
