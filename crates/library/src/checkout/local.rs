//! Which files in a checkout are local: the user's own, and never part of history.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};

use anyy_names::{SkillName, SkillPath, is_git_folder};
use anyy_store::{Store, StoreError, Tree};
use ignore::Match;
use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::Checkout;
use super::carried::Carried;
use super::file::read_entry;
use crate::Profile;

pub(crate) const IGNORE_FILE: &str = ".gitignore";

/// The rules in force at one folder of a walk.
///
/// A file that was local stays so until the user says otherwise. Losing a `.gitignore` line, to
/// an update or to a slip, is not saying so; adding a `!path` line by hand is.
#[derive(Default)]
pub(super) struct LocalRules {
    carried: Carried,
    /// The text of each `.gitignore` in the revision, by its folder.
    shipped: HashMap<PathBuf, Vec<u8>>,
    /// The rules on disk and those of the revision, for each folder from the root down.
    ignores: Vec<[Gitignore; 2]>,
}

impl LocalRules {
    pub(super) fn load(
        profile: &Profile,
        store: &Store,
        name: &SkillName,
        revision: &Tree,
    ) -> io::Result<Self> {
        let files = revision.files.iter().filter(|(path, _)| path.file_name() == IGNORE_FILE);
        let shipped = files.filter_map(|(path, entry)| match store.blob(entry.blob) {
            Ok(text) => Some(Ok((path.folders().last().unwrap_or_default().into(), text))),
            // Without these rules, what they name could be recorded.
            Err(StoreError::Io(cause)) => Some(Err(cause)),
            Err(_) => None,
        });
        Ok(Self {
            carried: Carried::read(profile, name)?,
            shipped: shipped.collect::<io::Result<_>>()?,
            ignores: vec![],
        })
    }

    /// Steps into `folder`, given the text of its `.gitignore`.
    pub(super) fn enter(&mut self, folder: &Path, text: Option<&[u8]>) -> io::Result<()> {
        let on_disk = compile(folder, text)?;
        let shipped = self.shipped.get(folder).map(Vec::as_slice);
        let shipped = if shipped == text { on_disk.clone() } else { compile(folder, shipped)? };
        self.ignores.push([on_disk, shipped]);
        Ok(())
    }

    pub(super) fn leave(&mut self) {
        self.ignores.pop();
    }

    /// Whether `path`, which lies in the folder last entered and is in no revision, is local.
    pub(super) fn is_local(&self, path: &Path, is_folder: bool, in_local_folder: bool) -> bool {
        let rooted = Path::new("/").join(path);
        let [on_disk, shipped] = [0, 1].map(|side| {
            let mut matches =
                self.ignores.iter().rev().map(|it| it[side].matched(&rooted, is_folder));
            matches.find(|it| !it.is_none()).unwrap_or(Match::None).map(|glob| glob.original())
        });
        let is_released = on_disk.is_whitelist() && on_disk.inner() != shipped.inner();
        let was_local = in_local_folder || shipped.is_ignore() || self.carried.contains(path);
        is_always_local(path) || on_disk.is_ignore() || was_local && !is_released
    }
}

/// Whether a file that was made at `path` in `checkout` would be local.
pub(crate) fn would_be_local(
    profile: &Profile,
    store: &Store,
    name: &SkillName,
    checkout: &Checkout,
    path: &SkillPath,
) -> io::Result<bool> {
    let mut rules = LocalRules::load(profile, store, name, &checkout.expected)?;
    let mut folder = "";
    for step in path.folders().chain([path.as_str()]) {
        let file = checkout.root.join(folder).join(IGNORE_FILE);
        let is_plain = file.symlink_metadata().is_ok_and(|it| it.is_file());
        let found = if is_plain { read_entry(&file)? } else { None };
        rules.enter(folder.as_ref(), found.as_ref().map(|(_, it)| &it.bytes[..]))?;
        if rules.is_local(step.as_ref(), step != path.as_str(), false) {
            return Ok(true);
        }
        folder = step;
    }
    Ok(false)
}

fn compile(folder: &Path, text: Option<&[u8]>) -> io::Result<Gitignore> {
    let Some(text) = text.map(String::from_utf8_lossy) else { return Ok(Gitignore::empty()) };
    let mut builder = GitignoreBuilder::new(Path::new("/").join(folder));
    for line in text.trim_start_matches('\u{feff}').split(['\r', '\n']) {
        // The crate reads `{a,b}` as a choice, and Git as plain text.
        let braces = ["{", "}"].into_iter();
        let line = braces.fold(line.to_owned(), |line, it| {
            let escaped = format!("\\{it}");
            line.replace(&escaped, it).replace(it, &escaped)
        });
        // Git, too, passes over a line that is no pattern.
        let _ = builder.add_line(None, &line);
    }
    // Going on without the rules would put the files that they name into history.
    builder.build().map_err(|error| {
        let path = folder.join(IGNORE_FILE);
        io::Error::other(format!("failed to use `{}`: {error}", path.display()))
    })
}

/// Whether a file of this name holds environment variables, and so probably secrets. An
/// editor's copy of one does too.
pub fn is_env_file(name: &str) -> bool {
    let name = name.trim_matches(['#', '~']);
    let is_specimen = [".example", ".sample", ".template"].iter().any(|it| name.ends_with(it));
    name == ".env" || (name.starts_with(".env.") && !is_specimen)
}

pub(super) fn is_always_local(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    is_env_file(&name)
        || is_git_folder(&name)
        || matches!(&*name, ".venv" | "venv" | "node_modules")
}
