//! Making each call of each command fail, as on a disk that is full, broken or forbidden.

use std::collections::{BTreeMap, HashMap, HashSet};

use crate::disk::{Disk, Fate};
use crate::image::WORK;
use crate::scale;
use crate::story::{Act, Expected, Kind, Story};
use crate::support::Run;

/// Each error, and how a message names it.
const ERRORS: [(&str, &str); 3] = [
    ("ENOSPC", "No space left on device"),
    ("EIO", "Input/output error"),
    ("EACCES", "Permission denied"),
];

pub(crate) fn fail_each_call(story: Story) {
    let (mut count, mut retried) = (0, HashSet::new());
    for (at, act) in story.acts.iter().enumerate() {
        let previous = at.checked_sub(1).map(|it| story.acts[it].kind);
        if !matches!(act.kind, Kind::Atomic | Kind::Resumable) {
            continue;
        }
        let mut before = story.disk.until(act.steps.start);
        if previous == Some(Kind::FreshEdit) {
            before.settle(0..act.steps.start);
        }
        for (turn, ((call, number), path)) in calls(&story, act).into_iter().enumerate() {
            // Without its output, or any file at all, a program can tell nothing.
            let endings: &[&str] =
                if matches!(call, "write" | "openat") { &[""] } else { &["", "+"] };
            let faults = ERRORS.iter().flat_map(|error| endings.iter().map(move |it| (error, it)));
            let faults: Vec<_> = faults.collect();
            let share = faults.iter().cycle().skip(turn).take(scale().min(faults.len()));
            for ((error, text), ending) in share {
                let fault = format!("{call}:error={error}:when={number}{ending}");
                let mut disk = before.clone();
                let run = story.run(&mut disk, act, &act.line, &[&fault]);
                let verdict = judge(&story, at, &disk, &run, text).and_then(|()| {
                    let is_new = retried.insert(disk.live.fingerprint()) || call.contains("sync");
                    if run.status != Some(0) && is_new { retry(&story, at, disk) } else { Ok(()) }
                });
                count += 1;
                story.note(verdict, || {
                    format!("`{}` with {fault} ({path}) exits {:?}", act.line, run.status)
                });
            }
        }
        for sync in act.steps.clone().filter(|&it| story.disk.steps[it].effect.is_sync()) {
            if previous != Some(Kind::FreshEdit) {
                let case =
                    || format!("`{}` is killed before {}", act.line, story.disk.steps[sync].label);
                story.note(retry(&story, at, story.disk.until(sync)), case);
            }
        }
    }
    story.finish(&format!("{count} failed calls"));
}

/// The calls that act on the home, by name and number. strace counts in each thread on its own.
fn calls<'a>(story: &Story, act: &'a Act) -> BTreeMap<(&'a str, usize), String> {
    let (root, mut counts, mut calls) = (story.home.path(), HashMap::new(), BTreeMap::new());
    let mut index_writes = 0;
    for call in &act.calls {
        let number =
            counts.entry((&call.thread, &call.name)).and_modify(|it| *it += 1).or_insert(1);
        let paths = call.paths();
        let Some(path) = paths.first().and_then(|it| it.strip_prefix(&root).ok()) else { continue };
        let is_index_write = call.name == "pwrite64" && path.ends_with("index.redb");
        index_writes += usize::from(is_index_write);
        let is_repeat = is_index_write && index_writes > 2;
        // To fail to open a file for its sync is much like failing to sync it.
        let is_synced = || act.calls.iter().any(|it| it.is_sync() && it.paths() == paths);
        let is_repeat = scale() == 1 && (is_repeat || call.has("O_RDONLY") && is_synced());
        let is_passive = matches!(&*call.name, "read" | "lseek");
        if call.result.is_some() && !path.starts_with(WORK) && !is_repeat && !is_passive {
            calls.entry((&*call.name, *number)).or_insert(path.display().to_string());
        }
    }
    calls
}

/// The exit status must be true, and stay true if the power then fails.
fn judge(story: &Story, at: usize, disk: &Disk, run: &Run, error: &str) -> Result<(), String> {
    let said = format!("{}{}", run.stdout, run.stderr);
    // A repair that fails keeps what it has healed.
    let act = &story.acts[at];
    let is_resumable = act.kind == Kind::Resumable || act.line.starts_with("store repair");
    let expected = match run.status {
        // It has left a part undone, and says why.
        Some(0) if is_resumable && said.contains(error) => Expected::within(at..=at + 1),
        Some(0) => Expected::after(at + 1),
        _ if !said.contains(error) => return Err(format!("it does not give the cause: {said}")),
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
