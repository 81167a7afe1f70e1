//! Reading an export, which is believed only once all of it has been checked.

use std::collections::HashSet;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use anyy_store::{BlobId, Need, OperationId};

use super::chain::Reached;
use super::entry_name::{EntryName, ObjectId};
use super::zip_reader::ZipReader;
use super::{Absences, Chain, Fault, Faults, Object, Source, report};
use crate::{Client, Error, Result, parallel};

/// No store holds a larger text.
const MAX_OBJECT_BYTES: u32 = 32 << 20;
/// What is kept of an operation grows with its text. A real one is full of hashes, and so
/// deflates to far more than this fraction.
const MAX_OPERATION_RATIO: u32 = 100;
const HEAD_BYTES: u32 = 65;
/// Each thread holds one file, of up to 10 MiB.
const MAX_THREADS: usize = 4;
/// How many objects a thread takes at a time.
const BATCH: usize = 16;
/// More than the line of any withheld blob takes in a report.
const MAX_LINE_BYTES: u64 = 8 << 10;

/// An export that has passed every check. Its objects are read through [`Source`], which hashes
/// them again, in case the file has changed since.
pub(crate) struct VerifiedExport {
    pub(crate) chain: Chain,
    pub(crate) absences: Absences,
    zip: ZipReader,
}

impl VerifiedExport {
    /// `file` is relative to the caller's folder.
    pub(crate) fn open(client: &Client, file: &Path) -> Result<Self> {
        let zip = ZipReader::open(&client.locate(file), file)?;
        let mut source = &zip;
        let head = read_head(&zip).map_err(|fault| fault.in_file(file))?;
        let progress = |done, total| client.progress("Reading", done, total);
        let chain = Chain::read(&mut source, head, progress)?;
        let is_withheld = |blob| {
            chain.needs.of(blob) == Some(Need::SnapshotOnly) && !zip.has(EntryName::Object(blob))
        };
        let absences = Absences::new(&mut source, &chain, is_withheld)?;
        let export = Self { chain, absences, zip };
        let is_large = export.chain.objects.len() > BATCH;
        let (blobs, report) =
            parallel::join(is_large, || export.check_blobs(client), || export.check_report());
        blobs.and(export.check_for_extras()).and(report?).into_result(file)?;
        Ok(export)
    }

    /// The file as the user named it.
    pub(crate) fn label(&self) -> &Path {
        self.zip.label()
    }

    /// The very file that was checked.
    pub(crate) fn file(&self) -> &fs_err::File {
        self.zip.file()
    }

    pub(crate) fn source(&self) -> impl Source {
        &self.zip
    }

    /// Whether the export has this blob, which it does not if it is withheld or purged.
    pub(crate) fn holds(&self, blob: BlobId) -> bool {
        self.zip.has(EntryName::Object(blob))
    }

    fn check_blobs(&self, client: &Client) -> Faults {
        let (objects, done) = (&self.chain.objects, AtomicUsize::new(0));
        let batches: Vec<_> = objects.chunks(BATCH).collect();
        let threads = parallel::threads_for(objects.len()).min(MAX_THREADS);
        let found = parallel::map(&batches, threads, |batch| {
            let (mut faults, mut buffer) = (Faults::default(), vec![]);
            client.progress("Verifying", done.fetch_add(batch.len(), Relaxed), objects.len());
            for reached in *batch {
                self.check_blob(reached, &mut buffer).unwrap_or_else(|it| faults.push(it));
            }
            faults
        });
        found.into_iter().fold(Faults::default(), Faults::and)
    }

    fn check_blob(&self, reached: &Reached, buffer: &mut Vec<u8>) -> Result<(), Fault> {
        let Object::Blob(id) = reached.object else { return Ok(()) };
        let name = EntryName::Object(id);
        match (self.chain.needs.of(id), self.zip.size(name)) {
            (Some(Need::Purged | Need::SnapshotOnly), None) => Ok(()),
            (Some(Need::Purged), Some(_)) => Err(Fault::new(name, "was purged, and yet is there")),
            (_, Some(size)) if size != reached.size => {
                let why = format!("holds {size} bytes, and its tree says {}", reached.size);
                Err(Fault::new(name, why))
            }
            _ => read_object(&self.zip, id, buffer),
        }
    }

    fn check_for_extras(&self) -> Faults {
        let mut faults = Faults::default();
        let texts = self.chain.objects.iter().filter(|it| !matches!(it.object, Object::Blob(_)));
        let texts: HashSet<ObjectId> = texts.map(|it| it.object.id()).collect();
        for name in self.zip.names() {
            if let EntryName::Object(id) = name
                && self.chain.needs.of(id).is_none()
                && !texts.contains(&id)
            {
                faults.push(Fault::new(name, "is no part of the history that HEAD names"));
            }
        }
        faults
    }

    fn check_report(&self) -> Result<Faults> {
        let mut faults = Faults::default();
        let mut due = io::BufWriter::new(blake3::Hasher::new());
        report::write(&mut due, &mut self.source(), &self.chain, &self.absences)?;
        let due = due.into_inner().map_err(io::IntoInnerError::into_error)?;
        let compare = || {
            let content = self.zip.content(EntryName::Report)?;
            let mut found = blake3::Hasher::new();
            let read = found.update_reader(content.take(due.count() + 1));
            read.map_err(|cause| Fault::unreadable(EntryName::Report, &cause))?;
            Ok(found.finalize() == due.finalize())
        };
        match compare() {
            Ok(true) => {}
            Ok(false) => {
                faults.push(Fault::new(EntryName::Report, "is not the report of these entries"));
                self.compare_withheld(due.count(), &mut faults);
            }
            Err(fault) => faults.push(fault),
        }
        Ok(faults)
    }

    /// A blob that may be withheld shows as added or removed only in the report, so this finds
    /// which one it was. The report is not believed here: it has already failed.
    fn compare_withheld(&self, due_bytes: u64, faults: &mut Faults) {
        let may_lack = |blob: &BlobId| self.chain.needs.of(*blob) == Some(Need::SnapshotOnly);
        let optional: Vec<BlobId> = self.chain.blobs().filter(may_lack).collect();
        let Ok(content) = self.zip.content(EntryName::Report) else { return };
        let mut lines =
            BufReader::new(content.take(due_bytes + optional.len() as u64 * MAX_LINE_BYTES));
        let (mut listed, mut line) = (HashSet::new(), vec![]);
        while lines.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut line).is_ok_and(|n| n > 0)
        {
            let id = line.strip_prefix(report::WITHHELD.as_bytes()).and_then(|rest| rest.get(..64));
            listed.extend(id.and_then(|id| str::from_utf8(id).ok()?.parse().ok()).filter(may_lack));
            line.clear();
        }
        for blob in optional.into_iter().filter(|blob| self.holds(*blob) == listed.contains(blob)) {
            let why = match self.holds(blob) {
                true => "is there, though the report lists it as withheld",
                false => "is missing, though the report does not list it as withheld",
            };
            faults.push(Fault::new(EntryName::Object(blob), why));
        }
    }
}

fn read_head(zip: &ZipReader) -> Result<OperationId, Fault> {
    let mut buffer = vec![];
    let text = String::from_utf8_lossy(zip.read(EntryName::Head, HEAD_BYTES, &mut buffer)?);
    let head = text.trim_end().parse::<OperationId>().ok().filter(|id| format!("{id}\n") == text);
    let head = head.ok_or_else(|| Fault::new(EntryName::Head, "is not an ID and a line feed"))?;
    let name = EntryName::Object(head.as_blob());
    if !zip.has(name) {
        return Err(Fault::new(EntryName::Head, format!("names {name}, which is missing")));
    }
    Ok(head)
}

fn read_object(zip: &ZipReader, id: ObjectId, buffer: &mut Vec<u8>) -> Result<(), Fault> {
    let name = EntryName::Object(id);
    match ObjectId::of(zip.read(name, MAX_OBJECT_BYTES, buffer)?) == id {
        true => Ok(()),
        false => Err(Fault::new(name, "was altered: its bytes have another hash")),
    }
}

impl Source for &ZipReader {
    fn bytes(&mut self, object: Object) -> Result<Arc<Vec<u8>>> {
        let (id, mut bytes) = (object.id(), vec![]);
        let name = EntryName::Object(id);
        if matches!(object, Object::Operation(_))
            && self.size(name).map(|size| size / MAX_OPERATION_RATIO) > self.room(name)
        {
            return Err(self.reject(Fault::new(name, "inflates further than any operation does")));
        }
        read_object(self, id, &mut bytes).map_err(|fault| self.reject(fault))?;
        Ok(Arc::new(bytes))
    }

    fn reject(&self, fault: Fault) -> Error {
        fault.in_file(self.label()).into()
    }
}
