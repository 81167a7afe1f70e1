//! Making each call of each command fail, as on a disk that is full, broken or forbidden.

use std::collections::{BTreeMap, HashMap, HashSet};

use crate::disk::{Disk, Fate};
use crate::image::WORK;
use crate::scale;
use crate::story::{Act, Expected, Kind, Story};
use crate::support::Run;
use crate::trace::{Call, READS};

/// Each error, and how a message names it.
const ERRORS: [(&str, &str); 3] = [
    ("ENOSPC", "No space left on device"),
    ("EIO", "Input/output error"),
    ("EACCES", "Permission denied"),
];

/// CI fails one read in so many.
const READS_PER_FAULT: usize = 6;

/// Each command that can be run again, with the disk that it found.
fn commands(story: &Story) -> impl Iterator<Item = (usize, &Act, Disk)> {
    let acts = story.acts.iter().enumerate();
    acts.filter(|(_, it)| matches!(it.kind, Kind::Atomic | Kind::Resumable)).map(|(at, act)| {
        let mut before = story.disk.until(act.steps.start);
        if follows_a_fresh_edit(story, at) {
            before.settle(0..act.steps.start);
        }
        (at, act, before)
    })
}

fn follows_a_fresh_edit(story: &Story, at: usize) -> bool {
    story.acts[..at].last().is_some_and(|it| it.kind == Kind::FreshEdit)
}

/// Runs commands with a fault, and again without it.
struct Trials<'a> {
    story: &'a Story,
    count: usize,
    retried: HashSet<blake3::Hash>,
}

impl Trials<'_> {
    fn run(&mut self, at: usize, mut disk: Disk, fault: &str, text: &str, path: &str) {
        let (story, act) = (self.story, &self.story.acts[at]);
        let run = story.run(&mut disk, act, &act.line, &[fault]);
        let verdict = judge(story, at, &disk, &run, fault, text).and_then(|()| {
            let is_new = self.retried.insert(disk.live.fingerprint()) || fault.contains("sync");
            if run.status != Some(0) && is_new { retry(story, at, disk) } else { Ok(()) }
        });
        self.count += 1;
        story.note(verdict, || {
            format!("`{}` with {fault} ({path}) exits {:?}", act.line, run.status)
        });
    }
}

/// A failed read must not be taken for a file that is absent, unedited or damaged.
pub(crate) fn fail_each_read(story: Story) {
    let mut trials = Trials { story: &story, count: 0, retried: HashSet::new() };
    let (error, text) = ERRORS[1];
    for (at, act, before) in commands(&story) {
        before.live.write(&story.home.path());
        let never = format!("?{}:error={error}:when=65535", READS.join(",?"));
        let (_, mut traced) = story.trace(&act.line, &act.clock, &[&never]);
        // Another thread's number may be that of a call that loads the program.
        let main = traced[0].thread.clone();
        traced.retain(|it| it.thread == main);
        let reads = calls(&story, &traced).into_iter().filter(|it| READS.contains(&it.0.0));
        for ((call, number), path) in reads.step_by(READS_PER_FAULT.div_ceil(scale())) {
            trials.run(
                at,
                before.clone(),
                &format!("{call}:error={error}:when={number}"),
                text,
                &path,
            );
        }
    }
    let count = trials.count;
    story.finish(&format!("{count} failed reads"));
}

pub(crate) fn fail_each_call(story: Story) {
    let mut trials = Trials { story: &story, count: 0, retried: HashSet::new() };
    for (at, act, before) in commands(&story) {
        let changes = calls(&story, &act.calls).into_iter().filter(|it| it.0.0 != "read");
        for (turn, ((call, number), path)) in changes.enumerate() {
            // Without its output, or any file at all, a program can tell nothing.
            let endings: &[&str] =
                if matches!(call, "write" | "openat") { &[""] } else { &["", "+"] };
            let faults = ERRORS.iter().flat_map(|error| endings.iter().map(move |it| (error, it)));
            let faults: Vec<_> = faults.collect();
            let share = faults.iter().cycle().skip(turn).take(scale().min(faults.len()));
            for ((error, text), ending) in share {
                let fault = format!("{call}:error={error}:when={number}{ending}");
                trials.run(at, before.clone(), &fault, text, &path);
            }
        }
        for sync in act.steps.clone().filter(|&it| story.disk.steps[it].effect.is_sync()) {
            if !follows_a_fresh_edit(&story, at) {
                let case =
                    || format!("`{}` is killed before {}", act.line, story.disk.steps[sync].label);
                story.note(retry(&story, at, story.disk.until(sync)), case);
            }
        }
    }
    let count = trials.count;
    story.finish(&format!("{count} failed calls"));
}

/// The calls that act on the home, by name and number. strace counts in each thread on its own.
fn calls<'a>(story: &Story, all: &'a [Call]) -> BTreeMap<(&'a str, usize), String> {
    let (root, mut counts, mut calls) = (story.home.path(), HashMap::new(), BTreeMap::new());
    let mut pages = HashMap::new();
    for call in all {
        let number =
            counts.entry((&call.thread, &call.name)).and_modify(|it| *it += 1).or_insert(1);
        let paths = call.paths();
        let Some(path) = paths.first().and_then(|it| it.strip_prefix(&root).ok()) else { continue };
        let is_page = call.name.starts_with('p') && path.ends_with("index.redb");
        let is_repeat =
            is_page && *pages.entry(&call.name).and_modify(|it| *it += 1).or_insert(1) > 2;
        // To fail to open a file for its sync is much like failing to sync it.
        let is_synced = || all.iter().any(|it| it.is_sync() && it.paths() == paths);
        let is_repeat = scale() == 1 && (is_repeat || call.has("O_RDONLY") && is_synced());
        if call.result.is_some() && !path.starts_with(WORK) && !is_repeat && call.name != "lseek" {
            calls.entry((&*call.name, *number)).or_insert(path.display().to_string());
        }
    }
    calls
}

/// The exit status must be true, and stay true if the power then fails.
fn judge(
    story: &Story,
    at: usize,
    disk: &Disk,
    run: &Run,
    fault: &str,
    error: &str,
) -> Result<(), String> {
    let said = format!("{}{}", run.stdout, run.stderr);
    // A repair that fails keeps what it has healed.
    let act = &story.acts[at];
    let is_resumable = act.kind == Kind::Resumable || act.line.starts_with("store repair");
    // Where `Path::is_dir` fails, as inside std and gix, the error that follows is another.
    let gives_cause = said.contains(error) || fault.starts_with("statx");
    let expected = match run.status {
        // It has left a part undone, and says why.
        Some(0) if is_resumable && said.contains(error) => Expected::within(at..=at + 1),
        Some(0) => Expected::after(at + 1),
        _ if !gives_cause => return Err(format!("it does not give the cause: {said}")),
        Some(1 | 3) if is_resumable => Expected::within(at..=at + 1),
        Some(1) => Expected::within(at..=at),
        Some(3) if said.contains("in_doubt") => Expected::within(at..=at + 1),
        Some(3) => Expected::within(at + 1..=at + 1),
        _ => return Err(format!("it crashes: {said}")),
    };
    // A change that is saved may not be in place yet.
    let judge = |image| match run.status {
        Some(3) if !is_resumable => story.judge_recovered(image, &expected),
        _ => story.judge(image, &expected),
    };
    let cut = disk.cut(disk.steps.len(), |_| Fate::Lost);
    judge(&disk.live)?;
    judge(&cut).map_err(|it| format!("after a power cut, {it}"))
}

/// With the fault gone the command does its work, and that too outlasts a power cut.
fn retry(story: &Story, at: usize, mut disk: Disk) -> Result<(), String> {
    let act = &story.acts[at];
    let run = story.run(&mut disk, act, &act.line, &[]);
    if run.status != Some(0) && !run.stdout.contains(r#""code":"uninstalled""#) {
        return Err(format!("it then fails again: {}", run.stdout));
    }
    let cut = disk.cut(disk.steps.len(), |_| Fate::Lost);
    story
        .judge_recovered(&cut, &Expected::after(at + 1))
        .map_err(|it| format!("when run again and cut, {it}"))
}
