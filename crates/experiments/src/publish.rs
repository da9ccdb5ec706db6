//! Replaces a folder's results only once all the new ones are whole.

use std::fs::{self, File, TryLockError};
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, bail};
use walkdir::WalkDir;

use crate::destination::Destination;
use crate::manifest::{MANIFEST_FILE, Manifest};
use crate::results::path_in_created_folder;

/// The folder, inside a folder of results, that holds unfinished work.
pub const WORK_FOLDER: &str = ".work";

/// A place beside the published results where their successors are written.
pub struct Staging<'a> {
    out: Destination<'a>,
    folder: PathBuf,
    _lock: File,
}

impl<'a> Staging<'a> {
    pub fn open(out: Destination<'a>) -> Result<Self> {
        let lock = claim(out.folder, "publishing")?;
        let folder = out.folder.join(WORK_FOLDER).join("staging");
        if folder.exists() {
            fs::remove_dir_all(&folder)?;
        }
        fs::create_dir(&folder)?;
        Ok(Self {
            out,
            folder,
            _lock: lock,
        })
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// The files written so far, relative to the folder.
    pub fn files(&self) -> Result<Vec<PathBuf>> {
        let mut files = Vec::new();
        for entry in WalkDir::new(&self.folder).sort_by_file_name() {
            let entry = entry?;
            if entry.file_type().is_file() {
                files.push(entry.path().strip_prefix(&self.folder)?.to_owned());
            }
        }
        Ok(files)
    }

    /// Moves the staged files into place, and removes those that only the earlier manifest lists.
    /// Files that no manifest lists are the user's, and stay.
    pub fn publish(self, manifest: &Manifest) -> Result<()> {
        let earlier = Manifest::read(self.out.folder).ok();
        let mut names = self.files()?;
        self.out.check_files(&names, earlier.as_ref(), manifest)?;
        names.push(MANIFEST_FILE.into());
        fs::write(
            self.folder.join(MANIFEST_FILE),
            serde_json::to_string_pretty(manifest)? + "\n",
        )?;

        // Whatever can be foreseen to fail does so before the first file is replaced.
        let mut targets = Vec::new();
        for name in &names {
            let target = path_in_created_folder(self.out.folder, name)?;
            if target.is_dir() {
                bail!("cannot write {}: a folder is in the way", target.display());
            }
            targets.push(target);
        }
        for (name, target) in names.iter().zip(&targets) {
            fs::rename(self.folder.join(name), target)
                .with_context(|| format!("cannot write {}", target.display()))?;
        }

        for name in earlier
            .iter()
            .flat_map(|old| old.results.iter().chain(&old.report))
        {
            let inside = name
                .components()
                .all(|part| matches!(part, Component::Normal(_)));
            if inside && !manifest.results.contains(name) && !manifest.report.contains(name) {
                // The user may have removed it already.
                let _ = fs::remove_file(self.out.folder.join(name));
            }
        }
        Ok(())
    }
}

impl Drop for Staging<'_> {
    fn drop(&mut self) {
        // What cannot be removed now is removed by the next run.
        let _ = fs::remove_dir_all(&self.folder);
    }
}

/// Keeps other processes from doing the same task in `out` while the returned file is open.
pub fn claim(out: &Path, task: &str) -> Result<File> {
    let path = path_in_created_folder(out, &Path::new(WORK_FOLDER).join(format!("{task}.lock")))?;
    let file = File::create(&path).with_context(|| format!("cannot write in {}", out.display()))?;
    match file.try_lock() {
        Ok(()) => Ok(file),
        Err(TryLockError::WouldBlock) => {
            bail!("another process is at work in {} ({task})", out.display())
        }
        Err(TryLockError::Error(error)) => {
            Err(error).with_context(|| format!("cannot lock {}", path.display()))
        }
    }
}
