//! What lies where in the log, found without the index.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use crate::log::chain::{Cache, Verified};
use crate::log::object::{Key, Stored};
use crate::log::scan::{Record, Scan};
use crate::log::{FIRST_RECORD, Log};
use crate::{OperationId, StoreError};

pub(crate) struct Inventory<'a> {
    pub(crate) log: &'a Log,
    /// The latest intact record of each object.
    pub(super) objects: HashMap<Key, Placed>,
    /// All else, in order.
    pub(crate) marks: Vec<(Range<u64>, Mark)>,
}

#[derive(Clone, Copy)]
pub(super) struct Placed {
    start: u64,
    len: u32,
    /// Shared by an object and all that is built on it.
    family: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Mark {
    Commit,
    Seal(OperationId),
    Bad,
}

impl Placed {
    pub(super) fn range(&self) -> Range<u64> {
        self.start..self.start + u64::from(self.len)
    }
}

impl<'a> Inventory<'a> {
    /// Checks every record before `end` against its checksums. `progress` hears each offset.
    pub(crate) fn take(
        log: &'a Log,
        end: u64,
        mut progress: impl FnMut(u64),
    ) -> Result<Self, StoreError> {
        let (mut objects, mut marks) = (HashMap::<Key, Placed>::new(), vec![]);
        let mut scan = Scan::new(log, FIRST_RECORD);
        while let Some(stretch) = scan.next()?.filter(|it| it.range.start < end) {
            let range = stretch.range;
            progress(range.end);
            let mark = match stretch.record {
                Some(Record::Object(stored, _)) => {
                    let base = stored.base.and_then(|base| objects.get(&base));
                    let family = base.map_or(objects.len() as u32, |base| base.family);
                    let len = (range.end - range.start) as u32;
                    objects.insert(stored.key, Placed { start: range.start, len, family });
                    continue;
                }
                Some(Record::Commit(_)) => Mark::Commit,
                Some(Record::Seal(id)) => Mark::Seal(id),
                None => Mark::Bad,
            };
            marks.push((range, mark));
        }
        Ok(Self { log, objects, marks })
    }

    pub(super) fn object(&self, id: &[u8], cache: &mut Cache) -> Result<Verified, StoreError> {
        self.log.object(id, |key| Ok(self.objects.get(key).map(Placed::range)), Some(cache))
    }

    /// Decodes and hashes every object, and returns those that fail. `progress` hears the
    /// bytes of records done.
    pub(super) fn unreadable(
        &self,
        mut progress: impl FnMut(u64),
    ) -> Result<HashSet<Key>, StoreError> {
        // A family at a time, so that each base is at hand however the log interleaves them.
        let mut order: Vec<_> = self.objects.iter().collect();
        order.sort_unstable_by_key(|(_, placed)| (placed.family, placed.start));
        let (mut unreadable, mut cache, mut done) = (HashSet::new(), Cache::default(), 0);
        for (key, placed) in order {
            match self.object(key, &mut cache) {
                Ok(_) => {}
                Err(StoreError::Damaged(_)) => _ = unreadable.insert(*key),
                Err(error) => return Err(error),
            }
            done += u64::from(placed.len);
            progress(done);
        }
        Ok(unreadable)
    }

    /// The object that `key` is a delta on, if its record is intact.
    pub(super) fn base_of(&self, key: &Key) -> Option<Key> {
        let record = self.log.object_record(*key, self.objects.get(key)?.range()).ok()??;
        Stored::in_record(&record)?.base
    }
}
