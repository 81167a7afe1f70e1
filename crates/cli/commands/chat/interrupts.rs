//! Ctrl-C stops the work in hand and not the program. A command that the model started is in a
//! process group of its own, so even a signal that ends the program must stop the work first.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use anyy_session::CancellationToken;
use parking_lot::Mutex;
use tokio::signal::unix::{SignalKind, signal};

#[derive(Default)]
pub(super) struct Interrupts {
    current: Mutex<CancellationToken>,
    working: Mutex<()>,
}

impl Interrupts {
    pub(super) fn watch() -> io::Result<Arc<Self>> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let interrupts = Arc::new(Self::default());
        for kind in anyy_gateway::ending_signals().chain([SignalKind::quit()]) {
            let _inside = runtime.enter();
            let (mut signals, interrupts) = (signal(kind)?, interrupts.clone());
            runtime.spawn(async move {
                while signals.recv().await.is_some() {
                    interrupts.current.lock().cancel();
                    if kind != SignalKind::interrupt() {
                        let _stopped = interrupts.working.try_lock_for(Duration::from_secs(2));
                        std::process::exit(128 + kind.as_raw_value());
                    }
                }
            });
        }
        std::thread::Builder::new()
            .spawn(move || runtime.block_on(std::future::pending::<()>()))?;
        Ok(interrupts)
    }

    /// Runs `work` with a token that the next signal cancels.
    pub(super) fn during<T>(&self, work: impl FnOnce(&CancellationToken) -> T) -> T {
        let _working = self.working.lock();
        let token = CancellationToken::new();
        *self.current.lock() = token.clone();
        work(&token)
    }
}
