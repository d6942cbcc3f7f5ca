//! Scale, then turn, then position.

use super::format::{CopyEntry, ObjectEntry};
use super::source::Place;
use crate::error::Result;
use crate::math::Affine;
use ultraviolet::{DMat3, DVec3};

/// Where one copy of an object goes.
#[derive(Clone, Copy)]
pub struct Placement {
    pub transform: Affine,
    /// The same without the scale.
    pub frame: Affine,
}

/// One placement for each copy, or just the object's own.
pub fn placements(entry: &ObjectEntry, place: Place) -> Result<Vec<Placement>> {
    let own = Placement::new(entry.placement(), place)?;
    let Some(copies) = &entry.copies else { return Ok(vec![own]) };
    let place = place.key("copies");
    if copies.is_empty() {
        return Err(place.error("the list of copies is empty", "add a copy, or remove `copies`"));
    }
    let of_copy = |(index, &copy)| Ok(own.then(Placement::new(copy, place.item(index))?));
    copies.iter().enumerate().map(of_copy).collect()
}

impl Placement {
    fn new(entry: CopyEntry, place: Place) -> Result<Self> {
        place.not_both("rotate", "look_at")?;
        let translation = entry.position.map_or(DVec3::zero(), DVec3::from);
        let scale = DVec3::from(entry.scale.map_or([1.0; 3], |scale| scale.0.map(f64::from)));
        if scale.abs().component_min() < 1e-12 {
            let cure = "use factors of at least 1e-12 in size; 1 changes nothing";
            return Err(place.key("scale").error("a scale of zero flattens the object", cure));
        }
        let turn = match entry.look_at.map(|target| DVec3::from(target) - translation) {
            Some(toward) if toward.mag() == 0.0 => {
                let fault = "the object looks at its own position";
                return Err(place.key("look_at").error(fault, "name another point"));
            }
            Some(toward) => facing(toward.normalized()),
            None => rotation(entry.rotate.map_or(DVec3::zero(), DVec3::from)),
        };
        Ok(Self {
            transform: Affine { linear: turn * DMat3::from_nonuniform_scale(scale), translation },
            frame: Affine { linear: turn, translation },
        })
    }

    fn then(self, outer: Self) -> Self {
        let translation = outer.transform.point(self.transform.translation);
        Self {
            transform: Affine {
                linear: outer.transform.linear * self.transform.linear,
                translation,
            },
            frame: Affine { linear: outer.frame.linear * self.frame.linear, translation },
        }
    }

    /// How much each of the object's axes is stretched.
    pub fn stretch(&self) -> DVec3 {
        self.transform.linear.cols.map(|axis| axis.mag()).into()
    }

    /// The factor on all lengths, if spheres stay spheres.
    pub fn even_scale(&self) -> Option<f64> {
        let [x, y, z] = self.transform.linear.cols;
        let square = x.mag_sq();
        let faults = [y.mag_sq() - square, z.mag_sq() - square, x.dot(y), y.dot(z), z.dot(x)];
        faults.iter().all(|fault| fault.abs() <= 1e-9 * square).then(|| x.mag())
    }
}

/// About the fixed x, y and z axes, in that order.
fn rotation(degrees: DVec3) -> DMat3 {
    let about = |axis: usize| {
        let (sin, cos) = sin_cos(degrees[axis]);
        let (u, v) = ((axis + 1) % 3, (axis + 2) % 3);
        let mut turn = DMat3::identity();
        (turn.cols[u][u], turn.cols[u][v]) = (cos, sin);
        (turn.cols[v][u], turn.cols[v][v]) = (-sin, cos);
        turn
    };
    about(2) * about(1) * about(0)
}

/// Exact at right angles, so that faces which were flush stay flush.
fn sin_cos(degrees: f64) -> (f64, f64) {
    let (sin, cos) = libm::sincos((degrees % 360.0).to_radians());
    if degrees % 90.0 == 0.0 { (sin.round(), cos.round()) } else { (sin, cos) }
}

/// Takes +y to the unit vector `front` and keeps x level, so that a picture hangs upright.
fn facing(front: DVec3) -> DMat3 {
    let level = DVec3::unit_y().cross(front);
    let right = if level.mag() < 1e-12 { DVec3::unit_x() } else { level.normalized() };
    DMat3::new(right, front, right.cross(front))
}
