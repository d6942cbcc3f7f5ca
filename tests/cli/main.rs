//! The command line from end to end, on tiny scenes.

mod adaptive;
mod bench;
mod compositing;
mod desk;
#[cfg(unix)]
mod farm;
mod layout;
mod manual;
#[cfg(unix)]
mod mishaps;
mod parts;
mod photons;
mod released;
mod render;
mod sequences;
mod tools;
#[cfg(unix)]
mod watch;
