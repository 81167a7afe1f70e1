//! Accepting other processes' requests. The library does the talking.

use std::io;
use std::os::unix::net::UnixStream;
use std::sync::Arc;
use std::time::Duration;

use anyy_library::{Answered, Greeting, Resident};
use tokio::net::UnixListener;
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;

/// Serves each connection on a thread of its own until `stop`, which a caller may also ask for.
/// Such a caller's stream goes to `waiting`.
pub(crate) async fn serve(
    listener: UnixListener,
    resident: Arc<Resident>,
    greeting: Greeting,
    stop: CancellationToken,
    waiting: mpsc::UnboundedSender<UnixStream>,
) {
    while let Some(accepted) = stop.run_until_cancelled(listener.accept()).await {
        let Ok((stream, _)) = accepted else {
            // Out of descriptors, until some request ends.
            tokio::time::sleep(Duration::from_millis(20)).await;
            continue;
        };
        let (resident, greeting) = (resident.clone(), greeting.clone());
        let (stop, waiting) = (stop.clone(), waiting.clone());
        tokio::task::spawn_blocking(move || -> io::Result<()> {
            let stream = stream.into_std()?;
            stream.set_nonblocking(false)?;
            match resident.answer(stream, &greeting)? {
                Answered::Done => return Ok(()),
                Answered::Stop(stream) => drop(waiting.send(stream)),
                Answered::ProfileGone => {}
            }
            stop.cancel();
            Ok(())
        });
    }
}
