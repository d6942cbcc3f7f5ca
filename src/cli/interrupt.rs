//! Ctrl-C, SIGTERM and SIGHUP. They end the process at once, unless there is something to save
//! first.
//!
//! The process then dies of the signal, and does not merely exit with its number: only that makes a
//! shell abandon the loop or script that started it.

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::{flag, low_level};
use std::ffi::c_int;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock, RwLock, RwLockReadGuard};
use std::time::Duration;
use std::{io, process, thread};

const POLL: Duration = Duration::from_millis(50);
/// One keystroke can arrive twice within this time: from the terminal, and from a wrapper that
/// passes it on.
const ECHO: Duration = Duration::from_secs(1);

/// The number of the last signal, or 0.
static SIGNAL: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);
/// Locked for reading while there is something to save, and for writing to end the process.
static EXIT: RwLock<()> = RwLock::new(());

/// Starts watching. `before_exit` runs if a signal ends the process with nothing to save.
pub fn watch(before_exit: impl FnOnce() + Send + 'static) -> io::Result<()> {
    let record = |signal| flag::register_usize(signal, SIGNAL.clone(), signal as usize);
    record(SIGINT)?;
    record(SIGTERM)?;
    #[cfg(unix)]
    {
        if !super::system::ignores_hangups() {
            record(signal_hook::consts::SIGHUP)?;
        }
        // A limit on the size of files is then a failed write, like a full disk.
        flag::register(signal_hook::consts::SIGXFSZ, Arc::default())?;
    }
    // Once this is set, another Ctrl-C ends the process without waiting for the save.
    let impatient = Arc::new(AtomicBool::new(false));
    flag::register_conditional_default(SIGINT, impatient.clone())?;

    let watcher = move || {
        let mut waited = Duration::ZERO;
        loop {
            thread::sleep(POLL);
            let Some(signal) = signal() else { continue };
            if let Ok(_nothing_to_save) = EXIT.try_write() {
                before_exit();
                die_of(signal);
            }
            waited += POLL;
            impatient.store(waited > ECHO, Ordering::Relaxed);
        }
    };
    thread::Builder::new().spawn(watcher).map(drop)
}

/// The signal that has come, if any.
pub fn signal() -> Option<c_int> {
    Some(SIGNAL.load(Ordering::Relaxed) as c_int).filter(|&signal| signal != 0)
}

/// Ends the process as the signal would have done with no handler.
pub fn die_of(signal: c_int) -> ! {
    // The first process of a container cannot die of a signal of its own.
    if process::id() != 1 {
        low_level::emulate_default_handler(signal).ok();
    }
    process::exit(128 + signal)
}

/// See [`defer`].
pub type Deferral = RwLockReadGuard<'static, ()>;

/// Until the guard is dropped a signal only cancels the console's `Progress`, and stopping is up to
/// the caller. A second Ctrl-C still ends the process.
pub fn defer() -> Deferral {
    EXIT.read().unwrap_or_else(|poisoned| poisoned.into_inner())
}
