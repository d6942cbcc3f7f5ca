//! The affine maps that take each copy of an object into the scene.

use super::error::{At, BuildError, Built};
use super::ranges::REAL;
use crate::math::Affine;
use crate::scene::{ObjectSpec, Rotation, Transform};
use ultraviolet::{DMat3, DVec3};

/// Where one copy of an object goes.
#[derive(Clone, Copy, Debug)]
pub struct Placement {
    pub transform: Affine,
    /// The same without the scale.
    pub frame: Affine,
}

/// One placement for each copy, or just the object's own.
pub fn placements(spec: &ObjectSpec) -> Built<Vec<Placement>> {
    let own = Placement::new(spec.transform)?;
    let Some(copies) = &spec.copies else { return Ok(vec![own]) };
    if copies.is_empty() {
        let help = "add a copy, or remove `copies`";
        return Err(BuildError::new("the list of copies is empty", help).at("copies"));
    }
    let of_copy = |(index, &copy)| Ok(own.then(Placement::new(copy).at_item("copies", index)?));
    copies.iter().enumerate().map(of_copy).collect()
}

impl Placement {
    fn new(transform: Transform) -> Built<Self> {
        let Transform { scale, position: translation, .. } = transform;
        REAL.check_vector("position", translation)?;
        REAL.check_vector("scale", scale)?;
        if scale.abs().component_min() < 1e-12 {
            let help = "use factors of at least 1e-12 in size; 1 changes nothing";
            return Err(BuildError::new("a scale of zero flattens the object", help).at("scale"));
        }
        let turn = match transform.rotation {
            Rotation::Euler(degrees) => {
                REAL.check_vector("rotate", degrees)?;
                rotation(degrees)
            }
            Rotation::LookAt(target) => {
                REAL.check_vector("look_at", target)?;
                if (target - translation).mag() == 0.0 {
                    let problem = "the object looks at its own position";
                    return Err(BuildError::new(problem, "name another point").at("look_at"));
                }
                facing((target - translation).normalized())
            }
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
        let errors = [y.mag_sq() - square, z.mag_sq() - square, x.dot(y), y.dot(z), z.dot(x)];
        errors.iter().all(|error| error.abs() <= 1e-9 * square).then(|| x.mag())
    }
}

/// Euler angles: rotations about the fixed x, y and z axes, in that order.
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
