//! A change to one file of a skill, as one revision.

use std::collections::BTreeMap;

use anyy_names::{Layout, LayoutError, MAX_CONTENT_BYTES, SkillName, SkillPath};
use anyy_package::File;
use anyy_store::{Action, Kind, TreeEntry};

use super::arguments::invalid;
use super::{ManageAction, ManageArguments, ManageError, rules, text};
use crate::change::{Target, TargetRevision, Transaction};
use crate::checkout::{Checkout, Presence};
use crate::select::{self, Managed};
use crate::{Error, Notice, Result, entry, line_diff, news, packing};

/// Losing fewer bytes than this is never "most of a file", however small the file.
const SMALL_LOSS: usize = 64;

/// Refuses what can be refused without a profile, and gives the file that is meant.
pub(crate) fn check(arguments: &ManageArguments, name: &SkillName) -> Result<SkillPath> {
    let path = arguments.file_path.as_deref().map_or(Ok(SkillPath::entry_file()), select::path)?;
    let content = arguments.content.as_deref().unwrap_or_default();
    if content.len() as u64 > MAX_CONTENT_BYTES {
        return Err(ManageError::Layout(LayoutError::TooLarge).into());
    } else if arguments.action == ManageAction::Create {
        if !path.is_entry_file() {
            return Err(invalid("`create` writes SKILL.md", "add other files with `write_file`"));
        }
        entry::read(name, Some(content.as_bytes())).map_err(ManageError::Unusable)?;
    }
    Ok(path)
}

/// Changes `path` as it is on disk. Hand edits become a revision of their own first.
pub(crate) fn apply(
    transaction: &mut Transaction<'_>,
    arguments: &ManageArguments,
    name: &SkillName,
    path: &SkillPath,
) -> Result<()> {
    let mut old = checkout(transaction, arguments.action, name)?;
    if !old.tree.files.contains_key(path) {
        check_spelling(arguments.file_path.as_deref().unwrap_or_default())?;
    }
    rules::check_path(transaction.client, transaction.store(), name, &old, path)?;
    let mut tree = old.tree.clone();
    tree.files.remove(path);
    let mut written = BTreeMap::new();
    if let Some(file) = new_file(arguments, name, &old, path)? {
        let mut layout = Layout::default();
        let added = TreeEntry::of(&file.bytes, file.executable);
        for (path, entry) in tree.files.iter().chain([(path, &added)]) {
            layout.add(path, entry.size).map_err(ManageError::Layout)?;
        }
        tree.files.insert(path.clone(), added);
        written.insert(path.clone(), file);
    }
    if tree == old.tree {
        return transaction.unchanged(name);
    }
    let nested = packing::nested_entry_files(tree.files.keys());
    // Hand edits can add several, and they are removed one at a time.
    if !nested.is_empty() && packing::nested_entry_files([path].into_iter()).is_empty() {
        return Err(ManageError::SeveralEntryFiles(nested).into());
    }
    let entry_file = written.get(path).map(|it| &it.bytes[..]);
    let entry_file = if path.is_entry_file() { entry_file } else { old.entry_file() };
    let frontmatter = entry::read(name, entry_file).map_err(ManageError::Unusable)?;

    // Edits that left the skill unusable cannot be made current, so `put` takes a snapshot.
    if old.needs_snapshot() && entry::read(name, old.entry_file()).is_ok() {
        transaction.save_in_passing(name, &mut old)?;
    }
    let mut notices = news::notices(transaction.store(), &old, name, &written, &tree);
    if path.is_entry_file() {
        notices.extend(frontmatter.notices.iter().map(|it| Notice::new(it.code(), it)));
    }
    transaction.outcome.notices.extend(notices);
    transaction.tell_if_disabled(name)?;
    let kept = old.files.iter().filter(|it| it.0 != path).map(|(path, it)| (path, &it.bytes[..]));
    let bytes = kept.chain(written.iter().map(|(path, it)| (path, &it.bytes[..]))).collect();
    let revision = TargetRevision::New(Kind::Edit, None);
    let target = Target { tree, frontmatter: &frontmatter, bytes, revision };
    transaction.put(name, Action::Edited, &old, target)
}

/// Refuses what would make a legal name for a new file, but was meant as something else.
fn check_spelling(typed: &str) -> Result<()> {
    let fault = if typed.contains("://") {
        "is a URI"
    } else if typed.starts_with("~/") {
        "starts at the home folder"
    } else if typed.ends_with(['/', '\\']) {
        "names a folder"
    } else if typed.trim() != typed {
        "starts or ends with a space"
    } else {
        return Ok(());
    };
    let hint = "give only the file's path inside the skill, such as references/api.md";
    Err(invalid(format!("`file_path` {fault}"), hint))
}

fn checkout(
    transaction: &Transaction<'_>,
    action: ManageAction,
    name: &SkillName,
) -> Result<Checkout> {
    let (profile, store) = (&transaction.client.profile, transaction.store());
    let is_new = action == ManageAction::Create;
    if !is_new {
        Managed::find(profile, store, name.as_str())?.installed()?;
    } else if transaction.state(name)?.in_force().is_some() {
        return Err(ManageError::Exists(name.clone()).into());
    }
    let old = Checkout::scan(profile, store, name)?;
    if !is_new && old.presence != Presence::Folder {
        return Err(Error::NoCheckout { name: name.clone(), folder: old.root });
    }
    Ok(old)
}

/// What is to be at `path`, if anything.
fn new_file(
    arguments: &ManageArguments,
    name: &SkillName,
    old: &Checkout,
    path: &SkillPath,
) -> Result<Option<File>> {
    let ManageArguments { action, content, old_string, new_string, .. } = arguments;
    let [content, from, to] =
        [content, old_string, new_string].map(|it| it.as_deref().unwrap_or_default());
    let before = old.files.get(path).map(|it| &it.bytes[..]);
    let text = match (action, before.map(line_diff::as_text)) {
        (ManageAction::Create | ManageAction::WriteFile, None) => content.to_owned(),
        (_, None) => {
            let files = old.files.keys().cloned().collect();
            return Err(select::no_such_file(name.to_string(), path.clone(), files));
        }
        (ManageAction::RemoveFile, _) => return Ok(None),
        (ManageAction::Patch, Some(Some(before))) => {
            text::patch(path, before, from, to, arguments.replace_all)?
        }
        (_, Some(None)) if arguments.force && *action != ManageAction::Patch => content.to_owned(),
        (_, Some(None)) => return Err(ManageError::Binary(path.clone()).into()),
        (_, Some(Some(before))) => {
            let text = text::overwrite(before, content);
            let (old, new) = (before.len(), text.len());
            if !arguments.force && new < old / 2 && old - new >= SMALL_LOSS {
                return Err(ManageError::DropsMost { path: path.clone(), old, new }.into());
            }
            text
        }
    };
    let was_executable = old.tree.files.get(path).is_some_and(|it| it.executable);
    let asked = arguments.executable.filter(|_| *action == ManageAction::WriteFile);
    // Some models send false for every switch that they have no use for.
    if was_executable && asked == Some(false) && !arguments.force {
        let hint = "leave out `executable` to keep that, or set `force`: true if it is meant to go";
        return Err(invalid(format!("this would take the executable bit from {path}"), hint));
    }
    Ok(Some(File { bytes: text.into_bytes(), executable: asked.unwrap_or(was_executable) }))
}
