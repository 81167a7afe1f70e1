//! The caller's end of a connection.

use std::io;
use std::os::fd::AsFd;
use std::time::Instant;

use anyy_store::OperationId;
use rustix::fs::{Mode, OFlags};

use super::line::{Line, is_silence};
use super::{Call, Event, GatewayError, Greeting, VERSION, socket};
use crate::client::PATIENCE;
use crate::{Client, Error, Profile, Recall, Request, Result};

/// A Gateway that has answered, and waits for one request.
pub struct Connection {
    pub greeting: Greeting,
    line: Line,
}

/// Whether the Gateway has been told to go ahead, and with which operation.
type Consent = Option<Option<OperationId>>;

impl Connection {
    /// `None` if the profile has no Gateway, or one that is just going.
    pub fn open(profile: &Profile) -> Result<Option<Self>> {
        let Some(stream) = socket::connect(profile) else { return Ok(None) };
        let mut line = Line::new(stream)?;
        match line.receive(u64::MAX) {
            Ok(text) => {
                Ok(Some(Self { greeting: serde_json::from_slice(&text).map_err(garbled)?, line }))
            }
            Err(error) if is_silence(&error) => Err(GatewayError::Silent {
                pid: anyy_store::Ownership::last_process(&profile.lock()),
            }
            .into()),
            Err(_) => Ok(None),
        }
    }

    /// Stops the Gateway, whatever its version, and waits until it has let go of the profile.
    pub fn stop(mut self) -> Result<()> {
        self.line.send_value(&Call::Stop)?;
        let deadline = Instant::now() + 6 * PATIENCE;
        while self.line.receive(u64::MAX).is_err_and(|error| is_silence(&error)) {
            if Instant::now() > deadline {
                return Err(GatewayError::Silent { pid: Some(self.greeting.pid) }.into());
            }
        }
        Ok(())
    }

    pub(crate) fn call<R: Request>(self, client: &Client, request: &R) -> Result<R::Response> {
        let request = serde_json::to_vec(request).map_err(garbled)?;
        match self.exchange(client, R::NAME, &request) {
            Ok(response) => serde_json::from_slice(&response).map_err(garbled),
            Err(Error::Gateway(GatewayError::InDoubt(Some(operation)))) => {
                let outcome = look_up(client, operation)?;
                // Where a response holds more than the outcome, only the Gateway knew the rest.
                serde_json::from_value(outcome)
                    .map_err(|_| GatewayError::LostAfterSaving(operation).into())
            }
            Err(error) => Err(error),
        }
    }

    fn exchange(mut self, client: &Client, name: &str, request: &[u8]) -> Result<Vec<u8>> {
        if self.greeting.version != VERSION {
            return Err(GatewayError::OtherVersion(self.greeting).into());
        }
        let mut consent = None;
        self.converse(client, name, request, &mut consent).unwrap_or_else(|cause| {
            Err(Error::Gateway(match consent {
                Some(operation) => GatewayError::InDoubt(operation),
                None if is_silence(&cause) => GatewayError::Silent { pid: Some(self.greeting.pid) },
                None => GatewayError::Lost,
            }))
        })
    }

    /// The outer error is the connection's, and the inner one the request's.
    fn converse(
        &mut self,
        client: &Client,
        name: &str,
        request: &[u8],
        consent: &mut Consent,
    ) -> io::Result<Result<Vec<u8>>> {
        let call = Call::Request { name: name.into(), caller: client.caller.clone().into() };
        self.line.send(&[&serde_json::to_vec(&call)?, request])?;
        loop {
            let text = self.wait(&client.profile)?;
            match serde_json::from_slice(&text)? {
                Event::Notice(notice) => client.notify(notice),
                Event::Progress(progress) => (client.on_progress)(progress),
                Event::Lend(path) => {
                    let flags = OFlags::RDONLY | OFlags::NONBLOCK | OFlags::CLOEXEC;
                    let file = rustix::fs::open(path, flags, Mode::empty()).ok();
                    self.line.send_file(file.as_ref().map(AsFd::as_fd))?;
                }
                Event::MayCommit(operation) => {
                    self.line.send(&[b""])?;
                    // Of several steps, the first is the one that cannot be taken back.
                    consent.get_or_insert(operation);
                }
                Event::Failed(refusal) => return Ok(Err(Error::Relayed(refusal))),
                Event::Done => return self.wait(&client.profile).map(Ok),
            }
        }
    }

    /// A long request is silent too, so the Gateway counts as hung only if it greets nobody else.
    fn wait(&mut self, profile: &Profile) -> io::Result<Vec<u8>> {
        loop {
            match self.line.receive(u64::MAX) {
                Err(error) if is_silence(&error) && Self::open(profile).is_ok() => {}
                result => return result,
            }
        }
    }
}

/// The outcome of a change whose connection was lost, from whoever can now read the log.
fn look_up(client: &Client, operation: OperationId) -> Result<serde_json::Value> {
    match client.send(Recall { operation }) {
        Ok(Some(mut outcome)) => {
            outcome.record_reload(Err(GatewayError::LostAfterSaving(operation).into()));
            serde_json::to_value(outcome).map_err(garbled)
        }
        Ok(None) => Err(GatewayError::Lost.into()),
        Err(_) => Err(GatewayError::InDoubt(Some(operation)).into()),
    }
}

pub(super) fn garbled(cause: serde_json::Error) -> Error {
    GatewayError::Garbled(cause.to_string()).into()
}
