//! An export's entries, however they were zipped. Nothing is inflated until it is asked for,
//! and then no further than the size that the caller allows.

use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use flate2::bufread::DeflateDecoder;
use fs_err::File;
use fs_err::os::unix::fs::FileExt;
use zip::CompressionMethod;
use zip::read::{ArchiveOffset, Config, ZipFileEntry};
use zip::unstable::read::ZipIterable;

use super::entry_name::EntryName;
use super::zip_writer::LOCAL_HEADER_BYTES;
use super::{AuditError, Fault, Faults};
use crate::Result;

/// A small entry is one read, header and all. A large one bypasses the buffer.
const BUFFER_BYTES: u64 = 16 << 10;
const ENCRYPTED: u16 = 1;
const SIZES_FOLLOW_DATA: u16 = 8;
const CENTRAL_HEADER_BYTES: usize = 46;
const UNICODE_PATH: [u8; 2] = 0x7075_u16.to_le_bytes();

pub(super) struct ZipReader {
    file: File,
    /// The file as the user named it.
    label: PathBuf,
    /// Sorted by name.
    entries: Vec<Entry>,
}

/// What the directory says of an entry, in a fraction of the room that `zip` takes for it.
struct Entry {
    name: EntryName,
    is_deflated: bool,
    offset: u64,
    /// The bytes up to the next entry. Holding it to those means that none is inflated twice.
    room: u32,
    packed: u32,
    size: u32,
    crc: u32,
}

/// A stretch of a file, read without moving the position that threads would share.
struct Span<'a> {
    file: &'a File,
    start: u64,
    end: u64,
}

/// `zip` seeks to each entry of the directory, and a plain [`BufReader`] would then read again.
struct Buffered<'a> {
    reader: BufReader<&'a File>,
    position: u64,
}

/// An entry's bytes. The read that finds their end fails if their size or CRC is wrong.
pub(super) struct Content<'a> {
    source: Box<dyn Read + 'a>,
    entry: &'a Entry,
    size: u64,
    crc: crc32fast::Hasher,
}

impl ZipReader {
    pub(super) fn open(path: &Path, label: &Path) -> Result<Self> {
        let not_zip = |cause: &dyn ToString| AuditError::NotAnExport {
            file: label.to_owned(),
            cause: cause.to_string(),
        };
        match anyy_store::disk::if_found(fs_err::metadata(path))? {
            None => return Err(AuditError::NoSuchExport(label.to_owned()).into()),
            Some(found) if !found.is_file() => return Err(not_zip(&"it is not a file").into()),
            Some(_) => {}
        }
        let file = File::open(path)?;
        // A search for the start could take a ZIP that a cut-off export holds for the export.
        let config = Config { archive_offset: ArchiveOffset::Known(0) };
        let buffered = Buffered { reader: BufReader::new(&file), position: 0 };
        let mut directory = ZipIterable::try_new(buffered, config)
            .map_err(|_| not_zip(&"it is not a ZIP, or its end is missing"))?;
        let listed = directory.files().map_err(|cause| not_zip(&cause))?;
        let (mut entries, mut faults) = (vec![], Faults::default());
        let mut end = u64::MAX;
        while let Some(entry) = listed.next() {
            let entry = entry.map_err(|cause| not_zip(&cause))?;
            end = end.min(entry.central_header_start());
            if is_renamed(&file, &entry, listed.reader_mut().position)? {
                faults.push(Fault::new(label_of(&entry), "has two names"));
            } else if !(EntryName::is_folder(entry.name_raw()) && entry.size() == 0) {
                match Entry::of(&entry) {
                    Ok(entry) => entries.push(entry),
                    Err(fault) => faults.push(fault),
                }
            }
        }
        anyy_package::check_zip_end(listed.reader_mut()).map_err(|cause| not_zip(&cause))?;
        drop(directory);
        if entries.is_empty() {
            return Err(not_zip(&"it has no HEAD at its top level").into());
        }
        entries.sort_unstable_by_key(|entry| entry.offset);
        for entry in entries.iter_mut().rev() {
            entry.room = end.saturating_sub(entry.offset).try_into().unwrap_or(u32::MAX);
            end = entry.offset;
        }
        entries.sort_unstable_by_key(|entry| entry.name);
        for pair in entries.windows(2).filter(|pair| pair[0].name == pair[1].name) {
            faults.push(Fault::new(pair[0].name, "appears twice"));
        }
        faults.into_result(label)?;
        Ok(Self { file, label: label.to_owned(), entries })
    }

    pub(super) fn label(&self) -> &Path {
        &self.label
    }

    pub(super) fn file(&self) -> &File {
        &self.file
    }

    pub(super) fn names(&self) -> impl ExactSizeIterator<Item = EntryName> {
        self.entries.iter().map(|entry| entry.name)
    }

    pub(super) fn has(&self, name: EntryName) -> bool {
        self.size(name).is_some()
    }

    /// The size that an entry claims, if it is there.
    pub(super) fn size(&self, name: EntryName) -> Option<u32> {
        self.entry(name).map(|entry| entry.size)
    }

    /// The bytes that an entry takes in the file, if it is there.
    pub(super) fn room(&self, name: EntryName) -> Option<u32> {
        self.entry(name).map(|entry| entry.room)
    }

    /// Reads an entry of at most `limit` bytes into `buffer`, which is best used again.
    pub(super) fn read<'b>(
        &self,
        name: EntryName,
        limit: u32,
        buffer: &'b mut Vec<u8>,
    ) -> Result<&'b [u8], Fault> {
        let size = self.find(name)?.size;
        if size > limit {
            return Err(Fault::new(name, format!("holds {size} bytes, and at most {limit} fit")));
        }
        let mut content = self.content(name)?;
        buffer.resize(size as usize, 0);
        let read = content.read_exact(buffer).and_then(|()| content.read(&mut [0]));
        read.map_err(|cause| Fault::unreadable(name, &cause))?;
        Ok(buffer)
    }

    pub(super) fn content(&self, name: EntryName) -> Result<Content<'_>, Fault> {
        let entry = self.find(name)?;
        let room = u64::from(entry.room);
        let end = entry.offset.saturating_add(room);
        let span = Span { file: &self.file, start: entry.offset, end };
        let mut span = BufReader::with_capacity(room.min(BUFFER_BYTES) as usize, span);
        entry.pass_local_header(&mut span).map_err(|cause| Fault::unreadable(name, &cause))?;
        let packed = span.take(entry.packed.into());
        let source: Box<dyn Read> = match entry.is_deflated {
            true => Box::new(DeflateDecoder::new(packed)),
            false => Box::new(packed),
        };
        Ok(Content { source, entry, size: 0, crc: Default::default() })
    }

    fn find(&self, name: EntryName) -> Result<&Entry, Fault> {
        self.entry(name).ok_or_else(|| Fault::new(name, "is missing"))
    }

    fn entry(&self, name: EntryName) -> Option<&Entry> {
        self.entries.get(self.entries.binary_search_by_key(&name, |entry| entry.name).ok()?)
    }
}

impl Entry {
    fn of(entry: &ZipFileEntry<'_>) -> Result<Self, Fault> {
        let Some(name) = EntryName::parse(entry.name_raw()) else {
            return Err(Fault::new(label_of(entry), "does not belong in an export"));
        };
        let is_deflated = entry.compression() == CompressionMethod::Deflated;
        if entry.unix_mode().is_some_and(|mode| !matches!(mode >> 12, 0 | 0o10)) {
            return Err(Fault::new(name, "is not a plain file"));
        } else if entry.encrypted() {
            return Err(Fault::new(name, "is encrypted"));
        } else if !is_deflated && entry.compression() != CompressionMethod::Stored {
            return Err(Fault::new(name, "is neither stored nor deflated"));
        }
        let small = |size: u64| size.try_into().map_err(|_| Fault::new(name, "is too large"));
        let (packed, size) = (small(entry.compressed_size())?, small(entry.size())?);
        let (offset, crc) = (entry.header_start(), entry.crc32());
        Ok(Self { name, is_deflated, offset, room: 0, packed, size, crc })
    }

    /// Some tools go by the local header, and they must not be shown anything else.
    fn pass_local_header(&self, span: &mut impl Read) -> io::Result<()> {
        let mut header = [0; LOCAL_HEADER_BYTES];
        span.read_exact(&mut header)?;
        let short = |at: usize| u16::from_le_bytes([header[at], header[at + 1]]);
        let long = |at: usize| u32::from(short(at)) | u32::from(short(at + 2)) << 16;
        let mut rest = vec![0; usize::from(short(26)) + usize::from(short(28))];
        span.read_exact(&mut rest)?;
        let is_size = |at: usize, size: u32| [size, u32::MAX].contains(&long(at));
        let (name, extra) = rest.split_at(short(26).into());
        let agrees = header.starts_with(b"PK\x03\x04")
            && EntryName::parse(name) == Some(self.name)
            && !gives_other_name(extra, name)
            && short(6) & ENCRYPTED == 0
            && short(8) == if self.is_deflated { 8 } else { 0 }
            && (short(6) & SIZES_FOLLOW_DATA != 0
                || long(14) == self.crc && is_size(18, self.packed) && is_size(22, self.size));
        if agrees { Ok(()) } else { Err(io::Error::other("its two headers disagree")) }
    }
}

fn label_of(entry: &ZipFileEntry<'_>) -> String {
    String::from_utf8_lossy(entry.name_raw())
        .chars()
        .take(200)
        .flat_map(char::escape_debug)
        .collect()
}

/// `name_raw` is the name in a Unicode Path field, if there is one, which many tools ignore.
/// The entry's header in the directory reaches up to `end`.
fn is_renamed(file: &File, entry: &ZipFileEntry<'_>, end: u64) -> io::Result<bool> {
    let (start, name) = (entry.central_header_start(), entry.name_raw());
    let len = end.saturating_sub(start) as usize;
    if len <= CENTRAL_HEADER_BYTES + name.len() {
        return Ok(false);
    }
    let mut header = vec![0; CENTRAL_HEADER_BYTES + name.len()];
    file.read_exact_at(&mut header, start)?;
    let stated = u16::from_le_bytes([header[28], header[29]]);
    Ok(usize::from(stated) != name.len() || !header.ends_with(name))
}

/// Whether the extra fields of a header have a Unicode Path that is not `name`.
fn gives_other_name(mut extra: &[u8], name: &[u8]) -> bool {
    while let Some((&[a, b, low, high], rest)) = extra.split_first_chunk() {
        let field;
        (field, extra) = rest.split_at(rest.len().min(u16::from_le_bytes([low, high]).into()));
        // Its version and a CRC come first.
        if [a, b] == UNICODE_PATH && field.get(5..) != Some(name) {
            return true;
        }
    }
    false
}

impl Read for Buffered<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.reader.read(buffer)?;
        self.position += read as u64;
        Ok(read)
    }
}

impl Seek for Buffered<'_> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        if to != SeekFrom::Start(self.position) && to != SeekFrom::Current(0) {
            self.position = self.reader.seek(to)?;
        }
        Ok(self.position)
    }
}

impl Read for Span<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let wanted = (self.end - self.start).min(buffer.len() as u64) as usize;
        let read = self.file.read_at(&mut buffer[..wanted], self.start)?;
        self.start += read as u64;
        Ok(read)
    }
}

impl Read for Content<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.source.read(buffer)?;
        self.size += read as u64;
        self.crc.update(&buffer[..read]);
        let (stated, is_end) = (u64::from(self.entry.size), read == 0 && !buffer.is_empty());
        if self.size > stated || is_end && self.size < stated {
            Err(io::Error::other("it is not the size that its header states"))
        } else if is_end && self.crc.clone().finalize() != self.entry.crc {
            Err(io::Error::other("its bytes do not match their CRC"))
        } else {
            Ok(read)
        }
    }
}
