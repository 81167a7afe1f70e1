//! The ZIP that an export is written as. Its every byte is part of the format, and so is not
//! left to a library, whose next version may lay them out differently.

use std::io::{self, BufWriter, Write};
use std::os::unix::fs::FileExt;

use super::entry_name::EntryName;

pub(super) const LOCAL_HEADER_BYTES: usize = 30;
const BUFFER_BYTES: usize = 256 << 10;
/// 1 January 1980, the first day that ZIP can state.
const DATE: u16 = 0x21;
/// Unix, and version 4.5 of the specification.
const MADE_BY: u16 = 0x032d;
const NEEDS_PLAIN: u16 = 10;
const NEEDS_ZIP64: u16 = 45;
const FILE_MODE: u32 = 0o100_644;
/// A field with all its bits set says that its value is in a zip64 record.
const MAX_32: u64 = u32::MAX as u64;
const MAX_16: u64 = u16::MAX as u64;

#[allow(clippy::disallowed_types, reason = "`tempfile` lends its file as one")]
type File = std::fs::File;

/// Entries are stored uncompressed, since no two compressors give the same bytes.
pub(super) struct ZipWriter<'a> {
    out: BufWriter<At<'a>>,
    entries: Vec<Entry>,
    end: u64,
}

struct Entry {
    name: EntryName,
    offset: u64,
    size: u32,
    crc: u32,
}

struct At<'a> {
    file: &'a File,
    offset: u64,
}

/// Counts and sums what passes through it.
struct Measured<'a> {
    out: &'a mut dyn Write,
    size: u64,
    crc: crc32fast::Hasher,
}

impl<'a> ZipWriter<'a> {
    pub(super) fn new(file: &'a File) -> Self {
        let out = BufWriter::with_capacity(BUFFER_BYTES, At { file, offset: 0 });
        Self { out, entries: vec![], end: 0 }
    }

    /// Adds an entry whose size is not known until it has been written.
    pub(super) fn stream<E: From<io::Error>>(
        &mut self,
        name: EntryName,
        write: impl FnOnce(&mut dyn Write) -> Result<(), E>,
    ) -> Result<(), E> {
        self.seek(self.end + (LOCAL_HEADER_BYTES + name.len()) as u64)?;
        let mut measured = Measured { out: &mut self.out, size: 0, crc: Default::default() };
        write(&mut measured)?;
        let (size, crc) = (measured.size, measured.crc.finalize());
        Ok(self.write_header(name, size, crc)?)
    }

    pub(super) fn add(&mut self, name: EntryName, bytes: &[u8]) -> io::Result<()> {
        self.write_header(name, bytes.len() as u64, crc32fast::hash(bytes))?;
        self.out.write_all(bytes)
    }

    fn write_header(&mut self, name: EntryName, size: u64, crc: u32) -> io::Result<()> {
        if size >= MAX_32 {
            return Err(io::Error::other(format!("{name} would pass 4 GiB")));
        }
        self.seek(self.end)?;
        let entry = Entry { name, offset: self.end, size: size as u32, crc };
        self.out.write_all(b"PK\x03\x04")?;
        entry.write_shared_fields(&mut self.out)?;
        write!(self.out, "\0\0{name}")?;
        self.end = self.position() + size;
        self.entries.push(entry);
        Ok(())
    }

    /// Writes the directory, and returns the size of the whole file.
    pub(super) fn finish(mut self) -> io::Result<u64> {
        self.seek(self.end)?;
        for entry in &self.entries {
            let out = &mut self.out;
            let is_far = entry.offset >= MAX_32;
            out.write_all(b"PK\x01\x02")?;
            write_u16s(out, &[MADE_BY])?;
            entry.write_shared_fields(out)?;
            write_u16s(out, &[if is_far { 12 } else { 0 }, 0, 0, 0])?;
            write_u32s(out, &[FILE_MODE << 16, entry.offset.min(MAX_32) as u32])?;
            write!(out, "{}", entry.name)?;
            if is_far {
                write_u16s(out, &[1, 8])?;
                write_u64s(out, &[entry.offset])?;
            }
        }
        let (count, start, end) = (self.entries.len() as u64, self.end, self.position());
        let (out, size) = (&mut self.out, end - start);
        if count >= MAX_16 || start >= MAX_32 || size >= MAX_32 {
            out.write_all(b"PK\x06\x06")?;
            write_u64s(out, &[44])?;
            write_u16s(out, &[MADE_BY, NEEDS_ZIP64])?;
            write_u64s(out, &[0, count, count, size, start])?;
            out.write_all(b"PK\x06\x07\0\0\0\0")?;
            write_u64s(out, &[end])?;
            write_u32s(out, &[1])?;
        }
        out.write_all(b"PK\x05\x06")?;
        write_u16s(out, &[0, 0, count.min(MAX_16) as u16, count.min(MAX_16) as u16])?;
        write_u32s(out, &[size.min(MAX_32) as u32, start.min(MAX_32) as u32])?;
        write_u16s(out, &[0])?;
        out.flush()?;
        Ok(self.position())
    }

    fn position(&self) -> u64 {
        self.out.get_ref().offset + self.out.buffer().len() as u64
    }

    fn seek(&mut self, offset: u64) -> io::Result<()> {
        if offset != self.position() {
            self.out.flush()?;
            self.out.get_mut().offset = offset;
        }
        Ok(())
    }
}

impl Entry {
    /// What both headers say, from the version needed to the length of the name.
    fn write_shared_fields(&self, out: &mut impl Write) -> io::Result<()> {
        let needs = if self.offset >= MAX_32 { NEEDS_ZIP64 } else { NEEDS_PLAIN };
        write_u16s(out, &[needs, 0, 0, 0, DATE])?;
        write_u32s(out, &[self.crc, self.size, self.size])?;
        write_u16s(out, &[self.name.len() as u16])
    }
}

fn write_u16s(out: &mut impl Write, values: &[u16]) -> io::Result<()> {
    values.iter().try_for_each(|value| out.write_all(&value.to_le_bytes()))
}

fn write_u32s(out: &mut impl Write, values: &[u32]) -> io::Result<()> {
    values.iter().try_for_each(|value| out.write_all(&value.to_le_bytes()))
}

fn write_u64s(out: &mut impl Write, values: &[u64]) -> io::Result<()> {
    values.iter().try_for_each(|value| out.write_all(&value.to_le_bytes()))
}

impl Write for At<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.file.write_at(bytes, self.offset)?;
        self.offset += written as u64;
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Write for Measured<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.out.write(bytes)?;
        self.size += written as u64;
        self.crc.update(&bytes[..written]);
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

#[cfg(test)]
mod tests {
    use std::io::Read;

    use super::super::entry_name::ObjectId;
    use super::super::zip_reader::ZipReader;
    use super::*;

    /// Writes `count` entries, with a hole of `gap` bytes after the first, and reads the last one back.
    fn round_trip(gap: u64, count: u32) {
        let file = tempfile::NamedTempFile::new().unwrap();
        let mut zip = ZipWriter::new(file.as_file());
        zip.stream(EntryName::Head, |out| out.write_all(b"head")).unwrap();
        zip.end += gap;
        let name = |number: u32| EntryName::Object(ObjectId::of(&number.to_le_bytes()));
        for number in 1..count {
            zip.add(name(number), &number.to_le_bytes()).unwrap();
        }
        assert_eq!(zip.finish().unwrap(), file.as_file().metadata().unwrap().len());

        let last = count - 1;
        let mut theirs = zip::ZipArchive::new(io::BufReader::new(file.as_file())).unwrap();
        assert_eq!(theirs.len(), count as usize);
        let mut bytes = vec![];
        theirs.by_name(&name(last).to_string()).unwrap().read_to_end(&mut bytes).unwrap();
        assert_eq!(bytes, last.to_le_bytes());
        let ours = ZipReader::open(file.path(), file.path()).unwrap();
        assert_eq!(ours.read(name(last), 4, &mut vec![]).unwrap(), last.to_le_bytes());
    }

    #[test]
    fn more_entries_than_plain_zip_can_count_are_read_back() {
        round_trip(0, 65_535);
    }

    #[test]
    fn entries_past_four_gibibytes_are_read_back() {
        round_trip(MAX_32 - 200, 4);
    }
}
