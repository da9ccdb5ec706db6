//! Worker threads that survive `multiprocessing`.

use std::sync::Mutex;

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

/// Runs `work` on rayon's threads, without the GIL.
///
/// A forked process inherits a pool but not its threads, and would wait for them for ever. So each
/// process starts a pool of its own.
pub fn run<T: Send>(py: Python, work: impl FnOnce() -> T + Send) -> PyResult<T> {
    // Locked only under the GIL, so never at a fork.
    static POOL: Mutex<Option<(u32, &ThreadPool)>> = Mutex::new(None);
    let mut known = POOL.lock().expect("nothing panics under this lock");
    let pool = match *known {
        Some((process_id, pool)) if process_id == std::process::id() => pool,
        _ => {
            let pool = ThreadPoolBuilder::new().build();
            let pool = pool.map_err(|error| PyRuntimeError::new_err(error.to_string()))?;
            known
                .insert((std::process::id(), Box::leak(Box::new(pool))))
                .1
        }
    };
    drop(known);
    Ok(py.detach(|| pool.install(work)))
}
