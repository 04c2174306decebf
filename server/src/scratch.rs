//! Temporary folders. Each is for its owner's eyes only, and one that a killed process left is cleared by the next.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use tempfile::{Builder, TempDir};

const PREFIX: &str = ".baton-scratch-";
/// Locked for as long as the folder is in use. The system lets go of it however the process ends.
const LOCK: &str = "lock";
const FILES: &str = "files";

pub struct Scratch {
    // Dropped in this order, because Windows removes no file that is open.
    _lock: File,
    folder: TempDir,
}

impl Scratch {
    pub fn new() -> io::Result<Self> {
        Self::within(&std::env::temp_dir())
    }

    pub fn within(parent: &Path) -> io::Result<Self> {
        clear_abandoned(parent);
        let folder = private(PREFIX, parent)?;
        // It gets its name once it is locked, so that nobody takes the folder for abandoned meanwhile.
        let lock = tempfile::NamedTempFile::new_in(&folder)?;
        lock.as_file().lock()?;
        let lock = lock.persist(folder.path().join(LOCK))?;
        fs::create_dir(folder.path().join(FILES))?;
        Ok(Self { _lock: lock, folder })
    }

    pub fn path(&self) -> PathBuf {
        self.folder.path().join(FILES)
    }

    /// Moves its files to a private folder beside it, which is never cleared.
    pub fn keep(self, prefix: &str) -> io::Result<PathBuf> {
        let kept = private(prefix, self.folder.path().parent().unwrap_or(self.folder.path()))?.keep().join(FILES);
        fs::rename(self.path(), &kept).map(|()| kept)
    }
}

fn private(prefix: &str, parent: &Path) -> io::Result<TempDir> {
    let mut builder = Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    builder.prefix(prefix).tempdir_in(parent)
}

/// Another user's folders cannot be opened, and stay.
pub fn clear_abandoned(parent: &Path) {
    for entry in parent.read_dir().into_iter().flatten().flatten() {
        let is_ours =
            entry.file_name().to_string_lossy().starts_with(PREFIX) && entry.file_type().is_ok_and(|it| it.is_dir());
        if is_ours && File::open(entry.path().join(LOCK)).is_ok_and(|lock| lock.try_lock().is_ok()) {
            _ = fs::remove_dir_all(entry.path());
        }
    }
}
