use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::path::Path;

use anyy_names::{SkillName, SkillPath};
use anyy_store::{BlobId, Objects, Store, TreeId};
use serde::{Deserialize, Serialize};

use crate::{Client, Request, Result, upkeep};

const LARGEST_FILES: usize = 10;

/// Shows where a profile's space goes.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Stats;

/// The answer to [`Stats`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Usage {
    pub operations: u64,
    pub bytes: Space,
    /// Largest first. What several skills share counts for the first by name.
    pub skills: Vec<SkillUsage>,
    /// The paths whose versions take most of the log, largest first.
    pub largest_files: Vec<FileUsage>,
}

/// The sizes of files, added up. They sum to `total`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Space {
    pub total: u64,
    pub log: u64,
    pub index: u64,
    pub set_aside: u64,
    pub checkouts: u64,
    pub displaced: u64,
    /// Local files of uninstalled skills, and what was moved aside.
    pub kept: u64,
    pub other: u64,
}

/// The bytes that one skill's history takes.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SkillUsage {
    pub name: SkillName,
    pub removed: bool,
    pub revisions: usize,
    /// What its revisions would take as plain folders.
    pub content: u64,
    /// What its files and trees take in the log.
    pub stored: u64,
}

/// The bytes of the log that the versions of one path take.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FileUsage {
    pub name: SkillName,
    pub path: SkillPath,
    pub versions: usize,
    pub stored: u64,
}

struct Tally<'a> {
    store: &'a Store,
    objects: Objects<'a>,
    blobs: HashSet<BlobId>,
    trees: HashSet<TreeId>,
    largest_files: Vec<FileUsage>,
}

impl Request for Stats {
    type Response = Usage;

    fn serve(self, client: &Client) -> Result<Usage> {
        client.read(|store| {
            let (blobs, trees, largest_files) = Default::default();
            let mut tally = Tally { store, objects: store.objects(), blobs, trees, largest_files };
            let (refs, mut skills) = (store.skills()?, vec![]);
            for (index, (name, skill)) in refs.iter().enumerate() {
                client.progress("Counting", index, refs.len());
                let usage = tally.skill(name, skill.state.removed)?;
                skills.extend((usage.revisions > 0).then_some(usage));
            }
            skills.sort_by_key(|skill| Reverse(skill.stored));
            let (operations, bytes) = (store.operation_count()?, space(client, store));
            Ok(Usage { operations, bytes, skills, largest_files: tally.largest_files })
        })
    }
}

impl Tally<'_> {
    fn skill(&mut self, name: &SkillName, removed: bool) -> Result<SkillUsage> {
        let ids = self.store.revision_ids(name, usize::MAX)?;
        let mut usage =
            SkillUsage { name: name.clone(), removed, revisions: ids.len(), content: 0, stored: 0 };
        let mut files = HashMap::<SkillPath, (usize, u64)>::new();
        for (_, revision) in ids.into_iter().rev() {
            let Some((id, tree)) = self.objects.tree_of(revision)? else { continue };
            if self.trees.insert(id) {
                usage.stored += self.store.tree_bytes(id)?.unwrap_or(0);
            }
            for (path, entry) in tree.files {
                usage.content += entry.size;
                if self.blobs.insert(entry.blob)
                    && let Some(stored) = self.store.blob_bytes(entry.blob)?
                {
                    let file = files.entry(path).or_default();
                    *file = (file.0 + 1, file.1 + stored);
                    usage.stored += stored;
                }
            }
        }
        self.largest_files.extend(files.into_iter().map(|(path, (versions, stored))| FileUsage {
            name: name.clone(),
            path,
            versions,
            stored,
        }));
        let rank = |it: &FileUsage| (Reverse(it.stored), it.name.clone(), it.path.clone());
        self.largest_files.sort_by_cached_key(rank);
        self.largest_files.truncate(LARGEST_FILES);
        Ok(usage)
    }
}

fn space(client: &Client, store: &Store) -> Space {
    let profile = &client.profile;
    let places = [
        Store::log_path(&profile.store()),
        store.set_aside_folder(),
        profile.store(),
        profile.skills(),
        profile.displaced(),
        profile.kept(),
        profile.local(),
    ];
    let (mut sizes, mut other) = ([0; 7], 0);
    upkeep::for_each_file(profile.root(), |path: &Path, size| {
        let place = places.iter().position(|place| path.starts_with(place));
        *place.map_or(&mut other, |index| &mut sizes[index]) += size;
    });
    let [log, set_aside, index, checkouts, displaced, kept, local] = sizes;
    let total = sizes.iter().sum::<u64>() + other;
    Space { total, log, index, set_aside, checkouts, displaced, kept: kept + local, other }
}
