//! Where a path of this machine really leads, though it may not exist yet.

use std::path::{Component, Path, PathBuf};

/// The path without links or `..`: where it leads once its missing folders are made.
pub(crate) fn real(path: &Path) -> PathBuf {
    let found = nearest_existing(path);
    let mut known = fs_err::canonicalize(found).unwrap_or_else(|_| found.to_owned());
    let mut missing = path.components().skip(found.components().count());
    while let Some(part) = missing.next() {
        if part == Component::ParentDir && known.pop() {
            // What follows may exist again.
            known.extend(missing);
            return real(&known);
        }
        known.push(part);
    }
    known
}

pub(crate) fn is_same_folder(a: &Path, b: &Path) -> bool {
    a == b || real(a) == real(b)
}

/// `path` itself if no part of it exists.
pub(crate) fn nearest_existing(path: &Path) -> &Path {
    path.ancestors().find(|it| it.exists()).unwrap_or(path)
}
