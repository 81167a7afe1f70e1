//! What would be lost with the earlier export that a new one is written over.

use std::collections::HashSet;
use std::path::Path;

use anyy_store::disk;

use super::Selection;
use super::entry_name::EntryName;
use super::zip_reader::ZipReader;
use crate::Result;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Replaced {
    /// There is no such file, or the new export has all of it but what was purged on purpose.
    Nothing,
    /// It holds more, all of which the profile has.
    Reproducible,
    /// It holds what neither has, or cannot be read to see.
    Unique,
    /// [`Self::Unique`], and it also holds content that the profile has purged.
    UniqueAndPurged,
}

impl Replaced {
    pub(crate) fn at(path: &Path, new: &mut Selection<'_>) -> Result<Self> {
        if disk::if_found(fs_err::metadata(path))?.is_none_or(|file| file.len() == 0) {
            return Ok(Self::Nothing);
        }
        let Ok(old) = ZipReader::open(path, path) else { return Ok(Self::Unique) };
        let mut held: HashSet<_> = new.chain.objects.iter().map(|it| it.object.id()).collect();
        new.absences.blobs().for_each(|blob| _ = held.remove(&blob));
        let (mut replaced, mut holds_purged) = (Self::Nothing, false);
        for name in old.names() {
            match name {
                EntryName::Object(id) if held.contains(&id) => {}
                EntryName::Object(id)
                    if (new.chain.is_purged(id) || new.erased.contains(&id))
                        && !new.source.has(id) =>
                {
                    holds_purged = true;
                }
                EntryName::Object(id) if replaced != Self::Unique => {
                    replaced = if new.source.has(id) { Self::Reproducible } else { Self::Unique };
                }
                _ => {}
            }
        }
        Ok(if replaced == Self::Unique && holds_purged { Self::UniqueAndPurged } else { replaced })
    }
}
