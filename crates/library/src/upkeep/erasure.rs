//! Working out what a purge would erase, and what it would leave.

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;

use anyy_names::{SkillName, SkillPath};
use anyy_store::{BlobId, Need, Store, TreeEntry, disk};
use serde::{Deserialize, Serialize};

use super::copies::Sought;
use super::{Affected, UpkeepError};
use crate::checkout::Checkout;
use crate::checkout::displaced::Displaced;
use crate::select::{self, Managed};
use crate::{Profile, Result, Rev};

/// What a purge would erase, or has erased, and what it leaves.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Erasure {
    pub name: SkillName,
    pub path: SkillPath,
    /// Oldest first. Empty if all that was asked for is already purged.
    pub versions: Vec<Version>,
    /// Torn tails and damaged stretches of the log, which may hold anything, and so go too.
    pub set_aside: Vec<PathBuf>,
    /// The revisions whose other version of the path stays, oldest first.
    pub spared: Vec<Affected>,
    /// The user's own files that hold the content, or may, and are not touched.
    pub not_cleaned: Vec<PathBuf>,
}

/// One content of the path.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Version {
    pub blob: BlobId,
    pub size: u64,
    /// Every file with these bytes, in any skill. None for a late edit that is not yet saved.
    pub used_by: Vec<Affected>,
}

impl Erasure {
    /// The version of `path` in one revision, or else every version that is not current.
    pub(crate) fn plan(
        profile: &Profile,
        store: &Store,
        skill: &Managed,
        path: SkillPath,
        revision: Option<&Rev>,
    ) -> Result<Self> {
        if let Some(id) = store.unreadable_operation()? {
            return Err(UpkeepError::LostOperation(id).into());
        }
        let name = skill.name.clone();
        let history = versions_of(store, &name, &path, revision.is_none())?;
        let current = history.iter().find(|(it, _)| Some(it.revision) == skill.state.in_force());
        let mut chosen = match revision {
            Some(rev) => vec![in_revision(store, skill, rev, &path)?],
            None => {
                let all = history.iter().map(|(_, entry)| *entry);
                let all = all.chain(late_edits(profile, store, &name, &path)?);
                all.filter(|it| current.is_none_or(|(_, now)| now.blob != it.blob)).collect()
            }
        };
        if chosen.is_empty() {
            // The only version there is, which is then refused as being in use.
            let no_file = || no_such_file(store, skill, &path);
            chosen.push(current.ok_or_else(no_file)?.1);
        }
        let needs = store.needs(store.operation_count()?)?;
        if chosen.iter().all(|it| needs.is_text(it.blob)) {
            return Err(UpkeepError::IsHistory { name, path }.into());
        }
        let mut blobs = BTreeSet::new();
        let sought = Sought::new(chosen.iter().map(|it| (it.blob, it.size)));
        let is_gone = |blob| -> Result<bool> {
            Ok(needs.of(blob) == Some(Need::Purged) && store.offset_of(blob)?.is_none())
        };
        let mut versions = vec![];
        for TreeEntry { blob, size, .. } in chosen {
            if !needs.is_text(blob) && blobs.insert(blob) && !is_gone(blob)? {
                versions.push(Version { blob, size, used_by: vec![] });
            }
        }
        find_users(store, &mut versions)?;
        let spared = history
            .into_iter()
            .filter(|(_, it)| !blobs.contains(&it.blob) && needs.of(it.blob) != Some(Need::Purged));
        let spared = spared.map(|(revision, _)| revision).collect();
        let set_aside = disk::children(&store.set_aside_folder())?;
        let not_cleaned = not_cleaned(profile, store, [(&name, &path)], &sought);
        Ok(Self { name, path, versions, set_aside, spared, not_cleaned })
    }

    /// What there is to say of a purge that is over: only which of the user's files it left.
    pub(crate) fn past(
        profile: &Profile,
        store: &Store,
        name: SkillName,
        path: SkillPath,
    ) -> Result<Self> {
        let not_cleaned = not_cleaned(profile, store, [(&name, &path)], &Sought::purged(store)?);
        Ok(Self { name, path, versions: vec![], set_aside: vec![], spared: vec![], not_cleaned })
    }

    /// What [`Purge::approved`](crate::Purge::approved) must hold.
    pub fn blobs(&self) -> Vec<BlobId> {
        self.versions.iter().map(|version| version.blob).collect()
    }

    pub(crate) fn sought(&self) -> Sought {
        Sought::new(self.versions.iter().map(|it| (it.blob, it.size)))
    }
}

/// The file at `path` in each of a skill's revisions that has one, oldest first. If it
/// `must_be_whole`, a lost tree is an error, since the version in it would stay unseen.
fn versions_of(
    store: &Store,
    name: &SkillName,
    path: &SkillPath,
    must_be_whole: bool,
) -> Result<Vec<(Affected, TreeEntry)>> {
    let (mut objects, mut versions) = (store.objects(), vec![]);
    for (number, revision) in store.revision_ids(name, usize::MAX)?.into_iter().rev() {
        let tree = match objects.tree(store.revision(revision)?.tree) {
            Err(error) if error.is_lost() && !must_be_whole => continue,
            tree => tree?,
        };
        let affected = Affected { name: name.clone(), revision, number: Some(number), path: None };
        versions.extend(tree.files.get(path).map(|entry| (affected, *entry)));
    }
    Ok(versions)
}

fn in_revision(store: &Store, skill: &Managed, rev: &Rev, path: &SkillPath) -> Result<TreeEntry> {
    let (label, revision) = skill.resolve(store, rev)?;
    select::file(&store.tree(revision.tree)?, &format!("{label} of {}", skill.name), path)
}

fn no_such_file(store: &Store, skill: &Managed, path: &SkillPath) -> crate::Error {
    let tree = store.objects().tree_of(skill.last.id).ok().flatten();
    let files = tree.into_iter().flat_map(|(_, tree)| tree.files.into_keys()).collect();
    select::no_such_file(format!("the history of {}", skill.name), path.clone(), files)
}

/// The versions of `path` in displaced folders, which a later change would record.
fn late_edits(
    profile: &Profile,
    store: &Store,
    name: &SkillName,
    path: &SkillPath,
) -> Result<Vec<TreeEntry>> {
    let slots = Displaced::all_slots(profile)?.into_iter().filter(|(_, slot)| slot.name == *name);
    let checkouts = slots.filter_map(|(folder, slot)| folder.scan(profile, store, &slot).ok());
    let found = checkouts.filter_map(|checkout| checkout.tree.files.get(path).copied());
    // A file that is linked into the live checkout is a hand edit there.
    let live = Checkout::scan_only(profile, store, name, Some(path.as_ref())).ok();
    Ok(found.filter(|entry| !live.as_ref().is_some_and(|it| it.has(path, entry))).collect())
}

/// Fills in `used_by`, and refuses if a current revision is among them.
fn find_users(store: &Store, versions: &mut [Version]) -> Result<()> {
    let mut users: HashMap<BlobId, &mut Vec<Affected>> =
        versions.iter_mut().map(|it| (it.blob, &mut it.used_by)).collect();
    let (mut objects, mut in_force) = (store.objects(), vec![]);
    for (name, skill) in store.skills()? {
        for (number, revision) in store.revision_ids(&name, usize::MAX)?.into_iter().rev() {
            let tree = match skill.state.in_force() == Some(revision) {
                // If this one is lost, nothing shows that the content is not in force.
                true => Some(objects.tree(store.revision(revision)?.tree)?),
                false => objects.tree_of(revision)?.map(|(_, tree)| tree),
            };
            for (path, entry) in tree.into_iter().flat_map(|tree| tree.files) {
                if let Some(users) = users.get_mut(&entry.blob) {
                    let (name, number, path) = (name.clone(), Some(number), Some(path));
                    let user = Affected { name, revision, number, path };
                    in_force
                        .extend((skill.state.in_force() == Some(revision)).then(|| user.clone()));
                    users.push(user);
                }
            }
        }
    }
    if in_force.is_empty() { Ok(()) } else { Err(UpkeepError::InUse { users: in_force }.into()) }
}

/// Exact copies, and a hand edit of the path itself, which may hold the same key among other text.
pub(crate) fn not_cleaned<'a>(
    profile: &Profile,
    store: &Store,
    paths: impl IntoIterator<Item = (&'a SkillName, &'a SkillPath)>,
    sought: &Sought,
) -> Vec<PathBuf> {
    let mut files = sought.users_copies(profile);
    files.extend(sought.in_conversations(profile));
    for (name, path) in paths {
        let live = profile.checkout(name).join(path);
        let is_edited = Checkout::scan_only(profile, store, name, Some(path.as_ref()))
            .is_ok_and(|it| it.edited().next().is_some() || !it.local.is_empty());
        let parked = profile.parked(name).join(path);
        files.extend(is_edited.then_some(live));
        files.extend(parked.is_file().then_some(parked));
    }
    files.sort();
    files.dedup();
    files
}
