//! One SVG: rows of bar charts for each case, then rows of curves for each sweep.

use crate::bench::results::{BVH_CRATE, Case, EMBREE, Results, SCALAR, Task};
use crate::bench::tables::decimals;
use indicatif::HumanCount;
use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type Drawn<T = ()> = Result<T, DrawingAreaErrorKind<std::io::Error>>;

const WIDTH: u32 = 1200;
const ROW_HEIGHT: u32 = 340;
const NAMES_WIDTH: u32 = 130;
const TASKS_PER_ROW: usize = 5;
const FONT: &str = "sans-serif";

/// Cases that differ only in their number of threads, or of bubbles.
struct Sweep<'a> {
    title: String,
    axis: &'static str,
    points: Vec<(f64, &'a Case)>,
}

pub fn draw(results: &Results) -> Drawn<String> {
    let (sweeps, mut svg) = (sweeps(&results.cases), String::new());
    let rows_for = |case: &Case| -> Vec<Vec<Task>> {
        case.tasks().chunks(TASKS_PER_ROW).map(<[_]>::to_vec).collect()
    };
    let firsts = sweeps.iter().map(|sweep| sweep.points[0].1);
    let count = results.cases.iter().chain(firsts).flat_map(rows_for).count().max(1);
    {
        let page = SVGBackend::with_string(&mut svg, (WIDTH, ROW_HEIGHT * count as u32 + 24));
        let page = page.into_drawing_area();
        page.fill(&WHITE)?;
        let (body, foot) = page.split_vertically(ROW_HEIGHT * count as u32);
        let rows = body.split_evenly((count, 1));
        let mut rows = rows.iter();
        for case in &results.cases {
            for (tasks, row) in rows_for(case).iter().zip(&mut rows) {
                bars(case, tasks, row)?;
            }
        }
        for sweep in &sweeps {
            for (tasks, row) in rows_for(sweep.points[0].1).iter().zip(&mut rows) {
                curves(sweep, tasks, row)?;
            }
        }
        let (frazil, processor) = (&results.build.frazil, &results.machine.processor);
        let note =
            format!("frazil {frazil} on {processor}. More is faster. Whiskers are 95% intervals.");
        foot.draw_text(&note, &(FONT, 14).into(), (10, 4))?;
        page.present()?;
    }
    Ok(svg)
}

fn sweeps(cases: &[Case]) -> Vec<Sweep<'_>> {
    let mut sweeps: Vec<Sweep> = Vec::new();
    for case in cases {
        let by_threads = (format!("{}, by threads", case.name()), "threads", case.threads as f64);
        let by_bubbles = case.bubbles.map(|count| {
            (format!("By bubbles (threads: {})", case.threads), "bubbles", count.into())
        });
        for (title, axis, place) in by_bubbles.into_iter().chain([by_threads]) {
            match sweeps.iter_mut().find(|sweep| sweep.title == title) {
                Some(sweep) => sweep.points.push((place, case)),
                None => sweeps.push(Sweep { title, axis, points: vec![(place, case)] }),
            }
        }
    }
    sweeps.iter_mut().for_each(|sweep| sweep.points.sort_by(|a, b| a.0.total_cmp(&b.0)));
    sweeps.retain(|sweep| sweep.points[0].0 < sweep.points[sweep.points.len() - 1].0);
    sweeps
}

/// A titled row: a margin for the contestants' names, and a panel for each task.
fn panels<'a>(row: &Area<'a>, title: &str, tasks: &[Task]) -> Drawn<(Area<'a>, Vec<Area<'a>>)> {
    let (head, body) = row.split_vertically(34);
    let title = title.replace(char::is_control, " ");
    head.draw_text(&title, &(FONT, 21, FontStyle::Bold).into(), (10, 10))?;
    let (names, rest) = body.split_horizontally(NAMES_WIDTH);
    let panels = rest.split_evenly((1, TASKS_PER_ROW)).into_iter().zip(tasks);
    let titled = panels.map(|(panel, task)| {
        panel.draw_text(&format!("{task}, {}", task.unit()), &(FONT, 17).into(), (10, 4))?;
        Ok(panel.margin(26, 8, 10, 10))
    });
    Ok((names.margin(26, 8, 0, 0), titled.collect::<Drawn<_>>()?))
}

fn bars(case: &Case, tasks: &[Task], row: &Area) -> Drawn {
    let ((margin, panels), names) = (panels(row, &case.title(), tasks)?, case.contestants());
    let pitch = (margin.dim_in_pixel().1 as i32 / names.len().max(1) as i32).min(36);
    let middle = |place: usize| place as i32 * pitch + pitch / 2;
    for (place, name) in names.iter().enumerate() {
        margin.draw_text(name, &label(HPos::Right), (NAMES_WIDTH as i32, middle(place)))?;
    }
    for (task, panel) in tasks.iter().copied().zip(panels) {
        let rates: Vec<_> = names.iter().map(|name| Some(case.find(name, task)?.rate)).collect();
        // One wild interval must not flatten every bar, so whiskers may be cut short.
        let most =
            rates.iter().flatten().map(|rate| rate.high.min(1.3 * rate.value)).fold(0.0, f64::max);
        let x = |rate: f64| (rate.min(most) / most * f64::from(panel.dim_in_pixel().0 - 44)) as i32;
        for (place, (name, rate)) in names.iter().zip(rates).enumerate() {
            let (Some(rate), y, half) = (rate, middle(place), pitch * 2 / 5) else { continue };
            panel.draw(&Rectangle::new(
                [(0, y - half), (x(rate.value), y + half)],
                colour(name).filled(),
            ))?;
            panel.draw(&PathElement::new([(x(rate.low), y), (x(rate.high), y)], BLACK))?;
            let figure = format!("{:.*}", decimals(rate.value), rate.value);
            panel.draw_text(&figure, &label(HPos::Left), (x(rate.high) + 5, y))?;
        }
    }
    Ok(())
}

/// The contestants of the best instruction set only: more curves could not be told apart.
fn curves(sweep: &Sweep, tasks: &[Task], row: &Area) -> Drawn {
    let ((margin, panels), mut names) =
        (panels(row, &sweep.title, tasks)?, sweep.points[0].1.contestants());
    let isa = |name: &str| name.split_once('/').map(|(_, isa)| isa.to_owned());
    let best = names.iter().find_map(|name| isa(name));
    names.retain(|name| isa(name).is_none() || isa(name) == best);
    for (name, y) in names.iter().zip((10..).step_by(22)) {
        margin.draw(&Rectangle::new([(10, y - 5), (20, y + 5)], colour(name).filled()))?;
        margin.draw_text(name, &label(HPos::Left), (26, y))?;
    }
    let places: Vec<_> = sweep.points.iter().map(|point| point.0).collect();
    for (task, panel) in tasks.iter().copied().zip(panels) {
        let curve = |name: &str| -> Vec<_> {
            let rate = |&(x, case): &(f64, &Case)| Some((x, case.find(name, task)?.rate));
            sweep.points.iter().filter_map(rate).collect()
        };
        let rates = names.iter().flat_map(|name| curve(name)).map(|(_, rate)| rate.value);
        let Some(top) = rates.reduce(f64::max).map(|most| 1.15 * most) else { continue };
        let across = (places[0] / 1.1..places[places.len() - 1] * 1.1).log_scale();
        let mut chart = ChartBuilder::on(&panel)
            .margin_right(18)
            .x_label_area_size(38)
            .y_label_area_size(34)
            .build_cartesian_2d(across.with_key_points(places.clone()), 0.0..top)?;
        chart
            .configure_mesh()
            .max_light_lines(0)
            .y_labels(6)
            .label_style((FONT, 13))
            .x_desc(sweep.axis)
            .x_label_formatter(&|&x| HumanCount(x.round() as u64).to_string())
            .draw()?;
        for name in &names {
            let (curve, colour) = (curve(name), colour(name));
            let line: Vec<_> = curve.iter().map(|&(x, rate)| (x, rate.value)).collect();
            chart.draw_series([PathElement::new(line, colour.stroke_width(2))])?;
            chart.draw_series(
                curve.iter().map(|&(x, rate)| Circle::new((x, rate.value), 3, colour.filled())),
            )?;
            let whiskers = curve.iter().map(|&(x, rate)| [(x, rate.low), (x, rate.high.min(top))]);
            chart.draw_series(whiskers.map(|ends| PathElement::new(ends, colour)))?;
        }
    }
    Ok(())
}

fn label(side: HPos) -> TextStyle<'static> {
    TextStyle::from((FONT, 15)).pos(Pos::new(side, VPos::Center))
}

/// Okabe and Ito's palette, which the colour-blind can tell apart.
fn colour(contestant: &str) -> RGBColor {
    match contestant.split('/').next() {
        Some(SCALAR) => RGBColor(150, 150, 150),
        Some(BVH_CRATE) => RGBColor(230, 159, 0),
        Some(EMBREE) => RGBColor(213, 94, 0),
        Some("packet") => RGBColor(86, 180, 233),
        Some("stream") => RGBColor(0, 158, 115),
        _ => RGBColor(0, 114, 178),
    }
}
