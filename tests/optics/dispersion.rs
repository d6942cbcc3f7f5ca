//! Dispersion: colours part as the Abbe number says, and none is lost.

use crate::scenes::*;
use frazil::{Options, Photons};

const WIDTH: u32 = 64;

/// For red and for blue, the mean place of the light across an image, from 0 to 1.
fn centres(pixels: &[[f32; 3]]) -> [f64; 2] {
    [0, 2].map(|channel| {
        let light = || pixels.iter().map(|pixel| f64::from(pixel[channel]));
        let place = |at: usize| ((at as u32 % WIDTH) as f64 + 0.5) / f64::from(WIDTH);
        light().enumerate().map(|(at, light)| place(at) * light).sum::<f64>() / light().sum::<f64>()
    })
}

/// How much further aside a slab one unit thick moves blue light than red, which come in at 60
/// degrees. The two are taken at 467 and 613 nm, where they are 1.01 of the way from the F to the C
/// line apart.
fn parting(abbe: f64) -> f64 {
    let aside = |ior: f64| (0.75f64.sqrt() / ior).asin().tan();
    let spread = (GLASS - 1.0) / abbe;
    aside(GLASS - 0.12 * spread) - aside(GLASS + 0.89 * spread)
}

fn slab() -> String {
    dielectric("m", GLASS, 2, "abbe = 5") + &block("m", [0.0, 1.0, 0.0], [20.0, 1.0, 20.0], "")
}

#[test]
fn a_slab_moves_the_blue_image_of_a_slit_further_than_the_red() {
    let camera = "[camera]\nposition = [-4.6, 3, 0]\nlook_at = [0.596, 0, 0]\nup = [0, 0, 1]\northographic = 0.03\n";
    let slit = object("rectangle", "lamp", [-0.455, 0.0, 0.0], "size = [0.02, 2]");
    let image = pixels(&shot(&[camera, LAMP, &slab(), &slit].concat()), [WIDTH, 8], 256);
    let [red, blue] = centres(&image);
    assert_near((red - blue).abs() * 0.24 * 2.0, parting(5.0), 0.1);
}

#[test]
fn the_caustic_of_a_narrow_beam_is_a_spectrum() {
    let beam = "[[lights]]\ntype = 'spot'\nposition = [-3.464, 3.5, 0]\ndirection = [0.866, -0.5, 0]\n\
                intensity = 1000\nangle = 0.2\n";
    let camera = "[camera]\nposition = [1.55, 0.4, 0]\nlook_at = [1.55, 0, 0]\nup = [0, 0, 1]\northographic = 0.05\n";
    let shot =
        shot(&[camera, beam, &slab(), &diffuse("white", 0.1), &floor("white", 0.0, 9.0)].concat());
    let options = Options { photons: Photons::Auto, ..shot.options([WIDTH, 8]) };
    let [red, blue] = centres(&pixels_with(&shot, options, 64));
    assert_near((red - blue).abs() * 0.4, parting(5.0), 0.15);
}

#[test]
fn a_dispersive_gem_with_bubbles_stays_white_in_a_furnace() {
    for finish in ["", "roughness = 0.2"] {
        let gem = dielectric("m", 2.4, 2, &format!("abbe = 10\n{finish}"))
            + &block("m", [0.0; 3], [2.0; 3], CLOUD);
        let image = pixels(&shot(&[THREE_QUARTER_VIEW, WHITE_SKY, &gem].concat()), [16, 16], 256);
        for channel in 0..3 {
            let alone: Vec<_> = image.iter().map(|pixel| [pixel[channel]; 3]).collect();
            assert_near(mean(&alone), 1.0, 0.005);
        }
        // A wavelength changes the hue alone, so a polished gem has no noise in its brightness.
        let exact = image.iter().filter(|_| finish.is_empty());
        exact.for_each(|&pixel| assert_near(mean(&[pixel]), 1.0, 1e-3));
    }
}
