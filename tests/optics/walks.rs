//! What `explain` says of rays whose way can be worked out by hand.

use crate::scenes::*;
use frazil::explain::{Aim, Ending, Outcome, Walk, cross_section, explain};

fn walk(scene: &str, from: [f64; 3], toward: [f64; 3]) -> Walk {
    explain(&shot(scene).world, Aim::Line { from, toward }, 20).unwrap()
}

/// Along z through plates: a material, and the depths of the two faces.
fn through(materials: String, plates: &[(&str, f64, f64)]) -> Walk {
    let plate = |&(material, front, back): &(&str, f64, f64)| {
        block(
            material,
            [0.0, 0.0, (front + back) / 2.0],
            [9.0 + back - front, 9.0 + back - front, back - front],
            "",
        )
    };
    walk(
        &(materials + &plates.iter().map(plate).collect::<String>()),
        [0.1, 0.2, -5.0],
        [0.1, 0.2, 0.0],
    )
}

fn hits(walk: &Walk) -> Vec<(bool, f32)> {
    walk.steps.iter().map(|step| (step.shaded, step.ior_after)).collect()
}

#[test]
fn the_surface_of_a_drink_inside_its_glass_is_a_false_hit() {
    let found = through(bar(), &[("g", 0.0, 1.0), ("w", 0.5, 2.0)]);
    assert_eq!(hits(&found), [(true, 1.5), (false, 1.5), (true, 1.333), (true, 1.0)]);
    assert_eq!((found.steps[1].media.len(), found.ending), (2, Ending::Escaped));
    for (step, distance) in found.steps.iter().zip([5.0, 5.5, 6.0, 7.0]) {
        assert_near(step.distance, distance, 1e-5);
    }
}

#[test]
fn every_hit_is_true_without_priorities() {
    let materials = dielectric("g", GLASS, 0, "") + &dielectric("w", WATER, 0, "");
    let found = through(materials, &[("g", 0.0, 1.0), ("w", 0.5, 2.0)]);
    assert_eq!(hits(&found), [(true, 1.5), (true, 1.5), (true, 1.333), (true, 1.0)]);
}

#[test]
fn flush_faces_are_two_steps_of_one_interface() {
    let found = through(bar(), &[("g", 0.0, 1.0), ("w", 1.0, 2.0)]);
    assert_eq!(found.steps.iter().map(|step| step.interface).collect::<Vec<_>>(), [1, 2, 2, 3]);
    let shaded = found.steps.iter().filter(|step| step.shaded);
    let indices: Vec<_> = shaded.map(|step| (step.ior_before, step.ior_after)).collect();
    assert_eq!(indices, [(1.0, 1.5), (1.5, 1.333), (1.333, 1.0)]);
}

#[test]
fn a_ray_that_starts_trapped_in_a_cube_is_reflected_until_the_limit() {
    let found =
        walk(&(bar() + &block("g", [0.0; 3], [2.0; 3], "")), [0.1, 0.4, 0.7], [1.1, 1.4, 1.7]);
    assert_eq!(
        (found.media[0].name.as_str(), found.steps.len(), found.ending),
        ("g", 20, Ending::StepLimit)
    );
    assert!(
        found
            .steps
            .iter()
            .all(|step| step.outcome == Outcome::TotallyReflected && step.media == found.media)
    );
}

#[test]
fn a_ball_far_from_the_origin_bends_a_ray_by_snells_law() {
    let scene = bar()
        + &ball("g", [1e6, 0.0, 0.0], 1.0)
        + &diffuse("sand", 0.5)
        + &floor("sand", -3.0, 4e6);
    let found = walk(&scene, [1e6 + 0.6, 5.0, 0.0], [1e6 + 0.6, 0.0, 0.0]);
    assert_near(found.steps[0].point[0] - 1e6, 0.6, 1e-5);
    assert_near(found.steps[1].distance, 4.2 + 2.0 * (0.6 / GLASS).asin().cos(), 1e-5);
    assert_eq!((found.steps.len(), found.ending), (3, Ending::Stopped));
}

#[test]
fn names_stay_text_in_a_drawing() {
    let shot =
        shot(&(dielectric("g", GLASS, 0, "") + &block("g", [0.0; 3], [1.0; 3], "name = '<b>&'")));
    let aim = Aim::Line { from: [-3.0, 0.5, 0.1], toward: [0.0, 0.0, 0.1] };
    let drawing = cross_section(&shot.world, &explain(&shot.world, aim, 20).unwrap());
    assert!(drawing.contains("&lt;b&gt;&amp;") && !drawing.contains("<b>"));
}
