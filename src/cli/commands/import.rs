//! `frazil import`: a report on a mesh file, and a scene for it.

use crate::cli::console::units::{Count, measure};
use crate::cli::console::{Console, Report, Table};
use crate::cli::interrupt;
use crate::error::{Error, Result};
use crate::output::{check_not_an_input, check_writable, write_atomically};
use crate::scene::import::{self, Import, SolidReport};
use std::fmt::Display;
use std::io::Write;
use std::path::PathBuf;

const EXAMPLES: &str = "\
Examples:
  frazil import statue.obj                     Is it closed, and what would be repaired?
  frazil import statue.obj -o statue.toml      Write a scene to render and edit
  frazil import shot.glb -o shot.toml          The same, with the file's camera and lights";

/// The most groups, and the most materials, that the table lists.
const LISTED: usize = 20;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The mesh: .obj, .ply, .stl, .gltf or .glb
    #[arg(value_name = "MESH")]
    file: PathBuf,
    /// Write a scene that shows the mesh, framed and lit
    #[arg(short, long, value_name = "SCENE.toml")]
    output: Option<PathBuf>,
}

impl Args {
    pub fn run(self, console: &Console) -> Result<()> {
        self.output.iter().try_for_each(|path| check_writable(path))?;
        let import = Import::read(&self.file, console)?;
        console.warn(&import.report.warnings);
        if let Some(path) = &self.output {
            check_not_an_input(path, import.inputs())?;
            if !path.extension().is_some_and(|end| end.eq_ignore_ascii_case("toml")) {
                return Err(Error::in_file(path, "the name of a scene must end in .toml"));
            }
            let (scene, _saving) = (import.scene(path)?, interrupt::defer());
            write_atomically(path, |out| out.write_all(scene.as_bytes()))?;
            console.note(format_args!("wrote {}, which `frazil render` takes", path.display()));
        }
        console.print(&import.report)
    }
}

impl Report for import::ModelReport {
    fn text(&self) -> impl Display {
        let SolidReport { triangles, area, closed, solids, volume, repairs } = &self.whole;
        let [min, max] =
            self.bounds.map(|corner| corner.map(|x| (x as f32).to_string()).join(", "));
        let mut table = Table::default();
        table
            .row("triangles", Count(*triangles as u64))
            .row("area", measure(*area))
            .row("bounds", format!("[{min}] to [{max}]"))
            .row("closed", if *closed { "yes" } else { "no" })
            .row("solids", format!("{solids}, of volume {}", measure(*volume)))
            .row("repairs", repairs);
        let named = self.groups.iter().filter(|group| !group.name.is_empty());
        for import::GroupReport { name, surface } in named.take(LISTED) {
            let state = if surface.closed { "closed" } else { "open" };
            table.row("group", format!("{name:?}: {} triangles, {state}", surface.triangles));
        }
        for material in self.materials.iter().filter(|m| !m.name.is_empty()).take(LISTED) {
            let (name, kind) = (&material.name, material.kind.unwrap_or("not defined"));
            table.row("material", format!("{name:?}: {} triangles, {kind}", material.triangles));
        }
        if self.groups.len().max(self.materials.len()) > LISTED {
            let (groups, materials) = (self.groups.len(), self.materials.len());
            table.row("", format!("--json lists all {groups} groups and {materials} materials"));
        }
        table
    }
}
