//! Who may touch a profile. These are kernel locks, so a killed process leaves none behind.

use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::sync::mpsc;
use std::time::{Duration, Instant};

use fs_err::os::unix::fs::FileExt;
use fs_err::{File, OpenOptions};
use rustix::fs::{FlockOperation, flock};

use crate::{StoreError, disk};

/// How often a waiter looks whether the lock has gone to an owner who will never let go.
const GLANCE: Duration = Duration::from_millis(50);

/// Proof that no other process is reading or changing the profile.
#[derive(Debug)]
pub struct Ownership(ReadLock);

/// Proof that no other process is changing the profile.
#[derive(Debug)]
pub struct ReadLock(File);

impl Ownership {
    /// The purpose of an owner who stays. Nobody waits for it.
    pub const RESIDENT: &str = "the Gateway";

    /// Waits up to `patience` for the lock. Whoever then waits in vain is told `purpose`.
    pub fn acquire(path: &Path, purpose: &str, patience: Duration) -> Result<Self, StoreError> {
        let file = OpenOptions::new().write(true).create(true).truncate(false).open(path)?;
        let attempts = [FlockOperation::NonBlockingLockExclusive, FlockOperation::LockExclusive];
        let file = lock(file, attempts, patience)?;
        // Only a courtesy to whoever waits, so a full disk does not stop the owner.
        let _ = file
            .write_all_at(format!("process {} ({purpose})\n", std::process::id()).as_bytes(), 0);
        Ok(Self(ReadLock(file)))
    }

    /// The process that last said that it held the lock at `path`. Only for messages.
    pub fn last_process(path: &Path) -> Option<u32> {
        fs_err::read_to_string(path).ok()?.split(' ').nth(1)?.parse().ok()
    }

    /// An owner may also read.
    pub fn as_read_lock(&self) -> &ReadLock {
        &self.0
    }

    /// False once the profile has been moved or deleted, and its path may be someone else's.
    pub fn is_in_place(&self) -> bool {
        let identity =
            |file: io::Result<std::fs::Metadata>| file.map(|it| (it.dev(), it.ino())).ok();
        let file = &self.0.0;
        identity(file.metadata()) == identity(fs_err::metadata(file.path()))
    }
}

impl Drop for Ownership {
    fn drop(&mut self) {
        let _ = self.0.0.set_len(0);
    }
}

impl ReadLock {
    /// Waits up to `patience` for an owner to finish. `None` if there is no lock file.
    pub fn acquire(path: &Path, patience: Duration) -> Result<Option<Self>, StoreError> {
        let Some(file) = disk::if_found(File::open(path))? else { return Ok(None) };
        let attempts = [FlockOperation::NonBlockingLockShared, FlockOperation::LockShared];
        Ok(Some(Self(lock(file, attempts, patience)?)))
    }
}

fn lock(
    file: File,
    [at_once, blocking]: [FlockOperation; 2],
    patience: Duration,
) -> Result<File, StoreError> {
    let path = file.path().to_owned();
    let failed = |errno: rustix::io::Errno| {
        let is_lacking = errno == rustix::io::Errno::NOLCK || disk::is_unsupported(errno);
        let kind = if is_lacking { io::ErrorKind::Unsupported } else { errno.kind() };
        io::Error::new(kind, format!("failed to lock `{}`: {errno}", path.display()))
    };
    match flock(&file, at_once) {
        Err(rustix::io::Errno::WOULDBLOCK) => {}
        result => return Ok(result.map(|()| file).map_err(failed)?),
    }
    let deadline = Instant::now() + patience;
    let keep_waiting = || {
        let holder = owner_of(&path).unwrap_or_default();
        let owner = holder.lines().next().unwrap_or("another process, which is reading it");
        let is_resident = owner.contains(Ownership::RESIDENT);
        if is_resident || Instant::now() >= deadline {
            return Err(StoreError::Busy { owner: owner.to_owned(), is_resident });
        }
        Ok(())
    };
    keep_waiting()?;
    // `flock` has no time limit, and polling would starve under contention. If we give up,
    // the thread's send fails and the lock is dropped as soon as it is granted.
    let (sender, receiver) = mpsc::channel();
    std::thread::Builder::new().spawn(move || {
        let _ = sender.send(rustix::io::retry_on_intr(|| flock(&file, blocking)).map(|()| file));
    })?;
    loop {
        match receiver.recv_timeout(GLANCE) {
            Ok(result) => return Ok(result.map_err(failed)?),
            Err(_) => keep_waiting()?,
        }
    }
}

/// What the owner wrote of itself. One that was killed leaves its words behind, so they count only
/// while the lock cannot be shared.
fn owner_of(path: &Path) -> Option<String> {
    let file = File::open(path).ok()?;
    flock(&file, FlockOperation::NonBlockingLockShared).err()?;
    io::read_to_string(file).ok()
}
