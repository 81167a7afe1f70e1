//! The caller's files, as this process reaches them. In a Gateway the caller is another process.

use std::os::unix::fs::{FileTypeExt, PermissionsExt};
use std::path::{Path, PathBuf};

use super::Client;
use crate::{DiscoveryError, Notice, Result};

impl Client {
    /// Where this process finds what the caller means by `typed`.
    pub(crate) fn locate(&self, typed: impl AsRef<Path>) -> PathBuf {
        let mut path = self.caller.folder.join(typed);
        if self.resident.is_some() && path.is_relative() {
            // The caller has no folder, and the Gateway's own must not stand in for it.
            path = self.profile.gateway().join("nowhere").join(path);
        }
        match &self.far_caller {
            Some(far) if is_descriptor(&path) => far.borrow_file(&path),
            _ => path,
        }
    }

    /// [`Self::locate`] for a file that is about to be opened. That never returns for a named pipe
    /// that nobody writes to, so the caller hears of one first.
    pub(crate) fn locate_input(&self, typed: impl AsRef<Path>) -> PathBuf {
        let path = self.locate(&typed);
        // The pipes that a shell makes have their writer already.
        if !is_descriptor(&path) && path.metadata().is_ok_and(|it| it.file_type().is_fifo()) {
            let pipe = typed.as_ref().display();
            let message = format!("{pipe} is a named pipe; waiting for a program to write to it");
            self.notify(Notice::new("named_pipe", message));
        }
        path
    }

    /// Gives `path`, which was just made with `mode`, what the caller's own process would have.
    pub(crate) fn apply_umask(&self, path: &Path, mode: u32) {
        let is_foreign =
            self.resident.as_ref().is_some_and(|it| it.host.umask != self.caller.umask);
        if let Some(umask) = self.caller.umask.filter(|_| is_foreign) {
            // Some file systems keep no modes.
            let _ = fs_err::set_permissions(path, PermissionsExt::from_mode(mode & !umask));
        }
    }

    /// A path as a person wrote it, which may begin with a `~` that no shell has seen.
    pub(crate) fn absolute(&self, start: &Path, path: &Path) -> PathBuf {
        let path = self.caller.expand_home(path).unwrap_or_else(|| start.join(path));
        path.components().collect()
    }

    /// The folder that the caller means by `path`, even if it is yet to be made.
    pub(crate) fn typed_folder(&self, path: &Path) -> Result<PathBuf> {
        let folder = self.absolute(&self.caller.folder, path);
        if folder.is_absolute() { Ok(folder) } else { Err(DiscoveryError::NoWorkingFolder.into()) }
    }
}

/// Whether `path` names a file that the process has open, and so another one in each process.
fn is_descriptor(path: &Path) -> bool {
    let folders = ["/dev/stdin", "/dev/stdout", "/dev/stderr", "/dev/fd", "/proc/self"];
    folders.iter().any(|it| path.starts_with(it))
}
