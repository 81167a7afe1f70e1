//! A change to one file of a skill, as one revision.

use std::collections::BTreeMap;

use anyy_names::{ENTRY_FILE, LayoutError, MAX_CONTENT_BYTES, SkillName, SkillPath};
use anyy_package::File;
use anyy_store::TreeEntry;

use super::arguments::invalid;
use super::{ManageAction, ManageArguments, ManageError, rules, text};
use crate::change::Transaction;
use crate::checkout::Checkout;
use crate::select::{self, Managed};
use crate::{Result, entry, line_diff, packing};

/// Losing fewer bytes than this is never "most of a file", however small the file.
const SMALL_LOSS: usize = 64;

/// Refuses what can be refused without a profile, and gives the file that is meant.
pub(crate) fn check(arguments: &ManageArguments, name: &SkillName) -> Result<SkillPath> {
    let path = select::path_or_entry_file(arguments.file_path.as_deref())?;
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
    let old = checkout(transaction, arguments.action, name)?;
    if !old.tree.files.contains_key(path) {
        check_spelling(arguments.file_path.as_deref().unwrap_or_default())?;
    }
    rules::check_path(transaction.client, transaction.store(), name, &old, path)?;
    let mut tree = old.tree.clone();
    tree.files.remove(path);
    let mut written = BTreeMap::new();
    if let Some(file) = new_file(arguments, name, &old, path)? {
        tree.files.insert(path.clone(), TreeEntry::of(&file.bytes, file.executable));
        tree.check_layout().map_err(ManageError::Layout)?;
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
    let entry_file = old.entry_file_of(&tree, written.get(ENTRY_FILE).map(|it| &it.bytes[..]));
    let frontmatter = entry::read(name, entry_file).map_err(ManageError::Unusable)?;
    transaction.put_edit(name, old, tree, &written, &frontmatter)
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
    if is_new { Ok(old) } else { old.require_folder(name) }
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
