//! The threads of one command.

use anyhow::Result;

/// Runs `work` with `count` threads at its disposal, or one for each core.
pub fn with_threads<T: Send>(
    count: Option<usize>,
    work: impl FnOnce() -> Result<T> + Send,
) -> Result<T> {
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(count.unwrap_or(0))
        .build()?;
    pool.install(work)
}
