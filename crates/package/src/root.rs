//! Where in an archive the one skill lies.

use anyy_names::{ENTRY_FILE, SkillPath};

use crate::{PackageError, is_named_like_package};

pub(crate) struct Root<'a> {
    /// The one folder around the skill, unless the skill is at the top of the archive.
    pub wrapper: Option<&'a str>,
    /// The entry file's name, in the archive's own letter case.
    pub entry_file: &'a str,
}

impl<'a> Root<'a> {
    pub(crate) fn find(
        paths: impl Iterator<Item = &'a str> + Clone,
        problems: &mut Vec<PackageError>,
    ) -> Result<Self, PackageError> {
        let root = match *entry_files(paths.clone()) {
            [] => {
                let packages = paths.filter(|it| is_named_like_package(it)).map(String::from);
                return Err(PackageError::NoSkill { packages: packages.collect() });
            }
            [entry] if depth(entry) > 1 => {
                return Err(PackageError::NestedTooDeep { entry: entry.to_owned() });
            }
            [entry] => {
                let (wrapper, entry_file) = split(entry);
                Self { wrapper, entry_file }
            }
            ref several => {
                let entries = several.iter().copied().map(String::from).collect();
                return Err(PackageError::SeveralSkills { entries });
            }
        };
        let entries: Vec<String> =
            paths.filter(|path| root.strip(path).is_none()).map(String::from).collect();
        if let Some(wrapper) = root.wrapper.filter(|_| !entries.is_empty()) {
            problems.push(PackageError::OutsideWrapper { wrapper: wrapper.to_owned(), entries });
        }
        Ok(root)
    }

    /// The path that a file of the archive has within the skill, unless it lies outside.
    pub(crate) fn place(&self, path: &str) -> Result<Option<SkillPath>, PackageError> {
        let placed = self.strip(path).map(|inside| {
            if inside == self.entry_file { Ok(SkillPath::entry_file()) } else { inside.parse() }
        });
        placed.transpose().map_err(|cause| PackageError::BadPath { entry: path.to_owned(), cause })
    }

    fn strip<'p>(&self, path: &'p str) -> Option<&'p str> {
        self.wrapper.map_or(Some(path), |wrapper| path.strip_prefix(wrapper)?.strip_prefix('/'))
    }
}

/// The entry file of each folder that is a skill.
///
/// `SKILL.md` makes a skill anywhere. Another letter case does only where an entry file could
/// be, and with none above it: deeper down, `skill.md` is a likely name for a page of notes.
fn entry_files<'a>(paths: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    let mut found: Vec<&str> =
        paths.filter(|path| split(path).1.eq_ignore_ascii_case(ENTRY_FILE)).collect();
    let top = found.iter().map(|path| depth(path)).fold(1, usize::min);
    found.retain(|path| split(path).1 == ENTRY_FILE || depth(path) == top);
    // Capitals sort first, so `SKILL.md` is the spelling that a folder keeps.
    found.sort_unstable_by_key(|&path| split(path));
    found.dedup_by_key(|path| split(path).0);
    found
}

fn split(path: &str) -> (Option<&str>, &str) {
    path.rsplit_once('/').map_or((None, path), |(folder, name)| (Some(folder), name))
}

fn depth(path: &str) -> usize {
    path.matches('/').count()
}
