use crate::desk::{Desk, ends_with, stderr};

#[test]
fn a_short_render_writes_one_png_named_for_its_scene() {
    let desk = Desk::new();
    let report = desk.run("render ball.toml --photons off --threads 1");
    assert_eq!([&report["paths"], &report["spp"], &report["threads"]], [16 * 12 * 8, 8, 1]);
    assert_eq!(desk.list(""), ["ball.png", "ball.toml", "tmp"]);
    assert_eq!(image::image_dimensions(desk.path("ball.png")).unwrap(), (16, 12));
}

#[test]
fn exposure_changes_the_png_and_leaves_the_exr_linear() {
    let desk = Desk::new();
    desk.write("sky.toml", "[environment]\nradiance = 1\n[render]\nsize = [4, 4]\nspp = 2\n");
    desk.run("render sky.toml --exposure -1 --tonemap srgb -o sky.PNG -o sky.exr");
    assert_eq!(desk.pixels("sky.exr"), [1.0; 48]);
    let png = image::open(desk.path("sky.PNG")).unwrap().into_rgb8();
    assert!(png.iter().all(|level| [187, 188].contains(level)));
}

#[test]
fn equal_renders_are_equal_files_on_any_number_of_threads() {
    let desk = Desk::new();
    desk.run("render ball.toml --threads 1 -o one.exr");
    desk.run("render ball.toml --threads 3 -o three.exr");
    assert!(desk.read("one.exr") == desk.read("three.exr"));
}

#[test]
fn a_time_limit_alone_outruns_the_scenes_samples_and_can_be_resumed() {
    let desk = Desk::new();
    desk.write("sky.toml", "[environment]\nradiance = 1\n[render]\nsize = [16, 16]\nspp = 1\n");
    let spp = desk.run("render sky.toml --time 1s")["spp"].as_u64().unwrap();
    assert!(spp > 1);
    let more = desk.run(&format!("render sky.toml --resume --spp {}", spp + 2));
    assert_eq!(more["paths"], 2 * 16 * 16);
}

#[test]
fn what_cannot_work_is_refused_before_the_render() {
    let desk = Desk::new();
    for (options, mention) in [
        ("-o no/such/a.png", "no/such"),
        ("-o a.jpg", ".png or .exr"),
        ("--crop 10,0,7,12", "16x12"),
        ("--max-bounces 4000000000", "1000000"),
        ("--size 40000x2", "32768"),
        ("--samples 0..20000000", "2^24"),
    ] {
        desk.refuses(&format!("render ball.toml --spp 16000000 {options}"), &[mention]);
    }
    assert_eq!(desk.list(""), ["ball.toml", "tmp"]);
}

#[test]
fn a_missing_denoiser_is_explained_before_the_render() {
    let desk = Desk::new();
    let mut render = desk.command("render ball.toml --spp 16000000 --denoise");
    let said = stderr(&ends_with(2, render.env("FRAZIL_OIDN", desk.path("tmp"))));
    assert!(said.contains("Open Image Denoise") && said.contains("install"), "{said}");
}

#[test]
fn an_output_never_replaces_a_picture_that_the_scene_reads() {
    let desk = Desk::new();
    desk.run("render ball.toml -o sky.exr");
    let sky = desk.read("sky.exr");
    desk.write("lit.toml", "[environment]\nimage = \"sky.exr\"\n");
    desk.refuses("render lit.toml -o tmp/../sky.exr", &["input"]);
    assert!(desk.read("sky.exr") == sky);
}

#[cfg(unix)]
#[test]
fn a_tilde_that_the_shell_left_is_the_home_folder() {
    let desk = Desk::new();
    desk.write("tmp/home.toml", crate::desk::SCENE);
    desk.run("render ~/home.toml --photons off --output=~/a.png");
    assert_eq!(desk.list("tmp"), ["a.png", "home.toml"]);
}

#[test]
fn a_black_image_names_the_lamp_that_faces_away() {
    let desk = Desk::new();
    let scene = r#"materials = { lamp = { type = "emissive", radiance = 5 }, clay = { type = "diffuse" } }
        camera = { position = [0, 1, 4], look_at = [0, 0, 0] }
        objects = [
            { name = "softbox", shape = "rectangle", size = 2, position = [0, 9, 0], material = "lamp" },
            { shape = "box", size = 1, material = "clay" },
        ]"#;
    desk.write("dark.toml", scene);
    let said = stderr(&ends_with(0, &mut desk.command("render dark.toml --size 8x8 --spp 1")));
    assert!(said.contains("the image is black") && said.contains("`softbox`"), "{said}");
}

#[test]
fn a_low_cap_on_bounces_is_warned_of() {
    let desk = Desk::new();
    let said = |line| stderr(&ends_with(0, &mut desk.command(line)));
    assert!(said("render ball.toml --max-bounces 1").contains("--max-bounces"));
    assert!(!said("render ball.toml").contains("warning"));
}
