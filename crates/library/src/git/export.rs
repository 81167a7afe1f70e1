//! Making a Git export, or adding to one. Nothing that a repository holds is ever removed.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use anyy_names::{SkillName, UNFINISHED_PREFIX};
use anyy_store::{BlobId, Operation, OperationId, SkillState, Store, StoreError, disk};
use gix_hash::ObjectId;
use gix_object::{FindExt, Kind};

use super::commit::{self, Step};
use super::pack::Pack;
use super::trees::Trees;
use super::{GitError, Repository};
use crate::{AuditError, Client, GitExported, Locked, Result, audit};

/// The newest commit of an earlier export.
#[derive(Clone, Copy)]
struct Tip {
    id: ObjectId,
    root: ObjectId,
    parent: Option<ObjectId>,
    /// That of the operation which it says it stands for.
    position: u64,
}

struct Export<'a> {
    client: &'a Client,
    store: &'a Store,
    output: &'a Path,
    operations: Vec<(OperationId, Operation)>,
    /// The position of the last operation to export.
    last: u64,
    purges: HashMap<BlobId, u64>,
}

/// Exports the operations up to `head`.
pub(crate) fn export(
    client: &Client,
    store: &Store,
    output: &Path,
    head: OperationId,
) -> Result<GitExported> {
    let path = audit::output::resolve(client, output)?;
    let missing = |id: OperationId| StoreError::Missing(format!("operation {id}"));
    let last = store.position(head)?.ok_or_else(|| missing(head))?;
    let (mut operations, mut purges) = (Vec::<(OperationId, Operation)>::new(), HashMap::new());
    // A purge after `head` counts too: what it erased is gone.
    for position in 1..=store.operation_count()? {
        let (id, operation) = store.operation(position)?;
        let before = operations.last().map(|(id, _)| *id);
        // Going on past an operation that damage took would give other commits for good.
        if let Some(lost) = operation.parent.filter(|&it| position <= last && Some(it) != before) {
            return Err(missing(lost).into());
        }
        let purged = operation.changes.iter().flat_map(|change| &change.purged);
        purges.extend(purged.map(|&blob| (blob, position)));
        operations.push((id, operation));
    }
    let export = Export { client, store, output, operations, last, purges };
    match Repository::open(&path)? {
        Some(repository) if repository.folder != path || path.ends_with(".git") => {
            Err(GitError::NotBare(output.to_owned()).into())
        }
        Some(repository) => {
            let tip = export.tip_of(&repository)?;
            repository.sync_earlier_export()?;
            export.write(&repository, Some(tip))
        }
        None => export.create(&path),
    }
}

impl Export<'_> {
    /// Builds the repository beside `path`, so that it appears whole or not at all.
    fn create(&self, path: &Path) -> Result<GitExported> {
        let in_the_way = || GitError::InTheWay(self.output.to_owned());
        let is_empty = || fs_err::read_dir(path).is_ok_and(|mut it| it.next().is_none());
        if disk::if_found(fs_err::symlink_metadata(path))?.is_some() && !is_empty() {
            return Err(in_the_way().into());
        }
        let parent = path.parent().ok_or_else(in_the_way)?;
        let mut unfinished =
            tempfile::Builder::new().prefix(UNFINISHED_PREFIX).tempdir_in(parent)?;
        self.client.apply_umask(unfinished.path(), 0o777);
        Repository::create(unfinished.path())?;
        let repository = Repository::open(unfinished.path())?.ok_or_else(in_the_way)?;
        let exported = self.write(&repository, None)?;
        fs_err::rename(unfinished.path(), path)?;
        unfinished.disable_cleanup(true);
        disk::sync_path(parent)?;
        Ok(exported)
    }

    fn tip_of(&self, repository: &Repository) -> Result<Tip> {
        let output = || self.output.to_owned();
        let id = repository.tip()?.ok_or_else(|| GitError::InTheWay(output()))?;
        let mut buffer = vec![];
        let found = repository.objects.find_commit(&id, &mut buffer);
        let found = found.map_err(|cause| repository.failure(cause))?;
        let operation = commit::operation_claimed(found.message);
        let position = operation.map_or(Ok(None), |id| self.store.position(id))?;
        match position.ok_or_else(|| GitError::Diverged(output()))? {
            position if position > self.last => Err(GitError::Ahead(output()).into()),
            position => {
                Ok(Tip { id, root: found.tree(), parent: found.parents().next(), position })
            }
        }
    }

    /// The tip's own commit is always made again, which proves that it is this history's. After
    /// a purge that the tip may not know of, so are all before it.
    fn write(&self, repository: &Repository, tip: Option<Tip>) -> Result<GitExported> {
        let resumed = tip.filter(|tip| self.purges.values().all(|&purge| purge <= tip.position));
        let (first, mut head) = resumed.map_or((1, None), |tip| (tip.position, tip.parent));
        let mut trees = Trees::new(Pack::new(repository)?, self.store, &self.purges);
        for (name, state) in self.states_after(first) {
            if let Some((_, locked)) = self.describe(name, state)? {
                trees.set(&locked, first)?;
            }
        }
        for position in first..=self.last {
            let (done, total) = (position - first, self.last + 1 - first);
            self.client.progress("Exporting", done as usize, total as usize);
            let operation = &self.operations[position as usize - 1];
            let steps = self.steps(&operation.1)?;
            // Only a name's last state counts: one before it was never in force.
            let skills =
                steps.iter().filter_map(|step| Some((&step.name, &step.after.as_ref()?.1)));
            for locked in skills.collect::<BTreeMap<_, _>>().into_values() {
                trees.set(locked, position)?;
            }
            let text = commit::text(operation, &steps, trees.root()?, head)?;
            head = Some(trees.pack.add(Kind::Commit, &text)?);
            if let Some(tip) = tip.filter(|tip| tip.position == position && head != Some(tip.id)) {
                let unedited = commit::text(operation, &steps, tip.root, tip.parent)?;
                let is_stale =
                    resumed.is_none() && trees.pack.add(Kind::Commit, &unedited)? == tip.id;
                let refusal = if is_stale { GitError::HoldsPurged } else { GitError::Diverged };
                return Err(refusal(self.output.to_owned()).into());
            }
        }
        let head = head.ok_or(AuditError::NoHistory)?;
        trees.pack.finish()?;
        let added = self.last - tip.map_or(0, |tip| tip.position);
        if added > 0 {
            self.client.about_to_commit(None)?;
            repository.advance(tip.map(|tip| tip.id), head)?;
        }
        Ok(GitExported {
            file: self.output.display().to_string(),
            head: self.operations[self.last as usize - 1].0,
            commit: head.to_string(),
            operations: self.last,
            added,
            notices: vec![],
        })
    }

    fn states_after(&self, position: u64) -> BTreeMap<&SkillName, SkillState> {
        let changes = self.operations[..position as usize].iter().flat_map(|it| &it.1.changes);
        changes.map(|change| (&change.name, change.state)).collect()
    }

    fn steps(&self, operation: &Operation) -> Result<Vec<Step>> {
        let steps = operation.changes.iter().map(|change| {
            let after = self.describe(&change.name, change.state)?;
            Ok(Step { action: change.action, name: change.name.to_string(), after })
        });
        steps.collect()
    }

    /// A managed skill's revision number, and its line of the lock file.
    fn describe(&self, name: &SkillName, state: SkillState) -> Result<Option<(u64, Locked)>> {
        let revision = state.revision.map(|id| self.store.revision(id)).transpose()?;
        Ok(revision.map(|it| (it.number, Locked::new(name.clone(), it.tree, state))))
    }
}
