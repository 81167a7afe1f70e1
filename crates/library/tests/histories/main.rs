//! Random histories of commands, hand edits, clock jumps and restarts, each played on a real
//! profile and on a model of the manual. `docs/reliability.md` says how to run more of them.

#![allow(clippy::unwrap_used, clippy::print_stderr, reason = "a test fails by panicking")]

mod exports;
mod files;
mod looks;
mod model;
mod requests;
mod skill;
mod steps;
mod world;

use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::thread;

use files::{ENTRY, File, Files};
use looks::{LOOKS, LOOKS_AT_FOLDERS};
use steps::{Command, LockLine, NAMES, Step};
use world::World;

const STEPS_PER_HISTORY: u64 = 200;
const USUAL_STEPS: u64 = 1600;
const HISTORIES_PER_REPORT: u64 = 250;

/// What a run of the usual length must meet, or the dice have stopped reaching it.
const TO_BE_SEEN: &str = "Installed Replaced RolledBack Restored Reset Uninstalled Saved Rescued \
    Edited Synced Enabled Disabled Protected Unprotected Purged already_installed has_edits \
    folder_in_the_way purged_content unusable_revision unusable_edits content_in_use tree_not_found";

#[test]
fn a_profile_does_what_the_manual_says_whatever_happens_to_it() {
    let setting = |name, usual| std::env::var(name).map_or(usual, |it| it.parse().unwrap());
    let (first, steps) = (setting("ANYY_TEST_SEED", 0), setting("ANYY_TEST_STEPS", USUAL_STEPS));
    let (next, end) = (AtomicU64::new(first), first + steps.div_ceil(STEPS_PER_HISTORY));
    let work = || {
        let (mut seen, mut failed) = (BTreeSet::new(), vec![]);
        let seeds = std::iter::repeat_with(|| next.fetch_add(1, SeqCst));
        for seed in seeds.take_while(|seed| *seed < end) {
            match play(seed) {
                Some(more) => seen.extend(more),
                None => failed.push(seed),
            }
            if (seed + 1 - first).is_multiple_of(HISTORIES_PER_REPORT) {
                eprintln!("played seed {seed} of {first}..{end}");
            }
        }
        (seen, failed)
    };

    let (seen, failed): (Vec<_>, Vec<_>) = thread::scope(|scope| {
        let cores = thread::available_parallelism().unwrap().get();
        let workers = Vec::from_iter((0..cores).map(|_| scope.spawn(work)));
        workers.into_iter().map(|it| it.join().unwrap()).unzip()
    });

    eprintln!("{steps} steps, from the seeds {first}..{end}");
    let failed = BTreeSet::from_iter(failed.concat());
    assert!(failed.is_empty(), "these seeds failed, as shown above: {failed:?}");
    let is_unseen = |it: &&str| !seen.iter().any(|seen| seen.contains(*it));
    let unseen = Vec::from_iter(TO_BE_SEEN.split(' ').filter(is_unseen));
    assert!(steps < USUAL_STEPS || unseen.is_empty(), "no history had {unseen:?}");
}

#[test]
fn a_request_that_is_sent_again_gets_its_first_answer_whatever_has_become_of_its_input() {
    let files = |text| Files::from([(ENTRY.into(), File::entry("a", text))]);
    let packages = |text| vec![("a", files(text))];
    let install = |text| Command::Install { packages: packages(text), force: true, dry_run: false };
    let (files, is_supplied) = (Some(files("two")), true);
    let line = LockLine { name: "a", files, is_supplied, enabled: true, protected: false };
    let mut world = World::new(0);

    world.take(&Step::Repeat(install("one")));
    // A late edit is in no revision, so once it is purged only the version in force is left.
    let edit = Command::Edit("a", "docs", Some(File::new("new")));
    world.take(&Step::Overtake(edit, "a", ENTRY.into(), File::entry("a", "late")));
    world.take(&Step::Repeat(Command::Purge("a", ENTRY.into(), None)));
    world.take(&Step::Repeat(Command::Sync(vec![line])));

    assert_eq!(world.ids.len(), 4);
}

/// The actions and refusals that came up. `None` if anyy and the model disagreed.
fn play(seed: u64) -> Option<BTreeSet<String>> {
    let (mut world, mut steps) = (World::new(seed), vec![]);
    let result = catch_unwind(AssertUnwindSafe(|| {
        for _ in 0..STEPS_PER_HISTORY {
            steps.push(world.dice.step(&world.model));
            let (step, operations) = (steps.last().unwrap(), world.ids.len());
            world.take(step);
            let is_store_as_it_was = world.ids.len() == operations
                && !matches!(step, Step::Restart { .. } | Step::Repair { .. });
            let looks = if is_store_as_it_was { &LOOKS[..LOOKS_AT_FOLDERS] } else { &LOOKS };
            // Each is as likely as ever, but none is taken whose answer cannot have changed.
            let look = looks.get(world.dice.pick(0..LOOKS.len()).unwrap());
            if let Some(look) = look.filter(|_| !matches!(step, Step::Wait { .. })) {
                looks::look(&mut world, *look);
            }
        }
        finish(&mut world);
    }));
    if result.is_err() {
        let steps = String::from_iter((1..).zip(steps).map(|(n, it)| format!("{n}. {it:?}\n")));
        eprintln!("{steps}To repeat: ANYY_TEST_SEED={seed} ANYY_TEST_STEPS={STEPS_PER_HISTORY}");
        return None;
    }
    let changes = world.model.operations.iter().flat_map(|it| &*it.1);
    Some(changes.map(|it| format!("{:?}", it.action)).chain(world.seen.clone()).collect())
}

/// Has every late edit saved, and then looks at everything.
fn finish(world: &mut World) {
    world.take(&Step::Wait { seconds: 365 * 86_400 });
    for name in NAMES {
        // Each change clears away at least one replaced folder.
        for _ in 0..STEPS_PER_HISTORY {
            let skill = &world.model.skills[name];
            if !skill.late.is_empty() {
                world.take(&Step::Run(Command::Enable(name, skill.state.disabled)));
            }
        }
        let skill = &world.model.skills[name];
        assert!(skill.late.is_empty(), "late edits were lost: {:?}", skill.late);
    }
    LOOKS.iter().for_each(|look| looks::look(world, *look));
    looks::every_content(world);
    world.check_exports();
}
