//! What an update brings that the skill did not have: hosts, credentials, scripts, and what an
//! agent would run or allow unasked.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use anyy_names::SkillPath;

use super::text::Text;
use super::{Finding, FindingKind, escapes, files, hooks, scan_needs, shell, variables};
use crate::File;

/// How many bytes of two versions of a file are compared at a time.
const STRIDE: usize = 64;

/// Starts with all that the changed files have, and loses what the old files had too.
#[derive(Debug, Default)]
pub struct News<'a> {
    /// The first place of each host and credential.
    needs: HashMap<String, (&'a SkillPath, usize, FindingKind)>,
    scripts: Vec<&'a SkillPath>,
    /// These count only in the file that has them, so no other file takes one away.
    grants: Vec<Finding>,
}

impl<'a> News<'a> {
    /// Takes in a file that was added or changed, with its old bytes and executable bit.
    pub fn add(&mut self, path: &'a SkillPath, file: &File, old: Option<(&[u8], bool)>) {
        let is_script = |(bytes, executable)| files::script(path, bytes, executable).is_some();
        if is_script((&file.bytes, file.executable)) && !old.is_some_and(is_script) {
            self.scripts.push(path);
        }
        if files::is_entry(path) {
            escapes::scan(&file.bytes, &mut |kind, found, line| self.note(path, kind, found, line));
        }
        let Some(text) = Text::decode(path, &file.bytes) else { return };
        let old = old.and_then(|(bytes, _)| Text::decode(path, bytes));
        if files::is_entry(path) {
            let mut found = grants(path, &text);
            let before = old.iter().filter(|_| !found.is_empty()).flat_map(|it| grants(path, it));
            let mut seen: HashSet<_> = before.map(|it| (it.kind, it.text)).collect();
            found.retain(|it| seen.insert((it.kind, it.text.clone())));
            self.grants.extend(found);
        }
        // Most edits are to a few lines that name nothing, and then the rest need not be read.
        if let Some(old) = old
            && old.syntax == text.syntax
        {
            let edited = edited_lines(old.as_str(), text.as_str());
            let is_split = |at| variables::is_read_across(text.as_str(), at);
            let mut names_any = is_split(edited.start) || is_split(edited.end);
            scan_needs(&text.as_str()[edited], text.syntax, &mut |kind, _, _| {
                names_any |= kind != FindingKind::Variable
            });
            if !names_any {
                return;
            }
        }
        scan_needs(text.as_str(), text.syntax, &mut |kind, found, at| {
            self.note(path, kind, found, text.line(at));
        });
    }

    fn note(&mut self, path: &'a SkillPath, kind: FindingKind, found: &str, line: usize) {
        let is_need =
            matches!(kind, FindingKind::Host | FindingKind::Secret | FindingKind::SecretStore);
        if is_need && !self.needs.contains_key(found) {
            self.needs.insert(found.to_owned(), (path, line, kind));
        }
    }

    /// Whether no old file could take anything away.
    pub fn is_settled(&self) -> bool {
        self.needs.is_empty()
    }

    /// Takes away what a file of the old revision names.
    pub fn subtract(&mut self, path: &SkillPath, bytes: &[u8]) {
        let mut forget = |_, found: &str, _| {
            self.needs.remove(found);
        };
        if files::is_entry(path) {
            escapes::scan(bytes, &mut forget);
        }
        if let Some(text) = Text::decode(path, bytes) {
            scan_needs(text.as_str(), text.syntax, &mut forget);
        }
    }

    /// All that is new but the scripts, in the order of files and lines.
    pub fn findings(&self) -> Vec<Finding> {
        let found = self.needs.iter().map(|(text, &(path, line, kind))| Finding {
            file: path.clone(),
            line: Some(line),
            kind,
            text: text.clone(),
        });
        let mut found: Vec<Finding> = found.chain(self.grants.iter().cloned()).collect();
        found.sort_unstable();
        found
    }

    /// The files that are scripts now, and were absent or were not.
    pub fn scripts(&self) -> &[&'a SkillPath] {
        &self.scripts
    }
}

/// The hooks, allowed tools and commands on load of a `SKILL.md`.
fn grants(path: &SkillPath, text: &Text<'_>) -> Vec<Finding> {
    let mut found = vec![];
    let mut add = |kind, text: &str, line| {
        found.push(Finding { file: path.clone(), line: Some(line), kind, text: text.to_owned() });
    };
    hooks::scan(text.as_str(), &mut add);
    shell::on_load(text.as_str(), &mut |kind, command, at| add(kind, command, text.line(at)));
    found
}

/// The whole lines of `new` that lie between what it shares with `old` at its start and its end.
fn edited_lines(old: &str, new: &str) -> Range<usize> {
    let (old, bytes) = (old.as_bytes(), new.as_bytes());
    let start = shared(old.chunks(STRIDE), bytes.chunks(STRIDE));
    let end = bytes.len() - shared(old[start..].rchunks(STRIDE), bytes[start..].rchunks(STRIDE));
    let start = memchr::memrchr(b'\n', &bytes[..start]).map_or(0, |at| at + 1);
    let end = memchr::memchr(b'\n', &bytes[end..]).map_or(bytes.len(), |at| end + at);
    start..end
}

fn shared<'a>(one: impl Iterator<Item = &'a [u8]>, other: impl Iterator<Item = &'a [u8]>) -> usize {
    one.zip(other).take_while(|(one, other)| one == other).map(|(it, _)| it.len()).sum()
}
