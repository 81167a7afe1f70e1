//! A folder of ZIPs as a source.

use std::collections::{BTreeSet, HashMap};
use std::io;
use std::path::{Path, PathBuf};

use anyy_names::{SkillName, is_litter};
use anyy_package::{Package, is_named_like_package};
use anyy_store::TreeId;

use super::{Source, Verified};
use crate::{Result, source};

/// How many levels of folders below the source are searched.
const DEPTH: usize = 3;

/// No package is opened until a tree is wanted, and none is searched twice.
pub(super) struct Packages {
    root: PathBuf,
    /// `None` until the folder is listed.
    unopened: Option<BTreeSet<PathBuf>>,
    opened: HashMap<TreeId, PathBuf>,
    passed_over: Vec<String>,
}

impl Packages {
    /// `root` is a folder, or one package.
    pub(super) fn at(root: PathBuf) -> Self {
        let unopened = (!root.is_dir()).then(|| BTreeSet::from([root.clone()]));
        Self { root, unopened, opened: HashMap::new(), passed_over: vec![] }
    }

    fn list(&mut self, folder: &Path, depth: usize, found: &mut BTreeSet<PathBuf>) {
        let entries = fs_err::read_dir(folder).and_then(Iterator::collect::<io::Result<Vec<_>>>);
        let entries = entries.map_err(|error| self.passed_over.push(format!("a folder: {error}")));
        for entry in entries.unwrap_or_default() {
            let name = entry.file_name().to_string_lossy().into_owned();
            if name.starts_with('.') || name == "node_modules" || is_litter(&name) {
                continue;
            } else if is_named_like_package(&name) && entry.path().is_file() {
                found.insert(entry.path());
            } else if depth < DEPTH && entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                self.list(&entry.path(), depth + 1, found);
            }
        }
    }

    /// Opens one package, and notes which tree it holds.
    fn open(&mut self, path: PathBuf, name: &SkillName, id: TreeId) -> Result<Option<Verified>> {
        let package = match Package::open(&path) {
            Ok(package) => package,
            Err(why) => {
                let file = path.file_name().unwrap_or_default().display();
                self.passed_over.push(format!("{file}: {why}"));
                return Ok(None);
            }
        };
        let (tree, origin) =
            (source::tree(&package).id(), source::origin(&path, Some(package.sha256)));
        self.opened.entry(tree).or_insert(path);
        if tree != id {
            return Ok(None);
        }
        Verified::new(name, id, package.files, Some(origin))
    }
}

impl Source for Packages {
    fn find(&mut self, name: &SkillName, id: TreeId) -> Result<Option<Verified>> {
        if let Some(path) = self.opened.get(&id) {
            return self.open(path.clone(), name, id);
        }
        let mut unopened = self.unopened.take().unwrap_or_else(|| {
            let mut found = BTreeSet::new();
            self.list(&self.root.clone(), 0, &mut found);
            found
        });
        // A path that starts with the skill's name is the likeliest, but only content decides.
        let stem = self.root.join(name);
        let starts_alike = |path: &&PathBuf| {
            path.as_os_str().as_encoded_bytes().starts_with(stem.as_os_str().as_encoded_bytes())
        };
        let mut found = None;
        while found.is_none() {
            let likely = unopened.range(stem.clone()..).next().filter(starts_alike);
            let Some(path) = likely.or(unopened.first()).cloned() else { break };
            unopened.remove(&path);
            found = self.open(path, name, id)?;
        }
        self.unopened = Some(unopened);
        Ok(found)
    }

    fn passed_over(&self) -> &[String] {
        &self.passed_over
    }
}
