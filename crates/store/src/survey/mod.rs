//! Reading the whole store, to find what is damaged and what depends on it. Only the log is
//! believed: the index is one of the things under examination.

pub(crate) mod chain;
mod findings;
mod index;
pub(crate) mod inventory;

use std::collections::{BTreeMap, HashSet};

pub use chain::Spare;
pub use findings::{Damage, Gap, GapKind, Held, Loss, Lost, Survey, Use};

use crate::log::chain::Cache;
use crate::log::object::{self, Key, MAX_CHAIN, Stored};
use crate::{Need, Needs, Store, StoreError, Tree, TreeId};
use chain::{Chain, Whereabouts};
use inventory::{Inventory, Mark};

type Result<T> = std::result::Result<T, StoreError>;

struct Surveyor<'a> {
    store: &'a Store,
    inventory: Inventory<'a>,
    chain: Chain,
    cache: Cache,
    /// The objects whose records are damaged, as far as they can be told.
    hit: HashSet<Key>,
    /// Those of them that one byte puts right.
    mendable: HashSet<Key>,
    survey: Survey,
}

impl Store {
    /// Reads and verifies everything, in bounded memory. `progress` hears the bytes done and
    /// their total.
    pub fn survey(&self, mut progress: impl FnMut(u64, u64)) -> Result<Survey> {
        // The log is read twice, for its records and then for their content.
        let bytes = self.settled_len()?;
        let inventory = Inventory::take(&self.log, bytes, |done| progress(done / 2, bytes))?;
        let chain = Chain::follow(&inventory, &mut |id| self.indexed_text(id))?;
        let survey = Survey {
            bytes,
            operations: chain.links.len(),
            revisions: chain.trees.len(),
            objects: inventory.objects.len(),
            ..Survey::default()
        };
        let (cache, hit, mendable) = Default::default();
        let mut surveyor = Surveyor { store: self, inventory, chain, cache, hit, mendable, survey };
        surveyor.find_damage()?;
        surveyor.find_gaps();
        surveyor.find_losses(|done| progress((bytes + done) / 2, bytes))?;
        let Surveyor { inventory, chain, mut survey, .. } = surveyor;
        if survey.damage.is_empty() && survey.gaps.is_empty() {
            survey.index_fault = index::compare(self, &inventory, &chain)?;
        }
        Ok(survey)
    }

    /// Refuses a log that [`Self::rewrite`] would refuse.
    pub fn require_intact_log(&self) -> Result<()> {
        let marks = Inventory::take(&self.log, self.settled_len()?, drop)?.marks;
        let bad = marks.iter().find(|(_, mark)| *mark == Mark::Bad);
        bad.map_or(Ok(()), |(range, _)| Err(StoreError::NeedsRepair { offset: range.start }))
    }
}

impl Surveyor<'_> {
    fn find_damage(&mut self) -> Result<()> {
        let (log, links) = (self.inventory.log, &self.chain.links);
        let headers = log.damaged_headers()?.into_iter();
        self.survey.damage.extend(headers.map(|range| Damage { range, held: Held::Header }));
        // Apart from the main cache, where a mended base would hide what is unreadable today.
        let mut mended = Cache::keeping_bases();
        for (range, _) in self.inventory.marks.iter().filter(|(_, mark)| *mark == Mark::Bad) {
            let before = links[..links.partition_point(|link| link.offset <= range.start)].last();
            let read_base = |key: &Key| self.inventory.object(key, &mut mended).ok();
            let held = if let Some(link) = before.filter(|link| link.offset == range.start) {
                Held::Operation(link.id)
            } else if let Some(link) = before
                && log.is_damaged_seal(range, link.id)?
            {
                Held::Seal(link.id)
            } else if let Some((key, _, object)) = log.mend_object(range, read_base)? {
                mended.insert(key, &object, None);
                self.hit.insert(key);
                self.mendable.insert(key);
                Held::Object(hex::encode(&key[..4]))
            } else {
                let start = log.read(range.start..range.end.min(range.start + 64))?;
                self.hit.extend(Stored::in_record(&start).map(|stored| stored.key));
                Held::Unknown
            };
            self.survey.damage.push(Damage { range: range.clone(), held });
        }
        Ok(())
    }

    fn find_gaps(&mut self) {
        for link in &self.chain.links {
            let (kind, revisions) = match &link.text {
                Whereabouts::Intact(_) => continue,
                Whereabouts::Recovered(commit) => (GapKind::Recoverable, &commit.revisions[..]),
                Whereabouts::Lost => (GapKind::Lost, &[][..]),
            };
            let uses = revisions.iter().map(|it| Use::new(it.id, &it.value, None)).collect();
            self.survey.gaps.push(Gap { operation: link.id, kind, uses });
        }
        let stray = |&operation| Gap { operation, kind: GapKind::Stray, uses: vec![] };
        self.survey.gaps.extend(self.chain.strays.iter().map(stray));
    }

    fn find_losses(&mut self, progress: impl FnMut(u64)) -> Result<()> {
        let (inventory, chain, cache) = (&self.inventory, &self.chain, &mut self.cache);
        let (unreadable, needs) = anyy_parallel::join(
            anyy_parallel::threads_for(inventory.objects.len()) > 1,
            || inventory.unreadable(progress),
            || needs_and_lost_texts(inventory, chain, cache),
        );
        let (unreadable, (needs, mut lost)) = (unreadable?, needs?);
        for (blob, need) in needs.blobs() {
            let key = object::key(&blob.0);
            let is_stored = inventory.objects.contains_key(&key);
            // A snapshot's file that the store once had is lost, and was not withheld.
            let was_stored = || is_stored || self.hit.contains(&key) || self.store.is_indexed(&key);
            match need {
                _ if is_stored && !unreadable.contains(&key) => {}
                Need::Purged => self.survey.purged += 1,
                Need::SnapshotOnly if !was_stored() => self.survey.withheld.push(blob),
                _ => drop(lost.insert(Lost::Blob(blob), vec![])),
            }
        }
        self.survey.withheld.sort_unstable();
        if !lost.is_empty() {
            self.find_uses(&mut lost)?;
        }
        let losses = lost.into_iter().map(|(object, uses)| {
            let is_mendable = match object {
                Lost::Revision(_) => false,
                Lost::Tree(id) => self.is_mendable(&id.0),
                Lost::Blob(id) => self.is_mendable(&id.0),
            };
            Loss { object, is_mendable, uses }
        });
        self.survey.losses = losses.collect();
        Ok(())
    }

    fn find_uses(&mut self, lost: &mut BTreeMap<Lost, Vec<Use>>) -> Result<()> {
        self.chain.for_each(self.inventory.log, |commit| {
            for revision in &commit.revisions {
                let tree = read_tree(&self.inventory, &mut self.cache, revision.value.tree)?;
                let files = tree.iter().flat_map(|tree| &tree.files);
                let parts = files.map(|(path, entry)| (Lost::Blob(entry.blob), Some(path)));
                for (part, path) in parts.chain([(Lost::Tree(revision.value.tree), None)]) {
                    if let Some(uses) = lost.get_mut(&part) {
                        uses.push(Use::new(revision.id, &revision.value, path));
                    }
                }
            }
            Ok(())
        })
    }

    /// Whether the object, or the base that it fails on, has but one wrong byte.
    fn is_mendable(&self, id: &[u8; 32]) -> bool {
        let bases = std::iter::successors(Some(object::key(id)), |key| self.inventory.base_of(key));
        bases.take(MAX_CHAIN + 1).any(|key| self.mendable.contains(&key))
    }
}

/// What the chain needs, and the revisions and trees that it names and the log cannot give.
fn needs_and_lost_texts(
    inventory: &Inventory<'_>,
    chain: &Chain,
    cache: &mut Cache,
) -> Result<(Needs, BTreeMap<Lost, Vec<Use>>)> {
    let (mut needs, mut lost) = (Needs::default(), BTreeMap::new());
    chain.for_each(inventory.log, |commit| {
        for change in &commit.operation.value.changes {
            let named = [change.previous, change.snapshot, change.state.revision];
            for revision in named.into_iter().flatten().filter(|id| !chain.trees.contains_key(id)) {
                let name = change.name.clone();
                let only = Use { name, revision, number: None, path: None, origin: None };
                lost.insert(Lost::Revision(revision), vec![only]);
            }
        }
        needs.add(&commit.operation.value, |revision| {
            let Some(&id) = chain.trees.get(&revision) else { return Ok(None) };
            let tree = read_tree(inventory, cache, id)?;
            if tree.is_none() {
                lost.insert(Lost::Tree(id), vec![]);
            }
            Ok(tree.map(|tree| (id, tree)))
        })
    })?;
    Ok((needs, lost))
}

fn read_tree(inventory: &Inventory<'_>, cache: &mut Cache, id: TreeId) -> Result<Option<Tree>> {
    match inventory.object(&id.0, cache) {
        Ok(text) => Ok(Tree::from_text(&text.bytes).ok()),
        Err(error) if error.is_lost() => Ok(None),
        Err(error) => Err(error),
    }
}
