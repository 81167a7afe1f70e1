//! A profile that one process keeps owning, and whose catalog it holds.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};

use anyy_store::{Ownership, StoreError};
use parking_lot::{Mutex, RwLock};

use crate::catalog::Census;
use crate::client::{PATIENCE, past_a_changing_gateway};
use crate::rpc::{Connection, GatewayError};
use crate::{Caller, Client, Notice, Profile, Result};

/// The library's part of a Gateway. Its clients take turns at the store as processes would.
pub struct Resident {
    profile: Profile,
    /// Who started it, and so whose home `~` stands for in the catalog.
    pub(crate) host: Caller,
    owner: Ownership,
    turn: RwLock<()>,
    /// Locked only to copy or swap the pointer, so that a reload never blocks a reader.
    catalog: Mutex<Arc<HeldCatalog>>,
    reloads_asked: AtomicU64,
    /// How many of those the catalog satisfies. Locked for the length of a reload.
    reloads_served: Mutex<u64>,
    on_change: Box<dyn Fn() + Send + Sync>,
}

#[derive(Default)]
struct HeldCatalog {
    census: Arc<Census>,
    /// What any request would have been told on opening the store.
    damage: Vec<Notice>,
}

impl Resident {
    /// Takes ownership of the client's profile, creating it if need be, and loads its catalog.
    /// `on_change` is called after every change and reload.
    pub fn open(
        client: &Client,
        on_change: impl Fn() + Send + Sync + 'static,
    ) -> Result<Arc<Self>> {
        let profile = client.profile.clone();
        let owner = past_a_changing_gateway(|| {
            if let Some(first) = Connection::open(&profile)? {
                return Err(GatewayError::AlreadyRunning(first.greeting).into());
            }
            profile.create_unless_used()?;
            Ok(Ownership::acquire(&profile.lock(), Ownership::RESIDENT, PATIENCE)?)
        })?;
        let resident = Arc::new(Self {
            profile,
            host: client.caller.clone(),
            owner,
            turn: RwLock::default(),
            catalog: Mutex::default(),
            reloads_asked: AtomicU64::default(),
            reloads_served: Mutex::default(),
            on_change: Box::new(on_change),
        });
        resident.reload(&Client { resident: Some(resident.clone()), ..client.clone() })?;
        Ok(resident)
    }

    /// A client whose requests are served on the thread that sends them.
    pub fn client(self: &Arc<Self>, caller: Caller) -> Client {
        Client { resident: Some(self.clone()), ..Client::new(self.profile.clone(), caller) }
    }

    /// False once the profile has been moved or deleted. Every request then fails.
    pub fn is_in_place(&self) -> bool {
        self.owner.is_in_place()
    }

    /// Waits for the change in hand, and lets no other begin.
    pub fn close(&self) {
        std::mem::forget(self.turn.read());
    }

    pub(crate) fn take_turn<'a, Turn>(
        &'a self,
        wait: impl FnOnce(&'a RwLock<()>) -> Option<Turn>,
    ) -> Result<(&'a Ownership, Turn)> {
        let turn = wait(&self.turn).ok_or_else(|| StoreError::Busy {
            owner: format!("process {} (the Gateway, for another request)", std::process::id()),
            is_resident: false,
        })?;
        if !self.is_in_place() {
            return Err(GatewayError::ProfileGone(self.profile.root().to_owned()).into());
        }
        Ok((&self.owner, turn))
    }

    /// The skills as they were at the last reload.
    pub(crate) fn census(&self, client: &Client) -> Arc<Census> {
        let held = self.catalog.lock().clone();
        held.damage.iter().for_each(|notice| client.notify(notice.clone()));
        held.census.clone()
    }

    /// Swaps in a catalog that is no older than this call. Calls that wait together share one.
    pub(crate) fn reload(&self, client: &Client) -> Result<()> {
        let ticket = self.reloads_asked.fetch_add(1, SeqCst);
        let mut served = self.reloads_served.lock();
        if *served > ticket {
            return Ok(());
        }
        let asked = self.reloads_asked.load(SeqCst);
        let damage = Arc::new(Mutex::new(vec![]));
        let (found, tell) = (damage.clone(), client.on_notice.clone());
        let census = Census::take(&client.for_caller(self.host.clone()).on_notice(move |notice| {
            match &*notice.code {
                "damaged_log" | "shortened_log" => found.lock().push(notice),
                // The change that met it has said so.
                "links_not_updated" | "unfinished" => {}
                _ => tell(notice),
            }
        }));
        let loaded = census.map(|census| {
            let held = HeldCatalog { census: census.into(), damage: damage.lock().clone() };
            // The old one is freed outside the lock.
            let _old = std::mem::replace(&mut *self.catalog.lock(), held.into());
            *served = asked;
        });
        self.announce_change();
        loaded
    }

    pub(crate) fn announce_change(&self) {
        (self.on_change)();
    }
}
