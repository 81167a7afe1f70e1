//! Where a Gateway listens.

use std::io;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::{SocketAddr, UnixListener, UnixStream};
use std::path::{Path, PathBuf};

use anyy_store::disk;

use crate::Profile;

/// The socket's file. One that a killed Gateway left refuses every connection, and so is as good
/// as none.
pub struct Socket(PathBuf);

impl Socket {
    /// Only for the profile's owner. The file is as private as the folder that it lies in.
    pub fn bind(profile: &Profile) -> io::Result<(Self, UnixListener)> {
        fs_err::create_dir_all(profile.gateway())?;
        fs_err::set_permissions(profile.gateway(), PermissionsExt::from_mode(0o700))?;
        let path = path(profile);
        disk::if_found(fs_err::remove_file(&path))?;
        let listener = by_a_short_path(&path, |it| UnixListener::bind(it)).map_err(|cause| {
            io::Error::new(cause.kind(), format!("failed to listen on {}: {cause}", path.display()))
        })?;
        Ok((Self(path), listener))
    }

    /// False once someone has deleted the file, after which no caller can connect.
    pub fn exists(&self) -> bool {
        self.0.exists()
    }

    /// Deletes the file, so that callers go to the lock instead.
    pub fn remove(self) {
        let _ = fs_err::remove_file(&self.0);
    }
}

/// `None` if nobody is listening. Whether anybody owns the profile is then for its lock to say.
pub(super) fn connect(profile: &Profile) -> Option<UnixStream> {
    let path = Some(path(profile)).filter(|it| it.exists())?;
    by_a_short_path(&path, |it| UnixStream::connect(it)).ok()
}

fn path(profile: &Profile) -> PathBuf {
    profile.gateway().join("socket")
}

/// A socket's address holds about 100 bytes, so a longer path is reached through a passing link.
fn by_a_short_path<T>(path: &Path, job: impl FnOnce(&Path) -> io::Result<T>) -> io::Result<T> {
    let (Some(folder), Some(name), Err(_)) =
        (path.parent(), path.file_name(), SocketAddr::from_pathname(path))
    else {
        return job(path);
    };
    // `TMPDIR` may be long too.
    let link = tempfile::Builder::new()
        .prefix("anyy-")
        .make_in("/tmp", |link| std::os::unix::fs::symlink(folder, link))?;
    job(&link.path().join(name))
}
