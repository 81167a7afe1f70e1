use std::collections::BTreeMap;
use std::time::Instant;

use anyy_names::{ENTRY_FILE, SkillPath};
use anyy_package::File;
use anyy_store::TreeEntry;
use serde::{Deserialize, Serialize};

use crate::change::Transaction;
use crate::checkout::Checkout;
use crate::line_diff::PATIENCE;
use crate::line_merge::{Unmerged, merge};
use crate::select::Managed;
use crate::{Client, Error, Outcome, Request, Result, Rev, entry, some_of};

/// Takes back what one revision changed, and keeps what came after it, as a new revision.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Revert {
    pub name: String,
    pub revision: Rev,
    /// By default it names the revision.
    pub message: Option<String>,
}

impl Request for Revert {
    type Response = Outcome;

    fn serve(self, client: &Client) -> Result<Outcome> {
        client.change_existing(&self.name, "reverting", self.message, |transaction| {
            revert(transaction, &self.name, &self.revision)
        })
    }
}

fn revert(transaction: &mut Transaction<'_>, name: &str, rev: &Rev) -> Result<()> {
    let (client, store) = (transaction.client, transaction.store());
    let skill = Managed::find(&client.profile, store, name)?.installed()?;
    let ((label, revision), name) = (skill.resolve_for(client, store, rev)?, &skill.name);
    let refuse = |why: String| Error::CannotRevert { name: name.clone(), revision: label, why };
    let parent = revision.parent.ok_or_else(|| refuse("no revision came before it".into()))?;
    let old = Checkout::scan(&client.profile, store, name)?.require_folder(name)?;
    let place = format!("the history of {name}");
    let read = |path: &SkillPath, entry: TreeEntry| match old.files.get(path) {
        Some(file) if old.has(path, &entry) => Ok(file.bytes.clone()),
        _ => store.blob(entry.blob).map_err(|cause| Error::of_file(cause, &place, path)),
    };

    let (before, after) = (store.tree_of(parent)?, store.tree(revision.tree)?);
    let (mut tree, mut written) = (old.tree.clone(), BTreeMap::new());
    let (mut unmerged, deadline) = (BTreeMap::<_, Vec<_>>::new(), Instant::now() + PATIENCE);
    for path in before.differences(&after).map(|it| it.path) {
        let [before, after, now] =
            [&before, &after, &old.tree].map(|it| it.files.get(path).copied());
        let file = match (before, after, now) {
            _ if now == before => continue,
            (None, ..) if now == after => {
                tree.files.remove(path);
                continue;
            }
            (Some(before), None, None) => {
                Ok(File { bytes: read(path, before)?, executable: before.executable })
            }
            (Some(before), Some(after), Some(now)) => {
                take_back([before, after, now], |entry| read(path, entry), deadline)?
            }
            _ => Err(Unmerged::Conflict),
        };
        match file {
            Ok(file) => {
                tree.files.insert(path.clone(), TreeEntry::of(&file.bytes, file.executable));
                written.insert(path.clone(), file);
            }
            Err(why) => unmerged.entry(why).or_default().push(path),
        }
    }
    if !unmerged.is_empty() {
        return Err(refuse(Vec::from_iter(unmerged.into_iter().map(describe)).join("; ")));
    }
    tree.check_layout().map_err(|why| refuse(format!("without it, {why}")))?;
    let entry_file = old.entry_file_of(&tree, written.get(ENTRY_FILE).map(|it| &it.bytes[..]));
    let frontmatter = entry::read(name, entry_file).map_err(|problem| {
        match tree.files.get(ENTRY_FILE) == old.tree.files.get(ENTRY_FILE) {
            true => Error::UnusableEdits { name: name.clone(), problem },
            false => refuse(format!("without it, the skill is unusable: {problem}")),
        }
    })?;
    if tree != old.tree {
        transaction.explain(format!("revert v{}", label.number));
        transaction.put_edit(name, old, tree, &written, &frontmatter)
    } else if old.needs_snapshot() {
        // It may be these very edits that have taken it back.
        transaction.save(name, &old)
    } else {
        transaction.unchanged(name)
    }
}

/// The file as it is `now`, without the change from `before` to `after`.
fn take_back(
    [before, after, now]: [TreeEntry; 3],
    read: impl Fn(TreeEntry) -> Result<Vec<u8>>,
    deadline: Instant,
) -> Result<Result<File, Unmerged>> {
    let executable = if now.executable == after.executable { before } else { now }.executable;
    let bytes = if now.blob == after.blob {
        Ok(read(before)?)
    } else if before.blob == after.blob || before.blob == now.blob {
        Ok(read(now)?)
    } else {
        merge([&read(after)?, &read(now)?, &read(before)?], deadline)
    };
    Ok(bytes.map(|bytes| File { bytes, executable }))
}

fn describe((why, paths): (Unmerged, Vec<&SkillPath>)) -> String {
    let paths = some_of(&paths);
    match why {
        Unmerged::Conflict => format!("what it changed in {paths} has changed again"),
        Unmerged::NoLines => {
            format!("later changes to {paths} cannot be merged: too long, or not UTF-8 text")
        }
    }
}
