//! The entries of a staging folder. Their names are all that recovery needs to know.

use std::io;
use std::path::{Path, PathBuf};

use anyy_names::SkillName;
use anyy_store::{OperationId, RevisionId, Store, disk};

use super::Checkout;
use crate::{Profile, Result};

/// `NAME.ROLE`, or `NAME.REVISION.ROLE`.
#[derive(Clone, Debug)]
pub(crate) struct Slot {
    pub(crate) name: SkillName,
    /// The revision that holds the files of the checkout that is being displaced.
    pub(crate) held_as: Option<RevisionId>,
    pub(super) role: Role,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    /// A checkout to move in, where there was none.
    New,
    /// With a marker in it, a checkout to exchange with the live one; without, the displaced one.
    Swap,
    /// An empty file that asks for the live checkout to be moved out.
    Drop,
    /// A checkout that was moved out.
    Old,
}

const ROLES: [(Role, &str); 4] =
    [(Role::New, "new"), (Role::Swap, "swap"), (Role::Drop, "drop"), (Role::Old, "old")];

impl Slot {
    pub(super) fn all_in(folder: &Path) -> io::Result<Vec<Self>> {
        let paths = disk::children(folder)?;
        Ok(paths.iter().filter_map(|path| Self::parse(path.file_name()?.to_str()?)).collect())
    }

    fn parse(file_name: &str) -> Option<Self> {
        let (stem, extension) = file_name.rsplit_once('.')?;
        let (role, _) = ROLES.into_iter().find(|(_, it)| *it == extension)?;
        let (name, held_as) = match stem.split_once('.') {
            Some((name, revision)) => (name, Some(revision.parse().ok()?)),
            None => (stem, None),
        };
        Some(Self { name: name.parse().ok()?, held_as, role })
    }

    pub(super) fn path(&self, folder: &Path) -> PathBuf {
        let held_as = self.held_as.map(|id| format!(".{id}")).unwrap_or_default();
        folder.join(format!("{}{held_as}.{}", self.name, ROLES[self.role as usize].1))
    }

    pub(super) fn with_role(&self, role: Role) -> Self {
        Self { role, ..self.clone() }
    }

    /// Whether this is a checkout that was once live.
    pub(super) fn is_displaced(&self, folder: &Path, operation: OperationId) -> io::Result<bool> {
        let path = self.path(folder);
        Ok(match self.role {
            Role::New | Role::Drop => false,
            Role::Old => disk::exists(&path)?,
            Role::Swap => disk::exists(&path)? && !disk::exists(&marker(&path, operation))?,
        })
    }

    /// Compares a displaced checkout with what history holds of it.
    pub(super) fn scan(&self, profile: &Profile, store: &Store, folder: &Path) -> Result<Checkout> {
        Checkout::scan_folder(profile, store, &self.name, self.path(folder), self.held_as, None)
    }
}

/// An exchange done twice undoes itself, so the staged side carries this empty folder. Unlike
/// an inode number it survives a copy of the profile, and its name makes it litter.
pub(super) fn marker(checkout: &Path, operation: OperationId) -> PathBuf {
    checkout.join(format!("._{operation}"))
}
