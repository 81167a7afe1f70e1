//! Writing new objects as one pack.
//!
//! `gix` can only index a pack by inflating and hashing all of it again, so the index is written
//! here, from what was noted on the way. Git's `gitformat-pack` specifies both files.

use std::collections::HashMap;
use std::io::{self, BufReader, BufWriter, Seek, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyy_store::disk;
use flate2::{Compress, Compression, FlushCompress, Status};
use gix_hash::ObjectId;
use gix_object::{Exists, Kind};
use gix_pack::data::entry::Header;
use gix_pack::data::{Version, header};
use tempfile::NamedTempFile;

use super::{Repository, SHA1};

/// Git's own default.
const MAX_DEPTH: usize = 50;
/// An offset from here on is kept in the index's table of large ones.
const LARGE_OFFSET: u64 = 1 << 31;

/// The objects that a repository lacks. Dropped before [`Self::finish`], it leaves no trace.
pub(super) struct Pack<'a> {
    repository: &'a Repository,
    folder: PathBuf,
    file: BufWriter<NamedTempFile>,
    len: u64,
    /// Each object's offset, and the CRC of its entry.
    entries: HashMap<ObjectId, (u64, u32)>,
    compressor: Compress,
}

/// An object that each commit writes again with a small change, and that is stored as deltas.
#[derive(Default)]
pub(super) struct Series {
    last: Vec<u8>,
    /// Where `last` is in the pack, and how many deltas lead to it.
    place: Option<(u64, usize)>,
}

impl<'a> Pack<'a> {
    pub(super) fn new(repository: &'a Repository) -> io::Result<Self> {
        let folder = repository.folder.join("objects/pack");
        let mut file = BufWriter::with_capacity(256 << 10, temporary(&folder)?);
        file.write_all(&header::encode(Version::V2, 0))?;
        let compressor = Compress::new(Compression::new(2), true);
        let len = header::SIZE as u64;
        Ok(Self { repository, folder, file, len, entries: HashMap::new(), compressor })
    }

    pub(super) fn add(&mut self, kind: Kind, bytes: &[u8]) -> io::Result<ObjectId> {
        let (id, is_new) = self.identify(kind, bytes)?;
        if is_new {
            self.append(id, whole(kind), bytes)?;
        }
        Ok(id)
    }

    pub(super) fn add_to(
        &mut self,
        series: &mut Series,
        kind: Kind,
        bytes: Vec<u8>,
    ) -> io::Result<ObjectId> {
        let (id, is_new) = self.identify(kind, &bytes)?;
        if is_new {
            let offset = self.len;
            let depth = match series.place {
                Some((base, depth)) if depth < MAX_DEPTH => {
                    let header = Header::OfsDelta { base_distance: offset - base };
                    self.append(id, header, &delta(&series.last, &bytes))?;
                    depth + 1
                }
                _ => self.append(id, whole(kind), &bytes).map(|()| 0)?,
            };
            *series = Series { last: bytes, place: Some((offset, depth)) };
        }
        Ok(id)
    }

    fn identify(&self, kind: Kind, bytes: &[u8]) -> io::Result<(ObjectId, bool)> {
        let id = gix_object::compute_hash(SHA1, kind, bytes).map_err(io::Error::other)?;
        Ok((id, !self.entries.contains_key(&id) && !self.repository.objects.exists(&id)))
    }

    fn append(&mut self, id: ObjectId, header: Header, bytes: &[u8]) -> io::Result<()> {
        let mut entry = vec![];
        header.write_to(bytes.len() as u64, &mut entry)?;
        self.compressor.reset();
        loop {
            let rest = &bytes[self.compressor.total_in() as usize..];
            entry.reserve(rest.len() + 1024);
            let status = self.compressor.compress_vec(rest, &mut entry, FlushCompress::Finish)?;
            if status == Status::StreamEnd {
                break;
            }
        }
        self.file.write_all(&entry)?;
        self.entries.insert(id, (self.len, crc32fast::hash(&entry)));
        self.len += entry.len() as u64;
        Ok(())
    }

    /// Puts the pack in place, durably. Git sees it only once its index is there too.
    pub(super) fn finish(self) -> io::Result<()> {
        if self.entries.is_empty() {
            return Ok(());
        }
        let mut pack = self.file.into_inner().map_err(io::IntoInnerError::into_error)?;
        pack.rewind()?;
        pack.write_all(&header::encode(Version::V2, self.entries.len() as u32))?;
        let checksum = seal(&mut pack)?;
        let mut index = temporary(&self.folder)?;
        index.write_all(&index_of(self.entries, checksum))?;
        seal(&mut index)?;
        disk::sync_paths(&[pack.path().into(), index.path().into()])?;
        for (file, ending) in [(pack, "pack"), (index, "idx")] {
            file.persist(self.folder.join(format!("pack-{checksum}.{ending}")))?;
        }
        disk::sync_path(&self.folder)
    }
}

/// `git gc` clears away a file of this name that a kill has left.
fn temporary(folder: &Path) -> io::Result<NamedTempFile> {
    let permissions = PermissionsExt::from_mode(0o444);
    tempfile::Builder::new().prefix("tmp_pack_").permissions(permissions).tempfile_in(folder)
}

fn whole(kind: Kind) -> Header {
    match kind {
        Kind::Blob => Header::Blob,
        Kind::Tree => Header::Tree,
        Kind::Commit => Header::Commit,
        Kind::Tag => Header::Tag,
    }
}

/// Ends a file with the hash of all that it holds.
fn seal(file: &mut NamedTempFile) -> io::Result<ObjectId> {
    file.rewind()?;
    let mut hashing = gix_hash::io::Write::new(io::sink(), SHA1);
    io::copy(&mut BufReader::with_capacity(256 << 10, &mut *file), &mut hashing)?;
    let checksum = hashing.hash.try_finalize().map_err(io::Error::other)?;
    file.write_all(checksum.as_slice())?;
    Ok(checksum)
}

/// A version 2 index, but for its own checksum.
fn index_of(entries: HashMap<ObjectId, (u64, u32)>, pack: ObjectId) -> Vec<u8> {
    let mut entries = Vec::from_iter(entries);
    entries.sort_unstable();
    let mut index = b"\xfftOc\0\0\0\x02".to_vec();
    for byte in 0..=u8::MAX {
        let up_to_here = entries.partition_point(|(id, _)| id.first_byte() <= byte);
        index.extend((up_to_here as u32).to_be_bytes());
    }
    index.extend(entries.iter().flat_map(|(id, _)| id.as_slice()));
    index.extend(entries.iter().flat_map(|(_, (_, crc))| crc.to_be_bytes()));
    let mut large = vec![];
    for &(_, (mut offset, _)) in &entries {
        if offset >= LARGE_OFFSET {
            large.push(offset);
            offset = LARGE_OFFSET + large.len() as u64 - 1;
        }
        index.extend((offset as u32).to_be_bytes());
    }
    index.extend(large.into_iter().flat_map(u64::to_be_bytes));
    index.extend(pack.as_slice());
    index
}

/// Copies what the two have in common at their start and their end, and spells out the rest.
fn delta(base: &[u8], new: &[u8]) -> Vec<u8> {
    let start = base.iter().zip(new).take_while(|(a, b)| a == b).count();
    let from_end = base[start..].iter().rev().zip(new[start..].iter().rev());
    let end = from_end.take_while(|(a, b)| a == b).count();
    let mut delta = vec![];
    for mut size in [base.len(), new.len()] {
        while size >= 0x80 {
            delta.push(size as u8 | 0x80);
            size >>= 7;
        }
        delta.push(size as u8);
    }
    copy(&mut delta, 0, start);
    for piece in new[start..new.len() - end].chunks(0x7f) {
        delta.push(piece.len() as u8);
        delta.extend(piece);
    }
    copy(&mut delta, base.len() - end, base.len());
    delta
}

fn copy(delta: &mut Vec<u8>, from: usize, to: usize) {
    const LONGEST: usize = u16::MAX as usize;
    for offset in (from..to).step_by(LONGEST) {
        // The bits say that four bytes of offset follow, and two of size.
        delta.push(0b1011_1111);
        delta.extend((offset as u32).to_le_bytes());
        delta.extend(((to - offset).min(LONGEST) as u16).to_le_bytes());
    }
}
