//! The shape of the source tree.

use std::path::{Path, PathBuf};

/// The library's files in a folder, or the file of a module that has none.
fn sources(path: &Path) -> Vec<PathBuf> {
    match std::fs::read_dir(path) {
        Ok(_) if path.ends_with("tools/python") || path.ends_with("tools/blender") => Vec::new(),
        Ok(entries) => entries.flat_map(|entry| sources(&entry.unwrap().path())).collect(),
        Err(_) => vec![path.with_extension("rs")],
    }
}

/// Each module with its files, in the order in which the library declares them.
fn modules() -> Vec<(&'static str, Vec<PathBuf>)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let declared = include_str!("../../src/lib.rs")
        .lines()
        .filter_map(|line| line.trim_start_matches("pub ").strip_prefix("mod ")?.strip_suffix(';'));
    let folder = |name| if name == "tools" { root.join(name) } else { root.join("src").join(name) };
    declared.map(|name| (name, sources(&folder(name)))).collect()
}

#[test]
fn a_module_imports_only_from_those_before_it() {
    let modules = modules();
    assert_eq!(modules.last().map(|module| module.0), Some("cli"));
    for (place, (_, files)) in modules.iter().enumerate() {
        for file in files {
            let text = std::fs::read_to_string(file).unwrap();
            for path in text.replace("_crate::", "").split("crate::").skip(1) {
                let name = path.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap();
                let allowed = modules[..=place].iter().any(|module| module.0 == name);
                assert!(allowed, "{} uses crate::{name}", file.display());
            }
        }
    }
}

#[test]
fn only_the_command_line_prints_and_only_the_lanes_use_intrinsics() {
    for (name, files) in modules() {
        for file in files {
            let text = std::fs::read_to_string(&file).unwrap();
            assert!(
                name == "cli" || !text.contains("println!") && !text.contains("process::exit"),
                "{file:?}"
            );
            assert!(
                name == "simd" || !text.contains("::arch::x86") && !text.contains("fearless_simd"),
                "{file:?}"
            );
        }
    }
}
