//! What goes into an export's ZIP, and in which order.

use std::collections::HashSet;
use std::io;
use std::sync::Arc;
use std::sync::mpsc::{self, SyncSender};

use anyy_parallel::Feed;
use anyy_store::disk;

use super::entry_name::EntryName;
use super::zip_writer::{LOCAL_HEADER_BYTES, ZipWriter};
use super::{Object, Selection, Source, report};
use crate::output::Output;
use crate::{Client, Result, parallel};

/// The disk is set to work after this many bytes, so that the last sync finds little to do.
const SYNC_BYTES: usize = 1 << 20;

type Entry = (EntryName, Arc<Vec<u8>>);

/// Whether a file that starts so is an export, as anyy writes one or as others zip it again.
pub(crate) fn is_export(start: &[u8]) -> bool {
    let Some((header, rest)) = start.split_at_checked(LOCAL_HEADER_BYTES) else { return false };
    let name = &rest[..rest.len().min(u16::from_le_bytes([header[26], header[27]]).into())];
    header.starts_with(b"PK") && EntryName::may_start_with(name)
}

/// Returns the size of the file.
pub(crate) fn write_zip(
    client: &Client,
    selection: &mut Selection<'_>,
    output: &Output,
) -> Result<u64> {
    let Selection { source, chain, absences, .. } = selection;
    let mut zip = ZipWriter::new(output.unfinished.as_file());
    zip.add(EntryName::Head, format!("{}\n", chain.head()).as_bytes())?;
    zip.stream(EntryName::Report, |out| report::write(out, source, chain, absences))?;

    let (syncs, to_sync) = mpsc::sync_channel(1);
    let sync = || to_sync.into_iter().try_for_each(|()| disk::sync_path(output.unfinished.path()));
    let (read, (size, synced)) = parallel::pipe(
        |feed| read_objects(client, selection, feed),
        |entries| parallel::join(true, || write_objects(zip, entries, syncs), sync),
    )?;
    read?;
    Ok(synced.and(size)?)
}

fn read_objects(
    client: &Client,
    selection: &mut Selection<'_>,
    feed: &mut Feed<Entry>,
) -> Result<()> {
    let Selection { source, chain, absences, .. } = selection;
    let absent: HashSet<_> = absences.blobs().collect();
    for (index, reached) in chain.objects.iter().enumerate() {
        client.progress("Exporting", index, chain.objects.len());
        if !feed.is_open() {
            // The writer has failed, and says why.
            break;
        }
        if !matches!(reached.object, Object::Blob(id) if absent.contains(&id) || chain.needs.is_text(id))
        {
            let bytes = source.bytes(reached.object)?;
            let len = bytes.len();
            feed.give((EntryName::Object(reached.object.id()), bytes), len);
        }
    }
    Ok(())
}

fn write_objects(
    mut zip: ZipWriter<'_>,
    entries: impl Iterator<Item = Entry>,
    syncs: SyncSender<()>,
) -> io::Result<u64> {
    let mut unsynced = 0;
    for (name, bytes) in entries {
        zip.add(name, &bytes)?;
        unsynced += bytes.len();
        if unsynced >= SYNC_BYTES && syncs.try_send(()).is_ok() {
            unsynced = 0;
        }
    }
    zip.finish()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_whole_name_of_its_first_entry_makes_a_zip_an_export() {
        let starts_one = |name: &str| {
            let len = [name.len() as u8, 0, 0, 0];
            is_export(&[b"PK\x03\x04", &[0; 22][..], &len, name.as_bytes(), b"data"].concat())
        };
        assert!(["HEAD", "REPORT.txt", "objects/", "objects/0af9"].into_iter().all(starts_one));
        assert!(!["HEADER.md", "objects/a.obj", "SKILL.md"].into_iter().any(starts_one));
    }
}
