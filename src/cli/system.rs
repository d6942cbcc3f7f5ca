//! Facts about this process that the standard library does not give.
#![allow(unsafe_code)]

/// Whether the process was started with SIGHUP ignored, as `nohup` starts it.
#[cfg(unix)]
pub fn ignores_hangups() -> bool {
    // SAFETY: all zeros is a valid `sigaction`, and with no new action the call only fills it in.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(libc::SIGHUP, std::ptr::null(), &mut action) == 0
            && action.sa_sigaction == libc::SIG_IGN
    }
}

/// The most bytes of memory that the process has held at once.
#[cfg(unix)]
pub fn peak_memory() -> u64 {
    // SAFETY: all zeros is a valid `rusage`, and the call only fills it in.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        libc::getrusage(libc::RUSAGE_SELF, &mut usage);
        usage
    };
    usage.ru_maxrss as u64 * if cfg!(target_os = "macos") { 1 } else { 1024 }
}

/// The height of the terminal that is standard error.
#[cfg(unix)]
pub fn terminal_rows() -> Option<u16> {
    let mut size = libc::winsize { ws_row: 0, ws_col: 0, ws_xpixel: 0, ws_ypixel: 0 };
    // SAFETY: this request only fills in a `winsize`, and leaves it alone if it fails.
    unsafe { libc::ioctl(libc::STDERR_FILENO, libc::TIOCGWINSZ, &mut size) };
    Some(size.ws_row).filter(|&rows| rows > 0)
}

/// Unknown on this system.
#[cfg(not(unix))]
pub fn terminal_rows() -> Option<u16> {
    None
}

/// Unknown on this system.
#[cfg(not(unix))]
pub fn peak_memory() -> u64 {
    0
}
