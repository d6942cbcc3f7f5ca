//! Stacks of wide plates before a lamp, whose transmittance follows from Fresnel's equations.

use crate::scenes::*;
use std::path::Path;

/// A material, and the depths of the two faces.
type Slab<'a> = (&'a str, f64, f64);

const TUMBLER: [Slab; 3] = [("g", 0.0, 1.0), ("w", 0.9, 2.1), ("g", 2.0, 3.0)];
const DRINK: [f64; 3] = [GLASS, WATER, GLASS];

/// How a stack is placed and seen.
#[derive(Clone, Copy)]
struct Pose {
    scale: f64,
    shift: f64,
    turn: [f64; 3],
    /// The sine of the angle between the view and the plates' normal.
    sine: f64,
}

const SQUARE_ON: Pose = Pose { scale: 1.0, shift: 0.0, turn: [0.0; 3], sine: 0.0 };

impl Pose {
    fn scene(self, materials: &str, slabs: &[Slab]) -> String {
        let Self { scale, shift, turn, sine } = self;
        let at = |x: f64, z: f64| turned([x, 0.0, z], turn).map(|along| along * scale + shift);
        let (eye, middle, up) =
            (at(-5.0 * sine.asin().tan(), -5.0), at(0.0, 0.0), turned([0.0, 1.0, 0.0], turn));
        let mut text = format!(
            "[camera]\nposition = {eye:?}\nlook_at = {middle:?}\nup = {up:?}\northographic = {scale}\n"
        );
        for &(material, front, back) in slabs {
            let size = [30.0, 30.0, 0.0].map(|side| (side + back - front) * scale);
            text += &block(
                material,
                at(0.0, (front + back) / 2.0),
                size,
                &format!("rotate = {turn:?}"),
            );
        }
        let facing = format!("size = {:?}\nlook_at = {middle:?}", [28.0 * scale; 2]);
        text + &object("rectangle", "lamp", at(0.0, 6.0), &facing) + materials + LAMP
    }

    /// Stokes: over a pile of clear boundaries, the ratios of reflected to transmitted light add
    /// up.
    fn transmittance(self, layers: &[f64]) -> f64 {
        let indices = [&[1.0], layers, &[1.0]].concat();
        let shares = indices.windows(2).map(|pair| reflectance(pair[0], pair[1], self.sine));
        1.0 / (1.0 + shares.map(|share| share / (1.0 - share)).sum::<f64>())
    }

    /// `layers` are the indices that light should meet between the camera and the lamp.
    #[track_caller]
    fn assert_acts_as(self, materials: &str, slabs: &[Slab], layers: &[f64]) {
        assert_near(brightness(&self.scene(materials, slabs)), self.transmittance(layers), 0.003);
    }
}

#[test]
fn a_plate_transmits_as_fresnel_says() {
    assert_near(SQUARE_ON.transmittance(&[GLASS]), 12.0 / 13.0, 1e-12);
    SQUARE_ON.assert_acts_as(&bar(), &[("g", 0.0, 1.0)], &[GLASS]);
}

#[test]
fn water_that_overlaps_its_glass_meets_it_with_no_gap_at_any_scale_and_place() {
    for (scale, shift) in [(1.0, 0.0), (1e-3, 0.0), (1e3, 0.0), (1.0, 1e4)] {
        Pose { scale, shift, ..SQUARE_ON }.assert_acts_as(&bar(), &TUMBLER, &DRINK);
    }
}

#[test]
fn water_flush_with_its_glass_meets_it_with_no_gap_at_any_angle() {
    let flush = [("g", 0.0, 1.0), ("w", 1.0, 2.3), ("g", 2.3, 3.0)];
    SQUARE_ON.assert_acts_as(&bar(), &flush, &DRINK);
    for turn in [[20.0, 35.0, 10.0], [-71.0, 8.0, 133.0]] {
        Pose { turn, sine: 0.5, ..SQUARE_ON }.assert_acts_as(&bar(), &flush, &DRINK);
    }
}

#[test]
fn air_in_ice_in_water_in_glass_gives_every_boundary_its_own_indices() {
    let slabs = [&TUMBLER[..], &[("i", 1.2, 1.8), ("a", 1.4, 1.6)]].concat();
    SQUARE_ON.assert_acts_as(&bar(), &slabs, &[GLASS, WATER, ICE, 1.0, ICE, WATER, GLASS]);
}

#[test]
fn the_inner_solid_wins_with_no_priorities_or_equal_ones() {
    for priority in [0, 2] {
        let materials = dielectric("z", 1.0, priority, "") + &dielectric("i", ICE, priority, "");
        SQUARE_ON.assert_acts_as(&materials, &[("i", 0.0, 3.0), ("z", 1.0, 2.0)], &[ICE, 1.0, ICE]);
    }
}

#[test]
fn solids_of_one_material_form_a_union() {
    SQUARE_ON.assert_acts_as(
        &bar(),
        &[("g", 0.0, 1.0), ("g", 0.5, 1.5), ("g", 0.7, 2.0)],
        &[GLASS],
    );
}

#[test]
fn glass_displaces_ice_together_with_its_bubbles() {
    let scene =
        SQUARE_ON.scene(&bar(), &[("g", -1.5, 1.5)]) + &block("i", [0.0; 3], [2.0; 3], CLOUD);
    assert_near(brightness(&scene), 12.0 / 13.0, 0.003);
}

#[test]
fn false_hits_cost_no_bounce() {
    let films = (0..100).map(|k| f64::from(k) / 50.0).map(|depth| ("w", 0.5 + depth, 0.51 + depth));
    let slabs: Vec<Slab> = films.chain([("g", 0.0, 3.0)]).collect();
    let shot = shot(&SQUARE_ON.scene(&bar(), &slabs));
    let found =
        pixels_with(&shot, frazil::Options { max_bounces: 16, ..shot.options([8, 8]) }, 128);
    assert_near(mean(&found), 12.0 / 13.0, 0.005);
}

#[test]
fn fifty_plates_lose_nothing_to_the_limit_on_bounces() {
    let slabs: Vec<Slab> =
        (0..50).map(|k| f64::from(k) / 10.0).map(|z| ("i", z, z + 0.05)).collect();
    let found = pixels(&shot(&SQUARE_ON.scene(&bar(), &slabs)), [8, 8], 256);
    assert_near(mean(&found), SQUARE_ON.transmittance(&[[ICE, 1.0]; 50].concat()), 0.04);
}

/// Media one inside another, with indices that alternate so that a lost one would show.
fn onion(count: u32, with_priorities: bool) -> (String, Vec<f64>) {
    let ior = |k: u32| if k.is_multiple_of(2) { 1.15 } else { 1.3 };
    let names: Vec<String> = (0..count).map(|k| format!("m{k}")).collect();
    let (mut materials, mut slabs) = (String::new(), Vec::new());
    for (k, name) in (0..).zip(&names) {
        materials += &dielectric(name, ior(k), if with_priorities { count - k } else { 0 }, "");
        slabs.push((name.as_str(), f64::from(k) / 50.0, 3.0 - f64::from(k) / 50.0));
    }
    (SQUARE_ON.scene(&materials, &slabs), (0..count).chain((0..count).rev()).map(ior).collect())
}

#[test]
fn sixty_four_nested_media_all_count() {
    for with_priorities in [true, false] {
        let (scene, layers) = onion(64, with_priorities);
        let found = pixels(&shot(&scene), [8, 8], 256);
        assert_near(mean(&found), SQUARE_ON.transmittance(&layers), 0.02);
    }
}

#[test]
fn a_sixty_fifth_nested_medium_is_refused() {
    let refusal = build(&onion(65, true).0, Path::new("")).err().unwrap().to_string();
    assert!(refusal.contains("more than 64 media"), "{refusal}");
}

#[test]
fn two_hundred_separate_objects_each_keep_their_own_material() {
    let ior = |k: usize| 1.0 + (k * 37 % 200) as f64 / 100.0;
    let mut scene = looking_down(3.0, 10.0) + LAMP + &floor("lamp", -1.0, 30.0);
    for k in 0..200 {
        // Each tile is under one pixel of a view that is 20 by 10, with +x to the left.
        let (name, middle) = (format!("m{k}"), [9.5 - (k % 20) as f64, 0.0, 4.5 - (k / 20) as f64]);
        scene +=
            &(dielectric(&name, ior(k), 0, "") + &block(&name, middle, [0.998, 0.2, 0.998], ""));
    }
    for (k, pixel) in pixels(&shot(&scene), [20, 10], 1024).chunks(1).enumerate() {
        assert_near(mean(pixel), SQUARE_ON.transmittance(&[ior(k)]), 0.05);
    }
}

#[test]
fn a_tinted_plate_follows_beers_law_on_every_pass() {
    let scene = SQUARE_ON.scene(&dielectric("g", GLASS, 0, "absorption = 1"), &[("g", 0.0, 1.0)]);
    let (share, pass) = (reflectance(1.0, GLASS, 0.0), (-1f64).exp());
    assert_near(
        brightness(&scene),
        (1.0 - share).powi(2) * pass / (1.0 - (share * pass).powi(2)),
        0.005,
    );
}

#[test]
fn only_the_winner_of_an_overlap_absorbs() {
    for (glass, drink, depth) in [(1, 2, 1.0f64), (2, 1, 1.2)] {
        let materials =
            dielectric("g", 1.0, glass, "") + &dielectric("w", 1.0, drink, "absorption = 1");
        assert_near(brightness(&SQUARE_ON.scene(&materials, &TUMBLER)), (-depth).exp(), 0.001);
    }
}

#[test]
fn roughness_vanishes_when_it_is_slight_or_the_indices_match() {
    let slight = dielectric("g", GLASS, 0, "roughness = 1e-3");
    SQUARE_ON.assert_acts_as(&slight, &[("g", 0.0, 1.0)], &[GLASS]);
    let matched = bar() + &dielectric("r", GLASS, 1, "roughness = 0.3");
    SQUARE_ON.assert_acts_as(&matched, &[("g", 0.0, 3.0), ("r", 1.0, 2.0)], &[GLASS]);
}
