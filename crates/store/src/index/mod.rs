//! `index.redb`: where each object lies, and the history laid out for quick look-up.
//!
//! All of it but the memos is a function of the log, so any error here is answered by a rebuild.

mod pages;
mod read;
mod write;

use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use redb::{
    Builder, Database, ReadOnlyDatabase, ReadableDatabase, TableDefinition, WriteTransaction,
};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::log::object::Key;
use crate::log::record::{FRAME_BYTES, Salt};
use crate::{OperationId, RevisionId, SkillState};
use pages::Pages;
pub(crate) use read::Reader;
pub(crate) use write::Writer;

const CACHE_BYTES: usize = 8 << 20;

type Id = &'static [u8; 32];
type Bytes = &'static [u8];

const PROGRESS: TableDefinition<(), Bytes> = TableDefinition::new("progress");
/// The start and end of each object's latest record.
const OBJECTS: TableDefinition<&Key, (u64, u64)> = TableDefinition::new("objects");
const REVISIONS: TableDefinition<Id, Bytes> = TableDefinition::new("revisions");
/// A skill's revisions by number.
const NUMBERS: TableDefinition<(&str, u64), Id> = TableDefinition::new("numbers");
/// Operations by their position in the log, from 1.
const OPERATIONS: TableDefinition<u64, Bytes> = TableDefinition::new("operations");
const POSITIONS: TableDefinition<Id, u64> = TableDefinition::new("positions");
const REQUESTS: TableDefinition<&str, u64> = TableDefinition::new("requests");
/// The positions of the operations that name each skill.
const MOVES: TableDefinition<(&str, u64), ()> = TableDefinition::new("moves");
const REFS: TableDefinition<&str, Bytes> = TableDefinition::new("refs");
const MEMOS: TableDefinition<&str, Bytes> = TableDefinition::new("memos");

/// A name's state now.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Ref {
    pub state: SkillState,
    /// The number of the revision in `state`, if there is one.
    pub number: Option<u64>,
}

/// A [`Ref`] as it is stored: revision, number, removed, disabled, protected.
type RefRow = (Option<RevisionId>, Option<u64>, [bool; 3]);

/// How much of which log the index has seen.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Progress {
    pub(crate) salt: Salt,
    pub(crate) seen: u64,
    /// The offsets and frames of the last commit and its seal. While one of them is still
    /// there, the log is the one that was seen and not a copy that went another way.
    pub(crate) anchors: Vec<(u64, [u8; FRAME_BYTES])>,
    pub(crate) head: Option<OperationId>,
    pub(crate) operations: u64,
    /// Stretches before a seal that held no intact record.
    pub(crate) damage: Vec<Range<u64>>,
}

/// Any failure of the index. The cause matters only if a rebuild fails too.
#[derive(Debug)]
pub(crate) struct IndexError(pub(crate) String);

impl<E: std::error::Error> From<E> for IndexError {
    fn from(error: E) -> Self {
        Self(error.to_string())
    }
}

pub(crate) type IndexResult<T> = Result<T, IndexError>;

pub(crate) struct Index {
    /// Serves every read until the next write.
    reader: OnceLock<Arc<Reader>>,
    database: Handle,
    pages: Pages,
    changed: bool,
}

/// Opening for writing costs a commit, so it waits until there is something to write.
enum Handle {
    Reading(ReadOnlyDatabase),
    Writing(Database),
}

impl Index {
    /// Opens the index in `folder`. Unless `writable`, changes to it stay in memory.
    pub(crate) fn open(folder: &Path, writable: bool) -> IndexResult<Self> {
        let pages = Pages::open(folder, writable)?;
        let database = Handle::Reading(builder().open_read_only_with_backend(pages.clone())?);
        Ok(Self { reader: OnceLock::new(), database, pages, changed: false })
    }

    pub(crate) fn blank(folder: &Path, writable: bool) -> IndexResult<Self> {
        let pages = Pages::blank(folder, writable);
        let database = Handle::Writing(builder().create_with_backend(pages.clone())?);
        let mut index = Self { reader: OnceLock::new(), database, pages, changed: false };
        index.write(|_| IndexResult::Ok(()))?;
        Ok(index)
    }

    pub(crate) fn read(&self) -> IndexResult<&Arc<Reader>> {
        if let Some(reader) = self.reader.get() {
            return Ok(reader);
        }
        let reader = Reader::new(match &self.database {
            Handle::Reading(database) => database.begin_read()?,
            Handle::Writing(database) => database.begin_read()?,
        });
        Ok(self.reader.get_or_init(|| reader.into()))
    }

    /// Runs `job` in one transaction.
    pub(crate) fn write<T, E: From<IndexError>>(
        &mut self,
        job: impl FnOnce(&mut Writer<'_>) -> Result<T, E>,
    ) -> Result<T, E> {
        self.reader.take();
        let transaction = self.begin_write()?;
        let result = job(&mut Writer::new(&transaction)?)?;
        transaction.commit().map_err(IndexError::from)?;
        self.changed = true;
        Ok(result)
    }

    fn begin_write(&mut self) -> IndexResult<WriteTransaction> {
        match &self.database {
            Handle::Writing(database) => Ok(database.begin_write()?),
            Handle::Reading(_) => {
                self.database = Handle::Writing(builder().create_with_backend(self.pages.clone())?);
                self.begin_write()
            }
        }
    }

    /// Makes the next open rebuild the index.
    pub(crate) fn condemn(&self) {
        self.pages.condemn();
    }

    /// Checks every page against its checksum.
    pub(crate) fn verify(&self) -> IndexResult<()> {
        self.pages.verify().map_err(|_| IndexError("one of its pages is damaged".into()))
    }

    pub(crate) fn is_on_disk(&self) -> std::io::Result<bool> {
        self.pages.is_on_disk()
    }

    pub(crate) fn delete(&self) -> std::io::Result<()> {
        self.pages.delete()
    }

    pub(crate) fn save(self) -> IndexResult<()> {
        drop(self.reader);
        if let (true, Handle::Writing(database)) = (self.changed, self.database) {
            database.close()?;
            self.pages.save()?;
        }
        Ok(())
    }
}

fn builder() -> Builder {
    let mut builder = Builder::new();
    builder.set_cache_size(CACHE_BYTES);
    builder
}

fn encode(row: &impl Serialize) -> IndexResult<Vec<u8>> {
    Ok(bincode::serde::encode_to_vec(row, bincode::config::standard())?)
}

fn decode<T: DeserializeOwned>(row: &[u8]) -> IndexResult<T> {
    Ok(bincode::serde::decode_from_slice(row, bincode::config::standard())?.0)
}
