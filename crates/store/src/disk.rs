//! Durable writes, and reads of what may be absent. Every sync that anyy makes goes through here.

use std::io::{self, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use fs_err::File;
use rustix::io::Errno;

/// Makes a file's bytes and size durable.
pub fn sync_data(file: &File) -> io::Result<()> {
    finish_sync(file, file.file().sync_data())
}

/// Makes a new file durable, mode included, or a folder's entries.
pub fn sync_all(file: &File) -> io::Result<()> {
    finish_sync(file, file.file().sync_all())
}

/// On macOS both of std's syncs are `F_FULLFSYNC`, which network shares refuse though they have
/// `fsync`. No other failure is tried again: a second sync can succeed with the data still lost.
fn finish_sync(file: &File, first: io::Result<()>) -> io::Result<()> {
    let is_lacking = |error: &io::Error| Errno::from_io_error(error).is_some_and(is_unsupported);
    let result = match first {
        Err(error) if is_lacking(&error) => rustix::fs::fsync(file).map_err(Into::into),
        result => result,
    };
    result.map_err(|error| {
        let kind = if is_lacking(&error) { io::ErrorKind::Unsupported } else { error.kind() };
        io::Error::new(kind, format!("failed to sync `{}`: {error}", file.path().display()))
    })
}

/// Whether this is how a file system says that it has no such call. The last two are one error
/// on Linux, and two on macOS.
pub fn is_unsupported(errno: Errno) -> bool {
    [Errno::INVAL, Errno::NOSYS, Errno::NOTTY, Errno::NOTSUP, Errno::OPNOTSUPP].contains(&errno)
}

/// Sets the disk to work on a file that will be synced later. It is only a hint.
pub fn start_writing(file: &File) {
    // On Linux this starts the write-back, and pages that are being written stay in memory.
    #[cfg(target_os = "linux")]
    let _ = rustix::fs::fadvise(file, 0, None, rustix::fs::Advice::DontNeed);
    let _ = file;
}

/// [`sync_all`] for a file or folder that is not open.
pub fn sync_path(path: &Path) -> io::Result<()> {
    sync_all(&File::open(path)?)
}

/// Syncs a folder and all folders below it, for when it is not known which an interrupted
/// process has changed. A missing one needs nothing.
pub fn sync_folders(path: &Path) -> io::Result<()> {
    if if_found(fs_err::symlink_metadata(path))?.is_some_and(|it| it.is_dir()) {
        children(path)?.iter().try_for_each(|child| sync_folders(child))?;
        sync_path(path)?;
    }
    Ok(())
}

/// Creates a folder and any that are missing above it, durably.
pub fn create_folder(path: &Path) -> io::Result<()> {
    let parent = parent(path);
    if let Some(found) = fs_err::metadata(path).ok().filter(|it| it.is_dir()) {
        // Whoever made it may have failed before the sync, and then has put nothing in it. It
        // may also be the user's, in a folder that we cannot open.
        let is_empty =
            found.nlink() <= 2 && fs_err::read_dir(path).is_ok_and(|mut it| it.next().is_none());
        return is_empty
            .then(|| File::open(parent).ok())
            .flatten()
            .as_ref()
            .map_or(Ok(()), sync_all);
    }
    create_folder(parent)?;
    match fs_err::create_dir(path) {
        Err(error) if !path.is_dir() => Err(error),
        _ => sync_path(parent),
    }
}

/// Gives `path` these bytes, wholly or not at all, durably, and keeps its permissions. The caller
/// must own the profile.
pub fn replace_file(path: &Path, mut content: impl io::Read) -> io::Result<()> {
    create_folder(parent(path))?;
    let unfinished = path.with_added_extension("unfinished");
    // One that a failure has left may be read-only.
    if_found(fs_err::remove_file(&unfinished))?;
    let mut file = File::create(&unfinished)?;
    if let Some(old) = if_found(fs_err::metadata(path))? {
        file.set_permissions(old.permissions())?;
    }
    io::copy(&mut content, &mut file)?;
    file.flush()?;
    sync_all(&file)?;
    fs_err::rename(&unfinished, path)?;
    sync_path(parent(path))
}

/// The paths in a folder, sorted. A missing folder has none.
pub fn children(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let entries = if_found(fs_err::read_dir(folder))?.into_iter().flatten();
    let mut paths = entries.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}

/// Turns "no such file" into `None`.
pub fn if_found<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        other => other.map(Some),
    }
}

fn parent(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
