//! Finding the MTL files and textures that an OBJ file names, often by paths from another computer.

use super::{Obj, mtl};
use crate::error::{Error, Result};
use crate::tools::text::quoted;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

/// Gives each material its record. `statements` are the file's `mtllib` lines. The first
/// definition of a name counts.
pub fn define_materials(obj: &mut Obj, path: &Path, statements: &[(usize, String)]) -> Result<()> {
    let mut definitions = HashMap::new();
    let mut all_found = true;
    let mut met = HashSet::new();
    for (line, names) in statements.iter().filter(|(_, names)| met.insert(names)) {
        for name in split_names(names, path) {
            match locate(path, &name) {
                Some(library) if obj.files.contains(&library) => {}
                Some(library) => {
                    for (name, definition) in mtl::read(&library)? {
                        definitions.entry(name).or_insert(definition);
                    }
                    obj.files.push(library);
                }
                None => {
                    all_found = false;
                    let why = format!("the material library {} is missing", quoted(&name));
                    obj.warnings.push(Error::at_line(path, *line, why).to_string());
                }
            }
        }
    }
    let mut undefined = Vec::new();
    for material in &mut obj.materials {
        if let Some(definition) = definitions.remove(&material.name) {
            material.record = Some(definition.record);
            obj.warnings.extend(definition.warnings);
        } else if !material.name.is_empty() {
            undefined.push(quoted(&material.name));
        }
    }
    // A missing library has had its warning, and a file that names none only labels its parts.
    if !undefined.is_empty() && all_found && !statements.is_empty() {
        let why = format!("no material library defines {}", undefined.join(", "));
        obj.warnings.push(Error::in_file(path, why).to_string());
    }
    Ok(())
}

/// The file names of one `mtllib` line. A name may hold spaces, bare or after a backslash, so the
/// line is split after each `.mtl` if it has any, and otherwise at spaces.
fn split_names(names: &str, from: &Path) -> Vec<String> {
    let is_last = |word: &&str| word.trim_end_matches('"').to_ascii_lowercase().ends_with(".mtl");
    let several = names.split_whitespace().rev().skip(1).any(|word| is_last(&word));
    if !several && locate(from, names).is_some() {
        return vec![names.into()];
    }
    let names = names.replace("\\ ", " ");
    let words: Vec<_> = names.split_whitespace().collect();
    let marked = words.iter().any(is_last);
    words.split_inclusive(|word| !marked || is_last(word)).map(|name| name.join(" ")).collect()
}

/// The file that `name` means in the file `from`: where it says, or else beside `from`, and as on
/// Windows with either slash and in any letter case.
pub fn locate(from: &Path, name: &str) -> Option<PathBuf> {
    let folder = from.parent()?;
    let name = PathBuf::from(name.trim_matches('"').replace('\\', "/"));
    let file_name = name.file_name()?;
    let in_any_case = |place: PathBuf| {
        if place.is_file() {
            return Some(place);
        }
        let entries = Path::new(".").join(place.parent()?).read_dir().ok()?.flatten();
        let names = entries.map(|entry| entry.file_name());
        let found = names.filter(|name| name.eq_ignore_ascii_case(file_name)).min()?;
        Some(place.with_file_name(found)).filter(|place| place.is_file())
    };
    [folder.join(&name), folder.join(file_name)].into_iter().find_map(in_any_case)
}
