//! Decoding an object through its chain of bases.

use std::collections::{HashMap, VecDeque};
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use super::Log;
use super::object::{self, Key, MAX_CHAIN, Stored};
use super::record::{self, RecordKind};
use crate::StoreError;

/// A longer chain of deltas is smaller on disk, and slower to read.
const MAX_DEPTH: usize = 50;
/// Bounds the bytes that a reader decodes to get one large file.
const MAX_CHAIN_BYTES: usize = 24 << 20;
const CACHE_BYTES: usize = 32 << 20;
/// What an entry of the cache costs beside its bytes.
const ENTRY_BYTES: usize = 128;

/// An object's bytes, checked against its ID.
#[derive(Clone, Default)]
pub(crate) struct Verified {
    pub(crate) bytes: Arc<Vec<u8>>,
    /// How many bases lie under it.
    pub(crate) depth: usize,
    hash: OnceLock<blake3::Hash>,
}

/// The objects that were decoded last, since the next is often a delta on one of them. A delta
/// takes the place of its base, which seldom has another: fresh memory costs more than decoding.
#[derive(Default)]
pub(crate) struct Cache {
    objects: HashMap<Key, Verified>,
    oldest_first: VecDeque<Key>,
    bytes: usize,
    keeps_bases: bool,
}

impl Verified {
    fn new(bytes: Vec<u8>, depth: usize) -> Self {
        Self { bytes: Arc::new(bytes), depth, hash: OnceLock::new() }
    }

    /// Bytes that were just hashed to `id`.
    pub(crate) fn known(id: [u8; 32], bytes: Vec<u8>) -> Self {
        Self { hash: blake3::Hash::from(id).into(), ..Self::new(bytes, 0) }
    }

    /// The result is yet to be checked, with [`Self::matches`].
    pub(super) fn decode(stored: &Stored<'_>, base: Option<Self>) -> Option<Self> {
        let bytes = stored.decode(base.as_ref().map_or(&[], |base| &base.bytes))?;
        Some(Self::new(bytes, base.map_or(0, |base| base.depth + 1)))
    }

    /// Whether its hash starts with `id`, which is a whole ID or a key.
    pub(super) fn matches(&self, id: &[u8]) -> bool {
        self.hash.get_or_init(|| blake3::hash(&self.bytes)).as_bytes().starts_with(id)
    }

    /// Whether a delta of an object of `len` bytes on this one keeps its chain within bounds.
    pub(crate) fn can_be_base(&self, len: usize) -> bool {
        self.depth < MAX_DEPTH && (self.depth + 2) * len.max(self.bytes.len()) <= MAX_CHAIN_BYTES
    }
}

impl Cache {
    /// For objects that the log cannot give a second time.
    pub(crate) fn keeping_bases() -> Self {
        Self { keeps_bases: true, ..Self::default() }
    }

    pub(crate) fn insert(&mut self, key: Key, object: &Verified, base: Option<Key>) {
        if self.objects.contains_key(&key) {
            return;
        }
        if let Some(base) = base.filter(|_| !self.keeps_bases) {
            self.remove(base);
        }
        self.objects.insert(key, object.clone());
        self.oldest_first.push_back(key);
        self.bytes += object.bytes.len() + ENTRY_BYTES;
        while self.bytes > CACHE_BYTES
            && let Some(oldest) = self.oldest_first.pop_front()
        {
            self.remove(oldest);
            self.bytes -= ENTRY_BYTES;
        }
    }

    fn remove(&mut self, key: Key) {
        self.bytes -= self.objects.remove(&key).map_or(0, |it| it.bytes.len());
    }
}

impl Log {
    /// The object whose ID starts with `id`, which is a whole ID or a key.
    pub(crate) fn object(
        &self,
        id: &[u8],
        locate: impl Fn(&Key) -> Result<Option<Range<u64>>, StoreError>,
        cache: Option<&mut Cache>,
    ) -> Result<Verified, StoreError> {
        let damaged = || StoreError::Damaged(hex::encode(id));
        let wanted = object::key(id);
        let (mut chain, mut base) = (vec![], None);
        let mut next = Some(wanted);
        while let Some(key) = next {
            base = cache.as_ref().and_then(|cache| cache.objects.get(&key)).cloned();
            if base.is_some() {
                break;
            }
            let record = match locate(&key)? {
                None if chain.is_empty() => return Err(StoreError::Missing(hex::encode(id))),
                Some(range) if chain.len() <= MAX_CHAIN => self.object_record(key, range)?,
                _ => None,
            };
            let record = record.ok_or_else(damaged)?;
            next = Stored::in_record(&record).and_then(|stored| stored.base);
            chain.push(record);
        }
        let decode =
            |base, record: Vec<u8>| Verified::decode(&Stored::in_record(&record)?, base).map(Some);
        let object = chain.into_iter().rev().try_fold(base, decode).flatten();
        let object = object.filter(|it| it.matches(id)).ok_or_else(damaged)?;
        if let Some(cache) = cache {
            cache.insert(wanted, &object, next);
        }
        Ok(object)
    }

    /// The record in `range`, frame included, if it is intact and holds the object `key`.
    pub(crate) fn object_record(
        &self,
        key: Key,
        range: Range<u64>,
    ) -> std::io::Result<Option<Vec<u8>>> {
        let bytes = self.read(range.clone())?;
        let is_it = matches!(
            record::read(&self.salt, range.start, &bytes),
            Some((RecordKind::Object, payload)) if payload.starts_with(&key)
        );
        Ok(is_it.then_some(bytes))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_cache_holds_the_latest_objects_that_fit_its_bound() {
        let (mut cache, object) = (Cache::default(), Verified::new(vec![0; 1 << 20], 0));

        (0..200).for_each(|number| cache.insert([number; 16], &object, None));

        assert_eq!(cache.objects.len(), 31);
        assert!(cache.objects.contains_key(&[199; 16]));
        assert_eq!(cache.bytes, 31 * (object.bytes.len() + ENTRY_BYTES));
    }

    #[test]
    fn a_delta_takes_the_place_of_its_base_unless_bases_are_kept() {
        for (mut cache, held) in [(Cache::default(), 1), (Cache::keeping_bases(), 2)] {
            cache.insert([1; 16], &Verified::default(), None);
            cache.insert([2; 16], &Verified::default(), Some([1; 16]));

            assert_eq!(cache.objects.len(), held);
        }
    }

    #[test]
    fn a_chain_ends_at_its_depth_or_when_a_reader_would_decode_too_much() {
        let can_be_base = |depth, len| Verified::new(vec![], depth).can_be_base(len);

        assert!(can_be_base(49, 1) && !can_be_base(50, 1));
        assert!(can_be_base(4, 4 << 20) && !can_be_base(5, 4 << 20));
    }
}
