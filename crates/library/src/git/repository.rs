//! A repository's objects and refs. Its settings and hooks are never read.

use std::error::Error;
use std::io;
use std::path::{Path, PathBuf};

use anyy_store::disk;
use gix_hash::ObjectId;
use gix_pack::cache::lru::StaticLinkedList;
use gix_ref::store::WriteReflog;
use gix_ref::transaction::{PreviousValue, RefEdit};

use super::{GitError, SHA1};

const BRANCH: &str = "refs/heads/main";
const CONFIG: &str = "[core]\n\trepositoryformatversion = 0\n\tfilemode = true\n\tbare = true\n";

/// No object of an export is near this size, and none that claims more is read.
const MAX_OBJECT_BYTES: usize = 32 << 20;
const CACHE_BYTES: usize = 16 << 20;

pub(crate) struct Repository {
    /// The folder that holds `objects`.
    pub(super) folder: PathBuf,
    pub(crate) objects: gix_odb::Handle,
    refs: gix_ref::file::Store,
}

impl Repository {
    /// The repository at exactly `path`: a bare one, a clone, a submodule or a linked worktree.
    pub(crate) fn open(path: &Path) -> Result<Option<Self>, GitError> {
        let pointer = |file: PathBuf| fs_err::read_to_string(file).ok();
        let own = match pointer(path.join(".git")) {
            Some(text) => path.join(text.trim().trim_start_matches("gitdir: ")),
            None if path.join(".git").is_dir() => path.join(".git"),
            None => path.to_owned(),
        };
        let folder = pointer(own.join("commondir")).map_or(own.clone(), |it| own.join(it.trim()));
        if !own.join("HEAD").is_file() || !folder.join("objects").is_dir() {
            return Ok(None);
        }
        let options = gix_odb::store::init::Options {
            alloc_limit_bytes: Some(MAX_OBJECT_BYTES),
            current_dir: Some(folder.clone()),
            ..Default::default()
        };
        let mut objects = gix_odb::at_opts(folder.join("objects"), SHA1, None, options)
            .map_err(|cause| failure(&folder, cause))?
            .with_pack_cache(|| Box::new(StaticLinkedList::<64>::new(CACHE_BYTES)));
        // Or each object that is not there would cost a look at the disk.
        objects.refresh_never();
        let mut refs = if own == folder {
            gix_ref::file::Store::at(own, SHA1)
        } else {
            gix_ref::file::Store::for_linked_worktree(own, folder.clone(), SHA1)
        };
        refs.write_reflog = WriteReflog::Disable;
        Ok(Some(Self { folder, objects, refs }))
    }

    /// Makes an empty folder, which has yet to get its name, a bare repository.
    pub(super) fn create(folder: &Path) -> io::Result<()> {
        for inner in ["objects/pack", "objects/info", "refs/heads", "refs/tags"] {
            fs_err::create_dir_all(folder.join(inner))?;
        }
        fs_err::write(folder.join("config"), CONFIG)?;
        fs_err::write(folder.join("HEAD"), format!("ref: {BRANCH}\n"))?;
        disk::sync_paths(&["", "objects", "refs", "config", "HEAD"].map(|it| folder.join(it)))
    }

    /// Syncs each folder that an export renames something into, since the last may have failed
    /// between the two.
    pub(super) fn sync_earlier_export(&self) -> io::Result<()> {
        let folders = ["..", "objects/pack", "refs/heads"].map(|it| self.folder.join(it));
        disk::sync_paths(&Vec::from_iter(folders.into_iter().filter(|it| disk::may_write(it))))
    }

    /// What `HEAD` and every ref point at.
    pub(crate) fn tips(&self) -> Result<Vec<ObjectId>, GitError> {
        let refs = self.refs.iter().map_err(|cause| self.failure(cause))?;
        let all = refs.all().map_err(|cause| self.failure(cause))?;
        let found = [self.refs.find("HEAD")].into_iter().chain(all).flatten();
        Ok(found.filter_map(|it| it.target.try_id().map(ToOwned::to_owned)).collect())
    }

    /// The newest commit of the branch that an export writes.
    pub(super) fn tip(&self) -> Result<Option<ObjectId>, GitError> {
        let branch = self.refs.try_find(BRANCH).map_err(|cause| self.failure(cause))?;
        Ok(branch.and_then(|it| it.target.try_id().map(ToOwned::to_owned)))
    }

    /// Moves that branch, under Git's own lock, unless someone else has moved it from `old`.
    pub(super) fn advance(&self, old: Option<ObjectId>, new: ObjectId) -> Result<(), GitError> {
        let expected = old
            .map_or(PreviousValue::MustNotExist, |it| PreviousValue::MustExistAndMatch(it.into()));
        let name = BRANCH.try_into().map_err(|cause| self.failure(cause))?;
        let edit = RefEdit::update(name, new, expected, "");
        let locked =
            self.refs.transaction().prepare([edit], Default::default(), Default::default());
        let locked = locked.map_err(|cause| self.failure(cause))?;
        let sync =
            |path: &str| disk::sync_path(&self.folder.join(path)).map_err(|it| self.failure(it));
        // `gix` syncs nothing, and renames this file over the branch: a power cut could empty it.
        sync(&format!("{BRANCH}.lock"))?;
        locked.commit(None).map_err(|cause| self.failure(cause))?;
        sync("refs/heads")
    }

    pub(super) fn failure(&self, cause: impl Error) -> GitError {
        failure(&self.folder, cause)
    }
}

fn failure(folder: &Path, cause: impl Error) -> GitError {
    GitError::Repository { path: folder.to_owned(), cause: with_cause(&cause) }
}

/// An error of `gix` and its causes, in one line. Its own `{:#}` prints their `Debug` forms.
pub(crate) fn with_cause(error: &dyn Error) -> String {
    let chain = std::iter::successors(Some(error), |&it| it.source());
    chain.map(ToString::to_string).collect::<Vec<_>>().join(": ")
}
