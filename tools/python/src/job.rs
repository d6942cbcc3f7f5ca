//! Long work. It runs on a rayon pool while the calling thread waits without the GIL, and wakes now
//! and then to handle Ctrl-C and report progress. Python is only ever called from that thread.

use frazil::{Error, Observer, Progress};
use pyo3::exceptions::{PyKeyboardInterrupt, PyOSError, PyValueError};
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::Duration;
use std::{mem, process, thread};

const POLL: Duration = Duration::from_millis(50);
/// How long cancelled work is waited for, before it is left to end by itself.
const GRACE: Duration = Duration::from_millis(400);

/// The Python exception for an error of the library's.
pub fn raised(error: Error) -> PyErr {
    match error {
        Error::Cancelled => PyKeyboardInterrupt::new_err(()),
        Error::Failed(why) => PyOSError::new_err(why),
        error => PyValueError::new_err(error.to_string()),
    }
}

pub fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// How the caller wants work to be run: the package's `Job`.
#[derive(FromPyObject)]
pub struct Job<'py> {
    threads: Option<usize>,
    /// Takes a task and the share of it that is done. If it raises, the work is cancelled.
    report: Bound<'py, PyAny>,
    /// A list, to which warnings are appended.
    warnings: Bound<'py, PyAny>,
}

#[derive(Default)]
struct Shared {
    cancelled: AtomicBool,
    status: Mutex<(String, f64)>,
    warnings: Mutex<Vec<String>>,
}

type Callback = Box<dyn FnOnce(Python) -> PyResult<()> + Send>;

/// The work's link to the calling thread. Dropping it tells that thread that the work has ended.
pub struct Watcher {
    shared: Arc<Shared>,
    callbacks: SyncSender<Callback>,
}

impl Watcher {
    /// Has the calling thread run `callback` with the GIL, while the work goes on.
    pub fn call_back(&self, callback: impl FnOnce(Python) -> PyResult<()> + Send + 'static) {
        // A caller that has stopped listening has also cancelled the work.
        self.callbacks.send(Box::new(callback)).ok();
    }
}

impl Progress for Watcher {
    fn report(&self, task: &str, done: u64, total: u64) {
        let status = &mut *locked(&self.shared.status);
        task.clone_into(&mut status.0);
        status.1 = done as f64 / total.max(1) as f64;
    }

    fn cancelled(&self) -> bool {
        self.shared.cancelled.load(Ordering::Relaxed)
    }
}

impl Observer for Watcher {
    fn note(&self, message: &str) {
        self.warning(message);
    }

    fn warning(&self, message: &str) {
        locked(&self.shared.warnings).push(message.into());
    }
}

impl Job<'_> {
    pub fn threads(&self) -> usize {
        static PROCESSORS: LazyLock<usize> =
            LazyLock::new(|| thread::available_parallelism().map_or(1, usize::from));
        self.threads.unwrap_or_else(|| *PROCESSORS)
    }

    /// Runs work that owns all it uses, so that Ctrl-C need not wait for a step that cannot stop.
    pub fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Watcher) -> frazil::Result<T> + Send + 'static,
    ) -> PyResult<T> {
        let (pool, (watcher, callbacks)) = (Pool::take(self.threads())?, link());
        let (shared, (finish, finished)) = (watcher.shared.clone(), mpsc::channel());
        pool.threads.spawn(move || {
            finish.send(panic::catch_unwind(AssertUnwindSafe(|| work(&watcher)))).ok();
        });
        if let Err(why) = self.wait(&shared, callbacks) {
            self.report.py().detach(move || finished.recv_timeout(GRACE).map(drop)).ok();
            return Err(why);
        }
        pool.put_back();
        let outcome = finished.recv().expect("the outcome is sent before the watcher is dropped");
        outcome.unwrap_or_else(|panic| panic::resume_unwind(panic)).map_err(raised)
    }

    /// Runs work that borrows arrays, or that must not be left half done, to its end.
    pub fn run_scoped<T: Send>(
        &self,
        work: impl FnOnce(&Watcher) -> frazil::Result<T> + Send,
    ) -> PyResult<T> {
        let (pool, (watcher, callbacks)) = (Pool::take(self.threads())?, link());
        let (shared, mut outcome) = (watcher.shared.clone(), Err(Error::Cancelled));
        let waited = pool.threads.in_place_scope(|scope| {
            let outcome = &mut outcome;
            scope.spawn(move |_| *outcome = work(&watcher));
            self.wait(&shared, callbacks)
        });
        pool.put_back();
        waited.and(outcome.map_err(raised))
    }

    /// Returns when the work ends, or cancels it as soon as Python raises.
    fn wait(&self, shared: &Shared, mut callbacks: Receiver<Callback>) -> PyResult<()> {
        let py = self.report.py();
        let mut serve = || loop {
            let callbacks = &mut callbacks;
            match py.detach(move || callbacks.recv_timeout(POLL)) {
                Ok(callback) => callback(py)?,
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return Ok(()),
            }
            py.check_signals()?;
            let status = locked(&shared.status).clone();
            self.report.call1(status)?;
        };
        serve().inspect_err(|_: &PyErr| shared.cancelled.store(true, Ordering::Relaxed))?;
        let warnings = mem::take(&mut *locked(&shared.warnings));
        self.warnings.call_method1("extend", (warnings,)).map(drop)
    }
}

fn link() -> (Watcher, Receiver<Callback>) {
    let (callbacks, receiver) = mpsc::sync_channel(0);
    (Watcher { shared: Arc::default(), callbacks }, receiver)
}

/// Each call has a pool to itself, so that Python's threads do not queue for one. Rayon's global
/// pool is never used: it would have no threads in a process that `multiprocessing` forked.
struct Pool {
    threads: ThreadPool,
    process: u32,
}

/// The pool of the last call, for the next. It is locked only with the GIL, so never across a fork.
static IDLE: Mutex<Option<Pool>> = Mutex::new(None);

impl Pool {
    fn take(count: usize) -> PyResult<Self> {
        match locked(&IDLE).take() {
            Some(pool) if pool.process != process::id() => mem::forget(pool),
            Some(pool) if pool.threads.current_num_threads() == count => return Ok(pool),
            _ => {}
        }
        let threads = ThreadPoolBuilder::new().num_threads(count).build();
        let threads =
            threads.map_err(|why| PyOSError::new_err(format!("cannot start threads: {why}")))?;
        Ok(Self { threads, process: process::id() })
    }

    fn put_back(self) {
        *locked(&IDLE) = Some(self);
    }
}
