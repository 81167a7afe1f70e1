//! The bytes under redb: never synced, and never believed without a checksum.
//!
//! redb does not check pages as it reads them, and may panic on a bad one. So `index.sums`
//! lists the checksum of every page of one cleanly closed `index.redb`. A page that is torn,
//! stale or noise fails its checksum before redb sees it, and the index is rebuilt.

use std::collections::BTreeMap;
use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use fs_err::os::unix::fs::FileExt;
use fs_err::{File, OpenOptions};
use parking_lot::Mutex;
use redb::{BackendError, StorageBackend};

use crate::disk;

/// Changes whenever the tables or their rows do, so that an older index is rebuilt.
const VERSION: &[u8; 8] = b"index 01";
const PAGE_BYTES: usize = 4096;
const MAX_DIRTY_PAGES: usize = 2048;
/// The checksum of a page that was never written, and reads as zeros.
const BLANK: u32 = 0;

#[derive(Clone, Debug)]
pub(super) struct Pages(Arc<Mutex<State>>);

#[derive(Debug)]
struct State {
    path: PathBuf,
    file: Option<File>,
    /// Without this, writes stay in memory, which lets a reader catch up in private.
    writable: bool,
    len: u64,
    sums: Vec<u32>,
    dirty: BTreeMap<usize, Vec<u8>>,
}

impl Pages {
    /// An empty index, which replaces the one in `folder` when it is saved.
    pub(super) fn blank(folder: &Path, writable: bool) -> Self {
        let path = folder.join("index.redb");
        let state =
            State { path, file: None, writable, len: 0, sums: vec![], dirty: BTreeMap::new() };
        Self(Arc::new(Mutex::new(state)))
    }

    pub(super) fn open(folder: &Path, writable: bool) -> io::Result<Self> {
        let pages = Self::blank(folder, writable);
        let mut state = pages.0.lock();
        let list = fs_err::read(state.sums_path())?;
        (state.len, state.sums) = parse_sums(&list).ok_or(io::ErrorKind::InvalidData)?;
        state.file = Some(OpenOptions::new().read(true).write(writable).open(&state.path)?);
        drop(state);
        Ok(pages)
    }

    /// Writes out what changed. The database must be closed.
    pub(super) fn save(&self) -> io::Result<()> {
        let mut state = self.0.lock();
        if !state.writable {
            return Ok(());
        }
        state.write_dirty()?;
        let mut list = [&VERSION[..], &state.len.to_le_bytes()].concat();
        list.extend(state.sums.iter().flat_map(|sum| sum.to_le_bytes()));
        list.extend(crc32fast::hash(&list).to_le_bytes());
        let mut options = OpenOptions::new();
        let file = options.write(true).create(true).truncate(false).open(state.sums_path())?;
        file.write_all_at(&list, 0)?;
        resize(&file, list.len() as u64)
    }

    /// Makes the next open rebuild the index.
    pub(super) fn condemn(&self) {
        let _ = fs_err::remove_file(self.0.lock().sums_path());
    }

    pub(super) fn verify(&self) -> io::Result<()> {
        let (state, mut page) = (self.0.lock(), [0; PAGE_BYTES]);
        (0..state.sums.len()).try_for_each(|number| state.read_page(number, &mut page))
    }

    pub(super) fn is_on_disk(&self) -> io::Result<bool> {
        fs_err::exists(&self.0.lock().path)
    }

    /// Removes both files, and keeps any further change in memory.
    pub(super) fn delete(&self) -> io::Result<()> {
        let mut state = self.0.lock();
        state.writable = false;
        disk::if_found(fs_err::remove_file(state.sums_path()))?;
        disk::if_found(fs_err::remove_file(&state.path)).map(drop)
    }
}

impl State {
    fn sums_path(&self) -> PathBuf {
        self.path.with_extension("sums")
    }

    fn read_page(&self, number: usize, page: &mut [u8]) -> io::Result<()> {
        let sum = *self.sums.get(number).ok_or(io::ErrorKind::UnexpectedEof)?;
        match (self.dirty.get(&number), &self.file) {
            (Some(dirty), _) => page.copy_from_slice(dirty),
            (None, Some(file)) if sum != BLANK => {
                file.read_exact_at(page, (number * PAGE_BYTES) as u64)?;
                if checksum(page) != sum {
                    return Err(io::ErrorKind::InvalidData.into());
                }
            }
            (None, _) => page.fill(0),
        }
        Ok(())
    }

    fn write_dirty(&mut self) -> io::Result<()> {
        let file = match &mut self.file {
            Some(file) => file,
            absent => {
                disk::if_found(fs_err::remove_file(&self.path))?;
                let mut options = OpenOptions::new();
                absent.insert(options.read(true).write(true).create_new(true).open(&self.path)?)
            }
        };
        for (&number, page) in &self.dirty {
            file.write_all_at(page, (number * PAGE_BYTES) as u64)?;
            self.sums[number] = checksum(page);
        }
        self.dirty.clear();
        resize(file, (self.sums.len() * PAGE_BYTES) as u64)
    }
}

impl StorageBackend for Pages {
    fn len(&self) -> Result<u64, BackendError> {
        Ok(self.0.lock().len)
    }

    fn read(&self, offset: u64, out: &mut [u8]) -> Result<(), BackendError> {
        let state = self.0.lock();
        for (number, within, part) in split(offset, out.len()) {
            if within.len() == PAGE_BYTES {
                state.read_page(number, &mut out[part])?;
            } else {
                let mut page = [0; PAGE_BYTES];
                state.read_page(number, &mut page)?;
                out[part].copy_from_slice(&page[within]);
            }
        }
        Ok(())
    }

    fn set_len(&self, len: u64) -> Result<(), BackendError> {
        let mut state = self.0.lock();
        let count = (len as usize).div_ceil(PAGE_BYTES);
        state.len = len;
        state.sums.resize(count, BLANK);
        state.dirty.split_off(&count);
        Ok(())
    }

    fn sync_data(&self) -> Result<(), BackendError> {
        Ok(())
    }

    fn write(&self, offset: u64, data: &[u8]) -> Result<(), BackendError> {
        let mut state = self.0.lock();
        if offset + data.len() as u64 > state.len {
            return Err(io::Error::from(io::ErrorKind::UnexpectedEof).into());
        }
        for (number, within, part) in split(offset, data.len()) {
            let mut page = vec![0; PAGE_BYTES];
            if within.len() < PAGE_BYTES {
                state.read_page(number, &mut page)?;
            }
            page[within].copy_from_slice(&data[part]);
            state.dirty.insert(number, page);
        }
        if state.writable && state.dirty.len() > MAX_DIRTY_PAGES {
            // An index that does not fit on the disk still works from memory.
            state.writable = state.write_dirty().is_ok();
        }
        Ok(())
    }
}

/// For each page that a span touches: its number, the part of it, and the part of the span.
fn split(offset: u64, len: usize) -> impl Iterator<Item = (usize, Range<usize>, Range<usize>)> {
    let span = offset as usize..offset as usize + len;
    (span.start / PAGE_BYTES..span.end.div_ceil(PAGE_BYTES)).map(move |number| {
        let page_start = number * PAGE_BYTES;
        let (start, end) = (span.start.max(page_start), span.end.min(page_start + PAGE_BYTES));
        (number, start - page_start..end - page_start, start - span.start..end - span.start)
    })
}

fn checksum(page: &[u8]) -> u32 {
    crc32fast::hash(page).max(BLANK + 1)
}

fn parse_sums(list: &[u8]) -> Option<(u64, Vec<u32>)> {
    let (covered, checksum) = list.split_last_chunk()?;
    let (len, sums) = covered.strip_prefix(VERSION)?.split_first_chunk()?;
    let sums = sums.as_chunks().0.iter().map(|&sum| u32::from_le_bytes(sum));
    (crc32fast::hash(covered) == u32::from_le_bytes(*checksum))
        .then(|| (u64::from_le_bytes(*len), sums.collect()))
}

/// Asking for the length is much cheaper than setting it.
fn resize(file: &File, len: u64) -> io::Result<()> {
    if file.metadata()?.len() == len { Ok(()) } else { file.set_len(len) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_write_to_part_of_a_page_keeps_the_rest() {
        let (pages, mut found) = (Pages::blank(Path::new("nowhere"), false), [0; 4]);
        pages.set_len(PAGE_BYTES as u64).unwrap();

        pages.write(0, b"abcd").unwrap();
        pages.write(1, b"X").unwrap();

        pages.read(0, &mut found).unwrap();
        assert_eq!(&found, b"aXcd");
    }
}
