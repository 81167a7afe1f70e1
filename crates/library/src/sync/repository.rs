//! A Git repository as a source. Only its objects are read, never its working files or settings.

use std::collections::{HashMap, HashSet, VecDeque};
use std::path::Path;

use anyy_names::{Layout, SkillName, SkillPath};
use anyy_package::File;
use anyy_store::{Origin, TreeId};
use gix_hash::ObjectId;
use gix_object::bstr::{BString, ByteSlice};
use gix_object::tree::EntryKind;
use gix_object::{FindExt, ObjectRef};
use gix_odb::HeaderExt;

use super::{Files, Source, Verified};
use crate::git::{self, GitError, Repository};
use crate::{Result, source};

/// The listings of a skill's folders are smaller than this even at every limit. Counting them
/// stops a tree that names the same folder over and over.
const MAX_LISTING_BYTES: u64 = 24 << 20;

/// Why one folder is not a skill's files. It only rules that folder out.
type Fault = Box<dyn std::error::Error>;

pub(super) struct RepositorySource {
    repository: Repository,
    origin: Origin,
    history: Option<History>,
    /// Every version of each top folder. Only gathered if a tree is not where a commit says.
    folders: Option<HashMap<BString, Vec<Folder>>>,
    passed_over: Vec<String>,
}

#[derive(Default)]
struct History {
    /// Newest first.
    commits: Vec<Commit>,
    /// The oldest commit that says that it has each tree.
    claims: HashMap<TreeId, Commit>,
}

#[derive(Clone, Copy)]
struct Commit {
    id: ObjectId,
    root: ObjectId,
}

#[derive(Clone, Copy)]
struct Folder {
    id: ObjectId,
    commit: ObjectId,
}

impl RepositorySource {
    pub(super) fn new(repository: Repository, path: &Path) -> Self {
        let origin = source::origin(path, None);
        Self { repository, origin, history: None, folders: None, passed_over: vec![] }
    }

    /// All that the refs reach. A shallow or damaged clone is read as far as it goes.
    fn walk(&mut self) -> Result<History, GitError> {
        let mut queue = VecDeque::from(self.repository.tips()?);
        if queue.is_empty() {
            let why = "its commits, if it has any: anyy reads neither SHA-256 nor reftable refs";
            self.passed_over.push(why.into());
        }
        let (mut history, mut seen, mut buffer) = (History::default(), HashSet::new(), vec![]);
        while let Some(id) = queue.pop_front() {
            if !seen.insert(id) {
                continue;
            }
            match self.repository.objects.find(&id, &mut buffer).and_then(|it| it.decode()) {
                Ok(ObjectRef::Commit(found)) => {
                    let commit = Commit { id, root: found.tree() };
                    history.commits.push(commit);
                    history.claims.extend(git::trees_claimed(found.message).map(|it| (it, commit)));
                    queue.extend(found.parents());
                }
                Ok(ObjectRef::Tag(tag)) => queue.push_back(tag.target()),
                Ok(_) => {}
                Err(error) if error.is_not_found() => {
                    self.passed_over.push(format!("commit {id}, which this clone lacks"));
                }
                Err(error) => {
                    self.passed_over.push(format!("commit {id}: {}", git::with_cause(&error)))
                }
            }
        }
        Ok(history)
    }

    fn folder_in(&self, commit: Commit, name: &SkillName) -> Option<Folder> {
        let mut buffer = vec![];
        let entries = self.repository.objects.find_tree_iter(&commit.root, &mut buffer).ok()?;
        let entry = entries.map_while(Result::ok).find(|it| it.filename == name.as_str())?;
        Some(Folder { id: entry.oid.into(), commit: commit.id })
    }

    fn all_folders(&self) -> HashMap<BString, Vec<Folder>> {
        let mut folders = HashMap::<BString, Vec<Folder>>::new();
        let (mut seen, mut buffer) = (HashSet::<(ObjectId, BString)>::new(), vec![]);
        for commit in self.history.iter().flat_map(|history| &history.commits) {
            let entries = self.repository.objects.find_tree_iter(&commit.root, &mut buffer);
            for entry in entries.into_iter().flatten().map_while(Result::ok) {
                if entry.mode.is_tree() && seen.insert((entry.oid.into(), entry.filename.into())) {
                    let folder = Folder { id: entry.oid.into(), commit: commit.id };
                    folders.entry(entry.filename.into()).or_default().push(folder);
                }
            }
        }
        folders
    }

    fn open_folder(
        &mut self,
        folder: Folder,
        name: &SkillName,
        id: TreeId,
    ) -> Result<Option<Verified>> {
        let mut reader = Reader {
            repository: &self.repository,
            files: Files::new(),
            layout: Layout::default(),
            listing_bytes: 0,
        };
        if let Err(why) = reader.folder(folder.id, "") {
            let commit = folder.commit.to_hex_with_len(8);
            self.passed_over.push(format!("{name} in commit {commit}: {why}"));
            return Ok(None);
        }
        let origin = Origin { commit: Some(folder.commit.to_string()), ..self.origin.clone() };
        Verified::new(name, id, reader.files, Some(origin))
    }
}

impl Source for RepositorySource {
    fn find(&mut self, name: &SkillName, id: TreeId) -> Result<Option<Verified>> {
        if self.history.is_none() {
            self.history = Some(self.walk()?);
        }
        let claim = self.history.as_ref().and_then(|history| history.claims.get(&id));
        let claimed = claim.and_then(|&commit| self.folder_in(commit, name));
        if let Some(folder) = claimed
            && let Some(skill) = self.open_folder(folder, name, id)?
        {
            return Ok(Some(skill));
        }
        if self.folders.is_none() {
            self.folders = Some(self.all_folders());
        }
        let folders = self.folders.as_ref().and_then(|all| all.get(name.as_str().as_bytes()));
        let others = folders.cloned().unwrap_or_default().into_iter();
        let mut others = others.filter(|it| claimed.is_none_or(|claimed| claimed.id != it.id));
        others.find_map(|folder| self.open_folder(folder, name, id).transpose()).transpose()
    }

    fn passed_over(&self) -> &[String] {
        &self.passed_over
    }
}

/// Reads one skill's folder. Each size is admitted before the bytes are read.
struct Reader<'a> {
    repository: &'a Repository,
    files: Files,
    layout: Layout,
    listing_bytes: u64,
}

impl Reader<'_> {
    fn folder(&mut self, id: ObjectId, prefix: &str) -> Result<(), Fault> {
        let objects = &self.repository.objects;
        self.listing_bytes = self.listing_bytes.saturating_add(objects.header(id)?.size());
        if self.listing_bytes > MAX_LISTING_BYTES {
            return Err("it has more folders than a skill can".into());
        }
        let mut listing = vec![];
        for entry in objects.find_tree_iter(&id, &mut listing)? {
            let entry = entry?;
            let path = format!("{prefix}{}", git::unescape(entry.filename.to_str()?));
            let path: SkillPath = path.parse().map_err(|why| format!("the path {path:?} {why}"))?;
            let executable = match entry.mode.kind() {
                EntryKind::Tree => {
                    self.folder(entry.oid.into(), &format!("{path}/"))?;
                    continue;
                }
                EntryKind::Blob => false,
                EntryKind::BlobExecutable => true,
                EntryKind::Link | EntryKind::Commit => {
                    return Err(format!("{path} is a link or a submodule").into());
                }
            };
            self.layout.add(&path, objects.header(entry.oid)?.size())?;
            let bytes = objects.find_blob(entry.oid, &mut vec![])?.data.to_vec();
            self.files.insert(path, File { bytes, executable });
        }
        Ok(())
    }
}
