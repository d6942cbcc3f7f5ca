//! Signals, disks and pipes at the worst moment. Tests wait for events, never for a time.

use crate::desk::{Desk, FRAZIL, ends_with, stderr};
use std::io::{self, Read};
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, Stdio};
use std::{fs, thread};

const ENDLESS: &str = "render ball.toml --photons off --spp 16000000";

/// A process that does not outlive a failed test.
struct Running(Child);

impl Running {
    fn start(desk: &Desk, line: &str) -> Self {
        Self::spawn(&mut desk.command(line))
    }

    fn spawn(command: &mut Command) -> Self {
        Self(command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap())
    }

    fn wait_until(&mut self, happened: impl Fn() -> bool) {
        while !happened() {
            assert_eq!(self.0.try_wait().unwrap(), None, "it ended too soon");
            thread::sleep(std::time::Duration::from_micros(500));
        }
    }

    fn send(&self, signal: &str) {
        let kill = format!("kill -{signal} {}", self.0.id());
        ends_with(0, Command::new("sh").args(["-c", &kill]));
    }

    /// The signal that it died of, and the log.
    fn stop(mut self, signal: &str) -> (Option<i32>, String) {
        self.send(signal);
        let mut log = String::new();
        self.0.stderr.take().unwrap().read_to_string(&mut log).unwrap();
        (self.0.wait().unwrap().signal(), log)
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).ok();
    }
}

#[test]
fn ctrl_c_keeps_a_png_render_ready_to_resume() {
    let desk = Desk::new();
    let mut render = Running::start(&desk, ENDLESS);
    render.wait_until(|| desk.path("ball.png").exists());
    let (status, log) = render.stop("INT");
    assert_eq!(status, Some(2));
    assert!(log.contains("rendering: ") && !log.contains(['\r', '\x1b']), "{log}");

    let spp = desk.run("merge ball.png.exr -o cut.exr")["spp"].as_u64().unwrap();
    desk.run("render ball.toml --photons off --spp 256 -o whole.exr");
    let [cut, whole] = ["cut.exr", "whole.exr"].map(|name| desk.pixels(name).iter().sum::<f32>());
    assert!((cut / whole - 1.0).abs() < 0.02, "{cut} against {whole}");
    let resumed = desk.run(&format!("render ball.toml --photons off --resume --spp {}", spp + 1));
    assert_eq!(resumed["paths"], 16 * 12);
}

#[test]
fn a_hangup_saves_and_ends_a_render_unless_it_is_ignored_as_under_nohup() {
    let desk = Desk::new();
    let mut plain = Running::start(&desk, &format!("{ENDLESS} -o plain.png"));
    let script = format!("trap '' HUP && exec \"$0\" {ENDLESS} -o nohup.png");
    let mut nohup = Running::spawn(desk.program("sh").args(["-c", &script, FRAZIL]));
    nohup.wait_until(|| desk.path("nohup.png").exists());
    nohup.send("HUP");
    fs::remove_file(desk.path("nohup.png")).unwrap();
    nohup.wait_until(|| desk.path("nohup.png").exists());
    fs::remove_file(desk.path("nohup.png")).unwrap();
    nohup.wait_until(|| desk.path("nohup.png").exists());
    // If these tests run under `nohup` themselves, every child ignores the signal.
    if Command::new("sh").args(["-c", "kill -HUP $$"]).status().unwrap().signal().is_some() {
        plain.wait_until(|| desk.path("plain.png").exists());
        assert_eq!(plain.stop("HUP").0, Some(1));
        desk.run("merge plain.png.exr -o merged.exr");
    }
}

#[test]
fn sigterm_ends_a_load_that_is_stuck() {
    let desk = Desk::new();
    ends_with(0, desk.program("mkfifo").arg("stuck.toml"));
    let render = Running::start(&desk, "render stuck.toml");
    let _reader_has_opened_it = fs::File::create(desk.path("stuck.toml")).unwrap();
    assert_eq!(render.stop("TERM").0, Some(15));
}

#[test]
fn kill_9_during_a_write_leaves_the_old_file() {
    let desk = Desk::new();
    desk.write("sky.toml", "[environment]\nradiance = 1\n[render]\nsize = [1000, 1000]\nspp = 1\n");
    desk.run("render sky.toml --photons off -o large.exr");
    desk.write("tmp/out.exr", "old");
    let mut merge = Running::start(&desk, "merge large.exr -o tmp/out.exr");
    // The draft stays empty while its rows are packed: so plain an image fits the write buffer.
    let draft = || desk.list("tmp").into_iter().find(|name| name != "out.exr");
    let is_empty = |name| desk.path(&format!("tmp/{name}")).metadata().is_ok_and(|m| m.len() == 0);
    merge.wait_until(|| draft().is_some_and(is_empty) || desk.read("tmp/out.exr") != b"old");
    drop(merge);
    let is_old = desk.read("tmp/out.exr") == b"old";
    assert!(is_old || desk.read("tmp/out.exr") == desk.read("large.exr"));
}

#[test]
fn an_image_whose_folder_goes_away_is_saved_elsewhere() {
    let desk = Desk::new();
    fs::create_dir(desk.path("out")).unwrap();
    let mut render = Running::start(&desk, &format!("{ENDLESS} -o out/a.exr"));
    render.wait_until(|| desk.path("out/a.exr").exists());
    fs::rename(desk.path("out"), desk.path("gone")).unwrap();
    let (_, log) = render.stop("TERM");
    let [rescued] = &desk.list("tmp")[..] else { panic!("{log}") };
    assert!(log.contains(rescued), "{log}");
    desk.run(&format!("merge tmp/{rescued} -o a.png"));
}

#[test]
#[ignore = "needs the right to mount a file system in a user namespace"]
fn an_image_that_fills_the_disk_is_saved_elsewhere() {
    let desk = Desk::new();
    let render = "render ball.toml --size 64x64 --spp 1 -o";
    desk.run(&format!("{render} whole.exr"));
    let script = format!(
        "mkdir small && mount -t tmpfs -o size=8k none small && \"$0\" {render} small/a.exr"
    );
    let log =
        stderr(&ends_with(1, desk.program("unshare").args(["-Urm", "sh", "-c", &script, FRAZIL])));
    let [rescued] = &desk.list("tmp")[..] else { panic!("{log}") };
    assert!(log.contains("No space") && log.contains(rescued), "{log}");
    assert!(desk.read(&format!("tmp/{rescued}")) == desk.read("whole.exr"));
}

#[test]
fn with_no_room_anywhere_the_old_image_stays_and_the_run_fails() {
    let desk = Desk::new();
    desk.write("a.exr", "old");
    let script = "ulimit -f 1 && \"$0\" render ball.toml -o a.exr";
    let log = stderr(&ends_with(1, desk.program("sh").args(["-c", script, FRAZIL])));
    assert!(log.contains("cannot write a.exr"), "{log}");
    assert_eq!(desk.read("a.exr"), b"old");
    assert_eq!([desk.list(""), desk.list("tmp")].concat(), ["a.exr", "ball.toml", "tmp"]);
}

#[cfg(target_os = "linux")]
#[test]
fn an_image_past_the_memory_allowed_is_refused() {
    let script = "ulimit -v 2000000 && \"$0\" render ball.toml --size 8000x8000 --threads 1";
    let log = stderr(&ends_with(2, Desk::new().program("sh").args(["-c", script, FRAZIL])));
    assert!(log.contains("memory"), "{log}");
}

#[test]
fn closed_pipes_change_no_exit_status() {
    let desk = Desk::new();
    let lines =
        ["render ball.toml --resume", "new ice-cube", "schema", "completions zsh", "--help"];
    for (line, status) in lines.map(|line| (line, 0)).into_iter().chain([("check gone.toml", 2)]) {
        let (_, closed) = io::pipe().unwrap();
        ends_with(status, desk.command(line).stdout(closed.try_clone().unwrap()).stderr(closed));
    }
    assert!(desk.path("ball.png").exists());
}
