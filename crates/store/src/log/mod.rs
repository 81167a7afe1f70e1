//! The log file: its header, and reading and appending its bytes.

pub(crate) mod chain;
pub(crate) mod commit;
mod mend;
pub(crate) mod object;
pub(crate) mod record;
pub(crate) mod scan;

use std::io::{self, Read, Seek};
use std::ops::Range;
use std::path::{Path, PathBuf};

use fs_err::os::unix::fs::FileExt;
use fs_err::{File, OpenOptions};

use crate::{SetAside, StoreError, disk};
use record::{FRAME_BYTES, RecordKind, Salt};

const MAGIC: &[u8; 8] = b"anyy log";
const FORMAT: u32 = 1;
const HEADER_BYTES: usize = 32;
/// The header is written twice, since no record can be read without its salt.
pub(crate) const FIRST_RECORD: u64 = 2 * HEADER_BYTES as u64;

const SEAL_BYTES: u64 = FRAME_BYTES as u64 + 32;

#[derive(Debug)]
pub(crate) struct Log {
    pub(crate) path: PathBuf,
    /// Absent until the first change, so that looking at a new profile creates nothing.
    file: Option<File>,
    pub(crate) salt: Salt,
    pub(crate) len: u64,
}

impl Log {
    pub(crate) fn absent(folder: &Path) -> Self {
        Self { path: folder.join("log"), file: None, salt: Salt::default(), len: FIRST_RECORD }
    }

    pub(crate) fn open(folder: &Path, writable: bool) -> Result<Self, StoreError> {
        let path = Self::absent(folder).path;
        let file = OpenOptions::new().read(true).write(writable).open(&path);
        let Some(file) = disk::if_found(file)? else {
            return Ok(Self::absent(folder));
        };
        let len = file.metadata()?.len();
        let mut headers = [0; FIRST_RECORD as usize];
        if len >= FIRST_RECORD {
            file.read_exact_at(&mut headers, 0)?;
        }
        match headers.as_chunks().0.iter().find_map(read_header) {
            Some((FORMAT, salt)) => Ok(Self { path, file: Some(file), salt, len }),
            Some(_) => Err(StoreError::NewerFormat { path }),
            None => Err(StoreError::NotALog { path }),
        }
    }

    pub(crate) fn exists(&self) -> bool {
        self.file.is_some()
    }

    pub(crate) fn create(&mut self) -> io::Result<()> {
        let headers = self.new_headers()?;
        disk::replace_file(&self.path, &headers[..])?;
        self.file = Some(OpenOptions::new().read(true).write(true).open(&self.path)?);
        Ok(())
    }

    /// A new, empty log beside this one, with a salt of its own.
    pub(crate) fn begin_next(&self) -> io::Result<Self> {
        let path = self.next_path();
        disk::create_folder(self.folder())?;
        let file = OpenOptions::new().read(true).write(true).create_new(true).open(&path)?;
        let mut next = Self { path, file: Some(file), salt: Salt::default(), len: 0 };
        let headers = next.new_headers()?;
        next.append(&headers)?;
        Ok(next)
    }

    /// Draws a salt, and returns the bytes that a log with it starts with.
    fn new_headers(&mut self) -> io::Result<Vec<u8>> {
        getrandom::fill(&mut self.salt).map_err(io::Error::other)?;
        Ok(header(self.salt).repeat(2))
    }

    /// The error for an intact record that this version cannot read.
    pub(crate) fn newer_format(&self) -> StoreError {
        StoreError::NewerFormat { path: self.path.clone() }
    }

    /// Deletes what an unfinished rewrite left.
    pub(crate) fn discard_next(&self) -> io::Result<()> {
        disk::if_found(fs_err::remove_file(self.next_path())).map(drop)
    }

    fn next_path(&self) -> PathBuf {
        self.path.with_added_extension("unfinished")
    }

    fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(&self.path)
    }

    fn file(&self) -> io::Result<&File> {
        self.file.as_ref().ok_or_else(|| io::ErrorKind::NotFound.into())
    }

    /// The bytes in `range`, as far as the log reaches.
    pub(crate) fn read(&self, range: Range<u64>) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; range.end.min(self.len).saturating_sub(range.start) as usize];
        if !bytes.is_empty() {
            self.file()?.read_exact_at(&mut bytes, range.start)?;
        }
        Ok(bytes)
    }

    pub(crate) fn write_at(&self, bytes: &[u8], offset: u64) -> io::Result<()> {
        self.file()?.write_all_at(bytes, offset)
    }

    pub(crate) fn append(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.write_at(bytes, self.len)?;
        self.len += bytes.len() as u64;
        Ok(())
    }

    /// Returns where the record lies.
    pub(crate) fn append_record(
        &mut self,
        kind: RecordKind,
        payload: &[u8],
    ) -> io::Result<Range<u64>> {
        let (start, mut bytes) = (self.len, vec![]);
        record::write(&mut bytes, &self.salt, start, kind, payload);
        self.append(&bytes)?;
        Ok(start..self.len)
    }

    pub(crate) fn sync(&self) -> io::Result<()> {
        disk::sync_data(self.file()?)
    }

    /// Ends the log at `len`, durably, so that no cut-off record can reappear among new ones.
    pub(crate) fn truncate(&mut self, len: u64) -> io::Result<()> {
        self.file()?.set_len(len)?;
        self.len = len;
        self.sync()
    }

    /// Has the next sync take in all from `start` on and the seal before it, even if an earlier
    /// sync of them failed. Linux takes such pages for clean until they are written again.
    pub(crate) fn write_again(&self, start: u64) -> io::Result<()> {
        const PIECE_BYTES: u64 = 1 << 20;
        for at in (start.saturating_sub(SEAL_BYTES)..self.len).step_by(PIECE_BYTES as usize) {
            self.write_at(&self.read(at..at + PIECE_BYTES)?, at)?;
        }
        Ok(())
    }

    /// Moves everything from `start` on into a file of its own in `set-aside/`.
    pub(crate) fn set_aside(&mut self, start: u64) -> io::Result<()> {
        self.copy_aside(SetAside::Tail, start..self.len)?;
        self.truncate(start)
    }

    /// Copies `range` into a file of its own in `set-aside/`, durably.
    pub(crate) fn copy_aside(&self, kind: SetAside, range: Range<u64>) -> io::Result<()> {
        let unique = getrandom::u32().map_err(io::Error::other)?;
        let name = format!("{}{}-{unique:08x}", kind.prefix(), range.start);
        let mut file = self.file()?;
        file.seek(io::SeekFrom::Start(range.start))?;
        disk::replace_file(&self.set_aside_folder().join(name), file.take(range.end - range.start))
    }

    pub(crate) fn set_aside_folder(&self) -> PathBuf {
        self.folder().join("set-aside")
    }

    /// The copies of the header that are not as they were written.
    pub(crate) fn damaged_headers(&self) -> io::Result<Vec<Range<u64>>> {
        let mut damaged = vec![];
        for start in [0, HEADER_BYTES as u64].into_iter().filter(|_| self.exists()) {
            let range = start..start + HEADER_BYTES as u64;
            if self.read(range.clone())? != header(self.salt) {
                damaged.push(range);
            }
        }
        Ok(damaged)
    }
}

fn header(salt: Salt) -> Vec<u8> {
    let mut header = [&MAGIC[..], &FORMAT.to_le_bytes(), &salt].concat();
    header.extend(crc32fast::hash(&header).to_le_bytes());
    header
}

fn read_header(header: &[u8; HEADER_BYTES]) -> Option<(u32, Salt)> {
    let (covered, checksum) = header.split_last_chunk()?;
    let (format, salt) = covered.strip_prefix(MAGIC)?.split_first_chunk()?;
    (crc32fast::hash(covered) == u32::from_le_bytes(*checksum))
        .then_some((u32::from_le_bytes(*format), salt.try_into().ok()?))
}
