//! Keeping an output from replacing an input.

use std::collections::HashSet;
use std::io;
use std::path::{Path, PathBuf};

/// The files that a run reads, by whichever links they are reached.
#[derive(Debug, Default)]
pub struct Inputs(HashSet<PathBuf>);

impl Inputs {
    /// Adds files. One that does not exist cannot be replaced, and is left out.
    pub fn extend(&mut self, paths: impl IntoIterator<Item: AsRef<Path>>) {
        let resolved = paths.into_iter().map(|path| path.as_ref().canonicalize());
        self.0.extend(resolved.flatten());
    }

    /// Fails if `output` is one of the inputs.
    pub fn protect(&self, output: &Path) -> io::Result<()> {
        let is_input = |path: PathBuf| self.0.contains(&path);
        if output.is_file() && output.canonicalize().is_ok_and(is_input) {
            return Err(io::Error::other(format!(
                "{} is an input, and is never replaced: choose another output",
                output.display()
            )));
        }
        Ok(())
    }
}
