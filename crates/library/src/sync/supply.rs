use std::collections::HashMap;
use std::io;
use std::path::Path;

use anyy_names::SkillName;
use anyy_package::{Package, PackageError};
use anyy_store::{Store, StoreError, TreeId};

use super::export::ExportSource;
use super::packages::Packages;
use super::repository::RepositorySource;
use super::{Source, SyncError, Verified};
use crate::git::Repository;
use crate::{Client, Error, Locked, Result, source};

/// Past this much content, skills are read a second time rather than held in memory.
const HELD_BYTES: u64 = 20 << 20;

/// The store, and then whatever the user gave as a source.
pub(crate) struct Supply<'a> {
    client: &'a Client,
    from: &'a Path,
    sources: Vec<Box<dyn Source + 'a>>,
    held: HashMap<SkillName, Verified>,
}

impl<'a> Supply<'a> {
    pub(crate) fn open(client: &'a Client, from: &'a Path) -> Result<Self> {
        let unreadable = |cause| match from.to_string_lossy() {
            text if source::is_url(&text) => SyncError::Url(text.into()),
            _ => SyncError::Unreadable { from: from.to_owned(), cause },
        };
        let path = client.locate(from);
        // A source is opened more than once, and a pipe would wait for ever the second time.
        if path.metadata().is_ok_and(|it| !it.is_file() && !it.is_dir()) {
            return Err(unreadable(io::Error::other("it is not a plain file or a folder")).into());
        }
        let path = path.canonicalize().map_err(unreadable)?;
        let sources: Vec<Box<dyn Source + 'a>> = match Repository::open(&path)? {
            // A team may also keep packages in its repository.
            Some(repository) => {
                vec![
                    Box::new(RepositorySource::new(repository, &path)),
                    Box::new(Packages::at(path)),
                ]
            }
            None if path.is_dir() || is_package(&path) => {
                vec![Box::new(Packages::at(path))]
            }
            None => vec![Box::new(ExportSource::at(client, from))],
        };
        Ok(Self { client, from, sources, held: HashMap::new() })
    }

    /// Makes sure, before anything is touched, that every tree of `lock` can be had.
    pub(crate) fn gather(&mut self, lock: &[Locked]) -> Result<()> {
        let wanted = lock.iter().filter_map(|it| Some((&it.name, it.in_force()?)));
        let lacking = self.client.read(|store| {
            let mut lacking = vec![];
            for (name, id) in wanted {
                let current = store.skill(name)?.state.in_force().map(|it| store.revision(it));
                let is_current = current.is_some_and(|it| it.is_ok_and(|it| it.tree == id));
                if !is_current && stored(store, name, id)?.is_none() {
                    lacking.push((name, id));
                }
            }
            Ok(lacking)
        })?;
        let (mut missing, mut total_bytes) = (vec![], 0);
        for (done, &(name, id)) in lacking.iter().enumerate() {
            self.client.progress("Finding", done, lacking.len());
            let Some(skill) = self.find(name, id)? else {
                missing.push((name.clone(), id));
                continue;
            };
            total_bytes += skill.tree.size();
            if total_bytes <= HELD_BYTES {
                self.held.insert(name.clone(), skill);
            }
        }
        if missing.is_empty() { Ok(()) } else { Err(self.not_found(missing)) }
    }

    pub(crate) fn take(&mut self, store: &Store, name: &SkillName, id: TreeId) -> Result<Verified> {
        if let Some(skill) = self.held.remove(name) {
            return Ok(skill);
        } else if let Some(skill) = stored(store, name, id)? {
            return Ok(skill);
        }
        self.find(name, id)?.ok_or_else(|| self.not_found(vec![(name.clone(), id)]))
    }

    fn find(&mut self, name: &SkillName, id: TreeId) -> Result<Option<Verified>> {
        self.sources.iter_mut().find_map(|source| source.find(name, id).transpose()).transpose()
    }

    fn not_found(&self, trees: Vec<(SkillName, TreeId)>) -> Error {
        let passed_over = self.sources.iter().flat_map(|it| it.passed_over()).cloned().collect();
        SyncError::NotFound { from: self.from.to_owned(), trees, passed_over }.into()
    }
}

/// Whether a file was meant as a package, though it may be a faulty one.
fn is_package(path: &Path) -> bool {
    use PackageError::{Damaged, NotZip};
    let may_be_export = |it: PackageError| {
        source::may_be_of_export(&it) || matches!(it, NotZip(_) | Damaged { .. })
    };
    !source::is_export(path) && !Package::open(path).is_err_and(may_be_export)
}

/// The tree from the store, if all of it is intact, with the origin that it last had.
fn stored(store: &Store, name: &SkillName, id: TreeId) -> Result<Option<Verified>> {
    let Some(tree) = if_intact(store.tree(id))? else { return Ok(None) };
    let revisions = store.revision_ids(name, usize::MAX)?.into_iter();
    let revisions = revisions.filter_map(|(_, revision)| store.revision(revision).ok());
    let origin = revisions.filter(|it| it.tree == id).find_map(|it| it.origin);
    Verified::read(name, id, tree, origin, |blob| if_intact(store.blob(blob)))
}

fn if_intact<T>(object: Result<T, StoreError>) -> Result<Option<T>> {
    match object {
        Err(error @ StoreError::Io(_)) => Err(error.into()),
        other => Ok(other.ok()),
    }
}
