//! `frazil bench`: the throughput of every backend, side by side.

use crate::accel::Backend;
use crate::bench::{Config, Embree, Format, Results, Subject, View, WallClock};
use crate::cli::console::{Console, Report, Table};
use crate::cli::{interrupt, values};
use crate::error::{Error, Result};
use crate::geometry::MAX_PRIMITIVES;
use crate::output::{check_not_an_input, check_writable, write_atomically};
use crate::simd::Isa;
use clap::value_parser;
use serde::Serialize;
use std::fmt::Display;
use std::path::PathBuf;

const EXAMPLES: &str = "\
Examples:
  frazil bench                                    The standard suite, in a few minutes
  frazil bench statue.obj cloud.csv --counters    Your own geometry, and the work behind each rate
  frazil bench room.obj --camera 0,1.5,4 --look-at 0,1.5,0 --fov 50
  frazil bench room.obj --ray-file rays.npy       Your own rays, as for `trace`
  frazil bench --sweep-bubbles 1000,100000 -o charts.svg
  frazil bench stress-100k --sweep-threads 1,2,4 --isa auto -o times.json -o heat.png
  frazil bench --baseline times.json --fail-on-regression 5";

/// The most rays of one kind in a turn, over all threads. Each takes about 200 bytes to record.
const MOST_RAYS: usize = 1 << 25;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Scenes, meshes, sphere lists or built-in names [default: the standard suite]
    #[arg(value_name = "SCENE")]
    scenes: Vec<String>,
    /// Save as .json, .csv, .md, .svg (charts) or .png (a heat map); may be repeated
    #[arg(short, long, value_name = "FILE")]
    output: Vec<PathBuf>,
    /// Also print the nodes and primitives tested a ray, and the use of lanes
    #[arg(long)]
    counters: bool,

    #[command(flatten)]
    contestants: Contestants,
    #[command(flatten)]
    workload: Workload,
    #[command(flatten)]
    camera: CameraOptions,

    /// Show each change since these saved results, and whether it is significant
    #[arg(long, value_name = "OLD.json", help_heading = "Comparing")]
    baseline: Option<PathBuf>,
    /// Exit with 1 if frazil is significantly slower anywhere, by more than this
    #[arg(long, value_name = "PERCENT", requires = "baseline", help_heading = "Comparing")]
    #[arg(num_args = 0..=1, default_missing_value = "5", value_parser = share)]
    fail_on_regression: Option<f64>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Contestants")]
struct Contestants {
    /// Time only these backends, beside scalar [default: all]
    #[arg(long, value_enum, ignore_case = true, value_delimiter = ',')]
    backend: Vec<Backend>,
    /// Time only these instruction sets, and hold Embree to the best of them [default: all]
    #[arg(long, value_enum, ignore_case = true, value_delimiter = ',')]
    isa: Vec<Isa>,
    /// Embree 4's library, or its folder [default: search for it]
    #[arg(long, value_name = "PATH")]
    embree: Option<PathBuf>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Workload")]
struct Workload {
    /// Timed turns for each contestant
    #[arg(long, value_name = "N", default_value_t = 5)]
    #[arg(value_parser = value_parser!(u16).range(2..=1000))]
    rounds: u16,
    /// Rays of each kind in a turn, for each thread
    #[arg(long, value_name = "N", default_value_t = 1 << 16)]
    #[arg(value_parser = value_parser!(u32).range(1024..=MOST_RAYS as i64))]
    rays: u32,
    /// Paths in a turn at rendering, for each thread
    #[arg(long, value_name = "N", default_value_t = 1 << 14)]
    #[arg(value_parser = value_parser!(u32).range(256..=1 << 26))]
    paths: u32,
    /// Time the rays of this file, as `trace` takes them, in place of recorded ones; may be
    /// repeated
    #[arg(long, value_name = "RAYS.npy", conflicts_with_all = ["rays", "paths"])]
    ray_file: Vec<PathBuf>,
    /// Time a cube of ice with each of these numbers of bubbles
    #[arg(long, value_name = "N,N...", value_delimiter = ',')]
    #[arg(value_parser = value_parser!(u32).range(1..=MAX_PRIMITIVES as i64))]
    sweep_bubbles: Vec<u32>,
    /// Time each scene on each of these numbers of threads
    #[arg(long, value_name = "N,N...", value_delimiter = ',')]
    #[arg(default_value = "1", value_parser = value_parser!(u16).range(1..))]
    sweep_threads: Vec<u16>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Camera")]
struct CameraOptions {
    /// Where the camera is [default: as in the scene, or framing the mesh]
    #[arg(long, value_name = "X,Y,Z", value_parser = point, allow_hyphen_values = true)]
    camera: Option<[f64; 3]>,
    /// The point in the middle of the view
    #[arg(long, value_name = "X,Y,Z", value_parser = point, allow_hyphen_values = true)]
    look_at: Option<[f64; 3]>,
    /// The vertical field of view
    #[arg(long, value_name = "DEGREES", value_parser = field_of_view)]
    fov: Option<f64>,
    /// The image's width and height, which set how close together camera rays are
    #[arg(long, value_name = "WxH", value_parser = values::size)]
    size: Option<[u32; 2]>,
}

#[derive(Serialize)]
#[serde(transparent)]
struct Timed<'a> {
    results: &'a Results,
    #[serde(skip)]
    counters: bool,
}

impl Args {
    pub fn run(self, console: &Console) -> Result<()> {
        let formats =
            self.output.iter().map(|path| Format::of(path)).collect::<Result<Vec<_>>>()?;
        for path in &self.output {
            check_writable(path)?;
            check_not_an_input(path, self.baseline.as_slice())?;
            check_not_an_input(path, &self.workload.ray_file)?;
        }
        let baseline = self.baseline.as_deref().map(Results::read).transpose()?;
        let config = self.config(formats.contains(&Format::HeatMap), console)?;
        let (mut results, heat_map) = config.run(&WallClock::start(), console)?;
        baseline.inspect(|old| results.compare_with(old));

        let _saving = interrupt::defer();
        let printed = console.print(&Timed { results: &results, counters: self.counters });
        console.warn(&results.warnings);
        for (path, format) in self.output.iter().zip(formats) {
            write_atomically(path, |out| format.write(&results, &heat_map, out))?;
        }
        printed.and(self.fail_on_regression.map_or(Ok(()), |allowed| judge(&results, allowed)))
    }

    fn config(&self, heat_map: bool, console: &Console) -> Result<Config> {
        let Self { contestants, workload, .. } = self;
        let mut threads: Vec<usize> =
            workload.sweep_threads.iter().copied().map(Into::into).collect();
        threads.sort_unstable();
        threads.dedup();
        let (most, allowed) = (threads[threads.len() - 1], rayon::current_num_threads());
        if most > allowed {
            return Err(Error::Invalid(format!(
                "the sweep reaches {most} threads, and the limit is {allowed}: add --threads {most}"
            )));
        }
        if most * workload.rays as usize > MOST_RAYS {
            let rays = MOST_RAYS / most;
            return Err(Error::Invalid(format!("on {most} threads, --rays can be at most {rays}")));
        }
        let embree = match Embree::load(contestants.embree.clone()) {
            Err(why) if contestants.embree.is_some() => return Err(why),
            found => found.inspect_err(|why| console.note(why)).ok(),
        };
        let mut subjects = Vec::new();
        let named = self.scenes.iter().map(|name| Subject::named(name));
        for subject in named.chain(workload.sweep_bubbles.iter().copied().map(Subject::Bubbles)) {
            if !subjects.contains(&subject) {
                subjects.push(subject);
            }
        }
        let CameraOptions { camera: position, look_at, fov, size } = self.camera;
        Ok(Config {
            view: View { position, look_at, fov, size },
            ray_files: workload.ray_file.clone(),
            subjects: if subjects.is_empty() { Subject::standard() } else { subjects },
            threads,
            backends: contestants.backend.clone(),
            isas: contestants.isa.clone(),
            embree,
            rounds: workload.rounds.into(),
            rays: workload.rays as usize,
            paths: workload.paths as usize,
            heat_map,
            outputs: self.output.clone(),
        })
    }
}

fn judge(results: &Results, allowed: f64) -> Result<()> {
    if results.changes.is_empty() {
        return Err(Error::Failed(
            "the baseline has no measurement in common with this run".into(),
        ));
    }
    match results.changes.iter().filter(|change| change.is_regression(allowed)).count() {
        0 => Ok(()),
        count => Err(Error::Failed(format!(
            "{count} of {} measurements are more than {:.1}% slower than the baseline",
            results.changes.len(),
            100.0 * allowed
        ))),
    }
}

fn point(text: &str) -> Result<[f64; 3], String> {
    let point =
        values::numbers(text, ",").filter(|point| point.iter().all(|x: &f64| x.is_finite()));
    point.ok_or("write three numbers, such as 0,1.5,-4".into())
}

fn field_of_view(text: &str) -> Result<f64, String> {
    let degrees = text.parse().ok().filter(|&degrees| degrees > 0.0 && degrees < 180.0);
    degrees.ok_or("write degrees between 0 and 180, such as 50".into())
}

fn share(text: &str) -> Result<f64, String> {
    let percent = text.trim_end_matches('%').parse().ok().filter(|n| (0.0..100.0).contains(n));
    percent.map(|n: f64| n / 100.0).ok_or("write a percentage under 100, such as 5".into())
}

impl Report for Timed<'_> {
    fn text(&self) -> impl Display {
        let sections = self.results.sections(self.counters).into_iter().map(|section| {
            let tables = section.tables.into_iter().map(|rows| {
                let mut table = Table::default();
                for row in rows {
                    table.cells(row);
                }
                format!("\n{table}")
            });
            let notes = section.notes.iter().map(|note| format!("  {note}\n"));
            format!(
                "{}\n{}{}",
                section.title,
                notes.collect::<String>(),
                tables.collect::<String>()
            )
        });
        sections.collect::<Vec<_>>().join("\n")
    }
}
