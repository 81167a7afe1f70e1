//! What a model may not do, though the user may.

use std::path::Path;

use anyy_names::{ENTRY_FILE, SkillName, SkillPath, is_litter};
use anyy_store::{Action, Change, Channel, Kind, Store, disk};

use super::{ManageAction, ManageArguments, ManageError};
use crate::change::{Target, TargetRevision};
use crate::checkout::{Checkout, local};
use crate::select::Managed;
use crate::{Client, DiscoveryError, Error, Result, Rev, catalog, discovery, entry};

/// Whether the tool may change `name` at all.
pub(crate) fn admit(
    client: &Client,
    store: &Store,
    name: &SkillName,
    arguments: &ManageArguments,
) -> Result<()> {
    let state = store.skill(name)?.state;
    if state.protected {
        return Err(ManageError::Protected(name.clone()).into());
    }
    let is_review = client.caller.actor.channel == Channel::Review;
    if is_review && state.removed && arguments.action == ManageAction::Rollback {
        return Err(ManageError::NotInReview(ManageAction::Install).into());
    } else if state.in_force().is_none() {
        // A managed skill of this name would take the place of one that is not the tool's.
        let folder = client.profile.checkout(name);
        if disk::exists(&folder)? {
            return Err(Error::NotManaged(name.clone()));
        } else if let Some(found) = discovery::find(client, store, name.as_str())? {
            let (name, from, folder) = (found.name, found.source, found.folder);
            return Err(DiscoveryError::ReadOnly { name, from, folder }.into());
        }
    } else if is_review && !Checkout::survey(&client.profile, store, name)?.is_pristine() {
        return Err(ManageError::HandEdited(name.clone()).into());
    }
    let Some(expected) = &arguments.expected_revision else { return Ok(()) };
    let wanted = rev(expected)?;
    let skill = state.in_force().map(|_| Managed::find(&client.profile, store, name.as_str()));
    let skill = skill.transpose()?;
    let is_met = |it: &Managed| it.resolve(store, &wanted).is_ok_and(|(at, _)| at == it.last);
    if !skill.as_ref().is_some_and(is_met) {
        let current = skill.map(|it| it.last);
        let (name, expected) = (name.clone(), wanted.to_string());
        return Err(ManageError::Stale { name, expected, current }.into());
    }
    Ok(())
}

/// A model has no time zone, so its times are RFC 3339.
pub(crate) fn rev(text: &str) -> Result<Rev> {
    Rev::parse(text, |time| time.parse().map_err(|_| Error::BadRev(text.to_owned())))
}

/// Whether the tool may put `target` in place of `old`, by whichever action.
pub(crate) fn vet(
    client: &Client,
    store: &Store,
    name: &SkillName,
    old: &Checkout,
    target: &Target<'_>,
) -> Result<()> {
    let state = store.skill(name)?.state;
    let stored = |id: Option<_>| catalog::stored_frontmatter(store, name, id?).ok();
    // The user may have set it by hand, and then only the snapshot of an uninstall has it.
    let is_uninstall = |it: &Change| it.action == Action::Uninstalled;
    let uninstall = if state.removed { last_change(store, name, is_uninstall)? } else { None };
    let before = entry::read(name, old.entry_file()).ok();
    let before = before.or_else(|| stored(uninstall?.snapshot)).or_else(|| stored(state.revision));
    if target.frontmatter.model_invocable && before.is_some_and(|it| !it.model_invocable) {
        return Err(ManageError::WouldEnable(name.clone()).into());
    }
    if let TargetRevision::Stored(id) = target.revision {
        let revision = store.revision(id)?;
        let made_it_current = |it: &Change| it.state.revision == Some(id);
        if revision.kind == Kind::Snapshot && last_change(store, name, made_it_current)?.is_none() {
            return Err(
                ManageError::Snapshot { name: name.clone(), number: revision.number }.into()
            );
        }
    }
    // Where a revision ships a path that is local, the user's file would be moved aside.
    let uninstalled =
        state.revision.filter(|_| state.removed).and_then(|it| store.tree_of(it).ok());
    let last = uninstalled.as_ref().unwrap_or(&old.tree);
    let parked = client.profile.parked(name);
    let is_parked = |path: &SkillPath| {
        let is_no_folder = |it| parked.join(it).symlink_metadata().is_ok_and(|it| !it.is_dir());
        parked.join(path).symlink_metadata().is_ok() || path.folders().any(is_no_folder)
    };
    let mut added = target.tree.files.keys().filter(|path| !last.files.contains_key(*path));
    match added.find(|path| overlaps_local(old, path) || state.removed && is_parked(path)) {
        Some(path) => Err(ManageError::LocalFile(path.clone()).into()),
        None => Ok(()),
    }
}

/// Whether the tool may write or remove the one file `path`. Nothing is read from it first, so no
/// refusal can quote a local file.
pub(super) fn check_path(
    client: &Client,
    store: &Store,
    name: &SkillName,
    old: &Checkout,
    path: &SkillPath,
) -> Result<()> {
    let unstorable = |why: &str| ManageError::Unstorable { path: path.clone(), why: why.into() };
    // Some file systems ignore letter case.
    let file_name = path.file_name().to_lowercase();
    let refusal = if file_name == local::IGNORE_FILE {
        ManageError::IgnoreFile(path.clone())
    } else if local::is_env_file(&file_name) {
        ManageError::LocalFile(path.clone())
    } else if old.tree.files.contains_key(path) || path.is_entry_file() {
        return Ok(());
    } else if let Some((other, why)) = old.unstorable.iter().find(|it| overlaps(path, &it.0)) {
        unstorable(&format!("{} is in the way ({why})", other.display()))
    } else if path.components().any(is_litter) {
        unstorable("no package or revision keeps a file of that name")
    } else if path.file_name() == ENTRY_FILE {
        unstorable("a skill has only one SKILL.md")
    } else if overlaps_local(old, path)
        || local::would_be_local(&client.profile, store, name, old, path)?
    {
        ManageError::LocalFile(path.clone())
    } else {
        return Ok(());
    };
    Err(refusal.into())
}

fn overlaps_local(checkout: &Checkout, path: &SkillPath) -> bool {
    checkout.local.iter().any(|local| overlaps(path, local))
}

/// Whether the two are the same but for letter case, or one lies inside the other.
fn overlaps(path: &SkillPath, other: &Path) -> bool {
    let is_same = |(ours, theirs): (&str, &std::ffi::OsStr)| {
        ours.to_lowercase() == theirs.to_string_lossy().to_lowercase()
    };
    path.components().zip(other).all(is_same)
}

fn last_change(
    store: &Store,
    name: &SkillName,
    is_sought: impl Fn(&Change) -> bool,
) -> Result<Option<Change>> {
    for position in store.positions_of_skill(name)?.into_iter().rev() {
        let mut changes = store.operation(position)?.1.changes.into_iter();
        if let Some(change) = changes.rfind(|it| it.name == *name && is_sought(it)) {
            return Ok(Some(change));
        }
    }
    Ok(None)
}
