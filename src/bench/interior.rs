//! A generated room, for the mix of sizes that real interiors have: walls that span the view, slats
//! and rails hundreds of times as long as they are wide, and finely divided ornaments. It is turned
//! off the axes, as boxes fit it worst that way.

use crate::geometry::shapes::Waves;
use crate::scene::{CameraSpec, Geometry, Light, Material, ObjectSpec, SceneBuilder, Transform};
use ultraviolet::{DRotor3, DVec3};

const TURN_DEGREES: f64 = 30.0;

pub fn builder() -> SceneBuilder {
    let turned = |point: [f64; 3]| {
        DRotor3::from_rotation_xz(-TURN_DEGREES.to_radians()) * DVec3::from(point)
    };
    let placed = |geometry: Geometry, material: &str, places: Vec<[f64; 3]>| {
        let copies = places.into_iter().map(|place| Transform::at(turned(place)));
        ObjectSpec::new(geometry).material(material).rotate([0.0, TURN_DEGREES, 0.0]).copies(copies)
    };
    let row =
        |count: u32, place: fn(f64) -> [f64; 3]| (0..count).map(f64::from).map(place).collect();
    let rod = Geometry::Cylinder { radius: 0.012, height: 1.0, rounding: 0.0 };
    let waves = Some(Waves { height: 0.004, size: 0.05, seed: 0 });
    let ornament = Geometry::Box { size: DVec3::broadcast(0.2), rounding: 0.08, waves };

    let mut builder = SceneBuilder::new();
    builder
        .size([960, 540])
        .camera(CameraSpec::new(turned([1.6, 1.5, 3.7]), turned([-0.5, 1.1, -2.0])))
        .light(Light::Point { position: turned([0.5, 2.1, 0.5]), intensity: [8.0; 3] })
        .material(Material::diffuse("plaster", [0.6; 3]))
        .material(Material::diffuse("wood", [0.4, 0.25, 0.12]))
        .material(Material::diffuse("glaze", [0.15, 0.3, 0.5]));
    for object in [
        placed(Geometry::cuboid([6.0, 3.0, 8.0]), "plaster", vec![[0.0, 1.5, 0.0]]),
        // Floorboards, a blind and a balustrade.
        placed(
            Geometry::cuboid([0.11, 0.02, 7.9]),
            "wood",
            row(49, |at| [0.12 * at - 2.88, 0.02, 0.0]),
        ),
        placed(
            Geometry::cuboid([4.0, 0.004, 0.04]),
            "plaster",
            row(60, |at| [0.0, 0.8 + 0.03 * at, -3.8]),
        ),
        placed(rod, "wood", row(50, |at| [-1.6, 0.54, 0.11 * at - 3.0])),
        placed(Geometry::cuboid([0.06, 0.04, 5.6]), "wood", vec![[-1.6, 1.05, -0.3]]),
        // A shelf, and what stands on it.
        placed(Geometry::cuboid([2.4, 0.04, 0.5]), "wood", vec![[0.3, 0.8, 0.0]]),
        placed(ornament, "glaze", row(6, |at| [0.4 * at - 0.7, 0.93, 0.0])),
    ] {
        builder.object(object);
    }
    builder
}
