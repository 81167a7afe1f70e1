//! Taking syncs out of a story, and looking for a power cut that then does harm.

use crate::disk::{Effect, Fate};
use crate::power::is_before_a_sync;
use crate::story::{Act, Kind, Story};

pub(crate) fn drop_each(story: Story) {
    let mut unused = story.spare.clone();
    for act in &story.acts {
        for (path, steps) in syncs(&story, act) {
            // These prepare for a commit that never comes.
            let is_in_vain = act.kind == Kind::Refused && path.starts_with("staging");
            if is_in_vain || is_needed(&story, &steps) {
                continue;
            }
            match unused.iter().position(|it| *it == path) {
                Some(at) => drop(unused.remove(at)),
                None => {
                    story.note(Err(format!("{path:?} at {steps:?} is spare")), || act.line.clone())
                }
            }
        }
    }
    for spare in unused {
        story.note(Err(format!("{spare:?} is needed after all, or is not synced")), String::new);
    }
    let commands = story.acts.iter().filter(|it| matches!(it.kind, Kind::Atomic | Kind::Resumable));
    let figures = Vec::from_iter(commands.map(|act| count(&story, act)));
    story.finish(&figures.join("; "));
}

/// The story's last command must not be able to do without a sync of `path`.
pub(crate) fn assert_needed(story: &Story, path: &str) {
    story.check();
    let syncs = syncs(story, story.acts.last().unwrap());
    let is_it = |(it, steps): &(String, Vec<usize>)| it == path && is_needed(story, steps);
    assert!(syncs.iter().any(is_it), "no sync of {path:?} is needed among {syncs:?}");
}

/// The path and the steps of each of an act's syncs. A walk counts as one.
fn syncs(story: &Story, act: &Act) -> Vec<(String, Vec<usize>)> {
    let synced = |at| story.disk.synced(at);
    let mut walk = vec![];
    if let Some(top) = story.walk.filter(|_| act.steps.end == story.disk.steps.len()) {
        let is_below = |&at: &usize| synced(at).is_some_and(|it| it.starts_with(top));
        walk.extend(act.steps.clone().rev().skip_while(|it| !is_below(it)).take_while(is_below));
    }
    let single = act.steps.clone().filter(|at| !walk.contains(at));
    let mut syncs = Vec::from_iter(single.filter_map(|at| Some((synced(at)?, vec![at]))));
    syncs.extend(story.walk.filter(|_| !walk.is_empty()).map(|top| (top.to_owned(), walk)));
    syncs
}

fn is_needed(story: &Story, syncs: &[usize]) -> bool {
    let mut without = story.disk.clone();
    syncs.iter().for_each(|&at| without.steps[at].effect = Effect::Settled(0..0));
    (syncs[0] + 1..=without.steps.len()).any(|end| {
        let Some(expected) = story.expected(end) else { return false };
        if !expected.is_at_rest && !is_before_a_sync(&without, end) {
            return false;
        }
        let (was, is) = (story.disk.durable(end), without.durable(end));
        let exposed: Vec<usize> = (0..end).filter(|&at| was[at] && !is[at]).collect();
        let does_harm = |lost: &[usize]| {
            let fate = |at| if lost.contains(&at) { Fate::Lost } else { Fate::Kept };
            story.judge(&without.cut(end, fate), &expected).is_err()
                && story.judge(&story.disk.cut(end, fate), &expected).is_ok()
        };
        let unsynced: Vec<usize> = (0..end).filter(|&at| !is[at]).collect();
        !exposed.is_empty()
            && (does_harm(&unsynced) || does_harm(&exposed) || exposed.chunks(1).any(does_harm))
    })
}

/// A round is a run of syncs with no change to a file between them.
fn count(story: &Story, act: &Act) -> String {
    // Threads of their own see to the index and to old folders.
    let is_aside =
        |it: &str| it.contains("/index.") || it.starts_with("unlinkat") || it.starts_with("rmdir");
    let steps = story.disk.steps[act.steps.clone()].iter().filter(|it| !is_aside(&it.label));
    let mut is_sync: Vec<_> = steps.map(|it| it.effect.is_sync()).collect();
    let count = |all: &[bool]| all.iter().filter(|it| **it).count();
    let syncs = count(&is_sync);
    is_sync.dedup();
    format!("`{}` makes {syncs} syncs in {} rounds", act.line, count(&is_sync))
}
