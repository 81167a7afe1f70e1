//! Durable writes, and reads of what may be absent. Every sync that anyy makes goes through here.

use std::fs::Metadata;
use std::io;
use std::path::{Path, PathBuf};

use fs_err::File;
use rustix::fs::Access;
use rustix::io::Errno;

/// A sync mostly waits, and a disk serves many at once in little more time than one.
const MAX_SYNC_THREADS: usize = 16;
/// Fewer than this for each do not pay for starting a thread.
const SYNCS_PER_THREAD: usize = 2;
/// Each failed attempt leaves one at most, so a folder with more is in use.
const MAX_BARE_FOLDERS: usize = 64;
const UNFINISHED: &str = "unfinished";

/// Makes a file's bytes and size durable.
pub fn sync_data(file: &File) -> io::Result<()> {
    finish_sync(file, file.file().sync_data())
}

/// Makes a new file durable, mode included, or a folder's entries.
fn sync_all(file: &File) -> io::Result<()> {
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

/// Makes a file durable, mode included, or a folder's entries.
pub fn sync_path(path: &Path) -> io::Result<()> {
    sync_all(&File::open(path)?)
}

/// Syncs files and folders that need no order among themselves, in one round.
pub fn sync_paths(paths: &[PathBuf]) -> io::Result<()> {
    let threads = (paths.len() / SYNCS_PER_THREAD).min(MAX_SYNC_THREADS);
    anyy_parallel::map(paths, threads, |path| sync_path(path)).into_iter().collect()
}

/// Syncs a folder and all folders below it, for when it is not known which an interrupted
/// process has changed. A missing one needs nothing.
pub fn sync_folders(path: &Path) -> io::Result<()> {
    let (mut pending, mut folders) = (vec![path.to_owned()], vec![]);
    while let Some(path) = pending.pop() {
        if if_found(fs_err::symlink_metadata(&path))?.is_some_and(|it| it.is_dir()) {
            pending.extend(children(&path)?);
            folders.push(path);
        }
    }
    sync_paths(&folders)
}

/// Creates a folder and any that are missing above it, durably.
pub fn create_folder(path: &Path) -> io::Result<()> {
    sync_paths(&create_unsynced_folder(path)?)
}

/// Returns the folders to sync. No file is put in a new folder until they are synced, so one that
/// holds none may be the work of an attempt that failed, and counts as new.
fn create_unsynced_folder(path: &Path) -> io::Result<Vec<PathBuf>> {
    fs_err::create_dir_all(path)?;
    let may_be_new = |it: &&Path| it.file_name().is_some() && may_write(parent(it)) && is_bare(it);
    Ok(path.ancestors().take_while(may_be_new).map(|it| parent(it).to_owned()).collect())
}

/// False if the folder is known to hold a finished file, at any depth.
fn is_bare(folder: &Path) -> bool {
    let mut folders = vec![];
    for entry in fs_err::read_dir(folder).into_iter().flatten().map_while(Result::ok) {
        let path = entry.path();
        if folders.len() == MAX_BARE_FOLDERS {
            return false;
        } else if entry.file_type().ok().is_none_or(|it| it.is_dir()) {
            folders.push(path);
        } else if path.extension().is_none_or(|it| it != UNFINISHED) {
            return false;
        }
    }
    folders.iter().all(|it| is_bare(it))
}

/// Whether this user can change a folder's entries, and sync them.
pub fn may_write(folder: &Path) -> bool {
    rustix::fs::access(folder, Access::READ_OK | Access::WRITE_OK).is_ok()
}

/// Gives `path` these bytes, wholly or not at all, durably, and keeps its permissions. The caller
/// must own the profile.
pub fn replace_file(path: &Path, content: impl io::Read) -> io::Result<()> {
    replace_file_for_now(path, content)?;
    sync_path(parent(path))
}

/// [`replace_file`], which a power cut may undo until the caller syncs the file's folder.
pub fn replace_file_for_now(path: &Path, mut content: impl io::Read) -> io::Result<()> {
    let unsynced = create_unsynced_folder(parent(path))?;
    let unfinished = path.with_added_extension(UNFINISHED);
    // One that a failure has left may be read-only.
    if_found(fs_err::remove_file(&unfinished))?;
    let mut file = File::create(&unfinished)?;
    if let Some(old) = if_found(fs_err::metadata(path))? {
        file.set_permissions(old.permissions())?;
    }
    io::copy(&mut content, &mut file)?;
    sync_all(&file).and_then(|()| sync_paths(&unsynced))?;
    fs_err::rename(&unfinished, path)
}

/// The paths in a folder, sorted. A missing folder has none.
pub fn children(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let entries = if_found(fs_err::read_dir(folder))?.into_iter().flatten();
    let mut paths = entries.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}

/// Whether anything has this name, a dangling link included.
pub fn exists(path: &Path) -> io::Result<bool> {
    Ok(find(path)?.is_some())
}

/// What has this name. A link is not followed.
pub fn find(path: &Path) -> io::Result<Option<Metadata>> {
    match fs_err::symlink_metadata(path) {
        Err(error) if error.kind() == io::ErrorKind::NotADirectory => Ok(None),
        other => if_found(other),
    }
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
