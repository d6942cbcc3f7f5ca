//! One row for each measurement.

use crate::bench::results::{Results, Task};
use serde::Serialize;
use std::io::{self, Write};

#[derive(Serialize)]
struct Row<'a> {
    version: u32,
    scene: String,
    threads: usize,
    triangles: usize,
    spheres: usize,
    contestant: &'a str,
    task: Task,
    items: usize,
    rounds: usize,
    unit: &'a str,
    rate: f64,
    rate_low: f64,
    rate_high: f64,
    speedup: Option<f64>,
    speedup_low: Option<f64>,
    speedup_high: Option<f64>,
    bytes: Option<usize>,
    nodes_per_ray: Option<f64>,
    primitives_per_ray: Option<f64>,
    lane_use: Option<f64>,
    over_embree: Option<f64>,
    over_embree_low: Option<f64>,
    over_embree_high: Option<f64>,
}

pub fn write(results: &Results, out: &mut dyn Write) -> io::Result<()> {
    let mut writer = csv::Writer::from_writer(out);
    for (case, row) in results.rows() {
        writer.serialize(Row {
            version: results.version,
            scene: as_text(&case.name()),
            threads: case.threads,
            triangles: case.triangles,
            spheres: case.spheres,
            contestant: &row.contestant,
            task: row.task,
            items: row.items,
            rounds: row.seconds.len(),
            unit: row.task.unit(),
            rate: row.rate.value,
            rate_low: row.rate.low,
            rate_high: row.rate.high,
            speedup: row.speedup.map(|speedup| speedup.value),
            speedup_low: row.speedup.map(|speedup| speedup.low),
            speedup_high: row.speedup.map(|speedup| speedup.high),
            bytes: row.bytes,
            nodes_per_ray: row.work_per_ray().map(|work_per_ray| work_per_ray.nodes),
            primitives_per_ray: row.work_per_ray().map(|work_per_ray| work_per_ray.primitives),
            lane_use: row.work_per_ray().map(|work_per_ray| work_per_ray.lane_use),
            over_embree: row.over_embree.map(|ratio| ratio.value),
            over_embree_low: row.over_embree.map(|ratio| ratio.low),
            over_embree_high: row.over_embree.map(|ratio| ratio.high),
        })?;
    }
    writer.flush()
}

/// A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first.
fn as_text(name: &str) -> String {
    let is_formula = name.trim_start().starts_with(['=', '+', '-', '@']);
    if is_formula { format!("'{name}") } else { name.into() }
}
