//! Temporary files that an interrupted program removes before it ends.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use tempfile::TempPath;

/// Every temporary file of this process.
fn listed_paths() -> MutexGuard<'static, Vec<PathBuf>> {
    static PATHS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());
    PATHS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A temporary file's place in the list, which it gives up when dropped.
#[derive(Debug)]
pub(crate) struct Listing(PathBuf);

impl Drop for Listing {
    fn drop(&mut self) {
        listed_paths().retain(|path| *path != self.0);
    }
}

/// Creates a hidden file in `folder`.
pub(crate) fn create_in(folder: &Path) -> io::Result<(File, TempPath, Listing)> {
    // Locked first, so that no file is created after the others were removed.
    let mut paths = listed_paths();
    // `make_in` leaves the permissions to the umask, where `tempfile_in` would make them private.
    let (file, path) = tempfile::Builder::new()
        .prefix(".garchkit-")
        .suffix(".part")
        .make_in(folder, |path| File::create_new(path))?
        .into_parts();
    paths.push(path.to_path_buf());
    let listing = Listing(path.to_path_buf());
    Ok((file, path, listing))
}

/// Makes Ctrl-C, SIGTERM and a closed terminal remove every unfinished
/// [`StagedFile`](crate::StagedFile) before they end the process. For a program's `main`; it does
/// nothing on Windows.
pub fn remove_unfinished_on_interrupt() -> io::Result<()> {
    #[cfg(unix)]
    {
        use std::io::IsTerminal;

        use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

        // `nohup` takes the terminal away, and its program must outlive a hang-up.
        let hang_up = io::stderr().is_terminal().then_some(SIGHUP);
        let mut signals =
            signal_hook::iterator::Signals::new([SIGINT, SIGTERM].into_iter().chain(hang_up))?;
        std::thread::Builder::new().spawn(move || {
            for signal in &mut signals {
                let paths = listed_paths();
                for path in paths.iter() {
                    let _ = std::fs::remove_file(path);
                }
                let _ = signal_hook::low_level::emulate_default_handler(signal);
            }
        })?;
    }
    Ok(())
}
