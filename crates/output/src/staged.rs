//! Files that appear whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use crate::unfinished::{self, Listing};

const BUFFER_BYTES: usize = 1 << 16;

/// What to do when the target of a [`StagedFile`] is already there.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum IfExists {
    /// Replace it on commit, keeping its permissions.
    Replace,
    /// Fail with [`ErrorKind::AlreadyExists`]: at once, or on commit if it appeared meanwhile.
    Refuse,
}

/// A buffered file that is written beside its target and renamed by [`commit`](Self::commit).
///
/// Until then the target is untouched, so it survives a full disk or a killed process, and may
/// be the very file that is being read. Dropping the value removes what was written. The data is
/// not forced to disk. A symbolic link is followed; a device or a named pipe is written directly.
/// Every error names the target.
#[derive(Debug)]
pub struct StagedFile {
    writer: BufWriter<File>,
    /// A device has none.
    rename: Option<Rename>,
    target: PathBuf,
    if_exists: IfExists,
}

#[derive(Debug)]
struct Rename {
    temporary: TempPath,
    destination: PathBuf,
    _listing: Listing,
}

impl StagedFile {
    /// Starts writing `target`, whose folder must exist.
    pub fn create(target: impl AsRef<Path>, if_exists: IfExists) -> io::Result<Self> {
        let target = target.as_ref();
        let (file, rename) = open(target, if_exists).map_err(|error| name_target(target, error))?;
        Ok(Self {
            writer: BufWriter::with_capacity(BUFFER_BYTES, file),
            rename,
            target: target.to_owned(),
            if_exists,
        })
    }

    /// Flushes the file and gives it the target's name.
    pub fn commit(mut self) -> io::Result<()> {
        self.flush()?;
        drop(self.writer);
        let Some(Rename {
            temporary,
            destination,
            _listing,
        }) = self.rename
        else {
            return Ok(());
        };
        match self.if_exists {
            IfExists::Replace => temporary.persist(destination),
            IfExists::Refuse => temporary.persist_noclobber(destination),
        }
        .map_err(|failure| name_target(&self.target, failure.error))
    }
}

impl Write for StagedFile {
    #[inline]
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.writer.write(bytes);
        written.map_err(|error| name_target(&self.target, error))
    }

    fn flush(&mut self) -> io::Result<()> {
        let flushed = self.writer.flush();
        flushed.map_err(|error| name_target(&self.target, error))
    }
}

impl Seek for StagedFile {
    fn seek(&mut self, position: SeekFrom) -> io::Result<u64> {
        let offset = self.writer.seek(position);
        offset.map_err(|error| name_target(&self.target, error))
    }
}

/// Writes `contents` to `target` through a [`StagedFile`], replacing any earlier file.
pub fn write(target: impl AsRef<Path>, contents: impl AsRef<[u8]>) -> io::Result<()> {
    let mut file = StagedFile::create(target, IfExists::Replace)?;
    file.write_all(contents.as_ref())?;
    file.commit()
}

fn open(target: &Path, if_exists: IfExists) -> io::Result<(File, Option<Rename>)> {
    let existing = match fs::metadata(target) {
        Ok(metadata) => Some(metadata),
        Err(error) if error.kind() == ErrorKind::NotFound => None,
        Err(error) => return Err(error),
    };
    let destination = match &existing {
        None => target.to_owned(),
        // Opening a folder fails here, with the system's own message.
        Some(metadata) if !metadata.is_file() => {
            return Ok((File::options().write(true).open(target)?, None));
        }
        Some(_) if if_exists == IfExists::Refuse => {
            return Err(io::Error::new(
                ErrorKind::AlreadyExists,
                "it already exists",
            ));
        }
        Some(_) => fs::canonicalize(target)?,
    };
    let folder = destination.parent().unwrap_or(Path::new(""));
    let (file, temporary, _listing) = unfinished::create_in(folder)?;
    if let Some(metadata) = existing {
        file.set_permissions(metadata.permissions())?;
    }
    Ok((
        file,
        Some(Rename {
            temporary,
            destination,
            _listing,
        }),
    ))
}

#[cold]
fn name_target(target: &Path, error: io::Error) -> io::Error {
    let message = format!("cannot write {}: {error}", target.display());
    io::Error::new(error.kind(), message)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn folder_with_old_file() -> (tempfile::TempDir, PathBuf) {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("out.txt");
        fs::write(&path, "old").unwrap();
        (folder, path)
    }

    #[test]
    fn the_target_changes_only_on_commit() {
        let (folder, path) = folder_with_old_file();
        let mut file = StagedFile::create(&path, IfExists::Replace).unwrap();
        file.write_all(b"few").unwrap();
        file.rewind().unwrap();
        file.write_all(b"n").unwrap();
        assert_eq!(fs::read(&path).unwrap(), b"old");
        file.commit().unwrap();
        assert_eq!(fs::read(&path).unwrap(), b"new");
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
    }

    #[test]
    fn an_abandoned_file_leaves_nothing() {
        let (folder, path) = folder_with_old_file();
        let mut file = StagedFile::create(&path, IfExists::Replace).unwrap();
        file.write_all(b"new").unwrap();
        drop(file);
        assert_eq!(fs::read(&path).unwrap(), b"old");
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
    }

    #[test]
    fn refusal_holds_before_and_during_the_write() {
        let (folder, path) = folder_with_old_file();
        let error = StagedFile::create(&path, IfExists::Refuse).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::AlreadyExists);

        let late = folder.path().join("late.txt");
        let file = StagedFile::create(&late, IfExists::Refuse).unwrap();
        fs::write(&late, "theirs").unwrap();
        assert_eq!(file.commit().unwrap_err().kind(), ErrorKind::AlreadyExists);
        assert_eq!(fs::read(&late).unwrap(), b"theirs");
    }

    #[test]
    fn errors_name_the_target() {
        let (folder, _) = folder_with_old_file();
        for target in [folder.path().join("none/out.txt"), folder.path().into()] {
            let message = write(&target, "").unwrap_err().to_string();
            assert!(message.contains(target.to_str().unwrap()), "{message}");
        }
    }

    #[cfg(unix)]
    #[test]
    fn permissions_are_ordinary_and_links_are_followed() {
        use std::os::unix::fs::{PermissionsExt, symlink};
        let mode = |path: &Path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
        let (folder, old) = folder_with_old_file();
        let new = folder.path().join("new.txt");
        write(&new, "").unwrap();
        assert_eq!(mode(&new), mode(&old));

        fs::set_permissions(&old, fs::Permissions::from_mode(0o640)).unwrap();
        let link = folder.path().join("link.txt");
        symlink(&old, &link).unwrap();
        write(&link, "new").unwrap();
        assert!(link.is_symlink());
        assert_eq!(fs::read(&old).unwrap(), b"new");
        assert_eq!(mode(&old), 0o640);
    }
}
