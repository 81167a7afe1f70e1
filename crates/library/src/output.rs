//! The files that a user asks for, such as packages and exports: where they may go, and how each
//! comes to be there whole or not at all.

use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyy_names::UNFINISHED_PREFIX;
use anyy_store::disk;
use tempfile::{NamedTempFile, TempPath};

use crate::{Client, Profile, paths};

/// Where a path lies, as to the caller's profile and those beside it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Zone {
    Outside,
    /// In a profile's `skills/`, which the user edits and agents read.
    Skills,
    /// Anywhere else in a profile.
    Reserved,
}

/// A file that is being written. Dropped before it takes its name, it leaves no trace.
pub(crate) struct Output {
    pub(crate) unfinished: NamedTempFile,
    /// The name that it is to take, with every link resolved.
    pub(crate) path: PathBuf,
}

/// An [`Output`] that is whole, synced and closed, so that any number can wait for their names.
pub(crate) struct Whole {
    unfinished: TempPath,
    path: PathBuf,
}

impl Zone {
    /// `path` must be [real](paths::real).
    pub(crate) fn of(profile: &Profile, path: &Path) -> Self {
        // The profile's own folder may be a link to anywhere.
        let root = profile.root();
        let own = path.strip_prefix(paths::real(root)).map(|it| it.iter().next());
        let profiles = paths::real(root.parent().unwrap_or(root));
        match own.or_else(|_| path.strip_prefix(profiles).map(|it| it.iter().nth(1))) {
            Err(_) => Self::Outside,
            Ok(Some(part)) if part == "skills" => Self::Skills,
            Ok(_) => Self::Reserved,
        }
    }
}

impl Output {
    /// The folder of `path` need not exist until the file takes its name.
    pub(crate) fn create(client: &Client, path: PathBuf, mode: u32) -> io::Result<Self> {
        let unfinished = tempfile::Builder::new()
            .prefix(UNFINISHED_PREFIX)
            .permissions(PermissionsExt::from_mode(mode))
            .tempfile_in(paths::nearest_existing(folder_of(&path)))
            .map_err(|cause| failed(&path, &cause))?;
        client.apply_umask(unfinished.path(), mode);
        Ok(Self { unfinished, path })
    }

    pub(crate) fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.unfinished.write_all(bytes).map_err(|cause| failed(&self.path, &cause))
    }

    pub(crate) fn close(self) -> io::Result<Whole> {
        disk::sync_path(self.unfinished.path())?;
        Ok(Whole { unfinished: self.unfinished.into_temp_path(), path: self.path })
    }

    /// Gives the file its name, durably.
    pub(crate) fn finish(self) -> io::Result<()> {
        put_in_place(vec![self.close()?])
    }
}

/// Gives files of one folder their names, durably.
pub(crate) fn put_in_place(files: Vec<Whole>) -> io::Result<()> {
    let folder = files.first().map(|it| folder_of(&it.path).to_owned());
    for Whole { unfinished, path } in files {
        unfinished.persist(&path).map_err(|it| failed(&path, &it.error))?;
    }
    folder.as_deref().map_or(Ok(()), disk::sync_path)
}

pub(crate) fn folder_of(file: &Path) -> &Path {
    file.parent().unwrap_or(file)
}

/// Names the file that was asked for, where `tempfile` names its own or none.
fn failed(path: &Path, cause: &io::Error) -> io::Error {
    io::Error::new(cause.kind(), format!("failed to write `{}`: {cause}", path.display()))
}
