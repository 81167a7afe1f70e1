//! Tells of the hosts, credentials, scripts, hooks and allowed tools that a replacement brings.

use std::borrow::Cow;
use std::collections::BTreeMap;

use anyy_names::{SkillName, SkillPath};
use anyy_package::{File, Finding, FindingKind, News};
use anyy_store::{Store, Tree, TreeEntry};

use crate::Notice;
use crate::checkout::Checkout;

/// More of one kind than this are counted, and left to `inspect`.
const MAX_NAMED: usize = 10;
/// Room for the longest name of a host.
const MAX_QUOTED_BYTES: usize = 256;

/// What `files`, whose tree is `tree`, have that the revision of `old` had not. Files that did
/// not change are read only while something may still be new.
pub(crate) fn notices(
    store: &Store,
    old: &Checkout,
    name: &SkillName,
    files: &BTreeMap<SkillPath, File>,
    tree: &Tree,
) -> Vec<Notice> {
    // What a damaged store cannot give back counts as never seen.
    let old_bytes = |path: &SkillPath, entry: &TreeEntry| match old.files.get(path) {
        Some(file) if old.has(path, entry) => Cow::Borrowed(&file.bytes[..]),
        _ => Cow::Owned(store.blob(entry.blob).unwrap_or_default()),
    };
    let mut news = News::default();
    for (path, file) in files {
        let before = old.expected.files.get(path);
        if before != tree.files.get(path) {
            let before = before.map(|entry| (old_bytes(path, entry), entry.executable));
            news.add(
                path,
                file,
                before.as_ref().map(|(bytes, executable)| (&**bytes, *executable)),
            );
        }
    }
    let files = old.expected.files.iter();
    let is_kept = |(path, entry): &(&SkillPath, &TreeEntry)| tree.files.get(*path) == Some(entry);
    for (path, entry) in files.clone().filter(|it| !is_kept(it)).chain(files.filter(is_kept)) {
        if news.is_settled() {
            break;
        }
        news.subtract(path, &old_bytes(path, entry));
    }

    let findings = news.findings();
    let of = |kinds: &[FindingKind]| -> Vec<String> {
        findings.iter().filter(|it| kinds.contains(&it.kind)).map(describe).collect()
    };
    let mut notices = vec![];
    for (code, what, items) in [
        ("new_hook", "hook", of(&[FindingKind::Hook])),
        ("new_on_load", "on-load command", of(&[FindingKind::OnLoad])),
        ("new_allowed_tool", "allowed tool", of(&[FindingKind::AllowedTool])),
        ("new_host", "host", of(&[FindingKind::Host])),
        ("new_script", "script", news.scripts().iter().map(ToString::to_string).collect()),
        ("new_credential", "credential", of(&[FindingKind::Secret, FindingKind::SecretStore])),
    ] {
        let named = items.iter().take(MAX_NAMED).map(|it| format!("{name} has a new {what}: {it}"));
        let rest = (items.len() > MAX_NAMED).then(|| {
            let count = items.len();
            format!(
                "{name} has {count} new {what}s in all; `anyy skills inspect` lists every {what}"
            )
        });
        notices.extend(named.chain(rest).map(|it| Notice::new(code, it)));
    }
    notices
}

/// On one line, since a hook can be a whole script.
fn describe(found: &Finding) -> String {
    let text = found.text.split_whitespace().collect::<Vec<_>>().join(" ");
    let shown = &text[..text.floor_char_boundary(MAX_QUOTED_BYTES)];
    let cut = if shown.len() < text.len() { "…" } else { "" };
    format!("{shown}{cut} ({}:{})", found.file, found.line.unwrap_or(1))
}
