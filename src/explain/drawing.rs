//! A walk as an SVG cross-section. Media are painted from loser to winner, so the colour at each
//! point is that of the medium which exists there, and the outlines show what was modelled.

use super::slice::{Outline, Plane};
use super::{Ending, Walk};
use crate::simd::One;
use crate::world::World;
use std::collections::BTreeSet;
use std::fmt::{self, Display, Formatter};
use ultraviolet::{DVec2, DVec3};

/// The page, less the legend below it, in pixels.
const WIDTH: f64 = 800.0;
const HEIGHT: f64 = 560.0;
const MARGIN: f64 = 50.0;
const LINE: f64 = 22.0;
const MOST_NUMBERED: usize = 1000;
const MOST_LEGEND_ROWS: usize = 12;
const FILLS: [&str; 8] =
    ["#a8d8c8", "#f6d08a", "#b9d4f4", "#e3c2e8", "#f4b6ad", "#d5e39b", "#c9c4b8", "#9fdbe8"];
const RAY: &str = "#c2271d";

struct Drawing<'a> {
    world: &'a World,
    walk: &'a Walk,
    plane: Plane,
    /// Each object that the plane cuts, with its medium, in the order of painting.
    cuts: Vec<(u32, Outline)>,
    /// The point of the plane in the middle of the page.
    middle: DVec2,
    pixels_per_unit: f64,
}

/// Draws a walk that [`explain`](super::explain) made in this world, as SVG.
pub fn cross_section(world: &World, walk: &Walk) -> String {
    let plane = Plane::of(walk, world);
    let cut = |(index, object)| {
        (world.surface::<One>((index as u32).into()).medium.get(), plane.cut(object, world))
    };
    let mut cuts: Vec<(u32, Outline)> = world.objects.iter().enumerate().map(cut).collect();

    // The page frames the solids that were met. A floor or a far lamp would shrink them to a dot.
    let met: BTreeSet<usize> = walk.steps.iter().map(|step| step.object_index).collect();
    let solids = met.iter().map(|&object| &cuts[object]).filter(|cut| cut.0 > 0);
    let mut points: Vec<DVec2> = solids.flat_map(|cut| extremes(&cut.1)).collect();
    if points.is_empty() {
        let stops = walk.steps.iter().map(|step| step.point).chain([walk.from]);
        points.extend(stops.map(|point| plane.project(DVec3::from(point) - world.origin)));
    }
    let least = points.iter().fold(points[0], |least, &point| least.min_by_component(point));
    let most = points.iter().fold(points[0], |most, &point| most.max_by_component(point));
    let fit = (DVec2::new(WIDTH, HEIGHT) - DVec2::broadcast(2.0 * MARGIN)) / (most - least);
    let pixels_per_unit = Some(fit.component_min()).filter(|fit| fit.is_finite()).unwrap_or(MARGIN);

    cuts.retain(|(_, outline)| !outline.lines.is_empty() || !outline.circles.is_empty());
    cuts.sort_by_key(|cut| std::cmp::Reverse(cut.0));
    Drawing { world, walk, plane, cuts, middle: (least + most) * 0.5, pixels_per_unit }.to_string()
}

fn extremes(outline: &Outline) -> impl Iterator<Item = DVec2> {
    let corners = |&(centre, radius): &(DVec2, f64)| {
        [-radius, radius].map(|by| centre + DVec2::broadcast(by))
    };
    outline.lines.iter().flatten().copied().chain(outline.circles.iter().flat_map(corners))
}

/// XML has no way at all to write most control characters.
fn escaped(text: &str) -> String {
    let text = text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    text.replace(|c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'), "\u{fffd}")
}

impl Display for Drawing<'_> {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let mut media: Vec<u32> =
            self.cuts.iter().map(|cut| cut.0).filter(|&medium| medium > 0).collect();
        media.dedup();
        media.reverse();
        let height = HEIGHT + LINE * (media.len().clamp(4, MOST_LEGEND_ROWS) + 1) as f64;
        writeln!(
            out,
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" viewBox="0 0 {WIDTH} {height}" font-family="sans-serif" font-size="13">"#
        )?;
        writeln!(out, r#"<rect width="{WIDTH}" height="{height}" fill="white"/>"#)?;
        writeln!(out, r#"<svg width="{WIDTH}" height="{HEIGHT}">"#)?;
        self.objects(out, &media)?;
        self.ray(out)?;
        writeln!(out, "</svg>")?;
        self.legend(out, &media)?;
        writeln!(out, "</svg>")
    }
}

impl Drawing<'_> {
    fn on_page(&self, point: DVec2) -> DVec2 {
        (point - self.middle) * self.pixels_per_unit + DVec2::new(WIDTH, HEIGHT) * 0.5
    }

    /// Where a point in the user's frame falls.
    fn place(&self, point: impl Into<DVec3>) -> DVec2 {
        self.on_page(self.plane.project(point.into() - self.world.origin))
    }

    fn path_data(&self, outline: &Outline) -> String {
        let lines = outline
            .lines
            .iter()
            .map(|line| polyline(line.iter().map(|&point| self.on_page(point))));
        let circles = outline.circles.iter().map(|&(centre, radius)| {
            let (DVec2 { x, y }, r) = (self.on_page(centre), radius * self.pixels_per_unit);
            let half = |end: f64| format!("A{r:.2} {r:.2} 0 0 0 {end:.2} {y:.2}");
            format!("M{:.2} {y:.2}{}{}", x - r, half(x + r), half(x - r))
        });
        lines.chain(circles).collect()
    }

    fn objects(&self, out: &mut Formatter, media: &[u32]) -> fmt::Result {
        for (medium, outline) in &self.cuts {
            if let Ok(place) = media.binary_search(medium) {
                let (data, fill) = (self.path_data(outline), FILLS[place % FILLS.len()]);
                writeln!(out, r#"<path d="{data}" fill="{fill}"/>"#)?;
            }
        }
        self.cuts.iter().try_for_each(|(medium, outline)| {
            let (data, width) = (self.path_data(outline), if *medium == 0 { 3.0 } else { 0.6 });
            writeln!(
                out,
                r##"<path d="{data}" fill="none" stroke="#444" stroke-width="{width}"/>"##
            )
        })
    }

    fn ray(&self, out: &mut Formatter) -> fmt::Result {
        let Walk { from, direction, steps, ending, .. } = self.walk;
        let mut stops: Vec<DVec3> = [*from]
            .into_iter()
            .chain(steps.iter().map(|step| step.point))
            .map(DVec3::from)
            .collect();
        if *ending == Ending::Escaped {
            let (last, heading) =
                (stops[steps.len()], steps.last().map_or(*direction, |step| step.direction));
            stops.push(last + DVec3::from(heading) * (2.0 * WIDTH / self.pixels_per_unit));
        }
        let data = polyline(stops.iter().map(|&stop| self.place(stop)));
        writeln!(out, r#"<path d="{data}" fill="none" stroke="{RAY}" stroke-width="1.6"/>"#)?;
        let numbered = steps.iter().take(MOST_NUMBERED);
        let mut taken: Vec<DVec2> = numbered.map(|step| self.place(step.point)).collect();
        for (step, number) in steps.iter().zip(1..) {
            let at = self.place(step.point);
            marker(out, at, step.shaded)?;
            if number > MOST_NUMBERED {
                continue;
            }
            let places =
                [[0.0, -16.0], [0.0, 16.0], [0.0, -32.0], [0.0, 32.0], [20.0, 0.0], [-20.0, 0.0]];
            let is_free = |place: &DVec2| taken.iter().all(|&other| (other - *place).mag() > 15.0);
            if let Some(place) = places.map(|by| at + DVec2::from(by)).into_iter().find(is_free) {
                let (x, y, name) = (place.x, place.y + 4.5, escaped(&step.object));
                writeln!(
                    out,
                    r#"<text x="{x:.1}" y="{y:.1}" text-anchor="middle" font-weight="bold"><title>{name}</title>{number}</text>"#
                )?;
                taken.push(place);
            }
        }
        Ok(())
    }

    fn legend(&self, out: &mut Formatter, media: &[u32]) -> fmt::Result {
        let summaries = self.world.summary().media;
        let row = |place: usize| HEIGHT + LINE * (place + 1) as f64;
        for (place, &medium) in media.iter().enumerate().take(MOST_LEGEND_ROWS) {
            let (y, fill, medium) =
                (row(place), FILLS[place % FILLS.len()], &summaries[medium as usize - 1]);
            writeln!(
                out,
                r##"<rect x="20" y="{}" width="22" height="14" fill="{fill}" stroke="#444" stroke-width="0.6"/>"##,
                y - 12.0
            )?;
            let (name, priority, ior) = (escaped(&medium.name), medium.priority, medium.ior);
            writeln!(
                out,
                r#"<text x="50" y="{y}">{name}: priority {priority}, index {ior}</text>"#
            )?;
        }
        let heights = self
            .walk
            .steps
            .iter()
            .map(|step| self.plane.height(DVec3::from(step.point) - self.world.origin));
        let is_flat =
            heights.fold(0.0, |most, height| height.abs().max(most)) * self.pixels_per_unit < 2.0;
        let width = format!("{:.2e}", WIDTH / self.pixels_per_unit).parse().unwrap_or(f64::NAN);
        let width = format!("The drawing is {width} units wide.");
        let caveat = if is_flat { "" } else { "The ray leaves the plane of the cut." };
        for (place, note) in ["true hit", "false hit", &width, caveat].into_iter().enumerate() {
            writeln!(out, r#"<text x="530" y="{}">{note}</text>"#, row(place))?;
        }
        (0..2).try_for_each(|place| marker(out, DVec2::new(516.0, row(place) - 4.5), place == 0))
    }
}

fn polyline(points: impl Iterator<Item = DVec2>) -> String {
    let verbs = ['M'].into_iter().chain(std::iter::repeat('L'));
    verbs.zip(points).map(|(verb, DVec2 { x, y })| format!("{verb}{x:.2} {y:.2}")).collect()
}

fn marker(out: &mut Formatter, DVec2 { x, y }: DVec2, is_true: bool) -> fmt::Result {
    let fill = if is_true { RAY } else { "white" };
    writeln!(
        out,
        r#"<circle cx="{x:.1}" cy="{y:.1}" r="3.5" fill="{fill}" stroke="{RAY}" stroke-width="1.4"/>"#
    )
}
