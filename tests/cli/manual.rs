//! Runs every `frazil` command and scene that the README and the manual show, made small.

use crate::desk::{Desk, SCENE, ends_with};
use std::path::PathBuf;

const OCTAHEDRON: &str = include_str!("../cases/octahedron.obj");
/// Image sides and crops are divided by this, and numbers of samples, bubbles and photons by 32.
const SHRINKING: u32 = 100;

fn pages() -> Vec<PathBuf> {
    let root = PathBuf::from(env!("CARGO_MANIFEST_DIR"));
    let docs = std::fs::read_dir(root.join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let mut pages: Vec<_> =
        docs.filter(|path| path.is_file()).chain([root.join("README.md")]).collect();
    pages.sort();
    pages
}

fn blocks<'a>(page: &'a str, language: &str) -> Vec<&'a str> {
    page.split("```")
        .skip(1)
        .step_by(2)
        .filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n'))
        .collect()
}

/// A binary glTF file of one triangle.
fn triangle_glb() -> Vec<u8> {
    let json = r#"{"asset":{"version":"2.0"},"scene":0,"scenes":[{"nodes":[0]}],"nodes":[{"mesh":0}],
        "meshes":[{"primitives":[{"attributes":{"POSITION":0}}]}],
        "accessors":[{"bufferView":0,"componentType":5126,"count":3,"type":"VEC3","min":[0,0,0],"max":[1,1,0]}],
        "bufferViews":[{"buffer":0,"byteLength":36}],"buffers":[{"byteLength":36}]}"#;
    let json = format!("{json:<512}");
    let corners = [0f32, 0., 0., 1., 0., 0., 0., 1., 0.].map(f32::to_le_bytes);
    let length = |bytes: usize| (bytes as u32).to_le_bytes();
    let chunk = |kind: &[u8; 4], bytes: &[u8]| [&length(bytes.len())[..], kind, bytes].concat();
    let body = [chunk(b"JSON", json.as_bytes()), chunk(b"BIN\0", corners.as_flattened())].concat();
    [&b"glTF\x02\0\0\0"[..], &length(12 + body.len()), &body].concat()
}

/// A desk with the files that the pages name.
fn furnished() -> Desk {
    let desk = Desk::new();
    ["drink.toml", "scene.toml"].iter().for_each(|name| desk.write(name, SCENE));
    ["statue.obj", "cow.obj", "room.obj"].iter().for_each(|name| desk.write(name, OCTAHEDRON));
    desk.write("shot.glb", triangle_glb());
    desk.write("cloud.csv", "0,0,0,1\n3,0,0,1\n");
    let header =
        format!("{:<117}\n", "{'descr': '<f4', 'fortran_order': False, 'shape': (1, 8), }");
    let ray = [0.0f32, 0.0, -5.0, 0.0, 0.0, 0.0, 1.0, 9.0].map(f32::to_le_bytes);
    desk.write(
        "rays.npy",
        [b"\x93NUMPY\x01\x00\x76\x00", header.as_bytes(), ray.as_flattened()].concat(),
    );
    desk
}

fn divided(value: &str, by: u32) -> String {
    let part = |part: &str| {
        let digits = part.trim_end_matches(|c: char| !c.is_ascii_digit());
        digits.parse().map_or(part.to_owned(), |number: u32| {
            format!("{}{}", number.div_ceil(by), &part[digits.len()..])
        })
    };
    value.split_inclusive(|c: char| !c.is_ascii_digit()).map(part).collect()
}

/// The words of a command, with its work cut down and its need for the denoiser dropped.
fn made_small(line: &str) -> Vec<String> {
    let mut words: Vec<String> = Vec::new();
    for word in line.split_whitespace().take_while(|word| !["#", ">"].contains(word)) {
        match (words.last().map(String::as_str), word) {
            (_, "--denoise") => {}
            (Some("--size" | "--crop"), _) => words.push(divided(word, SHRINKING)),
            (Some("--spp" | "--samples" | "--count" | "--photons"), _) => {
                words.push(divided(word, 32))
            }
            (Some("--frames"), _) => words.push(divided(word, 8)),
            (Some("--sweep-bubbles"), _) => words.push(divided(word, 1000)),
            (Some("--time"), _) => words.push("1s".into()),
            (_, "stress-100k" | "stress-1m" | "stress-10m") => words.push("ball.toml".into()),
            (_, "--fail-on-regression") => words.push(format!("{word}=99.99")),
            _ => words.push(word.into()),
        }
    }
    let small: &[&str] = match words[0].as_str() {
        "render" | "compare" => &["--size=8x6", "--spp=1", "--photons=2000"],
        "farm" => &["--spp=256"],
        "photons" => &["--photons=2000"],
        "bench" if line.contains("--ray-file") => &["--rounds=2", "--backend=auto", "--isa=auto"],
        "bench" => &["--rounds=2", "--rays=1024", "--paths=256", "--backend=auto", "--isa=auto"],
        _ => &[],
    };
    let is_given = |option: &str| {
        let name = option.split('=').next().unwrap();
        line.contains(&format!("{name} ")) || (name == "--spp" && line.contains("--samples"))
    };
    words.extend(small.iter().filter(|option| !is_given(option)).map(|&option| option.into()));
    if words[0] == "bench" && words[1].starts_with('-') && !line.contains("--sweep-bubbles") {
        words.insert(1, "ball.toml".into());
    }
    words
}

#[test]
fn every_command_in_the_manual_runs() {
    let mut commands = 0;
    for page in pages() {
        let (text, desk) = (std::fs::read_to_string(&page).unwrap(), furnished());
        for line in blocks(&text, "sh").into_iter().flat_map(str::lines) {
            let prefixes = ["frazil ", "cargo run --release -- "];
            if let Some(command) = prefixes.iter().find_map(|prefix| line.strip_prefix(prefix)) {
                ends_with(0, desk.program(crate::desk::FRAZIL).args(made_small(command)));
                commands += 1;
            }
        }
    }
    assert!(commands > 30, "only {commands} were found");
}

#[test]
fn every_transcript_in_the_manual_is_what_frazil_prints() {
    let texts: Vec<String> =
        pages().iter().map(|page| std::fs::read_to_string(page).unwrap()).collect();
    let transcripts: Vec<&str> = texts.iter().flat_map(|text| blocks(text, "console")).collect();
    assert!(!transcripts.is_empty());
    for transcript in transcripts {
        let (command, shown) =
            transcript.strip_prefix("$ frazil ").unwrap().split_once('\n').unwrap();
        let printed = ends_with(0, &mut Desk::new().command(command)).stdout;
        assert_eq!(String::from_utf8_lossy(&printed).trim(), shown.trim());
    }
}

#[test]
fn every_scene_in_the_manual_passes_check() {
    let desk = Desk::new();
    for page in pages() {
        for scene in blocks(&std::fs::read_to_string(page).unwrap(), "toml") {
            desk.write("shown.toml", scene);
            desk.run("check shown.toml");
        }
    }
}
