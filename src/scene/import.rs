//! Looking over an OBJ file: a report on it, and a scene that shows it.

use super::mtl;
use super::studio::{Studio, assignment};
use crate::error::{Error, Result};
use crate::geometry::{Mesh, repair_watched};
use crate::progress::Progress;
use crate::tools::obj::{self, Obj};
use rayon::prelude::*;
use serde::Serialize;
use std::path::{Path, PathBuf};

/// An OBJ file that has been read and examined.
pub struct Import {
    /// What it holds.
    pub report: Report,
    path: PathBuf,
    obj: Obj,
}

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

impl Import {
    /// Reads and examines the file.
    pub fn read(path: &Path, progress: &dyn Progress) -> Result<Self> {
        let obj = obj::read(path, progress)?;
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
        let report = Report { whole, bounds, groups, materials, warnings: obj.warnings.clone() };
        Ok(Self { report, path: path.into(), obj })
    }

    /// The OBJ file and those that it names.
    pub fn inputs(&self) -> &[PathBuf] {
        &self.obj.files
    }

    /// A commented scene that renders as it stands once it is saved at `destination`.
    pub fn scene(&self, destination: &Path) -> Result<String> {
        let path = route(&folder(destination)?, &folder(&self.path)?)
            .join(self.path.file_name().unwrap_or_default());
        let file = path.to_str().ok_or_else(|| {
            Error::in_file(&self.path, "a scene cannot name a path that is not Unicode: rename it")
        })?;
        Ok(Studio::with_mesh(file, &self.obj.mesh, &self.material_keys()))
    }

    fn material_keys(&self) -> String {
        const CLAY: &str = "\n[materials.clay]\ntype = \"diffuse\"\ncolor = 0.5\n";
        let Report { whole, materials, .. } = &self.report;
        let has_records = materials.iter().any(|material| material.kind.is_some());
        let mut keys = String::from(match (has_records, whole.volume > 0.0) {
            (true, _) => {
                "# The materials come from the MTL file.\n# material = \"ice\"  # would replace them\n"
            }
            (false, true) => "material = \"ice\"\n# bubbles = { count = 100000 }\n",
            (false, false) => "material = \"clay\"  # it encloses nothing, so it cannot be ice\n",
        });
        if materials.iter().any(|material| !material.name.is_empty()) {
            keys += "\n# The scene's own material for a usemtl name. Flat faces cannot be a dielectric.\n";
            keys += "[objects.materials]\n";
            for material in materials.iter().filter(|material| !material.name.is_empty()) {
                let (lead, name) = if material.flat { ("", "clay") } else { ("# ", "glass") };
                keys += &format!("{lead}{}", assignment(&material.name, name));
            }
        }
        keys + CLAY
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

/// The real folder of a file, since `..` climbs out of that and not out of a link to it.
fn folder(file: &Path) -> Result<PathBuf> {
    let folder = Path::new(".").join(file.parent().unwrap_or(file));
    folder
        .canonicalize()
        .map_err(|why| Error::in_file(file, format!("cannot find its folder: {why}")))
}

/// The way from one absolute folder to another: relative, if they share a root.
fn route(from: &Path, to: &Path) -> PathBuf {
    let way = |(climbs, shared)| {
        Some(PathBuf::from_iter(vec![".."; climbs]).join(to.strip_prefix(shared).ok()?))
    };
    from.ancestors().enumerate().find_map(way).unwrap_or_else(|| to.into())
}
