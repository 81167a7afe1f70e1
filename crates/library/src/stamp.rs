//! Knowing that a file is as it was, without reading it.

use std::fs::Metadata;
use std::os::unix::fs::MetadataExt;
use std::time::SystemTime;

use fs_err::File;
use rustix::fs::{AtFlags, statat};
use serde::{Deserialize, Serialize};

/// File metadata that any write alters. It only ever spares a read; nothing is replaced on
/// its word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Stamp {
    inode: u64,
    size: u64,
    modified: (i64, i64),
    changed: (i64, i64),
}

impl Stamp {
    pub(crate) fn of(file: &Metadata) -> Self {
        Self {
            inode: file.ino(),
            size: file.size(),
            modified: (file.mtime(), file.mtime_nsec()),
            changed: (file.ctime(), file.ctime_nsec()),
        }
    }

    /// Of what is at `path`, not following a link. It spares looking up the path of `folder`.
    #[allow(clippy::unnecessary_cast, reason = "the fields' types differ between systems")]
    pub(crate) fn below(folder: Option<&File>, path: impl rustix::path::Arg) -> Option<Self> {
        let file = statat(folder?, path, AtFlags::SYMLINK_NOFOLLOW).ok()?;
        Some(Self {
            inode: file.st_ino as u64,
            size: file.st_size as u64,
            modified: (file.st_mtime as i64, file.st_mtime_nsec as i64),
            changed: (file.st_ctime as i64, file.st_ctime_nsec as i64),
        })
    }

    /// Whether it can stand for one file with no path beside it. Read-only images give all their
    /// files one time, in whole seconds.
    pub(crate) fn is_distinctive(&self) -> bool {
        self.changed.1 != 0
    }

    /// Whether any write after `time` was bound to alter the stamp. File times advance in ticks,
    /// so a second write within the tick of the first may leave no trace.
    pub(crate) fn was_settled_at(&self, time: SystemTime) -> bool {
        let now = jiff::Timestamp::try_from(time).unwrap_or_default().as_nanosecond();
        let age_in_ticks = |(seconds, nanoseconds): (i64, i64)| {
            // Whole seconds are the sign of a file system that keeps no finer times.
            let tick = if nanoseconds == 0 { 2_100_000_000 } else { 50_000_000 };
            (now - i128::from(seconds) * 1_000_000_000 - i128::from(nanoseconds)) / tick
        };
        age_in_ticks(self.changed) > 0 && age_in_ticks(self.modified) != 0
    }
}

#[cfg(test)]
mod tests {
    use std::time::{Duration, UNIX_EPOCH};

    use super::*;

    #[test]
    fn a_stamp_is_believed_only_once_its_tick_is_over() {
        let settled = |modified, changed, milliseconds| {
            let stamp = Stamp { inode: 1, size: 1, modified, changed };
            stamp.was_settled_at(UNIX_EPOCH + Duration::from_millis(milliseconds))
        };
        assert!(!settled((100, 1), (100, 1), 100_010));
        assert!(settled((100, 1), (100, 1), 100_060));
        assert!(!settled((100, 0), (100, 0), 101_900), "times in whole seconds");
        assert!(settled((100, 0), (100, 0), 102_200));
        assert!(!settled((5, 1), (100, 1), 100_010), "an old time that was just set");
        assert!(!settled((100, 1), (100, 1), 90_000), "a clock that is behind the disk's");
    }
}
