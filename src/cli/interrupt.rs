//! Ctrl-C and SIGTERM. They end the process at once, unless there is something to save first.

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock, RwLock, RwLockReadGuard};
use std::time::Duration;
use std::{io, process, thread};

const POLL: Duration = Duration::from_millis(50);
/// One keystroke can arrive twice: from the terminal, and from a wrapper that passes it on.
const ECHO: Duration = Duration::from_secs(1);

/// The exit status that the last signal calls for, or 0.
static STATUS: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);
/// Read while there is something to save, and written to exit.
static EXIT: RwLock<()> = RwLock::new(());

/// Starts watching. `last_words` runs before an exit that the command has no part in.
pub fn watch(last_words: impl FnOnce() + Send + 'static) -> io::Result<()> {
    for signal in [SIGINT, SIGTERM] {
        flag::register_usize(signal, STATUS.clone(), 128 + signal as usize)?;
    }
    // A limit on the size of files is then a failed write, like a full disk.
    #[cfg(unix)]
    flag::register(signal_hook::consts::SIGXFSZ, Arc::default())?;
    let impatient = Arc::new(AtomicBool::new(false));
    flag::register_conditional_shutdown(SIGINT, 128 + SIGINT, impatient.clone())?;

    let watcher = move || {
        let mut waited = Duration::ZERO;
        loop {
            thread::sleep(POLL);
            let Some(status) = status() else { continue };
            if let Ok(_nothing_to_save) = EXIT.try_write() {
                last_words();
                process::exit(status.into());
            }
            waited += POLL;
            impatient.store(waited > ECHO, Ordering::Relaxed);
        }
    };
    thread::Builder::new().spawn(watcher).map(drop)
}

/// The exit status to end with, if a signal has come.
pub fn status() -> Option<u8> {
    Some(STATUS.load(Ordering::Relaxed) as u8).filter(|&status| status != 0)
}

/// Until the guard is dropped a signal only cancels the console's `Progress`, and stopping is up to
/// the caller. A second Ctrl-C still ends the process.
pub fn defer() -> RwLockReadGuard<'static, ()> {
    EXIT.read().unwrap_or_else(|poisoned| poisoned.into_inner())
}
