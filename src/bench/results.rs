//! All that a run measured. It is the JSON format, field for field.

use super::baseline::Change;
use super::statistics::{Estimate, LogMoments};
use crate::accel::Work;
use crate::error::{Error, Result};
use crate::render::Counters;
use crate::simd::Isa;
use crate::tools::text;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::fmt;
use std::path::Path;
use sysinfo::{CpuRefreshKind, System};

pub const VERSION: u32 = 2;
/// A run is noisy if the times of a typical row scatter by more than this share.
const NOISY: f64 = 0.05;

/// The outcome of a benchmark.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Results {
    pub version: u32,
    pub machine: Host,
    pub build: Build,
    pub cases: Vec<Case>,
    /// Against a baseline, if there was one.
    pub changes: Vec<Change>,
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Host {
    pub processor: String,
    pub logical_cores: usize,
    pub isas: Vec<Isa>,
    pub system: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Build {
    pub frazil: String,
    pub compiler: String,
    pub embree: Option<String>,
}

/// One scene on one number of threads.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Case {
    pub scene: String,
    /// How it was timed, where that is not as the scene says: bare, from a camera or with a file's
    /// rays.
    #[serde(default)]
    pub setup: Vec<String>,
    pub threads: usize,
    /// The count, in a sweep over bubbles.
    pub bubbles: Option<u32>,
    pub triangles: usize,
    pub spheres: usize,
    pub sah_cost: f32,
    /// The counts of rays and bounces in one render.
    pub counters: Counters,
    /// The share of that render's time that each stage of the wavefront took.
    pub stages: Vec<(String, f64)>,
    pub measurements: Vec<Measurement>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Task {
    Build,
    Camera,
    /// Camera rays with depth of field.
    Lens,
    Bounce1,
    Bounce2,
    Bounce3,
    /// All depths, mixed as in a render.
    Bounce,
    /// First bounces, cut short and cast for any hit, as for ambient occlusion.
    Occlusion,
    Shadow,
    /// The two queries on the rays of a file.
    Closest,
    Any,
    Render,
}

/// One contestant at one task.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Measurement {
    pub contestant: String,
    pub task: Task,
    /// The primitives, rays or paths of one turn.
    pub items: usize,
    /// One for each round, in order.
    pub seconds: Vec<f64>,
    /// Millions of items a second.
    pub rate: Estimate,
    /// Over the scalar backend, round by round.
    pub speedup: Option<Estimate>,
    /// Over Embree, round by round.
    pub over_embree: Option<Estimate>,
    /// The memory of the tree that was built.
    pub bytes: Option<usize>,
    /// The fastest of Embree's entry points, which is the one that was timed.
    pub entry: Option<String>,
    /// The rays whose hits differ from the scalar backend's.
    pub disagreements: Option<usize>,
    pub work: Option<Work>,
}

/// The work of an average ray.
pub struct WorkPerRay {
    pub nodes: f64,
    pub primitives: f64,
    pub lane_use: f64,
}

/// The contestant that builds the one tree of all the backends.
pub const FRAZIL: &str = "frazil";
pub const SCALAR: &str = "scalar";
pub const BVH_CRATE: &str = "bvh";
pub const EMBREE: &str = "embree";

impl Results {
    /// No measurements yet, on this machine.
    pub(super) fn new(embree: Option<String>) -> Self {
        let processor = System::new().ok().and_then(|mut system| {
            system.refresh_cpu_list(CpuRefreshKind::nothing());
            Some(system.cpus().first()?.brand().trim().to_owned())
        });
        let machine = Host {
            processor: processor.unwrap_or_else(|| "unknown processor".into()),
            logical_cores: std::thread::available_parallelism().map_or(1, usize::from),
            isas: Isa::available(),
            system: format!("{} {}", std::env::consts::OS, std::env::consts::ARCH),
        };
        let (frazil, compiler) = (env!("CARGO_PKG_VERSION").into(), env!("FRAZIL_COMPILER").into());
        let build = Build { frazil, compiler, embree };
        Self { version: VERSION, machine, build, cases: vec![], changes: vec![], warnings: vec![] }
    }

    /// Reads results that were saved as JSON.
    pub fn read(path: &Path) -> Result<Self> {
        #[derive(Deserialize)]
        struct Header {
            version: u32,
        }
        let text = text::read(path)?;
        let foreign = |why: String| {
            Error::in_file(path, format!("is not from `frazil bench -o FILE.json`: {why}"))
        };
        let Header { version } =
            serde_json::from_str(&text).map_err(|why| foreign(why.to_string()))?;
        if !(1..=VERSION).contains(&version) {
            let fault =
                format!("has version {version}, and this frazil reads versions 1 to {VERSION}");
            return Err(Error::in_file(path, fault));
        }
        let results: Self = serde_json::from_str(&text).map_err(|why| foreign(why.to_string()))?;
        let is_sound = |row: &Measurement| {
            row.items > 0 && row.seconds.len() > 1 && row.seconds.iter().all(|&s| s > 0.0)
        };
        if !results.rows().all(|(_, row)| is_sound(row)) {
            return Err(foreign(
                "each measurement needs items, and two or more times above zero".into(),
            ));
        }
        Ok(results)
    }

    pub(super) fn rows(&self) -> impl Iterator<Item = (&Case, &Measurement)> {
        self.cases.iter().flat_map(|case| case.measurements.iter().map(move |row| (case, row)))
    }

    /// A warning, if the times scatter too much to be trusted.
    pub(super) fn noise(&self) -> Option<String> {
        let mut scatters: Vec<_> = self.rows().map(|(_, row)| row.rates().scatter()).collect();
        scatters.sort_by(f64::total_cmp);
        let typical = scatters.get(scatters.len() / 2).filter(|&&typical| typical > NOISY)?;
        Some(format!(
            "the machine is noisy: times typically vary by {:.0}% from round to round. Stop other \
             work, or raise --rounds",
            100.0 * typical
        ))
    }
}

impl Case {
    pub fn find(&self, contestant: &str, task: Task) -> Option<&Measurement> {
        self.measurements.iter().find(|row| row.contestant == contestant && row.task == task)
    }

    /// The contestants that cast rays or render, in the order in which they first appear.
    pub fn contestants(&self) -> Vec<&str> {
        let mut names = Vec::new();
        for row in self.measurements.iter().filter(|row| row.task != Task::Build) {
            if !names.contains(&row.contestant.as_str()) {
                names.push(&row.contestant);
            }
        }
        names
    }

    /// The tasks that were timed, other than building, in order.
    pub fn tasks(&self) -> Vec<Task> {
        let tasks: BTreeSet<Task> = self.measurements.iter().map(|row| row.task).collect();
        tasks.into_iter().filter(|&task| task != Task::Build).collect()
    }

    /// The scene and its setup.
    pub fn name(&self) -> String {
        match &self.setup[..] {
            [] => self.scene.clone(),
            setup => format!("{} ({})", self.scene, setup.join("; ")),
        }
    }

    /// Adds measurements that were taken in turns, with their speed-ups.
    pub fn add(&mut self, rows: Vec<Measurement>) {
        let times = |name| rows.iter().find(|row| row.contestant == name).map(|row| &row.seconds);
        self.measurements.extend(rows.iter().map(|row| {
            let ratio = |other: &Vec<f64>| {
                LogMoments::of(other.iter().zip(&row.seconds).map(|(other, own)| other / own))
                    .estimate()
            };
            let (speedup, over_embree) = (times(SCALAR).map(ratio), times(EMBREE).map(ratio));
            Measurement { speedup, over_embree, ..row.clone() }
        }));
    }

    pub fn title(&self) -> String {
        format!(
            "{}, {} thread{}",
            self.name(),
            self.threads,
            if self.threads == 1 { "" } else { "s" }
        )
    }
}

impl Task {
    pub fn unit(self) -> &'static str {
        match self {
            Self::Build => "Mprimitives/s",
            Self::Render => "Mpaths/s",
            _ => "Mrays/s",
        }
    }
}

impl fmt::Display for Task {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.pad(&format!("{self:?}").to_lowercase())
    }
}

impl Measurement {
    pub fn new(contestant: &str, task: Task, items: usize, seconds: Vec<f64>) -> Self {
        Self {
            contestant: contestant.into(),
            task,
            items,
            rate: rates(items, &seconds).estimate(),
            seconds,
            speedup: None,
            over_embree: None,
            bytes: None,
            entry: None,
            disagreements: None,
            work: None,
        }
    }

    pub fn rates(&self) -> LogMoments {
        rates(self.items, &self.seconds)
    }

    pub fn work_per_ray(&self) -> Option<WorkPerRay> {
        self.work.map(|work| WorkPerRay {
            nodes: work.nodes as f64 / self.items as f64,
            primitives: work.primitives as f64 / self.items as f64,
            lane_use: work.useful_lanes as f64 / work.lanes.max(1) as f64,
        })
    }
}

fn rates(items: usize, seconds: &[f64]) -> LogMoments {
    LogMoments::of(seconds.iter().map(|seconds| items as f64 / seconds / 1e6))
}

/// Whether a contestant is frazil's own, and not another library.
pub fn is_ours(contestant: &str) -> bool {
    contestant != BVH_CRATE && !contestant.starts_with(EMBREE)
}
