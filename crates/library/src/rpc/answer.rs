//! The Gateway's end of a connection.

use std::collections::HashMap;
use std::io;
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyy_store::OperationId;
use parking_lot::Mutex;

use super::call::garbled;
use super::line::Line;
use super::{Call, Event, GatewayError, Greeting, Named};
use crate::{Client, Progress, Request, Resident, Result};

/// A file of 10 MiB fits, however JSON has to spell it.
const MAX_REQUEST_BYTES: u64 = 64 << 20;
const BETWEEN_PROGRESS: Duration = Duration::from_millis(50);

macro_rules! requests {
    ($($request:ident),* $(,)?) => {
        $(impl Named for crate::$request {
            const NAME: &str = stringify!($request);
        })*

        fn serve(client: &Client, name: &str, request: &[u8]) -> Result<Vec<u8>> {
            match name {
                $(stringify!($request) => serve_as::<crate::$request>(client, request),)*
                _ => Err(GatewayError::Garbled(format!("there is no request {name:?}")).into()),
            }
        }
    };
}

requests! {
    Admit,
    AuditLog,
    Catalog,
    Check,
    CheckLock,
    Diff,
    Examine,
    Export,
    GitExport,
    History,
    Import,
    Inspect,
    Install,
    Link,
    List,
    ListAt,
    Lock,
    Manage,
    Manifests,
    Observe,
    Pack,
    PlanPurge,
    Purge,
    ReadChatSettings,
    ReadShelved,
    Recall,
    ReloadCatalog,
    Repair,
    Revert,
    Rollback,
    RollbackTarget,
    Roots,
    Save,
    SetEnabled,
    SetProtected,
    Shelf,
    Stats,
    Status,
    StatusAmong,
    SyncToLock,
    Trust,
    Uninstall,
    Unlink,
    Verify,
    View,
    ViewExport,
}

fn serve_as<R: Request>(client: &Client, request: &[u8]) -> Result<Vec<u8>> {
    let request: R = serde_json::from_slice(request).map_err(garbled)?;
    serde_json::to_vec(&client.send(request)?).map_err(garbled)
}

/// How a connection ended.
pub enum Answered {
    Done,
    /// The caller asks the Gateway to stop, and waits for this stream to close.
    Stop(UnixStream),
    /// The profile was moved or deleted, so the Gateway must stop.
    ProfileGone,
}

impl Resident {
    /// Serves one connection to the [`Socket`](super::Socket), on this thread.
    pub fn answer(
        self: &Arc<Self>,
        stream: UnixStream,
        greeting: &Greeting,
    ) -> io::Result<Answered> {
        let mut line = Line::new(stream)?;
        if !self.is_in_place() {
            return Ok(Answered::ProfileGone);
        }
        line.send_value(greeting)?;
        let (name, caller) = match serde_json::from_slice(&line.receive(MAX_REQUEST_BYTES)?)? {
            Call::Request { name, caller } => (name, caller),
            Call::Stop => return Ok(Answered::Stop(line.into_stream())),
        };
        let request = line.receive(MAX_REQUEST_BYTES)?;

        let far = Arc::new(FarCaller {
            line: Mutex::new(Some(line)),
            last_progress: Mutex::new(Instant::now()),
            borrowed: Mutex::default(),
        });
        let (progress, notices) = (far.clone(), far.clone());
        let client = Client { far_caller: Some(far.clone()), ..self.client(*caller) }
            .on_progress(move |step| progress.tell_progress(step))
            .on_notice(move |notice| drop(notices.tell(&Event::Notice(notice))));
        match serve(&client, &name, &request) {
            Ok(response) => {
                far.talk(|line| line.send(&[&serde_json::to_vec(&Event::Done)?, &response]))
            }
            Err(error) => far.tell(&Event::Failed(error.into())),
        }?;
        Ok(Answered::Done)
    }
}

/// The process whose request is being served.
pub(crate) struct FarCaller {
    /// `None` after one failure, so that a caller who has stalled is waited for only once.
    line: Mutex<Option<Line>>,
    last_progress: Mutex<Instant>,
    borrowed: Mutex<HashMap<PathBuf, Option<OwnedFd>>>,
}

impl FarCaller {
    pub(crate) fn ask_to_commit(&self, operation: Option<OperationId>) -> Result<()> {
        let answer = self.talk(|line| {
            line.send_value(&Event::MayCommit(operation))?;
            line.receive(1)
        });
        answer.map(drop).map_err(|_| GatewayError::Lost.into())
    }

    /// This process's path for one of the caller's own files, such as its standard input.
    pub(crate) fn borrow_file(&self, path: &Path) -> PathBuf {
        let mut borrowed = self.borrowed.lock();
        let file = borrowed.entry(path.to_owned()).or_insert_with(|| {
            let lent = self.talk(|line| {
                line.send_value(&Event::Lend(path.to_owned()))?;
                line.receive_file()
            });
            lent.ok().flatten()
        });
        format!("/dev/fd/{}", file.as_ref().map_or(-1, AsRawFd::as_raw_fd)).into()
    }

    fn tell_progress(&self, progress: Progress<'_>) {
        let mut last = self.last_progress.lock();
        if last.elapsed() >= BETWEEN_PROGRESS {
            *last = Instant::now();
            let _ = self.tell(&Event::Progress(progress));
        }
    }

    fn tell(&self, event: &Event<'_>) -> io::Result<()> {
        self.talk(|line| line.send_value(event))
    }

    fn talk<T>(&self, job: impl FnOnce(&mut Line) -> io::Result<T>) -> io::Result<T> {
        let mut line = self.line.lock();
        job(line.as_mut().ok_or(io::ErrorKind::NotConnected)?).inspect_err(|_| *line = None)
    }
}
