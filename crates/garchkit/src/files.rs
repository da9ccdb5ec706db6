//! The rules for every file that a job reads or writes.

use std::{
    fs,
    panic::{AssertUnwindSafe, catch_unwind},
    path::Path,
};

use anyhow::{Context, Result, anyhow, ensure};
use garchkit_output::{IfExists, Inputs, StagedFile};

/// Where a job may write: never over one of its inputs, and over another file only if it is told to.
#[derive(Debug)]
pub struct Destinations {
    inputs: Inputs,
    if_exists: IfExists,
}

impl Destinations {
    /// For a job that reads `inputs`.
    pub fn new(inputs: impl IntoIterator<Item: AsRef<Path>>, may_replace: bool) -> Self {
        let mut protected = Inputs::default();
        protected.extend(inputs);
        let if_exists = if may_replace {
            IfExists::Replace
        } else {
            IfExists::Refuse
        };
        Self {
            inputs: protected,
            if_exists,
        }
    }

    /// Refuses a path that may not be written.
    pub fn check(&self, path: &Path) -> Result<()> {
        self.inputs.protect(path)?;
        ensure!(
            self.if_exists == IfExists::Replace || !path.is_file(),
            "{} already exists; --force replaces it",
            path.display()
        );
        Ok(())
    }

    /// Starts a file that takes its name only once it is whole.
    pub fn stage(&self, path: &Path) -> Result<StagedFile> {
        self.check(path)?;
        Ok(StagedFile::create(path, self.if_exists)?)
    }
}

/// Creates a folder, and those above it.
pub(crate) fn create_folder(folder: &Path) -> Result<()> {
    if folder.is_dir() {
        return Ok(());
    }
    fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))
}

/// Turns a panic, as of a decoder on a file that nobody foresaw, into that file's failure, so that
/// the other files of a folder go on.
pub(crate) fn contain_panic<T>(path: &Path, work: impl FnOnce() -> T) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work))
        .map_err(|_| anyhow!("{}: a fault in garchkit, as printed above", path.display()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_on_a_worker_thread_is_one_files_failure() {
        let outcome = contain_panic(Path::new("a.png"), || {
            rayon::join(|| 1, || panic!("in a tile")).0
        });
        assert!(outcome.unwrap_err().to_string().starts_with("a.png: "));
    }
}
