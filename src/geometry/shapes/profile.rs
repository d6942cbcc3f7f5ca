//! From the points of a lathe's profile to an outline with normals. x is the radius.

use ultraviolet::DVec2;

/// A bend whose cosine is less than this, about 35 degrees, is a corner.
const CORNER_COSINE: f64 = 0.82;
/// The angle of one step of a fillet: 7.5 degrees.
const FILLET_STEP: f64 = std::f64::consts::PI / 24.0;

/// A point of an outline. A corner is two of these at one position, each with its own normal.
#[derive(Clone, Copy)]
pub struct OutlinePoint {
    pub point: DVec2,
    /// Of any length.
    pub normal: DVec2,
}

/// The closed outline, counter-clockwise. It is empty if the profile encloses nothing.
pub fn outline(profile: &[[f64; 2]], rounding: f64) -> Vec<OutlinePoint> {
    let points = polygon(profile);
    let count = points.len();
    let bends: Vec<Bend> = (0..count)
        .map(|i| Bend::new(points[(i + count - 1) % count], points[i], points[(i + 1) % count]))
        .collect();
    let mut outline_points: Vec<OutlinePoint> = Vec::new();
    for (i, bend) in bends.iter().enumerate() {
        // Two fillets that would overrun the side between them share it in proportion.
        let room = |side: DVec2, other: &Bend| side.mag() / (bend.setback + other.setback);
        let radius = rounding
            .min(room(bend.before, &bends[(i + count - 1) % count]))
            .min(room(bend.after, &bends[(i + 1) % count]));
        outline_points.extend(bend.outline_points(radius));
    }
    // Fillets that meet must do so exactly, or leave a ring of slivers.
    for i in 1..outline_points.len() {
        if (outline_points[i].point - outline_points[i - 1].point).mag() < 1e-9 * rounding {
            outline_points[i].point = outline_points[i - 1].point;
        }
    }
    outline_points.extend(outline_points.first().copied());
    outline_points
}

/// The profile as a counter-clockwise polygon, closed along the axis unless it is a loop.
fn polygon(profile: &[[f64; 2]]) -> Vec<DVec2> {
    let mut points: Vec<DVec2> = profile.iter().map(|&point| point.into()).collect();
    if let [first, .., last] = points[..]
        && first != last
    {
        points.insert(0, DVec2::new(0.0, first.y));
        points.push(DVec2::new(0.0, last.y));
    }
    points.dedup();
    if points.first() == points.last() {
        points.pop();
    }
    let next = points.iter().cycle().skip(1);
    let area: f64 = points.iter().zip(next).map(|(a, b)| (a.x + b.x) * (b.y - a.y)).sum();
    if area == 0.0 {
        points.clear();
    } else if area < 0.0 {
        points.reverse();
    }
    points
}

/// A point of the polygon, with the sides that arrive and leave.
struct Bend {
    point: DVec2,
    before: DVec2,
    after: DVec2,
    /// Radians, positive to the left.
    turn: f64,
    /// How much of each side a fillet of radius 1 takes; zero where there is to be none.
    setback: f64,
}

impl Bend {
    fn new(previous: DVec2, point: DVec2, next: DVec2) -> Self {
        let (mut before, mut after) = (point - previous, next - point);
        // At a pole the surface goes on as its own mirror image.
        if point.x == 0.0 && previous.x == 0.0 {
            before = DVec2::new(after.x, -after.y);
        } else if point.x == 0.0 && next.x == 0.0 {
            after = DVec2::new(before.x, -before.y);
        }
        let turn = libm::atan2(before.x * after.y - before.y * after.x, before.dot(after));
        let filleted = point.x > 0.0 && libm::cos(turn) < CORNER_COSINE;
        let setback = if filleted { libm::tan(turn.abs() / 2.0) } else { 0.0 };
        Self { point, before, after, turn, setback }
    }

    fn outline_points(&self, radius: f64) -> Vec<OutlinePoint> {
        let outward = |side: DVec2| DVec2::new(side.y, -side.x);
        let here = |side: DVec2| OutlinePoint { point: self.point, normal: outward(side) };
        if libm::cos(self.turn) >= CORNER_COSINE {
            // Weighted by length, so that a long, straight wall keeps its own normal.
            return vec![here(self.before + self.after)];
        }
        if radius * self.setback == 0.0 {
            return vec![here(self.before), here(self.after)];
        }
        let (ahead, onward) = (self.before.normalized(), self.after.normalized());
        let [start, end] = [-ahead, onward].map(|way| self.point + way * (radius * self.setback));
        let steps = (self.turn.abs() / FILLET_STEP).round() as usize;
        let outline_point = |step: usize| {
            let (sin, cos) = libm::sincos(self.turn * step as f64 / steps as f64);
            let normal = outward(ahead) * cos + ahead * sin;
            let arc = start + (normal - outward(ahead)) * radius.copysign(self.turn);
            let point = if step == steps { end } else { arc };
            let on_axis = point.x < 1e-9 * radius;
            OutlinePoint { point: DVec2::new(if on_axis { 0.0 } else { point.x }, point.y), normal }
        };
        (0..=steps).map(outline_point).collect()
    }
}
