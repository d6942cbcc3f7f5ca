//! Default light on scenes that nobody chose: it is all there, and far, hidden or tiny things leave
//! it be.

use crate::scenes::*;
use frazil::{Options, Photons};
use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{Rng, SeedableRng};

/// At half this size, a merge blurs enough light across the quarters to move one by 6%.
const SIZE: [u32; 2] = [32, 32];
const VIEW: &str = "[camera]\nposition = [1, 3, 5]\nlook_at = [0, 0.6, 0]\nfov = 24\n";
const MATERIALS: [&str; 9] = ["g", "i", "w", "rough", "frosted", "steel", "paint", "grey", "pane"];

struct Dice(Xoshiro256PlusPlus);

impl Dice {
    fn between(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * f64::from(self.0.next_u32()) / 2f64.powi(32)
    }

    fn direction(&mut self) -> [f64; 2] {
        self.between(0.0, std::f64::consts::TAU).sin_cos().into()
    }
}

fn materials() -> String {
    [
        bar(),
        diffuse("grey", 0.5),
        dielectric("rough", ICE, 3, "roughness = 0.3"),
        dielectric("frosted", GLASS, 2, "roughness = 0.2\nfrost = 0.6"),
        dielectric("pane", GLASS, 0, "thin = true"),
        "[materials.steel]\ntype = 'metal'\ncolor = 0.8\nroughness = 0.15\n".into(),
        "[materials.paint]\ntype = 'glossy'\ncolor = 0.4\nroughness = 0.1\n".into(),
    ]
    .concat()
}

fn cube(material: &str, more: &str) -> String {
    block(material, [0.0, 0.81, 0.0], [1.6; 3], more)
}

/// A heap of ice spheres in air.
fn snow(dice: &mut Dice) -> String {
    let mut place = |at: usize| {
        let [x, y, z] = [at % 12, at / 144, at / 12 % 12]
            .map(|step| step as f64 * 0.13 + dice.between(0.0, 0.02));
        format!("{{ position = [{}, {}, {}] }}", x - 0.75, y + 0.06, z - 0.75)
    };
    let copies: Vec<String> = (0..144 * 6).map(&mut place).collect();
    object("sphere", "i", [0.0; 3], &format!("radius = 0.05\ncopies = [{}]", copies.join(", ")))
}

/// A room around the camera, open only by a glazed skylight.
fn room() -> String {
    let walls = [-1.0, 1.0].map(|side: f64| {
        block("grey", [side * 6.0, 2.0, 0.0], [0.1, 4.2, 12.2], "")
            + &block("grey", [0.0, 2.0, side * 6.0], [12.2, 4.2, 0.1], "")
            + &block("grey", [side * 4.5, 4.0, 0.0], [3.1, 0.1, 12.2], "")
            + &block("grey", [0.0, 4.0, side * 4.5], [6.2, 0.1, 3.1], "")
    });
    walls.concat()
        + &block("g", [0.0, 4.07, 0.0], [6.4, 0.02, 6.4], "")
        + &ball("paint", [0.0, 0.5, 0.0], 0.5)
}

/// Something of every material that is far away, under the floor or tiny, and lamps sealed in
/// boxes.
fn distractions(dice: &mut Dice) -> String {
    let mut more = String::new();
    for material in MATERIALS {
        let ([x, z], distance) = (dice.direction(), dice.between(300.0, 3000.0));
        more += &ball(material, [x * distance, distance / 40.0, z * distance], distance / 50.0);
        more +=
            &block(material, [dice.between(-3.0, 3.0), -dice.between(3.0, 30.0), z], [2.0; 3], "");
        more += &ball(material, [x * 1.3, dice.between(0.1, 2.0), z * 1.3], 0.002);
    }
    let [x, z] = dice.direction().map(|along| along * 40.0);
    more +=
        &(block("grey", [x, 0.6, z], [1.0; 3], "") + &block("grey", [-x, 0.6, z], [1.0; 3], ""));
    more += &format!("[[lights]]\ntype = 'point'\nposition = [{x}, 0.6, {z}]\nintensity = 3000\n");
    more + LAMP + &ball("lamp", [-x, 0.6, z], 0.3)
}

/// The means of the image's four quarters.
fn quarters(text: &str, photons: Photons, spp: u32) -> [f64; 4] {
    let shot = shot(text);
    let pixels = pixels_with(&shot, Options { photons, ..shot.options(SIZE) }, spp);
    [0, 1, 2, 3].map(|quarter| {
        let is_in = |at: &usize| at % 32 / 16 + at / 512 * 2 == quarter;
        mean(&(0..pixels.len()).filter(is_in).map(|at| pixels[at]).collect::<Vec<_>>())
    })
}

/// Under a sun that paths can find, photons agree with paths, with or without distractions. Under
/// one that they cannot, the picture is as bright.
fn holds(seed: u64, subject: impl Fn(&mut Dice) -> String) {
    let dice = &mut Dice(Xoshiro256PlusPlus::seed_from_u64(seed));
    let [x, z] = dice.direction().map(|along| along * dice.between(0.1, 0.3));
    let scene =
        [VIEW, &materials(), &object("plane", "grey", [0.0; 3], ""), &subject(dice)].concat();
    let under = |angle: f64| {
        format!(
            "{scene}[[lights]]\ntype = 'sun'\ndirection = [{x}, -1, {z}]\nirradiance = 3\nangle = {angle}\n"
        )
    };
    let right = quarters(&under(35.0), Photons::Off, 768);
    let more = distractions(dice);
    for found in [under(35.0), under(35.0) + &more].map(|text| quarters(&text, Photons::Auto, 128))
    {
        found.into_iter().zip(right).for_each(|(found, right)| assert_near(found, right, 0.05));
    }
    let [alone, distracted] =
        [under(0.0), under(0.0) + &more].map(|text| quarters(&text, Photons::Auto, 128));
    distracted.into_iter().zip(alone).for_each(|(found, alone)| assert_near(found, alone, 0.07));
    assert_near(alone.iter().sum(), right.iter().sum(), 0.07);
}

#[test]
fn snow_has_all_its_light() {
    holds(1, snow);
}

#[test]
fn a_cloud_in_a_rough_host_has_all_its_light() {
    holds(2, |_| cube("rough", CLOUD));
}

#[test]
fn a_room_has_all_the_light_of_its_skylight() {
    holds(3, |_| room());
}

#[test]
fn frosted_things_in_ice_have_all_their_light() {
    holds(4, |_| {
        cube("i", "bubbles = { count = 300, radius = 0.04, material = 'frosted' }")
            + &ball("frosted", [0.5, 0.3, 0.5], 0.25)
    });
}

#[test]
fn random_things_under_water_have_all_their_light() {
    for seed in 5..7 {
        holds(seed, |dice| {
            let mut thing = |_| {
                let material = MATERIALS[dice.between(0.0, 8.0) as usize];
                ball(
                    material,
                    [dice.between(-0.8, 0.8), 0.31, dice.between(-0.8, 0.8)],
                    dice.between(0.15, 0.3),
                )
            };
            (0..4).map(&mut thing).collect::<String>()
                + &block("w", [0.0, 0.3, 0.0], [30.0, 1.0, 30.0], "")
        });
    }
}
