//! Sampling that leaves less noise than independent random choices would.

use crate::scenes::*;

/// The standard deviation of the pixels of an even image, as a share of their mean.
fn grain(pixels: &[[f32; 3]]) -> f64 {
    let level = mean(pixels);
    let squares: f64 = pixels.iter().map(|&pixel| (mean(&[pixel]) / level - 1.0).powi(2)).sum();
    (squares / pixels.len() as f64).sqrt()
}

#[test]
fn the_reflections_of_a_pile_of_panes_are_stratified_together() {
    let panes = [0.0, -1.0, -2.0].map(|y| block("g", [0.0, y, 0.0], [90.0, 0.5, 90.0], ""));
    let text = looking_down(3.0, 1.0) + WHITE_SKY + &bar() + &panes.concat();
    let image = pixels(
        &shot(&(text + &diffuse("black", 0.0) + &floor("black", -3.0, 99.0))),
        [16, 16],
        256,
    );
    // Stokes's 6R / (1 + 5R). Independent choices would leave a grain of 12.5%.
    assert_near(mean(&image), 0.2, 0.01);
    assert!(grain(&image) < 0.045, "{}", grain(&image));
}

#[test]
fn a_reflection_that_leads_to_a_lamp_is_taken_more_often_than_fresnel_would() {
    let text = looking_down(3.0, 0.1) + LAMP + &lamp([0.0, 5.0, 0.0], 2.0) + &bar();
    let image = pixels(&shot(&(text + &block("i", [0.0; 3], [9.0, 0.5, 9.0], ""))), [16, 16], 16);
    let once = reflectance(1.0, ICE, 0.0);
    // By Fresnel's chance alone, most pixels would have no reflection among so few samples.
    assert_near(mean(&image), 2.0 * once / (1.0 + once), 0.03);
    assert!(grain(&image) < 0.25, "{}", grain(&image));
}

#[test]
fn steering_does_not_let_the_weights_of_a_long_chain_run_away() {
    let panes: String = (0..30)
        .map(|at| block("g", [0.0, -0.02 * f64::from(at), 0.0], [3.0, 0.01, 3.0], ""))
        .collect();
    let text = looking_down(3.0, 0.1)
        + LAMP
        + &bar()
        + &panes
        + &floor("lamp", -4.0, 2.0)
        + &lamp([0.0, 5.0, 0.0], 2.0);
    // Both lamps are as bright, so the weights of the ways to them must add up to 1.
    let image = pixels(&shot(&text), [16, 16], 64);
    assert_near(mean(&image), 1.0, 0.01);
    assert!(grain(&image) < 0.1, "{}", grain(&image));
}

/// A floor under a point light that gives it a radiance of 1, with more such lights in a row far
/// off.
fn under_one_of(lights: u32) -> Vec<[f32; 3]> {
    let light = |at: u32| {
        let (x, intensity) = (1000 * at, 2.0 * std::f64::consts::PI);
        format!("[[lights]]\ntype = 'point'\nposition = [{x}, 1, 0]\nintensity = {intensity}\n")
    };
    let text = looking_down(0.5, 0.01) + &diffuse("grey", 0.5) + &floor("grey", 0.0, 1e6);
    let far_end = ball("grey", [f64::from(1000 * lights), -9.0, 0.0], 1.0);
    pixels(&shot(&(text + &far_end + &(0..lights).map(light).collect::<String>())), [32, 32], 16)
}

#[test]
fn a_point_takes_most_of_its_samples_from_the_light_that_is_near_it() {
    // Choosing among them evenly would leave a grain of 25% and of 150%.
    for (lights, most_grain) in [(10, 0.08), (40, 0.6)] {
        let image = under_one_of(lights);
        assert_near(mean(&image), 1.0, 0.04);
        assert!(grain(&image) < most_grain, "{} among {lights}", grain(&image));
    }
}
