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

use anyy_library::Rev;

use looks::LOOKS;
use steps::{Command, NAMES, Step};
use world::World;

const STEPS_PER_HISTORY: u64 = 200;
const USUAL_STEPS: u64 = 1200;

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
        let seeds = std::iter::repeat_with(|| next.fetch_add(1, SeqCst));
        let played = seeds.take_while(|seed| *seed < end).map(play);
        let seen: Option<Vec<_>> = played.collect();
        next.fetch_max(end, SeqCst);
        seen
    };

    let seen: BTreeSet<String> = thread::scope(|scope| {
        let cores = thread::available_parallelism().unwrap().get();
        let workers = Vec::from_iter((0..cores).map(|_| scope.spawn(work)));
        workers
            .into_iter()
            .flat_map(|it| it.join().unwrap().expect("see above"))
            .flatten()
            .collect()
    });

    eprintln!("{steps} steps, from the seeds {first}..{end}");
    let unseen = Vec::from_iter(TO_BE_SEEN.split(' ').filter(|it| !seen.contains(*it)));
    assert!(steps < USUAL_STEPS || unseen.is_empty(), "no history had {unseen:?}");
}

/// The actions and refusals that came up. `None` if anyy and the model disagreed.
fn play(seed: u64) -> Option<BTreeSet<String>> {
    let (mut world, mut steps) = (World::new(seed), vec![]);
    let result = catch_unwind(AssertUnwindSafe(|| {
        for _ in 0..STEPS_PER_HISTORY {
            steps.push(world.dice.step(&world.model));
            world.take(steps.last().unwrap());
            let look = world.dice.pick(LOOKS).unwrap();
            looks::look(&mut world, look);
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
        for number in 1..=skill.revisions.len() as u64 {
            looks::view_revision(world, name, &Rev::Number(number));
        }
    }
    LOOKS.iter().for_each(|look| look(world));
    world.check_exports();
}
