//! What a skill's earlier checkouts knew of its local files, and the present one cannot tell.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyy_names::SkillName;
use anyy_store::disk;

use super::Checkout;
use super::local::is_always_local;
use crate::Profile;

/// The files that a `.gitignore` once named, and each `.env` that began as an edit of a shipped
/// one. Stored as paths with a NUL between them.
#[derive(Default, PartialEq, Eq)]
pub(crate) struct Carried(BTreeSet<PathBuf>);

impl Carried {
    pub(super) fn read(profile: &Profile, name: &SkillName) -> io::Result<Self> {
        let list = disk::if_found(fs_err::read(profile.carried_list(name)))?.unwrap_or_default();
        let paths = list.split(|&byte| byte == 0).filter(|path| !path.is_empty());
        Ok(Self(paths.map(|path| OsStr::from_bytes(path).into()).collect()))
    }

    /// Those of a checkout's local files whose names do not say it all.
    pub(crate) fn of(checkout: &Checkout) -> Self {
        let is_shipped =
            |path: &Path| path.to_str().is_some_and(|it| checkout.expected.files.contains_key(it));
        Self(
            checkout
                .local
                .iter()
                .filter(|it| !is_always_local(it) || is_shipped(it))
                .cloned()
                .collect(),
        )
    }

    pub(super) fn contains(&self, path: &Path) -> bool {
        self.0.contains(path)
    }

    /// Adds these files, which are now in `from`, to the skill's list, and drops any that are gone.
    pub(crate) fn remember(
        &self,
        profile: &Profile,
        name: &SkillName,
        from: &Path,
    ) -> io::Result<()> {
        let before = Self::read(profile, name)?;
        let live = profile.checkout(name);
        let places = [from, &live, &profile.parked(name)].map(Path::to_owned);
        let mut pending = Vec::from_iter(self.0.iter().cloned());
        for (path, place) in before.0.iter().flat_map(|it| places.iter().map(move |at| (it, at))) {
            pending.extend(disk::exists(&place.join(path))?.then(|| path.clone()));
        }
        let mut after = Self::default();
        while let Some(path) = pending.pop() {
            let is_folder = |root: &Path| -> io::Result<bool> {
                Ok(disk::find(&root.join(&path))?.is_some_and(|it| it.is_dir()))
            };
            // A folder that is about to merge with a shipped one is local only in its old files.
            if from != live && is_folder(from)? && is_folder(&live)? {
                let children = disk::children(&from.join(&path))?;
                pending.extend(children.iter().filter_map(|it| Some(path.join(it.file_name()?))));
            } else {
                after.0.insert(path);
            }
        }
        if after == before {
            // A save that failed may have left the list unsynced, and no recovery follows one.
            let is_in_doubt = from == live && !after.0.is_empty();
            return if is_in_doubt { disk::sync_path(&profile.local()) } else { Ok(()) };
        }
        let list: Vec<&[u8]> = after.0.iter().map(|path| path.as_os_str().as_bytes()).collect();
        disk::replace_file(&profile.carried_list(name), &list.join(&0)[..])
    }
}
