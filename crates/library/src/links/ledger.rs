//! Which links in an agent's folder are this profile's own.
//!
//! Each linked folder has a ledger in the profile's `links/`. A link is ours while the ledger
//! holds an empty file named after the link and its target. That file is synced before the link is
//! made, and removed once the link is durably gone, so no crash leaves a link that we do not know.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};

use anyy_names::SkillName;
use anyy_store::{BlobId, OperationId, disk};
use serde::{Deserialize, Serialize};

use crate::checkout::FileId;
use crate::config::Config;
use crate::{Profile, paths};

const ENDS: &str = ".ends";
const MARK: &str = ".mark";

pub(crate) struct Ledger {
    path: PathBuf,
    /// The agent's folder.
    pub(crate) folder: PathBuf,
    /// Where the profile was when it made the links.
    profile: PathBuf,
}

/// What the links were last made true to.
#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Mark {
    pub(super) head: Option<OperationId>,
    /// `None` if `config.toml` had a mistake, so that its repair has every link checked.
    pub(super) roots: Option<Vec<PathBuf>>,
    folder: FileId,
}

impl Mark {
    /// Roots that cannot be read are taken to be as they were.
    pub(super) fn has_roots_of(&self, config: Option<&Config>) -> bool {
        config.is_none_or(|it| self.roots.as_ref() == Some(&it.roots))
    }
}

impl Ledger {
    pub(crate) fn all(profile: &Profile) -> io::Result<Vec<Self>> {
        let mut ledgers = vec![];
        for path in disk::children(&profile.links())? {
            let ends = path.join(ENDS);
            if disk::exists(&ends)?
                && let Ok((folder, profile)) = serde_json::from_slice(&fs_err::read(ends)?)
            {
                ledgers.push(Self { path, folder, profile });
            }
        }
        Ok(ledgers)
    }

    pub(crate) fn of(profile: &Profile, folder: &Path) -> io::Result<Option<Self>> {
        Ok(Self::all(profile)?.into_iter().find(|it| paths::is_same_folder(&it.folder, folder)))
    }

    /// Starts the ledger of `folder`, or continues it from where the profile is now.
    pub(super) fn open(profile: &Profile, folder: &Path) -> io::Result<Self> {
        let begun = Self::of(profile, folder)?.map(|it| it.path);
        let path = begun.unwrap_or_else(|| profile.links().join(digest(folder)));
        let ledger = Self { path, folder: folder.to_owned(), profile: paths::real(profile.root()) };
        ledger.forget_mark()?;
        let ends = encode(&(&ledger.folder, &ledger.profile))?;
        // Nothing depends on it until there is a link, before which the ledger is synced.
        disk::replace_file_for_now(&ledger.path.join(ENDS), &ends[..])?;
        Ok(ledger)
    }

    /// Whether the profile has been moved or copied since it made the links.
    pub(super) fn is_from_elsewhere(&self, profile: &Profile) -> bool {
        !paths::is_same_folder(&self.profile, profile.root())
    }

    /// The profile that this one is a copy of, if that still keeps these links.
    pub(super) fn original(&self, profile: &Profile) -> Option<&Path> {
        let twin = self.profile.join(self.path.strip_prefix(profile.root()).ok()?);
        (self.is_from_elsewhere(profile) && twin.exists()).then_some(&self.profile)
    }

    /// The other profile that made the link at `path`: one beside this, or the one it leads into.
    pub(super) fn other_maker(profile: &Profile, path: &Path) -> Option<PathBuf> {
        let target = fs_err::read_link(path).ok()?;
        let mut roots = disk::children(profile.root().parent()?).unwrap_or_default();
        roots.extend(target.ancestors().nth(2).map(Path::to_owned));
        roots.into_iter().filter(|it| !paths::is_same_folder(it, profile.root())).find(|root| {
            let ledgers = Self::all(&Profile::at(root.clone())).unwrap_or_default();
            ledgers.iter().any(|it| Some(&*it.folder) == path.parent() && it.made(path))
        })
    }

    /// A folder that was made again has none, since its links went with the old one.
    pub(super) fn mark(&self) -> Option<Mark> {
        let mark: Mark = serde_json::from_slice(&fs_err::read(self.path.join(MARK)).ok()?).ok()?;
        (self.identity().ok() == Some(mark.folder)).then_some(mark)
    }

    fn identity(&self) -> io::Result<FileId> {
        fs_err::metadata(&self.folder).map(|it| FileId::of(&it))
    }

    /// Not synced: a mark that is lost or old only makes the next command do more.
    pub(super) fn set_mark(
        &self,
        head: Option<OperationId>,
        config: Option<&Config>,
    ) -> io::Result<()> {
        let mark =
            Mark { head, roots: config.map(|it| it.roots.clone()), folder: self.identity()? };
        self.forget_mark()?;
        fs_err::write(self.path.join(MARK), encode(&mark)?)
    }

    pub(super) fn forget_mark(&self) -> io::Result<()> {
        disk::if_found(fs_err::remove_file(self.path.join(MARK))).map(drop)
    }

    /// Whether `path` is a link like one that we made.
    pub(crate) fn made(&self, path: &Path) -> bool {
        self.target_of(path).is_ok_and(|it| it.is_some())
    }

    /// Where `path` leads, if it is such a link.
    pub(super) fn target_of(&self, path: &Path) -> io::Result<Option<PathBuf>> {
        use io::ErrorKind::{InvalidInput, NotADirectory, NotFound};
        let target = match fs_err::read_link(path) {
            Err(it) if matches!(it.kind(), InvalidInput | NotADirectory | NotFound) => {
                return Ok(None);
            }
            target => target?,
        };
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        Ok(fs_err::exists(self.entry(&name, &target))?.then_some(target))
    }

    /// The names that have, or had, a link of ours.
    pub(super) fn names(&self) -> io::Result<BTreeSet<SkillName>> {
        let entries = disk::children(&self.path)?;
        Ok(entries.iter().filter_map(|it| it.file_stem()?.to_str()?.parse().ok()).collect())
    }

    /// Records a link, which may be made once the ledger is synced.
    pub(super) fn enter(&self, name: &SkillName, target: &Path) -> io::Result<()> {
        fs_err::File::create(self.entry(name.as_str(), target)).map(drop)
    }

    pub(super) fn sync(&self) -> io::Result<()> {
        disk::sync_path(&self.path)
    }

    /// Forgets a link that could not be made, or is durably gone.
    pub(super) fn strike_out(&self, name: &SkillName, target: &Path) -> io::Result<()> {
        fs_err::remove_file(self.entry(name.as_str(), target))
    }

    pub(super) fn discard(self) -> io::Result<()> {
        fs_err::remove_dir_all(self.path)
    }

    fn entry(&self, name: &str, target: &Path) -> PathBuf {
        self.path.join(format!("{name}.{}", digest(target)))
    }
}

fn digest(path: &Path) -> String {
    BlobId::of(path.as_os_str().as_encoded_bytes()).to_string()[..32].to_owned()
}

fn encode(value: &impl Serialize) -> io::Result<Vec<u8>> {
    Ok(serde_json::to_vec(value)?)
}
