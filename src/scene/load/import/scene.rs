//! The scene that `frazil import -o` writes.

use super::{Import, ModelReport};
use crate::error::{Error, Result};
use crate::scene::load::studio::{CREASE, Studio};
use std::path::{Path, PathBuf};

impl Import {
    /// A commented scene that renders as it stands once it is saved at `destination`.
    pub fn scene(&self, destination: &Path) -> Result<String> {
        let path = route(&folder(destination)?, &folder(&self.path)?)
            .join(self.path.file_name().unwrap_or_default());
        let file = path.to_str().ok_or_else(|| {
            Error::in_file(&self.path, "a scene cannot name a path that is not Unicode: rename it")
        })?;
        let mut text = Studio::around(self.model.mesh.bounds()).to_toml();
        text += &format!("[[objects]]\nshape = \"mesh\"\n{}", assignment("file", file));
        if self.model.mesh.normals.is_none() {
            text += &format!(
                "smooth = {CREASE}  # the file has no normals: \
                 shade across edges that bend less than this\n"
            );
        }
        Ok(text + &self.material_keys())
    }

    fn material_keys(&self) -> String {
        const CLAY: &str = "\n[materials.clay]\ntype = \"diffuse\"\ncolor = 0.5\n";
        let ModelReport { whole, materials, .. } = &self.report;
        let has_records = materials.iter().any(|material| material.kind.is_some());
        let mut keys = String::from(match (has_records, whole.volume > 0.0) {
            (true, _) => {
                "# The materials come from the MTL file.\n\
                 # material = \"ice\"  # would replace them\n"
            }
            (false, true) => "material = \"ice\"\n# bubbles = { count = 100000 }\n",
            (false, false) => "material = \"clay\"  # it encloses nothing, so it cannot be ice\n",
        });
        if materials.iter().any(|material| !material.name.is_empty()) {
            keys += "\n# The scene's own material for a usemtl name. \
                     Flat faces cannot be a dielectric.\n";
            keys += "[objects.materials]\n";
            for material in materials.iter().filter(|material| !material.name.is_empty()) {
                let (lead, name) = if material.flat { ("", "clay") } else { ("# ", "glass") };
                keys += &format!("{lead}{}", assignment(&material.name, name));
            }
        }
        keys + CLAY
    }
}

/// The line `key = "value"`, with whatever quoting either needs.
fn assignment(key: &str, value: &str) -> String {
    toml::Table::from_iter([(key.to_owned(), value.into())]).to_string()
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
