//! The results as people read them, for the terminal and for Markdown alike.

use super::baseline::{Change, Verdict};
use super::results::{Case, EMBREE, Measurement, Results, Task, WorkPerRay};
use super::statistics::Estimate;
use indicatif::{DecimalBytes, HumanCount};

/// More would not fit across a terminal.
const TASKS_PER_TABLE: usize = 3;

/// A heading, tables whose first rows name their columns, and lines to go under them.
pub struct Section {
    pub title: String,
    pub tables: Vec<Vec<Vec<String>>>,
    pub notes: Vec<String>,
}

impl Results {
    /// Each case, the changes, and the machine. `detailed` adds the work of every backend.
    pub fn sections(&self, detailed: bool) -> Vec<Section> {
        let mut sections: Vec<_> = self.cases.iter().map(|case| section(case, detailed)).collect();
        if !self.changes.is_empty() {
            let head =
                cells(["scene", "threads", "contestant", "task", "change in rate", "p", "verdict"]);
            let table = [head].into_iter().chain(self.changes.iter().map(change)).collect();
            sections.push(Section {
                title: "Against the baseline".into(),
                tables: vec![table],
                notes: vec![],
            });
        }
        let (host, build) = (&self.machine, &self.build);
        let embree =
            build.embree.as_ref().map_or(String::new(), |version| format!(", Embree {version}"));
        let notes = vec![
            format!("{}, {} logical cores, {}", host.processor, host.logical_cores, host.system),
            format!("frazil {}, {}{embree}", build.frazil, build.compiler),
            "± is a 95% confidence interval, and × a speed-up. Where there are other modes of \
             Embree, `embree` is its robust one"
                .into(),
        ];
        sections.push(Section { title: "Measured on".into(), tables: vec![], notes });
        sections
    }
}

fn section(case: &Case, detailed: bool) -> Section {
    let [triangles, spheres] = [case.triangles, case.spheres].map(|count| HumanCount(count as u64));
    let title = format!("{}: {triangles} triangles, {spheres} spheres", case.title());
    let mut tasks = case.tasks();
    let mut tables: Vec<_> = tasks.chunks(TASKS_PER_TABLE).map(|some| rates(case, some)).collect();
    tables.push(trees(case));
    tasks.retain(|&task| task != Task::Render);
    if detailed {
        tables.extend(tasks.chunks(TASKS_PER_TABLE).map(|some| work(case, some)));
    }

    let per_path = |count: u64| count as f64 / case.counters.paths.max(1) as f64;
    let stages = case.stages.iter().map(|(stage, share)| format!("{stage} {:.0}%", 100.0 * share));
    let mut notes = vec![
        format!(
            "SAH cost {:.1}; a path has {:.2} rays, {:.2} bounces and {:.2} false hits",
            case.sah_cost,
            per_path(case.counters.rays),
            per_path(case.counters.bounces),
            per_path(case.counters.false_hits)
        ),
        format!("time by stage: {}", stages.collect::<Vec<_>>().join(", ")),
    ];
    if case.stages.is_empty() {
        notes = vec![format!("SAH cost {:.1}", case.sah_cost)];
    }
    let entry =
        |&task: &Task| Some(format!("{task} in {}", case.find(EMBREE, task)?.entry.as_ref()?));
    let entries: Vec<_> = tasks.iter().filter_map(entry).collect();
    notes
        .extend((!entries.is_empty()).then(|| format!("Embree's fastest: {}", entries.join(", "))));
    Section { title, tables, notes }
}

fn rates(case: &Case, tasks: &[Task]) -> Vec<Vec<String>> {
    let rate = |task: Task| format!("{task} {}", task.unit());
    let ratio = |ratio: Option<Estimate>| ratio.map_or("-".into(), with_margin);
    if case.contestants().contains(&EMBREE) {
        let head = |task| [rate(task), "× scalar".into(), "× embree".into()];
        by_contestant(case, tasks, head, |row| {
            Some([with_margin(row.rate), ratio(row.speedup), ratio(row.over_embree)])
        })
    } else {
        let head = |task| [rate(task), "× scalar".into()];
        by_contestant(case, tasks, head, |row| Some([with_margin(row.rate), ratio(row.speedup)]))
    }
}

fn work(case: &Case, tasks: &[Task]) -> Vec<Vec<String>> {
    let head = |task| [format!("{task}: nodes"), "primitives".into(), "lane use".into()];
    by_contestant(case, tasks, head, |row| {
        let WorkPerRay { nodes, primitives, lane_use } = row.work_per_ray()?;
        Some([
            format!("{nodes:.1}"),
            format!("{primitives:.1}"),
            format!("{:.0}%", 100.0 * lane_use),
        ])
    })
}

/// `N` columns for each task, and a row for each contestant that has any of them.
fn by_contestant<const N: usize>(
    case: &Case,
    tasks: &[Task],
    head: impl Fn(Task) -> [String; N],
    body: impl Fn(&Measurement) -> Option<[String; N]>,
) -> Vec<Vec<String>> {
    let head = ["contestant".into()].into_iter().chain(tasks.iter().copied().flat_map(head));
    let rows = case.contestants().into_iter().filter_map(|name| {
        let groups: Vec<_> = tasks.iter().map(|&task| body(case.find(name, task)?)).collect();
        groups.iter().any(Option::is_some).then(|| {
            let filled =
                groups.into_iter().flat_map(|group| group.unwrap_or(["-"; N].map(Into::into)));
            [name.into()].into_iter().chain(filled).collect()
        })
    });
    [head.collect()].into_iter().chain(rows).collect()
}

fn trees(case: &Case) -> Vec<Vec<String>> {
    let rows = case.measurements.iter().filter_map(|row| {
        let (bytes, milliseconds) = (row.bytes?, |rate: f64| row.items as f64 / rate / 1e3);
        let Estimate { value, low, high } = row.rate;
        let time = Estimate {
            value: milliseconds(value),
            low: milliseconds(high),
            high: milliseconds(low),
        };
        Some(vec![
            row.contestant.clone(),
            with_margin(time),
            DecimalBytes(bytes as u64).to_string(),
            format!("{:.1}", bytes as f64 / row.items as f64),
        ])
    });
    [cells(["tree", "build ms", "memory", "bytes a primitive"])].into_iter().chain(rows).collect()
}

fn change(change: &Change) -> Vec<String> {
    let Change { scene, threads, contestant, task, ratio, p_value, verdict } = change;
    let [value, low, high] = [ratio.value, ratio.low, ratio.high].map(|r| 100.0 * (r - 1.0));
    let percent = format!("{value:+.1}% ({low:+.1} to {high:+.1})");
    let verdict = match verdict {
        Verdict::Faster => "faster",
        Verdict::Slower => "SLOWER",
        Verdict::Unclear => "within noise",
    };
    let (threads, task, p_value) = (threads.to_string(), task.to_string(), format!("{p_value:.4}"));
    cells([scene, &threads, contestant, &task, &percent, &p_value, verdict])
}

/// The decimals that show a value to three significant digits.
pub fn decimals(value: f64) -> usize {
    (2.0 - (value * 1.0005).log10().floor()).clamp(0.0, 6.0) as usize
}

/// A wide interval is too lopsided for one margin, so it is given by its ends.
fn with_margin(estimate: Estimate) -> String {
    let (Estimate { value, low, high }, decimals) = (estimate, decimals(estimate.value));
    match high < 1.5 * value {
        true => format!("{value:.decimals$} ± {:.decimals$}", estimate.margin()),
        false => format!("{value:.decimals$} ({low:.decimals$} to {high:.decimals$})"),
    }
}

fn cells<const N: usize>(texts: [&str; N]) -> Vec<String> {
    texts.map(Into::into).into()
}
