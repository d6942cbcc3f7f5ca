//! What an OBJ file holds, and how its faces would do as a dielectric.

use crate::error::Result;
use crate::geometry::{Mesh, repair_watched};
use crate::progress::Progress;
use crate::scene::mtl;
use crate::tools::obj::Obj;
use rayon::prelude::*;
use serde::Serialize;

/// An OBJ file as it is written, before any repair.
#[derive(Clone, Debug, Serialize)]
pub struct Report {
    /// All the faces taken together.
    #[serde(flatten)]
    pub whole: Surface,
    /// The least and greatest corner of the vertices that faces use.
    pub bounds: [[f64; 3]; 2],
    /// The `o` and `g` groups that have faces.
    pub groups: Vec<Group>,
    /// The `usemtl` names that have faces.
    pub materials: Vec<UsedMaterial>,
    /// What the reader skipped or could not find.
    pub warnings: Vec<String>,
}

/// Some faces, and how they would do as a dielectric.
#[derive(Clone, Debug, Serialize)]
pub struct Surface {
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
pub struct Group {
    /// Its name in the file.
    pub name: String,
    /// Its faces taken alone.
    #[serde(flatten)]
    pub surface: Surface,
}

/// The faces of one `usemtl` name.
#[derive(Clone, Debug, Serialize)]
pub struct UsedMaterial {
    /// Empty for the faces before any `usemtl`.
    pub name: String,
    /// How many triangles have it.
    pub triangles: usize,
    /// The type of material that its MTL record becomes, if it has a record.
    #[serde(rename = "type")]
    pub kind: Option<&'static str>,
    /// Whether it is transparent yet encloses nothing, as a window pane of one face is.
    pub flat: bool,
}

impl Report {
    pub(super) fn of(obj: &Obj, progress: &dyn Progress) -> Result<Self> {
        let whole = Surface::of(obj.mesh.clone(), progress)?;
        let examine = |triangles: &[usize]| {
            if triangles.len() == whole.triangles {
                Ok(whole.clone())
            } else {
                Surface::of(loose(&obj.mesh, triangles), progress)
            }
        };
        let group = |(index, triangles): (usize, Vec<usize>)| {
            Ok(Group { name: obj.groups[index].clone(), surface: examine(&triangles)? })
        };
        let material = |(index, triangles): (usize, Vec<usize>)| {
            let usemtl = &obj.materials[index];
            let kind = usemtl.record.as_ref().map(mtl::kind);
            let flat = kind == Some("dielectric") && examine(&triangles)?.volume == 0.0;
            Ok(UsedMaterial { name: usemtl.name.clone(), triangles: triangles.len(), kind, flat })
        };
        let groups = members(&obj.group_of).into_par_iter().map(group).collect::<Result<_>>()?;
        let materials =
            members(&obj.material_of).into_par_iter().map(material).collect::<Result<_>>()?;
        let bounds = obj.mesh.bounds();
        let bounds = [bounds.min.into(), bounds.max.into()];
        Ok(Self { whole, bounds, groups, materials, warnings: obj.warnings.clone() })
    }
}

impl Surface {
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

/// Some triangles with corners of their own, at a cost that does not grow with the rest.
fn loose(mesh: &Mesh, triangles: &[usize]) -> Mesh {
    Mesh {
        positions: triangles.iter().flat_map(|&triangle| mesh.corners(triangle)).collect(),
        triangles: (0..triangles.len() as u32).map(|n| [3 * n, 3 * n + 1, 3 * n + 2]).collect(),
        ..Mesh::default()
    }
}
