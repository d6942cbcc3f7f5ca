//! Records the compiler's version, which `frazil bench` saves with its results.

use std::{env, process::Command};

fn main() {
    let compiler = env::var_os("RUSTC").expect("cargo names the compiler");
    let answer = Command::new(compiler).arg("--version").output().expect("the compiler runs");
    println!("cargo::rustc-env=FRAZIL_COMPILER={}", String::from_utf8_lossy(&answer.stdout).trim());
    println!("cargo::rerun-if-changed=build.rs");
}
