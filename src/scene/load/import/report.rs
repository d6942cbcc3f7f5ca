//! What a mesh file holds, and how its faces would do as a dielectric.

use crate::error::Result;
use crate::geometry::{Mesh, repair_watched};
use crate::progress::Progress;
use crate::scene::Model;
use rayon::prelude::*;
use serde::Serialize;

/// A mesh file as it is written, before any repair.
#[derive(Clone, Debug, Serialize)]
pub struct ModelReport {
    /// All the faces taken together.
    #[serde(flatten)]
    pub whole: SolidReport,
    /// The least and greatest corner of the vertices that faces use.
    pub bounds: [[f64; 3]; 2],
    /// The groups and objects that have faces.
    pub groups: Vec<GroupReport>,
    /// The materials that faces use.
    pub materials: Vec<MaterialReport>,
    /// What the reader skipped or could not find.
    pub warnings: Vec<String>,
}

/// Some faces, and how they would do as a dielectric.
#[derive(Clone, Debug, Serialize)]
pub struct SolidReport {
    /// A face of n corners counts as n - 2.
    pub triangles: usize,
    /// The summed area of the triangles.
    pub area: f64,
    /// Whether there is no hole to cap.
    pub closed: bool,
    /// The connected shells after repair.
    pub solids: usize,
    /// The volume after repair, which is 0 if the faces enclose nothing.
    pub volume: f64,
    /// What would be repaired, in words.
    pub repairs: String,
}

/// The faces of one group.
#[derive(Clone, Debug, Serialize)]
pub struct GroupReport {
    /// Its name in the file.
    pub name: String,
    /// Its faces taken alone.
    #[serde(flatten)]
    pub surface: SolidReport,
}

/// The faces of one material.
#[derive(Clone, Debug, Serialize)]
pub struct MaterialReport {
    /// Empty for the faces that have none.
    pub name: String,
    /// How many triangles have it.
    pub triangles: usize,
    /// Its `type` in a scene file, if the mesh file defines it.
    #[serde(rename = "type")]
    pub kind: Option<&'static str>,
    /// Whether it is transparent yet encloses nothing, as a window pane of one face is.
    pub flat: bool,
}

impl ModelReport {
    pub(super) fn of(model: &Model, progress: &dyn Progress) -> Result<Self> {
        let whole = SolidReport::of(model.mesh().clone(), progress)?;
        let examine = |triangles: &[usize]| {
            if triangles.len() == whole.triangles {
                Ok(whole.clone())
            } else {
                SolidReport::of(soup(&model.mesh, triangles), progress)
            }
        };
        let group = |(index, triangles): (usize, Vec<usize>)| {
            Ok(GroupReport { name: model.groups[index].clone(), surface: examine(&triangles)? })
        };
        let material = |(index, triangles): (usize, Vec<usize>)| {
            let own = &model.materials[index];
            let kind = own.definition.as_ref().map(|definition| definition.kind.type_name());
            let flat = kind == Some("dielectric") && examine(&triangles)?.volume == 0.0;
            Ok(MaterialReport { name: own.name.clone(), triangles: triangles.len(), kind, flat })
        };
        let groups = members(&model.group_of).into_par_iter().map(group).collect::<Result<_>>()?;
        let materials =
            members(&model.material_of).into_par_iter().map(material).collect::<Result<_>>()?;
        let bounds = model.mesh.bounds();
        let bounds = [bounds.min.into(), bounds.max.into()];
        Ok(Self {
            whole,
            bounds,
            groups,
            materials,
            warnings: model.warnings.iter().chain(&model.priority_note).cloned().collect(),
        })
    }
}

impl SolidReport {
    fn of(mesh: Mesh, progress: &dyn Progress) -> Result<Self> {
        let (triangles, area) = (mesh.triangles.len(), mesh.area());
        let solid = repair_watched(mesh, progress)?;
        Ok(Self {
            triangles,
            area,
            closed: solid.repairs.was_closed(),
            solids: solid.shells.iter().max().map_or(0, |&last| last as usize + 1),
            volume: solid.volume,
            repairs: solid.repairs.to_string(),
        })
    }
}

/// Each label that some triangle has, and the triangles that have it.
fn members(labels: &[u32]) -> Vec<(usize, Vec<usize>)> {
    let mut members = vec![Vec::new(); labels.iter().max().map_or(0, |&last| last as usize + 1)];
    for (triangle, &label) in labels.iter().enumerate() {
        members[label as usize].push(triangle);
    }
    members.into_iter().enumerate().filter(|(_, triangles)| !triangles.is_empty()).collect()
}

/// Some triangles as a soup with unshared corners, in time that does not depend on the others.
fn soup(mesh: &Mesh, triangles: &[usize]) -> Mesh {
    Mesh {
        positions: triangles.iter().flat_map(|&triangle| mesh.corners(triangle)).collect(),
        triangles: (0..triangles.len() as u32).map(|n| [3 * n, 3 * n + 1, 3 * n + 2]).collect(),
        ..Mesh::default()
    }
}
