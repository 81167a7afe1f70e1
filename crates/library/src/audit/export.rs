//! What goes into an export's ZIP, and in which order.

use std::collections::HashSet;
use std::io;
use std::os::unix::fs::FileExt;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, SyncSender};

use anyy_store::disk;

use super::entry_name::EntryName;
use super::zip_writer::{LOCAL_HEADER_BYTES, ZipWriter};
use super::{Object, Selection, Source, report};
use crate::output::Output;
use crate::{Client, Result, parallel};

/// Objects go from the thread that reads them to the one that writes them in lots of this size.
const LOT_BYTES: usize = 256 << 10;
/// The disk is set to work after this many bytes, so that the last sync finds little to do.
const SYNC_BYTES: usize = 1 << 20;

type Lot = Vec<(EntryName, Arc<Vec<u8>>)>;

/// Whether a file that starts so is an export, as anyy writes one or as others zip it again.
pub(crate) fn is_export(start: &[u8]) -> bool {
    let name = start.get(LOCAL_HEADER_BYTES..).filter(|_| start.starts_with(b"PK"));
    let is_name = |it: &&str| name.is_some_and(|name| name.starts_with(it.as_bytes()));
    ["HEAD", "REPORT.txt", "objects/"].iter().any(is_name)
}

/// Returns the size of the file.
pub(crate) fn write_zip(
    client: &Client,
    selection: &mut Selection<'_>,
    output: &Output,
) -> Result<u64> {
    let Selection { source, chain, absences } = selection;
    let mut zip = ZipWriter::new(output.unfinished.as_file());
    zip.add(EntryName::Head, format!("{}\n", chain.head()).as_bytes())?;
    zip.stream(EntryName::Report, |out| report::write(out, source, chain, absences))?;

    let ((lots, to_write), (syncs, to_sync)) = (mpsc::sync_channel(1), mpsc::sync_channel(1));
    let sync = || to_sync.into_iter().try_for_each(|()| disk::sync_path(output.unfinished.path()));
    let write = || parallel::join(true, || write_objects(zip, to_write, syncs), sync);
    let (read, (size, synced)) =
        parallel::join(true, || read_objects(client, selection, lots), write);
    read?;
    Ok(synced.and(size)?)
}

fn read_objects(
    client: &Client,
    selection: &mut Selection<'_>,
    lots: SyncSender<Lot>,
) -> Result<()> {
    let Selection { source, chain, absences } = selection;
    let absent: HashSet<_> = absences.blobs().collect();
    let (mut lot, mut size) = (vec![], 0);
    for (index, reached) in chain.objects.iter().enumerate() {
        if !matches!(reached.object, Object::Blob(id) if absent.contains(&id) || chain.needs.is_text(id))
        {
            let bytes = source.bytes(reached.object)?;
            size += bytes.len();
            lot.push((EntryName::Object(reached.object.id()), bytes));
        }
        if size >= LOT_BYTES || index + 1 == chain.objects.len() {
            client.progress("Exporting", index + 1, chain.objects.len());
            size = 0;
            // The writer has failed, and says why.
            let Ok(()) = lots.send(std::mem::take(&mut lot)) else { break };
        }
    }
    Ok(())
}

fn write_objects(
    mut zip: ZipWriter<'_, impl FileExt>,
    lots: Receiver<Lot>,
    syncs: SyncSender<()>,
) -> io::Result<u64> {
    let mut unsynced = 0;
    for (name, bytes) in lots.into_iter().flatten() {
        zip.add(name, &bytes)?;
        unsynced += bytes.len();
        if unsynced >= SYNC_BYTES && syncs.try_send(()).is_ok() {
            unsynced = 0;
        }
    }
    zip.finish()
}
