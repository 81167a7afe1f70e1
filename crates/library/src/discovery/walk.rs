//! Looking for skills below a folder that anyone may have filled.

use std::collections::HashSet;
use std::fs::Metadata;
use std::io::{self, ErrorKind};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use anyy_names::{ENTRY_FILE, MAX_CONTENT_BYTES};

use super::{Found, Known};
use crate::checkout::file;
use crate::{Notice, Source, parallel, paths};

/// The most folders without a skill that are searched below one root. A link can lead anywhere.
const MAX_FOLDERS: usize = 20_000;

/// Devices and inodes, so that a folder is visited once however many links lead to it.
pub(super) type Seen = HashSet<(u64, u64)>;

pub(super) struct Walk<'a> {
    /// Whether a path only leads to a skill that is known some other way.
    is_accounted_for: &'a dyn Fn(&Path, bool) -> bool,
    pub(super) seen: Seen,
    pub(super) notices: Vec<Notice>,
    /// The folders that the notices are about.
    pub(super) unsearched: Vec<PathBuf>,
}

impl<'a> Walk<'a> {
    /// `is_accounted_for` is given each path, and whether it is a link.
    pub(super) fn new(is_accounted_for: &'a dyn Fn(&Path, bool) -> bool) -> Self {
        Self { is_accounted_for, seen: HashSet::new(), notices: vec![], unsearched: vec![] }
    }

    pub(super) fn stay_out_of(&mut self, folder: &Path) {
        self.seen.extend(fs_err::metadata(folder).ok().map(|it| identity(&it)));
    }

    /// The skills below `root`, the shallowest first and then by folder name. Only an external
    /// root can be a skill itself: a stray `SKILL.md` must not hide a whole folder of skills.
    pub(super) fn root(
        &mut self,
        root: &Path,
        source: Source,
        known: Option<&Known>,
    ) -> Vec<Found> {
        let mut found = vec![];
        let mut searched = 0;
        let mut level = vec![root.to_owned()];
        while !level.is_empty() {
            let is_root = searched == 0;
            let may_be_skill = !is_root || source == Source::External;
            let seen = &self.seen;
            let looks = parallel::map(&level, parallel::threads_for(level.len()), |folder| {
                let id = identify(folder, is_root)?.filter(|id| !seen.contains(id));
                let read = || may_be_skill.then(|| Found::read(source, folder, known)).flatten();
                Ok(id.map(|id| (id, read())))
            });
            for (folder, look) in std::mem::take(&mut level).into_iter().zip(looks) {
                let look = look.inspect_err(|why: &String| self.skipped(&folder, why));
                let Some((_, skill)) = look.ok().flatten().filter(|(id, _)| self.seen.insert(*id))
                else {
                    continue;
                };
                if skill.is_some() {
                    found.extend(skill);
                    continue;
                }
                searched += 1;
                match (searched <= MAX_FOLDERS).then(|| self.children(&folder, &mut level)) {
                    Some(Ok(Some(misspelt))) if may_be_skill => {
                        let problem = format!("its {misspelt} must be named exactly {ENTRY_FILE}");
                        found.extend(Found::new(source, folder, Err(problem)));
                    }
                    Some(Err(error)) => self.skipped(&folder, &reason(&error)),
                    _ => {}
                }
            }
        }
        if searched > MAX_FOLDERS {
            let why = format!("it has more than {MAX_FOLDERS} folders that hold no skill");
            self.skipped(&root.join("…"), &why);
            self.unsearched.push(root.to_owned());
        }
        found
    }

    /// Queues what may be folders, links last so that a skill is found where it really lies.
    /// Returns the name of a file that is the entry file but for its letter case.
    fn children(&self, folder: &Path, queue: &mut Vec<PathBuf>) -> io::Result<Option<String>> {
        let mut children = vec![];
        let mut misspelt = None;
        for entry in fs_err::read_dir(folder)? {
            let entry = entry?;
            let (name, Ok(kind)) = (entry.file_name(), entry.file_type()) else { continue };
            if kind.is_file() && name.eq_ignore_ascii_case(ENTRY_FILE) {
                misspelt = Some(name.to_string_lossy().into_owned());
            } else if (kind.is_dir() || kind.is_symlink())
                && !name.as_encoded_bytes().starts_with(b".")
                && name != "node_modules"
                && !(self.is_accounted_for)(&entry.path(), kind.is_symlink())
            {
                children.push((kind.is_symlink(), name));
            }
        }
        children.sort_unstable();
        queue.extend(children.into_iter().map(|(_, name)| folder.join(name)));
        Ok(misspelt)
    }

    fn skipped(&mut self, folder: &Path, why: &str) {
        let message = format!("could not look for skills in {}: {why}", folder.display());
        self.notices.push(Notice::new("not_searched", message));
        self.unsearched.push(folder.to_owned());
    }
}

/// The identity of `path` if it is a folder, or why it cannot be searched.
fn identify(path: &Path, is_root: bool) -> Result<Option<(u64, u64)>, String> {
    // A root that cannot be entered is not a broken skill.
    let inside = is_root.then(|| path.join(".")).filter(|_| path.is_dir());
    match fs_err::metadata(inside.as_deref().unwrap_or(path)) {
        Ok(it) if it.is_dir() => Ok(Some(identity(&it))),
        Ok(_) if is_root => Err("it is not a folder".into()),
        Ok(_) => Ok(None),
        Err(error) => Err(reason(&error)),
    }
}

fn identity(folder: &Metadata) -> (u64, u64) {
    (folder.dev(), folder.ino())
}

/// The usual causes go without the path, which the caller shows.
fn reason(error: &io::Error) -> String {
    match error.kind() {
        ErrorKind::NotFound => "it does not exist".into(),
        ErrorKind::PermissionDenied => "permission denied".into(),
        _ => error.to_string(),
    }
}

/// The bytes of a folder's entry file if it has one, or why they cannot be had.
pub(crate) fn read_entry(folder: &Path) -> Result<Option<Vec<u8>>, String> {
    let unreadable =
        |error: io::Error| format!("its {ENTRY_FILE} cannot be read: {}", reason(&error));
    let mut path = folder.join(ENTRY_FILE);
    let mut metadata = match fs_err::symlink_metadata(&path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        other => other.map_err(unreadable)?,
    };
    if metadata.is_symlink() {
        path = fs_err::canonicalize(path).map_err(unreadable)?;
        if !path.starts_with(paths::real(folder)) {
            return Err(format!("its {ENTRY_FILE} is a link that leaves the skill"));
        }
        metadata = fs_err::metadata(&path).map_err(unreadable)?;
    }
    if !metadata.is_file() {
        return Err(format!("its {ENTRY_FILE} is not a plain file"));
    } else if metadata.len() > MAX_CONTENT_BYTES {
        return Err(format!("its {ENTRY_FILE} is larger than the limit of 10 MiB"));
    }
    Ok(file::read(&path).map_err(unreadable)?.map(|(bytes, _)| bytes))
}
