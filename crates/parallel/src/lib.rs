//! Spreading one short command over a few threads. There is no pool: most commands are too small to
//! need even a second thread, and a job may wait on a disk or a lock without holding up another's.
//!
//! Depends on nothing.

use std::io;
use std::panic::resume_unwind;
use std::sync::mpsc::{self, SyncSender};
use std::sync::{LazyLock, Mutex, PoisonError};
use std::thread::{self, ScopedJoinHandle};

/// Reading and hashing fewer files than this takes less time than a thread costs.
const FILES_PER_THREAD: usize = 64;
/// So many bytes take about as long as opening one more file.
const BYTES_LIKE_A_FILE: u64 = 8 << 10;
/// Items go down a pipe in lots of this size, since waking a thread for each would cost more.
const LOT_BYTES: usize = 256 << 10;

/// On Linux, finding this out reads several files.
static CORES: LazyLock<usize> =
    LazyLock::new(|| thread::available_parallelism().map_or(1, usize::from));

/// `job` of each item, in order, on up to `threads` threads of which the caller's is one.
pub fn map<T, R: Send>(
    items: impl IntoIterator<Item = T, IntoIter: Send>,
    threads: usize,
    job: impl Fn(T) -> R + Sync,
) -> Vec<R> {
    let items = Mutex::new(items.into_iter().enumerate());
    let work = || {
        let next = || items.lock().unwrap_or_else(PoisonError::into_inner).next();
        Vec::from_iter(std::iter::from_fn(next).map(|(index, item)| (index, job(item))))
    };
    let mut results = thread::scope(|scope| {
        let helpers: Vec<_> = (1..threads)
            .filter_map(|_| thread::Builder::new().spawn_scoped(scope, work).ok())
            .collect();
        let mut results = work();
        results.extend(helpers.into_iter().flat_map(finish));
        results
    });
    // Each thread's results are in order already, which the stable sort makes use of.
    results.sort_by_key(|(index, _)| *index);
    results.into_iter().map(|(_, result)| result).collect()
}

/// Runs both jobs: side by side if `is_worth_it` and a thread can be had, and otherwise in turn.
pub fn join<A, B: Send>(
    is_worth_it: bool,
    here: impl FnOnce() -> A,
    beside: impl FnOnce() -> B + Send,
) -> (A, B) {
    // A thread that fails to start would drop a job that it owned.
    let mut beside = Some(beside);
    let (here, done) = thread::scope(|scope| {
        let job = || beside.take().map(|it| it());
        let helper = is_worth_it.then(|| thread::Builder::new().spawn_scoped(scope, job));
        (here(), helper.and_then(Result::ok).and_then(finish))
    });
    (here, done.or_else(|| beside.map(|it| it())).expect("the job has run, or is still here"))
}

/// Runs both jobs side by side, and hands what the first feeds in to the second, in bounded memory.
/// It runs neither if no thread can be had.
pub fn pipe<T: Send, A, B: Send>(
    give: impl FnOnce(&mut Feed<T>) -> A,
    take: impl FnOnce(&mut dyn Iterator<Item = T>) -> B + Send,
) -> io::Result<(A, B)> {
    let (sender, lots) = mpsc::sync_channel(2);
    thread::scope(|scope| {
        let take = || take(&mut lots.into_iter().flatten());
        let taker = thread::Builder::new().spawn_scoped(scope, take).map_err(|cause| {
            io::Error::new(cause.kind(), format!("failed to start a thread: {cause}"))
        })?;
        let mut feed = Feed { sender, lot: vec![], bytes: 0, is_open: true };
        let given = give(&mut feed);
        feed.send();
        drop(feed);
        Ok((given, finish(taker)))
    })
}

/// The giving end of a [`pipe`].
pub struct Feed<T> {
    sender: SyncSender<Vec<T>>,
    lot: Vec<T>,
    bytes: usize,
    is_open: bool,
}

impl<T> Feed<T> {
    /// Passes on an item that holds about so many bytes.
    pub fn give(&mut self, item: T, bytes: usize) {
        self.lot.push(item);
        self.bytes += size_of::<T>() + bytes;
        if self.bytes >= LOT_BYTES {
            self.send();
        }
    }

    /// False once the other end is known to have stopped taking.
    pub fn is_open(&self) -> bool {
        self.is_open
    }

    fn send(&mut self) {
        self.bytes = 0;
        self.is_open = self.sender.send(std::mem::take(&mut self.lot)).is_ok();
    }
}

/// How many threads to give to work that keeps a processor busy with this many files.
pub fn threads_for(files: usize) -> usize {
    match files / FILES_PER_THREAD {
        0 | 1 => 1,
        wanted => wanted.min(*CORES),
    }
}

/// [`threads_for`] files of these sizes.
pub fn threads_for_files(sizes: impl Iterator<Item = u64>) -> usize {
    let (files, cost) =
        sizes.fold((0, 0), |(n, cost), size| (n + 1, cost + 1 + size / BYTES_LIKE_A_FILE));
    threads_for(cost as usize).min(files)
}

fn finish<R>(thread: ScopedJoinHandle<'_, R>) -> R {
    thread.join().unwrap_or_else(|panic| resume_unwind(panic))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn results_keep_the_order_of_their_items_on_any_number_of_threads() {
        for threads in [0, 1, 7] {
            assert!(map(0..5000, threads, |it| it * 2).into_iter().eq((0..10_000).step_by(2)));
        }
    }

    #[test]
    fn a_pipe_hands_over_every_item_in_order() {
        let give = |feed: &mut Feed<usize>| (0..1001).for_each(|it| feed.give(it, 10_000));
        assert!(pipe(give, |items| items.eq(0..1001)).unwrap().1);
    }

    #[test]
    fn a_giver_learns_that_the_taker_has_stopped() {
        let give = |feed: &mut Feed<u8>| {
            while feed.is_open() {
                feed.give(7, LOT_BYTES);
            }
        };
        assert_eq!(pipe(give, |items| items.next()).unwrap().1, Some(7));
    }
}
