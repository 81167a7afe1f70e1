//! The way in to a profile.

mod access;
mod caller;
mod files;

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyy_store::{OperationId, StoreError, Time};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub use caller::Caller;

use crate::rpc::{self, FarCaller, Named};
use crate::{Error, Notice, Outcome, Profile, Reload, ReloadCatalog, Resident, Result, discovery};

/// How long a command waits for another to let go of the profile.
pub(crate) const PATIENCE: Duration = Duration::from_secs(10);

/// One action on a profile.
pub trait Request: Clone + Serialize + DeserializeOwned + Named {
    type Response: Serialize + DeserializeOwned;

    /// False for a request that is served where it is made, whoever owns the profile.
    #[doc(hidden)]
    const NEEDS_PROFILE: bool = true;

    /// Does the work. Call [`Client::send`] instead.
    #[doc(hidden)]
    fn serve(self, client: &Client) -> Result<Self::Response>;

    /// Has the last word on how a refusal is put.
    #[doc(hidden)]
    fn reword(error: Error) -> Error {
        error
    }
}

/// How far a long request has come.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Progress<'a> {
    /// What is being done, such as "Installing".
    pub stage: &'a str,
    pub done: u64,
    pub total: u64,
}

/// Sends each request to the profile's Gateway if one is running. Otherwise it serves the request
/// itself, and holds the profile's lock for that request alone.
#[derive(Clone)]
pub struct Client {
    pub(crate) profile: Profile,
    pub(crate) caller: Caller,
    /// Set inside the Gateway.
    pub(crate) resident: Option<Arc<Resident>>,
    /// Set inside the Gateway, for a request that came from another process.
    pub(crate) far_caller: Option<Arc<FarCaller>>,
    pub(crate) on_progress: Arc<dyn Fn(Progress<'_>) + Send + Sync>,
    pub(crate) on_notice: Arc<dyn Fn(Notice) + Send + Sync>,
}

impl Client {
    /// Touches nothing until a request is sent.
    pub fn new(profile: Profile, caller: Caller) -> Self {
        Self {
            profile,
            caller,
            resident: None,
            far_caller: None,
            on_progress: Arc::new(|_| ()),
            on_notice: Arc::new(drop),
        }
    }

    /// Listens to how far a long request has come. It may be called from several threads.
    pub fn on_progress(self, listener: impl Fn(Progress<'_>) + Send + Sync + 'static) -> Self {
        Self { on_progress: Arc::new(listener), ..self }
    }

    /// Listens for news of the profile itself, such as damage or a recovery, which any request
    /// can turn up. Notices about a change are in its [`Outcome`].
    pub fn on_notice(self, listener: impl Fn(Notice) + Send + Sync + 'static) -> Self {
        Self { on_notice: Arc::new(listener), ..self }
    }

    /// The same profile and listeners, for someone else.
    pub fn for_caller(&self, caller: Caller) -> Self {
        Self { caller, ..self.clone() }
    }

    /// The profile that its requests go to.
    pub fn profile(&self) -> &Profile {
        &self.profile
    }

    /// Who its requests come from.
    pub fn caller(&self) -> &Caller {
        &self.caller
    }

    /// Makes one request, and blocks until it is answered. It waits up to ten seconds for its turn.
    pub fn send<R: Request>(&self, request: R) -> Result<R::Response> {
        let serve =
            |request: R| request.serve(self).map_err(|it| R::reword(discovery::explain(self, it)));
        if self.resident.is_some() || !R::NEEDS_PROFILE {
            return serve(request);
        }
        past_a_changing_gateway(|| match rpc::Connection::open(&self.profile)? {
            Some(gateway) => gateway.call(self, &request),
            None => serve(request.clone()),
        })
    }

    /// Asks a Gateway to take in a change that was made without it, and records how that went.
    pub fn reload_now(&self, outcome: &mut Outcome) {
        if outcome.reload == Reload::Offline {
            outcome.record_reload(self.send(ReloadCatalog).map(drop));
        }
    }

    /// The time that a change would record: the caller's clock, or else the system's.
    pub fn now(&self) -> Time {
        self.caller.clock.unwrap_or_else(|| jiff::Timestamp::now().into())
    }

    /// Comes just before the first step that cannot be taken back, which adds `operation` to the
    /// log, if any. It fails if the caller has stopped waiting, and so believes in no change.
    pub(crate) fn about_to_commit(&self, operation: Option<OperationId>) -> Result<()> {
        self.far_caller.as_ref().map_or(Ok(()), |it| it.ask_to_commit(operation))
    }

    /// Brings a running catalog up to a change. The profile must have been let go of.
    pub(crate) fn reload_after(&self, outcome: &mut Outcome) {
        match &self.resident {
            Some(resident) if outcome.reload == Reload::Skipped => resident.announce_change(),
            Some(resident) => outcome.record_reload(resident.reload(self)),
            None => {}
        }
    }

    /// [`Self::reload_after`] for a change whose answer has no place for how that went.
    pub(crate) fn reload_or_notify(&self) {
        let mut outcome = Outcome::default();
        self.reload_after(&mut outcome);
        if let Some(cause) = outcome.reload_error {
            self.notify(Notice::new("not_reloaded", format!("the catalog is stale: {cause}")));
        }
    }

    pub(crate) fn progress(&self, stage: &'static str, done: usize, total: usize) {
        (self.on_progress)(Progress { stage, done: done as u64, total: total as u64 });
    }

    pub(crate) fn notify(&self, notice: Notice) {
        (self.on_notice)(notice);
    }
}

/// Repeats `attempt` while a Gateway owns the profile and does not answer, as it does for a moment
/// when it starts or stops.
pub(crate) fn past_a_changing_gateway<T>(mut attempt: impl FnMut() -> Result<T>) -> Result<T> {
    let deadline = Instant::now() + PATIENCE;
    loop {
        match attempt() {
            Err(Error::Store(StoreError::Busy { is_resident: true, .. }))
                if Instant::now() < deadline =>
            {
                std::thread::sleep(Duration::from_millis(10));
            }
            result => return result,
        }
    }
}
