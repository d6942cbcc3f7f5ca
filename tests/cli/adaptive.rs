//! Adaptive sampling: `--noise`, and `--time` without `--spp`.

use crate::desk::{Desk, SCENE, ends_with, stderr};
use frazil::{Film, Limit, Look, Options, Part, Photons, Sampling, Scene, Session, World};

/// Three tiles by two, some of which stop at 96 samples and some at the cap.
const NOISY: &str = "render ball.toml --size 40x24 --photons 2000 --noise 0.006";

/// A floor that fills the view. Its only light has to be found by chance, through a pane: one path
/// in 400 does, and the floor's radiance is then close to 0.1.
const RARE_PATHS: &str = r#"
    render.size = [32, 16]
    camera = { position = [0, 0.5, 0], look_at = [0, 0, 0], up = [0, 0, 1], orthographic = 0.01 }
    materials.floor = { type = "diffuse", color = 0.5 }
    materials.lamp = { type = "emissive", radiance = 80 }
    materials.pane = { type = "dielectric", ior = 1.001 }
    objects = [
        { shape = "rectangle", size = [4, 4], material = "floor" },
        { shape = "box", size = [8, 0.1, 8], position = [0, 2, 0], material = "pane" },
        { shape = "sphere", radius = 0.5, position = [0, 10, 0], material = "lamp" },
    ]
"#;

fn film(desk: &Desk, name: &str) -> Film {
    Part::open(&desk.path(name)).unwrap().load(&()).unwrap()
}

fn rendered(scene: &str, seed: u64, limit: Limit) -> Film {
    rendered_with(Photons::Off, scene, seed, limit)
}

fn rendered_with(photons: Photons, scene: &str, seed: u64, limit: Limit) -> Film {
    let scene = Scene::from_toml(scene, ".".as_ref(), &()).unwrap();
    let options = Options { seed, photons, ..scene.settings().into() };
    let world = World::build(scene, &()).unwrap();
    let mut session = Session::new(&world, options).unwrap();
    session.render(limit, &()).unwrap();
    session.into_film()
}

fn brightness(film: &Film) -> Vec<f32> {
    film.picture().pixels.iter().map(|pixel| pixel.iter().sum::<f32>() / 3.0).collect()
}

fn mean(values: impl ExactSizeIterator<Item = f32>) -> f32 {
    let count = values.len() as f32;
    values.sum::<f32>() / count
}

#[track_caller]
fn assert_same_samples(desk: &Desk, one: &str, other: &str) {
    assert_eq!(film(desk, one).sample_counts(), film(desk, other).sample_counts());
    desk.assert_close(one, other);
}

#[test]
fn tiles_stop_apart_with_the_same_bits_on_any_backend_threads_and_crop() {
    let desk = Desk::new();
    let report = desk.run(&format!("{NOISY} --spp 160 -o whole.exr"));
    let counts = film(&desk, "whole.exr").sample_counts();
    assert!(counts.contains(&96) && counts.contains(&160), "{counts:?}");
    assert_eq!(report["paths"], counts.iter().sum::<u32>());

    desk.run(&format!("{NOISY} --spp 160 --crop 0,0,40,7 --threads 1 -o a.exr"));
    desk.run(&format!("{NOISY} --spp 160 --crop 0,7,21,17 --backend packet -o b.exr"));
    desk.run(&format!("{NOISY} --spp 160 --crop 21,7,19,17 --backend stream -o c.exr"));
    desk.run("merge a.exr b.exr c.exr --spp 160 -o merged.exr");
    assert!(desk.read("merged.exr") == desk.read("whole.exr"));
}

#[test]
fn a_crop_resumes_to_a_higher_cap_and_a_lower_threshold_as_if_unbroken() {
    let desk = Desk::new();
    let crop = "render ball.toml --size 40x24 --photons 2000 --crop 5,3,30,18";
    desk.run(&format!("{crop} --noise 0.006 --spp 160 -o whole.exr"));
    for more in ["--noise 0.008 --spp 42", "--noise 0.008 --spp 160", "--noise 0.006 --spp 160"] {
        desk.run(&format!("{crop} {more} --resume -o grown.exr"));
    }
    assert_same_samples(&desk, "grown.exr", "whole.exr");
    assert_eq!(
        desk.run(&format!("{crop} --noise 0.006 --spp 160 --resume -o grown.exr"))["paths"],
        0
    );
}

#[test]
fn ranges_of_samples_merge_to_the_whole() {
    let desk = Desk::new();
    desk.run(&format!("{NOISY} --spp 150 -o whole.exr"));
    desk.run(&format!("{NOISY} --samples 0..107 -o a.exr"));
    desk.run(&format!("{NOISY} --samples 107..150 -o b.exr"));
    desk.refuses("merge a.exr --spp 150 -o merged.exr", &["107..150"]);
    desk.run("merge b.exr a.exr --spp 150 -o merged.exr");
    assert_same_samples(&desk, "merged.exr", "whole.exr");
}

#[cfg(unix)]
#[test]
fn a_farm_job_gives_the_image_of_one_render_even_if_its_late_parts_have_nothing_to_do() {
    let desk = Desk::new();
    let shot = "ball.toml --size 20x36 --photons off --noise 0.1 --spp 600 --exposure 1";
    desk.run(&format!("render {shot} -o whole.exr"));
    assert!(film(&desk, "whole.exr").samples().end < 300);
    for split in ["auto", "samples"] {
        desk.run(&format!("farm {shot} --parts 2 --split {split} -o {split}"));
        for part in ["0", "1"] {
            ends_with(0, desk.program(desk.path(split).join("part.sh")).arg(part));
        }
        ends_with(0, &mut desk.program(desk.path(split).join("merge.sh")));
        assert_same_samples(&desk, &format!("{split}/image.exr"), "whole.exr");
    }
}

#[test]
fn the_scenes_noise_holds_unless_the_command_names_its_samples() {
    let desk = Desk::new();
    desk.write("noise.toml", SCENE.replace("spp = 8", "spp = 40\nnoise = 0.001"));
    let output = ends_with(0, &mut desk.command("render noise.toml --photons off"));
    assert!(stderr(&output).contains("100% of the image stopped at the cap of 40"));
    assert!(String::from_utf8_lossy(&output.stdout).contains("levels of 255"));
    for even in ["--spp 8", "--samples 8..16"] {
        let report = desk.run(&format!("render noise.toml --photons off {even}"));
        assert!(report["paths"] == 8 * 16 * 12 && report["noise"].is_null());
    }
    desk.refuses("render ball.toml --noise 2", &["--noise", "0.01"]);
    desk.refuses("render ball.toml --set render.noise=0", &["noise", "0.01"]);
}

#[test]
fn a_render_goes_on_under_another_kind_of_sampling() {
    let desk = Desk::new();
    let resumed = |more: &str| {
        desk.run(&format!("render ball.toml --photons off --resume -o a.exr {more}"));
        film(&desk, "a.exr").sample_counts()
    };
    resumed("--spp 6");
    let timed = resumed("--time 0.3s");
    assert!(timed.iter().all(|&count| count > 6));
    resumed("--noise 0.05 --spp 50");
    let least = timed.iter().min().unwrap() + 60;
    let topped_up = resumed(&format!("--spp {least}"));
    assert_eq!(topped_up, timed.iter().map(|&count| count.max(least)).collect::<Vec<_>>());
}

#[test]
fn shadow_catchers_and_masks_follow_each_pixels_own_count() {
    let desk = Desk::new();
    let scene = SCENE
        .replace("material = \"floor\"", "material = \"floor\"\nname = \"floor\"\ncatcher = true");
    desk.write(
        "caught.toml",
        scene.replace("radiance = 0.5", "radiance = 0.5\nbackground = \"transparent\""),
    );
    let shot = "render caught.toml --size 40x24 --photons 2000 --depth --mask floor";
    desk.run(&format!("{shot} --noise 0.006 --spp 112 -o adaptive.exr"));
    let adaptive = film(&desk, "adaptive.exr");
    for spp in [96, 112] {
        desk.run(&format!("{shot} --spp {spp} -o {spp}.exr"));
        let (even, counts) = (film(&desk, &format!("{spp}.exr")), adaptive.sample_counts());
        assert!(counts.contains(&spp));
        for channel in even.channels() {
            let [ours, right] = [&adaptive, &even].map(|film| film.means(&channel).unwrap());
            let mut values = ours.iter().zip(right).enumerate();
            let count = |at: usize| counts[at / channel.components()];
            assert!(
                values.all(|(at, (&ours, right))| count(at) != spp || ours == right),
                "{channel:?}"
            );
        }
    }
}

#[test]
fn no_pixel_stops_before_it_has_seen_a_rare_bright_path() {
    let film = rendered(RARE_PATHS, 0, Limit::noise(0.1, 1 << 16));
    let pixels = brightness(&film);
    let dark = pixels.iter().filter(|&&pixel| pixel == 0.0).count();
    // Nine in ten are still black after 32 samples.
    assert!(dark < pixels.len() / 20, "{dark}");
    assert!((mean(pixels.into_iter()) / 0.1 - 1.0).abs() < 0.07);
}

#[test]
fn spending_samples_on_the_error_does_not_darken_rare_paths() {
    let limit = Limit { sampling: Sampling::Adaptive, ..Limit::samples(256) };
    let seeds = [1, 2, 3, 4, 5, 6]
        .into_iter()
        .map(|seed| mean(brightness(&rendered(RARE_PATHS, seed, limit)).into_iter()));
    let light = mean(seeds);
    assert!((light / 0.1 - 1.0).abs() < 0.05, "{light}");
}

#[test]
fn a_pixel_that_holds_a_glint_gets_more_samples_than_its_neighbours_and_keeps_its_light() {
    // Lamps that cover 8% of every fourth pixel, on a grey sky. Photons have nothing to do.
    let lamps = (0..16).map(|at| {
        let position = [f64::from(at % 4 * 4) - 6.5, 0.0, f64::from(at / 4 * 4) - 6.5];
        format!("{{ shape = 'sphere', radius = 0.16, position = {position:?}, material = 'lamp' }}")
    });
    let scene = format!(
        "render.size = [16, 16]
         camera = {{ position = [0, 9, 0], look_at = [0, 0, 0], up = [0, 0, 1], orthographic = 16 }}
         environment.radiance = 0.2
         materials.lamp = {{ type = 'emissive', radiance = 5.2 }}
         objects = [{}]",
        lamps.collect::<Vec<_>>().join(", ")
    );
    let limit = Limit { sampling: Sampling::Adaptive, ..Limit::samples(1024) };
    let film = rendered_with(Photons::Auto, &scene, 0, limit);
    let pixels = brightness(&film).into_iter().zip(film.sample_counts());
    let (glints, plain): (Vec<_>, Vec<_>) = pixels.partition(|&(light, _)| light > 0.21);
    let light = mean(glints.iter().map(|glint| glint.0));
    assert!(glints.len() == 16 && (light / (0.2 + 5.0 * 0.0804) - 1.0).abs() < 0.01, "{light}");
    let most_elsewhere = plain.iter().map(|pixel| pixel.1).max();
    assert!(glints.iter().all(|glint| Some(glint.1) > most_elsewhere));
}

#[test]
fn the_error_that_is_reported_is_the_difference_between_two_seeds_and_under_the_threshold() {
    let scene = SCENE.replace("[16, 12]", "[32, 24]");
    let [one, other] = [1, 2].map(|seed| rendered(&scene, seed, Limit::noise(0.003, 4096)));
    assert!((0.0005..0.003).contains(&one.noise(Look::default()).unwrap()));
    let pairs = brightness(&one).into_iter().zip(brightness(&other));
    let seen = mean(pairs.map(|(a, b)| (a - b).powi(2) / 2.0)).sqrt();
    let reported = mean(one.errors().unwrap().into_iter().map(|error| error * error)).sqrt();
    // Stratification beyond a batch makes the true error the smaller.
    assert!((0.5..1.1).contains(&(seen / reported)), "{seen} {reported}");
}

#[test]
fn a_budget_that_is_spent_on_the_error_leaves_less_of_it() {
    let scene = SCENE.replace("[16, 12]", "[48, 32]")
        + "[camera]\nposition = [0, -1, 9]\nlook_at = [0, 0.8, 0]";
    let right = brightness(&rendered(&scene, 9, Limit::samples(512)));
    let error = |sampling| {
        let film = rendered(&scene, 1, Limit { sampling, ..Limit::samples(48) });
        let shown = |value: f32| (value / (1.0 + value)).sqrt();
        let pairs = brightness(&film).into_iter().zip(&right);
        mean(pairs.map(|(value, &right)| (shown(value) - shown(right)).powi(2)))
    };
    let (even, adaptive) = (error(Sampling::Uniform), error(Sampling::Adaptive));
    assert!(adaptive < 0.75 * even, "{adaptive} {even}");
}

#[test]
fn a_resumed_sequence_skips_the_frames_that_are_as_clean_as_it_asks() {
    let desk = Desk::new();
    let turn =
        "render ball.toml --photons off --frames 0..2 --orbit 90 --spp 500 --resume -o #.png";
    let skipped =
        |noise: &str| desk.run(&format!("{turn} --noise {noise}"))["frames"]["skipped"].clone();
    assert_eq!(["0.02", "0.02", "0.03", "0.01"].map(skipped), [0, 2, 2, 0]);
}
