//! Finding the trees that a lock file names. No source is trusted: whatever one offers counts
//! only once it has passed [`Verified::new`].

mod error;
mod export;
mod packages;
mod repository;
mod supply;

use std::collections::BTreeMap;

use anyy_names::{ENTRY_FILE, SkillName, SkillPath};
use anyy_package::{File, Frontmatter};
use anyy_store::{BlobId, Origin, Store, Tree, TreeId};

pub use error::SyncError;
pub(crate) use supply::Supply;

use crate::{Error, Locked, Result, entry, source};

type Files = BTreeMap<SkillPath, File>;

/// Somewhere that trees may be.
trait Source {
    /// The skill `name` at the tree `id`, if it is here.
    fn find(&mut self, name: &SkillName, id: TreeId) -> Result<Option<Verified>>;

    /// What could not be read, any of which may be why a tree was not found.
    fn passed_over(&self) -> &[String] {
        &[]
    }
}

/// Files that are the tree that was asked for, within the limits, and a usable skill of its name.
pub(crate) struct Verified {
    pub(crate) tree: Tree,
    pub(crate) files: Files,
    pub(crate) frontmatter: Frontmatter,
    pub(crate) origin: Option<Origin>,
}

impl Verified {
    /// `None` if the files are another tree. If they are the right one and are refused, no other
    /// source could do better.
    fn new(
        name: &SkillName,
        id: TreeId,
        files: Files,
        origin: Option<Origin>,
    ) -> Result<Option<Self>> {
        let tree = source::tree_of(&files);
        if tree.id() != id {
            return Ok(None);
        }
        tree.check_layout().map_err(|why| unusable(name, id, why))?;
        let entry_file = files.get(ENTRY_FILE).map(|file| &file.bytes[..]);
        let frontmatter = entry::read(name, entry_file).map_err(|why| unusable(name, id, why))?;
        Ok(Some(Self { tree, files, frontmatter, origin }))
    }

    /// Reads the files that `tree` lists, and never much more than one skill may hold.
    fn read(
        name: &SkillName,
        id: TreeId,
        tree: Tree,
        origin: Option<Origin>,
        mut blob: impl FnMut(BlobId) -> Result<Option<Vec<u8>>>,
    ) -> Result<Option<Self>> {
        tree.check_layout().map_err(|why| unusable(name, id, why))?;
        let mut files = Files::new();
        for (path, entry) in tree.files {
            let Some(bytes) = blob(entry.blob)?.filter(|it| it.len() as u64 == entry.size) else {
                return Ok(None);
            };
            files.insert(path, File { bytes, executable: entry.executable });
        }
        Self::new(name, id, files, origin)
    }
}

/// The installed skills that `lock`, which is sorted, does not name.
pub(crate) fn unlisted(store: &Store, lock: &[Locked]) -> Result<Vec<SkillName>> {
    let installed = store.skills()?.into_iter().filter(|(_, it)| it.state.in_force().is_some());
    let is_unlisted = |name: &SkillName| lock.binary_search_by(|it| it.name.cmp(name)).is_err();
    Ok(installed.map(|(name, _)| name).filter(is_unlisted).collect())
}

fn unusable(name: &SkillName, tree: TreeId, why: impl ToString) -> Error {
    SyncError::Unusable { name: name.clone(), tree, why: why.to_string() }.into()
}
