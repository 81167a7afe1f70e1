//! Extracts entries, and counts their bytes as they come out.

use std::collections::HashMap;
use std::io::{Cursor, Read};

use anyy_names::MAX_CONTENT_BYTES;
use flate2::bufread::DeflateDecoder;
use zip::CompressionMethod::{Deflated, Stored};
use zip::ZipReadOptions;
use zip::read::ZipFileEntry;

use crate::PackageError;
use crate::archive::{Archive, cause};
use crate::listing::label;

/// Which limit an entry's bytes count against.
#[derive(Clone, Copy)]
pub(crate) enum Budget {
    Content,
    /// What is not kept has a limit of its own: it takes no room from the skill, and yet
    /// cannot hide a bomb.
    Dropped,
}

pub(crate) struct Inflater<'a> {
    archive: &'a [u8],
    boundaries: &'a [u64],
    /// Shared by all entries, where the `zip` crate would set up a new one for each.
    deflate: DeflateDecoder<&'a [u8]>,
    content_left: u64,
    dropped_left: u64,
    /// Sound entries that were extracted ahead of their turn, by the offset of their header.
    ready: HashMap<u64, Vec<u8>>,
}

impl<'a> Inflater<'a> {
    /// `boundaries` are the sorted offsets of every local header and of the directory.
    pub(crate) fn new(archive: &'a [u8], boundaries: &'a [u64]) -> Self {
        Self {
            archive,
            boundaries,
            deflate: DeflateDecoder::new(&[]),
            content_left: MAX_CONTENT_BYTES,
            dropped_left: MAX_CONTENT_BYTES,
            ready: HashMap::new(),
        }
    }

    /// Extracts a large archive on several threads, if the sizes that it declares are within the
    /// limit. Each entry is held to its own. One that fails in any way is left for [`Self::extract`]
    /// to judge in its turn, so this decides nothing.
    pub(crate) fn run_ahead(&mut self, archive: &mut Archive<'_>) {
        let (mut entries, mut total) = (vec![], 0_u64);
        let _ = archive.for_each(|_, entry| {
            total = total.saturating_add(entry.size());
            // Other methods can do much work for no output, and so must stop at the first fault.
            let is_cheap_to_fail = matches!(entry.compression(), Stored | Deflated);
            entries.extend((is_cheap_to_fail && total <= MAX_CONTENT_BYTES).then_some(entry));
            Ok(())
        });
        let threads = anyy_parallel::threads_for_files(entries.iter().map(|it| it.size()));
        if total <= MAX_CONTENT_BYTES && threads > 1 {
            let extracted = anyy_parallel::map(entries, threads, |entry| {
                let (start, content_left) = (entry.header_start(), entry.size());
                let mut alone = Self { content_left, ..Self::new(self.archive, self.boundaries) };
                Some((start, alone.extract(entry, Budget::Content).ok()?))
            });
            self.ready = extracted.into_iter().flatten().collect();
        }
    }

    pub(crate) fn extract(
        &mut self,
        entry: ZipFileEntry<'_>,
        budget: Budget,
    ) -> Result<Vec<u8>, PackageError> {
        let name = label(&entry);
        let method = entry.compression();
        if entry.encrypted() {
            return Err(PackageError::Encrypted { entry: name });
        } else if !zip::SUPPORTED_COMPRESSION_METHODS.contains(&method) {
            let method = method.to_string();
            return Err(PackageError::UnsupportedCompression { entry: name, method });
        }
        let Some(room) = self.room_at(entry.header_start()) else {
            return Err(PackageError::OverlappingEntries { entry: name });
        };

        let left = match budget {
            Budget::Content => &mut self.content_left,
            Budget::Dropped => &mut self.dropped_left,
        };
        if let Some(bytes) = self.ready.remove(&entry.header_start())
            && let Some(rest) = left.checked_sub(bytes.len() as u64)
        {
            *left = rest;
            return Ok(bytes);
        }

        let (size, checksum) = (entry.size(), entry.crc32());
        let mut cursor = Cursor::new(self.archive);
        let options = ZipReadOptions::new().enforce_header_consistency(true).ignore_crc32(true);
        let mut file = match entry.with_reader(&mut cursor, options) {
            Ok(file) => file,
            Err(error) => {
                return Err(PackageError::HeadersDisagree { entry: name, cause: cause(error) });
            }
        };
        let packed = file.data_start().and_then(|start| {
            room.get(usize::try_from(start).ok()?..)?.get(..file.compressed_size().try_into().ok()?)
        });
        let Some(mut packed) = packed else {
            return Err(PackageError::OverlappingEntries { entry: name });
        };
        let source: &mut dyn Read = match method {
            Stored => &mut packed,
            Deflated => {
                self.deflate.reset(packed);
                &mut self.deflate
            }
            _ => &mut file,
        };

        let mut bytes = Vec::with_capacity(size.min(*left) as usize + 1);
        let outcome = source.take(*left + 1).read_to_end(&mut bytes);
        // Charged even if the entry is then refused, so that all the work stays bounded.
        *left = match (left.checked_sub(bytes.len() as u64), budget) {
            (Some(left), _) => left,
            (None, Budget::Content) => return Err(PackageError::ContentTooLarge { entry: name }),
            (None, Budget::Dropped) => return Err(PackageError::DroppedTooLarge { entry: name }),
        };

        if let Err(error) = outcome {
            Err(PackageError::DamagedEntry { entry: name, cause: error.to_string() })
        } else if crc32fast::hash(&bytes) != checksum {
            Err(PackageError::BadChecksum { entry: name })
        } else if bytes.len() as u64 != size {
            let cause = format!("they declare {size} bytes, and it holds {}", bytes.len());
            Err(PackageError::HeadersDisagree { entry: name, cause })
        } else {
            Ok(bytes)
        }
    }

    /// The archive up to whatever follows the entry whose header is at `start`, unless another
    /// entry starts there too. Holding entries to this means that no byte is inflated twice.
    fn room_at(&self, start: u64) -> Option<&'a [u8]> {
        let own = self.boundaries.partition_point(|&boundary| boundary < start);
        let next = *self.boundaries.get(own + 1).filter(|&&next| next > start)?;
        self.archive.get(..usize::try_from(next).ok()?)
    }
}
