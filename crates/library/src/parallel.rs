//! Spreading one short command over a few threads. There is no pool, since most commands are
//! too small to need even a second thread.

use std::panic::resume_unwind;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread::{self, ScopedJoinHandle};

/// Reading and hashing fewer files than this takes less time than a thread costs.
const FILES_PER_THREAD: usize = 64;
/// So many bytes take about as long as opening one more file.
const BYTES_LIKE_A_FILE: u64 = 8 << 10;

/// `job` of each item, in order, on up to `threads` threads of which the caller's is one.
pub(crate) fn map<T: Sync, R: Send>(
    items: &[T],
    threads: usize,
    job: impl Fn(&T) -> R + Sync,
) -> Vec<R> {
    let next = AtomicUsize::new(0);
    let work = || {
        let indices = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        indices.map_while(|index| Some((index, job(items.get(index)?)))).collect::<Vec<_>>()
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

/// Runs both jobs, side by side if `is_worth_it`.
pub(crate) fn join<A, B: Send>(
    is_worth_it: bool,
    here: impl FnOnce() -> A,
    beside: impl FnOnce() -> B + Send,
) -> (A, B) {
    if !is_worth_it {
        return (here(), beside());
    }
    thread::scope(|scope| {
        let beside = scope.spawn(beside);
        (here(), finish(beside))
    })
}

/// How many threads to give to work that keeps a processor busy with this many files.
pub(crate) fn threads_for(files: usize) -> usize {
    match files / FILES_PER_THREAD {
        0 | 1 => 1,
        wanted => wanted.min(thread::available_parallelism().map_or(1, usize::from)),
    }
}

/// [`threads_for`] files of these sizes.
pub(crate) fn threads_for_files(sizes: impl Iterator<Item = u64>) -> usize {
    let (files, cost) =
        sizes.fold((0, 0), |(n, cost), size| (n + 1, cost + 1 + size / BYTES_LIKE_A_FILE));
    threads_for(cost as usize).min(files)
}

fn finish<R>(thread: ScopedJoinHandle<'_, R>) -> R {
    thread.join().unwrap_or_else(|panic| resume_unwind(panic))
}
