//! The weights that `--model` names.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result};
use garchkit_estimators::Model;

/// Reads no further than a model can reach, however long the file.
pub fn read(path: &Path) -> Result<Model> {
    let read = || {
        let mut bytes = Vec::new();
        File::open(path)?
            .take(Model::FILE_LEN as u64 + 1)
            .read_to_end(&mut bytes)?;
        anyhow::Ok(Model::from_bytes(&bytes)?)
    };
    read().with_context(|| path.display().to_string())
}
