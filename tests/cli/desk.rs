//! A folder to run frazil in, with a small scene in it.

use serde_json::Value;
use std::fs;
use std::path::PathBuf;
use std::process::{Command, Output};
use tempfile::TempDir;

pub const FRAZIL: &str = env!("CARGO_BIN_EXE_frazil");

pub const SCENE: &str = r#"
[render]
size = [16, 12]
spp = 8

[environment]
radiance = 0.5

[[lights]]
type = "point"
position = [1, 4, 0]
intensity = 10

[materials.floor]
type = "diffuse"
color = 0.6

[[objects]]
shape = "sphere"
radius = 1
material = "ice"
bubbles = { count = 20 }

[[objects]]
shape = "rectangle"
size = [6, 6]
position = [0, -1.2, 0]
material = "floor"
"#;

pub struct Desk(TempDir);

impl Desk {
    pub fn new() -> Self {
        let desk = Self(tempfile::tempdir().unwrap());
        desk.write("ball.toml", SCENE);
        fs::create_dir(desk.path("tmp")).unwrap();
        desk
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    /// The names in a folder, sorted.
    pub fn list(&self, folder: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(folder)).unwrap().flatten();
        let mut names: Vec<_> = entries.map(|e| e.file_name().display().to_string()).collect();
        names.sort();
        names
    }

    /// A program that runs here, and whose rescued files stay here.
    pub fn program(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.0).env("TMPDIR", self.path("tmp")).env("HOME", self.path("tmp"));
        command
    }

    pub fn command(&self, line: &str) -> Command {
        let mut command = self.program(FRAZIL);
        command.args(line.split(' '));
        command
    }

    /// The JSON of a command that must succeed.
    #[track_caller]
    pub fn run(&self, line: &str) -> Value {
        let output = ends_with(0, self.command(line).arg("--json"));
        serde_json::from_slice(&output.stdout).unwrap()
    }

    /// Runs a command that must exit 2 and say each of `mentions`.
    #[track_caller]
    pub fn refuses(&self, line: &str, mentions: &[&str]) {
        let said = stderr(&ends_with(2, &mut self.command(line)));
        assert!(mentions.iter().all(|mention| said.contains(mention)), "{line}: {said}");
    }

    /// The red, green and blue of an EXR, as any other program would read them.
    #[track_caller]
    pub fn pixels(&self, name: &str) -> Vec<f32> {
        let image = exr::prelude::read_first_rgba_layer_from_file(
            self.path(name),
            |size, _| vec![vec![[0.0; 3]; size.width()]; size.height()],
            |rows, at, (r, g, b, _): (f32, f32, f32, f32)| rows[at.y()][at.x()] = [r, g, b],
        );
        image.unwrap().layer_data.channel_data.pixels.concat().into_flattened()
    }

    /// Requires two EXR files to differ by no more than rounding.
    #[track_caller]
    pub fn assert_close(&self, one: &str, other: &str) {
        let (one, other) = (self.pixels(one), self.pixels(other));
        assert!(one.len() == other.len() && one.iter().any(|&value| value != one[0]));
        assert!(one.iter().zip(&other).all(|(a, b)| (a - b).abs() <= 1e-5 * b));
    }
}

#[track_caller]
pub fn ends_with(status: i32, command: &mut Command) -> Output {
    assert_cmd::assert::OutputAssertExt::assert(command).code(status).get_output().clone()
}

pub fn stderr(output: &Output) -> String {
    String::from_utf8_lossy(&output.stderr).into()
}
