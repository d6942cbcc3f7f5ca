//! `frazil explain`: one ray, surface by surface.

use crate::cli::console::{Console, Report, Table, units};
use crate::cli::{staging, values};
use crate::error::{Error, Result};
use crate::explain::{self, Aim, Ending, Outcome, Presence, Step, Walk};
use crate::output::{check_not_an_input, check_writable, write_atomically};
use crate::scene::Scene;
use std::fmt::Display;
use std::io::Write;
use std::path::PathBuf;

const EXAMPLES: &str = "\
Examples:
  frazil explain ice-in-glass --pixel 400,420
  frazil explain drink.toml --from -9,4,0 --toward 0,4,0 --svg ray.svg";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A TOML or glTF file, a built-in scene, or an OBJ, PLY, STL or sphere list to show as ice
    scene: String,
    /// Follow the camera's ray through this pixel, counted from the top left
    #[arg(long, value_name = "X,Y", value_parser = pixel)]
    #[arg(required_unless_present_any = ["from", "toward"])]
    #[arg(conflicts_with_all = ["from", "toward"])]
    pixel: Option<[u32; 2]>,
    /// Follow a ray from this point
    #[arg(long, value_name = "X,Y,Z", value_parser = point, allow_hyphen_values = true)]
    #[arg(requires = "toward")]
    from: Option<[f64; 3]>,
    /// A point to aim it at
    #[arg(long, value_name = "X,Y,Z", value_parser = point, allow_hyphen_values = true)]
    #[arg(requires = "from")]
    toward: Option<[f64; 3]>,
    /// The width and height of the image that --pixel is in
    #[arg(long, value_name = "WxH", value_parser = values::size)]
    size: Option<[u32; 2]>,
    /// Stop after this many surfaces
    #[arg(long, value_name = "N", default_value_t = 1000)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=100_000))]
    max_steps: u32,
    /// Draw a cross-section of the scene along the ray
    #[arg(long, value_name = "FILE.svg")]
    svg: Option<PathBuf>,
}

fn pixel(text: &str) -> Result<[u32; 2], &'static str> {
    values::numbers(text, ",").ok_or("write the column and the row, as in 400,300")
}

fn point(text: &str) -> Result<[f64; 3], &'static str> {
    values::numbers(text, ",").ok_or("write three coordinates, as in 0,1.5,-4")
}

impl Args {
    pub fn run(self, console: &Console) -> Result<()> {
        if let Some(path) = &self.svg {
            if !path.extension().is_some_and(|end| end.eq_ignore_ascii_case("svg")) {
                return Err(Error::in_file(path, "the name of a drawing must end in .svg"));
            }
            check_writable(path)?;
        }
        let scene = Scene::load_at_size(&self.scene, self.size, console)?;
        console.warn(&scene.warnings);
        self.svg.iter().try_for_each(|path| check_not_an_input(path, &scene.inputs))?;
        let aim = match self.from.zip(self.toward) {
            Some((from, toward)) => Aim::Line { from, toward },
            None => Aim::Pixel {
                camera: scene.settings.camera,
                pixel: self.pixel.unwrap_or_default(),
                size: scene.settings.size,
            },
        };
        let world = staging::build_world(scene, console)?;
        let walk = explain::explain(&world, aim, self.max_steps as usize)?;
        if let Some(path) = &self.svg {
            let drawing = explain::cross_section(&world, &walk);
            write_atomically(path, |out| out.write_all(drawing.as_bytes()))?;
        }
        console.print(&walk)
    }
}

impl Report for Walk {
    fn text(&self) -> impl Display {
        let mut table = Table::default();
        table.cells([
            "step",
            "distance",
            "object",
            "ray",
            "hit",
            "index",
            "media after (priority)",
            "",
        ]);
        table.cells(["", "0", "", "starts", "", "", &list(&self.media)]);
        for (place, step) in self.steps.iter().enumerate() {
            let first = self.steps.partition_point(|other| other.interface < step.interface);
            let index = match step.outcome {
                Outcome::Refracted | Outcome::TotallyReflected => {
                    format!("{} -> {}", step.ior_before, step.ior_beyond)
                }
                Outcome::Straight | Outcome::Stopped => step.ior_before.to_string(),
            };
            let verb = match (step.outcome, step.entering) {
                (Outcome::Stopped, _) => "stops",
                (Outcome::TotallyReflected, _) => "reflects",
                (_, true) => "enters",
                (_, false) => "leaves",
            };
            table.cells([
                (place + 1).to_string(),
                units::measure(step.distance),
                step.object.clone(),
                verb.into(),
                step.shaded.to_string(),
                index,
                list(&step.media),
                remarks(step, (first < place).then_some(first + 1)),
            ]);
        }
        let ending = match self.ending {
            Ending::Escaped => "The ray leaves the scene.",
            Ending::Stopped => "The ray ends on an opaque surface.",
            Ending::StepLimit => "The ray goes on: raise --max-steps to see more.",
        };
        let [from, along] =
            [self.from, self.direction].map(|xyz| xyz.map(|x| (x as f32).to_string()).join(","));
        format!("From {from} along {along}\n\n{table}\n{ending}\n")
    }
}

fn list(media: &[Presence]) -> String {
    let names: Vec<String> = media.iter().map(Presence::to_string).collect();
    if names.is_empty() { "none".into() } else { names.join(", ") }
}

fn remarks(step: &Step, flush_with: Option<usize>) -> String {
    let remarks = [
        (step.outcome == Outcome::TotallyReflected).then(|| "total internal reflection".into()),
        flush_with.map(|first| format!("one interface with step {first}")),
        step.medium_error.then(|| "a medium error".into()),
    ];
    remarks.into_iter().flatten().collect::<Vec<String>>().join("; ")
}
